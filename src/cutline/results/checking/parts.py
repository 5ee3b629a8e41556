"""A rule with several cuts on new data. Each cut is checked, and together they share the chance of a false alarm."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from cutline.data.columns.groups import group_key
from cutline.data.columns.vectors import as_matrix
from cutline.data.schema import Request
from cutline.engine.metrics import CELLS
from cutline.errors import InputError, Notice
from cutline.policy.constraints import parse_constraints
from cutline.policy.decision import Decision
from cutline.policy.population import Population
from cutline.policy.rules import EachRule
from cutline.results.cautions import merged
from cutline.results.checking.new_data import new_request, read_new_data
from cutline.results.checking.verdict import Check, judged
from cutline.results.model import Model, open_model
from cutline.results.rules.each import for_one_group
from cutline.results.rules.labels import open_label, preloaded
from cutline.results.time.timeline import first_to_break
from cutline.wording import listing

Given = dict[str, Any]


def check_rule(decision: Decision, data: Any, where: str | Sequence[str] | None, given: Given) -> Check:
    rule, parts = decision.policy, decision.parts
    if not parts:
        return judged(decision, read_new_data(decision.record, data, given), where)
    if where and not isinstance(rule, EachRule):
        message = (
            "A band has two cuts, and `where` does not say which is meant. Check one, as in decision.parts['flag']."
        )
        raise InputError("conflicting_options", message)
    is_by_label = isinstance(rule, EachRule) and rule.key == "label"
    shared = {name: value for name, value in given.items() if not (is_by_label and name in ("label", "score"))}
    request, once = new_request(decision.record, data, shared), _Once()
    own: dict[str, tuple[Given, Callable[[Request], Model]]] = dict.fromkeys(parts, (given, once))
    if isinstance(rule, EachRule) and is_by_label:
        own = {name: (shared | mine, partial(open_label, name)) for name, mine in _label_columns(rule, data, given)}
        named = [part.record.columns | own[name][0] for name, part in parts.items()] if data is not None else []
        request = preloaded(request, *([columns[role] for columns in named] for role in ("label", "score")))
    elif "group" in given and isinstance(rule, EachRule):
        wanted = rule.identity(given["group"])
        parts = {name: part for name, part in parts.items() if rule.identity(name) == wanted} or parts
        own = dict.fromkeys(parts, ({name: value for name, value in given.items() if name != "group"}, once))
    asked = own_limits = parse_constraints(where)
    if isinstance(rule, EachRule) and not is_by_label:
        own_limits = for_one_group(asked, Population.given(None, request.volume))
        asked += parse_constraints(decision.to_dict()["summary"]["choice"]["constraints"] or None, is_typed=False)
    checks = {}
    for name, part in parts.items():
        try:
            checks[name] = judged(part, read_new_data(part.record, request.data, *own[name]), own_limits, len(parts))
        except InputError as error:
            if error.code != "unknown_group" or not isinstance(rule, EachRule):
                raise
    if not checks:
        message = f"None of the decision's groups is in the data. They are {listing(parts)}. Check `by`."
        raise InputError("unknown_group", message)
    absent = [name for name in parts if name not in checks]
    is_whole = not (is_by_label or "group" in given)
    if timelines := {name: each.windows for name, each in checks.items() if each.windows}:
        from cutline.results.time.judging import together

        for each in together(timelines, not isinstance(rule, EachRule), asked if is_whole else ()):
            checks[str(each.part)] = replace(checks[str(each.part)], windows=each)
    return _together(decision, checks, absent, once.group_names if is_whole else ())


class _Once:
    """Reads the data once for all the parts."""

    def __init__(self) -> None:
        self._models: dict[tuple[Any, ...], Model] = {}
        self.group_names: Sequence[Any] = ()

    def __call__(self, request: Request) -> Model:
        if (key := (request.label is False, request.partly_labelled)) not in self._models:
            self._models[key] = open_model(replace(request, group=None))
        self.group_names = self._models[key].store.group_names
        return self._models[key] if request.group is None else self._models[key].of_group(request.group)


def _label_columns(rule: EachRule, data: Any, given: Given) -> list[tuple[str, Given]]:
    """`label` and `score` hold a column, or with `data` a name, for each label in the recorded order."""
    names, found = [part.name for part in rule.parts], {}
    for role in {"label", "score"} & given.keys():
        if (value := given[role]) is None or value is False:
            found[role] = [value] * len(names)
        elif data is None and hasattr(value, "columns") and set(names) <= set(value.columns):
            found[role] = [value[name] for name in names]
        else:
            found[role] = list(as_matrix(value, f"{role}s").T if data is None else value)
        if isinstance(value, str) or len(found[role]) != len(names):
            raise InputError("unequal_lengths", f"Give a `{role}` for each of the decision's labels: {listing(names)}.")
    return [(name, {role: columns[index] for role, columns in found.items()}) for index, name in enumerate(names)]


def _together(decision: Decision, checks: dict[str, Check], absent: list[str], present: Sequence[Any]) -> Check:
    rule, first = decision.policy, next(iter(checks.values()))
    statuses, verdicts = {each.status for each in checks.values()}, [v for c in checks.values() for v in c.constraints]
    notes, warnings = (merged({name: getattr(c, kind) for name, c in checks.items()}) for kind in ("notes", "warnings"))
    old, new = first.old, first.new
    if isinstance(rule, EachRule):
        verdicts = [replace(verdict, group=name) for name, each in checks.items() for verdict in each.constraints]
        summed = ("rows", "positives", *CELLS)
        old, new = ({n: sum(getattr(c, when)[n] for c in checks.values()) for n in summed} for when in ("old", "new"))
        notes = [note for note in notes if note.code not in ("group", "own_base_rate")]
        known = {group_key(part.name) for part in rule.parts}
        if unjudged := [part.name for part in rule.parts if part.cut is None]:
            notes.append(Notice("unjudged", f"These have no threshold of their own to check: {listing(unjudged)}."))
        if absent:
            sentence = f"Some recorded groups have no rows here, so they were not checked: {listing(absent)}."
            warnings.append(Notice("absent_groups", sentence, groups=absent))
        if unseen := [name for name in present if group_key(name) not in known]:
            fate = "take the fallback" if rule.fallback else "would be refused"
            sentence = f"Some groups were never seen, so they {fate} and were not checked: {listing(unseen)}."
            warnings.append(Notice("unseen_groups", sentence, groups=unseen))
        statuses |= {"inconclusive"} if absent or unseen else set()
    alike = ("labelled", "same_data", "same_counts")
    facts: Given = {fact: all(getattr(each, fact) for each in checks.values()) for fact in alike}
    return replace(
        first,
        status="broken" if "broken" in statuses else "holds" if statuses == {"holds"} else "inconclusive",
        constraints=tuple(verdicts),
        rule={name: first.rule[name] for name in ("score", "positive")} | decision.to_dict()["rule"],
        **facts,
        old=old,
        new=new,
        notes=tuple(notes),
        warnings=tuple(warnings),
        parts=checks,
        windows=first.windows and first_to_break(c.windows for c in checks.values() if c.windows)[0],
    )
