"""Numbers as people read them."""

import math
from collections.abc import Mapping
from typing import Any

from cutline.engine.metrics import find_metric

DASH = "–"
AREA_TITLES = {"auc": "AUC", "average_precision": "Average precision"}
MONEY_TITLES = {"cost": "Cost", "savings": "Savings", "amount_caught": "Amount caught"}


def title(name: str) -> str:
    return AREA_TITLES.get(name) or MONEY_TITLES.get(name) or find_metric(name).title


def in_a_sentence(name: str) -> str:
    """A title in lower case, unless it starts with a name or a symbol."""
    text = title(name)
    keep = name in ("auc", "mcc", "kappa", "youden") or text[1].isdigit()
    return text if keep else text[0].lower() + text[1:]


def percent(value: float) -> str:
    """A tenth of a percent, or finer where that would show a rare event as 0% or a near miss as 100%."""
    if not math.isfinite(value):
        return plain(value)
    margin = min(abs(value), abs(1 - value))
    decimals = 1 if margin >= 0.01 or margin < 1e-12 else 1 - math.floor(math.log10(100 * margin))
    return f"{100 * value:.{decimals}f}%"


def plain(value: float, decimals: int = 3) -> str:
    if math.isnan(value):
        return DASH
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if 0 < abs(value) < 10**-decimals or abs(value) >= 1e15:
        return f"{value:.2g}"
    return f"{value:,.{decimals if abs(value) < 100 else 1 if abs(value) < 1000 else 0}f}"


def count(value: float) -> str:
    """Rows as whole numbers, and sums of weights with a few digits."""
    return f"{value:,}" if isinstance(value, int) else plain(value, 3 if 0 < abs(value) < 1 else 1).removesuffix(".0")


def figure(name: str, value: float | None) -> str:
    """A metric's value in its usual form."""
    if value is None:
        return DASH
    if name in ("cost", "savings"):
        return plain(value, 2 if abs(value) >= 1 else 4)
    if name in AREA_TITLES:
        return f"{value:.6f}" if 0.9995 <= value < 1 else plain(value)
    if name == "amount_caught":
        return percent(value)
    metric = find_metric(name)
    return count(value) if metric.per_day else percent(value) if metric.proportion else plain(value)


def span(name: str, interval: Mapping[str, Any]) -> str:
    return (
        DASH if math.isnan(interval["low"]) else f"{figure(name, interval['low'])} to {figure(name, interval['high'])}"
    )


def score(value: float | None) -> str:
    """A score for reading, not for deploying."""
    return DASH if value is None or value != value else str(value) if isinstance(value, int) else f"{value + 0.0:.4g}"


def score_span(low: float, high: float) -> str:
    """Two scores, with enough digits to tell them apart."""
    if isinstance(low, int) or low == high or score(low) != score(high) or low != low:
        return f"{score(low)} to {score(high)}"
    digits = next(n for n in range(5, 18) if f"{low:.{n}g}" != f"{high:.{n}g}")
    return f"{low:.{digits}g} to {high:.{digits}g}"
