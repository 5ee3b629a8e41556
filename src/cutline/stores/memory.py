"""The store for rows that fit in memory."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from cutline.data.rows import Rows, changed_since_read
from cutline.data.time.periods import settle_period
from cutline.engine.axis import Array, Axis
from cutline.engine.blocks import MASS, OBSERVATIONS, Block, running_sum
from cutline.engine.ranking import Job
from cutline.engine.sorting import chunks, measure_columns, sort_rows
from cutline.stores.timed import Timed
from cutline.threads import run_all

Result = TypeVar("Result")

WITNESSES = 1 << 14
FEW_WITNESSES = 1 << 8  # each value of a matrix's column is a miss in the cache


class MemoryStore:
    """Blocks as slices of two sorted arrays, worked on by threads."""

    scored: MemoryStore | None = None
    _within: tuple[Rows, int] | None = None  # for one group: the whole's `everyone`, and its number there

    def __init__(
        self,
        rows: Rows,
        axis: Axis,
        amounts: Mapping[str, Array] | None = None,
        owned: bool = False,
        whole: Block | None = None,
    ):
        """Nothing else can change rows that are `owned`. `whole` is for a column of a matrix, sorted with the rest."""
        self.origin, self.axis, self.group_names = rows.origin, axis, rows.group_names
        self.weighted, self.counted = rows.weights is not None, rows.counts is not None
        self.amounts = amounts or {}
        self.whole = whole or sort_rows(rows, axis, measure_columns(rows, self.amounts))
        self._rows, self._blocks = rows, self.whole.split()
        self.size = len(self._blocks)
        # Groups and units were copied, so they need every borrowed row to stay in its place.
        self._step = (
            1
            if rows.groups is not None or rows.units is not None or rows.times is not None or rows.keys
            else len(rows.scores) // (FEW_WITNESSES if whole else WITNESSES) + 1
        )
        self._witnesses = None if owned else [column.copy() for column in self._borrowed()]

    @property
    def rows(self) -> Rows:
        """The unsorted rows. They may be the caller's own arrays, so they are first shown to be as they were."""
        if self._witnesses is not None and not (
            all(map(np.array_equal, self._witnesses, self._borrowed()))
            and (self._step == 1 or self._row_checksums() == self._sorted_checksums)
        ):
            raise changed_since_read()
        return self._rows

    def _borrowed(self) -> list[Array]:
        """Evenly spaced values, which show a new order. Checksums show a new value anywhere."""
        rows = self._rows
        return [
            each[:: self._step]
            for each in (rows.is_positive, rows.scores, rows.weights, rows.counts)
            if each is not None
        ]

    def map_blocks(self, function: Callable[..., Result], jobs: Sequence[Job]) -> list[Result]:
        if len(jobs) == 1:
            return [function(self._blocks[jobs[0][0]], *jobs[0][1])]
        return run_all(lambda job: function(self._blocks[job[0]], *job[1]), jobs)

    def map_rows(self, function: Callable[[Rows], Result]) -> list[Result]:
        return _map_rows(self.rows, function)

    def timed(self, column: Any, zone: str | None) -> Timed:
        rows, period = self.rows, self.origin.period
        everyone = rows.everyone
        if self._within:
            everyone = self._within[0].take(np.flatnonzero(self._within[0].groups == self._within[1]))
        if column is not None:
            times = (everyone or rows).others.times(column, zone)
            period = settle_period(times.periods(), column if isinstance(column, str) else None)
            seconds = times.read_as(period.reading)
            rows = replace(rows, times=seconds[everyone.has_label] if everyone else seconds)
            everyone = everyone and replace(everyone, times=seconds)
        assert period is not None
        return Timed(period, partial(_map_rows, rows), partial(_map_rows, everyone) if everyone else None)

    def carrying(self, amounts: Mapping[str, Any]) -> MemoryStore:
        if amounts.keys() <= self.amounts.keys():
            return self
        rows = self.rows
        priced = MemoryStore(rows, self.axis, rows.amounts(amounts), self._witnesses is None)
        priced.scored, priced._within = self.scored, self._within
        return priced

    def subset(self, group: int) -> MemoryStore:
        rows, starts = self._by_group
        part = MemoryStore(rows.take(range(starts[group], starts[group + 1])), self.axis, owned=True)
        part.scored = self.scored and self.scored.subset(group)
        part._within = (self._rows.everyone, group) if self._rows.everyone else None
        return part

    def in_memory(self, purpose: str) -> MemoryStore:
        return self

    @cached_property
    def _by_group(self) -> tuple[Rows, Array]:
        rows = self.rows
        assert rows.groups is not None
        starts = running_sum(np.bincount(rows.groups, minlength=len(rows.group_names)))
        # A copy, because groups are taken one at a time, and checking the caller's arrays for each would be slow.
        return replace(rows, groups=None, group_names=()).take(rows.groups.argsort(kind="stable")), starts

    @cached_property
    def _sorted_checksums(self) -> list[int]:
        positives, negatives = self.whole
        sums = [_checksum(positives.keys), _checksum(positives.keys) + _checksum(negatives.keys)]
        names = [name for name in (OBSERVATIONS, MASS) if name in positives.columns]
        sums += [sum(_checksum(side.columns[name]) for side in self.whole) for name in names]
        return sums

    def _row_checksums(self) -> list[int]:
        def of(chunk: slice) -> list[int]:
            part = self._rows.take(range(len(self._rows.scores))[chunk])
            keys = self.axis.keys(part.scores)
            return list(map(_checksum, (keys.compress(part.is_positive), keys, *measure_columns(part, {}).values())))

        return [sum(parts) for parts in zip(*run_all(of, chunks(len(self._rows.scores))), strict=True)]


def _map_rows(rows: Rows, function: Callable[[Rows], Result]) -> list[Result]:
    size = len(rows.scores)
    step = max(1 << 17, 16 * len(rows.group_names))
    parts = [range(start, min(start + step, size)) for start in range(0, size, step)]
    return run_all(lambda part: function(rows.take(part)), parts)


def _checksum(values: Array) -> int:
    """The sum of the values' 32-bit words, which ignores their order. Adding zero drops the sign of a zero."""
    return sum(int((values[chunk] + 0).view(np.uint32).sum(dtype=np.uint64)) for chunk in chunks(len(values)))
