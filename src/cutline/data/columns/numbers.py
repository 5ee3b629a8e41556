"""A column of scores, weights or amounts as numbers of its own type."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cutline.data.columns.context import Context
from cutline.data.columns.vectors import as_vector, is_a, is_missing, is_pandas, joined, unwrap
from cutline.errors import InputError
from cutline.threads import refuse_fork
from cutline.wording import subject

if TYPE_CHECKING:
    import polars as pl

# A marker that is a number marks that number however it is written. 9,999 could be two numbers, so it is only text.
CODE = re.compile(r"[-+]?(?![1-9]\d{0,2},\d{3}$)((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf|infinity)", re.I | re.A)


class Numbers(NamedTuple):
    """A missing value is NaN, or is marked in `absent`, because integers have no NaN."""

    values: NDArray[Any]
    absent: NDArray[np.bool_] | None = None


def marker_codes(markers: Sequence[str]) -> list[float]:
    return [float(marker.replace(",", ".")) for marker in markers if CODE.fullmatch(marker)]


def as_numbers(values: Any, context: Context) -> Numbers:
    numbers = _convert(values, context)
    if not (codes := marker_codes(context.markers)):
        return numbers
    with np.errstate(over="ignore"):
        marked = np.isin(
            numbers.values, np.array(codes, numbers.values.dtype if numbers.values.dtype.kind == "f" else None)
        )
    return Numbers(numbers.values, marked if numbers.absent is None else marked | numbers.absent)


def _convert(values: Any, context: Context) -> Numbers:
    if type(values) is not np.ndarray:
        values = unwrap(values)
        if is_a(values, "polars", "Series"):
            return _from_polars(values, context)
        if is_pandas(values) and not isinstance(values.dtype, np.dtype):
            own_type = getattr(values.dtype, "numpy_dtype", np.dtype(object))
            if own_type.kind not in "biuf":
                return _from_objects(values.tolist(), context)
            absent = np.asarray(values.isna())
            return Numbers(_numeric(values.to_numpy(own_type, na_value=own_type.type(0)), context), absent)
    array = as_vector(values, context.role)
    # NumPy rounds a list of whole numbers to floats if some need int64 and others uint64.
    if isinstance(values, list | tuple) and array.dtype.kind == "f" and array.max(initial=0) >= 2**63:
        return _from_objects(np.array(values, object).ravel().tolist(), context)
    if array.dtype.kind in "OUT":
        return _from_objects(array.tolist(), context)
    return Numbers(_numeric(array, context))


def _numeric(array: NDArray[Any], context: Context) -> NDArray[Any]:
    if array.dtype.kind == "b":
        return array.view(np.uint8)
    if array.dtype.kind not in "iuf" or array.dtype.itemsize > 8:
        raise _wrong_type(array.dtype, context)
    return array


def _from_objects(values: list[Any], context: Context) -> Numbers:
    if not all(issubclass(kind, Real | Decimal | np.bool_) for kind in set(map(type, values)) - {type(None)}):
        import polars as pl

        texts = [None if np.ndim(value) == 0 and is_missing(value) else str(value) for value in values]
        return _from_polars(pl.Series(texts, dtype=pl.String), context)
    absent = np.array([is_missing(value) for value in values], np.bool_)
    present = [value for value in values if not is_missing(value)]
    array = np.array(present)
    if array.dtype.kind in "Of" and present and all(isinstance(value, Integral) for value in present):
        if min(present) < 0 or max(present) >= 2**64:
            raise _wrong_type("whole numbers past 64 bits", context)
        array = np.array(present, np.uint64)
    elif array.dtype.kind == "O":
        array = array.astype(np.float64)
    filled = np.zeros(len(values), array.dtype)
    filled[~absent] = array
    return Numbers(_numeric(filled, context), absent)


def _from_polars(series: pl.Series, context: Context) -> Numbers:
    import polars as pl

    if series.dtype == pl.Object:
        return _from_objects(series.to_list(), context)
    is_wide = series.dtype.is_decimal() or series.dtype in (pl.Int128, pl.UInt128)
    if series.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Null) or is_wide:
        from cutline.data.columns.numerals import parse_numerals

        refuse_fork()
        was_whole, series = series.dtype.is_integer(), parse_numerals(series.cast(pl.String), context)
        if was_whole and series.dtype.is_float():
            raise _wrong_type("whole numbers past 64 bits", context)
    elif series.dtype == pl.Boolean:
        series = series.cast(pl.UInt8)
    if not series.dtype.is_numeric():
        raise _wrong_type(series.dtype, context)
    if series.dtype.is_float() or not series.has_nulls():
        return Numbers(joined(series))
    return Numbers(joined(series.fill_null(0)), series.is_null().to_numpy())


def _wrong_type(kind: object, context: Context) -> InputError:
    return InputError(
        "not_one_column",
        f"{subject(context.role, context.name)} holds {str(kind)[:60]}. "
        "Give one column of integers or floats, of at most 64 bits.",
    )
