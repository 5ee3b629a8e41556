"""What every kind of table offers the reader."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import polars as pl

SAMPLE_ROWS = 1000


def position_place(position: int) -> str:
    return f"position {position:,}"


class Table(ABC):
    """Named columns that can be loaded a few at a time, always with the same rows in the same order."""

    columns: list[str]
    source: str | None = None
    files: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    repeated: frozenset[str] = frozenset()  # names that head more than one column
    comma_locale = False
    warnings: tuple[str, ...] = ()

    @abstractmethod
    def load(self, names: Collection[str], categorical: Collection[str] = ()) -> dict[str, Any]:
        """Each column as something array-like. Those in `categorical` hold labels or groups, the rest numbers."""

    @abstractmethod
    def sample(self) -> pl.DataFrame:
        """The first rows of every column, as text."""

    @abstractmethod
    def details(self, positions: NDArray[np.intp]) -> pl.DataFrame:
        """Every column of the rows at `positions`, which are distinct and ascending."""

    @abstractmethod
    def same_as(self, other: Table) -> bool:
        """Whether both hold the same rows."""

    def place(self, position: int) -> str:
        """Where a person finds a row."""
        return position_place(position)
