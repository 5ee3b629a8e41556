"""Judge a threshold in every window, with one rate of false alarms for all of them together."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from cutline.data.time.calendars import Calendar
from cutline.engine.axis import Array
from cutline.engine.metrics import AMOUNTS
from cutline.errors import InputError
from cutline.inference.choosing.verdicts import ALPHA, Verdict
from cutline.inference.intervals.rates import WITHIN_A_CLASS, Interval
from cutline.inference.windows import WindowMatrices
from cutline.policy.constraints import Constraint
from cutline.policy.population import NEED_NO_LABELS
from cutline.results.point import Point
from cutline.results.rules.band import Band
from cutline.results.rules.each import Each
from cutline.results.time import notes
from cutline.results.time.standards import Recorded, Standard, weigh
from cutline.results.time.timeline import Capacity, Line, Timeline, Window, first_to_break, intervals_of

SHOWN = ("precision", "recall", "flag_rate", "alerts")


class Test(NamedTuple):
    standard: Standard
    only_if_late: bool = False
    least_flag_rate: float = 0.0  # a window that flags nothing, and so has no value, is broken if surely below it
    cases: float = 1.0  # those that a limit on a count is for


def measure(point: Point, column: Any = None, every: str | None = None, zone: str | None = None) -> WindowMatrices:
    """With no `column`, the times are those that were read with the data."""
    model, schema = point.model, point.model.origin.schema
    if column is None and model.origin.period is None:
        raise InputError("option_needed", "There are no times. Give a column's name or an array as `time`.")
    if column is not None and zone is None and isinstance(column, str) and column == schema.name_of("time"):
        column = None
    if column is None and zone is not None:
        raise InputError("conflicting_options", "These times are already read. Give `time_zone` along with `time`.")
    timed = model.priced(cost := point.choice.cost).store.timed(column, zone)
    return WindowMatrices(model, timed, point.threshold, cost, Calendar.of(timed.period, every or schema.every))


def over_time(
    point: Point, column: Any = None, every: str | None = None, zone: str | None = None, alpha: float = ALPHA
) -> Timeline:
    """A point's windows, judged by its own constraints."""
    where = [each for each in point.choice.where if suits_a_window(each, point.choice.is_for_each_group(each))]
    least = point.sweep.bounds("flag_rate", ALPHA).low.item() if where else 0.0
    tests = [Test(each, least_flag_rate=least, cases=point.model.cases) for each in where]
    name = point.model.origin.schema.name_of("time") if column is None else column if isinstance(column, str) else None
    return judge_windows(point, measure(point, column, every, zone), tests, alpha, name)


def rule_over_time(rule: Band | Each, every: str | None = None) -> list[Timeline]:
    """Its cuts share the chance of a false alarm. There are none if no `time` was read."""
    points: Mapping[Any, Point] = rule.sides if isinstance(rule, Band) else rule.points
    timed = {name: point for name, point in points.items() if point.model.origin.period}
    timelines = {name: over_time(point, None, every, alpha=ALPHA / len(timed)) for name, point in timed.items()}
    if isinstance(rule, Band):
        return together(timelines, is_band=True)
    return together(timelines, shared=rule.choice.where if rule.key == "group" else ())


def together(parts: Mapping[Any, Timeline], is_band: bool = False, shared: Sequence[Constraint] = ()) -> list[Timeline]:
    """Each under its name, in the order of `first_to_break`. The first tells of a capacity that is `shared`."""
    named = first_to_break(replace(own, part=str(n), clears=is_band and n == "clear") for n, own in parts.items())
    if named and (capacity := _capacity([each._matrices for each in named], shared, is_shared=True)):
        named[0] = replace(named[0], capacity=capacity)
    return named


def suits_a_window(constraint: Constraint, in_every_group: bool) -> bool:
    """Of the limits in every group, only one on a share binds all groups together."""
    return not in_every_group or (constraint.metric.proportion is not None and not constraint.metric.is_count)


def judge_windows(
    point: Point,
    matrices: WindowMatrices,
    tests: Sequence[Test],
    alpha: float,
    column: str | None,
    guards: Sequence[Test] = (),
) -> Timeline:
    """If every standard is met in every window, the chance that any is called broken is at most `alpha`.

    `guards` are told only where they break. They have a leeway, so a quarter as much chance again will do for them.
    """
    tests, verdicts = list(tests), _sharing(alpha, matrices, tests)
    for guard, found in zip(guards, _sharing(alpha / 4, matrices, guards), strict=True):
        if any(broken := [each if each and each.status == "broken" else None for each in found]):
            tests.append(guard)
            verdicts.append(broken)
    names = list(dict.fromkeys([*(test.standard.metric.name for test in tests), *SHOWN]))
    calendar, standards = matrices.calendar, [test.standard for test in tests]
    lines = [
        Line(s.metric.name, s.value, "recorded" if isinstance(s, Recorded) else "floor" if s.is_floor else "ceiling")
        for s in standards
        if not s.metric.is_count
    ]
    return Timeline(
        _windows(matrices, names, verdicts),
        column,
        str(calendar.every),
        calendar.period.reading.zone,
        calendar.period.reading.form,
        tuple(lines),
        _capacity([matrices], standards),
        tuple(notes.about(point, matrices)),
        matrices,
    )


