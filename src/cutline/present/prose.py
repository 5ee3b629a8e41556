"""A summary in plain words, for people who do not read statistics. Names from the data arrive as they are, so
each view escapes these sentences as it would any text."""

import math
from typing import Any

from cutline.engine.metrics import find_metric
from cutline.errors import Notice
from cutline.policy.constraints import Constraint, parse_constraints
from cutline.policy.costs import MONEY
from cutline.present import sampling
from cutline.present.blocks import Status
from cutline.present.numbers import count, digits_apart, figure, in_a_sentence, percent, score, score_span, span
from cutline.present.summary import Summary
from cutline.results.cautions import ABOUT_CONSTRAINTS
from cutline.version import __version__

_COMPARISONS = {">=": "at least", ">": "above", "<=": "at most", "<": "below"}
_METHODS = {
    "wilson": "Wilson's score method",
    "dirichlet": "quantiles under a Dirichlet distribution on the four counts, each increased by one half",
    "jeffreys": "quantiles under a Jeffreys beta distribution for each class's flag rate",
    "weighted-dirichlet": "quantiles under a Dirichlet distribution fitted to the sums of weights and their squares",
}

PLURAL = ("tp", "fp", "fn", "tn", "alerts_per_day", "savings")


def rule(summary: Summary, typeset: bool = False) -> str:
    point = summary["point"]
    scope = (
        "" if summary["group"] is None else f' where {summary["columns"]["by"] or "the group"} is "{summary["group"]}"'
    )
    if math.isinf(point["threshold"]):
        return ("Flag everything" if point["flag_rate"] else "Flag nothing") + scope
    operator = {">=": "≥", "<=": "≤"}[point["operator"]] if typeset else point["operator"]
    return f"Flag when {score_name(summary)} {operator} {point['threshold_text']}{scope and ','}{scope}"


def score_name(summary: Summary) -> str:
    if summary["is_rebuilt"]:
        return f'the probability of "{summary["positive"]}"'
    return summary["columns"]["score"] or "score"


def columns(summary: Summary) -> str:
    """Which columns were used, and which class is positive."""
    used = ", ".join(f'{role} "{name}"' for role, name in summary["columns"].items() if name is not None)
    group = "" if summary["group"] is None else f' Only the group "{summary["group"]}".'
    return f'{used and f"Columns: {used}. "}Positive class: "{summary["positive"]}".{group}'


def classes(summary: Summary) -> str:
    label = summary["columns"]["label"] or "the label"
    return f'A case is positive when {label} is "{summary["positive"]}". A flagged case is treated as positive.'


def limit(constraint: str) -> str:
    """ "precision >= 0.9" as "precision at least 90%"."""
    parsed = _parsed(constraint)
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
        limit(text) + " in every group" * (choice["every_group"] and not _parsed(text).is_capacity)
        for text in choice["constraints"]
    ]
    words += f" with {_listed(limits)}" if limits else ""
    return words + (f", proved with {100 * choice['guarantee']:g}% confidence" if choice["guarantee"] else "")


def why(summary: Summary) -> str:
    choice = summary["choice"]
    if choice["objective"] is None:
        return "This threshold was set by hand, not found by a search."
    return f"Of all possible thresholds, this one gives {aim(choice)}."


def equivalent(summary: Summary) -> str:
    low, high = summary["equivalent"]
    ends = {low: "at or above", high: "below"} if summary["lower_is_positive"] else {low: "above", high: "at or below"}
    sides = [f"{side} {end}" for end, side in ends.items() if math.isfinite(float(end))]
    return " ".join(filter(None, ["Any threshold", " and ".join(sides), "gives the same counts."]))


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


def base_rate(summary: Summary) -> str | None:
    if summary["blind"]:
        return None
    rate = percent(summary["base_rate"])
    if summary["prevalence"] is None:
        source = (
            "estimated for all rows" if summary["unlabelled"] else f"in this {'weighted ' * summary['weighted']}data"
        )
        return f"The figures assume that {rate} of cases are positive, as {source}."
    own = percent(summary["positives"] / summary["rows"])
    rate += "" if summary["group"] is None else f" in this group, and {percent(summary['prevalence'])} in all"
    return f"The figures are for a base rate of {rate}. In the rows {own} are positive, so the negatives are rescaled."


