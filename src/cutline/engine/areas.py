"""Areas under the ROC and precision-recall curves, and DeLong's variance."""

import math
from typing import Any, NamedTuple

import numpy as np

from cutline.engine.axis import Array
from cutline.engine.blocks import MASS, SQUARES, Block, Side, Tally, past_equal
from cutline.engine.ranking import Ranking
from cutline.threads import run_all


class Areas(NamedTuple):
    auc: float
    average_precision: float


class Steps:
    """Where each distinct key of one class falls among the keys of the other."""

    __slots__ = ("first_equal", "past_equal", "starts", "tied")

    def __init__(self, own: Side, other: Side, only_block: bool = False) -> None:
        """Data of one block would leave a thread idle, so it is worked on in halves."""
        keys, self.starts = own.runs()
        self.first_equal, found = _ranks(keys, other.keys, in_halves=only_block)
        self.tied = (found == keys).nonzero()[0] if len(found) else self.first_equal[:0]
        self.past_equal = self.tied
        if len(self.tied):
            self.past_equal = past_equal(other.keys, keys.take(self.tied), self.first_equal.take(self.tied))

    def at_or_above(self, other: Side, higher: Any) -> Array:
        """For each key, the other class's mass that is flagged along with it; `higher` lies in higher blocks."""
        return other.above(MASS, self.first_equal, float(higher))

    def outranking(self, other: Side, higher: Any, at_or_above: Array) -> Array:
        """The same, with a tie counting as one half."""
        if not len(self.tied):
            return at_or_above
        outranking = at_or_above.copy()
        outranking[self.tied] = (at_or_above.take(self.tied) + other.above(MASS, self.past_equal, float(higher))) * 0.5
        return outranking


def _ranks(keys: Array, others: Array, in_halves: bool) -> tuple[Array, Array]:
    """How many of `others` lie below each of `keys`, both sorted; and the next of them, or else the last."""
    if min(len(keys), len(others)) < 2000 or len(others) > 5 * len(keys):
        ranks = others.searchsorted(keys)
        return ranks, others.take(ranks, mode="clip") if len(others) else others
    if in_halves and len(keys) > 20_000:
        middle = len(keys) // 2
        below = int(others.searchsorted(keys[middle]))
        halves = (keys[:middle], others[:below]), (keys[middle:], others[below:])
        low, high = run_all(lambda half: _ranks(*half, in_halves=False), halves)
        ranks = np.concatenate((low[0], high[0] + below))
        return ranks, others.take(ranks, mode="clip")
    # With this many keys, merging costs less than a search for each, and the quickest merge is a sort of 32-bit
    # integers: each key's rough distance from the lowest, with its side as the last bit.
    places, lift = np.empty(len(keys) + len(others), np.float32), 0.0 - float(min(keys[0], others[0]))
    with np.errstate(all="ignore"):
        np.add(keys, lift, out=places[: len(keys)])
        np.add(others, lift, out=places[len(keys) :])
    tags = places.view(np.int32)
    tags[: len(keys)] &= -2
    tags[len(keys) :] |= 1
    tags.sort()
    tags &= 1
    ranks = (tags == 0).nonzero()[0]
    ranks -= np.arange(len(keys))
    found = others.take(ranks, mode="clip")
    short = (found < keys).nonzero()[0]  # these shared a place with a lower one
    ranks[short] = mended = others.searchsorted(keys[short])
    found[short] = others.take(mended, mode="clip")
    return ranks, found


def areas(ranking: Ranking, negative_scale: float, steps: Steps | None = None) -> Areas:
    """AUC, with ties as one half, and the step sum of precision over recall. `steps` are those of an only block."""
    negatives = ranking.totals()[1]
    parts = ranking.map_placed(_area_sums, (MASS,), negative_scale, ranking.store.size == 1, steps)
    positives, lost_pairs, precision = map(math.fsum, zip(*parts, strict=True))
    pairs = positives * negatives
    return Areas(
        max((pairs - lost_pairs) / pairs, 0.0) if pairs else math.nan, precision / positives if positives else math.nan
    )


def lone_auc(positives: Side, negatives: Side, steps: Steps | None = None) -> float:
    """The same AUC without the rest, for rows that are all here."""
    steps, pairs = steps or Steps(positives, negatives), len(positives.keys) * len(negatives.keys)
    lost = steps.outranking(negatives, 0, steps.at_or_above(negatives, 0))
    return (pairs - float(lost.dot(positives.per_run(MASS, steps.starts)))) / pairs if pairs else math.nan


