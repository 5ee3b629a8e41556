"""A store whose blocks are with Dask's workers, or on disk. The client holds only their edges."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import compress, groupby
from operator import attrgetter
from typing import Any, NoReturn, TypeVar

import numpy as np

from cutline.data.checks import combine, conclude
from cutline.data.groups import name_groups
from cutline.data.rows import Origin, Rows
from cutline.data.schema import Awaiting, Request, Schema
from cutline.engine.axis import Array, Axis
from cutline.engine.blocks import Block
from cutline.engine.ranking import Job
from cutline.errors import InputError
from cutline.io.finding.confidences import find_suspects, judge, merged
from cutline.io.names import find_column
from cutline.io.reading import describe, left_to_find, settle
from cutline.io.table import Table
from cutline.progress import track
from cutline.stores.dask import shuffle
from cutline.stores.dask.feed import Feed
from cutline.stores.dask.grouping import Grouped, Groups, NotHeld
from cutline.stores.dask.reading import Digest, Orders, Run, group_values_of, map_piece, sort_piece
from cutline.stores.dask.spill import Local, SpillFile, loaded
from cutline.stores.dask.timing import Timing
from cutline.stores.dask.workers import call, find_workers
from cutline.stores.timed import Timed
from cutline.threads import run_all

Result = TypeVar("Result")

MANY_GROUPS = 1000


class Runs:
    """Every piece of a feed, sorted."""

    def __init__(self, feed: Feed, orders: Orders, grouped: Grouped | None = None) -> None:
        workers = self.workers = grouped.workers if grouped else feed.workers
        self.file = workers.spill_file()
        if grouped is None:
            self.futures = feed.map(partial(sort_piece, orders, self.file), orders)
        else:
            self.futures = grouped.runs(orders, self.file)
        self.digests: list[Digest] = workers.gather(workers.submit(attrgetter("digest"), self.futures), "Reading")

    def group_values(self) -> Iterator[Any]:
        workers = self.workers
        for future in track(self.futures, "Grouping", len(self.futures)):
            yield from workers.gather(workers.submit(group_values_of, [future]), "Grouping")[0]


def start_stores(request: Request) -> list[DaskStore]:
    if request.partly_labelled:
        raise InputError(
            "needs_memory",
            "`partly_labelled` needs all rows in memory, and these would be on disk or on a cluster. Give the labelled "
            "rows alone, each with `weights` for the rows that it stands for, or a random sample of all rows.",
        )
    workers = find_workers(request.memory_limit, request.scheduler, for_frame=not isinstance(request.data, Table))
    feed = Feed(request, workers)
    schema = settle(feed.table, request)
    for role, column in schema.columns():
        _require_name(column, role)
    models = range(1 + len(schema.rivals))
    return [_start(feed, schema.for_model(model), left_to_find(request)) for model in models]


def _start(feed: Feed, schema: Schema, found: list[str]) -> DaskStore:
    orders, origin = Orders(schema, suspects=find_suspects(feed.table, schema)), describe(feed.table, schema)
    runs = Runs(feed, orders)
    findings = combine(digest.findings for digest in runs.digests)
    if 0 < findings.unlabelled < findings.total:
        orders = replace(orders, schema=schema.recast(Awaiting))
        runs = Runs(feed, orders)
        findings = combine(digest.findings for digest in runs.digests)
    conclude(findings, orders.schema, origin)
    if orders.suspects:
        judge(merged(digest.spreads for digest in runs.digests), orders.suspects, schema, origin, found)

    types = {digest.score_type for digest in runs.digests if digest.findings.kept}
    names, origin.spellings, warnings = name_groups(runs.group_values() if schema.name_of("by") else ())
    origin.warnings += warnings
    groups = Local(names) if feed.workers.is_embedded else names
    orders = replace(orders, score_type=np.result_type(*types), groups=groups, suspects=None, period=origin.period)
    if units := origin.units:
        orders = replace(orders, units=(units.column, findings.censuses[units.column].for_codes()))
    if not (units and units.doubt):
        orders = replace(orders, schema=replace(orders.schema, unit=units.column if units else False))
    if len(types) > 1:  # one piece of a text file may hold only whole numbers
        runs = Runs(feed, orders)
    return DaskStore(feed, orders, origin, runs)


def _require_name(column: Any, role: str) -> None:
    if not isinstance(column, str):
        raise InputError(
            "array_out_of_core",
            f"An array cannot be matched to data that is read in pieces. Give a column's name for {role}.",
        )


class DaskStore:
    scored = None

    def __init__(
        self, feed: Feed, orders: Orders, origin: Origin, runs: Runs | None = None, groups: Groups | None = None
    ) -> None:
        assert orders.score_type is not None
        self.origin, self.axis = origin, Axis(orders.score_type, orders.schema.lower_is_positive)
        self.weighted, self.counted = bool(orders.schema.name_of("weights")), orders.schema.counts is not None
        self.group_names = orders.group_names if orders.group is None else ()
        self._feed, self._orders, self._workers = feed, orders, feed.workers
        self._carrying: dict[frozenset[tuple[str, str]], DaskStore] = {}
        self._groups, self._subsets = groups or Groups(feed, orders), dict[int, DaskStore]()
        self._grouped = None if orders.group is None else self._groups.carrying(orders.amounts)
        self._ranges, self._edges = self._shuffle(runs or Runs(feed, orders, self._grouped))
        self._places = [(number, block) for number, edges in enumerate(self._edges) for block in range(len(edges) - 1)]
        self.size = len(self._places)

    def _shuffle(self, runs: Runs) -> tuple[list[Any], list[Array]]:
        # Groups share one file, or a thousand of them would use up the process's file handles.
        workers, file = runs.workers, self._grouped.file if self._grouped else runs.workers.spill_file()
        filled = [future for future, digest in zip(runs.futures, runs.digests, strict=True) if len(digest.keys)]
        pivots = shuffle.choose_pivots([digest.keys for digest in runs.digests if len(digest.keys)])
        edges = workers.gather(workers.submit(partial(_find_edges, pivots), filled), "Cutting")
        by_range = []
        for at in range(len(pivots)):
            bounds = np.array([each[at : at + 2] for each in edges])
            has_rows = (bounds[:, 0] != bounds[:, 1]).any(axis=1)  # sorted input leaves most slices empty
            by_range.append((list(compress(filled, has_rows)), bounds[has_rows]))
        if runs.file is None:
            slices = [workers.submit(_copy_slice, owners, bounds.tolist()) for owners, bounds in by_range]
            ranges = workers.submit(partial(shuffle.merge, file=None), slices)
            return ranges, workers.gather(workers.submit(attrgetter("edges"), ranges), "Sorting")
        # Every task can read the file, which saves a task for each slice: there are pieces × ranges of them.
        ranges = workers.gather(workers.submit(partial(_merge_spilled, file), *zip(*by_range, strict=True)), "Sorting")
        runs.file.close()
        return ranges, [each.edges for each in ranges]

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

    def map_rows(self, function: Callable[[Rows], Result]) -> Iterator[Result]:
        if self._grouped is not None and self._orders.group is not None:
            with suppress(NotHeld):
                yield from self._grouped.map_rows(self._orders.group, function)
                return
        # With units or many groups a result is long, so only a few may wait at a time.
        size = self._workers.threads if len(self.group_names) > MANY_GROUPS or self.origin.units else None
        for futures in self._feed.map_in_turn(partial(map_piece, self._orders, function), self._orders, size):
            for results in self._workers.gather(futures, "Reading"):
                yield from results

    def timed(self, column: Any, zone: str | None) -> Timed:
        if column is not None:
            _require_name(column, "time")
            column = find_column(self._feed.table, column, "time")
        if (column, zone) not in (timings := self._groups.timings):
            timings.clear()
            timings[column, zone] = Timing(self._feed, self._orders, column, zone)
        timing: Timing = timings[column, zone]
        return timing.of(self._orders.group, bool(self.origin.dropped_missing or self.origin.awaited))

    def carrying(self, amounts: Mapping[str, Any]) -> DaskStore:
        if amounts.keys() <= self._orders.amounts.keys():
            return self
        for column in amounts.values():
            _require_name(column, "the cost")
        named = {measure: find_column(self._feed.table, column, None) for measure, column in amounts.items()}
        if (key := frozenset(named.items())) not in self._carrying:
            orders = replace(self._orders, amounts=named)
            self._carrying = {key: DaskStore(self._feed, orders, self.origin, groups=self._groups)}
        return self._carrying[key]

    def subset(self, group: int) -> DaskStore:
        if group not in self._subsets:
            orders = replace(self._orders, group=group, amounts={})
            self._subsets[group] = DaskStore(self._feed, orders, self.origin, groups=self._groups)
        return self._subsets[group]

    def in_memory(self, purpose: str) -> NoReturn:
        raise InputError(
            "needs_memory",
            f"{purpose} needs all rows in memory, and these are on disk or on a cluster. "
            "Use a sample that fits in memory, without `memory_limit` or `scheduler`.",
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
