"""Which files of a folder hold its table, and the columns that folders named like month=3 add."""

import os
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple, NoReturn
from urllib.parse import unquote

from cutline.errors import InputError
from cutline.wording import listing

PACKED = r"(\.gz|\.bz2|\.xz)?$"
DATA = re.compile(rf"\.(parquet|parq|pq|csv|tsv|jsonl|ndjson|json|arrow|feather|ipc|xlsx|npz){PACKED}", re.I)
PERHAPS_DATA = re.compile(
    rf"(^[^.]*|\.(txt|dat|tab|psv|out|raw|xls[bm]?|ods|npy|orc|avro|zip|zst|lz4|snappy|gz|bz2|xz|\d+)){PACKED}", re.I
)
PROSE = re.compile(r"readme|licen[cs]e|notice|notes|changelog|requirements|makefile|dockerfile", re.I)
TABLE_FORMATS = {"_delta_log": "a Delta table", ".hoodie": "a Hudi table"}
NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


class Contents(NamedTuple):
    tables: list[str]
    others: list[str]  # left out, which the user is told. Bookkeeping, such as _SUCCESS, is not even that.


def contents_of(folder: str) -> Contents:
    contents, doubtful = Contents([], []), []
    for path in _walk(folder, frozenset()):
        name, parts = os.path.basename(path), PurePath(os.path.relpath(path, folder)).parts
        if any(part[0] in "_." and "=" not in part for part in parts) or name.startswith("~$"):
            if DATA.search(name) and not name.startswith(("._", "~$")):
                contents.others.append(path)
        elif DATA.search(name):
            contents.tables.append(path)
        elif PERHAPS_DATA.search(name) and not PROSE.match(name):
            doubtful.append(path)
        else:
            contents.others.append(path)
    if doubtful:
        names = listing([os.path.relpath(path, folder) for path in doubtful])
        _ask(folder, f"{folder} holds {names}, which may or may not be rows of the table.")
    stems: dict[str, str] = {}
    for path in contents.tables:
        if (twin := stems.setdefault(DATA.sub("", path), path)) != path:
            _ask(folder, f"{twin} and {path} may hold the same rows.")
    return contents


def _ask(folder: str, doubt: str) -> NoReturn:
    pattern = os.path.join(folder, "**", "*.csv")
    raise InputError("unclear_files", f"{doubt} Give the files, or a pattern for them such as '{pattern}'.")


def _walk(folder: str, above: frozenset[str]) -> Iterator[str]:
    """Every file in name order, through links too. A link that leads back up is not followed."""
    if (real := os.path.realpath(folder)) in above:
        return
    try:
        with os.scandir(folder) as scan:
            entries = sorted(scan, key=lambda entry: entry.name)
    except OSError as error:
        raise InputError(
            "unreadable_file", f"Cannot read {folder}: {error.strerror}. Check its permissions."
        ) from error
    for entry in entries:
        if kind := "an Iceberg table" if entry.name.endswith(".metadata.json") else TABLE_FORMATS.get(entry.name):
            raise InputError(
                "delta_table",
                f"{folder} belongs to {kind}, whose files include deleted rows. Give a Polars scan of the table.",
            )
        if entry.is_dir():
            yield from _walk(entry.path, above | {real})
        elif entry.is_file():
            yield entry.path
        elif entry.is_symlink() and not os.path.exists(entry.path) and entry.name[0] not in "_.":
            raise InputError("no_file", f"The link {entry.path} leads nowhere. Mend it, or delete it.")


def partition_of(path: str, named: str) -> dict[str, str | None]:
    """Only folders below the one that was `named`, or that its wildcards stand for, add columns. 007 stays text."""
    fixed = PurePath(named).parts
    folders = PurePath(path).parts[:-1]
    start = next((n for n, pair in enumerate(zip(folders, fixed, strict=False)) if pair[0] != pair[1]), len(fixed))
    pairs = (folder.partition("=") for folder in folders[start:])
    return {unquote(key): None if value == NO_VALUE else unquote(value) for key, sign, value in pairs if key and sign}
