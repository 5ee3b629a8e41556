"""Refuse or drop bad rows.

`sift` looks at one run of rows and raises nothing that depends on the rest. `conclude` judges the findings of all
runs. In memory there is one run; on a cluster there is one for each partition.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cutline.data.categories import Categories
from cutline.data.labels import LabelRule, Standing, distinct, name_classes, spelling, standing_of
from cutline.data.numbers import Numbers
from cutline.data.predicted import Predictions, name_predicted, predicted_standing, rebuilt
from cutline.data.rows import Origin
from cutline.data.schema import ROLES, Schema
from cutline.data.strata import depends_on_score
from cutline.data.time.periods import Periods, Times, in_common, settle_period
from cutline.data.units import Census, Hashes, Ids, settle_units
from cutline.data.vectors import CHUNK_ROWS, map_chunks
from cutline.errors import BLANK, InputError, Notice
from cutline.wording import counted, listing, subject

Mask = NDArray[np.bool_]

MOST_CLASSES = 100_000
REMEDIES = {
    "missing": "Fill in what is missing, or leave such rows out with `drop_missing`.",
    "infinite": "Replace infinities with finite numbers.",
    "negative": "Give values of zero or more.",
    "fractional": "`counts` are whole numbers of repeats; give sampling weights as `weights`.",
    "oversized": "`counts` go up to 2^53.",
    "impossible": "With `predicted`, a score is a probability from 0 to 1. Divide percentages by 100.",
}

PLAIN_SCORES = (np.dtype(np.float64), np.dtype(np.float32))


class Loaded(NamedTuple):
    """Unchecked columns of equal length, by role."""

    scores: list[tuple[str | None, Numbers]]  # each with its name
    sizes: dict[str, Numbers]
    categories: dict[str, Categories]
    ids: dict[str | None, Ids]  # by name: the column of units, or each that may be it
    place: Callable[[int], str]
    times: Times | None = None


class Fault(NamedTuple):
    rows: int
    first: str


@dataclass(slots=True)
class Findings:
    """What one run of rows showed. Faults are listed by the column's description and their kind."""

    total: int = 0
    kept: int = 0
    unlabelled: int = 0
    awaited: int = 0
    dropped_missing: int = 0
    dropped_other_labels: int = 0
    is_selective: bool = False  # whether having a label depends on the score
    labels: frozenset[str] = frozenset()
    predictions: Predictions | None = None
    periods: Periods = None
    censuses: dict[str | None, Census] = field(default_factory=dict)
    faults: dict[tuple[str, str], Fault] = field(default_factory=dict)


class Sifted(NamedTuple):
    is_positive: Mask
    scores: list[NDArray[Any]]
    sizes: dict[str, NDArray[Any]]
    keys: dict[str, Categories]
    kept: Mask | None
    findings: Findings
    ids: dict[str | None, Hashes]
    times: Times | None
    with_unlabelled: Callable[[], "Sifted"] | None = None  # the same, and the rows that lack only a label


def rule_of(schema: Schema) -> LabelRule:
    positive = None if schema.positive is None else spelling(schema.positive)
    negative = None if schema.negative is None else spelling(schema.negative)
    if positive == "" or negative == "":
        raise InputError("bad_option", "`positive` and `negative` cannot be empty: an empty label is a missing one.")
    if BLANK in (positive, negative):
        raise InputError("bad_option", f"Put one of the labels in place of {BLANK} as `positive` or `negative`.")
    return LabelRule(positive, negative, schema.one_vs_rest, schema.markers)


def number_faults(numbers: Numbers, role: str) -> dict[str, Mask]:
    """The rows with each kind of fault. Clean scores cost one pass."""
    values, absent = numbers
    faults = {} if absent is None else {"missing": absent}
    if values.dtype.kind == "f" and not all(map_chunks(lambda chunk: all_finite(values[chunk]), len(values))):
        missing = np.isnan(values) | faults.get("missing", False)
        faults = {"missing": missing, "infinite": np.isinf(values) & ~missing}
    if role in ("weights", "counts") and len(values) and not values.min() >= 0:
        faults["negative"] = values < 0
    if role == "counts":
        faults["oversized"] = values > np.float64(2**53)
        if values.dtype.kind == "f":
            faults["fractional"] = values > np.floor(values)
    return faults


