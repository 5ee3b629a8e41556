"""What a decision file holds. docs/formats.md describes it."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from cutline.data.schema import ROLES, SCHEMA_OPTIONS, Schema
from cutline.errors import InputError
from cutline.policy.constraints import parse_constraints
from cutline.policy.rules import Cut, Figure

FORMAT = "cutline-decision"
VERSION = 2
CLASS_OPTIONS = ("positive", "negative", "one_vs_rest")

Count = Annotated[float, Meta(ge=0, le=1e300)]
RowCount = Annotated[int, Meta(ge=0, le=2**62)]
_KINDS = {"text": str | int | float | None, "texts": list[str], "switch": bool}
_Options = msgspec.defstruct(
    "Options",
    [(name, _KINDS.get(each.kind, str | bool | None), None) for name, each in SCHEMA_OPTIONS.items()],
    forbid_unknown_fields=True,
)


class Classes(Struct):
    positive: str
    negative: str | None
    one_vs_rest: bool


class Conditions(Struct):
    prevalence: Annotated[float, Meta(gt=0, lt=1)] | None
    volume: Annotated[float, Meta(gt=0)] | None


class Prices(Struct):
    fp: float | str | None  # None for an array
    fn: float | str | None
    tp: float | str | None


class Aim(Struct):
    objective: str | None
    cost: Prices | None
    constraints: list[str]
    every_group: bool

    def __post_init__(self) -> None:
        parse_constraints(self.constraints, is_typed=False)


class Provenance(Struct):
    fingerprint: str
    rows: RowCount
    positives: RowCount
    negatives: RowCount
    left_out: dict[str, RowCount]
    arrays: list[str]  # the roles whose columns came as arrays
    groups: list[str] | None
    unlabelled: RowCount = 0


class Cells(Struct):
    tp: Count | None  # None where it is unknown
    fp: Count | None
    fn: Count | None
    tn: Count | None


class Ends(Struct):
    low: Figure | None
    high: Figure | None
    method: str = ""


class Record(Struct):
    """The fields that a reader relies on. A file may hold others."""

    rule: Cut
    columns: dict[str, Any]
    classes: Classes
    reading: dict[str, Any]
    population: Conditions
    choice: Aim
    data: Provenance
    counts: Cells
    sample: Cells
    metrics: dict[str, Figure | None]
    intervals: dict[str, Ends]

    def __post_init__(self) -> None:
        msgspec.convert(self.options, _Options)
        _ = [*map(self.metric, self.metrics), *map(self.interval, self.intervals)]  # each must fit a float
        flag_rate = self.intervals.get("flag_rate", Ends(None, None))
        if None in (self.metrics.get("flag_rate"), flag_rate.low, flag_rate.high):
            raise ValueError("the flag rate or its interval is missing")

    @property
    def options(self) -> dict[str, Any]:
        """The keywords that read the data as it was read."""
        return self.columns | msgspec.structs.asdict(self.classes) | self.reading

    def was_used(self, role: str) -> bool:
        return bool(self.columns.get(role)) or role in self.data.arrays

    def metric(self, name: str) -> float:
        return float("nan" if (value := self.metrics.get(name)) is None else value)

    def interval(self, name: str) -> tuple[float, float]:
        ends = self.intervals.get(name, Ends(None, None))
        return float("nan" if ends.low is None else ends.low), float("nan" if ends.high is None else ends.high)


def schema_fields(schema: Schema, positive: str, negative: str | None) -> dict[str, Any]:
    """A schema as the file lays it out. The direction is in the rule."""
    reading = {"drop_missing": False, "missing": (), **schema.given()}
    return {
        "columns": {role: getattr(schema, role) for role in ROLES},
        "classes": {"positive": positive, "negative": negative, "one_vs_rest": schema.one_vs_rest},
        "reading": {k: v for k, v in reading.items() if k not in (*ROLES, *CLASS_OPTIONS, "lower_is_positive")},
    }


def _from_version_1(content: dict[str, Any]) -> dict[str, Any]:
    data, columns = content["data"], content["columns"]
    used = {"weights": data["weighted"], "counts": data["counted"], "by": data["groups"]}
    arrays = [role for role, was_used in used.items() if was_used and columns[role] is None]
    return content | {"version": 2, "rule": {"kind": "cut", **content["rule"]}, "data": data | {"arrays": arrays}}


def migrated(content: Any, path: str) -> dict[str, Any]:
    """A file's content in today's format, or an error that names what is wrong with it."""
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError("bad_decision", f"{path} is not a decision file. Give a file that `save` wrote.")
    version: Any = content.get("version")
    if type(version) in (int, float) and version > VERSION:
        message = f"{path} has format version {version!r:.20}, from a newer cutline. Upgrade cutline to read it."
        raise InputError("newer_decision", message, version=version)
    try:
        if isinstance(version, bool) or version not in (1, VERSION):
            raise ValueError(f"its version cannot be {version!r:.60}")
        content = _from_version_1(content) if version == 1 else content
        msgspec.convert(content, Record)
    except (KeyError, TypeError, ValueError, OverflowError, msgspec.ValidationError) as error:
        raise damaged(path, error) from error
    return content


def damaged(path: str, error: Exception) -> InputError:
    fault = f"{error} is missing" if isinstance(error, KeyError) else f"{error!s:.300}".replace("`", "'")
    message = f"The decision file {path} is damaged: {fault}. Restore it, or save the decision again."
    return InputError("bad_decision", message)
