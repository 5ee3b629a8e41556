"""When no threshold qualifies: what can be had instead, and how much more data a proof would take."""

import bisect
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import numpy as np

from cutline.engine.blocks import OBSERVATIONS
from cutline.engine.metrics import TOLERANCE, find_metric
from cutline.engine.regions import Region, overlap
from cutline.engine.search import maximise
from cutline.errors import Infeasible
from cutline.inference.choosing import guarantee
from cutline.inference.choosing.search import constraint_region, error_rate, limit_gauge, measured_for, scopes
from cutline.inference.design import too_few_units
from cutline.inference.sample import Sample
from cutline.inference.sampling.units import FEWEST_UNITS
from cutline.policy.choice import Choice
from cutline.policy.constraints import Constraint

MOST_ROWS = 10**12


def explain(sample: Sample, choice: Choice) -> Infeasible:
    """The error for a search that found nothing."""
    scoped, alpha = scopes(sample, choice), error_rate(choice)
    regions = [constraint_region(samples, c, alpha) for samples, c in zip(scoped, choice.where, strict=True)]
    if not regions or not overlap(regions).is_empty:
        return _undefined_objective(sample, choice)
    goal = " and ".join(f"{c}{' in every group' * choice.is_for_each_group(c)}" for c in choice.where)
    lines = [f"No threshold meets {goal}." if alpha is None else _cannot_prove(goal, choice)]
    if alpha is not None and sample.design.units:
        samples = max(scoped, key=len)
        fewest, index = min((int(each.grid_spread.units[0]), at) for at, each in enumerate(samples))  # type: ignore[index]
        if fewest < FEWEST_UNITS:
            rows = f"The rows of the group {sample.store.group_names[index]!r:.60}" if len(samples) > 1 else "The rows"
            return Infeasible(f"{lines[0]} {too_few_units(fewest, rows)}")
    best = {}
    for index, (samples, constraint) in enumerate(zip(scoped, choice.where, strict=True)):
        others = regions[:index] + regions[index + 1 :]
        within = overlap(others) if others else None
        if within is not None and within.is_empty:
            if not regions[index].is_empty:
                continue  # the fault lies elsewhere
            within = None
        best[constraint.metric.name] = value = _reach(samples, constraint, alpha, within)
        lines.append(_reach_in_words(sample, samples, constraint, value, alpha is not None, within is not None))
    if not best:
        lines.append("Several of them conflict with each other. Try them two at a time.")
    rows_needed = None
    if alpha is not None and not choice.every_group and not sample.population.known:
        rows_needed, advice = _rows_needed(sample, choice.where, alpha)
        lines.append(advice)
    return Infeasible(" ".join(lines), best, rows_needed)


def _cannot_prove(goal: str, choice: Choice) -> str:
    return f"This data cannot prove {goal} with {100 * (choice.guarantee or 0):g}% confidence."


def _undefined_objective(sample: Sample, choice: Choice) -> Infeasible:
    where = "every threshold that meets the constraints" if choice.where else "every threshold"
    if not isinstance(choice.objective, str):
        return Infeasible(f"The objective is undefined (NaN) at {where}.")
    metric = find_metric(choice.objective)
    remedy = "Set a `threshold`, or label some of those rows" if sample.population.known else "Choose by another metric"
    return Infeasible(f"{metric.name} is undefined at {where}, because {sample.why_undefined(metric)}. {remedy}.")


def _reach_in_words(
    whole: Sample, samples: Sequence[Sample], constraint: Constraint, value: float, proved: bool, with_others: bool
) -> str:
    metric = constraint.metric
    if math.isnan(value):
        for name, group in zip(whole.store.group_names, samples, strict=False):
            if group is not whole and maximise(group.ranking, group.gauge(metric, constraint.is_floor)) is None:
                return f"In the group {name!r:.60}, {metric.name} is undefined, because {whole.why_undefined(metric)}."
        return f"There, {metric.name} is undefined, because {whole.why_undefined(metric)}."
    if metric.name == "precision" and constraint.is_floor and samples[0] is not whole:
        for name, group in zip(whole.store.group_names, samples, strict=True):
            if not group.ranking.totals()[0]:
                return f"The group {name!r:.60} has no positives, so every flag in it is false. Leave its rows out."
    start = "With the other constraints kept, the" if with_others else "The"
    extreme = "highest" if constraint.is_floor else "lowest"
    shown = f"{_rounded(value, constraint):.10g}"
    return f"{start} {extreme} {metric.name} that can be {'proved' if proved else 'reached'} is {shown}."


