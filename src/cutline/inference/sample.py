"""Sorted rows, how they were sampled, and the population that they stand for."""

from __future__ import annotations

from cutline.engine.blocks import MASS
from cutline.engine.metrics import Metric
from cutline.engine.ranking import Ranking
from cutline.engine.search import Gauge
from cutline.errors import InputError
from cutline.inference.design import INDEPENDENT, WEIGHTED
from cutline.policy.costs import Cost
from cutline.policy.population import EXTREME, Population
from cutline.stores.store import Store


class Sample:
    """What every analysis starts from."""

    _last_priced: tuple[set[str], Sample] | None = None

    def __init__(self, store: Store, population: Population) -> None:
        self.store, self.axis, self.ranking = store, store.axis, Ranking(store)
        self.design = WEIGHTED if store.weighted else INDEPENDENT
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
        population.require_volume(metric)
        scale = population.unit(metric)
        if not upward:
            return Gauge(lambda tally: -population.measure(metric, tally[MASS]), scale=scale)
        peaks = metric.peaks_at_positives and self.ranking.totals()[0] > 0
        return Gauge(lambda tally: population.measure(metric, tally[MASS]), peaks_at_positives=peaks, scale=scale)

    def priced(self, cost: Cost | None) -> Sample:
        """The same sample, able to sum a cost's columns. That takes a sort, so the latest is kept."""
        if cost is None or not cost.measures:
            return self
        last = self._last_priced
        if last is None or not cost.columns.keys() <= last[0]:
            if (store := self.store.carrying(cost.columns)) is self.store:
                return self
            last = self._last_priced = set(cost.columns), Sample(store, self.population)
        return last[1]

    def group(self, index: int) -> Sample:
        """One group, with the negatives rescaled as in the whole and its own share of the volume."""
        part = Sample(self.store.subset(index), Population(negative_scale=self.population.negative_scale))
        if self.population.volume is not None:
            part.population.volume = self.population.volume * sum(part.class_masses) / sum(self.class_masses)
        return part
