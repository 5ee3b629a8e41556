"""Sorted rows, and the population that they stand for."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

from cutline.engine.axis import Array
from cutline.engine.blocks import MASS, Counts
from cutline.engine.metrics import Metric
from cutline.engine.ranking import Ranking
from cutline.engine.search import Gauge
from cutline.errors import InputError
from cutline.result import number, share
from cutline.stores.store import Store

EXTREME = 1e40  # products of four such numbers, rescaled, still fit in float64


@dataclass(slots=True)
class Population:
    """How counts in the sample carry over to production."""

    prevalence: float | None = None  # None within a group too, whose own base rate is only estimated
    volume: Any = None  # cases a day: a number, or one for each group
    negative_scale: float = 1.0  # how many of production's negatives one of the sample's stands for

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
        return self.prevalence is not None or self.negative_scale != 1

    def fitted(self, positives: Any, negatives: Any) -> Population:
        """This population, for a sample with these class totals."""
        if self.prevalence is None:
            return self
        return replace(self, negative_scale=positives / negatives * (1 - self.prevalence) / self.prevalence)

    def rescale(self, counts: Counts) -> Counts:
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


class Sample:
    """What every analysis starts from."""

    __slots__ = ("population", "ranking", "store")

    def __init__(self, store: Store, population: Population) -> None:
        self.store = store
        self.ranking = Ranking(store)
        if store.weighted and not all(total == 0 or 1 / EXTREME < total < EXTREME for total in self.ranking.totals()):
            sums = " and ".join(f"{total:.3g}" for total in self.ranking.totals())
            raise InputError(
                "bad_weights", f"The classes' `weights` add up to {sums}, too far from 1 to compute with. Rescale them."
            )
        if population.prevalence is not None:
            if not all(self.ranking.totals()):
                raise InputError(
                    "one_class", "`prevalence` needs both classes, but the data has only one. Leave it out."
                )
            population = population.fitted(*self.ranking.totals())
        self.population = population

    @property
    def class_masses(self) -> tuple[float, float]:
        """The positives and the negatives, in production's proportions."""
        positives, negatives = self.ranking.totals()
        return positives, negatives * self.population.negative_scale

    def gauge(self, metric: Metric, upward: bool) -> Gauge:
        """A metric as something to push up, or if not `upward` its negative."""
        population = self.population
        if metric.per_day and population.volume is None:
            raise InputError("volume_needed", f"{metric.name} needs `volume`, the number of cases a day.")
        scale = population.unit(metric)
        if not upward:
            return Gauge(lambda tally: -population.measure(metric, tally[MASS]), scale=scale)
        peaks = metric.peaks_at_positives and self.ranking.totals()[0] > 0
        return Gauge(lambda tally: population.measure(metric, tally[MASS]), peaks_at_positives=peaks, scale=scale)

    def group(self, index: int) -> Sample:
        """One group, with the negatives rescaled as in the whole and its own share of the volume."""
        part = Sample(self.store.subset(index), Population(negative_scale=self.population.negative_scale))
        if self.population.volume is not None:
            part.population.volume = self.population.volume * sum(part.class_masses) / sum(self.class_masses)
        return part
