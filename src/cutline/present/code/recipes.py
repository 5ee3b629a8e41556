"""A policy as code that needs no cutline: Python on a frame, a SQL condition, and around a scikit-learn model."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from cutline.data.columns.numbers import marker_codes
from cutline.data.labels import identity
from cutline.data.predicted import mirrored
from cutline.data.rows import Origin
from cutline.engine.axis import Axis
from cutline.policy.rules import Cut, text_for_any_precision

SPELLINGS = {"1": ("1", "1.0", "+1", "true"), "0": ("0", "0.0", "false")}
INSIDE = """\
import json
import numpy as np

def inside(cells, steps, dtype=None):
    for step in steps:
        cells = [json.loads(cell) if isinstance(cell, str) else cell for cell in cells]
        cells = [cell[step] if hasattr(cell, "__len__") else None for cell in cells]
    return np.array(cells, dtype)

"""


class Language(NamedTuple):
    column: Callable[[str | None, str], str]  # from a name, or for an array from its role
    inside: Callable[[tuple[str | int, ...], str | None], str]  # from the steps to it, and a type of float
    literal: Callable[[Any], str]
    as_number: str  # a column that may be Boolean
    equals: str
    differs: str
    both: str
    either: str
    term: str
    never: str

    def of_role(self, origin: Origin, role: str, score_type: str = "") -> str:
        if (name := origin.schema.name_of(role)) not in origin.nested or name is None:
            return self.column(name, role)
        return self.inside(origin.nested[name], score_type if score_type.startswith("float") else None)

    def is_in_group(self, origin: Origin, name: Any) -> str:
        by, spellings = self.of_role(origin, "by"), origin.spellings.get(name, [name])
        tests = [f"{by} {self.equals} {self.literal(spelling)}" for spelling in spellings]
        return tests[0] if len(tests) == 1 else f"({self.either.join(map(self.term.format, tests))})"

    def all_of(self, tests: list[str]) -> str:
        return tests[0] if len(tests) == 1 else self.both.join(map(self.term.format, tests))


def _sql_literal(value: Any) -> str:
    if isinstance(value, int | float):
        return str(value).upper() if math.isfinite(value) else f"{math.copysign(1e308, value):g}".replace("+", "")
    return "'" + str(value).replace("'", "''") + "'"


def python_literal(value: Any) -> str:
    if isinstance(value, float) and math.isinf(value):
        return f'float("{value}")'
    return repr(value if isinstance(value, int | float | list) else str(value))


def _sql_column(name: str | None, role: str) -> str:
    return '"' + (name or role).replace('"', '""') + '"'


def _python_column(name: str | None, role: str) -> str:
    return {"score": "scores", "by": "groups"}.get(role, role) if name is None else f"df[{name!r}]"


def _sql_inside(steps: tuple[str | int, ...], float_type: str | None) -> str:
    """As PostgreSQL and DuckDB write it. They count elements from 1, and engines that do not refuse the cast."""
    text = _sql_column(str(steps[0]), "")
    for step in steps[1:]:
        is_key = isinstance(step, str)
        text = f"({text}).{_sql_column(str(step), '')}" if is_key else f"(CAST({text} AS FLOAT8[]))[{int(step) + 1}]"
    return f"CAST({text} AS FLOAT8)" if float_type and isinstance(steps[-1], str) else text


def _python_inside(steps: tuple[str | int, ...], float_type: str | None) -> str:
    return f"inside(df[{steps[0]!r}], {list(steps[1:])!r}{f', {float_type!r}' if float_type else ''})"


PYTHON = Language(
    _python_column, _python_inside, python_literal, "{} * 1.0", "==", "!=", " & ", " | ", "({})", '{} < float("-inf")'
)
SQL = Language(_sql_column, _sql_inside, _sql_literal, "CAST({} AS INTEGER)", "=", "<>", " AND ", " OR ", "{}", "1 = 0")


def rule_recipes(cut: Cut, origin: Origin) -> dict[str, str]:
    python = runnable(f"flagged = {condition(cut, origin, PYTHON)}")
    return {"python": python, "sql": condition(cut, origin, SQL), "sklearn": _sklearn(cut, origin)}


def runnable(python: str) -> str:
    """With the helper that reaches into a column of records or vectors, if it is needed."""
    return INSIDE + python if "inside(df[" in python else python


def condition(cut: Cut, origin: Origin, dialect: Language) -> str:
    """True for the rows that are flagged, and never for a missing score."""
    schema, score = origin.schema, dialect.of_role(origin, "score", cut.score_type)
    if cut.score_type == "uint8" and max(cut.score_range or [2]) <= 1:
        score = dialect.as_number.format(score)
    sign, text = -1 if cut.lower_is_positive else 1, cut.sql_text if dialect is SQL else None
    if sign * cut.value == math.inf:
        return dialect.never.format(score)
    limit = dialect.literal(cut.value) if math.isinf(cut.value) else text or cut.threshold_text
    tests = [f"{score} {cut.operator} {limit}"]
    if origin.predicted_classes and math.isfinite(cut.value):
        tests = [_by_prediction(cut, origin, dialect, score, tests[0])]
    if not cut.lower_is_positive and (origin.score or dialect is SQL):  # to some engines NaN is above every number
        tests.append(f"{score} < {dialect.literal(math.inf)}")
    codes = (code for code in marker_codes(schema.markers) if math.isfinite(code))
    flagged = (code for code in codes if sign * code >= sign * cut.value or origin.predicted_classes)
    tests += [f"{score} {dialect.differs} {repr(code).removesuffix('.0')}" for code in flagged]
    if schema.group is not None:
        tests.append(dialect.is_in_group(origin, schema.group))
    return dialect.all_of(tests)


def _by_prediction(cut: Cut, origin: Origin, dialect: Language, score: str, as_positive: str) -> str:
    """Where the other class is predicted, the confidence is cut from the other end. 1 - 0.56 would not give 0.44."""
    axis = Axis(np.dtype(cut.score_type), lower_is_positive=True)
    limit = mirrored(float(axis.score_type.type(cut.value)), axis.score_type)
    text = dialect.literal(limit)
    if dialect is SQL and math.isfinite(limit):
        text = text_for_any_precision(axis, repr(limit), limit, None)
    sides = as_positive, f"{score} <= {text}"
    predicted = dialect.of_role(origin, "predicted")
    cases = [
        dialect.all_of([f"{predicted} {dialect.equals} {dialect.literal(_typed(label))}", side])
        for label, side in zip(origin.predicted_classes or (), sides, strict=True)
        if label is not None
    ]
    either = dialect.either.join(f"({case})" for case in cases)
    return f"({either})" if dialect is SQL else either


def _typed(label: str) -> Any:
    """A label as the value that a reader of the file gives it."""
    if label.lower() in ("true", "false"):
        return label.lower() == "true"
    digits = label.removeprefix("-")
    return int(label) if digits.isascii() and digits.isdecimal() else label


def _sklearn(cut: Cut, origin: Origin) -> str:
    method = "predict_proba" if cut.is_on_probabilities else "decision_function"
    key = identity(origin.positive)
    # A file keeps only a label's text, so the model's own class is found by its spelling.
    spellings = SPELLINGS.get(key) or ((key, f"{key}.0") if isinstance(_typed(key), int) else (key,))
    lines = [
        f"# This holds if the scores were the model's own {method}, unchanged.",
        f"positive = next(c for c in model.classes_ if str(c).strip().casefold() in {list(spellings)!r})",
    ]
    if origin.schema.group is not None:
        lines.append(f"# It is for the group {origin.schema.group!r} alone.")
    if cut.lower_is_positive:
        return "# scikit-learn's scores are high for the positive class, and these are low. Use the Python form."
    threshold = cut.threshold_text if math.isfinite(cut.value) else _sql_literal(cut.value)
    if origin.schema.one_vs_rest or origin.dropped_other_labels:  # FixedThresholdClassifier takes only two classes
        scores = f"model.{method}(X)[:, list(model.classes_).index(positive)]"
        return "\n".join([*lines, "", "def flag(X):", f"    return {scores} >= {threshold}"])
    return "\n".join(
        [
            lines[0],
            "from sklearn.frozen import FrozenEstimator",
            "from sklearn.model_selection import FixedThresholdClassifier\n",
            *lines[1:],
            "classifier = FixedThresholdClassifier(",
            f'    FrozenEstimator(model), threshold={threshold}, pos_label=positive, response_method="{method}"\n)',
        ]
    )
