"""Where blocks live. A store moves data to functions and computes no statistic itself."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import numpy as np

from cutline.engine.axis import Array, Axis
from cutline.engine.blocks import MASS, OBSERVATIONS, running_sum
from cutline.engine.sorting import chunks, measure_columns, sort_rows
from cutline.errors import InputError
from cutline.sources.rows import Origin, OtherColumns, Rows
from cutline.threads import run_all

if TYPE_CHECKING:
    import polars as pl

Result = TypeVar("Result")
Job = tuple[int, tuple[Any, ...]]  # a block's number, and the arguments that follow the block


class Store(Protocol):
    """Rows, sorted into blocks. Blocks are numbered in rising order of key, and none is empty."""

    origin: Origin
    axis: Axis
    size: int  # the number of blocks
    weighted: bool  # whether there are sampling weights
    counted: bool  # whether rows stand for several observations
    group_names: tuple[Any, ...]

    def map_blocks(self, function: Callable[..., Result], jobs: Sequence[Job]) -> list[Result]:
        """`function(block, *arguments)` for each job, in order."""

    def map_rows(self, function: Callable[[Rows], Result]) -> list[Result]:
        """`function` of each part of the unsorted rows, in order. Group codes index `group_names` in every part."""

    def carrying(self, amounts: Mapping[str, Any]) -> Store:
        """The same rows, with these measures too. Each is read by `Rows.others.numbers`."""

    def subset(self, group: int) -> Store:
        """The rows of one group."""

    def in_memory(self, purpose: str) -> MemoryStore:
        """This store, or an InputError that says that `purpose` (such as "Resampling") needs the rows in memory."""


class MemoryStore:
    """Blocks as slices of two sorted arrays, worked on by threads."""

    def __init__(self, rows: Rows, axis: Axis, amounts: Mapping[str, Array] | None = None, owned: bool = False):
        self.origin, self.axis, self.group_names = rows.origin, axis, rows.group_names
        self.weighted, self.counted = rows.weights is not None, rows.counts is not None
        self.amounts = amounts or {}
        self.whole = sort_rows(rows, axis, measure_columns(rows, self.amounts))
        self._rows, self._owned = rows, owned
        self._blocks = self.whole.split()
        self.size = len(self._blocks)

    @property
    def rows(self) -> Rows:
        """The unsorted rows. They may be the caller's own arrays, so they are checked against the sorted ones."""
        if not self._owned and self._row_checksums() != self._sorted_checksums:
            raise InputError("The labels, scores or weights were changed after evaluate() read them. Call it again.")
        return self._rows

    def map_blocks(self, function: Callable[..., Result], jobs: Sequence[Job]) -> list[Result]:
        if len(jobs) == 1:
            return [function(self._blocks[jobs[0][0]], *jobs[0][1])]
        return run_all(lambda job: function(self._blocks[job[0]], *job[1]), jobs)

    def map_rows(self, function: Callable[[Rows], Result]) -> list[Result]:
        rows = self.rows
        size = len(rows.scores)
        step = max(1 << 17, 16 * len(rows.group_names))
        parts = [range(start, min(start + step, size)) for start in range(0, size, step)]
        return run_all(lambda part: function(take(rows, part)), parts)

    def carrying(self, amounts: Mapping[str, Any]) -> MemoryStore:
        if amounts.keys() <= self.amounts.keys():
            return self
        rows = self.rows
        return MemoryStore(rows, self.axis, {n: rows.others.numbers(c) for n, c in amounts.items()}, self._owned)

    def subset(self, group: int) -> MemoryStore:
        rows, starts = self._by_group
        return MemoryStore(take(rows, range(starts[group], starts[group + 1])), self.axis, owned=True)

    def in_memory(self, purpose: str) -> MemoryStore:
        return self

    @cached_property
    def _by_group(self) -> tuple[Rows, Array]:
        rows = self.rows
        assert rows.groups is not None
        starts = running_sum(np.bincount(rows.groups, minlength=len(rows.group_names)))
        # A copy, because groups are taken one at a time, and checking the caller's arrays for each would be slow.
        return take(replace(rows, groups=None, group_names=()), rows.groups.argsort(kind="stable")), starts

    @cached_property
    def _sorted_checksums(self) -> list[int]:
        positives, negatives = self.whole
        sums = [_checksum(positives.keys), _checksum(positives.keys) + _checksum(negatives.keys)]
        names = [name for name in (OBSERVATIONS, MASS) if name in positives.columns]
        sums += [sum(_checksum(side.columns[name]) for side in self.whole) for name in names]
        return sums

    def _row_checksums(self) -> list[int]:
        def of(chunk: slice) -> list[int]:
            part = take(self._rows, range(len(self._rows.scores))[chunk])
            keys = self.axis.keys(part.scores)
            return list(map(_checksum, (keys.compress(part.is_positive), keys, *measure_columns(part, {}).values())))

        return [sum(parts) for parts in zip(*run_all(of, chunks(len(self._rows.scores))), strict=True)]


def _checksum(values: Array) -> int:
    """The sum of the values' 32-bit words, which ignores their order. Adding zero drops the sign of a zero."""
    return sum(int((values[chunk] + 0).view(np.uint32).sum(dtype=np.uint64)) for chunk in chunks(len(values)))


@dataclass(slots=True)
class _Taken:
    """The other columns of some of the rows."""

    whole: OtherColumns
    positions: Array | range

    def numbers(self, column: Any) -> Array:
        return self.whole.numbers(column)[_index(self.positions)]

    def details(self, positions: Array) -> pl.DataFrame:
        chosen = self.positions
        return self.whole.details(positions + chosen.start if isinstance(chosen, range) else chosen[positions])

    def same_table(self, other: object) -> bool:
        return (
            isinstance(other, _Taken)
            and self.whole.same_table(other.whole)
            and np.array_equal(self.positions, other.positions)
        )


def _index(positions: Array | range) -> Array | slice:
    return slice(positions.start, positions.stop) if isinstance(positions, range) else positions


def take(rows: Rows, positions: Array | range) -> Rows:
    """The rows at `positions`, as views when those are a range."""
    index = _index(positions)
    return Rows(
        rows.is_positive[index],
        rows.scores[index],
        rows.origin,
        _Taken(rows.others, positions),
        weights=None if rows.weights is None else rows.weights[index],
        counts=None if rows.counts is None else rows.counts[index],
        groups=None if rows.groups is None else rows.groups[index],
        group_names=rows.group_names,
    )