def all_finite(values: NDArray[Any]) -> bool:
    return bool(np.count_nonzero(np.isfinite(values)) == len(values))


def plain_positives(label: Any, score: Any) -> NDArray[np.bool_] | None:
    """Which rows are positive, if these are short, clean arrays of 0/1 and floats, with both classes."""
    is_plain = type(label) is type(score) is np.ndarray and label.shape == score.shape == (score.size,)
    if not (is_plain and score.size <= CHUNK_ROWS and label.dtype.kind in "biuf" and score.dtype in PLAIN_SCORES):
        return None
    is_positive = label == 1
    is_clean = 0 < np.count_nonzero(is_positive) == np.count_nonzero(label) < len(label) and all_finite(score)
    return is_positive if is_clean else None


def sift(columns: Loaded, schema: Schema) -> Sifted:
    """Find the positives, and leave out the rows that the options leave out."""
    rule, label_column = rule_of(schema), None if schema.label is False else columns.categories.get("label")
    total = len(columns.scores[0][1].values)
    findings = Findings(total, total)
    suspects: list[tuple[str, str | None, str, Mask]] = []
    left_out = no_label = None
    times = columns.times
    awaits = schema.labels_may_be_late and times is not None and not schema.partly_labelled

    values = label_column.values if label_column else []
    if len(values) - values.count(None) > MOST_CLASSES:
        raise InputError(
            "too_many_labels",
            f"{subject('label', schema.name_of('label'))} has over {MOST_CLASSES:,} values, "
            f"such as {listing(values[:3])}. "
            "Check that `label` and `score` are not swapped.",
        )
    labels = [spelling(value) for value in values]
    roles = [standing_of(label, rule) for label in labels]
    if label_column is None or (schema.label_optional and all(role is Standing.MISSING for role in roles)):
        is_positive, findings.unlabelled = np.zeros(total, np.bool_), total
    else:
        findings.labels = frozenset(labels)
        is_positive = label_column.rows_with([role is Standing.POSITIVE for role in roles])
        lacking = (Standing.MISSING, Standing.LEFT_OUT) if schema.partly_labelled else (Standing.MISSING,)
        if any(role in lacking for role in roles):
            no_label = label_column.rows_with([role in lacking for role in roles])
            if not (schema.partly_labelled or awaits):
                suspects.append(("label", schema.name_of("label"), "missing", no_label))
        if Standing.LEFT_OUT in roles and not schema.partly_labelled:
            left_out = label_column.rows_with([role is Standing.LEFT_OUT for role in roles])

    for name, scores in columns.scores:
        suspects += [("score", name, *fault) for fault in number_faults(scores, "score").items()]
    if predicted := columns.categories.get("predicted"):
        classes = [spelling(value) for value in predicted.values]
        standings = [predicted_standing(value, rule) for value in classes]
        says_positive = predicted.rows_with([standing is Standing.POSITIVE for standing in standings])
        unsaid = predicted.rows_with([standing is Standing.MISSING for standing in standings])
        name, (confidences, absent) = columns.scores[0]
        impossible = ((confidences < 0) | (confidences > 1)) & (True if absent is None else ~absent)
        suspects += [("predicted", schema.name_of("predicted"), "missing", unsaid)]
        suspects += [("score", name, "impossible", impossible)]
    weightless = []
    for role, sizes in columns.sizes.items():
        suspects += [(role, schema.name_of(role), *fault) for fault in number_faults(sizes, role).items()]
        if not sizes.values.all():
            weightless.append(sizes.values == 0 if sizes.absent is None else (sizes.values == 0) & ~sizes.absent)
    keys = {role: column for role, column in columns.categories.items() if ROLES[role].kind == "keys"}
    for role, column in keys.items():
        # "NA" and "None" are fair names for a group.
        if any(blank := [_is_blank(value, rule.markers) for value in column.values]):
            suspects.append(
                ("group" if role == "by" else role, schema.name_of(role), "missing", column.rows_with(blank))
            )
    if schema.unit is not None:
        suspects += [("unit", name, "missing", ids.blank) for name, ids in columns.ids.items() if ids.blank is not None]
    if times is not None and times.absent.any():
        suspects.append(("time", schema.name_of("time"), "missing", times.absent))

    kept = None
    if suspects or weightless or left_out is not None or no_label is not None:
        kept = ~np.any(weightless, axis=0) if weightless else np.ones(total, np.bool_)
        if left_out is not None:
            findings.dropped_other_labels = _drop(kept, left_out)
        if no_label is not None and schema.partly_labelled:
            kept &= ~no_label
        elif no_label is not None and not awaits:
            usable = reduce(np.logical_and, (~rows for role, _, _, rows in suspects if role != "label"), kept)
            findings.is_selective = _is_selective(columns, usable, no_label, says_positive if predicted else None)
        for _, _, kind, rows in suspects:
            if kind == "missing" and schema.drop_missing:
                findings.dropped_missing += _drop(kept, rows)
        for role, name, kind, rows in suspects:
            if (bad := rows & kept).any():
                fault = Fault(int(np.count_nonzero(bad)), columns.place(int(bad.argmax())))
                findings.faults[subject(role, name), kind] = fault
        if no_label is not None and awaits:
            findings.awaited = _drop(kept, no_label)
        findings.kept = 0 if findings.faults else int(np.count_nonzero(kept))
        kept = None if findings.kept == total else kept & (not findings.faults)

    def taken(kept: Mask | None, findings: Findings) -> Sifted:
        models = [keep(scores.values, kept) for _, scores in columns.scores]
        if predicted:
            models[0], findings.predictions = rebuilt(models[0], keep(says_positive, kept), classes)
        return Sifted(
            keep(is_positive, kept),
            models,
            {
                role: keep(sizes.values, kept).astype(np.int64 if role == "counts" else np.float64, copy=False)
                for role, sizes in columns.sizes.items()
            },
            keys if kept is None else {role: column.only(kept) for role, column in keys.items()},
            kept,
            findings,
            {name: keep(ids.hashes, kept) for name, ids in columns.ids.items()},
            times and times.only(kept),
        )

    findings.censuses = {name: Census.of(ids, kept) for name, ids in columns.ids.items()}
    findings.periods = times and times.periods()
    if no_label is None or kept is None:
        return taken(kept, findings)
    unusable = [*weightless, *(rows for role, _, _, rows in suspects if role != "label")]
    return taken(kept, findings)._replace(
        with_unlabelled=lambda: taken(kept | reduce(lambda rows, bad: rows & ~bad, unusable, no_label), Findings())
    )


