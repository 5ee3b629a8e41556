"""Results that can be read only once: a database cursor, or a stream of Arrow batches."""

import pickle
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime
from typing import Any

import polars as pl

from cutline.errors import InputError
from cutline.io.disk.scratch import Scratch, disk_errors
from cutline.io.engines.streamed import BATCH_ROWS, Streamed
from cutline.io.tables.arrow import from_reader

PLAIN_TYPES = {(int,): pl.Int64, (int, float): pl.Float64, (bool,): pl.Boolean, (str,): pl.String}


def as_series(cells: Sequence[Any]) -> pl.Series:
    """In SQLite any cell may have any type. A mixture is text, which is read as a file's would be."""
    kinds = set(map(type, cells)) - {type(None)}
    if not kinds or kinds in ({date}, {datetime}):
        return pl.Series(cells)
    if dtype := next((dtype for plain, dtype in PLAIN_TYPES.items() if kinds.issubset(plain)), None):
        column = pl.Series(cells, dtype=dtype, strict=False)
        if column.null_count() == cells.count(None):  # or a number was too large
            return column
    texts = [cell.decode(errors="replace") if isinstance(cell, bytes) else cell for cell in cells]
    return pl.Series([None if text is None else str(text) for text in texts], dtype=pl.String)


def from_cursor(cursor: Any, width: int) -> Iterator[pl.DataFrame]:
    """At least one batch."""
    yield pl.DataFrame(schema={str(index): pl.Null for index in range(width)})
    while rows := cursor.fetchmany(BATCH_ROWS):
        columns = zip(*(row.values() for row in rows) if isinstance(rows[0], Mapping) else rows, strict=True)
        yield pl.DataFrame({str(index): as_series(cells) for index, cells in enumerate(columns)})


class Replayed(Streamed):
    """Its batches wait in a temporary file."""

    def __init__(self, result: Any) -> None:
        if hasattr(result, "fetchmany"):
            described = getattr(result, "description", None)
            if not described and not hasattr(result, "keys"):  # SQLAlchemy's results have only those
                raise InputError("no_rows", "The cursor holds no result. Execute a query on it first.")
            self._names = [column[0] for column in described] if described else list(result.keys())
            batches = from_cursor(result, len(self._names))
        else:
            self._names, batches = result.schema.names, from_reader(result)
        scratch = Scratch()
        self.engine = scratch, scratch.new_path()
        with disk_errors(), open(self.engine[1], "wb") as file:
            while (batch := self._asked(lambda: next(batches, None))) is not None:
                pickle.dump(batch, file)
        super().__init__(self.engine)

    def headings(self) -> Sequence[str]:
        return self._names

    def fetch(self, indexes: Sequence[int], limit: int | None) -> Iterator[pl.DataFrame]:
        with open(self.engine[1], "rb") as file:
            while file.peek():
                batch = pickle.load(file)[:limit, list(indexes)]
                yield batch
                if limit is not None and (limit := limit - batch.height) == 0:
                    return
