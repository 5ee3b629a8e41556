"""Prove that delimited text has one whole row on each line.

When Polars reads only some columns it overlooks a line with too many cells, and lines that lie between two stray
quotes. Counting separators and line ends shows both, at a small part of the cost of parsing.
"""

from itertools import pairwise

import numpy as np

from cutline.io.storage import Buffer
from cutline.threads import run_all

CHUNK_BYTES = 1 << 18
CHUNKS_PER_TASK = 32


def line_starts(buffer: Buffer, start: int, stop: int, step: int) -> list[int]:
    """Offsets of lines about `step` bytes apart, from `start` to `stop`."""
    offsets = [start]
    while offsets[-1] < stop:
        offsets.append(buffer.find(b"\n", offsets[-1] + step, stop) + 1 or stop)
    return offsets


def count_regular_lines(buffer: Buffer, start: int, stop: int, separator: str, width: int) -> int | None:
    """The number of lines, or None if they do not all hold `width` cells."""

    def count_chunk(start: int, stop: int) -> int | None:
        chunk = np.frombuffer(buffer, np.uint8, stop - start, start)
        lines = np.count_nonzero(chunk == ord("\n")) + (buffer[stop - 1] != ord("\n"))
        separators = chunk == ord(separator)
        if np.count_nonzero(separators) == lines * (width - 1):
            return int(lines)
        quotes_before = np.flatnonzero(chunk == ord('"')).searchsorted(np.flatnonzero(separators))
        return int(lines) if np.count_nonzero(quotes_before & 1 == 0) == lines * (width - 1) else None

    def count_task(span: tuple[int, int]) -> int | None:
        total = 0
        for chunk in pairwise(line_starts(buffer, *span, CHUNK_BYTES)):
            if (lines := count_chunk(*chunk)) is None:
                return None
            total += lines
        return total

    counts = run_all(count_task, list(pairwise(line_starts(buffer, start, stop, CHUNK_BYTES * CHUNKS_PER_TASK))))
    return None if None in counts else sum(count or 0 for count in counts)


def ends_inside_quotes(buffer: Buffer, start: int, stop: int) -> bool:
    """Polars accepts a file that was cut off in the middle of a quoted number."""
    return buffer[max(start, buffer.rfind(b"\n", start, stop)) : stop].count(b'"') % 2 == 1
