"""A store whose blocks are with Dask's workers, or on disk. The client holds only their edges."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress, groupby
from operator import attrgetter
from typing import Any, NoReturn, TypeVar

import numpy as np

from cutline.cluster import shuffle
from cutline.cluster.reading import Recipe, Report, Run, map_piece, sort_piece
from cutline.cluster.source import Source
from cutline.cluster.spill import SpillFile, loaded
from cutline.cluster.workers import call, find_workers
from cutline.engine.axis import Array, Axis
from cutline.engine.blocks import Block
from cutline.engine.store import Job
from cutline.errors import InputError
from cutline.progress import track
from cutline.sources import Origin, Request, Rows
from cutline.sources.checks import combine, conclude
from cutline.sources.groups import sorted_names
from cutline.sources.names import find_column
from cutline.sources.reading import describe, make_plan, refuse_two_valued
from cutline.sources.table import Table
from cutline.threads import run_all

Result = TypeVar("Result")


class Runs:
    """Every piece of a source, sorted."""

    def __init__(self, source: Source, recipe: Recipe) -> None:
        workers = source.workers
        self.file = workers.spill_file()
        self.futures = source.map(partial(sort_piece, recipe, self.file), recipe)
        self.reports: list[Report] = workers.gather(workers.submit(attrgetter("report"), self.futures), "Reading")


def start_store(
    request: Request, lower_is_positive: bool, memory_limit: str | int | None, scheduler: str | None
) -> ClusterStore:
    source = Source(request, find_workers(memory_limit, scheduler, for_frame=not isinstance(request.data, Table)))
    plan = make_plan(source.table, request, [request.score])
    for role, column in plan.by_role():
        _require_name(column, role)
    options = replace(request, data=None)
    recipe, origin = Recipe(options, plan, lower_is_positive), describe(source.table, plan)
    runs = Runs(source, recipe)
    findings = combine(report.findings for report in runs.reports)
    if 0 < findings.unlabelled < findings.total:
        recipe = replace(recipe, request=replace(options, label_optional=False))
        runs = Runs(source, recipe)
        findings = combine(report.findings for report in runs.reports)
    conclude(findings, recipe.request, origin)

    types = {report.score_type for report in runs.reports if report.findings.kept}
    names = sorted_names(value for report in runs.reports for value in report.group_values)
    recipe = replace(recipe, score_type=np.result_type(*types), group_names=names)
    if len(types) > 1:  # one piece of a text file may hold only whole numbers
        runs = Runs(source, recipe)
    if plan.score_was_found:
        refuse_two_valued(np.concatenate([report.keys for report in runs.reports]), plan.scores[0])
    return ClusterStore(source, recipe, origin, runs)


def _require_name(column: Any, role: str) -> None:
    if not isinstance(column, str):
        raise InputError(f"An array cannot be matched to data that is read in pieces. Give a column's name for {role}.")


class ClusterStore:
    def __init__(self, source: Source, recipe: Recipe, origin: Origin, runs: Runs | None = None) -> None:
        assert recipe.score_type is not None
        self.origin, self.axis = origin, Axis(recipe.score_type, recipe.lower_is_positive)
        self.weighted, self.counted = recipe.plan.weights is not None, recipe.plan.counts is not None
        self.group_names = recipe.group_names if recipe.group is None else ()
        self._source, self._recipe, self._workers = source, recipe, source.workers
        self._carrying: dict[frozenset[tuple[str, str]], ClusterStore] = {}
        self._ranges, self._edges = self._shuffle(runs or Runs(source, recipe))
        self._places = [(number, block) for number, edges in enumerate(self._edges) for block in range(len(edges) - 1)]
        self.size = len(self._places)

    def _shuffle(self, runs: Runs) -> tuple[list[Any], list[Array]]:
        workers, file = self._workers, self._workers.spill_file()
        filled = [future for future, report in zip(runs.futures, runs.reports, strict=True) if len(report.keys)]
        pivots = shuffle.choose_pivots([report.keys for report in runs.reports if len(report.keys)])
        edges = workers.gather(workers.submit(partial(_find_edges, pivots), filled), "Cutting")
        by_range = []
        for at in range(len(pivots)):
            bounds = np.array([each[at : at + 2] for each in edges])
            has_rows = (bounds[:, 0] != bounds[:, 1]).any(axis=1)  # sorted input leaves most slices empty
            by_range.append((list(compress(filled, has_rows)), bounds[has_rows]))
        if runs.file is None:
            slices = [workers.submit(_copy_slice, owners, bounds.tolist()) for owners, bounds in by_range]
            merged = workers.submit(partial(shuffle.merge, file=None), slices)
            return merged, workers.gather(workers.submit(attrgetter("edges"), merged), "Sorting")
        # Every task can read the file, which saves a task for each slice: there are pieces × ranges of them.
        merged = workers.gather(workers.submit(partial(_merge_spilled, file), *zip(*by_range, strict=True)), "Sorting")
        runs.file.close()
        return merged, [each.edges for each in merged]

    def map_blocks(self, function: Callable[..., Result], jobs: Sequence[Job]) -> list[Result]:
        numbers, batches = [], []
        for number, batch in groupby(jobs, lambda job: self._places[job[0]][0]):
            edges = self._edges[number].tolist()
            numbers.append(number)
            batches.append([(edges[(at := self._places[block][1]) : at + 2], arguments) for block, arguments in batch])
        tasks = [partial(_apply_all, function, batch) for batch in batches]
        ranges = [self._ranges[number] for number in numbers]
        if self._workers.is_embedded:
            results = list(track(map(lambda task, merged: task(merged), tasks, ranges), "Counting", len(tasks)))
        else:
            results = self._workers.gather(self._workers.submit(call, tasks, ranges), "Counting")
        return [result for batch in results for result in batch]

    def map_rows(self, function: Callable[[Rows], Result]) -> list[Result]:
        futures = self._source.map(partial(map_piece, self._recipe, function), self._recipe)
        return [result for results in self._workers.gather(futures, "Reading") for result in results]

    def carrying(self, amounts: Mapping[str, Any]) -> ClusterStore:
        if amounts.keys() <= self._recipe.amounts.keys():
            return self
        for column in amounts.values():
            _require_name(column, "the cost")
        named = {measure: find_column(self._source.table, column, None) for measure, column in amounts.items()}
        if (key := frozenset(named.items())) not in self._carrying:
            self._carrying = {key: ClusterStore(self._source, replace(self._recipe, amounts=named), self.origin)}
        return self._carrying[key]

    def subset(self, group: int) -> ClusterStore:
        return ClusterStore(self._source, replace(self._recipe, group=group, amounts={}), self.origin)

    def in_memory(self, purpose: str) -> NoReturn:
        raise InputError(
            f"{purpose} needs all rows in memory, and these are on disk or on a cluster. "
            "Use a sample that fits in memory, without `memory_limit` or `scheduler`."
        )

    def __reduce__(self) -> NoReturn:
        self.in_memory("Pickling an evaluation")


def _find_edges(pivots: Array, run: Run) -> Array:
    return shuffle.find_edges(pivots, run.held)


def _copy_slice(run: Run, bounds: shuffle.Bounds) -> Block:
    return shuffle.copy_slice(run.held, bounds)


def _merge_spilled(file: SpillFile | None, runs: Sequence[Run], bounds: Array) -> shuffle.Merged:
    return shuffle.merge(list(map(_copy_slice, runs, bounds.tolist())), file)


def _apply_all(function: Callable[..., Result], jobs: Sequence[Any], merged: shuffle.Merged) -> list[Result]:
    # A busy thread pool keeps a finished call's function for a while, and must not keep a mapped range with it.
    whole = [loaded(merged.held)]
    try:
        return run_all(lambda job: shuffle.apply(function, whole[0], job), jobs)
    finally:
        whole.clear()
