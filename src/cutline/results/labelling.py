"""Which rows to label, when there are too many to label them all."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from cutline.arguments import random_seed, whole_number
from cutline.data.rows import Origin
from cutline.data.schema import MaybeLabelled
from cutline.engine.axis import Array, Axis
from cutline.engine.blocks import run_starts
from cutline.engine.sorting import NUMBERED, ROW, sorted_side
from cutline.errors import InputError
from cutline.io.reading import LABELLING_COLUMNS, read

if TYPE_CHECKING:
    import polars as pl

FALL = 0.6  # a row's chance falls as its rank to this power. More would sharpen precision, at the cost of recall.


def plan(score: Any, data: Any, reading: dict[str, Any], budget: Any, seed: Any) -> tuple[pl.DataFrame, Origin]:
    """The rows in their own order, so that whoever labels them cannot tell the score from the place."""
    import polars as pl

    if score is None and data is None:
        raise InputError("option_needed", "Give the `score` of each row, or a table or file as `data`.")
    budget, random = whole_number("budget", budget, 2, 10**9), np.random.default_rng(random_seed(seed))
    rows = read(request := MaybeLabelled(False, score, data=data, unit=False, weights=False, **reading))
    keys = Axis(rows.scores.dtype, request.lower_is_positive).keys(rows.scores)
    ranked, edges = sorted_side(keys, NUMBERED), stratum_edges(len(keys), budget)
    places = len(keys) - 1 - random.integers(edges[:-1], edges[1:])
    chosen = ranked.columns[ROW][_among_ties(ranked.keys, places, random)]
    order = chosen.argsort()
    chosen, weights = chosen[order], np.diff(edges)[order]

    numbers = chosen if rows.kept is None else rows.kept.nonzero()[0][chosen]
    own = pl.DataFrame(dict(zip(LABELLING_COLUMNS, (numbers, weights), strict=True)))
    own = own.with_columns(label=pl.lit(None, pl.String))
    details = pl.DataFrame({"score": rows.scores[chosen]} if rows.origin.score is None else rows.others.details(chosen))
    details = details.rename({name: f"{name} in the data" for name in details.columns if name.lower() in own.columns})
    return own.hstack(details), rows.origin


def _among_ties(keys: Array, places: Array, random: np.random.Generator) -> Array:
    """Falling places in sorted keys, each moved to a random row of its tie, so that ties meet strata by chance."""
    first, past = (keys.searchsorted(keys[places], side) for side in ("left", "right"))
    runs, places = run_starts(first), places.copy()
    for run in (past - first > 1)[runs[:-1]].nonzero()[0]:
        start, stop = runs[run : run + 2]
        places[start:stop] = first[start] + random.choice(past[start] - first[start], stop - start, replace=False)
    return places


def stratum_edges(rows: int, budget: int) -> Array:
    """The ranks that part `budget` strata. The first `head` have one row each, and the rest grow as rank ** FALL."""
    if budget >= rows:
        return np.arange(rows + 1)

    def edge(head: float, strata: Any) -> Any:
        return head * (1 + (1 - FALL) * np.maximum(strata - head, 0) / head) ** (1 / (1 - FALL))

    head, too_many = 1e-30, float(budget)
    for _ in range(80):
        middle = math.sqrt(head * too_many)
        head, too_many = (middle, too_many) if edge(middle, budget) >= rows else (head, middle)
    strata = np.arange(budget + 1)
    edges = np.where(strata <= head, strata, edge(head, strata) + 1e-6).astype(np.int64)
    edges[-1] = rows
    return edges
