"""The bootstrap without touching the rows.

A resample's draws in a range of scores split binomially between its halves. So all resamples start as one range, and
only those ranges are halved that could hold a resample's best threshold. The rest is never drawn, which changes
nothing: it is the exact stratified bootstrap. Ranges are halved by rank, so no draw depends on how rows are stored.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from cutline.engine.axis import Array, Number
from cutline.engine.blocks import MASS, Counts, Tally
from cutline.engine.metrics import TOLERANCE
from cutline.engine.ranking import Ranking
from cutline.engine.ranks import runs_at
from cutline.engine.search import Gauge
from cutline.inference.resampling.draws import missed

LOW, HIGH = 0, 1


class Ranges(NamedTuple):
    """Ranges of scores, each in one resample. A cut is known by how many positives and negatives it flags."""

    resample: Array
    whole: Array  # [class, LOW or HIGH cut, range], in the sample
    drawn: Array  # the same in the resample

    @property
    def flagged(self) -> Array:
        """How many of the resample's rows the low and the high cut flag."""
        return self.drawn[0] + self.drawn[1]

    def take(self, chosen: Array) -> Ranges:
        return Ranges(*(field.take(chosen, axis=-1) for field in self))

    @staticmethod
    def join(parts: Sequence[Ranges]) -> Ranges:
        return Ranges(*(np.concatenate(fields, axis=-1) for fields in zip(*parts, strict=True)))


# For each range: whether its low cut qualifies, and whether any of its cuts might.
Condition = Callable[[Ranges], tuple[Array, Array]]


