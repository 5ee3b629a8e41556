"""One threshold, and all that follows from it."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from cutline.engine.axis import Number
from cutline.engine.blocks import Counts
from cutline.engine.metrics import METRICS, find_metric
from cutline.engine.regions import overlap
from cutline.engine.search import qualifying
from cutline.errors import InputError
from cutline.inference import guarantee, validation
from cutline.inference.groups import GroupMatrices
from cutline.inference.intervals import Interval
from cutline.inference.resampling import MOST_RESAMPLES
from cutline.inference.sweep import Sweep
from cutline.inference.verdicts import ALPHA, Verdict, judge
from cutline.output import PathLike, atomic_file
from cutline.policy.choice import Choice, allowed_region, constraint_region, objective_gauge, scopes
from cutline.policy.constraints import Constraint
from cutline.policy.decision import Decision, record
from cutline.policy.ranges import Range, between, includes, range_text, ranges
from cutline.result import random_seed, whole_number
from cutline.results import cautions
from cutline.results.cases import cases

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from cutline.api.evaluation import Evaluation

NEAR = 0.01


class _MetricValue:
    """An attribute that gives the metric of its own name."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.__doc__ = name, find_metric(name).meaning

    def __get__(self, point: OperatingPoint | None, owner: type) -> float:
        return self if point is None else point.metric(self.name)  # type: ignore[return-value]


