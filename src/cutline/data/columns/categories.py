"""A column of labels or groups as its distinct values and a small code for each row."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cutline.data.columns.vectors import as_vector, is_a, is_missing, is_pandas, joined, map_chunks, unwrap
from cutline.errors import InputError
from cutline.threads import refuse_fork

if TYPE_CHECKING:
    import polars as pl

WIDEST_LOOKUP = 1 << 16
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class Categories(NamedTuple):
    """Row `i` holds `values[codes[i]]`. Every value occurs, and None stands for a missing one."""

    codes: NDArray[Any]  # Boolean when there are at most two values
    values: list[Any]

    def rows_with(self, chosen: Sequence[bool]) -> NDArray[np.bool_]:
        """Which rows hold a value that is marked in `chosen`."""
        if all(chosen) or not any(chosen):
            return np.full(len(self.codes), any(chosen))
        if self.codes.dtype.kind == "b":
            return self.codes if chosen[1] else ~self.codes
        return self.translate(np.array(chosen))

    def only(self, kept: NDArray[np.bool_]) -> Categories:
        """The rows that are marked in `kept`, and the values that are left among them."""
        left = as_categories(self.codes[kept], "codes")
        return Categories(left.codes, [self.values[code] for code in left.values])

    def translate(self, lookup: NDArray[Any]) -> NDArray[Any]:
        """Give each row the entry of `lookup` for its value."""
        result = np.empty(len(self.codes), lookup.dtype)
        map_chunks(lambda chunk: lookup.take(self.codes[chunk], out=result[chunk], mode="clip"), len(result))
        return result


def as_categories(values: Any, role: str) -> Categories:
    if type(values) is not np.ndarray:
        values = unwrap(values)
        if is_a(values, "polars", "Series"):
            return _from_polars(values, role)
        if is_pandas(values) and not (isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf"):
            return _from_pandas(values, role)
        # NumPy would turn the NaN in a list of text into the word "nan".
        if isinstance(values, list | tuple) and values and type(values[0]) in (str, int, float, bool, type(None)):
            return _from_objects(values, role)
    array = as_vector(values, role)
    if array.dtype.kind in "OT" or not len(array):
        return _from_objects(array.tolist(), role)
    return _two_values(array) or _many_values(array)


def _two_values(array: NDArray[Any]) -> Categories | None:
    """The usual case, in one pass over memory."""
    if array.dtype.kind == "b":
        trues = np.count_nonzero(array)
        if 0 < trues < len(array):
            return Categories(array, [False, True])
    first = array[0]
    differs = np.empty(len(array), np.bool_)

    def other_values(chunk: slice) -> tuple[Any, ...]:
        part = array[chunk]
        unlike = np.not_equal(part, first, out=differs[chunk])
        count = np.count_nonzero(unlike)
        if not count:
            return ()
        second = part[unlike.argmax()]
        return (second,) if np.count_nonzero(part == second) == count else (second, None)

    others = {value for found in map_chunks(other_values, len(array)) for value in found}
    return Categories(differs, [value.item() for value in (first, *others)]) if len(others) < 2 else None


def _many_values(array: NDArray[Any]) -> Categories:
    if array.dtype.kind in "iu":
        return _whole_numbers(array)
    distinct = np.unique(np.concatenate(map_chunks(lambda chunk: np.unique(array[chunk]), len(array))))
    codes = np.empty(len(array), np.min_scalar_type(len(distinct)))
    map_chunks(lambda chunk: np.copyto(codes[chunk], distinct.searchsorted(array[chunk]), "unsafe"), len(array))
    return Categories(codes, _plain(distinct.tolist()))


def _whole_numbers(array: NDArray[Any]) -> Categories:
    """Each row's code is looked up in a table: by its value if those lie close together, and otherwise by a hash."""
    low, high = array.min(), array.max()
    if (size := int(high) - int(low) + 1) <= max(WIDEST_LOOKUP, len(array) // 4):

        def slots(values: NDArray[Any]) -> NDArray[np.intp]:
            return np.subtract(values, low, dtype=np.intp, casting="unsafe")

        present = np.zeros(size, np.bool_)
        map_chunks(lambda chunk: present.put(slots(array[chunk]), True), len(array))
        distinct = np.add(np.flatnonzero(present), low, dtype=array.dtype, casting="unsafe")
    else:
        ordered = np.sort(array)
        distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
        size = 1 << (bits := min(len(distinct).bit_length() + 3, 24))

        def slots(values: NDArray[Any]) -> NDArray[np.intp]:
            mixed = np.multiply(values, GOLDEN_RATIO, dtype=np.uint64, casting="unsafe")
            return ((mixed ^ mixed >> 32) * GOLDEN_RATIO >> 64 - bits).astype(np.intp)

    shared = len(distinct)  # the code in a slot that several values fall into
    table, own = np.zeros(size, np.min_scalar_type(shared)), slots(distinct)
    table[own] = np.arange(shared)
    table[own[table[own] != np.arange(shared)]] = shared
    codes = np.empty(len(array), table.dtype)

    def fill(chunk: slice) -> None:
        found = table.take(slots(values := array[chunk]), out=codes[chunk], mode="clip")
        doubtful = np.flatnonzero(found == shared)
        found[doubtful] = distinct.searchsorted(values[doubtful])

    map_chunks(fill, len(array))
    return Categories(codes, distinct.tolist())


def _from_objects(values: Sequence[Any], role: str) -> Categories:
    try:
        code_of = {value: code for code, value in enumerate(dict.fromkeys(values))}
    except TypeError as error:
        raise _not_flat(role) from error
    codes = map(code_of.__getitem__, values)
    if len(code_of) > 256:
        return Categories(np.fromiter(codes, np.uint32, len(values)), _plain(list(code_of)))
    return Categories(np.frombuffer(bytes(codes), np.bool_ if len(code_of) < 3 else np.uint8), _plain(list(code_of)))


def _from_pandas(series: Any, role: str) -> Categories:
    if series.dtype.name == "category":
        return _from_codes(np.asarray(series.array.codes), [*series.dtype.categories.tolist(), None], role)
    try:
        codes, distinct = series.factorize()
    except (TypeError, NotImplementedError) as error:
        raise _not_flat(role) from error
    return _from_codes(codes, [*distinct.tolist(), None], role)


def _from_codes(codes: NDArray[Any], values: list[Any], role: str) -> Categories:
    used = as_categories(codes, role)
    return Categories(used.codes, _plain([values[code] for code in used.values]))


def _from_polars(series: pl.Series, role: str) -> Categories:
    import polars as pl

    if series.dtype.is_nested():
        raise _not_flat(role)
    if series.is_empty() or series.dtype in (pl.Object, pl.Null):
        return _from_objects(series.to_list(), role)
    fits_numpy = series.dtype.is_integer() and series.dtype not in (pl.Int128, pl.UInt128)
    if not series.has_nulls() and (fits_numpy or series.dtype.is_float() or series.dtype == pl.Boolean):
        return as_categories(joined(series), role)
    refuse_fork()
    if not series.has_nulls():
        if isinstance(series.dtype, pl.Enum):
            return _from_codes(joined(series.to_physical()), series.dtype.categories.to_list(), role)
        if series.dtype == pl.String:
            differs = series != series[0]
            second = series[differs.arg_max() or 0]
            if differs.any() and (series == second).sum() == differs.sum():
                return Categories(differs.to_numpy(), [series[0], second])
    distinct = series.unique(maintain_order=True)
    if series.dtype == pl.String and not series.has_nulls():
        numbered = series.to_frame().lazy().select(pl.first().cast(pl.Enum(distinct)).to_physical())
        return Categories(joined(numbered.collect(engine="streaming").to_series()), distinct.to_list())  # on all cores
    codes = series.replace_strict(distinct, pl.int_range(len(distinct), dtype=pl.UInt32, eager=True))
    return Categories(codes.to_numpy(), _plain(distinct.to_list()))


def _plain(values: list[Any]) -> list[Any]:
    if set(map(type, values)) <= {str, int}:
        return values
    return [None if is_missing(value) else value.item() if isinstance(value, np.generic) else value for value in values]


def _not_flat(role: str) -> InputError:
    return InputError("not_one_column", f"`{role}` holds lists or records. Give one plain value for each row.")
