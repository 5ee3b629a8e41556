"""CSV and its kin.

Polars reads a file that has one whole row on each line that is not blank. Any other file goes through Python's csv
module, which is slower but skips comments, follows quotes across lines, and knows the line of every row.
"""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from itertools import islice
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cutline.data.columns.groups import PLAIN_INTEGER
from cutline.data.schema import CATEGORICAL_ROLES
from cutline.errors import InputError
from cutline.io.disk.storage import HEAD_BYTES, Buffer, File, as_utf8, is_utf8
from cutline.io.table import SAMPLE_ROWS, Head, Table
from cutline.io.tables.queries import rows_at
from cutline.io.text.dialect import Dialect, find_dialect, split_rows
from cutline.io.text.layout import INTEGER, ROWS_STUDIED, is_row, refuse_total
from cutline.io.text.quotes import QUOTING, RowShape
from cutline.io.text.regularity import count_regular_lines, ends_inside_quotes
from cutline.wording import counted, quote

PolarsType = pl.DataType | type[pl.DataType]
Extent = tuple[Buffer, int, int]

BLANK_LINES = re.compile(rb"\n(?:[ \t]*\r?\n)+")
BATCH_ROWS = 100_000
TAIL_BYTES = 1 << 16
PLAIN_FLOAT = re.compile(r"[-+]?\d*\.?\d*(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
COULD_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
BACKSLASHES = """The file writes a quote in a cell as \\". Write it as "", which in Spark is the option escape='"'."""


class Delimited(Table):
    """A whole file or, with `span`, the lines between two byte offsets."""

    span: tuple[int, int] | None = None
    line_per_row = False
    is_studied = False

    def __init__(self, file: File, markers: tuple[str, ...], like: Dialect | None = None) -> None:
        """A file that starts with the very header of `like` has its dialect, which saves studying each of many."""
        self.file, self.markers = file, markers
        head = file.head()
        self.is_utf8 = is_utf8(head)
        if like is None or not like.layout.has_header or not like.first_rows or not head.startswith(like.preamble):
            like, self.is_studied = self._study(head), True
        self.dialect = like
        self.columns, self.warnings, self.comma_locale = like.layout.columns, like.layout.warnings, like.comma_locale

    def _study(self, head: bytes) -> Dialect:
        size = HEAD_BYTES
        while len(head) == size and head.count(b"\n") + head.count(b"\r") < ROWS_STUDIED and size < 1 << 26:
            size *= 4
            head = self.file.head(size)
        is_whole = len(head) < size
        return find_dialect(as_utf8(head, self.file.name), is_whole, self.file.name, self.markers)

    def sample(self) -> Head:
        if not self.is_studied:
            return Delimited(self.file, self.markers).sample()
        rows = [row for row in self.dialect.first_rows if len(row) == len(self.columns)]
        if len(rows) < len(self.dialect.first_rows):
            list(islice(self._rows(), len(self.dialect.first_rows)))  # a ragged line explains more than its effects
        if 0 < len(rows) < SAMPLE_ROWS and self.file.stamp[0] < HEAD_BYTES:
            refuse_total(rows[-1], rows, self.file.name)  # which would otherwise pass for a third class
        return {name: [row[index] for row in rows] for index, name in enumerate(self.columns)}

    def first_cells(self, name: str) -> list[str]:
        index = self.columns.index(name)
        return [row[index] for row in self.dialect.first_rows if len(row) == len(self.columns)]

    def content(self) -> Extent:
        """UTF-8 text, and where the lines of data start and stop in it."""
        buffer = self.file.buffer()
        if not self.is_utf8:
            buffer = as_utf8(bytes(buffer), self.file.name)
        if self.span is not None:
            return buffer, *self.span
        start = len(self.dialect.preamble)
        tail = buffer[max(start, len(buffer) - TAIL_BYTES) :]
        filled = len(tail.rstrip(b" \t\r\n" + self.dialect.separator.encode()))
        stop = len(buffer) - len(tail) + (tail.find(b"\n", filled) + 1 or len(tail)) if filled else len(buffer)
        last_line = tail[:filled].rpartition(b"\n")[2].rpartition(b"\r")[2].decode(errors="replace")
        for _, _, last_row in split_rows([last_line], self.dialect.separator, strict=False):
            refuse_total(last_row, self.dialect.first_rows, self.file.name)
        return buffer, min(start, stop), stop

    def load(self, roles: Mapping[str, str]) -> dict[str, Any]:
        frame = None
        if self.dialect.suits_polars:
            buffer, start, stop = content = self.content()
            frame = self._load_regular(content, roles)
            self.line_per_row = frame is not None
            if frame is None and BLANK_LINES.search(buffer, start, stop):
                tidied = BLANK_LINES.sub(b"\n", buffer[start:stop])
                frame = self._load_regular((tidied, 0, len(tidied)), roles)
        return (self._frame_of(self._rows(), list(roles)) if frame is None else frame).to_dict()

    def _load_regular(self, content: Extent, roles: Mapping[str, str]) -> pl.DataFrame | None:
        # The first rows only suggest a type. A later cell that does not fit is an error here, never a rounded value.
        likely = {name: self._likely_type(name, role) for name, role in roles.items()}
        as_text: dict[str, PolarsType] = dict.fromkeys(roles, pl.String)
        for types in [likely] if likely == as_text else [likely, as_text]:
            with suppress(pl.exceptions.PolarsError):
                frame = self._scan(content, types).select(list(roles)).collect()
                break
        else:
            return None
        if self._is_read_in_place(content):  # Polars makes a row of each blank line at the end
            blank = frame.tail(len(content[0][content[2] :].splitlines()))
            if any(column.count() for column in blank):
                return None
            frame = frame.head(frame.height - blank.height)
        if ends_inside_quotes(*content) or _may_hold_filler(frame):
            return None
        width = len(self.columns)
        is_proved = frame.width == width and not any(c.has_nulls() or c.dtype == pl.String for c in frame)
        return (
            frame if is_proved or frame.height == count_regular_lines(*content, self.dialect.separator, width) else None
        )

    def _is_read_in_place(self, content: Extent) -> bool:
        return self.span is None and not isinstance(content[0], bytes)

    def _likely_type(self, name: str, role: str) -> PolarsType:
        index = self.columns.index(name)
        cells = {row[index] for row in self.dialect.first_rows[:ROWS_STUDIED] if len(row) > index}
        if role in CATEGORICAL_ROLES:
            if role == "label" and cells <= {"0", "1", "-1", "+1"}:
                return pl.Int8
            if role == "unit" and all(map(PLAIN_INTEGER.fullmatch, cells)):
                return pl.Int64
            return pl.Enum(sorted(cells)) if role == "label" and len(cells) == 2 and all(cells) else pl.String
        if not all(map(PLAIN_FLOAT.fullmatch, cells)):
            return pl.String
        if self.comma_locale and all(INTEGER.fullmatch(cell) or COULD_BE_THOUSANDS.fullmatch(cell) for cell in cells):
            return pl.String
        return pl.Int64 if all(map(INTEGER.fullmatch, cells - {""})) else pl.Float64

    def _scan(self, content: Extent, types: Mapping[str, PolarsType]) -> pl.LazyFrame:
        buffer, start, stop = content
        in_place = self._is_read_in_place(content)
        return pl.scan_csv(
            self.file.for_polars() if in_place else buffer[start:stop],
            has_header=False,
            separator=self.dialect.separator,
            skip_lines=self.dialect.first_line - 1 if in_place else 0,
            schema={name: types.get(name, pl.String) for name in self.columns},
            glob=False,
        )

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row of data, with the number of lines of data before it."""
        buffer, start, stop = self.content()
        lines = io.TextIOWrapper(io.BytesIO(as_utf8(buffer[start:stop], self.file.name)), "utf-8", "replace", "")
        width, first_line, before = len(self.columns), self.dialect.first_line, -1
        shape = RowShape(self.dialect.first_rows, width, self.dialect.separator, self.markers)
        try:
            for before, after, row in split_rows(lines, self.dialect.separator, strict=True):
                if after > before + 1:
                    shape.refuse_hidden_rows(row, first_line + before, first_line + after - 1, self.file.name)
                if len(row) == width and row[0][:1].isalnum():
                    yield before, row
                elif is_row(row, width):
                    if len(row) != width:
                        raise self._ragged(before, row)
                    yield before, row
        except csv.Error as error:
            remedy = BACKSLASHES if buffer.find(b'\\"', start, stop) >= 0 else f"{QUOTING} Or the file is truncated."
            raise InputError(
                "stray_quote",
                f"The row {'after' if before >= 0 else 'at'} {self._line(max(before, 0))} has a quote that is never "
                f"closed, or is out of place. {remedy}",
            ) from error

    def _ragged(self, before: int, row: list[str]) -> InputError:
        if len(row) < len(self.columns):
            remedy = "Complete or delete the line; if it is the last, the file may be truncated."
        elif any(cell.endswith("\\") for cell in row):
            remedy = BACKSLASHES
        else:
            remedy = f"Put quotes round any cell that holds {quote(self.dialect.separator)}."
        return InputError(
            "ragged_line",
            f"The table has {counted(len(self.columns), 'column')}, but {self._line(before)} has "
            f"{counted(len(row), 'cell')}: {quote(self.dialect.separator.join(row))}. {remedy}",
        )

    def _frame_of(self, rows: Iterator[tuple[int, list[str]]], names: Sequence[str]) -> pl.DataFrame:
        indexes = [self.columns.index(name) for name in names]
        batches = [pl.DataFrame(schema=dict.fromkeys(names, pl.String))]
        # One flat list, because keeping a list for each row sets the garbage collector racing.
        while cells := [row[index] for _, row in islice(rows, BATCH_ROWS) for index in indexes]:
            columns = {name: cells[offset :: len(names)] for offset, name in enumerate(names)}
            batches.append(pl.DataFrame(columns, schema=batches[0].schema))
        return pl.concat(batches, rechunk=True)

    def details(self, positions: NDArray[np.intp]) -> pl.DataFrame:
        if self.line_per_row:
            return rows_at(self._scan(self.content(), {}), positions).collect()
        chosen = set(positions.tolist())
        rows = (row for position, row in enumerate(self._rows()) if position in chosen)
        return self._frame_of(islice(rows, len(chosen)), self.columns)

    def place(self, position: int) -> str:
        return self._line(position if self.line_per_row else next(islice(self._rows(), position, None))[0])

    def _line(self, before: int) -> str:
        return f"line {self.dialect.first_line + before} of {self.file.name}"

    def lines_between(self, span: tuple[int, int], first_line: int) -> "Delimited":
        part = copy(self)
        part.span = span
        part.dialect = self.dialect._replace(first_line=first_line, first_rows=self.dialect.first_rows[:ROWS_STUDIED])
        return part


def _may_hold_filler(frame: pl.DataFrame) -> bool:
    """A row with nothing in the loaded columns may be a row of bare separators, or a comment."""
    if not any(column.has_nulls() for column in frame):
        return False
    empty = pl.all().is_null() | pl.all().cast(pl.String).str.contains(r"^(\s*$|# )")
    return bool(frame.filter(pl.any_horizontal(pl.all().is_null())).select(pl.all_horizontal(empty).any()).item())
