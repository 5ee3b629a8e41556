"""Several models side by side: every pair's test, and each one's accuracy at its own threshold."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations
from pathlib import PurePath
from typing import Any

from cutline.errors import Infeasible
from cutline.inference.intervals.rates import Interval
from cutline.policy.choice import Choice
from cutline.result import Result
from cutline.results.comparing.pairs import compare_models
from cutline.results.model import Model
from cutline.results.point import Point, choose
from cutline.wording import quote

# By the names that clinical papers use.
ACCURACY_METRICS = ("sensitivity", "specificity", "ppv", "npv", "lr_positive", "lr_negative")


@dataclass(frozen=True, repr=False)
class Pair(Result):
    """DeLong's test of the first model's AUC minus the second's. Only `adjusted_p_value` allows for the other pairs."""

    first: str
    second: str
    auc_difference: float
    interval: Interval
    p_value: float
    adjusted_p_value: float
    paired: bool


@dataclass(frozen=True, repr=False)
class Comparisons(Result):
    """Every pair of several models, with Holm's correction."""

    auc: dict[str, float]
    pairs: tuple[Pair, ...]


def file_name(source: str | None) -> str | None:
    return source and PurePath(source).name


def names_of(models: Sequence[Model]) -> list[str]:
    """What tells the models apart: their columns, groups or files, or else their order."""
    facts = [(origin.score, origin.schema.group, file_name(origin.source)) for origin in (m.origin for m in models)]
    for kept in ((0,), (1,), (2,), (0, 1), (0, 2)):
        names = [", ".join(str(each[at]) for at in kept) for each in facts if None not in [each[at] for at in kept]]
        if len(set(names)) == len(models):
            return names
    return [f"Model {number}" for number in range(1, len(models) + 1)]


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false finding is at most the level. A test that was not possible stays NaN."""
    order = sorted((at for at, p in enumerate(p_values) if not math.isnan(p)), key=p_values.__getitem__)
    steps = (min(1.0, (len(order) - rank) * p_values[at]) for rank, at in enumerate(order))
    adjusted = dict(zip(order, accumulate(steps, max), strict=True))
    return [adjusted.get(at, math.nan) for at in range(len(p_values))]


def compare_all(models: Mapping[str, Model], paired: bool | None, level: float) -> Comparisons:
    tests = {(a, b): compare_models(models[a], models[b], paired, level) for a, b in combinations(models, 2)}
    adjusted = holm([test.p_value for test in tests.values()])
    pairs = (
        Pair(*names, test.auc_difference, test.interval, test.p_value, p_value, test.paired)
        for (names, test), p_value in zip(tests.items(), adjusted, strict=True)
    )
    return Comparisons({name: model.areas.auc for name, model in models.items()}, tuple(pairs))


def choose_each(models: Mapping[str, Model], choice: Choice) -> dict[str, Point]:
    points = {}
    for name, model in models.items():
        try:
            points[name] = choose(model, choice)
        except Infeasible as error:
            raise Infeasible(f"For {quote(name)}: {error}", error.best, error.rows_needed) from None
    return points


def accuracy_rows(points: Mapping[str, Point], level: float) -> list[dict[str, Any]]:
    """One flat record for each model. The four cells are rows, before any weights or prevalence."""
    rows = []
    for name, point in points.items():
        row = {"score": name, "operator": point.operator, "threshold": point.threshold_text, **point.sample.to_dict()}
        figures = {"auc": (point.model.areas.auc, point.model.interval("auc", level))}
        figures |= {metric: (point.metric(metric), point.interval(metric, level)) for metric in ACCURACY_METRICS}
        for metric, (value, interval) in figures.items():
            row |= {metric: value, f"{metric}_low": interval.low, f"{metric}_high": interval.high}
        rows.append(row)
    return rows
