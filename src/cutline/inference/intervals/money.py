"""Intervals for sums of money, whose largest amounts a sample tends to lack.

Each end is a quantile of the Bayesian bootstrap with one row added: the likely row that would move the figure furthest
that way. With equal amounts that is Clopper and Pearson's interval. The quantile is taken from three cumulants.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cutline.engine.axis import Array, Number
from cutline.engine.blocks import OBSERVATIONS, Block, Counts, Side
from cutline.inference.intervals.amounts import ENOUGH_TO_PROVE, Tail
from cutline.inference.intervals.rates import z_score
from cutline.inference.sample import Sample
from cutline.inference.sampling.areas import unit_effect
from cutline.inference.sampling.tables import unit_cells
from cutline.inference.sampling.units import clump
from cutline.policy.costs import Cost


class Moments(NamedTuple):
    """Sums over rows or units of their influence on a figure."""

    squares: float
    cubes: float
    along: Array  # [measure, cell]: influence times the row's own sums


def money_bounds(
    sample: Sample, cost: Cost, name: str, threshold: Number, level: float, unseen: Array, exact: bool
) -> list[float]:
    """The sample carries the cost's columns. `unseen` is the weight of a row that each cell may have missed."""
    ranking, measures, z = sample.ranking, cost.all_measures, z_score(level)
    sums = np.array([*ranking.tally([threshold], measures).values()], np.float64)[..., 0]

    def value(cells: Array) -> Any:
        tally = {measure: Counts(*row) for measure, row in zip(measures, cells, strict=True)}
        with np.errstate(all="ignore"):
            return cost.figure(name, tally, sample.population.fitted(*(cells[0, :2] + cells[0, 2:])))

    if not math.isfinite(estimate := float(value(sums))):
        return [math.nan, math.nan]
    # A tiny imaginary step gives a derivative with no loss of digits.
    slopes = value(sums[..., None] + 1e-100j * np.eye(sums.size).reshape(*sums.shape, -1)).imag * 1e100
    slopes = slopes.reshape(sums.shape)
    keys, past = ranking.axis.place([threshold])
    parts = ranking.map(_summarise, None if past[0] else keys[0], measures, slopes)
    moments = Moments(*map(sum, zip(*(part[0] for part in parts), strict=True)))  # type: ignore[arg-type]
    if sample.design.units:
        factor, clumps = _in_units(sample, cost, threshold, slopes, moments.squares, level)
        moments = Moments(moments.squares * factor, moments.cubes * factor**2, moments.along * factor)
        unseen = unseen * clumps
    draws = sums[0] / unseen
    extremes = np.array([_extremes(tails, draws, exact) for tails in zip(*(part[1] for part in parts), strict=True)])
    ends = []
    for sign in (-1, 1):
        amounts = np.where(sign * slopes[1:] > 0, *extremes.reshape(-1, 2, 4).swapaxes(0, 1))
        rows = np.vstack((np.ones(4), np.where(slopes[1:], amounts, 0))) * unseen
        pulls = np.maximum(sign * (slopes * rows).sum(axis=0), 0)
        pull, row = pulls.max(), np.where(np.arange(4) == pulls.argmax(), rows, 0)
        if not 0 < (variance := moments.squares + pull**2) < math.inf:
            ends.append(sign * math.inf if variance else estimate)
            continue
        distance = gamma_quantile(pull, variance, 2 * (sign * moments.cubes + pull**3), z)
        # Moving the sums, and not the figure itself, follows the bend of a ratio.
        ends.append(float(value(sums + distance * (sign * moments.along + pull * row) / variance)))
    return [min(ends[0], estimate), max(ends[1], estimate)]


def _in_units(
    sample: Sample, cost: Cost, threshold: Number, slopes: Array, independent: float, level: float
) -> tuple[float, Array]:
    """The factor on the variance, and for each cell the rows in a clump that the sample may have missed."""
    by_unit = np.array([unit_cells(sample.store, [threshold], each)[:, 0] for each in (None, *cost.columns.values())])
    influence, mass = np.einsum("mc,mcu->u", slopes, by_unit), by_unit[0]
    effect = unit_effect(sample, influence, independent, mass[:2] + mass[2:], np.ones(2))
    return effect.at(level), clump(effect.factor, np.max(effect.whole_unit), np.count_nonzero(mass, axis=1))


def gamma_quantile(mean: Any, variance: Any, third: Any, z: float) -> Any:
    """Of the gamma variable with these cumulants, by Wilson and Hilferty's cube."""
    bend = third / variance**1.5 / 6
    step = z - bend
    return mean + variance**0.5 * step * (1 + bend * step + (bend * step) ** 2 / 3)


def _summarise(block: Block, key: Any, measures: Sequence[str], slopes: Array) -> tuple[Moments, list[list[Tail]]]:
    """Also gives each column's tails: in each cell the amounts above zero, and then those below."""
    cuts = [len(side) if key is None else int(side.keys.searchsorted(key)) for side in block]
    cells = [side.slice(cut, len(side)) for side, cut in zip(block, cuts, strict=True)]
    cells += [side.slice(0, cut) for side, cut in zip(block, cuts, strict=True)]
    squares, cubes, along = 0.0, 0.0, np.zeros_like(slopes)
    rows = [_observations(cell, measures) for cell in cells]
    for cell, (counts, values) in enumerate(rows):
        influence = (slopes[:, cell, None] * values).sum(axis=0)
        summed = counts * influence
        along[:, cell] = (values * summed).sum(axis=1)
        summed *= influence
        squares, cubes = squares + summed.sum(), cubes + (summed * influence).sum()
    tails = [
        [Tail.of(sign * values[column] / values[0], counts) for sign in (1, -1) for counts, values in rows]
        for column in range(1, len(measures))
    ]
    return Moments(squares, cubes, along), tails


def _observations(side: Side, measures: Sequence[str]) -> tuple[Array, Array]:
    """How many observations each row is, and the measures of one of them."""
    if not side.columns:
        return np.array([float(len(side))]), np.ones((1, 1))
    counts = side.columns.get(OBSERVATIONS, np.ones(len(side), np.int64))
    return counts, np.array([side.columns.get(measure, counts) for measure in measures]) / counts


def class_tails(sample: Sample, measure: str, own: int) -> list[Tail]:
    """A class's amounts above zero, and those below."""
    if (measure, own) not in sample.tails:
        sample.tails[measure, own] = [*map(Tail.joined, zip(*sample.ranking.map(_signed, measure, own), strict=True))]
    return sample.tails[measure, own]


def _signed(block: Block, measure: str, own: int) -> list[Tail]:
    counts, values = _observations(block[own], (measure,))
    return [Tail.of(sign * values[0], counts) for sign in (1, -1)]


def _extremes(blocks: Sequence[list[Tail]], draws: Array, proving: bool) -> Array:
    """The highest amount that a missed row of each cell might well have, and then the lowest."""
    tails = [Tail.joined(parts) for parts in zip(*blocks, strict=True)]
    # Cells two apart are of one class.
    heaviest = [Tail.joined([own, tails[at ^ 2]]).unseen(own, draws[at % 4], proving) for at, own in enumerate(tails)]
    if proving:
        rows = np.reshape([tail.rows for tail in tails], (2, 2, 2)).sum(axis=1, keepdims=True)  # by sign and class
        is_scant = (rows > 0) & (rows.sum(axis=0) < ENOUGH_TO_PROVE)
        heaviest = np.where(is_scant, math.inf, np.reshape(heaviest, (2, 2, 2))).ravel().tolist()
    return np.reshape(heaviest, (2, 4)) * [[1], [-1]]
