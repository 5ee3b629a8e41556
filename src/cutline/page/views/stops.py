"""Thresholds that are counted in advance, so that a drag never waits for Python."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from cutline.engine.axis import Number
from cutline.engine.metrics import CELLS, METRICS
from cutline.inference.intervals.rates import Intervals
from cutline.inference.matrices import Sweep
from cutline.page.protocol import Packed, Simulation
from cutline.policy.costs import Cost
from cutline.present.scale import day_factor
from cutline.results.model import Model
from cutline.results.simulation import true_metrics

HEADLINE = ("accuracy", "precision", "recall", "specificity", "f1")


def pack(columns: Mapping[str, Any], texts: Iterable[str] = ()) -> Packed:
    """Columns as base64 of float64, which is exact, carries NaN and infinity, and is far quicker than JSON numbers."""
    packed = {name: base64.b64encode(np.asarray(values, "<f8").tobytes()).decode() for name, values in columns.items()}
    return {"texts": list(texts), "columns": packed}


def texts_as_given(model: Model, thresholds: Sequence[Number]) -> list[str]:
    """Thresholds that a person picked keep their digits, unless narrow floats would count that text differently."""
    if model.axis.score_type.name in ("float16", "float32"):
        return model.sweep(thresholds).texts()
    return [repr(threshold).removesuffix(".0") for threshold in thresholds]


def measured_names(model: Model) -> list[str]:
    return [name for name, metric in METRICS.items() if model.population.volume or not metric.per_day]


def shown_cells(sweep: Sweep) -> dict[str, Any]:
    cells = dict(zip(CELLS, sweep.counts, strict=True))
    factor = day_factor(sweep.population.volume, cells | {"flag_rate": sweep.metric("flag_rate")})
    return {cell: counts * factor for cell, counts in cells.items()}


def stop_columns(
    sweep: Sweep,
    names: Iterable[str],
    intervals: Mapping[str, Intervals],
    cost: Cost | None,
    simulation: Simulation | None,
) -> dict[str, Any]:
    """The counts and the metrics in `names` at each threshold, with any cost, and the truth where it is known."""
    columns = {"threshold": sweep.thresholds, **shown_cells(sweep)}
    columns |= {name: sweep.metric(name) for name in names}
    for name, (low, high, _) in intervals.items():
        columns |= {f"{name}.low": low, f"{name}.high": high}
    if cost:
        columns["cost"] = sweep.cost(cost)
    if simulation:
        truth = true_metrics(simulation.quality, sweep.population.prevalence or simulation.balance, sweep.thresholds)
        columns |= {f"{name}.truth": truth[name] for name in HEADLINE}
    return columns
