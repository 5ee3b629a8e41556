"""What a threshold did in each window of time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np

from cutline.engine.axis import Array
from cutline.errors import Notice
from cutline.inference.choosing.verdicts import Verdict
from cutline.inference.intervals.rates import Interval, Intervals, confidence
from cutline.result import Result

if TYPE_CHECKING:
    from cutline.inference.windows import WindowMatrices


@dataclass(frozen=True)
class Window(Result):
    """The cells hold the labelled rows, with any weights and prevalence. A metric that lacks its labels is NaN."""

    name: str
    start: datetime
    end: datetime  # the next window's start
    is_partial: bool  # it has whole days before the first row, or after the last
    is_late: bool  # too many of its labels are missing to measure it
    rows: int
    labelled: int
    tp: float
    fp: float
    fn: float
    tn: float
    precision: float
    recall: float
    flag_rate: float
    alerts: float
    metrics: dict[str, float]  # those above, and each that is judged
    intervals: dict[str, Interval]
    status: str  # "holds", "broken" or "inconclusive"; "empty"; or "unchecked" if nothing could be judged
    constraints: tuple[Verdict, ...]

    def to_dict(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name != "metrics"} | self.metrics
        own |= {"start": self.start.isoformat(), "end": self.end.isoformat()}
        own["intervals"] = {name: dict(vars(each)) for name, each in self.intervals.items()}
        return own | {"constraints": [dict(vars(each)) for each in self.constraints]}


@dataclass(frozen=True)
class Capacity(Result):
    """How often a day's alerts were over a limit on them, among the days that have rows."""

    limit: float
    days: int
    exceeded: int
    surely_exceeded: int  # by 95% bounds for all days together, where alerts are estimates
    busiest_day: str
    most_alerts: float
    is_estimate: bool
    is_shared: bool  # by all the groups that have a threshold of their own


@dataclass(frozen=True)
class Line(Result):
    """A level to draw across a metric's chart."""

    metric: str
    value: float
    kind: str  # "floor", "ceiling" or "recorded"


@dataclass(frozen=True, repr=False)
class Timeline(Result, Sequence[Window]):
    """Every window from the first row to the last, in order."""

    windows: tuple[Window, ...]
    column: str | None
    every: str
    time_zone: str | None  # None if the times have none, and are taken as written
    read_as: str
    lines: tuple[Line, ...]
    capacity: Capacity | None
    notes: tuple[Notice, ...]  # on what scale the alerts are, and what was done about missing labels
    _matrices: WindowMatrices
    part: str | None = None  # of a band, or of a threshold for each group or label
    clears: bool = False  # it is a band's second cut, so what it flags is flagged or reviewed

    @classmethod
    def like(cls, other: Timeline) -> Self:
        return cls(**{each.name: getattr(other, each.name) for each in fields(Timeline)})

    def __len__(self) -> int:
        return len(self.windows)

    def __iter__(self) -> Iterator[Window]:
        return iter(self.windows)

    @overload
    def __getitem__(self, index: int) -> Window: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Window]: ...
    def __getitem__(self, index: int | slice) -> Window | Sequence[Window]:
        return self.windows[index]

    @property
    def names(self) -> list[str]:
        return [window.name for window in self.windows]

    @property
    def first_broken(self) -> Window | None:
        return next((window for window in self.windows if window.status == "broken"), None)

    def metric(self, name: str) -> Array:
        """Any metric or cell, or "alerts", for each window."""
        if name in ("tp", "fp", "fn", "tn", "alerts"):
            return np.array([getattr(window, name) for window in self.windows])
        return self._matrices.metric(name)

    def interval(self, name: str, level: float = 0.95) -> Intervals:
        return intervals_of(self._matrices, name, level)

    def to_dict(self) -> dict[str, Any]:
        first = self.first_broken
        time = {name: getattr(self, name) for name in ("part", "clears", "column", "every", "time_zone", "read_as")} | {
            "first_broken": first and first.name,
            "lines": [line.to_dict() for line in self.lines],
            "capacity": self.capacity and self.capacity.to_dict(),
            "notes": list(self.notes),
        }
        return {"time": time, "windows": [window.to_dict() for window in self.windows]}


def first_to_break(parts: Iterable[Timeline]) -> list[Timeline]:
    return sorted(parts, key=lambda each: (0, each.first_broken.name) if each.first_broken else (1, ""))


def intervals_of(matrices: WindowMatrices, name: str, level: float = 0.95) -> Intervals:
    if name != "alerts":
        return matrices.interval(name, level)
    low, high = matrices.alert_bounds((1 - confidence(level)) / 2)
    return Intervals(low, high, "gamma")
