"""The threshold on screen: its figures, the reasons for it, and how to reproduce it."""

import shlex
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import asdict

from cutline.errors import Infeasible
from cutline.inference.choosing.search import qualifying_ranges
from cutline.page.protocol import Outlook, PointView, Simulation
from cutline.page.stops import measured_names, pack, stop_columns, texts_as_given
from cutline.policy.choice import Choice
from cutline.policy.ranges import Range
from cutline.present import prose
from cutline.present.blocks import Fact, facts
from cutline.present.code import replay
from cutline.present.code.recipes import rule_recipes
from cutline.present.spelling import as_controls, for_the_page
from cutline.present.summary import brief
from cutline.results.model import Model
from cutline.results.point import Point, choose

MOST_BANDS = 60
RULE_TITLES = {"python": "Rule in Python", "sql": "Rule in SQL", "sklearn": "Rule in scikit-learn"}


class Shown(NamedTuple):
    point: Point
    goal: Choice  # its constraints are shaded, even while the threshold is set by hand
    simulation: Simulation | None = None
    infeasible: str | None = None

    @classmethod
    def searching(cls, model: Model, goal: Choice, fallback: Choice, simulation: Simulation | None) -> "Shown":
        """The goal's threshold or, if no threshold meets it, the reason and `fallback`."""
        try:
            return cls(choose(model, goal), goal, simulation)
        except Infeasible as error:
            return cls(choose(model, fallback), goal, simulation, for_the_page(error))

    @property
    def text(self) -> str:
        point = self.point
        return point.threshold_text if point.choice.searched else texts_as_given(point.model, [point.threshold])[0]


def point_view(shown: Shown, text: str, verb: str = "eval", **options: Any) -> PointView:
    """`text` stands for the threshold. `verb` and `options` go into the command that reproduces it."""
    point, model = shown.point, shown.point.model
    summary, names = brief(point), measured_names(model)
    intervals = {name: point.sweep.interval(name) for name in names}
    return {
        "stop": pack(stop_columns(point.sweep, names, intervals, point.choice.cost, shown.simulation), [text]),
        "searched": point.choice.searched,
        "infeasible": shown.infeasible,
        "rule": prose.rule(summary, typeset=True),
        "why": "The line stays where it was." if shown.infeasible else prose.why(summary),
        "equivalent": prose.equivalent(summary),
        "methods": {name: found.method for name, found in intervals.items()},
        "constraints": prose.statuses(summary),
        "qualifying": _bands(qualifying_ranges(model, shown.goal)) if shown.goal.where else None,
        "near_best": _bands([point.near_best])[0] if point.choice.cost and point.near_best else None,
        "money": list(filter(None, [prose.money(summary), prose.near_best(summary)])),
        "warnings": list(map(as_controls, prose.warnings({"warnings": point.warnings}))),
        "recipes": _recipes(shown, verb, options),
    }


def validation_view(point: Point, wanted: bool) -> Outlook | None:
    if not wanted:
        return None
    summary = brief(point) | {"validation": point.validate().to_dict()}
    sentences = prose.expected(summary), prose.stability(summary)
    return {"expected": summary["validation"]["expected"], "text": " ".join(filter(None, sentences))}


def _bands(ranges: Sequence[Range]) -> list[tuple[float, float]]:
    """Ranges to shade. Of very many, those with the narrowest gaps between them are drawn as one."""
    if len(ranges) > MOST_BANDS:
        ends = np.array(ranges, np.float64)
        breaks = np.sort((ends[1:, 0] - ends[:-1, 1]).argsort()[1 - MOST_BANDS :])
        ranges = list(map(Range, ends[[0, *(breaks + 1)], 0], ends[[*breaks, -1], 1]))
    return np.nan_to_num(np.array(ranges, np.float64)).tolist()


def _recipes(shown: Shown, verb: str, options: dict[str, Any]) -> list[Fact]:
    point, lines, source, prepare = shown.point, ["import cutline", ""], None, ""
    if shown.simulation:
        settings, source = asdict(shown.simulation), "scores.csv"
        lines.append(f"labels, scores = cutline.simulate({', '.join(f'{k}={v}' for k, v in settings.items())})")
        prepare = shlex.join(["cutline", "simulate", "-o", source, *replay.flags(settings)]) + "\n"
    command = replay.command(point, verb, verb == "report", source, **options)
    texts = {
        "Python": "\n".join([*lines, replay.python_call(point, verb == "report")]),
        "Command": command and prepare + command,
    }
    texts |= {RULE_TITLES[kind]: text for kind, text in rule_recipes(point.policy, point.model.origin).items()}
    return facts(texts)