def _is_selective(columns: Loaded, usable: Mask, no_label: Mask, says_positive: Mask | None) -> bool:
    counts = columns.sizes["counts"].values[usable] if "counts" in columns.sizes else None
    repeats = max((Census.of(ids, usable).repeats for ids in columns.ids.values()), default=1.0)
    models = [scores.values[usable] for _, scores in columns.scores]
    if says_positive is not None:
        models[0] = np.where(says_positive[usable], models[0], 1 - models[0])
    return any(depends_on_score(scores, ~no_label[usable], counts, repeats) for scores in models)


def _is_blank(key: Any, markers: tuple[str, ...]) -> bool:
    if not markers and type(key) in (str, int):
        return not str(key).strip()
    return spelling(key) in ("", *markers)


def keep(values: NDArray[Any], kept: Mask | None) -> NDArray[Any]:
    return values if kept is None else values[kept]


def _drop(kept: Mask, rows: Mask) -> int:
    dropped = int(np.count_nonzero(kept & rows))
    kept &= ~rows
    return dropped


def combine(parts: Iterable[Findings]) -> Findings:
    """The findings of several runs of rows, given in the data's order."""
    whole = Findings()
    for part in parts:
        for tally in ("total", "kept", "unlabelled", "awaited", "dropped_missing", "dropped_other_labels"):
            setattr(whole, tally, getattr(whole, tally) + getattr(part, tally))
        whole.labels |= part.labels
        whole.is_selective |= part.is_selective
        whole.periods = in_common(whole.periods, part.periods)
        if part.predictions is not None:
            whole.predictions = part.predictions.merged(whole.predictions or Predictions())
        for name, census in part.censuses.items():
            whole.censuses[name] = census.joined(whole.censuses[name]) if name in whole.censuses else census
        for key, fault in part.faults.items():
            earlier = whole.faults.get(key)
            whole.faults[key] = fault if earlier is None else Fault(earlier.rows + fault.rows, earlier.first)
    return whole


