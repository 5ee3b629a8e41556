"""Few rows that a bootstrap can hardly tell from many, from one pass over those, wherever they are.

Scores are lowered to the nearest of `keys_around` the threshold, at each of which every sum stays exact. Rows that are
then alike become one with `counts`: those of a unit or, with no units, those whose weights and amounts are within a
factor of two, which keeps all but 4% of the variance of a sum, and all of a heavy tail.
"""

from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from cutline.data.rows import OF_NEGATIVES, Rows
from cutline.engine.axis import Array, Axis, Number
from cutline.engine.ranks import keys_around
from cutline.inference.sample import Sample
from cutline.inference.sampling.tables import steps_of
from cutline.io.others import Others
from cutline.policy.choice import Choice
from cutline.stores.memory import MemoryStore

BUNDLES = 200  # of whole units, which are as independent as those
UNIT_STRIDE = 3  # each bundle has a row at every key, so there are fewer keys
COLUMNS = ("is_positive", "scores", "weights", "counts", "groups", "units")

Kinds = tuple[Array, Array]  # distinct kinds of rows; and for each, its observations, its mass and its amounts


def gathered(sample: Sample, choice: Choice) -> MemoryStore:
    """The rows as they are."""
    store, columns = sample.store, choice.cost.columns if choice.cost else {}
    if isinstance(store, MemoryStore):
        return store
    parts = list(store.map_rows(partial(_columns, columns)))
    found: dict[str, Any] = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    amounts = {measure: found.pop(measure) for measure in columns}
    rows = Rows(**found, origin=store.origin, others=Others(None, 0, None), group_names=store.group_names)
    return MemoryStore(rows, store.axis, amounts, owned=True)


def _columns(columns: dict[str, Any], rows: Rows) -> dict[str, Array]:
    return {name: own for name in COLUMNS if (own := getattr(rows, name)) is not None} | rows.amounts(columns)


def condensed(sample: Sample, choice: Choice, threshold: Number) -> MemoryStore:
    store, axis, columns = sample.store, sample.axis, choice.cost.columns if choice.cost else {}
    keys = keys_around(sample.ranking, threshold)
    if sample.design.units:
        own = keys.searchsorted(axis.place([threshold])[0][0])
        keys = keys[((np.arange(len(keys)) - own) % UNIT_STRIDE == 0) | (keys == keys[0])]
    parts = store.map_rows(partial(_merge_part, axis, keys, columns))
    kinds, (counts, mass, *amounts) = reduce(lambda *two: _merged(*map(np.hstack, zip(*two, strict=True))), parts)
    detail, place = np.divmod(kinds, 2 * len(keys))
    scores = axis.scores(keys[place // 2]).astype(axis.score_type)
    rows = Rows(place % 2 == 1, scores, store.origin, Others(None, 0, None), counts=counts.astype(np.int64))
    rows = replace(rows, weights=mass / counts if store.weighted else None)
    rows.units = detail.astype(np.uint16) if sample.design.units else None
    return MemoryStore(rows, axis, {name: own / mass for name, own in zip(columns, amounts, strict=True)}, owned=True)


def _merge_part(axis: Axis, keys: Array, columns: dict[str, Any], rows: Rows) -> Kinds:
    counts = np.ones(len(rows.scores)) if rows.counts is None else rows.counts
    mass = counts if rows.weights is None else counts * rows.weights
    amounts = [own * (rows.is_positive != name.startswith(OF_NEGATIVES)) for name, own in rows.amounts(columns).items()]
    if rows.units is None:
        detail = np.zeros(len(counts), np.int64)
        for fraction, power in map(np.frexp, amounts + ([] if rows.weights is None else [rows.weights])):
            detail = detail * 1024 + (power.clip(-150, 150) + 150) * 3 + np.sign(fraction).astype(np.int64) + 1
    else:
        detail = rows.units.astype(np.int64) % BUNDLES
    kinds = (detail * len(keys) + steps_of(keys, axis.keys(rows.scores)) - 1) * 2 + rows.is_positive
    return _merged(kinds, np.array([counts, mass, *(own * mass for own in amounts)]))


def _merged(kinds: Array, sums: Array) -> Kinds:
    distinct, kind = np.unique(kinds, return_inverse=True)
    return distinct, np.array([np.bincount(kind, each, len(distinct)) for each in sums])
