"""The pasted form of a band, and of a threshold for each part, gives what the decision gives."""

import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from reference import gaussian

import cutline

GROUPS = np.array(["o'hara", '"; --', "west"])


@pytest.fixture(params=["pandas", "Polars", "SQLite", "DuckDB"])
def applied(request):
    """A function from a rule and a frame to the column that its recipe gives."""

    def in_python(rule, frame):
        names = {"df": frame if request.param == "Polars" else frame.to_pandas()}
        exec(rule.recipes()["python"], names)
        found = names.get("route", names.get("flagged"))
        return [list(each) for each in found.values()] if isinstance(found, dict) else [[x or None for x in found]]

    def in_sql(rule, frame):
        query = f"SELECT {rule.recipes()['sql']} FROM t"
        with closing(duckdb.connect() if request.param == "DuckDB" else sqlite3.connect(":memory:")) as database:
            if request.param == "DuckDB":
                database.from_arrow(frame.to_arrow()).create("t")
            else:
                frame.to_pandas().to_sql("t", database)
            return [list(column) for column in zip(*database.execute(query).fetchall(), strict=True)]

    return in_python if request.param in ("pandas", "Polars") else in_sql


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("missing", [None, np.nan])
def test_a_band_never_clears_a_missing_score(applied, lower, missing):
    labels, scores = gaussian(200, 200, -1.5 if lower else 1.5)
    frame = pl.DataFrame({"y": [*labels, 0], "s": [*scores.tolist(), missing]})
    ev = cutline.evaluate("y", "s", data=frame, lower_is_positive=lower, drop_missing=True)
    band = ev.band(flag="precision >= 0.9", clear="npv >= 0.9")
    assert applied(band, frame) == [[*band.decision().route(scores), None]]


@pytest.mark.parametrize("fallback", [None, 0.5])
def test_each_group_gets_its_own_threshold(applied, fallback):
    labels, scores = gaussian(300, 300)
    frame = pl.DataFrame({"y": labels, "s": scores + np.arange(600) % 3, "g": GROUPS[np.arange(600) % 3]})
    each = cutline.evaluate("y", "s", data=frame, by="g").best_each(fallback=fallback)
    frame = frame if fallback is None else frame.with_columns(pl.col("g").replace("west", "east"))
    assert list(map(bool, *applied(each, frame))) == each.decision().flag(frame["s"], by=frame["g"]).tolist()


def test_python_refuses_a_group_with_no_threshold():
    labels, scores = gaussian(300, 300)
    frame = pd.DataFrame({"y": labels, "s": scores, "g": np.arange(600) % 3})
    recipe = cutline.evaluate("y", "s", data=frame, by="g").best_each().recipes()["python"]
    with pytest.raises(KeyError, match="3"):
        exec(recipe, {"df": frame.assign(g=frame["g"] + 1)})


def test_each_label_gets_its_own_column(applied):
    (a, s), (b, t) = gaussian(100, 300), gaussian(200, 200, seed=1)
    frame = pl.DataFrame({"a": a, "b": b, "s": s, "t": t + 3})
    each = cutline.evaluate_labels(["a", "b"], ["s", "t"], data=frame).best_each()
    assert applied(each, frame) == each.decision().flag(frame).T.tolist()


def test_labels_in_a_file_keep_the_paths_to_their_scores(tmp_path):
    (a, s), (b, t) = gaussian(100, 300), gaussian(200, 200, seed=1)
    frame = pl.DataFrame({"a": a, "b": b, "s": s, "t": t + 3}).select("a", "b", result=pl.struct("s", "t"))
    frame.write_parquet(path := tmp_path / "nested.parquet")
    each = cutline.evaluate_labels(["a", "b"], ["result.s", "result.t"], data=path).best_each()
    found = duckdb.sql(f"SELECT {each.recipes()['sql']} FROM '{path}'").fetchall()
    assert list(map(sum, zip(*found, strict=True))) == [point.tp + point.fp for point in each.values()]
    assert each.decision().flag(frame).tolist() == list(map(list, found))
