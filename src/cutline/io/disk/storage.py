"""The bytes of a file, a compressed file or a stream."""

import bz2
import codecs
import gzip
import io
import lzma
import mmap
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import accumulate
from typing import IO, Any

from cutline.errors import InputError
from cutline.io.memory import fits, require_memory
from cutline.wording import one_line

HEAD_BYTES = 1 << 18
STEP_BYTES = 1 << 23
TEXT_GROWTH = 3  # from text to its copies and columns
DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
}
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]

Buffer = bytes | mmap.mmap


class File:
    """A file is read again when more of it is wanted. A stream cannot be, so its bytes are `held`."""

    scratch: object = None  # keeps a temporary file for as long as it is used

    def __init__(self, name: str, held: bytes | None = None, partition: Mapping[str, str | None] = {}) -> None:
        self.name, self.held = name, held
        self.partition = partition  # the columns that its folders add
        self.path = os.path.realpath(name) if held is None else None
        with self._explained():
            self.stamp = self._stamp()
            with self._open_raw() as raw:
                start = raw.read(10)
        self.compression = next((magic for magic in DECOMPRESSORS if start.startswith(magic)), None)

    def _stamp(self) -> tuple[int, int]:
        if self.path is None:
            return len(self.held or b""), 0
        status = os.stat(self.path)
        return status.st_size, status.st_mtime_ns

    def _open_raw(self) -> IO[bytes]:
        return io.BytesIO(self.held or b"") if self.path is None else open(self.path, "rb")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
            if not isinstance(error, OSError) or error.errno is None:
                raise self.damaged("compressed", error) from error
            raise InputError(
                "unreadable_file", f"Cannot read {self.name}: {error.strerror or error}. Check the path."
            ) from error

    def damaged(self, kind: str, error: BaseException) -> InputError:
        return InputError(
            "damaged_file", f"{self.name} is a truncated or damaged {kind} file ({one_line(error)}). Write it again."
        )

    def check_unchanged(self) -> None:
        with self._explained():
            if self._stamp() != self.stamp:
                raise InputError(
                    "changed_data", f"{self.name} has changed since it was opened. Read it again once it is complete."
                )

    @contextmanager
    def open(self, *, raw: bool = False) -> Iterator[IO[bytes]]:
        self.check_unchanged()
        with self._explained(), self._open_raw() as stream:
            yield stream if raw or self.compression is None else DECOMPRESSORS[self.compression](stream)

    def head(self, size: int = HEAD_BYTES) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def unpacking(self) -> Iterator[tuple[bytes, float]]:
        """The content in steps, each with the size of the whole if the rest is packed as tightly."""
        with self.open(raw=True) as raw:
            stream, size = DECOMPRESSORS[self.compression or b""](raw), 0
            while step := stream.read(STEP_BYTES):
                size += len(step)
                yield step, size * self.stamp[0] / raw.tell()

    def likely_size(self) -> float:
        """Of the content. A file that is packed very tightly is followed further, as its start says little."""
        size: float = self.stamp[0]
        for steps, (_, size) in enumerate(self.unpacking() if self.compression else (), 1):
            if size < 20 * self.stamp[0] or steps == 32:
                break
        return size

    def buffer(self, growth: float = TEXT_GROWTH) -> Buffer:
        """All of the content, mapped where that is possible. Unpacking it is refused unless `growth` times it fits."""
        if self.compression:
            return self._unpacked(growth)
        with self.open() as stream:
            if self.path is None or not self.stamp[0]:
                return stream.read()
            return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)

    def _unpacked(self, growth: float) -> bytes:
        held, is_measured = io.BytesIO(), False
        for step, likely in self.unpacking():
            if not is_measured and not fits(growth * likely):
                for size in accumulate(len(step) for step, _ in self.unpacking()):  # none of which is kept
                    require_memory(self.name, growth * size)
                is_measured = True
            held.write(step)
        return held.getvalue()

    def members(self) -> dict[str, int]:
        """The unpacked size of each file in a zip archive. Nothing if this is none."""
        with suppress(zipfile.BadZipFile), self.open() as stream:
            archive = zipfile.ZipFile(io.BytesIO(self.buffer()) if self.compression else stream)
            return {member.filename: member.file_size for member in archive.infolist()}
        return {}

    def for_polars(self) -> str | bytes:
        self.check_unchanged()
        return self.path if self.path and not self.compression else bytes(self.buffer())


def is_utf8(content: bytes) -> bool:
    """True of plain UTF-8, even if the last character is cut off. UTF-16 shows in the zeros of its first line."""
    try:
        if not content.isascii():
            codecs.getincrementaldecoder("utf-8")().decode(content)
    except UnicodeDecodeError:
        return False
    return b"\0" not in content[:16]


def as_utf8(content: bytes, name: str) -> bytes:
    if is_utf8(content):
        return content
    from charset_normalizer import from_bytes

    match = from_bytes(content, cp_isolation=ENCODINGS, threshold=0.5, preemptive_behaviour=False).best()
    if match is None or "\0" in str(match)[:HEAD_BYTES]:
        raise InputError(
            "unreadable_file",
            f"{name} is binary, or text in an encoding other than UTF-8, UTF-16 and Windows-1252. "
            "Give CSV, Parquet, Arrow, JSON or xlsx.",
        )
    return str(match).encode()
