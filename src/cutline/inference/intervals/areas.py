"""Confidence intervals for AUC and average precision."""

import math

import numpy as np

from cutline.engine.axis import Array
from cutline.errors import InputError
from cutline.inference.intervals.rates import Interval, z_score
from cutline.inference.sample import Sample
from cutline.inference.sampling.areas import area_doubt, auc_doubt, step_sums
from cutline.inference.special import beta_quantile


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
    if (method := str(method or "beta-delong").lower()) not in ("beta-delong", "logit-delong"):
        methods = "beta-delong, logit-delong or delong"
        raise InputError("bad_option", f"The interval of AUC has the `method` {methods}. There is bootstrap() too.")
    if math.isnan(auc):
        return Interval(math.nan, math.nan, method, level)
    if method == "logit-delong" and variance > 1e-30 and 0 < auc < 1:
        return Interval(*_logit_interval(auc, z * math.sqrt(variance) / (auc * (1 - auc))), method, level)
    sizes = np.array(sample.design.effective_sizes(sample.ranking))
    # The second factor stands for the doubt in the class's own total, beside which the row is weighed.
    row = float(np.max((doubt.unseen if doubt else 1) / np.array(sample.ranking.totals()) * (1 + 1 / sizes)))
    size = max(auc * (1 - auc) / variance - 1, 1e-3) if variance > 1e-30 and 0 < auc < 1 else 100 * float(sizes.min())
    low, high = 1 - _most_won(1 - auc, size, row, level), _most_won(auc, size, row, level)
    return Interval(min(low, auc), max(high, auc), "beta-delong", level)


def _most_won(won: float, size: float, row: float, level: float) -> float:
    """The high end of a share of pairs that is a beta variable of this `size`, with half an unseen row that wins.

    A whole `row` is so much of its class. A strong model's few errors are the rows that a sample most often lacks.
    """
    if won >= 1:
        return 1.0
    # The pairs won and those lost are gamma variables, and the row adds to the first alone.
    mean = won + row / 2
    scale = (won / size + row * row / 2) / mean
    part = beta_quantile(mean / scale, (1 - won) * size, (1 + level) / 2)
    return scale * part / (scale * part + (1 - part) / size)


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
