"""Confidence intervals for the metrics of a confusion matrix."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from cutline.arguments import share
from cutline.engine.axis import Array
from cutline.engine.blocks import Counts
from cutline.engine.metrics import Metric
from cutline.errors import InputError
from cutline.inference.special import betaincinv
from cutline.policy.population import Population
from cutline.result import Result
from cutline.threads import run_all

HIGHEST_LEVEL = 0.9999
DRAWS_IN_A_TAIL = 50
OTHER_CLASS = [1, 0, 3, 2]  # for each cell, the one on the same side of the threshold
WITHIN_A_CLASS = ("recall", "fnr", "specificity", "fpr")


@dataclass(frozen=True)
class Interval(Result):
    """A two-sided confidence interval. Both ends are NaN where the estimate is undefined."""

    low: float
    high: float
    method: str
    level: float = 0.95

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high

    def __repr__(self) -> str:
        return f"Interval({self.low:.6g} to {self.high:.6g}, {self.level * 100:g}%, {self.method})"


class Intervals(NamedTuple):
    """One metric's intervals for many matrices."""

    low: Array
    high: Array
    method: str

    def at(self, index: int, level: float = 0.95) -> Interval:
        return Interval(float(self.low[index]), float(self.high[index]), self.method, level)


class Weighting(NamedTuple):
    """What each cell's sum of weights is made of."""

    rows: Counts
    squares: Counts


def confidence(level: Any) -> float:
    if (checked := share("level", level, 0.95)) > HIGHEST_LEVEL:
        raise InputError("bad_option", f"`level` can be at most {HIGHEST_LEVEL}, but is {checked}.")
    return checked


def z_score(level: float) -> float:
    return NormalDist().inv_cdf((1 + level) / 2)


def wilson(hits: Any, misses: Any, level: float) -> tuple[Any, Any]:
    z = z_score(level)
    total = hits + misses
    centre, half = hits + z * z / 2, z * np.sqrt(hits * (misses / total) + z * z / 4)
    low, high = (centre - half) / (total + z * z), (centre + half) / (total + z * z)
    return np.where(hits > 0, low, 0.0), np.where(misses > 0, high, 1.0)


def clopper_pearson(hits: Any, misses: Any, level: float) -> tuple[Any, Any]:
    tail = (1 - level) / 2
    low, high = betaincinv(hits, misses + 1, tail), betaincinv(hits + 1, misses, 1 - tail)
    return np.where(hits > 0, low, 0.0), np.where(misses > 0, high, 1.0)


def is_binomial(metric: Metric, population: Population, weighted: bool) -> bool:
    """Whether the metric is, or for F1 maps to, a share of rows that all count alike."""
    if weighted or not (metric.proportion or metric.name == "f1"):
        return False
    return not population.rescales or metric.name in WITHIN_A_CLASS


def metric_intervals(
    metric: Metric,
    counts: Counts,
    weighting: Weighting | None,
    population: Population,
    level: float,
    method: str | None,
) -> Intervals:
    """Intervals from the sample's counts, which are sums of weights if there is a `weighting`."""
    binomial = is_binomial(metric, population, weighting is not None)
    drawn = "weighted-dirichlet" if weighting is not None else "jeffreys" if population.prevalence else "dirichlet"
    offered = ("wilson", "clopper-pearson", drawn) if binomial else (drawn,)
    method = offered[0] if method is None else str(method).lower().replace("_", "-")
    if method not in offered:
        raise InputError(
            "bad_option", f"On this data, the interval of {metric.name} can have the `method` {' or '.join(offered)}."
        )
    with np.errstate(all="ignore"):
        if method == drawn:
            low, high = _drawn(metric, counts, weighting, population, level)
        else:
            cells = metric.proportion or (("tp",), ("fp", "fn"))
            hits, misses = (sum(getattr(counts, cell) for cell in side) + 0.0 for side in cells)
            low, high = (wilson if method == "wilson" else clopper_pearson)(hits, misses, level)
            if metric.name == "f1":  # F1 is 2J / (1 + J) for the proportion J = TP / (TP + FP + FN)
                low, high = 2 * low / (1 + low), 2 * high / (1 + high)
        estimate, unit = population.measure(metric, counts), population.unit(metric)
        return Intervals(np.minimum(low * unit, estimate), np.maximum(high * unit, estimate), method)


def _drawn(metric: Metric, counts: Counts, weighting: Weighting | None, population: Population, level: float) -> Array:
    """Quantiles of the metric when each cell is a gamma variable: Dirichlet(counts + 1/2), in effect."""
    mass = np.array(counts, np.float64)
    if weighting is None:
        mean = variance = mass + 0.5
    else:
        rows, squares = np.array(weighting, np.float64)
        unseen = _unseen_weight(rows, mass, squares)
        mean, variance = mass + unseen / 2, squares + unseen * unseen / 2
    tail = (1 - level) / 2
    normals = _normal_points(math.ceil(DRAWS_IN_A_TAIL / tail - 1e-6))
    size = normals.shape[-1]
    spread = np.sqrt(variance) / mean / 3

    def quantiles(part: slice) -> Array:
        # Wilson and Hilferty: a gamma variable's cube root is close to normal.
        roots = np.maximum(spread[:, part, None] * normals + (1 - spread[:, part, None] ** 2), 1e-3)
        cells = Counts(*(roots * roots * roots * mean[:, part, None]))
        with np.errstate(all="ignore"):
            values = metric.function(*population.fitted(cells.tp + cells.fn, cells.fp + cells.tn).rescale(cells))
        values.sort(axis=1)
        rank = round(tail * size)
        return np.array([values[:, [rank - 1, rank]].mean(axis=1), values[:, [-rank - 1, -rank]].mean(axis=1)])

    step = max(1, 16_000 // size)
    parts = [slice(start, start + step) for start in range(0, mass.shape[1], step)]
    return np.concatenate([np.empty((2, 0)), *run_all(quantiles, parts)], axis=1)


def _unseen_weight(rows: Array, mass: Array, squares: Array) -> Array:
    """The weight of the half row that the prior adds to each cell.

    A sparse cell says little about its own weights, and weights often follow the score. So the guess is its class's
    typical weight, raised if the other class is heavier on that side of the threshold, or the cell's own if greater.
    The heaviest rows are the least likely to be sampled, so it grows further as the weights vary. The factor for that
    was set by the coverage simulation.
    """
    class_rows, class_mass, class_squares = (cells + np.roll(cells, 2, axis=0) for cells in (rows, mass, squares))
    own, of_class = squares / mass, class_squares / class_mass
    variation = np.sqrt(np.fmax.reduce(of_class * class_rows / class_mass - 1, initial=0))
    of_class = np.where(np.isnan(of_class), of_class[OTHER_CLASS], of_class)
    typical = np.fmax(own, of_class * np.fmax((own / of_class)[OTHER_CLASS], 1) ** 2)
    return typical * (1 + 2.5 * np.minimum(variation, 0.8))


@lru_cache(maxsize=4)
def _normal_points(size: int) -> Array:
    """Four rows of normal quantiles, paired so as to fill the space evenly. Unlike random draws, they need no seed."""
    quantiles = np.array([NormalDist().inv_cdf((rank + 0.5) / size) for rank in range(size)])
    steps = np.sqrt([2, 3, 5])  # multiples of these never fall into step
    ranks = ((np.arange(size) * steps[:, None] + 0.5) % 1).argsort(axis=1).argsort(axis=1)
    return np.vstack([quantiles, quantiles[ranks]])[:, None, :]
