"""Confidence intervals for AUC and average precision."""

import math

import numpy as np

from cutline.engine.axis import Array
from cutline.engine.blocks import MASS, SQUARES
from cutline.engine.outline import outline_keys
from cutline.errors import InputError
from cutline.inference.intervals.rates import Interval, z_score
from cutline.inference.sample import Sample

SMALL_CLASS = 200
OUTLINE_POINTS = 1000


def area_name(name: str) -> str:
    plain = str(name).strip().lower().replace(" ", "_").replace("-", "_")
    if plain not in ("auc", "roc_auc", "average_precision", "ap"):
        raise InputError(
            "bad_option",
            f"Give 'auc' or 'average_precision', not {name!r:.60}. A metric of one threshold has its interval on the "
            "operating point, as in ev.at(0.5).interval('recall').",
        )
    return "auc" if plain.endswith("auc") else "average_precision"


def auc_interval(sample: Sample, auc: float, variance: float, level: float, method: str | None) -> Interval:
    z = z_score(level)
    if method is not None and str(method).lower() == "delong":
        half = z * math.sqrt(variance)
        return Interval(max(auc - half, 0.0), min(auc + half, 1.0), "delong", level)
    if method not in (None, "logit-delong"):
        raise InputError(
            "bad_option", "The interval of AUC can have the `method` logit-delong or delong. There is bootstrap() too."
        )
    if math.isnan(auc):
        return Interval(math.nan, math.nan, "logit-delong", level)
    sizes = sample.design.effective_sizes(sample.ranking)
    score = [_newcombe(auc, end, sizes, z) for end in (0.0, 1.0)]
    if not (variance > 1e-30 and 0 < auc < 1):
        return Interval(score[0], score[1], "newcombe", level)
    low, high = _logit_interval(auc, z * math.sqrt(variance) / (auc * (1 - auc)))
    if min(sizes) >= SMALL_CLASS:
        return Interval(low, high, "logit-delong", level)
    return Interval(min(low, score[0]), max(high, score[1]), "logit-delong+newcombe", level)


def _newcombe(auc: float, end: float, sizes: list[float], z: float) -> float:
    """The true AUC, on the way to `end`, that lies z of its own standard errors from the estimate."""
    inside, others = auc, sum(sizes) / 2 - 1
    for _ in range(60):
        true = (inside + end) / 2
        variance = true * (1 - true) * (1 + others * ((1 - true) / (2 - true) + true / (1 + true))) / math.prod(sizes)
        inside, end = (true, end) if (true - auc) ** 2 <= z * z * variance else (inside, true)
    return inside


def _logit_interval(estimate: float, half: float) -> tuple[float, float]:
    factor = math.exp(-half)
    low = estimate * factor / (estimate * factor + 1 - estimate)
    return low, estimate / (estimate + (1 - estimate) * factor)


def average_precision_interval(sample: Sample, estimate: float, level: float, method: str | None) -> Interval:
    """A logit interval on the delta-method variance, which counts the doubt from both classes.

    A sample cannot show the errors that it happens to lack, and after down-sampling one high-scoring negative moves
    the estimate a long way. So the interval is widened to what half a row more at each end would give.
    """
    if method not in (None, "logit-delta"):
        raise InputError(
            "bad_option", "The interval of average precision has the `method` logit-delta. There is bootstrap() too."
        )
    if math.isnan(estimate):
        return Interval(math.nan, math.nan, "logit-delta", level)
    ranking, z = sample.ranking, z_score(level)
    # The outline is every threshold of small data. For large data it gives the variance closely enough.
    thresholds = [*ranking.axis.scores(outline_keys(ranking, OUTLINE_POINTS)).tolist(), ranking.axis.flag_nothing]
    tally = ranking.tally(thresholds[::-1], (MASS, SQUARES))
    scale = np.array([[1.0], [sample.population.negative_scale]])
    mass = np.diff(tally[MASS][:2]) * scale
    squares = np.diff(tally[SQUARES][:2]) * scale**2
    typical = squares.sum(axis=1) / np.maximum(mass.sum(axis=1), 1e-300)
    typical = np.where(typical > 0, typical, typical[0])

    def with_ends(top: Array, bottom: Array) -> tuple[float, float]:
        more = np.column_stack((top * typical, mass, bottom * typical))
        more_squares = np.column_stack((top * typical**2, squares, bottom * typical**2))
        return _precision_and_error(more, more_squares, sample.population.prevalence is not None)

    none, positive, negative = np.zeros(2), np.array([0.5, 0]), np.array([0, 0.5])
    outlined, error = with_ends(none, none)
    ends = [estimate]
    if 0 < estimate < 1:
        ends += _logit_interval(estimate, z * error / estimate / (1 - estimate))
    for value, error in (with_ends(negative, positive), with_ends(positive, negative)):
        # On so few errors the logit overreaches, so each end is the nearer of its own and the plain normal one.
        centre = min(max(value + estimate - outlined, 1e-15), 1 - 1e-15)
        low, high = _logit_interval(centre, z * error / centre / (1 - centre))
        ends += max(low, centre - z * error), min(high, centre + z * error)
    return Interval(min(ends), max(ends), "logit-delta", level)


def _precision_and_error(mass: Array, squares: Array, fixed_base_rate: bool) -> tuple[float, float]:
    """Average precision and its standard error, from each class's mass at each step down the scores."""
    flagged = mass.cumsum(axis=1)
    total, positives = np.maximum(flagged.sum(axis=0), 1e-300), flagged[0, -1]
    precision = flagged[0] / total
    value = float((mass[0] * precision).sum() / positives)
    # A row changes the precision of every positive at or below it. A positive also brings a precision of its own.
    influence = (np.array([1 - precision, -precision]) * (mass[0] / total))[:, ::-1].cumsum(axis=1)[:, ::-1]
    influence[0] += precision - value
    if fixed_base_rate:
        influence -= (influence * mass).sum(axis=1, keepdims=True) / flagged[:, -1:]
    return value, math.sqrt((squares * influence**2).sum()) / positives
