"""Every window's matrix at one threshold: the tally by a key, where the key is the time.

Labels come late, and those that come first are seldom typical. So a window that lacks some is tallied twice, as if they
will all prove the threshold right and as if they will all prove it wrong, and its intervals span both.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from cutline.data.rows import Origin, Rows
from cutline.data.time.calendars import Calendar, Every
from cutline.engine.axis import Array, Axis, Number
from cutline.engine.blocks import Counts
from cutline.engine.metrics import find_metric
from cutline.inference.groups import KeyedMatrices
from cutline.inference.intervals.keyed_money import KeyedMoney
from cutline.inference.intervals.rates import Intervals, confidence
from cutline.inference.matrices import Matrices
from cutline.inference.sample import Sample
from cutline.inference.sampling.units import FEWEST_UNITS
from cutline.policy.costs import MONEY, Cost
from cutline.policy.population import Population
from cutline.stores.timed import MapRows, Timed

NEARLY_ALL = 0.95
SAMPLED = 2 / 3  # rows that come to less of the volume than this are a sample of it
ONE_SIDE = {"precision": 0, "npv": 1}  # metrics of the flagged rows alone, and of the others alone


class Span(NamedTuple):
    """Some windows as one, or as one in each group."""

    windows: Array
    groups: int


@dataclass(frozen=True)
class _Keying:
    """Makes groups of rows' windows. It goes to wherever the rows are."""

    calendar: Calendar
    keys: Array  # of each window
    axis: Axis
    threshold: Number
    labelled: bool  # whether the data has labels at all
    right: bool | None = None  # whether a missing label will prove the threshold right
    groups: int = 0  # if any, the key 0 is split into this many, and the rest go after them
    factors: Array | None = None  # on the weights of each key's flagged rows, and of its others

    @property
    def names(self) -> tuple[None, ...]:
        return (None,) * (self.groups + 1 if self.groups else int(self.keys.max()) + 1)

    def __call__(self, function: Callable[[Rows], Any], rows: Rows) -> Any:
        assert rows.times is not None
        keys: Any = self.keys[self.calendar.locate(rows.times)]
        if self.groups and rows.groups is not None:
            keys = np.where(keys, self.groups, rows.groups.astype(np.intp))
        rows = replace(rows, groups=keys, group_names=self.names)
        if self.right is not None:
            guesses = self.axis.flags(rows.scores, self.threshold) == self.right
            has_label = self.labelled if rows.has_label is None else rows.has_label
            rows.is_positive = np.where(has_label, rows.is_positive, guesses)
        if self.factors is not None:
            assert rows.weights is not None
            rows.weights = rows.weights * np.where(self.axis.flags(rows.scores, self.threshold), *self.factors[:, keys])
        return function(rows)


class _Keyed:
    def __init__(self, origin: Origin, rows: MapRows, keying: _Keying) -> None:
        self.origin, self.group_names, self._rows, self._keying = origin, keying.names, rows, keying

    def map_rows(self, function: Callable[[Rows], Any]) -> Iterable[Any]:
        return self._rows(partial(self._keying, function))


def _sides(cells: Counts) -> Array:
    return np.array([cells.tp + cells.fp, cells.fn + cells.tn])


