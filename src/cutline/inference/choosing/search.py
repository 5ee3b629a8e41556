"""The threshold that a choice leads to."""

from collections.abc import Sequence

import numpy as np

from cutline.engine.axis import Array, Number
from cutline.engine.blocks import MASS, Tally
from cutline.engine.metrics import find_metric
from cutline.engine.regions import Region, overlap
from cutline.engine.search import Found, Gauge, maximise, qualifying
from cutline.errors import InputError
from cutline.inference.choosing import guarantee
from cutline.inference.sample import Sample
from cutline.policy.choice import Choice, Objective
from cutline.policy.constraints import Constraint
from cutline.policy.costs import Cost
from cutline.policy.ranges import Range, includes, ranges

NEAR = 0.01

NAME_GROUPS = "Name their column with `by`, and no one `group`."


def objective_gauge(sample: Sample, objective: Objective | None) -> Gauge:
    if isinstance(objective, Cost):
        return objective.gauge(sample.ranking, sample.population)
    if not callable(objective):
        metric = find_metric(objective or "f1")
        return sample.gauge(metric, metric.higher_is_better)
    population = sample.population

    def values(tally: Tally) -> Array:
        counts = population.floats(tally[MASS])
        try:
            result = np.array(objective(*counts), np.float64)
        except (TypeError, ValueError):  # written for one matrix at a time, with `if`, `min` or `math`
            result = None
        if result is None or result.shape != counts.tp.shape:
            result = np.array([objective(*cells) for cells in zip(*counts, strict=True)], np.float64)
        if result.shape != counts.tp.shape:
            raise InputError(
                "bad_option", "The function given to best() must return one number for each (tp, fp, fn, tn)."
            )
        return result

    return Gauge(values, monotone=False, scale=None)


def limit_gauge(sample: Sample, constraint: Constraint) -> Gauge:
    """What a constraint keeps above its `floor`, on a sample that is `measured_for` it."""
    if constraint.cost is None:
        return sample.gauge(constraint.metric, constraint.is_floor)
    return constraint.cost.gauge(sample.ranking, sample.population, constraint.metric.name, constraint.sign)


def measured_for(sample: Sample, constraint: Constraint) -> Sample:
    return sample.measuring(constraint.metric).priced(constraint.cost)


def scopes(sample: Sample, choice: Choice) -> list[list[Sample]]:
    """For each constraint, the samples in which it must hold."""
    if choice.every_group and not sample.store.group_names:
        raise InputError("groups_needed", f"`every_group` needs groups. {NAME_GROUPS}")
    by_group = list(map(choice.is_for_each_group, choice.where))
    groups = [sample.group(index) for index in range(len(sample.store.group_names))] if any(by_group) else []
    return [groups if is_by_group else [sample] for is_by_group in by_group]


def constraint_region(samples: Sequence[Sample], constraint: Constraint, alpha: float | None) -> Region:
    """Where a constraint is met in all of the samples or, given an error rate to share among them, proved."""
    samples = [measured_for(sample, constraint) for sample in samples]
    if alpha is not None:
        return overlap([guarantee.proved_region(sample, constraint, alpha / len(samples)) for sample in samples])
    gauges = [limit_gauge(sample, constraint) for sample in samples]
    return overlap(
        [qualifying(s.ranking, gauge, constraint.floor(gauge.scale)) for s, gauge in zip(samples, gauges, strict=True)]
    )


def error_rate(choice: Choice) -> float | None:
    """Each constraint's share of a guarantee's chance of failure."""
    return None if choice.guarantee is None else (1 - choice.guarantee) / len(choice.where)


def allowed_region(sample: Sample, choice: Choice) -> Region | None:
    """The thresholds that meet every constraint, or None when there are no constraints."""
    if not choice.where:
        return None
    if choice.guarantee is not None:
        for constraint in choice.where:
            if reason := guarantee.obstacle(sample, constraint, choice.is_for_each_group(constraint)):
                raise InputError("unprovable", reason)
    limits = zip(scopes(sample, choice), choice.where, strict=True)
    return overlap([constraint_region(samples, constraint, error_rate(choice)) for samples, constraint in limits])


def optimum(sample: Sample, choice: Choice) -> Found | None:
    sample = sample.priced(choice.cost)
    return maximise(sample.ranking, objective_gauge(sample, choice.objective), allowed_region(sample, choice))


def search(sample: Sample, choice: Choice) -> Number | None:
    """The chosen threshold, or None if none qualifies."""
    found = optimum(sample, choice)
    return None if found is None else sample.axis.score(found.key)


def nearest(sample: Sample, name: str, value: float) -> Number:
    """The threshold whose recall, false positive rate or flag rate comes closest to `value`."""
    metric = find_metric(name)
    if metric.name not in ("flag_rate", "fpr", "recall"):
        raise InputError(
            "bad_option", f"Thresholds can be matched on flag_rate, fpr or recall, but not on {metric.name}."
        )
    sample = sample.measuring(metric)
    ranking, rising = sample.ranking, sample.gauge(metric, upward=True)
    sides = (
        maximise(
            ranking, sample.gauge(metric, upward), constraint_region([sample], Constraint(metric, sign, value), None)
        )
        for upward, sign in ((True, "<="), (False, ">="))
    )
    options = [ranking.axis.score(found.key) for found in sides if found]
    if not options:
        raise InputError(
            "undefined_metric", f"Cannot match {metric.name}: it is undefined, because {sample.why_undefined(metric)}."
        )
    reached = rising(ranking.tally(options, (MASS,)))
    return options[int(np.abs(reached - value).argmin())]


def qualifying_ranges(sample: Sample, choice: Choice) -> list[Range]:
    """The thresholds that meet the choice's constraints, in rising order."""
    return ranges(sample.axis, allowed_region(sample, choice) or Region(np.empty(0), np.ones(1, np.bool_)))


def near_best(sample: Sample, choice: Choice, threshold: Number) -> Range:
    """The unbroken stretch of qualifying thresholds, round the chosen one, that come within 1% of it."""
    sample = sample.priced(choice.cost)
    gauge = objective_gauge(sample, choice.objective)
    best = gauge(sample.ranking.tally([threshold], gauge.measures)).item()
    near = qualifying(sample.ranking, gauge, best - gauge.slack(best) - (0 if np.isinf(best) else NEAR * abs(best)))
    region = near if (allowed := allowed_region(sample, choice)) is None else overlap([near, allowed])
    return next(span for span in ranges(sample.axis, region) if includes(sample.axis, span, threshold))
