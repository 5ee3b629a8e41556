"""Open files by what is in them, whatever they are called."""

import os
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from cutline.errors import InputError
from cutline.io.paths import find_files
from cutline.io.storage import File
from cutline.io.table import Table
from cutline.io.tables.columnar import Columnar
from cutline.io.tables.several import Several
from cutline.io.text.delimited import Delimited
from cutline.io.text.dialect import Dialect

SIGNATURES = {
    b"PAR1": "Parquet",
    b"ARROW1": "Arrow",
    b"\xff\xff\xff\xff": "Arrow stream",
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
}
# A byte-order mark, and the zeros of UTF-16, may come before and between the opening characters.
JSON_START = re.compile(rb'[\s\0\xef\xbb\xbf\xfe\xff]*(\{[\s\0]*["}]|\[[\s\0]*[\[\]{])')
JSON_NAME = re.compile(r"\.(json|jsonl|ndjson)(\.gz)?$", re.IGNORECASE)


def kind_of(file: File) -> str:
    start = file.head(1024)
    binary = next((kind for signature, kind in SIGNATURES.items() if start.startswith(signature)), None)
    # JSON after a comment or a code fence is still JSON, and its parser can name the line to delete.
    is_json = JSON_START.search(start) if JSON_NAME.search(file.name) else JSON_START.match(start)
    return binary or ("JSON" if is_json else "delimited")


def open_files(data: Any, sheet: str | int | None, markers: tuple[str, ...]) -> Table:
    source, files = find_files(data)
    # Only folders below the one that was named can add columns.
    partitioned = any(re.search(r"=[^/\\]*[/\\]", file.name.removeprefix(source)) for file in files if file.path)
    open_parts = partial(_open_each, files, sheet, markers, partitioned)
    if len(files) == 1:
        table = open_parts()[0]
    else:
        kind = kind_of(files[0])
        table = Several(open_parts, Columnar(kind, files, partitioned) if kind in ("Parquet", "Arrow") else None)
    table.source, table.markers = source, markers
    table.files = tuple(os.path.abspath(file.name) for file in files if file.path)
    table.stored_bytes = sum(file.stamp[0] for file in files)
    table.identity = tuple((file.path, file.stamp, file.held) for file in files)
    return table


def _open_each(
    files: Sequence[File], sheet: str | int | None, markers: tuple[str, ...], partitioned: bool
) -> list[Table]:
    tables: list[Table] = []
    dialect: Dialect | None = None
    for file in files:
        kind = kind_of(file)
        if sheet is not None and kind != "workbook":
            raise InputError(
                "conflicting_options", f"{file.name} is not a workbook, so it has no sheets. Leave `sheet` out."
            )
        table: Table
        if kind == "delimited":
            table = Delimited(file, markers, dialect)
            dialect = table.dialect
        elif kind == "JSON":
            from cutline.io.tables.records import open_json

            table = open_json(file)
        elif kind == "workbook":
            from cutline.io.tables.workbook import Sheet

            table = Sheet(file, sheet, markers)
        else:
            table = Columnar(kind, [file], partitioned)
        table.source, table.markers = file.name, markers
        tables.append(table)
    return tables
