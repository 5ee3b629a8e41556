"""What a threshold was chosen for."""

import math
from typing import Any

from cutline.engine.metrics import CELLS, find_metric
from cutline.policy.constraints import Constraint, parse_constraints
from cutline.present.numbers import figure, in_a_sentence
from cutline.present.summary import Summary
from cutline.wording import joined

_COMPARISONS = {">=": "at least", ">": "above", "<=": "at most", "<": "below"}


def parsed_constraint(constraint: str) -> Constraint:
    return parse_constraints(constraint, is_typed=False)[0]


def word_for(name: str, summary: Summary) -> str:
    """The name by which the user asked for a metric."""
    return summary.get("words", {}).get(name, name)


def called(name: str, summary: Summary) -> str:
    return in_a_sentence(word_for(name, summary))


def scale_words(name: str, summary: Summary) -> str:
    """What a figure is for, where its name does not say. With a volume the matrix shows a day, and a count does not."""
    if name in ("cost", "savings"):
        return " a day" if summary["volume"] else " a case"
    return " in the whole data" * bool(summary["volume"] and name in CELLS)


def measured(name: str, value: float, summary: Summary) -> str:
    return "undefined" if math.isnan(value) else figure(name, value) + scale_words(name, summary)


def bound(constraint: str) -> str:
    """ "precision >= 0.9" as "at least 90%"."""
    parsed = parsed_constraint(constraint)
    metric = parsed.metric
    is_share = (metric.proportion and metric.high == 1) or metric.name == "amount_caught"
    shown = f"{100 * parsed.value:.10g}%" if is_share else f"{parsed.value:,.15g}"
    return f"{_COMPARISONS[parsed.operator]} {shown}"


def limit(constraint: str, summary: Summary) -> str:
    name = parsed_constraint(constraint).metric.name
    return f"{called(name, summary)} {bound(constraint)}{scale_words(name, summary)}"


def optimum(summary: Summary) -> str:
    objective = summary["choice"]["objective"]
    if objective == "function":
        return "the highest value of a custom function"
    return f"the {'highest' if find_metric(objective).higher_is_better else 'lowest'} {called(objective, summary)}"


def conditions(summary: Summary) -> str:
    choice = summary["choice"]
    return joined(
        [
            limit(text, summary)
            + " in every group" * (choice["every_group"] and not parsed_constraint(text).is_capacity)
            for text in choice["constraints"]
        ]
    )


def aim(summary: Summary) -> str:
    """What a search looked for, as "the highest recall with precision at least 90%"."""
    choice = summary["choice"]
    if choice["guarantee"]:
        confidence = f"{100 * choice['guarantee']:g}% confidence"
        return f"{optimum(summary)} for which {conditions(summary)} can be proved with {confidence}"
    return optimum(summary) + f" with {conditions(summary)}" * bool(choice["constraints"])


def prices(cost: dict[str, Any]) -> str:
    def price(value: Any) -> str:
        return "its own amount" if value is None else f'its "{value}"' if isinstance(value, str) else f"{value:,.10g}"

    kinds = {"fn": "a missed positive", "fp": "a false alarm", "tp": "a correct flag"}
    return joined([f"{kind} costs {price(cost[cell])}" for cell, kind in kinds.items() if cost[cell] != 0])


def headline_metrics(summary: Summary) -> list[str]:
    """The objective and the constrained metrics, then precision and recall."""
    objective = summary["choice"]["objective"]
    named = [] if objective in (None, "function") else [objective]
    return list(dict.fromkeys([*named, *(v["metric"] for v in summary["constraints"]), "precision", "recall"]))
