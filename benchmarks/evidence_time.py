"""How often a check over time is broken by chance, and how often it finds one bad window, for docs/evidence.md.

Every limit is set at its metric's true value, which is where a false alarm is likeliest.
"""

import sys
import time
import zlib

import numpy as np
from scipy.stats import norm

import cutline
from cutline.engine.metrics import METRICS
from cutline.policy.costs import MONEY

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
LIMITS = ("recall", "precision", "mcc", "alerts_per_day", "fp", "cost", "savings", "amount_caught", "the record")
SPREAD, PRICES = 1.5, cutline.Cost(fp=0.5, fn="amount")  # the amounts are lognormal, with a mean of 1
CEILINGS = ("alerts_per_day", "fp", "cost")
SIZES = ((8, 100), (40, 30))  # windows, and positives in each


def rows(random, case, windows, positives, drop=0.0):
    """Columns, and any switch. A window is a day, and in the last the positives' scores fall by `drop`."""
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
    found["amount"] = random.lognormal(-(SPREAD**2) / 2, SPREAD, size)[found.get("unit", slice(None))]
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
    truths = {"alerts_per_day": volume * sum(cells[:2]), "amount_caught": recall}
    truths |= {"cost": volume * (cells[1] / 2 + cells[2]), "savings": volume * (cells[0] - cells[1] / 2)}
    truths |= {name: METRICS[name].function(*cells) for name in LIMITS[:3]}
    count = 0
    for _ in range(repeats):
        old = evaluated(rows(random, "plain", 1, 200), **options)  # each check has another record, as its luck counts
        truths["fp"] = cells[1] * sum(old.at(THRESHOLD).counts)
        where = f"{limit} {'<=' if limit in CEILINGS else '>='} {truths[limit]:.8f}" if limit in truths else None
        point = old.at(THRESHOLD, where=where, cost=PRICES if limit in MONEY else None)
        count += is_broken(point, rows(random, case, windows, positives, drop))
    return count / repeats


def evaluated(columns, **options):
    return cutline.evaluate("label", "score", data=columns, **options)


def is_broken(point, found):
    columns = {name: column for name, column in found.items() if column is not True}
    options = {name: name if name in columns else True for name in found if name != "amount"}
    return cutline.check(point, columns, every="day", **options).status == "broken"


def report_alarms(repeats=50):
    print("| Rows |", " | ".join(LIMITS), "| all |")
    table = {}
    for case in (*CASES, "all"):
        if case in CASES:
            table[case] = [np.mean([broken(case, limit, *size, repeats) for size in SIZES]) for limit in LIMITS]
        shares = table.get(case) or np.mean(list(table.values()), axis=0).tolist()
        print(f"| {case} |", " | ".join(f"{each:.1%}" for each in (*shares, np.mean(shares))), "|", flush=True)


def report_power(repeats=100):
    for drop in (0.5, 1.0):
        shares = (f"{broken('plain', 'recall', *size, repeats, drop):.0%}" for size in SIZES)
        print(
            f"| recall falls from 84% to {norm.sf(THRESHOLD, SHIFT - drop):.0%} in one window |",
            " | ".join(shares),
            "|",
        )


def report_objective(repeats=100):
    """Recall is not limited, and the limit on precision is far from binding, so only the objective can break."""
    random = np.random.default_rng(0)
    for drop in (0, 1.0, 3.5):
        shares = []
        for size in SIZES:
            olds = (evaluated(rows(random, "plain", 1, 200)) for _ in range(repeats))
            points = (old.best("recall", where="precision >= 0.6") for old in olds)
            loose = (replace_limits(point) for point in points)
            shares.append(np.mean([is_broken(point, rows(random, "plain", *size, drop)) for point in loose]))
        print(f"| scores fall by {drop} in one window |", " | ".join(f"{share:.0%}" for share in shares), "|")


def replace_limits(point):
    content = point.decision().to_dict()
    content["choice"]["constraints"] = ["precision >= 0"]
    return cutline.Decision(content)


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
    for part in sys.argv[1:] or ("alarms", "power", "objective", "growth"):
        globals()[f"report_{part}"]()
