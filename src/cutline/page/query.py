"""What the page's controls hold, to and from Python's own objects."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from decimal import Decimal
from typing import Any

from cutline.api.evaluation import Evaluation
from cutline.engine.axis import Number
from cutline.errors import InputError
from cutline.policy.choice import Choice
from cutline.policy.costs import PRICED_CELLS, Cost
from cutline.result import whole_number

MOST_SAMPLES = 1_000_000
EXAMPLE_COSTS = {"fp": 1, "fn": 5, "tp": 0}
_NUMBER = re.compile(r"([+-]?(?:(?:\d{1,400}\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?|inf)) ?(%?)", re.IGNORECASE)
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([,\s]\d{3})+(\.\d+)?")


@dataclass(frozen=True)
class Simulation:
    quality: float = 0.6
    balance: float = 0.5
    samples: int = 500
    seed: int = 0

    def __post_init__(self) -> None:
        whole_number("samples", self.samples, 1, MOST_SAMPLES)


@dataclass(frozen=True)
class Source:
    """A simulation or a data set, and the conditions in production."""

    simulation: Simulation | None
    dataset: str | None
    model: int = 0
    prevalence: float | None = None
    volume: float | None = None


@contextmanager
def understood() -> Iterator[None]:
    """A tab's state comes from its address, which anyone may have edited."""
    try:
        yield
    except (KeyError, TypeError, AttributeError):
        raise InputError("bad_request", "Its settings are not ones that this page writes.") from None


def read_number(text: str, what: str) -> Number:
    """A number as people type it: 0.005, 0.5% or 50,000. Whole numbers stay whole, to be exact past 2^53."""
    found = _NUMBER.fullmatch(_ungrouped(text))
    if not found:
        raise InputError("bad_option", f"{what} must be a number, such as 0.25, 25% or 2,500, but is {text!r:.40}.")
    if not found[2] and re.fullmatch(r"[+-]?\d{1,20}", found[1]):
        return int(found[1])
    return float(Decimal(found[1]).scaleb(-2) if found[2] else found[1])


@understood()
def read_source(query: Mapping[str, Any]) -> Source:
    source = query["source"]
    conditions = (read_number(source[name], f"`{name}`") if source[name] else None for name in ("prevalence", "volume"))
    simulation = Simulation(**source["simulation"]) if source["simulation"] else None
    hash(simulation)  # sources are looked up in a cache
    return Source(simulation, str(source["dataset"]), whole_number("model", source["model"], 0, 999), *conditions)


@understood()
def read_choices(query: Mapping[str, Any]) -> tuple[Choice, Choice]:
    """The goal, and the threshold on screen judged against that goal's costs and constraints."""
    goal = query["goal"]
    cost = Cost(**{cell: _price(goal["costs"][cell]) for cell in PRICED_CELLS}) if goal["objective"] == "cost" else None
    where = [f"{rule['metric']} {rule['operator']} {_ungrouped(rule['bound'])}" for rule in goal["where"]]
    threshold, every_group = read_number(query["threshold"], "The threshold"), bool(goal["every_group"])
    searched = Choice(None, cost or goal["objective"], where, goal["guarantee"], every_group)
    return searched, Choice(threshold, cost, where, every_group=every_group)


def write_query(source: Source, choice: Choice) -> dict[str, Any]:
    """The controls that make this choice."""
    costs = choice.cost.to_dict() if choice.cost else EXAMPLE_COSTS
    goal = {
        "objective": "cost" if choice.cost else choice.objective if isinstance(choice.objective, str) else "f1",
        "costs": {cell: _text(price) for cell, price in costs.items()},
        "where": [{"metric": c.metric.name, "operator": c.operator, "bound": _text(c.value)} for c in choice.where],
        "guarantee": choice.guarantee,
        "every_group": choice.every_group,
    }
    return {
        "source": asdict(source) | {"prevalence": _text(source.prevalence), "volume": _text(source.volume)},
        "goal": goal,
        "threshold": _text(choice.threshold) or "inf",
        "search": choice.searched,
    }


def source_of(ev: Evaluation, dataset: str) -> Source:
    return Source(None, dataset, 0, ev.prevalence, ev.volume)


def _ungrouped(text: str) -> str:
    plain = text.strip().replace("−", "-")
    return re.sub(r"[,\s]", "", plain) if _GROUPED.fullmatch(plain) else plain


def _price(text: str) -> Number | str:
    """Text that is no number names a column."""
    try:
        return read_number(text or "0", "A cost")
    except InputError:
        return text


def _text(value: object) -> str:
    return "" if value is None else str(value).removesuffix(".0" if isinstance(value, float) else "")
