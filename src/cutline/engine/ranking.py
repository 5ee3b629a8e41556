"""The index over a store's blocks: what lies above and below each, and the counts at any threshold."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from operator import add
from typing import Any, Protocol, TypeVar

import numpy as np

from cutline.engine.axis import Array, Axis, Number
from cutline.engine.blocks import MASS, Block, Counts, Tally, run_starts

Result = TypeVar("Result")
Job = tuple[int, tuple[Any, ...]]  # a block's number, and the arguments that follow the block


class Blocks(Protocol):
    """Rows, sorted into blocks. Blocks are numbered in rising order of key, and none is empty."""

    axis: Axis
    size: int  # the number of blocks

    def map_blocks(self, function: Callable[..., Result], jobs: Sequence[Job]) -> list[Result]:
        """`function(block, *arguments)` for each job, in order."""


class Ranking:
    """All rows in order of key."""

    def __init__(self, store: Blocks) -> None:
        self.store = store
        self.axis = store.axis
        self._boundaries: dict[str, list[tuple[Any, ...]]] = {}

    @cached_property
    def extents(self) -> Array:
        """The lowest key of every block, then the highest of every block."""
        return np.array(self.map(_extent), self.axis.key_type).T.copy()

    def map(self, function: Callable[..., Result], *arguments: Any) -> list[Result]:
        """`function(block, *arguments)` for every block."""
        return self.store.map_blocks(function, [(index, arguments) for index in range(self.store.size)])

    def map_placed(
        self,
        function: Callable[..., Result],
        measures: Sequence[str],
        *arguments: Any,
        blocks: Iterable[int] | None = None,
    ) -> list[Result]:
        """`function(block, outside, *arguments)`, where `outside` is as `Block.tally` takes it."""
        chosen = range(self.store.size) if blocks is None else blocks
        return self.store.map_blocks(function, [(i, (self.outside(i, measures), *arguments)) for i in chosen])

    def totals(self, measure: str = MASS) -> tuple[Any, Any]:
        """The measure of all positives and of all negatives."""
        return self._at_boundaries(measure)[0][:2]

    def outside(self, block: int, measures: Sequence[str]) -> Tally:
        outside = {}
        for measure in measures:
            counts = self._at_boundaries(measure)
            outside[measure] = Counts(*counts[block + 1][:2], *counts[block][2:])
        return outside

    def boundaries(self, measures: Sequence[str]) -> Tally:
        """The counts at the lowest key of each block, and then with nothing flagged."""
        return {measure: Counts(*np.array(self._at_boundaries(measure)).T) for measure in measures}

    def tally(self, thresholds: Sequence[Number], measures: Sequence[str]) -> Tally:
        """Each measure's counts at these thresholds."""
        parts, back = self._ask(_tally_at, thresholds, measures)
        if isinstance(back, range):
            return parts[0]
        return {
            measure: Counts(*(np.concatenate([part[measure][cell] for part in parts])[back] for cell in range(4)))
            for measure in measures
        }

    def neighbours(self, thresholds: Sequence[Number]) -> list[tuple[Number | None, Number | None]]:
        """The nearest flagged and the nearest unflagged score to each threshold, or None where there is none."""
        parts, back = self._ask(_neighbours, thresholds, ())
        highs = self.extents[1]
        found = []
        for flagged, unflagged in (pair for part in parts for pair in part):
            if unflagged is None and (block := highs.searchsorted(flagged)):
                unflagged = highs[block - 1]
            found.append(tuple(None if key is None else self.axis.score(key) for key in (flagged, unflagged)))
        return [found[index] for index in back]

    def _ask(
        self, function: Callable[..., Result], thresholds: Sequence[Number], measures: Sequence[str]
    ) -> tuple[list[Result], Any]:
        """Send each threshold to the block that holds its nearest flagged key. Also return how to restore the order."""
        keys, past = self.axis.place(thresholds)
        if len(keys) <= 1 or self.store.size == 1:
            block = int(self.extents[1, :-1].searchsorted(keys[0])) if len(keys) and self.store.size > 1 else 0
            jobs = [(block, (self.outside(block, measures), keys, past))]
            return self.store.map_blocks(function, jobs), range(len(keys))
        blocks = self.extents[1, :-1].searchsorted(keys)
        order = blocks.argsort(kind="stable")
        parts = np.split(order, run_starts(blocks[order])[1:-1])
        jobs = [(int(blocks[p[0]]), (self.outside(blocks[p[0]], measures), keys[p], past[p])) for p in parts]
        return self.store.map_blocks(function, jobs), order.argsort()

    def _at_boundaries(self, measure: str) -> list[tuple[Any, ...]]:
        if measure not in self._boundaries:
            above, below, totals = [(0, 0)], [(0, 0)], self.map(_totals, measure)
            for low, high in zip(totals, reversed(totals), strict=True):
                above.append((above[-1][0] + high[0], above[-1][1] + high[1]))
                below.append((below[-1][0] + low[0], below[-1][1] + low[1]))
            self._boundaries[measure] = list(map(add, reversed(above), below))
        return self._boundaries[measure]


def _extent(block: Block) -> tuple[Any, Any]:
    keys = [side.keys for side in block if len(side)]
    return min(side[0] for side in keys), max(side[-1] for side in keys)


def _totals(block: Block, measure: str) -> tuple[Any, Any]:
    return block.positives.total(measure), block.negatives.total(measure)


def _positions(block: Block, keys: Array, past: Array) -> list[Array]:
    positions = [block.positives.keys.searchsorted(keys), block.negatives.keys.searchsorted(keys)]
    if np.count_nonzero(past):
        positions[0][past], positions[1][past] = map(len, block)
    return positions


def _tally_at(block: Block, outside: Tally, keys: Array, past: Array) -> Tally:
    return block.tally(outside, *_positions(block, keys, past))


def _neighbours(block: Block, _outside: Tally, keys: Array, past: Array) -> list[tuple[Any, Any]]:
    sides = [side.keys for side in block]
    return [
        (
            min((side[at] for side, at in zip(sides, pair, strict=True) if at < len(side)), default=None),
            max((side[at - 1] for side, at in zip(sides, pair, strict=True) if at), default=None),
        )
        for pair in zip(*(positions.tolist() for positions in _positions(block, keys, past)), strict=True)
    ]
