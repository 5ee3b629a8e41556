"""Repeat a whole choice on resamples, to see how much of its result was luck."""

from __future__ import annotations

import math
from dataclasses import InitVar, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cutline.engine.axis import Array, Number
from cutline.engine.blocks import MASS, Counts
from cutline.engine.metrics import find_metric
from cutline.inference.groups import GroupMatrices
from cutline.inference.intervals.rates import Interval
from cutline.inference.matrices import Sweep
from cutline.inference.resampling.draws import percentiles
from cutline.inference.resampling.luck import Luck, moved
from cutline.inference.resampling.trials import can_condense, can_split, has_many_rows, rows_held, run_trials, sums_at
from cutline.inference.sample import Sample
from cutline.policy.choice import Choice
from cutline.policy.costs import MONEY
from cutline.policy.population import NEED_NO_LABELS
from cutline.result import Result
from cutline.stores.memory import MemoryStore

RESAMPLES = 200
OUT_OF_BAG_SHARE = 1 - math.exp(-1)  # Efron's .632
QUICK_SECONDS = 1.0
SLOW = "it would be slow here, but it can be asked for"


@dataclass(frozen=True)
class Validation(Result):
    """What came of choosing again on each resample."""

    threshold_interval: Interval  # the middle 95% of the thresholds chosen
    expected: dict[str, float]  # each metric on new data at this threshold; with a cost, money too
    out_of_bag: tuple[str, ...]  # those of them that come from the .632 bootstrap
    in_sample: dict[str, float]
    failure_rate: float  # how often a resample's threshold missed a constraint on the whole sample; NaN with none
    failure_rates: dict[str, float]  # the same for each constraint
    infeasible_rate: float  # how often a resample had no threshold to offer
    resamples: int
    seed: int
    is_condensed: bool  # like rows were merged first
    luck: InitVar[Luck | None]

    def __post_init__(self, luck: Luck | None) -> None:
        vars(self)["_luck"] = luck

    @cached_property
    def best_interval(self) -> Interval | None:
        """Of the best objective that any threshold reaches in the population, within the constraints there.

        It is None if there was no search, and has NaN ends under a limit on a column of money.
        """
        luck: Luck | None = vars(self)["_luck"]
        return luck.best_interval if luck else None

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"best_interval": self.best_interval and self.best_interval.to_dict()}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"best_interval": self.best_interval, "_luck": None}

    def __repr__(self) -> str:
        expected = ", ".join(f"{name} {self.expected[name]:.4g}" for name in ("precision", "recall", "f1"))
        failed = f", constraints failed in {self.failure_rate:.0%}" if self.failure_rates else ""
        low, high = self.threshold_interval.low, self.threshold_interval.high
        return f"Validation(threshold {low:.6g} to {high:.6g}, expected {expected}{failed})"


def obstacle(sample: Sample, choice: Choice) -> str | None:
    """Why a search is not validated unasked. It goes by size, not by the clock, so that the output never varies."""
    if blind := sample.store.origin.blind:
        return blind.reason
    if can_split(sample, choice) or can_condense(sample, choice):
        return None
    if has_many_rows(sample) and not isinstance(sample.store, MemoryStore):
        return "for this choice it needs the rows in memory"
    searches = 1 + len(choice.where) * (len(sample.store.group_names) if choice.every_group else 1)
    searches *= 1 if not choice.guarantee else 4 if sample.design.counts_rows else 40
    return None if RESAMPLES * (searches * 2.5e-4 + rows_held(sample) * 4e-8) <= QUICK_SECONDS else SLOW


def validate(
    sample: Sample, choice: Choice, threshold: Number, luck: Luck | None, resamples: int, seed: int
) -> Validation:
    """`threshold` is what `choice` gave on the whole sample."""
    priced = sample.priced(choice.cost)

    def figures(sums: Array) -> dict[str, Array]:
        return _figures(sums, sample, choice)

    sums, tuned = sums_at(priced, choice, [threshold]), _at_their_optimum(choice)
    in_sample = {name: value.item() for name, value in figures(sums).items()}
    expected, thresholds = dict(in_sample), [threshold] * resamples
    if choice.searched:
        thresholds, on_resamples, left_out, drift = run_trials(priced, choice, threshold, resamples, seed)
        expected = dict.fromkeys(in_sample, math.nan)
        if thresholds:
            own, whole = figures(on_resamples), figures(sums_at(priced, choice, thresholds))
            # Starting from the mean resample at the chosen threshold cancels most of the noise of so few resamples.
            steadied = figures(sums + drift[..., None] / resamples)
            expected = {name: _less_optimism(name, at.item(), own[name], whole[name]) for name, at in steadied.items()}
            out_of_bag = figures(moved(sums, left_out / len(thresholds)))
            for name in tuned:
                expected[name] = (1 - OUT_OF_BAG_SHARE) * in_sample[name] + OUT_OF_BAG_SHARE * out_of_bag[name].item()
    for name in NEED_NO_LABELS if sample.scored else ():  # they are counted on rows that no resample redraws
        expected[name] = in_sample[name] = Sweep(sample, [threshold]).metric(name).item()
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
        choice.searched and can_condense(sample, choice),
        luck,
    )


def _at_their_optimum(choice: Choice) -> tuple[str, ...]:
    """The figures that the .632 bootstrap suits, because they are flat near the chosen threshold.

    It averages over the resamples' thresholds, which would move any other figure by where those happen to lie.
    """
    if choice.where or not choice.searched:
        return ()
    return ("cost", "savings") if choice.aim == "cost" else () if choice.aim == "function" else (choice.aim,)


def _less_optimism(name: str, value: float, on_resamples: Array, on_whole: Array) -> float:
    """Take off how much better each resample's threshold did on that resample than on the whole sample."""
    defined = np.isfinite(on_resamples) & np.isfinite(on_whole)
    if not defined.any():
        return value if math.isinf(value) else math.nan
    corrected = value - float((on_resamples[defined] - on_whole[defined]).mean())
    metric = find_metric(name)
    return float(np.clip(corrected, metric.low, math.inf if metric.per_day else metric.high))


def _figures(sums: Array, sample: Sample, choice: Choice) -> dict[str, Array]:
    """From sums by [measure, cell, matrix]. Units are redrawn across the classes, so their sizes may differ."""
    tally = {measure: Counts(*cells) for measure, cells in zip(choice.measures, sums, strict=True)}
    population = sample.population.fitted(*(sums[0, :2] + sums[0, 2:]))
    with np.errstate(all="ignore"):
        figures = {name: population.measure(find_metric(name), tally[MASS]) for name in choice.metric_names}
        return figures | {name: choice.cost.figure(name, tally, population) for name in MONEY if choice.cost}


def _misses(sample: Sample, choice: Choice, thresholds: list[Number]) -> Array:
    """For each constraint and threshold, whether it is missed on the whole sample, which stands for the population."""
    misses = np.zeros((len(choice.where), len(thresholds)), np.bool_)
    if not misses.size:
        return misses
    sweep, by_group = Sweep(sample, thresholds, choice.cost), list(map(choice.is_for_each_group, choice.where))
    for index, threshold in enumerate(thresholds if any(by_group) else ()):
        groups = GroupMatrices(sample, threshold, "recall", lowest_first=True)
        misses[:, index] = [not c.is_met(groups.metric(c.metric.name)).all() for c in choice.where]
    in_the_whole = ~np.array([c.is_met(sweep.metric(c.metric.name)) for c in choice.where])
    return np.where(np.array(by_group)[:, None], misses, in_the_whole)
