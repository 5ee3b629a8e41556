"""Which files a path, a pattern, a folder or a stream stands for."""

import glob
import io
import os
import re
import sys
from pathlib import Path
from typing import IO, Any

from cutline.errors import InputError
from cutline.io.memory import require_memory
from cutline.io.storage import File

DATA_FILE = re.compile(r"\.(csv|tsv|jsonl|ndjson|json|arrow|feather|ipc)(\.gz|\.bz2|\.xz)?$", re.IGNORECASE)
PARQUET_FILE = re.compile(r"\.(parquet|parq|pq)$", re.IGNORECASE)


def find_files(data: Any) -> tuple[str, list[File]]:
    """What to call the data, and its files in name order."""
    if isinstance(data, bytes | io.IOBase):
        content = data if isinstance(data, bytes) else data.read()
        return "the input", [File("the input", content.encode() if isinstance(content, str) else content)]
    patterns = [os.fspath(path) for path in (data if isinstance(data, list | tuple) else [data])]
    files = [file for pattern in patterns for file in _files_for(pattern)]
    # Overlapping patterns must not count a file twice, and Spark leaves empty files among its parts.
    files = list({file.path or id(file): file for file in files}.values())
    files = [file for file in files if file.stamp[0]] or files[:1]
    name = "standard input" if patterns[0] == "-" else patterns[0]
    return name if len(patterns) == 1 else f"{name} and {len(patterns) - 1} more", files


def _files_for(pattern: str) -> list[File]:
    if pattern == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("unreadable_file", "Nothing is piped to standard input. Pipe a table in, or give a file.")
        return [File("standard input", _all_of(sys.stdin.buffer, "standard input"))]
    if re.match(r"\w{2,}://", pattern):
        raise InputError(
            "unreadable_file",
            f"{pattern} is not a local file. Download it first or, in Python, give a frame that reads it.",
        )
    path = os.path.expanduser(pattern)
    matches = [path] if os.path.exists(path) else sorted(glob.glob(path, recursive=True))
    if not matches:
        problem = "No file matches" if set("*?[") & set(pattern) else "There is no file"
        raise InputError("no_file", f"{problem} {pattern}. Check the path; the current folder is {os.getcwd()}.")
    names = [name for match in matches for name in (_inside(match) if os.path.isdir(match) else [match])]
    if not names:
        raise InputError(
            "no_file", f"There are no Parquet, Arrow, CSV or JSON files in {pattern}. Give a file or a pattern."
        )
    return [File(name) if os.path.isfile(name) else _drained(name) for name in names]


def _inside(folder: str) -> list[str]:
    """Names that start with _ or a dot are bookkeeping, as is anything beside Parquet files."""
    if os.path.isdir(os.path.join(folder, "_delta_log")):
        raise InputError(
            "delta_table", f"{folder} is a Delta table, whose files include deleted rows. Give pl.scan_delta() of it."
        )
    found = [path.relative_to(folder) for path in sorted(Path(folder).rglob("*")) if path.is_file()]
    names = [os.path.join(folder, path) for path in found if not any(part[0] in "_." for part in path.parts)]
    return list(filter(PARQUET_FILE.search, names)) or list(filter(DATA_FILE.search, names))


def _drained(name: str) -> File:
    """A pipe can be read only once."""
    try:
        if not Path(name).is_fifo():
            raise InputError(
                "unreadable_file", f"{name} is not a file or a pipe. Give a file, or - for standard input."
            )
        with open(name, "rb") as pipe:
            return File(name, _all_of(pipe, name))
    except OSError as error:
        raise InputError("unreadable_file", f"Cannot read {name}: {error.strerror}. Check the path.") from error


def _all_of(stream: IO[bytes], name: str) -> bytes:
    held = io.BytesIO()
    while held.write(stream.read(1 << 24)):
        require_memory(name, 3 * held.tell())
    return held.getvalue()
