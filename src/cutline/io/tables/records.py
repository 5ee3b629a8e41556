"""JSON and JSON Lines. Numbers are taken as text, so that no column is typed from its first rows."""

import codecs
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import copy
from itertools import islice
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cutline.errors import InputError
from cutline.io.memory import require_memory
from cutline.io.storage import File, as_utf8, is_utf8
from cutline.io.table import SAMPLE_ROWS, Head, Table
from cutline.io.tables.frames import Query, rows_at
from cutline.wording import quote

GROWTH = 15  # from a document to its Python objects
DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


def open_json(file: File) -> Table:
    """The content decides between one document and one record on each line, whatever the file is called."""
    text = as_utf8(file.head(), file.name).decode("utf-8-sig", errors="replace")
    with suppress(ValueError, RecursionError):
        first, end = DECODER.raw_decode(text := text.lstrip())
        if isinstance(first, dict) and "\n" not in text[:end] and text[end:].lstrip().startswith("{"):
            return JsonLines(file)
    return JsonDocument(file)


def _text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _frame(columns: Mapping[str, list[Any]]) -> pl.DataFrame:
    return pl.DataFrame({name: pl.Series(list(map(_text, cells)), dtype=pl.String) for name, cells in columns.items()})


def _by_column(records: list[dict[str, Any]], names: list[str] | None = None) -> dict[str, list[Any]]:
    names = names or list(dict.fromkeys(name for record in records for name in record))
    return {name: [record.get(name) for record in records] for name in names}


def _parse(text: bytes, file: File, line: int) -> Any:
    try:
        return DECODER.decode(text.decode("utf-8-sig", errors="replace"))
    except json.JSONDecodeError as error:
        rest = error.doc[error.pos : error.pos + 200].partition("\n")[0]
        raise InputError(
            "bad_json",
            f"Line {line + error.lineno - 1} of {file.name} is not valid JSON at {quote(rest) if rest else 'its end'} "
            f"({error.msg}). "
            "Correct it; if it is the last line, the file may be truncated.",
        ) from error
    except RecursionError as error:
        raise InputError("bad_json", f"{file.name} is nested too deeply. Give a list of flat records.") from error


class JsonDocument(Query):
    def __init__(self, file: File) -> None:
        self.file = file
        content = file.buffer()
        require_memory(file.name, GROWTH * len(content))
        columns = _columns_in(_parse(as_utf8(bytes(content), file.name), file, 1))
        if not columns or len({len(cells) for cells in columns.values()}) > 1:
            raise InputError(
                "not_a_table", f"{file.name} holds no table. Give a list of records, or lists of one length by name."
            )
        super().__init__(_frame(columns))

    def place(self, position: int) -> str:
        return f"record {position + 1:,} of {self.file.name}"


def _columns_in(document: Any) -> dict[str, list[Any]]:
    """A list of records or rows, lists by name, pandas' orientations, or any of these under one key."""
    if isinstance(document, list):
        if all(isinstance(row, list) for row in document) and len(set(map(len, document))) == 1:
            return {str(number): list(cells) for number, cells in enumerate(zip(*document, strict=True), 1)}
        return _by_column(document) if all(isinstance(record, dict) for record in document) else {}
    if not isinstance(document, dict):
        return {}
    if isinstance(document.get("columns"), list) and "data" in document:
        columns = _columns_in(document["data"])
        names = [str(name) for name in document["columns"]]
        return dict(zip(names, columns.values(), strict=True)) if len(set(names)) == len(columns) else {}
    lists = {name: cells for name, cells in document.items() if isinstance(cells, list)}
    if lists:
        nested = [cells for cells in lists.values() if cells and isinstance(cells[0], dict)]
        return _columns_in(nested[0]) if len(nested) == 1 else lists
    if not all(isinstance(cells, dict) for cells in document.values()):
        return {name: [value] for name, value in document.items()}
    if document and all(key.isdecimal() for key in document):
        return _by_column(list(document.values()))
    keys = list(dict.fromkeys(key for cells in document.values() for key in cells))
    return {name: [cells.get(key) for key in keys] for name, cells in document.items()}


class JsonLines(Table):
    """A whole file or, with `span`, the lines between two byte offsets."""

    span: tuple[int, int] | None = None
    first_line = 1

    def __init__(self, file: File) -> None:
        self.file = file
        head = file.head()
        self.is_utf8 = is_utf8(head)
        self.is_plain = self.is_utf8 and not head.startswith(codecs.BOM_UTF8)
        self.first = _frame(_by_column([record for _, record in islice(self._records(), SAMPLE_ROWS)]))
        self.columns = self.first.columns

    def _lines(self) -> Iterator[tuple[int, bytes]]:
        """The numbered lines that are not blank."""
        with self.file.open() as stream:
            lines = stream if self.is_utf8 and self.span is None else self._source().split(b"\n")
            for number, line in enumerate(lines, self.first_line):
                if line.strip():
                    yield number, as_utf8(line, self.file.name)

    def lines_between(self, span: tuple[int, int], first_line: int) -> "JsonLines":
        part = copy(self)
        part.span, part.first_line, part.first = span, first_line, self.first.clear()
        return part

    def _records(self) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, line in self._lines():
            record = _parse(line.rstrip(), self.file, number)
            if not isinstance(record, dict):
                raise InputError(
                    "not_a_table", f"Line {number} of {self.file.name} is not a JSON object. Give one on each line."
                )
            yield number, record

    def _source(self) -> Any:
        if self.span is not None:
            return self.file.buffer()[slice(*self.span)].removeprefix(codecs.BOM_UTF8)
        if self.is_plain and not set("*?[") & set(self.file.path or ""):
            return self.file.for_polars()
        return as_utf8(bytes(self.file.buffer()), self.file.name).removeprefix(codecs.BOM_UTF8)

    def _read(self, names: list[str], positions: NDArray[np.intp] | None = None) -> pl.DataFrame:
        query = pl.scan_ndjson(self._source(), schema=dict.fromkeys(names, pl.String))
        try:
            return (query if positions is None else rows_at(query, positions)).collect()
        except pl.exceptions.PolarsError:
            # Python's parser names the line, and takes the NaN that Python itself writes.
            records, batches = self._records(), []
            while batch := [record for _, record in islice(records, 50_000)]:
                batches.append(_frame(_by_column(batch, names)))
            return pl.concat(batches) if positions is None else pl.concat(batches)[positions]

    def load(self, roles: Mapping[str, str]) -> dict[str, Any]:
        return self._read(list(roles)).to_dict()

    def sample(self) -> Head:
        return self.first.fill_null("").to_dict(as_series=False)

    def details(self, positions: NDArray[np.intp]) -> pl.DataFrame:
        return self._read(self.columns, positions)

    def place(self, position: int) -> str:
        return f"line {next(islice(self._lines(), position, None))[0]} of {self.file.name}"
