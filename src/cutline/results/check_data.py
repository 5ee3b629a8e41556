"""New data, read as a recorded decision's was, with a note of all that a reader of the check should know."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import Any

from cutline.api.evaluation import Evaluation
from cutline.data.labels import identity
from cutline.data.schema import MaybeLabelled, Request
from cutline.errors import InputError
from cutline.inference.sample import Population, Sample
from cutline.io.finding.previews import preview
from cutline.io.names import matching_columns
from cutline.io.table import Table
from cutline.policy.decision import Decision
from cutline.results import cautions
from cutline.results.point import OperatingPoint
from cutline.stores.opening import open_stores, opened
from cutline.stores.store import Store

STORED: Any = type("Stored", (), {"__repr__": lambda self: "<as recorded>"})()
NO_SUCH_COLUMN = "\0"  # a label's name that makes the reader take the scores alone
NEED_NO_LABELS = ("flag_rate", "alerts_per_day")
NEARLY_ALL = 0.95


@dataclass
class NewData:
    point: OperatingPoint  # on the labelled rows, or on all if none is labelled
    scored: OperatingPoint  # the rows on which flags are counted
    known: tuple[str, ...] | None = None  # the only metrics that can be judged; None if all can
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def point_for(self, metric: str) -> OperatingPoint | None:
        if metric in NEED_NO_LABELS:
            return self.scored
        return self.point if self.known is None or metric in self.known else None


def read_new_data(decision: Decision, data: Any, given: dict[str, Any], sheet: Any, scale: tuple[Any, Any]) -> NewData:
    """`given` holds the keywords of `check`, and `scale` its memory limit and scheduler."""
    content = decision.content
    options = _options(content, given, data)
    prevalence, volume = options.pop("prevalence"), options.pop("volume")
    options |= {"memory_limit": scale[0], "scheduler": scale[1], "lower_is_positive": decision.lower_is_positive}
    request = opened(MaybeLabelled(data=data, sheet=sheet, **options))
    if data is not None and given["label"] is None:
        request = replace(request, label=NO_SUCH_COLUMN)

    def open_store(request: Request) -> Store:
        return open_stores(request)[0]

    def at(store: Store, prevalence: float | None) -> OperatingPoint:
        ev = Evaluation(Sample(store, Population.given(prevalence, volume)), {})
        return ev.at(decision.cut_for(store.axis.score_type))

    try:
        store = open_store(request)
    except InputError as error:
        raise _with_remedy(error, request, given) from None
    point = at(store, None)
    if not store.origin.labelled:
        if isinstance(given["label"], str):
            raise InputError(
                "no_labels", f"There are no labels in a column {given['label']!r:.60}. Check `label`, or give none."
            )
        new = NewData(point, point, known=(), warnings=_other_labels(request, given, decision.positive))
        new.notes.append("There are no labels, so only flags are counted.")
        return _noted(new, content, given, prevalence)

    if _lacks_labels(point.evaluation, content):
        scored = at(open_store(replace(request, label=None if data is None else NO_SUCH_COLUMN)), None)
        if _is_selective(point, scored):
            return _noted(_partly_labelled(point, scored), content, given, prevalence)
    if prevalence is not None:
        if not (point.evaluation.positives and point.evaluation.negatives):
            message = "A prevalence needs both classes, and this data has only one. Turn `prevalence` off."
            raise InputError("one_class", message, {"prevalence": None})
        point = at(store, prevalence)
    return _noted(NewData(point, point), content, given, prevalence)


def _options(content: dict[str, Any], given: dict[str, Any], data: Any) -> dict[str, Any]:
    stored = content["columns"] | content["classes"] | content["reading"] | content["population"]
    if data is None:
        stored |= dict.fromkeys(content["columns"])
    options = {name: stored[name] if value is STORED else value for name, value in given.items()}
    if not content["choice"]["every_group"]:
        if given["by"] is not STORED and given["by"] is not None:
            raise InputError("conflicting_options", "This decision's constraints are not about groups. Leave out `by`.")
        options["by"] = None
    elif options["by"] is None:
        raise InputError("option_needed", "The constraints must hold in every group, so give each row's group as `by`.")
    for name, was_used in (("weights", content["data"]["weighted"]), ("counts", content["data"]["counted"])):
        if was_used and given[name] is STORED and options[name] is None:
            raise InputError(
                "option_needed",
                f"The decision was made with {name}. Give these rows' own `{name}`, or turn them off.",
                {name: None},
            )
    return options


def _with_remedy(error: InputError, request: Request, given: dict[str, Any]) -> InputError:
    """A recorded column of weights or counts may simply not apply to the new file."""
    if not isinstance(request.data, Table):
        return error
    for name in ("weights", "counts"):
        column = getattr(request, name)
        if given[name] is STORED and column is not None and not matching_columns(request.data, column):
            return InputError(
                "unknown_column", f"{error.message} If these rows have no {name}, turn `{name}` off.", {name: None}
            )
    return error


def _other_labels(request: Request, given: dict[str, Any], positive: str) -> list[str]:
    """A renamed label column would otherwise turn the gate off unnoticed."""
    if given["label"] is None or not isinstance(table := request.data, Table) or table.stored_bytes > 1 << 30:
        return []
    seen = preview(table)
    fitting = (
        name
        for name in seen.label_candidates
        if name != request.by
        and (name in seen.positives or identity(positive) in map(identity, seen.values.get(name, ())))
    )
    if (found := next(fitting, None)) is None or matching_columns(table, request.label):
        return []
    return [
        f"There is no column {request.label!r:.60}, but {found!r:.60} looks like labels. If so, name it as `label`."
    ]


def _lacks_labels(ev: Evaluation, content: dict[str, Any]) -> bool:
    """Whether clearly more rows were left out than when the decision was made."""
    now, then = ev.origin.dropped_missing + ev.origin.dropped_other_labels, sum(content["data"]["left_out"].values())
    return now / (now + ev.rows) > then / max(then + content["data"]["rows"], 1) + 0.01


def _is_selective(labelled: OperatingPoint, scored: OperatingPoint) -> bool:
    """Whether being flagged changes a row's chance of having a label, by more than three standard errors."""
    some, rows, rate = labelled.evaluation.rows, scored.evaluation.rows, _flagged(scored) / scored.evaluation.rows
    return abs(_flagged(labelled) - some * rate) > 3 * math.sqrt(some * rate * (1 - rate) * max(1 - some / rows, 0))


