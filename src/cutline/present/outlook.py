"""What a search leaves in doubt, in plain words."""

import math

from cutline.engine.metrics import find_metric
from cutline.present import prose
from cutline.present.numbers import figure, in_a_sentence, span
from cutline.present.summary import Summary


def reachable(summary: Summary) -> str | None:
    """Such as the sensitivity at 90% specificity, which belongs to the score and to no one threshold."""
    best, choice = summary["best_interval"], summary["choice"]
    if best is None or math.isnan(best["low"]) or (name := choice["objective"]) == "function":
        return None
    aim, metric = prose.aim(choice | {"guarantee": None}), find_metric(name)
    worst = best["low"] <= metric.low if metric.higher_is_better else best["high"] >= metric.high
    ends = f"at least {figure(name, best['low'])}" if math.isinf(best["high"]) else span(name, best)
    return (
        f"In the whole population, {aim} is {ends} (95% interval). That is the best that this score can reach at "
        f"any threshold, where the interval of {in_a_sentence(name)} is for this threshold alone."
    ) + " It may be that no useful threshold meets the limits." * worst


def money(summary: Summary) -> str | None:
    if summary["choice"]["cost"] is None:
        return None
    cost, savings = (span(name, summary["intervals"][name]) for name in ("cost", "savings"))
    return f"The 95% interval of the cost is {cost}, and that of the savings {savings}."
