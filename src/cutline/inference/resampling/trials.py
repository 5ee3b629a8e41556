"""Repeat a choice on resamples: by splitting ranges where counts are all that it needs, and otherwise row by row."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from cutline.engine.axis import Array, Number
from cutline.engine.blocks import MASS, OBSERVATIONS, measure_values
from cutline.engine.sorting import measure_columns
from cutline.inference.choosing.search import error_rate, limit_gauge, objective_gauge, search
from cutline.inference.resampling.condensing import condensed, gathered
from cutline.inference.resampling.draws import Redraws, missed, resampled
from cutline.inference.resampling.proofs import proved
from cutline.inference.resampling.splitting import LOW, Condition, Resamples
from cutline.inference.sample import Sample
from cutline.policy.choice import Choice
from cutline.progress import track
from cutline.stores.memory import MemoryStore

FEW_ROWS = 100_000  # that are redrawn one by one in about a second
MOST_RANGES = 1_000_000  # held at once, by a score of chance, which takes about √rows of them in each resample


class Trials(NamedTuple):
    """What came of the resamples that had a threshold to offer."""

    thresholds: list[Number]
    cells: Array  # [measure, cell, resample]: each resample's sums at its own threshold
    # [measure, class]: how much more those thresholds flag than the sample's own, of the rows that they never saw.
    # It is summed over the resamples, and scaled up to all rows.
    left_out: Array
    # [measure, cell]: by how much all resamples together exceed the sample at its own threshold, which is mere noise.
    drift: Array


def can_split(sample: Sample, choice: Choice) -> bool:
    is_by_counts = not (callable(choice.objective) or choice.every_group or len(choice.measures) > 1)
    return is_by_counts and sample.design.counts_rows and sample.store.scored is None


def rows_held(sample: Sample) -> int:
    store = sample.store
    return store.whole.rows if isinstance(store, MemoryStore) else sum(sample.ranking.totals(OBSERVATIONS))


def has_many_rows(sample: Sample) -> bool:
    return rows_held(sample) > FEW_ROWS


def can_condense(sample: Sample, choice: Choice) -> bool:
    """A proof, or a limit in every group, needs more of the rows than their sums near the threshold."""
    return not (choice.guarantee or choice.every_group or can_split(sample, choice)) and has_many_rows(sample)


def sums_at(sample: Sample, choice: Choice, thresholds: list[Number]) -> Array:
    """By [measure, cell, threshold]."""
    return np.array([*sample.ranking.tally(thresholds, choice.measures).values()], np.float64)


def run_trials(sample: Sample, choice: Choice, threshold: Number, resamples: int, seed: int) -> Trials:
    if can_split(sample, choice):
        at_once = min(max(MOST_RANGES // math.isqrt(sum(sample.ranking.totals())), 20), 1000)
        firsts = range(0, resamples, at_once)
        streams = ((min(at_once, resamples - first), np.random.default_rng([seed, first])) for first in firsts)
        parts = [
            by_ranges(Resamples(sample.ranking, size, random, threshold), sample, choice)
            for size, random in track(streams, "Validating", len(firsts))
        ]
    else:
        parts = _by_rows(sample, choice, threshold, resamples, seed)
    return Trials(
        [found for part in parts for found in part.thresholds],
        np.concatenate([np.empty((len(choice.measures), 4, 0)), *(part.cells for part in parts)], axis=-1),
        sum((part.left_out for part in parts), np.zeros((len(choice.measures), 2))),
        sum((part.drift for part in parts), np.zeros((len(choice.measures), 4))),
    )


def by_ranges(resamples: Resamples, sample: Sample, choice: Choice) -> Trials:
    conditions: list[Condition] = []
    for constraint in choice.where:
        if (alpha := error_rate(choice)) is None:
            gauge = limit_gauge(sample, constraint)
            conditions.append(resamples.at_least(gauge, constraint.floor(gauge.scale)))
        else:
            conditions.append(proved(resamples, sample, constraint, alpha))
    chosen = resamples.maximise(objective_gauge(sample, choice.objective), conditions)
    cells = np.array([resamples.tally(*chosen.drawn[:, LOW])[MASS]])
    sizes = np.array(sample.ranking.totals())
    lacking = np.where(sizes > 1, missed(sizes, sizes), 1)  # a lone row is never left out
    drift = np.concatenate((resamples.drift, -resamples.drift))
    return Trials(resamples.thresholds(chosen), cells, resamples.left_out(chosen)[None] / lacking, drift[None])


def _by_rows(sample: Sample, choice: Choice, threshold: Number, resamples: int, seed: int) -> list[Trials]:
    if can_condense(sample, choice):
        store = condensed(sample, choice, threshold)
    elif has_many_rows(sample):
        store = sample.store.in_memory("Validating this choice")
    else:
        store = gathered(sample, choice)
    measures = choice.measures
    scored: Any = sample.store.scored
    rows = store.rows if choice.every_group else replace(store.rows, groups=None, group_names=())
    # Drawing from sorted rows makes the result independent of the order in which they came.
    details = *store.amounts.values(), rows.groups, rows.counts, rows.weights, rows.scores, ~rows.is_positive
    order = np.lexsort([column for column in (*details, rows.units) if column is not None])
    rows, amounts = rows.take(order), {name: column[order] for name, column in store.amounts.items()}
    columns, flagged = measure_columns(rows, amounts), store.axis.flags(rows.scores, threshold)
    redraws, own = Redraws(rows), sums_at(sample, choice, [threshold])

    def trial(random: np.random.Generator) -> Trials | None:
        again, chosen, unseen = redraws.draw(random)
        if not redraws.is_whole(again):
            return None
        redrawn = MemoryStore(again, store.axis, {name: column[chosen] for name, column in amounts.items()}, owned=True)
        redrawn.scored = None if choice.every_group else scored  # flags on all rows are counted, not sampled
        resample = Sample(redrawn, sample.population)
        found = search(resample, choice)
        cells = sums_at(resample, choice, [threshold] if found is None else [threshold, found])
        drift = cells[..., 0] - own[..., 0]
        if found is None:
            return Trials([], cells[..., 1:], np.zeros((len(measures), 2)), drift)
        between = (store.axis.flags(rows.scores, found) != flagged).nonzero()[0]
        gained = unseen(between) * np.where(flagged[between], -1, 1)
        part = {name: column[between] for name, column in columns.items()}
        sums = [gained if (values := measure_values(part, m)) is None else gained * values for m in measures]
        left_out = np.array([np.bincount(~rows.is_positive[between], values, 2) for values in sums])
        return Trials([found], cells[..., 1:], left_out, drift)

    return [outcome for outcome in resampled(trial, resamples, len(order), seed, "Validating") if outcome]
