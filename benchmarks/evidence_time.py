"""How often a check over time is broken by chance, and how often it finds one bad window, for docs/evidence.md.

Every limit is set at its metric's true value, which is where a false alarm is likeliest.
"""

import sys
import time
import zlib
from functools import cache

import numpy as np
from scipy.stats import norm

import cutline
from cutline.engine.metrics import METRICS

BASE_RATE, SHIFT, THRESHOLD, RARE, DAY = 0.2, 2.0, 1.0, 0.02, 86_400
CASES = (
    "plain",
    "weights",
    "units",
    "prevalence",
    "no labels in the last third",
    "alerts reviewed first",
    "negatives labelled first",
    "a fifth audited",
    "partly labelled",
)
LIMITS = ("recall", "precision", "mcc", "alerts_per_day", "the record")
SIZES = ((8, 100), (40, 30))  # windows, and positives in each


def rows(random, case, windows, positives, drop=0.0):
    """Keywords for `evaluate` or `check`. A window is a day, and in the last the positives' scores fall by `drop`."""
    more = {"weights": 3, "a fifth audited": 5, "partly labelled": 3}.get(case, 1)
    size = random.poisson(windows * positives * more / BASE_RATE / (4 if case == "units" else 1))
    day, label, noise = random.integers(0, windows, size), random.random(size) < BASE_RATE, random.normal(size=size)
    found = {}
    if case == "units":  # four rows each, alike in class and much alike in score, on any days or all on one
        found["unit"] = unit = np.arange(size).repeat(4)
        day = np.where(unit % 2, day[unit], random.integers(0, windows, len(unit)))
        label, noise = label[unit], 0.8 * noise[unit] + 0.6 * random.normal(size=len(unit))
    score = noise + label * (SHIFT - drop * (day == windows - 1))
    found |= {"label": label.astype(float), "score": score, "time": (20_000 + day) * DAY}
    is_recent, luck = day >= windows - windows // 3, random.random(len(day))
    if case == "weights":
        chance = np.where(score > 1.5, 0.8, 0.25) * random.uniform(0.4, 1, len(day))
        return {name: column[luck < chance] for name, column in (found | {"weights": 1 / chance}).items()}
    unlabelled = {
        "no labels in the last third": is_recent,
        "alerts reviewed first": is_recent & (score < THRESHOLD),
        "negatives labelled first": is_recent & label,
        "a fifth audited": luck > 0.2,
        "partly labelled": (score < THRESHOLD) & ((luck > 0.2) | (day == windows - 1) & (not drop)),
    }
    found["label"][unlabelled.get(case, [])] = np.nan
    switch = {"a fifth audited": "drop_missing", "partly labelled": "partly_labelled"}
    return found | ({switch[case]: True} if case in switch else {})


def broken(case, limit, windows, positives, repeats, drop=0.0):
    """The share of checks that are broken."""
    random = np.random.default_rng(zlib.crc32(f"{case} {limit} {windows} {positives}".encode()))
    rate, (recall, fpr) = RARE if case == "prevalence" else BASE_RATE, norm.sf(THRESHOLD, [SHIFT, 0])
    cells = rate * recall, (1 - rate) * fpr, rate * (1 - recall), (1 - rate) * (1 - fpr)
    volume = positives / rate * {"weights": 3, "a fifth audited": 5, "partly labelled": 3}.get(case, 1)
    options = {"volume": volume, "prevalence": RARE if case == "prevalence" else None}
    where = None
    if limit == "alerts_per_day":
        where = f"{limit} <= {volume * sum(cells[:2]):.6f}"
    elif limit != "the record":
        where = f"{limit} >= {METRICS[limit].function(*cells):.8f}"
    count = 0
    for repeat in range(repeats):
        decision = recorded(repeat if where else int(random.integers(2**32)), options["prevalence"])
        new = rows(random, case, windows, positives, drop)
        count += cutline.check(decision, where=where, every="day", **options, **new).status == "broken"
    return count / repeats


@cache
def recorded(seed, prevalence):
    """A decision on 200 positives. Each check has another, as its luck counts too."""
    old = rows(np.random.default_rng(seed), "plain", 1, 200)
    return cutline.evaluate(old["label"], old["score"], prevalence=prevalence).at(THRESHOLD).decision()


def report_alarms(repeats=100):
    print("| Rows |", " | ".join(LIMITS), "|")
    for case in CASES:
        shares = [[broken(case, limit, *size, repeats) for size in SIZES] for limit in LIMITS]
        print(f"| {case} |", " | ".join(f"{np.mean(each):.1%}" for each in shares), "|", flush=True)


def report_power(repeats=100):
    for drop in (0.5, 1.0):
        shares = (f"{broken('plain', 'recall', *size, repeats, drop):.0%}" for size in SIZES)
        print(
            f"| recall falls from 84% to {norm.sf(THRESHOLD, SHIFT - drop):.0%} in one window |",
            " | ".join(shares),
            "|",
        )


def report_growth():
    random = np.random.default_rng(0)
    for limit in ("recall >= 0.8", "mcc >= 0.5"):
        for size, windows in ((10**6, 100), (10**6, 1000), (10**6, 10_000), (10**7, 1000)):
            label = random.random(size) < BASE_RATE
            point = cutline.evaluate(label, random.normal(SHIFT * label)).at(THRESHOLD, where=limit)
            times, seconds = (20_000 + random.integers(0, windows, size)) * DAY, []
            for _ in range(3):
                start = time.process_time()
                point.over_time(times, "day")
                seconds.append(time.process_time() - start)
            print(f"| {limit} | {size:,} rows | {windows:,} windows | {min(seconds):.3f} s of CPU |", flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("alarms", "power", "growth"):
        globals()[f"report_{part}"]()
