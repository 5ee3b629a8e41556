"""A summary's tables as rows of text, which the terminal, Markdown and notebooks each lay out in their own way."""

import math
from collections.abc import Sequence
from typing import Any

from cutline.engine.metrics import CELLS, find_metric
from cutline.policy.costs import MONEY
from cutline.present.blocks import Grid
from cutline.present.numbers import AREA_TITLES, DASH, count, figure, span, title
from cutline.present.scale import day_factor, scale_of
from cutline.present.sentences.aims import headline_metrics, scale_words, word_for
from cutline.present.summary import Summary

MAIN_METRICS = ("precision", "recall", "specificity", "f1", "accuracy", "flag_rate")
GROUPS_SHOWN = 12


def row_title(name: str, summary: Summary) -> str:
    """With the name that the charts use, if the user's is another."""
    word = word_for(name, summary)
    return title(word) + f" ({name})" * (word != name)


def matrix(summary: Summary) -> Grid:
    point = summary["point"]
    factor, note = day_factor(summary["volume"], point), scale_of(summary)
    tp, fp, fn, tn = (f"{count(point[cell] * factor)} {cell.upper()}" for cell in CELLS)
    if note:
        rows = ", ".join(f"{point['sample'][cell]:,} {cell.upper()}" for cell in ("tp", "fn", "fp", "tn"))
        note += f" As {'labelled ' * bool(summary['unlabelled'])}rows: {rows}."
    return Grid(("", "Flagged", "Not flagged"), [("Positive", tp, fn), ("Negative", fp, tn)], note)


def metrics(summary: Summary, everything: bool = False) -> Grid:
    """Each metric with its interval, and with what to expect or what the test data gave where that is known."""
    point, intervals, test = summary["point"], summary["intervals"], summary["test"]
    validation = summary["validation"] if summary["choice"]["objective"] else None
    names = [*MAIN_METRICS, *(intervals if everything else ()), *headline_metrics(summary), "alerts_per_day"]
    names = [name for name in names if summary["volume"] or name != "alerts_per_day"]
    names = [name for name in dict.fromkeys([*names, *MONEY]) if name in point]
    rows, reasons = [], {}
    for name in names:
        row = [
            row_title(name, summary) + scale_words(name, summary),
            figure(name, point[name]),
            span(name, intervals[name]) if name in intervals else "",
        ]
        if validation:
            row.append(figure(name, validation["expected"][name]) if name in validation["expected"] else "")
        if test:
            row += [figure(name, test["point"][name]), span(name, test["intervals"][name]) if name in intervals else ""]
        rows.append(row)
        if name in intervals and math.isnan(point[name]):
            reasons[title(word_for(name, summary))] = find_metric(name).undefined
    head = ["", "Value", "95% interval", *["Expected on new data"] * bool(validation)]
    methods = ", ".join(
        dict.fromkeys(intervals[name]["method"] for name in names if not math.isnan(point[name]) and name in intervals)
    )
    reasons = {"A figure with a dash": summary["blind"]} if summary["blind"] and reasons else reasons
    note = " ".join(
        [*(f"{name} is undefined: {why}." for name, why in reasons.items()), f"Interval methods: {methods}."]
    )
    meanings = [find_metric(name).meaning for name in names]
    return Grid(head + ["On test", "95% interval"] * bool(test), rows, note, meanings)


def areas(summary: Summary) -> Grid:
    intervals = summary["intervals"]
    rows = [(t, figure(n, summary[n]), span(n, intervals[n]), intervals[n]["method"]) for n, t in AREA_TITLES.items()]
    reason = summary["blind"] or "there is only one class"
    note = f"A dash means undefined: {reason}." if math.isnan(summary["auc"]) else None
    return Grid(("", "Value", "95% interval", "Method"), rows, note)


def side_by_side(points: dict[str, dict[str, Any]], summary: Summary, extra: Sequence[str] = ()) -> Grid:
    """Operating points as columns."""
    turned = any(point["operator"] == "<=" for point in points.values())
    rows = [["Threshold", *(f"{point['operator']} " * turned + point["threshold_text"] for point in points.values())]]
    rows += [
        [cell.upper(), *(count(point[cell] * day_factor(summary["volume"], point)) for point in points.values())]
        for cell in ("tp", "fn", "fp", "tn")
    ]
    names = dict.fromkeys([*MAIN_METRICS, *extra])
    rows += [
        [
            title(word_for(name, summary)) + scale_words(name, summary),
            *(figure(name, point.get(name)) for point in points.values()),
        ]
        for name in names
    ]
    undefined = any(math.isnan(point["precision"]) for point in points.values())
    notes = scale_of(summary), "Precision is undefined where nothing is flagged." * undefined
    return Grid(("", *points), rows, " ".join(filter(None, notes)) or None)


def models(summary: Summary) -> Grid:
    """The same choice for each model that can meet it."""
    points = {model["score"]: model["point"] | model for model in summary["models"] if model["point"]}
    return side_by_side(points, summary, [*headline_metrics(summary), *AREA_TITLES])


def groups(summary: Summary) -> Grid:
    found = summary["groups"]
    worst, shown = found["worst_by"], found["groups"][:GROUPS_SHOWN]
    factor = day_factor(summary["volume"], summary["point"])
    others = [name for name in ("precision", "recall", "fpr") if name != worst]
    rows = [
        [
            str(group["name"]),
            *(count(group[cell] * factor) for cell in ("tp", "fn", "fp", "tn")),
            figure(worst, group[worst]),
            span(worst, group["intervals"][worst]),
            *(figure(name, group[name]) for name in others),
        ]
        for group in shown
    ]
    titles = ["FPR" if name == "fpr" else title(word_for(name, summary)) for name in (worst, *others)]
    head = [summary["columns"]["by"] or "Group", "TP", "FN", "FP", "TN", titles[0], "95% interval", *titles[1:]]
    notes = [f"Interval method: {shown[0]['intervals'][worst]['method']}."]
    dash = "A dash needs more labels." if summary["blind"] else "A dash is 0/0."
    notes += [dash] * any(DASH in row[1:] for row in rows)
    notes += filter(None, [scale_of(summary)])
    if more := found["total"] - len(shown):
        notes.append(f"The other {more:,} are not shown.")
    return Grid(head, rows, " ".join(notes))
