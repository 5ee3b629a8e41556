"""What opens on request: groups, other models, and the score as a probability."""

from collections.abc import Sequence
from typing import Any

from cutline.api.evaluation import Evaluation
from cutline.engine.metrics import CELLS, METRICS
from cutline.errors import InputError
from cutline.page.scene import area, model_names
from cutline.page.words import respell
from cutline.present.numbers import in_a_sentence, percent, plain
from cutline.results.calibration import not_a_probability
from cutline.results.comparison import compare
from cutline.results.point import OperatingPoint

MOST_GROUPS = 50
LONGEST_NAME = 200
CALIBRATION_TITLES = {
    "brier": "Brier score",
    "log_loss": "Log loss",
    "ece": "Calibration error (ECE)",
    "slope": "Slope (1 is ideal)",
    "intercept": "Intercept (0 is ideal)",
}


def facts(texts: dict[str, str | None]) -> list[dict[str, str]]:
    return [{"label": label, "text": text} for label, text in texts.items() if text]


def groups_view(point: OperatingPoint, text: str) -> dict[str, Any]:
    found = point.by_group().to_dict()
    rows = [
        {
            "name": str(group["name"])[:LONGEST_NAME],
            "rows": group["rows"],
            "counts": {cell: group[cell] for cell in CELLS},
            "rates": {
                name: {"value": group[name], **ends} for name, ends in group["intervals"].items() if name in METRICS
            },
        }
        for group in found["groups"][:MOST_GROUPS]
    ]
    return {
        "threshold": text,
        "ranked_by": in_a_sentence(found["worst_by"]),
        "total": len(found["groups"]),
        "rows": rows,
    }


def models_view(point: OperatingPoint, models: Sequence[Evaluation], match: str) -> dict[str, Any]:
    rows = []
    for name, ev in zip(model_names(models), models, strict=True):
        is_shown = ev is point.evaluation
        rows.append(
            {"name": name, "auc": area(ev, "auc"), "average_precision": area(ev, "average_precision")}
            | {"difference": "" if is_shown else _difference(ev, point.evaluation)}
            | {"match": _outcome(point) if is_shown else _swap(ev, point, match)}
        )
    return {"rows": rows}


def diagnostics_view(ev: Evaluation) -> dict[str, Any]:
    ranking = facts({"KS statistic": plain(ev.ks), "Partial AUC (FPR up to 10%)": plain(ev.partial_auc(0.1))})
    if reason := not_a_probability(ev.sample):
        return {"ranking": ranking, "reason": respell(reason), "calibration": [], "reliability": [], "benefit": []}
    found = ev.calibration()
    return {
        "ranking": ranking,
        "reason": None,
        "calibration": facts({title: plain(getattr(found, name)) for name, title in CALIBRATION_TITLES.items()}),
        "reliability": [
            {"score": b.mean_score, "rate": b.positive_rate, "low": b.low, "high": b.high} for b in found.bins
        ],
        "benefit": [
            {"risk": risk, "model": model, "all": every} for risk, model, every, _ in ev.decision_curve().rows()
        ],
    }


def _difference(ev: Evaluation, shown: Evaluation) -> str:
    try:
        found = compare(ev, shown, paired=True)
    except InputError as error:
        return respell(error.message)
    ends = f"{plain(found.interval.low)} to {plain(found.interval.high)}"
    chance = "p < 0.001" if found.p_value < 0.001 else f"p = {plain(found.p_value)}"
    return f"{plain(found.auc_difference)} ({ends}); DeLong's paired test, {chance}"


def _outcome(point: OperatingPoint) -> str:
    return f"At {point.threshold_text}: precision {percent(point.precision)}, recall {percent(point.recall)}."


def _swap(ev: Evaluation, old: OperatingPoint, match: str) -> str:
    said = ""
    try:
        new = ev.match(old, match)
        said = _outcome(new)
        swaps = compare(new, old).swaps
    except InputError as error:
        return f"{said} {respell(error.message)}"
    return (
        f"{said} Newly flagged: {swaps.positives_only_first:,} positive, {swaps.negatives_only_first:,} negative. "
        f"No longer flagged: {swaps.positives_only_second:,} positive, {swaps.negatives_only_second:,} negative."
    )