def precision_sum(mass: Array | None, tp: Array, fp: Array) -> float:
    """Precision, summed over the positives."""
    precision = tp + fp
    return _weighted_sum(mass, np.divide(tp, precision, out=precision))


def _weighted_sum(mass: Array | None, values: Array) -> float:
    return float(np.add.reduce(values if mass is None else values * mass))


def _area_sums(
    block: Block, outside: Tally, negative_scale: float, only_block: bool, steps: Steps | None
) -> tuple[float, float, float]:
    positives, negatives = block
    steps, higher = steps or Steps(positives, negatives, only_block), outside[MASS]
    is_plain = not positives.columns and len(steps.starts) > len(positives.keys)  # every step is one row
    mass = None if is_plain else positives.per_run(MASS, steps.starts).astype(np.float64, copy=False)
    tp = positives.above(MASS, steps.starts[:-1], float(higher.tp))
    fp = steps.at_or_above(negatives, higher.fp)
    lost_pairs = _weighted_sum(mass, steps.outranking(negatives, higher.fp, fp))
    precision = precision_sum(mass, tp, fp if negative_scale == 1 else fp * negative_scale)
    return len(tp) if mass is None else mass.sum(), lost_pairs, precision


def placement_spread(ranking: Ranking, auc: float) -> tuple[float, float]:
    """Each class's share of the variance of AUC (DeLong), before the correction for small samples."""
    totals = ranking.totals()
    sums = zip(*ranking.map_placed(_placement_sums, (MASS,), totals, auc), strict=True)
    positives, negatives = (math.fsum(parts) / total / total for parts, total in zip(sums, totals, strict=True))
    return positives, negatives


def placements(block: Block, outside: Tally, own: int) -> tuple[Array, Array]:
    """For each distinct key of one class, the mass of the other class that outranks it; and the keys' `run_starts`."""
    other, higher = block[1 - own], outside[MASS][1 - own]
    steps = Steps(block[own], other)
    return steps.outranking(other, higher, steps.at_or_above(other, higher)), steps.starts


def _placement_sums(block: Block, outside: Tally, totals: tuple[Any, Any], auc: float) -> list[float]:
    positives, negatives = block
    steps, higher = Steps(positives, negatives), outside[MASS]
    outranking = steps.outranking(negatives, higher.fp, steps.at_or_above(negatives, higher.fp))
    # The negatives between two positives share a placement, and so do those that tie with one.
    tp, tied = positives.above(MASS, steps.starts, float(higher.tp)), steps.tied
    ends = np.insert(np.append(steps.first_equal, len(negatives)), tied + 1, steps.past_equal)
    outranked = np.insert(tp, tied + 1, (tp[tied] + tp[tied + 1]) / 2)
    return [
        _squares(positives.per_run(SQUARES, steps.starts), outranking, 1 - auc, totals[1]),
        _squares(negatives.per_stretch(SQUARES, ends), outranked, auc, totals[0]),
    ]


def _squares(weights: Array, outranking: Array, mean: float, total: float) -> float:
    spread = outranking - mean * total
    spread *= spread
    return _weighted_sum(weights, spread) / total / total


def partial_area(ranking: Ranking, max_fpr: float) -> float:
    """The area under the ROC curve up to a false positive rate."""
    positives, negatives = ranking.totals()
    limit = max_fpr * negatives
    reached = (ranking.boundaries((MASS,))[MASS].fp[1:] < limit).nonzero()[0].tolist()
    return math.fsum(ranking.map_placed(_partial_sum, (MASS,), limit, blocks=reached)) / positives / negatives


def _partial_sum(block: Block, outside: Tally, limit: float) -> float:
    positives, negatives = block
    steps, higher = Steps(negatives, positives), outside[MASS]
    width = negatives.per_run(MASS, steps.starts)
    inside = np.clip(limit - negatives.above(MASS, steps.starts[1:], higher.fp), 0, width)
    top = steps.at_or_above(positives, higher.tp)
    rise = 2 * (top - steps.outranking(positives, higher.tp, top))  # tied rows make a slope, not a step
    return float((inside * (top - rise + rise * inside / width / 2)).sum())
