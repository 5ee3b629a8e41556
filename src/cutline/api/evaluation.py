"""One model's scores on one set of labelled rows."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from cutline.engine.areas import Areas, areas, partial_area
from cutline.engine.axis import Number
from cutline.engine.blocks import OBSERVATIONS
from cutline.engine.metrics import METRICS, find_metric
from cutline.engine.outline import outline_keys
from cutline.engine.regions import Region
from cutline.engine.search import maximise
from cutline.errors import InputError
from cutline.inference import area_intervals
from cutline.inference.infeasible import explain
from cutline.inference.intervals import Interval, confidence
from cutline.inference.resampling import MOST_RESAMPLES, bootstrap_area
from cutline.inference.sample import Sample
from cutline.inference.sweep import Sweep
from cutline.policy.choice import Choice, Objective, allowed_region, nearest, optimum
from cutline.policy.costs import Cost, carrying
from cutline.policy.ranges import Range, ranges
from cutline.result import number, random_seed, whole_number
from cutline.results import calibration, cautions
from cutline.results.fingerprint import fingerprint
from cutline.results.point import OperatingPoint
from cutline.results.table import decision_curve, gains, table_parts

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Evaluation:
    """Scores sorted once, from which every threshold's counts follow exactly. `cutline.evaluate` makes one."""

    def __init__(self, sample: Sample, options: Mapping[str, Any]) -> None:
        self.sample = sample
        self.origin = sample.store.origin
        self.options = options  # the keywords of `evaluate` that were given and that name no column
        self._last_priced: tuple[Any, Sample] | None = None

    def __repr__(self) -> str:
        facts = f"{self.rows:,} rows, {self.positives:,} positive ({self.origin.positive!r})"
        facts += f", AUC {self.auc:.4f}, AP {self.average_precision:.4f}"
        return "\n".join([f"Evaluation({facts})", *cautions.footnotes(self)])

    def _repr_html_(self) -> str:
        from cutline.present.html import evaluation_html

        return evaluation_html(self)

    @property
    def rows(self) -> int:
        """The number of observations: with `counts`, their sum."""
        return self.positives + self.negatives

    @property
    def positives(self) -> int:
        return self.sample.ranking.totals(OBSERVATIONS)[0]

    @property
    def negatives(self) -> int:
        return self.sample.ranking.totals(OBSERVATIONS)[1]

    @property
    def base_rate(self) -> float:
        """The share of positives that every figure assumes: `prevalence` if given, else the sample's."""
        return self.prevalence or self.sample.class_masses[0] / sum(self.sample.class_masses)

    @property
    def prevalence(self) -> float | None:
        return self.sample.population.prevalence

    @property
    def volume(self) -> float | None:
        return self.sample.population.volume

    @property
    def lower_is_positive(self) -> bool:
        return self.sample.ranking.axis.lower_is_positive

    @property
    def score_type(self) -> str:
        return self.sample.ranking.axis.score_type.name

    @property
    def score_range(self) -> tuple[Number, Number]:
        ranking = self.sample.ranking
        ends = [ranking.axis.score(key) for key in (ranking.extents[0, 0], ranking.extents[1, -1])]
        return min(ends), max(ends)

    @property
    def is_probability(self) -> bool:
        """Whether the scores could be probabilities of the positive class."""
        return calibration.not_a_probability(self.sample) is None

    @cached_property
    def warnings(self) -> list[str]:
        """Likely mistakes in the data or the options."""
        return cautions.about_data(self)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the labels, scores, weights and counts, whatever their order or file format."""
        return fingerprint(self.sample.store)

    @cached_property
    def groups(self) -> Mapping[Any, Evaluation]:
        """With `by`: an Evaluation for each group."""
        return _Groups(self)

    @property
    def auc(self) -> float:
        """The chance that a random positive outranks a random negative, a tie counting as one half."""
        return self._areas.auc

    @property
    def average_precision(self) -> float:
        """Precision summed over the steps in recall, with no interpolation."""
        return self._areas.average_precision

    @cached_property
    def ks(self) -> float:
        """The Kolmogorov-Smirnov statistic: the widest gap between the two classes' distributions."""
        gaps = [maximise(self.sample.ranking, self.sample.gauge(METRICS["youden"], up)) for up in (True, False)]
        return max(gap.value + 0.0 if gap else math.nan for gap in gaps)

    def partial_auc(self, max_fpr: float = 0.1) -> float:
        """The area under the ROC curve up to `max_fpr`, standardised so that chance is 0.5 (McClish)."""
        if not 0 < (limit := number("max_fpr", max_fpr)) <= 1:
            raise InputError("bad_option", f"`max_fpr` must be above 0 and at most 1, as in 0.1, but is {max_fpr}.")
        if not (self.positives and self.negatives):
            return math.nan
        chance = limit * limit / 2
        return (1 + (partial_area(self.sample.ranking, limit) - chance) / (limit - chance)) / 2

    @property
    def brier(self) -> float:
        """The mean squared gap between score and label."""
        calibration.require_probability(self.sample, "The Brier score")
        return self._losses[0]

    @property
    def log_loss(self) -> float:
        """Scores are not clipped, so a wrong score of exactly 0 or 1 makes this infinite."""
        calibration.require_probability(self.sample, "Log loss")
        return self._losses[1]

    def calibration(self, bins: int = 10) -> calibration.Calibration:
        """The reliability diagram over bins of equal width, with ECE and the calibration slope and intercept."""
        calibration.require_probability(self.sample, "Calibration")
        return calibration.calibrate(self.sample, bins)

    def decision_curve(self) -> pl.DataFrame:
        """Net benefit at risk thresholds from 1% to 99%, beside that of flagging all and flagging none."""
        calibration.require_probability(self.sample, "A decision curve")
        return decision_curve(self.sample)

    def gains(self, steps: int = 10) -> pl.DataFrame:
        """The gain (recall) and lift of flagging the top tenth, the top two tenths, and so on."""
        return gains(self.sample, whole_number("steps", steps, 1, 1000))

    def table(self) -> pl.DataFrame:
        """A row for flagging nothing and one for each distinct score, with a column for each count and metric."""
        import polars as pl

        return pl.concat(table_parts(self.sample), rechunk=False)

    def interval(self, name: str = "auc", level: float = 0.95, method: str | None = None) -> Interval:
        """The confidence interval of "auc" or "average_precision". With method="delong", AUC's equals pROC's."""
        level = confidence(level)
        if area_intervals.area_name(name) == "auc":
            return area_intervals.auc_interval(self.sample, self.auc, self.auc_variance, level, method)
        return area_intervals.average_precision_interval(self.sample, self.average_precision, level, method)

    def bootstrap(self, name: str = "auc", resamples: int = 1000, *, level: float = 0.95, seed: int = 0) -> Interval:
        """The stratified percentile interval of "auc" or "average_precision"."""
        name, resamples = area_intervals.area_name(name), whole_number("resamples", resamples, 2, MOST_RESAMPLES)
        if self.positives and self.negatives:
            found = bootstrap_area(self.sample, name, resamples, confidence(level), random_seed(seed))
            if found.high - found.low > 1e-12:
                return found
        return self.interval(name, level)  # every resample agrees, which is no proof of certainty

    def at(self, threshold: float, *, where: str | Sequence[str] | None = None) -> OperatingPoint:
        """Flag scores at or above `threshold`. Any constraints in `where` are judged, and kept for `check`.

        >>> import cutline
        >>> p = cutline.evaluate([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).at(0.4)
        >>> p.tp, p.fp, p.fn, p.tn
        (1, 1, 1, 1)
        """
        return self.choose(Choice(number("threshold", threshold), where=where))

    def best(
        self,
        objective: Objective = "f1",
        *,
        where: str | Sequence[str] | None = None,
        guarantee: float | None = None,
        every_group: bool = False,
    ) -> OperatingPoint:
        """The best of all distinct scores, and of flagging nothing. Ties go to the fewest FP, then the most TP.

        `objective` is a metric's name, a `Cost`, or a function of (tp, fp, fn, tn) to maximise. With `guarantee`, the
        constraints in `where` hold in the population with that confidence. Raises `Infeasible` if none qualifies.

        >>> import cutline
        >>> ev = cutline.evaluate([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> ev.best("f1").threshold, ev.best("recall", where="precision >= 0.9").threshold
        (0.35, 0.8)
        """
        return self.choose(Choice(None, objective, where, guarantee, every_group))

    def choose(self, choice: Choice) -> OperatingPoint:
        """`at` or `best`, with the arguments held in a `Choice`."""
        if choice.threshold is not None:
            return OperatingPoint(self, choice.threshold, choice, {})
        if (found := optimum(self.priced(choice.cost), choice)) is None:
            raise explain(self.sample, choice)
        name = choice.objective
        known = {name: found.value} if isinstance(name, str) and find_metric(name).higher_is_better else {}
        return OperatingPoint(self, self.sample.ranking.axis.score(found.key), choice, known)

    def match(self, old: OperatingPoint, on: str = "flag_rate") -> OperatingPoint:
        """This model's threshold that comes closest to another's "flag_rate", "fpr" or "recall"."""
        if not isinstance(old, OperatingPoint):
            raise InputError(
                "bad_option", "match() takes the old model's operating point, such as old_evaluation.at(0.5)."
            )
        if math.isnan(value := old.metric(on)):
            raise InputError("undefined_metric", f"Cannot match {on}, as it is undefined at the old operating point.")
        return self.at(nearest(self.sample, on, value))

    def qualifying(self, choice: Choice) -> list[Range]:
        """The ranges of thresholds that meet the choice's constraints, in rising order."""
        everything = Region(np.empty(0), np.ones(1, np.bool_))
        return ranges(self.sample.ranking.axis, allowed_region(self.sample, choice) or everything)

    def sweep(self, thresholds: Any) -> Sweep:
        """The exact matrices at many thresholds at once."""
        plain = thresholds.tolist() if isinstance(thresholds, np.ndarray) else thresholds
        return Sweep(self.sample, [number("thresholds", threshold) for threshold in plain], self.priced)

    def outline(self, points: int = 2000) -> Sweep:
        """A sweep to draw from: at most `points` observed scores, most lenient first, then flagging nothing."""
        axis = self.sample.ranking.axis
        scores = axis.scores(outline_keys(self.sample.ranking, max(points, 20))).tolist()
        return Sweep(self.sample, [*scores, axis.flag_nothing], self.priced)

    def to_dict(self, intervals: bool = True) -> dict[str, Any]:
        origin = self.origin
        return {
            **{name: getattr(self, name) for name in ("rows", "positives", "negatives")},
            **{name: getattr(origin, name) for name in ("positive", "negative", "source")},
            "columns": {name: origin.schema.name_of(name) for name in ("label", "score", "weights", "counts", "by")},
            "weighted": self.sample.store.weighted,
            "left_out": {"missing": origin.dropped_missing, "other_labels": origin.dropped_other_labels},
            **{name: getattr(self, name) for name in ("score_type", "lower_is_positive", "base_rate", "prevalence")},
            **{name: getattr(self, name) for name in ("volume", "auc", "average_precision")},
            "intervals": {name: self.interval(name).to_dict() for name in Areas._fields if intervals},
            "warnings": list(self.warnings),
        }

    def explore(self) -> Any:
        """The live page: a widget in a notebook, and otherwise the browser."""
        from cutline.hosts.widget import explore

        return explore(self)

    def plot(self, chart: str | None = None, *, ax: Axes | None = None, at: OperatingPoint | None = None) -> Figure:
        """A Matplotlib figure: an overview, or one `chart` such as "roc" or "pr". `at` is a point to mark."""
        from cutline.present.figures import plot

        return plot(self, chart, ax, at)

    def priced(self, cost: Cost | None) -> Sample:
        """The sample, able to sum a cost's columns. That takes a sort, so the latest is kept."""
        if cost is None or not cost.measures:
            return self.sample
        last = self._last_priced
        if last is None or not cost.columns.keys() <= last[0]:
            last = self._last_priced = set(cost.columns), carrying(self.sample, cost)
        return last[1]

    @cached_property
    def auc_variance(self) -> float:
        """DeLong's estimate."""
        return area_intervals.delong_variance(self.sample, self.auc)

    @cached_property
    def _areas(self) -> Areas:
        return areas(self.sample.ranking, self.sample.population.negative_scale)

    @cached_property
    def _losses(self) -> tuple[float, float]:
        return calibration.losses(self.sample)


class _Groups(Mapping[Any, Evaluation]):
    """Each group is sorted when it is first asked for."""

    def __init__(self, whole: Evaluation) -> None:
        self._whole = whole
        self._positions = {name: index for index, name in enumerate(whole.sample.store.group_names)}
        self._made: dict[Any, Evaluation] = {}

    def __getitem__(self, name: Any) -> Evaluation:
        if name not in self._positions:
            raise KeyError(f"There is no group {name!r:.60}. {self!r:.300}")
        if name not in self._made:
            self._made[name] = Evaluation(self._whole.sample.group(self._positions[name]), self._whole.options)
        return self._made[name]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)

    def __repr__(self) -> str:
        return f"Groups({', '.join(map(repr, self))})" if self else "Groups(none, as `by` was not given)"
