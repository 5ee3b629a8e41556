"""Confidence intervals for the metrics of a confusion matrix."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from cutline.arguments import share
from cutline.engine.axis import Array
from cutline.engine.blocks import Counts
from cutline.engine.metrics import CELLS, Metric
from cutline.errors import InputError
from cutline.inference.intervals.tails import far_quantiles
from cutline.inference.sampling.sides import with_known_sides
from cutline.inference.sampling.units import SAME_CLASS, Function, as_independent, slopes
from cutline.inference.special import betaincinv
from cutline.policy.population import Population
from cutline.result import Result
from cutline.threads import run_all

HIGHEST_LEVEL = 0.9999
DRAWS_IN_A_TAIL = 50
FARTHEST_DRAWN = 0.002
LOW, HIGH = 0, 1
# The share of an unseen row that is added to the cells that move an end outwards, and to the others.
JEFFREYS, WEIGHTED, EXACT = (1 / 2, 1 / 2), (2 / 3, 1 / 3), (1.0, 1e-100)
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


class Spread(NamedTuple):
    """What the cells are made of, where they are no counts of independent rows. Cells come first, and matrices last."""

    weighted: bool
    squares: Array  # of the rows' weights
    unseen: Array  # the weight of a row that the sample happened to miss
    products: Array | None = None  # of each pair of cells in each unit, summed over the units
    units: Array | None = None  # how many have rows, up to the number of bundles
    surplus: Array | None = None  # of the flagged mass and the rest, over the rows that are known to lie there

    def beside(self, mass: Counts, all_rows: Counts) -> Spread:
        """For the labelled ones among `all_rows`."""
        return self._replace(surplus=np.subtract(mass, all_rows).reshape(2, 2, -1).sum(axis=1))

    def grown(self, factor: float) -> Spread:
        """With this many times as much of the same data."""
        factors = {"squares": factor, "products": factor, "units": factor, "surplus": factor**0.5}
        own = self._asdict()
        return self._replace(**{name: own[name] * each for name, each in factors.items() if own[name] is not None})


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


def _sides(metric: Metric) -> Array | None:
    """Which cells are hits and which are misses, if the metric is a share or, like F1, maps to one."""
    sides = (("tp",), ("fp", "fn")) if metric.name == "f1" else metric.proportion
    return None if sides is None else np.array([[float(cell in side) for cell in CELLS] for side in sides])


def is_binomial(metric: Metric, population: Population, weighted: bool) -> bool:
    """Whether the metric is, or for F1 maps to, a share of rows that all count alike."""
    if weighted or _sides(metric) is None:
        return False
    return not population.rescales or metric.name in WITHIN_A_CLASS


def metric_intervals(
    metric: Metric,
    counts: Counts,
    spread: Spread | None,
    population: Population,
    level: float,
    method: str | None = None,
    exact: bool = False,
) -> Intervals:
    """Intervals from the sample's own counts. If `exact`, each end is wrong at most as often as stated."""
    weighted, in_units = spread is not None and spread.weighted, spread is not None and spread.products is not None
    binomial = is_binomial(metric, population, weighted)
    drawn = "weighted-dirichlet" if weighted else "jeffreys" if population.prevalence else "dirichlet"
    offered = ("wilson", "clopper-pearson", drawn) if binomial else (drawn,)
    method = str(method or offered[exact and binomial]).lower().replace("_", "-").removesuffix("+units")
    if method not in offered:
        raise InputError(
            "bad_option", f"On this data, the interval of {metric.name} can have the `method` {' or '.join(offered)}."
        )
    usual = EXACT if exact else WEIGHTED if weighted else JEFFREYS
    shares = {"wilson": None, "clopper-pearson": EXACT}.get(method, usual)
    low, high = _ends(metric, counts, spread, population, level, shares, (LOW, HIGH))
    return Intervals(low, high, method + "+units" * in_units)


def one_sided(
    metric: Metric, counts: Counts, spread: Spread, population: Population, alpha: float, upper: bool
) -> Array:
    """One of the `exact` ends, for half the work."""
    return _ends(metric, counts, spread, population, 1 - 2 * alpha, EXACT, (int(upper),))[0]