class OperatingPoint:
    """The confusion matrix at a threshold. A metric that comes to 0/0 is NaN."""

    precision, ppv = _MetricValue(), _MetricValue()
    recall, sensitivity, tpr = _MetricValue(), _MetricValue(), _MetricValue()
    specificity, fpr, fnr, npv = _MetricValue(), _MetricValue(), _MetricValue(), _MetricValue()
    accuracy, balanced_accuracy, youden = _MetricValue(), _MetricValue(), _MetricValue()
    f1, f2, mcc, kappa = _MetricValue(), _MetricValue(), _MetricValue(), _MetricValue()
    lift, lr_positive, lr_negative = _MetricValue(), _MetricValue(), _MetricValue()
    flag_rate, alerts_per_day = _MetricValue(), _MetricValue()

    def __init__(self, evaluation: Evaluation, threshold: Number, choice: Choice, known: dict[str, float]) -> None:
        """`known` holds any metric that the search has already worked out."""
        self.evaluation, self.threshold, self.choice, self._known = evaluation, threshold, choice, known
        self._sweep = Sweep(evaluation.sample, [threshold], evaluation.priced)
        self._validations: dict[tuple[int, int], validation.Validation] = {}

    def __repr__(self) -> str:
        cells = ", ".join(f"{cell.upper()} {count:,.10g}" for cell, count in self.counts._asdict().items())
        names = ["precision", "recall", "f1", *(["cost"] if self.choice.cost else [])]
        rates = ", ".join(f"{name} {getattr(self, name):.4g}" for name in names)
        rule = f"{self.operator} {self.threshold_text} flags {self.evaluation.origin.positive!r}"
        return "\n".join(
            [f"OperatingPoint(score {rule}: {cells}; {rates})", *cautions.footnotes(self.evaluation, self)]
        )

    def _repr_html_(self) -> str:
        from cutline.present.html import point_html

        return point_html(self)

    @cached_property
    def counts(self) -> Counts:
        """(tp, fp, fn, tn): sums of any weights, with the negatives rescaled to any prevalence."""
        return self._sweep.population.rescale(Counts(*map(np.ndarray.item, self._sweep.mass)))

    @property
    def sample(self) -> Counts:
        """(tp, fp, fn, tn) as rows, before any weights or prevalence."""
        return Counts(*(cell.item() for cell in self._sweep.sample))

    tp = property(lambda self: self.counts.tp, doc="Positives that are flagged.")
    fp = property(lambda self: self.counts.fp, doc="Negatives that are flagged.")
    fn = property(lambda self: self.counts.fn, doc="Positives that are not flagged.")
    tn = property(lambda self: self.counts.tn, doc="Negatives that are not flagged.")

    @property
    def operator(self) -> str:
        return "<=" if self.evaluation.lower_is_positive else ">="

    @cached_property
    def threshold_text(self) -> str:
        """Four significant digits, or as many more as it takes to give the same counts."""
        return self._sweep.texts()[0]

    @property
    def equivalent(self) -> Range:
        """The thresholds that give the same counts."""
        flagged, unflagged = self._sweep.neighbours[0]
        return between(self.evaluation.sample.ranking.axis, unflagged, flagged)

    def metric(self, name: str) -> float:
        """Any metric by name, such as "f0.5"."""
        metric = find_metric(name)
        if metric.name in self._known:
            return self._known[metric.name]
        with np.errstate(all="ignore"):
            return float(metric.function(*map(np.float64, self.counts)) * self._sweep.population.unit(metric))

    def interval(self, name: str, level: float = 0.95, method: str | None = None) -> Interval:
        """A metric's confidence interval. For a proportion, method="clopper-pearson" gives the exact one."""
        return self._sweep.interval(name, level, method).at(0, level)

    @property
    def cost(self) -> float:
        """Per case, or per day with a volume. NaN unless the choice had a `Cost`."""
        return self._sweep.cost(self.choice.cost).item() if self.choice.cost else math.nan

    @property
    def savings(self) -> float:
        """How much less `cost` is than the cost of flagging nothing."""
        return self._sweep.savings(self.choice.cost).item() if self.choice.cost else math.nan

    @property
    def amount_caught(self) -> float:
        """Of what missing every positive would cost, the share that is flagged."""
        return self._sweep.amount_caught(self.choice.cost).item() if self.choice.cost else math.nan

    @cached_property
    def near_best(self) -> Range | None:
        """After a search: the unbroken stretch of qualifying thresholds, round this one, within 1% of the best."""
        if not self.choice.searched:
            return None
        sample = self.evaluation.priced(self.choice.cost)
        gauge, axis = objective_gauge(sample, self.choice.objective), sample.ranking.axis
        best = gauge(sample.ranking.tally([self.threshold], gauge.measures)).item()
        near = qualifying(
            sample.ranking, gauge, best - gauge.slack(best) - (0 if math.isinf(best) else NEAR * abs(best))
        )
        allowed = allowed_region(sample, self.choice)
        region = near if allowed is None else overlap([near, allowed])
        return next(span for span in ranges(axis, region) if includes(axis, span, self.threshold))

    @cached_property
    def constraints(self) -> list[Verdict]:
        """Each constraint's status: "proved" for the population, met here but "not proved", or "not met"."""
        return [self._verdict(constraint) for constraint in self.choice.where]

    @property
    def can_be_guaranteed(self) -> bool:
        """Whether `guarantee` could be asked of the same choice."""
        sample, choice = self.evaluation.sample, self.choice
        return choice.searched and not any(guarantee.obstacle(sample, c, choice.every_group) for c in choice.where)

    @cached_property
    def warnings(self) -> list[str]:
        """Likely mistakes in this choice. Those in the data are in `evaluation.warnings`."""
        return cautions.about_point(self)

    def by_group(self, worst: str | None = None) -> GroupMatrices:
        """Each group's matrix at this threshold, worst first by `worst`: the first constraint's metric by default."""
        choice = self.choice
        # A capacity for the whole says nothing of how one group fares.
        limits = [c for c in choice.where if choice.every_group or c.metric.name not in guarantee.FLAG_RATES]
        if worst is None and limits:
            worst, lowest_first = limits[0].metric.name, limits[0].is_floor
        else:
            worst = worst or (choice.objective if isinstance(choice.objective, str) else "f1")
            lowest_first = find_metric(worst).higher_is_better
        return GroupMatrices(self.evaluation.sample, self.threshold, worst, lowest_first)

    def cases(self, cell: str, *, nearest: bool = True, limit: int | None = 20) -> pl.DataFrame:
        """The rows of "tp", "fp", "fn" or "tn" with all their columns: nearest the threshold, or most confident."""
        return cases(self.evaluation.sample, self.threshold, cell, nearest, limit)

    @property
    def is_quick_to_validate(self) -> bool:
        """Whether the threshold was searched for, and `validate` would take about a second at most."""
        return validation.is_quick(self.evaluation.sample, self.choice)

    def validate(self, resamples: int = validation.RESAMPLES, *, seed: int = 0) -> validation.Validation:
        """Repeat the whole choice on resamples: how stable the threshold is, and what to expect on new data."""
        key = whole_number("resamples", resamples, 2, MOST_RESAMPLES), random_seed(seed)
        if key not in self._validations:
            sample = self.evaluation.priced(self.choice.cost)
            self._validations[key] = validation.validate(sample, self.choice, self.threshold, *key)
        return self._validations[key]

    def on(self, other: Evaluation) -> OperatingPoint:
        """The same threshold, costs and constraints on other rows, such as a test set."""
        choice, own = self.choice, self.evaluation
        if not isinstance(other, type(own)):
            raise InputError(
                "bad_option", f"on() takes the result of cutline.evaluate, but {type(other).__name__} arrived."
            )
        if other.lower_is_positive != own.lower_is_positive:
            raise InputError(
                "conflicting_options", "The two evaluations differ in `lower_is_positive`. Give both the same."
            )
        threshold = own.sample.store.axis.cut_for(self.threshold, other.sample.store.axis.score_type)
        point = other.choose(Choice(threshold, choice.cost, choice.where, every_group=choice.every_group))
        point.metric_names = self.metric_names
        if not 2 / 3 < (other.base_rate or own.base_rate) / (own.base_rate or 1) < 3 / 2:
            point.warnings.append(
                f"The base rate is {100 * other.base_rate:.3g}% here, but {100 * own.base_rate:.3g}% where the "
                "threshold was chosen, so precision is not comparable. Give both the same `prevalence`."
            )
        return point

    @cached_property
    def metric_names(self) -> list[str]:
        """Every metric in the table, and any other F-score that the choice names."""
        named = [constraint.metric.name for constraint in self.choice.where]
        named += [self.choice.objective] if isinstance(self.choice.objective, str) else []
        return list(dict.fromkeys([*METRICS, *named]))

    def to_dict(self) -> dict[str, Any]:
        money = ("cost", "savings", "amount_caught") if self.choice.cost else ()
        return {
            "threshold": self.threshold,
            "threshold_text": self.threshold_text,
            "operator": self.operator,
            "equivalent": range_text(self.evaluation.sample.ranking.axis, self.equivalent, float(self.threshold_text)),
            **self.counts._asdict(),
            **{name: self.metric(name) for name in self.metric_names},
            **{name: getattr(self, name) for name in money},
            "sample": self.sample._asdict(),
        }

    def decision(self) -> Decision:
        """The record that `save` writes."""
        return record(self)

    def save(self, path: PathLike) -> None:
        """Write the decision as JSON, for `cutline.load` and `cutline.check`."""
        text = self.decision().to_json()
        with atomic_file(path, self.evaluation.origin.files) as file:
            file.write(text.encode())

    def report(
        self,
        path: PathLike,
        *,
        validate: bool | None = None,
        test: Evaluation | None = None,
        include_rows: bool = False,
    ) -> None:
        """Write one HTML file for a reviewer to sign, or a Markdown summary if `path` ends in .md."""
        from cutline.page.writing import write_report

        write_report(self, path, validate=validate, test=test, include_rows=include_rows)

    def recipes(self) -> dict[str, str]:
        """The rule, ready to paste as "python", "sql" and "sklearn"."""
        from cutline.present.recipes import rule_recipes

        return rule_recipes(self)

    def plot(self, chart: str | None = None, *, ax: Axes | None = None) -> Figure:
        """`Evaluation.plot`, with this point marked."""
        return self.evaluation.plot(chart, ax=ax, at=self)

    def _verdict(self, constraint: Constraint) -> Verdict:
        choice, sample = self.choice, self.evaluation.sample
        groups = self.by_group() if choice.every_group else None
        matrices = groups or self._sweep
        verdict = judge(constraint, matrices, len(choice.where), groups.names if groups else (None,))
        proved = verdict.status == "holds"
        if proved and not choice.guarantee and self.can_be_guaranteed:
            # A search tries many thresholds, so one bound that clears the limit may have done so by luck.
            keys, past = sample.ranking.axis.place([self.threshold])
            region = constraint_region(scopes(sample, choice), constraint, ALPHA)
            proved = bool(region.inside[-1] if past[0] else region.contains(keys[0]))
        met = constraint.is_met(matrices.metric(constraint.metric.name)).all()
        return replace(verdict, status="proved" if proved or choice.guarantee else "not proved" if met else "not met")