def _flagged(point: OperatingPoint) -> int:
    return point.sample.tp + point.sample.fp


def _partly_labelled(point: OperatingPoint, scored: OperatingPoint) -> NewData:
    """Typically only the flagged cases have been reviewed. They give the precision, and nothing else."""
    flagged, rows = _flagged(scored), scored.evaluation.rows
    known = ("precision",) if _flagged(point) >= NEARLY_ALL * flagged else ()
    warning = (
        f"{_flagged(point):,} of {flagged:,} flagged rows have labels, but {point.evaluation.rows - _flagged(point):,} "
        f"of {rows - flagged:,} others. Such labels are not typical, so only "
        f"{'precision and the flag rate' if known else 'the flag rate'} can be checked."
    )
    return NewData(point, scored, known, warnings=[warning])


def _noted(new: NewData, content: dict[str, Any], given: dict[str, Any], prevalence: float | None) -> NewData:
    def source(name: str) -> str:
        return "as recorded" if given[name] is STORED else "as given"

    ev = new.point.evaluation
    store, notes = ev.sample.store, new.notes
    notes += [f"Left out: {' and '.join(dropped)}."] if (dropped := cautions.left_out(ev)) else []
    for name, kind in (("weights", "weighted"), ("counts", "counted")):
        column = ev.origin.schema.name_of(name)
        if getattr(store, kind):
            notes.append(f"The {name}{f' in {column!r}' if column else ''} are applied, {source(name)}.")
        elif content["data"][kind]:
            notes.append(f"The recorded {name} are not applied.")
    if ev.prevalence is not None:
        own = f"{100 * ev.positives / ev.rows:.3g}%"
        notes.append(f"A prevalence of {ev.prevalence:g} is applied, {source('prevalence')}; these rows have {own}.")
        then = content["data"]["positives"], content["data"]["negatives"]
        if given["prevalence"] is STORED and not 1 / 2 < ev.positives * then[1] / max(ev.negatives * then[0], 1) < 2:
            new.warnings.append(
                f"{own} of these rows are positive, against {100 * then[0] / max(sum(then), 1):.3g}% when the decision "
                "was made. If they are production's own, the recorded base rate hides any drift in theirs: give "
                "`prevalence` as none."
            )
    elif prevalence is not None:
        notes.append(
            "The prevalence needs typical labels and is not applied: these rows are taken as production's own."
        )
    elif new.known is None:
        notes.append(f"No prevalence is applied: the figures assume this data's base rate, {100 * ev.base_rate:.3g}%.")
    if ev.volume is not None:
        notes.append(f"A volume of {ev.volume:,.10g} cases a day is applied, {source('volume')}.")
    new.warnings += ev.warnings if new.known is None else ev.origin.warnings
    new.warnings += new.scored.warnings
    return new
