"""Thresholds at which a constraint is proved for the population, and not just met in the sample.

Recall, false positive rate and flag rate move one way with the threshold, so a test may be tried at every threshold
with no penalty. Precision does not. It is tested in a fixed sequence, from strict thresholds to lenient ones, until a
test fails, and NPV likewise from the other end. A few sequences share the error rate, and one that reaches the start
of the next hands its share on (the fallback procedure).

Independent rows get exact binomial tests at every score. Rows with weights or in units get their one-sided bounds, at
the thresholds of the sample's grid.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from cutline.engine.axis import Array
from cutline.engine.blocks import MASS, OBSERVATIONS, Counts
from cutline.engine.metrics import METRICS, Metric
from cutline.engine.regions import Region, overlap
from cutline.engine.search import Gauge, qualifying
from cutline.inference.intervals.rates import WITHIN_A_CLASS, one_sided
from cutline.inference.sample import Sample
from cutline.inference.sampling.units import FEWEST_UNITS
from cutline.inference.special import betainc, betaincinv
from cutline.policy.constraints import Constraint
from cutline.policy.population import NEED_NO_LABELS, Population

IN_SEQUENCE = ("precision", "npv")
PROVABLE = (*IN_SEQUENCE, "recall", "fnr", "specificity", "fpr", "flag_rate", "alerts_per_day")
FLAG_RATES = NEED_NO_LABELS
MOST_STARTS = 8
LOOKS = 200  # a bound that is tried at every threshold of a million rows errs about as often as this many bounds


def obstacle(sample: Sample, constraint: Constraint, every_group: bool) -> str | None:
    """Why no amount of this data could prove the constraint, if so."""
    name = constraint.metric.name
    if reason := sample.design.obstacle_to_proof:
        return reason
    if name not in PROVABLE or (name in IN_SEQUENCE and not constraint.is_floor):
        return (
            f"`guarantee` cannot prove {constraint}. It proves a floor on precision or npv, and limits on recall, "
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

    if metric.name in IN_SEQUENCE:
        target = _in_sample(metric, target, population)

    def minus_p_value(counts: Counts) -> Array:
        hits, misses = (sum(getattr(counts, cell) for cell in cells) for cells in (good, bad))
        p_value = np.where(hits > 0, betainc(hits, misses + 1, target), float(target > 0))
        return np.where(hits + misses > 0, -p_value, np.nan)

    return minus_p_value, -alpha


def passes(sample: Sample, constraint: Constraint, alpha: float, growth: float = 1) -> Array:
    """At which thresholds of the grid a test passes, or would on `growth` times as much of the same data."""
    grid, test = sample.grid, (constraint.metric, constraint.is_floor, alpha)
    if sample.design.counts_rows:
        function, floor = evidence(constraint, sample.population, alpha)
        return function(Counts(*(cell * float(growth) for cell in grid.mass))) >= floor
    if growth == 1 and test not in grid.bounds:
        grid.bounds[test] = _cautious_bounds(sample, *test, growth)
    return constraint.is_met(grid.bounds[test] if growth == 1 else _cautious_bounds(sample, *test, growth))


def _cautious_bounds(sample: Sample, metric: Metric, is_floor: bool, alpha: float, growth: float) -> Array:
    population, spread = sample.population, sample.grid_spread.grown(growth)
    counts = Counts(*(cell * float(growth) for cell in sample.grid.mass))
    if spread.units is not None and spread.units[0] < FEWEST_UNITS:
        return np.full(len(counts.tp), np.nan)

    def bound(metric: Metric, is_floor: bool, alpha: float) -> Array:
        return one_sided(metric, counts, spread, population, alpha, upper=not is_floor)

    if (prevalence := population.prevalence) is None or metric.name in WITHIN_A_CLASS:
        return bound(metric, is_floor, alpha)
    # The worst that each class's rate allows, with half of the error rate each.
    recall = bound(METRICS["recall"], is_floor, alpha / 2)
    fpr = bound(METRICS["fpr"], is_floor and metric.name in FLAG_RATES, alpha / 2)
    cells = np.array([recall, fpr, 1 - recall, 1 - fpr]) * np.array([[prevalence], [1 - prevalence]] * 2)
    with np.errstate(all="ignore"):
        is_defined = np.isfinite(population.measure(metric, counts))
        return np.where(is_defined, metric.function(*cells), np.nan) * population.unit(metric)


def proved_region(sample: Sample, constraint: Constraint, alpha: float) -> Region:
    """Thresholds that all meet the constraint in the population, except with a chance of `alpha`."""
    if constraint.metric.name not in IN_SEQUENCE:
        return _passing(sample, constraint, alpha)
    is_rising = constraint.metric.name == "npv"
    starts, shares = _starts(sample, constraint, alpha, is_rising)
    proved, level = [Region(starts[:0], np.array([False]))], 0.0
    for index, start in enumerate(starts):
        level += alpha * shares[index]
        passing = _passing(sample, constraint, level)
        # A rising sequence tests the thresholds above its start, and a falling one the rest.
        stretch = passing.edges.searchsorted(start, "right" if is_rising else "left")
        if not passing.inside[stretch]:
            level = 0.0
        elif stretch == (len(passing.edges) if is_rising else 0):
            proved.append(Region(starts[index : index + 1], np.array([not is_rising, is_rising])))
            break
        else:
            failure = passing.edges[stretch if is_rising else stretch - 1]
            proved.append(Region(np.sort([failure, start]), np.array([False, True, False])))
            if index + 1 < len(starts) and (
                starts[index + 1] >= failure if is_rising else starts[index + 1] <= failure
            ):
                level = 0.0
    return overlap(proved, least=1)


def _passing(sample: Sample, constraint: Constraint, alpha: float) -> Region:
    if sample.design.counts_rows:
        function, floor = evidence(constraint, sample.population, alpha)
        return qualifying(sample.ranking, Gauge(lambda tally: function(tally[MASS])), floor)
    keys, passed = sample.grid.keys, passes(sample, constraint, alpha)
    # Each key is a stretch of its own. The stretch between two keys passes if both do.
    below = keys[1:] - 1 if sample.axis.is_integer else np.nextafter(keys[1:], -np.inf)
    edges = np.append(keys[:1], np.column_stack((below, keys[1:])))
    inside = np.concatenate(
        (passed[:1], np.column_stack((passed[:-2] & passed[1:-1], passed[1:-1])).ravel(), passed[-1:])
    )
    filled = np.concatenate(([True], edges[1:] > edges[:-1], [True]))
    edges, inside = edges[filled[:-1]], inside[filled]
    turns = inside[:-1] != inside[1:]
    return Region(edges[turns], np.append(inside[:-1][turns], inside[-1]))


def _in_sample(metric: Metric, target: float, population: Population) -> float:
    """The precision or NPV in the sample that amounts to `target` in production."""
    scale = population.negative_scale if metric.name == "precision" else 1 / population.negative_scale
    return target * scale / (target * scale + 1 - target)


def _starts(sample: Sample, constraint: Constraint, alpha: float, is_rising: bool) -> tuple[Array, Array]:
    """The keys at which sequences start, in their order, and each one's share of the error rate."""
    sizes = start_sizes(sample, constraint, alpha)
    keys, repeats = np.unique([_edge(sample, OBSERVATIONS, size, is_rising) for size in sizes], return_counts=True)
    order = slice(None, None, 1 if is_rising else -1)
    return keys[order], repeats[order] / len(sizes)


