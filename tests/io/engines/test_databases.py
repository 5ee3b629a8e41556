import pickle
import sqlite3
import sys
import traceback
from contextlib import closing

import adbc_driver_postgresql.dbapi
import numpy as np
import pytest

import cutline
from cutline.io.engines.addresses import with_escaped_password, without_password

EVERY_ROW = "SELECT * FROM scored ORDER BY random() -- any order\n;"


@pytest.fixture(scope="module")
def sqlite(scored, tmp_path_factory):
    with closing(sqlite3.connect(path := tmp_path_factory.mktemp("sqlite") / "a #1.db")) as connection:
        scored.to_pandas().to_sql("scored", connection, index=False)
    return f"sqlite:///{path}"


@pytest.fixture(scope="module")
def postgresql(postgres, scored):
    with adbc_driver_postgresql.dbapi.connect(postgres, autocommit=True) as connection, connection.cursor() as cursor:
        cursor.adbc_ingest("scored", scored.to_arrow(), "replace")
        cursor.execute("CREATE SEQUENCE IF NOT EXISTS tickets")
        cursor.execute("CREATE ROLE odd LOGIN SUPERUSER PASSWORD 'p@ss/w:rd#?x'")
    return postgres


@pytest.fixture(params=["sqlite", "postgresql"])
def address(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("limit", [None, "2GB"])
def test_a_query_in_any_order(address, assert_like_scored, limit):
    assert assert_like_scored(address, query=EVERY_ROW, memory_limit=limit).origin.schema.query == EVERY_ROW


def test_names_need_no_care(address):
    columns = 'a.id, b.id, a.label, b.score AS "it\'s ""%s"" ?"'
    query = f"WITH s AS (SELECT * FROM scored) SELECT {columns} FROM s a JOIN s b USING (id)"
    ev = cutline.evaluate("label", 'it\'s "%s" ?', data=address, query=query)
    assert (ev.rows, ev.at(0.5).cases("fp", limit=1).width) == (3000, 4)


def test_sqlite_types_no_column_from_its_first_rows(sqlite):
    score = "CASE WHEN id < 2000 THEN 0 WHEN id < 2999 THEN score ELSE '50%' END AS score"
    ev = cutline.evaluate("label", "score", data=sqlite, query=f"SELECT label, {score} FROM scored")
    assert {0, 0.5, 0.99} < set(ev.table()["threshold"])


def test_the_types_of_postgresql(postgresql, scored):
    odd = "interval '1 day' AS wait, 'infinity'::date AS until, gen_random_uuid(), '{}'::jsonb, '1.2.3.4'::inet"
    scores = "score::real AS r, score::numeric(9, 4) AS n, ARRAY[1 - score, score] AS v"
    query = f"SELECT label = 1 AS label, {scores}, {odd} FROM scored"
    for score, kind in [("r", np.float32), ("n", np.float64), ("v", np.float64)]:
        ev = cutline.evaluate("label", score, data=postgresql, query=query)
        assert (ev.auc, ev.to_dict()["score_type"]) == (cutline.evaluate(data=scored).auc, kind.__name__)
        assert ev.at(0.7).cases("tp", limit=2).height == 2


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM scored RETURNING label, score",
        "SELECT 1) AS x; COMMIT; DELETE FROM scored; SELECT * FROM (SELECT 1",
        "SELECT label, score * nextval('tickets') AS score FROM scored",
    ],
)
def test_a_query_changes_nothing(address, query):
    with pytest.raises(cutline.InputError, match="Cannot read"):
        cutline.evaluate("label", "score", data=address, query=query)
    assert cutline.evaluate(data=address, query=EVERY_ROW).rows == 3000


