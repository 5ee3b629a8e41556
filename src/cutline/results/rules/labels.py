"""Several labels of the same rows, each with a score of its own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import chain, count
from operator import attrgetter
from typing import Any

import numpy as np

from cutline.data.columns.vectors import as_matrix, shared_index
from cutline.data.rows import Rows
from cutline.data.schema import MaybeLabelled, Request
from cutline.engine.axis import Array, Axis
from cutline.engine.sorting import sorted_matrix
from cutline.errors import InputError
from cutline.inference.resampling.condensing import gathered
from cutline.io.names import find_column
from cutline.io.others import Others
from cutline.io.reading import read_plain
from cutline.io.table import Table
from cutline.io.tables.preloaded import Preloaded
from cutline.policy.choice import Choice
from cutline.policy.population import Population
from cutline.results.model import Model, open_model
from cutline.results.rules.each import QUICK_ROWS, Each, refuse_too_many
from cutline.stores.memory import MemoryStore
from cutline.stores.opening import fits_in_memory, opened
from cutline.threads import run_all
from cutline.wording import quote

AT_ONCE = 64  # columns: enough to fill whole lines of the processor's cache, and for NumPy to ask for large pages
TILE_ROWS = 512


def open_labels(labels: Any, scores: Any, request: Request) -> dict[Any, Model]:
    """From two matrices or, with data, two lists of names. `request` holds what all labels share."""
    if request.rivals or request.turn or request.predicted or (request.by is not None and request.group is None):
        raise InputError(
            "conflicting_options", "Several labels cannot be used with `by`, `predicted` or other models' scores."
        )
    if request.data is not None:
        return _from_table(labels, scores, opened(replace(request, predicted=False)))
    if _are_named(labels) and _are_named(scores) and set(labels.columns) == set(scores.columns):
        refuse_too_many(len(labels.columns), "labels")
        return {y: open_label(y, replace(request, label=labels[y], score=scores[y])) for y in labels.columns}
    shared_index([("label", labels), ("score", scores)])
    labels, scores = as_matrix(labels, "labels"), as_matrix(scores, "scores")
    if labels.shape != scores.shape:
        message = (
            f"The labels have the shape {labels.shape} and the scores {scores.shape}. Give one of each for each cell."
        )
        raise InputError("unequal_lengths", message)
    refuse_too_many(labels.shape[1], "labels")

    def open_some(first: int) -> list[Model]:
        some = slice(first, first + AT_ONCE)
        turned = _as_rows(labels[:, some]), _as_rows(scores[:, some])
        return _open_plain(request, *turned, scores[:, some]) or [
            open_label(name, replace(request, label=y, score=s)) for name, y, s in zip(count(first), *turned)
        ]

    return dict(enumerate(chain.from_iterable(run_all(open_some, range(0, labels.shape[1], AT_ONCE)))))


def _open_plain(request: Request, labels: Array, scores: Array, borrowed: Array) -> list[Model] | None:
    """Clean columns are checked and sorted together. Their copy is used up, so the rows keep the caller's own."""
    if not (rows := read_plain(replace(request, label=labels.ravel(), score=scores.ravel()), scores.size)):
        return None
    population, axis = Population.given(request.prevalence, request.volume), Axis(scores.dtype)
    is_positive = rows.is_positive.reshape(scores.shape)
    if population.prevalence and (is_positive.all(axis=1) | ~is_positive.any(axis=1)).any():
        return None  # so that the refusal names the label
    return [
        Model(
            MemoryStore(Rows(own, column, copy(rows.origin), Others(None, len(own), None)), axis, whole=whole),
            population,
        )
        for own, column, whole in zip(is_positive, borrowed.T, sorted_matrix(is_positive, scores), strict=True)
    ]


def _are_named(frame: Any) -> bool:
    return hasattr(frame, "columns") and all(isinstance(name, str) for name in frame.columns)


def _as_rows(columns: Array) -> Array:
    """Each column in one piece. Turning them a few rows at a time stays in the cache."""
    turned = np.empty(columns.shape[::-1], columns.dtype)
    for start in range(0, len(columns), TILE_ROWS):
        turned[:, start : start + TILE_ROWS] = columns[start : start + TILE_ROWS].T
    return turned


def _from_table(labels: Any, scores: Any, request: Request) -> dict[Any, Model]:
    are_names = all(
        isinstance(names, list | tuple) and all(isinstance(n, str) for n in names) for names in (labels, scores)
    )
    if not are_names or not 0 < len(set(labels)) == len(labels) == len(scores):
        raise InputError("conflicting_options", "Name each `label` once, and a `score` for each, in the same order.")
    refuse_too_many(len(labels), "labels")
    if isinstance(table := request.data, Table):
        labels, scores = ([find_column(table, name, None) for name in names] for names in (labels, scores))
        request = preloaded(request, labels, scores)
    return {y: open_label(y, replace(request, label=y, score=s)) for y, s in zip(labels, scores, strict=True)}


def preloaded(request: Request, labels: Sequence[str], scores: Sequence[str]) -> Request:
    """A text file would otherwise be parsed again for each label."""
    table = request.data
    if not (
        isinstance(table, Table) and table.stored_bytes and fits_in_memory(replace(request, rivals=[*labels, *scores]))
    ):
        return request
    roles = dict.fromkeys(scores, "score") | dict.fromkeys(labels, "label")
    return replace(request, data=Preloaded(table, {name: roles[name] for name in table.columns if name in roles}))


def open_label(name: Any, request: Request) -> Model:
    """A row may lack some labels. It is left out of those, and counted."""
    try:
        try:
            return open_model(request)
        except InputError as error:
            if error.code != "bad_rows" or error.fields.get("kind") != "missing":
                raise
        open_model(request.recast(MaybeLabelled, label=False))  # anything else that is missing is still refused
        return open_model(replace(request, drop_missing=True))
    except InputError as error:
        raise InputError(error.code, f"For the label {quote(name)}: {error.message}", **error.fields) from None


def for_each_label(models: Mapping[Any, Model], choice: Choice, fallback: str | float | None) -> Each:
    return Each(models, choice, choice.where, fallback, "label", partial(_pooled, list(models.values()), choice))


def _pooled(models: list[Model], choice: Choice) -> Model | None:
    """Every label's rows as those of one model, with its own rescaling of the negatives among their weights."""
    on_disk = sum(model.rows for model in models if not isinstance(model.store, MemoryStore))
    if on_disk > QUICK_ROWS or any(model.origin.blind for model in models):
        return None
    stores = [gathered(model.priced(choice.cost), choice) for model in models]
    is_weighted = any(model.design.weighted or model.population.rescales for model in models)
    parts = [
        replace(rows, weights=np.where(rows.is_positive, 1, scale) * (1 if rows.weights is None else rows.weights))
        if is_weighted
        else rows
        for rows, scale in zip((s.rows for s in stores), (m.population.negative_scale for m in models), strict=True)
    ]
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(rows, name) for rows in parts])
        for name in ("is_positive", "scores", "weights", "counts", "units")
        if all(getattr(rows, name) is not None for rows in parts)
    }
    units = max((model.origin.units for model in models if "units" in columns), key=attrgetter("count"), default=None)
    rows = Rows(**columns, origin=replace(models[0].origin, units=units, period=None), others=Others(None, 0, None))
    amounts = {name: np.concatenate([store.amounts[name] for store in stores]) for name in choice.measures[1:]}
    store = MemoryStore(rows, Axis(rows.scores.dtype, models[0].axis.lower_is_positive), amounts, owned=True)
    return Model(store, Population(volume=models[0].population.volume))
