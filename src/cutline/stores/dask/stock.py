"""Every piece's checked rows, set aside in order of group, so that no pass over them reads the data again."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Any, NamedTuple, NoReturn

import numpy as np
from dask.sizeof import sizeof

from cutline.data.rows import Origin, Rows
from cutline.data.schema import Schema
from cutline.data.sifting import Loaded, sift
from cutline.data.strata import Strata
from cutline.data.time.periods import Period, Periods, Times, in_common, settle_period
from cutline.data.units import Census
from cutline.engine.axis import Array
from cutline.engine.blocks import running_sum
from cutline.io.others import Others
from cutline.io.reading import among_unlabelled, as_rows
from cutline.io.table import Table
from cutline.progress import track
from cutline.stores.dask.feed import Feed
from cutline.stores.dask.reading import Survey, open_piece
from cutline.stores.dask.spill import Local, SpillFile, hold, loaded
from cutline.stores.dask.workers import InPlace, Workers, call
from cutline.threads import run_all

ROWS_AT_ONCE = 1 << 18
MANY_GROUPS = 1000

Time = tuple[str, str | None]  # a column that was not read with the rest, and its zone


@dataclass(frozen=True, slots=True)
class Orders:
    """How a piece becomes rows, which is known only once all have been surveyed."""

    schema: Schema
    score_type: np.dtype[Any]
    groups: tuple[Any, ...] | Local  # their names, of which no task of this process needs a copy
    units: tuple[str | None, Census] | None  # their column
    period: Period | None
    strata: Strata | None
    amounts: Mapping[str, str] = field(default_factory=dict)
    time: Time | None = None

    @property
    def group_names(self) -> tuple[Any, ...]:
        return self.groups.value if isinstance(self.groups, Local) else self.groups


@dataclass(slots=True)
class Amounts:
    """The other columns of a piece, as far as they were set aside."""

    columns: Mapping[str, Array]

    def numbers(self, column: Any, needed: Array | None = None) -> Array:
        return self.columns[column]

    def times(self, column: Any, zone: str | None) -> NoReturn:
        raise NotImplementedError

    def details(self, positions: Array) -> NoReturn:
        raise NotImplementedError

    def same_table(self, other: object) -> bool:
        return False


class _Stocked(NamedTuple):
    rows: Rows  # with times, also those that lack only a label
    starts: Array  # of each group, and of what would follow the last
    times: Times | None  # from `Orders.time`


@sizeof.register(Rows)  # type: ignore[no-untyped-call, untyped-decorator]
def _bytes_in(rows: Rows) -> int:
    columns = [getattr(rows, name) for name in Rows.__slots__] + [*getattr(rows.others, "columns", {}).values()]
    return sum(column.nbytes for column in columns if isinstance(column, np.ndarray))


class Stock:
    """It is made from the columns that a `survey` kept, or else by reading the data."""

    def __init__(self, feed: Feed, orders: Orders, survey: Survey | None = None) -> None:
        workers = self._workers = feed.workers
        self.orders, self.file = orders, workers.spill_file()
        if survey:
            self._pieces = workers.submit(partial(call, _from_kept, orders, self.file), survey.contents())
        else:
            more = [*orders.amounts.values(), *(orders.time or ())[:1]]
            self._pieces = feed.map(partial(_from_source, orders, self.file), orders.schema, more)
        periods = workers.gather(workers.submit(_periods, self._pieces), "Reading")
        self.period = settle_period(reduce(in_common, periods, None), orders.time[0]) if orders.time else orders.period
        if self.file is not None:
            self._pieces = workers.gather(self._pieces, "Reading")

    def workers_for(self, group: int | None) -> Workers:
        """For one group among many, sending a task within this process would take longer than doing it."""
        return self._workers if group is None or self.file is None else InPlace(self._workers)

    def submit(self, function: Callable[[Rows], Any], group: int | None) -> list[Any]:
        """Futures of `function` of each piece's labelled rows."""
        return self.workers_for(group).submit(partial(_view, function, self.orders, None, group, False), self._pieces)

    def map_rows(self, group: int | None, everyone: bool, function: Callable[[Rows], Any]) -> Iterator[Any]:
        """With units, or many groups or windows, a result is long. So only a few may wait at a time."""
        task = partial(_view, partial(_in_parts, function), self.orders, self.period, group, everyone)
        workers, pieces = self._workers, self._pieces
        if self.file is not None:
            for piece in track(pieces, "Counting", len(pieces)):
                yield from task(piece)
            return
        is_long = len(self.orders.group_names) > MANY_GROUPS
        for start in range(0, len(pieces), size := workers.threads * (1 if is_long else 4)):
            for results in workers.gather(workers.submit(task, pieces[start : start + size]), "Counting"):
                yield from results


