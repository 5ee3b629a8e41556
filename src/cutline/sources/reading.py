"""From a request to checked rows."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from cutline.errors import InputError
from cutline.sources.categories import as_categories
from cutline.sources.checks import Columns, all_finite, conclude, markers_of, rule_of, sift
from cutline.sources.groups import as_groups, number_groups, sorted_names
from cutline.sources.names import find_column, matching_columns
from cutline.sources.numbers import Context, as_numbers
from cutline.sources.opening import open_table
from cutline.sources.others import Others
from cutline.sources.rows import Origin, Request, Rows
from cutline.sources.table import Table, position_place
from cutline.sources.vectors import CHUNK_ROWS, shared_index
from cutline.sources.wording import quote

PLAIN_SCORES = (np.dtype(np.float64), np.dtype(np.float32))

SIZE_COLUMNS = (
    (
        re.compile(r"counts?|count ?\((\*|1)\)|cnt|n|freq|frequency", re.I),
        "says how many cases a row stands for",
        "counts",
    ),
    (re.compile(r"sampl(e|ing)[ _-]?weights?", re.I), "holds sampling weights", "weights"),
)


class Plan(NamedTuple):
    """Each column that is wanted: as its name in the table, as an array, or None."""

    label: Any
    scores: Sequence[Any]
    weights: Any
    counts: Any
    by: Any
    score_was_found: bool = False

    def by_role(self) -> list[tuple[str, Any]]:
        pairs = [("score", score) for score in self.scores]
        pairs += [("weights", self.weights), ("counts", self.counts), ("label", self.label), ("by", self.by)]
        return [pair for pair in pairs if pair[1] is not None]


def read(request: Request) -> Rows:
    """Read and check the columns that `request` names."""
    return read_models(request, [request.score])[0]


def read_models(request: Request, scores: Sequence[Any]) -> list[Rows]:
    """Read several score columns at once. A row that is dropped for one is dropped for all."""
    if len(scores) == 1 and (plain := _read_plain(request, scores[0])):
        return [plain]
    markers = markers_of(request)
    table = None if request.data is None else open_table(request.data, request.sheet, markers)
    plan = make_plan(table, request, scores)
    index = shared_index(plan.by_role(), table and table.index)
    columns = load_columns(table, plan, markers)
    is_positive, values, weights, counts, by, kept, findings = sift(columns, request)
    conclude(findings, request, columns.origin)
    if plan.score_was_found:
        refuse_two_valued(values[0], plan.scores[0])
    names = () if by is None else sorted_names(by.values)
    groups = None if by is None else number_groups(by, names)
    others = Others(table, findings.total, kept, markers, index)
    origins = [columns.origin] + [replace(columns.origin, score=name) for name, _ in columns.scores[1:]]
    return [
        Rows(is_positive, column, origin, others, weights, counts, groups, names, kept)
        for column, origin in zip(values, origins, strict=True)
    ]


def _read_plain(request: Request, score: Any) -> Rows | None:
    """Short, clean arrays of 0/1 and floats, for which the general path would spend most of its time setting up."""
    label = request.label
    if not (
        type(label) is type(score) is np.ndarray
        and request.data is request.positive is request.negative is None
        and request.weights is request.counts is request.by is None
        and not (request.missing or request.one_vs_rest)
        and label.shape == score.shape == (score.size,)
        and score.size <= CHUNK_ROWS
        and label.dtype.kind in "biuf"
        and score.dtype in PLAIN_SCORES
    ):
        return None
    is_positive = label == 1
    if not 0 < np.count_nonzero(is_positive) == np.count_nonzero(label) < len(label) or not all_finite(score):
        return None
    origin = Origin("True", "False") if label.dtype.kind == "b" else Origin("1", "0")
    return Rows(is_positive, score, origin, Others(None, len(score), None))


def make_plan(table: Table | None, request: Request, scores: Sequence[Any]) -> Plan:
    """Settle which columns are meant."""
    if table is None:
        if scores[0] is None or (request.label is None and not request.label_optional):
            raise InputError("Give the `label` and `score` of each row, or a table or file as `data`.")
        return Plan(request.label, scores, request.weights, request.counts, request.by)

    def named(column: Any, option: str) -> Any:
        return find_column(table, column, option) if isinstance(column, str | int) else column

    label_is_absent = isinstance(request.label, str | int) and not matching_columns(table, request.label)
    plan = Plan(
        None if request.label_optional and label_is_absent else named(request.label, "label"),
        [named(score, "score") for score in scores],
        named(request.weights, "weights"),
        named(request.counts, "counts"),
        named(request.by, "by"),
    )
    if request.label is None or scores[0] is None:
        plan = _find_the_rest(table, plan, request)
    if isinstance(plan.label, str) and any(isinstance(score, str) and score == plan.label for score in plan.scores):
        raise InputError(f"The column {quote(plan.label)} cannot be both `label` and `score`. Name two columns.")
    return plan


def _find_the_rest(table: Table, plan: Plan, request: Request) -> Plan:
    from cutline.sources.choosing import choose, profiles_of, unclear

    profiles = profiles_of(table)
    if not any(profile.cells for profile in profiles.values()):
        raise InputError(f"{table.source or 'The data'} has no rows. Give at least one label and score.")
    label, score = _name(plan.label), _name(plan.scores[0])
    taken = {_name(column) for _, column in plan.by_role()} - {label, score}
    free = {name: profile for name, profile in profiles.items() if name not in taken}
    choice = choose(free, label, score, rule_of(request).positive)
    doubts = []
    if request.label is None:
        plan = plan._replace(label=choice.label)
        if choice.label is None and (choice.label_candidates or not request.label_optional):
            doubts.append("label")
    if plan.scores[0] is None:
        plan = plan._replace(scores=[choice.score], score_was_found=True)
        if choice.score is None:
            doubts.append("score")
    if doubts:
        raise unclear(table, choice, doubts)
    return plan


def refuse_two_valued(scores: Any, name: str) -> None:
    """The first rows of a long file cannot show that a column is a hard prediction."""
    if len(np.unique(scores[:1000])) <= 2 and len(np.unique(scores)) <= 2:
        message = f"The only column that could be the score, {quote(name)}, has at most two values."
        raise InputError(f"{message} If it is the one, name it as `score`.", {"score": name})


def _name(column: Any) -> str | None:
    return column if isinstance(column, str) else None


def describe(table: Table, plan: Plan) -> Origin:
    """All but the classes, which `conclude` names."""
    label, score, weights, counts, by = map(_name, (plan.label, plan.scores[0], plan.weights, plan.counts, plan.by))
    warnings = (*table.warnings, *_unused_sizes(table, plan))
    return Origin("", None, table.source, table.files, label, score, weights, counts, by, warnings=warnings)


def _unused_sizes(table: Table, plan: Plan) -> list[str]:
    """The export of a GROUP BY reads as plain rows, and gives figures that look plausible."""
    if plan.weights is not None or plan.counts is not None:
        return []
    used = set(map(_name, (plan.label, plan.by, *plan.scores)))
    return [
        f"Each row counts once, though there is a column {quote(name)}. If it {meaning}, name it as `{option}`."
        for name in table.columns
        for pattern, meaning, option in SIZE_COLUMNS
        if name not in used and pattern.fullmatch(name)
    ]


def load_columns(table: Table | None, plan: Plan, markers: tuple[str, ...]) -> Columns:
    """Load the plan's columns from a table, or from one partition of it."""
    wanted = plan.by_role()
    loaded = {} if table is None else table.load({name: role for role, name in wanted if isinstance(name, str)})
    found: dict[str, Any] = {}
    scores, lengths = [], []
    for role, values in wanted:
        name = values if isinstance(values, str) else None
        values = values if name is None else loaded.get(name, name)
        if role == "label":
            found[role] = as_categories(values, role)
        elif role == "by":
            found[role] = as_groups(values, from_file=bool(table and table.source))
        else:
            context = Context(role, None, position_place, markers) if table is None else table.context(role, name)
            found[role] = as_numbers(values, context)
        if role == "score":
            scores.append((name, found[role]))
        lengths.append(len(found[role][0]))
    if min(lengths) != max(lengths):
        listed = ", ".join(f"`{role}` has {length:,}" for (role, _), length in zip(wanted, lengths, strict=True))
        raise InputError(f"The columns differ in length: {listed}. Give one value for each row.")
    origin, place = (Origin(""), position_place) if table is None else (describe(table, plan), table.place)
    return Columns(
        found.get("label"), scores, found.get("weights"), found.get("counts"), found.get("by"), origin, place
    )
