"""Every piece's checked rows in order of group, so that one more reading of the data serves all the groups."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, NoReturn

import numpy as np

from cutline.data.checks import Findings
from cutline.data.rows import Rows
from cutline.engine.axis import Array
from cutline.engine.blocks import running_sum
from cutline.stores.dask.feed import Feed
from cutline.stores.dask.reading import Orders, Run, in_parts, read_piece, sort_run
from cutline.stores.dask.spill import Spilled, SpillFile
from cutline.stores.dask.workers import InPlace, Workers


class NotHeld(Exception):
    """A task asked for a column that was not set aside."""


@dataclass(slots=True)
class Amounts:
    """The other columns of a piece, as far as they were set aside."""

    columns: Mapping[str, Array]

    def numbers(self, column: Any, needed: Array | None = None) -> Array:
        if not isinstance(column, str) or column not in self.columns:
            raise NotHeld
        return self.columns[column]

    def times(self, column: Any, zone: str | None) -> NoReturn:
        raise NotHeld

    def details(self, positions: Array) -> NoReturn:
        raise NotHeld

    def same_table(self, other: object) -> bool:
        return False


class InOrder(NamedTuple):
    rows: Rows
    starts: Array  # of each group, and of what would follow the last
    has_keys: bool


class Grouped:
    def __init__(self, feed: Feed, orders: Orders) -> None:
        self.orders, self.file = orders, feed.workers.spill_file()
        self.workers: Workers = feed.workers
        self._pieces = feed.map(partial(_set_aside, orders, self.file), orders)
        if self.file is not None:  # for one group among many, sending a task would take longer than doing it
            self._pieces, self.workers = feed.workers.gather(self._pieces, "Grouping"), InPlace(feed.workers)

    def runs(self, orders: Orders, file: SpillFile | None) -> list[Any]:
        return self.workers.submit(partial(_sort_group, orders, file), self._pieces)

    def map_rows(self, group: int, function: Callable[[Rows], Any]) -> list[Any]:
        futures = self.workers.submit(partial(_map_group, group, function), self._pieces)
        return [result for results in self.workers.gather(futures, "Counting") for result in results]


class Groups:
    """Shared by the stores of one score, and read only once a group is asked for."""

    def __init__(self, feed: Feed, orders: Orders) -> None:
        self._feed, self._orders = feed, orders
        self._latest: Grouped | None = None
        self.timings: dict[tuple[str | None, str | None], Any] = {}  # the latest `Timing`, by its column and zone

    def carrying(self, amounts: Mapping[str, str]) -> Grouped:
        if self._latest is None or not amounts.items() <= self._latest.orders.amounts.items():
            self._latest = Grouped(self._feed, replace(self._orders, amounts=amounts))
        return self._latest


def _set_aside(orders: Orders, file: SpillFile | None, number: int, piece: Any) -> InOrder | Spilled:
    rows = read_piece(orders, number, piece)[0]
    assert rows.groups is not None
    order = rows.groups.argsort(kind="stable")
    amounts = Amounts({orders.amounts[measure]: own[order] for measure, own in rows.amounts(orders.amounts).items()})
    starts = running_sum(np.bincount(rows.groups, minlength=len(rows.group_names)))
    ordered = replace(replace(rows, groups=None, group_names=(), keys={}).take(order), others=amounts)
    held = InOrder(ordered, starts, bool(rows.keys))
    return held if file is None else file.put(held)


def _of_group(group: int, held: InOrder | Spilled) -> tuple[Rows, bool]:
    rows, starts, has_keys = held.load() if isinstance(held, Spilled) else held
    return rows.take(range(starts[group], starts[group + 1])), has_keys


def _sort_group(orders: Orders, file: SpillFile | None, held: InOrder | Spilled) -> Run:
    assert orders.group is not None
    return sort_run(orders, file, _of_group(orders.group, held)[0], Findings(), [], {})


def _map_group(group: int, function: Callable[[Rows], Any], held: InOrder | Spilled) -> list[Any]:
    rows, has_keys = _of_group(group, held)
    if has_keys:
        raise NotHeld
    return in_parts(function, rows)
