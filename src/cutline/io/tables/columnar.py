"""Parquet and Arrow files, any number of them in one scan."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from cutline.errors import InputError
from cutline.io.storage import File
from cutline.io.tables.frames import Query
from cutline.wording import one_line

END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"
FAILURES = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)


def scan(kind: str, files: Sequence[File], partitioned: bool) -> pl.LazyFrame:
    sources: list[Any] = [file.for_polars() for file in files]
    if kind == "Arrow stream":
        if files[0].buffer()[-len(END_OF_STREAM) :] != END_OF_STREAM:
            raise files[0].damaged(kind, EOFError("it has no end mark"))
        return pl.read_ipc_stream(files[0].head(-1)).lazy()
    scanner = pl.scan_parquet if kind == "Parquet" else pl.scan_ipc
    return scanner(sources, glob=False, hive_partitioning=partitioned)


class Columnar(Query):
    """With `partitioned`, folders named like month=3 add a column."""

    def __init__(self, kind: str, parts: Sequence[File], partitioned: bool, rows: slice = slice(0, None)) -> None:
        self.kind, self.parts, self.partitioned = kind, parts, partitioned
        self.source, self.first_row = parts[0].name, rows.start + 1
        try:
            query = scan(kind, parts, partitioned)
            super().__init__(query if rows.stop is None else query[rows])
        except FAILURES as error:
            raise parts[0].damaged(kind, error) from error

    def collect(self, query: pl.LazyFrame) -> pl.DataFrame:
        for file in self.parts:
            file.check_unchanged()
        try:
            return query.collect()
        except FAILURES as error:
            if len(self.parts) == 1:
                raise self.parts[0].damaged(self.kind, error) from error
            raise InputError(
                "files_differ", f"The files cannot be read as one table ({one_line(error)}). Give fewer."
            ) from error

    def count_rows(self) -> int:
        return int(self.collect(self.frame.lazy().select(pl.len().cast(pl.Int64))).item())

    def place(self, position: int) -> str:
        for file in self.parts[:-1]:
            rows = scan(self.kind, [file], False).select(pl.len()).collect().item()
            if position < rows:
                return f"row {position + 1:,} of {file.name}"
            position -= rows
        return f"row {position + self.first_row:,} of {self.parts[-1].name}"
