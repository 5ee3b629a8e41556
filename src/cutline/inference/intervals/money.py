"""Intervals for sums of money, whose largest amounts a sample tends to lack.

Each end is a quantile of the Bayesian bootstrap with one row added: the likely row that would move the figure furthest
that way. With equal amounts that is Clopper and Pearson's interval. The quantile is taken from three cumulants.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from cutline.engine.axis import Array, Number
from cutline.engine.blocks import OBSERVATIONS, Block, Counts, Side
from cutline.inference.intervals.rates import z_score
from cutline.inference.sample import Sample
from cutline.inference.sampling.areas import unit_effect
from cutline.inference.sampling.tables import unit_cells
from cutline.inference.sampling.units import clump
from cutline.policy.costs import Cost

FEW = 5
TAIL_ROWS = 40  # the largest amounts of a class, which tell how heavy its tail is
ANCHOR = 5  # a cell's tail is extended from its fifth largest amount, which is steadier than the largest
# The added row has an amount that comes up once in this many samples: for an interval, and for a bound that proves.
USUAL_RARITY, PROVING_RARITY = 4, 12
MOST_SPREAD = 3.0  # of the amounts' logarithms; a few tiny amounts must not pass for a heavy tail


class Moments(NamedTuple):
    """Sums over rows or units of their influence on a figure."""

    squares: float
    cubes: float
    along: Array  # [measure, cell]: influence times the row's own sums


class Tail(NamedTuple):
    """One column's positive amounts in one cell."""

    largest: Array  # falling
    rows: int
    total: float
    squares: float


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
    rarity = PROVING_RARITY if exact else USUAL_RARITY
    extremes = np.array([_extremes(tails, rarity) for tails in zip(*(part[1] for part in parts), strict=True)])
    ends = []
    for sign in (-1, 1):
        amounts = np.where(sign * slopes[1:] > 0, *extremes.reshape(-1, 2, 4).swapaxes(0, 1))
        rows = np.vstack((np.ones(4), amounts)) * unseen
        pulls = np.maximum(sign * (slopes * rows).sum(axis=0), 0)
        pull, row = pulls.max(), rows * (np.arange(4) == pulls.argmax())
        if not (variance := moments.squares + pull**2):
            ends.append(estimate)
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
        [_tail(sign * values[column] / values[0], counts) for sign in (1, -1) for counts, values in rows]
        for column in range(1, len(measures))
    ]
    return Moments(squares, cubes, along), tails


def _observations(side: Side, measures: Sequence[str]) -> tuple[Array, Array]:
    """How many observations each row is, and the measures of one of them."""
    if not side.columns:
        return np.array([float(len(side))]), np.ones((1, 1))
    counts = side.columns.get(OBSERVATIONS, np.ones(len(side), np.int64))
    return counts, np.array([side.columns.get(measure, counts) for measure in measures]) / counts


def _tail(amounts: Array, counts: Array) -> Tail:
    amounts, counts = amounts[amounts > 0], counts[amounts > 0]
    return Tail(
        _largest(amounts, counts, TAIL_ROWS), counts.sum(), (amounts * counts).sum(), (amounts**2 * counts).sum()
    )


def _largest(values: Array, counts: Array, most: int) -> Array:
    """The largest values, falling, each as often as it was observed."""
    top = values.argpartition(-most)[-most:] if len(values) > most else slice(None)
    return -np.sort(-values[top].repeat(np.minimum(counts[top], most).astype(np.intp)))[:most]


def _extremes(blocks: Sequence[list[Tail]], rarity: int) -> Array:
    """The highest amount that a missed row of each cell might well have, and then the lowest."""
    tails = [_joined(parts) for parts in zip(*blocks, strict=True)]
    # Cells two apart are of one class.
    heaviest = [_unseen_amount(own, _joined([own, tails[at ^ 2]]), rarity) for at, own in enumerate(tails)]
    return np.reshape(heaviest, (2, 4)) * [[1], [-1]]


def _joined(tails: Sequence[Tail]) -> Tail:
    tops, *sums = zip(*tails, strict=True)
    return Tail(-np.sort(-np.concatenate(tops))[:TAIL_ROWS], *map(sum, sums))


def _unseen_amount(cell: Tail, of_class: Tail, rarity: int) -> float:
    """The cell's amounts, extended as a lognormal tail with the class's spread; or a usual amount, if larger."""
    if not of_class.rows:
        return 0.0
    usual = max(of_class.total / of_class.rows, 0.6 * of_class.squares / of_class.total)
    if not cell.rows or of_class.rows == 1:
        return usual
    logs = np.log(of_class.largest[: of_class.rows // 3 + 2])
    scores = np.array([_normal_score(rank, of_class.rows) for rank in range(len(logs))])
    spread = (logs - logs[-1]).sum() / (scores - scores[-1]).sum()
    anchor = min((cell.rows + 1) // 2, ANCHOR) - 1
    reach = _normal_score(0, rarity * cell.rows / 2) - _normal_score(anchor, cell.rows)
    return max(cell.largest[anchor] * math.exp(min(spread, MOST_SPREAD) * reach), usual)


def _normal_score(rank: int, rows: float) -> float:
    """Of a rank from the top, which starts at 0."""
    return -NormalDist().inv_cdf((rank + 0.5) / rows)


def concentration(sample: Sample, measure: str, own: int) -> tuple[int, float]:
    """How many rows of a class have an amount, and the share of their sizes that the `FEW` largest make up."""
    if (measure, own) not in sample.concentrations:
        tail = _joined(sample.ranking.map(_sizes, measure, own))
        share = float(tail.largest[:FEW].sum() / tail.total) if tail.rows else 0.0
        sample.concentrations[measure, own] = int(tail.rows), share
    return sample.concentrations[measure, own]


def _sizes(block: Block, measure: str, own: int) -> Tail:
    counts, values = _observations(block[own], (measure,))
    return _tail(np.abs(values[0]), counts)