def test_what_is_wrong_is_named(address, tmp_path):
    for options, words in [
        ({}, "Give a `query`"),
        ({"query": "SELECT * FROM nowhere"}, "Cannot read .*nowhere"),
        ({"query": "SELECT * FROM scored WHERE id < 0"}, "has no rows"),
        ({"query": EVERY_ROW, "data": b"label,score"}, "`query` is for a database"),
        ({"query": EVERY_ROW, "data": f"sqlite:///{tmp_path}/new.db"}, "no database at"),
    ]:
        with pytest.raises(cutline.InputError, match=words):
            cutline.evaluate("label", "score", **{"data": address, **options})
    assert list(tmp_path.iterdir()) == []


def test_the_extra_names_itself(postgresql, monkeypatch):
    monkeypatch.setitem(sys.modules, "adbc_driver_postgresql", None)
    with pytest.raises(cutline.InputError, match=r"cutline\[sql\]"):
        cutline.evaluate(data=postgresql, query=EVERY_ROW)


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("postgresql://me:secret@host:5432/db", "postgresql://me@host:5432/db"),
        ("postgresql://me:s@e/c:r#e?t@host/db", "postgresql://me@host/db"),
        ("postgresql://me:s?key=t@host/db", "postgresql://me@host/db"),
        ("postgresql://me@corp:secret@host/db", "postgresql://me@corp@host/db"),
        ("postgresql://host:5432/db?password=se@cret&sslmode=require", "postgresql://host:5432/db?sslmode=require"),
        ("postgresql://host:5432/db?user=me@corp&sslpassword=secret", "postgresql://host:5432/db?user=me@corp"),
        ("postgresql://me@host:5432/db", "postgresql://me@host:5432/db"),
        ("--data=mysql://me:secret@host/db", "--data=mysql://me@host/db"),
        ("a:b@c.csv?password=1", "a:b@c.csv?password=1"),
    ],
)
def test_an_address_without_its_password(given, shown):
    assert without_password(given) == shown
    assert without_password(with_escaped_password(given)) == shown


def test_a_password_needs_no_escaping(postgresql):
    for password in ("p@ss/w:rd#?x", "p%40ss%2Fw%3Ard%23%3Fx"):
        address = postgresql.replace("tester:open-sesame", f"odd:{password}").replace("://", "+psycopg://")
        assert cutline.evaluate(data=address, query=EVERY_ROW).rows == 3000


@pytest.mark.parametrize(
    "spoil",
    [
        lambda address: address.replace("open-sesame", "open-sesame%zz"),
        lambda address: address.replace("/postgres", "/nothing").replace("/nothingql", "/postgresql"),
        lambda address: address + "?no such option",
        lambda address: address.replace("127.0.0.1", "[127.0.0.1"),
        lambda address: address.replace(":open-sesame", "") + "?password=open-sesame%zz",
        lambda address: address.replace("postgresql", "mysql"),
        lambda address: [address, "other.csv"],
    ],
)
def test_no_error_shows_the_password(postgresql, spoil):
    for options in ({"query": EVERY_ROW}, {}):
        with pytest.raises(cutline.InputError) as caught:
            cutline.evaluate(data=spoil(postgresql), **options)
        assert "sesame" not in "".join(traceback.format_exception(caught.value)) + repr(vars(caught.value))


def test_no_result_holds_the_password(postgresql, tmp_path):
    ev = cutline.evaluate(data=postgresql, query=EVERY_ROW)
    point = ev.best("f1")
    point.save(tmp_path / "decision.json")
    point.report(tmp_path / "report.html")
    point.report(tmp_path / "report.md")
    kept = [*(path.read_bytes() for path in tmp_path.iterdir()), pickle.dumps(point), repr(ev).encode()]
    assert not any(b"sesame" in content for content in kept)
    assert ev.origin.source == postgresql.replace(":open-sesame", "")


def test_a_query_under_a_memory_limit(postgresql):
    assert cutline.evaluate(data=postgresql, query="select label, score from scored", memory_limit="2GB").rows == 3000


def test_rows_to_label_come_with_their_other_columns(sqlite, scored):
    plan = cutline.rows_to_label("score", data=sqlite, query="SELECT id, score FROM scored", budget=50)
    assert plan["score"].to_list() == scored["score"][plan["id"]].to_list() and plan["id"].n_unique() == 50
