"""What a decision file must hold."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from cutline.engine.axis import roundings
from cutline.engine.metrics import CELLS
from cutline.errors import InputError
from cutline.policy.constraints import parse_constraints

FORMAT = "cutline-decision"
VERSION = 1
NARROW_TYPES: dict[str, Any] = {"float16": np.float16, "float32": np.float32}

Test = Callable[[Any], bool]


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= 1.7976931348623157e308


def _is_figure(value: Any) -> bool:
    return _is_number(value) or value in (None, "inf", "-inf")


def _of(kind: type) -> Test:
    return lambda value: type(value) is kind


def _optional(test: Test) -> Test:
    return lambda value: value is None or test(value)


def _is_count(value: Any) -> bool:
    return _is_number(value) and value >= 0


def _is_texts(value: Any) -> bool:
    return type(value) is list and all(type(item) is str for item in value)


def _is_interval(value: Any) -> bool:
    return type(value) is dict and all(_is_figure(value.get(end, "")) for end in ("low", "high"))


def _is_cost(value: Any) -> bool:
    prices = [value.get(cell, {}) for cell in ("fp", "fn", "tp")] if type(value) is dict else [{}]
    return all(price is None or type(price) is str or _is_number(price) for price in prices)


def _table_of(test: Test) -> Test:
    return lambda value: type(value) is dict and all(map(test, value.values()))


_NAME = _optional(_of(str))

# Each field that a reader relies on. Others are kept as they are.
FIELDS: dict[str, Any] = {
    "cutline_version": _of(str),
    "rule": {
        "threshold": lambda value: value is not None and _is_figure(value),
        "threshold_text": _of(str),
        "operator": lambda value: value in (">=", "<="),
        "score_type": _of(str),
    },
    "columns": dict.fromkeys(("label", "score", "weights", "counts", "by"), _NAME),
    "classes": {"positive": _of(str), "negative": _NAME, "one_vs_rest": _of(bool)},
    "reading": {"drop_missing": _of(bool), "missing": _is_texts},
    "population": {
        "prevalence": _optional(lambda value: _is_number(value) and 0 < value < 1),
        "volume": _optional(lambda value: _is_number(value) and value > 0),
    },
    "choice": {"objective": _NAME, "cost": _optional(_is_cost), "constraints": _is_texts, "every_group": _of(bool)},
    "data": {
        "fingerprint": _of(str),
        "rows": _is_count,
        "positives": _is_count,
        "weighted": _of(bool),
        "counted": _of(bool),
        "groups": _optional(_is_texts),
        "left_out": _table_of(_is_count),
    },
    "counts": dict.fromkeys(CELLS, _is_count),
    "sample": dict.fromkeys(CELLS, _is_count),
    "metrics": lambda value: _table_of(_is_figure)(value) and _is_number(value.get("flag_rate")),
    "intervals": lambda value: _table_of(_is_interval)(value) and _is_number(value.get("flag_rate", {}).get("low")),
}


def checked(content: Any, path: str) -> dict[str, Any]:
    """The content of a decision file, or an error that names what is wrong with it."""
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError("bad_decision", f"{path} is not a decision file. Give a file that `save` wrote.")
    version: Any = content.get("version")
    if _is_number(version) and version > VERSION:
        raise InputError(
            "newer_decision",
            f"{path} has format version {version}, from a newer cutline. This one reads up to version {VERSION}: "
            "upgrade cutline.",
        )
    fields = {"version": lambda value: _is_number(value) and value == VERSION, **FIELDS}
    fault = next(_faults(content, fields, ""), None) or _disagreement(content)
    if fault:
        raise InputError(
            "bad_decision", f"The decision file {path} is damaged: {fault}. Restore it, or save the decision again."
        )
    return content


def _faults(content: dict[str, Any], fields: dict[str, Any], prefix: str) -> Iterator[str]:
    for name, test in fields.items():
        if name not in content:
            yield f'"{prefix}{name}" is missing'
        elif isinstance(test, dict) and isinstance(content[name], dict):
            yield from _faults(content[name], test, f"{prefix}{name}.")
        elif isinstance(test, dict) or not test(content[name]):
            yield f'"{prefix}{name}" cannot be {content[name]!r:.60}'


def _disagreement(content: dict[str, Any]) -> str | None:
    """People read the text and programs apply the number, so an edit to one alone must not pass."""
    rule = content["rule"]
    try:
        parse_constraints(content["choice"]["constraints"])
        number, text = float(rule["threshold"]), float(rule["threshold_text"])
    except InputError as error:
        return f"a constraint cannot be read ({error.message.rstrip('.')})"
    except ValueError:
        return '"rule.threshold_text" is not a number'
    own_type = NARROW_TYPES.get(rule["score_type"], np.float64)
    with np.errstate(over="ignore"):
        if own_type(number) == own_type(text) or (math.isfinite(number) and text in roundings(number)):
            return None
    return f'"rule.threshold" is {number} but "rule.threshold_text" is {text}'
