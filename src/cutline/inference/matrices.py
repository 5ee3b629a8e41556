"""Confusion matrices in bulk: one for each of many thresholds, or for each of many groups."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from cutline.engine.axis import Array, Number
from cutline.engine.blocks import MASS, SQUARES, Counts, Tally
from cutline.engine.metrics import find_metric
from cutline.inference.design import Design
from cutline.inference.intervals.rates import Intervals, Spread, confidence, metric_intervals
from cutline.inference.sample import Sample
from cutline.inference.sampling.tables import products_at
from cutline.inference.sampling.units import FEWEST_UNITS
from cutline.policy.costs import Cost
from cutline.policy.population import NEED_NO_LABELS, Population


class Matrices:
    """Counts as arrays, and all that follows from them. Under a prevalence, FP and TN are rescaled."""

    population: Population
    design: Design

    def summed(self, measure: str) -> Counts:
        """One measure's sums in the sample."""
        raise NotImplementedError

    @property
    def scored(self) -> Matrices | None:
        """The same matrices on `Sample.scored`."""
        return None

    def _measuring(self, name: str) -> Matrices:
        return (find_metric(name).name in NEED_NO_LABELS and self.scored) or self

    @cached_property
    def spread(self) -> Spread | None:
        return None if self.design.counts_rows else self._spread()

    def _spread(self) -> Spread:
        raise NotImplementedError

    @property
    def can_prove(self) -> bool:
        """Whether every matrix rests on enough units, and on units that are known."""
        if self.design.obstacle_to_proof:
            return False
        return self.spread is None or self.spread.units is None or bool(self.spread.units.min() >= FEWEST_UNITS)

    @property
    def mass(self) -> Counts:
        return self.summed(MASS)

    @property
    def sample(self) -> Counts:
        """The rows in each cell, before any weights or prevalence."""
        return self.summed(self.design.row_measure)

    @property
    def counts(self) -> Counts:
        return self.population.rescale(self.mass)

    @property
    def tp(self) -> Array:
        return self.counts.tp

    @property
    def fp(self) -> Array:
        return self.counts.fp

    @property
    def fn(self) -> Array:
        return self.counts.fn

    @property
    def tn(self) -> Array:
        return self.counts.tn

    def metric(self, name: str) -> Array:
        own = self._measuring(name)
        with np.errstate(all="ignore"):
            return own.population.measure(find_metric(name), own.mass)

    def interval(
        self, name: str, level: float = 0.95, method: str | None = None, mass: Counts | None = None
    ) -> Intervals:
        """`mass` takes the place of the sample's, from which it may differ by about a standard error."""
        own = self._measuring(name)
        cells = own.mass if mass is None or own is not self else mass
        return metric_intervals(find_metric(name), cells, own.spread, own.population, confidence(level), method)

    def bounds(self, name: str, alpha: float) -> Intervals:
        """Two one-sided bounds, each wrong with a chance of `alpha`, and exact for a share of independent rows."""
        own = self._measuring(name)
        return metric_intervals(find_metric(name), own.mass, own.spread, own.population, 1 - 2 * alpha, exact=True)


class Sweep(Matrices):
    """The exact matrix at each of some thresholds."""

    def __init__(self, sample: Sample, thresholds: Sequence[Number]) -> None:
        self.population, self.design = sample.population, sample.design
        self._sample, self._ranking, self._thresholds = sample, sample.ranking, thresholds
        self._sums: dict[str, Counts] = {}
        if sample.population.known:
            self.population = replace(self.population, known=sample.known_at(thresholds))

    def __len__(self) -> int:
        return len(self._thresholds)

    def __repr__(self) -> str:
        return f"Sweep({len(self):,} thresholds)"

    @cached_property
    def thresholds(self) -> Array:
        """Float64, or for integer scores Python numbers, so that large ones stay exact beside an infinity."""
        return np.array(self._thresholds, object if self._ranking.axis.is_integer else np.float64)

    @cached_property
    def neighbours(self) -> list[tuple[Any, Any]]:
        """The nearest flagged and the nearest unflagged score to each threshold, or None where there is none."""
        return self._sample.every_score.neighbours(self._thresholds)

    @cached_property
    def scored(self) -> Sweep | None:
        return Sweep(self._sample.scored, self._thresholds) if self._sample.scored else None

    def summed(self, measure: str) -> Counts:
        if measure not in self._sums:
            self._sums |= self._ranking.tally(self._thresholds, (measure,))
        return self._sums[measure]

    def _spread(self) -> Spread:
        by_unit = products_at(self._sample.store, self._thresholds) if self.design.units else None
        return self._sample.spread(self.mass, self.summed(SQUARES), by_unit, self._thresholds)

    def texts(self) -> list[str]:
        """Each threshold as text that gives the same counts wherever it is pasted."""
        text = self._ranking.axis.text
        return [text(threshold, *near) for threshold, near in zip(self._thresholds, self.neighbours, strict=True)]

    def cost(self, cost: Cost) -> Array:
        """Per case, or per day with a volume."""
        return cost.total(self._money(cost), self.population)

    def savings(self, cost: Cost) -> Array:
        """Against flagging nothing."""
        return cost.savings(self._money(cost), self.population)

    def amount_caught(self, cost: Cost) -> Array:
        """The share of the amount at stake that is flagged."""
        return cost.caught(self._money(cost))

    def _money(self, cost: Cost) -> Tally:
        if not cost.measures:
            return {MASS: self.mass}
        return self._sample.priced(cost).ranking.tally(self._thresholds, cost.all_measures)
