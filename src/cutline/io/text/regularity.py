"""Prove that delimited text has one whole row on each line.

When Polars reads only some columns it overlooks a line with too many or too few cells, and lines that lie between two
stray quotes. Counting each line's separators and quotes shows both, at a small part of the cost of parsing.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from cutline.io.storage import Buffer
from cutline.threads import run_all

CHUNK_BYTES = 1 << 18
CHUNKS_PER_TASK = 32
QUOTE, NEWLINE, RETURN = b'"\n\r'
LOW_BITS = (np.uint64(1) << np.arange(64, dtype=np.uint64)) - np.uint64(1)

Offsets = NDArray[np.intp]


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
    ends, separators = np.flatnonzero(text == NEWLINE), _Marks(text == separator)
    if not has_quotes:
        return separators.before(ends)
    quotes = np.flatnonzero(is_quote := text == QUOTE)
    quotes_before = _Marks(is_quote).before(ends)
    if (quotes_before & 1).any():
        return None
    opening, closing = quotes[::2], quotes[1::2]
    quoted = np.concatenate([[0], np.cumsum(separators.before(closing) - separators.before(opening))])
    # In the middle of a cell, as in 5" by 7", quotes shield nothing.
    is_edge = np.zeros(256, np.bool_)
    is_edge[[separator, QUOTE, NEWLINE, RETURN]] = True
    if quoted[-1] and not (is_edge[text[opening - 1]].all() and is_edge[text[closing + 1]].all()):
        return None
    return separators.before(ends) - quoted[quotes_before >> 1]


class _Marks:
    """A mask as 64 bits a word, because a running sum over each byte would cost more than the parsing does."""

    def __init__(self, mask: NDArray[np.bool_]) -> None:
        bits = np.packbits(mask, bitorder="little")
        self.words = np.append(bits, np.zeros(-len(bits) % 8, np.uint8)).view("<u8")
        counts = np.bitwise_count(self.words)
        self.earlier = np.cumsum(counts, dtype=np.intp) - counts

    def before(self, offsets: Offsets) -> Offsets:
        words = offsets >> 6
        return self.earlier.take(words) + np.bitwise_count(self.words.take(words) & LOW_BITS.take(offsets & 63))


def ends_inside_quotes(buffer: Buffer, start: int, stop: int) -> bool:
    """Polars accepts a file that was cut off in the middle of a quoted number."""
    return buffer[max(start, buffer.rfind(b"\n", start, stop)) : stop].count(b'"') % 2 == 1
