"""Everything about the data that holds at any threshold. Its size depends on the screen, not on the rows."""

from typing import Any

import numpy as np

from cutline.engine.areas import Areas
from cutline.engine.axis import Array
from cutline.inference.matrices import Sweep
from cutline.page.protocol import Data, Estimate, Packed, Scene, Simulation
from cutline.page.views.axes import clearest, histograms, ruler
from cutline.page.views.rows import can_reopen, spelling_for
from cutline.page.views.stops import HEADLINE, measured_names, pack, stop_columns, texts_as_given
from cutline.policy.costs import Cost
from cutline.present.rivals import named_warnings, others_of
from cutline.present.scale import model_scale
from cutline.present.sentences.sampling import unit_count
from cutline.present.summary import data_name
from cutline.results.model import Model
from cutline.results.simulation import true_areas
from cutline.wording import counted

POINTS = 2000  # observed scores to stop at; data with no more rows than this is also drawn row by row
RIVAL_POINTS = 1500  # shared among the other models
CURVE_METRICS = ("fpr", "recall", "precision", "flag_rate", "lift")


def model_name(model: Model) -> str:
    return model.origin.score or f"score {model.peers.index(model) + 1}"


def area(model: Model, name: str) -> Estimate:
    found = model.interval(name)
    return {"value": getattr(model.areas, name), "low": found.low, "high": found.high, "method": found.method}


def scene(model: Model, cost: Cost | None, simulation: Simulation | None, points: int = POINTS) -> Scene:
    """With fewer `points` than usual, as in a report, it has no single rows and no warnings."""
    outline, linear = model.outline(points), ruler(model)
    round_ones = linear.every(linear.step)
    # An observed score is a stop of its own only if no round threshold gives the same matrix.
    is_new = ~np.isin(_flagged(outline), _flagged(model.sweep(round_ones)))
    is_new[[0, -1]] = True
    observed = outline.thresholds[is_new].tolist()
    texts = dict(zip(observed, model.sweep(observed).texts(), strict=True))
    texts |= zip(round_ones, texts_as_given(model, round_ones), strict=True)
    thresholds = sorted(texts, reverse=not model.axis.lower_is_positive)
    sweep = model.sweep(thresholds)
    intervals = {name: sweep.interval(name) for name in HEADLINE}
    columns = stop_columns(sweep, measured_names(model), intervals, cost, simulation)
    columns["is_round"] = list(map(set(round_ones).__contains__, thresholds))
    bars = histograms(model, linear, outline.thresholds[:-1].astype(np.float64))

    areas = {name: area(model, name) for name in Areas._fields}
    if simulation:
        for name, truth in (
            true_areas(simulation.quality, model.population.prevalence or simulation.balance)._asdict().items()
        ):
            areas[name]["truth"] = truth
    rivals = others_of(model)
    return {
        "data": _about(model, simulation, points < POINTS),
        "auc": areas["auc"],
        "average_precision": areas["average_precision"],
        "flag_nothing_accuracy": columns["accuracy"][0],
        "stops": pack(columns, map(texts.__getitem__, thresholds)),
        "slider": {"min": float(round_ones[0]), "max": float(round_ones[-1]), "step": float(linear.step)},
        "histograms": bars,
        "axis": clearest(bars),
        "dots": _dots(outline) if model.rows <= POINTS <= points and not model.design.weighted else None,
        "rivals": [{"name": model_name(peer), "stops": _curves(peer, RIVAL_POINTS // len(rivals))} for peer in rivals],
    }


def _flagged(sweep: Sweep) -> Array:
    return sweep.sample.tp + sweep.sample.fp


def _about(model: Model, simulation: Simulation | None, is_shared: bool) -> Data:
    origin, by = model.origin, model.origin.schema.name_of("by") or "group"
    notes = [f'only where {by} is "{origin.schema.group}"'] * (origin.schema.group is not None)
    notes += [f"left out {rows}" for rows in origin.left_out]
    if origin.units:
        notes.append(f"in {unit_count(model.to_dict(intervals=False))}")
    if model.unlabelled:
        notes.append(f"counts are estimates for these and {counted(model.unlabelled, 'unlabelled row')}")
    warnings = [] if simulation or is_shared else model.warnings + named_warnings(others_of(model))
    return {
        "name": "Simulated scores" if simulation else data_name(model) or "Your data",
        "score": f'probability of "{origin.positive}"' if origin.predicted_classes else origin.score or "score",
        "positive": origin.positive,
        "negative": origin.negative or "every other label",
        "rows": model.rows,
        "base_rate": model.base_rate,
        "lower_is_positive": model.axis.lower_is_positive,
        "blind": {"scores": origin.blind, "reason": origin.blind.reason} if origin.blind else None,
        "notes": notes,
        "warnings": list(map(spelling_for(model), warnings)),
        "scale": model_scale(model),
        "is_counted": model.store.counted,
        "is_timed": origin.period is not None,
        "can_reopen": not is_shared and can_reopen(model),
        "by": by if model.store.group_names else None,
        "models": list(map(model_name, model.peers)),
    }


def _dots(outline: Sweep) -> Any:
    """The outline holds every distinct score, so each count's steps say how many rows have each."""
    scores = outline.thresholds[-2::-1].astype(np.float64)
    flagged = {"positives": outline.sample.tp, "negatives": outline.sample.fp}
    return {name: scores.repeat(np.diff(rows[::-1]).astype(np.intp)).tolist() for name, rows in flagged.items()}


def _curves(model: Model, points: int) -> Packed:
    outline = model.outline(points)
    return pack({name: outline.metric(name)[::-1] for name in CURVE_METRICS})
