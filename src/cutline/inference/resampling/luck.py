"""How far a search flatters its own result, and how good the best threshold truly is.

Both are judged on a grid of thresholds: every score near the chosen one, and fewer with distance. The sums and the sums
of squares on that grid are all that is read, so the work is the same for any design and any number of rows.
"""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from cutline.engine.axis import Array, Number
from cutline.engine.blocks import SQUARES, Counts, Tally
from cutline.engine.metrics import METRICS, find_metric
from cutline.engine.ranks import keys_around
from cutline.engine.search import Gauge
from cutline.inference.choosing.search import allowed_region, limit_gauge, objective_gauge, scopes
from cutline.inference.intervals.rates import (
    HIGHEST_LEVEL,
    Interval,
    cell_draws,
    metric_intervals,
    normal_points,
    z_score,
)
from cutline.inference.matrices import Sweep
from cutline.inference.sample import Sample
from cutline.policy.choice import Choice
from cutline.policy.costs import MONEY
from cutline.policy.population import Population

REDRAWS = 128
DIRECTIONS = 512
LEVEL = 0.95
UNDERSTATED = 1.2  # redraws show only part of the optimism, as they hold no score that the sample lacks
SEARCH = "+search"

Floor = tuple[Gauge, float]


class Luck:
    """`sweep` holds the one threshold that the choice led to."""

    def __init__(self, sample: Sample, choice: Choice, threshold: Number, sweep: Sweep) -> None:
        self._sample, self._choice, self._sweep = sample.priced(choice.cost), choice, sweep
        self._threshold, self._measures = threshold, choice.measures

    def interval(self, name: str, level: float) -> Interval:
        """The interval of a fixed threshold, extended to take in the one that the corrected sums give."""
        fixed = self._sweep.interval(name, level).at(0, level)
        if (name := find_metric(name).name) in MONEY and (cost := self._choice.cost):
            shift = cost.figure(name, self._as_tally(self._corrected), self._sample.population) - self._sweep.metric(
                name
            )
            low, high = np.clip(shift + np.array([fixed.low, fixed.high]), *self._sweep.money_range(name))
        else:
            (low,), (high,), _ = self._sweep.interval(name, level, mass=Counts(*self._corrected[0]))
        if math.isnan(fixed.low):
            return fixed
        return Interval(float(np.fmin(fixed.low, low)), float(np.fmax(fixed.high, high)), fixed.method + SEARCH, level)

    @cached_property
    def best_interval(self) -> Interval:
        """Every threshold's cells are moved alike, as far as chance allows in each direction, and searched again.

        Where a constraint sets the threshold, that moves the threshold too, which is most of the doubt.
        """
        choice, aim = self._choice, self._choice.aim
        if not choice.where and aim != "function":
            return self.interval(aim, LEVEL)
        by_amounts = len(self._measures) > 1
        if by_amounts and any(limit.metric.name in MONEY for limit in choice.where):
            return Interval(math.nan, math.nan, "envelope", LEVEL)
        # The constraints are judged anew in each direction, so only the luck of the objective is taken off.
        sober = moved(self._sums, -UNDERSTATED * self._optimism(None))
        reached = self._values(self._sums[..., [self._chosen]], ()).item()
        if choice.every_group:
            low, high = self._ends_for_groups(sober)
        else:
            low, high = self._bests(sober, self._limits).min(), self._bests(self._sums, self._limits).max()
        low, high = min(low, reached), max(high, reached)
        if aim == "function":
            return Interval(float(low), float(high), "envelope", LEVEL)
        if aim == "cost" and by_amounts:  # the cells' draws hold each one's mean amount fixed
            money = self.interval(aim, LEVEL)
            low = reached - math.hypot(reached - low, money.high + reached)
            high = reached + math.hypot(high - reached, money.low + reached)
        metric = find_metric(aim)
        low, high = np.clip([low, high] if metric.higher_is_better else [-high, -low], metric.low, metric.high) + 0.0
        return Interval(float(low), float(high), "envelope", LEVEL)

    @cached_property
    def _keys(self) -> Array:
        return keys_around(self._sample.ranking, self._threshold)

    @cached_property
    def _thresholds(self) -> list[Number]:
        return [*self._sample.axis.scores(self._keys).tolist(), self._sample.axis.flag_nothing]

    @cached_property
    def _chosen(self) -> int:
        keys, past = self._sample.axis.place([self._threshold])
        return len(self._keys) if past[0] else int(self._keys.searchsorted(keys[0]))

    @cached_property
    def _sums(self) -> Array:
        """By [measure, cell, threshold]."""
        return np.array([*self._sample.ranking.tally(self._thresholds, self._measures).values()], np.float64)

    @cached_property
    def _squares(self) -> Array:
        return np.array(self._sample.ranking.tally(self._thresholds, (SQUARES,))[SQUARES], np.float64)

    @cached_property
    def _inflation(self) -> Array:
        """For each cell: how many times its class's variance at the chosen threshold exceeds that of lone rows."""
        sweep, factors = self._sweep, np.ones(2)
        if sweep.spread is not None and sweep.spread.products is not None:
            for own, rate in enumerate((METRICS["recall"], METRICS["fpr"])):
                spreads = sweep.spread, sweep.spread._replace(products=None)
                found = [metric_intervals(rate, sweep.mass, each, Population(), LEVEL) for each in spreads]
                in_units, alone = ((ends.high - ends.low).item() for ends in found)
                factors[own] = np.fmax((in_units / alone) ** 2, 1)
        return np.tile(factors, 2)[:, None]

    @cached_property
    def _clumped(self) -> Array:
        """Each class's flagged squares, times its design effect. Optimism needs no allowance for unseen units."""
        spread, factors = self._sweep.spread, np.ones(2)
        if spread is not None and spread.products is not None:
            tp, fp, fn, tn = np.ravel(self._sweep.mass)
            slopes = np.array([[fn, 0, -tp, 0], [0, tn, 0, -fp]])
            with np.errstate(invalid="ignore"):
                factors = (slopes @ spread.products[..., 0] * slopes).sum(axis=1) / (slopes**2 @ spread.squares[:, 0])
        return self._squares[:2] * np.fmin(np.maximum(factors, 1)[:, None], self._inflation[:2])

    @property
    def _limits(self) -> list[Floor]:
        return [(gauge := limit_gauge(self._sample, limit), limit.floor(gauge.scale)) for limit in self._choice.where]

    @cached_property
    def _corrected(self) -> Array:
        """The sums at the chosen threshold, by [measure, cell, 1], with an ample allowance for optimism taken off."""
        is_plain = not (self._choice.guarantee or self._choice.every_group or self._sample.scored)
        optimism = self._optimism(self._limits if is_plain else None)
        # The threshold sits on a row, which counts whole. Where a cell is sparse, half of that row matters.
        mass, squares = self._sums[0, :2, self._chosen], self._clumped[:, self._chosen]
        half_row = np.divide(squares, 2 * mass, out=np.zeros(2), where=mass > 0)
        allowance = UNDERSTATED * optimism
        allowance[0] += optimism[0].clip(-half_row, half_row)
        return moved(self._sums[..., [self._chosen]], -allowance)

    def _ends_for_groups(self, sober: Array) -> tuple[float, float]:
        """The objective's own doubt and that in which thresholds qualify, added as variances.

        One group sets the true limit, so a threshold surely qualifies if each group's interval clears it. But any
        group's bad luck rules a threshold out, so for the thresholds that may qualify the groups share the error rate.
        """
        surely, seemingly, maybe = masks = np.ones((3, len(self._thresholds)), np.bool_)
        for samples, limit in zip(scopes(self._sample, self._choice), self._choice.where, strict=True):
            name, shared = limit.metric.name, min(1 - (1 - LEVEL) / len(samples), HIGHEST_LEVEL)
            for sweep in (Sweep(sample, self._thresholds, limit.cost) for sample in samples):
                surely &= limit.is_met(sweep.interval(name, LEVEL)[:2][not limit.is_floor])
                seemingly &= limit.is_met(sweep.metric(name))
                maybe &= limit.is_met(sweep.interval(name, shared)[:2][limit.is_floor])
        least, best, most = np.fmax.reduce(np.where(masks, self._values(self._sums, ()), np.nan), 1, initial=-np.inf)
        low, high = self._bests(sober, (), seemingly).min(), self._bests(self._sums, (), seemingly).max()
        with np.errstate(invalid="ignore"):  # a likelihood ratio can be infinite
            ends = best - np.hypot(best - least, best - low), best + np.hypot(most - best, high - best)
        return np.fmin(ends[0], min(least, low)), np.fmax(ends[1], most)

    def _bests(self, sums: Array, limits: Sequence[Floor], among: Array | slice = slice(None)) -> Array:
        """In each direction, the objective's gauge at the best threshold, or -inf if none qualifies."""
        mass, seen = sums[0], self._sums[0]
        spread = self._sample.spread(Counts(*seen), Counts(*self._squares), None, self._thresholds)
        unseen, points = spread.unseen * self._inflation, normal_points(DIRECTIONS)
        weight = np.divide(self._squares * self._inflation, seen, out=unseen.copy(), where=seen > 0)
        points = points * (z_score(LEVEL) / np.linalg.norm(points, axis=0))
        cells = cell_draws(mass + unseen / 2, mass * weight + unseen * unseen / 2, points)
        cells[:2, -1] = 0  # flagging nothing
        totals = mass[:2, :1, None]  # a prevalence fixes their ratio, and a count needs their sum
        drawn = cells[:2] + cells[2:]
        cells *= np.tile(totals / drawn, (2, 1, 1)) if self._sample.population.prevalence else totals.sum() / sum(drawn)
        amounts = np.divide(sums[1:], mass, out=np.zeros_like(sums[1:]), where=mass > 0)[..., None] * cells
        values = self._values(np.concatenate((cells[None], amounts)), limits)
        return np.fmax.reduce(values[among], axis=0, initial=-np.inf)

    def _optimism(self, limits: list[Floor] | None) -> Array:
        """By [measure, class]: how much more a redraw flags at its own best threshold than the sample does there.

        With no `limits`, each redraw chooses among the thresholds that qualify in the sample.
        """
        flagged = self._redrawn
        values = self._values(np.concatenate((flagged, flagged[..., :1] - flagged), axis=1), limits or ())
        if limits is None and (region := allowed_region(self._sample, self._choice)):
            values[:, ~np.append(region.contains(self._keys), region.inside[-1])] = np.nan
        is_best = values == np.fmax.reduce(values, axis=1, keepdims=True)
        if not (feasible := is_best.any(axis=1).nonzero()[0]).size:
            return np.zeros(flagged.shape[:2])
        for merit in (-flagged[0, 1], flagged[0, 0]):
            is_best &= merit == np.where(is_best, merit, -np.inf).max(axis=1, keepdims=True)
        chosen = len(self._keys) - is_best[feasible, ::-1].argmax(axis=1)
        luck = flagged - self._sums[:, :2, None]
        # At a fixed threshold luck averages zero, so taking it off removes only the noise of so few redraws.
        return luck[:, :, feasible, chosen].mean(axis=-1) - luck[..., self._chosen].mean(axis=-1)

    @cached_property
    def _redrawn(self) -> Array:
        """Flagged sums by [measure, class, redraw, threshold]. Each step of the grid is a Poisson number of rows."""
        steps, squares = -np.diff(self._sums[:, :2]), -np.diff(self._clumped)
        is_filled = (steps[0] > 0) & (squares > 0)
        rows = steps[0][is_filled] ** 2 / squares[is_filled]
        factors = np.zeros((REDRAWS, *squares.shape))
        factors[:, is_filled] = np.random.default_rng(0).poisson(rows, (REDRAWS, len(rows))) / rows
        flagged = np.zeros((*steps.shape[:2], REDRAWS, len(self._keys) + 1))
        (steps[:, :, None] * factors.swapaxes(0, 1))[..., ::-1].cumsum(axis=-1, out=flagged[..., -2::-1])
        drawn = flagged[0, ..., :1]  # each class keeps its size
        return flagged * np.divide(self._sums[0, :2, :1, None], drawn, out=np.zeros_like(drawn), where=drawn > 0)

    def _values(self, sums: Array, limits: Sequence[Floor]) -> Array:
        """The objective where the limits are met, and otherwise NaN."""
        tally = self._as_tally(sums)
        values = objective_gauge(self._sample, self._choice.objective)(tally)
        for gauge, floor in limits:
            values[~(gauge(tally) >= floor)] = np.nan
        return values.reshape(sums.shape[2:])

    def _as_tally(self, sums: Array) -> Tally:
        return {measure: Counts(*cells.reshape(4, -1)) for measure, cells in zip(self._measures, sums, strict=True)}


def moved(sums: Array, more: Array) -> Array:
    """Sums by [measure, cell, threshold], with `more` of each measure and class flagged. The mass comes first."""
    totals = sums[:, :2] + sums[:, 2:]
    flagged = sums[:, :2] + more[..., None]
    flagged[0] = flagged[0].clip(0, totals[0])
    return np.concatenate((flagged, totals - flagged), axis=1)
