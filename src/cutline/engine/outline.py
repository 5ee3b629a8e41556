"""A few thresholds that stand for all of them in a drawing."""

import numpy as np

from cutline.engine.axis import Array
from cutline.engine.blocks import MASS, OBSERVATIONS, Block, Tally, measure_values, running_sum, unique
from cutline.engine.ranking import Ranking


def distinct_keys(ranking: Ranking, limit: int) -> Array | None:
    """Every distinct key in rising order, or None if there are more than `limit`."""
    is_rich = ranking.store.size > limit or ranking.store.map_blocks(_at_least_distinct, [(0, ())])[0] > limit
    if is_rich or sum(ranking.map(_at_least_distinct)) > limit:
        return None
    keys = np.concatenate(ranking.map(_distinct))
    return keys if len(keys) <= limit else None


def outline_keys(ranking: Ranking, points: int) -> Array:
    """At most `points` observed keys in rising order: all of them, or an even spread that is denser in the tails."""
    keys = distinct_keys(ranking, points)
    if keys is not None:
        return keys
    share = max((points - 4) // 8, 1)
    masses = []
    for total, rows in zip(ranking.totals(), ranking.totals(OBSERVATIONS), strict=True):
        tail = np.geomspace(0.5 / max(rows, 1), 0.5, share)
        masses.append(total * np.concatenate((tail, np.linspace(0, 1, share), 1 - tail[::2])))
    lowest, highest = ranking.extents[0, 0], ranking.extents[1, -1]
    fraction = np.linspace(0, 1, 3 * share - 1 if share > 1 else 2)[:-1]
    even = ((1 - fraction) * float(lowest) + fraction * float(highest)).astype(np.float64)
    # Where the blocks were cut must not matter, so a value between two of them takes the next one's lowest key.
    starts = ranking.extents[0].take(ranking.extents[1].searchsorted(even), mode="clip")
    ends = [[lowest, highest], starts[starts >= even]]
    return unique(np.concatenate([*ends, *ranking.map_placed(_picks, (MASS,), masses, even)]))


def _at_least_distinct(block: Block) -> int:
    return max(int(np.count_nonzero(side.keys[1:] != side.keys[:-1])) for side in block) + 1


def _distinct(block: Block) -> Array:
    return block.cuts().keys


def _picks(block: Block, outside: Tally, masses: list[Array], even: Array) -> Array:
    """The keys at which each class's flagged mass passes `masses`, and those next above the values in `even`."""
    picks = []
    for side, higher, wanted in zip(block, outside[MASS], masses, strict=False):
        from_top = wanted[(wanted > higher) & (wanted <= higher + side.total(MASS))] - higher
        if len(from_top):
            mass = measure_values(side.columns, MASS)
            rank = np.ceil(from_top) if mass is None else running_sum(mass[::-1]).searchsorted(from_top)
            picks.append(side.keys.take(len(side) - rank.astype(np.intp), mode="clip"))
    sides = [side.keys for side in block if len(side)]
    top = max(keys[-1] for keys in sides)
    inside = even[(even >= min(keys[0] for keys in sides)) & (even <= top)]
    above = [np.where(inside <= keys[-1], keys.take(keys.searchsorted(inside), mode="clip"), top) for keys in sides]
    return np.concatenate([*picks, np.min(above, axis=0)])
