"""The bootstrap, row by row. Each class is redrawn to its own size or, if there are units, whole units are."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from cutline.data.rows import Rows
from cutline.engine.areas import Steps, precision_sum
from cutline.engine.axis import Array
from cutline.engine.blocks import MASS, OBSERVATIONS, Side, run_starts
from cutline.engine.sorting import measure_columns, sort_rows
from cutline.inference.intervals.rates import Interval
from cutline.inference.sample import Sample
from cutline.progress import track
from cutline.threads import CORES, run_all

Outcome = TypeVar("Outcome")

MOST_RESAMPLES = 1_000_000
UNIT = "unit"
POISSON_MEAN = 0.93
POISSON_ROWS = 20_000  # from here on, the chance that Poisson draws exceed the class's size is under 1e-20


def resampled(
    function: Callable[[np.random.Generator], Outcome], resamples: int, rows: int, seed: int, description: str
) -> list[Outcome]:
    """Call `function` once for each resample, with random streams that do not depend on the number of threads."""
    per_stream = max(1, min(25, 1_000_000 // rows))

    def stream(first: int) -> list[Outcome]:
        random = np.random.default_rng([seed, first])
        return [function(random) for _ in range(min(per_stream, resamples - first))]

    firsts = range(0, resamples, per_stream)
    # On small samples threads would only wait for the interpreter, and on huge ones they would multiply the memory.
    together = 4 * CORES if 10_000 < rows < 3_000_000 else min(CORES, 2) if rows > 10_000 else 1
    batches = [firsts[start : start + together] for start in range(0, len(firsts), together)]
    parts = (part for batch in track(batches, description, len(batches)) for part in run_all(stream, batch))
    return [outcome for part in parts for outcome in part]


def redraw(random: np.random.Generator, size: int, counts: Array | None) -> Array:
    """How often each of a class's rows comes up when as many observations as it has are drawn with replacement."""
    if counts is not None and size:
        return random.multinomial(counts.sum(), counts / counts.sum())
    if size < POISSON_ROWS:
        return np.bincount(random.integers(0, max(size, 1), size), minlength=size)
    # Given their total, Poisson counts are multinomial. They are quicker to draw, and plain draws make up the rest.
    drawn = _poisson_table().take(random.bit_generator.random_raw(size // 4 + 1).view(np.uint16)[:size], mode="wrap")
    drawn = drawn.astype(np.intp)
    np.add.at(drawn, random.integers(0, size, size - drawn.sum()), 1)
    return drawn


@cache
def _poisson_table() -> Array:
    chances = [math.exp(-POISSON_MEAN) * POISSON_MEAN**count / math.factorial(count) for count in range(12)]
    return np.cumsum(chances).searchsorted((np.arange(1 << 16) + 0.5) / (1 << 16)).astype(np.uint8)


def missed(rows: Any, draws: Any) -> Array:
    """The chance that a row is not among so many draws from so many rows."""
    return (1 - 1 / np.maximum(rows, 1)) ** draws


class Redrawn(NamedTuple):
    rows: Rows
    positions: Array  # of those rows in the sample
    # For some of the sample's rows: how much of each was left out, over how much is on average.
    unseen: Callable[[Array], Array]


class Redraws:
    """Resamples of rows that are in order of their units or, if they have none, have the positives first."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._starts = run_starts(rows.is_positive if rows.units is None else rows.units)
        self._classes = np.unique(rows.is_positive).size

    def draw(self, random: np.random.Generator) -> Redrawn:
        return self._within_classes(random) if self._rows.units is None else self._by_unit(random)

    def is_whole(self, again: Rows) -> bool:
        """Whether a resample has every class and group."""
        if again.groups is not None and not np.bincount(again.groups, minlength=len(again.group_names)).all():
            return False
        return self._classes == 1 or bool(again.is_positive.any() and not again.is_positive.all())

    def _within_classes(self, random: np.random.Generator) -> Redrawn:
        rows, counts, starts = self._rows, self._rows.counts, self._starts
        parts = [redraw(random, b - a, None if counts is None else counts[a:b]) for a, b in pairwise(starts.tolist())]
        drawn, sizes = np.concatenate(parts), np.array([part.sum() for part in parts])
        chosen = np.arange(len(drawn)).repeat(drawn) if counts is None else drawn.nonzero()[0]

        def unseen(at: Array) -> Array:
            usual = np.where(sizes > 1, missed(sizes, sizes), 1)[starts[1:].searchsorted(at, "right")]
            return missed(1 if counts is None else counts[at], drawn[at]) / usual

        return Redrawn(replace(rows.take(chosen), counts=None if counts is None else drawn[chosen]), chosen, unseen)

    def _by_unit(self, random: np.random.Generator) -> Redrawn:
        starts, units = self._starts, len(self._starts) - 1
        drawn = redraw(random, units, None)
        picks = np.arange(units).repeat(drawn)
        sizes = np.diff(starts)[picks]
        chosen = np.arange(sizes.sum()) + (starts[picks] - sizes.cumsum() + sizes).repeat(sizes)

        def unseen(at: Array) -> Array:
            return (drawn[starts[1:].searchsorted(at, "right")] == 0) / (missed(units, units) or 1)

        # A unit that is drawn twice counts as two.
        again = replace(self._rows.take(chosen), units=np.arange(units, dtype=np.uint16).repeat(sizes))
        return Redrawn(again, chosen, unseen)


def percentiles(values: Array, level: float) -> list[float]:
    """The ends of the middle `level` of the values, each of them a value that occurred."""
    ordered = np.sort(values)
    rank = int(len(ordered) * (1 - level) / 2 - 1e-9)
    return ordered[[rank, -1 - rank]].tolist()


def bootstrap_area(sample: Sample, name: str, resamples: int, level: float, seed: int) -> Interval:
    """The percentile interval. The rows stay sorted, and only how often each one counts is drawn anew."""
    store = sample.store.in_memory("The bootstrap")
    block, units = store.whole, store.rows.units if sample.design.units else None
    if units is not None:
        present, codes = np.unique(units, return_inverse=True)
        block = sort_rows(store.rows, store.axis, measure_columns(store.rows, {}) | {UNIT: codes})
    steps = Steps(*block)
    counts = [side.columns.get(OBSERVATIONS) for side in block]
    weights = [side.columns.get(MASS) for side in block]
    weights = [w if w is None or c is None else w / c for w, c in zip(weights, counts, strict=True)]

    def area(random: np.random.Generator) -> float:
        if units is None:
            drawn = [redraw(random, len(side), count) for side, count in zip(block, counts, strict=True)]
        else:
            by_unit = redraw(random, len(present), None)
            drawn = [by_unit[side.columns[UNIT]] * side.columns.get(OBSERVATIONS, 1) for side in block]
        masses = [
            repeats if weight is None else repeats * weight for repeats, weight in zip(drawn, weights, strict=True)
        ]
        positives, negatives = (Side(side.keys, {MASS: mass}) for side, mass in zip(block, masses, strict=True))
        mass, fp = positives.per_run(MASS, steps.starts), steps.at_or_above(negatives, 0)
        totals = positives.total(MASS), negatives.total(MASS)
        if not all(totals):
            return math.nan
        if name == "auc":
            return 1 - float((mass * steps.outranking(negatives, 0, fp)).sum()) / totals[0] / totals[1]
        tp = np.maximum(positives.above(MASS, steps.starts[:-1]), 1e-300)  # the top keys may not have been drawn
        return precision_sum(mass, tp, fp * sample.population.fitted(*totals).negative_scale) / totals[0]

    areas = np.array(resampled(area, resamples, block.rows, seed, "Resampling"))
    low, high = percentiles(defined, level) if (defined := areas[~np.isnan(areas)]).size else (math.nan, math.nan)
    return Interval(low, high, "bootstrap", level)
