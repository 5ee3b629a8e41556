"""Flag above one cut, clear below another, and send the rest to review."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from cutline.arguments import number, read_number
from cutline.engine.axis import Array, Number
from cutline.engine.blocks import MASS, SQUARES, Counts
from cutline.engine.regions import Region, overlap
from cutline.engine.search import Gauge, maximise
from cutline.errors import Infeasible, InputError, Notice
from cutline.inference.choosing.infeasible import explain
from cutline.inference.choosing.search import allowed_region
from cutline.inference.choosing.verdicts import Verdict
from cutline.inference.intervals.rates import Spread
from cutline.inference.matrices import Sweep
from cutline.inference.resampling.luck import Luck
from cutline.inference.sample import Sample
from cutline.inference.sampling import tables
from cutline.policy.choice import Choice
from cutline.policy.constraints import parse_constraints
from cutline.policy.costs import MONEY
from cutline.policy.rules import BandRule
from cutline.results.model import Model
from cutline.results.point import Point

Terms = str | float | Sequence[str | float]  # constraints, a threshold, or a threshold with constraints to judge
# Flagging as many as the constraints allow, and clearing as many, are what these two searches do.
SIDES = {"flag": "recall", "clear": "flag_rate"}
# What a route holds, as a metric of the flagged cases; and the metric whose complement it is for the unflagged ones.
SHARES = {
    "of_cases": ("flag_rate", "flag_rate"),
    "of_positives": ("recall", "recall"),
    "of_negatives": ("fpr", "fpr"),
    "positive": ("precision", "npv"),
}


@dataclass(frozen=True)
class BandChoice:
    """Each side is a given threshold or a search. A guarantee's chance of failure is shared by all constraints."""

    flag: Choice
    clear: Choice
    guarantee: float | None = None

    @classmethod
    def of(cls, flag: Terms | None, clear: Terms | None, guarantee: float | None = None) -> BandChoice:
        sides = [_side(name, terms) for name, terms in zip(SIDES, (flag, clear), strict=True)]
        if guarantee is None:
            return cls(*sides)  # type: ignore[arg-type]
        if not all(side.searched for side in sides):
            raise InputError(
                "conflicting_options", "`guarantee` searches for both cuts. Give constraints, not numbers."
            )
        whole = Choice(None, "recall", sides[0].where, guarantee).guarantee or 0
        each = (1 - whole) / sum(len(side.where) for side in sides)
        flagging, clearing = (Choice(None, s.objective, s.where, 1 - each * len(s.where)) for s in sides)
        return cls(flagging, clearing, whole)

    def terms(self, name: str) -> list[str | Number]:
        side: Choice = getattr(self, name)
        return [*([] if side.threshold is None else [side.threshold]), *(each.as_typed for each in side.where)]


def _side(name: str, terms: Terms | None) -> Choice:
    given = [] if terms is None else list(terms) if isinstance(terms, list | tuple) else [terms]
    where = [term for term in given if isinstance(term, str) and set(term) & set("<>≤≥")]
    cuts = [read_number(t, f"`{name}`") if isinstance(t, str) else number(name, t) for t in given if t not in where]
    if len(cuts) > 1 or not given:
        message = (
            "A band needs `flag` and `clear`, each with constraints, such as 'npv >= 0.99', or with one threshold."
        )
        raise InputError("option_needed", message)
    if priced := [each for each in parse_constraints(where) if each.metric.name in MONEY]:
        raise InputError("bad_constraint", f"A band takes no costs. In place of {priced[0]}, limit a rate.")
    return Choice(cuts[0], None, where) if cuts else Choice(None, SIDES[name], where)


class BandSide(Point):
    """One cut of a band. By itself it is a given threshold, but its intervals and proofs allow for the search."""

    def __init__(self, model: Model, threshold: Number, searched: Choice) -> None:
        super().__init__(model, threshold, Choice(threshold, None, searched.where))
        self.as_found = Point(model, threshold, searched)

    @cached_property
    def constraints(self) -> list[Verdict]:
        return self.as_found.constraints

    @cached_property
    def luck(self) -> Luck | None:
        is_observed = self.threshold == self.sweep.neighbours[0][0]
        return self.as_found.luck if is_observed else None


