"""Matplotlib figures for papers and experiment trackers."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from cutline.errors import InputError
from cutline.policy.choice import Choice
from cutline.present.layouts.canvas import BLUE, GREEN, GUIDE, ORANGE, RED, figure_of, finish, literal, new_axes
from cutline.present.layouts.curves import CURVE_CHARTS, Curve
from cutline.present.layouts.timeline import plot_windows
from cutline.present.numbers import count, title
from cutline.results.calibration import calibrate, require_probability
from cutline.results.model import Model
from cutline.results.point import Point, choose
from cutline.results.table import decision_curve
from cutline.results.time.judging import over_time

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

OVERVIEW = ("scores", "roc", "pr", "metrics")
MOST_GROUPS = 25


def plot(model: Model, chart: str | None, ax: Axes | None, point: Point | None, band: bool = False) -> Figure:
    if chart == "time":
        return plot_windows(over_time(point or choose(model, Choice())), None, ax)
    model.require_labels("A chart")
    if chart is not None and chart not in (charts := CURVE_CHARTS | CHARTS):
        raise InputError("bad_option", f"There is no chart {chart!r:.60}. The charts are {', '.join(charts)}, time.")
    names = [chart] if chart else OVERVIEW if ax is None else ["roc"]
    if max(map(abs, model.score_range)) > 1e300 and not set(CURVE_CHARTS).issuperset(names):
        raise InputError(
            "too_large", "Matplotlib cannot draw an axis of scores past 1e300. Ask for the chart 'roc' or 'pr'."
        )
    if band and not {"roc", "det"} & set(names):
        raise InputError("bad_option", "`band` is for the charts 'roc' and 'det'.")
    for name, axes in zip(names, new_axes(math.isqrt(len(names))) if ax is None else [ax], strict=True):
        if name in CURVE_CHARTS:
            CURVE_CHARTS[name](axes, [Curve(model.origin.score, model, point)], band)
        else:
            CHARTS[name](axes, model, point)
    return figure_of(axes)


def _mark(ax: Axes, point: Point | None, x: str, y: str) -> None:
    if point is not None:
        label = f"Threshold {point.threshold_text}"
        ax.plot(point.metric(x), point.metric(y), "o", color=RED, markeredgecolor="white", markersize=8, label=label)


def _along_scores(ax: Axes, model: Model, point: Point | None, y: str) -> None:
    if point is not None and math.isfinite(point.threshold):
        ax.axvline(point.threshold, color=RED, linewidth=1.2, label=f"Threshold {point.threshold_text}")
    finish(ax, literal(model.origin.score or "Score"), y)


def _stairs(ax: Axes, thresholds: Any, values: Any, **style: Any) -> None:
    """A value holds from its own threshold back to the more lenient one before it."""
    ax.plot(thresholds[:-1].astype(float), values[:-1], drawstyle="steps-pre", **style)


def _scores(ax: Axes, model: Model, point: Point | None) -> None:
    low, high = model.score_range
    if isinstance(low, int) and high - low <= 60 and abs(low) < 2**50:
        edges = np.arange(low - 0.5, high + 1)
    else:
        margin = 0.0 if float(high) > float(low) else max(0.5, abs(low) * 1e-9)
        edges = np.linspace(float(low) - margin, float(high) + margin, int(np.clip(math.sqrt(model.rows), 10, 60)) + 1)
    direction = -1 if model.axis.lower_is_positive else 1
    sweep = model.sweep([-direction * math.inf, *edges[1:-1][::direction].tolist(), direction * math.inf])
    classes = (
        (sweep.fp, model.origin.negative, "Negative", BLUE),
        (sweep.tp, model.origin.positive, "Positive", ORANGE),
    )
    for flagged, name, kind, colour in classes:
        if flagged[0]:
            shares = -np.diff(flagged)[::direction] / flagged[0]
            label = kind if name is None else f"{kind} ({literal(name)})"
            ax.stairs(shares, edges, fill=True, color=colour, alpha=0.3)
            ax.stairs(shares, edges, color=colour, linestyle="-" if kind == "Positive" else "--", label=label)
    ax.margins(y=0.3)
    _along_scores(ax, model, point, "Share of the class")


def _metrics(ax: Axes, model: Model, point: Point | None) -> None:
    sweep = model.outline()
    for name, colour, line in (("precision", BLUE, "-"), ("recall", ORANGE, "--"), ("f1", GREEN, "-.")):
        _stairs(ax, sweep.thresholds, sweep.metric(name), color=colour, linestyle=line, label=title(name))
    ax.set_ylim(-0.02, 1.02)
    _along_scores(ax, model, point, "Value at that threshold")


def _cost(ax: Axes, model: Model, point: Point | None) -> None:
    if point is None or point.choice.cost is None:
        raise InputError(
            "option_needed",
            "A cost curve needs costs. Draw it from the point: ev.best(cutline.Cost(...)).plot('cost').",
        )
    sweep = model.outline()
    costs = sweep.cost(point.choice.cost)
    _stairs(ax, sweep.thresholds, costs, label="Cost")
    ax.axhline(costs[-1], label="Flag nothing", **GUIDE)
    ax.set_ylim(top=costs.max() + 0.3 * np.ptp(costs) + 1e-12)  # room for the legend
    _along_scores(ax, model, point, "Cost a day" if model.population.volume else "Cost a case")


def _gain(ax: Axes, model: Model, point: Point | None) -> None:
    sweep = model.outline()
    ax.plot(sweep.metric("flag_rate"), sweep.metric("recall"), label=literal(model.origin.score or "Model"))
    ax.plot([0, 1], [0, 1], **GUIDE)
    _mark(ax, point, "flag_rate", "recall")
    finish(ax, "Flag rate", "Gain (recall)", "lower right", square=True)


def _calibration(ax: Axes, model: Model, _point: Point | None) -> None:
    fit = calibrate(model, 10)
    scores, rates, lows, highs = np.array([(b.mean_score, b.positive_rate, b.low, b.high) for b in fit.bins]).T
    label = f"Slope {fit.slope:.2f}, intercept {fit.intercept:.2f}"
    ax.errorbar(scores, rates, np.abs([rates - lows, highs - rates]), fmt="o-", markersize=4, elinewidth=1, label=label)
    ax.plot([0, 1], [0, 1], **GUIDE)
    finish(ax, "Mean score", "Share positive, with 95% interval", "upper left", square=True)


def _decision(ax: Axes, model: Model, _point: Point | None) -> None:
    require_probability(model, "A decision curve")
    curve = {name: [row[name] for row in rows] for rows in [decision_curve(model)] for name in rows[0]}
    ax.plot(curve["threshold"], curve["net_benefit"], label=literal(model.origin.score or "Model"))
    ax.plot(curve["threshold"], curve["flag_all"], label="Flag all", **GUIDE)
    ax.axhline(0, color="black", linewidth=0.8, label="Flag none")
    ax.set(xlim=(0, 1), ylim=(-0.2 * model.base_rate - 1e-9, 1.1 * model.base_rate + 1e-9))
    finish(ax, "Risk threshold", "Net benefit")


def _groups(ax: Axes, model: Model, point: Point | None) -> None:
    point = point or choose(model, Choice())
    groups = point.by_group()
    name, shown = groups.metric_name, slice(MOST_GROUPS)
    values, (lows, highs, _) = groups.metric(name)[shown], groups.interval(name)
    places = -np.arange(len(values))
    ax.hlines(places, lows[shown], highs[shown], color=BLUE, linewidth=1)
    ax.plot(values, places, "o", color=BLUE)
    ax.set_yticks(places, [literal(group) for group in groups.names[shown]])
    ax.axvline(point.metric(name), label=f"All {count(model.rows)} rows", **GUIDE)
    ax.margins(y=0.5 / len(values) + 0.05)
    finish(
        ax, f"{title(name)} at {point.threshold_text}, with 95% interval", literal(model.origin.schema.by or "Group")
    )


CHARTS: dict[str, Callable[[Axes, Model, Point | None], None]] = {
    "scores": _scores,
    "metrics": _metrics,
    "cost": _cost,
    "gain": _gain,
    "calibration": _calibration,
    "decision": _decision,
    "groups": _groups,
}
