"""From rows to one sorted block. Values are sorted, not rows, because that is NumPy's vectorised sort."""

from collections.abc import Callable, Mapping
from itertools import accumulate, pairwise
from typing import Any, Protocol

import numpy as np

from cutline.engine.axis import Array, Axis
from cutline.engine.blocks import MASS, OBSERVATIONS, Block, Side, unique
from cutline.threads import CORES, run_all

CHUNK_ROWS = 1 << 17
FEW_ROWS = 1 << 13  # up to here, `argsort` is quicker than tags

Columns = Mapping[str, Array | None]  # None stands for each row's number
ROW = "row"
NUMBERED: Columns = {ROW: None}


class Scored(Protocol):
    """Rows in any order."""

    is_positive: Array
    scores: Array
    weights: Array | None
    counts: Array | None


def chunks(rows: int) -> list[slice]:
    """Slices small enough that their temporaries stay in the processor's cache."""
    return [slice(start, start + CHUNK_ROWS) for start in range(0, rows, CHUNK_ROWS)]


def measure_columns(rows: Scored, amounts: Mapping[str, Array]) -> dict[str, Array]:
    """The measures that differ from row to row."""
    columns: dict[str, Array] = {} if rows.counts is None else {OBSERVATIONS: rows.counts}
    if rows.weights is not None:
        columns[MASS] = rows.weights if rows.counts is None else rows.weights * rows.counts
    mass = columns.get(MASS, rows.counts)
    return columns | {name: amount if mass is None else amount * mass for name, amount in amounts.items()}


def sort_rows(rows: Scored, axis: Axis, columns: Columns) -> Block:
    """Split the rows by class and sort each class by key, taking `columns` along."""

    def keys_in(chunk: slice) -> Array:
        return axis.keys(rows.scores[chunk])

    def keys_of(order: Array) -> Array:
        return axis.keys(_gather(rows.scores, order))

    if not columns:
        return sorted_classes(rows.is_positive, keys_in, axis.key_type)
    if len(rows.scores) <= FEW_ROWS:
        members = rows.is_positive.nonzero()[0], (~rows.is_positive).nonzero()[0]
        return Block(*(_in_order(each[keys_of(each).argsort()], keys_of, columns) for each in members))
    row_bits = _row_bits(len(rows.scores))
    tags = _by_class(rows.is_positive, lambda chunk: _tags(keys_in(chunk), chunk.start, row_bits), np.dtype(np.int64))
    _sort_in_place(tags)
    return Block(*(_fetch(side, row_bits, keys_of, columns) for side in tags))


def sorted_classes(is_positive: Array, keys_in: Callable[[slice], Array], key_type: np.dtype[Any]) -> Block:
    keys = _by_class(is_positive, keys_in, key_type)
    _sort_in_place(keys)
    return Block(Side(keys[0], {}), Side(keys[1], {}))


def sorted_matrix(is_positive: Array, keys: Array) -> list[Block]:
    """A block for each row of float `keys`, in their place. It takes few calls, as each makes other threads wait."""
    members, (rows, width) = is_positive.reshape(-1).nonzero()[0], keys.shape
    positives, starts = keys.take(members), members.searchsorted(np.arange(rows + 1) * width).tolist()
    keys.put(members, np.inf)
    keys.sort()
    blocks = []
    for row, (start, stop) in zip(keys, pairwise(starts), strict=True):
        negatives = width - (stop - start)
        row[negatives:] = positives[start:stop]
        row[negatives:].sort()
        blocks.append(Block(Side(row[negatives:], {}), Side(row[:negatives], {})))
    return blocks


def sorted_side(keys: Array, columns: Columns) -> Side:
    """Sort the keys of one class, taking `columns` along."""
    row_bits, tags = _row_bits(len(keys)), np.empty(len(keys), np.int64)
    for chunk in chunks(len(keys)):
        tags[chunk] = _tags(keys[chunk], chunk.start, row_bits)
    _sort_in_place([tags])
    return _fetch(tags, row_bits, keys.take, columns)


def _row_bits(rows: int) -> int:
    return (1 << rows.bit_length()) - 1


