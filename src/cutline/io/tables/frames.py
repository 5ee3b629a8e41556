"""Tables that are already in Python: data frames and mappings of arrays."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cutline.data.vectors import is_a, is_pandas, shared_index, unwrap
from cutline.errors import InputError
from cutline.io.table import SAMPLE_ROWS, Head, Table, as_text, column_names
from cutline.wording import one_line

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


class Query(Table):
    """A Polars frame, eager or lazy."""

    def __init__(self, frame: pl.DataFrame | pl.LazyFrame, identity: object = None) -> None:
        self.identity = frame if identity is None else identity
        names = frame.collect_schema().names()
        self.columns = column_names(names)
        renamed = {old: new for old, new in zip(names, self.columns, strict=True) if old != new}
        self.frame = frame.rename(renamed) if renamed else frame.clone()

    def collect(self, query: pl.LazyFrame) -> pl.DataFrame:
        import polars as pl

        try:
            return query.collect()
        except (pl.exceptions.PolarsError, OSError) as error:
            raise InputError(
                "query_failed", f"The query given as `data` failed: {one_line(error)}. Correct the query."
            ) from error

    def load(self, roles: Mapping[str, str]) -> dict[str, Any]:
        import polars as pl

        if isinstance(self.frame, pl.DataFrame):
            return {name: self.frame[name] for name in roles}
        return self.collect(self.frame.lazy().select(list(roles))).to_dict()

    def sample(self) -> Head:
        first = self.collect(self.frame.lazy().head(SAMPLE_ROWS))
        return {column.name: as_text(column.to_list()) for column in first}

    def details(self, positions: NDArray[np.intp]) -> pl.DataFrame:
        return self.collect(rows_at(self.frame.lazy(), positions))


class LazyQuery(Query):
    """A join or a group-by may order its rows anew each time, so later runs are checked against the first."""

    first_run: pl.DataFrame | None = None

    def _run(self, names: list[str]) -> pl.DataFrame:
        earlier = [] if self.first_run is None else self.first_run.columns
        frame = self.collect(self.frame.lazy().select(list(dict.fromkeys([*earlier, *names]))))
        if self.first_run is None:
            self.first_run = frame
        elif not frame.select(earlier).equals(self.first_run):
            raise InputError(
                "lazy_frame", "The lazy frame gave other rows, or another order, on its second run. Collect it first."
            )
        return frame

    def load(self, roles: Mapping[str, str]) -> dict[str, Any]:
        return self._run(list(roles)).to_dict()

    def details(self, positions: NDArray[np.intp]) -> pl.DataFrame:
        return self._run(self.columns).select(self.columns)[positions]


def rows_at(query: pl.LazyFrame, positions: NDArray[np.intp]) -> pl.LazyFrame:
    """Stream past the other rows, so that a wide file is never whole in memory."""
    import polars as pl

    number = "\0position"
    wanted = pl.col(number).is_in(pl.Series(positions, dtype=pl.get_index_type()).implode())
    return query.head(int(positions.max(initial=0)) + 1).with_row_index(number).filter(wanted).drop(number)


def open_frame(data: Any) -> Table:
    is_record_array = isinstance(data, np.ndarray) and data.dtype.names
    if isinstance(data, Mapping) or is_a(data, "pandas", "DataFrame") or is_record_array:
        return Arrays(data)
    if is_a(data, "polars", "DataFrame"):
        return Query(data)
    if is_a(data, "polars", "LazyFrame"):
        return LazyQuery(data)
    import narwhals as nw
    import polars as pl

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