class Stocks:
    """The one stock that the stores of a score share. It is made anew when a column is asked for that it lacks."""

    def __init__(self, feed: Feed, orders: Orders, survey: Survey) -> None:
        self.feed, self.orders = feed, orders
        self._latest = Stock(feed, orders, survey) if survey.kept else None

    def having(self, amounts: Mapping[str, str], time: Time | None = None) -> Stock:
        held = self._latest.orders if self._latest else self.orders
        wanted = held.amounts if amounts.items() <= held.amounts.items() else amounts
        if self._latest is None or wanted is not held.amounts or time not in (None, held.time):
            self._latest = Stock(self.feed, replace(held, amounts=wanted, time=time or held.time))
        return self._latest

    def timed(self, amounts: Mapping[str, str], time: Time | None) -> Stock:
        """With no `time`, the times are those that were read at first."""
        if time is None and self._latest and self._latest.orders.time:
            self._latest = None
        return self.having(amounts, time)


def _from_kept(orders: Orders, file: SpillFile | None, content: Any) -> Any:
    return hold(_stocked(orders, None, loaded(content)), file)


def _from_source(orders: Orders, file: SpillFile | None, number: int, piece: Any) -> Any:
    return hold(_stocked(orders, *open_piece(orders.schema, number, piece)), file)


def _stocked(orders: Orders, table: Table | None, columns: Loaded) -> _Stocked:
    schema, units = orders.schema, orders.units
    sifted = labelled = sift(columns._replace(ids={units[0]: columns.ids[units[0]]} if units else {}), schema)
    if labelled.with_unlabelled and (orders.period or orders.time):
        sifted = labelled.with_unlabelled()._replace(findings=labelled.findings)
    others = Others(table, sifted.findings.total, sifted.kept, schema.markers)
    rows = as_rows(sifted, Origin(schema, period=orders.period), others, orders.group_names)
    if sifted is not labelled:
        rows = among_unlabelled(rows, sifted, labelled)
    rows.scores = rows.scores.astype(orders.score_type, copy=False)  # a piece of text may hold only whole numbers
    rows.units = units[1].codes(sifted.ids[units[0]]) if units else None
    amounts, times = rows.amounts(orders.amounts), others.times(*orders.time) if orders.time else None
    order: Any = slice(None) if rows.groups is None else rows.groups.argsort(kind="stable")
    starts = running_sum(np.bincount([] if rows.groups is None else rows.groups, minlength=len(rows.group_names)))
    in_order = Amounts({orders.amounts[measure]: own[order] for measure, own in amounts.items()})
    rows = replace(rows.take(order), others=in_order, origin=Origin(schema), group_names=())
    return _Stocked(rows, starts, times and times.only(order))


def _periods(held: Any) -> Periods:
    times: Times | None = loaded(held).times
    return None if times is None else times.periods()


def _view(
    function: Callable[[Rows], Any], orders: Orders, period: Period | None, group: int | None, everyone: bool, held: Any
) -> Any:
    rows, starts, times = loaded(held)
    rows = replace(rows, times=times.read_as(period.reading) if times and period else rows.times)
    if group is None:
        rows.group_names = orders.group_names
    else:
        rows = replace(rows, groups=None).take(range(starts[group], starts[group + 1]))
    if rows.has_label is not None and not everyone:
        rows = rows.take(np.flatnonzero(rows.has_label))
    if orders.strata and not everyone:
        rows.weights = orders.strata.weigh(rows.scores, rows.weights)
    return function(rows)


def _in_parts(function: Callable[[Rows], Any], rows: Rows) -> list[Any]:
    every, step = range(len(rows.scores)), max(ROWS_AT_ONCE, 16 * len(rows.group_names))
    return run_all(lambda start: function(rows.take(every[start : start + step])), every[::step])
