"""Parquet and Arrow files, any number of them in one scan."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from cutline.errors import InputError
from cutline.io.disk.storage import TEXT_GROWTH, File
from cutline.io.memory import require_memory
from cutline.io.tables.cells import any_time_zone
from cutline.io.tables.queries import PolarsTable
from cutline.wording import one_line

END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"
FAILURES = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)


def scan(kind: str, files: Sequence[File]) -> pl.LazyFrame:
    sources: list[Any] = [file.for_polars() for file in files]
    if kind == "Arrow stream":
        require_memory(files[0].name, TEXT_GROWTH * files[0].stamp[0])
        if files[0].buffer()[-len(END_OF_STREAM) :] != END_OF_STREAM:
            raise files[0].damaged(kind, EOFError("it has no end mark"))
        return pl.read_ipc_stream(sources[0]).lazy()
    scanner = pl.scan_parquet if kind == "Parquet" else pl.scan_ipc
    return scanner(sources, glob=False, hive_partitioning=False)


class Columnar(PolarsTable):
    def __init__(self, kind: str, parts: Sequence[File], rows: slice = slice(0, None)) -> None:
        self.kind, self.parts, self.partition = kind, parts, parts[0].partition
        self.source, self.first_row = parts[0].name, rows.start + 1
        try:
            with any_time_zone():
                query = scan(kind, parts)
                super().__init__(query if rows.stop is None else query[rows])
        except FAILURES as error:
            raise self._unreadable(error) from error

    def _unreadable(self, error: BaseException) -> InputError:
        if self.kind == "Parquet":
            return self.parts[0].damaged(self.kind, error)
        return InputError(
            "damaged_file",
            f"{self.source} is a truncated or damaged Arrow file, or has a column of intervals, unions or run lengths "
            f"({one_line(error)}). Write it again, without any such column.",
        )

    def collect(self, query: pl.LazyFrame) -> pl.DataFrame:
        for file in self.parts:
            file.check_unchanged()
        try:
            with any_time_zone():
                return query.collect()
        except FAILURES as error:
            if len(self.parts) == 1:
                raise self._unreadable(error) from error
            raise InputError(
                "files_differ", f"The files cannot be read as one table ({one_line(error)}). Give fewer."
            ) from error

    def count_rows(self) -> int:
        return int(self.collect(self.frame.lazy().select(pl.len().cast(pl.Int64))).item())

    def place(self, position: int) -> str:
        for file in self.parts[:-1]:
            rows = Columnar(self.kind, [file]).count_rows()
            if position < rows:
                return f"row {position + 1:,} of {file.name}"
            position -= rows
        return f"row {position + self.first_row:,} of {self.parts[-1].name}"
