"""JSON and JSON Lines. Numbers are taken as text, so that no column is typed from its first rows."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from functools import partial, reduce
from itertools import islice, pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cutline.errors import InputError
from cutline.io.disk.storage import File, as_utf8, is_utf8
from cutline.io.memory import require_memory
from cutline.io.table import SAMPLE_ROWS, Head, Table
from cutline.io.tables.frames import Arrays
from cutline.io.tables.nesting import Path, at_path, paths_in
from cutline.io.tables.queries import PolarsTable, rows_at
from cutline.io.text.regularity import line_starts
from cutline.wording import quote

GROWTH = 15  # from a document to its Python objects
LONGEST_LINE = 1 << 26
STEP_BYTES = 1 << 24
DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


def open_json(file: File) -> Table:
    """The content decides between one document and one record on each line, whatever the file is called."""
    text = as_utf8(file.head(), file.name).decode("utf-8-sig", errors="replace")
    with suppress(ValueError, RecursionError):
        first, end = DECODER.raw_decode(text := text.lstrip())
        if isinstance(first, dict) and "\n" not in text[:end] and text[end:].lstrip().startswith("{"):
            return JsonLines(file)
    is_long_record = text.startswith("{") and "\n" not in text and re.search(r"\.(jsonl|ndjson)", file.name, re.I)
    return JsonLines(file) if is_long_record else JsonDocument(file)


def _text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _frame(columns: Mapping[str, list[Any]]) -> pl.DataFrame:
    return pl.DataFrame({name: pl.Series(list(map(_text, cells)), dtype=pl.String) for name, cells in columns.items()})


def _by_column(records: list[dict[str, Any]], paths: Mapping[str, Path] | None = None) -> dict[str, list[Any]]:
    paths = paths or {key: (key,) for record in records for key in record}
    return {name: at_path(records, path) for name, path in paths.items()}


def _text_fields(paths: Iterable[Path]) -> dict[str, Any]:
    below: dict[str, list[Path]] = {}
    for path in paths:
        below.setdefault(path[0], []).extend([path[1:]] if path[1:] else [])
    return {key: pl.Struct(_text_fields(rest)) if rest else pl.String for key, rest in below.items()}


def _field(record: pl.Expr, key: str) -> pl.Expr:
    return record.struct.field(key)


def _outline(lines: bytes) -> dict[str, Any] | None:
    """A record with every key that any of the lines has. None if Polars cannot tell."""
    try:
        outline = _as_record(pl.scan_ndjson(lines, infer_schema_length=None).collect_schema())
    except pl.exceptions.PolarsError:
        return None
    # It takes a key for text if that holds text in one line and a record in another.
    keys = b"|".join(re.escape(path[-1].encode()) for path in paths_in([outline]).values())
    return (
        None if lines.count(b"{") > lines.count(b"\n") + 1 and re.search(rb'"(%b)"\s*:\s*\{' % keys, lines) else outline
    )


def _as_record(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _as_record(kind.to_schema()) if isinstance(kind, pl.Struct) else None for key, kind in fields.items()}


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


class JsonDocument(PolarsTable):
    def __init__(self, file: File) -> None:
        self.file = file
        content = file.buffer(GROWTH)
        require_memory(file.name, GROWTH * len(content))
        columns = _columns_in(_parse(as_utf8(bytes(content), file.name), file, 1))
        if not columns or len({len(cells) for cells in columns.values()}) > 1:
            raise InputError(
                "not_a_table", f"{file.name} holds no table. Give a list of records, or lists of one length by name."
            )
        table = Arrays(columns)
        table.look_further()
        super().__init__(_frame(table.arrays))
        self.paths = table.paths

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
    has_looked = False

    def __init__(self, file: File) -> None:
        self.file = file
        head = file.head()
        self.is_utf8 = is_utf8(head)
        self.is_plain = self.is_utf8 and not head.startswith(codecs.BOM_UTF8)
        records = [record for _, record in islice(self._records(), SAMPLE_ROWS)]
        self.paths = paths_in(records)
        self.first, self.columns = _frame(_by_column(records, self.paths)), list(self.paths)

    def look_further(self) -> None:
        if self.has_looked:
            return
        text = self.file.buffer() if self.is_plain else self._text()
        paths, line = dict(self.paths), 1
        for start, stop in pairwise(line_starts(text, 0, len(text), STEP_BYTES)):
            part = text[start:stop]
            outline = _outline(part)
            records = [outline] if outline else [r for _, r in self._records(enumerate(part.split(b"\n"), line))]
            paths |= {name: path for name, path in paths_in(records).items() if name not in paths}
            line += part.count(b"\n")
        self.paths, self.has_looked = paths, True
        self.columns = list(self.paths)

    def _lines(self) -> Iterator[tuple[int, bytes]]:
        with self.file.open() as stream:
            is_whole = self.is_utf8 and self.span is None
            lines = iter(partial(stream.readline, LONGEST_LINE), b"") if is_whole else self._own_text().split(b"\n")
            for number, line in enumerate(lines, self.first_line):
                if len(line) >= LONGEST_LINE:
                    message = f"Line {number} of {self.file.name} is over 64 MB long. Give one record on each line."
                    raise InputError("too_large", message)
                yield number, line

    def lines_between(self, span: tuple[int, int], first_line: int) -> "JsonLines":
        part = copy(self)
        part.span, part.first_line, part.first = span, first_line, self.first.clear()
        return part

    def _records(self, lines: Iterable[tuple[int, bytes]] | None = None) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, line in (pair for pair in lines or self._lines() if pair[1].strip()):
            record = _parse(as_utf8(line, self.file.name).rstrip(), self.file, number)
            if not isinstance(record, dict):
                raise InputError(
                    "not_a_table", f"Line {number} of {self.file.name} is not a JSON object. Give one on each line."
                )
            yield number, record

    def _text(self) -> bytes:
        return as_utf8(bytes(self.file.buffer()), self.file.name).removeprefix(codecs.BOM_UTF8)

    def _own_text(self) -> bytes:
        if self.span is None:
            return self._text()
        return self.file.buffer()[slice(*self.span)].removeprefix(codecs.BOM_UTF8)

    def _read(self, names: list[str], positions: NDArray[np.intp] | None = None) -> pl.DataFrame:
        paths = {name: self.paths[name] for name in names}
        in_place = self.span is None and self.is_plain and not set("*?[") & set(self.file.path or "")
        source = self.file.for_polars() if in_place else self._own_text()
        fields = _text_fields(paths.values())
        columns = (reduce(_field, path[1:], pl.nth(list(fields).index(path[0]))) for path in paths.values())
        query = pl.scan_ndjson(source, schema=fields).select(map(pl.Expr.alias, columns, names))
        try:
            return (query if positions is None else rows_at(query, positions)).collect()
        except pl.exceptions.PolarsError:
            # Python's parser names the line, and takes the NaN that Python itself writes.
            records, batches = self._records(), []
            while batch := [record for _, record in islice(records, 50_000)]:
                batches.append(_frame(_by_column(batch, paths)))
            return pl.concat(batches) if positions is None else pl.concat(batches)[positions]

    def load(self, roles: Mapping[str, str]) -> dict[str, Any]:
        return self._read(list(roles)).to_dict()

    def sample(self) -> Head:
        first = self.first.fill_null("").to_dict(as_series=False)
        return {name: first.get(name, [""] * self.first.height) for name in self.columns}

    def details(self, positions: NDArray[np.intp]) -> pl.DataFrame:
        return self._read(self.columns, positions)

    def place(self, position: int) -> str:
        numbers = (number for number, line in self._lines() if line.strip())
        return f"line {next(islice(numbers, position, None))} of {self.file.name}"
