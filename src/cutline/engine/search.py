"""Exact searches over every distinct score.

Between two thresholds, TP and FP each lie between their values at the ends, so a monotone gauge lies between its
values at the four corners. That rules out most blocks, and then most of each remaining block, without a look inside.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cutline.engine.axis import Array
from cutline.engine.blocks import MASS, OBSERVATIONS, Block, Counts, Cuts, Tally
from cutline.engine.metrics import TOLERANCE
from cutline.engine.ranking import Ranking
from cutline.engine.regions import Region

SPARSE_STEP = 128
WORTH_NARROWING = 3000  # rows
LANDMARK_STEP = 32
WORTH_THINNING = 1200  # positives


@dataclass(slots=True)
class Gauge:
    """Something to maximise or to keep above a floor. NaN means undefined, which never wins and never qualifies."""

    function: Callable[[Tally], Array]
    measures: tuple[str, ...] = (MASS,)  # always with MASS among them
    monotone: bool = True  # in TP and in FP, one at a time
    peaks_at_positives: bool = False  # flagging one more negative never raises it
    punishes_errors: bool = False  # where it is defined, one more FP or FN never raises it
    scale: float | None = 1.0  # the size of ordinary values; None to take it from the values seen

    def __call__(self, tally: Tally) -> Array:
        with np.errstate(all="ignore"):
            return self.function(tally)

    def slack(self, value: float, scale: float = 1.0) -> float:
        """How far below `value` another value still equals it."""
        if math.isinf(value):
            return 0.0
        return TOLERANCE * max(abs(value), scale if self.scale is None else self.scale)

    def bounds(self, tally: Tally) -> tuple[Array, Array, Array]:
        """Given rising thresholds: the values, and the least and most from each to the next, or NaN if unknown."""
        values = self(tally)
        if not self.monotone:
            return values, np.full(len(values) - 1, np.nan), np.full(len(values) - 1, np.nan)
        low, high = slice(None, -1), slice(1, None)
        corners = np.array([values[low], values[high], self(_mixed(tally, low, high)), self(_mixed(tally, high, low))])
        return values, corners.min(axis=0), corners.max(axis=0)


def _mixed(tally: Tally, positives: slice, negatives: slice) -> Tally:
    """The counts with each class cut at its own thresholds."""
    return {
        name: Counts(c.tp[positives], c.fp[negatives], c.fn[positives], c.tn[negatives]) for name, c in tally.items()
    }


class Found(NamedTuple):
    key: Any  # None flags nothing
    value: float


def maximise(ranking: Ranking, gauge: Gauge, region: Region | None = None) -> Found | None:
    """The threshold in `region` with the highest value; among equals, the fewest FP and then the most TP."""
    blocks, floor = None, math.nan
    if ranking.store.size > 1:
        promising, floor = _promising(gauge, ranking.boundaries(gauge.measures), ranking.extents[0], region, floor)
        top = ranking.store.size - 1  # it also tries flagging nothing
        blocks = [*promising[:top].nonzero()[0].tolist(), top]
    parts = ranking.map_placed(_contenders, gauge.measures, gauge, region, floor, blocks=blocks)
    contenders = [found for part in parts for found in part[0]]
    if not contenders:
        return None
    if ranking.store.size == 1 and parts[0][2]:
        return contenders[0]
    best = max(found.value for found in contenders)
    least = best - gauge.slack(best, max(part[1] for part in parts))
    strictest = next(found for found in reversed(contenders) if found.value >= least)
    return _lowered_for_free(ranking, gauge, region, least, strictest)


def _lowered_for_free(ranking: Ranking, gauge: Gauge, region: Region | None, least: float, found: Found) -> Found:
    """The lowest threshold that reaches `least` and flags no more negatives than `found` does."""
    block = top = ranking.store.size - 1
    if top and found.key is not None:
        block = int(ranking.extents[1, :-1].searchsorted(found.key))
    goal = gauge, region, least
    parts = ranking.map_placed(_lowest_free, gauge.measures, *goal, found.key, blocks=[block])
    if block and not parts[0][1]:  # no negative has been met yet, so go on down to the first block that has one
        flagged = ranking.boundaries((OBSERVATIONS,))[OBSERVATIONS].fp
        lower = (flagged[1 : block + 1] == flagged[block]).nonzero()[0].tolist()
        parts = ranking.map_placed(_lowest_free, gauge.measures, *goal, None, blocks=lower) + parts
    return next((lowest for lowest, _ in parts if lowest), found)


def _lowest_free(
    block: Block, outside: Tally, gauge: Gauge, region: Region | None, least: float, key: Any
) -> tuple[Found | None, bool]:
    """The lowest that will do of the positives between `key` and the next negative down; and whether there is one."""
    positives, negatives = block.positives.keys, block.negatives.keys
    stop, below = map(len, block) if key is None else (positives.searchsorted(key), negatives.searchsorted(key))
    if not stop or (below and negatives[below - 1] >= positives[stop - 1]):
        return None, bool(below)
    start = positives.searchsorted(negatives[below - 1], side="right") if below else 0
    keys, starts = block.positives.slice(start, stop).runs()
    values = gauge(block.tally(outside, starts[:-1] + start, np.full(len(keys), below)))
    will_do = values >= least if region is None else (values >= least) & region.contains(keys)
    at = will_do.argmax()
    return Found(keys[at], float(values[at])) if will_do[at] else None, bool(below)


def qualifying(ranking: Ranking, gauge: Gauge, floor: float) -> Region:
    """The thresholds at which the gauge is at least `floor`."""
    tally = ranking.boundaries(gauge.measures)
    if ranking.store.size > 1:
        values, least, most = gauge.bounds(tally)
        blocks = _undecided(least, most, floor).nonzero()[0].tolist()
    else:
        values, blocks = gauge(tally), [0]
    turns = ranking.map_placed(_turns, gauge.measures, gauge, floor, blocks=blocks)
    edges = np.concatenate([np.empty(0, ranking.axis.key_type), *(keys for keys, _ in turns)])
    return Region(edges, np.concatenate([*(inside for _, inside in turns), values[-1:] >= floor]))


def _undecided(least: Array, most: Array, floor: float) -> Array:
    return ~((least >= floor) | (most < floor))


def _promising(gauge: Gauge, tally: Tally, keys: Array, region: Region | None, floor: float) -> tuple[Array, float]:
    """Which stretches, from each key to the next, may hold the winner; and the best value known so far."""
    values, _, most = gauge.bounds(tally)
    reached = values[:-1] if region is None else np.where(region.contains(keys), values[:-1], np.nan)
    best_above = np.fmax.accumulate(np.append(reached, np.nan)[::-1])[::-1]
    floor = float(np.fmax(floor, best_above[0]))
    hopeless = (most < floor - gauge.slack(floor)) | (most <= best_above[1:])
    return ~hopeless if region is None else ~hopeless & region.touches(keys), floor


def _narrow(block: Block, outside: Tally, wanted: Callable[[Tally, Array], Array]) -> tuple[Block, Tally]:
    """The part of a block that spans the wanted stretches, and what lies outside that part."""
    cuts = block.sparse_cuts(SPARSE_STEP)
    tally = block.tally(outside, cuts.positives, cuts.negatives)
    chosen = wanted(tally, cuts.keys).nonzero()[0]
    first, last = (chosen[0], chosen[-1] + 1) if len(chosen) else (-1, -1)
    rest = {name: Counts(c.tp[last], c.fp[last], c.fn[first], c.tn[first]) for name, c in tally.items()}
    return block.between(cuts, first, last), rest


def _contenders(
    block: Block, outside: Tally, gauge: Gauge, region: Region | None, floor: float
) -> tuple[list[Found], float, bool]:
    """The block's thresholds that could win, rising; the size of its values up to 1; and whether none ties."""
    is_top = not (outside[MASS].tp or outside[MASS].fp)
    nothing, at_positives = None, gauge.peaks_at_positives and region is None
    if narrows := gauge.monotone and (len(block.positives) // 2 if at_positives else block.rows) > WORTH_NARROWING:
        if is_top:
            nothing = gauge(block.tally(outside, *(np.array([len(side)]) for side in block)))[0]
        block, outside = _narrow(block, outside, lambda tally, keys: _promising(gauge, tally, keys, region, floor)[0])
    keys, *positions = _cuts_at_positives(block, outside, gauge) if at_positives else block.cuts()
    values = gauge(block.tally(outside, *positions))
    scale = 1.0 if gauge.scale is not None else min(1.0, np.abs(values[np.isfinite(values)]).max(initial=0.0))
    # The last value belongs to the next threshold up, so it stands here only for flagging nothing.
    if not is_top or nothing is not None:
        values[-1] = np.nan if nothing is None else nothing
    if region is not None:
        values[~np.append(region.contains(keys), region.inside[-1])] = np.nan
    best = float(np.fmax.reduce(values))
    near = (values >= best - gauge.slack(best)).nonzero()[0]
    is_alone = len(near) == 1 and not narrows
    if len(near) > 1:  # keep only those that beat every threshold above them
        near = near[np.append(values[near[:-1]] > np.maximum.accumulate(values[near[:0:-1]])[::-1], True)]
    found = [Found(keys[at] if at < len(keys) else None, float(values[at])) for at in near.tolist()]
    return found, scale, is_alone


def _cuts_at_positives(block: Block, outside: Tally, gauge: Gauge) -> Cuts:
    """A cut at each positive that could win. Finding a key among the negatives is the slow part."""
    (keys, starts), negatives = block.positives.runs(), block.negatives.keys
    if len(keys) > WORTH_THINNING:
        # With only the false positives of the next landmark up, a cut can only look better than it is.
        below = negatives.searchsorted(keys[LANDMARK_STEP - 1 :: LANDMARK_STEP]).repeat(LANDMARK_STEP)
        hopes = gauge(block.tally(outside, starts[: len(below)], below))
        floor = float(np.fmax.reduce(hopes[LANDMARK_STEP - 1 :: LANDMARK_STEP]))
        kept = np.ones(len(starts), np.bool_)
        kept[: len(below)] = ~(hopes < floor - gauge.slack(floor))
        keys, starts = keys[kept[:-1]], starts[kept]
    below = np.empty_like(starts)
    below[:-1], below[-1] = negatives.searchsorted(keys), len(negatives)
    return Cuts(keys, starts, below)


def _turns(block: Block, outside: Tally, gauge: Gauge, floor: float) -> tuple[Array, Array]:
    """The keys that differ from the next key up in whether they qualify, and whether they do."""
    if gauge.monotone and block.rows > WORTH_NARROWING:
        block, outside = _narrow(block, outside, lambda tally, _: _undecided(*gauge.bounds(tally)[1:], floor))
    keys, *positions = block.cuts()
    inside = gauge(block.tally(outside, *positions)) >= floor
    turns = (inside[:-1] != inside[1:]).nonzero()[0]
    return keys[turns], inside[turns]
