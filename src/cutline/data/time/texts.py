"""Times that arrive as text. A cell's shape gives a format, which then reads all cells of that shape at once."""

import re
from typing import Any

import numpy as np
import polars as pl

from cutline.data.columns.context import Context
from cutline.data.labels import MISSING_WORDS
from cutline.data.time.periods import AS_ISO, DATES, Reading, Seconds, Times
from cutline.errors import InputError
from cutline.wording import quote, subject

YEARS = -2_208_988_800_000, 7_258_118_400_000  # 1900 to 2200, in milliseconds
NUMBER = re.compile(r"[-+]?\d+([.,]\d*)?(e\+?\d+)?", re.ASCII | re.IGNORECASE)
CLOCK = re.compile(
    r"(?P<date>.+?)(?:(?P<gap>T|,? +|:(?=\d\d:\d\d:\d\d))\d\d?:\d\d(?P<seconds>:\d\d(?:\.\d+)?)?(?P<half> ?[APap][Mm])?"
    r"(?:(?P<space> ?)(?:(?P<offset>Z|[-+]\d\d(?::?\d\d)?)|(?P<utc>UTC|GMT)))?)?",
    re.ASCII,
)
# For each form of writing: the shapes of its dates, and their formats.
FORMS = {
    DATES: {
        r"\d{4}([-/.])\d\d?\1\d\d?": r"%Y\1%m\1%d",
        r"\d\d?([-/ ])[A-Za-z]{3,9}\1\d{4}": r"%d\1%B\1%Y",
        r"[A-Za-z]{3,9} \d\d?(,?) \d{4}": r"%B %d\1 %Y",
    },
    "day/month/year": {r"\d\d?([-/.])\d\d?\1\d{4}": r"%d\1%m\1%Y"},
    "month/day/year": {r"\d\d?([-/.])\d\d?\1\d{4}": r"%m\1%d\1%Y"},
}


def parse_times(cells: Any, context: Context) -> Times | pl.Series:
    """Every reading that fits all the cells or, if those are numbers, the cells."""
    texts = pl.Series(cells).cast(pl.String).str.strip_chars().fill_null("")
    words = [*MISSING_WORDS, "nat", *(marker.lower() for marker in context.markers)]
    is_absent = texts.str.len_bytes() <= max(len(word.encode()) for word in words)
    short = is_absent.arg_true()
    is_absent.scatter(short, texts.gather(short).str.to_lowercase().is_in(words))
    absent = is_absent.to_numpy()
    if absent.all():
        return Times(absent, {})
    if NUMBER.fullmatch(texts[first := int(absent.argmin())]):
        return texts.set(is_absent, None)
    found, odd = {}, first
    for form in FORMS:
        if isinstance(parsed := _parsed(texts, absent, form), int):
            odd = max(odd, parsed)
        else:
            found[Reading(form, parsed[0])] = parsed[1]
    if found:
        return Times(absent, found)
    fault = "cannot be read as a date with a four-digit year"
    if odd != first:
        fault = f"is no date, or differs from those before it, such as {quote(texts[first])}, in the order of day and "
        fault += "month or in having a time zone"
    raise InputError(
        "not_a_time",
        f"{subject('time', context.name)} has {quote(texts[odd])} at {context.place(odd)}, which {fault}. {AS_ISO} "
        "If it marks a missing value, name it with `missing`.",
    )


def _parsed(texts: pl.Series, absent: Any, form: str) -> tuple[str | None, Seconds] | int:
    """The zone and the seconds, or else the position of the first cell that does not fit."""
    seconds, unread, zones = np.zeros(len(texts), np.int64), np.flatnonzero(~absent), set()
    while len(unread):
        if (shape := _format(texts[first := int(unread[0])], form)) is None:
            return first
        zones.add(shape[1])
        cells = texts if len(unread) == len(texts) else texts.gather(unread)
        moments = cells.str.to_datetime(shape[0], time_unit="ms", strict=False, cache=False)
        ticks = moments.to_physical().fill_null(YEARS[1]).to_numpy()
        fits = (YEARS[0] <= ticks) & (ticks < YEARS[1])
        if len(zones) > 1 or not fits[0]:
            return first
        seconds[unread[fits]], unread = ticks[fits] // 1000, unread[~fits]
    return zones.pop(), seconds


def _format(cell: str, form: str) -> tuple[str, str | None] | None:
    """The format of a cell, and the zone of the times that it gives."""
    if (parts := CLOCK.fullmatch(cell[:80])) is None:
        return None
    dates = (
        found.expand(written) for shape, written in FORMS[form].items() if (found := re.fullmatch(shape, parts["date"]))
    )
    if (date := next(dates, None)) is None or parts["gap"] is None:
        return None if date is None else (date, None)
    half = parts["half"] or ""
    clock = ("%I:%M" if half else "%H:%M") + ":%S%.f" * bool(parts["seconds"]) + (half and half[:-2] + "%p")
    zone = (parts["space"] or "") + ("%#z" if parts["offset"] else parts["utc"] or "")
    return date + parts["gap"] + clock + zone, "UTC" if zone else None
