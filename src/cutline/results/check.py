"""Does a recorded decision still hold on new data? The threshold is applied, and never chosen again."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from cutline.engine.areas import Areas
from cutline.engine.metrics import CELLS, METRICS
from cutline.errors import InputError
from cutline.inference.intervals import WITHIN_A_CLASS
from cutline.inference.verdicts import ALPHA, Verdict, judge
from cutline.output import PathLike
from cutline.policy.constraints import Constraint, parse_constraints
from cutline.policy.decision import Decision, load
from cutline.result import Result
from cutline.results.check_data import NEED_NO_LABELS, STORED, NewData, read_new_data
from cutline.results.point import OperatingPoint
from cutline.wording import listing

FLAG_RATE_LEEWAY = 0.1
COMPARED = ("precision", "recall", "specificity", "f1", "flag_rate", "alerts_per_day")


@dataclass(frozen=True)
class Check(Result):
    """`status` is "broken" if any constraint is, "holds" if all do, and otherwise "inconclusive"."""

    status: str
    constraints: tuple[Verdict, ...]  # a constraint that needs the missing labels has the status "unchecked"
    rule: dict[str, Any]
    old: dict[str, Any]  # rows, counts and metrics as recorded
    new: dict[str, Any]  # the same on this data
    labelled: bool  # False too if the labels that have arrived are not typical
    same_data: bool  # the fingerprint is the recorded one
    same_counts: bool
    applied: dict[str, Any]  # the weights, counts, prevalence and volume that were used
    notes: tuple[str, ...]
    warnings: tuple[str, ...]

    def __repr__(self) -> str:
        lines = [f"  {v.constraint}: {v.status} ({v.metric} {v.value:.4g})" for v in self.constraints]
        return "\n".join([f"Check({self.status})", *lines, *(f"  {line}" for line in self.notes + self.warnings)])


def check(
    decision: PathLike | Decision | OperatingPoint,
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
    if isinstance(decision, OperatingPoint):
        decision = decision.decision()
    decision = decision if isinstance(decision, Decision) else load(decision)
    content = decision.content
    given = {"label": label, "score": score, "weights": weights, "counts": counts, "by": by}
    given |= {"positive": positive, "negative": negative, "drop_missing": drop_missing, "missing": missing}
    given |= {"one_vs_rest": one_vs_rest, "prevalence": prevalence, "volume": volume}
    new = read_new_data(decision, data, given, sheet, (memory_limit, scheduler))
    ev, notes, labelled = new.point.evaluation, new.notes, new.known is None

    constraints = parse_constraints([*decision.constraints, *parse_constraints(where)])
    if not labelled and not any(c.metric.name in NEED_NO_LABELS for c in constraints):
        constraints += _usual_flag_rate(content)
        notes.append("The flag rate is held to its recorded interval, widened by a tenth of its value on each side.")
        if any(content["data"]["left_out"].values()):
            notes.append("It is widened further for the rows that were left out then, which cannot be told apart now.")
    if not constraints:
        raise InputError(
            "option_needed", "This decision has no constraints to check. Give one with `where`.", _suggestion(content)
        )
    verdicts = tuple(_verdict(new, constraint, len(constraints), decision) for constraint in constraints)
    statuses = {verdict.status for verdict in verdicts}
    present = set(map(str, ev.sample.store.group_names))
    if absent := [name for name in content["data"]["groups"] or () if name not in present]:
        statuses.add("inconclusive")
        new.warnings.append(f"Some recorded groups have no rows here, so they were not checked: {listing(absent)}.")
    status = "broken" if "broken" in statuses else "holds" if statuses == {"holds"} else "inconclusive"

    same_data = labelled and ev.rows == content["data"]["rows"] and ev.fingerprint == content["data"]["fingerprint"]
    same_counts = labelled and new.point.sample == tuple(content["sample"][cell] for cell in CELLS)
    if same_data and same_counts:
        notes.append("This is the data that the decision was made on: the fingerprint and the counts both match.")
    elif same_data:
        status = "broken"
        notes.append("The fingerprint matches but the counts do not, so the decision file has been edited.")
    origin = ev.origin
    weighted_by = origin.schema.weights or ev.sample.store.weighted or None
    applied = {"weights": weighted_by, "counts": origin.schema.counts, "prevalence": ev.prevalence, "volume": ev.volume}
    rule = {"score": origin.score, "positive": origin.positive or decision.positive, **content["rule"]}
    old, now = _side_by_side(content, new, constraints)
    return Check(
        status, verdicts, rule, old, now, labelled, same_data, same_counts, applied, tuple(notes), tuple(new.warnings)
    )


def _usual_flag_rate(content: dict[str, Any]) -> tuple[Constraint, ...]:
    interval, leeway = content["intervals"]["flag_rate"], FLAG_RATE_LEEWAY * content["metrics"]["flag_rate"]
    # Without labels, rows like those that were left out are counted too, and any of them may be flagged.
    kept = content["data"]["rows"] / max(content["data"]["rows"] + sum(content["data"]["left_out"].values()), 1)
    limits = (
        (">=", (interval["low"] - leeway) * kept),
        ("<=", (float(interval["high"] or 1) + leeway) * kept + 1 - kept),
    )
    return tuple(Constraint(METRICS["flag_rate"], sign, float(f"{at:.4g}")) for sign, at in limits if 0 < at < 1)


def _suggestion(content: dict[str, Any]) -> dict[str, str]:
    low = content["intervals"].get("recall", {}).get("low")
    return {"where": f"recall >= {math.floor(100 * low) / 100 if isinstance(low, float) else 0.8:g}"}


def _verdict(new: NewData, constraint: Constraint, constraints: int, decision: Decision) -> Verdict:
    metric, content = constraint.metric, decision.content
    if (point := new.point_for(metric.name)) is None:
        return Verdict(str(constraint), metric.name, "unchecked", math.nan, math.nan, math.nan)
    if metric.per_day and point.evaluation.volume is None:
        raise InputError("volume_needed", f"{metric.name} needs `volume`, the number of cases a day.")
    whole = point.evaluation.sweep([point.threshold])
    groups = point.by_group() if content["choice"]["every_group"] and constraint in decision.constraints else None
    verdict = judge(constraint, groups or whole, constraints, groups.names if groups else (None,))
    if math.isnan(verdict.value) and not point.flag_rate:
        # A model that has stopped flagging makes no false alarm, but chance cannot explain its silence.
        silence = new.scored.evaluation.sweep([point.threshold]).bounds("flag_rate", ALPHA / constraints).high[0]
        if silence < content["intervals"]["flag_rate"]["low"] and metric.name not in WITHIN_A_CLASS:
            return replace(verdict, status="broken")
    return verdict


def _side_by_side(content: dict[str, Any], new: NewData, constraints: Sequence[Constraint]) -> list[dict[str, Any]]:
    ev = new.point.evaluation
    names = dict.fromkeys([*(constraint.metric.name for constraint in constraints), *COMPARED])
    recorded = {name: content["metrics"].get(name) for name in (*names, *Areas._fields)}
    old = {"rows": content["data"]["rows"], "positives": content["data"]["positives"], **content["counts"]}
    old |= {name: math.nan if value is None else float(value) for name, value in recorded.items()}
    now = dict.fromkeys(old, math.nan) | {"rows": new.scored.evaluation.rows}
    now |= {name: point.metric(name) for name in names if (point := new.point_for(name))}
    if new.known is None:
        now |= {name: getattr(ev, name) for name in ("positives", *Areas._fields)} | new.point.counts._asdict()
    return [old, now]