class Reviewed(Sweep):
    """The matrix in which the rows between two thresholds are the flagged ones."""

    def __init__(self, sample: Sample, flag: Number, clear: Number) -> None:
        super().__init__(sample, [flag, clear])
        if self.population.known:  # what lies between is known only if all of it is on one side of the gap
            sides = self.population.known
            self.population = replace(self.population, known=(max(sides[0].min(), sides[1].min()), -1))

    def __len__(self) -> int:
        return 1

    @cached_property
    def scored(self) -> Reviewed | None:
        return Reviewed(self._sample.scored, *self._thresholds) if self._sample.scored else None

    def summed(self, measure: str) -> Counts:
        return Counts(*_between(np.array(super().summed(measure))))

    def _spread(self) -> Spread:
        store, by_unit = self._sample.store, None
        if self.design.units:
            tp, fp, fn, tn = _between(tables.unit_cells(store, self._thresholds))[:, 0]
            units = np.count_nonzero(tp + fp + fn + tn)
            by_unit = tables.products(store, np.array([[fn, tp], [tn, fp]]))[:, :, :1], np.array([units])
        return self._sample.spread(self.mass, self.summed(SQUARES), by_unit)


def _between(cells: Array) -> Array:
    """From the four cells at the flag cut and at the clear cut."""
    at_flag, at_clear = cells[:, :1], cells[:, 1:]
    return np.concatenate([at_clear[:2] - at_flag[:2], at_clear[2:] + at_flag[:2]])


class Band:
    def __init__(self, model: Model, choice: BandChoice) -> None:
        flag, clear = _narrowest(model, choice)
        self.model, self.choice = model, choice
        self.flag, self.clear = BandSide(model, flag, choice.flag), BandSide(model, clear, choice.clear)
        self.reviewed = Reviewed(model, flag, clear)

    @property
    def sides(self) -> dict[str, BandSide]:
        return {"flag": self.flag, "clear": self.clear}

    @property
    def policy(self) -> BandRule:
        return BandRule(self.flag.policy, self.clear.policy)

    @property
    def is_one_cut(self) -> bool:
        return self.flag.threshold == self.clear.threshold

    def table(self, as_rows: bool = False) -> dict[str, dict[str, float]]:
        """For each route, its positives and negatives."""
        flag, clear = (side.sample if as_rows else side.counts for side in (self.flag, self.clear))
        review = (cell.item() for cell in (self.reviewed.sample if as_rows else self.reviewed.counts)[:2])
        cells = {"flag": flag[:2], "review": tuple(review), "clear": clear[2:]}
        return {route: dict(zip(("positives", "negatives"), pair, strict=True)) for route, pair in cells.items()}

    @cached_property
    def shares(self) -> dict[str, dict[str, dict[str, float]]]:
        """For each of `SHARES` and each route, a value with the ends of its interval."""
        found = {}
        for name, (metric, opposite) in SHARES.items():
            flag, kept = self.flag.interval(metric), self.clear.interval(opposite)
            review = self.reviewed.interval(metric).at(0)
            routes = {
                "flag": (self.flag.metric(metric), flag.low, flag.high),
                "review": (self.reviewed.metric(metric).item(), review.low, review.high),
                "clear": (1 - self.clear.metric(opposite), 1 - kept.high, 1 - kept.low),
            }
            found[name] = {
                route: dict(zip(("value", "low", "high"), each, strict=True)) for route, each in routes.items()
            }
        return found

    @property
    def review_rate(self) -> float:
        return self.reviewed.metric("flag_rate").item()

    @property
    def reviews_per_day(self) -> float:
        return self.review_rate * (self.model.population.volume or math.nan)

    @cached_property
    def warnings(self) -> list[Notice]:
        flag, clear = (side.as_found.warnings for side in self.sides.values())
        own = [w if w in clear else w.led_by("To flag") for w in flag]
        own += [w.led_by("To clear") for w in clear if w not in flag and w.code != "few_negatives"]
        return [warning for warning in own if warning.code != "trivial_optimum"]

    def to_dict(self) -> dict[str, Any]:
        return {
            **{name: side.to_dict() for name, side in self.sides.items()},
            "table": self.table(),
            "sample": self.table(as_rows=True),
            "review_rate": self.review_rate,
            "reviews_per_day": self.reviews_per_day,
            "shares": self.shares,
            "constraints": {name: [v.to_dict() for v in side.constraints] for name, side in self.sides.items()},
            "searched": [name for name, side in self.sides.items() if side.as_found.choice.searched],
            "guarantee": self.choice.guarantee,
        }


