"""A decision with no constraint is held to what it recorded of its objective."""

import math

from cutline.engine.metrics import find_metric
from cutline.inference.choosing.verdicts import ALPHA, Verdict
from cutline.policy.record import Record
from cutline.results.point import Point

# A search takes the threshold at which the sample was luckiest, so the truth lies further off than for a given one.
# Three standard errors, not 1.96, allow for that in docs/evidence.md.
SEARCHED = 1.5


def held_metrics(record: Record) -> list[str]:
    """The objective or, where there is none to measure, precision and recall."""
    for names in ([record.choice.objective or "function"], ["precision", "recall"]):
        if known := [n for n in names if all(map(math.isfinite, (record.metric(n), *record.interval(n))))]:
            return known
    return ["specificity"]


def against_record(name: str, point: Point, record: Record, tests: int) -> Verdict:
    """Broken if the two samples differ by more than chance. It holds if the new bound is within the record's doubt."""
    sign = 1 if find_metric(name).higher_is_better else -1
    then, now = record.metric(name), point.metric(name)
    allowance = abs(then - record.interval(name)[sign < 0]) * (SEARCHED if record.choice.objective else 1)
    bounds = point.sweep.bounds(name, ALPHA / tests).at(0)
    cautious, hopeful = point.sweep.bounds(name, ALPHA)[:2][sign < 0].item(), (bounds.low, bounds.high)[sign > 0]
    is_broken = sign * (then - now) > math.hypot(allowance, hopeful - now)
    holds = sign * (then - cautious) <= allowance and point.sweep.can_prove
    status = "broken" if is_broken else "holds" if holds else "inconclusive"
    return Verdict(f"{name} as recorded", name, status, now, bounds.low, bounds.high, recorded=then)
