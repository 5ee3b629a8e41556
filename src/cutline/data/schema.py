"""Which column plays which role, and how it is read.

The fields here are the one table of options. The keywords of `evaluate` and `check`, the command's flags, the page's
upload form, the decision file and the code that reproduces a result are all made from it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeAlias, TypeVar

from numpy.typing import ArrayLike

from cutline.errors import InputError

Column: TypeAlias = str | int | ArrayLike | Sequence[object]  # a name in `data`, or a value for each row
Label: TypeAlias = str | int | float | bool
# The first six are roles of columns. "keys" and "ids" sort rows into sets, and "sizes" say how much a row counts.
Kind: TypeAlias = Literal["classes", "scores", "keys", "ids", "sizes", "times", "text", "texts", "number", "switch"]
Recast = TypeVar("Recast", bound="Schema")


class Option(NamedTuple):
    name: str
    kind: Kind
    title: str  # of its control on the page
    help: str
    placeholder: str  # for its value, in the command's help
    section: str
    default: Any
    can_be_false: bool = False  # cutline may find this role unasked, so False says that no column has it

    @property
    def is_role(self) -> bool:
        return self.kind in ("classes", "scores", "keys", "ids", "sizes", "times")

    @property
    def names_a_column(self) -> bool:
        return self.kind != "switch" and self.placeholder == "COLUMN"


def option(kind: Kind, title: str, help: str, placeholder: str = "COLUMN", section: str = "Data") -> Any:
    default = {"switch": False, "texts": ()}.get(kind)
    return field(default=default, metadata={"row": (kind, title, help, placeholder, section, default)})


@dataclass(frozen=True)
class Schema:
    """A role holds a column, None if it is left to cutline, or False if the data has no such column."""

    # fmt: off
    label: Column | None = option("classes", "Label column", "The true classes.")
    score: Column | None = option("scores", "Score column", "The model's scores.")
    _: KW_ONLY
    positive: Label | None = option("text", "Positive class", "The positive label, unless it is 1, true or yes.",
                                    "LABEL")
    negative: Label | None = option("text", "Negative class", "The negative label. Others are left out, and counted.",
                                    "LABEL")
    one_vs_rest: bool = option("switch", "One vs rest", "Take every label but the positive one as negative.")
    predicted: Column | Literal[False] | None = option("classes", "Predicted class",
                                                       "The predicted classes, if the score is the confidence in them.")
    lower_is_positive: bool = option("switch", "Lower is positive", "Flag when score <= threshold.")
    rivals: Sequence[str] = option("texts", "Compare with", "Other models' scores. A row that one lacks, all lack.")
    turn: Sequence[str] = option("texts", "Points the other way", "A score that points the other way from the rest.")
    weights: Column | Literal[False] | None = option("sizes", "Weights",
                                                     "Sampling weights. A row is still one observation.")
    counts: Column | None = option("sizes", "Counts", "How many observations each row stands for, as from GROUP BY.")
    unit: Column | Literal[False] | None = option("ids", "Unit", "Each row's patient, customer or other unit. Found "
                                                  "unasked if a column of ids repeats; none if rows are independent.")
    by: Column | None = option("keys", "Group by", "Each row's group.")
    group: Label | None = option("text", "Only the group", "Take only this one of the groups.", "NAME")
    time: Column | None = option("times", "Time", "When each row happened, to follow the threshold over time.")
    every: str | None = option("text", "Every", "A window of time: day, week, month, or as in 6h.", "LENGTH")
    time_zone: str | None = option("text", "Time zone", "Whose clocks cut the windows, as in Europe/Paris.", "NAME")
    partly_labelled: bool = option("switch", "Partly labelled", "Estimate for all rows from those that have a label, "
                                   "whose chance of one depends on the score.")
    drop_missing: bool = option("switch", "Drop missing", "Leave out, and count, rows with a missing value.")
    missing: Sequence[str] = option("texts", "Marker for missing", "The data's own marker for a missing value.",
                                    "TOKEN")
    sheet: str | int | None = option("text", "Sheet", "The sheet of a workbook.", "NAME")
    query: str | None = option("text", "--query", "The SQL that selects the rows from a database.", "SQL", "Database")
    # fmt: on

    label_optional: ClassVar[bool] = False
    labels_may_be_late: ClassVar[bool] = False

    def __post_init__(self) -> None:
        held = vars(self)
        for name in _SWITCHES:
            if type(held[name]) is not bool:
                held[name] = switch(name, held[name])
        for name in _LISTS:
            if (given := held[name]) is not _NONE_GIVEN:
                items = () if given is None else [given] if isinstance(given, str | int | float) else given
                held[name] = tuple(str(item).strip() if name == "missing" else str(item) for item in items)

    @property
    def markers(self) -> tuple[str, ...]:
        return tuple(self.missing)

    def columns(self) -> list[tuple[str, Any]]:
        """Each column that is given, after its role. The scores come first."""
        pairs = [("score", score) for score in (self.score, *self.rivals)]
        pairs += [(role, getattr(self, role)) for role in ROLES if role != "score"]
        return [(role, column) for role, column in pairs if column is not None and column is not False]

    def name_of(self, role: str) -> str | None:
        return column if isinstance(column := getattr(self, role), str) else None

    def given(self) -> dict[str, Any]:
        """The options that are not at their defaults."""
        options = ((OPTIONS[name], value) for name, value in vars(self).items() if name in OPTIONS)
        return {option.name: value for option, value in options if value is not option.default}

    def recast(self, kind: type[Recast], **changes: Any) -> Recast:
        """The options that `kind` shares with this one."""
        shared = {name: value for name, value in vars(self).items() if name in kind.__dataclass_fields__}
        return kind(**shared | changes)

    def for_model(self, index: int) -> Self:
        """The schema in which one of the scores is the model, with its own direction, and the rest are its rivals."""
        if not self.rivals and not self.turn:
            return self
        scores = [self.score, *self.rivals]
        turned = [isinstance(score, str) and score in self.turn for score in scores]
        score, is_turned = scores.pop(index), turned.pop(index)
        rivals = [(str(name), own) for name, own in zip(scores, turned, strict=True) if isinstance(name, str)]
        return replace(
            self,
            score=score,
            lower_is_positive=self.lower_is_positive != is_turned,
            rivals=[name for name, _ in rivals],
            turn=[name for name, own in rivals if own != is_turned],
        )


# fmt: off
@dataclass(frozen=True, kw_only=True)
class Request(Schema):
    """All that `evaluate` takes: a schema, the data, the conditions in production, and where to work."""

    data: object = None
    prevalence: float | None = option("number", "Base rate in production", "The real share of positives, as in 0.005.",
                                      "SHARE", "Production")
    volume: float | None = option("number", "Cases a day", "Cases a day, for alerts and money per day.",
                                  "N", "Production")
    memory_limit: str | int | None = option("text", "--memory-limit", "Work from disk within this memory, as in 2GB.",
                                            "SIZE", "Scale")
    scheduler: str | None = option("text", "--scheduler", "Work on the Dask cluster at this address.",
                                   "ADDRESS", "Scale")
# fmt: on


class Awaiting(Request):
    """For `check`: given a `time`, rows whose labels have not arrived are set aside, and not refused."""

    labels_may_be_late = True


class MaybeLabelled(Awaiting):
    """For `check`: with no such label column, or one that is still empty, the scores are read alone."""

    label_optional = True


OPTIONS = {
    each.name: Option(each.name, *each.metadata["row"])._replace(can_be_false="False" in str(each.type))
    for each in fields(Request)
    if each.metadata
}
SCHEMA_OPTIONS = {each.name: OPTIONS[each.name] for each in fields(Schema)}
ROLES = {name: each for name, each in OPTIONS.items() if each.is_role}
CATEGORICAL_ROLES = tuple(name for name, each in ROLES.items() if each.kind in ("classes", "keys", "ids", "times"))
_SWITCHES, _LISTS = ([name for name, each in OPTIONS.items() if each.kind == kind] for kind in ("switch", "texts"))
_NONE_GIVEN = ()


def switch(name: str, value: Any) -> bool:
    """An option that is on or off. Any text would count as on, even "False"."""
    if isinstance(value, str):
        raise InputError("bad_option", f"`{name}` is True or False, but the text {value!r:.60} arrived.", option=name)
    return bool(value)
