"""Numbers as people read them. The page writes them alike, and `tests/present/numbers.json` holds both to that."""

import math
from collections.abc import Mapping
from typing import Any

from cutline.engine.metrics import CLINICAL_TITLES, TOLERANCE, find_metric

DASH = "–"
NEARLY = 1e-6  # closer to the whole than this, the nines say nothing to a reader
MOST_FINER = 6
AREA_TITLES = {"auc": "AUC", "average_precision": "Average precision"}


def title(name: str) -> str:
    return AREA_TITLES.get(name) or CLINICAL_TITLES.get(name) or find_metric(name).title


def in_a_sentence(name: str) -> str:
    """A title in lower case, unless it starts with a name or a symbol."""
    text = title(name)
    keep = name in ("auc", "mcc", "kappa", "youden") or text[1].isdigit()
    return text if keep else text[0].lower() + text[1:]


def percent(value: float, finer: int = 0) -> str:
    """A tenth of a percent, or finer where that would show a rare event as 0% or a near miss as 100%."""
    if not math.isfinite(value):
        return plain(value)
    gap = min(abs(value), abs(1 - value))
    if gap >= 0.01 or gap < TOLERANCE:
        return f"{100 * value:z,.{1 + finer}f}%"
    if 1 - NEARLY < value < 1 and not finer:
        return ">99.9999%"
    return f"{100 * value:.{_decimals_for(100 * gap) + finer}f}%"


def plain(value: float, decimals: int = 3, finer: int = 0) -> str:
    if math.isnan(value):
        return DASH
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if 0 < abs(value) < 10**-decimals or abs(value) >= 1e15:
        return f"{value:.{2 + finer}g}"
    return f"{value:z,.{finer + (decimals if abs(value) < 100 else 1 if abs(value) < 1000 else 0)}f}"


def count(value: float, finer: int = 0) -> str:
    """Rows as whole numbers, and sums of weights with a few digits."""
    if isinstance(value, int):
        return f"{value:,}"
    return plain(value, 3 if 0 < abs(value) < 1 else 1, finer).removesuffix(".0")


def figure(name: str, value: float | None, finer: int = 0) -> str:
    """A metric's value in its usual form, or with `finer` more digits."""
    if value is None:
        return DASH
    if name in ("cost", "savings"):
        return plain(value, 2 if abs(value) >= 1 else 4, finer)
    if name in AREA_TITLES:
        return _decimal(value, finer)
    if name == "amount_caught":
        return percent(value, finer)
    metric = find_metric(name)
    is_share = metric.proportion or name == "eer"
    return (count if metric.per_day or metric.is_count else percent if is_share else _decimal)(value, finer)


def digits_apart(name: str, first: float, second: float) -> int:
    """The fewest more digits with which two values of a metric read differently."""
    return next((n for n in range(MOST_FINER + 1) if figure(name, first, n) != figure(name, second, n)), 0)


def span(name: str, interval: Mapping[str, Any], finer: int = 0) -> str:
    """With enough digits to tell the ends apart, however many rows there are."""
    low, high = interval["low"], interval["high"]
    finer = max(finer, digits_apart(name, low, high))
    return DASH if math.isnan(low) else f"{figure(name, low, finer)} to {figure(name, high, finer)}"


def p_value(value: float) -> str:
    return "p < 0.0001" if value < 1e-4 else f"p = {plain(value, 4 if value < 0.1 else 2)}"


def score(value: float | None) -> str:
    """A score for reading, not for deploying."""
    return DASH if value is None or value != value else str(value) if isinstance(value, int) else f"{value + 0.0:.4g}"


def score_span(low: float, high: float) -> str:
    """Two scores, with enough digits to tell them apart."""
    if isinstance(low, int) or low == high or score(low) != score(high) or low != low:
        return f"{score(low)} to {score(high)}"
    digits = next(n for n in range(5, 18) if f"{low:.{n}g}" != f"{high:.{n}g}")
    return f"{low:.{digits}g} to {high:.{digits}g}"


def _decimal(value: float, finer: int) -> str:
    """A metric that is no share. Only a perfect one reads 1.000."""
    if not TOLERANCE <= 1 - value < 0.001:
        return plain(0 if abs(value) < TOLERANCE else value, 3, finer)
    return ">0.999999" if value > 1 - NEARLY and not finer else f"{value:.{_decimals_for(1 - value) + finer}f}"


def _decimals_for(gap: float) -> int:
    """The decimals that show two digits of a small gap."""
    return 1 - math.floor(math.log10(gap))
