"""What to expect beyond the rows of the choice."""

import math

from cutline.engine.metrics import find_metric
from cutline.present.numbers import figure, in_a_sentence, score, score_span, span
from cutline.present.sentences.aims import aim, headline_metrics
from cutline.present.summary import Summary
from cutline.wording import joined

PLURAL = ("tp", "fp", "fn", "tn", "alerts_per_day", "savings")


def expected(summary: Summary) -> str | None:
    validation = summary["validation"]
    if summary["choice"]["objective"] is None:
        return None
    caveat = "A threshold tends to look better on the rows that it was chosen on."
    if validation is None:
        return None if summary["test"] else f"{caveat} The intervals allow for that, but the values do not."
    figures = [
        f"{in_a_sentence(name)} of about {figure(name, validation['expected'][name])} "
        f"({figure(name, summary['point'][name])} here)"
        for name in headline_metrics(summary)
        if math.isfinite(validation["expected"][name])
    ]
    return f"{caveat} On new data, expect {joined(figures)}." if figures else None


def reachable(summary: Summary) -> str | None:
    """Such as the sensitivity at 90% specificity, which belongs to the score and to no one threshold."""
    best, choice = summary["best_interval"], summary["choice"]
    if best is None or math.isnan(best["low"]) or (name := choice["objective"]) == "function":
        return None
    sought, metric = aim(choice | {"guarantee": None}), find_metric(name)
    worst = best["low"] <= metric.low if metric.higher_is_better else best["high"] >= metric.high
    ends = f"at least {figure(name, best['low'])}" if math.isinf(best["high"]) else span(name, best)
    return (
        f"In the whole population, {sought} is {ends} (95% interval). That is the best that this score can reach at "
        f"any threshold, where the interval of {in_a_sentence(name)} is for this threshold alone."
    ) + " It may be that no useful threshold meets the limits." * worst


def money_intervals(summary: Summary) -> str | None:
    if summary["choice"]["cost"] is None:
        return None
    cost, savings = (span(name, summary["intervals"][name]) for name in ("cost", "savings"))
    return f"The 95% interval of the cost is {cost}, and that of the savings {savings}."


def stability(summary: Summary) -> str | None:
    validation = summary["validation"]
    if validation is None or summary["choice"]["objective"] is None:
        return None
    low, high = (validation["threshold_interval"][end] for end in ("low", "high"))
    words = f"The choice was repeated on {validation['resamples']:,} random redraws of the rows."
    if validation["infeasible_rate"] < 1:
        if low != high:
            words += f" In 95% of them the threshold lay in the range {score_span(low, high)}."
        else:
            words += f" At least 95% of them chose {'to flag nothing' if math.isinf(low) else score(low)}."
        if validation["failure_rates"]:
            words += f" Tried on all the rows, {validation['failure_rate']:.0%} of those choices missed a constraint."
    if validation["infeasible_rate"]:
        words += f" In {max(validation['infeasible_rate'], 0.01):.0%} no threshold qualified."
    return words


def on_test(summary: Summary) -> str | None:
    if (test := summary["test"]) is None:
        return None
    figures = [_stated(name, test["point"][name]) for name in headline_metrics(summary)]
    part = "are the very rows of the choice" if test["same_rows"] else "played no part in the choice"
    return f"On {test['rows']:,} test rows that {part}, {joined(figures)}."


def worst_group(summary: Summary) -> str | None:
    if (groups := summary["groups"]) is None:
        return None
    name, worst = groups["worst_by"], groups["groups"][0]
    lead = f'Of {groups["total"]:,} groups, "{worst["name"]}" ({worst["rows"]:,} rows) fares worst:'
    if math.isnan(worst[name]) and worst["positives"] and not worst["tp"]:
        return f"{lead} nothing in it is flagged, so all of its positives ({worst['positives']:,}) are missed."
    if math.isnan(worst[name]):  # such groups come last
        return f"The groups cannot be ranked: {in_a_sentence(name)} is undefined in all {groups['total']:,}."
    with_positives = next((group for group in groups["groups"] if group["positives"]), worst)
    runner_up = f'"{with_positives["name"]}" is worst, at {figure(name, with_positives[name])}'
    aside = f" It has no positives; of those that have, {runner_up}."
    return (
        f"{lead} its {_stated(name, worst[name])} (95% interval {span(name, worst['intervals'][name])}), "
        f"against {figure(name, summary['point'][name])} overall.{aside * (with_positives is not worst)}"
    )


def _stated(name: str, value: float) -> str:
    return f"{in_a_sentence(name)} {'are' if name in PLURAL else 'is'} {figure(name, value)}"
