"""From sorted runs to ranges of keys: cut every run at the same pivots, and merge the slices of each range."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from dask.sizeof import sizeof

from cutline.engine.axis import Array
from cutline.engine.blocks import MASS, OBSERVATIONS, SQUARES, Block, Side, measure_values
from cutline.engine.sorting import sorted_side
from cutline.stores.dask.spill import Held, SpillFile, hold, loaded

RANGE_ROWS = 1 << 22
SAMPLE_STEP = 1 << 10
HEAVY_TIE = 1 << 10

Bounds = Sequence[Sequence[int]]  # where a slice starts, and then where it stops, on each side


class Merged(NamedTuple):
    """All rows in one range of keys."""

    held: Held
    edges: Array  # where each of its blocks starts on each side, and where the last one stops


def _bytes_in(side: Side) -> int:
    return side.keys.nbytes + sum(column.nbytes for column in side.columns.values())


# Dask needs the true size to spill in time, and to send a task to its block instead of the block to its task.
sizeof.register(Side, _bytes_in)  # type: ignore[no-untyped-call]


def collapse_ties(block: Block) -> Block:
    """Sum each run of equal keys into one row, if any is long: ties cannot be split, and would swamp a range."""

    def collapsed(side: Side) -> Side:
        if not (side.keys[HEAVY_TIE:] == side.keys[:-HEAVY_TIE]).any():
            return side
        keys, starts = side.runs()
        measures = {*side.columns, OBSERVATIONS} | ({SQUARES} if MASS in side.columns else set())
        return Side(keys, {measure: side.per_run(measure, starts) for measure in sorted(measures)})

    return Block(*map(collapsed, block))


def sample_keys(block: Block) -> Array:
    """Evenly spaced keys, with each side's lowest two distinct ones and its highest."""
    sides = [side.keys for side in block if len(side)]
    ends = [keys.take([keys.searchsorted(keys[0], "right"), len(keys)], mode="clip") for keys in sides]
    return np.concatenate([*(side.keys[::SAMPLE_STEP] for side in block), *ends])


def choose_pivots(samples: Sequence[Array]) -> Array:
    """The lowest key of each range. Each is a key of some row, so no range is empty."""
    return np.unique(np.sort(np.concatenate(samples))[:: RANGE_ROWS // SAMPLE_STEP])


def find_edges(pivots: Array, held: Held) -> Array:
    return np.array([np.append(side.keys.searchsorted(pivots), len(side)) for side in loaded(held)]).T


def _between(block: Block, bounds: Bounds) -> Block:
    return Block(*(side.slice(start, stop) for side, start, stop in zip(block, *bounds, strict=True)))


def copy_slice(held: Held, bounds: Bounds) -> Block:
    """A view would keep the whole run in memory."""
    sides = _between(loaded(held), bounds)
    return Block(*(Side(s.keys.copy(), {name: values.copy() for name, values in s.columns.items()}) for s in sides))


def merge(slices: Sequence[Block], file: SpillFile | None) -> Merged:
    whole = collapse_ties(Block(*(_merge_sides(sides) for sides in zip(*slices, strict=True))))
    sizes = [(0, 0), *((len(block.positives), len(block.negatives)) for block in whole.split())]
    return Merged(hold(whole, file), np.cumsum(sizes, axis=0))


def _merge_sides(sides: Sequence[Side]) -> Side:
    keys = np.concatenate([side.keys for side in sides])
    columns = {}
    for measure in sorted({name for side in sides for name in side.columns}):
        parts = [(measure_values(side.columns, measure), len(side)) for side in sides]
        columns[measure] = np.concatenate([np.ones(size, np.int64) if part is None else part for part, size in parts])
    # A tie in another range may have given a run its column of counts.
    if OBSERVATIONS in columns and (columns[OBSERVATIONS] == 1).all():
        columns = {name: column for name, column in columns.items() if name not in (OBSERVATIONS, SQUARES)}
    if columns:
        return sorted_side(keys, columns)
    keys.sort()
    return Side(keys, {})


def apply(function: Callable[..., Any], whole: Block, job: tuple[Bounds, tuple[Any, ...]]) -> Any:
    bounds, arguments = job
    return function(_between(whole, bounds), *arguments)
