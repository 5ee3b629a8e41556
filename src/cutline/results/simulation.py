"""Simulated scores, for which the truth is known."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cutline.arguments import number, random_seed, share, whole_number
from cutline.engine.areas import Areas
from cutline.engine.axis import Array
from cutline.engine.blocks import Counts
from cutline.engine.metrics import METRICS
from cutline.errors import InputError

DEVIATION = 0.1
WIDEST_SHIFT = 0.2
MOST_SAMPLES = 200_000_000


def simulate(
    quality: float = 0.6, balance: float = 0.5, samples: int = 500, seed: int = 0
) -> tuple[NDArray[np.int8], NDArray[np.float64]]:
    """Random labels, and scores from two Gaussians with means 0.5 ± 0.2·quality, deviation 0.1, clipped to [0, 1].

    One seed keeps the same draws whatever the other settings, and more samples add to the earlier ones.

    >>> labels, scores = simulate(samples=1000)
    >>> len(labels), bool(scores[labels == 1].mean() > scores[labels == 0].mean())
    (1000, True)
    """
    if not 0 <= number("quality", quality) <= 1:
        raise InputError("bad_option", f"`quality` runs from 0 (chance) to 1 (almost perfect), but is {quality}.")
    balance, samples = share("balance", balance, 0.5), whole_number("samples", samples, 1, MOST_SAMPLES)
    for_labels, for_scores = np.random.default_rng(random_seed(seed)).spawn(2)
    is_positive = for_labels.random(samples) < balance
    # In steps, because on some processors `normal` rounds only once, and a seed must give the same scores everywhere.
    scores = for_scores.standard_normal(samples)
    scores *= DEVIATION
    scores += 0.5 - WIDEST_SHIFT * quality
    scores += is_positive * (2 * WIDEST_SHIFT * quality)
    return is_positive.view(np.int8), scores.clip(0, 1, out=scores)


def true_counts(quality: float, balance: float, thresholds: Any) -> Counts:
    """The share of the population in each cell."""
    cuts = np.atleast_1d(np.asarray(thresholds, np.float64))
    cuts = np.where(cuts <= 0, -np.inf, np.where(cuts > 1, np.inf, cuts))  # clipping piles scores at 0 and 1
    means = 0.5 + WIDEST_SHIFT * quality * np.array([[1], [-1]])
    distances = (cuts - means) / DEVIATION / math.sqrt(2)
    (tp, fp), (fn, tn) = np.vectorize(math.erfc, otypes=[float])([distances, -distances]) / 2
    return Counts(balance * tp, (1 - balance) * fp, balance * fn, (1 - balance) * tn)


def true_metrics(quality: float, balance: float, thresholds: Any) -> dict[str, Array]:
    """Each metric's value in the population, at each threshold."""
    counts = true_counts(quality, balance, thresholds)
    with np.errstate(all="ignore"):
        return {name: metric.function(*counts) for name, metric in METRICS.items() if not metric.per_day}


def true_areas(quality: float, balance: float) -> Areas:
    """The population's AUC and average precision, by integration over fine steps."""
    tp, fp, _, _ = true_counts(quality, balance, np.concatenate(([2], np.linspace(1, 1e-12, 1000), [0])))
    auc = float(np.trapezoid(tp, fp)) / balance / (1 - balance)
    precision = tp[1:] / (tp[1:] + fp[1:])
    steps = np.concatenate((precision[:1], (precision[:-2] + precision[1:-1]) / 2, precision[-1:]))
    return Areas(auc, float((np.diff(tp) * steps).sum()) / balance)
