"""The decision file: a threshold, what it was chosen for, and the evidence. docs/formats.md gives the format."""

from __future__ import annotations

import copy
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from cutline.data.context import Context, position_place
from cutline.data.numbers import as_numbers
from cutline.data.schema import MaybeLabelled
from cutline.engine.axis import Array, Number
from cutline.errors import InputError
from cutline.io.reading import read
from cutline.output import PathLike, atomic_file
from cutline.plain import to_json
from cutline.policy.constraints import Constraint, parse_constraints
from cutline.policy.record import Record, migrated
from cutline.result import Result

MOST_BYTES = 20_000_000  # room for the names of many groups
ROUNDING = 1e-4  # a probability may overshoot 0 or 1 by this


class Decision(Result):
    """A recorded threshold that can flag new scores. `cutline.load` gives one."""

    def __init__(self, content: dict[str, Any]) -> None:
        self._content, self.record = content, msgspec.convert(content, Record)
        rule = self.record.rule
        self.threshold: Number = rule.value
        self.threshold_text: str = rule.threshold_text
        self.operator: str = rule.operator
        self.lower_is_positive: bool = rule.lower_is_positive
        self.positive: str = self.record.classes.positive
        self.constraints: tuple[Constraint, ...] = parse_constraints(self.record.choice.constraints, is_typed=False)

    def __repr__(self) -> str:
        score = self.record.columns.get("score") or "score"
        return f"Decision(flag as {self.positive!r} when {score} {self.operator} {self.threshold_text})"

    def to_dict(self) -> dict[str, Any]:
        return copy.deepcopy(self._content)

    def to_json(self) -> str:
        return to_json(self._content) + "\n"

    def save(self, path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
        """Write the file whole or not at all, and never over one of `inputs`."""
        with atomic_file(path, inputs) as file:
            file.write(self.to_json().encode())

    def flag(self, scores: ArrayLike, *, predicted: ArrayLike | None = None) -> NDArray[np.bool_]:
        """Which of these scores are flagged. One score gives one answer. A missing score is refused.

        If the decision was made with `predicted`, give each score's predicted class too.
        """
        if isinstance(scores, int | float | np.number):
            one: Any = [scores] if type(scores) in (int, float) else np.array([scores])
            return self.flag(one, predicted=None if predicted is None else np.array([predicted]))[0]
        return self.record.rule.flags(self._probabilities(self._checked(scores), predicted))

    def _probabilities(self, scores: Array, predicted: Any) -> Array:
        if self.record.was_used("predicted") != (predicted is not None):
            kind = "the confidence in the predicted class. Give" if predicted is None else "plain scores. Leave out"
            raise InputError("option_needed", f"The decision was made on {kind} `predicted`.")
        if predicted is None:
            return scores
        return read(MaybeLabelled(None, scores, predicted=predicted, positive=self.positive)).scores

    def _checked(self, scores: Any) -> Array:
        markers = self.record.reading.get("missing", ())
        values, missing = as_numbers(scores, Context("score", None, position_place, markers))
        unusable = ~np.isfinite(values) if missing is None else missing | ~np.isfinite(values)
        fault, remedy = "missing or infinite", "Decide what such a case deserves before you flag the rest."
        if not unusable.any() and self.record.rule.is_on_probabilities:
            unusable, fault = (values < -ROUNDING) | (values > 1 + ROUNDING), "outside 0 to 1"
            remedy = "The decision was made on probabilities: give those, and not margins, logits or percentages."
        if unusable.any():
            rows, first = int(unusable.sum()), int(unusable.argmax())
            message = f"{rows:,} of the scores are {fault}, the first at position {first}. {remedy}"
            raise InputError("bad_rows", message, rows=rows, first=first)
        return values


def load(path: PathLike) -> Decision:
    """Open a decision file that `save` or --save wrote."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            "bad_decision", f"A decision is given as the name of its file, but {type(path).__name__} arrived."
        )
    try:
        with Path(path).expanduser().open("rb") as file:
            raw = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(
            "unreadable_file", f"Cannot read the decision file {path}: {error.strerror}. Check its name."
        ) from error
    remedy = "Give a file that `save` wrote."
    if len(raw) > MOST_BYTES:
        raise InputError(
            "bad_decision", f"{path} is not a decision file: it is larger than {MOST_BYTES:,} bytes. {remedy}"
        )
    try:
        content = json.loads(raw)
    except (ValueError, RecursionError) as error:
        raise InputError(
            "bad_decision", f"{path} is damaged or is no decision file: it is not valid JSON ({error}). {remedy}"
        ) from error
    return Decision(migrated(content, str(path)))
