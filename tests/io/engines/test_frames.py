import pickle
import sqlite3

import duckdb
import ibis
import numpy as np
import polars as pl
import pyarrow as pa
import pytest

import cutline
from cutline.io import memory

LIMITS = pytest.mark.parametrize("limit", [None, "2GB"])
ODD = "interval 1 day AS wait, 'infinity'::timestamp AS until, uuid() AS key, {'a': [id]} AS more, 1::hugeint AS id2"


@pytest.fixture
def duck(scored):
    with duckdb.connect() as connection:
        connection.register("scored", scored.to_arrow())
        yield connection


@LIMITS
def test_duckdb_in_a_new_order_each_time(duck, assert_like_scored, limit):
    assert_like_scored(duck.sql(f"SELECT *, {ODD} FROM scored ORDER BY random()"), memory_limit=limit)


@LIMITS
def test_only_the_needed_columns_are_computed(duck, limit):
    relation = duck.sql("SELECT label, score, error('asked for') || id AS text FROM scored")
    assert cutline.evaluate("label", "score", data=relation, memory_limit=limit, predicted=False).rows == 3000


def test_resampling_does_not_depend_on_the_order(duck):
    points = [cutline.evaluate(data=duck.sql("FROM scored ORDER BY random()")).best("f1") for _ in range(2)]
    assert str(points[0].validate().to_dict()) == str(points[1].validate().to_dict())


@LIMITS
def test_rows_that_change_between_readings_are_refused(duck, limit):
    ev = cutline.evaluate("label", "score", data=duck.sql("FROM scored WHERE random() < 0.5"), memory_limit=limit)
    with pytest.raises(cutline.InputError, match="gave other rows"):
        ev.best(cutline.Cost(fp=1, fn="amount"))


def test_nothing_is_matched_by_position(duck):
    relation = duck.sql("SELECT *, score * random() AS worse FROM scored")
    with pytest.raises(cutline.InputError, match="no fixed order"):
        cutline.evaluate("label", "score", data=relation, weights=np.ones(3000))
    first, second = (cutline.evaluate("label", score, data=relation) for score in ("score", "worse"))
    with pytest.raises(cutline.InputError, match="no fixed order"):
        first.best(cutline.Cost(fp=1, fn=np.ones(3000)))
    assert not cutline.compare(first, second).paired
    with pytest.raises(cutline.InputError):
        cutline.compare(first, second, paired=True)


@LIMITS
def test_a_bad_row_is_known_by_its_cells(duck, limit):
    relation = duck.sql("SELECT label, if(id = 7, NULL, score) AS score, id FROM scored")
    with pytest.raises(cutline.InputError, match=r"1 missing value, at a row with score = NULL, .*id = 7"):
        cutline.evaluate("label", "score", by="id", data=relation, memory_limit=limit)


def test_structs_and_vectors(duck, scored):
    relation = duck.sql("SELECT label, {'p': [1 - score, score]} AS result FROM scored")
    ev = cutline.evaluate("label", "result.p", data=relation)
    assert (ev.origin.score, ev.auc) == ("result.p[1]", cutline.evaluate(data=scored).auc)
    assert ev.at(0.9).cases("fp", limit=3).height == 3


def test_a_pickled_result_keeps_what_it_has_read(duck):
    ev = cutline.evaluate(data=duck.sql("FROM scored"), by="zone")
    again = pickle.loads(pickle.dumps(ev))
    assert again.at(0.5).by_group().to_dict() == ev.at(0.5).by_group().to_dict()
    with pytest.raises(cutline.InputError, match="Evaluate it again"):
        again.at(0.5).cases("fp")


def test_what_will_not_fit_asks_for_a_limit(duck, monkeypatch):
    monkeypatch.setattr(memory, "ALWAYS_THERE", 0)
    monkeypatch.setattr(memory, "free_memory", lambda: 1000)
    with pytest.raises(cutline.InputError, match="Give a `memory_limit`"):
        cutline.evaluate(data=duck.sql("FROM scored"))


@LIMITS
@pytest.mark.parametrize("backend", ["duckdb", "sqlite"])
def test_ibis(scored, assert_like_scored, backend, limit):
    table = ibis.memtable(scored.to_arrow())
    table = table if backend == "duckdb" else ibis.sqlite.connect().create_table("scored", table)
    assert_like_scored(table.order_by(ibis.random()), memory_limit=limit)


def test_a_lazy_polars_frame_keeps_to_a_limit(scored, assert_like_scored):
    assert_like_scored(scored.lazy().sort(pl.col("id").shuffle()), memory_limit="2GB")


@LIMITS
@pytest.mark.parametrize("kind", ["sqlite", "rows as dicts", "duckdb", "arrow"])
def test_results_that_can_be_read_once(scored, duck, assert_like_scored, kind, limit):
    connection = sqlite3.connect(":memory:")
    scored.to_pandas().to_sql("scored", connection, index=False)
    if kind == "rows as dicts":
        connection.row_factory = lambda _, row: dict(zip(scored.columns, row, strict=True))
    result = (duck if kind == "duckdb" else connection).execute("SELECT * FROM scored")
    assert_like_scored(scored.to_arrow().to_reader(700) if kind == "arrow" else result, memory_limit=limit)


def test_a_cursor_with_no_result():
    with pytest.raises(cutline.InputError, match="Execute a query"):
        cutline.evaluate(data=sqlite3.connect(":memory:").cursor())


def test_an_arrow_table_may_hold_types_that_polars_lacks():
    odd = {
        "wait": pa.array([(1, 2, 3)] * 3, pa.month_day_nano_interval()),
        "runs": pa.RunEndEncodedArray.from_arrays([3], [1]),
        "wide": pa.array([1, 2, 3], pa.decimal256(76, 9)),
        "at": pa.array([0, 1, 2**63 - 1], pa.timestamp("us", "+05:30")),
    }
    ev = cutline.evaluate(data=pa.table({"label": [1, 0, 1], "score": [0.2, 0.5, 0.9], **odd}), weights="wide")
    assert (ev.auc, ev.at(0.5).cases("tp")["at"].to_list()) == (0.75, [None])