def _edge(sample: Sample, measure: str, size: float, is_rising: bool) -> Any:
    """The key at which the flagged rows, or if `is_rising` the others, first come to `size`."""
    side = slice(2, 4) if is_rising else slice(0, 2)
    gauge = Gauge(lambda tally: np.add(*tally[measure][side], dtype=np.float64), (MASS, measure))
    return qualifying(sample.ranking, gauge, size).edges[0 if is_rising else -1]


def start_sizes(sample: Sample, constraint: Constraint, alpha: float) -> Array:
    """How many rows each sequence's first test has.

    They run from the fewest that could pass to the most that could, and do not depend on which rows are positive.
    """
    ranking, is_rising = sample.ranking, constraint.metric.name == "npv"
    target = min(max(_in_sample(constraint.metric, constraint.value, sample.population), 1e-12), 1 - 1e-15)
    rows, most = sum(ranking.totals(OBSERVATIONS)), 0.9 * ranking.totals()[is_rising] / target
    if sample.design.weighted and 0 < most < 0.999 * sum(ranking.totals()):
        threshold = sample.axis.score(_edge(sample, MASS, most, is_rising))
        flagged = np.sum(ranking.tally([threshold], (OBSERVATIONS,))[OBSERVATIONS][:2]).item()
        most = rows - flagged if is_rising else flagged
    elif sample.design.weighted and most:
        most = rows
    most, count = max(min(most, rows), 1), 1
    while count < MOST_STARTS and _fewest_to_pass(target, alpha / (count + 1)) * 1.5**count <= most:
        count += 1
    fewest = min(_fewest_to_pass(target, alpha / count), rows)
    return np.geomspace(fewest, max(most, fewest), count).round()


def _fewest_to_pass(target: float, alpha: float) -> int:
    return max(math.ceil(math.log(alpha) / math.log(target)), 1)
