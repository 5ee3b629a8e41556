"""The one table of metrics. Search, tables, intervals, help, the page and the docs all read it.

A metric is a vectorised function of the four counts. With the class sizes fixed, each moves one way as TP grows and
one way as FP grows, which lets a search rule out a whole range of thresholds from its two ends.
"""

import difflib
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cutline.errors import InputError

TOLERANCE = 1e-12  # of a metric's scale: closer values are equal

CELLS = ("tp", "fp", "fn", "tn")
NO_POSITIVES = "there are no positives"
NO_NEGATIVES = "there are no negatives"
ONE_CLASS = "there is only one class"
NO_ROWS = "there are no rows"
NO_STAKE = "no amount is at stake"
COSTS_REMEDY = "Give a Cost as the objective or as cost=, or on the command line `cost_fp` and `cost_fn`."


@dataclass(frozen=True, slots=True)
class Metric:
    """A function of (tp, fp, fn, tn) in float64, where 0/0 gives NaN, and what people need to read it."""

    name: str
    title: str
    meaning: str
    formula: str
    undefined: str  # why a value can be missing
    function: Callable[[Any, Any, Any, Any], Any] = field(compare=False, repr=False)
    higher_is_better: bool = True
    low: float = 0.0
    high: float = 1.0
    # For a proportion: the cells that count as successes, and those that count as failures.
    proportion: tuple[tuple[str, ...], tuple[str, ...]] | None = None
    # Given any positive, it is defined at every threshold or at none, and one more false positive never raises it.
    peaks_at_positives: bool = False
    per_day: bool = False  # the function gives a share of cases, to be multiplied by the volume
    is_count: bool = False  # the function gives a cell itself, and `proportion` is that cell's share of all cases

    def __reduce__(self) -> tuple[Any, ...]:
        return find_metric, (self.name,)


def _proportion(name: str, title: str, meaning: str, hits: str, misses: str, undefined: str, **more: Any) -> Metric:
    successes, failures = tuple(hits.split()), tuple(misses.split())
    top, rest = ([CELLS.index(cell) for cell in cells] for cells in (successes, failures))

    def function(*cells: Any) -> Any:
        count = cells[top[0]] if len(top) == 1 else cells[top[0]] + cells[top[1]]
        return count / sum((cells[index] for index in rest), count)

    numerator = " + ".join(successes) if len(top) == 1 else f"({' + '.join(successes)})"
    formula = f"{numerator} / ({' + '.join(successes + failures)})".upper() + " × volume" * more.get("per_day", False)
    return Metric(name, title, meaning, formula, undefined, function, proportion=(successes, failures), **more)


def _f_score(beta: float) -> Metric:
    weight = beta * beta
    hits, misses = f"{1 + weight:g}·TP", "FN" if beta == 1 else f"{weight:g}·FN"
    balance = "counting both alike" if beta == 1 else f"with recall counting {beta:g} times as much"

    def function(tp: Any, fp: Any, fn: Any, tn: Any) -> Any:
        found = (1 + weight) * tp
        return found / (found + fp + weight * fn)

    return Metric(
        f"f{beta:g}",
        f"F{beta:g}",
        f"Precision and recall in one number, {balance}.",
        f"{hits} / ({hits} + FP + {misses})",
        "there are no positives and nothing is flagged",
        function,
        peaks_at_positives=True,
    )


def _mcc(tp: Any, fp: Any, fn: Any, tn: Any) -> Any:
    return (tp * tn - fp * fn) / (np.sqrt((tp + fp) * (fn + tn)) * np.sqrt((tp + fn) * (fp + tn)))


def _kappa(tp: Any, fp: Any, fn: Any, tn: Any) -> Any:
    return 2 * (tp * tn - fp * fn) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))


