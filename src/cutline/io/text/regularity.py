"""Prove that delimited text has one whole row on each line.

When Polars reads only some columns it overlooks a line with too many or too few cells, and lines that lie between two
stray quotes. Counting each line's separators and quotes shows both, at a small part of the cost of parsing.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from cutline.io.disk.storage import Buffer
from cutline.threads import run_all

CHUNK_BYTES = 1 << 18
CHUNKS_PER_TASK = 32
QUOTE, NEWLINE, RETURN = b'"\n\r'

Offsets = NDArray[np.int64]
Bits = NDArray[np.uint64]


def line_starts(buffer: Buffer, start: int, stop: int, step: int) -> list[int]:
    """Offsets of lines about `step` bytes apart, from `start` to `stop`."""
    offsets = [start]
    while offsets[-1] < stop:
        offsets.append(buffer.find(b"\n", offsets[-1] + step, stop) + 1 or stop)
    return offsets


def count_regular_lines(buffer: Buffer, start: int, stop: int, separator: str, width: int) -> int | None:
    """The number of lines, or None unless each of them holds `width` cells."""

    def count_task(span: tuple[int, int]) -> int | None:
        total = 0
        for first, last in pairwise(line_starts(buffer, *span, CHUNK_BYTES)):
            text = np.frombuffer(buffer, np.uint8, last - first, first)
            counts = _separators_before_line_ends(text, ord(separator), buffer.find(b'"', first, last) >= 0)
            if counts is None or not np.array_equal(counts, np.arange(1, len(counts) + 1) * (width - 1)):
                return None
            total += len(counts)
        return total

    counts = run_all(count_task, list(pairwise(line_starts(buffer, start, stop, CHUNK_BYTES * CHUNKS_PER_TASK))))
    return None if None in counts else sum(count or 0 for count in counts)


def _separators_before_line_ends(text: NDArray[np.uint8], separator: int, has_quotes: bool) -> Offsets | None:
    """Those inside a quoted cell do not count. None if a quote is open at a line's end, or may be a stray one."""
    if text[-1] != NEWLINE:
        text = np.append(text, np.uint8(NEWLINE))
    is_end = text == NEWLINE
    separators = _bits(text == separator)
    if has_quotes:
        quotes, ends = _bits(text == QUOTE), _bits(is_end)
        inside = _odd_so_far(quotes)
        if (ends & inside).any():
            return None
        if (separators & inside).any():
            # In the middle of a cell, as in 5" by 7", quotes shield nothing.
            edges = separators | quotes | ends | _bits(text == RETURN)
            after_edge = edges << 1 | np.append(np.uint64(1), edges[:-1] >> 63)
            before_edge = edges >> 1 | np.append(edges[1:] << 63, np.uint64(0))
            if (quotes & (inside & ~after_edge | ~inside & ~before_edge)).any():
                return None
        separators &= ~inside
    counts, offsets = np.bitwise_count(separators), np.flatnonzero(is_end)
    words = offsets >> 6
    later = separators.take(words, mode="clip") >> (offsets & 63).view(np.uint64)
    return np.cumsum(counts, dtype=np.intp).take(words, mode="clip") - np.bitwise_count(later)


def _bits(mask: NDArray[np.bool_]) -> Bits:
    """64 bytes to a word, because a running sum over each byte would cost more than the parsing does."""
    packed = np.packbits(mask, bitorder="little")
    return np.append(packed, np.zeros(-len(packed) % 8, np.uint8)).view("<u8")


def _odd_so_far(marks: Bits) -> Bits:
    """Set from each first mark of a pair up to the second."""
    odd = marks.copy()
    for shift in (1, 2, 4, 8, 16, 32):
        odd ^= odd << shift
    odd[1:] ^= -np.bitwise_xor.accumulate(odd[:-1] >> 63)
    return odd


def ends_inside_quotes(buffer: Buffer, start: int, stop: int) -> bool:
    """Polars accepts a file that was cut off in the middle of a quoted number."""
    return buffer[max(start, buffer.rfind(b"\n", start, stop)) : stop].count(b'"') % 2 == 1
