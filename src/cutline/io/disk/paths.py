"""Which files a path, a pattern, a folder or a stream stands for."""

import glob
import io
import os
import sys
from pathlib import Path
from typing import IO, Any, NamedTuple

from cutline.data.rows import OPEN_FILE
from cutline.errors import InputError
from cutline.io.disk.folders import contents_of, partition_of
from cutline.io.disk.storage import TEXT_GROWTH, File
from cutline.io.memory import require_memory


class FileSet(NamedTuple):
    source: str  # what to call the data
    files: list[File]  # in name order
    left_out: list[str]
    unnamed: set[str]  # those of `files` that were taken only because they are in a folder


def find_files(data: Any) -> FileSet:
    if isinstance(data, bytes | io.IOBase):
        content = data if isinstance(data, bytes) else data.read()
        content = content.encode() if isinstance(content, str) else content
        return FileSet(OPEN_FILE, [File(OPEN_FILE, content)], [], set())
    patterns = [os.fspath(path) for path in (data if isinstance(data, list | tuple) else [data])]
    name = "standard input" if patterns[0] == "-" else patterns[0]
    found = FileSet(name if len(patterns) == 1 else f"{name} and {len(patterns) - 1} more", [], [], set())
    # Overlapping patterns must not count a file twice, and Spark leaves empty files among its parts.
    once = {file.path or id(file): file for pattern in patterns for file in _files_for(pattern, found)}
    found.files.extend([file for file in once.values() if file.stamp[0]] or [*once.values()][:1])
    empty = [file.name for file in once.values() if not file.stamp[0] and not file.name.endswith("_SUCCESS")]
    left_out = [name for name in found.left_out if os.path.realpath(name) not in once]
    return found._replace(left_out=list(dict.fromkeys(left_out + empty)))


def behind(stream: Any) -> tuple[str, ...]:
    """The file that an open stream reads, if it is one."""
    name = getattr(stream, "name", "") if isinstance(stream, io.IOBase) else ""
    path = os.path.realpath(f"/dev/fd/{name}" if isinstance(name, int) else os.fsdecode(name or ""))
    return (path,) if os.path.isfile(path) else ()


def _files_for(pattern: str, found: FileSet) -> list[File]:
    if pattern == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("unreadable_file", "Nothing is piped to standard input. Pipe a table in, or give a file.")
        return [File("standard input", _all_of(sys.stdin.buffer, "standard input"))]
    path = os.path.expanduser(pattern)
    matches = [path] if os.path.exists(path) else sorted(glob.glob(path, recursive=True))
    if not matches:
        problem = "No file matches" if set("*?[") & set(pattern) else "There is no file"
        raise InputError("no_file", f"{problem} {pattern}. Check the path; the current folder is {os.getcwd()}.")
    names = []
    for match in matches:
        if os.path.isdir(match):
            tables, others = contents_of(match)
            found.left_out.extend(others)
            found.unnamed.update(tables)
            names += tables
        else:
            names.append(match)
    if not names:
        raise InputError(
            "no_file", f"There are no Parquet, Arrow, CSV or JSON files in {pattern}. Give a file or a pattern."
        )
    return [File(name, None, partition_of(name, path)) if os.path.isfile(name) else _drained(name) for name in names]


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
        require_memory(name, TEXT_GROWTH * held.tell())
    return held.getvalue()
