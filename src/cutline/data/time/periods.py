"""How a column of times is read, and the period that it covers.

A time is held as the seconds since 1970 on the wall clock of the zone in which days are counted. Each run of rows
offers every reading that fits it, and exactly one must fit them all.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cutline.errors import InputError
from cutline.wording import subject

Seconds = NDArray[np.int64]

DAY = 86_400
DATES = "dates"
AS_ISO = "Write the times as 2024-01-31 or 2024-01-31T09:30:00Z."


class Reading(NamedTuple):
    form: str
    zone: str | None = None  # None if the times have none, and are taken as written


@dataclass(frozen=True)
class Period:
    reading: Reading
    first: int
    last: int
    days: tuple[int, ...]  # those that have rows, counted from 1970
    has_hours: bool

    def joined(self, other: Period) -> Period:
        ends, days = (min(self.first, other.first), max(self.last, other.last)), sorted({*self.days, *other.days})
        return Period(self.reading, *ends, tuple(days), self.has_hours or other.has_hours)


Periods = Mapping[Reading, Period] | None  # None if no row has a time, which rules nothing out


class Times(NamedTuple):
    absent: NDArray[np.bool_]
    seconds: dict[Reading, Seconds]

    def periods(self) -> Periods:
        if self.absent.all():
            return None
        present = ~self.absent if self.absent.any() else slice(None)
        return {reading: _period(reading, seconds[present]) for reading, seconds in self.seconds.items()}

    def only(self, rows: NDArray[Any] | slice | None) -> Times:
        if rows is None:
            return self
        return Times(self.absent[rows], {reading: seconds[rows] for reading, seconds in self.seconds.items()})

    def read_as(self, reading: Reading) -> Seconds:
        return np.zeros(len(self.absent), np.int64) if self.absent.all() else self.seconds[reading]


def _period(reading: Reading, seconds: Seconds) -> Period:
    days, first = seconds // DAY, int(seconds.min())
    filled = np.flatnonzero(np.bincount(days - first // DAY)) + first // DAY
    return Period(reading, first, int(seconds.max()), tuple(filled.tolist()), bool((days * DAY != seconds).any()))


def in_common(one: Periods, other: Periods) -> Periods:
    if one is None or other is None:
        return other if one is None else one
    return {reading: period.joined(other[reading]) for reading, period in one.items() if reading in other}


def settle_period(periods: Periods, column: str | None) -> Period:
    lead = subject("time", column)
    if periods is None:
        raise InputError("unclear_time", f"{lead} is empty. Name another as `time`.")
    if len(periods) > 1:
        forms = " or as ".join(reading.form for reading in periods)
        raise InputError("unclear_time", f"{lead} could be read as {forms}, and no row says which. {AS_ISO}")
    if not periods:
        raise InputError("unclear_time", f"{lead} changes its form or its time zone part of the way through. {AS_ISO}")
    return next(iter(periods.values()))
