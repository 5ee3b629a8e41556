"""Repeat a whole choice on resamples, to see how much of its result was luck."""

from __future__ import annotations

import math
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cutline.data.rows import Rows
from cutline.engine.axis import Array, Axis, Number
from cutline.engine.blocks import MASS, Counts, Tally, measure_values
from cutline.engine.metrics import find_metric
from cutline.engine.sorting import NUMBERED, ROW, measure_columns, sort_rows
from cutline.inference.choosing.search import search
from cutline.inference.groups import GroupMatrices
from cutline.inference.intervals.rates import Interval
from cutline.inference.resampling.draws import percentiles, redraw, resampled
from cutline.inference.sample import Sample
from cutline.policy.choice import Choice
from cutline.policy.population import Population
from cutline.result import Result
from cutline.stores.memory import MemoryStore

RESAMPLES = 200
OUT_OF_BAG_SHARE = 1 - math.exp(-1)  # Efron's .632
QUICK_SECONDS = 1.0


@dataclass(frozen=True)
class Validation(Result):
    """What came of choosing again on each resample."""

    threshold_interval: Interval  # the middle 95% of the thresholds chosen
    expected: dict[str, float]  # each metric on new data at this threshold; with a cost, "cost" and "savings" too
    out_of_bag: tuple[str, ...]  # those of them that come from the .632 bootstrap
    in_sample: dict[str, float]
    failure_rate: float  # how often a resample's threshold missed a constraint on the whole sample; NaN with none
    failure_rates: dict[str, float]  # the same for each constraint
    infeasible_rate: float  # how often a resample had no threshold to offer
    resamples: int
    seed: int

    def __repr__(self) -> str:
        expected = ", ".join(f"{name} {self.expected[name]:.4g}" for name in ("precision", "recall", "f1"))
        failed = f", constraints failed in {self.failure_rate:.0%}" if self.failure_rates else ""
        low, high = self.threshold_interval.low, self.threshold_interval.high
        return f"Validation(threshold {low:.6g} to {high:.6g}, expected {expected}{failed})"


class _LeftOut:
    """For each row: how often it was left out of a resample, and how often that resample's threshold flagged it."""

    def __init__(self, rows: Rows, axis: Axis) -> None:
        self._rows, self._axis, self._lock = rows, axis, threading.Lock()
        self._times, self._flagged = np.zeros((2, len(rows.scores)), np.int64)

    def add(self, drawn: Array, threshold: Number) -> None:
        counts = self._rows.counts
        # A row that stands for c observations and is drawn d times leaves (1 - 1/c)^d of them unseen, on average.
        # Whole numbers add up the same in any order of threads.
        unseen = drawn == 0 if counts is None else ((1 - 1 / counts) ** drawn * 2**30).astype(np.int64)
        flagged = unseen * self._axis.flags(self._rows.scores, threshold)
        with self._lock:
            self._times += unseen
            self._flagged += flagged

    def tally(self, columns: Mapping[str, Array], measures: Sequence[str], own_threshold: Number) -> Tally:
        """Each row counts once, split by the share of its turns in which it was flagged (the leave-one-out bootstrap).

        Unlike an average of each resample's metric, this copes with 0/0 and hardly depends on the seed.
        """
        share = self._axis.flags(self._rows.scores, own_threshold).astype(np.float64)
        np.divide(self._flagged, self._times, out=share, where=self._times > 0)
        classes = self._rows.is_positive, ~self._rows.is_positive
        tally = {}
        for measure in measures:
            values = 1.0 if (column := measure_values(columns, measure)) is None else column
            cells = ((part * values)[members].sum(keepdims=True) for part in (share, 1 - share) for members in classes)
            tally[measure] = Counts(*cells)
        return tally


def is_quick(sample: Sample, choice: Choice) -> bool:
    """Whether to validate unasked. It is judged by size, not by the clock, so that the output never varies."""
    if not choice.searched or not isinstance(sample.store, MemoryStore):
        return False
    searches = 1 + len(choice.where) * (len(sample.store.group_names) if choice.every_group else 1)
    searches *= 4 if choice.guarantee else 1
    return RESAMPLES * (searches * 2.5e-4 + sample.store.whole.rows * 4e-8) <= QUICK_SECONDS


