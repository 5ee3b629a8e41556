"""A store's unsorted rows, each with its time."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from cutline.data.rows import Rows
from cutline.data.time.periods import Period

MapRows = Callable[[Callable[[Rows], Any]], Iterable[Any]]  # as `Store.map_rows`


class Timed(NamedTuple):
    period: Period
    labelled: MapRows
    everyone: MapRows | None  # with the rows that were left out only for having no label; None if there are none