def _narrowest(model: Model, choice: BandChoice) -> tuple[Number, Number]:
    """The flag cut and the clear cut, with the least mass between them."""
    flagging, clearing = (_region(model, name, choice) for name in SIDES)
    given = [side.threshold for side in (choice.flag, choice.clear)]
    anywhere = Gauge(lambda tally: np.zeros(len(tally[MASS].tp)))
    if found := maximise(model.every_score, anywhere, overlap([flagging, clearing])):
        if None not in given and _is_in_order(model, *given):
            return given[0], given[1]  # type: ignore[return-value]
        one = next((cut for cut in given if cut is not None), model.axis.score(found.key))
        return one, one
    # Each stretch in which cases may be flagged is entered at its foot, from the top of the nearest one below it.
    feet = np.array([below for below, _ in flagging.stretches() if below is not None], model.axis.key_type)
    tops = np.array([top for _, top in clearing.stretches() if top is not None], model.axis.key_type)
    nearest = tops.searchsorted(feet, side="right") - 1
    if not (nearest >= 0).any():
        if None not in given:
            raise InputError("conflicting_options", "The `clear` threshold lies past the `flag` one. Swap them.")
        raise Infeasible("Each side can be met, but only by clearing cases that the other flags. Ease one of them.")
    flags = [_next_flagged(model, key) for key in feet[nearest >= 0]]
    clears = [model.axis.score(key) for key in tops[nearest[nearest >= 0]]]
    widths = model.sweep(clears).metric("flag_rate") - model.sweep(flags).metric("flag_rate")
    best = int((widths <= widths.min() + 1e-12).nonzero()[0][-1])  # of equals, the fewest false positives
    return flags[best] if given[0] is None else given[0], clears[best] if given[1] is None else given[1]


def _is_in_order(model: Model, flag: Any, clear: Any) -> bool:
    return bool(flag <= clear if model.axis.lower_is_positive else flag >= clear)


def _region(model: Model, name: str, choice: BandChoice) -> Region:
    side: Choice = getattr(choice, name)
    if side.threshold is not None:
        flagged, unflagged = model.sweep([side.threshold]).neighbours[0]
        edges = model.axis.place([score for score in (unflagged, flagged) if score is not None])[0]
        return Region(edges, np.array([False] * (unflagged is not None) + [True] + [False] * (flagged is not None)))
    region = allowed_region(model, side)
    assert region is not None
    if region.is_empty:
        why = explain(model, side)
        shared = f" (Both sides together are to hold with {100 * choice.guarantee:g}%.)" if choice.guarantee else ""
        raise Infeasible(f"To {name}: {why.message}{shared}", why.best, why.rows_needed)
    return region


def _next_flagged(model: Model, key: Any) -> Number:
    """The most lenient observed score that leaves `key` unflagged."""
    axis, score = model.axis, model.axis.score(key)
    if axis.is_integer:
        past = score + int(math.copysign(1, axis.flag_nothing))
    else:
        past = float(np.nextafter(axis.score_type.type(score), axis.score_type.type(axis.flag_nothing)))
    flagged = model.sweep([past]).neighbours[0][0]
    return axis.flag_nothing if flagged is None else flagged
