"""Thresholds at which a constraint is proved for the population, and not just met in the sample.

Recall, false positive rate and flag rate move one way with the threshold, so an exact binomial test may be tried at
every threshold with no penalty. Precision does not. It is tested in a fixed sequence, from strict thresholds to
lenient ones, until a test fails. A few sequences share the error rate, and one that reaches the start of the next
hands its share on (the fallback procedure).
"""

import math
from collections.abc import Callable

import numpy as np

from cutline.engine.axis import Array
from cutline.engine.blocks import MASS, Counts
from cutline.engine.regions import Region, overlap
from cutline.engine.search import Gauge, qualifying
from cutline.inference.sample import Sample
from cutline.inference.special import betainc, betaincinv
from cutline.policy.constraints import Constraint
from cutline.policy.population import Population

PROVABLE = ("precision", "recall", "fnr", "specificity", "fpr", "flag_rate", "alerts_per_day")
FLAG_RATES = ("flag_rate", "alerts_per_day")
MOST_STARTS = 8


def obstacle(sample: Sample, constraint: Constraint, every_group: bool) -> str | None:
    """Why no amount of this data could prove the constraint, if so."""
    name = constraint.metric.name
    if reason := sample.design.obstacle_to_proof:
        return reason
    if name not in PROVABLE or (name == "precision" and not constraint.is_floor):
        return (
            f"`guarantee` cannot prove {constraint}. It proves a floor on precision, and limits on recall, "
            "specificity, fpr, flag_rate and alerts_per_day."
        )
    population = sample.population
    if name in FLAG_RATES and population.rescales and (every_group or population.prevalence is None):
        return f"`guarantee` cannot prove a group's {name} under `prevalence`: its base rate is only estimated."
    population.require_volume(constraint.metric)
    return None


def evidence(constraint: Constraint, population: Population, alpha: float) -> tuple[Callable[[Counts], Array], float]:
    """A monotone function of the sample's counts, and the floor that it must reach for a test at `alpha` to pass."""
    metric = constraint.metric
    target = min(constraint.value / population.unit(metric), 1.0)
    assert metric.proportion is not None
    good, bad = metric.proportion if constraint.is_floor else metric.proportion[::-1]
    target = target if constraint.is_floor else 1 - target

    if metric.name in FLAG_RATES and (prevalence := population.prevalence) is not None:

        def lower_bound(counts: Counts) -> Array:
            bounds = []
            for hit, miss in zip(good, bad, strict=True):  # the positives, then the negatives
                hits, misses = getattr(counts, hit), getattr(counts, miss)
                bounds.append(np.where(hits > 0, betaincinv(hits, misses + 1, alpha / 2), 0.0))
            return prevalence * bounds[0] + (1 - prevalence) * bounds[1]

        return lower_bound, target

    if metric.name == "precision":
        target = _precision_in_sample(target, population)

    def minus_p_value(counts: Counts) -> Array:
        hits, misses = (sum(getattr(counts, cell) for cell in cells) for cells in (good, bad))
        p_value = np.where(hits > 0, betainc(hits, misses + 1, target), float(target > 0))
        return np.where(hits + misses > 0, -p_value, np.nan)

    return minus_p_value, -alpha


def proved_region(sample: Sample, constraint: Constraint, alpha: float) -> Region:
    """Thresholds that all meet the constraint in the population, except with a chance of `alpha`."""
    if constraint.metric.name != "precision":
        return _passing(sample, constraint, alpha)
    starts, shares = _starts(sample, constraint, alpha)
    proved = [Region(starts[:0], np.array([False]))]
    level = 0.0
    for index, start in enumerate(starts):
        level += alpha * shares[index]
        passing = _passing(sample, constraint, level)
        stretch = passing.edges.searchsorted(start)
        if not passing.inside[stretch]:
            level = 0.0
        elif stretch == 0:
            proved.append(Region(starts[index : index + 1], np.array([True, False])))
            break
        else:
            failure = passing.edges[stretch - 1]
            proved.append(Region(np.array([failure, start]), np.array([False, True, False])))
            if index + 1 < len(starts) and starts[index + 1] <= failure:
                level = 0.0
    return overlap(proved, least=1)


def _passing(sample: Sample, constraint: Constraint, alpha: float) -> Region:
    function, floor = evidence(constraint, sample.population, alpha)
    return qualifying(sample.ranking, Gauge(lambda tally: function(tally[MASS])), floor)


def _precision_in_sample(target: float, population: Population) -> float:
    """The precision in the sample that amounts to `target` in production."""
    return target * population.negative_scale / (target * population.negative_scale + 1 - target)


def _starts(sample: Sample, constraint: Constraint, alpha: float) -> tuple[Array, Array]:
    """Falling keys at which sequences start, and each one's share of the error rate.

    They are placed by how many rows they flag, from the fewest that could pass to the most that could, so that they
    do not depend on which rows are positive.
    """
    ranking = sample.ranking
    positives, negatives = ranking.totals()
    target = min(max(_precision_in_sample(constraint.value, sample.population), 1e-12), 1 - 1e-15)
    most = max(min(0.9 * positives / target, positives + negatives), 1)
    count = 1
    while count < MOST_STARTS and _fewest_to_pass(target, alpha / (count + 1)) * 1.5**count <= most:
        count += 1
    fewest = min(_fewest_to_pass(target, alpha / count), positives + negatives)
    flagged = Gauge(lambda tally: (tally[MASS].tp + tally[MASS].fp).astype(np.float64))
    sizes = np.geomspace(fewest, max(most, fewest), count).round()
    keys, repeats = np.unique([qualifying(ranking, flagged, size).edges[-1] for size in sizes], return_counts=True)
    return keys[::-1], repeats[::-1] / count


def _fewest_to_pass(target: float, alpha: float) -> int:
    return max(math.ceil(math.log(alpha) / math.log(target)), 1)
