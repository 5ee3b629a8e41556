"""The threshold on screen: its figures, the reasons for it, and how to reproduce it."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from msgspec.structs import asdict

from cutline.arguments import read_number
from cutline.errors import Infeasible, InputError
from cutline.inference.choosing.search import qualifying_ranges
from cutline.inference.intervals.rates import Intervals
from cutline.page.protocol import Outlook, Packed, PointView, Query, Simulation
from cutline.page.query import read_goal
from cutline.page.views.stops import measured_names, pack, stop_columns, texts_as_given
from cutline.policy.choice import Choice
from cutline.policy.costs import MONEY
from cutline.policy.ranges import Range
from cutline.present.blocks import Fact, facts
from cutline.present.code import replay
from cutline.present.code.recipes import rule_recipes
from cutline.present.sentences import chosen, limits, outlook
from cutline.present.spelling import as_controls, for_the_page
from cutline.present.summary import best_interval, brief
from cutline.results.model import Model
from cutline.results.point import Point, choose
from cutline.results.rules.band import Band
from cutline.results.rules.each import Each

MOST_BANDS = 60
RULE_TITLES = {"python": "Rule in Python", "sql": "Rule in SQL", "sklearn": "Rule in scikit-learn"}


@dataclass(frozen=True)
class Shown:
    point: Point
    goal: Choice  # its constraints are shaded, even while the threshold is set by hand
    simulation: Simulation | None = None
    infeasible: str | None = None
    rule: Band | Each | None = None  # of which `point` is the cut that flags, or that of one `part`
    part: Any = None

    @classmethod
    def of(cls, model: Model, query: Query, goal: Choice | None = None) -> "Shown":
        """A goal that cannot be met, or cannot be used, leaves the line where it is, so that it can be mended."""
        simulation, typed = query.source.simulation, query.threshold or (None if query.search else "")
        threshold = None if typed is None else read_number(typed, "The threshold")

        def by_hand(goal: Choice) -> Point:
            at = read_number(_opening_text(model), "Best F1") if threshold is None else threshold
            return choose(model, Choice(at, goal.cost, goal.where, every_group=goal.every_group))

        try:
            goal = goal or read_goal(query.goal)
            model.priced(goal.cost)
            try:
                shown = cls(choose(model, goal) if query.search else by_hand(goal), goal, simulation)
            except Infeasible as error:
                shown = cls(by_hand(goal), goal, simulation, for_the_page(error))
            _ = shown.shaded  # a fault in the constraints shows here, if no search has met it
            return shown
        except InputError as error:
            return cls(by_hand(Choice()), Choice(), simulation, for_the_page(error))

    @cached_property
    def shaded(self) -> list[tuple[float, float]] | None:
        return _bands(qualifying_ranges(self.point.model, self.goal)) if self.goal.where else None

    @property
    def text(self) -> str:
        return text_of(self.point, self.rule.choice.flag if isinstance(self.rule, Band) else self.point.choice)


def _opening_text(model: Model) -> str:
    """Best F1 or, if that lacks labels, the most lenient threshold whose precision has them."""
    if not model.origin.blind:
        return choose(model, Choice()).threshold_text
    outline = model.outline()
    return outline.texts()[int(np.isfinite(outline.metric("precision")).argmax())]


def text_of(point: Point, choice: Choice) -> str:
    return point.threshold_text if choice.searched else texts_as_given(point.model, [point.threshold])[0]


def stop_of(point: Point, text: str, simulation: Simulation | None) -> tuple[Packed, dict[str, str]]:
    """Every figure at a point, and the method of each one's interval."""
    found = {name: point.interval(name) for name in measured_names(point.model)}
    intervals = {name: Intervals(np.array([i.low]), np.array([i.high]), i.method) for name, i in found.items()}
    columns = stop_columns(point.sweep, found, intervals, point.choice.cost, simulation)
    columns |= {f"{cell}.whole": [count] for cell, count in point.counts.to_dict().items()}  # as a limit counts them
    return pack(columns, [text]), {name: interval.method for name, interval in found.items()}


def point_view(shown: Shown, text: str, verb: str = "eval", **options: Any) -> PointView:
    """`text` stands for the threshold. `verb` and `options` go into the command that reproduces it."""
    point, summary = shown.point, brief(shown.point)
    stop, methods = stop_of(point, text, shown.simulation)
    return {
        "band": None,
        "part": None,
        "stop": stop,
        "searched": point.choice.searched,
        "infeasible": shown.infeasible,
        "rule": chosen.rule(summary, typeset=True),
        "why": "This goal has not placed the line." if shown.infeasible else chosen.why(summary),
        "equivalent": chosen.equivalent(summary),
        "methods": methods,
        "constraints": limits.statuses(summary),
        "qualifying": shown.shaded,
        "near_best": _bands([point.near_best])[0] if point.choice.aim == "cost" and point.near_best else None,
        "money": list(filter(None, [chosen.money(summary), chosen.near_best(summary)])),
        "warnings": list(map(as_controls, limits.warnings({"warnings": point.warnings}))),
        "recipes": [] if shown.rule else _recipes(shown, verb, options),
    }


def validation_view(point: Point, wanted: bool) -> Outlook | None:
    if not wanted:
        return None
    summary = brief(point)
    summary |= {"validation": point.validate().to_dict(), "best_interval": best_interval(point)}
    summary["intervals"] |= {name: point.interval(name).to_dict() for name in MONEY if point.choice.cost}
    sentences = (
        outlook.expected(summary),
        outlook.reachable(summary),
        outlook.money_intervals(summary),
        outlook.stability(summary),
    )
    return {"expected": summary["validation"]["expected"], "text": " ".join(filter(None, sentences))}


def _bands(ranges: Sequence[Range]) -> list[tuple[float, float]]:
    """Ranges to shade. Of very many, those with the narrowest gaps between them are drawn as one."""
    if len(ranges) > MOST_BANDS:
        ends = np.array(ranges, np.float64)
        breaks = np.sort((ends[1:, 0] - ends[:-1, 1]).argsort()[1 - MOST_BANDS :])
        ranges = list(map(Range, ends[[0, *(breaks + 1)], 0], ends[[*breaks, -1], 1]))
    return np.nan_to_num(np.array(ranges, np.float64)).tolist()


def python_opening(simulation: Simulation | None) -> str:
    if simulation is None:
        return "import cutline\n\n"
    settings = ", ".join(f"{name}={value}" for name, value in asdict(simulation).items())
    return f"import cutline\n\nlabels, scores = cutline.simulate({settings})\n"


def _recipes(shown: Shown, verb: str, options: dict[str, Any]) -> list[Fact]:
    point, source, prepare = shown.point, None, ""
    if shown.simulation:
        source = "scores.csv"
        prepare = shlex.join(["cutline", "simulate", "-o", source, *replay.flags(asdict(shown.simulation))]) + "\n"
    command = replay.command(point, verb, verb == "report", source, **options)
    texts = {
        "Python": python_opening(shown.simulation) + replay.python_call(point, verb == "report"),
        "Command": command and prepare + command,
    }
    texts |= {RULE_TITLES[kind]: text for kind, text in rule_recipes(point.policy, point.model.origin).items()}
    return facts(texts)
