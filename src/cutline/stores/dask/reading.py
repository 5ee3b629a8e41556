"""What a worker does with one piece of the data: the checks of `cutline.data`, then the engine's sort."""

import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from cutline.data.checks import Findings, sift
from cutline.data.rows import Origin, Rows
from cutline.data.schema import Schema
from cutline.data.time.periods import Period
from cutline.data.units import Census
from cutline.engine.axis import Array, Axis
from cutline.engine.sorting import measure_columns, sort_rows
from cutline.io.finding.confidences import Spreads, Suspects, tally
from cutline.io.others import Others
from cutline.io.reading import among_unlabelled, as_rows, load_columns
from cutline.io.tables.frames import Arrays
from cutline.stores.dask.pieces import Piece
from cutline.stores.dask.shuffle import collapse_ties, sample_keys
from cutline.stores.dask.spill import Held, Local, Spilled, SpillFile, hold

ROWS_AT_ONCE = 1 << 18


@dataclass(frozen=True, slots=True)
class Orders:
    """How to read every piece. The score type and the groups are known only once all have been read."""

    schema: Schema
    score_type: np.dtype[Any] | None = None
    groups: tuple[Any, ...] | Local = ()  # their names, of which no task of this process needs a copy
    group: int | None = None  # keep only this group's rows
    amounts: Mapping[str, str] = field(default_factory=dict)
    suspects: Suspects | None = None  # on the first reading only
    units: tuple[str | None, Census] | None = None  # their column
    period: Period | None = None
    everyone: bool = False  # keep the rows that lack only a label

    @property
    def group_names(self) -> tuple[Any, ...]:
        return self.groups.value if isinstance(self.groups, Local) else self.groups


class Digest(NamedTuple):
    """All that the client learns about a piece."""

    findings: Findings
    score_type: np.dtype[Any]
    keys: Array  # evenly spaced
    spreads: Spreads


class Run(NamedTuple):
    """A piece, sorted."""

    held: Held
    digest: Digest
    group_values: Any  # pickled and held like the block, because every piece may list a million


class Partition(Arrays):
    """One pandas frame of a Dask frame."""

    def __init__(self, frame: Any, number: int, markers: tuple[str, ...]) -> None:
        super().__init__(frame)
        self.number, self.markers = number, markers

    def place(self, position: int) -> str:
        return f"position {position:,} of partition {self.number}"


def read_piece(orders: Orders, number: int, piece: Any) -> tuple[Rows, Findings, list[Any], Spreads]:
    schema = orders.schema
    table = piece.open() if isinstance(piece, Piece) else Partition(piece, number, schema.markers)
    sifted = labelled = sift(load_columns(table, schema), schema)
    if orders.everyone and labelled.with_unlabelled:
        sifted = labelled.with_unlabelled()._replace(findings=labelled.findings)
    others = Others(table, sifted.findings.total, sifted.kept, schema.markers)
    rows = as_rows(sifted, Origin(schema, period=orders.period), others, orders.group_names)
    if sifted is not labelled:
        rows = among_unlabelled(rows, sifted, labelled)
    if orders.units is not None:
        rows.units = orders.units[1].codes(sifted.ids[orders.units[0]])
    if orders.score_type is not None:
        rows.scores = rows.scores.astype(orders.score_type, copy=False)
    if orders.group is not None:
        rows = replace(rows, groups=None, group_names=()).take(np.flatnonzero(rows.groups == orders.group))
    group_values = [] if "by" not in sifted.keys or orders.group_names else sifted.keys["by"].values
    return rows, sifted.findings, group_values, tally(table, orders.suspects, sifted) if orders.suspects else {}


def sort_piece(orders: Orders, file: SpillFile | None, number: int, piece: Any) -> Run:
    return sort_run(orders, file, *read_piece(orders, number, piece))


def sort_run(
    orders: Orders, file: SpillFile | None, rows: Rows, findings: Findings, group_values: list[Any], spreads: Spreads
) -> Run:
    amounts = rows.amounts(orders.amounts)
    axis = Axis(rows.scores.dtype, orders.schema.lower_is_positive)
    block = collapse_ties(sort_rows(rows, axis, measure_columns(rows, amounts)))
    pickled = np.frombuffer(pickle.dumps(group_values), np.uint8)
    digest = Digest(findings, axis.score_type, sample_keys(block), spreads)
    return Run(hold(block, file), digest, pickled if file is None else file.put(pickled))


def group_values_of(run: Run) -> list[Any]:
    return pickle.loads(run.group_values.load() if isinstance(run.group_values, Spilled) else run.group_values)


def map_piece(orders: Orders, function: Callable[[Rows], Any], number: int, piece: Any) -> list[Any]:
    return in_parts(function, read_piece(orders, number, piece)[0])


def in_parts(function: Callable[[Rows], Any], rows: Rows) -> list[Any]:
    every, step = range(len(rows.scores)), max(ROWS_AT_ONCE, 16 * len(rows.group_names))
    return [function(rows.take(every[start : start + step])) for start in every[::step]]
