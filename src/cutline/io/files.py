"""Open files by what is in them, whatever they are called."""

import os
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from cutline.errors import InputError, Notice
from cutline.io.disk.paths import FileSet, behind, find_files
from cutline.io.disk.storage import File
from cutline.io.formats.archives import Archive
from cutline.io.formats.columnar import Columnar
from cutline.io.formats.records import open_json
from cutline.io.table import Table
from cutline.io.tables.several import Several
from cutline.io.text.delimited import Delimited
from cutline.io.text.dialect import Dialect
from cutline.wording import counted, listing

SIGNATURES = {
    b"PAR1": "Parquet",
    b"ARROW1": "Arrow",
    b"\xff\xff\xff\xff": "Arrow stream",
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
}
# A byte-order mark, and the zeros of UTF-16, may come before and between the opening characters.
JSON_START = re.compile(rb'[\s\0\xef\xbb\xbf\xfe\xff]*(\{[\s\0]*["}]|\[[\s\0]*[\[\]{])')
JSON_NAME = re.compile(r"\.(json|jsonl|ndjson)(\.gz|\.bz2|\.xz)?$", re.IGNORECASE)


def kind_of(file: File) -> str:
    start = file.head(1024)
    binary = next((kind for signature, kind in SIGNATURES.items() if start.startswith(signature)), None)
    if binary == "workbook" and (names := file.members()) and all(name.endswith(".npy") for name in names):
        return "NumPy"
    # JSON after a comment or a code fence is still JSON, and its parser can name the line to delete.
    is_json = JSON_START.search(start) if JSON_NAME.search(file.name) else JSON_START.match(start)
    return binary or ("JSON" if is_json else "delimited")


def open_files(data: Any, sheet: str | int | None, markers: tuple[str, ...]) -> Table:
    table = open_found(find_files(data), sheet, markers)
    table.files += behind(data)
    return table


def open_found(found: FileSet, sheet: str | int | None, markers: tuple[str, ...]) -> Table:
    source, files, left_out, _ = _without_notes(found, sheet, markers)
    open_parts = partial(_open_each, files, sheet, markers)
    if len(files) == 1 and not files[0].partition:
        table = open_parts()[0]
    else:
        kind, suffixes = kind_of(files[0]), {os.path.splitext(file.name)[1] for file in files}
        together = Columnar(kind, files) if kind in ("Parquet", "Arrow") and len(suffixes) == 1 else None
        table = Several(open_parts, together, [name for file in files for name in file.partition])
    if left_out:
        names = listing([os.path.basename(name) for name in left_out], 5)
        sentence = f"{counted(len(left_out), 'file')} went unread, being empty, hidden or no table of rows: {names}."
        table.warnings += (Notice("files_left_out", sentence, count=len(left_out)),)
    table.is_packed = any(file.compression for file in files) or kind_of(files[0]) not in ("delimited", "JSON")
    table.source, table.markers = source, markers
    table.files = tuple(os.path.abspath(file.name) for file in files if file.path)
    table.stored_bytes = sum(file.stamp[0] for file in files)
    table.identity = tuple((file.path, file.stamp, file.held) for file in files)
    return table


def _without_notes(found: FileSet, sheet: str | int | None, markers: tuple[str, ...]) -> FileSet:
    """In a folder, a JSON file may be a note on the other files, such as a saved decision."""
    doubtful = [file for file in found.files if file.name in found.unnamed and file.name.lower().endswith(".json")]
    if not doubtful or len(doubtful) == len(found.files):
        return found

    def columns_of(file: File) -> set[str]:
        try:
            return {name.casefold() for name in _open_each([file], sheet, markers)[0].columns}
        except InputError as error:
            if error.code != "not_a_table":
                raise
            return set()

    columns = columns_of(next(file for file in found.files if file not in doubtful))
    notes = [file for file in doubtful if len(columns & columns_of(file)) < min(2, len(columns))]
    files = [file for file in found.files if file not in notes]
    return found._replace(files=files, left_out=found.left_out + [file.name for file in notes])


def _open_each(files: Sequence[File], sheet: str | int | None, markers: tuple[str, ...]) -> list[Table]:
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
            table = open_json(file)
        elif kind == "NumPy":
            table = Archive(file)
        elif kind == "workbook":
            from cutline.io.formats.workbook import Sheet

            table = Sheet(file, sheet, markers)
        else:
            table = Columnar(kind, [file])
        table.source, table.markers, table.partition = file.name, markers, file.partition
        tables.append(table)
    return tables
