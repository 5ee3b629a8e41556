"""A store whose blocks are with Dask's workers, or on disk. The client holds only their edges."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress, groupby
from operator import attrgetter
from typing import Any, NoReturn, TypeVar

import numpy as np

from cutline.data.columns.groups import name_groups
from cutline.data.findings import conclude
from cutline.data.rows import Origin, Rows
from cutline.data.schema import Awaiting, MaybeLabelled, Request, Schema
from cutline.data.strata import Strata, stratify
from cutline.engine.axis import Array, Axis
from cutline.engine.blocks import Block
from cutline.engine.ranking import Job, Ranking
from cutline.errors import InputError
from cutline.io.finding.confidences import find_suspects, judge, merged
from cutline.io.names import find_column
from cutline.io.reading import describe, left_to_find, require_labelled, settle
from cutline.io.table import Table
from cutline.limits import free_memory
from cutline.progress import track
from cutline.stores.dask import shuffle
from cutline.stores.dask.feed import Feed
from cutline.stores.dask.reading import Run, Survey, sort_run
from cutline.stores.dask.spill import Local, SpillFile, loaded
from cutline.stores.dask.stock import Orders, Stocks
from cutline.stores.dask.workers import Workers, call, find_workers
from cutline.stores.timed import Timed
from cutline.threads import run_all

Result = TypeVar("Result")

BYTES_PER_LABEL = 200  # while the strata are cut


def start_stores(request: Request) -> list[DaskStore]:
    workers = find_workers(request.memory_limit, request.scheduler, for_frame=not isinstance(request.data, Table))
    feed = Feed(request, workers)
    schema = settle(feed.table, request)
    for role, column in schema.columns():
        _require_name(column, role)
    models = range(1 + len(schema.rivals))
    return [_start(feed, schema.for_model(model), left_to_find(request)) for model in models]


def _start(feed: Feed, schema: Schema, found: list[str]) -> DaskStore:
    suspects, origin = find_suspects(feed.table, schema), describe(feed.table, schema)
    is_needed_again = schema.partly_labelled or any(map(schema.name_of, ("by", "time", "unit")))
    survey = Survey(feed, schema, is_needed_again, suspects)
    scatters = [digest.scatters for digest in survey.digests]
    if 0 < survey.findings.unlabelled < survey.findings.total:
        scatters = [digest.scatters for digest in survey.digests if not digest.findings.unlabelled]
        survey = survey.again(schema.recast(Awaiting))
    conclude(survey.findings, survey.schema, origin)
    if suspects:
        judge(merged(scatters), suspects, schema, origin, found)
    if not (schema.partly_labelled and origin.labelled and survey.findings.kept < survey.findings.total):
        return _store(feed, survey, origin)

    whole, unlabelled = survey.again(schema.recast(MaybeLabelled, label=False)), describe(feed.table, schema)
    conclude(whole.findings, schema, unlabelled)
    origin.dropped_missing = unlabelled.dropped_missing
    if whole.findings.kept == survey.findings.kept:
        return _store(feed, survey, origin)
    if survey.findings.kept * BYTES_PER_LABEL > free_memory():
        message = f"`partly_labelled` needs its {survey.findings.kept:,} labelled scores to fit in memory."
        raise InputError("needs_memory", f"{message} Give a random sample of all rows.")
    scored, (scores, counts) = _store(feed, whole, unlabelled), survey.labelled()
    require_labelled(scored.group_names, survey.group_values())
    strata = stratify(Ranking(scored), scores.astype(scored.axis.score_type), counts, unlabelled.repeats)
    origin.blind = strata.blind
    store = _store(feed, survey, origin, whole, strata)
    store.scored = scored
    return store


def _store(
    feed: Feed, survey: Survey, origin: Origin, whole: Survey | None = None, strata: Strata | None = None
) -> DaskStore:
    """If only some rows have labels, the `whole` names the groups and gives the scores' type."""
    names, origin.spellings, warnings = name_groups((whole or survey).group_values())
    origin.warnings += warnings
    types = {d.score_type for d in (whole or survey).digests if d.findings.kept or d.findings.awaited}
    schema, units = survey.schema, origin.units
    orders = Orders(
        schema if units and units.doubt else replace(schema, unit=units.column if units else False),
        np.result_type(*types),
        Local(names) if feed.workers.is_embedded else names,
        (units.column, survey.findings.censuses[units.column].for_codes()) if units else None,
        origin.period,
        strata,
    )
    is_sorted = not survey.kept and len(types) == 1
    return DaskStore(Stocks(feed, orders, survey), origin, sorted_by=survey if is_sorted else None)


