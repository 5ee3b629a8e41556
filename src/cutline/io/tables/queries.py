"""Polars frames, eager or lazy, on which the readers of typed files build."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cutline.errors import InputError
from cutline.io.table import SAMPLE_ROWS, Head, Table, as_text, column_names
from cutline.io.tables.cells import is_readable, tamed
from cutline.io.tables.nesting import Path, is_vector
from cutline.threads import refuse_fork
from cutline.wording import one_line, quote


def _leaves(path: Path, column: pl.Expr, dtype: Any) -> Iterator[tuple[Path, pl.Expr, Any]]:
    if isinstance(dtype, pl.Struct) and dtype.fields and not is_vector(dtype.to_schema()):
        for index, field in enumerate(dtype.fields):
            yield from _leaves((*path, field.name), column.struct[index], field.dtype)
    else:
        yield path, column, dtype


class PolarsTable(Table):
    """A Polars frame, with a column for each field of a struct."""

    def __init__(self, frame: pl.DataFrame | pl.LazyFrame, identity: object = None) -> None:
        self.identity = frame if identity is None else identity
        schema = frame.collect_schema()
        leaves = [leaf for at, (top, dtype) in enumerate(schema.items()) for leaf in _leaves((top,), pl.nth(at), dtype)]
        self.columns = column_names(".".join(path) for path, _, _ in leaves)
        self.paths = {name: path for name, (path, _, _) in zip(self.columns, leaves, strict=True)}
        self.types = {name: dtype for name, (_, _, dtype) in zip(self.columns, leaves, strict=True)}
        if self.columns == schema.names() and all(map(is_readable, self.types.values())):
            self.frame = frame.clone()
        else:
            columns = (column if is_readable(dtype) else pl.repeat(None, pl.len()) for _, column, dtype in leaves)
            self.frame = frame.select(map(pl.Expr.alias, columns, self.columns))

    def collect(self, query: pl.LazyFrame) -> pl.DataFrame:
        try:
            return query.collect()
        except (pl.exceptions.PolarsError, OSError) as error:
            raise InputError(
                "query_failed", f"The query given as `data` failed: {one_line(error)}. Correct the query."
            ) from error

    def _select(self, names: list[str]) -> list[pl.Series]:
        if isinstance(self.frame, pl.DataFrame):
            return [self.frame[name] for name in names]
        return self.collect(self.frame.select(pl.nth([self.columns.index(name) for name in names]))).get_columns()

    def load(self, roles: Mapping[str, str]) -> dict[str, Any]:
        for name in (name for name in roles if not is_readable(self.types[name])):
            message = f"The column {quote(name)} has decimals of over 38 digits. Write it as floats or integers."
            raise InputError("not_one_column", message)
        return {column.name: tamed(column) for column in self._select(list(roles))}

    def sample(self) -> Head:
        refuse_fork()
        first = self.collect(self.frame.lazy().head(SAMPLE_ROWS))
        return {column.name: as_text(tamed(column).to_list()) for column in first}

    def first_cells(self, name: str) -> list[str]:
        if self.types[name].is_numeric():
            return []
        first = self.collect(self.frame.lazy().select(pl.nth(self.columns.index(name))).head(SAMPLE_ROWS))
        return as_text(tamed(first.to_series()).to_list())

    def details(self, positions: NDArray[np.intp]) -> pl.DataFrame:
        return pl.DataFrame(list(map(tamed, self.collect(rows_at(self.frame.lazy(), positions)))))


class LazyTable(PolarsTable):
    """A join or a group-by may order its rows anew each time, so later runs are checked against the first."""

    first_run: pl.DataFrame | None = None

    def _select(self, names: list[str]) -> list[pl.Series]:
        earlier = [] if self.first_run is None else self.first_run.columns
        frame = pl.DataFrame(super()._select(list(dict.fromkeys([*earlier, *names]))))
        if self.first_run is None:
            self.first_run = frame
        elif not frame[:, : len(earlier)].equals(self.first_run):
            raise InputError(
                "lazy_frame", "The lazy frame gave other rows, or another order, on its second run. Collect it first."
            )
        return [frame[name] for name in names]

    def details(self, positions: NDArray[np.intp]) -> pl.DataFrame:
        return pl.DataFrame([tamed(column[positions]) for column in self._select(self.columns)])


def rows_at(query: pl.LazyFrame, positions: NDArray[np.intp]) -> pl.LazyFrame:
    """Stream past the other rows, so that a wide file is never whole in memory."""
    number = "\0position"
    wanted = pl.col(number).is_in(pl.Series(positions, dtype=pl.get_index_type()).implode())
    return query.head(int(positions.max(initial=0)) + 1).with_row_index(number).filter(wanted).drop(number)
