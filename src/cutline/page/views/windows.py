"""One threshold, window by window."""

import math

from cutline.engine.metrics import find_metric
from cutline.inference.choosing.verdicts import ALPHA
from cutline.page.protocol import Maybe, Series, WindowsView
from cutline.page.views.point import Shown
from cutline.present.windows import about_windows, metric_names, metric_title
from cutline.results.rules.band import Band
from cutline.results.time.judging import over_time
from cutline.results.time.timeline import Timeline, Window

MOST_DRAWN = 400


def windows_view(shown: Shown, every: str | None = None) -> WindowsView:
    """The two cuts of a band share the chance of a false alarm. The one that clears is drawn where it has a limit."""
    points = list(shown.rule.sides.items()) if isinstance(shown.rule, Band) else [(None, shown.point)]
    timelines = [over_time(point, None, every, alpha=ALPHA / len(points)) for _, point in points]
    sections, series = [], []
    for (side, _), timeline in zip(points, timelines, strict=True):
        told = timeline.to_dict()
        told["time"]["part"] = side
        sections.append(about_windows(told))
        limited = {line.metric for line in timeline.lines}
        series += [_series(timeline, name, side) for name in metric_names(told) if side != "clear" or name in limited]
    drawn = timelines[0][-MOST_DRAWN:]
    edges = [edge.replace(tzinfo=None).isoformat() for edge in (*(window.start for window in drawn), drawn[-1].end)]
    return {"every": timelines[0].every, "edges": edges, "sections": sections, "series": series}


def _series(timeline: Timeline, name: str, side: str | None) -> Series:
    """Of very many windows, the latest are drawn."""
    metric = find_metric("alerts_per_day" if name == "alerts" else name)
    drawn = timeline[-MOST_DRAWN:]
    latest = f", in the last {MOST_DRAWN} windows" * (len(timeline) > MOST_DRAWN)
    return {
        "name": name,
        "title": metric_title(name) + f", to {side}" * bool(side) + latest,
        "is_share": name == "amount_caught" or (bool(metric.proportion) and not (metric.per_day or metric.is_count)),
        "limits": [line.value for line in timeline.lines if line.metric == name],
        "windows": [_estimate(window, name) for window in drawn],
        "broken": [at for at, window in enumerate(drawn) if _is_broken(window, name)],
        "late": [at for at, window in enumerate(drawn) if window.is_late],
    }


def _is_broken(window: Window, name: str) -> bool:
    return any(verdict.metric == name and verdict.status == "broken" for verdict in window.constraints)


def _estimate(window: Window, name: str) -> tuple[Maybe, Maybe, Maybe]:
    """These are only drawn, so four digits will do, and they keep a report small."""
    figures = window.metrics[name], window.intervals[name].low, window.intervals[name].high
    is_drawn = window.rows and math.isfinite(figures[0])
    value, low, high = (float(f"{each:.4g}") if is_drawn and math.isfinite(each) else None for each in figures)
    return value, low, high
