"""What a window is held to: a constraint, or the value that a decision recorded."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import TypeAlias

import numpy as np

from cutline.engine.axis import Array
from cutline.engine.metrics import Metric
from cutline.inference.choosing.verdicts import ALPHA
from cutline.inference.matrices import Matrices
from cutline.policy.constraints import Constraint

Z_95 = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Recorded:
    metric: Metric
    value: float
    doubt: float  # from the value to the worse end of its 95% interval, with the luck of any search
    leeway: float = 0.0  # how much worse it may become

    def __str__(self) -> str:
        return f"{self.metric.name} as recorded"

    @property
    def is_floor(self) -> bool:
        return self.metric.higher_is_better


Standard: TypeAlias = Constraint | Recorded


def widened(doubt: float, alpha: float) -> float:
    """Every test meets the same error in the record, so that must be as rare as the test's own."""
    return doubt * max(-NormalDist().inv_cdf(alpha) / Z_95, 1)


def weigh(standard: Standard, matrices: Matrices, alpha: float, growth: Array) -> tuple[Array, ...]:
    """For each matrix: the value, its one-sided bounds, whether it is broken, and whether it holds.

    A constraint's limit is multiplied by each one's `growth`.
    """
    name, sign = standard.metric.name, 1 if standard.is_floor else -1
    values, clearing, missing = matrices.metric(name), matrices.bounds(name, ALPHA), matrices.bounds(name, alpha)
    low, high = (clearing.low, missing.high) if standard.is_floor else (missing.low, clearing.high)
    cautious, hopeful = (low / growth, high / growth)[::sign]
    if isinstance(standard, Constraint):
        return values, low, high, ~standard.is_met(hopeful) & ~np.isnan(hopeful), standard.is_met(cautious)
    loss = sign * (standard.value - values) - standard.leeway
    broken = loss > np.hypot(widened(standard.doubt, alpha), hopeful - values)
    return values, low, high, broken, sign * (standard.value - cautious) <= standard.doubt