def prices(cost: dict[str, Any]) -> str:
    def price(value: Any) -> str:
        return "its own amount" if value is None else f'its "{value}"' if isinstance(value, str) else f"{value:,.10g}"

    kinds = {"fn": "a missed positive", "fp": "a false alarm", "tp": "a correct flag"}
    return _listed([f"{kind} costs {price(cost[cell])}" for cell, kind in kinds.items() if cost[cell] != 0])


def money(summary: Summary) -> str | None:
    if (cost := summary["choice"]["cost"]) is None:
        return None
    point, unit = summary["point"], "a day" if summary["volume"] else "a case"
    saved = f"{figure('savings', abs(point['savings']))} {'less' if point['savings'] >= 0 else 'more'}"
    words = f"If {prices(cost)}, the cost is {figure('cost', point['cost'])} {unit}: {saved} than flagging nothing."
    by_amount = not isinstance(cost["fn"], int | float)
    return words + (f" It catches {percent(point['amount_caught'])} of the amount at stake." if by_amount else "")


def near_best(summary: Summary) -> str | None:
    if not (summary["choice"]["objective"] == "cost" and summary["near_best"]):
        return None
    lowest = "the lowest cost" + " that the constraints allow" * bool(summary["choice"]["constraints"])
    return f"Every threshold between {' and '.join(summary['near_best']['ends'])} comes within 1% of {lowest}."


def headline_metrics(summary: Summary) -> list[str]:
    """The objective and the constrained metrics, then precision and recall."""
    objective = summary["choice"]["objective"]
    named = [] if objective in (None, "function") else [objective]
    return list(dict.fromkeys([*named, *(v["metric"] for v in summary["constraints"]), "precision", "recall"]))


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
    return f"{caveat} On new data, expect {_listed(figures)}." if figures else None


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


def _stated(name: str, value: float) -> str:
    return f"{in_a_sentence(name)} {'are' if name in PLURAL else 'is'} {figure(name, value)}"


def on_test(summary: Summary) -> str | None:
    if (test := summary["test"]) is None:
        return None
    figures = [_stated(name, test["point"][name]) for name in headline_metrics(summary)]
    part = "are the very rows of the choice" if test["same_rows"] else "played no part in the choice"
    return f"On {test['rows']:,} test rows that {part}, {_listed(figures)}."


def constraint_status(verdict: dict[str, Any], summary: Summary, where: str | None = None) -> str:
    status, words = verdict["status"], limit(verdict["constraint"])
    words += f", {where}" if where else ""
    value = f"It is {'undefined' if math.isnan(verdict['value']) else _beside_limit(verdict, 'value')}"
    value += " here" if verdict["group"] is None else f' in the weakest group, "{verdict["group"]}"'
    confidence = f"{100 * (summary.get('choice', {}).get('guarantee') or 0.95):g}%"
    doubt = "chance alone could put new data on the wrong side"
    if summary["units"] and not summary["units"]["can_prove"]:
        doubt = "the units are too few or too unclear for a proof"
    parsed = _parsed(verdict["constraint"])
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
            text = constraint_status(verdict, test, "on the test rows alone")
            found.append(Status(verdict["status"], text))
    return found


def warnings(summary: Summary) -> list[Notice]:
    """Those that do not just repeat a constraint's status, for a view that shows the statuses too."""
    return [warning for warning in summary["warnings"] if warning.code not in ABOUT_CONSTRAINTS]


def check_status(verdict: dict[str, Any]) -> str:
    """One constraint's result on new data."""
    name, status, then = verdict["metric"], verdict["status"], verdict["recorded"]
    words = (
        limit(verdict["constraint"])
        if then is None
        else f"{in_a_sentence(name)} against the recorded {figure(name, then)}"
    )
    words = f"{words[0].upper()}{words[1:]}: {status}."
    if status == "unchecked":
        return f"{words} It needs labels{' and the costs' * (name in MONEY)}."
    group = "" if verdict["group"] is None else f' in the group "{verdict["group"]}"'
    if math.isnan(verdict["value"]):
        return f"{words} It is undefined{group}, because {find_metric(name).undefined}."
    more = " More rows may settle it." if status == "inconclusive" else ""
    value = _beside_limit(verdict, "value") if then is None else figure(name, verdict["value"])
    return f"{words} It is {value}{group}, and could be {span(name, verdict)}.{more}"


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


