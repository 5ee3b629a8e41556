"""The options that several commands share."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any

import typer

from cutline.analysis.choice import Choice
from cutline.analysis.costs import Cost
from cutline.analysis.evaluation import Evaluation
from cutline.analysis.opening import evaluate_models
from cutline.cli.failures import minding_the_pipe
from cutline.engine.metrics import METRICS
from cutline.errors import InputError
from cutline.sources import Request


def option(panel: str | None, metavar: str | None, explanation: str, *names: str) -> Any:
    return typer.Option(*names, help=explanation, metavar=metavar, rich_help_panel=panel, show_default=False)


File = Annotated[
    str,
    typer.Argument(metavar="FILE", help="CSV, Parquet, Arrow, JSON or xlsx; a quoted glob; a folder; or - for stdin."),
]
AsJson = Annotated[bool, option(None, None, "Print strict JSON.", "--json")]
Port = Annotated[int | None, typer.Option(min=0, max=65535, help="The port to serve on.", show_default=False)]
NoBrowser = Annotated[bool, option(None, None, "Only print the address.", "--no-browser")]
Where = Annotated[
    list[str] | None, option("Choice", "CONSTRAINT", 'Such as "precision>=0.9", in quotes. Repeat it for more.')
]


def parse_number(name: str, text: str | None) -> Any:
    """A number as people type it. Whole numbers stay whole."""
    if text is None:
        return None
    digits = text.strip().replace("−", "-")
    try:
        if digits.endswith("%"):
            return float(Decimal(digits[:-1]).scaleb(-2))
        return int(digits) if digits.lstrip("+-").isdecimal() else float(digits)
    except (ValueError, ArithmeticError):
        remedy = "Write it with a decimal point and no other separator." if "," in text else "Give one, as in 0.25."
        raise InputError(f"`{name}` must be a number, but {text!r:.60} arrived. {remedy}") from None


@dataclass
class DataOptions:
    label: Annotated[str | None, option("Data", "COLUMN", "The true classes. Found unasked if one clearly fits.")] = (
        None
    )
    score: Annotated[list[str] | None, option("Data", "COLUMN", "The scores. Repeat it for more models.")] = None
    positive: Annotated[str | None, option("Data", "LABEL", "The positive class, unless it is 1, true or yes.")] = None
    negative: Annotated[str | None, option("Data", "LABEL", "The negative class; others are left out.")] = None
    one_vs_rest: Annotated[bool, option("Data", None, "Every other label is negative.", "--one-vs-rest")] = False
    lower_is_positive: Annotated[bool, option("Data", None, "Flag score <= threshold.", "--lower-is-positive")] = False
    weights: Annotated[str | None, option("Data", "COLUMN", "Sampling weights.")] = None
    counts: Annotated[str | None, option("Data", "COLUMN", "How many observations each row stands for.")] = None
    by: Annotated[str | None, option("Data", "COLUMN", "Each row's group.")] = None
    drop_missing: Annotated[bool, option("Data", None, "Leave out rows with missing values.", "--drop-missing")] = False
    missing: Annotated[list[str] | None, option("Data", "TOKEN", "The file's own marker for a missing value.")] = None
    sheet: Annotated[str | None, option("Data", "NAME", "The sheet of a workbook.")] = None
    prevalence: Annotated[str | None, option("Production", "SHARE", "The real share of positives, as in 0.005.")] = None
    volume: Annotated[str | None, option("Production", "N", "Cases a day, for alerts and money per day.")] = None
    memory_limit: Annotated[str | None, option("Scale", "SIZE", "Work from disk within this memory, as in 2GB.")] = None
    scheduler: Annotated[str | None, option("Scale", "ADDRESS", "Work on this Dask cluster.")] = None

    def evaluate(self, file: str, turned: Sequence[str] = ()) -> list[Evaluation]:
        """An Evaluation for each score. Those in `turned` point the other way."""
        plain = ("label", "positive", "negative", "one_vs_rest", "weights", "counts", "by", "drop_missing", "sheet")
        request = Request(data=file, missing=self.missing or (), **{name: getattr(self, name) for name in plain})
        scores: Sequence[str | None] = self.score or [None]
        if len(set(scores)) < len(scores):
            raise InputError("The same `score` is named twice. Name each model's column once.")
        lower = [self.lower_is_positive != (score in turned) for score in scores]
        prevalence, volume = parse_number("prevalence", self.prevalence), parse_number("volume", self.volume)
        return evaluate_models(request, scores, lower, prevalence, volume, self.memory_limit, self.scheduler)

    def evaluate_like(self, file: str, first: Evaluation) -> Evaluation:
        """Another file, with the columns that were found in the first."""
        assert first.origin.score is not None
        return dataclasses.replace(self, label=first.origin.label, score=[first.origin.score]).evaluate(file)[0]


@dataclass
class ChoiceOptions:
    threshold: Annotated[str | None, option("Choice", "T", "Use this threshold.")] = None
    best: Annotated[str | None, option("Choice", "METRIC", f"Search for the best {', '.join(METRICS)} or f2.")] = None
    cost_fp: Annotated[str | None, option("Choice", "X", "What a false alarm costs: a number or a column.")] = None
    cost_fn: Annotated[str | None, option("Choice", "X", "What a missed positive costs.")] = None
    cost_tp: Annotated[str | None, option("Choice", "X", "What a correct flag costs.")] = None
    where: Where = None
    guarantee: Annotated[str | None, option("Choice", "LEVEL", "Prove the constraints with this confidence.")] = None
    every_group: Annotated[bool, option("Choice", None, "Hold the constraints in each group.", "--every-group")] = False

    @property
    def is_given(self) -> bool:
        return self != ChoiceOptions()

    def choice(self) -> Choice:
        prices = {cell: _price(text) for cell in ("fp", "fn", "tp") if (text := getattr(self, f"cost_{cell}"))}
        if prices and self.best is not None:
            raise InputError("Costs and `best` each say what to search for. Give only one of them.")
        if prices and not {"fp", "fn"} <= prices.keys():
            raise InputError("Give both `cost_fp` and `cost_fn`, with 0 for an error that costs nothing.")
        if self.best == "cost":
            raise InputError("To search by cost, give `cost_fp` and `cost_fn` in place of `best`.")
        threshold, guarantee = parse_number("threshold", self.threshold), parse_number("guarantee", self.guarantee)
        return Choice(threshold, Cost(**prices) if prices else self.best, self.where, guarantee, self.every_group)


@dataclass
class EvidenceOptions:
    validate: Annotated[
        bool | None, option("Evidence", None, "Repeat the search on resamples. The default is to, if that is quick.")
    ] = None
    test: Annotated[str | None, option("Evidence", "FILE", "Also measure the threshold on this file.")] = None
    save: Annotated[str | None, option("Evidence", "FILE", "Write the decision as JSON, for cutline check.")] = None


def _price(text: str) -> Any:
    try:
        return parse_number("cost", text)
    except InputError:
        return text


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass of options, which Typer then sees as separate parameters."""
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: p.annotation for name, p in parameters.items() if dataclasses.is_dataclass(p.annotation)
    }
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat = [p for name, own in parameters.items() for p in (members[name].values() if name in groups else [own])]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        packed = {name: group(**{key: given.pop(key) for key in members[name]}) for name, group in groups.items()}
        with minding_the_pipe():
            command(**given, **packed)

    run.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in flat}
    return run
