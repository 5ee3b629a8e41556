"""Cut files into pieces that one task can read. The cuts depend on the data alone, never on the workers."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from typing import IO, NamedTuple

from cutline.errors import InputError
from cutline.io.disk.scratch import disk_errors
from cutline.io.disk.storage import File
from cutline.io.formats.columnar import Columnar
from cutline.io.formats.records import JsonLines
from cutline.io.memory import gigabytes
from cutline.io.table import Table
from cutline.io.tables.several import Several
from cutline.io.text.delimited import Delimited
from cutline.progress import track
from cutline.stores.sizing import files_of, rows_and_text

PIECE_ROWS = 1 << 22
PIECE_BYTES = 1 << 26
KEY_GROWTH = 4  # in memory, when each row may bring the name of a new group
LONGEST_CELL = 1 << 20
LARGEST_WHOLE = 4  # pieces' worth of text that cannot be cut

Opener = Callable[[], Table]
NewPath = Callable[[], str]


class Piece(NamedTuple):
    """Some whole files or parts of files, to be opened by a worker."""

    openers: list[Opener]
    source: str | None
    markers: tuple[str, ...]

    def open(self) -> Table:
        parts = [open_part() for open_part in self.openers]
        table = Several(lambda: parts)
        for each in (table, *parts):
            each.markers = self.markers
        table.source = self.source
        return table


def cut_into_pieces(table: Table, scratch: NewPath | None, *, has_keys: bool) -> list[Piece]:
    """`scratch` names a temporary file that the workers can read, if there is such a thing."""
    pieces: list[Piece] = []
    room, files = 0.0, files_of(table)
    for part in track(files, "Opening", len(files)):
        for opener, share in _cut(part, scratch, PIECE_ROWS // (KEY_GROWTH if has_keys else 1)):
            if share > room or not pieces:
                pieces.append(Piece([], table.source, table.markers))
                room = 1.0
            pieces[-1].openers.append(opener)
            room -= share
    return pieces


def _cut(table: Table, scratch: NewPath | None, most_rows: int) -> Iterator[tuple[Opener, float]]:
    """Openers, each with the share of a piece that it fills."""
    rows, size = rows_and_text(table)
    share = max(rows / most_rows, size / PIECE_BYTES)
    table = copy(table)
    table.identity = None  # it holds all of a stream, which must not travel with every piece
    if isinstance(table, Columnar):
        file = _unpacked(table.parts[0], scratch)
        for start in range(0, int(rows), most_rows):
            stop = min(start + most_rows, int(rows))
            opener = partial(Columnar, table.kind, [file], slice(start, stop))
            yield opener, (stop - start) / most_rows
        return
    if share > 1 and isinstance(table, Delimited | JsonLines):
        table.file = _unpacked(table.file, scratch)
        if table.is_utf8 and b"\n" in table.file.head() and _is_plain(table.file):
            for span, first_line in _spans(table, int(size / share)):
                yield partial(copy, table.lines_between(span, first_line)), 1.0
            return
        if share > LARGEST_WHOLE:
            raise InputError(
                "too_large",
                f"{table.file.name} holds about {gigabytes(size)} of text that cannot be read in parts. "
                "Save it as Parquet, as uncompressed UTF-8 with ordinary line ends, or as several smaller files.",
            )
    yield partial(copy, table), share


def _is_plain(file: File) -> bool:
    return file.path is not None and file.compression is None


def _unpacked(file: File, scratch: NewPath | None) -> File:
    if scratch is None or _is_plain(file):
        return file
    with disk_errors(), open(path := scratch(), "wb") as target:
        for step, _ in file.unpacking() if file.compression else [(file.head(-1), 0)]:
            target.write(step)
    plain = File(path, None, file.partition)
    plain.name = file.name
    return plain


def _spans(table: Delimited | JsonLines, step: int) -> Iterator[tuple[tuple[int, int], int]]:
    """Runs of whole rows, each with the number of its first line."""
    start, stop, line = 0, table.file.stamp[0], 1
    if isinstance(table, Delimited):
        (_, start, stop), line = table.content(), table.dialect.first_line
    with table.file.open() as stream:
        while start < stop:
            stream.seek(start)
            text = stream.read(step) + stream.readline()
            if isinstance(table, Delimited) and text.count(b'"') % 2:
                text += _rest_of_cell(stream)
            yield (start, min(start + len(text), stop)), line
            start, line = start + len(text), line + text.count(b"\n")


def _rest_of_cell(stream: IO[bytes]) -> bytes:
    """The lines up to the one that closes a quote. If none does soon, the quote was a stray one."""
    lines, quotes = stream.readlines(LONGEST_CELL), 1
    for count, line in enumerate(lines, 1):
        quotes += line.count(b'"')
        if quotes % 2 == 0:
            return b"".join(lines[:count])
    return b""
