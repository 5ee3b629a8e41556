"""Is the score a probability?"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from cutline.arguments import whole_number
from cutline.data.rows import Rows
from cutline.engine.axis import Array
from cutline.engine.blocks import MASS, OBSERVATIONS, SQUARES, Block, Counts, Side, measure_values
from cutline.engine.metrics import METRICS
from cutline.errors import InputError
from cutline.inference.intervals.rates import metric_intervals
from cutline.inference.sample import Sample
from cutline.inference.sampling.tables import keyed_products
from cutline.result import Result

MOST_BINS = 1000
MOST_STEPS = 60


@dataclass(frozen=True, repr=False)
class Bin(Result):
    """The rows with start < score <= end. `low` and `high` are the 95% interval of `positive_rate`."""

    start: float
    end: float
    rows: int
    mean_score: float
    positive_rate: float
    low: float
    high: float


@dataclass(frozen=True, repr=False)
class Calibration(Result):
    """How well scores match the rates that they claim. Perfect is slope 1, intercept 0 and ECE 0."""

    slope: float  # of the label on the score's logit; under 1 means that scores are too extreme
    intercept: float  # with the slope held at 1; over 0 means that scores are too low
    ece: float
    brier: float
    log_loss: float
    bins: tuple[Bin, ...] = field(repr=False)  # the reliability diagram, without its empty bins


def not_a_probability(sample: Sample) -> str | None:
    """Why the scores cannot be probabilities of the positive class, if so."""
    axis, extents = sample.axis, sample.ranking.extents
    if axis.lower_is_positive:
        return "Lower scores mean positive, so a score is not the probability of the positive class."
    low, high = axis.score(extents[0, 0]), axis.score(extents[1, -1])
    if low < 0 or high > 1:
        return f"The scores run from {low:.6g} to {high:.6g}, so they are not probabilities."
    return None


def require_probability(sample: Sample, what: str) -> None:
    sample.require_labels(what)
    if reason := not_a_probability(sample):
        raise InputError(
            "not_a_probability", f"{what} needs probabilities. {reason} Thresholds, ROC and PR work on any score."
        )


def losses(sample: Sample, wanted: str = "Calibration") -> tuple[float, float]:
    """The Brier score and the log loss, which is infinite if a certain score was wrong."""
    require_probability(sample, wanted)
    sums = np.sum(sample.ranking.map(_loss_sums, sample.population.negative_scale), axis=0)
    brier, log_loss = (sums / sum(sample.class_masses)).tolist()
    return brier, log_loss


def calibrate(sample: Sample, bins: int) -> Calibration:
    require_probability(sample, "Calibration")
    edges = np.linspace(0, 1, whole_number("bins", bins, 1, MOST_BINS) + 1)
    scale = sample.population.negative_scale
    sums = np.sum(sample.ranking.map(_bin_sums, edges), axis=0)
    filled = sums[0].sum(axis=0).nonzero()[0]
    rows, mass, squares, scores = sums[:, :, filled]
    # A bin's positive rate is the precision of flagging that bin alone.
    counts, squared = (Counts(*side, *(side.sum(axis=1, keepdims=True) - side)) for side in (mass, squares))
    by_unit = None
    if sample.design.units:
        products, units = keyed_products(sample.store, partial(_cell_in_bin, edges), len(edges) - 1)
        by_unit = products[..., filled], units[filled]
    spread = None if sample.design.counts_rows else sample.spread(counts, squared, by_unit)
    low, high, _ = metric_intervals(METRICS["precision"], counts, spread, sample.population, 0.95)
    total = mass[0] + scale * mass[1]
    rate, mean = mass[0] / total, (scores[0] + scale * scores[1]) / total
    columns = (edges[filled], edges[filled + 1], rows.sum(axis=0).astype(np.int64), mean, rate, low, high)
    return Calibration(
        *_slope_and_intercept(sample),
        float((np.abs(rate - mean) * total).sum() / total.sum()),
        *losses(sample),
        tuple(Bin(*row) for row in zip(*(column.tolist() for column in columns), strict=True)),
    )


def _runs(block: Block, negative_scale: float) -> Iterator[tuple[int, Array, Array]]:
    """For each class: its label, its distinct scores and their mass in production."""
    for label, side, scale in ((1, block.positives, 1.0), (0, block.negatives, negative_scale)):
        keys, starts = side.runs()
        yield label, keys.astype(np.float64), side.per_run(MASS, starts) * scale


def _loss_sums(block: Block, negative_scale: float) -> Array:
    sums = np.zeros(2)
    with np.errstate(divide="ignore"):
        for label, scores, mass in _runs(block, negative_scale):
            surprise = -(np.log(scores) if label else np.log1p(-scores))
            sums += (mass * (scores - label) ** 2).sum(), (mass * surprise).sum()
    return sums


def _cell_in_bin(edges: Array, rows: Rows) -> Array:
    return 4 * edges[1:-1].searchsorted(rows.scores.astype(np.float64)) + ~rows.is_positive


def _bin_sums(block: Block, edges: Array) -> Array:
    """Observations, mass, squares and mass × score, by class and bin."""

    def of(side: Side) -> list[Array]:
        scores = side.keys.astype(np.float64)
        ends = np.append(scores.searchsorted(edges[1:-1], side="right"), len(side))
        bins = np.repeat(np.arange(len(ends)), np.diff(ends, prepend=0))
        values = [measure_values(side.columns, measure) for measure in (OBSERVATIONS, MASS, SQUARES)]
        values.append(scores if values[1] is None else scores * values[1])
        return [np.diff(ends, prepend=0) if v is None else np.bincount(bins, v, len(ends)) for v in values]

    return np.array([of(side) for side in block], np.float64).swapaxes(0, 1)


def _slope_and_intercept(sample: Sample) -> tuple[float, float]:
    """Logistic fits on the logit. Scores of exactly 0 or 1 have none, and are left out."""
    ends = np.array(sample.ranking.map(_inner_range))
    lows, highs = ends[:, :, 0].min(axis=0), ends[:, :, 1].max(axis=0)
    if np.isinf(lows).any():
        return math.nan, math.nan
    intercept = _fit(sample, np.array([0.0, 1.0]), free=1)[0]
    if lows[0] >= highs[1] or lows[1] >= highs[0]:  # the classes do not overlap, so no finite slope fits best
        return math.nan, intercept
    return _fit(sample, np.array([intercept, 1.0]), free=2)[1], intercept


def _inner_range(block: Block) -> list[tuple[float, float]]:
    inner = [side.keys[side.keys.searchsorted(0, side="right") : side.keys.searchsorted(1)] for side in block]
    return [(keys[0], keys[-1]) if len(keys) else (math.inf, -math.inf) for keys in inner]


def _fit(sample: Sample, start: Array, free: int) -> list[float]:
    """Newton's method on the first `free` of (intercept, slope), halving any step that makes the fit worse."""
    at, step, least = start, np.zeros(2), math.inf
    for _ in range(MOST_STEPS):
        sums = np.sum(sample.ranking.map(_newton_sums, sample.population.negative_scale, at + step), axis=0)
        if not sums[0] <= least * (1 + 1e-12):
            step = step / 2
            continue
        at, least, step = at + step, sums[0], np.zeros(2)
        step[:free] = np.linalg.lstsq(sums[[[3, 4], [4, 5]]][:free, :free], sums[1 : 1 + free])[0]
        size = np.abs(step).max()
        if size < 1e-6:  # Newton squares the error, so this last step leaves none to speak of
            return (at + step).tolist()
        step *= min(1.0, (5 + np.abs(at).max()) / size)
    return [math.nan, math.nan]


def _newton_sums(block: Block, negative_scale: float, coefficients: Array) -> Array:
    """The loss, its two downhill gradients and its three curvatures."""
    sums = np.zeros(6)
    for label, scores, mass in _runs(block, negative_scale):
        inner = slice(scores.searchsorted(0, side="right"), scores.searchsorted(1))
        logit, mass = np.log(scores[inner] / (1 - scores[inner])), mass[inner]
        sign = 2 * label - 1
        odds_wrong = np.exp(np.minimum(-sign * (coefficients[0] + coefficients[1] * logit), 700))
        right = 1 / (1 + odds_wrong)
        pull = mass * (odds_wrong * right)
        curve = pull * right
        bent = curve * logit
        loss = (mass * np.log1p(odds_wrong)).sum()
        sums += loss, sign * pull.sum(), sign * (pull * logit).sum(), curve.sum(), bent.sum(), (bent * logit).sum()
    return sums
