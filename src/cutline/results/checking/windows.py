"""A check, window by window."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from cutline.engine.metrics import CELLS, find_metric
from cutline.errors import Notice
from cutline.inference.choosing.verdicts import ALPHA, Verdict
from cutline.policy.constraints import Constraint
from cutline.policy.costs import MONEY
from cutline.policy.population import NEED_NO_LABELS, Population
from cutline.policy.record import Record
from cutline.results.checking.new_data import NewData
from cutline.results.checking.objective import doubt_of, held_metrics
from cutline.results.point import choose
from cutline.results.time.judging import Test, judge_windows, measure, suits_a_window, verdicts_of
from cutline.results.time.standards import Recorded
from cutline.results.time.timeline import Timeline

WORST_FIRST = ("broken", "unchecked", "inconclusive", "holds")


class OverTime:
    """One point's windows on new data. With no `constraints`, they are held to the recorded objective."""

    def __init__(self, new: NewData, record: Record, constraints: Sequence[Constraint], is_held: bool) -> None:
        self.new, self.record, self.constraints, self.is_held = new, record, constraints, is_held
        self.matrices, self._least = measure(new.point), record.interval("flag_rate")[0]
        model = new.point.model
        if model.given.volume is None and model.whole is None and any(each.metric.per_day for each in constraints):
            # The rows themselves say how many cases a day there are.
            model = model.under(Population(model.given.prevalence, self.matrices.cases_a_day))
            new.point = choose(model, new.point.choice)
        self._pooled = cache(self.matrices.pooled)
        self.awaits_labels = bool(new.point.model.origin.awaited) and not self.matrices.labels_are_typical
        if awaited := new.point.model.origin.awaited:
            new.note("awaited_labels", f"{awaited:,} of {self.matrices.rows.sum():,} rows have no label.", rows=awaited)

    def timeline(self, alpha: float, usual_flag_rate: Callable[[], Sequence[Constraint]]) -> Timeline:
        """`alpha` is the chance of a false alarm in any window."""
        new, constraints = self.new, self.constraints
        suited = [each for each in constraints if suits_a_window(each, self._is_in_every_group(each))]
        if others := [str(each) for each in constraints if each not in suited]:
            new.note("not_by_window", f"Judged on the whole period only: {', '.join(others)}.")
        if any(map(self._is_in_every_group, suited)):
            new.note("pooled_groups", "Each window is judged with all its groups together.")
        standards = [*(self._objective() if self.is_held else ()), *suited]
        tests = [Test(standard, least_flag_rate=self._least) for standard in standards]
        if self.matrices.is_late.any() and not any(each.metric.name in NEED_NO_LABELS for each in suited):
            tests += [Test(constraint, only_if_late=True) for constraint in usual_flag_rate()]
        timeline = judge_windows(new.point, self.matrices, tests, alpha, new.point.model.origin.schema.name_of("time"))
        if not self.is_held and timeline.first_broken is None:
            self._mind_the_objective()
        return timeline

    def on_arrived_labels(self, verdict: Verdict, alpha: float) -> Verdict:
        """In place of a verdict on the whole, which would rest on whichever labels came first."""
        constraint = next((each for each in self.constraints if str(each) == verdict.constraint), None)
        if verdict.metric in MONEY or find_metric(verdict.metric).is_count:
            return replace(verdict, status="unchecked", value=math.nan, low=math.nan, high=math.nan)
        names = self.new.point.model.store.group_names if constraint and self._is_in_every_group(constraint) else ()
        pooled, size = self._pooled(len(names), verdict.metric not in NEED_NO_LABELS), len(names) or 1
        test = Test(constraint or self._recorded(verdict.metric), least_flag_rate=self._least)
        found = zip(verdicts_of(pooled, test, alpha / size)[:size], names or [None], strict=True)
        verdicts = (replace(each or replace(verdict, status="inconclusive"), group=name) for each, name in found)
        return min(verdicts, key=lambda each: WORST_FIRST.index(each.status))

    def arrived_figures(self, now: dict[str, Any]) -> dict[str, Any]:
        """Likewise for the figures that are set beside the recorded ones."""
        pooled, rows = self._pooled(0, True), int(self.matrices.rows.sum())
        if (settled := int(pooled.rows[:, 0].sum())) < rows:
            sentence = f"Overall figures that need labels are for the {settled:,} rows of the windows that have them."
            self.new.note("settled_windows", sentence, rows=settled)
        figures = dict.fromkeys(now, math.nan) | {"rows": rows}
        if not pooled.is_late[0]:
            figures |= {cell: getattr(pooled, cell)[0].item() for cell in CELLS}
            figures["positives"] = int((pooled.sample.tp + pooled.sample.fn)[0])
        for name in now.keys() - {"rows", "positives", "auc", "average_precision", *CELLS, *MONEY}:
            if name != "alerts_per_day" or not math.isnan(now[name]):
                figures[name] = self._pooled(0, name not in NEED_NO_LABELS).metric(name)[0].item()
        return figures

    def _is_in_every_group(self, constraint: Constraint) -> bool:
        return self.record.choice.every_group and str(constraint) in self.record.choice.constraints

    def _recorded(self, name: str) -> Recorded:
        return Recorded(find_metric(name), self.record.metric(name), doubt_of(self.record, name))

    def _objective(self) -> list[Recorded]:
        """Money and counts grow with a window, so precision and recall stand in for them."""
        names = held_metrics(self.record, is_priced=False)
        if any(name in MONEY or find_metric(name).is_count for name in names):
            names = [name for name in ("precision", "recall") if math.isfinite(self.record.metric(name))]
        return list(map(self._recorded, names))

    def _mind_the_objective(self) -> None:
        """A model that has gone quiet keeps its precision, so it may break no constraint while it finds nothing."""
        for standard in (objective := self._objective()):
            verdicts = verdicts_of(self.matrices, Test(standard), ALPHA / len(self.matrices) / len(objective))
            for window, verdict in zip(self.matrices.calendar.names(), verdicts, strict=True):
                if verdict and verdict.status == "broken":
                    sentence = (
                        f"In the window from {window}, {verdict.metric} is {verdict.value:.3g}, clearly worse than the "
                        f"recorded {standard.value:.3g}. To fail the check on that, limit it with `where`."
                    )
                    self.new.warnings.append(Notice("worse_window", sentence, window=window, metric=verdict.metric))
                    return
