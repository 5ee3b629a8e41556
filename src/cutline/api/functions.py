"""The ways in."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ParamSpec, overload

from cutline.api.evaluation import Evaluation
from cutline.api.point import OperatingPoint
from cutline.api.rules import Band, Each, Labels
from cutline.api.windows import Windows
from cutline.data.schema import OPTIONS, Column, Label, Request
from cutline.errors import InputError
from cutline.inference.intervals.rates import confidence
from cutline.output import PathLike
from cutline.policy.decision import Decision, load
from cutline.results import labelling
from cutline.results.checking import verdict
from cutline.results.checking.parts import check_rule
from cutline.results.comparing.pairs import Comparison, PointComparison, compare_models, compare_points
from cutline.results.comparing.several import Comparisons, compare_all, names_of
from cutline.results.model import open_model
from cutline.results.rules.labels import open_labels
from cutline.threads import refuse_fork

if TYPE_CHECKING:
    import polars as pl

Keywords = ParamSpec("Keywords")


def _taking(
    table: Callable[Keywords, Request],
) -> Callable[[Callable[..., Evaluation]], Callable[Keywords, Evaluation]]:
    """Give a function the arguments in the table of options: for editors, for type checkers and for help()."""

    def decorate(function: Any) -> Any:
        described = "".join(f"\n        {name}: {option.help}" for name, option in OPTIONS.items())
        function.__doc__ = function.__doc__ and function.__doc__.replace("Args:", f"Args:{described}")
        function.__signature__ = inspect.signature(table).replace(return_annotation="Evaluation")
        table.__init__.__qualname__ = function.__name__
        return function

    return decorate


@_taking(Request)
def evaluate(*columns: Any, **options: Any) -> Evaluation:
    """Check and sort labelled scores. A row is flagged when score >= threshold.

    A column is an array or, with `data`, the name of one of its columns.

    Args:
        data: A file, a glob, a folder, or a data frame.

    >>> ev = evaluate([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> ev.auc, ev.best("f1").threshold
    (0.75, 0.35)
    """
    return Evaluation(open_model(Request(*columns, **options)))


def evaluate_labels(labels: Any, scores: Any, **options: Any) -> Labels:
    """Several labels of the same rows: two matrices with a column for each or, with `data`, two lists of names.

    A row may lack some labels. The other keywords are those of `evaluate`.
    """
    return Labels(open_labels(labels, scores, Request(**options)))


@overload
def compare(first: Evaluation, second: Evaluation, *, paired: bool | None = ..., level: float = ...) -> Comparison: ...
@overload
def compare(
    first: OperatingPoint, second: OperatingPoint, *, paired: bool | None = ..., level: float = ...
) -> PointComparison: ...
@overload
def compare(
    first: Evaluation, second: Evaluation, *more: Evaluation, paired: bool | None = ..., level: float = ...
) -> Comparisons: ...
def compare(first: object, second: object, *more: object, paired: bool | None = None, level: float = 0.95) -> object:
    """Compare two evaluations by AUC, or two operating points by the rows on which they disagree.

    Three or more evaluations are compared in every pair, with Holm's correction.
    Columns of the same rows are paired unasked. For arrays that hold the same rows in the same order, give paired=True.
    """
    models = [each._model for each in (first, second, *more) if isinstance(each, Evaluation)]
    if len(models) == 2 + len(more):
        if more:
            return compare_all(dict(zip(names_of(models), models, strict=True)), paired, confidence(level))
        return compare_models(models[0], models[1], paired, confidence(level))
    if more or not (isinstance(first, OperatingPoint) and isinstance(second, OperatingPoint)):
        raise InputError("bad_option", "compare() takes two or more evaluations, or two operating points.")
    if paired is False:
        raise InputError("conflicting_options", "Operating points are compared row by row, so they must be paired.")
    return compare_points(first._point, second._point, confidence(level))


def rows_to_label(
    score: Column | None = None,
    *,
    budget: int,
    data: object = None,
    lower_is_positive: bool = False,
    drop_missing: bool = False,
    missing: Sequence[str] = (),
    sheet: str | int | None = None,
    query: str | None = None,
    seed: int = 0,
) -> "pl.DataFrame":
    """Choose `budget` rows to label: many of the highest scores, and ever fewer of the rest.

    The frame has each one's `row` (from 0), its `weight`, an empty `label`, and its other columns. Fill in the labels,
    and give it to `evaluate` as `data`, which applies the weights.

    >>> plan = rows_to_label(range(10_000), budget=100)
    >>> plan.columns, len(plan), plan["weight"].sum()
    (['row', 'weight', 'label', 'score'], 100, 10000)
    """
    refuse_fork()
    reading = {"lower_is_positive": lower_is_positive, "drop_missing": drop_missing, "missing": missing, "sheet": sheet}
    return labelling.plan(score, data, reading | {"query": query}, budget, seed)[0]


def check(
    decision: PathLike | Decision | OperatingPoint | Band | Each,
    data: object = None,
    *,
    where: str | Sequence[str] | None = None,
    **options: Column | Label | None,
) -> verdict.Check:
    """Judge each recorded constraint, and any more in `where`, on new data. With none, judge the objective.

    The other keywords are those of `evaluate`. They default to what was recorded, and None turns one off. Without
    `data`, give `label` and `score` as arrays. Without labels, only the flag rate can be checked. Given
    `time` and `every`, each of the result's `windows` is judged too.
    """
    decision = decision.decision() if isinstance(decision, OperatingPoint | Band | Each) else decision
    return _public(check_rule(decision if isinstance(decision, Decision) else load(decision), data, where, options))


def _public(result: verdict.Check) -> verdict.Check:
    if result.windows is None:
        return result
    parts = {name: _public(part) for name, part in result.parts.items()}
    return replace(result, windows=Windows.like(result.windows), parts=parts)
