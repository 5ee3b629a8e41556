"""The options that several commands share."""

import dataclasses
import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import click

from cutline.api.evaluation import Evaluation
from cutline.api.opening import evaluate_models
from cutline.data.schema import Request
from cutline.engine.metrics import METRICS
from cutline.errors import InputError
from cutline.policy.choice import Choice
from cutline.policy.costs import Cost

Callback = Callable[..., None]


class Option(click.Option):
    """An option that help lists under a heading."""

    def __init__(self, *names: Any, section: str = "Options", **settings: Any) -> None:
        super().__init__(*names, **settings)
        self.section = section


class Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "section", "Options"), []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)


def with_options(name: str, group: Any) -> Callable[[Callback], Callback]:
    """Give a command each field of a dataclass as an option, and hand it the dataclass as the argument `name`."""
    fields = dataclasses.fields(group)

    def decorate(command: Callback) -> Callback:
        @functools.wraps(command)
        def packed(**given: Any) -> None:
            chosen = group(**{field.name: given.pop(field.name) for field in fields})
            command(**given, **{name: chosen})

        for field in reversed(fields):
            flag = field.name.replace("_", "-")
            names = f"--{flag}/--no-{flag}" if field.type == bool | None else f"--{flag}"
            click.option(names, cls=Option, default=field.default, **field.metadata)(packed)
        return packed

    return decorate


def _value(section: str, metavar: str, text: str) -> Any:
    return dataclasses.field(default=None, metadata=_values(section, metavar, text).metadata | {"callback": _only})


def _only(_context: click.Context, option: click.Parameter, values: Sequence[str]) -> str | None:
    """Click would keep the last of several, and an unset shell variable arrives as empty text."""
    if len(set(values)) > 1:
        raise InputError("bad_option", f"`{option.name}` is given {len(values)} times. Give it once.")
    if values and not values[0]:
        raise InputError("bad_option", f"`{option.name}` is empty. Give it a value, or leave it out.")
    return values[0] if values else None


def _values(section: str, metavar: str, text: str) -> Any:
    return dataclasses.field(
        default=(), metadata={"section": section, "metavar": metavar, "help": text, "multiple": True}
    )


def _switch(section: str, text: str, default: bool | None = False) -> Any:
    return dataclasses.field(default=default, metadata={"section": section, "help": text, "is_flag": True})


def parse_number(name: str, text: str | None) -> Any:
    """A number as people type it. Whole numbers stay whole."""
    if text is None:
        return None
    digits = text.strip().replace("−", "-")
    if name == "volume" and re.fullmatch(r"[1-9][0-9]{0,2}\.[0-9]{3}", digits):
        raise InputError(
            "bad_option", f"`volume` is {digits}, which could be in the thousands. Write it with no separator."
        )
    try:
        if digits.endswith("%"):
            return float(Decimal(digits[:-1]).scaleb(-2))
        return int(digits) if digits.lstrip("+-").isdecimal() else float(digits)
    except (ValueError, ArithmeticError):
        remedy = "Write it with a decimal point and no other separator." if "," in text else "Give one, as in 0.25."
        raise InputError("bad_option", f"`{name}` must be a number, but {text!r:.60} arrived. {remedy}") from None


