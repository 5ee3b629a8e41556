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

Flags = dict[str, Any]
Callback = Callable[..., None]

# Help leads with what most people need. An option that is not named here joins those.
HEADINGS = {
    "Money and production": "cost_fp cost_fn cost_tp prevalence volume",
    "Groups and time": "by every_group group time every time_zone",
    "More than one cut": "flag clear each fallback",
    "Evidence": "test validate details include_rows",
    "How the rows were sampled": "unit weights counts partly_labelled",
    "Reading the data": "lower_is_positive turn negative one_vs_rest predicted drop_missing missing sheet query",
    "Other": "memory_limit scheduler port no_browser",
}
FILE_HELP = (
    "FILE is CSV or other delimited text, Parquet, Arrow, JSON, npz or xlsx; a quoted glob; a folder; - for stdin; "
    "an s3:// address; or, with --query, a postgresql:// or sqlite:/// one."
)


class Command(click.Command):
    """One that reads a FILE."""

    def __init__(self, *names: Any, **settings: Any) -> None:
        super().__init__(*names, **settings)
        self.epilog = FILE_HELP

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = (each for each in self.params if isinstance(each, click.Option))
        records = {each.name: record for each in options if (record := each.get_help_record(ctx))}
        later = {
            heading: [records.pop(n) for n in names.split() if n in records] for heading, names in HEADINGS.items()
        }
        for heading, own in ({"Most used": list(records.values())} | later).items():
            if own:
                with formatter.section(heading):
                    formatter.write_dl(own)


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
            click.option(flag, help=row.help, callback=once, **settings)(packed)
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


def _row(name: str, kind: Kind, placeholder: str, text: str) -> Option:
    return Option(name, kind, "", text, placeholder, "Choice", False if name in ("every_group", "each") else None)


DATA = [row for row in OPTIONS.values() if row.name != "rivals"]  # those are further --score flags
TIME = ("time", "every", "time_zone")
CHOICE = [
    _row("threshold", "number", "T", "Use this threshold."),
    _row("best", "text", "METRIC", f"Search for the best {', '.join(METRICS)}, f2 or eer."),
    _row("cost_fp", "text", "X", "What a false alarm costs: a number or a column."),
    _row("cost_fn", "text", "X", "What a missed positive costs."),
    _row("cost_tp", "text", "X", "What a correct flag costs."),
    _row("where", "texts", "CONSTRAINT", 'Such as "precision>=0.9", in quotes. Repeat it for more.'),
    _row("guarantee", "number", "LEVEL", "Prove the constraints with this confidence, as in 0.95."),
    _row("every_group", "switch", "", "One threshold that meets the constraints in each group of --by."),
]
RULE = [
    _row("flag", "texts", "CONSTRAINT", "For a review band: what flagged cases must meet, or a threshold."),
    _row("clear", "texts", "CONSTRAINT", 'The same for cleared cases, such as "npv>=0.99".'),
    _row("each", "switch", "", "A threshold for each group of --by."),
    _row("fallback", "text", "T", 'The threshold for a group with none of its own: a number, or "shared".'),
]
EVIDENCE = [
    _row("validate", "switch", "", "Say what to expect on new data. Done unasked if it is quick."),
    _row("test", "text", "FILE", "Also measure the threshold on this file."),
    _row("save", "text", "FILE", "Write the decision as JSON, for cutline check."),
]

file_argument = click.argument("file")
choice_options = with_options("choosing", CHOICE)
json_option = click.option("--json", "as_json", is_flag=True, help="Print strict JSON.")


def data_options(*but: str) -> Callable[[Callback], Callback]:
    return with_options("data", [row for row in DATA if row.name not in but])


def as_keywords(data: Flags) -> Flags:
    """The data flags as `evaluate` takes them. A second --score is a rival, and "none" turns an option off."""
    if len(set(data.get("label", ()))) > 1:
        message = "`label` is given several times, which is only for choosing a threshold for each. Give it once."
        raise InputError("bad_option", message)
    data = data | {"label": data["label"][0]} if "label" in data else data
    keywords = dict(data)
    if "score" in data:
        keywords["score"], *rivals = data["score"]
        keywords |= {"rivals": rivals} if rivals else {}
    for name, value in data.items():
        if isinstance(value, str) and (OPTIONS[name].is_role or OPTIONS[name].kind == "number"):
            if value.lower() == "none":
                keywords[name] = False if OPTIONS[name].can_be_false else None
            elif OPTIONS[name].kind == "number":
                keywords[name] = read_option(name, value)
    return keywords


def open_file(file: str, data: Flags, like: Model | None = None) -> Model:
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


def read_choice(given: Flags) -> Choice:
    prices = {cell: read_price(cell, given[f"cost_{cell}"]) for cell in PRICED_CELLS if f"cost_{cell}" in given}
    if (prices and not {"fp", "fn"} <= prices.keys()) or (not prices and given.get("best") in ("cost", "savings")):
        raise InputError("option_needed", "To search by cost, give both `cost_fp` and `cost_fn`, with 0 for no cost.")
    threshold, guarantee = (read_option(name, given.get(name)) for name in ("threshold", "guarantee"))
    cost = Cost(**prices) if prices else None
    return Choice(threshold, given.get("best", cost), given.get("where"), guarantee, "every_group" in given, cost)
