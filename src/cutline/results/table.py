"""Across all thresholds: the table of every metric, the decision curve, gains, KS and partial AUC."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from cutline.arguments import number
from cutline.engine.areas import partial_area
from cutline.engine.axis import Array, Axis
from cutline.engine.blocks import MASS, Block, Counts, Tally
from cutline.engine.metrics import CELLS, EER, METRICS
from cutline.engine.search import maximise
from cutline.errors import InputError
from cutline.inference.choosing.search import nearest
from cutline.inference.sample import Sample
from cutline.policy.population import Population
from cutline.progress import track

if TYPE_CHECKING:
    import polars as pl

BLOCKS_AT_ONCE = 8


def table_parts(sample: Sample) -> Iterator[pl.DataFrame]:
    """Consecutive parts of the table, from flagging nothing to flagging everything."""
    import polars as pl

    ranking, axis = sample.ranking, sample.axis
    nothing = _figures(ranking.tally([axis.flag_nothing], (MASS,))[MASS], sample.population)
    threshold = pl.Series("threshold", axis.scores(ranking.extents[0, :1]))
    # An integer column has no infinity.
    yield pl.DataFrame({"threshold": threshold.clear(1) if axis.is_integer else [axis.flag_nothing], **nothing})
    falling = range(sample.store.size)[::-1]
    batches = [falling[start : start + BLOCKS_AT_ONCE] for start in range(0, len(falling), BLOCKS_AT_ONCE)]
    for batch in track(batches, "Tabulating", len(batches)):
        yield from map(pl.DataFrame, ranking.map_placed(_columns, (MASS,), axis, sample.population, blocks=batch))


def _columns(block: Block, outside: Tally, axis: Axis, population: Population) -> dict[str, Array]:
    keys, positives, negatives = block.cuts()
    counts = block.tally(outside, positives[-2::-1].copy(), negatives[-2::-1].copy())[MASS]
    return {"threshold": axis.scores(keys[::-1].copy()), **_figures(counts, population)}


def _figures(counts: Counts, population: Population) -> dict[str, Array]:
    floats = population.floats(counts)
    metrics = [metric for metric in METRICS.values() if population.volume or not metric.per_day]
    with np.errstate(all="ignore"):
        values = {m.name: population.measure(m, counts) if m.per_day else m.function(*floats) for m in metrics}
    return dict(zip(CELLS, population.rescale(counts), strict=True)) | values


def decision_curve(sample: Sample) -> list[dict[str, float]]:
    """At a risk threshold t, a false positive costs t / (1 - t) of what a true positive gains (Vickers and Elkin)."""
    risks = np.arange(1, 100) / 100
    tp, fp, fn, tn = sample.population.floats(sample.ranking.tally(risks.tolist(), (MASS,))[MASS])
    harm, cases = risks / (1 - risks), tp + fp + fn + tn
    benefits = {"net_benefit": (tp - fp * harm) / cases, "flag_all": (tp + fn - (fp + tn) * harm) / cases}
    return _records({"threshold": risks, **benefits, "flag_none": np.zeros(len(risks))})


def gains(sample: Sample, steps: int) -> list[dict[str, float]]:
    """Ties are never split, so steps that fall on one threshold become one row."""
    sample.require_labels("A table of gains")
    found = dict.fromkeys(nearest(sample, "flag_rate", step / steps) for step in range(1, steps + 1))
    thresholds = [threshold for threshold in found if threshold != sample.axis.flag_nothing]
    figures = _figures(sample.ranking.tally(thresholds, (MASS,))[MASS], sample.population)
    names = {"flag_rate": "flag_rate", "gain": "recall", "lift": "lift", "precision": "precision"}
    return _records({"threshold": np.array(thresholds, object), **{key: figures[n] for key, n in names.items()}})


def _records(columns: dict[str, Array]) -> list[dict[str, float]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*map(np.ndarray.tolist, columns.values()), strict=True)]


def kolmogorov_smirnov(sample: Sample) -> float:
    gaps = [maximise(sample.ranking, sample.gauge(METRICS["youden"], upward)) for upward in (True, False)]
    return max(gap.value + 0.0 if gap else math.nan for gap in gaps)


def equal_error_rate(sample: Sample) -> float:
    sample.require_labels("The equal error rate")
    found = maximise(sample.ranking, sample.gauge(EER, upward=False))
    return math.nan if found is None else 0.0 - found.value


def partial_auc(sample: Sample, max_fpr: float) -> float:
    """Standardised so that chance is 0.5 (McClish)."""
    if not 0 < (limit := number("max_fpr", max_fpr)) <= 1:
        raise InputError("bad_option", f"`max_fpr` must be above 0 and at most 1, as in 0.1, but is {max_fpr}.")
    if not all(sample.ranking.totals()) or sample.population.known:
        return math.nan
    chance = limit * limit / 2
    return (1 + (partial_area(sample.ranking, limit) - chance) / (limit - chance)) / 2
