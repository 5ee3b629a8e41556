"""From a request to checked rows."""

import re
from collections.abc import Iterable
from dataclasses import replace
from operator import attrgetter, is_
from typing import Any

import numpy as np

from cutline.data.columns.categories import Categories, as_categories
from cutline.data.columns.context import Context, position_place
from cutline.data.columns.groups import as_groups, group_key, name_groups, number_groups
from cutline.data.columns.numbers import Numbers, as_numbers
from cutline.data.columns.vectors import CHUNK_ROWS, shared_index
from cutline.data.findings import conclude, rule_of
from cutline.data.rows import Origin, Rows
from cutline.data.schema import CATEGORICAL_ROLES, ROLES, SCHEMA_OPTIONS, Request, Schema
from cutline.data.sifting import Loaded, Sifted, keep, plain_positives, sift
from cutline.data.time.periods import Times
from cutline.data.units import Ids, as_ids, unit_candidates
from cutline.errors import BLANK, InputError, Notice
from cutline.io.elements import load_named, steps_to, with_elements
from cutline.io.finding.columns import choose, unclear
from cutline.io.finding.confidences import find_suspects, judge, tally
from cutline.io.finding.profiles import profiles_of
from cutline.io.names import find_column, matching_columns
from cutline.io.opening import open_table
from cutline.io.others import Others
from cutline.io.table import Table
from cutline.wording import quote

_NO_OPTIONS = Schema()
_reading_options = attrgetter(*(name for name in SCHEMA_OPTIONS if name not in ("label", "score")))
_DEFAULTS = _reading_options(_NO_OPTIONS)

LABELLING_COLUMNS = ("row", "weight")  # what `rows_to_label` writes starts with these
SIZE_COLUMNS = (
    (
        re.compile(r"counts?|count ?\((\*|1)\)|cnt|n|freq|frequency", re.I),
        "says how many cases a row stands for",
        "counts",
    ),
    (re.compile(r"sampl(e|ing)[ _-]?weights?", re.I), "holds sampling weights", "weights"),
)


def read(request: Request) -> Rows:
    """Read and check the columns that `request` names."""
    return read_models(request)[0]


def read_models(request: Request) -> list[Rows]:
    """The rows under `score`, and then under each rival. A row that is dropped for one is dropped for all."""
    if plain := read_plain(request):
        return [plain]
    table = None if request.data is None else open_table(request.data, request.sheet, request.markers, request.query)
    schema = settle(table, request)
    index = shared_index(schema.columns(), table and table.index)
    loaded, origin = load_columns(table, schema), describe(table, schema)
    sifted = sift(loaded, schema)
    conclude(sifted.findings, schema, origin)
    for model, scores in enumerate(sifted.scores):
        if table is not None and (suspects := find_suspects(table, own := schema.for_model(model), scores)):
            judge(tally(table, suspects, sifted, model), suspects, own, origin, left_to_find(request))
    others = Others(
        table, sifted.findings.total, sifted.kept, schema.markers, index, [n for _, n in origin.schema.columns()]
    )
    whole = sifted
    if schema.partly_labelled and origin.labelled and sifted.kept is not None:
        whole = sift(loaded, replace(schema, label=False))
    names, origin.spellings, warnings = name_groups(whole.keys["by"].values) if "by" in whole.keys else ((), {}, ())
    origin.warnings += warnings
    rows = _numbered(sifted, origin, others, names)
    if whole is not sifted:
        conclude(whole.findings, schema, unlabelled := describe(table, schema))
        origin.dropped_missing = unlabelled.dropped_missing
        if whole.findings.kept > sifted.findings.kept:
            require_labelled(names, sifted.keys["by"].values if names else ())
            rows.scored = _numbered(whole, unlabelled, replace(others, kept=whole.kept), names)
    models = [
        replace(rows, scores=scores, origin=replace(origin, schema=origin.schema.for_model(model)))
        for model, scores in enumerate(sifted.scores)
    ]
    if sifted.with_unlabelled:
        more = sifted.with_unlabelled()._replace(findings=sifted.findings)
        everyone = among_unlabelled(_numbered(more, origin, replace(others, kept=more.kept), names), more, sifted)
        for each, scores in zip(models, more.scores, strict=True):
            each.everyone = replace(everyone, scores=scores)
    return models


def among_unlabelled(rows: Rows, everyone: Sifted, labelled: Sifted) -> Rows:
    """Mark which of the rows of `everyone` have a label. A row whose group has no label at all is in none."""
    assert labelled.kept is not None
    rows.has_label = keep(labelled.kept, everyone.kept)
    if rows.groups is not None:
        known, by = set(map(group_key, rows.group_names)), everyone.keys["by"]
        is_known = by.rows_with([group_key(value) in known for value in by.values])
        rows.groups = np.where(is_known, rows.groups, np.uint32(len(rows.group_names)))
    return rows