# fmt: off
_TABLE = (
    _proportion("precision", "Precision", "Of the flagged cases, the share that are positive.",
                "tp", "fp", "nothing is flagged"),
    _proportion("recall", "Recall", "Of the positives, the share that are flagged.", "tp", "fn", NO_POSITIVES),
    _proportion("specificity", "Specificity", "Of the negatives, the share that are not flagged.",
                "tn", "fp", NO_NEGATIVES),
    _proportion("accuracy", "Accuracy", "Of all cases, the share that are judged rightly.",
                "tp tn", "fp fn", NO_ROWS, peaks_at_positives=True),
    _f_score(1),
    _proportion("fpr", "False positive rate", "Of the negatives, the share that are flagged.",
                "fp", "tn", NO_NEGATIVES, higher_is_better=False),
    _proportion("fnr", "False negative rate", "Of the positives, the share that are missed.",
                "fn", "tp", NO_POSITIVES, higher_is_better=False),
    _proportion("npv", "Negative predictive value", "Of the cases not flagged, the share that are negative.",
                "tn", "fn", "everything is flagged"),
    Metric("mcc", "Matthews correlation", "The correlation between flags and labels: 0 is chance, 1 is perfect.",
           "(TP·TN − FP·FN) / √((TP + FP)(TP + FN)(TN + FP)(TN + FN))",
           "a row or a column of the matrix is empty", _mcc, low=-1.0),
    Metric("kappa", "Cohen's kappa", "Agreement between flags and labels beyond chance: 0 is chance, 1 is perfect.",
           "2(TP·TN − FP·FN) / ((TP + FP)(FP + TN) + (TP + FN)(FN + TN))",
           "there is one class, and all of it is judged rightly", _kappa, low=-1.0),
    Metric("balanced_accuracy", "Balanced accuracy", "The mean of recall and specificity.",
           "(TP / (TP + FN) + TN / (TN + FP)) / 2", ONE_CLASS,
           lambda tp, fp, fn, tn: (tp / (tp + fn) + tn / (tn + fp)) / 2, peaks_at_positives=True),
    Metric("youden", "Youden's J", "Recall minus the false positive rate: the height of the ROC curve above chance.",
           "TP / (TP + FN) − FP / (FP + TN)", ONE_CLASS,
           lambda tp, fp, fn, tn: tp / (tp + fn) - fp / (fp + tn), low=-1.0, peaks_at_positives=True),
    _proportion("flag_rate", "Flag rate", "Of all cases, the share that are flagged.",
                "tp fp", "fn tn", NO_ROWS, higher_is_better=False),
    Metric("lift", "Lift", "How many times as often a flagged case is positive as a random one.",
           "(TP / (TP + FP)) / ((TP + FN) / (TP + FP + FN + TN))", "nothing is flagged, or there are no positives",
           lambda tp, fp, fn, tn: tp / (tp + fp) / ((tp + fn) / (tp + fp + fn + tn)), high=math.inf),
    Metric("lr_positive", "Positive likelihood ratio", "What a flag multiplies the odds of being positive by.",
           "(TP / (TP + FN)) / (FP / (FP + TN))", "nothing is flagged, or there is only one class",
           lambda tp, fp, fn, tn: tp / (tp + fn) / (fp / (fp + tn)), high=math.inf),
    Metric("lr_negative", "Negative likelihood ratio", "What no flag multiplies the odds of being positive by.",
           "(FN / (TP + FN)) / (TN / (FP + TN))", "everything is flagged, or there is only one class",
           lambda tp, fp, fn, tn: fn / (tp + fn) / (tn / (fp + tn)), higher_is_better=False, high=math.inf),
    _proportion("alerts_per_day", "Alerts per day", "How many of a day's cases are flagged.",
                "tp fp", "fn tn", "no volume is given", higher_is_better=False, high=math.inf, per_day=True),
)
# fmt: on

METRICS = {metric.name: metric for metric in _TABLE}

# It means something only at its own best threshold, so it is shown only where it is asked for.
EER = Metric(
    "eer",
    "Maximum error rate",
    "The larger of the false positive and false negative rates. Its lowest value is the equal error rate.",
    "max(FP / (FP + TN), FN / (TP + FN))",
    ONE_CLASS,
    lambda tp, fp, fn, tn: np.maximum(fp / (fp + tn), fn / (tp + fn)),
    higher_is_better=False,
)
NAMED_METRICS = METRICS | {"eer": EER}


