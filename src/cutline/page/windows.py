"""One threshold, window by window."""

import math

from cutline.engine.metrics import find_metric
from cutline.inference.choosing.verdicts import ALPHA
from cutline.page.point import Shown
from cutline.page.protocol import Series, Span, Windows
from cutline.present.windows import about_windows, metric_names, metric_title
from cutline.results.rules.band import Band
from cutline.results.time.judging import over_time
from cutline.results.time.timeline import Timeline, Window

MOST_DRAWN = 400


def windows_view(shown: Shown, every: str | None = None) -> Windows:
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
    return {"every": timelines[0].every, "sections": sections, "series": series}


def _series(timeline: Timeline, name: str, side: str | None) -> Series:
    """Of very many windows, the latest are drawn."""
    metric = find_metric("alerts_per_day" if name == "alerts" else name)
    latest = f", in the last {MOST_DRAWN} windows" * (len(timeline) > MOST_DRAWN)
    return {
        "name": name,
        "title": metric_title(name) + f", to {side}" * bool(side) + latest,
        "is_share": bool(metric.proportion) and not metric.per_day,
        "limits": [line.value for line in timeline.lines if line.metric == name],
        "windows": [_span(window, name) for window in timeline[-MOST_DRAWN:]],
    }


def _span(window: Window, name: str) -> Span:
    value, ends = window.metrics[name], window.intervals[name]
    is_broken = any(verdict.metric == name and verdict.status == "broken" for verdict in window.constraints)
    is_drawn = window.rows and math.isfinite(value)
    return {
        "start": window.start.replace(tzinfo=None).isoformat(),
        "end": window.end.replace(tzinfo=None).isoformat(),
        "value": value if is_drawn else None,
        "low": ends.low if is_drawn else None,
        "high": ends.high if is_drawn and math.isfinite(ends.high) else None,
        "state": "broken" if is_broken else "late" if window.is_late else "plain",
    }
