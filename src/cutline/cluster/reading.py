"""What a worker does with one piece of the data: the checks of `cutline.sources`, then the engine's sort."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from cutline.cluster.pieces import Piece
from cutline.cluster.shuffle import collapse_ties, sample_keys
from cutline.cluster.spill import Held, SpillFile, hold
from cutline.engine.axis import Array, Axis
from cutline.engine.sorting import measure_columns, sort_rows
from cutline.engine.store import take
from cutline.sources import Request, Rows
from cutline.sources.checks import Findings, markers_of, sift
from cutline.sources.frames import Arrays
from cutline.sources.groups import number_groups
from cutline.sources.others import Others
from cutline.sources.reading import Plan, load_columns

ROWS_AT_ONCE = 1 << 18


@dataclass(frozen=True, slots=True)
class Recipe:
    """How to read every piece. The score type and the groups are known only once all have been read."""

    request: Request  # without its data
    plan: Plan
    lower_is_positive: bool
    score_type: np.dtype[Any] | None = None
    group_names: tuple[Any, ...] = ()
    group: int | None = None  # keep only this group's rows
    amounts: Mapping[str, str] = field(default_factory=dict)


class Report(NamedTuple):
    """All that the client learns about a piece."""

    findings: Findings
    score_type: np.dtype[Any]
    group_values: list[Any]
    keys: Array  # evenly spaced


class Run(NamedTuple):
    """A piece, sorted."""

    held: Held
    report: Report


class Partition(Arrays):
    """One pandas frame of a Dask frame."""

    def __init__(self, frame: Any, number: int, markers: tuple[str, ...]) -> None:
        super().__init__(frame)
        self.number, self.markers = number, markers

    def place(self, position: int) -> str:
        return f"position {position:,} of partition {self.number}"


def _read(recipe: Recipe, number: int, piece: Any) -> tuple[Rows, Findings, list[Any]]:
    markers = markers_of(recipe.request)
    table = piece.open() if isinstance(piece, Piece) else Partition(piece, number, markers)
    columns = load_columns(table, recipe.plan, markers)
    is_positive, (scores,), weights, counts, by, kept, findings = sift(columns, recipe.request)
    if recipe.score_type is not None:
        scores = scores.astype(recipe.score_type, copy=False)
    rows = Rows(is_positive, scores, columns.origin, Others(table, findings.total, kept, markers), weights, counts)
    if by is not None and recipe.group_names:
        groups = number_groups(by, recipe.group_names)
        if recipe.group is None:
            rows.groups, rows.group_names = groups, recipe.group_names
        else:
            rows = take(rows, np.flatnonzero(groups == recipe.group))
    return rows, findings, [] if by is None or recipe.group_names else by.values


def sort_piece(recipe: Recipe, file: SpillFile | None, number: int, piece: Any) -> Run:
    rows, findings, group_values = _read(recipe, number, piece)
    amounts = {measure: rows.others.numbers(column) for measure, column in recipe.amounts.items()}
    axis = Axis(rows.scores.dtype, recipe.lower_is_positive)
    block = collapse_ties(sort_rows(rows, axis, measure_columns(rows, amounts)))
    return Run(hold(block, file), Report(findings, axis.score_type, group_values, sample_keys(block)))


def map_piece(recipe: Recipe, function: Callable[[Rows], Any], number: int, piece: Any) -> list[Any]:
    rows = _read(recipe, number, piece)[0]
    every, step = range(len(rows.scores)), max(ROWS_AT_ONCE, 16 * len(rows.group_names))
    return [function(take(rows, every[start : start + step])) for start in every[::step]]
