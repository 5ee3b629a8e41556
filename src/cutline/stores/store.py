"""Where blocks live. A store moves data to functions and computes no statistic itself."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol, TypeVar

from cutline.data.rows import Origin, Rows
from cutline.engine.ranking import Blocks
from cutline.stores.memory import MemoryStore

Result = TypeVar("Result")


class Store(Blocks, Protocol):
    origin: Origin
    weighted: bool  # whether there are sampling weights
    counted: bool  # whether rows stand for several observations
    group_names: tuple[Any, ...]

    @property
    def scored(self) -> Store | None:
        """If only some rows have a label, all of them, as negatives."""

    def map_rows(self, function: Callable[[Rows], Result]) -> Iterable[Result]:
        """`function` of each part of the unsorted rows, in order. Group codes index `group_names` in every part."""

    def carrying(self, amounts: Mapping[str, Any]) -> Store:
        """The same rows, with these measures too. Each is read by `Rows.others.numbers`."""

    def subset(self, group: int) -> Store:
        """The rows of one group."""

    def in_memory(self, purpose: str) -> MemoryStore:
        """This store, or an InputError that says that `purpose` (such as "Resampling") needs the rows in memory."""
