"""The conditions in production."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cutline.arguments import number, share
from cutline.engine.axis import Array
from cutline.engine.blocks import Counts
from cutline.engine.metrics import Metric
from cutline.errors import InputError

NEED_NO_LABELS = ("flag_rate", "alerts_per_day")
EXTREME = 1e40  # products of four such numbers, rescaled, still fit in float64


@dataclass(slots=True)
class Population:
    """How counts in the sample carry over to production."""

    prevalence: float | None = None  # None within a group too, whose own base rate is only estimated
    volume: Any = None  # cases a day: a number, or one for each group
    negative_scale: float = 1.0  # how many of production's negatives one of the sample's stands for
    # Where a stretch of scores has no labels: the most mass that can be flagged, and unflagged, short of reaching it.
    known: tuple[Any, Any] | None = None

    @classmethod
    def given(cls, prevalence: Any, volume: Any) -> Population:
        if volume is not None and not 0 < (volume := number("volume", volume)) < EXTREME:
            raise InputError(
                "bad_option",
                f"`volume` is the number of cases a day, so it must be finite and above zero, but is {volume}.",
            )
        return cls(None if prevalence is None else share("prevalence", prevalence, 0.005), volume)

    @property
    def rescales(self) -> bool:
        return self.prevalence is not None or bool(self.negative_scale != 1)

    def fitted(self, positives: Any, negatives: Any) -> Population:
        """This population, for a sample with these class totals."""
        if self.prevalence is None:
            return self
        return replace(self, negative_scale=positives / negatives * (1 - self.prevalence) / self.prevalence)

    def rescale(self, counts: Counts) -> Counts:
        if self.known is not None:
            sides = zip((counts[:2], counts[2:]), self.known, strict=True)
            counts = Counts(*(np.where(sum(side) <= most, cell, np.nan) for side, most in sides for cell in side))
        if self.prevalence is None and self.negative_scale == 1:
            return counts
        return Counts(counts.tp, counts.fp * self.negative_scale, counts.fn, counts.tn * self.negative_scale)

    def floats(self, counts: Counts) -> Counts:
        """Rescaled counts in float64, whose products do not overflow."""
        tp, fp, fn, tn = counts
        if tp.dtype.kind != "f" or fp.dtype.kind != "f":
            counts = Counts(tp.astype(float), fp.astype(float), fn.astype(float), tn.astype(float))
        return self.rescale(counts)

    def measure(self, metric: Metric, counts: Counts) -> Array:
        """A metric's value in production. The caller silences NumPy's warnings about 0/0."""
        values = metric.function(*self.floats(counts))
        return values * self.unit(metric) if metric.per_day else values

    def unit(self, metric: Metric) -> Any:
        """What a metric's share of cases is multiplied by."""
        return 1.0 if not metric.per_day else math.nan if self.volume is None else self.volume

    def require_volume(self, metric: Metric) -> None:
        if metric.per_day and self.volume is None:
            raise InputError("volume_needed", f"{metric.name} needs `volume`, the number of cases a day.")
