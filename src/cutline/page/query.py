"""What the page's controls hold, to and from Python's own objects."""

from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from cutline.arguments import read_option, write_number
from cutline.errors import InputError
from cutline.page.protocol import Costs, Goal, Limit, Query, Source
from cutline.policy.choice import Choice
from cutline.policy.constraints import Constraint
from cutline.policy.costs import MONEY, PRICED_CELLS, Cost, read_price
from cutline.policy.population import Population
from cutline.results.model import Model
from cutline.results.rules.band import Band, BandChoice

Typed = TypeVar("Typed")


class EachChoice(NamedTuple):
    """The same choice, made for each group or label."""

    choice: Choice
    fallback: str | float | None = None


Wanted = Choice | BandChoice | EachChoice


def understood(asked: Any, kind: type[Typed]) -> Typed:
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
    return Choice(None, goal.objective, _texts(goal.where), goal.guarantee, goal.every_group, cost)


def read_band(query: Query) -> BandChoice:
    """A side is searched for if it has constraints, and otherwise stays where it is."""
    goal = query.goal
    sides = (query.threshold, goal.where), (query.clear or query.threshold, goal.clear)
    terms = ([*([] if query.search and where else [cut]), *_texts(where)] for cut, where in sides)
    return BandChoice.of(next(terms), next(terms), goal.guarantee if query.search else None)


def write_wanted(source: Source, wanted: Wanted, model: Model | None) -> Query:
    """The controls that make a rule of any kind."""
    if isinstance(wanted, Choice):
        return write_query(source, wanted)
    if isinstance(wanted, EachChoice):
        query, fallback = write_query(source, wanted.choice), _text(wanted.fallback, is_amount=False)
        return replace(query, goal=replace(query.goal, rule="each", fallback=fallback))
    flag, clear = wanted.flag, wanted.clear
    goal = Goal("f1", Costs(), _limits(flag.where), wanted.guarantee, False, "band", _limits(clear.where))
    if model is None or (flag.searched and clear.searched):
        return Query(source, goal, "", True)
    band = Band(model, wanted)
    return Query(source, goal, band.flag.threshold_text, False, band.clear.threshold_text)


def write_query(source: Source, choice: Choice) -> Query:
    """The controls that make this choice."""
    objective = choice.objective if isinstance(choice.objective, str) else "cost" if choice.cost else "f1"
    costs = Costs(**{cell: _text(price) for cell, price in choice.cost.to_dict().items()}) if choice.cost else Costs()
    where = _limits(choice.where)
    threshold = "" if choice.threshold is None else write_number(choice.threshold)
    return Query(
        source, Goal(objective, costs, where, choice.guarantee, choice.every_group), threshold, choice.searched
    )


def source_of(model: Model, dataset: str) -> Source:
    return Source(None, dataset, model.peers.index(model), _text(model.given.prevalence), _text(model.given.volume))


def _texts(limits: tuple[Limit, ...]) -> list[str]:
    return [f"{limit.metric} {limit.operator} {limit.bound}" for limit in limits]


def _limits(constraints: tuple[Constraint, ...]) -> tuple[Limit, ...]:
    return tuple(Limit(each.metric.name, each.operator, each.limit_text) for each in constraints)


def _text(value: float | str | None, is_amount: bool = True) -> str:
    return value or "" if value is None or isinstance(value, str) else write_number(value, is_amount)
