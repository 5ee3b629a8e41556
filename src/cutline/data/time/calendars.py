"""Windows of time, cut by the wall clock. So a day is 23 or 25 hours long when the clocks change."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from cutline.data.time.periods import DAY, Period, Seconds
from cutline.errors import BLANK, InputError
from cutline.wording import quote

MOST_WINDOWS = 10_000
USUAL_WINDOWS = 40
SECONDS = {"minute": 60, "hour": 3600, "day": DAY, "week": 7 * DAY}
MONTHS = {"month": 1, "quarter": 3, "year": 12}
SPELLINGS = {"min": "minute", "h": "hour", "d": "day", "w": "week", "mo": "month", "q": "quarter", "y": "year"}
SPELLINGS |= {"daily": "day"} | {unit + end: unit for unit in SECONDS | MONTHS for end in ("", "s", "ly")}


class Every(NamedTuple):
    number: int
    unit: str

    def __str__(self) -> str:
        return self.unit if self.number == 1 else f"{self.number} {self.unit}s"

    @property
    def is_within_a_day(self) -> bool:
        return self.number * SECONDS.get(self.unit, DAY) < DAY


def read_every(text: Any) -> Every:
    found = re.fullmatch(r"([1-9][0-9]{0,3})? ?([a-z]+)", text.strip().lower()) if isinstance(text, str) else None
    if found is None or found[2] not in SPELLINGS:
        message = f"`every` is hour, day, week, month, quarter or year, or as in 15min, 6h or 2w, but is {quote(text)}."
        raise InputError("bad_option", message)
    every = Every(int(found[1] or 1), SPELLINGS[found[2]])
    if (length := every.number * SECONDS.get(every.unit, DAY)) % DAY and DAY % length:
        message = f"Windows of {every} would start at another time each day. Give an `every` that divides 24 hours."
        raise InputError("bad_option", message)
    return every


@dataclass(frozen=True)
class Calendar:
    """Window `i` runs from `edges[i]` up to `edges[i + 1]`. Those between the first row and the last may be empty."""

    period: Period
    every: Every
    edges: Seconds

    @classmethod
    def of(cls, period: Period, every: str | None) -> Calendar:
        """With no `every`, the finest usual one that gives few enough windows to read."""
        usual = [Every(1, unit) for unit in ("hour", "day", "week", "month", "year")][not period.has_hours :]
        fitting = next((each for each in usual if len(_starts(period, each)) <= USUAL_WINDOWS), usual[-1])
        chosen = fitting if every is None else read_every(every)
        if chosen.is_within_a_day and not period.has_hours:
            message = f"The times are whole days, so they cannot be cut every {chosen}. Give a day or more as `every`."
            raise InputError("conflicting_options", message, {"every": BLANK})
        if (count := len(_starts(period, chosen))) > MOST_WINDOWS:
            first, last = (_moment(end).date() for end in (period.first, period.last))
            raise InputError(
                "too_many_windows",
                f"The times run from {first} to {last}, which makes {count:,} windows, and the most is "
                f"{MOST_WINDOWS:,}. Give a longer `every`, or correct any stray date.",
                {"every": BLANK},
            )
        return cls.cut(period, chosen)

    @classmethod
    def cut(cls, period: Period, every: Every) -> Calendar:
        starts = _starts(period, every)
        edges = np.arange(starts.start, starts[-1] + starts.step + 1, starts.step)
        if every.unit in MONTHS:
            edges = edges.astype("datetime64[M]").astype("datetime64[s]").view(np.int64)
        elif every.is_within_a_day and period.reading.zone:  # the hour that the clocks skip is no window
            moments = [_moment(edge).replace(tzinfo=ZoneInfo(period.reading.zone)) for edge in edges.tolist()]
            skipped = np.array([moment.timestamp() > moment.replace(fold=1).timestamp() for moment in moments])
            edges = edges[~skipped | (starts.step > 3600) | (edges == edges[0]) | (edges == edges[-1])]
        return cls(period, every, np.minimum(edges, int(datetime(9999, 12, 31, tzinfo=UTC).timestamp())))

    def __len__(self) -> int:
        return len(self.edges) - 1

    def locate(self, seconds: Seconds) -> NDArray[np.intp]:
        step, windows = self._steps
        return windows[(seconds - self.edges[0]) // step]

    @cached_property
    def _steps(self) -> tuple[int, NDArray[np.intp]]:
        """A length that divides every window, and the window of each such step, which saves a search for each row."""
        step = int(np.gcd.reduce(lengths := np.diff(self.edges)))
        return step, np.arange(len(self)).repeat(lengths // step)

    @property
    def days_with_rows(self) -> NDArray[np.intp]:
        return np.diff(np.searchsorted(np.array(self.period.days) * DAY, self.edges))

    @property
    def is_partial(self) -> NDArray[np.bool_]:
        """Whether a window has whole days before the first row or after the last."""
        days = self.period.days
        return (self.edges[:-1] < days[0] * DAY) | (self.edges[1:] > (days[-1] + 1) * DAY)

    def moments(self) -> list[datetime]:
        zone = self.period.reading.zone
        return [_moment(edge).replace(tzinfo=ZoneInfo(zone) if zone else None) for edge in self.edges.tolist()]

    def names(self) -> list[str]:
        length = 16 if self.every.is_within_a_day else {"year": 4, "quarter": 7, "month": 7}.get(self.every.unit, 10)
        return [_moment(edge).isoformat(" ")[:length] for edge in self.edges[:-1].tolist()]


def _moment(seconds: int) -> datetime:
    return datetime(1970, 1, 1) + timedelta(seconds=seconds)


def _starts(period: Period, every: Every) -> range:
    """In months or in seconds. A week starts on a Monday."""
    if every.unit in MONTHS:
        first, last = np.array([period.first, period.last], "datetime64[s]").astype("datetime64[M]").view(np.int64)
        step = every.number * MONTHS[every.unit]
        return range(first - first % (MONTHS[every.unit] if 12 % step else step), last + 1, step)
    step = every.number * SECONDS[every.unit]
    since_monday = period.first + 3 * DAY
    into_window = since_monday % (SECONDS["week"] if every.unit == "week" else min(step, DAY))
    return range(period.first - into_window, period.last + 1, step)
