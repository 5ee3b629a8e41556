"""The rule, why it was chosen, and what it does."""

import math

from cutline.present.numbers import count, figure, percent
from cutline.present.sentences.aims import aim, measured, prices
from cutline.present.summary import Summary

TYPESET = {">=": "≥", "<=": "≤"}


def scope(summary: Summary) -> str:
    column = summary["columns"]["by"] or "the group"
    return "" if summary["group"] is None else f', where {column} is "{summary["group"]}"'


def rule(summary: Summary, typeset: bool = False) -> str:
    point = summary["point"]
    if math.isinf(point["threshold"]):
        return ("Flag everything" if point["flag_rate"] else "Flag nothing") + scope(summary)
    operator = TYPESET[point["operator"]] if typeset else point["operator"]
    return f"Flag when {score_name(summary)} {operator} {point['threshold_text']}{scope(summary)}"


def score_name(summary: Summary) -> str:
    if summary["is_rebuilt"]:
        return f'the probability of "{summary["positive"]}"'
    return summary["columns"]["score"] or "score"


def why(summary: Summary) -> str:
    choice = summary["choice"]
    if choice["objective"] is None:
        return "This threshold was set by hand, not found by a search."
    return f"Of all possible thresholds, this one gives {aim(summary)}."


def _any_threshold(low: str, high: str, summary: Summary) -> str:
    """A range leaves out one of its ends, which is a score with other counts."""
    ends = {low: "at or above", high: "below"} if summary["lower_is_positive"] else {low: "above", high: "at or below"}
    sides = [f"{side} {end}" for end, side in ends.items() if math.isfinite(float(end))]
    return f"Any threshold {' and '.join(sides)}".strip()


def equivalent(summary: Summary) -> str:
    low, high = summary["equivalent"]
    return f"{_any_threshold(low, high, summary)} gives the same counts."


def outcome(summary: Summary) -> str:
    point = summary["point"]
    parts = []
    if not math.isnan(point["recall"]):
        parts.append(f"It catches {percent(point['recall'])} of the positives.")
    if not math.isnan(point["precision"]):
        parts.append(f"Of the cases that it flags, {percent(point['precision'])} are positive.")
    if summary["volume"]:
        parts.append(f"It flags about {count(point['alerts_per_day'])} of {count(summary['volume'])} cases a day.")
    else:
        whose = "all" if summary["group"] is None else "the group's"
        parts.append(f"It flags {percent(point['flag_rate'])} of {whose} cases.")
    return " ".join(parts)


def money(summary: Summary) -> str | None:
    if (cost := summary["choice"]["cost"]) is None:
        return None
    point = summary["point"]
    saved = f"{figure('savings', abs(point['savings']))} {'less' if point['savings'] >= 0 else 'more'}"
    words = f"If {prices(cost)}, the cost is {measured('cost', point['cost'], summary)}: {saved} than flagging nothing."
    by_amount = not isinstance(cost["fn"], int | float)
    return words + (f" It catches {percent(point['amount_caught'])} of the amount at stake." if by_amount else "")


def near_best(summary: Summary) -> str | None:
    if not (summary["choice"]["objective"] == "cost" and summary["near_best"]):
        return None
    lowest = "the lowest cost" + " that the constraints allow" * bool(summary["choice"]["constraints"])
    low, high = summary["near_best"]["ends"]
    return f"{_any_threshold(low, high, summary)} comes within 1% of {lowest}."
