"""A figure of each metric over time, with its limits."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from cutline.engine.metrics import find_metric
from cutline.present.layouts.canvas import BLUE, GREY, RED, figure_of, new_axes
from cutline.present.windows import metric_names, metric_title
from cutline.results.time.timeline import Timeline

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_MARKS = 100


def plot_windows(timeline: Timeline, metric: str | None, ax: Axes | None) -> Figure:
    """Given axes and no `metric`, it draws the first that is judged."""
    names = [metric if metric == "alerts" else find_metric(metric).name] if metric else metric_names(timeline.to_dict())
    if ax is None:
        (sheet := figure_of(new_axes()[0])).clear()
        sheet.set_size_inches(7.5, 0.8 + 1.9 * len(names))
        rows = list(sheet.subplots(len(names), sharex=True, squeeze=False).flat)
    for name, axes in zip(names, rows if ax is None else [ax], strict=False):
        _draw(axes, timeline, name)
    axes.set_xlabel(f"Every {timeline.every}, {timeline.time_zone or 'in the times as written'}")
    return figure_of(axes)


def _draw(ax: Axes, timeline: Timeline, name: str) -> None:
    import matplotlib.dates

    dates: Any = matplotlib.dates
    edges = dates.date2num([*(w.start.replace(tzinfo=None) for w in timeline), timeline[-1].end.replace(tzinfo=None)])
    middles, (low, high, _) = (edges[:-1] + edges[1:]) / 2, timeline.interval(name)
    values = np.where([window.rows > 0 for window in timeline], timeline.metric(name), math.nan)
    low, high = (np.where(np.isnan(values), math.nan, end) for end in (low, high))
    band: dict[str, Any] = {"color": BLUE, "alpha": 0.2, "linewidth": 0, "label": "95% interval"}
    ax.fill_between(edges.repeat(2)[1:-1], low.repeat(2), high.repeat(2), **band)
    ax.plot(middles, values, "o-" if len(timeline) <= MOST_MARKS else "-", color=BLUE, markersize=3, linewidth=1.2)
    for line in (line for line in timeline.lines if line.metric == name):
        label = "Recorded" if line.kind == "recorded" else "Limit"
        ax.axhline(line.value, color="black", linewidth=0.9, linestyle="--", label=label)
    broken = np.array([any(v.metric == name and v.status == "broken" for v in w.constraints) for w in timeline])
    late = np.array([window.is_late for window in timeline])
    for chosen, colour, label in ((broken, RED, "Broken"), (late & ~broken, GREY, "Awaits labels")):
        if chosen.any():
            spans = list(zip(edges[:-1][chosen], np.diff(edges)[chosen], strict=True))
            ax.broken_barh(
                spans, (0, 1), transform=ax.get_xaxis_transform(), color=colour, alpha=0.15, lw=0, label=label
            )
    if broken.any():
        ax.plot(middles[broken], values[broken], "X", color=RED, markersize=7)
    ax.xaxis.set_major_locator(locator := dates.AutoDateLocator(minticks=3, maxticks=8))
    ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
    ax.set(ylabel=metric_title(name), xlim=(edges[0], edges[-1]))
    ax.spines[["top", "right"]].set_visible(False)
    entries = dict(zip(*ax.get_legend_handles_labels()[::-1], strict=True))
    ax.legend(entries.values(), entries, frameon=False, fontsize="small", ncols=4, loc=(0, 1.01))
