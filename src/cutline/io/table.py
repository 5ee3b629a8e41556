"""What every kind of table offers the reader."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cutline.data.columns.context import Context, position_place
from cutline.data.columns.vectors import is_missing
from cutline.errors import InputError, Notice
from cutline.io.tables.nesting import Path

if TYPE_CHECKING:
    import polars as pl

SAMPLE_ROWS = 1000

Head = dict[str, list[str]]


def column_names(headings: Iterable[object]) -> list[str]:
    """Tell blank and repeated headings apart by their position, so that neither is picked by accident."""
    names = [str(heading) for heading in headings]
    uses = Counter(names)
    return [
        name if name.strip() and uses[name] == 1 else f"{name} (column {number})".lstrip()
        for number, name in enumerate(names, 1)
    ]


def as_text(values: Iterable[Any]) -> list[str]:
    return ["" if not hasattr(value, "__len__") and is_missing(value) else str(value) for value in values]


class Table(ABC):
    """Named columns that can be loaded a few at a time, always with the same rows in the same order."""

    columns: list[str]
    source: str | None = None
    files: tuple[str, ...] = ()
    stored_bytes = 0  # of the files, or of a stream
    is_ordered = True  # whether the rows have an order of their own, by which an array can be matched to them
    paths: Mapping[str, Path] = {}  # the keys that lead to each column that is inside another
    is_packed = False  # whether few such bytes can hold any number of rows
    partition: Mapping[str, str | None] = {}  # what the folders above one of several files say about all its rows
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    markers: tuple[str, ...] = ()
    warnings: tuple[Notice, ...] = ()
    comma_locale = False
    index: Any = None  # a pandas frame's
    identity: Any = None  # the frame itself, or a tuple that is equal for the same files

    @abstractmethod
    def load(self, roles: Mapping[str, str]) -> dict[str, Any]:
        """Each named column as something array-like. Its role says whether categories or numbers are wanted."""

    @abstractmethod
    def sample(self) -> Head:
        """The first rows of every column, as text."""

    @abstractmethod
    def details(self, positions: NDArray[np.intp]) -> pl.DataFrame:
        """Every column of the rows at `positions`, which are distinct and ascending."""

    def first_cells(self, name: str) -> list[str]:
        """One column of the sample. A table that knows it for plain numbers may give none."""
        return self.sample()[name]

    def require_order(self, role: str) -> None:
        if not self.is_ordered:
            message = f"The data's rows come in no fixed order, so no array fits them. Give a column's name for {role}."
            raise InputError("array_out_of_core", message)

    def look_further(self) -> None:  # noqa: B027 - most tables know all their columns at once
        """Add to `columns` those that the first rows or the first file lack, which may take a pass over the data."""

    def place(self, position: int) -> str:
        """Where a person finds a row."""
        return position_place(position)

    def context(self, role: str, name: str | None) -> Context:
        return Context(role, name, self.place, self.markers, self.comma_locale)

    def same_as(self, other: Table) -> bool:
        if self.files and other.files:
            return bool(self.identity == other.identity and self.sheet == other.sheet)
        return self.identity is other.identity
