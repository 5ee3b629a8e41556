"""From rows to one sorted block. Values are sorted, not rows, because that is NumPy's vectorised sort."""

from collections.abc import Mapping
from itertools import accumulate

import numpy as np

from cutline.engine.axis import Array, Axis
from cutline.engine.blocks import MASS, OBSERVATIONS, Block, Side
from cutline.sources.rows import Rows
from cutline.threads import CORES, run_all

CHUNK_ROWS = 1 << 16


def chunks(rows: int) -> list[slice]:
    """Slices small enough that their temporaries stay in the processor's cache."""
    return [slice(start, start + CHUNK_ROWS) for start in range(0, rows, CHUNK_ROWS)]


def measure_columns(rows: Rows, amounts: Mapping[str, Array]) -> dict[str, Array]:
    """The measures that differ from row to row."""
    columns: dict[str, Array] = {} if rows.counts is None else {OBSERVATIONS: rows.counts}
    if rows.weights is not None:
        columns[MASS] = rows.weights if rows.counts is None else rows.weights * rows.counts
    mass = columns.get(MASS, rows.counts)
    return columns | {name: amount if mass is None else amount * mass for name, amount in amounts.items()}


def sort_rows(rows: Rows, axis: Axis, columns: Mapping[str, Array]) -> Block:
    """Split the rows by class and sort each class by key, taking `columns` along."""
    keys = _by_class(rows.is_positive, rows.scores, axis)
    if not columns:
        _sort_in_place(keys)
        return Block(Side(keys[0], {}), Side(keys[1], {}))
    parts = {name: _by_class(rows.is_positive, column) for name, column in columns.items()}
    return Block(*run_all(lambda side: sorted_side(keys[side], {n: part[side] for n, part in parts.items()}), (0, 1)))


def sorted_side(keys: Array, columns: Mapping[str, Array]) -> Side:
    """Sort keys in any order, taking `columns` along."""
    order, keys = sort_order(keys)
    return Side(keys, {name: _gather(column, order) for name, column in columns.items()})


def sort_order(keys: Array) -> tuple[Array, Array]:
    """The order that sorts `keys`, and the sorted keys.

    Each row's number rides in the last bits of its key through a plain sort, which is three times as fast as
    `argsort`. The few keys that differed only in those bits are then put right.
    """
    if len(keys) <= CHUNK_ROWS // 16:
        order = keys.argsort()
        return order, keys[order]
    row_bits = (1 << len(keys).bit_length()) - 1
    packed = np.empty(len(keys), np.int64)
    for chunk in chunks(len(keys)):
        bits = packed[chunk]
        np.add(keys[chunk], 0.0, out=bits.view(np.float64))
        bits ^= (bits >> 63) & np.iinfo(np.int64).max  # negative floats now order as integers too
        bits &= ~row_bits
        bits |= np.arange(chunk.start, chunk.start + len(bits))
    _sort_in_place([packed])
    order = packed & row_bits
    keys = _gather(keys, order)
    clashes = np.unique(packed[:-1][keys[1:] < keys[:-1]] & ~row_bits)
    starts = packed.searchsorted(clashes)
    lengths = packed.searchsorted(clashes | row_bits, side="right") - starts
    misplaced = np.arange(lengths.sum()) + np.repeat(starts - lengths.cumsum() + lengths, lengths)
    mended = misplaced[keys[misplaced].argsort()]
    keys[misplaced], order[misplaced] = keys[mended], order[mended]
    return order, keys


def _gather(values: Array, order: Array) -> Array:
    gathered = np.empty(len(order), values.dtype)
    run_all(lambda chunk: values.take(order[chunk], out=gathered[chunk], mode="clip"), chunks(len(order)))
    return gathered


def _by_class(is_positive: Array, values: Array, axis: Axis | None = None) -> list[Array]:
    """Fresh arrays of the positives' and the negatives' values, which are keys if an axis is given."""
    if len(values) <= 3 * CHUNK_ROWS:
        values = axis.keys(values) if axis else values
        return [values.compress(is_positive), values.compress(~is_positive)]
    slices = chunks(len(values))
    before = [0, *accumulate(int(np.count_nonzero(is_positive[chunk])) for chunk in slices)]
    both = np.empty(len(values), axis.key_type if axis else values.dtype)
    positives, negatives = both[: before[-1]], both[before[-1] :]

    def fill(index: int) -> None:
        chunk = slices[index]
        part = axis.keys(values[chunk]) if axis else values[chunk]
        for side, mask, start in (
            (positives, is_positive[chunk], before[index]),
            (negatives, ~is_positive[chunk], chunk.start - before[index]),
        ):
            chosen = mask.nonzero()[0]
            part.take(chosen, out=side[start : start + len(chosen)], mode="clip")  # "raise" would buffer `out`

    run_all(fill, range(len(slices)))
    return [positives, negatives]


def _sort_in_place(arrays: list[Array]) -> None:
    rows = sum(map(len, arrays))
    if rows <= CHUNK_ROWS // 2:
        for array in arrays:
            array.sort()
        return
    # Halving a long array about its median gives every thread a share when one class dominates.
    longest = max(1.3 * rows / CORES, CHUNK_ROWS // 2)

    def halves(array: Array) -> list[Array]:
        if len(array) <= longest:
            return [array]
        array.partition(len(array) // 2)
        return [array[: len(array) // 2], array[len(array) // 2 :]]

    while max(map(len, arrays)) > longest:
        arrays = [half for pair in run_all(halves, arrays) for half in pair]
    run_all(np.ndarray.sort, sorted(arrays, key=len, reverse=True))
