"""Is one model better than another?"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from cutline.data.rows import Rows
from cutline.engine.areas import placements
from cutline.engine.axis import Array
from cutline.engine.blocks import MASS, OBSERVATIONS, SQUARES, Side, measure_values
from cutline.engine.sorting import NUMBERED, ROW, measure_columns, sort_rows
from cutline.errors import InputError
from cutline.inference.groups import sum_cells
from cutline.inference.intervals.rates import Interval, z_score
from cutline.inference.sampling.areas import auc_doubt, unit_effect
from cutline.inference.sampling.units import Effect
from cutline.inference.special import betainc, stdtr, stdtrit
from cutline.result import Result
from cutline.results.model import Model
from cutline.results.point import Point
from cutline.threads import run_all


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """DeLong's test. The difference is the first model's AUC minus the second's."""

    auc: tuple[float, float]
    auc_difference: float
    interval: Interval
    p_value: float
    paired: bool


@dataclass(frozen=True, repr=False)
class Difference(Result):
    """The first operating point's value minus the second's, with McNemar's test."""

    difference: float
    interval: Interval
    p_value: float


@dataclass(frozen=True, repr=False)
class Swaps(Result):
    """The rows that only one of two operating points flags."""

    positives_only_first: int
    positives_only_second: int
    negatives_only_first: int
    negatives_only_second: int


@dataclass(frozen=True, repr=False)
class PointComparison(Result):
    """Two operating points on the same rows."""

    swaps: Swaps
    recall: Difference
    specificity: Difference
    accuracy: Difference

    @property
    def p_value(self) -> float:
        """McNemar's test of whether the two make errors equally often."""
        return self.accuracy.p_value


def compare_models(first: Model, second: Model, paired: bool | None = None, level: float = 0.95) -> Comparison:
    for model in (first, second):
        model.require_labels("A comparison")
    if paired is None:
        same_source = first.origin.files == second.origin.files and first.rows == second.rows
        paired = same_source and _rows(first).same_rows(_rows(second))
    difference = first.areas.auc - second.areas.auc
    parts = [_paired_variance(first, second)] if paired else [_own_variance(model) for model in (first, second)]
    variance, method = sum(part for part, _ in parts), "delong"
    if variance < 1e-30:  # the models rank alike, or each is perfect: DeLong would claim certainty
        ends = [model.interval("auc") for model in (first, second)]
        variance, method = sum(((end.high - end.low) / 2 / z_score(0.95)) ** 2 for end in ends), "newcombe"
        parts = [(variance, math.inf)]
    # Welch's t, as in pROC, or with one part Student's.
    critical, p_value = _tested(difference, variance, sum(v * v / max(size - 1, 0.2) for v, size in parts), level)
    error = math.sqrt(variance)
    interval = _around(difference, critical * error, method, level)
    return Comparison((first.areas.auc, second.areas.auc), difference, interval, p_value, paired)


def _own_variance(model: Model) -> tuple[float, float]:
    """The variance of its AUC, and how many independent rows or units that rests on."""
    if not model.design.units or math.isnan(model.auc_variance):
        return model.auc_variance, max(model.rows, 2)
    effect = auc_doubt(model, model.areas.auc).effect
    return model.auc_variance * effect.factor, effect.units


def _tested(difference: float, variance: float, doubt: float, level: float) -> tuple[float, float]:
    """The critical value and the p-value. The degrees of freedom are variance² / `doubt`."""
    statistic = abs(difference) / math.sqrt(variance)
    if not doubt:
        return z_score(level), math.erfc(statistic / math.sqrt(2))
    freedom = variance * variance / doubt
    return float(stdtrit(freedom, (1 + level) / 2)), float(2 * stdtr(freedom, -statistic))


def _around(centre: float, half: float, method: str, level: float) -> Interval:
    return Interval(max(centre - half, -1.0), min(centre + half, 1.0), method, level)


def _rows(model: Model) -> Rows:
    return model.store.in_memory("A paired test").rows


def _paired_rows(first: Model, second: Model) -> tuple[Rows, Rows]:
    one, other = _rows(first), _rows(second)
    for name in ("is_positive", "kept", "weights", "counts", "units"):
        if not np.array_equal(getattr(one, name), getattr(other, name)):  # None equals None
            what = {"is_positive": "labels", "kept": "missing values"}.get(name, name)
            raise InputError(
                "different_rows",
                f"A paired comparison needs the same rows in the same order, but the two differ in their {what}. "
                "Drop the rows that either model lacks from both.",
            )
    if _was_reordered(one, other):
        raise InputError("different_rows", "The rows were reordered between the two evaluations. Evaluate both again.")
    return one, other


def _was_reordered(one: Rows, other: Rows) -> bool:
    """Whether the second's frame holds the first's scores too, in another order."""
    if one.others is other.others or one.origin.score in (None, other.origin.score) or other.origin.files:
        return False
    try:
        now, then = other.others.numbers(one.origin.score), one.scores.astype(np.float64)
    except InputError:
        return False
    return not np.array_equal(now, then) and np.array_equal(np.sort(now), np.sort(then))


