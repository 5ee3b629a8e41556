"""Tables that are already in Python: data frames and mappings of arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cutline.data.columns.vectors import is_a, is_pandas, shared_index, unwrap
from cutline.errors import InputError
from cutline.io.table import SAMPLE_ROWS, Head, Table, as_text, column_names
from cutline.io.tables.nesting import flattened, is_vector

if TYPE_CHECKING:
    import polars as pl


class Arrays(Table):
    """A mapping of columns, or a pandas frame's."""

    def __init__(self, data: Any) -> None:
        self.identity = data
        if is_a(data, "pandas", "DataFrame"):
            # A shallow copy keeps its rows in place if the caller later sorts the frame.
            data = data.copy(deep=False)
            self.index = data.index
        pairs = [(name, data[name]) for name in data.dtype.names] if isinstance(data, np.ndarray) else [*data.items()]
        self.columns = column_names(name for name, _ in pairs)
        self.arrays = {name: values for name, (_, values) in zip(self.columns, pairs, strict=True)}

    def load(self, roles: Mapping[str, str]) -> dict[str, Any]:
        self.index = shared_index(((role, self.arrays[name]) for name, role in roles.items()), self.index)
        return {name: self.arrays[name] for name in roles}

    def cells(self, name: str, positions: NDArray[np.intp]) -> list[Any]:
        values = unwrap(self.arrays[name])
        if not hasattr(values, "__len__"):
            raise InputError("not_one_column", "`data` must map each name to a column of values.")
        positions = positions[positions < len(values)]
        if is_pandas(values):
            return values.take(positions).tolist()
        return [cell.tolist() if hasattr(cell := values[at], "tolist") else cell for at in positions.tolist()]

    def look_further(self) -> None:
        """A column of records gives way to their leaves."""
        arrays: dict[str, Any] = {}
        for name, values in self.arrays.items():
            cells = values if type(values) is list else self._first_values(name)
            if any(isinstance(cell, dict) and cell and not is_vector(cell) for cell in cells):
                columns, paths = flattened(name, self.cells(name, np.arange(len(values))))
                new = [leaf for leaf in columns if leaf == name or leaf not in self.arrays]
                arrays |= {leaf: columns[leaf] for leaf in new}
                self.paths = {**self.paths, **{leaf: paths[leaf] for leaf in new}}
            else:
                arrays[name] = values
        self.arrays, self.columns = arrays, list(arrays)

    def _first_values(self, name: str) -> list[Any]:
        """None, if they are plain numbers."""
        values = self.arrays[name]
        is_plain = getattr(getattr(values, "dtype", None), "kind", "O") in "biuf" and getattr(values, "ndim", 1) == 1
        return [] if is_plain else self.cells(name, np.arange(SAMPLE_ROWS))

    def first_cells(self, name: str) -> list[str]:
        return as_text(self._first_values(name))

    def sample(self) -> Head:
        return {name: as_text(self.cells(name, np.arange(SAMPLE_ROWS))) for name in self.columns}

    def details(self, positions: NDArray[np.intp]) -> pl.DataFrame:
        import polars as pl

        def series(cells: list[Any]) -> pl.Series:
            plain = {type(cell) for cell in cells} in ({int}, {float}, {bool})
            return pl.Series(cells if plain else [text or None for text in as_text(cells)], strict=False)

        columns = {name: series(self.cells(name, positions)) for name in self.columns}
        return pl.DataFrame({name: cells for name, cells in columns.items() if len(cells) == len(positions)})


def from_records(records: Sequence[Mapping[Any, Any]]) -> Arrays:
    keys = dict.fromkeys(chain.from_iterable(records))
    table = Arrays({key: [record.get(key) for record in records] for key in keys})
    table.identity = object()  # a list can be sorted unseen, so two readings of it are not known to match
    table.look_further()
    return table
