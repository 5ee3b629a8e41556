"""Tables that are already in Python: data frames and mappings of arrays."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cutline.data.vectors import is_a, is_pandas, shared_index, unwrap
from cutline.errors import InputError
from cutline.io.table import SAMPLE_ROWS, Head, Table, as_text, column_names
from cutline.threads import refuse_fork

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

    def sample(self) -> Head:
        return {name: as_text(self.cells(name, np.arange(SAMPLE_ROWS))) for name in self.columns}

    def details(self, positions: NDArray[np.intp]) -> pl.DataFrame:
        import polars as pl

        def series(cells: list[Any]) -> pl.Series:
            plain = {type(cell) for cell in cells} in ({int}, {float}, {bool})
            return pl.Series(cells if plain else [text or None for text in as_text(cells)], strict=False)

        columns = {name: series(self.cells(name, positions)) for name in self.columns}
        return pl.DataFrame({name: cells for name, cells in columns.items() if len(cells) == len(positions)})


def open_frame(data: Any) -> Table:
    is_record_array = isinstance(data, np.ndarray) and data.dtype.names
    if isinstance(data, Mapping) or is_a(data, "pandas", "DataFrame") or is_record_array:
        return Arrays(data)
    import polars as pl

    from cutline.io.tables.queries import LazyQuery, Query

    if isinstance(data, pl.DataFrame):
        return Query(data)
    refuse_fork()
    if isinstance(data, pl.LazyFrame):
        return LazyQuery(data)
    import narwhals as nw

    frame = nw.from_native(data, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        return Query(frame.collect("polars").to_native(), data)
    if isinstance(frame, nw.DataFrame):
        return Query(frame.to_polars(), data)
    if hasattr(data, "__arrow_c_stream__") and not is_pandas(data):
        return Query(pl.DataFrame(data), data)
    raise InputError(
        "not_a_table",
        f"`data` is a {type(data).__name__}, not a table. Give a data frame, a mapping of columns or a path, "
        "or leave `data` out and give the labels and scores as arrays.",
    )
