"""One threshold, and all that follows from it."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from cutline.arguments import random_seed, whole_number
from cutline.engine.axis import Number
from cutline.engine.blocks import OBSERVATIONS, Counts
from cutline.engine.metrics import AMOUNTS, find_metric
from cutline.errors import InputError, Notice
from cutline.inference.choosing import guarantee, search
from cutline.inference.choosing.infeasible import explain
from cutline.inference.choosing.verdicts import ALPHA, Verdict, judge
from cutline.inference.groups import GroupMatrices
from cutline.inference.intervals.rates import Interval
from cutline.inference.matrices import Sweep
from cutline.inference.resampling import validation
from cutline.inference.resampling.draws import MOST_RESAMPLES
from cutline.inference.resampling.luck import SEARCH, Luck
from cutline.policy.choice import Choice
from cutline.policy.constraints import Constraint
from cutline.policy.costs import MONEY
from cutline.policy.ranges import Range, between, range_text
from cutline.policy.rules import Cut, text_for_any_precision
from cutline.results import cautions
from cutline.results.model import Model


def choose(model: Model, choice: Choice) -> Point:
    """The point at a given threshold, or the one that a search finds. Raises `Infeasible` if none qualifies."""
    if choice.cost:
        model.require_labels("A cost")
    if choice.threshold is not None:
        return Point(model, choice.threshold, choice)
    if (found := search.optimum(model, choice)) is None:
        raise explain(model, choice)
    point = Point(model, model.axis.score(found.key), choice)
    if isinstance(name := choice.objective, str) and find_metric(name).higher_is_better:
        point.known[name] = found.value
    return point


def matched(model: Model, old: Point, on: str) -> Point:
    """The model's threshold that comes closest to another point's flag rate, false positive rate or recall."""
    if math.isnan(value := old.metric(on)):
        raise InputError("undefined_metric", f"Cannot match {on}, as it is undefined at the old operating point.")
    return choose(model, Choice(search.nearest(model, on, value)))


class Point:
    def __init__(self, model: Model, threshold: Number, choice: Choice) -> None:
        self.model, self.threshold, self.choice = model, threshold, choice
        self.known: dict[str, float] = {}  # any metric that the search has already worked out
        self._validations: dict[tuple[int, int], validation.Validation] = {}

    @cached_property
    def sweep(self) -> Sweep:
        return Sweep(self.model, [self.threshold], self.choice.cost)

    @cached_property
    def counts(self) -> Counts:
        if self.model.population.known:
            return Counts(*map(np.ndarray.item, self.sweep.counts))
        return self.model.population.rescale(Counts(*map(np.ndarray.item, self.sweep.mass)))

    @property
    def sample(self) -> Counts:
        return Counts(*(cell.item() for cell in self.sweep.sample))

    @property
    def operator(self) -> Any:
        return "<=" if self.model.axis.lower_is_positive else ">="

    @cached_property
    def threshold_text(self) -> str:
        return self.sweep.texts()[0]

    @property
    def equivalent(self) -> Range:
        flagged, unflagged = self.sweep.neighbours[0]
        return between(self.model.axis, unflagged, flagged)

    @cached_property
    def policy(self) -> Cut:
        axis, text = self.model.axis, self.threshold_text
        equivalent = range_text(axis, self.equivalent, float(text))
        sql_text = text_for_any_precision(axis, text, *self.sweep.neighbours[0])
        scores = axis.score_type.name, self.model.score_range
        return Cut(self.threshold, text, self.operator, equivalent, *scores, sql_text)

    def metric(self, name: str) -> float:
        """Any metric or cell by name. Money is NaN unless the choice had a `Cost`."""
        metric = find_metric(name)
        if metric.name in MONEY:
            return self.sweep.metric(name).item() if self.choice.cost else math.nan
        if metric.is_count:
            return getattr(self.counts, metric.name)
        if metric.name in self.known:
            return self.known[metric.name]
        if self.model.store.scored:
            return self.sweep.metric(name).item()
        with np.errstate(all="ignore"):
            return float(metric.function(*map(np.float64, self.counts)) * self.model.population.unit(metric))

    def interval(self, name: str, level: float = 0.95, method: str | None = None) -> Interval:
        """After a search it allows for the search, unless a `method` is named."""
        if self.luck is None or not (method is None or str(method).endswith(SEARCH)):
            return self.sweep.interval(name, level, method).at(0, level)
        return self.luck.interval(name, level)

    @cached_property
    def luck(self) -> Luck | None:
        return Luck(self.model, self.choice, self.threshold, self.sweep) if self.choice.searched else None

    @cached_property
    def metric_names(self) -> list[str]:
        return self.choice.metric_names

    @cached_property
    def near_best(self) -> Range | None:
        return search.near_best(self.model, self.choice, self.threshold) if self.choice.searched else None

    @cached_property
    def constraints(self) -> list[Verdict]:
        return [self._verdict(constraint) for constraint in self.choice.where]

    @cached_property
    def warnings(self) -> list[Notice]:
        model, choice = self.model, self.choice
        if choice.searched:
            found = list(cautions.about_optimum(self.sample, model.population.negative_scale, bool(choice.guarantee)))
            found = [each for each in found if each.code != "trivial_optimum" or not model.unlabelled]
        else:
            found = list(cautions.about_given(self.threshold, self._every_row, *model.score_range))
        if choice.cost:
            found += cautions.about_amounts(model, choice.cost, any(limit.cost for limit in choice.where))
        for verdict, constraint in zip(self.constraints, choice.where, strict=True):
            found += cautions.about_constraint(verdict, constraint.as_typed, self._can_be_guaranteed)
        return found

    def by_group(self, worst: str | None = None) -> GroupMatrices:
        choice = self.choice
        # A capacity for the whole says nothing of how one group fares.
        for_the_whole = (*guarantee.FLAG_RATES, *AMOUNTS)
        limits = [c for c in choice.where if choice.is_for_each_group(c) or c.metric.name not in for_the_whole]
        if worst is None and limits:
            worst, lowest_first = limits[0].metric.name, limits[0].is_floor
        else:
            worst = worst or (choice.objective if isinstance(choice.objective, str) else "f1")
            lowest_first = find_metric(worst).higher_is_better
        return GroupMatrices(self.model, self.threshold, worst, lowest_first)

    @property
    def is_quick_to_validate(self) -> bool:
        return self.choice.searched and not self.obstacle_to_validation

    @property
    def obstacle_to_validation(self) -> str | None:
        return validation.obstacle(self.model, self.choice) if self.choice.searched else None

    def validate(self, resamples: int = validation.RESAMPLES, seed: int = 0) -> validation.Validation:
        key = whole_number("resamples", resamples, 2, MOST_RESAMPLES), random_seed(seed)
        self.model.require_labels("Validation")
        if key not in self._validations:
            self._validations[key] = validation.validate(self.model, self.choice, self.threshold, self.luck, *key)
        return self._validations[key]

    def on(self, other: Model) -> Point:
        """The same threshold, costs and constraints on other rows."""
        choice, own = self.choice, self.model
        if other.axis.lower_is_positive != own.axis.lower_is_positive:
            raise InputError(
                "conflicting_options", "The two evaluations differ in `lower_is_positive`. Give both alike."
            )
        threshold = own.axis.cut_for(self.threshold, other.axis.score_type)
        where = [constraint.for_more_cases(other.cases / own.cases) for constraint in choice.where]
        point = choose(other, Choice(threshold, choice.cost, where, every_group=choice.every_group))
        point.metric_names = self.metric_names
        if (ratio := (other.base_rate or own.base_rate) / (own.base_rate or 1)) <= 2 / 3 or ratio >= 3 / 2:
            rates = {"here": 100 * other.base_rate, "there": 100 * own.base_rate}
            point.warnings.append(cautions.caution("other_base_rate", **rates))
        return point

    def figures(self) -> dict[str, float]:
        """Every metric, and money where there are costs."""
        return {name: self.metric(name) for name in (*self.metric_names, *(MONEY if self.choice.cost else ()))}

    def to_dict(self) -> dict[str, Any]:
        rule = {name: getattr(self.policy, name) for name in ("threshold", "threshold_text", "operator", "equivalent")}
        return rule | self.counts.to_dict() | self.figures() | {"sample": self.sample.to_dict()}

    @property
    def _every_row(self) -> Counts:
        tally = self.model.every_score.tally([self.threshold], (OBSERVATIONS,))
        return Counts(*(cell.item() for cell in tally[OBSERVATIONS]))

    @property
    def _can_be_guaranteed(self) -> bool:
        """Whether `guarantee` could be asked of the same choice."""
        choice = self.choice
        return choice.searched and not any(
            guarantee.obstacle(self.model, c, choice.is_for_each_group(c)) for c in choice.where
        )

    def _verdict(self, constraint: Constraint) -> Verdict:
        choice, model = self.choice, self.model
        groups = self.by_group() if choice.is_for_each_group(constraint) else None
        matrices = groups or self.sweep
        names, rate = groups.names if groups else (None,), search.error_rate(choice)
        verdict = judge(constraint, matrices, len(choice.where), names, rate / len(names) if rate else ALPHA)
        proved = verdict.status == "holds"
        if proved and choice.searched and not choice.guarantee:
            # A search tries many thresholds, so one bound that clears the limit may have done so by luck.
            if guarantee.obstacle(model, constraint, groups is not None):
                bounds = matrices.bounds(constraint.metric.name, ALPHA / guarantee.LOOKS)
                proved = bool(constraint.is_met(bounds.low if constraint.is_floor else bounds.high).all())
            else:
                keys, past = model.axis.place([self.threshold])
                samples = search.scopes(model, choice)[choice.where.index(constraint)]
                region = search.constraint_region(samples, constraint, ALPHA)
                proved = bool(region.inside[-1] if past[0] else region.contains(keys[0]))
        met = constraint.is_met(matrices.metric(constraint.metric.name)).all()
        return replace(verdict, status="proved" if proved or choice.guarantee else "not proved" if met else "not met")
