"""New data, read as a recorded decision's was, with a note of all that a reader of the check should know."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from cutline.data.labels import identity
from cutline.data.schema import OPTIONS, ROLES, MaybeLabelled, Request
from cutline.errors import BLANK, InputError, Notice
from cutline.io.finding.previews import preview
from cutline.io.names import matching_columns
from cutline.io.opening import is_database
from cutline.io.table import Table
from cutline.policy.choice import Choice
from cutline.policy.costs import MONEY, Cost
from cutline.policy.population import NEED_NO_LABELS, Population
from cutline.policy.record import Record
from cutline.results.model import Model, open_model
from cutline.results.point import Point, choose
from cutline.stores.opening import opened
from cutline.wording import quote

SAMPLING_ROLES = [name for name, role in ROLES.items() if role.kind in ("sizes", "keys", "ids") and name != "by"]


@dataclass
class NewData:
    point: Point
    known: tuple[str, ...] | None = None  # the only metrics that can be judged; None if all can
    notes: list[Notice] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    priced: Point | None = None  # the same point with the recorded costs, if these rows can be given them

    def point_for(self, metric: str) -> Point | None:
        if metric in MONEY:
            return self.priced
        return self.point if self.known is None or metric in (*self.known, *NEED_NO_LABELS) else None

    def note(self, code: str, sentence: str, **fields: Any) -> None:
        self.notes.append(Notice(code, sentence, **fields))


def read_new_data(
    record: Record, data: Any, given: dict[str, Any], open_model: Callable[[Request], Model] = open_model
) -> NewData:
    """`given` holds the options that take the place of the recorded ones."""
    request = new_request(record, data, given)
    population = Population.given(request.prevalence, request.volume)
    request = replace(request, prevalence=None)

    def at(model: Model) -> Point:
        return choose(model, Choice(record.rule.value_for(model.axis.score_type)))

    try:
        point = at(open_model(request))
    except InputError as error:
        if error.code != "selective_labels" or not request.drop_missing or "partly_labelled" in given:
            raise _with_remedy(error, request, given) from None
        request = replace(request, partly_labelled=True, rivals=())
        point = at(open_model(request))
    if not point.model.origin.labelled:
        if isinstance(label := given.get("label"), str):
            raise InputError(
                "no_labels", f"There are no labels in a column {quote(label)}. Check `label`, or give none."
            )
        new = NewData(point, known=(), warnings=_other_labels(request, record.classes.positive))
        new.note("no_labels", "There are no labels, so only flags are counted.")
        return _noted(new, record, given, population)

    if _lacks_labels(point.model, record) and _is_selective(point, at(open_model(replace(request, label=False)))):
        point = at(open_model(replace(request, partly_labelled=True, rivals=())))
    if point.model.unlabelled and (point.model.origin.blind or not record.options.get("partly_labelled")):
        return _noted(_partly_labelled(point), record, given, population)
    if population.prevalence is not None:
        if not all((point.model.whole or point.model).ranking.totals()):
            message = "A prevalence needs both classes, and this data has only one. Turn `prevalence` off."
            raise InputError("one_class", message, {"prevalence": None})
        point = at(point.model.under(population))
    return _noted(NewData(point), record, given, population)


def new_request(record: Record, data: Any, given: dict[str, Any]) -> Request:
    if unknown := given.keys() - OPTIONS.keys():
        raise TypeError(f"check() got an unexpected keyword argument {min(unknown)!r}")
    if given.get("lower_is_positive") and not record.rule.lower_is_positive:
        message = "The decision flags high scores, and a check cannot turn it. Leave out `lower_is_positive`."
        raise InputError("conflicting_options", message)
    stored = record.options | msgspec.structs.asdict(record.population)
    if not (is_database(data) or isinstance(data, Table)):
        stored["query"] = None
    if data is None:
        stored |= {role: None for role in ROLES if stored.get(role) is not False}
    options: dict[str, Any] = (
        stored | given | {"lower_is_positive": record.rule.lower_is_positive, "rivals": (), "turn": ()}
    )
    if options.get("time") is None:
        options |= {name: given.get(name) for name in ("every", "time_zone")}
    if data is not None and "label" in given and given["label"] is None:
        options["label"] = False
    options |= {role: False for role in ("unit", "weights") if role in given and given[role] is None}
    if record.choice.every_group or options.get("group") is not None:
        if options.get("by") is None:
            raise InputError("groups_needed", "This decision is about groups, so give each row's group as `by`.")
    elif given.get("by") is not None:
        raise InputError("conflicting_options", "This decision is not about groups. Leave out `by`.")
    else:
        options["by"] = None
    for role in (*SAMPLING_ROLES, "predicted"):
        if record.was_used(role) and role not in given and options.get(role) is None:
            message = f"The decision was made with `{role}`. Give these rows' own, or give it as none."
            raise InputError("option_needed", message, {role: BLANK})
    request = _opened(MaybeLabelled(data=data, **options), "sheet" in given)
    # A row that a rival lacked was left out, so the same data gives the same rows only if rivals are read again.
    rivals = stored.get("rivals", ()) if request.drop_missing and isinstance(request.data, Table) else ()
    return replace(request, rivals=[name for name in rivals if name != request.score and _has(request, name)])


def _opened(request: Request, sheet_is_given: bool) -> Request:
    """The recorded sheet is taken where the new data has it."""
    if request.sheet is None or sheet_is_given:
        return opened(request)
    if isinstance(request.data, os.PathLike | str | bytes) and request.data != "-":
        try:
            return opened(request)
        except InputError as error:
            if error.code not in ("unknown_sheet", "conflicting_options"):
                raise
    return opened(replace(request, sheet=None))


def _has(request: Request, column: Any) -> bool:
    return not isinstance(request.data, Table) or bool(matching_columns(request.data, column))


def _with_remedy(error: InputError, request: Request, given: dict[str, Any]) -> InputError:
    """A recorded column of weights, say, may simply not apply to the new file."""
    for role in (*SAMPLING_ROLES, "time"):
        if role not in given and (column := request.name_of(role)) and not _has(request, column):
            return InputError(
                error.code, f"{error.message} If these rows have none, give `{role}` as none.", {role: BLANK}
            )
    return error


def _other_labels(request: Request, positive: str) -> list[Notice]:
    """A renamed label column would otherwise turn the gate off unnoticed."""
    table = request.data
    if not isinstance(table, Table) or request.label is False or table.stored_bytes > 1 << 30:
        return []
    seen = preview(table)
    fitting = (
        name
        for name in seen.label_candidates
        if name != request.by
        and (name in seen.positives or identity(positive) in map(identity, seen.values.get(name, ())))
    )
    if (found := next(fitting, None)) is None or _has(request, request.label):
        return []
    sentence = (
        f"There is no column {quote(request.label)}, but {quote(found)} looks like labels. If so, name it as `label`."
    )
    return [Notice("renamed_label", sentence, column=found)]


def _lacks_labels(model: Model, record: Record) -> bool:
    """Whether clearly more rows were left out than when the decision was made."""
    now, then = model.origin.dropped_missing + model.origin.dropped_other_labels, sum(record.data.left_out.values())
    return now / (now + model.rows) > then / max(then + record.data.rows, 1) + 0.01


def _is_selective(labelled: Point, scored: Point) -> bool:
    """Whether being flagged changes a row's chance of having a label, by more than three standard errors."""
    some, rows, rate = labelled.model.rows, scored.model.rows, _flagged(scored) / scored.model.rows
    return abs(_flagged(labelled) - some * rate) > 3 * math.sqrt(some * rate * (1 - rate) * max(1 - some / rows, 0))


