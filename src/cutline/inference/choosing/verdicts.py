"""Whether a constraint holds, is broken, or could be either, given sampling error."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cutline.inference.matrices import Matrices
from cutline.policy.constraints import Constraint
from cutline.result import Result

ALPHA = 0.05


@dataclass(frozen=True, repr=False)
class Verdict(Result):
    """One constraint at one threshold. When it must hold in every group, the figures are the deciding group's."""

    constraint: str
    metric: str
    status: str
    value: float
    low: float  # one-sided bounds
    high: float
    group: Any = None
    recorded: float | None = None  # for a check of the objective, which has no limit: its value in the decision


def judge(
    constraint: Constraint, matrices: Matrices, constraints: int, groups: Sequence[Any] = (None,), alpha: float = ALPHA
) -> Verdict:
    """ "holds" if a 95% bound clears the limit, "broken" if the opposite bound misses it, else "inconclusive".

    Any one false alarm breaks a check, so the opposite bounds share the 5% among all constraints and groups.
    Under a guarantee, `alpha` is the error rate of its proof.
    """
    name = constraint.metric.name
    values = matrices.metric(name)
    clearing, missing = matrices.bounds(name, alpha), matrices.bounds(name, ALPHA / constraints / len(groups))
    low, high = (clearing.low, missing.high) if constraint.is_floor else (missing.low, clearing.high)
    cautious, hopeful = (low, high) if constraint.is_floor else (high, low)
    broken = ~constraint.is_met(hopeful) & ~np.isnan(hopeful)
    holds = constraint.is_met(cautious).all() and matrices.can_prove
    status = "broken" if broken.any() else "holds" if holds else "inconclusive"
    at = int(np.nanargmin(constraint.sign * hopeful) if broken.any() else np.argmin(constraint.sign * cautious))
    return Verdict(str(constraint), name, status, float(values[at]), float(low[at]), float(high[at]), groups[at])
