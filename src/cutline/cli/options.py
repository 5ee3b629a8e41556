"""The options that several commands share."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import click

from cutline.arguments import read_option
from cutline.data.schema import OPTIONS, Kind, Option, Request
from cutline.engine.metrics import METRICS
from cutline.errors import InputError
from cutline.io.opening import is_database
from cutline.policy.choice import Choice
from cutline.policy.costs import PRICED_CELLS, Cost, read_price
from cutline.results.model import Model, open_model

Given = dict[str, Any]
Callback = Callable[..., None]

# Help leads with these and a command's own options.
MOST_USED = {"--label", "--score", "--positive", "--threshold", "--best", "--where", "--guarantee", "--save"}
RARELY_USED = {"--details", "--include-rows", "--port", "--no-browser", "--help"}
FIRST_HEADINGS = ("Most used", "Choice", "Production", "More than one cut", "Evidence")
FILE_HELP = (
    "FILE is CSV or other delimited text, Parquet, Arrow, JSON, npz or xlsx; a quoted glob; a folder; - for stdin; "
    "an s3:// address; or, with --query, a postgresql:// or sqlite:/// one."
)


class Flag(click.Option):
    """An option that help lists under a heading."""

    def __init__(self, *names: Any, section: str = "Options", **settings: Any) -> None:
        super().__init__(*names, **settings)
        self.section = section


class Command(click.Command):
    """One that reads a FILE."""

    def __init__(self, *names: Any, **settings: Any) -> None:
        super().__init__(*names, **settings)
        self.epilog = FILE_HELP

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {heading: [] for heading in FIRST_HEADINGS}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                heading = "Most used" if MOST_USED & {*parameter.opts} else getattr(parameter, "section", "Most used")
                sections.setdefault("Other" if RARELY_USED & {*parameter.opts} else heading, []).append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)


def with_options(argument: str, rows: Sequence[Option]) -> Callable[[Callback], Callback]:
    """Give a command a flag for each row, and hand it those that were given as the dictionary `argument`."""

    def decorate(command: Callback) -> Callback:
        @functools.wraps(command)
        def packed(**given: Any) -> None:
            own = {row.name: value for row in rows if (value := given.pop(row.name)) not in (row.default, ())}
            command(**given, **{argument: own})

        for row in reversed(rows):
            flag, settings = f"--{row.name.replace('_', '-')}", {"metavar": row.placeholder, "multiple": True}
            if row.kind == "switch":
                flag += f"/--no-{flag[2:]}" * (row.default is None)
                settings = {"is_flag": True, "default": row.default}
            once = None if row.kind in ("switch", "texts") else _only
            click.option(flag, cls=Flag, section=row.section, help=row.help, callback=once, **settings)(packed)
        return packed

    return decorate


def _only(_context: click.Context, option: click.Parameter, values: Sequence[str]) -> Sequence[str] | None:
    """Click would keep the last of several, and an unset shell variable arrives as empty text."""
    if not all(values):
        raise InputError("bad_option", f"`{option.name}` is empty. Give it a value, or leave it out.")
    if option.name in ("score", "label"):
        return values
    if len(set(values)) > 1:
        raise InputError("bad_option", f"`{option.name}` is given {len(values)} times. Give it once.")
    return values[0] if values else None


def _row(section: str, name: str, kind: Kind, placeholder: str, text: str) -> Option:
    return Option(name, kind, "", text, placeholder, section, False if name in ("every_group", "each") else None)


_choice, _evidence = functools.partial(_row, "Choice"), functools.partial(_row, "Evidence")
_rule = functools.partial(_row, "More than one cut")
DATA = list(OPTIONS.values())
CHOICE = [
    _choice("threshold", "number", "T", "Use this threshold."),
    _choice("best", "text", "METRIC", f"Search for the best {', '.join(METRICS)}, f2 or eer."),
    _choice("cost_fp", "text", "X", "What a false alarm costs: a number or a column."),
    _choice("cost_fn", "text", "X", "What a missed positive costs."),
    _choice("cost_tp", "text", "X", "What a correct flag costs."),
    _choice("where", "texts", "CONSTRAINT", 'Such as "precision>=0.9", in quotes. Repeat it for more.'),
    _choice("guarantee", "number", "LEVEL", "Prove the constraints with this confidence, as in 0.95."),
    _choice("every_group", "switch", "", "One threshold that meets the constraints in each group of --by."),
]
RULE = [
    _rule("flag", "texts", "CONSTRAINT", "For a review band: what flagged cases must meet, or a threshold."),
    _rule("clear", "texts", "CONSTRAINT", 'The same for cleared cases, such as "npv>=0.99".'),
    _rule("each", "switch", "", "A threshold for each group of --by, or each pair of --label and --score."),
    _rule("fallback", "text", "T", 'The threshold for a group with none of its own: a number, or "shared".'),
]
EVIDENCE = [
    _evidence("validate", "switch", "", "Repeat the search on resamples. The default is to, if that is quick."),
    _evidence("test", "text", "FILE", "Also measure the threshold on this file."),
    _evidence("save", "text", "FILE", "Write the decision as JSON, for cutline check."),
]

file_argument = click.argument("file")
data_options = with_options("data", DATA)
choice_options = with_options("choosing", CHOICE)
json_option = click.option("--json", "as_json", is_flag=True, help="Print strict JSON.")


def as_keywords(data: Given) -> Given:
    """The data flags as `evaluate` takes them. A second --score is a rival, and "none" turns an option off."""
    if len(set(data.get("label", ()))) > 1:
        message = "`label` is given several times. Give it once or, for a threshold for each, with a `score` each time."
        raise InputError("bad_option", message)
    data = data | {"label": data["label"][0]} if "label" in data else data
    keywords = dict(data)
    if "score" in data:
        keywords["score"], *rivals = data["score"]
        keywords |= {"rivals": [*rivals, *data.get("rivals", ())]} if rivals else {}
    for name, value in data.items():
        if isinstance(value, str) and (OPTIONS[name].is_role or OPTIONS[name].kind == "number"):
            if value.lower() == "none":
                keywords[name] = False if OPTIONS[name].can_be_false else None
            elif OPTIONS[name].kind == "number":
                keywords[name] = read_option(name, value)
    return keywords


def open_file(file: str, data: Given, like: Model | None = None) -> Model:
    """With `like`, the columns are those that were found in that model's file."""
    if like is None:
        return open_model(Request(data=file, **as_keywords(data)))
    found = {name: value for name, value in like.origin.schema.given().items() if name != "sheet"}
    found |= {} if is_database(file) else {"query": None}
    direction: dict[str, Any] = {"lower_is_positive": like.axis.lower_is_positive, "rivals": (), "turn": ()}
    try:
        return open_model(Request(data=file, **as_keywords(data) | found | direction))
    except InputError as error:  # its suggestion would change how the first file is read too
        raise InputError(error.code, f"{error.message} (Both files are read with the same options.)") from None


def read_choice(given: Given) -> Choice:
    prices = {cell: read_price(cell, given[f"cost_{cell}"]) for cell in PRICED_CELLS if f"cost_{cell}" in given}
    if (prices and not {"fp", "fn"} <= prices.keys()) or (not prices and given.get("best") in ("cost", "savings")):
        raise InputError("option_needed", "To search by cost, give both `cost_fp` and `cost_fn`, with 0 for no cost.")
    threshold, guarantee = (read_option(name, given.get(name)) for name in ("threshold", "guarantee"))
    cost = Cost(**prices) if prices else None
    return Choice(threshold, given.get("best", cost), given.get("where"), guarantee, "every_group" in given, cost)