def _flagged(point: Point) -> int:
    return point.sample.tp + point.sample.fp


def _partly_labelled(point: Point) -> NewData:
    """Often only the flagged cases have been reviewed. They give the precision, and nothing else."""
    if not point.model.origin.blind:
        return NewData(point)
    known = tuple(name for name in ("precision", "npv") if not math.isnan(point.metric(name)))
    return NewData(point, known)


def _noted(new: NewData, record: Record, given: dict[str, Any], wanted: Population) -> NewData:
    def source(name: str) -> str:
        is_new = name in SAMPLING_ROLES and not record.was_used(name)
        return "as given" if name in given else "as found in the data" if is_new else "as recorded"

    model, then = new.point.model, record.data
    origin, (prevalence, volume) = model.origin, (model.given.prevalence, model.given.volume)
    if origin.schema.group is not None:
        new.note("group", f"Only the group {quote(origin.schema.group)} is checked, {source('group')}.")
    if origin.left_out:
        new.note("left_out", f"Left out: {' and '.join(origin.left_out)}.")
    if model.unlabelled:
        sentence = (
            f"Only {model.rows:,} of {model.rows + model.unlabelled:,} rows have labels, which stand for the rest"
        )
        new.note("partly_labelled", f"{sentence} by strata of the score.")
    for role in SAMPLING_ROLES:
        if (column := origin.schema.name_of(role)) or role in origin.arrays:
            where = f" in {quote(column)}" if column else ""
            new.note("role_applied", f"The {role.removesuffix('s')}s{where} are applied, {source(role)}.", role=role)
        elif record.was_used(role):
            new.note("role_not_applied", f"The recorded {role.removesuffix('s')}s are not applied.", role=role)
    if prevalence is not None:
        own = f"{100 * model.positives / model.rows:.3g}%"
        new.note(
            "prevalence", f"A prevalence of {prevalence:g} is applied, {source('prevalence')}; these rows have {own}."
        )
        odds_ratio = model.positives * then.negatives / max(model.negatives * then.positives, 1)
        if "prevalence" not in given and not origin.awaited and not 1 / 2 < odds_ratio < 2:
            sentence = (
                f"{own} of these rows are positive, against {100 * then.positives / max(then.rows, 1):.3g}% when the "
                "decision was made. If they are production's own, the recorded base rate hides any drift in theirs: "
                "give `prevalence` as none."
            )
            new.warnings.append(Notice("hidden_drift", sentence))
    elif wanted.prevalence is not None:
        sentence = "The prevalence needs typical labels and is not applied: these rows are taken as production's own."
        new.note("prevalence_not_applied", sentence)
    elif new.known is None and not origin.awaited:
        sentence = f"No prevalence is applied: the figures assume this data's base rate, {100 * model.base_rate:.3g}%."
        new.note("own_base_rate", sentence)
    if volume is not None and not origin.awaited:
        whole = " to the whole period" * bool(origin.period)
        new.note("volume", f"A volume of {volume:,.10g} cases a day is applied{whole}, {source('volume')}.")
    low, high = new.point.model.score_range
    if record.rule.is_on_probabilities and (low < 0 or high > 1):
        sentence = f"The decision was made on scores from 0 to 1, but these run from {low:.4g} to {high:.4g}."
        new.warnings.append(Notice("other_scale", f"{sentence} Check that they are the same kind of score."))
    new.warnings += model.warnings if origin.labelled else origin.warnings
    if record.choice.cost and new.known is None:
        _price(new, msgspec.structs.asdict(record.choice.cost))
    new.warnings += (new.priced or new.point).warnings
    if origin.awaited:  # these may be true only of the rows whose labels came first
        new.warnings = [w for w in new.warnings if w.code not in ("no_positives", "no_negatives", "outside_range")]
    return new


def _price(new: NewData, prices: dict[str, Any]) -> None:
    if None in prices.values():
        new.note("not_priced", "Money is not checked, as the costs came as an array, which a decision does not keep.")
        return
    try:
        new.point.model.priced(cost := Cost(**prices))
    except InputError as error:
        new.note("not_priced", f"Money is not checked. {error.message}")
    else:
        new.priced = choose(new.point.model, Choice(new.point.threshold, cost))
