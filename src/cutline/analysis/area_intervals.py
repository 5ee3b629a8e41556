"""Confidence intervals for AUC and average precision."""

import math

from cutline.analysis.intervals import Interval, wilson, z_score
from cutline.analysis.sample import Sample
from cutline.engine.areas import placement_spread, precision_swing
from cutline.engine.blocks import OBSERVATIONS, SQUARES
from cutline.errors import InputError

SMALL_CLASS = 50


def area_name(name: str) -> str:
    plain = str(name).strip().lower().replace(" ", "_").replace("-", "_")
    if plain not in ("auc", "roc_auc", "average_precision", "ap"):
        raise InputError(
            f"Give 'auc' or 'average_precision', not {name!r:.60}. A metric of one threshold has its interval on the "
            "operating point, as in ev.at(0.5).interval('recall')."
        )
    return "auc" if plain.endswith("auc") else "average_precision"


def effective_sizes(sample: Sample) -> list[float]:
    """How many equally weighted rows each class is worth (Kish)."""
    ranking = sample.ranking
    if not sample.store.weighted:
        return list(ranking.totals())
    return [mass * (mass / s) if s else 0.0 for mass, s in zip(ranking.totals(), ranking.totals(SQUARES), strict=True)]


def delong_variance(sample: Sample, auc: float) -> float:
    """The variance of AUC, or NaN if a class has fewer than two rows."""
    sizes = sample.ranking.totals(OBSERVATIONS)
    if min(sizes) < 2:
        return math.nan
    return sum(part * n / (n - 1) for part, n in zip(placement_spread(sample.ranking, auc), sizes, strict=True))


def auc_interval(sample: Sample, auc: float, variance: float, level: float, method: str | None) -> Interval:
    z = z_score(level)
    if method is not None and str(method).lower() == "delong":
        half = z * math.sqrt(variance)
        return Interval(max(auc - half, 0.0), min(auc + half, 1.0), "delong", level)
    if method not in (None, "logit-delong"):
        raise InputError("The interval of AUC can have the `method` logit-delong or delong. There is bootstrap() too.")
    if math.isnan(auc):
        return Interval(math.nan, math.nan, "logit-delong", level)
    sizes = effective_sizes(sample)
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
    """Boyd, Eng and Page's logit interval, which counts only the positives.

    Where the negatives are the scarcer evidence, as after down-sampling, their share of the doubt is added.
    """
    if method not in (None, "logit"):
        raise InputError("The interval of average precision has the `method` logit. There is bootstrap() too.")
    if math.isnan(estimate):
        return Interval(math.nan, math.nan, "logit", level)
    z, (positives, negatives) = z_score(level), effective_sizes(sample)
    information = positives * estimate * (1 - estimate)
    if information >= 1:
        (low, high), name = _logit_interval(estimate, z / math.sqrt(information)), "logit"
    else:  # the logit runs away near 0 and 1
        (low, high), name = map(float, wilson(positives * estimate, positives * (1 - estimate), level)), "wilson"
    if negatives:
        masses = sample.class_masses
        negative_weight = masses[1] / negatives
        if negative_weight > 1.5 * masses[0] / positives or negatives < positives / 2:
            worst, best = precision_swing(sample.ranking, sample.population.negative_scale, negative_weight, z)
            low = max(estimate - math.hypot(estimate - low, estimate - worst), 0.0)
            high = min(estimate + math.hypot(high - estimate, best - estimate), 1.0)
            name += "+negatives"
    return Interval(low, high, name, level)
