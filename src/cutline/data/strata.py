"""When only some rows have labels: whether that depends on the score, and what each labelled row stands for.

Rows with no label are only counted, between one labelled score and the next, so they can be anywhere.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cutline.engine.axis import Array, Axis
from cutline.engine.blocks import OBSERVATIONS, Block, Side
from cutline.engine.ranking import Ranking
from cutline.engine.ranks import runs_at
from cutline.engine.sorting import sorted_side

PLAIN = 25.0  # a likelihood ratio statistic that chance reaches in under one sample in a thousand, wherever it is tried
LIKELY = 10.0
LEAST_GAP = 0.05  # between two shares of labelled rows, relative to the greater
STRATUM_LABELS = 8
MOST_CUTS = 4096
MOST_REPEATS = 10  # more would hide even a plain dependence
FEW_LUMPS = 5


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
    axis: Axis
    edges: Array  # the lowest labelled key of each stratum but the first
    weights: Array  # how many rows a labelled one stands for
    blind: Blind | None

    def weigh(self, scores: Array, weights: Array | None) -> Array:
        """The weights of labelled rows, with any that they had."""
        own = self.weights[self.edges.searchsorted(self.axis.keys(scores), side="right")]
        return own if weights is None else own * weights


class _Ladder(NamedTuple):
    """Each labelled score is a step, and so is each run of others. These are the sums below each, and then in all."""

    rows: Array
    labels: Array


def depends_on_score(scores: Array, has_label: Array, counts: Array | None, repeats: float = 1.0) -> bool:
    """Whether the chance of a label plainly changes with the score. Rows may come `repeats` at a time."""
    keys = Axis(scores.dtype).keys(scores)
    labelled, labels = _distinct(keys[has_label], None if counts is None else counts[has_label])
    everyone = _sorted(keys, counts)
    _, ladder = _ladders(_steps(Block(everyone, everyone), labelled, labels))
    return bool(_cuts(ladder, 0, len(ladder.rows) - 1, PLAIN, repeats))


def stratify(everyone: Ranking, scores: Array, counts: Array | None, repeats: float) -> Strata:
    """Cut the scores wherever the share of labelled rows changes, and then after every few labels.

    `everyone` holds all rows as negatives. The `scores` and `counts` are those of the labelled ones.
    """
    keys, labels = _distinct(everyone.axis.keys(scores), counts)
    inner = keys.searchsorted(everyone.extents[0, 1:])
    jobs = list(enumerate(zip(np.split(keys, inner), np.split(labels, inner), strict=True)))
    counted, ladder = _ladders(np.hstack(everyone.store.map_blocks(_steps, jobs)))
    starts, stretches = [np.full((2, 1), len(ladder.rows) - 1)], [(0, len(ladder.rows) - 1)]
    while stretches:
        start, stop = stretches.pop()
        if cuts := _cuts(ladder, start, stop, LIKELY, repeats):
            stretches += pairwise([start, *cuts, stop])
        else:
            starts.append(_thin_strata(ladder, start, stop))
    edges = np.sort(np.hstack(starts))
    rows, below = np.diff(counted.rows[edges].mean(axis=0)), counted.labels[edges[0]]
    seen = np.diff(below) > 0
    firsts = keys[labels.cumsum().searchsorted(below[:-1][seen], side="right")]
    blind = None
    if not seen.all():
        ranks = np.interp(_blind_ends(ladder, edges), ladder.rows, counted.rows[-1] - counted.rows)
        ends = runs_at(everyone, np.ones(2, np.intp), np.ceil(ranks).astype(np.int64))[0]
        blind = Blind(*sorted(everyone.axis.scores(ends).tolist()))
    return Strata(everyone.axis, firsts[1:], rows[seen] / np.diff(below)[seen], blind)


def _sorted(keys: Array, counts: Array | None) -> Side:
    return Side(np.sort(keys), {}) if counts is None else sorted_side(keys, {OBSERVATIONS: counts})


def _distinct(keys: Array, counts: Array | None) -> tuple[Array, Array]:
    distinct, starts = (side := _sorted(keys, counts)).runs()
    return distinct, side.per_run(OBSERVATIONS, starts)


def _steps(block: Block, labelled: Array, labels: Array) -> Array:
    """The rows, the labels and the distinct scores of each labelled key of a block, and of the runs around them."""
    distinct, starts = block.negatives.runs()
    at = distinct.searchsorted(labelled)
    edges = np.concatenate(([0], np.column_stack((at, at + 1)).ravel(), [len(distinct)]))
    steps = np.array(
        [np.diff(block.negatives.below(OBSERVATIONS, starts[edges])), 0 * edges[1:], np.diff(edges)], float
    )
    steps[1, 1::2] = labels
    return steps.compress(steps[2] > 0, axis=1)


def _ladders(steps: Array) -> tuple[_Ladder, _Ladder]:
    """One that counts rows, and one that counts what had a chance of a label.

    Those differ if a score's repeats were labelled all together or not at all, as when copies of a message are.
    """
    rows, labels, _ = steps
    has_label = labels > 0
    kept = np.concatenate(([True], has_label[1:] | has_label[:-1], [True]))  # a run may cross from block to block
    sums = [np.append(0.0, each.cumsum())[kept] for each in (*steps, has_label)]
    lumps = np.count_nonzero(((labels == rows) & (rows > 1))[1:] & ~has_label[:-1])
    is_lumpy = lumps > FEW_LUMPS and lumps > np.count_nonzero(has_label & (labels < rows))
    return _Ladder(*sums[:2]), _Ladder(*sums[2:] if is_lumpy else sums[:2])


def _blind_ends(ladder: _Ladder, edges: Array) -> Array:
    """How many rows lie below the first and the last that have no label for some other reason than chance."""
    starts, labels = ladder.rows[edges].mean(axis=0), np.diff(ladder.labels[edges[0]])
    # Beside a stratum that is not fully labelled, a few rows lack labels by chance.
    by_chance = np.log(0.01) / np.log(np.clip(1 - labels / np.diff(starts), 1e-300, 0.99))
    first, last = (labels == 0).nonzero()[0][[0, -1]]
    low = starts[first] + (by_chance[first - 1] if first else 0)
    high = starts[last + 1] - (by_chance[last + 1] if last + 1 < len(labels) else 0)
    return np.clip([np.floor(low), np.ceil(high) - 1], starts[first], starts[last + 1] - 1)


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
    """Two steps for each stratum of an even stretch. It starts halfway between, so that no labelled row gains by it."""
    labels = ladder.labels[start : stop + 1] - ladder.labels[start]
    count = min(int(labels[-1]) // STRATUM_LABELS, MOST_CUTS)
    reached = np.unique(labels[labels.searchsorted(np.arange(1, count) * labels[-1] / max(count, 1))])
    reached = reached[reached <= labels[-1] - STRATUM_LABELS / 2]
    return start + np.insert([labels.searchsorted(reached), labels.searchsorted(reached, "right") - 1], 0, 0, axis=1)
