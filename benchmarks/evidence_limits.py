"""Where the aims are missed, and why.

python benchmarks/evidence_limits.py [wilson] [rates] [recall] [twins]
"""

import math
import sys
from itertools import product

import numpy as np
from evidence import POINT_METRICS
from evidence_designs import AREAS, DESIGNS, Design, coverage
from populations import BASE_RATE, POPULATIONS, RARE
from scipy import stats
from timing import print_row, start_table

import cutline
from cutline.engine.blocks import Counts
from cutline.engine.metrics import METRICS
from cutline.inference.intervals.rates import metric_intervals, wilson
from cutline.policy.population import Population

# An interval that covers a twin in 93% of its samples must reach it in half of those that lack its hidden rows.
LACKING = 0.14
THIN = {name: design for name, design in DESIGNS.items() if design.chance and design.base_rate < 0.1} | {
    "10 positives": Design(50, shift=2.5),
    "30 positives": Design(150, shift=2.5),
    "100 positives, negatives down-sampled": Design(400, base_rate=0.25, shift=2.5, prevalence=0.02),
}


def wilson_coverage(rows, rates):
    """Exactly, at each true rate."""
    hits = np.arange(rows + 1)[:, None]
    low, high = wilson(hits, rows - hits, 0.95)
    return (stats.binom.pmf(hits, rows, rates) * ((low <= rates) & (rates <= high))).sum(axis=0)


def rate_coverages(design, positives, repeats):
    """As `evidence.coverage`, but only the matrices are drawn, so that chance no longer sets the lowest figure."""
    random, is_plain = np.random.default_rng([13, positives]), design == "plain"
    scaled = Population() if is_plain else Population(RARE).fitted(positives, 3 * positives)
    for population, recall in product(POPULATIONS.values(), (0.6, 0.85)):
        threshold, sizes = (
            round(population.positive.isf(recall), 0 if population.grades else 9),
            positives * np.r_[1, 3],
        )
        if is_plain:
            drawn = random.multinomial(round(positives / BASE_RATE), population.cells(threshold, BASE_RATE), repeats)
        else:
            drawn = np.c_[
                flagged := random.binomial(sizes, population.flagged(threshold), (repeats, 2)), sizes - flagged
            ]
        cells, times = np.unique(drawn, axis=0, return_counts=True)
        for name in POINT_METRICS:
            low, high, method = metric_intervals(METRICS[name], Counts(*cells.T), None, scaled, 0.95)
            truth = population.metric(name, threshold, scaled.prevalence or BASE_RATE)
            yield times[(low <= truth) & (truth <= high)].sum() / times[~np.isnan(low)].sum(), name, method


def recall_misses(positives):
    """Exactly how often a guarantee misses: the true recall at the kth of n untied positives is a beta variable."""
    labels = np.arange(4 * positives) % 4 == 0
    ev = cutline.evaluate(labels, np.arange(4.0 * positives), prevalence=RARE)
    caught = ev.best("specificity", where="recall >= 0.8", guarantee=0.95).sample.tp
    return stats.beta.cdf(0.8, caught, positives - caught + 1)


def twin_gaps(design):
    """For each metric: how far its truth lies from that of a twin population.

    The twin also has positives below all other scores, or negatives above them. They are so few that a share `LACKING`
    of its samples have a label on none, and those samples are just like the design's own.
    """
    chances = design.chance(None, np.array([True, False]), np.array([-99, 99])) if design.chance else np.ones(2)
    masses = np.array([rate := design.prevalence or design.base_rate, 1 - rate])
    rows = design.units * np.array([design.base_rate, 1 - design.base_rate])
    hidden, population = masses * -math.log(LACKING) / (rows * chances), design.population
    thresholds = population.positive.isf(design.recalls)

    def truth(name, last, first):
        recall, fpr = population.curve if name in AREAS else population.flagged(thresholds)
        tp, fp, positives, negatives = recall * masses[0], fpr * masses[1] + first, *(masses + np.array([last, first]))
        if name == "auc":
            return np.trapezoid(tp, fp) / positives / negatives
        if name == "average_precision":
            return np.sum(np.diff(tp) * tp[1:] / (tp + fp)[1:]) / positives
        return METRICS[name].function(tp, fp, positives - tp, negatives - fp)

    return lambda name: np.max([abs(truth(name, *more) - truth(name, 0, 0)) for more in np.diag(hidden)], axis=0)


def report_wilson():
    start_table("Rows", "Lowest coverage", "With 2 or more of each kind expected", "Mean", "Rates under 93%")
    rates = np.linspace(0, 0.5, 20_001)[1:]
    for rows in (10, 30, 100, 1000):
        covered = wilson_coverage(rows, rates)
        cells = covered.min(), covered[rows * rates >= 2].min(), covered.mean(), np.mean(covered < 0.93)
        print_row(f"{rows:,}", *(f"{cell:.1%}" for cell in cells))


def report_rates(repeats=40_000):
    start_table("Sample", "Mean coverage", "Cases under 93%", "The lowest")
    for design, positives in [*product(("plain", "prevalence"), (10, 30)), ("prevalence", 100)]:
        found = sorted(rate_coverages(design, positives, repeats))
        covered, lowest = np.array([case[0] for case in found]), ("{:.1%} {} ({})".format(*case) for case in found[:5])
        under = f"{np.sum(covered < 0.93)} of {len(found)}"
        print_row(f"{design}, {positives}", f"{covered.mean():.1%}", under, ", ".join(lowest))


def report_recall():
    start_table("Positives", "A guaranteed recall of 80% is missed")
    for positives in (30, 100, 1000):
        print_row(f"{positives:,}", f"{recall_misses(positives):.1%}")


def report_twins(repeats=1000):
    start_table("Sample", "Metric", "Width", "Distance to the twin")
    for title, design in THIN.items():
        gaps = twin_gaps(design)
        for name, (_, widths, ideal) in coverage(design, repeats).items():
            if widths[at := widths.argmax()] > 1.5:
                print_row(title, name, f"{widths[at]:.1f}", f"{(gaps(name) / ideal)[at]:.1f}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("wilson", "rates", "recall", "twins"):
        globals()[f"report_{part}"]()
