"""Warnings about likely mistakes."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from cutline.engine.outline import distinct_keys

if TYPE_CHECKING:
    from cutline.api.evaluation import Evaluation
    from cutline.results.point import OperatingPoint

HANDFUL = 10


def about_data(ev: Evaluation) -> list[str]:
    found: list[str] = list(ev.origin.warnings)
    if not ev.positives:
        found.append(f"No row has the positive label {ev.origin.positive!r}, so recall and AUC are undefined.")
    elif not ev.negatives:
        found.append("Every row is positive, so specificity and AUC are undefined.")
    if ev.auc < 0.5 - 1e-12:
        remedy = "leave out `lower_is_positive`" if ev.lower_is_positive else "give `lower_is_positive`"
        found.append(
            f"AUC is {ev.auc:.3f}, which is worse than chance. Check that {ev.origin.positive!r} is the positive "
            f"class; if the score points the other way, {remedy}."
        )
    keys = distinct_keys(ev.sample.ranking, 2)
    if keys is not None and len(keys) == 2:
        found.append(
            "The scores take only two values, as hard predictions do. For a choice of thresholds, give the model's "
            "probabilities or margins."
        )
    elif keys is not None and ev.rows > 1:
        found.append("Every row has the same score, so no threshold can tell the classes apart.")
    return found


def about_point(point: OperatingPoint) -> list[str]:
    found = []
    low, high = point.evaluation.score_range
    tp, fp, fn, tn = point.sample
    if not point.choice.searched and not math.isinf(point.threshold) and not (tp + fp and fn + tn):
        edge = high if point.evaluation.lower_is_positive else low
        if point.threshold != edge:
            found.append(
                f"The threshold {point.threshold:.6g} lies outside the scores' range, {low:.6g} to {high:.6g}, so it "
                f"flags {'everything' if tp + fp else 'nothing'}."
            )
    if point.choice.searched and not point.choice.guarantee:
        rows, kind = min((tp + fp or HANDFUL, "flagged"), (tp + fn, "positive"), (fp + tn, "negative"))
        if 0 < rows < HANDFUL:
            found.append(
                f"This optimum rests on only {rows} {kind} row{'s' * (rows > 1)}, so expect it to move on new data."
            )
        elif point.evaluation.sample.population.negative_scale >= 2 and tp and fp < HANDFUL:
            found.append(
                f"Only {fp} of the flagged rows {'is' if fp == 1 else 'are'} negative, and each such row stands for "
                f"{point.evaluation.sample.population.negative_scale:,.0f} in production. Precision and alerts are "
                "probably worse than shown, even as expected on new data: go by the intervals, or keep more negatives."
            )
    if point.choice.searched and not (tp + fp and fn + tn) and point.evaluation.positives:
        found.append(f"The best threshold for this aim flags {'everything' if tp + fp else 'nothing'}.")
    for verdict in point.constraints:
        where = "" if verdict.group is None else f" in the group {verdict.group!r:.60}"
        if verdict.status == "not met":
            found.append(f"{verdict.constraint} is not met{where} at this threshold.")
        elif verdict.status == "not proved":
            remedy = " Give `guarantee` for a threshold that is." if point.can_be_guaranteed else ""
            found.append(
                f"{verdict.constraint} is met in this sample but not proved{where}: new data may miss it.{remedy}"
            )
    return found


def left_out(ev: Evaluation) -> list[str]:
    """Which rows no figure includes."""
    reasons = ((ev.origin.dropped_missing, "a missing value"), (ev.origin.dropped_other_labels, "another label"))
    return [f"{rows:,} row{'s' * (rows > 1)} with {reason}" for rows, reason in reasons if rows]


def footnotes(ev: Evaluation, point: OperatingPoint | None = None) -> list[str]:
    """What a short repr must not leave unsaid."""
    lines = [f"  Left out: {' and '.join(dropped)}."] if (dropped := left_out(ev)) else []
    return lines + [f"  Warning: {warning}" for warning in ev.warnings + (point.warnings if point else [])]
