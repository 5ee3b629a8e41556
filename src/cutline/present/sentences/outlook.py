"""What to expect beyond the rows of the choice."""

import math

from cutline.engine.metrics import find_metric
from cutline.present.numbers import NEARLY, figure, score, score_span, span
from cutline.present.sentences.aims import called, conditions, headline_metrics, measured, optimum, scale_words
from cutline.present.summary import Summary
from cutline.wording import joined

PLURAL = ("tp", "fp", "fn", "tn", "alerts_per_day", "savings")


def expected(summary: Summary) -> str | None:
    validation = summary["validation"]
    if summary["choice"]["objective"] is None:
        return None
    caveat = "A threshold tends to look better on the rows that it was chosen on."
    if validation is None:
        words = f"{caveat} The intervals allow for that, but the values do not.{not_validated(summary)}"
        return None if summary["test"] else words
    figures = [
        f"{called(name, summary)} of about {measured(name, validation['expected'][name], summary)} "
        f"({figure(name, summary['point'][name])} here)"
        for name in headline_metrics(summary)
        if math.isfinite(validation["expected"][name])
    ]
    return f"{caveat} On new data, expect {joined(figures)}." if figures else None


def not_validated(summary: Summary) -> str:
    return f" Validation was left out, as {reason}." if (reason := summary["not_validated"]) else ""


def reachable(summary: Summary) -> str | None:
    """Such as the sensitivity at 90% specificity, which belongs to the score and to no one threshold."""
    best = summary["best_interval"]
    if best is None or math.isnan(best["low"]) or (name := summary["choice"]["objective"]) == "function":
        return None
    metric, unit = find_metric(name), scale_words(name, summary)
    bad, good = ("low", "high") if metric.higher_is_better else ("high", "low")
    sought = f"{optimum(summary)} that any threshold reaches with {conditions(summary)}"
    is_open = name == "cost" and math.isinf(summary["intervals"][name]["high"])  # by its amounts, not by a constraint
    if is_open or (best[bad] > metric.low if metric.higher_is_better else best[bad] < metric.high):
        ends = f"at least {figure(name, best['low'])}" if math.isinf(best["high"]) else span(name, best)
        return f"In the whole population, {sought} is {ends}{unit} (95% interval)."
    if not metric.low + NEARLY < best[good] < metric.high - NEARLY:
        return f"These rows cannot tell {sought} in the whole population."
    return (
        f"In the whole population, {sought} is {figure(name, best[good])}{unit} at best (95% interval), and it may "
        "be that no useful threshold meets the constraints."
    )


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
            words += f" In 95% of them the threshold lay in the range {score_span(low, high)}"
            words += ", where an infinite one flags nothing." if math.isinf(high - low) else "."
        else:
            words += f" At least 95% of them chose {'to flag nothing' if math.isinf(low) else score(low)}."
        if validation["failure_rates"]:
            words += (
                f" Tried on all the rows, {_share(validation['failure_rate'])} of those choices missed a constraint."
            )
    if validation["infeasible_rate"]:
        words += f" In {_share(validation['infeasible_rate'])} no threshold qualified."
    return words


def on_test(summary: Summary) -> str | None:
    if (test := summary["test"]) is None:
        return None
    figures = [_stated(name, test["point"][name], summary) for name in headline_metrics(summary)]
    part = "are the very rows of the choice" if test["same_rows"] else "played no part in the choice"
    return f"On {test['rows']:,} test rows that {part}, {joined(figures)}."


def worst_group(summary: Summary) -> str | None:
    if (groups := summary["groups"]) is None or groups["total"] == 1:
        return None
    name, worst = groups["worst_by"], groups["groups"][0]
    lead = f'Of {groups["total"]:,} groups, "{worst["name"]}" ({worst["rows"]:,} rows) fares worst:'
    if math.isnan(worst[name]) and worst["positives"] and not worst["tp"]:
        return f"{lead} nothing in it is flagged, so all of its positives ({worst['positives']:,}) are missed."
    if math.isnan(worst[name]):  # such groups come last
        return f"The groups cannot be ranked: {called(name, summary)} is undefined in all {groups['total']:,}."
    if worst[name] == summary["point"][name] == groups["groups"][-1][name]:
        return f"In the worst of {groups['total']:,} groups, {_stated(name, worst[name], summary)}, as it is overall."
    with_positives = next((group for group in groups["groups"] if group["positives"]), worst)
    runner_up = f'"{with_positives["name"]}" is worst, at {figure(name, with_positives[name])}'
    aside = f" It has no positives; of those that have, {runner_up}."
    return (
        f"{lead} its {_stated(name, worst[name], summary)} (95% interval {span(name, worst['intervals'][name])}), "
        f"against {figure(name, summary['point'][name])} overall.{aside * (with_positives is not worst)}"
    )


def _stated(name: str, value: float, summary: Summary) -> str:
    return f"{called(name, summary)} {'are' if name in PLURAL else 'is'} {measured(name, value, summary)}"


def _share(of_redraws: float) -> str:
    """Only none reads as 0%, and only all as 100%."""
    return f"{min(max(of_redraws, 0.01), 0.99) if 0 < of_redraws < 1 else of_redraws:.0%}"