def _paired_variance(first: Model, second: Model) -> tuple[float, float]:
    pair = _paired_rows(first, second)
    sizes, totals = first.ranking.totals(OBSERVATIONS), first.ranking.totals()
    if min(sizes) < 2:
        return math.nan, math.inf
    placed = np.empty(len(pair[0].scores))

    def remember(own: int, side: Side, outranked: Array) -> None:
        placed[side.columns[ROW]] = outranked

    def spread(own: int, side: Side, outranked: Array) -> float:
        mean = (first.areas.auc - second.areas.auc) * (1 if own else -1)
        influence = ((placed[side.columns[ROW]] - outranked) / totals[1 - own] - mean) / totals[own]
        if first.design.units:
            placed[side.columns[ROW]] = influence if own else -influence
        squared, squares = np.square(influence), measure_values(side.columns, SQUARES)
        return float((squared if squares is None else squared * squares).sum()) * sizes[own] / (sizes[own] - 1)

    _map_placements(remember, first, pair[0])
    variance = math.fsum(_map_placements(spread, second, pair[1]))
    effect = _effect(first, pair[0], placed, np.ones(2))
    return variance * effect.factor, effect.units


def _effect(model: Model, rows: Rows, influence: Array, scale: Array) -> Effect:
    """What units do to a sum of each row's influence, in which the classes count by `scale`."""
    if rows.units is None:
        return Effect()
    columns, size = measure_columns(rows, {}), int(rows.units.max()) + 1
    mass, squares = (1.0 if (values := measure_values(columns, name)) is None else values for name in (MASS, SQUARES))
    classes = sum_cells(~rows.is_positive * size + rows.units, 2 * size, columns, (MASS,)).reshape(2, size)
    by_unit = np.bincount(rows.units, influence * mass, size)
    return unit_effect(model, by_unit, float((influence * influence * squares).sum()), classes, scale)


def _map_placements(function: Callable[[int, Side, Array], Any], model: Model, rows: Rows) -> list[Any]:
    """Call `function` with each class of each block, its rows numbered, and the other class's mass above each row."""
    ranking = model.ranking
    blocks = sort_rows(rows, ranking.axis, {**measure_columns(rows, {}), **NUMBERED}).split()

    def of(job: tuple[int, int]) -> Any:
        index, own = job
        outranked, starts = placements(blocks[index], ranking.outside(index, (MASS,)), own)
        is_tied = len(outranked) < starts[-1]
        return function(own, blocks[index][own], outranked.repeat(np.diff(starts)) if is_tied else outranked)

    return run_all(of, list(product(range(len(blocks)), (0, 1))))


def compare_points(first: Point, second: Point, level: float = 0.95) -> PointComparison:
    first.model.require_labels("A comparison")
    one, other = _paired_rows(first.model, second.model)
    flags = [p.model.store.axis.flags(r.scores, p.threshold) for p, r in ((first, one), (second, other))]
    cells = (~one.is_positive * 4 + flags[0] + flags[1] * 2).astype(np.uint8)
    sums = sum_cells(cells, 8, measure_columns(one, {}), (OBSERVATIONS, MASS, SQUARES)).reshape(3, 2, 4)
    swaps = Swaps(*sums[0, :, 1:3].astype(np.int64).ravel().tolist())
    sums[:, 1] = sums[:, 1, ::-1].copy()  # a negative is judged rightly when it is not flagged
    model, gain = first.model, (flags[0].astype(np.int8) - flags[1]) * np.where(one.is_positive, 1, -1).astype(np.int8)

    def difference(scale: Array) -> Difference:
        summed = (sums * scale[:, None] ** np.arange(3.0)[:, None, None] * (scale > 0)[:, None]).sum(axis=1)
        if not (total := summed[1].sum()):
            return Difference(math.nan, Interval(math.nan, math.nan, "bonett-price", level), math.nan)
        effect = Effect()
        if model.design.units:
            influence = (gain - (summed[1, 1] - summed[1, 2]) / total) * scale[(~one.is_positive).view(np.uint8)]
            effect = _effect(model, one, influence, scale)
        is_exact = model.design.counts_rows and not (scale.all() and model.population.rescales)
        return _mcnemar(summed, is_exact, effect, level)

    scales = np.array([[1, 0], [0, 1], [1, model.population.negative_scale]], np.float64)
    return PointComparison(swaps, *map(difference, scales))


def _mcnemar(sums: Array, exact: bool, effect: Effect, level: float) -> Difference:
    """`sums` has observations, mass and squares for rows that neither, the first, the second and both judge rightly."""
    (_, wins, losses, _), mass, squares = sums.tolist()
    lead, spread, weight = mass[1] - mass[2], (squares[1] + squares[2]) * effect.factor, sum(squares) / sum(mass)
    if not spread:
        p_value = 1.0
    elif exact:
        p_value = min(1.0, 2 * float(betainc(max(wins, losses), min(wins, losses) + 1, 0.5)))
    else:
        p_value = _tested(lead, spread, spread * spread / max(effect.units - 1, 0.2), level)[1]
    # Bonett and Price add one typical row to each kind of disagreement. With units, that is a clump of rows.
    added = weight * float(np.max(effect.missed(wins + losses) if math.isfinite(effect.units) else 1))
    total = sum(mass) + 2 * added
    variance = ((squares[1] + squares[2] - lead * lead * weight / total) * effect.at(level) + 2 * added**2) / total**2
    interval = _around(lead / total, z_score(level) * math.sqrt(max(variance, 0)), "bonett-price", level)
    return Difference(lead / sum(mass), interval, p_value)
