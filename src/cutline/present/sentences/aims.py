"""What a threshold was chosen for."""

from typing import Any

from cutline.engine.metrics import find_metric
from cutline.policy.constraints import Constraint, parse_constraints
from cutline.present.numbers import in_a_sentence
from cutline.present.summary import Summary
from cutline.wording import joined

_COMPARISONS = {">=": "at least", ">": "above", "<=": "at most", "<": "below"}


def parsed_constraint(constraint: str) -> Constraint:
    return parse_constraints(constraint, is_typed=False)[0]


def limit(constraint: str) -> str:
    """ "precision >= 0.9" as "precision at least 90%"."""
    parsed = parsed_constraint(constraint)
    metric = parsed.metric
    is_share = (metric.proportion and metric.high == 1) or metric.name == "amount_caught"
    shown = f"{100 * parsed.value:.10g}%" if is_share else f"{parsed.value:,.15g}"
    return f"{in_a_sentence(metric.name)} {_COMPARISONS[parsed.operator]} {shown}"


def aim(choice: dict[str, Any]) -> str:
    """What a search looked for, as "the highest recall with precision at least 90%"."""
    objective = choice["objective"]
    if objective in ("cost", "function"):
        words = "the lowest cost" if objective == "cost" else "the highest value of a custom function"
    else:
        words = f"the {'highest' if find_metric(objective).higher_is_better else 'lowest'} {in_a_sentence(objective)}"
    limits = [
        limit(text) + " in every group" * (choice["every_group"] and not parsed_constraint(text).is_capacity)
        for text in choice["constraints"]
    ]
    words += f" with {joined(limits)}" if limits else ""
    return words + (f", proved with {100 * choice['guarantee']:g}% confidence" if choice["guarantee"] else "")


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
