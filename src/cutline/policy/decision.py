"""The decision file: a threshold, what it was chosen for, and the evidence. docs/formats.md gives the format."""

from __future__ import annotations

import copy
import json
import math
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cutline.data.context import Context, position_place
from cutline.data.numbers import as_numbers
from cutline.engine.axis import Axis, Number
from cutline.errors import InputError
from cutline.output import PathLike
from cutline.plain import strict, to_json
from cutline.policy.constraints import Constraint, parse_constraints
from cutline.policy.decision_format import FORMAT, NARROW_TYPES, VERSION, checked
from cutline.result import Result
from cutline.version import __version__

if TYPE_CHECKING:
    from cutline.results.point import OperatingPoint

MOST_BYTES = 20_000_000  # room for the names of many groups


class Decision(Result):
    """A recorded threshold that can flag new scores. `cutline.load` gives one."""

    def __init__(self, content: dict[str, Any]) -> None:
        self.content = content
        rule = content["rule"]
        self.threshold: Number = float(cut) if isinstance(cut := rule["threshold"], str) else cut
        self.threshold_text: str = rule["threshold_text"]
        self.operator: str = rule["operator"]
        self.lower_is_positive: bool = self.operator == "<="
        self.positive: str = content["classes"]["positive"]
        self.constraints: tuple[Constraint, ...] = parse_constraints(content["choice"]["constraints"])

    def __repr__(self) -> str:
        score = self.content["columns"]["score"] or "score"
        return f"Decision(flag as {self.positive!r} when {score} {self.operator} {self.threshold_text})"

    def to_dict(self) -> dict[str, Any]:
        return copy.deepcopy(self.content)

    def to_json(self) -> str:
        return to_json(self.content) + "\n"

    def flag(self, scores: Any) -> NDArray[np.bool_]:
        """Which of these scores are flagged. One score gives one answer. A missing score is refused."""
        if isinstance(scores, int | float | np.number):
            return self.flag([scores] if type(scores) in (int, float) else np.array([scores]))[0]
        markers = self.content["reading"]["missing"]
        values, missing = as_numbers(scores, Context("score", None, position_place, markers))
        unusable = ~np.isfinite(values) if missing is None else missing | ~np.isfinite(values)
        if unusable.any():
            raise InputError(
                "bad_rows",
                f"{unusable.sum():,} of the scores are missing or infinite, the first at position {unusable.argmax()}. "
                "Decide what such a case deserves before you flag the rest.",
            )
        return Axis(values.dtype, self.lower_is_positive).flags(values, self.cut_for(values.dtype))

    def cut_for(self, score_type: np.dtype[Any]) -> Number:
        """The threshold for scores of this type."""
        recorded = np.dtype(NARROW_TYPES.get(self.content["rule"]["score_type"], np.float64))
        return Axis(recorded, self.lower_is_positive).cut_for(self.threshold, score_type)


def record(point: OperatingPoint) -> Decision:
    ev, options = point.evaluation, point.evaluation.options
    facts = ev.to_dict()
    names = [name for name in point.metric_names if not math.isnan(point.metric(name))]
    money = ("cost", "savings", "amount_caught") if point.choice.cost else ()
    figures = point.to_dict()
    content = {
        "format": FORMAT,
        "version": VERSION,
        "cutline_version": __version__,
        "rule": {
            **{name: figures[name] for name in ("threshold", "threshold_text", "operator", "equivalent")},
            "score_type": ev.score_type,
        },
        "columns": facts["columns"],
        "classes": {
            "positive": ev.origin.positive,
            "negative": None if options["negative"] is None else ev.origin.negative,
            "one_vs_rest": bool(options["one_vs_rest"]),
        },
        "reading": {"drop_missing": bool(options["drop_missing"]), "missing": list(map(str, options["missing"]))},
        "population": {name: facts[name] for name in ("prevalence", "volume", "base_rate")},
        "choice": point.choice.to_dict(),
        "data": {
            "file": ev.origin.source and Path(ev.origin.source).name,  # a folder's name is nobody else's business
            "fingerprint": ev.fingerprint,
            **{name: facts[name] for name in ("rows", "positives", "negatives", "left_out")},
            "weighted": ev.sample.store.weighted,
            "counted": ev.sample.store.counted,
            "groups": [str(name) for name in ev.groups] if point.choice.every_group else None,
        },
        "counts": point.counts._asdict(),
        "sample": figures["sample"],
        "metrics": {
            name: (facts | figures)[name] for name in ("auc", "average_precision", *point.metric_names, *money)
        },
        "intervals": facts["intervals"] | {name: point.interval(name).to_dict() for name in names},
        "warnings": ev.warnings + point.warnings,
    }
    return Decision(strict(content))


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
    return Decision(checked(content, str(path)))