def _count(cell: str, title: str, meaning: str, higher_is_better: bool) -> Metric:
    at, proportion = CELLS.index(cell), ((cell,), tuple(other for other in CELLS if other != cell))
    more: dict[str, Any] = {"high": math.inf, "proportion": proportion, "is_count": True}
    return Metric(cell, title, meaning, cell.upper(), NO_ROWS, lambda *cells: cells[at] + 0.0, higher_is_better, **more)


def _money(name: str, title: str, meaning: str, undefined: str, **more: Any) -> Metric:
    def function(*_cells: Any) -> Any:
        raise InputError("cost_needed", f"{name} needs costs, and is for all rows together. {COSTS_REMEDY}")

    more = {"low": -math.inf, "high": math.inf} | more
    return Metric(name, title, meaning, "", undefined, function, **more)


# These can be constrained too. They grow with the data or need costs, so no table of metrics lists them.
_AMOUNTS = (
    _count("tp", "True positives", "Positives that are flagged.", True),
    _count("fp", "False positives", "Negatives that are flagged.", False),
    _count("fn", "False negatives", "Positives that are not flagged.", False),
    _count("tn", "True negatives", "Negatives that are not flagged.", True),
    _money("cost", "Cost", "What the outcomes cost.", NO_ROWS, higher_is_better=False),
    _money("savings", "Savings", "How much less that is than the cost of flagging nothing.", NO_ROWS),
    _money(
        "amount_caught", "Amount caught", "Of the amount at stake, the share that is flagged.", NO_STAKE, low=0, high=1
    ),
)
AMOUNTS = {metric.name: metric for metric in _AMOUNTS}

ALIASES = {
    "sensitivity": "recall",
    "tpr": "recall",
    "ppv": "precision",
    "tnr": "specificity",
    "false_positive_rate": "fpr",
    "false_negative_rate": "fnr",
    "f1_score": "f1",
    "equal_error_rate": "eer",
    "lr+": "lr_positive",
    "lr-": "lr_negative",
}
# Programs get one name for a metric, but a reader who asks in a clinician's word is answered in it.
CLINICAL_TITLES = {"sensitivity": "Sensitivity", "ppv": "Positive predictive value"}


def clinical_word(typed: object) -> str | None:
    return word if isinstance(typed, str) and (word := typed.strip().lower()) in CLINICAL_TITLES else None


def find_metric(name: str) -> Metric:
    """The metric with this name or alias, however it is cased or spaced. "f2" and "f0.5" are F-scores."""
    if not isinstance(name, str):
        raise InputError(
            "bad_option", f"A metric is given by its name, such as 'f1', but {type(name).__name__} arrived."
        )
    if name in METRICS:
        return METRICS[name]
    plain = re.sub(r"[\s_-]+(?=\w)", "_", name.strip().lower()[:60])
    if found := NAMED_METRICS.get(ALIASES.get(plain, plain)) or AMOUNTS.get(plain):
        return found
    if (f_score := re.fullmatch(r"f([0-9]{1,3}(?:\.[0-9]{1,3})?)", plain)) and float(f_score[1]) > 0:
        return _f_score(float(f_score[1]))
    if plain in ("auc", "roc_auc", "ap", "average_precision"):
        raise InputError(
            "unknown_metric",
            f"{plain!r} describes all thresholds at once. Name a metric of one threshold, such as 'f1'.",
        )
    close = difflib.get_close_matches(plain, [*NAMED_METRICS, *ALIASES, *AMOUNTS], n=1)
    remedy = f"Did you mean {close[0]!r}?" if close else f"The metrics are {', '.join(NAMED_METRICS)}, f2 and so on."
    raise InputError("unknown_metric", f"There is no metric {name.strip()[:60]!r}. {remedy}")
