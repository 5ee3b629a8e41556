"""What sifting found, and the verdict on it. In memory there is one run of rows; on a cluster, one for each piece."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from cutline.data.labels import LabelRule, distinct, name_classes, spelling
from cutline.data.predicted import Predictions, name_predicted
from cutline.data.rows import Origin
from cutline.data.schema import Schema
from cutline.data.time.periods import Periods, in_common, settle_period
from cutline.data.units import Census, settle_units
from cutline.errors import BLANK, InputError, Notice
from cutline.wording import counted, subject

REMEDIES = {
    "missing": "Fill in what is missing, or leave such rows out with `drop_missing`.",
    "infinite": "Replace infinities with finite numbers.",
    "negative": "Give values of zero or more.",
    "fractional": "`counts` are whole numbers of repeats; give sampling weights as `weights`.",
    "oversized": "`counts` go up to 2^53.",
    "impossible": "With `predicted`, a score is a probability from 0 to 1. Divide percentages by 100.",
}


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


def rule_of(schema: Schema) -> LabelRule:
    positive = None if schema.positive is None else spelling(schema.positive)
    negative = None if schema.negative is None else spelling(schema.negative)
    if positive == "" or negative == "":
        raise InputError("bad_option", "`positive` and `negative` cannot be empty: an empty label is a missing one.")
    if BLANK in (positive, negative):
        raise InputError("bad_option", f"Put one of the labels in place of {BLANK} as `positive` or `negative`.")
    return LabelRule(positive, negative, schema.one_vs_rest, schema.markers)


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
