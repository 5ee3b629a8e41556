"""Does a recorded decision still hold on new data? The threshold is applied, and never chosen again."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from cutline.analysis import cautions
from cutline.analysis.constraints import Constraint, parse_constraints
from cutline.analysis.decision import Decision, load
from cutline.analysis.evaluation import Evaluation
from cutline.analysis.opening import open_stores
from cutline.analysis.point import OperatingPoint
from cutline.analysis.result import Result
from cutline.analysis.sample import Population, Sample
from cutline.analysis.verdicts import Verdict, judge
from cutline.engine.metrics import METRICS
from cutline.errors import InputError
from cutline.output import PathLike
from cutline.sources import Request

STORED: Any = type("Stored", (), {"__repr__": lambda self: "<as recorded>"})()
NEED_NO_LABELS = ("flag_rate", "alerts_per_day")
FLAG_RATE_LEEWAY = 0.1
COMPARED = ("precision", "recall", "specificity", "f1", "flag_rate", "alerts_per_day", "auc", "average_precision")


@dataclass(frozen=True)
class Check(Result):
    """`status` is "broken" if any constraint is, "holds" if all do, and otherwise "inconclusive"."""

    status: str
    constraints: tuple[Verdict, ...]  # a constraint that needs the missing labels has the status "unchecked"
    rule: dict[str, Any]
    old: dict[str, Any]  # rows, counts and metrics as recorded
    new: dict[str, Any]  # the same on this data
    labelled: bool
    same_data: bool  # the fingerprint is the recorded one
    same_counts: bool
    applied: dict[str, Any]  # the weights, counts, prevalence and volume that were used
    notes: tuple[str, ...]
    warnings: tuple[str, ...]

    def __repr__(self) -> str:
        lines = [f"  {v.constraint}: {v.status} ({v.metric} {v.value:.4g})" for v in self.constraints]
        return "\n".join([f"Check({self.status})", *lines, *(f"  {line}" for line in self.notes + self.warnings)])


def check(
    decision: PathLike | Decision,
    data: Any = None,
    *,
    label: Any = STORED,
    score: Any = STORED,
    where: str | Sequence[str] | None = None,
    positive: Any = STORED,
    negative: Any = STORED,
    one_vs_rest: bool = STORED,
    weights: Any = STORED,
    counts: Any = STORED,
    prevalence: float | None = STORED,
    volume: float | None = STORED,
    by: Any = STORED,
    drop_missing: bool = STORED,
    missing: Sequence[str] = STORED,
    sheet: str | int | None = None,
    memory_limit: str | int | None = None,
    scheduler: str | None = None,
) -> Check:
    """Judge each recorded constraint, and any more in `where`, on new data.

    The other keywords are those of `evaluate`. They default to what was recorded, and None turns one off. Without
    `data`, give `label` and `score` as arrays. Without labels, only the flag rate can be checked.
    """
    decision = decision if isinstance(decision, Decision) else load(decision)
    content = decision.content
    given = {"label": label, "score": score, "weights": weights, "counts": counts, "by": by}
    given |= {"positive": positive, "negative": negative, "drop_missing": drop_missing, "missing": missing}
    given |= {"one_vs_rest": one_vs_rest, "prevalence": prevalence, "volume": volume}
    options = _options(content, given, data)
    prevalence, volume = options.pop("prevalence"), options.pop("volume")
    request = Request(data=data, sheet=sheet, label_optional=True, **options)
    store = open_stores(request, [request.score], [decision.lower_is_positive], memory_limit, scheduler)[0]
    labelled = store.origin.labelled
    if not labelled and isinstance(label, str):
        raise InputError(f"There are no labels in a column {label!r:.60}. Check the name, or leave out `label`.")
    ev = Evaluation(Sample(store, Population.given(prevalence if labelled else None, volume)), {})

    constraints = parse_constraints([*decision.constraints, *parse_constraints(where)])
    notes = _notes(ev, content, given, prevalence)
    if not labelled and not any(c.metric.name in NEED_NO_LABELS for c in constraints):
        constraints += _usual_flag_rate(content)
        notes.append("The flag rate is held to its recorded interval, widened by a tenth of its value on each side.")
    if not constraints:
        raise InputError("This decision has no constraints to check. Give one with `where`.", _suggestion(content))
    point = ev.at(decision.threshold)
    verdicts = _verdicts(point, constraints, decision.constraints if content["choice"]["every_group"] else ())
    statuses = {verdict.status for verdict in verdicts}
    status = "broken" if "broken" in statuses else "holds" if statuses == {"holds"} else "inconclusive"

    same_data = labelled and ev.rows == content["data"]["rows"] and ev.fingerprint == content["data"]["fingerprint"]
    same_counts = labelled and all(count == content["sample"][cell] for cell, count in point.sample._asdict().items())
    if same_data and same_counts:
        notes.append("This is the data that the decision was made on: the fingerprint and the counts both match.")
    elif same_data:
        status = "broken"
        notes.append("The fingerprint matches but the counts do not, so the decision file has been edited.")
    old, new = _side_by_side(content, point, constraints)
    weighted_by = store.origin.weights or store.weighted or None
    applied = {"weights": weighted_by, "counts": store.origin.counts, "prevalence": ev.prevalence, "volume": ev.volume}
    rule = {"score": store.origin.score, "positive": store.origin.positive or decision.positive, **content["rule"]}
    warnings = tuple(ev.warnings if labelled else store.origin.warnings) + tuple(point.warnings)
    return Check(status, verdicts, rule, old, new, labelled, same_data, same_counts, applied, tuple(notes), warnings)


def _options(content: dict[str, Any], given: dict[str, Any], data: Any) -> dict[str, Any]:
    stored = content["columns"] | content["classes"] | content["reading"] | content["population"]
    if not content["choice"]["every_group"]:
        stored["by"] = None
    elif given["by"] is None or (given["by"] is STORED and (data is None or stored["by"] is None)):
        raise InputError("The constraints must hold in every group, so give each row's group as `by`.")
    if data is None:
        stored |= dict.fromkeys(("label", "score", "weights", "counts"))
    if content["data"]["weighted"] and given["weights"] is STORED and stored["weights"] is None:
        raise InputError("The decision was made with weights. Give the new rows' `weights`, or None if they have none.")
    return {name: stored[name] if value is STORED else value for name, value in given.items()}


def _notes(ev: Evaluation, content: dict[str, Any], given: dict[str, Any], prevalence: float | None) -> list[str]:
    def source(name: str) -> str:
        return "as recorded" if given[name] is STORED else "as given"

    origin = ev.origin
    notes = [f"Left out: {' and '.join(dropped)}."] if (dropped := cautions.left_out(ev)) else []
    if not origin.labelled:
        column = content["columns"]["label"]
        notes.append(f"There are no labels{f' in a column {column!r}' if column else ''}, so only flags are counted.")
    if ev.sample.store.weighted:
        notes.append(
            f"Weights{f' from {origin.weights!r}' if origin.weights else ''} are applied, {source('weights')}."
        )
    elif content["data"]["weighted"]:
        notes.append("The recorded weights are not applied.")
    if ev.prevalence is not None:
        own = f"{100 * ev.positives / ev.rows:.3g}%"
        notes.append(f"A prevalence of {ev.prevalence:g} is applied, {source('prevalence')}; these rows have {own}.")
    elif prevalence is not None:
        notes.append(
            "The prevalence cannot be applied without labels, so these rows are taken as production sees them."
        )
    elif origin.labelled:
        notes.append(f"No prevalence is applied: the figures assume this data's base rate, {100 * ev.base_rate:.3g}%.")
    return notes


def _usual_flag_rate(content: dict[str, Any]) -> tuple[Constraint, ...]:
    interval, leeway = content["intervals"]["flag_rate"], FLAG_RATE_LEEWAY * content["metrics"]["flag_rate"]
    limits = (">=", interval["low"] - leeway), ("<=", float(interval["high"] or 1) + leeway)
    return tuple(Constraint(METRICS["flag_rate"], sign, float(f"{at:.4g}")) for sign, at in limits if 0 < at < 1)


def _suggestion(content: dict[str, Any]) -> dict[str, str]:
    low = content["intervals"].get("recall", {}).get("low")
    return {"where": f"recall >= {math.floor(100 * low) / 100 if isinstance(low, float) else 0.8:g}"}


def _verdicts(
    point: OperatingPoint, constraints: Sequence[Constraint], in_every_group: Sequence[Constraint]
) -> tuple[Verdict, ...]:
    ev = point.evaluation
    whole, groups = ev.sweep([point.threshold]), point.by_group() if in_every_group else None
    verdicts = []
    for constraint in constraints:
        if constraint.metric.per_day and ev.volume is None:
            raise InputError(f"{constraint.metric.name} needs `volume`, the number of cases a day.")
        if groups and constraint in in_every_group:
            verdict = judge(constraint, groups, len(constraints), groups.names)
        else:
            verdict = judge(constraint, whole, len(constraints))
        if not ev.origin.labelled and verdict.metric not in NEED_NO_LABELS:
            verdict = replace(verdict, status="unchecked", value=math.nan, low=math.nan, high=math.nan, group=None)
        verdicts.append(verdict)
    return tuple(verdicts)


def _side_by_side(
    content: dict[str, Any], point: OperatingPoint, constraints: Sequence[Constraint]
) -> tuple[dict[str, Any], dict[str, Any]]:
    ev = point.evaluation
    names = dict.fromkeys([*(constraint.metric.name for constraint in constraints), *COMPARED])
    recorded = {name: content["metrics"].get(name) for name in names}
    old = {"rows": content["data"]["rows"], "positives": content["data"]["positives"], **content["counts"]}
    old |= {name: math.nan if value is None else float(value) for name, value in recorded.items()}
    new = dict.fromkeys(old, math.nan) | {"rows": ev.rows} | {name: point.metric(name) for name in NEED_NO_LABELS}
    if ev.origin.labelled:
        areas = {"auc": ev.auc, "average_precision": ev.average_precision}
        new |= {"positives": ev.positives, **point.counts._asdict(), **areas}
        new |= {name: point.metric(name) for name in names if name not in areas}
    return old, new