def refusal(column: str, kind: str, fault: Fault, remedy: str) -> str:
    where = "at" if fault.rows == 1 else "the first at"
    return f"{column} has {counted(fault.rows, kind + ' value')}, {where} {fault.first}. {remedy}"


def conclude(findings: Findings, schema: Schema, origin: Origin) -> None:
    """Raise the first error that the findings call for, or complete `origin`."""
    if not findings.total:
        raise InputError("no_rows", f"{origin.source or 'The data'} has no rows. Give at least one label and score.")
    rule = rule_of(schema)
    if findings.unlabelled:
        origin.labelled, origin.positive, origin.negative = False, rule.positive or "1", rule.negative
    else:
        origin.positive, origin.negative, warnings = name_classes(findings.labels, rule, origin.label)
        origin.warnings += warnings
    # Beside one class alone, blanks may be the other.
    has_one_class = len(distinct(findings.labels - {""})) < 2
    if findings.is_selective and (schema.drop_missing or not has_one_class):
        raise InputError(
            "selective_labels",
            f"{subject('label', origin.label)} is missing in some rows, and which rows have one plainly depends on the "
            "score, so leaving out the rest would give wrong figures. Give `partly_labelled`, which estimates for all "
            "rows from the labelled ones.",
            {"partly_labelled": True},
        )
    for (column, kind), fault in findings.faults.items():
        is_other_class = column == subject("label", origin.label) and has_one_class
        is_droppable = kind == "missing" and fault.rows < findings.total and not is_other_class
        suggestion = {"drop_missing": True} if is_droppable else None
        raise InputError(
            "bad_rows", refusal(column, kind, fault, REMEDIES[kind]), suggestion, kind=kind, **fault._asdict()
        )
    if not findings.kept and schema.partly_labelled and not findings.unlabelled:
        raise InputError("no_labels", f"{subject('label', origin.label)} has no labels yet. Fill some in.")
    if not findings.kept:
        dropped = findings.dropped_missing + findings.dropped_other_labels
        cause = "a missing value or another label" if dropped else "a weight or count of zero"
        raise InputError("no_rows", f"No rows are left, because every row has {cause}. Check the columns and options.")
    if findings.predictions is not None:
        name_predicted(findings.predictions, findings.labels, rule, origin)
    if schema.time is not None:
        origin.period, origin.awaited = settle_period(findings.periods, schema.name_of("time")), findings.awaited
    origin.units = units = settle_units(findings.censuses, schema)
    origin.repeats = max((census.repeats for census in findings.censuses.values()), default=1.0)
    if units and units.doubt:
        origin.warnings += (Notice("unclear_unit", units.doubt, column=units.column),)
    elif units and units.was_found:
        origin.schema = replace(origin.schema, unit=units.column)
    origin.dropped_missing, origin.dropped_other_labels = findings.dropped_missing, findings.dropped_other_labels
