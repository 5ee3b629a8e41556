"""Confusion matrices in bulk: one for each of many thresholds, or for each of many groups."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from cutline.engine.axis import Array, Number
from cutline.engine.blocks import MASS, SQUARES, Counts, Tally
from cutline.engine.metrics import COSTS_REMEDY, Metric, find_metric
from cutline.errors import InputError
from cutline.inference.design import Design
from cutline.inference.intervals.money import money_bounds
from cutline.inference.intervals.rates import Intervals, Spread, confidence, metric_intervals
from cutline.inference.sample import Sample
from cutline.inference.sampling.tables import products_at
from cutline.inference.sampling.units import FEWEST_UNITS
from cutline.policy.costs import MONEY, Cost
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
        if self.design.counts_rows:
            return None
        spread, scored = self._spread(), self.scored
        return spread.beside(self.mass, scored.mass) if scored and scored.design.counts_rows else spread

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
        return own._intervals(find_metric(name), cells, confidence(level), method)

    def bounds(self, name: str, alpha: float) -> Intervals:
        """Two one-sided bounds, each wrong with a chance of `alpha`, and exact for a share of independent rows."""
        own = self._measuring(name)
        return own._intervals(find_metric(name), own.mass, 1 - 2 * alpha, exact=True)

    def _intervals(
        self, metric: Metric, mass: Counts, level: float, method: str | None = None, exact: bool = False
    ) -> Intervals:
        if not metric.is_count:
            return metric_intervals(metric, mass, self.spread, self.population, level, method, exact)
        # A count is held to be its share of as many cases as these.
        share = replace(metric, function=lambda *cells: metric.function(*cells) / sum(cells))
        low, high, method = metric_intervals(share, mass, self.spread, self.population, level, method, exact)
        cases, count = sum(self.counts), self.population.measure(metric, mass)
        return Intervals(np.minimum(low * cases, count), np.maximum(high * cases, count), method)


class Sweep(Matrices):
    """The exact matrix at each of some thresholds and, given a `cost`, the money."""

    def __init__(self, sample: Sample, thresholds: Sequence[Number], cost: Cost | None = None) -> None:
        self.population, self.design, self._cost = sample.population, sample.design, cost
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

    def metric(self, name: str) -> Array:
        if self._cost and (name := find_metric(name).name) in MONEY:
            return self._cost.figure(name, self._money(self._cost), self.population)
        return super().metric(name)

    def money_range(self, name: str) -> tuple[float, float]:
        """Negative amounts can take the share that is caught outside its usual range."""
        metric, value = find_metric(name), self.metric(name)
        return (
            (metric.low, metric.high) if ((metric.low <= value) & (value <= metric.high)).all() else (-np.inf, np.inf)
        )

    def _intervals(
        self, metric: Metric, mass: Counts, level: float, method: str | None = None, exact: bool = False
    ) -> Intervals:
        if metric.name not in MONEY:
            return super()._intervals(metric, mass, level, method, exact)
        if self._cost is None:
            raise InputError("cost_needed", f"The interval of {metric.name} needs costs. {COSTS_REMEDY}")
        if method is not None and str(method).lower().removesuffix("+units") != "gamma":
            raise InputError("bad_option", f"The interval of {metric.name} has the `method` gamma.")
        unseen = np.ones((4, len(self))) if self.spread is None else self.spread.unseen
        ends = [
            money_bounds(self._sample.priced(self._cost), self._cost, metric.name, threshold, level, weights, exact)
            for threshold, weights in zip(self._thresholds, unseen.T, strict=True)
        ]
        low, high = np.clip(np.transpose(ends), *self.money_range(metric.name))
        return Intervals(low, high, "gamma" + "+units" * bool(self.design.units))

    def _money(self, cost: Cost) -> Tally:
        if not cost.measures:
            return {MASS: self.mass}
        return self._sample.priced(cost).ranking.tally(self._thresholds, cost.all_measures)
