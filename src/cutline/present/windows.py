"""The section that tells a threshold window by window. It reads `Timeline.to_dict`."""

import math
import re
from collections.abc import Sequence
from typing import Any

from cutline.engine.metrics import CELLS, find_metric
from cutline.present.blocks import Grid, Section, Status, Statuses, Text, section
from cutline.present.numbers import DASH, count, digits_apart, figure, in_a_sentence, title
from cutline.present.sentences import aims
from cutline.wording import counted

Told = dict[str, Any]

MOST_ROWS = 60
MOST_PARTS = 20
MOST_TABLES = 2
TITLES = {"alerts": "Alerts", "fpr": "FPR", "npv": "NPV"}
TITLES_TO_CLEAR = {"flag_rate": "Not cleared", "alerts": "Flagged or reviewed", "alerts_per_day": "Not cleared a day"}


def about_windows(told: Told) -> Section:
    quiet = (Text(sentence, "quiet") for sentence in footnotes(told))
    return section("time", heading(told), Statuses(findings(told)), table(told), *quiet)


def about_parts(parts: Sequence[Told]) -> list[Section]:
    """For a rule with several cuts, in the order of `first_to_break`. Of many, only the first has its table."""
    if len(parts) <= MOST_TABLES:
        return list(map(about_windows, parts))
    broken = [told for told in parts if told["time"]["first_broken"]]
    items = [Status("broken", f'"{told["time"]["part"]}": {findings(told)[0].text}') for told in broken[:MOST_PARTS]]
    more = f" The first {MOST_PARTS} to break are listed." * (len(broken) > MOST_PARTS)
    lead = f"Of the {len(parts):,} thresholds, {len(broken) or 'none'} broke in a window.{more}"
    return [section("time", f"Every {parts[0]['time']['every']}", lead, Statuses(items)), about_windows(parts[0])]


def heading(told: Told) -> str:
    time = told["time"]
    return f"Every {time['every']}, " + ("at this threshold" if time["part"] is None else f'for "{time["part"]}"')


def footnotes(told: Told) -> list[str]:
    subject = "The times" if told["time"]["column"] is None else f'The times in "{told["time"]["column"]}"'
    form = "" if told["time"]["read_as"] == "dates" else f" are read as {told['time']['read_as']}, and"
    zone = f"are cut into windows in the time zone {told['time']['time_zone']}"
    zone = zone if told["time"]["time_zone"] else "have no time zone, so they are taken as written"
    return [
        f"{subject}{form} {zone}." + " A week starts on Monday." * ("week" in told["time"]["every"]),
        *told["time"]["notes"],
    ]


def named(told: Told, name: str) -> str:
    every = told["time"]["every"]
    return (
        f"the {every} of {name}"
        if every in ("week", "month")
        else name
        if every in ("day", "year")
        else (f"the {every} from {name}")
    )


def findings(told: Told) -> list[Status]:
    windows, found = told["windows"], []
    judged = [window for window in windows if window["status"] not in ("empty", "unchecked")]
    if broken := [window for window in windows if window["status"] == "broken"]:
        lead = f"Broken in {len(broken):,} of {counted(len(judged), 'window')}{'. The first is' if broken[1:] else ':'}"
        reasons = (_reason(each) for each in broken[0]["constraints"] if each["status"] == "broken")
        found.append(Status("broken", f"{lead} {named(told, broken[0]['name'])}, where {'; and '.join(reasons)}."))
    elif judged:
        held = sum(window["status"] == "holds" for window in judged)
        text = (
            f"No window is broken beyond chance, and {held or 'none'} of the {len(judged)} judged can be shown to hold."
        )
        found.append(Status("holds" if held == len(judged) else "inconclusive", text))
    if capacity := told["time"]["capacity"]:
        status = "not met" if capacity["surely_exceeded"] else "inconclusive" if capacity["exceeded"] else "holds"
        found.append(Status(status, _capacity(capacity)))
    return found


def _reason(verdict: Told) -> str:
    name, value, then = verdict["metric"], verdict["value"], verdict["recorded"]
    if math.isnan(value) and math.isnan(verdict["low"]) and math.isnan(verdict["high"]):
        return "nothing is flagged, which chance cannot explain"
    words = in_a_sentence(name)
    now = f"{words} {'are' if words.endswith(('s', 'a day')) else 'is'} {figure(name, value)}"
    if then is not None:
        return f"{now}, against the recorded {figure(name, then)}"
    limit = re.sub(r"\d+\.\d{7,}", lambda long: f"{float(long[0]):.4g}", aims.bound(verdict["constraint"]))
    if math.isnan(value):
        return f"{words} cannot be {limit}, whatever the missing labels are"
    return f"{now} and must be {limit}" + " for its share of the cases" * find_metric(name).is_count