class WindowMatrices(Matrices):
    """A matrix for each window or, given a `pool`, for that and then for the rest. Its cells hold the labelled rows."""

    def __init__(
        self,
        sample: Sample,
        timed: Timed,
        threshold: Number,
        cost: Cost | None,
        calendar: Calendar,
        pool: Span | None = None,
    ) -> None:
        self.calendar, self._sample, self._timed, self._cost = calendar, sample, timed, cost
        self._alike = partial(WindowMatrices, sample, timed, threshold, cost)
        self._moneys: dict[str, KeyedMoney] = {}
        origin, self._pool = sample.store.origin, pool
        keys, groups = (np.arange(len(calendar)), 0) if pool is None else ((~pool.windows).astype(np.intp), pool.groups)
        self._keying = _Keying(calendar, keys, sample.axis, threshold, origin.labelled, groups=groups)
        everyone = timed.everyone if origin.labelled else timed.labelled
        if everyone is None:
            self._best = self._worst = self._labelled = self._tally(sample, timed.labelled)
        else:
            plain = Sample(sample.store.scored, Population()) if sample.store.scored else sample
            self._best, self._worst = (self._tally(plain, everyone, right=right) for right in (True, False))
        self.design, self.rows = self._best.design, _sides(self._best.sample)
        self.labels = _sides(self._known(self.design.row_measure))

        # Where the labelled rows stand for the rest.
        self._typical = self._as_usual() & (self.labels < self.rows).any(axis=0)
        if self._typical.any():
            self._labelled = self._tally(sample, timed.labelled)
            if sample.store.scored:  # the strata's weights are for all windows together
                factors = _sides(self._best.mass) / np.fmax(_sides(self._labelled.mass), 1e-300)
                self._keying = replace(self._keying, factors=factors)
                self._labelled = self._tally(sample, timed.labelled)
        else:
            self._labelled = self._best
        self._is_known = self._typical | (self.labels >= NEARLY_ALL * self.rows)
        self.is_late: Array = ~(self._is_known[0] & self._is_known[1])

        self.population = Population(negative_scale=sample.population.negative_scale)
        tp, fp, fn, tn = (cell[~self.is_late].sum() for cell in self.mass)
        if self.is_late.any() and tp + fn and fp + tn:  # the labels that came first would skew the scale
            self.population.negative_scale = float(sample.population.fitted(tp + fn, fp + tn).negative_scale)
        self._raw = copy(self._best)
        self._raw.population = Population()
        self._best.population = self._worst.population = self._labelled.population = self.population

    def _tally(self, sample: Sample, rows: MapRows, **changes: Any) -> KeyedMatrices:
        keyed = _Keyed(sample.store.origin, rows, replace(self._keying, **changes))
        return KeyedMatrices(sample, keyed, self._keying.threshold)

    def _known(self, measure: str) -> Counts:
        best, worst = self._best.summed(measure), self._worst.summed(measure)
        return Counts(worst.tp, best.fp, best.fn, worst.tn)

    def _as_usual(self) -> Array:
        """Where, given the user's word that labels stand for all rows, they are as common as in the oldest windows."""
        origin, rows, labels = self._sample.store.origin, self.rows, self.labels
        schema, with_labels = origin.schema, np.flatnonzero(labels.any(axis=0))
        if origin.blind or not len(with_labels) or not (schema.drop_missing or schema.partly_labelled):
            return np.zeros(rows.shape[1], np.bool_)
        oldest = with_labels[: len(with_labels) // 3 + 1]
        some, of = (each[:, oldest].sum(axis=1, keepdims=True) for each in (labels, rows))
        if not schema.partly_labelled:  # then flagged rows must have labels no more often than others
            some, of = some.sum(), of.sum()
        usual = some / np.maximum(of, 1)
        doubt = np.sqrt(rows * usual * (1 - usual) * (1 + rows / np.maximum(of, 1)))
        gap = rows * usual - labels
        is_usual = (gap if schema.partly_labelled else abs(gap)) <= 3 * doubt + 0.01 * rows * usual
        return (is_usual & ((labels > 0) | (rows == 0))).all(axis=0)

    def __len__(self) -> int:
        return len(self.is_late)

    @property
    def labels_are_typical(self) -> bool:
        """Whether the labelled rows stand for all, in every window."""
        return bool(self._is_settled.all())

    @property
    def _is_settled(self) -> Array:
        return self._typical | (self.labels == self.rows).all(axis=0)

    @property
    def cases(self) -> Array:
        """Those that each window's counts are out of."""
        return np.where(self._typical, sum(self._labelled.counts), sum(self._best.counts))

    def pooled(self, groups: int = 0, needs_labels: bool = True) -> WindowMatrices:
        """The windows whose labels are in, as one. If there are none, or no labels are needed, all windows."""
        pool = ~self.is_late & self.rows.any(axis=0)
        if self._typical.any():
            pool &= self._is_settled
        chosen = Span(pool | (not (needs_labels and pool.any())), groups)
        return self._alike(self.calendar, chosen)

    def summed(self, measure: str) -> Counts:
        return Counts(*np.where(self._typical, self._labelled.summed(measure), self._known(measure)))

    @property
    def sample(self) -> Counts:
        return self._known(self.design.row_measure)

    @property
    def provable(self) -> Array:
        """Which windows rest on enough units."""
        spread = self._labelled.spread
        enough = True if spread is None or spread.units is None else spread.units >= FEWEST_UNITS
        return np.full(len(self), not self.design.obstacle_to_proof) & enough

    @property
    def can_prove(self) -> bool:
        return bool(self.provable.all())

    def knows(self, name: str) -> Array:
        """Where the labels that a metric needs are in."""
        if (name := find_metric(name).name) in ("flag_rate", "alerts_per_day"):
            return np.ones(len(self), np.bool_)
        if name in MONEY:  # any one row may carry the sum
            return self._is_settled
        return self._is_known[ONE_SIDE[name]] if name in ONE_SIDE else ~self.is_late

    def metric(self, name: str) -> Array:
        if find_metric(name).per_day:
            return self._a_day(lambda matrices: matrices.alerts)
        money = self._money(name)
        values = np.where(self.knows(name), money.values if money else super().metric(name), np.nan)
        return np.where(self._counts_all, self._raw.metric(name), values) if _is_flag_rate(name) else values

    def interval(self, name: str, level: float = 0.95, method: str | None = None, *_: Any, **__: Any) -> Intervals:
        low, high, method = self._ends(name, (1 - confidence(level)) / 2, lambda m: m.interval(name, level, method))
        unknown = np.isnan(self.metric(name))
        return Intervals(np.where(unknown, np.nan, low), np.where(unknown, np.nan, high), method)

    def bounds(self, name: str, alpha: float) -> Intervals:
        return self._ends(name, alpha, lambda matrices: matrices.bounds(name, alpha))

    def _ends(self, name: str, tail: float, of: Callable[[Matrices], Intervals]) -> Intervals:
        if find_metric(name).per_day:
            low, high = self._a_day(lambda matrices: matrices.alert_bounds(tail))
            return Intervals(low, high, "gamma")
        if money := self._money(name):
            low, high, method = money.bounds(tail)
            low, high = np.where(self._is_settled, (low, high), np.nan)
            return Intervals(low, high, method)
        low, high, method = of(self._best)
        if self._worst is not self._best:
            worst = of(self._worst)
            low, high = np.minimum(low, worst.low), np.maximum(high, worst.high)
        others = [(self._typical, self._labelled), *[(self._counts_all, self._raw)] * _is_flag_rate(name)]
        for where, matrices in others:
            if where.any() and (matrices is not self._best):
                low, high = np.where(where, of(matrices)[:2], (low, high))
        return Intervals(low, high, method)

    def _money(self, name: str) -> KeyedMoney | None:
        if self._cost and (name := find_metric(name).name) in MONEY and name not in self._moneys:
            sample, keying = self._sample, self._keying
            population = replace(self.population, volume=sample.population.volume)
            rows = _Keyed(sample.store.origin, self._timed.labelled, keying)
            self._moneys[name] = KeyedMoney(rows, sample.axis, keying.threshold, self._cost, name, population)
        return self._moneys.get(name)

    @property
    def _counts_all(self) -> Array:
        """Where flags are counted on all rows. Rows with no label cannot have been down-sampled by their class."""
        return self.is_late | (not self.population.rescales)

    @cached_property
    def _cases(self) -> tuple[Array, Array]:
        """Each window's cases, and how many of them one of its labelled cases stands for."""
        mass = sum(self._raw.mass)
        stands_for = mass / np.fmax(sum(self.mass), 1e-300)
        return np.where(self._counts_all, mass, sum(self.counts) * stands_for), stands_for

    @property
    def cases_a_day(self) -> float:
        """In the data, with any weights and prevalence, on the days that have rows."""
        return float(self._cases[0].sum()) / len(self.calendar.period.days)

    @property
    def scale(self) -> float:
        """How many of production's cases one of the data's stands for."""
        volume = self._sample.population.volume
        return volume / self.cases_a_day if volume is not None and self.cases_a_day < SAMPLED * volume else 1.0

    @property
    def counts_alerts(self) -> bool:
        """Whether alerts are counts of rows, and not estimates."""
        return self.scale == 1 and not (self.design.weighted or self.population.rescales)

    @property
    def alerts(self) -> Array:
        rescaled = _sides(self.counts)[0] * self._cases[1]
        return np.where(self._counts_all, _sides(self._raw.mass)[0], rescaled) * self.scale

    def alert_bounds(self, tail: float) -> Array:
        """For the alerts to expect in such a window. The number of cases varies too, so they are Poisson's in kind."""
        variance, unseen = _scatter(self._raw)
        if self.population.rescales:
            own, stands_for = _scatter(self._labelled), np.where(self._typical, self._cases[1], 1)
            if self.scale == 1:  # then the number of cases follows from that of the positives, which is only a sample's
                tp, fp, fn, tn = (max(cell[~self.is_late].sum(), 1) for cell in self.sample)
                own[0] += self._labelled.fp**2 * (1 / (tp + fn) + 1 / (fp + tn))
            variance, unseen = np.where(self._counts_all, (variance, unseen), own * [stands_for**2, stands_for])
        mean, z = self.alerts / self.scale, -NormalDist().inv_cdf(tail)
        low, high = _gamma_quantile(mean, variance, -z), _gamma_quantile(mean + unseen, variance + unseen**2, z)
        return np.array([np.fmin(low, mean), np.fmax(high, mean)]) * self.scale

    @cached_property
    def days(self) -> WindowMatrices:
        if self.calendar.every == (day := Every(1, "day")):
            return self
        return self._alike(Calendar.cut(self.calendar.period, day))

    def _a_day(self, of: Callable[[WindowMatrices], Array]) -> Array:
        """Over the days that have rows. A window within a day has that day's figure, as a busy hour breaks nothing."""
        calendar, days = self.calendar, self.calendar.days_with_rows
        if self._pool:  # alerts need no labels, so theirs is the pool of all windows
            return of(self) / len(calendar.period.days)
        if calendar.every.is_within_a_day:
            return self.days._a_day(of)[..., self.days.calendar.locate(calendar.edges[:-1])]
        return of(self) / np.where(days > 0, days, np.nan)


def _is_flag_rate(name: str) -> bool:
    return find_metric(name).name == "flag_rate"


def _scatter(matrices: Matrices) -> Array:
    """The variance of the flagged mass, and the weight of a flagged row or clump that the sample happened to miss."""
    scale, spread, mass = np.array([[1], [matrices.population.negative_scale]]), matrices.spread, matrices.mass[:2]
    variance = (scale**2 * (mass if spread is None else spread.squares[:2])).sum(axis=0)
    unseen = (scale * (np.ones_like(mass) if spread is None else spread.unseen[:2])).max(axis=0)
    if spread is not None and spread.products is not None:
        variance = np.fmax(variance, np.einsum("i,ijm,j->m", scale[:, 0], spread.products[:2, :2], scale[:, 0]))
        unseen = np.fmax(unseen, variance / np.fmax((scale * mass).sum(axis=0), 1e-300))
    return np.array([variance, unseen])


def _gamma_quantile(mean: Array, variance: Array, z: float) -> Array:
    spread = np.sqrt(variance) / np.fmax(mean, 1e-300) / 3
    return mean * np.maximum(1 - np.minimum(spread, 1) ** 2 + z * spread, 0) ** 3
