"""The charts that can hold several models: ROC, precision and recall, and DET."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cutline.engine.axis import Array
from cutline.errors import InputError
from cutline.inference.intervals.roc_band import roc_band
from cutline.present.layouts.canvas import (
    BLUE,
    GREEN,
    GUIDE,
    ORANGE,
    PINK,
    RED,
    SKY,
    figure_of,
    finish,
    literal,
    new_axes,
)
from cutline.present.numbers import figure, span
from cutline.results.model import Model
from cutline.results.point import Point
from cutline.results.table import equal_error_rate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Dashes and shapes survive a print in grey. Their numbers share no factor, so no two curves look alike.
COLOURS = (BLUE, ORANGE, GREEN, PINK, "black", SKY, RED)
DASHES = ("-", "--", "-.", ":")
SHAPES = "os^Dv"
CURVE = "cutline-curve"
DET_TICKS = (1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95)
BAND_RATES = np.union1d(np.linspace(0, 1, 401), np.geomspace(1e-7, 0.05, 200))


class Curve(NamedTuple):
    name: str | None
    model: Model
    point: Point | None = None


def plot_curves(curves: Sequence[Curve], chart: str, ax: Axes | None, band: bool) -> Figure:
    if chart not in CURVE_CHARTS:
        raise InputError(
            "bad_option", f"Several models can share the charts {', '.join(CURVE_CHARTS)}, not {chart!r:.60}."
        )
    if band and chart == "pr":
        raise InputError("bad_option", "`band` is for the charts 'roc' and 'det'.")
    for curve in curves:
        curve.model.require_labels("A chart")
    axes = new_axes(zoom=1.25 if len(curves) > 1 else 1)[0] if ax is None else ax
    CURVE_CHARTS[chart](axes, curves, band)
    return figure_of(axes)


def _draw(ax: Axes, curves: Sequence[Curve], x: str, y: str, label: Callable[[Model], str], band: bool) -> None:
    """Curves that are on the axes already count too, so that calls with one `ax` add up to a legible figure."""
    earlier = sum(line.get_gid() == CURVE for line in ax.lines)
    is_alone = not earlier and len(curves) == 1
    for index, (name, model, point) in enumerate(curves, earlier):
        colour, dash, shape = (styles[index % len(styles)] for styles in (COLOURS, DASHES, SHAPES))
        sweep, style = model.outline(), {"color": colour, "linestyle": dash, "gid": CURVE}
        xs, ys = sweep.metric(x), sweep.metric(y)
        if y == "precision":
            ys[-1], style["drawstyle"] = ys[-2], "steps-post"  # the first step reaches back to a recall of zero
        text = f"{literal(name)}: {label(model)}" if name else label(model)
        marks: dict[str, Any] = {"marker": shape, "markevery": [], "markeredgecolor": "white", "markersize": 8}
        if point is not None and not is_alone:  # the legend shows the point's shape on the curve's own line
            text, style = f"{text}, at {point.threshold_text}", style | marks
        ax.plot(xs, ys, label=text, **style)  # type: ignore[arg-type]
        if band:
            low, high = roc_band(sweep, BAND_RATES, 0.95)
            edges = (low, high) if y == "recall" else (1 - high, 1 - low)
            shade = "95% pointwise band" if index == len(curves) - 1 else None
            ax.fill_between(BAND_RATES, *edges, color=colour, alpha=0.15, linewidth=0, label=shade)
        if point is not None:
            dot = f"Threshold {point.threshold_text}" if is_alone else None
            marks |= {"markevery": None, "color": RED if is_alone else colour, "linestyle": "", "zorder": 3}
            ax.plot(point.metric(x), point.metric(y), label=dot, **marks)


def _area(name: str, short: str) -> Callable[[Model], str]:
    return lambda m: f"{short} {figure(name, getattr(m.areas, name))} ({span(name, m.interval(name).to_dict())})"


def _roc(ax: Axes, curves: Sequence[Curve], band: bool) -> None:
    _draw(ax, curves, "fpr", "recall", _area("auc", "AUC"), band)
    ax.plot([0, 1], [0, 1], **GUIDE)
    finish(ax, "False positive rate (1 − specificity)", "Recall (sensitivity)", "lower right", square=True)


def _pr(ax: Axes, curves: Sequence[Curve], _band: bool) -> None:
    _draw(ax, curves, "recall", "precision", _area("average_precision", "AP"), band=False)
    for base_rate in {curve.model.base_rate for curve in curves}:
        ax.axhline(base_rate, **GUIDE)
    finish(ax, "Recall", "Precision", square=True)


def _det(ax: Axes, curves: Sequence[Curve], band: bool) -> None:
    """On these axes, scores that are normal in each class give a straight line. A rate of 0 lies off the chart."""
    limits = [ax.get_xlim()[0], ax.get_ylim()[0]] if any(line.get_gid() == CURVE for line in ax.lines) else [0.01] * 2
    ax.set_xscale("function", functions=(_deviates, _rates))
    ax.set_yscale("function", functions=(_deviates, _rates))
    _draw(ax, curves, "fpr", "fnr", lambda model: f"EER {figure('eer', equal_error_rate(model))}", band)
    ax.plot([1e-7, 0.5], [1e-7, 0.5], **GUIDE)
    for axis, least, rows in zip((ax.xaxis, ax.yaxis), limits, ("negatives", "positives"), strict=True):
        low = max(min(least, 0.8 / max(1, *(getattr(curve.model, rows) for curve in curves))), 8e-7)
        ticks = [tick for tick in DET_TICKS if tick >= low]
        axis.set_ticks(ticks, [f"{100 * tick:.4f}".rstrip("0").rstrip(".") for tick in ticks], fontsize="small")
        (ax.set_xlim if axis is ax.xaxis else ax.set_ylim)(low, 0.96)
    ax.grid(linewidth=0.4, alpha=0.5)
    finish(ax, "False positive rate (%)", "False negative rate (%)", "upper right")


def _deviates(rates: Array) -> Array:
    return np.vectorize(NormalDist().inv_cdf, otypes=[float])(np.clip(np.nan_to_num(rates), 1e-15, 1 - 1e-15))


def _rates(deviates: Array) -> Array:
    return np.vectorize(NormalDist().cdf, otypes=[float])(deviates)


CURVE_CHARTS: dict[str, Callable[[Axes, Sequence[Curve], bool], None]] = {"roc": _roc, "pr": _pr, "det": _det}
