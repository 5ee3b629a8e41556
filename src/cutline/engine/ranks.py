"""From a class's rank, counted from the top, to its key."""

import math
from typing import Any

import numpy as np

from cutline.engine.axis import Array, Number
from cutline.engine.blocks import OBSERVATIONS, Block, Tally, past_equal, running_sum, unique
from cutline.engine.ranking import Ranking


def runs_at(ranking: Ranking, classes: Array, ranks: Array) -> tuple[Array, Array, Array]:
    """The key of each class's observation of a rank from the top; and (TP, FP) with, and without, that key's rows."""
    keys, blocks = np.zeros(len(ranks), ranking.axis.key_type), np.zeros(len(ranks), np.intp)
    if ranking.store.size > 1:
        above = ranking.boundaries((OBSERVATIONS,))[OBSERVATIONS]
        blocks = np.where(classes, *((-edges[1:-1]).searchsorted(-ranks, side="right") for edges in above[1::-1]))
    parts = {int(block): (blocks == block).nonzero()[0] for block in unique(blocks)}
    jobs = [(block, (ranking.outside(block, (OBSERVATIONS,)), classes[at], ranks[at])) for block, at in parts.items()]
    flagged = np.zeros((2, 2, len(ranks)), np.int64)
    for at, found in zip(parts.values(), ranking.store.map_blocks(_runs, jobs), strict=True):
        keys[at], flagged[..., at] = found
    return keys, flagged[0], flagged[1]


def _runs(block: Block, outside: Tally, classes: Array, ranks: Array) -> tuple[Array, Any]:
    keys, higher = np.zeros(len(ranks), block.positives.keys.dtype), outside[OBSERVATIONS]
    for own, side in enumerate(block):
        if len(side) and (wanted := classes == own).any():
            counts, depth = side.columns.get(OBSERVATIONS), ranks[wanted] - higher[own]
            depth = depth if counts is None else running_sum(counts[::-1]).searchsorted(depth)
            keys[wanted] = side.keys.take(len(side) - depth.astype(np.intp), mode="clip")
    flagged = []
    for own, side in enumerate(block):
        first = side.keys.searchsorted(keys)
        flagged.append(side.above(OBSERVATIONS, np.append(first, past_equal(side.keys, keys, first)), higher[own]))
    return keys, np.reshape(flagged, (2, 2, -1)).swapaxes(0, 1)


def keys_around(ranking: Ranking, threshold: Number) -> Array:
    """Rising keys, whose ranks in each class lie ever further apart away from the threshold and from both ends."""
    flagged, ranks = ranking.tally([threshold], (OBSERVATIONS,))[OBSERVATIONS], []
    for own, total in zip(flagged, ranking.totals(OBSERVATIONS), strict=False):
        near, far = (unique(np.geomspace(1, total + 1, int(n * math.log(total + 3))).astype(np.int64)) for n in (20, 4))
        wanted = unique(np.concatenate((own + near, own + 1 - near, far, total + 1 - far, [total])))
        ranks.append(wanted[(wanted > 0) & (wanted <= total)])
    return unique(runs_at(ranking, np.repeat([0, 1], list(map(len, ranks))), np.concatenate(ranks))[0])
