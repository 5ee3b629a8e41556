"""With `partly_labelled`, all rows show how many lie on each side of a threshold. Only their classes are in doubt."""

import numpy as np

from cutline.engine.axis import Array
from cutline.inference.sampling.units import Function, slopes


def with_known_sides(function: Function, mass: Array, squares: Array, unseen: Array, surplus: Array) -> Array:
    """The function's variance, over what it would be if the weights were all that is known.

    `surplus` is by how much the weights overstate the flagged rows and the others. That known error counts whole.
    """
    slope, allowed = slopes(function, mass + unseen / 2), unseen * unseen / 2
    # The labels' part of the variance, by side and class. The rest is that of the rows themselves, which stays.
    labels, pull = (np.fmax(squares - mass, 0) + allowed).reshape(2, 2, -1), slope.reshape(2, 2, -1)
    classes = labels.prod(axis=1) / labels.sum(axis=1) * (pull[:, 0] - pull[:, 1]) ** 2
    error = (surplus * (labels * pull).sum(axis=1) / labels.sum(axis=1)).sum(axis=0)
    variance = (slope**2 * mass).sum(axis=0) + classes.sum(axis=0) + error**2
    return variance / (slope**2 * (squares + allowed)).sum(axis=0)
