"""A block: the sorted keys of both classes over one range of scores.

Every statistic is a function of one block and of what lies outside it, followed by a small reduction.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from cutline.engine.axis import Array

# A measure is something summed over rows. Any other name is a column of amounts, already multiplied by the mass.
OBSERVATIONS = "observations"  # the row's count
MASS = "mass"  # count × weight
SQUARES = "squares"  # count × weight², from which intervals get the variance of a weighted sum

BLOCK_ROWS = 1 << 17  # of each class at most, ties aside: a block's work stays in the processor's cache

# Until it has seen a large array freed, glibc returns each block's temporaries to the system and faults them in again
# for the next, which triples the time. This array is never touched, so it takes no memory.
np.empty(1 << 24, np.uint8)


class Counts(NamedTuple):
    """One measure, summed over each cell of the confusion matrix. The cells are numbers or arrays."""

    tp: Any
    fp: Any
    fn: Any
    tn: Any

    def to_dict(self) -> dict[str, Any]:
        return self._asdict()


Tally = Mapping[str, Counts]


def measure_values(columns: Mapping[str, Array], measure: str) -> Array | None:
    """Each row's share of a measure, or None when every row counts as one."""
    if measure in columns or not columns:
        return columns.get(measure)
    observations = columns.get(OBSERVATIONS)
    if measure == OBSERVATIONS or MASS not in columns:
        return observations
    squares = np.square(columns[MASS])
    return squares if observations is None else squares / observations


def running_sum(values: Array) -> Array:
    """The sums of the first 0, 1, ... n values."""
    sums = np.empty(len(values) + 1, values.dtype)
    if values.dtype.kind != "f" or len(values) < 4096:
        sums[0] = 0
        values.cumsum(out=sums[1:])
    else:  # adding floats one by one is slow, and drifts by n roundings
        sums[::2] = running_sum(values[:-1:2] + values[1::2])
        np.add(sums[:-1:2], values[::2], out=sums[1::2])
    return sums


def run_starts(keys: Array) -> Array:
    """Where each run of equal sorted keys starts, and then where the last one ends."""
    is_start = np.empty(len(keys) + 1, np.bool_)
    is_start[0] = is_start[-1] = True
    np.not_equal(keys[1:], keys[:-1], out=is_start[1:-1])
    return is_start.nonzero()[0]


def unique(values: Array) -> Array:
    """`np.unique` is slower, and its first call imports masked arrays."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)[:-1]]


def past_equal(ordered: Array, keys: Array, first: Array) -> Array:
    """`searchsorted` from the right, given that from the left. Keys that tie with at most one row need no search."""
    if not len(ordered):
        return first
    past = first + (ordered.take(first, mode="clip") == keys)
    longer = (ordered.take(past, mode="clip") == keys).nonzero()[0]
    past[longer] = ordered.searchsorted(keys.take(longer), side="right")
    return past


@dataclass(slots=True)
class Side:
    """The rows of one class in rising order of key, with the measures that differ from row to row."""

    keys: Array
    columns: Mapping[str, Array]

    def __len__(self) -> int:
        return len(self.keys)

    def slice(self, start: int, stop: int) -> Side:
        return Side(self.keys[start:stop], {name: column[start:stop] for name, column in self.columns.items()})

    def total(self, measure: str) -> Any:
        values = measure_values(self.columns, measure)
        return len(self.keys) if values is None else values.sum().item()

    def below(self, measure: str, positions: Array, lower: Any = 0) -> Array:
        """The measure of the rows before each position, plus `lower`."""
        values = measure_values(self.columns, measure)
        if values is None:
            return positions + lower if lower else positions
        if len(positions) == 1:
            return values[: positions[0]].sum(keepdims=True) + lower
        return running_sum(values).take(positions) + lower

    def above(self, measure: str, positions: Array, higher: Any = 0) -> Array:
        """The measure of the rows from each position on, plus `higher`.

        It is not the total minus `below`, which would lose the digits of a light tail.
        """
        values = measure_values(self.columns, measure)
        if values is None:
            return (len(self.keys) + higher) - positions
        if len(positions) == 1:
            return values[positions[0] :].sum(keepdims=True) + higher
        return running_sum(values[::-1]).take(len(values) - positions) + higher

    def runs(self) -> tuple[Array, Array]:
        """The distinct keys, and their `run_starts`."""
        starts = run_starts(self.keys)
        return (self.keys if len(starts) > len(self.keys) else self.keys.take(starts[:-1])), starts

    def per_run(self, measure: str, starts: Array) -> Array:
        """The measure of each run of equal keys."""
        values = measure_values(self.columns, measure)
        if values is None:
            return starts[1:] - starts[:-1]
        return values if len(starts) > len(values) else np.add.reduceat(values, starts[:-1])

    def per_stretch(self, measure: str, ends: Array) -> Array:
        """The measure of the rows from each of these positions back to the one before. Some may have no rows."""
        rows, values = np.diff(ends, prepend=0), measure_values(self.columns, measure)
        return rows if values is None else np.add.reduceat(np.append(values, 0), ends - rows) * (rows > 0)


class Cuts(NamedTuple):
    """Rising thresholds in a block, with how many rows of each side lie below each, and below the end of the last."""

    keys: Array
    positives: Array
    negatives: Array


class Block(NamedTuple):
    """Both classes over one range of keys. A run of tied keys never straddles two blocks."""

    positives: Side
    negatives: Side

    @property
    def rows(self) -> int:
        return len(self.positives.keys) + len(self.negatives.keys)

    def tally(self, outside: Tally, positives: Array, negatives: Array) -> dict[str, Counts]:
        """Each measure's counts when the rows from these positions on are flagged.

        `outside` holds the rest of the data: higher blocks as its TP and FP, lower blocks as its FN and TN.
        """
        return {
            measure: Counts(
                self.positives.above(measure, positives, rest.tp),
                self.negatives.above(measure, negatives, rest.fp),
                self.positives.below(measure, positives, rest.fn),
                self.negatives.below(measure, negatives, rest.tn),
            )
            for measure, rest in outside.items()
        }

    def cuts(self) -> Cuts:
        """A cut at every distinct key."""
        (positive_keys, positive_starts), (negative_keys, negative_starts) = self[0].runs(), self[1].runs()
        keys = np.concatenate((positive_keys, negative_keys))
        order = keys.argsort(kind="stable")  # merges two sorted runs in one pass
        keys = keys[order]
        starts = run_starts(keys)
        positives_below = running_sum((order < len(positive_keys)).astype(np.intp))[starts]
        return Cuts(keys[starts[:-1]], positive_starts[positives_below], negative_starts[starts - positives_below])

    def sparse_cuts(self, step: int) -> Cuts:
        """A cut at every `step`th key of each class, starting with the lowest."""
        keys = unique(np.concatenate((self.positives.keys[::step], self.negatives.keys[::step])))
        return Cuts(keys, *(np.append(side.keys.searchsorted(keys), len(side)) for side in self))

    def between(self, cuts: Cuts, first: int, last: int) -> Block:
        """The rows from one cut up to another."""
        return Block(
            self.positives.slice(cuts.positives[first], cuts.positives[last]),
            self.negatives.slice(cuts.negatives[first], cuts.negatives[last]),
        )

    def split(self) -> list[Block]:
        """The same rows as rising blocks of the usual size, none of them empty."""
        if self.rows <= 2 * BLOCK_ROWS:
            return [self]
        cuts = self.sparse_cuts(BLOCK_ROWS)
        return [self.between(cuts, first, last) for first, last in pairwise(range(len(cuts.keys) + 1))]
