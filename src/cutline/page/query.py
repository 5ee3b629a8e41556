"""What the page's controls hold, to and from Python's own objects."""

from typing import Any, TypeVar

import msgspec

from cutline.arguments import read_option, write_number
from cutline.errors import InputError
from cutline.page.protocol import Costs, Goal, Limit, Query, Source
from cutline.policy.choice import Choice
from cutline.policy.costs import MONEY, PRICED_CELLS, Cost, read_price
from cutline.policy.population import Population
from cutline.results.model import Model

Asked = TypeVar("Asked")


def understood(asked: Any, kind: type[Asked]) -> Asked:
    """A tab's state comes from its address, which anyone may have edited."""
    try:
        return msgspec.convert(asked, kind)
    except msgspec.ValidationError as error:
        reason = str(error).replace("`", "")
        raise InputError("bad_request", f"Its settings are not ones that this page writes ({reason:.200}).") from None


def read_population(source: Source) -> Population:
    return Population.given(read_option("prevalence", source.prevalence), read_option("volume", source.volume))


def read_goal(goal: Goal) -> Choice:
    cost = None
    if goal.objective == "cost" or any(limit.metric in MONEY for limit in goal.where):
        cost = Cost(**{cell: read_price(cell, getattr(goal.costs, cell)) for cell in PRICED_CELLS})
    where = [f"{limit.metric} {limit.operator} {limit.bound}" for limit in goal.where]
    return Choice(None, goal.objective, where, goal.guarantee, goal.every_group, cost)


def write_query(source: Source, choice: Choice) -> Query:
    """The controls that make this choice."""
    objective = choice.objective if isinstance(choice.objective, str) else "cost" if choice.cost else "f1"
    costs = Costs(**{cell: _text(price) for cell, price in choice.cost.to_dict().items()}) if choice.cost else Costs()
    where = tuple(Limit(c.metric.name, c.operator, c.limit_text) for c in choice.where)
    threshold = "" if choice.threshold is None else write_number(choice.threshold)
    return Query(
        source, Goal(objective, costs, where, choice.guarantee, choice.every_group), threshold, choice.searched
    )


def source_of(model: Model, dataset: str) -> Source:
    return Source(None, dataset, model.peers.index(model), _text(model.given.prevalence), _text(model.given.volume))


def _text(value: float | str | None) -> str:
    return value or "" if value is None or isinstance(value, str) else write_number(value, is_amount=True)
