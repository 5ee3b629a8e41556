"""Columns of any valid type, as ones that Polars and Python can both hold."""

import os
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl

from cutline.io.table import as_text

ZONE_SWITCH = "POLARS_IGNORE_TIMEZONE_PARSE_ERROR"
FIRST_DAY, LAST_DAY = -719_160, 2_932_894  # Python's years 1 to 9999 from 1970, less a margin for time zones
PER_DAY = {"ms": 86_400 * 10**3, "us": 86_400 * 10**6}
WIDEST_DECIMAL = 38

_readers: list[str | None] = []  # the setting that each of them found
_lock = threading.Lock()


@contextmanager
def any_time_zone() -> Iterator[None]:
    """Polars refuses a whole table over a zone such as +05:30, unless this is set. The caller's own work is spared."""
    with _lock:
        _readers.append(os.environ.get(ZONE_SWITCH))
        if len(_readers) == 1:
            os.environ[ZONE_SWITCH] = "1"
    try:
        yield
    finally:
        with _lock:
            if (before := _readers.pop()) is None:
                del os.environ[ZONE_SWITCH]
            else:
                os.environ[ZONE_SWITCH] = before


def is_readable(dtype: Any) -> bool:
    """Polars lists a 256-bit decimal, but cannot load it."""
    if isinstance(dtype, pl.List | pl.Array):
        return is_readable(dtype.inner)
    if isinstance(dtype, pl.Struct):
        return all(is_readable(field.dtype) for field in dtype.fields)
    return not isinstance(dtype, pl.Decimal) or dtype.precision <= WIDEST_DECIMAL


def tamed(column: pl.Series) -> pl.Series:
    """A time that no calendar has, such as a database's infinity, is missing, and a zone with no name is UTC."""
    if isinstance(column.dtype, pl.BaseExtension):
        return tamed(column.ext.storage())
    return _tamed(column, column.dtype) if column.dtype.is_nested() or column.dtype.is_temporal() else column


@any_time_zone()
def _tamed(column: pl.Series, dtype: Any) -> pl.Series:
    if isinstance(dtype, pl.Array | pl.List) and not dtype.inner.is_numeric():
        element = tamed(pl.Series(dtype=dtype.inner)).dtype
        lists = column.arr.to_list() if isinstance(dtype, pl.Array) else column
        return lists.list.eval(pl.element().map_batches(tamed, element, is_elementwise=True))
    if isinstance(dtype, pl.Struct) and dtype.fields:
        fields = pl.struct(tamed(field) for field in column.struct.unnest())
        return pl.select(pl.when(column.is_not_null()).then(fields).alias(column.name)).to_series()
    if not isinstance(dtype, pl.Date | pl.Datetime | pl.Duration):
        return column
    ticks = column.to_physical()
    if isinstance(dtype, pl.Datetime) and dtype.time_zone and not _is_named(dtype.time_zone):
        dtype = pl.Datetime(dtype.time_unit, "UTC")
    if per_day := 1 if isinstance(dtype, pl.Date) else PER_DAY.get(dtype.time_unit):
        first, last = (timedelta.min.days, timedelta.max.days) if dtype == pl.Duration else (FIRST_DAY, LAST_DAY)
        ticks = ticks.set(~(ticks // per_day).is_between(first, last).fill_null(True), None)
    return ticks.cast(dtype)


def _is_named(zone: str) -> bool:
    with suppress(KeyError, ValueError):
        return bool(ZoneInfo(zone))
    return False


def stacked(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Rows to show, from frames whose columns may differ. A column whose types do not mix is text."""
    try:
        return pl.concat(frames, how="diagonal_relaxed")
    except pl.exceptions.PolarsError:
        types = {(name, dtype) for frame in frames for name, dtype in frame.schema.items()}
        mixed = {name for name, uses in Counter(name for name, _ in types).items() if uses > 1}
        texts = [[pl.Series(c.name, as_text(c.to_list()), pl.String) for c in f if c.name in mixed] for f in frames]
        return pl.concat(map(pl.DataFrame.with_columns, frames, texts), how="diagonal")
