"""The tests behind `guarantee`, run on all resamples at once."""

import numpy as np

from cutline.engine.axis import Array
from cutline.engine.blocks import MASS
from cutline.engine.search import Gauge
from cutline.inference.choosing import guarantee
from cutline.inference.resampling.splitting import HIGH, LOW, Condition, Ranges, Resamples
from cutline.inference.sample import Sample
from cutline.policy.constraints import Constraint

NEVER = np.int64(np.iinfo(np.int64).max)  # in the browser, NumPy gives a plain int only 32 bits


def proved(resamples: Resamples, sample: Sample, constraint: Constraint, alpha: float) -> Condition:
    """As `guarantee.proved_region`."""
    function, floor = guarantee.evidence(constraint, sample.population, alpha)
    test = Gauge(lambda tally: function(tally[MASS]))
    if constraint.metric.name not in guarantee.IN_SEQUENCE:
        return resamples.at_least(test, floor)
    sequences = _Sequences(resamples, test, sum(sample.ranking.totals()), constraint.metric.name == "npv")
    starts = sequences.starts(guarantee.start_sizes(sample, constraint, alpha))
    failures, level = np.empty_like(starts), np.zeros(resamples.size)
    for start, following, failure in zip(starts, [*starts[1:], NEVER], failures, strict=True):
        level += alpha / len(starts)
        is_apart = start < following  # ties can make two starts one
        # Past the next start, that sequence has the higher level, so this one need not be followed.
        failure[:] = np.where(is_apart, np.minimum(following, NEVER - 1) + 1, start)
        sequences.find_failure(level, start, failure)
        level[is_apart & (failure <= following)] = 0

    def condition(ranges: Ranges) -> tuple[Array, Array]:
        places, start, failure = sequences.places(ranges), starts[:, ranges.resample], failures[:, ranges.resample]
        is_within = (start <= places[LOW]) & (places[LOW] < failure)
        overlaps = np.maximum(start, places[sequences.sooner]) < np.minimum(failure, places[sequences.later] + 1)
        return is_within.any(axis=0), overlaps.any(axis=0)

    return condition


class _Sequences:
    """A cut's place in a sequence is the number of rows that it flags or, in a rising one, that it does not."""

    def __init__(self, resamples: Resamples, test: Gauge, rows: int, is_rising: bool) -> None:
        self._resamples, self._test, self._rows = resamples, test, rows
        self.sooner, self.later = (LOW, HIGH) if is_rising else (HIGH, LOW)

    def places(self, ranges: Ranges) -> Array:
        return ranges.flagged if self.later == LOW else self._rows - ranges.flagged

    def starts(self, sizes: Array) -> Array:
        """For each size and resample, the first place that reaches it."""

        def holds_a_size(ranges: Ranges) -> Array:
            places = self.places(ranges)
            return sizes.searchsorted(places[self.sooner], "right") < sizes.searchsorted(places[self.later])

        self._resamples.refine(holds_a_size)
        ranges, starts = self._resamples.ranges, np.full((len(sizes), self._resamples.size), NEVER)
        places = self.places(ranges)[self.later]
        for start, size in zip(starts, sizes, strict=True):
            np.minimum.at(start, ranges.resample, np.where(places >= size, places, NEVER))
        return starts

    def find_failure(self, level: Array, start: Array, failure: Array) -> None:
        """Lower each resample's `failure` to the first place from its `start` on where a test at its `level` fails."""

        def passes(tp: Array, fp: Array, owners: Array) -> Array:
            return self._test(self._resamples.tally(tp, fp)) >= -level[owners]

        def may_fail_sooner(ranges: Ranges) -> Array:
            sooner, later = self.places(ranges)[[self.sooner, self.later]]
            owners, (tp, fp) = ranges.resample, ranges.drawn
            wanted = (later >= start[owners]) & (sooner < failure[owners])
            wanted[wanted] = ~passes(tp[HIGH, wanted], fp[LOW, wanted], owners[wanted])
            fails = wanted.nonzero()[0][~passes(tp[self.later, wanted], fp[self.later, wanted], owners[wanted])]
            np.minimum.at(failure, owners[fails], later[fails])
            return wanted & (sooner < failure[owners])

        self._resamples.refine(may_fail_sooner)
