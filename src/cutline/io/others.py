"""The columns that were not read at first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cutline.data.columns.context import Context, position_place
from cutline.data.columns.numbers import as_numbers
from cutline.data.columns.vectors import shared_index
from cutline.data.findings import Fault, refusal
from cutline.data.rows import changed_since_read
from cutline.data.sifting import keep, number_faults
from cutline.data.time.periods import Times
from cutline.errors import InputError
from cutline.io.elements import holder, load_named
from cutline.io.names import find_column
from cutline.io.table import Table, as_text
from cutline.io.tables.frames import Arrays
from cutline.threads import refuse_fork
from cutline.wording import quote, subject

if TYPE_CHECKING:
    import polars as pl


LANDMARKS = 64
AMOUNT_REMEDY = "Give every row that it prices a finite amount, or 0 for none."
ReadAmounts = tuple[NDArray[np.float64], NDArray[np.bool_] | None, Context]  # values, and which original rows are blank


@dataclass(slots=True)
class Others:
    """Reads more of `table`, or takes arrays when there is none, and keeps the rows that were kept."""

    table: Table | None
    total: int
    kept: NDArray[np.bool_] | None
    markers: tuple[str, ...] = ()
    index: Any = None
    read: Sequence[str] = ()  # the columns that were read at first
    _loaded: dict[str, ReadAmounts] = field(default_factory=dict)
    _times: dict[tuple[str, str | None], Times] = field(default_factory=dict)
    _landmarks: list[list[str]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._landmarks = self._cells() if self.read else []

    def _cells(self) -> list[list[str]]:
        """A few cells of the columns that were read, if those are the caller's own arrays."""
        if not isinstance(table := self.table, Arrays):
            return []
        positions = np.arange(0, self.total, self.total // LANDMARKS + 1)
        return [as_text(table.cells(holder(table, name)[0], positions)) for name in self.read]

    def _check_order(self) -> None:
        if self._cells() != self._landmarks:
            raise changed_since_read()

    def numbers(self, column: Any, needed: NDArray[Any] | None = None) -> NDArray[np.float64]:
        values, blank, context = self._amounts(column)
        if blank is not None:
            if needed is not None:
                original = needed if self.kept is None else np.flatnonzero(self.kept)[needed]
                blank = blank & np.bincount(original, minlength=self.total).astype(np.bool_)
            self._refuse_faults(self.total, {"missing": blank}, context, AMOUNT_REMEDY)
        return values

    def _amounts(self, column: Any) -> ReadAmounts:
        if not isinstance(column, str):
            if self.table is not None:
                self.table.require_order("the cost")
            shared_index([("cost", column)], self.index)
            return self._checked(column, Context("cost", None, position_place, self.markers))
        if self.table is None:
            raise InputError(
                "cost_without_data",
                f"{quote(column)} names a column, but there is no `data`. Give an array instead.",
                column=column,
            )
        name = find_column(self.table, column, None)
        if name not in self._loaded:
            self._check_order()
            if self.table.source:
                refuse_fork()
            values = load_named(self.table, {name: "cost"})[name]
            self._loaded[name] = self._checked(values, self.table.context("cost", name))
        return self._loaded[name]

    def _checked(self, values: Any, context: Context) -> ReadAmounts:
        numbers = as_numbers(values, context)
        faults = number_faults(numbers, context.role)
        blank = faults.pop("missing", None)
        self._refuse_faults(len(numbers.values), faults, context, AMOUNT_REMEDY)
        filled = numbers.values if blank is None else np.where(blank, 0, numbers.values)
        return keep(filled, self.kept).astype(np.float64), blank, context  # a copy, which the caller cannot change

    def _refuse_faults(self, length: int, faults: dict[str, NDArray[np.bool_]], context: Context, remedy: str) -> None:
        column = subject(context.role, context.name)
        if length != self.total:
            raise InputError(
                "unequal_lengths", f"{column} has {length:,} values for {self.total:,} rows. Give one for each."
            )
        for kind, rows in faults.items():
            if len(bad := np.flatnonzero(rows if self.kept is None else rows & self.kept)):
                raise InputError("bad_rows", refusal(column, kind, Fault(len(bad), context.place(int(bad[0]))), remedy))

    def times(self, column: Any, zone: str | None) -> Times:
        if self.table is None or not isinstance(column, str | int):
            if self.table is not None:
                self.table.require_order("time")
            shared_index([("time", column)], self.index)
            return self._checked_times(column, Context("time", None, position_place, self.markers), zone)
        if (name := find_column(self.table, column, "time"), zone) not in self._times:
            self._check_order()
            if self.table.source:
                refuse_fork()
            values = load_named(self.table, {name: "time"})[name]
            self._times = {(name, zone): self._checked_times(values, self.table.context("time", name), zone)}
        return self._times[name, zone]

    def _checked_times(self, values: Any, context: Context, zone: str | None) -> Times:
        from cutline.data.time.columns import as_times

        times = as_times(values, context, zone)
        remedy = "Fill it in, or give evaluate() the `time` and `drop_missing`."
        self._refuse_faults(len(times.absent), {"missing": times.absent}, context, remedy)
        return times.only(self.kept)

    def details(self, positions: NDArray[np.intp]) -> pl.DataFrame | NDArray[np.intp]:
        original = np.asarray(positions, np.intp) if self.kept is None else np.flatnonzero(self.kept)[positions]
        if self.table is None:
            return original
        refuse_fork()
        self._check_order()
        ascending, order = np.unique(original, return_inverse=True)
        return self.table.details(ascending)[order]

    def same_table(self, other: object) -> bool:
        if not isinstance(other, Others) or self.table is None or other.table is None:
            return False
        return self.table.same_as(other.table)
