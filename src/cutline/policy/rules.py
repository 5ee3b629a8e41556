"""A policy: the rule that is deployed. It holds no data."""

from __future__ import annotations

import math
from decimal import ROUND_FLOOR, Context, Decimal
from typing import Any, Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from cutline.engine.axis import Array, Axis, Number, roundings

Figure = int | float | Literal["inf", "-inf"]  # JSON has no infinity
NARROW_TYPES: dict[str, Any] = {"float16": np.float16, "float32": np.float32}


class Cut(Struct, frozen=True, tag_field="kind", tag="cut"):
    """One threshold."""

    threshold: Figure
    threshold_text: str
    operator: Literal[">=", "<="]
    equivalent: str
    score_type: str
    score_range: tuple[int | float, int | float] | None = None  # of the scores that it was made on
    sql_text: str | None = None  # a number that cuts alike, even in a column of single precision

    def __post_init__(self) -> None:
        """People read the text and programs apply the number, so an edit to one alone must not pass."""
        number, text = float(self.threshold), float(self.threshold_text)
        own_type = NARROW_TYPES.get(self.score_type, np.float64)
        with np.errstate(over="ignore"):
            if own_type(number) != own_type(text) and not (math.isfinite(number) and text in roundings(number)):
                raise ValueError(f"threshold is {number} but threshold_text is {text}")

    @property
    def value(self) -> Number:
        return float(self.threshold) if isinstance(self.threshold, str) else self.threshold

    @property
    def lower_is_positive(self) -> bool:
        return self.operator == "<="

    @property
    def is_on_probabilities(self) -> bool:
        low, high = self.score_range or (-1, -1)
        return self.score_type.startswith("float") and low >= 0 and high <= 1

    def value_for(self, score_type: np.dtype[Any]) -> Number:
        """The threshold for scores of this type."""
        recorded = np.dtype(NARROW_TYPES.get(self.score_type, np.float64))
        return Axis(recorded, self.lower_is_positive).cut_for(self.value, score_type)

    def flags(self, scores: Array) -> NDArray[np.bool_]:
        return Axis(scores.dtype, self.lower_is_positive).flags(scores, self.value_for(scores.dtype))


Policy = Cut


def text_for_any_precision(axis: Axis, text: str, flagged: Number | None, unflagged: Number | None) -> str:
    """A short number, at `text` or just past it, that parts two scores even if a database holds them as REAL.

    A REAL 0.7 is exported as 0.7 but is 0.69999999, which `>= 0.7` would miss.
    """
    if axis.is_integer or math.isinf(float(text)):
        return text
    sign = -1 if axis.lower_is_positive else 1
    with np.errstate(over="ignore"):
        inner, outer = (
            [] if score is None else [sign * score, float(np.float32(sign * score))] for score in (flagged, unflagged)
        )
        edge = min([sign * float(text), *inner])
        steps = (Context(digits, ROUND_FLOOR).plus(Decimal(edge)) for digits in (7, 8, 9) if math.isfinite(edge))
        for cut in (sign * float(text), *map(float, steps)):
            if cut <= edge and all(min(cut, float(np.float32(cut))) > score for score in outer):
                return repr(sign * cut + 0.0).removesuffix(".0")
    # Only a double tells these scores apart. The exponent keeps an engine from reading the digits as a decimal.
    return text if "e" in text else f"{text}e0"
