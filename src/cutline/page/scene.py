"""Everything about the data that holds at any threshold. Its size depends on the screen, not on the rows."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import numpy as np

from cutline.api.evaluation import Evaluation
from cutline.engine.areas import Areas
from cutline.engine.axis import Array
from cutline.inference.sweep import Sweep
from cutline.page.axes import clearest, histograms, ruler
from cutline.page.query import Simulation
from cutline.page.stops import HEADLINE, measured_names, pack, stop_columns, texts_as_given
from cutline.page.words import respell
from cutline.policy.costs import Cost
from cutline.results import cautions
from cutline.results.simulation import true_areas

POINTS = 2000  # observed scores to stop at; data with no more rows than this is also drawn row by row
RIVAL_POINTS = 1500  # shared among the other models
CURVE_METRICS = ("fpr", "recall", "precision", "flag_rate", "lift")


def model_names(models: Sequence[Evaluation]) -> list[str]:
    return [ev.origin.score or f"score {index + 1}" for index, ev in enumerate(models)]


def data_name(ev: Evaluation, simulation: Simulation | None) -> str:
    return "Simulated scores" if simulation else PurePath(ev.origin.source or "Your data").name


def area(ev: Evaluation, name: str) -> dict[str, Any]:
    return {"value": getattr(ev, name), **ev.interval(name).to_dict()}


def scene(
    ev: Evaluation, models: Sequence[Evaluation], cost: Cost | None, simulation: Simulation | None, points: int = POINTS
) -> dict[str, Any]:
    """`models` includes `ev`. With fewer `points` than usual, no single rows are drawn."""
    outline, linear = ev.outline(points), ruler(ev)
    round_ones = linear.every(linear.step)
    # An observed score is a stop of its own only if no round threshold gives the same matrix.
    is_new = ~np.isin(_flagged(outline), _flagged(ev.sweep(round_ones)))
    is_new[[0, -1]] = True
    observed = outline.thresholds[is_new].tolist()
    texts = dict(zip(observed, ev.sweep(observed).texts(), strict=True))
    texts |= zip(round_ones, texts_as_given(ev, round_ones), strict=True)
    thresholds = sorted(texts, reverse=not ev.lower_is_positive)
    sweep = ev.sweep(thresholds)
    intervals = {name: sweep.interval(name) for name in HEADLINE}
    columns = stop_columns(sweep, measured_names(ev), intervals, cost, simulation)
    columns["is_round"] = list(map(set(round_ones).__contains__, thresholds))
    bars = histograms(ev, linear, outline.thresholds[:-1].astype(np.float64))

    areas = {name: area(ev, name) for name in Areas._fields}
    if simulation:
        for name, truth in true_areas(simulation.quality, ev.prevalence or simulation.balance)._asdict().items():
            areas[name]["truth"] = truth
    rivals = [(name, other) for name, other in zip(model_names(models), models, strict=True) if other is not ev]
    return {
        "data": _about(ev, models, simulation),
        **areas,
        "flag_nothing_accuracy": columns["accuracy"][0],
        "stops": pack(columns, map(texts.__getitem__, thresholds)),
        "slider": {"min": float(round_ones[0]), "max": float(round_ones[-1]), "step": float(linear.step)},
        "histograms": bars,
        "axis": clearest(bars),
        "dots": _dots(outline) if ev.rows <= POINTS <= points and not outline.weighted else None,
        "rivals": [{"name": name, "stops": _curves(other, RIVAL_POINTS // len(rivals))} for name, other in rivals],
    }


def _flagged(sweep: Sweep) -> Array:
    return sweep.sample.tp + sweep.sample.fp


def _about(ev: Evaluation, models: Sequence[Evaluation], simulation: Simulation | None) -> dict[str, Any]:
    origin = ev.origin
    notes = [f"left out {rows}" for rows in cautions.left_out(ev)]
    notes += ["counts are sums of weights"] * ev.sample.store.weighted
    notes += ["negatives rescaled to that base rate"] * ev.sample.population.rescales
    return {
        "name": data_name(ev, simulation),
        "score": origin.score or "score",
        "positive": origin.positive,
        "negative": origin.negative or "every other label",
        **{name: getattr(ev, name) for name in ("rows", "base_rate", "lower_is_positive")},
        "notes": notes,
        "warnings": [] if simulation else list(map(respell, ev.warnings)),
        "by": origin.schema.name_of("by") or ("group" if ev.sample.store.group_names else None),
        "models": model_names(models),
    }


def _dots(outline: Sweep) -> dict[str, list[float]]:
    """The outline holds every distinct score, so each count's steps say how many rows have each."""
    scores = outline.thresholds[-2::-1].astype(np.float64)
    flagged = {"positives": outline.sample.tp, "negatives": outline.sample.fp}
    return {name: scores.repeat(np.diff(rows[::-1]).astype(np.intp)).tolist() for name, rows in flagged.items()}


def _curves(ev: Evaluation, points: int) -> dict[str, Any]:
    outline = ev.outline(points)
    return pack({name: outline.metric(name)[::-1] for name in CURVE_METRICS})
