"""Sets of thresholds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cutline.engine.axis import Array
from cutline.engine.blocks import running_sum


class Region(NamedTuple):
    """Rising keys cut the axis into stretches, and `inside[i]` holds for `edges[i - 1] < key <= edges[i]`.

    The last stretch lies above every edge, so it includes flagging nothing.
    """

    edges: Array
    inside: Array

    @property
    def is_empty(self) -> bool:
        return not self.inside.any()

    def contains(self, keys: Any) -> Any:
        return self.inside[self.edges.searchsorted(keys)]

    def touches(self, keys: Array) -> Array:
        """For rising keys, whether part of the region may lie from each up to the next, or beyond the last."""
        first = self.edges.searchsorted(keys)
        stretches = running_sum(self.inside.astype(np.intp))
        return stretches[np.append(first[1:], len(self.edges)) + 1] > stretches[first]

    def stretches(self) -> list[tuple[Any, Any]]:
        """Each stretch inside as (the key just below it, its highest key), with None for an open end."""
        ends = [None, *self.edges, None]
        return [(ends[index], ends[index + 1]) for index in self.inside.nonzero()[0]]


def overlap(regions: Sequence[Region], least: int | None = None) -> Region:
    """The thresholds that lie in all of the regions, or in at least `least` of them."""
    if len(regions) == 1:
        return regions[0]
    edges, where = np.unique(np.concatenate([region.edges for region in regions]), return_inverse=True)
    changes = np.concatenate([np.diff(region.inside.astype(np.intp)) for region in regions])
    lowest = sum(int(region.inside[0]) for region in regions)
    depth = lowest + running_sum(np.bincount(where, changes, len(edges)).astype(np.intp))
    inside = depth >= (len(regions) if least is None else least)
    turns = inside[:-1] != inside[1:]
    return Region(edges[turns], np.append(inside[:-1][turns], inside[-1]))
