"""The public face of one threshold."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Protocol

from cutline.api.windows import Windows
from cutline.data.schema import Column
from cutline.engine.blocks import Counts
from cutline.engine.metrics import find_metric
from cutline.errors import InputError, Notice
from cutline.inference.choosing.verdicts import Verdict
from cutline.inference.groups import GroupMatrices
from cutline.inference.intervals.rates import Interval
from cutline.inference.resampling.validation import RESAMPLES, Validation
from cutline.output import PathLike
from cutline.policy.decision import Decision
from cutline.policy.ranges import Range
from cutline.results.cases import cases
from cutline.results.model import Model
from cutline.results.point import Point
from cutline.results.recording import record

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Evaluated(Protocol):
    """What `cutline.evaluate` returns."""

    _model: Model


def model_of(evaluation: Evaluated, needed_by: str) -> Model:
    if not isinstance(model := getattr(evaluation, "_model", None), Model):
        arrived = type(evaluation).__name__
        raise InputError("bad_option", f"{needed_by} takes the result of cutline.evaluate, but {arrived} arrived.")
    return model


def footnotes(model: Model, warnings: list[Notice]) -> str:
    """What a short repr must not leave unsaid."""
    lines = [f"Left out: {' and '.join(model.origin.left_out)}."] if model.origin.left_out else []
    lines += [f"Only the group {model.origin.schema.group!r}."] if model.whole else []
    return "".join(f"\n  {line}" for line in [*lines, *(f"Warning: {each}" for each in model.warnings + warnings)])


def tracked(model: Model, figures: dict[str, float], prefix: str) -> dict[str, float]:
    """A flat dictionary for an experiment tracker. Not all of them can store NaN or infinity, so those are left out."""
    flat = {name: getattr(model, name) for name in ("rows", "positives", "negatives", "base_rate")}
    for name, area in model.areas._asdict().items():
        interval = model.interval(name)
        flat |= {name: area, f"{name}_low": interval.low, f"{name}_high": interval.high}
    return {prefix + name: float(value) for name, value in (flat | figures).items() if math.isfinite(value)}


class _Figure:
    """An attribute that gives the metric of its own name."""

    def __init__(self, meaning: str = "") -> None:
        self.__doc__ = meaning

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.__doc__ = name, self.__doc__ or find_metric(name).meaning

    def __get__(self, point: OperatingPoint | None, owner: type) -> float:
        return self if point is None else point._point.metric(self.name)  # type: ignore[return-value]


class OperatingPoint:
    """The confusion matrix at a threshold. A metric that comes to 0/0 is NaN."""

    precision, ppv = _Figure(), _Figure()
    recall, sensitivity, tpr = _Figure(), _Figure(), _Figure()
    specificity, fpr, fnr, npv = _Figure(), _Figure(), _Figure(), _Figure()
    accuracy, balanced_accuracy, youden = _Figure(), _Figure(), _Figure()
    f1, f2, mcc, kappa = _Figure(), _Figure(), _Figure(), _Figure()
    lift, lr_positive, lr_negative = _Figure(), _Figure(), _Figure()
    flag_rate, alerts_per_day = _Figure(), _Figure()
    tp, fp = _Figure("Positives that are flagged."), _Figure("Negatives that are flagged.")
    fn, tn = _Figure("Positives that are not flagged."), _Figure("Negatives that are not flagged.")
    cost = _Figure("Per case, or per day with a volume. NaN unless the choice had a `Cost`.")
    savings = _Figure("How much less `cost` is than the cost of flagging nothing.")
    amount_caught = _Figure("Of what missing every positive would cost, the share that is flagged.")

    def __init__(self, point: Point) -> None:
        self._point = point
        self.threshold: float = point.threshold

    def __repr__(self) -> str:
        point = self._point
        cells = ", ".join(f"{cell.upper()} {count:,.10g}" for cell, count in self.counts.to_dict().items())
        names = ["precision", "recall", "f1", *(["cost"] if point.choice.cost else [])]
        rates = ", ".join(f"{name} {point.metric(name):.4g}" for name in names)
        rule = f"{point.operator} {self.threshold_text} flags {point.model.origin.positive!r}"
        return f"OperatingPoint(score {rule}: {cells}; {rates}){footnotes(point.model, self.warnings)}"

    def _repr_html_(self) -> str:
        from cutline.present import blocks, summary
        from cutline.present.layouts.html import as_html
        from cutline.present.sections.decision import about_decision

        told = about_decision(summary.summarise(self._point, validate=False))
        return as_html(blocks.picked(told, "decision constraints warnings matrix metrics groups time data"))

    @property
    def threshold_text(self) -> str:
        """Four significant digits, or as many more as it takes to give the same counts."""
        return self._point.threshold_text

    @property
    def equivalent(self) -> Range:
        """The thresholds that give the same counts."""
        return self._point.equivalent

    @property
    def near_best(self) -> Range | None:
        """After a search: the unbroken stretch of qualifying thresholds, round this one, within 1% of the best."""
        return self._point.near_best

    @property
    def counts(self) -> Counts:
        """(tp, fp, fn, tn): sums of any weights, with the negatives rescaled to any prevalence."""
        return self._point.counts

    @property
    def sample(self) -> Counts:
        """(tp, fp, fn, tn) as rows, before any weights or prevalence."""
        return self._point.sample

    @property
    def constraints(self) -> list[Verdict]:
        """Each constraint's status: "proved" for the population, met here but "not proved", or "not met"."""
        return self._point.constraints

    @property
    def warnings(self) -> list[Notice]:
        """Likely mistakes in this choice. Those in the data are the evaluation's."""
        return self._point.warnings

    def metric(self, name: str) -> float:
        """Any metric by name, such as "f0.5"."""
        return self._point.metric(name)

    def interval(self, name: str, level: float = 0.95, method: str | None = None) -> Interval:
        """The confidence interval of a metric, or of "cost", "savings" or "amount_caught", at this threshold.

        After a search it allows for the search. A `method`, such as "clopper-pearson", takes the threshold as fixed.
        """
        return self._point.interval(name, level, method)

    def by_group(self, worst: str | None = None) -> GroupMatrices:
        """Each group's matrix at this threshold, worst first by `worst`: the first constraint's metric by default."""
        return self._point.by_group(worst)

    def over_time(
        self, time: Column | None = None, every: str | None = None, *, time_zone: str | None = None
    ) -> Windows:
        """This threshold in each "day", "week", "month" or "6h", judged by its constraints.

        `time` is a column's name or an array. Both it and `every` default to those given to `evaluate`.

        >>> import cutline
        >>> p = cutline.evaluate([1, 0, 1, 1], [0.9, 0.2, 0.8, 0.3]).at(0.5)
        >>> days = ["2025-03-03", "2025-03-04", "2025-03-10", "2025-03-16"]
        >>> [(window.name, window.recall) for window in p.over_time(days, every="week")]
        [('2025-03-03', 1.0), ('2025-03-10', 0.5)]
        """
        from cutline.results.time.judging import over_time

        return Windows.like(over_time(self._point, time, every, time_zone))

    def cases(self, cell: str, *, nearest: bool = True, limit: int | None = 20) -> pl.DataFrame:
        """The rows of "tp", "fp", "fn" or "tn" with all their columns: nearest the threshold, or most confident."""
        return cases(self._point.model, self.threshold, cell, nearest, limit)

    def validate(self, resamples: int = RESAMPLES, *, seed: int = 0) -> Validation:
        """Repeat the whole choice on resamples: how stable the threshold is, and what to expect on new data."""
        return self._point.validate(resamples, seed)

    def on(self, other: Evaluated) -> OperatingPoint:
        """The same threshold, costs and constraints on other rows, such as a test set."""
        return OperatingPoint(self._point.on(model_of(other, "on()")))

    def to_dict(self) -> dict[str, Any]:
        return self._point.to_dict()

    def to_metrics(self, prefix: str = "") -> dict[str, float]:
        """The threshold, counts and metrics, and the evaluation's figures, as `mlflow.log_metrics` takes them."""
        figures = {"threshold": self.threshold, **self.counts.to_dict(), **self._point.figures()}
        return tracked(self._point.model, figures, prefix)

    def decision(self) -> Decision:
        """The record that `save` writes."""
        return record(self._point)

    def save(self, path: PathLike) -> None:
        """Write the decision as JSON, for `cutline.load` and `cutline.check`."""
        self.decision().save(path, self._point.model.origin.files)

    def report(
        self, path: PathLike, *, validate: bool | None = None, test: Evaluated | None = None, include_rows: bool = False
    ) -> None:
        """Write one HTML file for a reviewer to sign, or a Markdown summary if `path` ends in .md."""
        from cutline.page.report import write_report

        write_report(self._point, path, validate, None if test is None else model_of(test, "`test`"), include_rows)

    def recipes(self) -> dict[str, str]:
        """The rule, ready to paste as "python", "sql" and "sklearn"."""
        from cutline.present.code.recipes import rule_recipes

        return rule_recipes(self._point.policy, self._point.model.origin)

    def plot(self, chart: str | None = None, *, ax: Axes | None = None, band: bool = False) -> Figure:
        """`Evaluation.plot`, with this point marked."""
        from cutline.present.layouts.figures import plot

        return plot(self._point.model, chart, ax, self._point, band)
