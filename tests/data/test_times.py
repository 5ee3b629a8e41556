from datetime import UTC, date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import cutline

MOMENTS = [datetime(2024, 1, 31, 23, 59, 59), datetime(2024, 2, 1), datetime(2024, 2, 2, 13, 5), datetime(2024, 2, 2)]
EPOCH = np.array([moment.replace(tzinfo=UTC).timestamp() for moment in MOMENTS], np.int64)
BY_DAY = {"2024-01-31": 1, "2024-02-01": 1, "2024-02-02": 2}


def windows(times, every="day", **options):
    rows = len(times)
    return cutline.evaluate(np.arange(rows) % 2, np.arange(rows) / rows).at(0.5).over_time(times, every, **options)


def sizes(found):
    return {window.name: window.rows for window in found}


def written(form):
    return [moment.strftime(form) for moment in MOMENTS]


@pytest.mark.parametrize(
    ("times", "zone"),
    [
        (MOMENTS, None),
        ([moment.date() for moment in MOMENTS], None),
        (np.array(MOMENTS, "datetime64[ns]"), None),
        (pd.Series(MOMENTS), None),
        (pd.Series(MOMENTS).dt.tz_localize("Asia/Tokyo"), "Asia/Tokyo"),
        (pl.Series(MOMENTS).dt.replace_time_zone("America/Lima"), "America/Lima"),
        (pl.Series(MOMENTS).dt.date(), None),
        (written("%Y-%m-%d"), None),
        (written("%Y-%m-%dT%H:%M:%S.%f"), None),
        (written("%Y/%m/%d %H:%M"), None),
        (written("%Y-%m-%dT%H:%M:%SZ"), "UTC"),
        (written("%Y-%m-%d %H:%M:%S UTC"), "UTC"),
        (written("%d.%m.%Y %H:%M"), None),
        (written("%m/%d/%Y %I:%M:%S %p"), None),
        (written("%d %b %Y"), None),
        ([int(text) for text in written("%Y%m%d")], None),
        (written("%Y%m%d%H%M%S"), None),
        (EPOCH / 86_400 + 25_569, None),
        (EPOCH + 0.75, "UTC"),
        *((EPOCH * 1000**power, "UTC") for power in range(4)),
        ((EPOCH * 10**9 + 999_999_999).astype(str), "UTC"),
    ],
)
def test_every_form_gives_the_same_days_and_states_its_zone(times, zone):
    found = windows(times)
    assert sizes(found) == BY_DAY and found.time_zone == zone
    assert (zone or "taken as written") in repr(found)


def test_a_workbook_s_dates(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "log.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([("label", "score", "when"), *zip([0, 1, 0, 1], [1, 5, 2, 8], MOMENTS, strict=True)]):
            sheet.write_row(at, 0, row)
    assert sizes(cutline.evaluate("label", "score", data=path).at(3).over_time("when", "day")) == BY_DAY


@pytest.mark.parametrize(
    ("times", "said"),
    [
        (["01/02/2024", "03/04/2024"], "day/month/year or as month/day/year"),
        (["13/02/2024", "02/13/2024"], "'02/13/2024' at position 1"),
        (["01/02/24", "25/02/24"], "four-digit year"),
        (["2024-01-31T10:00:00Z", "2024-01-31T10:00:00"], "having a time zone"),
        (["2024-02-28", "2024-02-30"], "'2024-02-30' at position 1"),
        (["2024-02-28", "9999-12-31"], "'9999-12-31' at position 1"),
        ([20240228, 20240230], "20240230 at position 1"),
        ([2024013112, 2024020100], "seconds since 1970 or as YYYYMMDDhh"),
        ([1_700_000_000, 1_700_000_000_000], "same kind"),
        ([0, 172_792], "0 at position 0, which is no date"),
        (["2024-02-28", None], "1 missing value, at position 1"),
        ([date(1970, 1, 1), date(2024, 1, 1)], "19,724 windows"),
    ],
)
def test_what_could_be_misread_is_refused(times, said):
    with pytest.raises(cutline.InputError, match=said):
        windows(times)


@pytest.mark.parametrize(("every", "said"), [("1m", "15min"), ("5h", "divides 24"), ("6h", "whole days"), (7, "is 7")])
def test_bad_lengths(every, said):
    with pytest.raises(cutline.InputError, match=said):
        windows(["2024-01-01", "2024-01-02"], every)


def test_mixed_offsets_meet_in_one_zone():
    instant = datetime(2024, 6, 1, 23, 30, tzinfo=UTC)
    texts = [instant.astimezone(timezone(timedelta(hours=hours))).isoformat() for hours in (-8, 0, 2, 5.5)]
    assert sizes(windows(texts)) == {"2024-06-01": 4}
    assert sizes(windows(texts, time_zone="Europe/Paris")) == {"2024-06-02": 4}
    for times, zone, said in ((texts, "Paris", "no `time_zone`"), (MOMENTS, "UTC", "no zone to convert")):
        with pytest.raises(cutline.InputError, match=said):
            windows(times, time_zone=zone)


@pytest.mark.parametrize(("day", "hours", "at_two"), [((2024, 3, 31), 23, None), ((2024, 10, 27), 25, 2)])
def test_days_follow_the_clocks_when_they_change(day, hours, at_two):
    times = datetime(*day, tzinfo=ZoneInfo("Europe/Paris")).timestamp() + 3600 * np.arange(-24, hours + 24)
    assert [window.rows for window in windows(times, time_zone="Europe/Paris")] == [24, hours, 24]
    by_hour = sizes(windows(times, "hour", time_zone="Europe/Paris"))
    assert by_hour.get(f"{date(*day)} 02:00") == at_two and all(by_hour.values())


@pytest.mark.parametrize(
    ("every", "expected"),
    [
        ("month", {"2023-12": 1, "2024-01": 0, "2024-02": 2, "2024-03": 1}),
        ("quarter", {"2023-10": 1, "2024-01": 3}),
        ("yearly", {"2023": 1, "2024": 3}),
        ("6w", {"2023-12-25": 1, "2024-02-05": 3}),
        ("31d", {"2023-12-31": 1, "2024-01-31": 3}),
    ],
)
def test_where_windows_start(every, expected):
    assert sizes(windows(["2024-03-01", "2023-12-31", "2024-02-29", "2024-02-05"], every)) == expected
