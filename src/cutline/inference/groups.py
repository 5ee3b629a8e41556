"""Every group's matrix at one shared threshold. It takes one pass over the rows and no sorting."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from cutline.data.rows import Rows
from cutline.engine.axis import Array, Axis, Number
from cutline.engine.blocks import MASS, Counts, measure_values
from cutline.engine.metrics import CELLS, find_metric
from cutline.engine.sorting import measure_columns
from cutline.errors import InputError
from cutline.inference.matrices import Matrices
from cutline.inference.sample import Sample
from cutline.policy.population import Population
from cutline.result import Result

GROUP_RATES = ("precision", "recall", "fpr", "flag_rate")


def cell_of_rows(rows: Rows, axis: Axis, threshold: Number) -> Array:
    """Each row's cell, as a position in (tp, fp, fn, tn)."""
    return (~axis.flags(rows.scores, threshold)).view(np.uint8) * np.uint8(2) + (~rows.is_positive).view(np.uint8)


def sum_cells(cells: Array, size: int, columns: Mapping[str, Array], measures: Sequence[str]) -> Array:
    """A row for each measure, with its sum in each of `size` cells."""
    return np.array([np.bincount(cells, measure_values(columns, measure), size) for measure in measures], np.float64)


def _sum_by_group(rows: Rows, axis: Axis, threshold: Number, measures: Sequence[str]) -> Array:
    assert rows.groups is not None
    cells = np.multiply(rows.groups, 4, dtype=np.intp, casting="unsafe")
    cells += cell_of_rows(rows, axis, threshold)
    return sum_cells(cells, 4 * len(rows.group_names), measure_columns(rows, {}), measures)


class GroupMatrices(Matrices, Result):
    """Each group's matrix, worst first by `metric_name`. Groups where that is undefined come last."""

    def __init__(self, sample: Sample, threshold: Number, worst: str, lowest_first: bool) -> None:
        store, whole = sample.store, sample.population
        if not store.group_names:
            raise InputError("groups_needed", "There are no groups. Name their column with `by`.")
        self.design, self.metric_name = sample.design, find_metric(worst).name
        measures = self.design.measures
        parts = store.map_rows(partial(_sum_by_group, axis=store.axis, threshold=threshold, measures=measures))
        sums = dict(zip(measures, reduce(np.add, parts).reshape(len(measures), -1, 4), strict=True))
        sums[self.design.row_measure] = sums[self.design.row_measure].astype(np.int64)

        self.population = Population(negative_scale=whole.negative_scale)
        counts = Counts(*sums[MASS].T)
        if whole.volume is not None:
            self.population.volume = whole.volume * sum(self.population.rescale(counts)) / sum(sample.class_masses)
        with np.errstate(all="ignore"):
            values = self.population.measure(find_metric(worst), counts)
        order = (values if lowest_first else -values).argsort(kind="stable")
        if whole.volume is not None:
            self.population.volume = self.population.volume[order]
        self.names = [store.group_names[index] for index in order]
        self._sums = {measure: Counts(*summed[order].T) for measure, summed in sums.items()}

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        worst = f"{self.names[0]!r} with {self.metric_name} {self.metric(self.metric_name)[0]:.4g}"
        return f"GroupMatrices({len(self):,} groups, the worst being {worst})"

    def summed(self, measure: str) -> Counts:
        return self._sums[measure]

    def to_dict(self, most: int | None = None) -> dict[str, Any]:
        """For the `most` worst groups: the main rates and the metric that orders them, with 95% intervals."""
        if most is not None and most < len(self):
            return self._first(most).to_dict() | {"total": len(self)}
        rates = list(dict.fromkeys((self.metric_name, *GROUP_RATES)))
        columns = {
            "name": self.names,
            "rows": np.sum(self.sample, axis=0).tolist(),
            "positives": (self.sample.tp + self.sample.fn).tolist(),
            **{cell: values.tolist() for cell, values in zip(CELLS, self.counts, strict=True)},
            **{name: self.metric(name).tolist() for name in rates},
        }
        rows = zip(*columns.values(), strict=True)
        groups: list[dict[str, Any]] = [dict(zip(columns, row, strict=True), intervals={}) for row in rows]
        for name in rates:
            lows, highs, method = self.interval(name)
            for group, low, high in zip(groups, lows.tolist(), highs.tolist(), strict=True):
                group["intervals"][name] = {"low": low, "high": high, "method": method}
        return {"worst_by": self.metric_name, "total": len(self), "groups": groups}

    def _first(self, groups: int) -> GroupMatrices:
        first, volume = copy(self), self.population.volume
        first.names = self.names[:groups]
        first.population = replace(self.population, volume=None if volume is None else volume[:groups])
        first._sums = {measure: Counts(*(cell[:groups] for cell in cells)) for measure, cells in self._sums.items()}
        return first
