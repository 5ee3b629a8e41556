"""The recorded threshold is applied, and never chosen again."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from cutline.data.columns.groups import group_key
from cutline.engine.areas import Areas
from cutline.engine.metrics import METRICS
from cutline.errors import Notice
from cutline.inference.choosing.verdicts import ALPHA, Verdict, judge
from cutline.inference.intervals.rates import WITHIN_A_CLASS
from cutline.policy.constraints import Constraint, parse_constraints
from cutline.policy.costs import MONEY
from cutline.policy.decision import Decision
from cutline.policy.population import NEED_NO_LABELS
from cutline.policy.record import Record
from cutline.result import Result
from cutline.results.checking.new_data import SAMPLING_ROLES, NewData
from cutline.results.checking.objective import against_record, growth_since, held_metrics
from cutline.results.time.timeline import Timeline
from cutline.wording import listing, quote

FLAG_RATE_LEEWAY = 0.1
IN_WINDOWS = 0.4 * ALPHA  # short of half, as a few kinds of bound are only approximate
COMPARED = ("precision", "recall", "specificity", "f1", "flag_rate", "alerts_per_day")


@dataclass(frozen=True)
class Check(Result):
    """`status` is "broken" if any constraint is, overall or in a window; "holds" if all do; else "inconclusive"."""

    status: str
    constraints: tuple[Verdict, ...]  # a constraint that needs the missing labels has the status "unchecked"
    rule: dict[str, Any]
    old: dict[str, Any]  # rows, counts and metrics as recorded, with money and alerts at this check's volume
    new: dict[str, Any]  # the same on this data
    labelled: bool  # False too if the labels that have arrived are not typical
    same_data: bool  # the fingerprint is the recorded one
    same_counts: bool
    applied: dict[str, Any]  # the weights, counts, prevalence and volume that were used
    notes: tuple[Notice, ...]
    warnings: tuple[Notice, ...]
    parts: dict[str, Check] = field(default_factory=dict)  # for a band, or a threshold for each group or label
    windows: Timeline | None = None  # with `time`

    def to_dict(self) -> dict[str, Any]:
        told = Result.to_dict(replace(self, windows=None, parts={}))
        told["parts"] = {name: part.to_dict() for name, part in self.parts.items()}
        return told if self.windows is None else told | self.windows.to_dict()

    def __repr__(self) -> str:
        lines = [
            f"  {v.constraint}: {v.status}" + f" ({v.metric} {v.value:.4g})" * (v.status != "unchecked")
            for v in self.constraints
        ]
        if self.windows and (first := self.windows.first_broken):
            part = "" if self.windows.part is None else f", for {quote(self.windows.part)}"
            lines.append(f"  The first window that is broken starts at {first.name}{part}.")
        return "\n".join([f"Check({self.status})", *lines, *(f"  {line}" for line in self.notes + self.warnings)])


def judged(decision: Decision, new: NewData, where: str | Sequence[str | Constraint] | None, parts: int = 1) -> Check:
    """The decision is one of so many `parts`, which share the chance of a false alarm."""
    record = decision.record
    model, labelled = new.point.model, new.known is None

    constraints = parse_constraints([*decision.constraints, *parse_constraints(where)])
    held = [] if constraints else held_metrics(record, new.priced is not None)
    if not labelled and not any(c.metric.name in NEED_NO_LABELS for c in constraints):
        constraints += _usual_flag_rate(record, new)
    over_time = None
    if model.origin.period:
        from cutline.results.checking.windows import OverTime

        over_time = OverTime(new, record, constraints, held)
    # Any one false alarm breaks a check, so the whole leaves half of that chance to the windows.
    tests = (len(held) + len(constraints)) * parts * (2 if over_time else 1)
    verdicts = [_held_verdict(new, name, tests, record) for name in held]
    verdicts += [_verdict(new, constraint, tests, decision) for constraint in constraints]
    verdicts = [_minding_silence(verdict, new, tests, record) for verdict in verdicts]
    if over_time and over_time.awaits_labels:
        asked: list[str | Constraint] = [*held, *constraints]
        verdicts = [over_time.on_arrived_labels(*pair, ALPHA / tests) for pair in zip(verdicts, asked, strict=True)]
    windows = over_time.timeline(IN_WINDOWS / parts, lambda: _usual_flag_rate(record, new)) if over_time else None
    statuses = {verdict.status for verdict in verdicts} | ({"broken"} if windows and windows.first_broken else set())
    present = set(map(group_key, model.store.group_names))
    if absent := [name for name in record.data.groups or () if group_key(name) not in present]:
        statuses.add("inconclusive")
        sentence = f"Some recorded groups have no rows here, so they were not checked: {listing(absent)}."
        new.warnings.append(Notice("absent_groups", sentence, groups=absent))
    status = "broken" if "broken" in statuses else "holds" if statuses == {"holds"} else "inconclusive"

    same_data = labelled and model.rows == record.data.rows and model.fingerprint == record.data.fingerprint
    same_counts = labelled and new.point.sample == msgspec.structs.astuple(record.sample)
    if same_data and same_counts:
        new.note(
            "same_data", "This is the data that the decision was made on: the fingerprint and the counts both match."
        )
    elif same_data:
        status = "broken"
        new.note("edited", "The fingerprint matches but the counts do not, so the decision file has been edited.")
    origin = model.origin
    applied: dict[str, Any] = {
        role: origin.schema.name_of(role) or role in origin.arrays or None for role in SAMPLING_ROLES
    }
    applied |= {"prevalence": model.given.prevalence, "volume": model.given.volume}
    rule = {"score": origin.score, "positive": origin.positive, **decision.to_dict()["rule"]}
    old, now = _side_by_side(decision, new, [verdict.metric for verdict in verdicts])
    now = over_time.arrived_figures(now) if over_time and over_time.awaits_labels else now
    said = tuple(new.notes), tuple(new.warnings)
    return Check(
        status, tuple(verdicts), rule, old, now, labelled, same_data, same_counts, applied, *said, windows=windows
    )


def _usual_flag_rate(record: Record, new: NewData) -> tuple[Constraint, ...]:
    (low, high), leeway = record.interval("flag_rate"), FLAG_RATE_LEEWAY * record.metric("flag_rate")
    sentence = (
        "For lack of labels, the flag rate is held to its recorded interval, widened by a tenth of its value each way."
    )
    # Without labels, rows like those that were left out are counted too, and any of them may be flagged.
    kept = record.data.rows / max(record.data.rows + sum(record.data.left_out.values()), 1)
    further = " It is widened further for the rows that were left out then, which cannot be told apart now."
    new.note("usual_flag_rate", sentence + further * (kept < 1))
    limits = ((">=", (low - leeway) * kept), ("<=", (high + leeway) * kept + 1 - kept))
    return tuple(Constraint(METRICS["flag_rate"], sign, float(f"{at:.4g}")) for sign, at in limits if 0 < at < 1)


def _held_verdict(new: NewData, name: str, tests: int, record: Record) -> Verdict:
    if (point := new.point_for(name)) is None:
        return Verdict(
            f"{name} as recorded", name, "unchecked", math.nan, math.nan, math.nan, None, record.metric(name)
        )
    return against_record(name, point, record, tests)


def _verdict(new: NewData, constraint: Constraint, tests: int, decision: Decision) -> Verdict:
    metric = constraint.metric
    if (point := new.point_for(metric.name)) is None:
        return Verdict(str(constraint), metric.name, "unchecked", math.nan, math.nan, math.nan)
    point.model.population.require_volume(metric)
    is_recorded = constraint in decision.constraints
    is_by_group = decision.record.choice.every_group and is_recorded and not constraint.is_capacity
    groups = point.by_group() if is_by_group else None
    if is_recorded and metric.is_count:
        recorded, constraint = constraint, constraint.for_more_cases(growth_since(decision.record, point, metric.name))
        if constraint != recorded:
            new.note("count_scaled", f"{recorded} was set for the recorded cases. For these it is {constraint}.")
    return judge(constraint, groups or point.sweep, tests, groups.names if groups else (None,))


def _minding_silence(verdict: Verdict, new: NewData, tests: int, record: Record) -> Verdict:
    """A model that has stopped flagging makes no false alarm, but chance cannot explain its silence."""
    is_silent = verdict.status != "unchecked" and math.isnan(verdict.value) and not new.point.metric("flag_rate")
    if not is_silent or verdict.metric in WITHIN_A_CLASS:
        return verdict
    most = new.point.sweep.bounds("flag_rate", ALPHA / tests).high[0]
    return replace(verdict, status="broken") if most < record.interval("flag_rate")[0] else verdict


def _side_by_side(decision: Decision, new: NewData, judged: Sequence[str]) -> list[dict[str, Any]]:
    model, record = new.point.model, decision.record
    money = [name for name in MONEY if new.priced and name in record.metrics]
    names = dict.fromkeys([*judged, *money, *COMPARED])
    counts = {cell: math.nan if count is None else count for cell, count in decision.to_dict()["counts"].items()}
    old = {"rows": record.data.rows + record.data.unlabelled, "positives": record.data.positives, **counts}
    old |= {name: record.metric(name) for name in (*names, *Areas._fields)}
    old |= {name: old[name] * growth_since(record, new.point, name) for name in MONEY if name in old}
    old["alerts_per_day"] = old["flag_rate"] * (model.population.volume or math.nan)
    now = dict.fromkeys(old, math.nan) | {"rows": model.rows + model.unlabelled}
    now |= {name: point.metric(name) for name in names if (point := new.point_for(name))}
    if new.known is None:
        now |= {"positives": model.positives} | model.areas._asdict() | new.point.counts.to_dict()
    return [old, now]
