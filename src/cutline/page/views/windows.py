"""One threshold or several, window by window."""

import math
from collections.abc import Sequence
from dataclasses import replace

from cutline.engine.metrics import find_metric
from cutline.inference.choosing.verdicts import ALPHA
from cutline.page.protocol import Maybe, Series, WindowsView
from cutline.page.views.point import Shown
from cutline.present.windows import MOST_TABLES, Told, about_parts, metric_names, metric_title
from cutline.results.rules.band import Band
from cutline.results.time.judging import over_time, rule_over_time

MOST_DRAWN = 400


def windows_view(shown: Shown, every: str | None = None) -> WindowsView:
    if isinstance(shown.rule, Band):
        return parts_in_time([timeline.to_dict() for timeline in rule_over_time(shown.rule, every)])
    timeline = over_time(shown.point, None, every, alpha=ALPHA / (len(shown.rule.points) if shown.rule else 1))
    return parts_in_time([replace(timeline, part=str(shown.part) if shown.rule else None).to_dict()])


def parts_in_time(parts: Sequence[Told]) -> WindowsView:
    """Of many, only the first is drawn. A band's cut that clears is drawn where it has a limit."""
    series = [
        _series(told, name)
        for told in (parts if len(parts) <= MOST_TABLES else parts[:1])
        for name in metric_names(told)
        if not told["time"]["clears"] or any(line["metric"] == name for line in told["time"]["lines"])
    ]
    drawn = parts[0]["windows"][-MOST_DRAWN:]
    edges = [edge[:19] for edge in (*(window["start"] for window in drawn), drawn[-1]["end"])]  # on their own clock
    return {"every": parts[0]["time"]["every"], "edges": edges, "sections": about_parts(parts), "series": series}


def _series(told: Told, name: str) -> Series:
    """Of very many windows, the latest are drawn."""
    metric, time = find_metric("alerts_per_day" if name == "alerts" else name), told["time"]
    drawn = told["windows"][-MOST_DRAWN:]
    latest = f", in the last {MOST_DRAWN} windows" * (len(told["windows"]) > MOST_DRAWN)
    return {
        "name": name,
        "title": metric_title(name, time["clears"]) + f', for "{time["part"]}"' * (time["part"] is not None) + latest,
        "is_share": name == "amount_caught" or (bool(metric.proportion) and not (metric.per_day or metric.is_count)),
        "limits": [line["value"] for line in time["lines"] if line["metric"] == name],
        "windows": [_estimate(window, name) for window in drawn],
        "broken": [at for at, window in enumerate(drawn) if _is_broken(window, name)],
        "late": [at for at, window in enumerate(drawn) if window["is_late"]],
    }


def _is_broken(window: Told, name: str) -> bool:
    return any(verdict["metric"] == name and verdict["status"] == "broken" for verdict in window["constraints"])


def _estimate(window: Told, name: str) -> tuple[Maybe, Maybe, Maybe]:
    """These are only drawn, so four digits will do, and they keep a report small."""
    figures = window[name], window["intervals"][name]["low"], window["intervals"][name]["high"]
    is_drawn = window["rows"] and math.isfinite(figures[0])
    value, low, high = (float(f"{each:.4g}") if is_drawn and math.isfinite(each) else None for each in figures)
    return value, low, high
