"""A choice, tried on rows that played no part in it.

The bootstrap leaves a part of a search's luck in. That is little for one threshold, but it goes the same way in every
small group, and in sum it would make their own thresholds look better than a shared one that beats them.
"""

from dataclasses import replace

import numpy as np

from cutline.engine.blocks import MASS, measure_values
from cutline.engine.sorting import measure_columns
from cutline.inference.choosing.search import search
from cutline.inference.groups import cell_of_rows
from cutline.inference.sample import Sample
from cutline.results.point import Point
from cutline.stores.memory import MemoryStore

FOLDS = 5


def can_be_dealt(point: Point) -> bool:
    return isinstance(point.model.store, MemoryStore) and not point.model.store.scored


def shifts_on_new_data(point: Point) -> tuple[float, float]:
    """How recall and the false positive rate move, by cross-validation or, if rows cannot be dealt, the bootstrap.

    A fold's held-out rates are set against its own, as on a flat optimum its threshold may lie far from the chosen one.
    """
    if not can_be_dealt(point):
        expected = point.validate().expected
        return expected["recall"] - point.metric("recall"), expected["fpr"] - point.metric("fpr")
    store = point.model.priced(point.choice.cost).store.in_memory("Cross-validation")
    # Sorted rows are dealt alike in whatever order they came.
    rows = replace(store.rows, groups=None, group_names=())
    rows = rows.take(order := np.lexsort((rows.scores, rows.is_positive)))
    # One seed would deal every group's ranks alike, and that deal's luck would add up instead of cancelling.
    random = np.random.default_rng(int(point.model.fingerprint, 16))
    counts = np.ones(len(rows.scores), np.int64) if rows.counts is None else rows.counts
    if rows.units is None and rows.counts is not None:
        dealt = random.multinomial(counts, np.full(FOLDS, 1 / FOLDS)).T
    else:
        in_turn = np.lexsort((random.random(len(counts)), rows.is_positive)).argsort()  # each class evenly
        folds = (in_turn if rows.units is None else rows.units) % FOLDS
        dealt = (folds == np.arange(FOLDS)[:, None]) * counts
    population, cells = replace(point.model.population, prevalence=None), np.zeros((2, 4))
    for held in dealt:
        if not len(kept := (held < counts).nonzero()[0]):
            continue
        rest = replace(rows.take(kept), counts=None if rows.counts is None else (counts - held)[kept])
        amounts = {name: column[order[kept]] for name, column in store.amounts.items()}
        fold = Sample(MemoryStore(rest, store.axis, amounts, owned=True), population)
        if (threshold := search(fold, point.choice)) is not None:
            masses = (measure_values(measure_columns(replace(rows, counts=n), {}), MASS) for n in (held, counts - held))
            cells += [np.bincount(cell_of_rows(rows, store.axis, threshold), mass, 4) for mass in masses]
    with np.errstate(invalid="ignore"):
        held_out, tuned = cells[:, :2] / (cells[:, :2] + cells[:, 2:])
    recall, fpr = (held_out - tuned).tolist()
    return recall, fpr
