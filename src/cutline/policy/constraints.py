"""Constraints such as "precision >= 0.9". They are parsed, never run as code."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from cutline.arguments import read_number, write_number
from cutline.engine.metrics import TOLERANCE, Metric, clinical_word, find_metric
from cutline.errors import InputError
from cutline.policy.costs import Cost

MOST_CHARACTERS = 2000
MOST_CONSTRAINTS = 50

_SPELLINGS = {"≥": ">=", "=>": ">=", "≤": "<=", "=<": "<="}
_MIRRORED = {">=": "<=", ">": "<", "<=": ">=", "<": ">"}
_OPERATOR = re.compile(r"(>=|<=|=>|=<|≥|≤|>|<)")
_SEPARATOR = re.compile(r"\band\b|&+|;|(?<![0-9]),|,(?![0-9])", re.IGNORECASE)
_STARTS_AS_NUMBER = re.compile(r"[-+−.0-9]")


@dataclass(frozen=True, slots=True)
class Constraint:
    """A floor or a ceiling on one metric."""

    metric: Metric
    operator: str  # ">=", ">", "<=" or "<"
    value: float
    cost: Cost | None = field(default=None, compare=False)  # for a limit on money; a Choice fills it in
    word: str | None = field(default=None, compare=False)  # the metric as it was typed, if in a clinician's word

    def __str__(self) -> str:
        return f"{self.metric.name} {self.operator} {self.limit_text}"

    def __repr__(self) -> str:
        return repr(str(self))

    @property
    def as_typed(self) -> str:
        return f"{self.word or self.metric.name} {self.operator} {self.limit_text}"

    @property
    def limit_text(self) -> str:
        return write_number(self.value, is_amount(self.metric))

    @property
    def is_floor(self) -> bool:
        return self.operator[0] == ">"

    @property
    def is_capacity(self) -> bool:
        """One team reviews every group's alerts, so a limit on them is always for the whole."""
        return self.metric.per_day

    @property
    def sign(self) -> int:
        return 1 if self.is_floor else -1

    def floor(self, unit: Any = 1.0) -> Any:
        """The least that sign × metric may be. A value within the tolerance of the limit equals it."""
        slack = TOLERANCE * max(abs(self.value), unit)
        return self.sign * self.value + (-slack if self.operator.endswith("=") else slack)

    def for_more_cases(self, ratio: float) -> Constraint:
        """A limit on a count grows with the data."""
        if not self.metric.is_count or math.isclose(ratio, 1):
            return self
        return replace(self, value=float(f"{self.value * ratio:.6g}"))

    def is_met(self, values: Any) -> Any:
        return self.sign * values >= self.floor()


def is_amount(metric: Metric) -> bool:
    """Whether people may write it with thousands."""
    return metric.per_day or metric.is_count or math.isinf(metric.low)


def parse_constraints(where: str | Iterable[str | Constraint] | None, is_typed: bool = True) -> tuple[Constraint, ...]:
    """One constraint, several joined by "and" or commas, or a list of them. In a file, 1.125 is never thousands."""
    if where is None:
        return ()
    found: list[Constraint] = []
    for item in where if isinstance(where, list | tuple | set) else [where]:
        if isinstance(item, Constraint):
            found.append(item)
        elif not isinstance(item, str):
            raise InputError(
                "bad_option", f"`where` takes text such as 'precision >= 0.9', but {type(item).__name__} arrived."
            )
        elif not _SEPARATOR.sub("", item).strip():  # an unset shell variable must not drop a constraint unnoticed
            raise InputError(
                "bad_constraint", "A constraint is empty. Give one such as 'precision >= 0.9', or leave out `where`."
            )
        elif len(item) > MOST_CHARACTERS:
            raise InputError(
                "bad_constraint", f"A constraint may have at most {MOST_CHARACTERS:,} characters. Shorten it."
            )
        else:
            found += [
                c for part in _SEPARATOR.split(item) if part.strip() for c in _parse(" ".join(part.split()), is_typed)
            ]
    if len(found) > MOST_CONSTRAINTS:
        raise InputError(
            "bad_constraint", f"At most {MOST_CONSTRAINTS} constraints can be given, but there are {len(found)}."
        )
    return tuple({str(constraint): constraint for constraint in found}.values())


def _parse(text: str, is_typed: bool) -> list[Constraint]:
    parts = [_SPELLINGS.get(part, part.strip()) for part in _OPERATOR.split(text.strip("'\""))]
    if len(parts) == 5:  # 0.1 <= flag_rate <= 0.2
        if not re.search(r"\bor\b", parts[2]):
            return [
                _build(text, parts[2], _MIRRORED[parts[1]], parts[0], is_typed),
                _build(text, parts[2], parts[3], parts[4], is_typed),
            ]
        raise InputError(
            "bad_constraint", f"Cannot read {text!r:.80}: all constraints must hold, so join them with 'and', not 'or'."
        )
    if len(parts) == 3 and _STARTS_AS_NUMBER.match(parts[0]):
        return [_build(text, parts[2], _MIRRORED[parts[1]], parts[0], is_typed)]
    if len(parts) == 3:
        return [_build(text, parts[0], parts[1], parts[2], is_typed)]
    # A shell takes an unquoted > for a redirection, and only the metric's name arrives.
    raise InputError(
        "bad_constraint",
        f"Cannot read the constraint {text!r:.80}. Give a metric, >= or <=, and a number, "
        'all within quotes, as in "precision >= 0.9".',
    )


def _build(text: str, name: str, operator: str, limit: str, is_typed: bool) -> Constraint:
    metric = find_metric(name)
    value = read_number(limit, f"In {text!r:.80}, the limit", is_typed and is_amount(metric)) + 0.0
    if limit.endswith("%") and math.isinf(metric.high):
        raise InputError("bad_constraint", f"In {text!r:.80}, {metric.name} is not a share, so leave out the % sign.")
    if not metric.low <= value <= metric.high or math.isinf(value):
        span = f"is at least {metric.low:g}" if math.isinf(metric.high) else f"lies from {metric.low:g} to 1"
        span = "is finite" if math.isinf(metric.low) else span
        remedy = f"Did you mean {value / 100:g}, or {value:g}%?" if 1 < value <= 100 else "Give a value in that range."
        raise InputError(
            "bad_constraint", f"In {text!r:.80}, {limit:.40} is out of range: {metric.name} {span}. {remedy}"
        )
    return Constraint(metric, operator, value, word=clinical_word(name))