class Resamples:
    """Resamples of unweighted rows, drawn only as finely as the questions put to them require."""

    def __init__(self, ranking: Ranking, size: int, random: np.random.Generator, threshold: Number) -> None:
        """Every resample starts with a cut at `threshold`."""
        self._ranking, self._random, self.size = ranking, random, size
        self._totals = np.array(ranking.totals(), np.int64)
        self._given = np.array(ranking.tally([threshold], (MASS,))[MASS][:2], np.int64)
        nothing = np.zeros((2, 2, size), np.int64)
        everything = nothing.copy()
        everything[:, LOW] = self._totals[:, None]
        halves = self._split(Ranges(np.arange(size), everything, everything), self._given.repeat(size, axis=1))
        self.drift = (halves.drawn[:, LOW, :size] - self._given).sum(axis=1)  # at that cut, over all resamples
        # Each cut is the low end of a range. An empty range stands for flagging nothing.
        self.ranges = Ranges.join([Ranges(np.arange(size), nothing, nothing), halves])

    def tally(self, tp: Array, fp: Array) -> Tally:
        cells = tp, fp, self._totals[0] - tp, self._totals[1] - fp
        return {MASS: Counts(*(cells if tp.shape == fp.shape else np.broadcast_arrays(*cells)))}

    def bounds(self, gauge: Gauge, ranges: Ranges) -> tuple[Array, Array]:
        """A gauge at each range's low cut, and the most that it can be within the range."""
        tp, fp = ranges.drawn.astype(np.float64)
        if gauge.punishes_errors:
            return gauge(self.tally(tp[LOW], fp[LOW])), gauge(self.tally(tp[LOW], fp[HIGH]))
        corners = gauge(self.tally(tp[:, None], fp[None, :])).reshape(4, -1)
        return corners[0], corners.max(axis=0)

    def at_least(self, gauge: Gauge, floor: float) -> Condition:
        def condition(ranges: Ranges) -> tuple[Array, Array]:
            values, most = self.bounds(gauge, ranges)
            return values >= floor, ~(most < floor)

        return condition

    def refine(self, wanted: Callable[[Ranges], Array]) -> None:
        """Halve the wanted ranges, and then the wanted halves, down to single scores."""
        settled, ranges = [], self.ranges
        while len(ranges.resample):
            is_open = wanted(ranges) & np.greater(*ranges.flagged)
            chosen = is_open.nonzero()[0]
            middles, has_middle = self._middles(ranges.whole.take(chosen, axis=-1))
            is_open[chosen] = has_middle
            settled.append(ranges.take((~is_open).nonzero()[0]))
            ranges = self._split(ranges.take(chosen[has_middle]), middles.compress(has_middle, axis=1))
        self.ranges = Ranges.join(settled)

    def maximise(self, gauge: Gauge, conditions: Sequence[Condition]) -> Ranges:
        """For each resample that has one, the range whose low cut the engine's search would choose."""
        assert gauge.monotone and gauge.scale is not None
        scale = gauge.scale
        best, leaders, leading = np.full(self.size, -np.inf), self.ranges.take(np.arange(0)), np.empty(0)
        lead = np.zeros((2, self.size), np.int64)

        def promising(ranges: Ranges) -> Array:
            nonlocal leaders, leading
            values, most = self.bounds(gauge, ranges)
            possible = np.ones(len(values), np.bool_)
            for condition in conditions:
                met, may = condition(ranges)
                values, possible = np.where(met, values, np.nan), possible & may
            np.fmax.at(best, ranges.resample, values)
            least = best - TOLERANCE * np.maximum(np.abs(np.nan_to_num(best, posinf=0, neginf=0)), scale)
            floor = least[ranges.resample]
            new, kept = (values >= floor).nonzero()[0], (leading >= least[leaders.resample]).nonzero()[0]
            near = Ranges.join([leaders.take(kept), ranges.take(new)])
            winners = _tie_winners(near)
            leaders, leading = near.take(winners), np.concatenate((leading[kept], values[new]))[winners]
            lead[:] = np.iinfo(np.int64).max
            lead[:, leaders.resample] = leaders.drawn[:, LOW]

            # A range that can at best equal the leader matters only if it could win the tie.
            level = (most <= best[ranges.resample]).nonzero()[0]
            tp, fp = ranges.drawn[0, LOW, level], ranges.drawn[1, HIGH, level]
            lead_tp, lead_fp = lead[:, ranges.resample[level]]
            possible[level] &= (fp < lead_fp) | ((fp == lead_fp) & (tp >= lead_tp))
            return possible & ~(most < floor)

        self.refine(promising)
        return leaders

    def thresholds(self, chosen: Ranges) -> list[Number]:
        """The lowest score that each range's low cut flags."""
        flagged, axis = chosen.whole[:, LOW], self._ranking.axis
        keys = [runs_at(self._ranking, np.full(len(n), own), np.maximum(n, 1))[0] for own, n in enumerate(flagged)]
        lowest = np.where(flagged.all(axis=0), np.minimum(*keys), np.where(flagged[0] > 0, *keys))
        return [axis.score(key if rows else None) for key, rows in zip(lowest, flagged[0] + flagged[1], strict=True)]

    def left_out(self, chosen: Ranges) -> Array:
        """How many more positives and negatives the chosen cuts flag than the first cut does, in all.

        Only the rows that each resample lacks are counted.
        """
        ranges, cuts = self.ranges, np.full(self.size, self._given.sum())
        cuts[chosen.resample] = chosen.whole[:, LOW].sum(axis=0)
        flagged = ranges.whole[0, LOW] + ranges.whole[1, LOW]
        signs = (flagged <= cuts[ranges.resample]).astype(np.int8) - (flagged <= self._given.sum())
        between = ranges.take(signs.nonzero()[0])
        rows, draws = (ends[:, LOW] - ends[:, HIGH] for ends in (between.whole, between.drawn))
        return (rows * missed(rows, draws) * signs[signs != 0]).sum(axis=1)

    def _middles(self, whole: Array) -> tuple[Array, Array]:
        """A cut near the middle of each range's larger class, and whether there is one: ties cannot be parted."""
        # Halving keeps the resamples of one range side by side, so each range is looked up once.
        flagged = whole[0] + whole[1]
        is_new = np.ones(whole.shape[-1], np.bool_)
        is_new[1:] = (flagged[LOW, 1:] != flagged[LOW, :-1]) | (flagged[HIGH, 1:] != flagged[HIGH, :-1])
        low, high = whole.compress(is_new, axis=-1).swapaxes(0, 1)
        larger = (low - high).argmax(axis=0)
        _, with_run, without = runs_at(self._ranking, larger, np.where(larger, *((low + high + 1) // 2)[::-1]))
        middles = np.where((with_run == low).all(axis=0), without, with_run)
        back = is_new.cumsum() - 1
        return middles.take(back, axis=1), (middles != high).any(axis=0)[back]

    def _split(self, ranges: Ranges, middles: Array) -> Ranges:
        """The upper parts of the ranges, then the lower parts."""
        resample, whole, drawn = ranges
        share = (middles - whole[:, HIGH]) / np.maximum(whole[:, LOW] - whole[:, HIGH], 1)
        reached = drawn[:, HIGH] + self._random.binomial(drawn[:, LOW] - drawn[:, HIGH], share)
        parts, count = Ranges.join([ranges, ranges]), len(resample)
        for ends, middle in ((parts.whole, middles), (parts.drawn, reached)):
            ends[:, LOW, :count] = ends[:, HIGH, count:] = middle
        return parts


def _tie_winners(ranges: Ranges) -> Array:
    """In each resample: the fewest false positives, then the most true positives, then a score that was drawn."""
    (tp, fp), flagged = ranges.drawn[:, LOW], ranges.whole[0, LOW] + ranges.whole[1, LOW]
    order = np.lexsort((flagged, -tp, fp, ranges.resample))
    return order[np.diff(ranges.resample[order], prepend=-1) > 0]
