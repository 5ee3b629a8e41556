"""The threshold on screen: its figures, the reasons for it, and how to reproduce it."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from cutline.api.evaluation import Evaluation
from cutline.errors import Infeasible
from cutline.page.query import Simulation
from cutline.page.stops import measured_names, pack, stop_columns, texts_as_given
from cutline.page.words import respell
from cutline.policy.choice import Choice
from cutline.policy.ranges import Range
from cutline.present import prose, recipes
from cutline.present.numbers import score_span
from cutline.present.summary import Summary
from cutline.results.point import OperatingPoint

MOST_BANDS = 60
RULE_TITLES = {"python": "Rule in Python", "sql": "Rule in SQL", "sklearn": "Rule in scikit-learn"}


class Shown(NamedTuple):
    point: OperatingPoint
    goal: Choice  # its constraints are shaded, even while the threshold is set by hand
    models: Sequence[Evaluation]
    simulation: Simulation | None = None
    infeasible: str | None = None

    @classmethod
    def searching(cls, ev: Evaluation, goal: Choice, fallback: Choice, *about: Any) -> "Shown":
        """The goal's threshold or, if no threshold meets it, the reason and `fallback`."""
        try:
            return cls(ev.choose(goal), goal, *about)
        except Infeasible as error:
            return cls(ev.choose(fallback), goal, *about)._replace(infeasible=respell(str(error)))

    @property
    def text(self) -> str:
        point = self.point
        return point.threshold_text if point.choice.searched else texts_as_given(point.evaluation, [point.threshold])[0]


def point_view(shown: Shown, text: str, verb: str = "eval", **options: Any) -> dict[str, Any]:
    """`text` stands for the threshold. `verb` and `options` go into the command that reproduces it."""
    point, ev = shown.point, shown.point.evaluation
    summary, names, sweep = _brief(point), measured_names(ev), ev.sweep([point.threshold])
    intervals = {name: sweep.interval(name) for name in names}
    near_best = point.near_best if point.choice.cost else None
    money = [prose.money(summary)]
    if near_best:
        lowest = "the lowest cost" + " that the constraints allow" * bool(point.choice.where)
        money.append(f"Thresholds from {score_span(*near_best)}, shaded here, come within 1% of {lowest}.")
    return {
        "stop": pack(stop_columns(sweep, names, intervals, point.choice.cost, shown.simulation), [text]),
        "searched": point.choice.searched,
        "infeasible": shown.infeasible,
        "rule": prose.rule(summary),
        "why": "The line stays where it was." if shown.infeasible else prose.why(summary),
        "equivalent": prose.equivalent(summary),
        "methods": {name: found.method for name, found in intervals.items()},
        "constraints": prose.statuses(summary),
        "qualifying": _bands(ev.qualifying(shown.goal)) if shown.goal.where else None,
        "near_best": near_best and _bands([near_best])[0],
        "money": list(filter(None, money)),
        "warnings": [respell(warning) for warning in prose.warnings(summary)],
        "recipes": _recipes(shown, verb, options),
    }


def validation_view(point: OperatingPoint, wanted: bool) -> dict[str, Any] | None:
    if not wanted:
        return None
    validation = point.validate()
    summary = _brief(point) | {"validation": validation.to_dict()}
    sentences = prose.expected(summary), prose.stability(summary)
    return {"expected": validation.expected, "text": " ".join(filter(None, sentences))}


def _brief(point: OperatingPoint) -> Summary:
    """The part of a summary that takes no pass over the rows, which a drag cannot wait for."""
    return point.evaluation.to_dict() | {
        "point": point.to_dict(),
        "choice": point.choice.to_dict(),
        "constraints": [verdict.to_dict() for verdict in point.constraints],
        "warnings": point.warnings,
        "test": None,
    }


def _bands(ranges: Sequence[Range]) -> list[list[float]]:
    """Ranges to shade. Of very many, those with the narrowest gaps between them are drawn as one."""
    if len(ranges) > MOST_BANDS:
        ends = np.array(ranges, np.float64)
        breaks = np.sort((ends[1:, 0] - ends[:-1, 1]).argsort()[1 - MOST_BANDS :])
        ranges = list(map(Range, ends[[0, *(breaks + 1)], 0], ends[[*breaks, -1], 1]))
    return np.nan_to_num(np.array(ranges, np.float64)).tolist()


def _recipes(shown: Shown, verb: str, options: dict[str, Any]) -> list[dict[str, str]]:
    point, lines, source, prepare = shown.point, ["import cutline", ""], None, ""
    if shown.simulation:
        settings, source = asdict(shown.simulation), "scores.csv"
        lines.append(f"labels, scores = cutline.simulate({', '.join(f'{k}={v}' for k, v in settings.items())})")
        prepare = shlex.join(["cutline", "simulate", "-o", source, *recipes.flags(settings)]) + "\n"
    command = recipes.command(point, verb, source, **options)
    texts = {"Python": "\n".join([*lines, recipes.python_call(point)]), "Command": command and prepare + command}
    texts |= {RULE_TITLES[kind]: text for kind, text in recipes.rule_recipes(point).items()}
    return [{"label": label, "text": text} for label, text in texts.items() if text]
