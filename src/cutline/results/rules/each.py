"""A threshold for each group, or for each label."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from cutline.arguments import number, read_number
from cutline.engine.axis import Number
from cutline.engine.blocks import Counts
from cutline.engine.metrics import AMOUNTS, METRICS, find_metric
from cutline.errors import Infeasible, InputError
from cutline.inference.choosing.search import NAME_GROUPS
from cutline.inference.resampling.validation import SLOW
from cutline.policy.choice import Choice
from cutline.policy.constraints import Constraint
from cutline.policy.population import Population
from cutline.policy.rules import EachRule, Keyed
from cutline.results.model import Model
from cutline.results.point import Point, choose
from cutline.results.rules.held_out import can_be_dealt, shifts_on_new_data
from cutline.wording import counted, listing, quote

FEWEST_ROWS = 5  # of each class, for a threshold of their own
MOST_PARTS = 10_000
QUICK_ROWS, QUICK_PARTS = 2_000_000, 500
POOLED = ("precision", "recall", "specificity", "f1", "flag_rate")


@dataclass(frozen=True)
class Pool:
    """Several matrices, taken together."""

    cells: list[Counts]
    volume: float | None = None  # the cases a day that they hold

    @cached_property
    def counts(self) -> Counts:
        return Counts(*map(sum, zip(*self.cells, strict=True)))

    def metric(self, name: str) -> float:
        """Of the summed matrix."""
        metric = find_metric(name)
        with np.errstate(all="ignore"):
            value = float(metric.function(*map(np.float64, self.counts)))
        return value * (self.volume or math.nan) if metric.per_day else value

    def macro(self, name: str) -> float:
        """The mean over the matrices in which it is defined."""
        with np.errstate(all="ignore"):
            values = find_metric(name).function(*np.array(self.cells, np.float64).T)
        return float(np.nanmean(values)) if not np.isnan(values).all() else math.nan

    def to_dict(self, names: Iterable[str]) -> dict[str, Any]:
        macro = {name: self.macro(name) for name in names if not find_metric(name).per_day}
        return self.counts.to_dict() | {name: self.metric(name) for name in names} | {"macro": macro}


def for_each_group(model: Model, choice: Choice, fallback: str | float | None) -> Each:
    if not (names := model.store.group_names):
        raise InputError("groups_needed", f"A threshold for each group needs groups. {NAME_GROUPS}")
    refuse_too_many(len(names), "groups")
    where = for_one_group(choice.where, model.population)
    return Each({name: model.of_group(name) for name in names}, choice, where, fallback, "group", lambda: model)


def for_one_group(constraints: Iterable[Constraint], population: Population) -> tuple[Constraint, ...]:
    """A capacity is for all groups together, and they keep to it if each flags no more than that share of its cases."""

    def as_flag_rate(limit: Constraint) -> Constraint:
        population.require_volume(limit.metric)
        return replace(limit, metric=METRICS["flag_rate"], value=min(limit.value / population.volume, 1.0))

    return tuple(as_flag_rate(limit) if limit.metric.per_day else limit for limit in constraints)


def refuse_too_many(parts: int, kind: str) -> None:
    if parts > MOST_PARTS:
        message = f"There are {parts:,} {kind}, and at most {MOST_PARTS:,} can each have a threshold. Join some."
        raise InputError("too_large", message)


class Each:
    """`whole` gives all rows as one model, for the one threshold to compare with; or None if there is no such."""

    def __init__(
        self,
        models: Mapping[Any, Model],
        choice: Choice,
        where: Iterable[Constraint],
        fallback: str | float | None,
        key: Literal["group", "label"],
        whole: Callable[[], Model | None],
    ) -> None:
        if not choice.searched or choice.every_group:
            other = "every_group" if choice.every_group else "threshold"
            message = f"`{other}` is for one threshold, but each {key} is to have its own. Leave it out."
            raise InputError("conflicting_options", message)
        if amount := next((c for c in choice.where if c.metric.name in AMOUNTS), None):
            raise InputError("conflicting_options", f"{amount} is for all rows together. For each {key}, limit a rate.")
        self.models, self.choice, self.key, self.asked_fallback = models, choice, key, fallback
        reasons = {name: _too_small(model) for name, model in models.items()}
        judged = [name for name, reason in reasons.items() if reason is None]
        # A guarantee is for all of them at once, so they share its chance of failure.
        guarantee = choice.guarantee and 1 - (1 - choice.guarantee) / max(len(judged), 1)
        own = Choice(None, choice.objective, list(where), guarantee, cost=choice.cost)
        found = reasons | {name: _tried(models[name], own) for name in judged}
        self.points: dict[Any, Point] = {name: each for name, each in found.items() if isinstance(each, Point)}
        self.infeasible: dict[Any, str] = {name: each for name, each in found.items() if isinstance(each, str)}
        if not self.points:
            name = next(iter(judged or models))
            with suppress(Infeasible):  # an option that suits no part is bad input
                _ = judged and choose(models[name], own)
            reason, is_split = self.infeasible[name], choice.guarantee and len(judged) > 1
            together = (
                f" (All {key}s together are to hold with {100 * (choice.guarantee or 0):g}%.)" if is_split else ""
            )
            raise Infeasible(f"No {key} has a threshold of its own. For {quote(name)}: {reason}{together}")
        self._whole = whole
        self.fallback = None if fallback is None else self._fallback(fallback)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"whole": self.whole, "_whole": None}

    @cached_property
    def whole(self) -> Model | None:
        return self._whole()

    @cached_property
    def shared(self) -> Point | None:
        """The one threshold that the same choice gives for all rows, if there is one."""
        choice = (
            self.choice
            if self.key == "group"
            else Choice(None, self.choice.objective, self.choice.where, cost=self.choice.cost)
        )
        found = self.whole and _tried(self.whole, choice)
        return found if isinstance(found, Point) else None

    def _fallback(self, given: str | float) -> Number:
        if given != "shared":
            return read_number(given, "`fallback`") if isinstance(given, str) else number("fallback", given)
        if self.whole is None:
            unlike = "are too many for memory, or a stretch of scores has no labels"
            message = f"Labels share no threshold if their rows {unlike}. Give `fallback` as a number."
            raise InputError("conflicting_options", message)
        if self.shared is None:
            raise Infeasible("No shared threshold meets the constraints, so give `fallback` as a number.")
        return self.shared.threshold

    @cached_property
    def applied(self) -> dict[Any, Point]:
        """Each part at the threshold that it gets: its own, or the fallback."""
        cut = self.fallback
        rest = {} if cut is None else {name: choose(self.models[name], Choice(cut)) for name in self.infeasible}
        return self.points | rest

    @cached_property
    def policy(self) -> EachRule:
        model = next(iter(self.points.values())).model
        fallback = None if self.fallback is None else choose(self.whole or model, Choice(self.fallback)).policy
        cuts = {name: point.policy for name, point in self.points.items()}
        return EachRule(self.key, [Keyed(str(n), cuts.get(n), self.infeasible.get(n)) for n in self.models], fallback)

    @property
    def metric_names(self) -> list[str]:
        """The objective and the constrained metrics, and then the usual ones."""
        named = [self.choice.aim, *(constraint.metric.name for constraint in self.choice.where)]
        usual = [*POOLED, *(["alerts_per_day"] if self.overall.volume else [])]
        return list(dict.fromkeys([*(name for name in named if name in self.choice.metric_names), *usual]))

    @cached_property
    def overall(self) -> Pool:
        volumes = [point.model.population.volume for point in self.applied.values()]
        return Pool([point.counts for point in self.applied.values()], None if None in volumes else sum(volumes))

    @cached_property
    def at_shared(self) -> Pool | None:
        """The same parts, all at the shared threshold."""
        if self.shared is None:
            return None
        choice = Choice(self.shared.threshold)
        return replace(self.overall, cells=[choose(point.model, choice).counts for point in self.applied.values()])

    @cached_property
    def expected(self) -> dict[str, Pool | None]:
        """What "each" threshold and the "shared" one would give on new data."""
        points = list(self.applied.values())
        if any(point.model.origin.blind for point in points):
            return {"each": None, "shared": None}
        each = replace(self.overall, cells=[_shifted(point.counts, _shifts(point)) for point in points])
        if self.shared is None or self.at_shared is None:
            return {"each": each, "shared": None}
        shifts = _shifts(self.shared)
        return {"each": each, "shared": replace(each, cells=[_shifted(c, shifts) for c in self.at_shared.cells])}

    @property
    def obstacle_to_validation(self) -> str | None:
        """Why `expected` is not worked out unasked."""
        if sum(model.rows for model in self.models.values()) > QUICK_ROWS or len(self.models) > QUICK_PARTS:
            return SLOW
        # Rows that can be dealt into folds need no bootstrap.
        points = (point for point in self.points.values() if not can_be_dealt(point))
        return next(filter(None, (point.obstacle_to_validation for point in points)), None)

    def to_dict(self) -> dict[str, Any]:
        """All but each part's own figures."""
        names = self.metric_names
        return {
            "key": self.key,
            "choice": self.choice.to_dict(),
            "metrics": names,
            "scores": [m.origin.score for m in self.models.values() if m.origin.score and self.key == "label"],
            "infeasible": [{"name": name, "reason": reason} for name, reason in self.infeasible.items()],
            "fallback": self.policy.fallback and self.policy.fallback.threshold_text,
            "volume": self.overall.volume,
            "overall": self.overall.to_dict(names),
        }

    def worst_first(self) -> list[Any]:
        """The parts with a threshold of their own, by the first of `metric_names`."""
        metric = find_metric(self.metric_names[0])
        values = np.array([point.metric(metric.name) for point in self.points.values()])
        order = np.nan_to_num(values if metric.higher_is_better else -values, nan=-np.inf).argsort(kind="stable")
        return list(map(list(self.points).__getitem__, order))

    def point(self, name: Any) -> Point:
        if name in self.infeasible:
            raise KeyError(f"The {self.key} {quote(name)} has no threshold of its own. {self.infeasible[name]}")
        if name not in self.points:
            raise KeyError(f"There is no {self.key} {quote(name)}. They are {listing(self.models)}.")
        return self.points[name]


def _too_small(model: Model) -> str | None:
    rows, kind = min((model.positives, "positive"), (model.negatives, "negative"))
    if rows >= FEWEST_ROWS:
        return None
    return f"It is too small to judge, with {counted(rows, kind)}: a threshold takes {FEWEST_ROWS} of each class."


def _tried(model: Model, choice: Choice) -> Point | str:
    try:
        return choose(model, choice)
    except Infeasible as error:
        return error.message
    except InputError as error:
        if error.code not in ("unprovable", "unlabelled_scores"):
            raise
        return error.message


def _shifts(point: Point) -> tuple[float, float]:
    """How far recall and the false positive rate move on new data. A given threshold has no luck to lose."""
    if not point.choice.searched:
        return 0.0, 0.0
    recall, fpr = shifts_on_new_data(point)
    return float(np.nan_to_num(recall)), float(np.nan_to_num(fpr))


def _shifted(counts: Counts, shifts: tuple[float, float]) -> Counts:
    totals = np.array([counts.tp + counts.fn, counts.fp + counts.tn], np.float64)
    flagged = np.clip(np.array(counts[:2]) + totals * shifts, 0, totals)
    return Counts(*flagged.tolist(), *(totals - flagged).tolist())
