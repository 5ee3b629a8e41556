"""A matrix for each group, or window of time, at one threshold. It takes one pass over the rows and no sorting."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np

from cutline.data.rows import Rows
from cutline.engine.axis import Array, Axis, Number
from cutline.engine.blocks import SQUARES, Counts, measure_values
from cutline.engine.metrics import CELLS, find_metric
from cutline.engine.sorting import measure_columns
from cutline.errors import InputError
from cutline.inference.intervals.rates import Spread
from cutline.inference.matrices import Matrices
from cutline.inference.sample import Sample
from cutline.inference.sampling.tables import keyed_products
from cutline.policy.population import Population
from cutline.result import Result
from cutline.stores.store import Unsorted

GROUP_RATES = ("precision", "recall", "fpr", "flag_rate")


def cell_of_rows(rows: Rows, axis: Axis, threshold: Number) -> Array:
    """Each row's cell, as a position in (tp, fp, fn, tn)."""
    return (~axis.flags(rows.scores, threshold)).view(np.uint8) * np.uint8(2) + (~rows.is_positive).view(np.uint8)


def sum_cells(cells: Array, size: int, columns: Mapping[str, Array], measures: Sequence[str]) -> Array:
    """A row for each measure, with its sum in each of `size` cells."""
    return np.array([np.bincount(cells, measure_values(columns, measure), size) for measure in measures], np.float64)


def _cell_in_group(rows: Rows, axis: Axis, threshold: Number) -> Array:
    assert rows.groups is not None
    cells = np.multiply(rows.groups, 4, dtype=np.intp, casting="unsafe")
    cells += cell_of_rows(rows, axis, threshold)
    return cells


def _sum_by_group(rows: Rows, axis: Axis, threshold: Number, measures: Sequence[str]) -> Array:
    cells = _cell_in_group(rows, axis, threshold)
    return sum_cells(cells, 4 * len(rows.group_names), measure_columns(rows, {}), measures)


class KeyedMatrices(Matrices):
    """A matrix for each of the groups of `rows`, which are those of `sample` or a view of them."""

    def __init__(self, sample: Sample, rows: Unsorted, threshold: Number) -> None:
        self.design, self.population = sample.design, Population(negative_scale=sample.population.negative_scale)
        self._sample, self._rows, self._threshold = sample, rows, threshold
        self._order, measures = np.arange(len(rows.group_names)), self.design.measures
        parts = rows.map_rows(partial(_sum_by_group, axis=sample.axis, threshold=threshold, measures=measures))
        sums = dict(zip(measures, reduce(np.add, parts).reshape(len(measures), -1, 4), strict=True))
        sums[self.design.row_measure] = sums[self.design.row_measure].astype(np.int64)
        self._sums = {measure: Counts(*summed.T) for measure, summed in sums.items()}

    def __len__(self) -> int:
        return len(self._order)

    def summed(self, measure: str) -> Counts:
        return self._sums[measure]

    def _spread(self) -> Spread:
        by_unit = None
        if self.design.units:
            locate = partial(_cell_in_group, axis=self._sample.axis, threshold=self._threshold)
            products, units = keyed_products(self._rows, locate, len(self._rows.group_names))
            by_unit = products[..., self._order], units[self._order]
        return self._sample.spread(self.mass, self._sums.get(SQUARES, self.mass), by_unit)


class GroupMatrices(KeyedMatrices, Result):
    """Each group's matrix, worst first by `metric_name`. Where that is undefined a group comes last, unless the
    reason is that none of its positives is caught."""

    def __init__(self, sample: Sample, threshold: Number, worst: str, lowest_first: bool) -> None:
        store = sample.store
        if not store.group_names:
            raise InputError("groups_needed", "There are no groups. Name their column with `by`, and no one `group`.")
        super().__init__(sample, store, threshold)
        self.metric_name, self._all_sums = find_metric(worst).name, self._sums
        self.population.known = sample.known_at([threshold])
        self._scored = GroupMatrices(sample.scored, threshold, worst, lowest_first) if sample.scored else None
        self._arrange(np.arange(len(store.group_names)))
        values = self.metric(worst)
        is_missed = lowest_first & np.isnan(values) & (self.sample.tp + self.sample.fp == 0) & (self.sample.fn > 0)
        self._arrange(np.where(is_missed, -np.inf, values if lowest_first else -values).argsort(kind="stable"))

    def _arrange(self, order: Array) -> None:
        """Take these groups, in this order."""
        sample, self._order = self._sample, order
        self._sums = {measure: Counts(*(cell[order] for cell in cells)) for measure, cells in self._all_sums.items()}
        vars(self).pop("spread", None)
        vars(self).pop("names", None)
        if self._scored:
            self._scored = copy(self._scored)
            self._scored._arrange(order)
        if (volume := sample.population.volume) is not None:
            self.population = replace(
                self.population, volume=volume * sum((self._scored or self).counts) / sample.cases
            )

    @cached_property
    def names(self) -> list[Any]:
        return [self._sample.store.group_names[index] for index in self._order]

    @property
    def scored(self) -> GroupMatrices | None:
        return self._scored

    def __repr__(self) -> str:
        worst = f"{self.names[0]!r} with {self.metric_name} {self.metric(self.metric_name)[0]:.4g}"
        return f"GroupMatrices({len(self):,} groups, the worst being {worst})"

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
        first = copy(self)
        first._arrange(self._order[:groups])
        return first