def validate(sample: Sample, choice: Choice, threshold: Number, resamples: int, seed: int) -> Validation:
    """`threshold` is what `choice` gave on the whole sample."""
    sample = sample.priced(choice.cost)
    store = sample.store.in_memory("Validation")
    measures = choice.cost.all_measures if choice.cost else (MASS,)
    # Drawing from sorted rows makes the result independent of the order in which they came.
    rows = store.rows
    order = np.concatenate([side.columns[ROW] for side in sort_rows(rows, store.axis, NUMBERED)])
    rows, amounts = rows.take(order), {name: column[order] for name, column in store.amounts.items()}
    rows = rows if choice.every_group else replace(rows, groups=None, group_names=())
    classes = slice(0, len(store.whole.positives)), slice(len(store.whole.positives), len(order))
    left_out, positions = _LeftOut(rows, store.axis), np.arange(len(order))
    tuned = _at_their_optimum(choice)

    def trial(random: np.random.Generator) -> tuple[Number, Tally] | None:
        counts = rows.counts
        drawn = np.concatenate(
            [redraw(random, c.stop - c.start, None if counts is None else counts[c]) for c in classes]
        )
        chosen = positions.repeat(drawn) if counts is None else drawn.nonzero()[0]
        again = rows.take(chosen) if counts is None else replace(rows.take(chosen), counts=drawn[chosen])
        if again.groups is not None and not np.bincount(again.groups, minlength=len(rows.group_names)).all():
            return None
        redrawn = MemoryStore(again, store.axis, {name: column[chosen] for name, column in amounts.items()}, owned=True)
        resample = Sample(redrawn, sample.population)
        if (found := search(resample, choice) if choice.searched else threshold) is None:
            return None
        if tuned:
            left_out.add(drawn, found)
        return found, resample.ranking.tally([found], measures)

    def figures(tally: Tally) -> dict[str, Array]:
        return _figures(tally, sample.population, choice)

    trials = [outcome for outcome in resampled(trial, resamples, len(order), seed, "Validating") if outcome]
    thresholds = [found for found, _ in trials]
    in_sample = {name: float(value[0]) for name, value in figures(sample.ranking.tally([threshold], measures)).items()}
    expected = dict(in_sample) if trials else dict.fromkeys(in_sample, math.nan)
    if trials and choice.searched:
        own = figures({m: Counts(*np.hstack([tally[m] for _, tally in trials])) for m in measures})
        whole = figures(sample.ranking.tally(thresholds, measures))
        expected = {name: _less_optimism(name, value, own[name], whole[name]) for name, value in in_sample.items()}
    if trials and tuned:
        out_of_bag = figures(left_out.tally(measure_columns(rows, amounts), measures, threshold))
        for name in tuned:
            expected[name] = (1 - OUT_OF_BAG_SHARE) * in_sample[name] + OUT_OF_BAG_SHARE * float(out_of_bag[name][0])
    misses = _misses(sample, choice, thresholds)
    low, high = percentiles(np.array(thresholds, object), 0.95) if thresholds else (math.nan, math.nan)
    return Validation(
        Interval(low, high, "bootstrap"),
        expected,
        tuned,
        in_sample,
        float(misses.any(axis=0).mean()) if misses.size else math.nan,
        {str(c): float(row.mean()) if thresholds else math.nan for c, row in zip(choice.where, misses, strict=True)},
        1 - len(thresholds) / resamples,
        resamples,
        seed,
    )


def _at_their_optimum(choice: Choice) -> tuple[str, ...]:
    """The figures that the .632 bootstrap suits, because they are flat near the chosen threshold.

    It averages over the resamples' thresholds, which would move any other figure by where those happen to lie.
    """
    if choice.where or not choice.searched:
        return ()
    return ("cost", "savings") if choice.cost else (choice.objective,) if isinstance(choice.objective, str) else ()


def _less_optimism(name: str, value: float, on_resamples: Array, on_whole: Array) -> float:
    """Take off how much better each resample's threshold did on that resample than on the whole sample."""
    defined = np.isfinite(on_resamples) & np.isfinite(on_whole)
    if not defined.any():
        return value if math.isinf(value) else math.nan
    corrected = value - float((on_resamples[defined] - on_whole[defined]).mean())
    if name in ("cost", "savings"):
        return corrected
    metric = find_metric(name)
    return float(np.clip(corrected, metric.low, math.inf if metric.per_day else metric.high))


def _figures(tally: Tally, population: Population, choice: Choice) -> dict[str, Array]:
    counts = tally[MASS]
    with np.errstate(all="ignore"):
        figures = {name: population.measure(find_metric(name), counts) for name in choice.metric_names}
        if choice.cost:
            figures |= {"cost": choice.cost.total(tally, population), "savings": choice.cost.savings(tally, population)}
    return figures


def _misses(sample: Sample, choice: Choice, thresholds: list[Number]) -> Array:
    """For each constraint and threshold, whether it is missed on the whole sample, which stands for the population."""
    misses = np.zeros((len(choice.where), len(thresholds)), np.bool_)
    if not misses.size:
        return misses
    if choice.every_group:
        for index, threshold in enumerate(thresholds):
            groups = GroupMatrices(sample, threshold, "recall", lowest_first=True)
            misses[:, index] = [not c.is_met(groups.metric(c.metric.name)).all() for c in choice.where]
        return misses
    counts = sample.ranking.tally(thresholds, (MASS,))[MASS]
    with np.errstate(all="ignore"):
        return ~np.array([c.is_met(sample.population.measure(c.metric, counts)) for c in choice.where])
