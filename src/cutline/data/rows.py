"""Checked columns, and where they came from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from cutline.data.columns.categories import Categories
from cutline.data.schema import Schema
from cutline.data.strata import Blind
from cutline.data.time.periods import Period, Seconds, Times
from cutline.data.units import Units
from cutline.errors import InputError, Notice
from cutline.wording import counted

if TYPE_CHECKING:
    import polars as pl

OF_NEGATIVES = "negatives' "  # begins the name of a measure that is summed over negatives

OPEN_FILE = "the input"  # what bytes and streams are called


@dataclass(slots=True)
class Origin:
    """Where rows came from and how they were read: what every output says about the data."""

    schema: Schema  # with each column under the data's own name, or None if it came as an array
    positive: str = ""
    negative: str | None = None  # None when no negative label was seen or given, or with one_vs_rest
    source: str | None = None  # the path or pattern as typed; None for frames and arrays
    files: tuple[str, ...] = ()  # every file that was read, so that no output overwrites one
    paths: tuple[str, ...] = ()  # as they were given, if as a list
    arrays: tuple[str, ...] = ()  # the roles whose columns came as arrays
    nested: Mapping[str, tuple[str | int, ...]] = field(default_factory=dict)  # the steps to a column inside another
    spellings: dict[Any, list[Any]] = field(default_factory=dict)  # of each group that the data writes in other ways
    labelled: bool = True
    predicted_classes: tuple[str | None, str | None] | None = None  # positive, negative: as `predicted` spells them
    units: Units | None = None
    repeats: float = 1.0
    blind: Blind | None = None  # with `partly_labelled`
    period: Period | None = None  # with `time`
    awaited: int = 0  # rows that a check over time set aside, as their labels have not arrived
    dropped_missing: int = 0
    dropped_other_labels: int = 0
    warnings: tuple[Notice, ...] = ()

    @property
    def label(self) -> str | None:
        return self.schema.name_of("label")

    @property
    def score(self) -> str | None:
        return self.schema.name_of("score")

    @property
    def left_out(self) -> list[str]:
        """Which rows no figure includes."""
        reasons = ((self.dropped_missing, "a missing value"), (self.dropped_other_labels, "another label"))
        return [f"{counted(rows, 'row')} with {reason}" for rows, reason in reasons if rows]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class OtherColumns(Protocol):
    """The rest of the table, read on demand and aligned with the rows that were kept."""

    def numbers(self, column: Any, needed: NDArray[Any] | None = None) -> NDArray[np.float64]:
        """A finite numeric column, such as an amount: by name, or as an array with a value per original row.

        Given the positions of the rows that are `needed`, any other may be blank, and is then zero.
        """

    def times(self, column: Any, zone: str | None) -> Times:
        """A column of times, none of them missing, given in the same way."""

    def details(self, positions: NDArray[np.intp]) -> pl.DataFrame | NDArray[np.intp]:
        """Every column of the kept rows at `positions`, in that order. With no table, their places in the arrays."""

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
    keys: Mapping[str, Categories] = field(default_factory=dict)  # each further role of the kind "keys"
    units: NDArray[np.uint16] | None = None  # each row's unit, or its bundle of units
    scored: Rows | None = None  # if only some have a label, all rows, as negatives
    times: Seconds | None = None
    everyone: Rows | None = None  # these, and the rows that were left out only for having no label
    has_label: NDArray[np.bool_] | None = None  # in `everyone`

    def same_rows(self, other: Rows) -> bool:
        """Whether both are columns of the same rows, so that a comparison is paired. Bare arrays never are."""
        classes = [(rows.origin.label, rows.origin.positive, len(rows.scores)) for rows in (self, other)]
        same_kept = np.array_equal(self.kept, other.kept)  # type: ignore[arg-type]
        return self.others.same_table(other.others) and classes[0] == classes[1] and same_kept

    def amounts(self, columns: Mapping[str, Any]) -> dict[str, NDArray[np.float64]]:
        """The column of each measure. A measure prices one class, so the other's rows need no value."""
        negative = ~self.is_positive if self.has_label is None else self.has_label & ~self.is_positive
        return {
            m: self.others.numbers(column, np.flatnonzero(negative if m.startswith(OF_NEGATIVES) else self.is_positive))
            for m, column in columns.items()
        }

    def take(self, positions: NDArray[Any] | range) -> Rows:
        """The rows at `positions`, as views when those are a range."""
        index = _index(positions)
        return Rows(
            self.is_positive[index],
            self.scores[index],
            self.origin,
            _Taken(self.others, positions),
            weights=None if self.weights is None else self.weights[index],
            counts=None if self.counts is None else self.counts[index],
            groups=None if self.groups is None else self.groups[index],
            group_names=self.group_names,
            keys={role: Categories(codes[index], values) for role, (codes, values) in self.keys.items()},
            units=None if self.units is None else self.units[index],
            times=None if self.times is None else self.times[index],
            has_label=None if self.has_label is None else self.has_label[index],
        )


@dataclass(slots=True)
class _Taken:
    """The other columns of some of the rows."""

    whole: OtherColumns
    positions: NDArray[Any] | range

    def numbers(self, column: Any, needed: NDArray[Any] | None = None) -> NDArray[Any]:
        return self.whole.numbers(column, None if needed is None else self._in_whole(needed))[_index(self.positions)]

    def times(self, column: Any, zone: str | None) -> Times:
        return self.whole.times(column, zone).only(_index(self.positions))

    def details(self, positions: NDArray[Any]) -> pl.DataFrame | NDArray[np.intp]:
        return self.whole.details(self._in_whole(positions))

    def _in_whole(self, positions: NDArray[Any]) -> NDArray[Any]:
        chosen = self.positions
        return positions + chosen.start if isinstance(chosen, range) else chosen[positions]

    def same_table(self, other: object) -> bool:
        return (
            isinstance(other, _Taken)
            and self.whole.same_table(other.whole)
            and np.array_equal(self.positions, other.positions)
        )


def _index(positions: NDArray[Any] | range) -> NDArray[Any] | slice:
    return slice(positions.start, positions.stop) if isinstance(positions, range) else positions


def changed_since_read() -> InputError:
    return InputError("changed_data", "The data was changed or reordered after evaluate() read it. Call it again.")
