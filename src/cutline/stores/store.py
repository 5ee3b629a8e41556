"""Where blocks live. A store moves data to functions and computes no statistic itself."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol, TypeVar

from cutline.data.rows import Origin, Rows
from cutline.engine.ranking import Blocks
from cutline.stores.memory import MemoryStore
from cutline.stores.timed import Timed

Result = TypeVar("Result")


class Unsorted(Protocol):
    """Rows to make a pass over: a store's own, or a view of them."""

    origin: Origin
    group_names: tuple[Any, ...]

    def map_rows(self, function: Callable[[Rows], Result]) -> Iterable[Result]:
        """`function` of each part of the unsorted rows, in order. Group codes index `group_names` in every part."""


class Store(Blocks, Unsorted, Protocol):
    weighted: bool  # whether there are sampling weights
    counted: bool  # whether rows stand for several observations

    @property
    def scored(self) -> Store | None:
        """If only some rows have a label, all of them, as negatives."""

    def timed(self, column: Any, zone: str | None) -> Timed:
        """The unsorted rows with the times in `column` or, if that is None, with those that were read with them."""

    def carrying(self, amounts: Mapping[str, Any]) -> Store:
        """The same rows, with these measures too. Each is read by `Rows.others.numbers`."""

    def subset(self, group: int) -> Store:
        """The rows of one group."""

    def in_memory(self, purpose: str) -> MemoryStore:
        """This store, or an InputError that says that `purpose` (such as "Resampling") needs the rows in memory."""
