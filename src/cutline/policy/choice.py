"""What a threshold is chosen for, and the search for it."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cutline.data.schema import switch
from cutline.engine.axis import Array, Number
from cutline.engine.blocks import MASS, Tally
from cutline.engine.metrics import find_metric
from cutline.engine.regions import Region, overlap
from cutline.engine.search import Found, Gauge, maximise, qualifying
from cutline.errors import InputError
from cutline.inference import guarantee
from cutline.inference.sample import Sample
from cutline.policy.constraints import Constraint, parse_constraints
from cutline.policy.costs import Cost
from cutline.result import number, share

Objective = str | Cost | Callable[[Any, Any, Any, Any], Any]


@dataclass(frozen=True, init=False)
class Choice:
    """A given threshold, or an objective to search by (best F1 if there is neither), with any constraints."""

    threshold: Number | None
    objective: Objective | None  # a metric's name, a Cost, or a function of (tp, fp, fn, tn) to maximise
    where: tuple[Constraint, ...]
    guarantee: float | None
    every_group: bool

    def __init__(
        self,
        threshold: Any = None,
        objective: Objective | None = None,
        where: str | Sequence[str | Constraint] | None = None,
        guarantee: float | None = None,
        every_group: bool = False,
    ) -> None:
        constraints = parse_constraints(where)
        if threshold is not None:
            threshold = number("threshold", threshold)
            if objective is not None and not isinstance(objective, Cost):
                raise InputError(
                    "conflicting_options",
                    "`threshold` sets the threshold and `best` searches for one. Give only one of them.",
                )
            if guarantee is not None:
                raise InputError(
                    "conflicting_options",
                    "`guarantee` searches for a threshold that it can prove. Leave out `threshold`.",
                )
        elif not (isinstance(objective, Cost) or callable(objective)):
            objective = find_metric("f1" if objective is None else objective).name
        if guarantee is not None and (guarantee := share("guarantee", guarantee, 0.95)) < 0.5:
            raise InputError(
                "bad_option", f"`guarantee` is a confidence of at least 0.5, such as 0.95, but is {guarantee}."
            )
        if not constraints and (guarantee or every_group):
            option = "guarantee" if guarantee else "every_group"
            raise InputError(
                "conflicting_options",
                f"`{option}` applies to constraints. Give one with `where`, such as 'recall >= 0.9'.",
            )
        vars(self).update(
            threshold=threshold,
            objective=objective,
            where=constraints,
            guarantee=guarantee,
            every_group=switch("every_group", every_group),
        )

    @property
    def searched(self) -> bool:
        return self.threshold is None

    @property
    def cost(self) -> Cost | None:
        return self.objective if isinstance(self.objective, Cost) else None

    def to_dict(self) -> dict[str, Any]:
        """`objective` is a metric's name, "cost", "function", or None for a given threshold."""
        kind = "cost" if self.cost else "function" if callable(self.objective) else self.objective
        return {
            "objective": kind if self.searched else None,
            "cost": self.cost.to_dict() if self.cost else None,
            "constraints": [str(constraint) for constraint in self.where],
            "guarantee": self.guarantee,
            "every_group": self.every_group,
        }

    def __getstate__(self) -> dict[str, Any]:
        if callable(self.objective):
            try:
                pickle.dumps(self.objective)
            except (pickle.PicklingError, AttributeError):
                return vars(self) | {"objective": _lost_function}
        return vars(self)


def _lost_function(*_counts: Any) -> Any:
    raise InputError(
        "lost_function", "This threshold was chosen by a function that pickle cannot keep. Call best() again with it."
    )


def objective_gauge(sample: Sample, objective: Objective | None) -> Gauge:
    if isinstance(objective, Cost):
        return objective.gauge(sample)
    if not callable(objective):
        metric = find_metric(objective or "f1")
        return sample.gauge(metric, metric.higher_is_better)
    population = sample.population

    def values(tally: Tally) -> Array:
        counts = population.floats(tally[MASS])
        try:
            result = np.array(objective(*counts), np.float64)
        except (TypeError, ValueError):  # written for one matrix at a time, with `if`, `min` or `math`
            result = None
        if result is None or result.shape != counts.tp.shape:
            result = np.array([objective(*cells) for cells in zip(*counts, strict=True)], np.float64)
        if result.shape != counts.tp.shape:
            raise InputError(
                "bad_option", "The function given to best() must return one number for each (tp, fp, fn, tn)."
            )
        return result

    return Gauge(values, monotone=False, scale=None)


def scopes(sample: Sample, choice: Choice) -> list[Sample]:
    """The samples in which the constraints must hold."""
    if not choice.every_group:
        return [sample]
    if not sample.store.group_names:
        raise InputError("groups_needed", "`every_group` needs groups. Name their column with `by`.")
    return [sample.group(index) for index in range(len(sample.store.group_names))]


def constraint_region(samples: Sequence[Sample], constraint: Constraint, alpha: float | None) -> Region:
    """Where a constraint is met in all of the samples or, given an error rate to share among them, proved."""
    if alpha is not None:
        return overlap([guarantee.proved_region(sample, constraint, alpha / len(samples)) for sample in samples])
    gauges = [sample.gauge(constraint.metric, constraint.is_floor) for sample in samples]
    return overlap(
        [qualifying(s.ranking, gauge, constraint.floor(gauge.scale)) for s, gauge in zip(samples, gauges, strict=True)]
    )


def error_rate(choice: Choice) -> float | None:
    """Each constraint's share of a guarantee's chance of failure."""
    return None if choice.guarantee is None else (1 - choice.guarantee) / len(choice.where)


def allowed_region(sample: Sample, choice: Choice) -> Region | None:
    """The thresholds that meet every constraint, or None when there are no constraints."""
    if not choice.where:
        return None
    if choice.guarantee is not None:
        for constraint in choice.where:
            if reason := guarantee.obstacle(sample, constraint, choice.every_group):
                raise InputError("unprovable", reason)
    samples = scopes(sample, choice)
    return overlap([constraint_region(samples, constraint, error_rate(choice)) for constraint in choice.where])


def optimum(sample: Sample, choice: Choice) -> Found | None:
    """The sample carries the columns of any cost."""
    return maximise(sample.ranking, objective_gauge(sample, choice.objective), allowed_region(sample, choice))


def search(sample: Sample, choice: Choice) -> Number | None:
    """The chosen threshold, or None if none qualifies."""
    found = optimum(sample, choice)
    return None if found is None else sample.ranking.axis.score(found.key)


def nearest(sample: Sample, name: str, value: float) -> Number:
    """The threshold whose recall, false positive rate or flag rate comes closest to `value`."""
    metric = find_metric(name)
    if metric.name not in ("flag_rate", "fpr", "recall"):
        raise InputError(
            "bad_option", f"Thresholds can be matched on flag_rate, fpr or recall, but not on {metric.name}."
        )
    ranking, rising = sample.ranking, sample.gauge(metric, upward=True)
    sides = (
        maximise(
            ranking, sample.gauge(metric, upward), constraint_region([sample], Constraint(metric, sign, value), None)
        )
        for upward, sign in ((True, "<="), (False, ">="))
    )
    options = [ranking.axis.score(found.key) for found in sides if found]
    if not options:
        raise InputError(
            "undefined_metric", f"Cannot match {metric.name}: it is undefined, because {metric.undefined}."
        )
    reached = rising(ranking.tally(options, (MASS,)))
    return options[int(np.abs(reached - value).argmin())]
