"""Slow, obvious versions of cutline's statistics, in exact fractions, and seeded data to try them on."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import numpy as np

import cutline
from cutline.page.report import render
from cutline.page.views.point import Shown
from cutline.results.model import together


def ratio(top, bottom):
    if top is None or bottom is None or top == bottom == 0:
        return None
    return Fraction(top) / bottom if bottom else math.inf


def mean(one, other, sign=1):
    return None if one is None or other is None else (one + sign * other) / 2


def mcc(tp, fp, fn, tn):
    margins = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
    return float(tp * tn - fp * fn) / math.sqrt(margins) if margins else None


def kappa(tp, fp, fn, tn):
    total = Fraction(tp + fp + fn + tn)
    chance = ((tp + fp) * (tp + fn) + (fn + tn) * (fp + tn)) / total**2
    return ratio((tp + tn) / total - chance, 1 - chance)


def youden(tp, fp, fn, tn):
    half = mean(ratio(tp, tp + fn), ratio(fp, fp + tn), -1)
    return None if half is None else 2 * half


FORMULAS = {
    "precision": lambda tp, fp, fn, tn: ratio(tp, tp + fp),
    "recall": lambda tp, fp, fn, tn: ratio(tp, tp + fn),
    "specificity": lambda tp, fp, fn, tn: ratio(tn, tn + fp),
    "accuracy": lambda tp, fp, fn, tn: ratio(tp + tn, tp + fp + fn + tn),
    "f1": lambda tp, fp, fn, tn: ratio(2 * tp, 2 * tp + fp + fn),
    "f2": lambda tp, fp, fn, tn: ratio(5 * tp, 5 * tp + fp + 4 * fn),
    "fpr": lambda tp, fp, fn, tn: ratio(fp, fp + tn),
    "fnr": lambda tp, fp, fn, tn: ratio(fn, tp + fn),
    "npv": lambda tp, fp, fn, tn: ratio(tn, tn + fn),
    "mcc": mcc,
    "kappa": kappa,
    "balanced_accuracy": lambda tp, fp, fn, tn: mean(ratio(tp, tp + fn), ratio(tn, tn + fp)),
    "youden": youden,
    "flag_rate": lambda tp, fp, fn, tn: ratio(tp + fp, tp + fp + fn + tn),
    "lift": lambda tp, fp, fn, tn: ratio(ratio(tp, tp + fp), ratio(tp + fn, tp + fp + fn + tn)),
    "lr_positive": lambda tp, fp, fn, tn: ratio(ratio(tp, tp + fn), ratio(fp, fp + tn)),
    "lr_negative": lambda tp, fp, fn, tn: ratio(ratio(fn, tp + fn), ratio(tn, fp + tn)),
}
LOWER_IS_BETTER = {"fpr", "fnr", "flag_rate", "lr_negative"}


def close(got, want):
    if want is None:
        return math.isnan(got)
    return got == want or abs(got - float(want)) <= 1e-12 * max(1, abs(want))


@dataclass
class Case:
    labels: np.ndarray
    scores: np.ndarray
    options: dict

    def evaluate(self, **more):
        return cutline.evaluate(self.labels, self.scores, **self.options, **more)

    def masses(self):
        ones = np.ones(len(self.labels), int)
        pairs = zip(self.options.get("weights", ones).tolist(), self.options.get("counts", ones).tolist(), strict=True)
        masses = np.array([Fraction(weight) * count for weight, count in pairs], object)
        if prevalence := self.options.get("prevalence"):
            odds = (1 - Fraction(prevalence)) / Fraction(prevalence)
            masses[self.labels == 0] *= odds * sum(masses[self.labels == 1]) / sum(masses[self.labels == 0])
        return masses

    def flags(self, threshold):
        sign = -1 if self.options.get("lower_is_positive") else 1
        return np.array([sign * score >= sign * threshold for score in self.scores.tolist()])

    def thresholds(self):
        """Every candidate, from the one that flags fewest."""
        lower = bool(self.options.get("lower_is_positive"))
        present = self.scores[self.masses() > 0].tolist()
        return [-math.inf if lower else math.inf, *sorted(set(present), reverse=not lower)]

    def matrices(self, within=True, times=1):
        """The matrix at every candidate, over the rows `within`, each row counting `times` its mass."""
        masses, positive = self.masses() * times, self.labels == 1
        found = {}
        for threshold in self.thresholds():
            flags = self.flags(threshold)
            cells = (flags & positive, flags & ~positive, ~flags & positive, ~flags & ~positive)
            found[threshold] = tuple(sum(masses[cell & within]) for cell in cells)
        return found

    def auc(self):
        matrices = list(self.matrices().values())
        steps = pairwise(matrices)
        return ratio(
            sum((b[1] - a[1]) * Fraction(a[0] + b[0]) / 2 for a, b in steps), matrices[-1][0] * matrices[-1][1]
        )

    def average_precision(self):
        matrices = list(self.matrices().values())
        steps = pairwise(matrices)
        return ratio(sum((b[0] - a[0]) * ratio(b[0], b[0] + b[1]) for a, b in steps), matrices[-1][0])


def winner(values, matrices):
    """Of the thresholds that equal the best of {threshold: value}: the fewest FP, and then the most TP."""
    defined = {threshold: value for threshold, value in values.items() if value is not None}
    best = max(defined.values(), default=None)
    equals = [threshold for threshold, value in defined.items() if close(float(value), best)]
    return min(equals, key=lambda threshold: (matrices[threshold][1], -matrices[threshold][0]), default=None)


def random_case(seed, most_rows=70):
    """Small data with ties, awkward types, lopsided classes and any mix of options."""
    random = np.random.default_rng(seed)
    rows = int(random.integers(1, most_rows))
    labels = (random.random(rows) < random.choice([0.05, 0.3, 0.5, 0.95])).astype(int)
    raw = random.normal(size=rows) + labels * random.choice([-1, 0, 1, 3])
    scores = [
        raw,
        raw.astype(np.float32),
        raw.astype(np.float16),
        raw.round(0),  # holds both zeros
        np.where(random.random(rows) < 0.8, 0.5, raw),
        (raw * 90).clip(-128, 127).astype(np.int8),
        (raw * 90 + 128).clip(0, 255).astype(np.uint8),
        (raw * 4).astype(np.int64) + 2**62,
        (raw * 4 + 40).astype(np.uint64) + np.uint64(2**63),
        1 + (raw * 3).round() * 2.0**-52,
    ][seed % 10]
    options = {"lower_is_positive": bool(random.random() < 0.3)}
    if random.random() < 0.35:
        options["weights"] = random.choice([0, 0.1, 1, 2.5, 30], rows)
        options["weights"][0] = 1
    if random.random() < 0.25:
        options["counts"] = random.choice([1, 2, 7, 10**9], rows, p=[0.5, 0.3, 0.18, 0.02])
    present = labels[options.get("weights", np.ones(rows)) > 0]
    if random.random() < 0.25 and 0 < present.sum() < len(present):
        options["prevalence"] = float(random.choice([0.005, 0.4]))
    return Case(labels, scores, options)


def gaussian(positives, negatives, shift=1.5, seed=0):
    random = np.random.default_rng(seed)
    labels = np.repeat([1, 0], [positives, negatives])
    return labels, random.normal(size=len(labels)) + shift * labels


def model_of(*evaluations):
    """What the page is given for evaluations of the same rows."""
    return together([ev._model for ev in evaluations]) if evaluations else None


def report_of(point, test=None, **options):
    return render(Shown(point._point, point._point.choice), test=test and test._model, **options)