def left_out(summary: Summary) -> str | None:
    return f"Left out: {rows}." if (rows := rows_left_out(summary)) else None


def rows_left_out(summary: Summary) -> str:
    reasons = {"missing": "a missing value", "other_labels": "another label"}
    parts = [f"{n:,} row{'s' * (n > 1)} with {reasons[key]}" for key, n in summary["left_out"].items() if n]
    return _listed(parts)


def methods(summary: Summary) -> str:
    """A paragraph fit for a paper."""
    choice, intervals, point = summary["choice"], summary["intervals"], summary["point"]
    flagged = f"a score at or {'below' if summary['lower_is_positive'] else 'above'} {point['threshold_text']}"
    if math.isinf(point["threshold"]):
        flagged = "every score" if point["flag_rate"] else "no score"
    parts = [
        f"We analysed {summary['rows']:,} observations ({summary['positives']:,} positive, {summary['negatives']:,} "
        f"negative) with cutline {__version__}, and classified {flagged} as positive.",
        left_out(summary),
        *sampling.methods(summary),
        summary["prevalence"] and f"Negatives were reweighted to a prevalence of {100 * summary['prevalence']:g}%.",
    ]
    if choice["objective"] is None:
        parts.append("The threshold was set without a search.")
    else:
        parts.append(
            f"The threshold was chosen from all observed scores to give {aim(choice)}; among equal optima, the one "
            "with the fewest false positives, and then the most true positives, was taken."
        )
    parts.append(choice["cost"] and f"We assumed that {prices(choice['cost'])}.")
    if choice["guarantee"]:
        tests = "one-sided bounds" if summary["weighted"] or summary["units"] else "exact one-sided binomial tests"
        parts.append(
            f"Constraints were tested with {tests} (for precision and NPV, in fixed sequences from "
            "several starting thresholds), with the error rate split equally among them."
        )
    used: dict[str, list[str]] = {}
    for name in ("recall", "specificity", "precision", "accuracy", "flag_rate", "f1"):
        method = intervals[name]["method"].partition("+")[0]
        through = " (through TP / (TP + FP + FN))" * (name == "f1" and method == "wilson")
        used.setdefault(method, []).append(in_a_sentence(name) + through)
    parts.append(
        "At the threshold, 95% confidence intervals use "
        + ", and ".join(f"{_METHODS[method]} for {_listed(names)}" for method, names in used.items())
        + "."
    )
    if choice["objective"]:
        parts.append(
            "To allow for the search, each was extended to include the interval of the counts corrected for optimism."
        )
    if choice["cost"]:
        parts.append("Intervals for money approximate the Bayesian bootstrap, with one large unseen amount added.")
    if (best := summary["best_interval"]) and not math.isnan(best["low"]):
        parts.append("The best attainable objective was bounded by searching every curve within a 95% envelope.")
    parts.append(
        "The area under the ROC curve counts ties as one half, with a beta interval on DeLong's variance. Average "
        "precision is the step-wise sum, with a logit interval on its delta-method variance. Both are widened for half "
        "an unseen case at each end of the ranking."
    )
    if validation := summary["validation"]:
        lead = (
            "The objective was corrected by the .632 rule, and each other figure"
            if validation["out_of_bag"]
            else "Each figure was corrected"
        )
        parts.append(
            f"The whole choice was repeated on {validation['resamples']:,} bootstrap resamples "
            f"{'of whole units' if summary['units'] else 'stratified by class'} (seed {validation['seed']}). "
            f"{lead} by its mean optimism: its value on a resample, less its value on the whole sample at that "
            "resample's threshold."
        )
    if summary["test"]:
        parts.append(f"The threshold was then applied unchanged to {summary['test']['rows']:,} test observations.")
    return " ".join(part for part in parts if part)


def _parsed(constraint: str) -> Constraint:
    return parse_constraints(constraint, is_typed=False)[0]


def _beside_limit(verdict: dict[str, Any], field: str) -> str:
    """A figure with the digits that show which side of its limit it is on."""
    name, value = verdict["metric"], verdict[field]
    return figure(name, value, digits_apart(name, value, _parsed(verdict["constraint"]).value))


def _listed(items: list[str]) -> str:
    return " and ".join([", ".join(items[:-1]), items[-1]] if len(items) > 2 else items)
