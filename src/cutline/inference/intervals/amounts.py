"""How large an amount a sample may lack, judged from the largest that it has. The constants were set by simulation."""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from cutline.engine.axis import Array

TAIL_ROWS = 40
ANCHOR = 5  # a cell's tail is extended from its fifth largest amount, which is steadier than the largest
FEWEST_ROWS = 6  # a search can empty a cell of its large amounts, so its tail is that of at least so many rows
MOST_SPREAD = 3.0  # a few tiny amounts must not pass for a heavy tail
HINTED_BEND, PLAIN_BEND = 1.2, 1.7  # chance gives these to some lognormal samples, and to almost none
ENOUGH_TO_PROVE = 100  # one in twenty samples of this size lacks a kind of row that is 3% of all
USUAL_RARITY, PROVING_RARITY = 3, 12  # the unseen amount is exceeded once in this many samples


class Shape(NamedTuple):
    """Of the logarithms of the largest third of the amounts, or of the `TAIL_ROWS` largest."""

    logs: Array  # falling
    spread: float  # against their normal scores
    bend: float  # that over the standard deviation of all logarithms: 1 if they are normal, and more for a power tail


class Tail(NamedTuple):
    """Amounts above zero."""

    largest: Array  # falling
    rows: int
    total: float
    logs: float  # their sum, and then that of their squares
    squares: float

    @classmethod
    def of(cls, amounts: Array, counts: Array) -> Tail:
        amounts, counts = amounts[amounts > 0], counts[amounts > 0]
        top = amounts.argpartition(-TAIL_ROWS)[-TAIL_ROWS:] if len(amounts) > TAIL_ROWS else slice(None)
        largest, logs = amounts[top].repeat(np.minimum(counts[top], TAIL_ROWS).astype(np.intp)), np.log(amounts)
        sums = ((counts * each).sum() for each in (amounts, logs, logs * logs))
        return cls(-np.sort(-largest)[:TAIL_ROWS], int(counts.sum()), *sums)

    @classmethod
    def joined(cls, tails: Sequence[Tail]) -> Tail:
        tops, *sums = zip(*tails, strict=True)
        return cls(-np.sort(-np.concatenate(tops))[:TAIL_ROWS], *map(sum, sums))

    @property
    def shape(self) -> Shape:
        logs = np.log(self.largest[: self.rows // 3 + 2])
        scores = np.array([_normal_score(rank, self.rows) for rank in range(len(logs))])
        spread = (logs - logs[-1]).sum() / (scores - scores[-1]).sum()
        deviation = math.sqrt(max(self.squares / self.rows - (self.logs / self.rows) ** 2, 1e-12))
        return Shape(logs, min(spread, MOST_SPREAD), spread / deviation)

    def is_endless(self, proving: bool) -> bool:
        """Whether the amounts fall off as a power whose index could be 1, at which they have no mean.

        That must be plain to open an interval. A hint is enough to stop a proof.
        """
        if self.rows < 2:
            return False
        logs, _, bend = self.shape
        # Hill's index, and the same from the median, which a few giants among usual amounts do not move.
        index = min(logs[:-1].mean() - logs[-1], (np.median(logs) - logs[-1]) / math.log(2))
        if proving:
            return bool(index > max(1 - 2.5 / math.sqrt(len(logs)), 0.4) and bend > HINTED_BEND)
        return bool(index > 0.7 and bend > PLAIN_BEND and len(logs) == TAIL_ROWS)

    def unseen(self, cell: Tail, draws: float, proving: bool) -> float:
        """The largest amount that a row missed by one cell of this class might well have, and at least the mean.

        The cell is worth so many `draws` of the missed row's weight. The heavier that is, the fewer had the chance.
        """
        if self.rows < 2 or self.is_endless(proving):
            return self.total if self.rows < 2 else math.inf
        logs, spread, bend = self.shape
        centre = logs[-1] - spread * _normal_score(len(logs) - 1, self.rows)
        if cell.rows:  # its amounts are like the class's, as far as a standard error allows
            anchor, error = min((cell.rows + 1) // 2, ANCHOR) - 1, spread / math.sqrt(cell.rows)
            own = math.log(cell.largest[anchor]) - spread * _normal_score(anchor, cell.rows)
            centre = min(max(centre, own - error), own + error)
        among = (PROVING_RARITY if proving else USUAL_RARITY) * max(min(cell.rows, draws), FEWEST_ROWS)
        reach = spread * _normal_score(0, among / 2)
        # The samples that mislead understate their tails. A power tail still bends, and a wide one has a wide body.
        noise = 1 / math.sqrt(len(logs))
        least = max(1 - 1.6 * noise, 0.5)  # a lower bend is no chance: the body is wide, but the tail is light
        doubt, bend = min(max(1 + 6 * (bend - least), 0), 1), min(max(bend, least), 1.6)
        reach += 2 * max(bend - HINTED_BEND, 0) * min(2 * spread, 1)
        reach += 5 * noise * doubt * min(max(spread / bend**0.75 - 1.05, 0), 0.7)
        smooth = max(math.exp(centre + reach), self.total / self.rows)
        # No smooth tail foretells a separate kind of large amount, but the class's other cell may show it.
        return float(np.max(self.largest[int(self.rows / among) :][:1] - 2 * smooth, initial=smooth))


def _normal_score(rank: int, rows: float) -> float:
    """Of a rank from the top, which starts at 0."""
    return -NormalDist().inv_cdf((rank + 0.5) / rows)
