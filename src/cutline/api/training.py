"""One number for a training loop or a search, which must never be ended by a constraint."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from cutline.api.functions import evaluate
from cutline.data.sifting import plain_positives
from cutline.engine.areas import lone_auc
from cutline.engine.metrics import find_metric
from cutline.engine.sorting import sorted_classes
from cutline.errors import Infeasible
from cutline.policy.choice import Objective
from cutline.policy.costs import Cost


def higher_is_better(objective: Objective) -> bool:
    return find_metric(objective).higher_is_better if isinstance(objective, str) else not isinstance(objective, Cost)


def auc(labels: Any, scores: Any, **options: Any) -> float:
    """`evaluate(labels, scores, **options).auc`, in half the time on small arrays.

    >>> auc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    0.75
    """
    if options or (is_positive := plain_positives(labels, scores)) is None:
        return evaluate(labels, scores, **options).auc
    return lone_auc(*sorted_classes(is_positive, scores.__getitem__, scores.dtype))


def best_value(
    labels: Any,
    scores: Any,
    objective: Objective = "f1",
    *,
    where: str | Sequence[str] | None = None,
    guarantee: float | None = None,
    every_group: bool = False,
    **options: Any,
) -> float:
    """The objective at its best threshold or, if no threshold qualifies, the worst value that it can take.

    Args:
        labels, scores, options: As for `evaluate`.
        objective, where, guarantee, every_group: As for `Evaluation.best`.

    >>> best_value([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], "recall", where="precision >= 0.9")
    0.5
    >>> best_value([1, 0, 1, 0], [0.1, 0.4, 0.35, 0.8], "recall", where="precision >= 0.9")
    0.0
    """
    ev = evaluate(labels, scores, **options)
    try:
        point = ev.best(objective, where=where, guarantee=guarantee, every_group=every_group)
    except Infeasible:
        if isinstance(objective, str):
            metric = find_metric(objective)
            return metric.low if metric.higher_is_better else metric.high
        return -math.inf if higher_is_better(objective) else math.inf
    if isinstance(objective, str):
        return point.metric(objective)
    return point.cost if isinstance(objective, Cost) else float(objective(*map(np.float64, point.counts)))
