"""The public face of one model's scores on one set of labelled rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from cutline.api.point import OperatingPoint, footnotes, tracked
from cutline.api.rules import Band, Each
from cutline.arguments import number, random_seed, whole_number
from cutline.data.rows import Origin
from cutline.errors import InputError, Notice
from cutline.inference.intervals.areas import area_name
from cutline.inference.intervals.rates import Interval, confidence
from cutline.inference.intervals.roc_band import roc_band
from cutline.inference.resampling.draws import MOST_RESAMPLES, bootstrap_area
from cutline.policy.choice import Choice, Objective
from cutline.policy.costs import Cost
from cutline.results import calibration, table
from cutline.results.model import Model
from cutline.results.point import choose, matched
from cutline.results.rules import band as bands
from cutline.results.rules.band import Terms
from cutline.results.rules.each import for_each_group
from cutline.threads import refuse_fork

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_plain_choice = lru_cache(partial(Choice, None))  # a training loop asks for the same one again and again


class Evaluation:
    """Scores sorted once, from which every threshold's counts follow exactly. `cutline.evaluate` makes one."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.origin: Origin = model.origin

    def __repr__(self) -> str:
        facts = f"{self.rows:,} rows, {self.positives:,} positive ({self.origin.positive!r})"
        return f"Evaluation({facts}, AUC {self.auc:.4f}, AP {self.average_precision:.4f}){footnotes(self._model, [])}"

    def _repr_html_(self) -> str:
        from cutline.present.layouts.html import as_html
        from cutline.present.sections.decision import about_model

        return as_html(about_model(self.to_dict()))

    @property
    def rows(self) -> int:
        """The number of observations: with `counts`, their sum."""
        return self._model.rows

    @property
    def positives(self) -> int:
        return self._model.positives

    @property
    def negatives(self) -> int:
        return self._model.negatives

    @property
    def base_rate(self) -> float:
        """The share of positives that every figure assumes: `prevalence` if given, else the sample's."""
        return self._model.base_rate

    @property
    def warnings(self) -> list[Notice]:
        """Likely mistakes in the data or the options."""
        return self._model.warnings

    @property
    def fingerprint(self) -> str:
        """A hash of the labels, scores, weights and counts, whatever their order or file format."""
        return self._model.fingerprint

    @cached_property
    def groups(self) -> Mapping[Any, Evaluation]:
        """With `by`: an Evaluation for each group."""
        return _Groups(self._model)

    @property
    def auc(self) -> float:
        """The chance that a random positive outranks a random negative, a tie counting as one half."""
        return self._model.auc

    @property
    def average_precision(self) -> float:
        """Precision summed over the steps in recall, with no interpolation."""
        return self._model.areas.average_precision

    @property
    def ks(self) -> float:
        """The Kolmogorov-Smirnov statistic: the widest gap between the two classes' distributions."""
        return table.kolmogorov_smirnov(self._model)

    @property
    def eer(self) -> float:
        """The equal error rate: the larger of FPR and FNR, at the threshold where that is lowest."""
        return table.equal_error_rate(self._model)

    @property
    def brier(self) -> float:
        """The mean squared gap between score and label."""
        return calibration.losses(self._model, "The Brier score")[0]

    @property
    def log_loss(self) -> float:
        """Scores are not clipped, so a wrong score of exactly 0 or 1 makes this infinite."""
        return calibration.losses(self._model, "Log loss")[1]

    def partial_auc(self, max_fpr: float = 0.1) -> float:
        """The area under the ROC curve up to `max_fpr`, standardised so that chance is 0.5 (McClish)."""
        return table.partial_auc(self._model, max_fpr)

    def roc_band(self, fpr: Sequence[float] | None = None, level: float = 0.95) -> pl.DataFrame:
        """The `low` and `high` ends of recall's interval at these false positive rates, or at each whole percent."""
        rates = (
            np.arange(101) / 100 if fpr is None else np.array([number("fpr", rate) for rate in np.ravel(fpr)], float)
        )
        if not ((rates >= 0) & (rates <= 1)).all():
            raise InputError("bad_option", "`fpr` holds false positive rates, which lie from 0 to 1.")
        self._model.require_labels("A band")
        low, high = roc_band(self._model.outline(), rates, confidence(level))
        return _polars().DataFrame({"fpr": rates, "low": low, "high": high})

    def calibration(self, bins: int = 10) -> calibration.Calibration:
        """The reliability diagram over bins of equal width, with ECE and the calibration slope and intercept."""
        return calibration.calibrate(self._model, bins)

    def decision_curve(self) -> pl.DataFrame:
        """Net benefit at risk thresholds from 1% to 99%, beside that of flagging all and flagging none."""
        calibration.require_probability(self._model, "A decision curve")
        return _polars().DataFrame(table.decision_curve(self._model))

    def gains(self, steps: int = 10) -> pl.DataFrame:
        """The gain (recall) and lift of flagging the top tenth, the top two tenths, and so on."""
        return _polars().DataFrame(table.gains(self._model, whole_number("steps", steps, 1, 1000)))

    def table(self) -> pl.DataFrame:
        """A row for flagging nothing and one for each distinct score, with a column for each count and metric."""
        return _polars().concat(table.table_parts(self._model), rechunk=False)

    def interval(self, name: str = "auc", level: float = 0.95, method: str | None = None) -> Interval:
        """The confidence interval of "auc" or "average_precision". With method="delong", AUC's equals pROC's."""
        return self._model.interval(name, level, method)

    def bootstrap(self, name: str = "auc", resamples: int = 1000, *, level: float = 0.95, seed: int = 0) -> Interval:
        """The percentile interval of "auc" or "average_precision", redrawing each class, or whole units."""
        name, resamples = area_name(name), whole_number("resamples", resamples, 2, MOST_RESAMPLES)
        if self.positives and self.negatives and not self.origin.blind:
            found = bootstrap_area(self._model, name, resamples, confidence(level), random_seed(seed))
            if found.high - found.low > 1e-12:
                return found
        return self.interval(name, level)  # every resample agrees, which is no proof of certainty

    def at(
        self,
        threshold: float,
        *,
        where: str | Sequence[str] | None = None,
        cost: Cost | None = None,
        every_group: bool = False,
    ) -> OperatingPoint:
        """Flag scores at or above `threshold`. Any constraints in `where` are judged, and kept for `check`.

        >>> import cutline
        >>> p = cutline.evaluate([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).at(0.4)
        >>> p.tp, p.fp, p.fn, p.tn
        (1, 1, 1, 1)
        """
        return OperatingPoint(
            choose(self._model, Choice(number("threshold", threshold), cost, where, None, every_group))
        )

    def best(
        self,
        objective: Objective = "f1",
        *,
        where: str | Sequence[str] | None = None,
        guarantee: float | None = None,
        every_group: bool = False,
        cost: Cost | None = None,
    ) -> OperatingPoint:
        """The best of all distinct scores, and of flagging nothing. Ties go to the fewest FP, then the most TP.

        `objective` is a metric's name, a `Cost`, or a function of (tp, fp, fn, tn) to maximise. With `guarantee`, the
        constraints in `where` hold in the population with that confidence. Raises `Infeasible` if none qualifies.
        `cost` prices the outcomes when the objective is not a `Cost`, so that `where` can limit money.

        >>> import cutline
        >>> ev = cutline.evaluate([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> ev.best("f1").threshold, ev.best("recall", where="precision >= 0.9").threshold
        (0.35, 0.8)
        """
        is_plain = type(objective) is str and (where, guarantee, every_group, cost) == (None, None, False, None)
        choice = _plain_choice(objective) if is_plain else Choice(None, objective, where, guarantee, every_group, cost)
        return OperatingPoint(choose(self._model, choice))

    def best_each(
        self,
        objective: Objective = "f1",
        *,
        where: str | Sequence[str] | None = None,
        guarantee: float | None = None,
        fallback: float | str | None = None,
    ) -> Each:
        """With `by`: the best threshold for each group. A `guarantee` holds for all of them at once.

        A group that has none, or is never seen, takes the `fallback`: a number, or "shared" for the best of all rows.
        """
        return Each(for_each_group(self._model, Choice(None, objective, where, guarantee), fallback))

    def band(self, *, flag: Terms, clear: Terms, guarantee: float | None = None) -> Band:
        """The narrowest zone of review that lets the flagged cases meet `flag`, and the cleared ones `clear`.

        Each takes constraints, or a threshold. A `guarantee` covers both sides together.

        >>> import cutline
        >>> ev = cutline.evaluate([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> ev.band(flag="precision >= 0.9", clear="npv >= 0.9").review_rate
        0.5
        """
        return Band(bands.Band(self._model, bands.BandChoice.of(flag, clear, guarantee)))

    def match(self, old: OperatingPoint, on: str = "flag_rate") -> OperatingPoint:
        """This model's threshold that comes closest to another's "flag_rate", "fpr" or "recall"."""
        if not isinstance(old, OperatingPoint):
            raise InputError("bad_option", "match() takes the old model's operating point, such as old.at(0.5).")
        return OperatingPoint(matched(self._model, old._point, on))

    def to_dict(self) -> dict[str, Any]:
        return self._model.to_dict()

    def to_metrics(self, prefix: str = "") -> dict[str, float]:
        """The sizes, and the areas with their intervals, as `mlflow.log_metrics` takes them."""
        return tracked(self._model, {}, prefix)

    def explore(self) -> Any:
        """The live page: a widget in a notebook, and otherwise the browser."""
        from cutline.hosts.widget import explore

        return explore(self._model, OperatingPoint)

    def plot(
        self, chart: str | None = None, *, ax: Axes | None = None, at: OperatingPoint | None = None, band: bool = False
    ) -> Figure:
        """A Matplotlib figure: an overview, or one `chart`. `at` is a point to mark, and `band` shades `roc_band`."""
        from cutline.present.layouts.figures import plot

        return plot(self._model, chart, ax, at._point if at else None, band)


def _polars() -> Any:
    refuse_fork()
    import polars

    return polars


class _Groups(Mapping[Any, Evaluation]):
    """Each group is sorted when it is first asked for."""

    def __init__(self, whole: Model) -> None:
        self._whole = whole
        self._made: dict[Any, Evaluation] = {}

    def __getitem__(self, name: Any) -> Evaluation:
        if name not in self._made:
            try:
                self._made[name] = Evaluation(self._whole.of_group(name))
            except InputError as error:
                if error.code not in ("unknown_group", "groups_needed"):
                    raise
                raise KeyError(error.message) from None
        return self._made[name]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._whole.store.group_names)

    def __len__(self) -> int:
        return len(self._whole.store.group_names)

    def __repr__(self) -> str:
        return f"Groups({', '.join(map(repr, self))})" if self else "Groups(none, as `by` was not given)"