@dataclass
class DataOptions:
    label: str | None = _value("Data", "COLUMN", "The true classes. Found unasked if one clearly fits.")
    score: Sequence[str] = _values("Data", "COLUMN", "The scores. Repeat it for more models.")
    positive: str | None = _value("Data", "LABEL", "The positive class, unless it is 1, true or yes.")
    negative: str | None = _value("Data", "LABEL", "The negative class; others are left out.")
    one_vs_rest: bool = _switch("Data", "Every other label is negative.")
    predicted: str | None = _value("Data", "COLUMN", "The predicted classes, if the score is the confidence in them.")
    lower_is_positive: bool = _switch("Data", "Flag score <= threshold.")
    weights: str | None = _value("Data", "COLUMN", "Sampling weights.")
    counts: str | None = _value("Data", "COLUMN", "How many observations each row stands for.")
    by: str | None = _value("Data", "COLUMN", "Each row's group.")
    drop_missing: bool = _switch("Data", "Leave out rows with missing values.")
    missing: Sequence[str] = _values("Data", "TOKEN", "The file's own marker for a missing value.")
    sheet: str | None = _value("Data", "NAME", "The sheet of a workbook.")
    prevalence: str | None = _value("Production", "SHARE", "The real share of positives, as in 0.005.")
    volume: str | None = _value("Production", "N", "Cases a day, for alerts and money per day.")
    memory_limit: str | None = _value("Scale", "SIZE", "Work from disk within this memory, as in 2GB.")
    scheduler: str | None = _value("Scale", "ADDRESS", "Work on this Dask cluster.")

    def evaluate(self, file: str, turned: Sequence[str] = ()) -> list[Evaluation]:
        """An Evaluation for each score. Those in `turned` point the other way."""
        options: dict[str, Any] = dataclasses.asdict(self) | {"rivals": self.score[1:]}
        options["predicted"] = False if self.predicted == "none" else self.predicted
        options["score"] = next(iter(self.score), None)
        options |= {name: parse_number(name, options[name]) for name in ("prevalence", "volume")}
        return evaluate_models(Request(data=file, turn=turned, **options))

    def evaluate_like(self, file: str, first: Evaluation) -> Evaluation:
        """Another file, with the columns that were found in the first."""
        assert first.origin.score is not None
        try:
            return dataclasses.replace(self, label=first.origin.label, score=[first.origin.score]).evaluate(file)[0]
        except InputError as error:  # its suggestion would change how the first file is read too
            raise InputError("second_file", f"{error.message} (Both files are read with the same options.)") from None


@dataclass
class ChoiceOptions:
    threshold: str | None = _value("Choice", "T", "Use this threshold.")
    best: str | None = _value("Choice", "METRIC", f"Search for the best {', '.join(METRICS)} or f2.")
    cost_fp: str | None = _value("Choice", "X", "What a false alarm costs: a number or a column.")
    cost_fn: str | None = _value("Choice", "X", "What a missed positive costs.")
    cost_tp: str | None = _value("Choice", "X", "What a correct flag costs.")
    where: Sequence[str] = _values("Choice", "CONSTRAINT", 'Such as "precision>=0.9", in quotes. Repeat it for more.')
    guarantee: str | None = _value("Choice", "LEVEL", "Prove the constraints with this confidence.")
    every_group: bool = _switch("Choice", "Hold the constraints in each group.")

    @property
    def is_given(self) -> bool:
        return self != ChoiceOptions()

    def choice(self) -> Choice:
        prices = {
            cell: _price(f"cost_{cell}", text) for cell in ("fp", "fn", "tp") if (text := getattr(self, f"cost_{cell}"))
        }
        if prices and self.best is not None:
            raise InputError(
                "conflicting_options", "Costs and `best` each say what to search for. Give only one of them."
            )
        if prices and not {"fp", "fn"} <= prices.keys():
            raise InputError(
                "conflicting_options", "Give both `cost_fp` and `cost_fn`, with 0 for an error that costs nothing."
            )
        if self.best == "cost":
            raise InputError(
                "conflicting_options", "To search by cost, give `cost_fp` and `cost_fn` in place of `best`."
            )
        threshold, guarantee = parse_number("threshold", self.threshold), parse_number("guarantee", self.guarantee)
        return Choice(threshold, Cost(**prices) if prices else self.best, self.where, guarantee, self.every_group)


@dataclass
class EvidenceOptions:
    validate: bool | None = _switch(
        "Evidence", "Repeat the search on resamples. The default is to, if that is quick.", None
    )
    test: str | None = _value("Evidence", "FILE", "Also measure the threshold on this file.")
    save: str | None = _value("Evidence", "FILE", "Write the decision as JSON, for cutline check.")


def _price(name: str, text: str) -> Any:
    """A number, or else the name of a column."""
    try:
        return parse_number(name, text)
    except InputError:
        if not any(character.isalpha() for character in text):  # such as 1,000 or $5
            raise
        return text
