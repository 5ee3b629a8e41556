"""Money: what each kind of outcome costs."""

from __future__ import annotations

import copy
import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cutline.arguments import number, read_option
from cutline.data.columns.vectors import unwrap
from cutline.data.rows import OF_NEGATIVES
from cutline.data.schema import Column
from cutline.engine.axis import Array
from cutline.engine.blocks import MASS, Counts, Tally
from cutline.engine.ranking import Ranking
from cutline.engine.search import Gauge
from cutline.errors import InputError
from cutline.policy.population import EXTREME, Population

PRICED_CELLS = ("fp", "fn", "tp")
MONEY = ("cost", "savings", "amount_caught")


@dataclass(frozen=True, eq=False, kw_only=True)
class Cost:
    """The cost of one false positive, false negative and true positive. A true negative costs nothing.

    Each is a number, the name of a column, or an array with a value for each row. A gain is a negative cost.

    >>> Cost(fp=5, fn="amount", tp=5)  # every review costs 5, and a missed fraud costs its amount
    Cost(fp=5, fn='amount', tp=5)
    """

    fp: float | Column = 0
    fn: float | Column = 0
    tp: float | Column = 0
    # The measure that sums each cell's column. An array has no name, so it gets one that nothing else has.
    measures: dict[str, str] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        for cell in PRICED_CELLS:
            price, whose = getattr(self, cell), OF_NEGATIVES * (cell == "fp")
            if isinstance(price, str):
                self.measures[cell] = f"{whose}column {price}"
            elif hasattr(price, "__len__") and getattr(price, "shape", None) != ():
                object.__setattr__(self, cell, copy.deepcopy(unwrap(price)))  # the caller may change its own
                self.measures[cell] = f"{whose}array {os.urandom(8).hex()}"
            elif abs(price := number(f"cost_{cell}", price)) > EXTREME:
                raise InputError(
                    "bad_cost", f"The cost of {cell.upper()} is too large. Use a constraint, such as 'recall >= 1'."
                )
            else:
                object.__setattr__(self, cell, price)
        if not self.measures and not any(getattr(self, cell) for cell in PRICED_CELLS):
            raise InputError(
                "bad_cost", "All costs are zero. Give the cost of a false positive and of a false negative."
            )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cost) and all(
            np.array_equal(getattr(self, c), getattr(other, c)) for c in PRICED_CELLS
        )

    def __hash__(self) -> int:
        return hash(tuple(self.to_dict().values()))

    def to_dict(self) -> dict[str, Any]:
        """Each cost as a number or a column's name, or None for an array."""
        prices = {cell: getattr(self, cell) for cell in PRICED_CELLS}
        return {cell: price if isinstance(price, str | int | float) else None for cell, price in prices.items()}

    @property
    def columns(self) -> dict[str, Any]:
        """The columns to carry, by the name of their measure."""
        return {measure: getattr(self, cell) for cell, measure in self.measures.items()}

    @property
    def all_measures(self) -> tuple[str, ...]:
        return MASS, *self.columns

    def figure(self, name: str, tally: Tally, population: Population) -> Array:
        """One of `MONEY`."""
        if name == "amount_caught":
            return self.caught(tally)
        return (self.total if name == "cost" else self.savings)(tally, population)

    def total(self, tally: Tally, population: Population) -> Array:
        """The cost per case, or per day with a volume."""
        return self._per_case(tally, population, [self._spent(tally, population, cell) for cell in PRICED_CELLS])

    def savings(self, tally: Tally, population: Population) -> Array:
        """How much less that is than the cost of flagging nothing."""
        avoided = self._spent(tally, population, "fn", over="tp")
        return self._per_case(tally, population, [avoided, *(-self._spent(tally, population, c) for c in ("fp", "tp"))])

    def caught(self, tally: Tally) -> Array:
        """Of what missing every positive would cost, the share that is flagged."""
        amounts = tally[self.measures.get("fn", MASS)]
        with np.errstate(all="ignore"):
            return amounts.tp / (amounts.tp + amounts.fn)

    def gauge(self, ranking: Ranking, population: Population, name: str = "cost", sign: int = -1) -> Gauge:
        """One of `MONEY` times `sign`, on rows that carry `columns`."""
        ends = {measure: Counts(*ranking.totals(measure) * 2) for measure in self.all_measures}
        scale = self._per_case(ends, population, [abs(self._spent(ends, population, cell)) for cell in PRICED_CELLS])
        # Amounts may be negative, so their sums need not move one way.
        return Gauge(
            lambda tally: sign * self.figure(name, tally, population),
            self.all_measures,
            monotone=not self.measures,
            scale=1.0 if name == "amount_caught" else 2 * float(scale),  # `ends` counts every case twice
        )

    def _spent(self, tally: Tally, population: Population, cell: str, over: str | None = None) -> Any:
        price = 1.0 if cell in self.measures else float(getattr(self, cell))
        summed = getattr(tally[self.measures.get(cell, MASS)], over or cell)
        return summed * (price * population.negative_scale if cell == "fp" else price)

    @staticmethod
    def _per_case(tally: Tally, population: Population, parts: list[Any]) -> Array:
        tp, fp, fn, tn = tally[MASS]
        cases = (tp + fn) + (fp + tn) * population.negative_scale
        return sum(parts) / cases * (population.volume or 1)


def read_price(cell: str, text: str) -> float | str:
    """A number as it was typed, or else the name of a column."""
    try:
        return read_option(f"cost_{cell}", text or "0")
    except InputError:
        if not any(character.isalpha() for character in text):  # such as 1.000 or $5
            raise
        return text
