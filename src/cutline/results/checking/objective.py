"""A decision with no constraint is held to what it recorded of its objective."""

import math

import msgspec

from cutline.engine.metrics import find_metric
from cutline.inference.choosing.verdicts import ALPHA, Verdict
from cutline.inference.resampling.luck import SEARCH
from cutline.policy.record import Record
from cutline.results.point import Point
from cutline.results.time.standards import widened

# A search takes the threshold at which the sample was luckiest, so the truth lies further off than for a given one.
# An interval in a file of version 1 does not allow for that, so it is stretched to three standard errors.
SEARCHED = 1.5


def held_metrics(record: Record, is_priced: bool) -> list[str]:
    """The objective or, where there is none to measure, precision and recall."""
    objective = record.choice.objective or "cost"  # a threshold that was set by hand may have had costs
    for names in ([objective] * (is_priced or objective != "cost"), ["precision", "recall"]):
        if known := [n for n in names if all(map(math.isfinite, (record.metric(n), *record.interval(n))))]:
            return known
    return ["specificity"]


def recorded_cases(record: Record) -> float:
    return sum(cell or 0 for cell in msgspec.structs.astuple(record.counts)) or math.nan


def growth_since(record: Record, point: Point, name: str) -> float:
    """A count grows with the cases, and money with their number a day."""
    if find_metric(name).is_count:
        return point.model.cases / recorded_cases(record)
    return (point.model.given.volume or 1) / (record.population.volume or 1) if name in ("cost", "savings") else 1


def doubt_of(record: Record, name: str) -> float:
    """How much worse than its recorded value a metric may truly have been."""
    doubt = abs(record.metric(name) - record.interval(name)[not find_metric(name).higher_is_better])
    if record.choice.objective and name in record.intervals and not record.intervals[name].method.endswith(SEARCH):
        return doubt * SEARCHED
    return doubt


def against_record(name: str, point: Point, record: Record, tests: int) -> Verdict:
    """Broken if the two samples differ by more than chance. It holds if the new bound is within the record's doubt."""
    sign = 1 if find_metric(name).higher_is_better else -1
    then, now = record.metric(name), point.metric(name)
    growth = growth_since(record, point, name)
    then, allowance = then * growth, doubt_of(record, name) * growth
    bounds = point.sweep.bounds(name, ALPHA / tests).at(0)
    cautious, hopeful = point.sweep.bounds(name, ALPHA)[:2][sign < 0].item(), (bounds.low, bounds.high)[sign > 0]
    is_broken = sign * (then - now) > math.hypot(widened(allowance, ALPHA / tests), hopeful - now)
    holds = sign * (then - cautious) <= allowance and point.sweep.can_prove
    status = "broken" if is_broken else "holds" if holds else "inconclusive"
    return Verdict(f"{name} as recorded", name, status, now, bounds.low, bounds.high, recorded=then)
