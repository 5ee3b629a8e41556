"""Sorted rows, how they were sampled, and the population that they stand for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from cutline.engine.axis import Array, Number
from cutline.engine.blocks import MASS, SQUARES, Counts, Tally
from cutline.engine.metrics import TOLERANCE, Metric
from cutline.engine.outline import outline_keys
from cutline.engine.ranking import Ranking
from cutline.engine.search import Gauge
from cutline.errors import InputError
from cutline.inference.design import INDEPENDENT, Design
from cutline.inference.intervals.amounts import Tail
from cutline.inference.intervals.rates import Spread
from cutline.inference.sampling import tables
from cutline.inference.sampling.weights import Weighing, across_the_gap
from cutline.policy.costs import Cost
from cutline.policy.population import EXTREME, NEED_NO_LABELS, Population
from cutline.stores.store import Store

GRID_POINTS = 2000


class ThresholdGrid:
    """Thresholds that stand for all in a proof or a variance: all scores of small data, and a spread of large."""

    def __init__(self, sample: Sample) -> None:
        self.keys = outline_keys(sample.ranking, GRID_POINTS).astype(sample.axis.key_type)
        self.thresholds = [*sample.axis.scores(self.keys).tolist(), sample.axis.flag_nothing]
        self.mass, self.squares = sample.ranking.tally(self.thresholds, (MASS, SQUARES)).values()
        self.unit_steps = tables.unit_steps(sample.store, self.keys) if sample.design.units else None
        self.bounds: dict[object, Array] = {}  # those that proofs have asked for


class Sample:
    """What every analysis starts from."""

    _last_priced: tuple[set[str], Sample] | None = None

    def __init__(self, store: Store, population: Population) -> None:
        self.store, self.axis, self.ranking = store, store.axis, Ranking(store)
        self.design = (
            Design(store.weighted, store.origin.units) if store.weighted or store.origin.units else INDEPENDENT
        )
        if store.weighted and not all(total == 0 or 1 / EXTREME < total < EXTREME for total in self.ranking.totals()):
            sums = " and ".join(f"{total:.3g}" for total in self.ranking.totals())
            raise InputError(
                "bad_weights", f"The classes' `weights` add up to {sums}, too far from 1 to compute with. Rescale them."
            )
        if blind := store.origin.blind:
            if population.prevalence is not None:
                self.require_labels("`prevalence`")
            # An observed score that leaves every row below the stretch unflagged lies above it.
            tp, fp, fn, tn = self.ranking.tally(blind, (MASS,))[MASS]
            known = (tp + fp).min() * (1 + TOLERANCE), (fn + tn).min() * (1 - TOLERANCE) or -1
            population = replace(population, known=known)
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

    @cached_property
    def scored(self) -> Sample | None:
        """With `partly_labelled`: all rows, on which flags are counted and not estimated."""
        store, population = self.store.scored, self.population
        return None if store is None or population.rescales else Sample(store, Population(volume=population.volume))

    @cached_property
    def every_score(self) -> Ranking:
        """The rows, with any that have no label."""
        return self.ranking if self.store.scored is None else Ranking(self.store.scored)

    def measuring(self, metric: Metric) -> Sample:
        """The rows that a metric is taken on."""
        return (metric.name in NEED_NO_LABELS and self.scored) or self

    def require_labels(self, purpose: str) -> None:
        if blind := self.store.origin.blind:
            message = f"{purpose} needs labels across all scores, but {blind.reason}. Label a random few of those rows."
            raise InputError("unlabelled_scores", message)

    def known_at(self, thresholds: Sequence[Number]) -> tuple[Array, Array] | None:
        """As `Population.known`, for thresholds that may lie within the stretch that has no labels."""
        if (blind := self.store.origin.blind) is None:
            return None
        ends = np.array(blind, self.axis.score_type)
        flagged = np.array([self.axis.flags(ends, threshold) for threshold in thresholds]).reshape(-1, 2)
        return np.where(flagged.any(axis=1), -1, np.inf), np.where(flagged.all(axis=1), np.inf, -1)

    def why_undefined(self, metric: Metric) -> str:
        return blind.reason if (blind := self.store.origin.blind) else metric.undefined

    @property
    def cases(self) -> float:
        """The mass of all rows, in production's proportions."""
        return sum((self.scored or self).class_masses)

    @cached_property
    def grid(self) -> ThresholdGrid:
        return ThresholdGrid(self)

    @cached_property
    def grid_spread(self) -> Spread:
        grid, by_unit = self.grid, None
        if (steps := grid.unit_steps) is not None:
            by_unit = tables.products(self.store, steps), np.array([np.count_nonzero(steps.any(axis=(0, 1)))])
        spread = self.spread(grid.mass, grid.squares, by_unit, grid.thresholds)
        if self.scored and self.scored.design.counts_rows:
            return spread.beside(grid.mass, self.scored.ranking.tally(grid.thresholds, (MASS,))[MASS])
        return spread

    @cached_property
    def tails(self) -> dict[tuple[str, int], list[Tail]]:
        """Those that `money.class_tails` has found, each of which takes a pass over the rows."""
        return {}

    @cached_property
    def weighing(self) -> Weighing:
        return Weighing.of(self.ranking)

    def spread(
        self, mass: Counts, squares: Counts, by_unit: tuple[Array, Array] | None, thresholds: Sequence[Number] = ()
    ) -> Spread:
        """For matrices of these rows. `by_unit` is from `tables`, and `thresholds` is for those that hold all rows."""
        cells, squared = np.array(mass, np.float64), np.array(squares, np.float64)
        unseen = np.ones_like(cells)
        if self.design.weighted:
            with np.errstate(all="ignore"):
                across = across_the_gap(self.ranking, thresholds) if len(thresholds) else None
                unseen = self.weighing.unseen(cells, squared, across)
        return Spread(self.design.weighted, squared, unseen, *by_unit or ())

    def gauge(self, metric: Metric, upward: bool) -> Gauge:
        """A metric as something to push up, or if not `upward` its negative."""
        population = self.population
        population.require_volume(metric)

        def values(tally: Tally) -> Array:
            measured = population.measure(metric, tally[MASS])
            return measured if upward else -measured

        return Gauge(
            values,
            peaks_at_positives=upward and metric.peaks_at_positives and self.ranking.totals()[0] > 0,
            punishes_errors=upward == metric.higher_is_better and metric.name not in NEED_NO_LABELS,
            scale=population.unit(metric),
        )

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
            part.population.volume = self.population.volume * part.cases / self.cases
            vars(part).pop("scored", None)  # it was made without the volume
        return part