def _capacity(capacity: Told) -> str:
    lead, days = f"The capacity of {count(capacity['limit'])} alerts a day", counted(capacity["days"], "day")
    lead += ", which the groups share," * capacity["is_shared"]
    most = f"The busiest was {capacity['busiest_day']}, with {'about ' * capacity['is_estimate']}"
    most += f"{count(capacity['most_alerts'])}."
    if not capacity["is_estimate"]:
        return f"{lead} was exceeded on {capacity['exceeded']:,} of {days}. {most}"
    told = f"{lead} was exceeded on an estimated {capacity['exceeded']:,} of {days}"
    if surely := capacity["surely_exceeded"]:
        return f"{told}, and beyond any sampling error on {surely:,}. {most}"
    return told + ", but sampling error could explain each of them" * bool(capacity["exceeded"]) + "."


def metric_title(name: str, clears: bool = False) -> str:
    return (TITLES | TITLES_TO_CLEAR if clears else TITLES).get(name) or title(name)


def metric_names(told: Told) -> list[str]:
    """Those that any window has. Alerts a day stand in for alerts."""
    names = told["windows"][0]["intervals"]
    names = [name for name in names if any(not math.isnan(window[name]) for window in told["windows"])]
    if told["time"]["clears"] and not any(line["metric"] == "precision" for line in told["time"]["lines"]):
        names = [name for name in names if name != "precision"]
    is_daily = "alerts_per_day" in names and not told["time"]["every"].endswith(("hour", "hours", "minute", "minutes"))
    return [name for name in names if name != "alerts" or not is_daily]


def table(told: Told, is_whole: bool = False) -> Grid:
    windows, names = told["windows"], metric_names(told)
    shown = range(len(windows))
    if len(windows) > MOST_ROWS and not is_whole:
        broken = [at for at in shown if windows[at]["status"] == "broken"][: MOST_ROWS // 2]
        shown = sorted({*broken, *shown[len(broken) - MOST_ROWS :]})  # type: ignore[assignment]
    has_status = any(window["constraints"] or window["is_late"] for window in windows)
    rows = [
        [
            window["name"] + "*" * window["is_partial"],
            count(window["rows"]),
            *(_cell(name, window) for name in names),
            *[_status(window)] * has_status,
        ]
        for window in (windows[at] for at in shown)
    ]
    notes = ["In brackets are 95% intervals."]
    notes += ["* The data covers only part of it."] * any(row[0].endswith("*") for row in rows)
    notes += ["A dash is 0/0, or lacks labels."] * any(DASH in row for row in rows)
    notes += ["With no verdict, it is inconclusive."] * (has_status and any(not row[-1] for row in rows))
    if more := len(windows) - len(rows):
        notes.append(f"These are the latest windows and the first that broke: {more:,} others are not listed.")
    titles = (metric_title(name, told["time"]["clears"]) for name in names)
    return Grid(["From", "Rows", *titles, *["Verdict"] * has_status], rows, " ".join(notes))


def _status(window: Told) -> str:
    status: str = window["status"]
    if window["is_late"] and status != "broken":
        return "awaits labels"
    return "" if status in ("unchecked", "inconclusive") else status


def _cell(name: str, window: Told) -> str:
    value, ends = window[name], window["intervals"][name]
    if math.isnan(value) or not window["rows"]:
        return DASH
    if name in ("alerts", "alerts_per_day", *CELLS):
        shown = f"{value:,.0f}" if value >= 100 else count(value)
        return f"{shown} ({math.floor(ends['low']):,}–{math.ceil(ends['high']):,})"
    if find_metric(name).proportion and ends["high"] - ends["low"] >= 0.04:  # whole percents, rounded outwards
        return f"{figure(name, value)} ({math.floor(100 * ends['low'])}–{math.ceil(100 * ends['high'] - 1e-9)})"
    finer = digits_apart(name, ends["low"], ends["high"])
    low, high = (figure(name, ends[end], finer).removesuffix("%") for end in ("low", "high"))
    return f"{figure(name, value, finer)} ({low}{' to ' if low.startswith('-') else '–'}{high})"
