"""What the page needs before it can ask for anything, and the form in which it gets every answer."""

import json
from collections.abc import Mapping
from typing import Any

import msgspec

from cutline.data.schema import SCHEMA_OPTIONS
from cutline.engine.metrics import AMOUNTS, METRICS, Metric
from cutline.page.protocol import Query, Simulation, Start
from cutline.page.views.rows import ROWS_DOWNLOADED
from cutline.plain import strict

# These are best where everything or nothing is flagged, or rank thresholds just as another metric does.
NO_GOALS = ("fnr", "fpr", "flag_rate", "alerts_per_day", "lift")


def _described(metrics: Mapping[str, Metric]) -> list[Any]:
    return [
        {field: getattr(metric, field) for field in ("name", "title", "meaning", "formula", "undefined")}
        | {"is_share": bool(metric.proportion) and metric.high == 1, "can_be_goal": name not in NO_GOALS}
        | {"wants_floor": bool(metric.higher_is_better)}
        for name, metric in metrics.items()
    ]


def start_view(query: Query, upload_limit: int = 0) -> Start:
    controls: list[Any] = [
        {field: getattr(option, field) for field in ("name", "kind", "title", "help", "names_a_column", "can_be_false")}
        for option in SCHEMA_OPTIONS.values()
        if upload_limit and option.section == "Data"
    ]
    return {
        "query": query,
        "simulation": Simulation(),
        "metrics": _described(METRICS),
        "amounts": _described(AMOUNTS),
        "controls": controls,
        "upload_limit": upload_limit,
        "download_limit": ROWS_DOWNLOADED,
    }


def encode(view: Any) -> str:
    plain = msgspec.to_builtins(view, enc_hook=lambda value: str(value) if isinstance(value, str) else value.item())
    dump = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode
    try:
        return dump(plain)
    except ValueError:  # looking at every value is slow, and most views hold no NaN or infinity
        return dump(strict(plain))
