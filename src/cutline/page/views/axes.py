"""Round thresholds for the slider, and histograms on a linear, a log and a logit axis."""

import math
import sys
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from cutline.engine.axis import Array, Number
from cutline.engine.outline import distinct_keys
from cutline.page.protocol import AxisKind, Histogram
from cutline.results.model import Model

MOST_STEPS = 1500
MOST_DECADES = 12
TICKS = 10
PILED_UP = 0.4  # of all rows in one bin


class Ruler(NamedTuple):
    """A round range that holds every score. Decimals keep 0.3 from becoming 0.30000000000000004."""

    low: Decimal
    high: Decimal
    bin_width: Decimal
    step: Decimal
    is_integer: bool

    def every(self, step: Decimal) -> list[Number]:
        marks = (step * index for index in range(math.ceil(self.low / step), math.floor(self.high / step) + 1))
        largest = sys.float_info.max
        return [int(mark) if self.is_integer else max(-largest, min(float(mark), largest)) for mark in marks]


def ruler(model: Model) -> Ruler:
    low, high = (Decimal(str(end)) for end in model.score_range)
    is_integer = model.axis.is_integer
    if low == high:  # one score, with room on both sides
        room = Decimal(2) if is_integer else abs(low) / 2 or Decimal(1)
        low, high = low - room, high + room
    fills_unit = not is_integer and low >= 0 and high <= 1 and high - low > Decimal("0.2")
    # The browser places things in float64, so the axis must span enough of its values.
    span = Decimal(1) if fills_unit else max(high - low, max(abs(low), abs(high)) / 10**11)
    width = max(_round_up(span / _bins(model)), Decimal(is_integer))
    step = max(_round_up(span / MOST_STEPS, (1, 10)), Decimal(is_integer))
    if fills_unit:
        return Ruler(Decimal(0), Decimal(1), width, step, is_integer)
    # A bin includes the edge at which its scores are flagged, and the other end needs room to flag nothing.
    first = math.ceil(low / width) - 1 if model.axis.lower_is_positive else math.floor(low / width)
    last = math.ceil(high / width) if model.axis.lower_is_positive else math.floor(high / width) + 1
    return Ruler(first * width, last * width, width, step, is_integer)


def histograms(model: Model, linear: Ruler, observed: Array) -> dict[str, Histogram]:
    """A histogram for each axis that suits the scores. `observed` holds some of them, from end to end."""
    tick_step = max(_round_up((linear.high - linear.low) / TICKS), linear.step)
    axes: dict[str, tuple[Any, Any]] = {"linear": (linear.every(linear.bin_width), linear.every(tick_step))}
    above_zero = observed[observed > 0]
    inside = above_zero[above_zero < 1]
    if observed.min() >= 0 and len(above_zero) > 2 and 2 * above_zero.min() < above_zero.max() < 1e300:
        axes["log"] = _log_axis(above_zero.min(), above_zero.max(), _bins(model))
    if observed.min() >= 0 and observed.max() <= 1 and len(inside) > 2:
        axes["logit"] = _logit_axis(inside.min(), inside.max(), _bins(model))
    return {kind: _count(model, edges, ticks) for kind, (edges, ticks) in axes.items()}


def clearest(found: dict[str, Histogram]) -> AxisKind:
    """The linear axis, unless the scores pile up on it and another spreads them far better."""

    def pile(kind: str) -> float:
        rows = np.add(found[kind]["positives"], found[kind]["negatives"])
        return rows.max() / rows.sum()

    stretched: AxisKind = "logit" if "logit" in found else "log" if "log" in found else "linear"
    return stretched if pile("linear") > max(PILED_UP, 2 * pile(stretched)) else "linear"


def _bins(model: Model) -> int:
    ranking = model.ranking
    is_coarse = model.rows < 300 or (not ranking.axis.is_integer and distinct_keys(ranking, 25) is not None)
    return 25 if is_coarse else 60 if model.rows < 20_000 else 100


def _round_up(value: Decimal, factors: Sequence[int] = (1, 2, 5, 10)) -> Decimal:
    return next(size for factor in factors if (size := Decimal(factor).scaleb(value.adjusted())) >= value)


def _log_axis(low: float, high: float, bins: int) -> tuple[list[float], list[float]]:
    top = math.ceil(math.log10(high))
    bottom = max(math.floor(math.log10(low)), top - MOST_DECADES, -300)
    factors = (1, 2, 5) if top - bottom < 4 else (1,)
    ticks = [float(f"{factor}e{power}") for power in range(bottom, top) for factor in factors]
    return np.logspace(bottom, top, bins + 1).tolist(), [*ticks, float(f"1e{top}")]


def _logit_axis(low: float, high: float, bins: int) -> tuple[list[float], list[float]]:
    ends = np.clip([low, high], 10.0**-MOST_DECADES, 1 - 10.0**-MOST_DECADES)
    logits = np.log(ends / (1 - ends)) + np.array([-0.2, 0.2])
    edges = 1 / (1 + np.exp(-np.linspace(logits[0], logits[1], bins + 1)))
    tail = [Decimal(10) ** power for power in range(-MOST_DECADES, 0)]
    middle = (0.25, 0.5, 0.75) if logits[1] - logits[0] < 10 else (0.5,)
    ticks = [*map(float, tail), *middle, *(float(1 - share) for share in reversed(tail))]
    return edges.tolist(), [tick for tick in ticks if edges[0] <= tick <= edges[-1]]


def _count(model: Model, edges: list[float], ticks: list[float]) -> Histogram:
    """The first and last bins also take any score beyond them, so that every row is drawn."""
    sweep = model.sweep([-math.inf, *edges[1:-1], math.inf])
    factor = model.population.volume / model.cases if model.population.volume else 1
    scales = [[factor], [factor * model.population.negative_scale]]
    positives, negatives = (np.abs(np.diff(sweep.mass[:2])) * scales).tolist()
    return {"edges": edges, "ticks": ticks, "positives": positives, "negatives": negatives}
