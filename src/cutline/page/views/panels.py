"""What opens on request: groups, other models, and the score as a probability."""

from typing import get_args

from cutline.engine.metrics import METRICS
from cutline.errors import InputError
from cutline.page.protocol import Cell, Diagnostics, GroupRow, GroupsView, ModelRow, ModelsView
from cutline.page.views.scene import area, model_name
from cutline.present.blocks import facts
from cutline.present.numbers import count, in_a_sentence, p_value, percent, plain
from cutline.present.scale import day_factor, model_scale
from cutline.present.sections.decision import whole_score
from cutline.present.spelling import for_the_page
from cutline.present.summary import MOST_GROUPS, diagnose
from cutline.results.comparing.pairs import compare_models, compare_points
from cutline.results.model import Model
from cutline.results.point import Point, matched

LONGEST_NAME = 200


def groups_view(point: Point, text: str) -> GroupsView:
    found = point.by_group().to_dict(MOST_GROUPS)
    factor = _day_factor(point)
    rows: list[GroupRow] = [
        {
            "name": str(group["name"])[:LONGEST_NAME],
            "rows": group["rows"],
            "counts": {cell: group[cell] * factor for cell in get_args(Cell)},
            "rates": {
                name: {"value": group[name]} | ends for name, ends in group["intervals"].items() if name in METRICS
            },
        }
        for group in found["groups"]
    ]
    return {"threshold": text, "ranked_by": in_a_sentence(found["worst_by"]), "total": found["total"], "rows": rows}


def models_view(point: Point, match: str) -> ModelsView:
    def row(model: Model) -> ModelRow:
        return {
            "name": model_name(model),
            "auc": area(model, "auc"),
            "average_precision": area(model, "average_precision"),
            "difference": "" if model is point.model else _difference(model, point.model),
            "match": _outcome(point) if model is point.model else _swap(model, point, match),
        }

    return {"rows": list(map(row, point.model.peers))}


def diagnostics_view(model: Model) -> Diagnostics:
    if model.origin.blind:
        return {"figures": [], "reason": None, "reliability": [], "benefit": []}
    found = diagnose(model)
    bins, curve = found["calibration"]["bins"] if found["calibration"] else (), found["decision_curve"] or ()
    return {
        "figures": facts(whole_score(found)),
        "reason": found["not_a_probability"],
        "reliability": [
            {"score": b["mean_score"], "rate": b["positive_rate"], "low": b["low"], "high": b["high"]} for b in bins
        ],
        "benefit": [{"risk": row["threshold"], "model": row["net_benefit"], "all": row["flag_all"]} for row in curve],
    }


def _day_factor(point: Point) -> float:
    return day_factor(point.model.population.volume, point.counts.to_dict() | {"flag_rate": point.metric("flag_rate")})


def _difference(model: Model, shown: Model) -> str:
    try:
        found = compare_models(model, shown, paired=True)
    except InputError as error:
        return for_the_page(error)
    ends = f"{plain(found.interval.low)} to {plain(found.interval.high)}"
    return f"{plain(found.auc_difference)} ({ends}); DeLong's paired test, {p_value(found.p_value)}"


def _outcome(point: Point) -> str:
    precision, recall = (percent(point.metric(name)) for name in ("precision", "recall"))
    if not point.metric("flag_rate"):
        return "Nothing is flagged."
    return f"At {point.threshold_text}: precision {precision}, recall {recall}."


def _swap(model: Model, old: Point, match: str) -> str:
    said = ""
    try:
        new = matched(model, old, match)
        said = _outcome(new)
        swaps = compare_points(new, old).swaps
    except InputError as error:
        return f"{said} {for_the_page(error)}"
    # Swaps are counted as rows. Without weights they carry over to the scale of the matrix.
    is_weighted = model.design.weighted
    positive = 1 if is_weighted else _day_factor(old)
    negative = 1 if is_weighted else positive * model.population.negative_scale

    def moved(positives: int, negatives: int) -> str:
        return f"{count(positives * positive)} positive, {count(negatives * negative)} negative"

    return (
        f"{said} Newly flagged: {moved(swaps.positives_only_first, swaps.negatives_only_first)}. "
        f"No longer flagged: {moved(swaps.positives_only_second, swaps.negatives_only_second)}. "
        + ("Counts are rows, whatever their weights." if is_weighted else model_scale(model))
    )
