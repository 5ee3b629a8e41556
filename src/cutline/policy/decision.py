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

from cutline.data.columns.context import Context, position_place
from cutline.data.columns.numbers import as_numbers
from cutline.data.columns.vectors import as_matrix, shared_index
from cutline.data.schema import MaybeLabelled
from cutline.engine.axis import Array, Number
from cutline.errors import InputError
from cutline.io.elements import load_named
from cutline.io.names import find_column
from cutline.io.opening import open_table
from cutline.io.reading import read
from cutline.output import PathLike, atomic_file
from cutline.plain import to_json
from cutline.policy.constraints import Constraint, parse_constraints
from cutline.policy.parts import has_parts, parted
from cutline.policy.record import Record, migrated
from cutline.policy.rules import BandRule, Cut, EachRule, Policy
from cutline.result import Result
from cutline.wording import listing

MOST_BYTES = 60_000_000  # room for 10,000 groups with a threshold each
ROUTES = np.array(["clear", "review", "flag"])
ROUNDING = 1e-4  # a probability may overshoot 0 or 1 by this


class Decision(Result):
    """A recorded rule that can flag new scores. `cutline.load` gives one."""

    def __init__(self, content: dict[str, Any], path: str = "") -> None:
        self.policy: Policy
        self.parts: dict[str, Decision] = {}  # each cut of a band, or each group's or label's, as a decision by itself
        if has_parts(content):
            self.policy, parts = parted(content, path)
            self.parts = {name: Decision(part) for name, part in parts.items()}
            self.record: Record = next(iter(self.parts.values())).record
        else:
            self.record = msgspec.convert(content, Record)
            self.policy = self.record.rule
        self._content = content
        self.operator: str = self.record.rule.operator
        self.lower_is_positive: bool = self.record.rule.lower_is_positive
        self.positive: str = self.record.classes.positive
        self.constraints: tuple[Constraint, ...] = parse_constraints(self.record.choice.constraints, is_typed=False)

    @property
    def threshold(self) -> Number:
        """For a band, the one at which cases are flagged."""
        return self._cut.value

    @property
    def threshold_text(self) -> str:
        return self._cut.threshold_text

    @property
    def _cut(self) -> Cut:
        if isinstance(self.policy, EachRule):
            raise AttributeError(f"Each {self.policy.key} has its own threshold, as in decision.parts[name].threshold.")
        return self.record.rule

    def __repr__(self) -> str:
        if isinstance(self.policy, EachRule):
            return f"Decision(a threshold for each {self.policy.key}: {listing(self.parts)})"
        score = self.record.columns.get("score") or "score"
        review = f", else review when {self.operator} {self.parts['clear'].threshold_text}" if self.parts else ""
        return f"Decision(flag as {self.positive!r} when {score} {self.operator} {self.threshold_text}{review})"

    def to_dict(self) -> dict[str, Any]:
        return copy.deepcopy(self._content)

    def to_json(self) -> str:
        return to_json(self._content) + "\n"

    def save(self, path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
        """Write the file whole or not at all, and never over one of `inputs`."""
        with atomic_file(path, inputs) as file:
            file.write(self.to_json().encode())

    def flag(self, scores: ArrayLike, *, by: Any = None, predicted: ArrayLike | None = None) -> NDArray[np.bool_]:
        """Which of these scores are flagged. One score gives one answer. A missing score is refused.

        With a threshold for each group, `by` gives each score's group, or one group for all. With one for each label,
        give a matrix or a frame. If the decision was made with `predicted`, give each score's predicted class too.
        """
        rule = self.policy
        if isinstance(rule, EachRule) and rule.key == "label" and by is None:
            return np.column_stack([self.flag(column, by=name) for name, column in self._by_label(rule, scores)])
        if isinstance(rule, EachRule) == (by is None):
            kind = "a threshold for each group. Give" if by is None else "one rule for all. Leave out"
            raise InputError("option_needed", f"The decision has {kind} `by`.")
        if isinstance(scores, int | float | np.number):
            one: Any = [scores] if type(scores) in (int, float) else np.array([scores])
            return self.flag(one, by=by, predicted=None if predicted is None else np.array([predicted]))[0]
        if isinstance(rule, EachRule) and np.isscalar(by):
            part = next((part for name, part in self.parts.items() if name == str(by)), self)
            return rule.cuts_for([by])[0].flags(self._probabilities(part._checked(scores), predicted))
        shared_index([("score", scores), ("by", by)])
        values = self._probabilities(self._checked(scores), predicted)
        return rule.flags(values, by) if isinstance(rule, EachRule) else self._cut.flags(values)

    def route(self, scores: ArrayLike, *, by: Any = None, predicted: ArrayLike | None = None) -> NDArray[np.str_]:
        """As `flag`, but with "flag", "review" or "clear" for each score. Only a band sends any to review."""
        flagged = self.flag(scores, by=by, predicted=predicted)
        kept = self.parts["clear"].flag(scores, predicted=predicted) if isinstance(self.policy, BandRule) else flagged
        return ROUTES[np.add(flagged, kept, dtype=np.intp)]

    def _by_label(self, rule: EachRule, scores: Any) -> list[tuple[str, Any]]:
        """A frame's columns are found by their recorded names, and a matrix's by their order."""
        labels = [part.name for part in rule.parts]
        names = self._content.get("summary", {}).get("scores") or labels
        if hasattr(scores, "columns") and names != list(map(str, range(len(labels)))):
            table = open_table(scores, None, ())
            names = [find_column(table, name, None) for name in names]
            columns = list(map(load_named(table, dict.fromkeys(names, "score")).get, names))
        else:
            columns = list(as_matrix(scores, "scores").T)
        if len(columns) != len(rule.parts):
            message = (
                f"The decision has {len(labels):,} labels, and the scores {len(columns):,} columns. Give one each."
            )
            raise InputError("unequal_lengths", message)
        return list(zip(labels, columns, strict=True))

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
        cuts = [part.record.rule for part in self.parts.values()] or [self.record.rule]
        if not unusable.any() and all(cut.is_on_probabilities for cut in cuts):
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
    return Decision(content if has_parts(content) else migrated(content, str(path)), str(path))
