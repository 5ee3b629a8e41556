"""How each constraint stands, on the rows of the choice and in a check."""

import math
from typing import Any

from cutline.engine.metrics import CELLS, find_metric
from cutline.errors import Notice
from cutline.policy.costs import MONEY
from cutline.present.blocks import Status
from cutline.present.numbers import digits_apart, figure, in_a_sentence, span
from cutline.present.sentences.aims import limit, measured, parsed_constraint
from cutline.present.summary import Summary
from cutline.results.cautions import ABOUT_CONSTRAINTS


def constraint_status(verdict: dict[str, Any], summary: Summary, where: str | None = None) -> str:
    status, words = verdict["status"], limit(verdict["constraint"], summary)
    words += f", {where}" if where else ""
    value = f"It is {'undefined' if math.isnan(verdict['value']) else _beside_limit(verdict, 'value')}"
    value += " here" if verdict["group"] is None else f' in "{verdict["group"]}", the group most in doubt'
    confidence = f"{100 * (summary.get('choice', {}).get('guarantee') or 0.95):g}%"
    doubt = "chance alone could put new data on the wrong side"
    if summary["units"] and not summary["units"]["can_prove"]:
        doubt = "the units allow no proof, as the warning explains"
    parsed = parsed_constraint(verdict["constraint"])
    end = "low" if parsed.is_floor else "high"
    bound = f", and the one-sided bound of the proof is {_beside_limit(verdict, end)} (intervals are two-sided)"
    said = {
        "proved": f"proved with {confidence} confidence. {value}{bound * parsed.is_met(verdict[end])}.",
        "not proved": f"met, but not proved. {value}, and {doubt}.",
        "not met": f"not met. {value}.",
    }
    return f"{words[0].upper()}{words[1:]}: {said[status]}"


def statuses(summary: Summary) -> list[Status]:
    """Each constraint's status, and then its status on any test rows."""
    found = [Status(v["status"], constraint_status(v, summary)) for v in summary["constraints"]]
    if test := summary["test"]:
        for verdict in test["constraints"]:
            scaled = " and scaled to their number" * (verdict["metric"] in CELLS)
            text = constraint_status(verdict, test | {"words": summary["words"]}, f"on the test rows alone{scaled}")
            found.append(Status(verdict["status"], text))
    return found


def warnings(summary: Summary) -> list[Notice]:
    """Those that do not just repeat a constraint's status, for a view that shows the statuses too."""
    return [warning for warning in summary["warnings"] if warning.code not in ABOUT_CONSTRAINTS]


def check_status(verdict: dict[str, Any], applied: dict[str, Any]) -> str:
    """One constraint's result on new data."""
    name, status, then = verdict["metric"], verdict["status"], verdict["recorded"]
    words = (
        limit(verdict["constraint"], applied)
        if then is None
        else f"{in_a_sentence(name)} against the recorded {measured(name, then, applied) if then == then else 'one'}"
    )
    words = f"{words[0].upper()}{words[1:]}: {status}."
    if status == "unchecked":
        return f"{words} It needs labels{' and the costs' * (name in MONEY)}."
    group = "" if verdict["group"] is None else f' in the group "{verdict["group"]}"'
    if math.isnan(verdict["value"]):
        return f"{words} It is undefined{group}, because {find_metric(name).undefined}."
    more = " More rows may settle it." if status == "inconclusive" else ""
    value = _beside_limit(verdict, "value") if then is None else figure(name, verdict["value"])
    at = parsed_constraint(verdict["constraint"]).value if then is None else then
    finer = max(digits_apart(name, verdict[end], at) for end in ("low", "high"))
    return f"{words} It is {value}{group}, and could be {span(name, verdict, finer)}.{more}"


def _beside_limit(verdict: dict[str, Any], field: str) -> str:
    """A figure with the digits that show which side of its limit it is on."""
    name, value = verdict["metric"], verdict[field]
    return figure(name, value, digits_apart(name, value, parsed_constraint(verdict["constraint"]).value))
