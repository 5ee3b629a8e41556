"""Code to paste: the rule itself, and the call and the command that reproduce a choice."""

import math
import shlex
from typing import Any

from cutline.api.evaluation import Evaluation
from cutline.data.numbers import marker_codes
from cutline.results.point import OperatingPoint


def rule_recipes(point: OperatingPoint) -> dict[str, str]:
    """The rule as Python on a frame `df`, as a SQL condition, and around a fitted scikit-learn `model`."""
    name, text = point.evaluation.origin.score, point.threshold_text
    finite = not math.isinf(float(text))
    literal = text if finite else f'float("{text}")'
    identifier = '"' + (name or "score").replace('"', '""') + '"'
    column = "scores" if name is None else f"df[{name!r}]"
    tests = [f"{column} {point.operator} {literal}"]
    sql = f"{identifier} {point.operator} {text}" if finite else f"1 = {int(point.flag_rate > 0)}"
    for code in _flagged_markers(point):
        tests.append(f"{column} != {code}")
        sql += f" AND {identifier} <> {code}"
    return {
        "python": f"flagged = {tests[0] if len(tests) == 1 else ' & '.join(f'({test})' for test in tests)}",
        "sql": sql,
        "sklearn": _sklearn(point, literal if finite else f"{'-' * text.startswith('-')}1e308"),
    }


def _flagged_markers(point: OperatingPoint) -> list[str]:
    """The numbers, such as -999, that stand for a missing score and that the bare rule would flag."""
    sign = -1 if point.evaluation.lower_is_positive else 1
    codes = marker_codes(list(map(str, point.evaluation.options.get("missing", ()))))
    return [
        repr(code).removesuffix(".0") for code in codes if math.isfinite(code) and sign * code >= sign * point.threshold
    ]


def _sklearn(point: OperatingPoint, threshold: str) -> str:
    ev = point.evaluation
    if ev.lower_is_positive:
        return "# FixedThresholdClassifier flags only high scores, so it cannot apply this rule. Use the Python form."
    method = "predict_proba" if ev.is_probability else "decision_function"
    # scikit-learn's default, the class that sorts last, is the positive one of every pair that needs no `positive`.
    is_usual = ev.options.get("positive") is None and not ev.origin.positive.startswith("+")
    positive = "" if is_usual else f"pos_label={_label(ev)}, "
    return (
        f"# This holds if the scores were the model's own {method}, unchanged.\n"
        "from sklearn.frozen import FrozenEstimator\n"
        "from sklearn.model_selection import FixedThresholdClassifier\n\n"
        "classifier = FixedThresholdClassifier(\n"
        f"    FrozenEstimator(model), threshold={threshold}, {positive}"
        f'response_method="{method}"\n'
        ")"
    )


def _label(ev: Evaluation) -> str:
    """The positive label as the value that it probably had when the model was fitted. A file keeps only its text."""
    text = ev.origin.positive
    if ev.origin.source is None and isinstance(ev.options.get("positive"), str):
        return repr(text)
    if text.lower() in ("true", "false"):
        return text.title()
    digits = text.removeprefix("-")
    return text if digits.isascii() and digits.isdecimal() and str(int(text)) == text else repr(text)


def data_options(ev: Evaluation) -> dict[str, Any]:
    """The keywords of `evaluate` that were set, apart from the data, label and score."""
    origin = ev.origin
    options = dict(ev.options) | {name: getattr(origin.schema, name) for name in ("weights", "counts", "by")}
    for name in ("positive", "negative"):
        options[name] = None if options.get(name) is None else getattr(origin, name)
    options["missing"] = list(options.get("missing", ()))
    options |= {"lower_is_positive": ev.lower_is_positive, "prevalence": ev.prevalence, "volume": ev.volume}
    return {name: value for name, value in options.items() if value is not None and value is not False and value != []}


def python_call(point: OperatingPoint) -> str:
    """Two lines that reproduce the point. Arrays, frames and functions appear under placeholder names."""
    ev, choice = point.evaluation, point.choice
    origin = ev.origin
    arguments = [repr(origin.label) if origin.label else "labels", repr(origin.score) if origin.score else "scores"]
    if origin.source or origin.label or origin.score:
        arguments.append(f"data={origin.source!r}" if origin.source not in (None, "-") else "data=df")
    arguments += [f"{name}={value!r}" for name, value in data_options(ev).items()]
    arguments += [f"{name}={name}" for name in _unnamed_columns(ev)]

    constraints = [str(constraint) for constraint in choice.where]
    keywords = {"where": constraints[0] if len(constraints) == 1 else constraints}
    keywords |= {name: getattr(choice, name) for name in ("guarantee", "every_group")}
    rest = "".join(f", {name}={value!r}" for name, value in keywords.items() if value)
    objective = repr(choice.objective) if isinstance(choice.objective, str) else "objective"
    if choice.cost:
        prices = (f"{c}={f'{c}_costs' if p is None else repr(p)}" for c, p in choice.cost.to_dict().items() if p != 0)
        objective = f"cutline.Cost({', '.join(prices)})"
    threshold = repr(point.threshold) if math.isfinite(point.threshold) else f'float("{point.threshold}")'
    if choice.searched:
        call = f"best({objective}{rest})"
    elif choice.cost or choice.every_group:
        call = f"choose(cutline.Choice({threshold}, {objective if choice.cost else None}{rest}))"
    else:
        call = f"at({threshold}{rest})"
    return f"ev = cutline.evaluate({', '.join(arguments)})\np = ev.{call}"


def command(point: OperatingPoint, verb: str = "eval", source: str | None = None, **more: Any) -> str | None:
    """The command that reproduces the point, or None if it came from arrays or a Python function.

    `source` names a file for data that has none, and `more` holds further options.
    """
    ev, choice = point.evaluation, point.choice
    prices = choice.cost.to_dict() if choice.cost else {}
    source = source or ev.origin.source
    if source is None or callable(choice.objective) or None in prices.values() or _unnamed_columns(ev):
        return None
    options = {"label": ev.origin.label, "score": ev.origin.score} | data_options(ev)
    options |= {"threshold": choice.threshold, "best": None if prices else choice.objective}
    options |= {f"cost_{cell}": price for cell, price in prices.items() if price != 0 or cell != "tp"}
    options |= {"where": [str(constraint).replace(" ", "") for constraint in choice.where]}
    options |= {"guarantee": choice.guarantee, "every_group": choice.every_group}
    source = f"./{source}" if source.startswith("-") and source != "-" else source
    return shlex.join(["cutline", verb, source, *flags(options | more)])


def flags(options: dict[str, Any]) -> list[str]:
    """Keywords as the command spells them."""
    words = []
    for name, given in options.items():
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is not None and value is not False:
                words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return words


def _unnamed_columns(ev: Evaluation) -> list[str]:
    store = ev.sample.store
    present = {"weights": store.weighted, "counts": store.counted, "by": bool(store.group_names)}
    return [name for name, is_present in present.items() if is_present and getattr(ev.origin.schema, name) is None]