def _tags(keys: Array, first_row: int, row_bits: int) -> Array:
    """Integers that order as the keys do, but whose last bits are the row's number.

    A plain sort of these is three times as fast as `argsort`.
    """
    tags = np.add(keys, 0.0, dtype=np.float64).view(np.int64)
    tags ^= (tags >> 63) & np.iinfo(np.int64).max  # negative floats now order as integers too
    tags &= ~row_bits
    tags |= np.arange(first_row, first_row + len(tags))
    return tags


def _in_order(order: Array, keys_of: Callable[[Array], Array], columns: Columns) -> Side:
    return Side(keys_of(order), {name: _gather(column, order) for name, column in columns.items()})


def _gather(column: Array | None, order: Array) -> Array:
    if column is None:
        return order
    # `take` is the quicker, but it would first copy the whole of a strided array.
    return column.take(order) if column.flags.c_contiguous and column.flags.aligned else column[order]


def _fetch(tags: Array, row_bits: int, keys_of: Callable[[Array], Array], columns: Columns) -> Side:
    """The rows that sorted tags name. Keys of the same width overwrite the tags, because fresh memory is slow."""
    empty = _in_order(tags[:0], keys_of, columns)
    keys = tags.view(empty.keys.dtype) if empty.keys.itemsize == 8 else np.empty(len(tags), empty.keys.dtype)
    side = Side(keys, {name: np.empty(len(tags), column.dtype) for name, column in empty.columns.items()})

    def fill(part: slice) -> None:
        order = tags[part] & row_bits
        found = keys_of(order)
        _mend(tags[part], row_bits, found, order)
        keys[part] = found
        for name, column in columns.items():
            side.columns[name][part] = _gather(column, order)

    # Tags that differ only in their last bits stay in one part, so that each part can be mended alone.
    starts = unique(tags.searchsorted(tags[::CHUNK_ROWS] & ~row_bits)).tolist()
    run_all(fill, [slice(start, stop) for start, stop in pairwise([*starts, len(tags)])])
    return side


def _mend(tags: Array, row_bits: int, keys: Array, order: Array) -> None:
    """Put right the few keys that differed only in the bits that their tags gave to the row's number."""
    clashes = unique(tags[:-1][keys[1:] < keys[:-1]] & ~row_bits)
    starts = tags.searchsorted(clashes)
    lengths = tags.searchsorted(clashes | row_bits, side="right") - starts
    misplaced = np.arange(lengths.sum()) + np.repeat(starts - lengths.cumsum() + lengths, lengths)
    mended = misplaced[keys[misplaced].argsort()]
    keys[misplaced], order[misplaced] = keys[mended], order[mended]


def _by_class(is_positive: Array, values_of: Callable[[slice], Array], dtype: np.dtype[Any]) -> list[Array]:
    """Fresh arrays of the positives' and the negatives' values."""
    size = len(is_positive)
    if size <= 2 * CHUNK_ROWS:
        values = values_of(slice(0, size))
        return [values.compress(is_positive), values.compress(~is_positive)]
    slices = chunks(size)
    before = [0, *accumulate(int(np.count_nonzero(is_positive[chunk])) for chunk in slices)]
    both = np.empty(size, dtype)
    positives, negatives = both[: before[-1]], both[before[-1] :]

    def fill(index: int) -> None:
        chunk = slices[index]
        part = values_of(chunk)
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
    if rows <= CHUNK_ROWS // 4:
        for array in arrays:
            _sort(array)
        return
    # Halving a long array about its median gives every thread a share when one class dominates.
    longest = max(1.3 * rows / CORES, CHUNK_ROWS // 4)

    def halves(array: Array) -> list[Array]:
        if len(array) <= longest:
            return [array]
        array.partition(len(array) // 2)
        return [array[: len(array) // 2], array[len(array) // 2 :]]

    while max(map(len, arrays)) > longest:
        arrays = [half for pair in run_all(halves, arrays) for half in pair]
    run_all(_sort, sorted(arrays, key=len, reverse=True))


def _sort(keys: Array) -> None:
    if len(keys) < FEW_ROWS or keys.dtype.kind != "f":
        keys.sort()
        return
    # Floats sort a sixth faster as the integers with their bits, among which the negative ones run backwards.
    bits = keys.view(f"i{keys.itemsize}")
    bits.sort()
    if bits[0] < 0:
        negative = bits[: bits.searchsorted(bits.dtype.type(0))]
        negative[:] = negative[::-1]
