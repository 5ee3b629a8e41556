"""An operating point and its evidence as plain data: what `eval --json` prints, and what every other view reads."""

from typing import Any

from cutline.errors import Infeasible, Notice
from cutline.policy.choice import Choice
from cutline.policy.ranges import range_ends
from cutline.present.rivals import named_warnings, others_of
from cutline.results import calibration, table
from cutline.results.cautions import caution
from cutline.results.model import Model
from cutline.results.point import Point, choose
from cutline.results.recording import shareable, without_folders

Summary = dict[str, Any]

MOST_GROUPS = 50


def brief_choice(choice: Choice, volume: float | None) -> Summary:
    """All that it takes to put an aim in words."""
    return {"choice": choice.to_dict(), "words": choice.words, "volume": volume}


def brief(point: Point) -> Summary:
    """The part of a summary that takes no pass over the rows, which a drag cannot wait for."""
    axis, near = point.model.axis, point.near_best
    return point.model.to_dict() | {
        "point": point.to_dict(),
        "equivalent": range_ends(axis, point.equivalent, float(point.threshold_text)),
        "near_best": near and near.to_dict() | {"ends": range_ends(axis, near, float(point.threshold_text))},
        **brief_choice(point.choice, point.model.population.volume),
        "constraints": [verdict.to_dict() for verdict in point.constraints],
        "warnings": point.model.warnings + point.warnings,
        "validation": None,
        "not_validated": None,
        "test": None,
    }


def summarise(
    point: Point, validate: bool | None = None, test: Model | None = None, groups: int | None = MOST_GROUPS
) -> Summary:
    """`validate` repeats the choice on resamples: by default, if it was a search and that is quick.

    `test` holds other rows on which to measure the same threshold, and `groups` says how many groups to list.
    """
    model, summary = point.model, brief(point)
    summary["intervals"] |= {name: point.interval(name).to_dict() for name in point.figures()}
    summary["best_interval"] = best_interval(point)
    summary["groups"] = point.by_group().to_dict(groups) if model.store.group_names else None
    summary["windows"] = None
    if model.origin.period:
        from cutline.results.time.judging import over_time

        summary |= over_time(point).to_dict()
        summary["warnings"] += broken_window(summary)
    if point.is_quick_to_validate if validate is None else validate:
        summary["validation"] = point.validate().to_dict()
    elif validate is None:
        summary["not_validated"] = point.obstacle_to_validation
    if test is not None:
        summary["test"] = summarise(point.on(test), False, None, groups)
        summary["warnings"] += [warning.led_by("In the test data") for warning in summary["test"]["warnings"]]
        summary["test"]["same_rows"] = test.rows == model.rows and test.fingerprint == model.fingerprint
        summary["warnings"] += [caution("same_rows")] * summary["test"]["same_rows"]
    return summary


def broken_window(told: Summary) -> list[Notice]:
    first, part = told["time"]["first_broken"], told["time"]["part"]
    sentence = f"A constraint is broken in some windows of time, first in the one from {first}"
    return [Notice("broken_window", sentence + f', for "{part}"' * bool(part) + ".", window=first)] if first else []


def best_interval(point: Point) -> dict[str, Any] | None:
    """It differs from the objective's own interval only where a constraint may set the threshold."""
    is_told = point.luck and point.choice.where and not point.model.origin.blind
    return point.luck.best_interval.to_dict() if point.luck and is_told else None


def for_signing(point: Point, validate: bool | None, test: Model | None) -> Summary:
    """A summary that is handed on: it has fingerprints and the rivals, and names no folder."""
    summary = summarise(point, validate, test) | rivals(point)
    measured = [(summary, point.model), *([(summary["test"], test)] if test else [])]
    for part, model in measured:
        part["source"], part["fingerprint"] = data_name(model), model.fingerprint
    origins = [model.origin for _, model in measured]
    warnings = summary["warnings"] + named_warnings(others_of(point.model))
    return summary | {"warnings": [shareable(warning, *origins) for warning in warnings]}


def data_name(model: Model) -> str | None:
    origin = model.origin
    return origin.source and ", ".join(map(without_folders, origin.paths or [origin.source]))


def usual_points(best_f1: Point) -> Summary:
    """The thresholds that people reach for, since no one rule suits everyone."""
    model, points = best_f1.model, {"Best F1": best_f1.to_dict()}
    choices = {"Best Youden": Choice(objective="youden")} if model.positives and model.negatives else {}
    if not (calibration.not_a_probability(model) or model.axis.is_integer):
        choices["At 0.5"] = Choice(0.5)
    choices["Flag nothing"] = Choice(model.axis.flag_nothing)
    return {"usual": points | {name: choose(model, choice).to_dict() for name, choice in choices.items()}}


def diagnose(model: Model) -> Summary:
    """The figures that describe the score as a whole, beyond AUC and average precision."""
    reason = calibration.not_a_probability(model)
    return {
        "ks": table.kolmogorov_smirnov(model),
        "partial_auc": {"max_fpr": 0.1, "value": table.partial_auc(model, 0.1)},
        "gains": table.gains(model, 10),
        "not_a_probability": reason,
        "calibration": None if reason else calibration.calibrate(model, 10).to_dict(),
        "decision_curve": None if reason else table.decision_curve(model),
    }


def rivals(point: Point) -> Summary:
    """The same choice for each of several models. One that cannot meet it has the reason in place of a point."""
    others, models = others_of(point.model), []
    for model in (point.model, *others) if others else ():
        about: Summary = {"score": model.origin.score, **model.areas._asdict(), "point": None, "infeasible": None}
        try:
            about["point"] = (point if model is point.model else choose(model, point.choice)).to_dict()
        except Infeasible as error:
            about["infeasible"] = error.message
        models.append(about)
    return {"models": models} if models else {}
