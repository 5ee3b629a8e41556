"""Confusion matrices in bulk: one for each of many thresholds, or for each of many groups."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from cutline.engine.axis import Array, Number
from cutline.engine.blocks import MASS, OBSERVATIONS, SQUARES, Counts, Tally
from cutline.engine.metrics import find_metric
from cutline.inference.intervals import Intervals, Weighting, confidence, is_binomial, metric_intervals
from cutline.inference.sample import Population, Sample
from cutline.policy.costs import Cost


class Matrices:
    """Counts as arrays, and all that follows from them. Under a prevalence, FP and TN are rescaled."""

    population: Population
    weighted: bool

    def summed(self, measure: str) -> Counts:
        """One measure's sums in the sample."""
        raise NotImplementedError

    @cached_property
    def mass(self) -> Counts:
        return self.summed(MASS)

    @cached_property
    def sample(self) -> Counts:
        """The rows in each cell, before any weights or prevalence."""
        return self.summed(OBSERVATIONS) if self.weighted else self.mass

    @cached_property
    def weighting(self) -> Weighting | None:
        return Weighting(self.sample, self.summed(SQUARES)) if self.weighted else None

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
        with np.errstate(all="ignore"):
            return self.population.measure(find_metric(name), self.mass)

    def interval(self, name: str, level: float = 0.95, method: str | None = None) -> Intervals:
        return metric_intervals(
            find_metric(name), self.mass, self.weighting, self.population, confidence(level), method
        )

    def bounds(self, name: str, alpha: float) -> Intervals:
        """Two one-sided bounds, each wrong with a chance of `alpha`, and exact where the metric is a proportion."""
        metric = find_metric(name)
        if is_binomial(metric, self.population, self.weighted):
            return metric_intervals(metric, self.mass, None, self.population, 1 - 2 * alpha, "clopper-pearson")
        return self.interval(name, min(1 - 2 * alpha, 0.9999))


class Sweep(Matrices):
    """The exact matrix at each of some thresholds."""

    def __init__(self, sample: Sample, thresholds: Sequence[Number], priced: Callable[[Cost], Sample]) -> None:
        self.population, self.weighted = sample.population, sample.store.weighted
        self._ranking, self._thresholds, self._priced = sample.ranking, thresholds, priced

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
        return self._ranking.neighbours(self._thresholds)

    def summed(self, measure: str) -> Counts:
        return self._ranking.tally(self._thresholds, (measure,))[measure]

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
        return self._priced(cost).ranking.tally(self._thresholds, cost.all_measures)
