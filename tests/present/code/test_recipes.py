"""Each pasted rule, run on the engine that it is for."""

import sqlite3
from contextlib import closing

import adbc_driver_postgresql.dbapi
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from reference import gaussian
from sklearn.linear_model import LogisticRegression

import cutline

NAME = "p\"; DROP TABLE t; -- '<b>$x$\\"


@pytest.fixture(params=["pandas", "Polars", "SQLite", "DuckDB", "PostgreSQL"])
def flagged(request):
    """A function from a point and a frame to the numbers of the rows that the engine flags."""

    def in_python(point, frame):
        names = {"df": frame if request.param == "Polars" else pd.DataFrame(frame.to_dict(as_series=False))}
        exec(point.recipes()["python"], names)
        return [row for row, flag in enumerate(names["flagged"].to_list()) if flag]

    def in_sql(point, frame):
        frame, query = frame.with_row_index("n"), f"SELECT n FROM t WHERE {point.recipes()['sql']} ORDER BY n"
        table = frame.cast({"n": pl.Int32}).to_arrow(compat_level=pl.CompatLevel.oldest())
        if request.param == "DuckDB":
            with duckdb.connect() as database:
                database.from_arrow(table).create("t")
                return [n for (n,) in database.sql(query).fetchall()]
        if request.param == "SQLite":
            with closing(sqlite3.connect(":memory:")) as database:
                frame.to_pandas().to_sql("t", database)
                return [n for (n,) in database.execute(query)]
        with adbc_driver_postgresql.dbapi.connect(request.getfixturevalue("postgres")) as link, link.cursor() as cursor:
            cursor.adbc_ingest("t", table, temporary=True)
            return [n for (n,) in cursor.execute(query).fetchall()]

    return in_python if request.param in ("pandas", "Polars") else in_sql


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_rule_flags_the_counted_rows_and_no_missing_score(flagged, lower, dtype):
    labels, scores = gaussian(50, 50, -1.5 if lower else 1.5)
    scores[[0, 70]], scores[[1, 71]] = np.nan, [-999, 999]
    frame = pl.DataFrame({"y": labels, NAME: scores.astype(dtype)})
    ev = cutline.evaluate("y", NAME, data=frame, lower_is_positive=lower, drop_missing=True, missing=[-999, 999])
    for point in (ev.best("youden"), ev.at(np.inf), ev.at(-np.inf)):
        assert labels[flagged(point, frame)].tolist() == [1] * point.tp + [0] * point.fp


@pytest.mark.parametrize("lower", [False, True])
def test_scores_that_were_exported_from_a_real_column(flagged, lower, request):
    exported = pl.DataFrame({"y": np.arange(99) % 2, "s": np.arange(1, 100) / 100})
    ev = cutline.evaluate("y", "s", data=exported, lower_is_positive=lower)
    stored = exported if "pandas" in request.node.name else exported.cast({"s": pl.Float32})
    for threshold in (0.1, 0.3, 0.5, 0.7, 0.9):
        point = ev.at(threshold)
        assert len(flagged(point, stored)) == point.tp + point.fp


@pytest.mark.parametrize(
    "scores",
    [[True, False, True, False], [2**60 + 1, 2**60, 2**60 + 2, 3], [0.1 + 0.2, 0.3, 0.5, 0.1], [5e-324, 0.0, 1, 0]],
)
def test_booleans_and_scores_that_are_barely_apart(flagged, scores):
    frame = pl.DataFrame({"y": [1, 0, 1, 0], "s": scores}, strict=False)
    assert flagged(cutline.evaluate("y", "s", data=frame).best(), frame) == [0, 2]


@pytest.mark.parametrize("classes", [(0, 1), ("No", "Yes"), (False, True)])
def test_a_confidence_in_the_predicted_class(flagged, classes):
    hundredths = np.arange(1, 100)
    said = [classes[int(value >= 50)] for value in hundredths]
    frame = pl.DataFrame({"y": hundredths % 2, "said": said, "s": np.maximum(hundredths, 100 - hundredths) / 100})
    ev = cutline.evaluate("y", "s", data=frame, predicted="said")
    for cut in (7, 30, 44, 50, 71):
        assert flagged(ev.at(cut / 100), frame) == np.flatnonzero(hundredths >= cut).tolist()


def test_the_rule_of_one_group_flags_no_other(flagged):
    frame = pl.DataFrame({"y": [1, 0, 1, 0], "s": [0.9, 0.1, 0.95, 0.2], "g": ["it's", "it's", "b", "b"]})
    assert flagged(cutline.evaluate("y", "s", data=frame, by="g").groups["it's"].best(), frame) == [0]


@pytest.mark.parametrize(
    ("classes", "options"),
    [
        ([0, 1], {}),
        (["0", "1"], {}),
        ([False, True], {}),
        ([0.0, 1.0], {"positive": 1}),
        (["ok", NAME], {"positive": NAME}),
        ([2, 1], {"positive": 1}),
        (["c", "a", "b"], {"positive": "a", "one_vs_rest": True}),
    ],
)
@pytest.mark.parametrize("method", ["predict_proba", "decision_function"])
def test_the_scikit_learn_rule_gives_the_same_counts(classes, options, method, tmp_path):
    codes, feature = gaussian(60, 60)
    codes[-20:] = len(classes) - 1
    labels, features = np.array(classes)[codes], feature[:, None]
    model = LogisticRegression().fit(features, labels)
    column, scores = list(model.classes_).index(classes[1]), getattr(model, method)(features)
    pl.DataFrame({"y": labels, "s": scores[:, column] if scores.ndim == 2 else scores * (2 * column - 1)}).write_csv(
        tmp_path / "a.csv"
    )
    point = cutline.evaluate("y", "s", data=tmp_path / "a.csv", **options).best()
    exec(point.recipes()["sklearn"], names := {"model": model})
    flags = names["flag"](features) if len(classes) > 2 else names["classifier"].predict(features) == classes[1]
    assert ((flags & (codes == 1)).sum(), flags.sum()) == (point.tp, point.tp + point.fp)