def _require_name(column: Any, role: str) -> None:
    if not isinstance(column, str):
        raise InputError(
            "array_out_of_core",
            f"An array cannot be matched to data that is read in pieces. Give a column's name for {role}.",
        )


class DaskStore:
    scored: DaskStore | None = None

    def __init__(
        self,
        stocks: Stocks,
        origin: Origin,
        group: int | None = None,
        amounts: Mapping[str, str] | None = None,
        sorted_by: Survey | None = None,
    ) -> None:
        orders, self._workers = stocks.orders, stocks.feed.workers
        self._stocks, self._group, self._amounts = stocks, group, amounts or {}
        self.origin, self.axis = origin, Axis(orders.score_type, orders.schema.lower_is_positive)
        self.weighted = bool(orders.schema.name_of("weights") or orders.strata)
        self.counted = orders.schema.counts is not None
        self.group_names = orders.group_names if group is None else ()
        self._carrying: dict[frozenset[tuple[str, str]], DaskStore] = {}
        self._subsets: dict[int, DaskStore] = {}
        if sorted_by:
            self._shuffle(self._workers, sorted_by.contents(), sorted_by.file, self._workers.spill_file())
        else:
            stock, file = stocks.having(self._amounts), self._workers.spill_file()
            runs = stock.submit(partial(sort_run, orders.schema, self._amounts, file), group)
            # Groups share one file, or a thousand of them would use up the process's file handles.
            target = self._workers.spill_file() if group is None else stock.file
            self._shuffle(stock.workers_for(group), runs, file, target)
        self._places = [(number, block) for number, edges in enumerate(self._edges) for block in range(len(edges) - 1)]
        self.size = len(self._places)

    def _shuffle(self, workers: Workers, runs: list[Any], source: SpillFile | None, target: SpillFile | None) -> None:
        samples = workers.gather(workers.submit(attrgetter("keys"), runs), "Sorting")
        filled, pivots = list(compress(runs, map(len, samples))), shuffle.choose_pivots([*filter(len, samples)])
        edges = workers.gather(workers.submit(partial(_find_edges, pivots), filled), "Cutting")
        by_range = []
        for at in range(len(pivots)):
            bounds = np.array([each[at : at + 2] for each in edges])
            has_rows = (bounds[:, 0] != bounds[:, 1]).any(axis=1)  # sorted input leaves most slices empty
            by_range.append((list(compress(filled, has_rows)), bounds[has_rows]))
        if source is None:
            slices = [workers.submit(_copy_slice, owners, bounds.tolist()) for owners, bounds in by_range]
            self._ranges = workers.submit(partial(shuffle.merge, file=None), slices)
            self._edges = workers.gather(workers.submit(attrgetter("edges"), self._ranges), "Sorting")
            return
        # Every task can read the file, which saves a task for each slice: there are pieces × ranges of them.
        merging = workers.submit(partial(_merge_spilled, target), *zip(*by_range, strict=True))
        self._ranges = workers.gather(merging, "Sorting")
        self._edges = [each.edges for each in self._ranges]
        source.close()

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
        return self._stocks.having(self._amounts).map_rows(self._group, False, function)

    def timed(self, column: Any, zone: str | None) -> Timed:
        if column is not None:
            _require_name(column, "time")
            column = find_column(self._stocks.feed.table, column, "time")
        stock = self._stocks.timed(self._amounts, None if column is None else (column, zone))
        assert stock.period is not None
        labelled, everyone = (partial(stock.map_rows, self._group, each) for each in (False, True))
        lacks_labels = self.origin.dropped_missing or self.origin.awaited or self.scored
        return Timed(stock.period, labelled, everyone if lacks_labels else None)

    def carrying(self, amounts: Mapping[str, Any]) -> DaskStore:
        if amounts.keys() <= self._amounts.keys():
            return self
        for column in amounts.values():
            _require_name(column, "the cost")
        named = {measure: find_column(self._stocks.feed.table, column, None) for measure, column in amounts.items()}
        if (key := frozenset(named.items())) not in self._carrying:
            self._carrying = {key: DaskStore(self._stocks, self.origin, self._group, named)}
            self._carrying[key].scored = self.scored
        return self._carrying[key]

    def subset(self, group: int) -> DaskStore:
        if group not in self._subsets:
            self._subsets[group] = DaskStore(self._stocks, self.origin, group)
            self._subsets[group].scored = self.scored and self.scored.subset(group)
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
