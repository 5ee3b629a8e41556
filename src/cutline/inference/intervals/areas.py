"""Confidence intervals for AUC and average precision."""

import math

import numpy as np

from cutline.engine.axis import Array
from cutline.errors import InputError
from cutline.inference.intervals.rates import Interval, z_score
from cutline.inference.sample import Sample
from cutline.inference.sampling.areas import area_doubt, auc_doubt, step_sums
from cutline.inference.special import betaincinv

SMALL_CLASS = 200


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
    z, doubt = z_score(level), None if sample.design.counts_rows or math.isnan(auc) else auc_doubt(sample, auc)
    variance *= doubt.effect.at(level) if doubt else 1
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
    ends, method = [auc], "newcombe"
    if doubt:
        sizes = [size / doubt.effect.at(level) for size in sizes]
        unseen = float(np.max(doubt.unseen / (doubt.unseen + sample.ranking.totals())))
        ends.append(_with_one_at_chance(auc, variance if variance > 0 else 0, unseen, level))
    if variance > 1e-30 and 0 < auc < 1:
        ends += _logit_interval(auc, z * math.sqrt(variance) / (auc * (1 - auc)))
        method = "logit-delong" if min(sizes) >= SMALL_CLASS else "logit-delong+newcombe"
    if method != "logit-delong":
        ends += (_newcombe(auc, end, sizes, z) for end in (0.0, 1.0))
    return Interval(min(ends), max(ends), method, level)


def _with_one_at_chance(auc: float, variance: float, share: float, level: float) -> float:
    """The end towards chance, if the sample missed this share of a class, which the score ranks at random."""
    mean = auc + share * (0.5 - auc)
    variance = variance * (1 - share) ** 2 + share**2 * ((0.5 - auc) ** 2 + 1 / 12)
    size = max(mean * (1 - mean) / variance - 1, 1e-3)
    return float(betaincinv(mean * size, (1 - mean) * size, (1 - math.copysign(level, auc - 0.5)) / 2))


def _newcombe(auc: float, end: float, sizes: list[float], z: float) -> float:
    """The true AUC, on the way to `end`, that lies z of its own standard errors from the estimate."""
    inside, others = auc, max(sum(sizes) / 2 - 1, 0)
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
    # The grid is every threshold of small data. For large data it gives the variance closely enough.
    scale, z = np.array([[1.0], [sample.population.negative_scale]]), z_score(level)
    mass, squares = (sums * scale**power for power, sums in enumerate(step_sums(sample), 1))
    is_fixed, factor, unseen = sample.population.prevalence is not None, 1.0, scale[:, 0]
    if not sample.design.counts_rows and mass[1].any():
        doubt = area_doubt(sample, _precision_and_influence(mass, is_fixed)[1] * scale, estimate)
        factor, unseen = doubt.effect.at(level), doubt.unseen * unseen
    elif not sample.design.counts_rows:
        unseen = np.full(2, squares.sum() / mass.sum())

    def with_ends(top: Array, bottom: Array) -> tuple[float, float]:
        value, influence = _precision_and_influence(np.column_stack((top * unseen, mass, bottom * unseen)), is_fixed)
        more_squares = np.column_stack((top * unseen**2, squares * factor, bottom * unseen**2))
        return value, math.sqrt((more_squares * influence**2).sum())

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


def _precision_and_influence(mass: Array, fixed_base_rate: bool) -> tuple[float, Array]:
    """Average precision and what one more row would add, from each class's mass at each step down the scores."""
    flagged = mass.cumsum(axis=1)
    total, positives = np.maximum(flagged.sum(axis=0), 1e-300), flagged[0, -1]
    precision = flagged[0] / total
    value = float((mass[0] * precision).sum() / positives)
    # A row changes the precision of every positive at or below it. A positive also brings a precision of its own.
    influence = (np.array([1 - precision, -precision]) * (mass[0] / total))[:, ::-1].cumsum(axis=1)[:, ::-1]
    influence[0] += precision - value
    if fixed_base_rate:
        influence -= (influence * mass).sum(axis=1, keepdims=True) / flagged[:, -1:]
    return value, influence / positives
