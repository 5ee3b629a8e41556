"""Rows in units tell less than as many independent rows. This works out how much less."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from cutline.data.units import BUNDLES
from cutline.engine.axis import Array
from cutline.inference import special

FEWEST_UNITS = 20  # that can prove anything
TAIL_FACTOR = 3  # clumps are skewed, so one that the sample missed is this much further above one row than is typical
SAME_CLASS = np.array([[1.0, 0, 1, 0], [0, 1, 0, 1]] * 2)

Function = Callable[[Array], Array]  # of the four cells, which are its first axis


class Effect(NamedTuple):
    """What units do to a figure that is, to first order, a sum over rows."""

    factor: float = 1.0  # on its variance
    units: float = math.inf  # how many of equal size they are worth, in the class that has fewer
    whole_unit: Any = 1.0  # for each class, the rows of a typical unit

    @classmethod
    def of(cls, influence: Array, independent: float, masses: Array, squares: Array, bundled: bool) -> "Effect":
        """`influence` is summed in each unit, and `independent` is its variance if rows were independent.

        `masses` has each unit's mass in each class that counts, and `squares` each class's sum of squared weights.
        """

        def summed_squares(values: Array) -> Array:
            return np.square(values - values.sum(axis=-1, keepdims=True) / BUNDLES * bundled).sum(axis=-1)

        with np.errstate(all="ignore"):
            own = np.fmax(summed_squares(masses), squares)
            units = np.nan_to_num(masses.sum(axis=1) ** 2 / own)
            whole = clump(np.fmax(own / squares, 1), summed_squares(masses.sum(axis=0)) / squares.sum(), units)
            fewest = max(float(units.min()), 1.0)
            factor = (
                np.fmax(summed_squares(influence) / independent * leverage(fewest), 1) if independent > 1e-30 else 1
            )
        return cls(float(factor), fewest, whole)

    def at(self, level: float) -> float:
        """The factor for an interval that uses the normal quantile."""
        if math.isinf(self.units):
            return self.factor
        return float(with_few_units(self.factor, self.units, (1 - level) / 2, np.max(self.whole_unit)))

    def missed(self, rows_seen: Any) -> Any:
        """For each class: the rows in a clump of errors that the sample may have missed, given those that it saw."""
        return missed_clump(self.factor, self.whole_unit, rows_seen)


def slopes(function: Function, cells: Array) -> Array:
    """How fast the function changes with each cell."""
    return (function(cells[:, None] * (1 + 1e-6 * np.eye(4)[:, :, None])) - function(cells)) / (1e-6 * cells)


def leverage(units: Any) -> Any:
    """Units pull the estimate towards themselves, which hides some spread. This restores it, as a jackknife would."""
    return (units / np.fmax(units - 1, 0.5)) ** 2


def with_few_units(factor: Any, units: Any, tail: float, whole_unit: Any) -> Any:
    """The factor at which the normal quantile reaches Student's. Yet units tell at least as much as one row each."""
    tail = min(tail, 0.4)
    student = (special.stdtrit(np.clip(units - 1, 0.2, BUNDLES), tail) / NormalDist().inv_cdf(tail)) ** 2
    return np.fmax(factor, np.minimum(factor * student, whole_unit))


def missed_clump(effect: Any, whole_unit: Any, rows_seen: Any) -> Any:
    typical = np.minimum(1 + TAIL_FACTOR * (effect - 1), np.fmax(whole_unit, effect))
    return clump(typical, whole_unit, rows_seen / effect)


def clump(typical: Any, largest: Any, clumps_seen: Any) -> Any:
    """The rows in a clump that a sample may have missed: a whole unit if it saw none, and less as it sees more."""
    return typical * np.fmax(largest / typical, 1) ** (1 / (1 + clumps_seen / 2))


def as_independent(
    function: Function, pools: Array, mass: Array, squares: Array, unseen: Array, products: Array, tail: float
) -> list[tuple[Array, Array]]:
    """For the low end and the high: the mass and squares of independent rows that would tell as much as these.

    They are the sample's own over the function's design effect, with one more clump in the cell where it would move
    that end furthest. `pools` marks, for each cell, the cells among which its rows could have fallen.
    """
    pooled, pooled_squares = pools @ mass, np.einsum("ci,ijm,cj->cm", pools, products, pools)
    pooled_squares = np.fmax(pooled_squares, pools @ squares)
    units = np.nan_to_num(pooled * pooled / pooled_squares)
    rows_in_pool = np.fmax(pooled_squares / (pools @ squares), 1)
    whole_unit = clump(rows_in_pool, products.sum(axis=(0, 1)) / squares.sum(axis=0), units)
    units = np.fmax(units.min(axis=0), 1)

    slope = slopes(function, mass + unseen / 1000)
    seen, allowed = ((slope * slope * each).sum(axis=0) for each in (squares, unseen * unseen / 1000))
    effect = np.fmax(np.einsum("im,ijm,jm->m", slope, products, slope) / (seen + allowed) * leverage(units), 1)
    effect = np.where(seen < allowed / 10, whole_unit.max(axis=0), effect)  # rows that all agree may be copies
    # A unit that is unlike the rest can put all its rows of a class in one cell, however few the others put there.
    pairs = np.einsum("ci,ijm,cj->cm", SAME_CLASS, products, SAME_CLASS) - SAME_CLASS @ squares
    of_class = 1 + pairs / (SAME_CLASS @ mass) / unseen
    missed = missed_clump(effect, np.fmax(whole_unit, of_class), np.nan_to_num(mass * mass / squares))

    pull, ends = slopes(function, mass + unseen / 2) * missed * unseen, []
    for cell in (pull.argmin(axis=0), pull.argmax(axis=0)):
        # The methods for independent rows allow for one unseen row themselves, and that stands for `effect` rows.
        more = np.eye(4)[cell].T * (missed - effect) * unseen
        doubt, own = slopes(function, mass + more + unseen / 2) ** 2, squares + unseen * unseen / 2
        factor = (doubt * (own * effect + more * unseen * missed)).sum(axis=0)
        factor = np.fmax(factor / (doubt * (own + more * unseen)).sum(axis=0), effect)
        factor = with_few_units(factor, units, tail, whole_unit.max(axis=0))
        ends.append(((mass + more) / factor, (squares + more * unseen) / factor))
    return ends
