"""Look at one run of rows, drop what the options drop, and note the faults. Nothing raised here depends on the rest."""

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cutline.data.columns.categories import Categories
from cutline.data.columns.numbers import Numbers
from cutline.data.columns.vectors import CHUNK_ROWS, map_chunks
from cutline.data.findings import Fault, Findings, rule_of
from cutline.data.labels import Standing, spelling, standing_of
from cutline.data.predicted import predicted_standing, rebuilt
from cutline.data.schema import ROLES, Schema
from cutline.data.strata import depends_on_score
from cutline.data.time.periods import Times
from cutline.data.units import Census, Hashes, Ids
from cutline.errors import InputError
from cutline.wording import listing, subject

Mask = NDArray[np.bool_]

MOST_CLASSES = 100_000
PLAIN_SCORES = (np.dtype(np.float64), np.dtype(np.float32))


class Loaded(NamedTuple):
    """Unchecked columns of equal length, by role."""

    scores: list[tuple[str | None, Numbers]]  # each with its name
    sizes: dict[str, Numbers]
    categories: dict[str, Categories]
    ids: dict[str | None, Ids]  # by name: the column of units, or each that may be it
    place: Callable[[int], str]
    times: Times | None = None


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


def plain_positives(label: Any, score: Any, longest: int = CHUNK_ROWS) -> NDArray[np.bool_] | None:
    """Which rows are positive, if these are short, clean arrays of 0/1 and floats, with both classes."""
    is_plain = type(label) is type(score) is np.ndarray and label.shape == score.shape == (score.size,)
    if not (is_plain and score.size <= longest and label.dtype.kind in "biuf" and score.dtype in PLAIN_SCORES):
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
