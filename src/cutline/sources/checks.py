"""Refuse or drop bad rows.

`sift` looks at one run of rows and raises nothing that depends on the rest. `conclude` judges the findings of all
runs. In memory there is one run; on a cluster there is one for each partition.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cutline.errors import InputError
from cutline.sources.categories import Categories
from cutline.sources.labels import Role, Rule, name_classes, role_of, spelling
from cutline.sources.numbers import Numbers
from cutline.sources.rows import Origin, Request
from cutline.sources.vectors import map_chunks
from cutline.sources.wording import counted, listing, subject

Mask = NDArray[np.bool_]

MOST_CLASSES = 100_000
REMEDIES = {
    "missing": "Fill in what is missing, or leave such rows out with `drop_missing`.",
    "infinite": "Replace infinities with finite numbers.",
    "negative": "Give values of zero or more.",
    "fractional": "`counts` are whole numbers of repeats; give sampling weights as `weights`.",
    "oversized": "`counts` go up to 2^53.",
}


class Columns(NamedTuple):
    """Unchecked columns of equal length."""

    label: Categories | None
    scores: list[tuple[str | None, Numbers]]  # each with its name
    weights: Numbers | None
    counts: Numbers | None
    by: Categories | None
    origin: Origin  # the names of the other columns
    place: Callable[[int], str]


class Fault(NamedTuple):
    rows: int
    first: str


@dataclass(slots=True)
class Findings:
    """What one run of rows showed. Faults are listed by the column's description and their kind."""

    total: int = 0
    kept: int = 0
    unlabelled: int = 0
    dropped_missing: int = 0
    dropped_other_labels: int = 0
    labels: frozenset[str] = frozenset()
    faults: dict[tuple[str, str], Fault] = field(default_factory=dict)


class Sifted(NamedTuple):
    is_positive: Mask
    scores: list[NDArray[Any]]
    weights: NDArray[np.float64] | None
    counts: NDArray[np.int64] | None
    by: Categories | None  # may list values whose rows are gone
    kept: Mask | None
    findings: Findings


def rule_of(request: Request) -> Rule:
    positive = None if request.positive is None else spelling(request.positive)
    negative = None if request.negative is None else spelling(request.negative)
    if positive == "" or negative == "":
        raise InputError("`positive` and `negative` cannot be empty: an empty label is a missing one.")
    return Rule(positive, negative, request.one_vs_rest, markers_of(request))


def markers_of(request: Request) -> tuple[str, ...]:
    if not request.missing:
        return ()
    markers = [request.missing] if isinstance(request.missing, str | int | float) else request.missing
    return tuple(str(marker).strip() for marker in markers)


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


def sift(columns: Columns, request: Request) -> Sifted:
    """Find the positives, and leave out the rows that the options leave out."""
    rule, names = rule_of(request), columns.origin
    total = len(columns.scores[0][1].values)
    findings = Findings(total, total)
    suspects: list[tuple[str, str | None, str, Mask]] = []
    left_out = None

    values = columns.label.values if columns.label else []
    if len(values) - values.count(None) > MOST_CLASSES:
        raise InputError(
            f"{subject('label', names.label)} has over {MOST_CLASSES:,} values, such as {listing(values[:3])}. "
            "Check that `label` and `score` are not swapped."
        )
    labels = [spelling(value) for value in values]
    roles = [role_of(label, rule) for label in labels]
    if columns.label is None or (request.label_optional and all(role is Role.MISSING for role in roles)):
        is_positive, findings.unlabelled = np.zeros(total, np.bool_), total
    else:
        findings.labels = frozenset(labels)
        is_positive = columns.label.rows_with([role is Role.POSITIVE for role in roles])
        if Role.MISSING in roles:
            suspects.append(
                ("label", names.label, "missing", columns.label.rows_with([r is Role.MISSING for r in roles]))
            )
        if Role.LEFT_OUT in roles:
            left_out = columns.label.rows_with([role is Role.LEFT_OUT for role in roles])

    for name, scores in columns.scores:
        suspects += [("score", name, *fault) for fault in number_faults(scores, "score").items()]
    weightless = []
    for role, name, sizes in (("weights", names.weights, columns.weights), ("counts", names.counts, columns.counts)):
        if sizes is not None:
            suspects += [(role, name, *fault) for fault in number_faults(sizes, role).items()]
            if not sizes.values.all():
                weightless.append(sizes.values == 0 if sizes.absent is None else (sizes.values == 0) & ~sizes.absent)
    if columns.by is not None:
        # "NA" and "None" are fair names for a group.
        blank = [spelling(value) in ("", *rule.markers) for value in columns.by.values]
        if any(blank):
            suspects.append(("group", names.by, "missing", columns.by.rows_with(blank)))

    kept = None
    if suspects or weightless or left_out is not None:
        kept = ~np.any(weightless, axis=0) if weightless else np.ones(total, np.bool_)
        if left_out is not None:
            findings.dropped_other_labels = _drop(kept, left_out)
        for _, _, kind, rows in suspects:
            if kind == "missing" and request.drop_missing:
                findings.dropped_missing += _drop(kept, rows)
        for role, name, kind, rows in suspects:
            if (bad := rows & kept).any():
                fault = Fault(int(np.count_nonzero(bad)), columns.place(int(bad.argmax())))
                findings.faults[subject(role, name), kind] = fault
        findings.kept = 0 if findings.faults else int(np.count_nonzero(kept))
        kept = None if findings.kept == total else kept & (not findings.faults)

    return Sifted(
        keep(is_positive, kept),
        [keep(scores.values, kept) for _, scores in columns.scores],
        columns.weights and keep(columns.weights.values, kept).astype(np.float64, copy=False),
        columns.counts and keep(columns.counts.values, kept).astype(np.int64, copy=False),
        columns.by if columns.by is None or kept is None else columns.by.only(kept),
        kept,
        findings,
    )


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
        for tally in ("total", "kept", "unlabelled", "dropped_missing", "dropped_other_labels"):
            setattr(whole, tally, getattr(whole, tally) + getattr(part, tally))
        whole.labels |= part.labels
        for key, fault in part.faults.items():
            earlier = whole.faults.get(key)
            whole.faults[key] = fault if earlier is None else Fault(earlier.rows + fault.rows, earlier.first)
    return whole


def refusal(column: str, kind: str, fault: Fault, remedy: str) -> str:
    where = "at" if fault.rows == 1 else "the first at"
    return f"{column} has {counted(fault.rows, kind + ' value')}, {where} {fault.first}. {remedy}"


def conclude(findings: Findings, request: Request, origin: Origin) -> None:
    """Raise the first error that the findings call for, or complete `origin`."""
    if not findings.total:
        raise InputError(f"{origin.source or 'The data'} has no rows. Give at least one label and score.")
    rule = rule_of(request)
    if findings.unlabelled:
        origin.labelled, origin.positive, origin.negative = False, rule.positive or "1", rule.negative
    else:
        origin.positive, origin.negative, warnings = name_classes(findings.labels, rule, origin.label)
        origin.warnings += warnings
    for (column, kind), fault in findings.faults.items():
        suggestion = {"drop_missing": True} if kind == "missing" and fault.rows < findings.total else None
        raise InputError(refusal(column, kind, fault, REMEDIES[kind]), suggestion)
    if not findings.kept:
        dropped = findings.dropped_missing + findings.dropped_other_labels
        cause = "a missing value or another label" if dropped else "a weight or count of zero"
        raise InputError(f"No rows are left, because every row has {cause}. Check the columns and options.")
    origin.dropped_missing, origin.dropped_other_labels = findings.dropped_missing, findings.dropped_other_labels
