"""The stratified bootstrap: each class is redrawn to its own size."""

import math
from collections.abc import Callable
from functools import cache
from typing import TypeVar

import numpy as np

from cutline.engine.areas import Steps, precision_sum
from cutline.engine.axis import Array
from cutline.engine.blocks import MASS, OBSERVATIONS, Side, measure_values
from cutline.inference.intervals.rates import Interval
from cutline.inference.sample import Sample
from cutline.progress import track
from cutline.threads import CORES, run_all

Outcome = TypeVar("Outcome")

MOST_RESAMPLES = 1_000_000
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


def percentiles(values: Array, level: float) -> list[float]:
    """The ends of the middle `level` of the values, each of them a value that occurred."""
    ordered = np.sort(values)
    rank = int(len(ordered) * (1 - level) / 2 - 1e-9)
    return ordered[[rank, -1 - rank]].tolist()


def bootstrap_area(sample: Sample, name: str, resamples: int, level: float, seed: int) -> Interval:
    """The percentile interval. The rows stay sorted, and only how often each one counts is drawn anew."""
    block = sample.store.in_memory("The bootstrap").whole
    steps = Steps(*block)
    counts = [measure_values(side.columns, OBSERVATIONS) for side in block]
    weights = [side.columns.get(MASS) for side in block]
    weights = [w if w is None or c is None else w / c for w, c in zip(weights, counts, strict=True)]

    def area(random: np.random.Generator) -> float:
        drawn = (redraw(random, len(side), count) for side, count in zip(block, counts, strict=True))
        masses = [
            repeats if weight is None else repeats * weight for repeats, weight in zip(drawn, weights, strict=True)
        ]
        positives, negatives = (Side(side.keys, {MASS: mass}) for side, mass in zip(block, masses, strict=True))
        mass, fp = positives.per_run(MASS, steps.starts), steps.at_or_above(negatives, 0)
        totals = positives.total(MASS), negatives.total(MASS)
        if name == "auc":
            return 1 - float((mass * steps.outranking(negatives, 0, fp)).sum()) / totals[0] / totals[1]
        tp = np.maximum(positives.above(MASS, steps.starts[:-1]), 1e-300)  # the top keys may not have been drawn
        return precision_sum(mass, tp, fp * sample.population.fitted(*totals).negative_scale) / totals[0]

    low, high = percentiles(np.array(resampled(area, resamples, block.rows, seed, "Resampling")), level)
    return Interval(low, high, "bootstrap", level)
