"""How the rows were sampled, on which every interval, proof and variance depends."""

import math
from dataclasses import dataclass
from typing import Protocol

from cutline.engine.areas import placement_spread
from cutline.engine.blocks import MASS, OBSERVATIONS, SQUARES, Counts
from cutline.engine.metrics import Metric
from cutline.engine.ranking import Ranking
from cutline.inference.intervals.rates import HIGHEST_LEVEL, Intervals, Weighting, is_binomial, metric_intervals
from cutline.policy.population import Population


class Tallied(Protocol):
    """Confusion matrices in bulk."""

    population: Population

    def summed(self, measure: str) -> Counts: ...


@dataclass(frozen=True, slots=True)
class Design:
    """Independent rows, each with its own chance of being sampled if `weighted`."""

    weighted: bool = False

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
        return not self.weighted

    @property
    def obstacle_to_proof(self) -> str | None:
        if self.counts_rows:
            return None
        return (
            "`guarantee` cannot be used with `weights`, as its exact tests count rows. If the weights only undo "
            "down-sampling, give `prevalence` instead; if they are repeats, give them as `counts`."
        )

    def intervals(self, metric: Metric, cells: Tallied, level: float, method: str | None = None) -> Intervals:
        weighting = Weighting(cells.summed(OBSERVATIONS), cells.summed(SQUARES)) if self.weighted else None
        return metric_intervals(metric, cells.summed(MASS), weighting, cells.population, level, method)

    def bounds(self, metric: Metric, cells: Tallied, alpha: float) -> Intervals:
        """Two one-sided bounds, each wrong with a chance of `alpha`, and exact where the metric is a proportion."""
        if is_binomial(metric, cells.population, self.weighted):
            return self.intervals(metric, cells, 1 - 2 * alpha, "clopper-pearson")
        return self.intervals(metric, cells, min(1 - 2 * alpha, HIGHEST_LEVEL))

    def effective_sizes(self, ranking: Ranking) -> list[float]:
        """How many independent rows of equal weight each class is worth (Kish)."""
        if not self.weighted:
            return list(ranking.totals())
        return [m * (m / s) if s else 0.0 for m, s in zip(ranking.totals(), ranking.totals(SQUARES), strict=True)]

    def auc_variance(self, ranking: Ranking, auc: float) -> float:
        """DeLong's estimate, or NaN if a class has fewer than two rows."""
        if min(sizes := ranking.totals(OBSERVATIONS)) < 2:
            return math.nan
        return sum(part * n / (n - 1) for part, n in zip(placement_spread(ranking, auc), sizes, strict=True))


INDEPENDENT, WEIGHTED = Design(), Design(weighted=True)
