"""What units and weights do to the doubt in AUC and average precision."""

from typing import NamedTuple

import numpy as np

from cutline.data.units import BUNDLES
from cutline.engine.axis import Array
from cutline.engine.blocks import MASS, OBSERVATIONS, SQUARES
from cutline.inference.sample import Sample
from cutline.inference.sampling.units import Effect, clump

TOP_ROWS = 10


class AreaDoubt(NamedTuple):
    effect: Effect
    unseen: Array  # the mass of the low-scoring positives, and of the high-scoring negatives, that one draw could add


def step_sums(sample: Sample) -> tuple[Array, Array]:
    """Each class's mass and squares at each step of the grid, from the highest scores down."""
    mass, squares = (
        np.diff(np.array(each[:2], np.float64)[:, ::-1]) for each in (sample.grid.mass, sample.grid.squares)
    )
    return mass, squares


def unit_effect(sample: Sample, influence: Array, independent: float, classes: Array, scale: Array) -> Effect:
    """`influence` is summed in each unit, `classes` is each unit's mass in each class, and `scale` their worth."""
    assert sample.design.units is not None
    squares = np.array(sample.ranking.totals(SQUARES)) * scale**2
    counting = (scale > 0) & (squares > 0)
    bundled = sample.design.units.count > BUNDLES
    return Effect.of(influence, independent, (classes * scale[:, None])[counting], squares[counting], bundled)


def area_doubt(sample: Sample, influence: Array, area: float) -> AreaDoubt:
    """`influence` is that of a row of each class at each of the `step_sums`."""
    effect, weights = Effect(), _weights_at_the_ends(sample)
    if (steps := sample.grid.unit_steps) is not None:
        by_unit = np.einsum("cs,csu->u", influence, steps[:, :0:-1])
        independent = float((step_sums(sample)[1] * influence**2).sum())
        effect = unit_effect(sample, by_unit, independent, steps.sum(axis=1), np.ones(2))
    # A row that is ranked at chance loses half of its pairs, so about this many such rows were seen.
    errors = 2 * min(area, 1 - area) * np.array(sample.design.effective_sizes(sample.ranking))
    return AreaDoubt(effect, weights * clump(effect.factor, effect.whole_unit, errors / effect.factor))


def _weights_at_the_ends(sample: Sample) -> Array:
    if not sample.design.weighted:
        return np.ones(2)
    tally = sample.ranking.tally(sample.grid.thresholds, (MASS, OBSERVATIONS))
    top = np.count_nonzero(tally[OBSERVATIONS].tp + tally[OBSERVATIONS].fp >= TOP_ROWS) - 1
    middle = int(np.count_nonzero(tally[MASS].tp >= tally[MASS].fn)) - 1
    return sample.grid_spread.unseen[[2, 1], [middle, max(int(top), 0)]] / sample.weighing.headroom


def auc_doubt(sample: Sample, auc: float) -> AreaDoubt:
    """Obuchowski's method: DeLong's placements, summed in each unit."""
    mass = step_sums(sample)[0]
    totals = mass.sum(axis=1, keepdims=True)
    above = (mass.cumsum(axis=1) - mass / 2) / totals
    placements = np.array([1 - above[1], above[0]])
    return area_doubt(sample, (placements - (placements * mass).sum(axis=1, keepdims=True) / totals) / totals, auc)
