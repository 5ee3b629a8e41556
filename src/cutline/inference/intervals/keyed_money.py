"""Money in each of many sets of rows, such as windows of time, from one pass and no sorting.

Each figure is a ratio of two sums, so a value `r` is too high if `top - r × bottom` is surely negative. That is judged
by the Bayesian bootstrap, as in `money`. The row that is added is the most extreme of all the sets, flagged or not.
"""

from functools import partial
from math import comb

import numpy as np

from cutline.data.rows import Rows
from cutline.data.units import BUNDLES
from cutline.engine.axis import Array, Axis, Number
from cutline.engine.blocks import MASS, Counts
from cutline.inference.intervals.money import gamma_quantile
from cutline.inference.intervals.rates import Intervals, z_score
from cutline.policy.costs import Cost
from cutline.policy.population import Population
from cutline.stores.store import Unsorted

POWERS = [(order - own, own) for order in (1, 2, 3) for own in range(order + 1)]  # of the top and of the bottom
HALVINGS = 30


class KeyedMoney:
    """One of `MONEY` for each of the groups of `rows`."""

    def __init__(
        self, rows: Unsorted, axis: Axis, threshold: Number, cost: Cost, name: str, population: Population
    ) -> None:
        size, has_units = len(rows.group_names), rows.origin.units is not None
        sums, extremes = np.zeros((2, size * BUNDLES) if has_units else (len(POWERS), size)), []
        for places, values, furthest in rows.map_rows(partial(_summarise, axis, threshold, cost, name, population)):
            extremes.append(furthest)
            for total, own in zip(sums, values, strict=True):
                np.add.at(total, places, own)
        if has_units:
            filled = np.flatnonzero(sums.any(axis=0))
            extremes.append(_furthest(units := sums.take(filled, axis=1)))
            sums = _moments(units, filled // BUNDLES, size)
        self._sums, self._extremes = sums, _furthest(np.hstack(extremes))
        with np.errstate(all="ignore"):
            self.values: Array = sums[0] / sums[1]
            ratios = np.append(self.values, self._extremes[0] / self._extremes[1])
        self._range = np.fmin.reduce(ratios), np.fmax.reduce(ratios)

    def bounds(self, tail: float) -> Intervals:
        """Each is wrong with a chance of `tail`."""
        added = _moments(self._extremes, np.arange(size := self._extremes.shape[1]), size)
        sums, ends = self._sums[:, None] + added[..., None], []
        for sign in (-1, 1):
            near, step = self.values, self._range[1] - self._range[0]
            for _ in range(HALVINGS):
                far = near + sign * (step := step / 2)
                terms = [
                    comb(a + b, b) * (-far) ** b * sign ** (a + b) * s for (a, b), s in zip(POWERS, sums, strict=True)
                ]
                mean, variance = sum(terms[:2]), np.fmax(sum(terms[2:5]), 1e-200)
                third = np.fmax(2 * sum(terms[5:]), 0)  # a gamma's short tail would leave out the other rows' noise
                is_plausible = gamma_quantile(mean, variance, third, z_score(1 - 2 * tail)) > 0
                near = np.where(is_plausible.any(axis=0), far, near)
            ends.append(near)
        low, high = np.clip(ends, *self._range)
        return Intervals(low, high, "gamma")


def _summarise(
    axis: Axis, threshold: Number, cost: Cost, name: str, population: Population, rows: Rows
) -> tuple[Array, Array, Array]:
    """Sums to add at some places, and the rows that reach furthest."""
    assert rows.groups is not None
    weights, positive = np.ones(len(rows.scores)) if rows.weights is None else rows.weights, rows.is_positive
    none = np.empty(0, np.intp)  # blanks were refused, where they matter, when the sample was priced
    measures = {MASS: weights} | {m: weights * rows.others.numbers(column, none) for m, column in cost.columns.items()}
    bottom = weights * np.where(positive, 1, population.negative_scale)
    if name == "amount_caught":
        bottom = measures[cost.measures.get("fn", MASS)] * positive

    def terms(flagged: bool) -> Array:
        cells = positive & flagged, ~positive & flagged, positive & (not flagged), ~positive & (not flagged)
        tally = {measure: Counts(*(own * cell for cell in cells)) for measure, own in measures.items()}
        return np.array([np.nan_to_num(cost.figure(name, tally, population)) * bottom, bottom])

    either = terms(True), terms(False)
    own, furthest = np.where(axis.flags(rows.scores, threshold), *either), _furthest(np.hstack(either))
    counts, size = 1 if rows.counts is None else rows.counts, len(rows.group_names)
    if rows.units is not None:
        return rows.groups * np.int64(BUNDLES) + rows.units, own * counts, furthest
    return np.arange(size), _moments(own, rows.groups, size, counts), furthest


def _moments(terms: Array, keys: Array, size: int, counts: Array | int = 1) -> Array:
    tops, bottoms = ([1, each, each * each, each * each * each] for each in terms)
    return np.array([np.bincount(keys, tops[a] * bottoms[b] * counts, size) for a, b in POWERS])


def _furthest(terms: Array) -> Array:
    """Of (top, bottom) pairs, those that would move a ratio most."""
    top, bottom = terms
    return terms[:, [pick(each) for each in (top, top - bottom, bottom) for pick in (np.argmin, np.argmax)]]
