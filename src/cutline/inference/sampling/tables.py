"""Each unit's own confusion matrices. Every function here takes a pass over the unsorted rows, wherever they are."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from cutline.data.rows import Rows
from cutline.data.units import BUNDLES
from cutline.engine.axis import Array, Axis, Number
from cutline.engine.blocks import MASS, measure_values
from cutline.engine.sorting import measure_columns
from cutline.stores.store import Store, Unsorted

THRESHOLDS_A_PASS = 4096
THRESHOLDS_IN_CACHE = 64


def unit_steps(store: Store, keys: Array, amount: Any = None) -> Array:
    """Each unit's mass, or its sum of an amount, shaped (class, how many of the rising `keys` flag the row, unit)."""
    assert store.origin.units is not None
    shape = 2, len(keys) + 1, min(store.origin.units.count, BUNDLES)
    table = np.zeros(np.prod(shape))
    for places, values in store.map_rows(partial(_places, axis=store.axis, keys=keys, shape=shape, amount=amount)):
        np.add.at(table, places, values)
    return table.reshape(shape)


def _places(rows: Rows, axis: Axis, keys: Array, shape: tuple[int, int, int], amount: Any) -> tuple[Array, Any]:
    assert rows.units is not None
    own = axis.keys(rows.scores)
    steps = own >= keys[0] if len(keys) == 1 else steps_of(keys, own)
    places = (~rows.is_positive * np.int32(shape[1]) + steps.astype(np.int32)) * np.int32(shape[2]) + rows.units
    none = np.empty(0, np.intp)  # blanks were refused, where they matter, when the sample was priced
    columns = measure_columns(rows, {} if amount is None else {"amount": rows.others.numbers(amount, none)})
    values = measure_values(columns, MASS if amount is None else "amount")
    if (size := np.prod(shape)) < len(places):
        return np.arange(size), np.bincount(places, values, size).astype(np.float64)
    return places, 1.0 if values is None else values.astype(np.float64)


def steps_of(keys: Array, own: Array) -> Array:
    """As `keys.searchsorted(own, "right")`, but with all searches halved together, so no branch is mispredicted."""
    steps = np.zeros(len(own), np.intp)
    for bit in reversed(range(len(keys).bit_length())):
        steps += (keys[(1 << bit) - 1 :].take(steps, mode="clip") <= own).astype(np.intp) << bit
    return np.minimum(steps, len(keys))


def cells_of(steps: Array) -> tuple[Array, Array]:
    """From `unit_steps`: the flagged and the unflagged at each key, and then with nothing flagged."""
    flagged = np.zeros_like(steps)
    np.cumsum(steps[:, :0:-1], axis=1, out=flagged[:, -2::-1] if steps.shape[1] > 1 else flagged[:, :0])
    return flagged, steps.cumsum(axis=1)


def _located(axis: Axis, thresholds: Sequence[Number]) -> tuple[Array, Array]:
    """The thresholds' distinct keys, and the place of each threshold in `cells_of`."""
    keys, past = axis.place(thresholds)
    distinct = np.unique(keys[~past])
    return distinct, np.where(past, len(distinct), distinct.searchsorted(keys))


def unit_cells(store: Store, thresholds: Sequence[Number], amount: Any = None) -> Array:
    """Each unit's mass, or its sum of an amount, shaped (cell, threshold, unit)."""
    keys, places = _located(store.axis, thresholds)
    return np.concatenate([side[:, places] for side in cells_of(unit_steps(store, keys, amount))])


def products_at(store: Store, thresholds: Sequence[Number]) -> tuple[Array, Array]:
    """For each threshold: the `products` of the units' cells, and how many units there are."""
    found, units = [np.empty((4, 4, 0))], 0
    for start in range(0, len(thresholds), THRESHOLDS_A_PASS):
        keys, places = _located(store.axis, thresholds[start : start + THRESHOLDS_A_PASS])
        steps = unit_steps(store, keys)
        found.append(products(store, steps)[:, :, places])
        units = int(np.count_nonzero(steps.any(axis=(0, 1))))
    return np.concatenate(found, axis=2), np.full(len(thresholds), units)


def products(store: Store, steps: Array) -> Array:
    """For each pair of cells, at each place in `cells_of`: their product in each unit, summed over the units."""
    sides, found = cells_of(steps), np.empty((steps.shape[1], 4, 4))
    for start in range(0, len(found), THRESHOLDS_IN_CACHE):
        part = slice(start, start + THRESHOLDS_IN_CACHE)
        cells = np.concatenate([side[:, part] for side in sides])
        found[part] = np.einsum("itu,jtu->tij", cells, cells)
    return _unbundled(store, np.moveaxis(found, 0, 2), np.concatenate([side.sum(axis=2) for side in sides]))


def keyed_products(store: Unsorted, locate: Callable[[Rows], Array], size: int) -> tuple[Array, Array]:
    """As `products_at`, for `size` matrices that share no rows. `locate` gives each row's 4 × matrix + cell."""
    places, mass = np.empty(0, np.int64), np.empty(0)
    waiting: list[tuple[Array, Array]] = []
    for part in store.map_rows(partial(_keyed_sums, locate, size)):
        waiting.append(part)
        if sum(len(each[0]) for each in waiting) > 2 * len(places):
            (places, mass), waiting = _summed(*map(np.concatenate, zip((places, mass), *waiting, strict=True))), []
    places, mass = _summed(*map(np.concatenate, zip((places, mass), *waiting, strict=True)))
    pairs, pair = np.unique(places // 4, return_inverse=True)
    cells, matrix = np.zeros((4, len(pairs))), pairs % size
    cells[places % 4, pair] = mass
    found = np.array([[np.bincount(matrix, one * other, size) for other in cells] for one in cells])
    totals = np.array([np.bincount(matrix, cell, size) for cell in cells])
    return _unbundled(store, found, totals), np.bincount(matrix, minlength=size)


def _keyed_sums(locate: Callable[[Rows], Array], size: int, rows: Rows) -> tuple[Array, Array]:
    assert rows.units is not None
    return _summed(rows.units * np.int64(4 * size) + locate(rows), measure_values(measure_columns(rows, {}), MASS))


def _summed(places: Array, mass: Array | None) -> tuple[Array, Array]:
    distinct, place = np.unique(places, return_inverse=True)
    return distinct, np.bincount(place, mass, len(distinct)).astype(np.float64)


def _unbundled(store: Unsorted, products: Array, totals: Array) -> Array:
    """Take off what bundles share only because each holds many units."""
    assert store.origin.units is not None
    return products - totals[:, None] * totals / BUNDLES if store.origin.units.count > BUNDLES else products
