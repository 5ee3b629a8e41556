"""Scores and thresholds in the user's units, and the keys that the engine sorts.

A row is flagged when its key is at least the threshold's key, whichever way the scores point.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Number = int | float

LEAST_DIGITS = 4
TYPED_DIGITS = 10
FLOAT64_DIGITS = 17


@dataclass(slots=True, frozen=True)
class Axis:
    """The type and direction of the scores."""

    score_type: np.dtype[Any]
    lower_is_positive: bool = False

    @property
    def key_type(self) -> np.dtype[Any]:
        """The scores' type, widened exactly to four bytes, below which NumPy's sort is not vectorised."""
        return self.score_type if self.score_type.itemsize >= 4 else np.dtype(f"{self.score_type.kind}4")

    @property
    def is_integer(self) -> bool:
        return self.score_type.kind != "f"

    @property
    def flag_nothing(self) -> float:
        return -math.inf if self.lower_is_positive else math.inf

    def keys(self, scores: Array) -> Array:
        """The keys of `scores`: the same array where nothing has to change."""
        return self._turn(scores.astype(self.key_type, copy=False))

    def scores(self, keys: Array) -> Array:
        """The scores that `keys` stand for, floats widened exactly and with no negative zero."""
        scores = self._turn(keys)
        return scores if self.is_integer else np.add(scores, 0.0, dtype=np.float64)

    def score(self, key: Any) -> Number:
        """The threshold for one key, where None flags nothing."""
        if key is None:
            return self.flag_nothing
        if self.is_integer:
            return int(~key if self.lower_is_positive else key)
        return float(-key if self.lower_is_positive else key) + 0.0

    def place(self, thresholds: Sequence[Number]) -> tuple[Array, Array]:
        """The key of each threshold, and whether it lies past every key that the type can hold."""
        if not self.is_integer:
            scores = np.array(thresholds, np.float64)
            if self.score_type.itemsize < 8:
                with np.errstate(over="ignore"):
                    scores = scores.astype(self.score_type).astype(self.key_type)
            keys = self._turn(scores)
            return keys, keys == np.inf
        limits = np.iinfo(self.key_type)
        whole = math.floor if self.lower_is_positive else math.ceil
        inside = [whole(min(max(threshold, limits.min), limits.max)) for threshold in thresholds]
        past = [t < limits.min if self.lower_is_positive else t > limits.max for t in thresholds]
        return self._turn(np.array(inside, self.key_type)), np.array(past, np.bool_)

    def flags(self, scores: Array, threshold: Number) -> NDArray[np.bool_]:
        """Which of `scores` are flagged."""
        keys, past = self.place([threshold])
        return np.zeros(scores.shape, np.bool_) if past[0] else self.keys(scores) >= keys[0]

    def cut_for(self, threshold: Number, score_type: np.dtype[Any]) -> Number:
        """The threshold for scores of another type, such that they are compared in this one if it is narrower.

        A float32 0.3 is 0.30000001, yet it comes back from a text file as the float64 0.3.
        """
        if self.is_integer or score_type.kind != "f" or score_type.itemsize <= self.score_type.itemsize:
            return threshold
        narrow = self.score_type.type
        with np.errstate(over="ignore"):
            flagged = narrow(threshold)
            unflagged = np.nextafter(flagged, narrow(-self.flag_nothing))
        halfway = (float(flagged) + float(unflagged)) / 2
        return math.nextafter(halfway, flagged) if math.isfinite(halfway) else threshold

    def text(self, threshold: Number, flagged: Number | None, unflagged: Number | None) -> str:
        """The shortest text, of four digits or more, that parts the nearest flagged and unflagged scores.

        It does so in the scores' own type and in float64, so it is safe to paste into any system.
        """
        if isinstance(threshold, int) or math.isinf(threshold):
            return str(threshold)
        sign = -1 if self.lower_is_positive else 1

        def parts(cut: float) -> bool:
            return (flagged is None or sign * flagged >= sign * cut) and (
                unflagged is None or sign * unflagged < sign * cut
            )

        # A threshold that someone typed keeps its digits: 0.99995 must not be signed off as 1.
        as_typed = [threshold] if threshold != flagged and float(f"{threshold:.{TYPED_DIGITS}g}") == threshold else []
        with np.errstate(over="ignore"):
            for cut in chain(as_typed, roundings(threshold)):
                if parts(cut) and (self.is_integer or parts(float(self.score_type.type(cut)))):
                    return repr(cut + 0.0).removesuffix(".0")
        return str(self.flag_nothing if flagged is None else flagged)

    def _turn(self, values: Array) -> Array:
        if not self.lower_is_positive:
            return values
        return ~values if self.is_integer else -values  # negating the lowest integer would wrap


def roundings(value: float) -> Iterator[float]:
    """The short forms of a number, shortest and nearest first."""
    exact = Decimal(value)
    for digits in range(LEAST_DIGITS, FLOAT64_DIGITS + 1):
        for rounding in (ROUND_HALF_EVEN, ROUND_FLOOR, ROUND_CEILING):
            yield float(Context(digits, rounding).plus(exact))
