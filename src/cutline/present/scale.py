"""Which scale a count is shown on: rows, weighted, rescaled, or a day."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cutline.engine.metrics import CELLS
from cutline.present.numbers import count, percent
from cutline.results.model import Model


def day_factor(volume: float | None, cells: Mapping[str, Any]) -> Any:
    """What turns the cells of a whole matrix into a day's cases, where there is a volume.

    If only one side of the threshold has labels, its share of the cases is in `flag_rate`.
    """
    if not volume:
        return 1
    tp, fp, fn, tn, share = (np.float64(cells.get(name, np.nan)) for name in (*CELLS, "flag_rate"))
    with np.errstate(all="ignore"):
        by_side = np.nan_to_num(np.fmax(share / (tp + fp), (1 - share) / (fn + tn)))
    return volume * np.where(np.isnan(cases := tp + fp + fn + tn), by_side, 1 / cases)[()]


def scale_of(about: Mapping[str, Any]) -> str | None:
    """`about` is a model's summary. None if the counts are plain rows."""
    if about["volume"]:
        return f"Counts are for a day of {count(about['volume'])} cases."
    weighted = "estimates for all rows" if about["unlabelled"] else "sums of weights" * about["weighted"]
    if about["prevalence"] is None:
        return f"Counts are {weighted}." if weighted else None
    rate = percent(about["base_rate"])
    return f"Counts are {weighted or 'rows'}, with the negatives rescaled to a base rate of {rate}."


def model_scale(model: Model) -> str:
    plain = "Counts are observations, of which a row may hold many." if model.store.counted else "Counts are rows."
    return scale_of(model.to_dict(intervals=False)) or plain
