"""Seeded simulations of the statistical claims.

    python benchmarks/evidence.py [intervals] [guarantees] [mapie] [optimism] [checks]

The tests run the same functions with fewer repeats.
"""

import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np
from populations import BASE_RATE, POPULATIONS, RARE
from timing import print_row, start_table

import cutline
from cutline.engine.metrics import METRICS
from cutline.inference.choosing.search import search
from cutline.policy.choice import Choice

POINT_METRICS = [name for name, metric in METRICS.items() if not metric.per_day]
AREAS = ["auc", "average_precision"]
CORRECTED = ("f1", "precision", "recall")
DESIGNS = ("plain", "weights", "prevalence")
SIZES = (10, 30, 100, 1000)
GOALS = {
    "precision >= 0.7": "recall",
    "fpr <= 0.1": "recall",
    "flag_rate <= 0.25": "recall",
    "recall >= 0.8": "specificity",
}


def coverage(shape, design, positives, repeats):
    """For each metric: how often its interval held the truth, and its width over that of the estimates' middle 95%.

    A metric of one threshold is tried where the true recall is 60% and 85%, and the worse result is given.
    """
    population, random = POPULATIONS[shape], np.random.default_rng([1, positives])
    thresholds = population.positive.isf([0.6, 0.85]).round(0 if population.grades else 9)
    found = {name: [] for name in POINT_METRICS + AREAS}
    for _ in range(repeats):
        ev, base_rate = population.sample(random, positives, design)
        sweep = ev._model.sweep(thresholds)
        for name in POINT_METRICS:
            found[name].append([sweep.metric(name), *sweep.interval(name)[:2]])
        for name in AREAS:
            interval = ev.interval(name)
            found[name].append([[getattr(ev, name)], [interval.low], [interval.high]])
    results = {}
    for name, rows in found.items():
        truth = population.area(name, base_rate) if name in AREAS else population.metric(name, thresholds, base_rate)
        estimates, low, high = np.moveaxis(np.array(rows), 1, 0)
        covered = ((low <= truth) & (truth <= high)).sum(axis=0) / (~np.isnan(estimates)).sum(axis=0)
        with np.errstate(invalid="ignore", divide="ignore"):
            spread = np.diff(np.nanquantile(estimates, [0.025, 0.975], axis=0, method="nearest"), axis=0)[0]
            results[name] = covered.min(), np.max(np.nanmedian(high - low, axis=0) / spread)
    return results


def holds(population, constraint, threshold, base_rate=BASE_RATE):
    name, sign, limit = constraint.split()
    value = population.metric(name, threshold, base_rate)
    return bool(value >= float(limit) if sign == ">=" else value <= float(limit))


def guarantee(shape, design, positives, constraint, repeats):
    """How often the guaranteed and the plain choice miss the constraint in the population."""
    population, random = POPULATIONS[shape], np.random.default_rng([2, positives])
    constraint = constraint.replace("0.7", "0.15") if design == "prevalence" else constraint
    misses = np.zeros(2)
    for _ in range(repeats):
        ev, base_rate = population.sample(random, positives, design)
        for index, level in enumerate((0.95, None)):
            threshold = chosen(ev, constraint, level)
            misses[index] += threshold is not None and not holds(population, constraint, threshold, base_rate)
    return misses / repeats


def chosen(ev, constraint, level):
    """As `best`, without the time that an explanation of failure takes."""
    return search(ev._model, Choice(None, GOALS.get(constraint, "recall"), constraint, level))


def against_mapie(shape, positives, constraint, repeats):
    """Mean true recall of cutline at 95% and of MAPIE at its default 90%, on the same samples.

    MAPIE is credited with the most lenient threshold that it finds valid. No answer counts as a recall of 0.
    """
    from mapie.risk_control import BinaryClassificationController

    population, random = POPULATIONS[shape], np.random.default_rng([3, positives])
    name, _, limit = constraint.split()
    centre = population.positive.ppf(0.25)
    recalls = np.zeros(2)
    for _ in range(repeats):
        labels, scores = population.rows(random, positives)
        risks = 1 / (1 + np.exp(2 * (centre - scores)))  # MAPIE's grid of thresholds runs from 0 to 1
        controller = BinaryClassificationController(lambda x: np.c_[1 - x, x], name, float(limit))
        with warnings.catch_warnings(action="ignore"):
            theirs = min(controller.calibrate(risks, labels.astype(int)).valid_predict_params, default=None)
        with np.errstate(divide="ignore"):
            theirs = None if theirs is None else centre - np.log(1 / np.float64(theirs) - 1) / 2
        for index, threshold in enumerate((chosen(cutline.evaluate(labels, scores), constraint, 0.95), theirs)):
            recalls[index] += 0 if threshold is None else population.metric("recall", threshold)
    return recalls / repeats


