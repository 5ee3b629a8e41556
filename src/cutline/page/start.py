"""What the page needs before it can ask for anything, and the form in which it gets every answer."""

import json
from dataclasses import asdict
from typing import Any

from cutline.engine.metrics import METRICS
from cutline.page.query import Simulation
from cutline.page.rows import ROWS_DOWNLOADED
from cutline.plain import strict

# These are best where everything or nothing is flagged, or rank thresholds just as another metric does.
NO_GOALS = ("fnr", "fpr", "flag_rate", "alerts_per_day", "lift")


def start_view(query: dict[str, Any], upload_limit: int = 0) -> dict[str, Any]:
    metrics = [
        {field: getattr(metric, field) for field in ("name", "title", "meaning", "formula", "undefined")}
        | {"is_share": bool(metric.proportion) and not metric.per_day, "can_be_goal": name not in NO_GOALS}
        | {"wants_floor": bool(metric.higher_is_better)}
        for name, metric in METRICS.items()
    ]
    limits = {"upload_limit": upload_limit, "download_limit": ROWS_DOWNLOADED}
    return {"query": query, "simulation": asdict(Simulation()), "metrics": metrics, **limits}


def encode(view: Any) -> str:
    dump = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode
    try:
        return dump(view)
    except ValueError:  # looking at every value is slow, and most views hold no NaN or infinity
        return dump(strict(view))
