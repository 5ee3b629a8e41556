"""A store's unsorted rows, each with its time."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial, reduce
from typing import Any, NamedTuple

from cutline.data.rows import Rows
from cutline.data.time.periods import Period, Periods, Reading, in_common, settle_period

MapRows = Callable[[Callable[[Rows], Any]], Iterable[Any]]  # as `Store.map_rows`


class Timed(NamedTuple):
    period: Period
    labelled: MapRows
    everyone: MapRows | None  # with the rows that were left out only for having no label; None if there are none


def timed_by(column: str, zone: str | None, labelled: MapRows, everyone: MapRows | None) -> Timed:
    """For a column that was not read with the rows. One pass settles how to read it."""
    period = settle_period(reduce(in_common, (everyone or labelled)(partial(_periods, column, zone)), None), column)

    def with_times(rows: MapRows) -> MapRows:
        return lambda function: rows(partial(_timed, column, zone, period.reading, function))

    return Timed(period, with_times(labelled), everyone and with_times(everyone))


def _periods(column: str, zone: str | None, rows: Rows) -> Periods:
    return rows.others.times(column, zone).periods()


def _timed(column: str, zone: str | None, reading: Reading, function: Callable[[Rows], Any], rows: Rows) -> Any:
    return function(replace(rows, times=rows.others.times(column, zone).read_as(reading)))