def _sharing(alpha: float, matrices: WindowMatrices, tests: Sequence[Test]) -> list[list[Verdict | None]]:
    trials = sum(int(_tried_in(matrices, test).sum()) for test in tests)
    return [verdicts_of(matrices, test, alpha / max(trials, 1)) for test in tests]


def _tried_in(matrices: WindowMatrices, test: Test) -> Array:
    rows = matrices.rows if test.standard.metric.name in NEED_NO_LABELS or test.least_flag_rate else matrices.labels
    return rows.any(axis=0) & (matrices.is_late | (not test.only_if_late))


def verdicts_of(matrices: WindowMatrices, test: Test, alpha: float) -> list[Verdict | None]:
    """For each window that the test applies to. It is broken by chance at most `alpha` of the time."""
    standard, name = test.standard, test.standard.metric.name
    growth = np.fmax(matrices.cases / test.cases, 1e-300) if standard.metric.is_count else np.ones(len(matrices))
    values, low, high, broken, holds = weigh(standard, matrices, alpha, growth)
    if test.least_flag_rate and name not in (*WITHIN_A_CLASS, *AMOUNTS):
        is_silent = np.isnan(values) & (matrices.rows[0] == 0)
        broken |= is_silent & (matrices.bounds("flag_rate", alpha).high < test.least_flag_rate)
    unsettled = np.where(
        matrices.knows(name), np.where(holds & matrices.provable, "holds", "inconclusive"), "unchecked"
    )
    statuses = np.where(broken & _tried_in(matrices, test), "broken", unsettled)
    applies = matrices.rows.any(axis=0) & (matrices.is_late | (not test.only_if_late))
    if isinstance(standard, Recorded):
        texts, then = [str(standard)] * len(matrices), standard.value
    else:
        texts, then = [str(standard.for_more_cases(each)) for each in growth.tolist()], None
    rows = zip(texts, *(each.tolist() for each in (applies, statuses, values, low, high)), strict=True)
    return [Verdict(row[0], name, row[2], row[3], row[4], row[5], None, then) if row[1] else None for row in rows]


def _windows(matrices: WindowMatrices, names: list[str], verdicts: list[list[Verdict | None]]) -> tuple[Window, ...]:
    calendar, windows = matrices.calendar, []
    values = {name: (matrices.alerts if name == "alerts" else matrices.metric(name)).tolist() for name in names}
    ends = {name: intervals_of(matrices, name) for name in names}
    moments, late, partial = calendar.moments(), matrices.is_late.tolist(), calendar.is_partial.tolist()
    rows, labels = matrices.rows.sum(axis=0).tolist(), matrices.labels.sum(axis=0).tolist()
    cells = list(zip(*(cell.tolist() for cell in matrices.counts), strict=True))
    for at, name in enumerate(calendar.names()):
        own = tuple(verdict for each in verdicts if (verdict := each[at]))
        metrics = {metric: each[at] for metric, each in values.items()}
        intervals: dict[str, Interval] = {metric: each.at(at) for metric, each in ends.items()}
        about = name, moments[at], moments[at + 1], partial[at], late[at], rows[at], labels[at]
        tp, fp, fn, tn = cells[at]
        precision, recall, flag_rate, alerts = (metrics[metric] for metric in SHOWN)
        status = _status(own) if rows[at] else "empty"
        windows.append(
            Window(*about, tp, fp, fn, tn, precision, recall, flag_rate, alerts, metrics, intervals, status, own)
        )
    return tuple(windows)


def _status(verdicts: Sequence[Verdict]) -> str:
    statuses = {verdict.status for verdict in verdicts}
    if "broken" in statuses:
        return "broken"
    return "unchecked" if statuses <= {"unchecked"} else "holds" if statuses == {"holds"} else "inconclusive"


def _capacity(
    parts: Sequence[WindowMatrices], standards: Sequence[Standard], is_shared: bool = False
) -> Capacity | None:
    limits = [s for s in standards if isinstance(s, Constraint) and s.metric.per_day and not s.is_floor]
    if not limits:
        return None
    limit, days = min(limits, key=lambda limit: limit.value), [part.days for part in parts]
    has_rows, alerts = np.any([own.rows for own in days], axis=(0, 1)), np.sum([own.alerts for own in days], axis=0)
    is_estimate = not all(own.counts_alerts for own in days)
    margins = [own.alerts - own.alert_bounds(ALPHA / has_rows.sum())[0] for own in days if is_estimate]
    least = alerts - np.sqrt(np.square(margins).sum(axis=0))
    exceeded, surely = (int((~limit.is_met(each) & has_rows).sum()) for each in (alerts, least))
    busiest = days[0].calendar.names()[at := int(alerts.argmax())]
    return Capacity(
        limit.value, int(has_rows.sum()), exceeded, surely, busiest, float(alerts[at]), is_estimate, is_shared
    )
