import dask.dataframe
import numpy as np
import polars as pl
import pytest

import cutline


@pytest.fixture(scope="module")
def log(frame):
    """In order of time, so that some pieces cannot tell day from month, and the last have no labels."""
    minutes = np.linspace(0, 20 * 1440 - 1, len(frame)).astype(int)
    at = pl.Series((np.datetime64("2025-03-01T00:00") + minutes).astype("datetime64[ms]"))
    late = pl.when(pl.Series(minutes < 14 * 1440)).then("label")
    return frame.with_columns(at=at.dt.strftime("%m/%d/%Y %H:%M"), late=late, person=pl.int_range(pl.len()) % 400)


def figures(windows):
    return np.array([[w.rows, w.labelled, w.tp, w.fp, w.alerts, w.recall, w.intervals["recall"].low] for w in windows])


def test_windows_are_the_same_out_of_core(log, scale, tmp_path):
    log.write_csv(path := tmp_path / "log.csv")
    here = cutline.evaluate("label", "score", data=log, unit="person").at(0.6, where="recall >= 0.7")
    there = cutline.evaluate("label", "score", data=path, unit="person", **scale).at(0.6)
    assert figures(there.over_time("at", "day")) == pytest.approx(figures(here.over_time("at", "day")))
    options = {"label": "late", "time": "at", "every": "day"}
    near, far = cutline.check(here, log, **options), cutline.check(here, path, **options, **scale)
    assert figures(far.windows) == pytest.approx(figures(near.windows), nan_ok=True) and len(far.windows) == 20
    assert far.status == near.status and sum(window.is_late for window in far.windows) == 6


def test_a_group_of_a_dask_frame(log):
    options = {"by": "zone", "group": "south", "weights": "w", "drop_missing": True}
    frames = log, dask.dataframe.from_pandas(log.to_pandas(), npartitions=4)
    near, far = (cutline.evaluate("late", "score", data=f, **options).at(0.6).over_time("at", "week") for f in frames)
    assert figures(far)[:, :6] == pytest.approx(figures(near)[:, :6], nan_ok=True)


def test_the_data_is_read_once(log, tmp_path, readings):
    (log := log[::4]).write_csv(path := tmp_path / "log.csv")
    options = {"time": "at", "by": "zone", "unit": "person", "volume": 1000}
    ev = cutline.evaluate("late", "score", data=path, drop_missing=True, memory_limit="2GB", **options)
    point = ev.at(0.6, where="alerts_per_day <= 400")
    point.report(tmp_path / "report.html")
    assert sum(window.rows for window in point.over_time("at", "day")) == len(log) and len(readings) == 1
    each = cutline.evaluate("label", "score", data=log, **options).best_each("f1")
    assert cutline.check(each, path, label="late", memory_limit="2GB").windows[-1].is_late and len(readings) == 2


def test_windows_of_partly_labelled_rows(log, tmp_path):
    log[::4].with_columns(pl.when((pl.col("score") > 0.6) | (pl.col("w") < 0.3)).then("label")).write_csv(
        tmp_path / "a.csv"
    )
    options = {"data": tmp_path / "a.csv", "partly_labelled": True, "time": "at", "every": "week"}
    near, far = (cutline.evaluate("label", "score", **options, memory_limit=limit) for limit in (None, "2GB"))
    assert figures(far.at(0.6).over_time()) == pytest.approx(figures(near.at(0.6).over_time()))