def _numbered(sifted: Sifted, origin: Origin, others: Others, group_names: tuple[Any, ...]) -> Rows:
    rows = as_rows(sifted, origin, others, group_names)
    if origin.units:
        rows.units = sifted.findings.censuses[origin.units.column].codes(sifted.ids[origin.units.column])
    return rows


def require_labelled(groups: tuple[Any, ...], labelled: Iterable[Any]) -> None:
    """With `partly_labelled`, every group of all rows must be among those of the labelled ones."""
    known = set(map(group_key, labelled))
    for name in (name for name in groups if group_key(name) not in known):
        raise InputError("no_labels", f"No row of the group {quote(name)} has a label. Label some, or leave out `by`.")


def as_rows(sifted: Sifted, origin: Origin, others: Others, group_names: tuple[Any, ...]) -> Rows:
    """The rows under the first score."""
    keys, sizes = dict(sifted.keys), (sifted.sizes.get("weights"), sifted.sizes.get("counts"))
    by = keys.pop("by", None)
    groups = number_groups(by, group_names) if by is not None and group_names else None
    rows = Rows(sifted.is_positive, sifted.scores[0], origin, others, *sizes, groups, group_names, sifted.kept, keys)
    if sifted.times and origin.period:
        rows.times = sifted.times.read_as(origin.period.reading)
    return rows


def read_plain(request: Request, longest: int = CHUNK_ROWS) -> Rows | None:
    """Short, clean arrays of 0/1 and floats, for which the general path would spend most of its time setting up."""
    label: Any = request.label
    score: Any = request.score
    if request.data is not None or not all(map(is_, _reading_options(request), _DEFAULTS)):
        return None
    if (is_positive := plain_positives(label, score, longest)) is None:
        return None
    classes = ("True", "False") if label.dtype.kind == "b" else ("1", "0")
    origin = Origin(_NO_OPTIONS, *classes, arrays=("score", "label"))
    return Rows(is_positive, score, origin, Others(None, len(score), None))


def settle(table: Table | None, request: Request) -> Request:
    """The request with each column as its name in the table, as an array, or as None, and without its data."""
    if (
        request.predicted is not None
        and request.predicted is not False
        and (request.rivals or request.lower_is_positive)
    ):
        raise InputError(
            "conflicting_options",
            "`predicted` turns one `score` into the positive class's probability, where higher is positive. "
            "Give it with one `score`, and without `lower_is_positive`.",
        )
    if request.partly_labelled and request.rivals:
        message = "`partly_labelled` takes one `score`: the one that decided which rows were labelled. Give that alone."
        raise InputError("conflicting_options", message)
    if request.time is None and (request.every or request.time_zone):
        raise InputError("option_needed", "Windows need each row's time. Name its column as `time`.", {"time": BLANK})
    if request.every is not None:
        from cutline.data.time.calendars import read_every

        read_every(request.every)
    if table is None:
        if request.score is None or (request.label is None and not request.label_optional):
            raise InputError("option_needed", "Give the `label` and `score` of each row, or a table or file as `data`.")
        return request
    changes: dict[str, Any] = {}
    for role in ROLES:
        if isinstance(column := getattr(request, role), str | int) and column is not False:
            is_excused = role == "label" and request.label_optional and not matching_columns(table, column)
            changes[role] = None if is_excused else find_column(table, column, role)
    changes |= {name: [find_column(table, one, None) for one in getattr(request, name)] for name in ("rivals", "turn")}
    if request.weights is None and tuple(table.columns[:2]) == LABELLING_COLUMNS:
        changes["weights"] = LABELLING_COLUMNS[1]
    schema = replace(request, data=None, **changes)
    if left_to_find(request):
        schema = _find_the_rest(table, schema, request)
    schema = with_elements(table, schema)
    for role in (role for role, column in schema.columns() if not isinstance(column, str)):
        table.require_order(role)
    scores = [name for name in (schema.name_of("score"), *schema.rivals) if name is not None]
    if (label := schema.name_of("label")) in scores:
        raise InputError(
            "conflicting_options", f"The column {quote(label)} cannot be both `label` and `score`. Name two columns."
        )
    if (predicted := schema.name_of("predicted")) is not None and predicted in (label, *scores):
        raise InputError(
            "conflicting_options",
            f"The column {quote(predicted)} cannot be `predicted` and also `label` or `score`. Name three columns.",
        )
    if len(set(scores)) < len(scores):
        raise InputError("conflicting_options", "The same `score` is named twice. Name each model's column once.")
    if not set(schema.turn) <= set(scores):
        raise InputError("conflicting_options", "`turn` must repeat the name of a `score`.")
    return schema


