"""A review band, and a threshold for each group or label, on the page."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from msgspec import structs

from cutline.errors import Infeasible, InputError
from cutline.page.protocol import Outlook, Parts, PointView, Query
from cutline.page.query import read_band, read_goal
from cutline.page.views.point import RULE_TITLES, Shown, point_view, python_opening, stop_of, text_of
from cutline.policy.choice import Choice
from cutline.present.blocks import Section, Statuses, Text, facts, picked
from cutline.present.code.rules import again, several_recipes
from cutline.present.rules import band as told_band
from cutline.present.rules import each as told_each
from cutline.present.rules.told import about_rule, summarise_rule
from cutline.present.sentences import limits
from cutline.present.spelling import as_controls, for_the_page
from cutline.results.model import Model
from cutline.results.rules.band import Band
from cutline.results.rules.each import Each
from cutline.results.rules.recording import first_model

PARTS_ON_THE_PAGE = 200


def shown_band(model: Model, query: Query) -> Shown:
    """A band that cannot be had leaves the lines where they are, as one threshold does."""

    def placed(search: bool, infeasible: str | None = None) -> Shown:
        band = Band(model, read_band(structs.replace(query, search=search)))
        return Shown(band.flag, Choice(), query.source.simulation, infeasible, band)

    try:
        return placed(query.search)
    except (Infeasible, InputError) as error:
        with suppress(Infeasible, InputError):
            return placed(False, for_the_page(error))
        return _unplaced(model, query, error)


def shown_part(model: Model, query: Query, find: Callable[[], Each]) -> Shown:
    """The part that the query names, or else the worst. A drag tries another threshold in it, and leaves the rule."""
    try:
        each = find()
    except (Infeasible, InputError) as error:
        return _unplaced(model, query, error)
    name = next((name for name in each.models if str(name) == query.part), each.worst_first()[0])
    own = each.points.get(name)
    goal = own.choice if own else read_goal(query.goal)
    if query.search and name in each.applied:
        shown = Shown(each.applied[name], goal if own else Choice())
    else:
        shown = Shown.of(each.models[name], query, goal) if own else _unplaced(each.models[name], query)
    return replace(
        shown, infeasible=each.infeasible.get(name) and as_controls(each.infeasible[name]), rule=each, part=name
    )


def _unplaced(model: Model, query: Query, error: Exception | None = None) -> Shown:
    shown = Shown.of(model, structs.replace(query, search=not query.threshold), Choice())
    return replace(shown, infeasible=for_the_page(error) if error else None)


def rule_view(shown: Shown, verb: str = "eval") -> PointView:
    """The view of the point on the stage, with the words and the code of the whole rule."""
    view, rule = point_view(shown, shown.text), shown.rule
    if rule is None:
        return view
    code = {"Reproduce": (python_opening(shown.simulation) if shown.simulation else "") + again(rule, verb)}
    view["recipes"] = facts({**code, **{RULE_TITLES[kind]: text for kind, text in several_recipes(rule).items()}})
    if isinstance(rule, Each):
        about = first_model(rule).to_dict(intervals=False) | {"each": {"key": rule.key}}
        view["rule"], view["part"] = told_each.rule(about, typeset=True), {"key": rule.key, "name": str(shown.part)}
        return view
    summary = told_band.summarise_band(rule, False)
    decision, *rest = picked(told_band.about_band(summary), "decision constraints")
    shares: Any = rule.shares
    view["band"] = {
        "clear": stop_of(rule.clear, text_of(rule.clear, rule.choice.clear), shown.simulation)[0],
        "shares": shares,
    }
    view["rule"], view["equivalent"] = told_band.rule(summary, typeset=True), ""
    view["searched"] = rule.choice.flag.searched or rule.choice.clear.searched
    view["why"] = view["why"] if shown.infeasible else _said(decision)
    view["constraints"] = [
        s for each in rest for block in each.blocks if isinstance(block, Statuses) for s in block.items
    ]
    view["warnings"] = [as_controls(warning) for warning in limits.warnings({"warnings": rule.warnings})]
    return view


def band_outlook(band: Band, wanted: bool | None) -> Outlook | None:
    summary = told_band.summarise_band(band, wanted)
    if not (summary["band"]["expected"] or band.is_one_cut or wanted):
        return None
    return {"expected": {}, "text": " ".join(map(_said, picked(told_band.about_band(summary), "outlook")))}


def parts_view(each: Each) -> Parts:
    sections = about_rule(
        summarise_rule(each, None, PARTS_ON_THE_PAGE), "decision warnings parts unjudged matrix outlook"
    )
    return {
        "names": list(map(str, [*each.worst_first(), *each.infeasible])),
        "sections": respelled(sections, as_controls),
    }


def respelled(sections: list[Section], spell: Callable[[str], str]) -> list[Section]:
    for block in (block for each in sections for block in each.blocks):
        if isinstance(block, Text) and block.tone in ("warning", "hint"):
            block.text = spell(block.text)
    return sections


def _said(section: Section) -> str:
    return " ".join(block.text for block in section.blocks if isinstance(block, Text))
