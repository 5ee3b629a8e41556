"""Bounds far out in a tail, where draws would take as many points as the chance is small."""

from statistics import NormalDist

import numpy as np

from cutline.engine.axis import Array
from cutline.inference.sampling.units import Function

STEPS = 12


def far_quantiles(function: Function, mean: Array, variance: Array, tail: float) -> Array:
    """The function's two quantiles when each cell is a gamma variable, whose cube root is close to normal.

    Each is its extreme on the sphere of the four normals whose radius is the normal quantile (Hasofer and Lind).
    """
    radius, spread = -NormalDist().inv_cdf(tail), np.minimum(np.sqrt(variance) / mean / 3, 1)

    def at(normals: Array) -> Array:
        return function(np.maximum(spread[:, None] * normals + 1 - spread[:, None] ** 2, 1e-3) ** 3 * mean[:, None])

    ends = []
    for sign in (-1, 1):
        normals, furthest = np.zeros_like(mean), np.full(mean.shape[1], -np.inf)
        for step in range(STEPS):
            slope = sign * (at(normals[:, None] + 1e-3 * np.eye(4)[..., None]) - at(normals[:, None]))
            aim = np.nan_to_num(slope / np.linalg.norm(slope, axis=0)) + normals / radius * step / 2
            normals = radius * np.nan_to_num(aim / np.linalg.norm(aim, axis=0))
            furthest = np.fmax(furthest, sign * at(normals[:, None])[0])
        ends.append(sign * furthest)
    return np.array(ends)
