"""The Python call and the command that reproduce a choice."""

import shlex
from typing import Any

from cutline.arguments import AMOUNTS, write_number
from cutline.data.rows import OPEN_FILE
from cutline.policy.choice import Choice
from cutline.present.code.recipes import python_literal
from cutline.results.model import Model
from cutline.results.point import Point
from cutline.results.recording import without_folders

ARRAY_NAMES = {"label": "labels", "score": "scores"}


def _data_options(model: Model) -> dict[str, Any]:
    """Every keyword of `evaluate` that changed the rows or their figures."""
    origin, population = model.origin, model.given
    options = origin.schema.given() | {"prevalence": population.prevalence, "volume": population.volume}
    options |= {name: getattr(origin, name) for name in ("positive", "negative") if name in options}
    return {
        name: list(value) if isinstance(value, tuple) else value for name, value in options.items() if value is not None
    }


def paths_of(model: Model, is_shared: bool) -> list[str]:
    """What was given as `data`, unless that was a frame or a stream."""
    origin = model.origin
    if origin.source == OPEN_FILE:
        return []
    paths = origin.paths or ([origin.source] if origin.source and (origin.files or "://" in origin.source) else [])
    return [without_folders(path) if is_shared else path for path in paths]


def python_call(point: Point, is_shared: bool = False) -> str:
    """Arrays, frames and functions appear under placeholder names. A call that `is_shared` names no folder."""
    return f"{opening_call(point.model, is_shared)}\np = ev.{choice_call(point.choice)}"


def opening_call(
    model: Model, is_shared: bool, changed: dict[str, Any] | None = None, function: str = "evaluate"
) -> str:
    options = {name: python_literal(value) for name, value in (_data_options(model) | (changed or {})).items()}
    options |= {role: ARRAY_NAMES.get(role, role) for role in model.origin.arrays}
    arguments = [options.pop("label"), options.pop("score")]
    if paths := paths_of(model, is_shared):
        arguments.append(f"data={paths[0] if len(paths) == 1 else paths!r}")
    elif model.origin.schema.columns():
        arguments.append("data=df")
    arguments += [f"{name}={value}" for name, value in options.items()]
    return f"ev = cutline.{function}({', '.join(arguments)})"


def choice_call(choice: Choice) -> str:
    constraints = [constraint.as_typed for constraint in choice.where]
    keywords = {"where": constraints[0] if len(constraints) == 1 else constraints}
    keywords |= {name: getattr(choice, name) for name in ("guarantee", "every_group")}
    rest = "".join(f", {name}={value!r}" for name, value in keywords.items() if value)
    objective = repr(choice.words.get(choice.aim, choice.aim)) if isinstance(choice.objective, str) else "objective"
    cost = ""
    if choice.cost:
        prices = (f"{c}={f'{c}_costs' if p is None else repr(p)}" for c, p in choice.cost.to_dict().items() if p != 0)
        cost = f"cutline.Cost({', '.join(prices)})"
    call = f"best({cost if choice.aim == 'cost' else objective}"
    if not choice.searched:
        call = f"at({python_literal(choice.threshold)}"
    if cost and not (choice.searched and choice.aim == "cost"):
        call += f", cost={cost}"
    return f"{call}{rest})"


def command(
    point: Point, verb: str = "eval", is_shared: bool = False, file: str | None = None, **more: Any
) -> str | None:
    """None if the point came from arrays, a list of files or a Python function.

    `file` holds the rows of data that has no file, as the columns label and score. `more` holds further options.
    """
    options = choice_options(point.choice)
    return command_for(point.model, options and options | more, verb, is_shared, file)


def choice_options(choice: Choice) -> dict[str, Any] | None:
    prices = choice.cost.to_dict() if choice.cost else {}
    if callable(choice.objective) or None in prices.values():
        return None
    return {
        "threshold": choice.threshold,
        "best": choice.words.get(choice.aim, choice.aim) if isinstance(choice.objective, str) else None,
        **{f"cost_{cell}": price for cell, price in prices.items() if price != 0 or cell != "tp"},
        "where": [constraint.as_typed.replace(" ", "") for constraint in choice.where],
        "guarantee": choice.guarantee,
        "every_group": choice.every_group,
    }


def command_for(
    model: Model, choosing: dict[str, Any] | None, verb: str, is_shared: bool, file: str | None = None
) -> str | None:
    origin = model.origin
    paths = [file] if file else paths_of(model, is_shared) or ["-"] * bool(origin.source)
    if len(paths) != 1 or choosing is None or (origin.arrays and not file):
        return None
    options = {name: "none" if value is False else value for name, value in _data_options(model).items()}
    if rivals := options.pop("rivals", None):
        options["score"] = [options["score"], *rivals]
    path = f"./{paths[0]}" if paths[0].startswith("-") and paths[0] != "-" else paths[0]
    return shlex.join(["cutline", verb, path, *flags(options | choosing)])


def flags(options: dict[str, Any]) -> list[str]:
    """Keywords as the command spells them."""
    words = []
    for name, given in options.items():
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is not None and value is not False:
                text = write_number(value, True) if name in AMOUNTS and isinstance(value, float) else str(value)
                words += [f"--{name.replace('_', '-')}", *([] if value is True else [text])]
    return words
