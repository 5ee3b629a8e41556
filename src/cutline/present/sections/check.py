"""The sections that tell a check."""

from collections import Counter
from typing import Any

from cutline.engine.metrics import CELLS
from cutline.present.blocks import Grid, Section, Status, Statuses, Text, section
from cutline.present.numbers import count, figure, percent, span, title
from cutline.present.scale import day_factor
from cutline.present.sentences import limits
from cutline.present.sentences.aims import scale_words
from cutline.present.spelling import as_flags
from cutline.present.windows import about_parts, about_windows
from cutline.results.checking.verdict import Check
from cutline.results.time.timeline import first_to_break

WORST_FIRST = ("broken", "inconclusive", "unchecked", "holds")
MOST_VERDICTS = 20
BOUNDS = "The ends of a range are one-sided bounds, each with 95% confidence or more."
SCALES = {"weights": "as sums of weights", "prevalence": "with the negatives rescaled"}


def about_check(result: Check, source: str) -> list[Section]:
    if result.parts:
        return _about_parts(result, source)
    rule, rows = result.rule, []
    for name, old in result.old.items():
        pair = old, result.new[name]
        if name in CELLS:
            rows.append([name.upper(), *(count(own[name] * _factor(result, own)) for own in (result.old, result.new))])
        elif name in ("rows", "positives"):
            rows.append([name.title(), *map(count, pair)])
        elif any(value == value for value in pair):
            rows.append([title(name) + scale_words(name, result.applied), *(figure(name, value) for value in pair)])
    applied = f'Flag as "{rule["positive"]}" when {rule["score"]} {rule["operator"]} {rule["threshold_text"]}'
    return [
        section(result.status, f"{source}: {result.status}", applied),
        section("constraints", None, *_statuses(result)),
        *([about_windows(result.windows.to_dict())] if result.windows else []),
        section("figures", None, Grid(("", "Recorded", "Now"), rows, _scale(result))),
        section("notes", None, *map(as_flags, result.notes)),
    ]


def _is_daily(result: Check) -> bool:
    """A limit on a count is for the whole file, and a matrix with an unknown cell has no total to scale by."""
    is_known = all(own[cell] == own[cell] for own in (result.old, result.new) for cell in CELLS)
    return bool(result.applied["volume"]) and is_known and not any(v.metric in CELLS for v in result.constraints)


def _factor(result: Check, cells: dict[str, Any]) -> Any:
    return day_factor(result.applied["volume"], cells) if _is_daily(result) else 1


def _scale(result: Check) -> str | None:
    if _is_daily(result):
        return f"TP, FP, FN and TN are for a day of {count(result.applied['volume'])} cases."
    changes = [words for name, words in SCALES.items() if result.applied.get(name)]
    return (
        f"TP, FP, FN and TN are for the whole file, {' and '.join(changes)}." if changes and result.labelled else None
    )


def _statuses(result: Check) -> tuple[Statuses, Text | None]:
    items = [Status(v.status, limits.check_status(v.to_dict(), result.applied)) for v in result.constraints]
    has_bounds = any(v.value == v.value for v in result.constraints)
    return Statuses(items), Text(BOUNDS, "quiet") if has_bounds else None


def _about_parts(result: Check, source: str) -> list[Section]:
    heading, notes = f"{source}: {result.status}", section("notes", None, *map(as_flags, result.notes))
    timelines = first_to_break(part.windows for part in result.parts.values() if part.windows)
    over_time = about_parts([timeline.to_dict() for timeline in timelines])
    if result.rule["kind"] == "band":
        sides = [
            section("side", f"To {name}, at {side.rule['threshold_text']}", *_statuses(side))
            for name, side in result.parts.items()
        ]
        flag, clear = result.parts.values()
        then, now = clear.old["flag_rate"] - flag.old["flag_rate"], clear.new["flag_rate"] - flag.new["flag_rate"]
        reviewed = f"It sends {percent(now)} of these cases to review, against {percent(then)} as recorded."
        return [section(result.status, heading, reviewed), *sides, *over_time, notes]
    tally = Counter(part.status for part in result.parts.values())
    told = ", ".join(f"{status} for {tally[status]:,}" for status in WORST_FIRST if tally[status])
    verdicts = sorted(result.constraints, key=lambda verdict: WORST_FIRST.index(verdict.status))
    rows = [
        [str(v.group), v.constraint, v.status, figure(v.metric, v.value), span(v.metric, v.to_dict())]
        for v in verdicts[:MOST_VERDICTS]
    ]
    more = BOUNDS + f" {len(verdicts) - len(rows):,} more are in the JSON." * (len(verdicts) > len(rows))
    grid = Grid((result.rule["key"].title(), "Held to", "Status", "Now", "Could be"), rows, more)
    return [
        section(result.status, heading, f"By {result.rule['key']}: {told}."),
        section("parts", None, grid),
        *over_time,
        notes,
    ]
