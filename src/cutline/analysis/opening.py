"""The way in: from data to an Evaluation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from cutline.analysis.evaluation import Evaluation
from cutline.analysis.result import switch
from cutline.analysis.sample import Population, Sample
from cutline.cluster import open_store
from cutline.engine.axis import Axis
from cutline.engine.store import MemoryStore, Store
from cutline.sources import Request, read_models

READING_OPTIONS = ("positive", "negative", "one_vs_rest", "drop_missing", "sheet", "missing")


def evaluate(
    label: Any = None,
    score: Any = None,
    *,
    data: Any = None,
    positive: Any = None,
    negative: Any = None,
    one_vs_rest: bool = False,
    lower_is_positive: bool = False,
    weights: Any = None,
    counts: Any = None,
    prevalence: float | None = None,
    volume: float | None = None,
    by: Any = None,
    drop_missing: bool = False,
    sheet: str | int | None = None,
    missing: str | Sequence[str] = (),
    memory_limit: str | int | None = None,
    scheduler: str | None = None,
) -> Evaluation:
    """Check and sort labelled scores. A row is flagged when score >= threshold.

    Args:
        label, score: Arrays, or with `data` the names of its columns, which may be left out if one clearly fits.
        data: A file, a glob, a folder of Parquet files, or a data frame.
        positive: The positive label. Only 0/1, -1/+1, true/false, yes/no and positive/negative need none.
        negative: The negative label. Rows with any other label are then left out, and counted.
        one_vs_rest: Take every label but `positive` as negative.
        lower_is_positive: Flag when score <= threshold.
        weights: Sampling weights. A row is still one observation.
        counts: How many observations each row stands for, as from a GROUP BY.
        prevalence: The share of positives in production, if the sample's differs.
        volume: Cases a day in production, for alerts and money per day.
        by: Each row's group.
        drop_missing: Leave out, and count, rows with a missing value.
        sheet: The sheet of a workbook.
        missing: A file's own markers for a missing value.
        memory_limit: Work out of core within this much memory, such as "2GB".
        scheduler: Work on the Dask cluster at this address.

    >>> ev = evaluate([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> ev.auc, ev.best("f1").threshold
    (0.75, 0.35)
    """
    lower_is_positive = switch("lower_is_positive", lower_is_positive)
    one_vs_rest, drop_missing = switch("one_vs_rest", one_vs_rest), switch("drop_missing", drop_missing)
    markers = (missing,) if isinstance(missing, str) else missing
    request = Request(
        label, score, data, positive, negative, one_vs_rest, weights, counts, by, drop_missing, sheet, markers
    )
    return evaluate_models(request, [score], [lower_is_positive], prevalence, volume, memory_limit, scheduler)[0]


def evaluate_models(
    request: Request,
    scores: Sequence[Any],
    lower_is_positive: Sequence[bool],
    prevalence: float | None = None,
    volume: float | None = None,
    memory_limit: str | int | None = None,
    scheduler: str | None = None,
) -> list[Evaluation]:
    """An Evaluation for each of several score columns, which are read together. Each has its own direction."""
    population = Population.given(prevalence, volume)
    stores = open_stores(request, scores, lower_is_positive, memory_limit, scheduler)
    options = {name: getattr(request, name) for name in READING_OPTIONS}
    options["memory_limit"], options["scheduler"] = memory_limit, scheduler
    return [Evaluation(Sample(store, population), options) for store in stores]


def open_stores(
    request: Request, scores: Sequence[Any], lower_is_positive: Sequence[bool], memory_limit: Any, scheduler: str | None
) -> Sequence[Store]:
    stores = [
        open_store(request, score, lower_is_positive=bool(lower), memory_limit=memory_limit, scheduler=scheduler)
        for score, lower in zip(scores, lower_is_positive, strict=True)
    ]
    if None not in stores:
        return [store for store in stores if store is not None]
    models = zip(read_models(request, scores), lower_is_positive, strict=True)
    return [MemoryStore(rows, Axis(rows.scores.dtype, bool(lower))) for rows, lower in models]
