"""Where the aims are missed, and why.

python benchmarks/evidence_limits.py [wilson] [twins]
"""

import math
import sys

import numpy as np
from evidence_designs import AREAS, DESIGNS, Design, coverage
from scipy import stats
from timing import print_row, start_table

from cutline.engine.metrics import METRICS
from cutline.inference.intervals.rates import wilson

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


def report_twins(repeats=1000):
    start_table("Sample", "Metric", "Width", "Distance to the twin")
    for title, design in THIN.items():
        gaps = twin_gaps(design)
        for name, (_, widths, ideal) in coverage(design, repeats).items():
            if widths[at := widths.argmax()] > 1.5:
                print_row(title, name, f"{widths[at]:.1f}", f"{(gaps(name) / ideal)[at]:.1f}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("wilson", "twins"):
        globals()[f"report_{part}"]()
