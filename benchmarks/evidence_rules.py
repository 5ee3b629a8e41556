"""Seeded simulations of a band, and of a threshold for each group: guarantees, false alarms and expectations.

python benchmarks/evidence_rules.py [band] [each] [check] [expected] [--repeats N] [--seed N]
"""

import argparse
from contextlib import suppress

import numpy as np
from populations import BASE_RATE, POPULATIONS, Population
from scipy import stats
from timing import print_row, start_table

import cutline

# Precision and NPV stay just short of their limits over a long stretch, so a search has many chances to be lucky.
SHAPES = POPULATIONS | {"heavy tails": Population(stats.t(3, 3), stats.t(3))}


def limits(population, base_rate):
    """Precision where recall is 50%, and NPV where it is 90%."""
    cuts = population.positive.isf([0.5, 0.9])
    return [
        round(float(population.metric(n, cut, base_rate)), 5) for n, cut in zip(("precision", "npv"), cuts, strict=True)
    ]


def band_misses(shape, design, positives, repeats, seed=0):
    """How often either side's constraint fails in the population, with a guarantee and without; how often proved."""
    population, random, missed, found = SHAPES[shape], np.random.default_rng(seed), np.zeros(2), 0
    for _ in range(repeats):
        ev, rate = population.sample(random, positives, design)
        precision, npv = limits(population, rate)
        for index, guarantee in enumerate((0.95, None)):
            with suppress(cutline.Infeasible):
                band = ev.band(flag=f"precision >= {precision}", clear=f"npv >= {npv}", guarantee=guarantee)
                missed[index] += (
                    population.metric("precision", band.flag_point.threshold, rate) < precision
                    or population.metric("npv", band.clear_point.threshold, rate) < npv
                )
                found += index == 0
    return *missed / repeats, found / repeats


def grouped(population, random, groups, positives):
    labels, scores = population.rows(random, groups * positives)
    return {"label": labels, "score": scores, "by": np.arange(len(labels)) % groups}


def each_misses(shape, groups, positives, repeats, seed=0):
    """How often any group's precision fails in the population, with a guarantee and without; and the share proved."""
    population, random, missed, found = SHAPES[shape], np.random.default_rng(seed), np.zeros(2), 0
    limit = round(float(population.metric("precision", population.positive.isf(0.8))), 3)
    for _ in range(repeats):
        ev = cutline.evaluate(**grouped(population, random, groups, positives))
        for index, guarantee in enumerate((0.95, None)):
            with suppress(cutline.Infeasible):
                each = ev.best_each("recall", where=f"precision >= {limit}", guarantee=guarantee)
                missed[index] += (population.metric("precision", [p.threshold for p in each.values()]) < limit).any()
                found += len(each) / groups * (index == 0)
    return *missed / repeats, found / repeats


def false_alarms(shape, groups, positives, repeats, seed=0):
    """How often a check is broken when every part's true figure sits exactly on its limit. No groups means a band."""
    population, random = SHAPES[shape], np.random.default_rng(seed)
    flag, clear = population.positive.isf([0.5, 0.9])
    precision, npv = (float(population.metric(name, cut)) for name, cut in (("precision", flag), ("npv", clear)))
    ev = cutline.evaluate(**grouped(population, random, groups or 1, 2000))
    if groups:
        content = ev.best_each("recall", where=f"precision >= {precision!r}").decision().to_dict()
        for part in content["rule"]["parts"]:
            part["cut"] |= {"threshold": float(flag), "threshold_text": repr(float(flag))}
        decision = cutline.Decision(content)
    else:
        decision = ev.band(flag=[flag, f"precision >= {precision!r}"], clear=[clear, f"npv >= {npv!r}"]).decision()
    samples = (
        grouped(population, random, groups or 1, positives) | ({} if groups else {"by": None}) for _ in range(repeats)
    )
    return np.mean([cutline.check(decision, **sample).status == "broken" for sample in samples])


def optimism(shape, groups, positives, repeats, seed=0):
    """The mean error of overall F1: in the sample, and as expected on new data."""
    population, random, errors = SHAPES[shape], np.random.default_rng(seed), []
    for _ in range(repeats):
        each = cutline.evaluate(**grouped(population, random, groups, positives)).best_each("f1")
        tp, fp, fn, _ = map(np.sum, population.cells([point.threshold for point in each.values()], BASE_RATE))
        errors.append(np.array([each.overall.f1, each.expected()["each"].f1]) - 2 * tp / (2 * tp + fp + fn))
    return np.mean(errors, axis=0)


def band(repeats, seed):
    start_table("Band", "Design", "Positives", "Missed with a guarantee", "Without", "Proved")
    for shape in ("Gaussian", "Gaussian, strong", "heavy tails", "tied"):
        for case in (("plain", 200), ("plain", 2000), ("weights", 500), ("prevalence", 500)):
            print_row(shape, *case, *(f"{x:.1%}" for x in band_misses(shape, *case, repeats, seed)))


def each(repeats, seed):
    start_table("Each", "Groups", "Positives in each", "Missed with a guarantee", "Without", "Groups proved")
    for shape in ("Gaussian", "skewed", "heavy tails"):
        for size in ((3, 500), (10, 100)):
            print_row(shape, *size, *(f"{x:.1%}" for x in each_misses(shape, *size, repeats // 2, seed)))


def check(repeats, seed):
    start_table("Check", "Groups (0 for a band)", "Positives in each", "Broken by chance")
    for shape in ("Gaussian", "skewed"):
        for size in ((0, 50), (0, 1000), (3, 500), (12, 30)):
            print_row(shape, *size, f"{false_alarms(shape, *size, repeats, seed):.1%}")


def expected(repeats, seed):
    start_table("Overall F1", "Groups", "Positives in each", "Error in the sample", "Error as expected")
    for shape in SHAPES:
        for size in ((100, 12), (20, 50), (5, 400)):
            print_row(shape, *size, *(f"{x:+.3f}" for x in optimism(shape, *size, max(repeats // 20, 1), seed)))


def main():
    parts, parser = {part.__name__: part for part in (band, each, check, expected)}, argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=parts)
    parser.add_argument("--repeats", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    for name in given.parts:
        parts[name](given.repeats, given.seed)


if __name__ == "__main__":
    main()