def _rounded(value: float, constraint: Constraint) -> float:
    """Four digits, rounded so that asking for the result succeeds; more where four would read as 1."""
    nines = int(-math.log10(1 - value)) if 0.99 < value < 1 else 0
    rounding = ROUND_FLOOR if constraint.is_floor else ROUND_CEILING
    return float(Context(4 + nines, rounding).plus(Decimal(f"{value:.14g}")))


def _reach(samples: Sequence[Sample], constraint: Constraint, alpha: float | None, within: Region | None) -> float:
    """The most demanding limit that some threshold in `within` meets, or NaN if there is none."""
    samples = [measured_for(sample, constraint) for sample in samples]
    if alpha is None and len(samples) == 1:
        found = maximise(samples[0].ranking, limit_gauge(samples[0], constraint), within)
        return math.nan if found is None else constraint.sign * found.value + 0.0

    def is_possible(value: float) -> bool:
        eased = replace(constraint, operator=constraint.operator[0] + "=", value=value)
        region = constraint_region(samples, eased, alpha)
        return not (region if within is None else overlap([region, within])).is_empty

    metric = constraint.metric
    loosest = metric.low if constraint.is_floor else min(metric.high, max(s.population.volume or 1e9 for s in samples))
    return _edge(is_possible, loosest, constraint) if is_possible(loosest) else math.nan


def _edge(is_possible: Callable[[float], bool], possible: float, constraint: Constraint) -> float:
    """Bisect, over printable values, between a limit that can be met and the constraint's own, which cannot."""
    loosest, impossible = possible, constraint.value
    for _ in range(60):
        middle = _rounded((possible + impossible) / 2, constraint)
        if middle in (possible, impossible):
            break
        possible, impossible = (middle, impossible) if is_possible(middle) else (possible, middle)
    # A limit within the tolerance of the loosest one passes for equal to it.
    return loosest if abs(possible - loosest) <= 2 * TOLERANCE else possible


def _rows_needed(sample: Sample, constraints: Sequence[Constraint], alpha: float) -> tuple[int | None, str]:
    """How many more rows a proof would take if they looked just like these, and that in words."""
    positives, negatives = sample.ranking.totals(OBSERVATIONS)
    names = {constraint.metric.name for constraint in constraints}
    kind, have = ("negatives", negatives) if names <= {"fpr", "specificity"} else ("positives", positives)
    kind, have = ("rows", positives + negatives) if names <= set(guarantee.FLAG_RATES) else (kind, have)
    if sample.design.units:
        kind, have = "units", int(sample.design.units.count)
    levels = [alpha / (guarantee.MOST_STARTS / 2 if c.metric.name in guarantee.IN_SEQUENCE else 1) for c in constraints]

    def is_enough(total: int) -> bool:
        passed = [guarantee.passes(sample, *test, total / have) for test in zip(constraints, levels, strict=True)]
        return bool(np.all(passed, axis=0).any())

    enough = have + 1
    while have and enough <= MOST_ROWS and not is_enough(enough):
        enough *= 4
    if not have or enough > MOST_ROWS:
        return None, "More rows like these would not help, as the sample itself does not clear the limit."
    total = bisect.bisect_left(range(enough + 1), True, lo=have + 1, key=is_enough)
    more = -(-(positives + negatives) * (total - have) // have)
    return more, f"A proof would take about {more:,} more labelled rows like these: {total:,} {kind}, not {have:,}."
