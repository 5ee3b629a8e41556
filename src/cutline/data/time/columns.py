"""A column of times: typed, text, or numbers."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from cutline.data.columns.context import Context
from cutline.data.columns.numbers import Numbers, as_numbers
from cutline.data.columns.vectors import as_vector, is_a, is_missing, is_pandas, unwrap
from cutline.data.time.periods import AS_ISO, DATES, DAY, Reading, Seconds, Times
from cutline.errors import InputError
from cutline.threads import refuse_fork
from cutline.wording import quote, subject

EXCEL_1970 = 25_569
EPOCH_FIRST, EPOCH_LAST = 315_532_800, 4_102_444_800  # 1980 to 2100, in which no unit passes for another
CALENDAR_YEARS = -62_135_424_000, 253_370_764_800  # Python's, less a margin for the last window


def as_times(values: Any, context: Context, zone: str | None) -> Times:
    """Times that have a zone are put on the clocks of `zone`, or else stay on their own, or else on UTC's."""
    if zone is not None and not _is_named(zone):
        message = f"There is no `time_zone` {quote(zone)}. Give one by its name, as in Europe/Paris or UTC."
        raise InputError("bad_option", message)
    absent, readings = _read(unwrap(values), context)
    found = {}
    for (form, own), seconds in readings.items():
        if own is None and zone is not None:
            lead = subject("time", context.name)
            raise InputError("conflicting_options", f"{lead} has no zone to convert from. Leave out `time_zone`.")
        found[Reading(form, zone or own)] = _on_the_wall(seconds, zone or own)
    return Times(absent, found)


def _is_named(zone: Any) -> bool:
    with suppress(KeyError, ValueError, OSError, TypeError):
        return bool(ZoneInfo(zone))
    return False


def _on_the_wall(seconds: Seconds, zone: str | None) -> Seconds:
    if zone in (None, "UTC"):
        return seconds
    import polars as pl

    refuse_fork()
    moments = pl.Series(seconds * 1000).cast(pl.Datetime("ms", "UTC"))
    return moments.dt.convert_time_zone(zone).dt.replace_time_zone(None).to_physical().to_numpy() // 1000


def _read(values: Any, context: Context) -> Times:
    if is_a(values, "polars", "Series"):
        if values.dtype.is_numeric():
            return _from_numbers(as_numbers(values, context), context)
        if str(values.dtype).startswith("Date"):
            return _from_typed(values.to_numpy(), getattr(values.dtype, "time_zone", None))
        if values.dtype.is_nested() or values.dtype.is_object() or values.dtype.is_temporal():
            values = [None if value is None else str(value) for value in values]
        return _from_texts(values, context)
    if is_pandas(values) and values.dtype.kind == "M":
        index = sys.modules["pandas"].DatetimeIndex(values)
        return _from_typed((index.tz_convert(None) if index.tz else index).to_numpy(), index.tz and str(index.tz))
    array = as_vector(values, "time")
    if array.dtype.kind == "M":
        return _from_typed(array, None)
    if array.dtype.kind in "iuf":
        return _from_numbers(as_numbers(array, context), context)
    cells = array.astype(str).tolist() if array.dtype.kind in "Sm" else array.tolist()
    return _from_texts([None if is_missing(cell) else str(cell) for cell in cells], context)


def _from_typed(moments: NDArray[np.datetime64], zone: str | None) -> Times:
    seconds = moments.astype("datetime64[s]").view(np.int64)
    absent = (seconds < CALENDAR_YEARS[0]) | (seconds >= CALENDAR_YEARS[1])
    named = zone and (zone if _is_named(zone) else "UTC")
    return Times(absent, {Reading(DATES, named): np.where(absent, 0, seconds)})


def _from_texts(cells: Any, context: Context) -> Times:
    from cutline.data.time.texts import parse_times

    refuse_fork()
    found = parse_times(cells, context)
    return found if isinstance(found, Times) else _from_numbers(as_numbers(found, context), context)


class _Scale(NamedTuple):
    """One way in which a number can be a time, and the numbers that are taken for it."""

    reading: Reading
    low: float
    high: float
    convert: Callable[[NDArray[Any]], tuple[Seconds, Any]]  # to seconds, and which of them are valid


def _epoch(per_second: int, values: NDArray[Any]) -> tuple[Seconds, Any]:
    return (values // per_second).astype(np.int64), True


def _excel(values: NDArray[Any]) -> tuple[Seconds, Any]:
    return np.rint((values.astype(np.float64) - EXCEL_1970) * DAY).astype(np.int64), True


def _digits(clock_digits: int, values: NDArray[Any]) -> tuple[Seconds, Any]:
    whole = values.astype(np.int64)
    digits = whole * 10 ** (6 - clock_digits)
    month, day, hour, minute, second = (digits // 10**at % 100 for at in (8, 6, 4, 2, 0))
    months = ((digits // 10**10 - 1970) * 12 + month - 1).view("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1)
    valid = (whole == values) & (month > 0) & (month < 13) & (days.astype("datetime64[M]") == months)
    valid &= (hour < 24) & (minute < 60) & (second < 60)
    return days.view(np.int64) * DAY + hour * 3600 + minute * 60 + second, valid


_SCALES = (
    _Scale(Reading("Excel's serial days"), 32_874, 73_051, _excel),  # 1990 to 2100
    *(
        _Scale(Reading(f"{unit}seconds since 1970", "UTC"), EPOCH_FIRST * per, EPOCH_LAST * per, partial(_epoch, per))
        for unit, per in (("", 1), ("milli", 10**3), ("micro", 10**6), ("nano", 10**9))
    ),
    *(
        _Scale(Reading("YYYYMMDDhhmmss"[: 8 + n]), 1950 * 10 ** (4 + n), 2100 * 10 ** (4 + n), partial(_digits, n))
        for n in (0, 2, 4, 6)
    ),
)


def _from_numbers(numbers: Numbers, context: Context) -> Times:
    values = numbers.values.astype(np.float64 if numbers.values.dtype.kind == "f" else np.int64, copy=False)
    absent = (values != values) | (False if numbers.absent is None else numbers.absent)
    if absent.all():
        return Times(absent, {})
    first = odd = int(absent.argmin())
    values, found = np.where(absent, values[first], values), {}
    for scale in (scale for scale in _SCALES if scale.low <= values[first] < scale.high):
        inside = (scale.low <= values) & (values < scale.high)
        seconds, valid = scale.convert(np.where(inside, values, values[first]))
        if (inside := inside & valid).all():
            found[scale.reading] = seconds
        odd = max(odd, int(inside.argmin()))
    if found:
        return Times(absent, found)
    fault = "is no date" if odd == first else f"is not a time of the same kind as {values[first]:.15g}"
    raise InputError(
        "not_a_time",
        f"{subject('time', context.name)} has {values[odd]:.15g} at {context.place(odd)}, which {fault}. A number can "
        f"be seconds to nanoseconds since 1970, an Excel date, or digits as in 20240131. {AS_ISO} If it marks a "
        "missing value, name it with `missing`.",
    )