def _ends(
    metric: Metric,
    counts: Counts,
    spread: Spread | None,
    population: Population,
    level: float,
    shares: tuple[float, float] | None,
    wanted: tuple[int, ...],
) -> list[Array]:
    """With no `shares` of an unseen row, they are Wilson's."""
    mass, sides = np.array(counts, np.float64), _sides(metric)
    squares, unseen = (mass, np.ones_like(mass)) if spread is None else (spread.squares, spread.unseen)

    unmasked = replace(population, known=None)

    def function(cells: Array) -> Array:
        tp, fp, fn, tn = cells
        return metric.function(*unmasked.fitted(tp + fn, fp + tn).rescale(Counts(tp, fp, fn, tn)))

    def of_independent(mass: Array, squares: Array, end: int) -> Array:
        if shares is None:
            hits, misses = sides @ mass
            return _from_share(metric, wilson(hits, misses, level)[end])
        if sides is None or not (population.prevalence is None or metric.name in WITHIN_A_CLASS):
            added = np.where((slopes(function, mass + unseen / 2) > 0) == end, *shares) * unseen
            return _drawn(function, mass + added, squares + added * unseen, level)[end]
        scale = np.array([[1], [population.negative_scale]] * 2)
        weight = (sides[..., None] * unseen * scale).max(axis=1)
        added = np.array(shares if end == HIGH else shares[::-1])[:, None] * weight
        mean, variance = sides @ (mass * scale) + added, sides @ (squares * scale**2) + added * weight
        share = _gamma_share(mean, variance, (1 + level) / 2 if end == HIGH else (1 - level) / 2)
        return _from_share(metric, share)

    with np.errstate(all="ignore"):
        if spread is not None and spread.products is not None:
            pools = SAME_CLASS if sides is None else np.tile(sides.sum(axis=0), (4, 1))
            pair = as_independent(function, pools, mass, squares, unseen, spread.products, (1 - level) / 2)
            found = [of_independent(*pair[end], end) for end in wanted]
        elif spread is not None and spread.surplus is not None:
            effect = with_known_sides(function, mass, squares, unseen, spread.surplus)
            found = [of_independent(mass / effect, squares / effect, end) for end in wanted]
        elif shares is JEFFREYS:
            found = list(_drawn(function, mass + 0.5, mass + 0.5, level))
        else:
            found = [of_independent(mass, squares, end) for end in wanted]
        estimate, unit = population.measure(metric, counts), population.unit(metric)
        return [(np.minimum, np.maximum)[end](each * unit, estimate) for end, each in zip(wanted, found, strict=True)]


def _from_share(metric: Metric, share: Array) -> Array:
    """F1 is 2J / (1 + J) for the share J = TP / (TP + FP + FN)."""
    return 2 * share / (1 + share) if metric.name == "f1" else share


def _gamma_share(mean: Array, variance: Array, chance: float) -> Array:
    """A quantile of hits / (hits + misses), when each is a gamma variable. For counts, that is a beta quantile."""
    scale = variance / mean
    hits, misses = np.maximum(mean / scale, 1e-9)
    part = betaincinv(hits, misses, chance)
    return scale[0] * part / (scale[0] * part + scale[1] * (1 - part))


def _drawn(function: Function, mean: Array, variance: Array, level: float) -> Array:
    """Quantiles of the function when each cell is a gamma variable: for counts, Dirichlet(counts + 1/2) in effect."""
    if (tail := (1 - level) / 2) < FARTHEST_DRAWN:
        return far_quantiles(function, mean, variance, tail)
    size = math.ceil(DRAWS_IN_A_TAIL / tail - 1e-6)

    def quantiles(part: slice) -> Array:
        with np.errstate(all="ignore"):
            values = function(cell_draws(mean[:, part], variance[:, part], normal_points(size)))
        values.sort(axis=1)
        rank = round(tail * size)
        return np.array([values[:, [rank - 1, rank]].mean(axis=1), values[:, [-rank - 1, -rank]].mean(axis=1)])

    step = max(1, 16_000 // size)
    parts = [slice(start, start + step) for start in range(0, mean.shape[1], step)]
    return np.concatenate([np.empty((2, 0)), *run_all(quantiles, parts)], axis=1)


def cell_draws(mean: Array, variance: Array, points: Array) -> Array:
    """Each cell of each matrix at these normal points, as a gamma variable, whose cube root is close to normal."""
    spread = np.minimum(np.sqrt(variance) / mean / 3, 1)[..., None]
    roots = np.maximum(spread * points + (1 - spread * spread), 1e-3)
    return roots * roots * roots * mean[..., None]


@lru_cache(maxsize=4)
def normal_points(size: int) -> Array:
    """Four rows of normal quantiles, paired so as to fill the space evenly. Unlike random draws, they need no seed."""
    quantiles = np.array([NormalDist().inv_cdf((rank + 0.5) / size) for rank in range(size)])
    steps = np.sqrt([2, 3, 5])  # multiples of these never fall into step
    ranks = ((np.arange(size) * steps[:, None] + 0.5) % 1).argsort(axis=1).argsort(axis=1)
    return np.vstack([quantiles, quantiles[ranks]])[:, None, :]
