"""Ranges of thresholds, in the user's units."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from typing import NamedTuple

from cutline.engine.axis import FLOAT64_DIGITS, LEAST_DIGITS, Axis, Number
from cutline.engine.regions import Region


class Range(NamedTuple):
    """The thresholds in (low, high], or in [low, high) when lower is positive. An infinite end is open."""

    low: Number
    high: Number

    def to_dict(self) -> dict[str, Number]:
        return self._asdict()


def between(axis: Axis, unflagged: Number | None, flagged: Number | None) -> Range:
    """The thresholds that flag one score and not the other, where None stands for the end of the axis."""
    ends = -axis.flag_nothing if unflagged is None else unflagged, axis.flag_nothing if flagged is None else flagged
    return Range(min(ends), max(ends))


def ranges(axis: Axis, region: Region) -> list[Range]:
    scores = [[None if key is None else axis.score(key) for key in ends] for ends in region.stretches()]
    return sorted(between(axis, *ends) for ends in scores)


def includes(axis: Axis, span: Range, threshold: Number) -> bool:
    return span.low <= threshold < span.high if axis.lower_is_positive else span.low < threshold <= span.high


def range_text(axis: Axis, span: Range, threshold: Number) -> str:
    """Such as "(0.19, 0.22]"."""
    return ("[{}, {})" if axis.lower_is_positive else "({}, {}]").format(*range_ends(axis, span, threshold))


def range_ends(axis: Axis, span: Range, threshold: Number) -> tuple[str, str]:
    """The ends rounded inwards, and never so far as to lose `threshold`."""
    low, high = (str(end if axis.is_integer or math.isinf(end) else axis.key_type.type(end)) for end in span)
    for digits in () if axis.is_integer else range(LEAST_DIGITS, FLOAT64_DIGITS):
        start = float(Context(digits, ROUND_CEILING).plus(Decimal(low)))
        end = float(Context(digits, ROUND_FLOOR).plus(Decimal(high)))
        if start < end and includes(axis, Range(start, end), threshold):
            low, high = repr(start), repr(end)
            break
    return low.removesuffix(".0"), high.removesuffix(".0")
