"""How the rows were sampled, on which every interval, proof and variance depends."""

import math
from dataclasses import dataclass

from cutline.data.units import Units
from cutline.engine.areas import placement_spread
from cutline.engine.blocks import MASS, OBSERVATIONS, SQUARES
from cutline.engine.ranking import Ranking
from cutline.inference.sampling.units import FEWEST_UNITS
from cutline.wording import counted


@dataclass(frozen=True, slots=True)
class Design:
    """Rows that are independent or come in `units`, each with its own chance of being sampled if `weighted`."""

    weighted: bool = False
    units: Units | None = None

    @property
    def measures(self) -> tuple[str, ...]:
        """What must be summed in each cell for its intervals."""
        return (MASS, OBSERVATIONS, SQUARES) if self.weighted else (MASS,)

    @property
    def row_measure(self) -> str:
        """The measure that counts rows."""
        return OBSERVATIONS if self.weighted else MASS

    @property
    def counts_rows(self) -> bool:
        """Whether a cell is a count of independent rows, as exact binomial tests need."""
        return not self.weighted and self.units is None

    @property
    def obstacle_to_proof(self) -> str | None:
        if self.units is None:
            return None
        if self.units.count < FEWEST_UNITS and not self.units.doubt:
            return too_few_units(self.units.count)
        return self.units.doubt

    def effective_sizes(self, ranking: Ranking) -> list[float]:
        """How many rows of equal weight each class is worth (Kish)."""
        if not self.weighted:
            return list(ranking.totals())
        return [m * (m / s) if s else 0.0 for m, s in zip(ranking.totals(), ranking.totals(SQUARES), strict=True)]

    def auc_variance(self, ranking: Ranking, auc: float) -> float:
        """DeLong's estimate for independent rows, or NaN if a class has fewer than two."""
        if min(sizes := ranking.totals(OBSERVATIONS)) < 2:
            return math.nan
        return sum(part * n / (n - 1) for part, n in zip(placement_spread(ranking, auc), sizes, strict=True))


def too_few_units(count: int, rows: str = "The rows") -> str:
    return (
        f"{rows} come from only {counted(count, 'unit')}, and a proof takes at least {FEWEST_UNITS}, however many rows "
        "each has. If the rows are independent, give `unit` as none."
    )


INDEPENDENT = Design()
