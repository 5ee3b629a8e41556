"""The way in: from data to an Evaluation."""

from __future__ import annotations

from typing import Any

from cutline.api.evaluation import Evaluation
from cutline.data.schema import Request
from cutline.inference.sample import Population, Sample
from cutline.stores.opening import open_stores

READING_OPTIONS = (
    "positive",
    "negative",
    "one_vs_rest",
    "drop_missing",
    "sheet",
    "missing",
    "memory_limit",
    "scheduler",
)


def evaluate(
    label: Any = None,
    score: Any = None,
    *,
    data: Any = None,
    **options: Any,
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
    return evaluate_models(Request(label, score, data=data, **options))[0]


def evaluate_models(request: Request) -> list[Evaluation]:
    """An Evaluation for the score, and then one for each rival."""
    population = Population.given(request.prevalence, request.volume)
    options = {name: getattr(request, name) for name in READING_OPTIONS}
    return [Evaluation(Sample(store, population), options) for store in open_stores(request)]