def left_to_find(request: Request) -> list[str]:
    return [role for role in ("label", "score") if getattr(request, role) is None]


def _find_the_rest(table: Table, schema: Request, request: Request) -> Request:
    table.look_further()
    profiles = profiles_of(table, schema.name_of("score"))
    if not any(profile.cells for profile in profiles.values()):
        raise InputError("no_rows", f"{table.source or 'The data'} has no rows. Give at least one label and score.")
    label, score = schema.name_of("label"), schema.name_of("score")
    taken = {column for _, column in schema.columns() if isinstance(column, str)} - {label, score}
    free = {name: profile for name, profile in profiles.items() if name not in taken}
    picks = choose(free, label, score, rule_of(request).positive)
    picks = {role: picks[role] for role in left_to_find(request)}
    if request.label_optional and "label" in picks and not picks["label"].candidates:
        del picks["label"]
    if doubts := {role: pick for role, pick in picks.items() if pick.column is None}:
        raise unclear(table, doubts)
    found: dict[str, Any] = {role: pick.column for role, pick in picks.items()}
    return replace(schema, **found)


def describe(table: Table | None, schema: Schema) -> Origin:
    """All but the classes, which `conclude` names."""
    arrays = tuple(role for role, column in schema.columns() if not isinstance(column, str))
    if table is None:
        return Origin(schema.recast(Schema, **dict.fromkeys(arrays)), arrays=arrays)
    sheet = table.sheet if len(table.sheets) > 1 else schema.sheet
    recorded = schema.recast(Schema, sheet=sheet, **dict.fromkeys(arrays))
    warnings = (*table.warnings, *_unused_sizes(table, schema))
    nested = steps_to(table, schema)
    return Origin(recorded, source=table.source, files=table.files, arrays=arrays, nested=nested, warnings=warnings)


def _unused_sizes(table: Table, schema: Schema) -> list[Notice]:
    """The export of a GROUP BY reads as plain rows, and gives figures that look plausible."""
    if schema.weights is not None or schema.counts is not None:
        return []
    used = {column for _, column in schema.columns() if isinstance(column, str)}
    sentence = "Each row counts once, though there is a column {}. If it {}, name it as `{}`."
    return [
        Notice("unused_column", sentence.format(quote(name), meaning, option), column=name, option=option)
        for name in table.columns
        for pattern, meaning, option in SIZE_COLUMNS
        if name not in used and pattern.fullmatch(name)
    ]


def load_columns(table: Table | None, schema: Schema) -> Loaded:
    """Load a settled schema's columns from a table, or from one partition of it."""
    candidates = unit_candidates(table.columns if table else (), schema)
    wanted = schema.columns() + [("unit", name) for name in candidates]
    # A column in two roles is loaded as categories, from which numbers can still be read.
    by_name = [pair for pair in wanted if isinstance(pair[1], str)]
    by_name.sort(key=lambda pair: (pair[0] in CATEGORICAL_ROLES, pair[0] != "unit"))
    try:
        loaded = {} if table is None else load_named(table, {name: role for role, name in by_name})
    except InputError as error:
        if error.code == "unknown_column" and error.fields.get("column") in candidates:
            remedy = "It may say which rows share a unit. If the rows are independent, give `unit` as none."
            raise InputError(error.code, f"{error.message} {remedy}") from None
        raise
    found, lengths = Loaded([], {}, {}, {}, position_place if table is None else table.place), []
    for role, values in wanted:
        name = values if isinstance(values, str) else None
        values, kind = values if name is None else loaded.get(name, name), ROLES[role].kind
        context = Context(role, None, position_place, schema.markers) if table is None else table.context(role, name)
        column: Categories | Numbers | Ids | Times
        if kind == "classes":
            column = found.categories[role] = as_categories(values, role)
        elif kind == "keys":
            column = found.categories[role] = as_groups(values, from_file=bool(table and table.source))
        elif kind == "ids":
            try:
                column = found.ids[name] = as_ids(values, schema.markers)
            except InputError as error:
                if error.code != "not_one_column" or name not in candidates:
                    raise
                column = found.scores[0][1]  # lists name no units
        elif kind == "times":
            from cutline.data.time.columns import as_times

            found = found._replace(times=(column := as_times(values, context, schema.time_zone)))
        elif kind == "sizes":
            column = found.sizes[role] = as_numbers(values, context)
        else:
            found.scores.append((name, column := as_numbers(values, context)))
        lengths.append(len(column[0]))
    if min(lengths) != max(lengths):
        listed = ", ".join(f"`{role}` has {length:,}" for (role, _), length in zip(wanted, lengths, strict=True))
        raise InputError("unequal_lengths", f"The columns differ in length: {listed}. Give one value for each row.")
    return found
