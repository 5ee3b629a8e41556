"""A policy: the rule that is deployed. It holds no data."""

from __future__ import annotations

import math
from collections.abc import Sequence
from decimal import ROUND_FLOOR, Context, Decimal
from typing import Any, Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from cutline.data.columns.categories import as_categories
from cutline.data.columns.groups import group_key
from cutline.engine.axis import Array, Axis, Number, roundings
from cutline.errors import InputError
from cutline.wording import listing, quote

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


class BandRule(Struct, frozen=True, tag_field="kind", tag="band"):
    """What `flag` flags is flagged, what `clear` does not flag is cleared, and the rest is reviewed."""

    flag: Cut
    clear: Cut

    def __post_init__(self) -> None:
        sign = -1 if self.flag.lower_is_positive else 1
        if self.flag.operator != self.clear.operator or sign * self.flag.value < sign * self.clear.value:
            raise ValueError("the two cuts of the band cross")

    @property
    def cuts(self) -> dict[str, Cut]:
        return {"flag": self.flag, "clear": self.clear}


class Keyed(Struct, frozen=True):
    """A group or a label, with its own cut or with the reason why it has none."""

    name: str
    cut: Cut | None
    reason: str | None = None


class EachRule(Struct, frozen=True, tag_field="kind", tag="each"):
    key: Literal["group", "label"]
    parts: list[Keyed]
    fallback: Cut | None  # for a part with no cut of its own, or one that was never seen; None refuses those

    def __post_init__(self) -> None:
        if not self.cuts or len({self.identity(part.name) for part in self.parts}) < len(self.parts):
            raise ValueError(f"it needs one entry for each {self.key}, and at least one threshold")

    @property
    def cuts(self) -> dict[str, Cut]:
        return {part.name: part.cut for part in self.parts if part.cut}

    def identity(self, name: Any) -> int | str:
        """Groups are matched as they are in the data, while two columns may differ in case alone."""
        return group_key(name) if self.key == "group" else str(name)

    def cuts_for(self, names: Sequence[Any]) -> list[Cut]:
        known = {self.identity(part.name): part for part in self.parts}
        found = [known.get(self.identity(name), Keyed(name, None, "It was never seen.")) for name in names]
        if self.fallback is None and (lacking := [part for part in found if part.cut is None]):
            others = f" Nor is there one for {listing([part.name for part in lacking[1:]])}." * (len(lacking) > 1)
            message = f"The decision has no threshold for the {self.key} {quote(lacking[0].name)}. {lacking[0].reason}"
            remedy = "Leave such rows out, or decide again with a `fallback`."
            raise InputError("no_threshold", f"{message}{others} {remedy}", names=[str(part.name) for part in lacking])
        return [cut for part in found if (cut := part.cut or self.fallback)]

    def flags(self, scores: Array, keys: Any) -> NDArray[np.bool_]:
        codes, names = as_categories(keys, "by")
        if len(codes) != len(scores):
            raise InputError("unequal_lengths", f"There are {len(scores):,} scores but {len(codes):,} in `by`.")
        if None in names:
            first = int(np.argmax(codes == names.index(None)))
            raise InputError(
                "bad_rows", f"The {self.key} is missing at position {first}. Give each row's.", first=first
            )
        flagged, order = np.empty(len(scores), bool), codes.argsort(kind="stable")
        for cut, rows in zip(self.cuts_for(names), np.split(order, np.bincount(codes).cumsum()), strict=False):
            flagged[rows] = cut.flags(scores[rows])
        return flagged


Policy = Cut | BandRule | EachRule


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
