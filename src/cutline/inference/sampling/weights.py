"""What a row that the sample happened to miss would have weighed.

A cell with few rows says little about its own weights, and the heaviest rows are the least likely to be seen. The rows
with like scores say more, once it is known how the classes' weights differ at the same score.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cutline.engine.axis import Array, Number
from cutline.engine.blocks import MASS, OBSERVATIONS, SQUARES
from cutline.engine.outline import outline_keys
from cutline.engine.ranking import Ranking

OTHER_CLASS = [1, 0, 3, 2]  # for each cell, the one on the same side of the threshold
NEIGHBOURS = 8
STEPS = 1000


class Weighing(NamedTuple):
    """How weights vary among rows with like scores."""

    ratios: Array  # for each cell: the weight of one of its rows, over that of a neighbour of the other class
    headroom: float  # over the typical weight, for weights that vary for reasons of their own

    @classmethod
    def of(cls, ranking: Ranking) -> "Weighing":
        thresholds = [*ranking.axis.scores(outline_keys(ranking, STEPS)).tolist(), ranking.axis.flag_nothing]
        tally = ranking.tally(thresholds, (OBSERVATIONS, MASS, SQUARES))
        rows, mass, squares = (np.array(tally[measure][2:], np.float64) for measure in tally)
        with np.errstate(all="ignore"):
            return cls(_class_ratios(np.diff(mass) / np.diff(rows)), _headroom(rows, mass, squares))

    def unseen(self, mass: Array, squares: Array, across: Array | None = None) -> Array:
        """For each cell: the typical weight on its side of the threshold, or any greater one from `across` it."""
        own = squares / mass
        if across is not None:
            own = np.fmax(own, across)
        weight = np.fmax(own, own[OTHER_CLASS] * self.ratios[:, None])
        weight = np.where(weight > 0, weight, np.roll(weight, 2, axis=0))
        return np.where(weight > 0, weight, 1.0) * self.headroom


def _class_ratios(weights: Array) -> Array:
    """From each class's mean weight at each step of the scores: the median ratio where the classes meet."""
    positives, negatives = np.where(weights > 0, weights, np.nan)
    positives_alone = np.where(np.isnan(negatives), positives, np.nan)
    negatives_alone = np.where(np.isnan(positives), negatives, np.nan)
    meetings = (
        positives / negatives,
        positives_alone[1:] / negatives_alone[:-1],
        positives_alone[:-1] / negatives_alone[1:],
    )
    # Classes that meet only once cannot show whether the weights follow the class or the score, so allow for both.
    ratios = np.concatenate([*meetings, [1.0]])
    high, low = (np.nanquantile(ratios, 0.5, method=method) for method in ("higher", "lower"))
    return np.array([high, 1 / low] * 2)


def _headroom(*running: Array) -> float:
    """From the variation among a few neighbours of one class. The factor was set by the coverage simulation."""
    variations = []
    for sums in zip(*running, strict=True):
        edges = np.unique(sums[0] // NEIGHBOURS, return_index=True)[1]
        rows, mass, squares = (np.diff(each[edges]) for each in sums)
        variations.append(np.fmax(rows * squares / mass / mass - 1, 0))
    found = np.concatenate(variations)
    return 1 + 1.5 * min(float(np.sqrt(np.median(found))), 1.0) if len(found) else 1.0


def across_the_gap(ranking: Ranking, thresholds: Sequence[Number]) -> Array:
    """For each cell: the weight of the nearest row across the threshold, times the share of the gap on the cell's side.

    Where labels thin out, the gap between two labelled scores hides many rows, and a threshold within it flags some.
    Tied scores leave no such gaps.
    """
    axis, found = ranking.axis, np.zeros((4, len(thresholds)))
    pairs = ranking.neighbours(thresholds)
    if not (inner := [at for at, pair in enumerate(pairs) if None not in pair]):
        return found
    flagged, unflagged = (np.array([pairs[at][side] for at in inner], axis.score_type) for side in (0, 1))
    cuts = np.array([thresholds[at] for at in inner], np.float64)
    cuts = axis.scores(axis.place(cuts.tolist())[0]) if axis.is_integer else cuts
    share = np.clip((flagged.astype(np.float64) - cuts) / (flagged.astype(np.float64) - unflagged), 0, 1)
    way = -1 if axis.lower_is_positive else 1
    beyond = [s + way for s in flagged.tolist()] if axis.is_integer else np.nextafter(flagged, way * np.inf).tolist()
    tally = ranking.tally([*unflagged.tolist(), *flagged.tolist(), *beyond], (OBSERVATIONS, MASS))
    # Shaped (the row below and the row above, class, threshold).
    rows, mass = (-np.diff(np.reshape(each[:2], (2, 3, -1)), axis=1).swapaxes(0, 1) for each in tally.values())
    shares = np.array([share, 1 - share])[:, None] * (rows.sum(axis=1, keepdims=True) == 1)
    found[:, inner] = (mass * shares).reshape(4, -1)
    return found
