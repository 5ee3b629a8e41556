"""What a threshold is chosen for."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from cutline.arguments import number, share
from cutline.data.schema import switch
from cutline.engine.axis import Number
from cutline.engine.blocks import MASS
from cutline.engine.metrics import COSTS_REMEDY, METRICS, clinical_word, find_metric
from cutline.errors import InputError
from cutline.policy.constraints import Constraint, parse_constraints
from cutline.policy.costs import MONEY, Cost

Objective = str | Cost | Callable[[Any, Any, Any, Any], Any]


@dataclass(frozen=True, init=False)
class Choice:
    """A given threshold, or an objective to search by (best F1 if there is neither), with any constraints."""

    threshold: Number | None
    objective: Objective | None  # a metric's name, a Cost, or a function of (tp, fp, fn, tn) to maximise
    where: tuple[Constraint, ...]
    guarantee: float | None
    every_group: bool
    cost: Cost | None  # what money is measured by: the objective, if that is a Cost
    words: dict[str, str] = field(compare=False, repr=False)  # for each metric that was named in a clinician's word

    def __init__(
        self,
        threshold: Any = None,
        objective: Objective | None = None,
        where: str | Sequence[str | Constraint] | None = None,
        guarantee: float | None = None,
        every_group: bool = False,
        cost: Cost | None = None,
    ) -> None:
        objective, cost = _with_costs(objective, cost)
        constraints = tuple(_priced(constraint, cost, every_group) for constraint in parse_constraints(where))
        typed = [clinical_word(objective), *(constraint.word for constraint in constraints)]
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
            cost=cost,
            words={find_metric(word).name: word for word in typed if word},
            every_group=switch("every_group", every_group),
        )

    @property
    def searched(self) -> bool:
        return self.threshold is None

    def is_for_each_group(self, constraint: Constraint) -> bool:
        return self.every_group and not constraint.is_capacity

    @property
    def aim(self) -> str:
        """The objective of a search: a metric's name, "cost" or "function"."""
        return self.objective if isinstance(self.objective, str) else "function" if callable(self.objective) else "cost"

    @property
    def measures(self) -> tuple[str, ...]:
        """What must be summed in each cell."""
        return self.cost.all_measures if self.cost else (MASS,)

    @property
    def metric_names(self) -> list[str]:
        """Every metric in the table, and any other F-score or count that is named here."""
        objective = [self.objective] if isinstance(self.objective, str) else []
        limited = [constraint.metric.name for constraint in self.where if constraint.cost is None]
        return list(dict.fromkeys([*METRICS, *limited, *objective]))

    def to_dict(self) -> dict[str, Any]:
        """`objective` is a metric's name, "cost", "function", or None for a given threshold."""
        return {
            "objective": self.aim if self.searched else None,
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


def _with_costs(objective: Objective | None, cost: Cost | None) -> tuple[Objective | None, Cost | None]:
    """The lowest cost is also the highest savings."""
    if not (cost is None or isinstance(cost, Cost)):
        raise InputError("bad_option", f"`cost` takes a cutline.Cost, but {type(cost).__name__} arrived.")
    if isinstance(objective, Cost):
        if cost is not None and cost != objective:
            raise InputError("conflicting_options", "The objective is a Cost already. Leave out cost=.")
        return objective, objective
    if isinstance(objective, str) and (name := find_metric(objective).name) in MONEY:
        if name == "amount_caught":
            raise InputError("bad_option", "amount_caught rises with recall, so search for the best recall instead.")
        if cost is None:
            raise InputError("cost_needed", f"A search by {name} needs costs. {COSTS_REMEDY}")
        return cost, cost
    return objective, cost


def _priced(constraint: Constraint, cost: Cost | None, every_group: bool) -> Constraint:
    if constraint.metric.name not in MONEY:
        return constraint
    if cost is None:
        raise InputError("cost_needed", f"{constraint} needs costs. {COSTS_REMEDY}")
    if every_group:
        raise InputError("conflicting_options", f"{constraint} is for all rows together. Leave out `every_group`.")
    return replace(constraint, cost=cost)


def _lost_function(*_counts: Any) -> Any:
    raise InputError(
        "lost_function", "This threshold was chosen by a function that pickle cannot keep. Call best() again with it."
    )
