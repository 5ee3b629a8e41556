"""An operating point and its evidence as plain data: what `eval --json` prints, and what every other view reads."""

from collections.abc import Sequence
from typing import Any

from cutline.api.evaluation import Evaluation
from cutline.errors import Infeasible
from cutline.policy.choice import Choice
from cutline.results.calibration import not_a_probability
from cutline.results.point import OperatingPoint

Summary = dict[str, Any]


def summarise(
    point: OperatingPoint, validate: bool | None = None, test: Evaluation | None = None, seed: int = 0
) -> Summary:
    """`validate` repeats the choice on resamples: by default, if it was a search and that is quick.

    `test` holds other rows on which to measure the same threshold.
    """
    ev = point.evaluation
    validate = point.is_quick_to_validate if validate is None else validate
    summary: Summary = _measured(point) | {
        "choice": point.choice.to_dict(),
        "near_best": point.near_best and point.near_best._asdict(),
        "validation": point.validate(seed=seed).to_dict() if validate else None,
        "test": None if test is None else _measured(point.on(test)),
    }
    if test is not None:
        summary["warnings"] += [f"In the test data: {warning}" for warning in summary["test"]["warnings"]]
        summary["test"]["same_rows"] = test.rows == ev.rows and test.fingerprint == ev.fingerprint
        if summary["test"]["same_rows"]:
            summary["warnings"].append("The test data has the very rows that the threshold was chosen on.")
    return summary


def _measured(point: OperatingPoint) -> Summary:
    ev = point.evaluation
    facts = ev.to_dict()
    return facts | {
        "point": point.to_dict(),
        "intervals": facts["intervals"] | {name: point.interval(name).to_dict() for name in point.metric_names},
        "constraints": [verdict.to_dict() for verdict in point.constraints],
        "groups": point.by_group().to_dict() if ev.groups else None,
        "warnings": ev.warnings + point.warnings,
    }


def usual_points(best_f1: OperatingPoint) -> dict[str, OperatingPoint]:
    """The thresholds that people reach for, since no one rule suits everyone."""
    ev = best_f1.evaluation
    choices = {"Best Youden": Choice(objective="youden")}
    if ev.is_probability and not ev.sample.store.axis.is_integer:
        choices["At 0.5"] = Choice(0.5)
    choices["Flag nothing"] = Choice(ev.sample.store.axis.flag_nothing)
    points = {"Best F1": best_f1}
    for name, choice in choices.items():
        try:
            points[name] = ev.choose(choice)
        except Infeasible:  # one-class data leaves some metrics undefined everywhere
            continue
    return points


def diagnose(ev: Evaluation) -> Summary:
    """The figures that describe the score as a whole, beyond AUC and average precision."""
    reason = not_a_probability(ev.sample)
    return {
        "ks": ev.ks,
        "partial_auc": {"max_fpr": 0.1, "value": ev.partial_auc(0.1)},
        "gains": ev.gains().to_dicts(),
        "not_a_probability": reason,
        "calibration": None if reason else ev.calibration().to_dict(),
        "decision_curve": None if reason else ev.decision_curve().to_dicts(),
    }


def rivals(point: OperatingPoint, others: Sequence[Evaluation]) -> list[Summary]:
    """The same choice for each of several models. One that cannot meet it has the reason in place of a point."""
    models = []
    for ev in (point.evaluation, *others):
        model: Summary = {"score": ev.origin.score, "auc": ev.auc, "average_precision": ev.average_precision}
        try:
            own = point if ev is point.evaluation else ev.choose(point.choice)
            models.append(model | {"point": own.to_dict(), "infeasible": None})
        except Infeasible as error:
            models.append(model | {"point": None, "infeasible": str(error)})
    return models
