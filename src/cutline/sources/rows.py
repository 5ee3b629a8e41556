"""What a caller asks to read, and the checked columns that come back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import polars as pl


@dataclass(slots=True)
class Request:
    """The data options of `evaluate`. With `data`, a column is given by name; without it, as an array."""

    label: Any = None
    score: Any = None
    data: Any = None
    positive: Any = None
    negative: Any = None
    one_vs_rest: bool = False
    weights: Any = None
    counts: Any = None
    by: Any = None
    drop_missing: bool = False
    sheet: str | int | None = None
    missing: Sequence[str] = ()
    # For `check`: with no such label column, or one that is still empty, read the scores alone.
    label_optional: bool = False


@dataclass(slots=True)
class Origin:
    """Where rows came from and how they were read: what every output says about the data."""

    positive: str
    negative: str | None = None  # None when no negative label was seen or given, or with one_vs_rest
    source: str | None = None  # the path or pattern as typed; None for frames and arrays
    files: tuple[str, ...] = ()  # every file that was read, so that no output overwrites one
    label: str | None = None  # column names, where the data has them
    score: str | None = None
    weights: str | None = None
    counts: str | None = None
    by: str | None = None
    labelled: bool = True
    dropped_missing: int = 0
    dropped_other_labels: int = 0
    warnings: tuple[str, ...] = ()


class OtherColumns(Protocol):
    """The rest of the table, read on demand and aligned with the rows that were kept."""

    def numbers(self, column: Any) -> NDArray[np.float64]:
        """A finite numeric column, such as an amount: by name, or as an array with a value per original row."""

    def details(self, positions: NDArray[np.intp]) -> pl.DataFrame:
        """Every column of the kept rows at `positions`, in that order."""

    def same_table(self, other: object) -> bool:
        """Whether `other` reads from the same frame or the same files."""


@dataclass(slots=True)
class Rows:
    """Checked columns of equal length, in the data's own order. Rows with zero weight or count are gone.

    The arrays may be views of the caller's data, so nothing writes to them.
    """

    is_positive: NDArray[np.bool_]
    scores: NDArray[Any]  # finite, in native byte order, and in their own integer or float type
    origin: Origin
    others: OtherColumns
    weights: NDArray[np.float64] | None = None
    counts: NDArray[np.int64] | None = None
    groups: NDArray[np.unsignedinteger[Any]] | None = None  # positions in `group_names`, in the smallest type
    group_names: tuple[Any, ...] = ()  # the column's own values, sorted
    kept: NDArray[np.bool_] | None = None  # which of the original rows these are; None when all

    def same_rows(self, other: Rows) -> bool:
        """Whether both are columns of the same rows, so that a comparison is paired. Bare arrays never are."""
        if not self.others.same_table(other.others) or self.origin.label != other.origin.label:
            return False
        if self.kept is None or other.kept is None:
            return self.kept is other.kept and np.array_equal(self.is_positive, other.is_positive)
        return np.array_equal(self.kept, other.kept) and np.array_equal(self.is_positive, other.is_positive)
