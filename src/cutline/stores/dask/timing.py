"""Every piece's checked rows with their times, so that one more reading of the data serves every tally of windows."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from cutline.data.rows import Rows
from cutline.data.time.periods import Periods, Reading, Times, in_common, settle_period
from cutline.stores.dask.feed import Feed
from cutline.stores.dask.grouping import Amounts
from cutline.stores.dask.reading import Orders, in_parts, read_piece
from cutline.stores.dask.spill import Spilled, SpillFile
from cutline.stores.timed import Timed


class _Piece(NamedTuple):
    rows: Rows
    times: Times | None  # of a column that was not read with the rows


class Timing:
    def __init__(self, feed: Feed, orders: Orders, column: str | None, zone: str | None) -> None:
        # Naming the column as an amount makes a frame's pieces bring it along.
        orders = replace(orders, group=None, everyone=True, amounts={} if column is None else {"time": column})
        self._workers, self._file = feed.workers, feed.workers.spill_file()
        self._pieces = feed.map(partial(_set_aside, orders, column, zone, self._file), orders)
        if column is None and orders.period:
            self._period = orders.period
        else:
            self._period = settle_period(reduce(in_common, self._in_turn(_periods), None), column)

    def of(self, group: int | None, lacks_labels: bool) -> Timed:
        labelled, everyone = (partial(self._map_rows, group, each) for each in (False, True))
        return Timed(self._period, labelled, everyone if lacks_labels else None)

    def _map_rows(self, group: int | None, everyone: bool, function: Callable[[Rows], Any]) -> Iterator[Any]:
        for results in self._in_turn(partial(_map_piece, self._period.reading, group, everyone, function)):
            yield from results

    def _in_turn(self, function: Callable[[Any], Any]) -> Iterator[Any]:
        """With units or many windows a result is long, so only a few may wait at a time."""
        workers = self._workers
        for start in range(0, len(self._pieces), size := 4 * workers.threads):
            yield from workers.gather(workers.submit(function, self._pieces[start : start + size]), "Counting")


def _set_aside(
    orders: Orders, column: str | None, zone: str | None, file: SpillFile | None, number: int, piece: Any
) -> _Piece | Spilled:
    rows = read_piece(orders, number, piece)[0]
    times = None if column is None else rows.others.times(column, zone)
    held = _Piece(replace(rows, others=Amounts({}), group_names=(), keys={}, kept=None), times)
    return held if file is None else file.put(held)


def _loaded(held: _Piece | Spilled) -> _Piece:
    return held.load() if isinstance(held, Spilled) else held


def _periods(held: _Piece | Spilled) -> Periods:
    times = _loaded(held).times
    return None if times is None else times.periods()


def _map_piece(
    reading: Reading, group: int | None, everyone: bool, function: Callable[[Rows], Any], held: _Piece | Spilled
) -> list[Any]:
    rows, times = _loaded(held)
    rows = rows if times is None else replace(rows, times=times.read_as(reading))
    if group is not None:
        rows = rows.take(np.flatnonzero(rows.groups == group))
    if rows.has_label is not None and not everyone:
        rows = rows.take(np.flatnonzero(rows.has_label))
    return in_parts(function, rows)
