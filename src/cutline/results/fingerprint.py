"""A hash of the labels, scores, weights and counts that ignores row order, file format and partitioning.

Decision files record it, so it must never change. It tells data sets apart; it is no defence against forgery.
"""

import hashlib

import numpy as np

from cutline.data.rows import Rows
from cutline.engine.axis import Array
from cutline.stores.store import Store


def fingerprint(store: Store) -> str:
    sums = [sum(lane) % 2**64 for lane in zip(*store.map_rows(_row_sums), strict=True)]
    return hashlib.sha256(" ".join(map(str, sums)).encode()).hexdigest()[:32]


def _row_sums(rows: Rows) -> tuple[int, int, int]:
    widened = np.add(rows.scores, 0.0, dtype=np.float64)
    hashes = _mix(_mix(widened.view(np.uint64)) + rows.is_positive)
    if rows.scores.dtype.kind != "f" and rows.scores.itemsize == 8:
        lost_digits = rows.scores.astype(np.uint64) & np.uint64(0xFFF)
        hashes += np.where(np.abs(widened) >= 2.0**53, lost_digits, np.uint64(0))
    if rows.weights is not None:
        hashes = _mix(hashes + _mix(np.ascontiguousarray(rows.weights).view(np.uint64)))
    lanes = hashes, _mix(hashes)
    if rows.counts is None:
        return len(hashes), int(lanes[0].sum()), int(lanes[1].sum())
    counts = rows.counts.astype(np.uint64)
    return int(counts.sum()), int((lanes[0] * counts).sum()), int((lanes[1] * counts).sum())


def _mix(words: Array) -> Array:
    """SplitMix64's finaliser: every bit in changes half of the bits out."""
    words = words + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words ^= words >> np.uint64(shift)
        words *= np.uint64(factor)
    words ^= words >> np.uint64(31)
    return words
