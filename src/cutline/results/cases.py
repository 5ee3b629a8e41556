"""The rows behind a cell of the matrix."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from cutline.arguments import whole_number
from cutline.engine.axis import Array, Axis, Number
from cutline.engine.metrics import CELLS
from cutline.errors import InputError
from cutline.inference.groups import cell_of_rows
from cutline.inference.sample import Sample
from cutline.threads import refuse_fork

if TYPE_CHECKING:
    import polars as pl


def cases(sample: Sample, threshold: Number, cell: str, nearest: bool, limit: int | None) -> pl.DataFrame:
    """Arrays have no other columns, so for them the result has each row's position, label and score."""
    import polars as pl

    refuse_fork()
    return pl.DataFrame(_columns(sample, threshold, cell, nearest, limit))


def listed(sample: Sample, threshold: Number, cell: str, nearest: bool, limit: int | None) -> dict[str, list[Any]]:
    """The same columns as plain lists. For arrays this needs no Polars, which a browser lacks."""
    found = _columns(sample, threshold, cell, nearest, limit)
    if isinstance(found, dict):
        return {name: column.tolist() for name, column in found.items()}
    return found.to_dict(as_series=False)


def _columns(
    sample: Sample, threshold: Number, cell: str, nearest: bool, limit: int | None
) -> pl.DataFrame | dict[str, Array]:
    if (name := str(cell).lower()) not in CELLS:
        raise InputError("bad_option", f"A cell is 'tp', 'fp', 'fn' or 'tn', not {cell!r:.60}.")
    rows = sample.store.in_memory("Listing rows").rows
    positions = (cell_of_rows(rows, sample.axis, threshold) == CELLS.index(name)).nonzero()[0]
    lowest_first = nearest == (name in ("tp", "fp"))
    axis = sample.axis
    keys = Axis(axis.score_type, axis.lower_is_positive == lowest_first).keys(rows.scores[positions])
    if limit is not None and len(keys) > (limit := whole_number("limit", limit, 1, 2**62)):
        last = keys.copy()
        last.partition(limit)
        within = keys <= last[limit]
        positions, keys = positions[within], keys[within]
    positions = positions[keys.argsort(kind="stable")[:limit]]
    details = rows.others.details(positions)
    own = {"is_positive": rows.is_positive[positions], "score": rows.scores[positions]}
    if isinstance(details, np.ndarray):
        return {"row": details.astype(np.int64), **own}
    if rows.origin.score is not None:
        return details
    import polars as pl

    own = {"row": positions if rows.kept is None else rows.kept.nonzero()[0][positions], **own}
    return pl.DataFrame(own).with_columns(column for column in details if column.name not in own)