def optimism(shape, base_rate, repeats, resamples=200):
    """For F1, precision and recall at best F1 on 100 rows: the mean error in the sample and as `expected`.

    Much of each error is the luck of the sample. The metric at one fixed threshold shares that luck and has a known
    mean, so taking its deviation off leaves the mean errors as they are and sharpens them (a control variate).
    """
    population, random = POPULATIONS[shape], np.random.default_rng(4)
    fixed = max(np.arange(0, 5, 0.125), key=lambda threshold: population.metric("f1", threshold, base_rate))
    cells = np.random.default_rng(6).multinomial(100, population.cells(fixed, base_rate), 10**6)
    with np.errstate(invalid="ignore"):
        usual = {name: np.nanmean(METRICS[name].function(*cells.T)) for name in CORRECTED}
    errors = {name: [] for name in CORRECTED}
    for _ in range(repeats):
        labels = random.random(100) < base_rate
        ev = cutline.evaluate(labels, population.scores(random, labels))
        point = ev.best("f1")
        expected = point.validate(resamples).expected
        for name, found in errors.items():
            luck = ev.at(fixed).metric(name) - usual[name]
            truth = population.metric(name, point.threshold, base_rate)
            found.append(np.array([point.metric(name), expected[name]]) - truth - luck)
    return {name: np.nanmean(found, axis=0) for name, found in errors.items()}


def broken_checks(shape, design, positives, repeats):
    """How often a check is broken: with two constraints exactly at their limits, and after scores fall by 0.5."""
    population, random = POPULATIONS[shape], np.random.default_rng([5, positives])
    threshold = float(population.positive.isf(0.7).round(0 if population.grades else 9))
    prevalence = RARE if design == "prevalence" else None
    where = [f"{n} >= {population.metric(n, threshold, prevalence or BASE_RATE)}" for n in ("precision", "recall")]
    decision = population.sample(random, 100, design)[0].at(threshold, where=where).decision()
    broken = np.zeros(2)
    for _ in range(repeats):
        labels, scores = population.rows(random, positives)
        for index, drop in enumerate((0, 0.5)):
            broken[index] += cutline.check(decision, label=labels, score=scores - drop * labels).status == "broken"
    return broken / repeats


def in_parallel(function, jobs):
    with ProcessPoolExecutor() as pool:
        return dict(zip(jobs, pool.map(function, *zip(*jobs, strict=True)), strict=True))


def report_intervals(repeats=2000):
    results = in_parallel(coverage, list(product(POPULATIONS, DESIGNS, SIZES, [repeats])))
    for measure, summary, form in ((0, np.min, ".1%"), (1, np.nanmedian, ".2f")):
        start_table(
            "Lowest coverage" if measure == 0 else "Relative width", *(f"{d}, {n}" for d in DESIGNS for n in SIZES)
        )
        for name in POINT_METRICS + AREAS:
            cells = (
                summary([results[s, d, n, repeats][name][measure] for s in POPULATIONS]) for d in DESIGNS for n in SIZES
            )
            print_row(name, *(format(cell, form) for cell in cells))


def report_guarantees(repeats=1000):
    designs = ("plain", "prevalence")
    results = in_parallel(guarantee, list(product(POPULATIONS, designs, SIZES, GOALS, [repeats])))
    start_table("Most misses, guaranteed (plain)", *(f"{d}, {n}" for d in designs for n in SIZES))
    for goal in GOALS:
        cells = (np.max([results[s, d, n, goal, repeats] for s in POPULATIONS], axis=0) for d in designs for n in SIZES)
        print_row(goal, *(f"{sure:.1%} ({plain:.0%})" for sure, plain in cells))


def report_mapie(repeats=200):
    goals = ("precision >= 0.7", "precision >= 0.9", "fpr <= 0.1")
    results = in_parallel(against_mapie, list(product(POPULATIONS, SIZES, goals, [repeats])))
    start_table("Recall, cutline (MAPIE)", *(f"{n} positives" for n in SIZES))
    for goal, shape in product(goals, POPULATIONS):
        print_row(f"{goal}, {shape}", *("{:.3f} ({:.3f})".format(*results[shape, n, goal, repeats]) for n in SIZES))


def report_optimism(repeats=3000):
    start_table("Error of expected (in-sample)", *CORRECTED, "F1's error removed")
    for (shape, rate, _), errors in in_parallel(optimism, list(product(POPULATIONS, (0.2, 0.5), [repeats]))).items():
        cells = (f"{left:+.3f} ({raw:+.3f})" for raw, left in errors.values())
        print_row(f"{shape}, {rate:.0%} positive", *cells, f"{1 - abs(errors['f1'][1]) / errors['f1'][0]:.0%}")


def report_checks(repeats=1000):
    designs = ("plain", "prevalence")
    results = in_parallel(broken_checks, list(product(POPULATIONS, designs, SIZES, [repeats])))
    start_table("Checks broken", *(f"{d}, {n}" for d in designs for n in SIZES))
    for index, (name, summary) in enumerate((("No drift, most", np.max), ("After a drop, Gaussian", lambda x: x[0]))):
        cells = (summary([results[s, d, n, repeats][index] for s in POPULATIONS]) for d in designs for n in SIZES)
        print_row(name, *(f"{cell:.1%}" for cell in cells))


if __name__ == "__main__":
    for part in sys.argv[1:] or ("intervals", "guarantees", "mapie", "optimism", "checks"):
        globals()[f"report_{part}"]()
