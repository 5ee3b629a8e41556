"""A check, window by window."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from cutline.engine.metrics import CELLS, find_metric
from cutline.inference.choosing.verdicts import Verdict
from cutline.policy.constraints import Constraint
from cutline.policy.costs import MONEY
from cutline.policy.population import NEED_NO_LABELS, Population
from cutline.policy.record import Record
from cutline.results.checking.new_data import NewData
from cutline.results.checking.objective import doubt_of, growth_since, recorded_cases
from cutline.results.point import choose
from cutline.results.time.judging import Test, judge_windows, measure, suits_a_window, verdicts_of
from cutline.results.time.standards import Recorded
from cutline.results.time.timeline import Timeline

WORST_FIRST = ("broken", "unchecked", "inconclusive", "holds")
LEEWAY = 0.1  # of its recorded value, for a figure that the user did not ask to hold


class OverTime:
    """One point's windows on new data. They must meet the `constraints`, and keep the `held` metrics as recorded."""

    def __init__(self, new: NewData, record: Record, constraints: Sequence[Constraint], held: Sequence[str]) -> None:
        self.new, self.record, self.constraints, self.held = new, record, constraints, held
        self.matrices, self._least = measure(new.priced or new.point), record.interval("flag_rate")[0]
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
        new, constraints = self.new, [each for each in self.constraints if self._can_judge(each.metric.name)]
        suited = [each for each in constraints if suits_a_window(each, self._is_in_every_group(each))]
        if others := [str(each) for each in constraints if each not in suited]:
            new.note("not_by_window", f"Judged on the whole period only: {', '.join(others)}.")
        if any(map(self._is_in_every_group, suited)):
            new.note("pooled_groups", "Each window is judged with all its groups together.")
        tests = [*map(self._test, filter(self._suits_the_record, self.held)), *map(self._test, suited)]
        if self.matrices.is_late.any():
            limited = {each.is_floor for each in suited if each.metric.name in NEED_NO_LABELS}
            usual = usual_flag_rate() if len(limited) < 2 else ()
            tests += [Test(each, only_if_late=True) for each in usual if each.is_floor not in limited]
        column = new.point.model.origin.schema.name_of("time")
        timeline = judge_windows(new.point, self.matrices, tests, alpha, column, self._guards(tests))
        if unasked := [
            line.metric for line in timeline.lines if line.kind == "recorded" and line.metric not in self.held
        ]:
            sentence = (
                f"No constraint limits {' or '.join(unasked)} in a window, so it breaks the check when it is surely "
                "over a tenth worse than recorded. To set another limit, give it as `where`."
            )
            new.note("held_unasked", sentence, metrics=unasked)
        return timeline

    def on_arrived_labels(self, verdict: Verdict, asked: str | Constraint, alpha: float) -> Verdict:
        """In place of a verdict on the whole, which would rest on whichever labels came first."""
        is_by_group = isinstance(asked, Constraint) and self._is_in_every_group(asked)
        names = self.new.point.model.store.group_names if is_by_group else ()
        if not self._can_judge(verdict.metric) or (find_metric(verdict.metric).is_count and (names or self.held)):
            return replace(verdict, status="unchecked", value=math.nan, low=math.nan, high=math.nan)
        pooled, size = self._pooled(len(names), verdict.metric not in NEED_NO_LABELS), len(names) or 1
        test = self._test(asked)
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
        return self.record.choice.every_group and self._is_recorded(constraint) and not constraint.is_capacity

    def _is_recorded(self, constraint: Constraint) -> bool:
        return str(constraint) in self.record.choice.constraints

    def _can_judge(self, name: str) -> bool:
        return name not in MONEY or self.new.priced is not None

    def _suits_the_record(self, name: str) -> bool:
        is_known = all(map(math.isfinite, (self.record.metric(name), *self.record.interval(name))))
        return is_known and self._can_judge(name) and not find_metric(name).is_count

    def _test(self, asked: str | Constraint, leeway: float = 0.0) -> Test:
        """Of a constraint, or of a metric against its recorded value."""
        record, point = self.record, self.new.point
        if isinstance(asked, Constraint):
            cases = recorded_cases(record) if self._is_recorded(asked) else point.model.cases
            return Test(asked, least_flag_rate=self._least, cases=cases)
        value, doubt = (growth_since(record, point, asked) * x for x in (record.metric(asked), doubt_of(record, asked)))
        return Test(Recorded(find_metric(asked), value, doubt, leeway * abs(value)), least_flag_rate=self._least)

    def _guards(self, tests: Sequence[Test]) -> list[Test]:
        """A model that has gone quiet keeps its precision, so it may break no constraint while it finds nothing."""
        aim, judged = self.record.choice.objective, {test.standard.metric.name for test in tests}
        judged |= {"recall"} if judged & {"fnr", "fn", "tp"} else set()
        names = dict.fromkeys([*[aim] * (aim not in (None, "function")), "recall"])
        return [self._test(n, LEEWAY) for n in names if n and n not in judged and self._suits_the_record(n)]
