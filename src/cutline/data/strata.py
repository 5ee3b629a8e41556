"""When only some rows have labels: whether that depends on the score, and what each labelled row stands for."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

PLAIN = 25.0  # a likelihood ratio statistic that chance reaches in under one sample in a thousand, wherever it is tried
LIKELY = 10.0
LEAST_GAP = 0.05  # between two shares of labelled rows, relative to the greater
STRATUM_LABELS = 8
MOST_CUTS = 4096
MOST_REPEATS = 10  # more would hide even a plain dependence


class Blind(NamedTuple):
    """The lowest and the highest score in the stretches that have no labels."""

    low: float
    high: float

    @property
    def reason(self) -> str:
        return (
            f"no score from {self.low:.6g} to {self.high:.6g} has a label"
            if self.low < self.high
            else f"no score of {self.low:.6g} has a label"
        )


class Strata(NamedTuple):
    weights: Array  # for each row: how many rows it stands for, or 0 if it has no label
    blind: Blind | None


class _Ladder(NamedTuple):
    """The rising distinct scores, with the rows and the labelled rows below each, and then in all."""

    scores: Array
    rows: Array
    labels: Array


def depends_on_score(scores: Array, has_label: Array, counts: Array | None, repeats: float = 1.0) -> bool:
    """Whether the chance of a label plainly changes with the score. Rows may come `repeats` at a time."""
    ladder = _ladder(scores, has_label, counts)
    return bool(_cuts(ladder, 0, len(ladder.scores), PLAIN, repeats))


def stratify(scores: Array, has_label: Array, counts: Array | None, repeats: float = 1.0) -> Strata:
    """Cut the scores wherever the share of labelled rows changes, and then after every few labels."""
    ladder = _ladder(scores, has_label, counts)
    starts, stretches = [], [(0, len(ladder.scores))]
    while stretches:
        start, stop = stretches.pop()
        if cuts := _cuts(ladder, start, stop, LIKELY, repeats):
            stretches += pairwise([start, *cuts, stop])
            continue
        starts.append(_thin_strata(ladder, start, stop))
    edges = np.append(np.sort(np.concatenate(starts)), len(ladder.scores))
    rows, labels = np.diff(ladder.rows[edges]), np.diff(ladder.labels[edges])
    weight = rows / np.maximum(labels, 1)
    weights = np.zeros(len(scores))
    weights[has_label] = weight[ladder.scores[edges[1:-1]].searchsorted(scores[has_label], side="right")]
    if labels.all():
        return Strata(weights, None)
    # Beside a stratum that is not fully labelled, a few rows lack labels by chance.
    by_chance = np.log(0.01) / np.log(np.clip(1 - labels / rows, 1e-300, 0.99))
    first, last = (labels == 0).nonzero()[0][[0, -1]]
    below, above = ladder.rows[edges[first]], ladder.rows[edges[last + 1]]
    below += by_chance[first - 1] if first else 0
    above -= by_chance[last + 1] if last + 1 < len(rows) else 0
    ends = ladder.rows.searchsorted(below, "right") - 1, ladder.rows.searchsorted(above) - 1
    return Strata(weights, Blind(*ladder.scores[np.sort(np.clip(ends, edges[first], edges[last + 1] - 1))].tolist()))


def _ladder(scores: Array, has_label: Array, counts: Array | None) -> _Ladder:
    if counts is None:
        distinct, rows = np.unique(scores, return_counts=True)
        labels = np.bincount(distinct.searchsorted(np.sort(scores[has_label])), minlength=len(distinct))
    else:
        distinct, step = np.unique(scores, return_inverse=True)
        rows, labels = np.bincount(step, counts), np.bincount(step, counts * has_label)
    return _Ladder(distinct, *(np.append(0.0, each.cumsum()) for each in (rows, labels)))


def _cuts(ladder: _Ladder, start: int, stop: int, enough: float, repeats: float) -> list[int]:
    """Where the share of labelled rows changes most, or else the ends of a long run with no labels, or nothing."""
    rows, labels = (each[start : stop + 1] - each[start] for each in (ladder.rows, ladder.labels))
    if len(rows) < 3 or labels[-1] in (0, rows[-1]):
        return []

    def evidence(first: Array, last: Array, blind: float = PLAIN) -> Array:
        """That the rows from `first` up to `last` differ from the rest, or 0 if it is not enough."""
        some, of = labels[last] - labels[first], rows[last] - rows[first]
        rest, of_rest = labels[-1] - some, rows[-1] - of
        ratio = 2 * (_fit(some, of) + _fit(rest, of_rest) - _fit(labels[-1:], rows[-1:])) / min(repeats, MOST_REPEATS)
        shares = some / of, rest / of_rest
        matters = np.minimum(*shares) < (1 - LEAST_GAP) * np.maximum(*shares)
        return ratio * (matters & (ratio >= np.where((some > 0) & (rest > 0), enough, blind)))

    low, high = 1, len(rows) - 2
    while True:  # a long stretch is tried at evenly spread places, and then more closely around the best
        steps = np.geomspace(1, high - low + 1, 64).astype(np.intp) - 1
        spread = np.linspace(low, high, min(high - low + 1, MOST_CUTS)).round().astype(np.intp)
        tried = np.unique(np.concatenate((spread, low + steps, high - steps)))
        found = evidence(np.zeros_like(tried), tried)
        best = int(found.argmax())
        if len(tried) > high - low:
            break
        low, high = int(tried[max(best - 1, 0)]), int(tried[min(best + 1, len(tried) - 1)])
    labelled = np.diff(labels).nonzero()[0]
    if (gaps := rows[labelled[1:]] - rows[labelled[:-1] + 1]).any():
        ends = labelled[gaps.argmax() :][:2] + np.array([1, 0])
        if evidence(ends[:1], ends[1:], PLAIN + 2 * math.log(len(gaps)))[0] > found[best]:
            return (start + ends).tolist()
    return [start + int(tried[best])] if found[best] else []


def _fit(labels: Array, rows: Array) -> Array:
    """The binomial log-likelihood at the rows' own share."""
    parts = np.array([labels, rows - labels])
    return (parts * np.log(np.where(parts > 0, parts / rows, 1))).sum(axis=0)


def _thin_strata(ladder: _Ladder, start: int, stop: int) -> Array:
    """Where the strata of an even stretch start: halfway between two labelled rows, so that neither gains by it."""
    labels = ladder.labels[start : stop + 1] - ladder.labels[start]
    count = min(int(labels[-1]) // STRATUM_LABELS, MOST_CUTS)
    if count < 2:
        return np.array([start])
    reached = labels[labels.searchsorted(np.arange(1, count) * labels[-1] / count)]
    reached = reached[reached <= labels[-1] - STRATUM_LABELS / 2]
    halfway = (labels.searchsorted(reached) + labels.searchsorted(reached, side="right") - 1) // 2
    return start + np.unique(np.append(0, halfway))
