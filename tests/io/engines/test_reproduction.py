"""What is made from a database or a nested column leads back to the same rows, and never to the password."""

import json
import re
import shlex
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import adbc_driver_postgresql.dbapi
import duckdb
import msgspec
import pandas as pd
import polars as pl
import pytest

import cutline
from cutline.cli import main
from cutline.hosts.workspace import Workspace

QUERY = "SELECT label, score\nFROM lapsed WHERE zone <> 'so''uth' AND id % 3 > 0 -- it's \"most\""


@pytest.fixture(params=["sqlite", "postgresql"])
def address(request, scored, tmp_path, monkeypatch):
    (folder := tmp_path / "private-folder").mkdir()
    monkeypatch.chdir(folder)
    if request.param == "sqlite":
        with closing(sqlite3.connect("a.db")) as connection:
            scored.to_pandas().to_sql("lapsed", connection, index=False)
        return f"sqlite:///{folder}/a.db"
    postgres = request.getfixturevalue("postgres")
    with adbc_driver_postgresql.dbapi.connect(postgres, autocommit=True) as connection, connection.cursor() as cursor:
        cursor.adbc_ingest("lapsed", scored.to_arrow(), "replace")
    return postgres


@pytest.fixture
def run(monkeypatch, capfd):
    def run(*words):
        monkeypatch.setattr(sys, "argv", ["cutline", *map(str, words)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, "".join(capfd.readouterr())

    return run


def recipes_in(report):
    views = json.loads(re.search(r'id="cutline-recorded">(.*?)</script>', Path(report).read_text("utf-8"))[1])
    return {recipe["label"]: recipe["text"] for recipe in views["view"]["point"]["recipes"]}


def test_a_query_reproduces_itself(address, run, scored, monkeypatch):
    status, said = run("report", address, "--query", QUERY, "--best", "f1", "-o", "r.html", "--save", "saved.json")
    saved = Path("saved.json").read_text("utf-8")
    assert (status, json.loads(saved)["data"]["rows"]) == (0, 2000)
    assert not re.search("sesame|private-folder", saved + Path("r.html").read_text("utf-8"))
    checked = run("check", "saved.json", address)
    assert checked[0] == 0 and "sesame" not in said + checked[1]

    recipes, result = recipes_in("r.html"), cutline.check("saved.json", address)
    assert result.same_data and result.same_counts
    monkeypatch.setenv("PGPASSWORD", "open-sesame")
    exec(recipes["Python"], names := {})
    assert names["p"].decision().to_json() == saved
    assert run(*shlex.split(recipes["Command"])[1:], "--no-validate", "--save", "again.json")[0] == 0
    assert Path("again.json").read_text("utf-8") == saved

    # Another query takes the recorded one's place, and a file needs none.
    scored.write_csv("all.csv")
    for data, options in [(address, {"query": "SELECT * FROM lapsed"}), ("all.csv", {})]:
        assert not cutline.check("saved.json", data, **options).same_data
    assert run("eval", address, "--query", QUERY, "--best", "f1", "--test", "all.csv")[0] == 0


@pytest.mark.parametrize("address", ["postgresql"], indirect=True)
def test_the_command_never_repeats_a_password(address, run):
    long = address.replace("tester", "t" * 19)  # so that a quotation ends inside the password
    for words in [
        ["eval", address],
        ["eval", address, "--query", "SELECT label, score AS a, id % 7 AS b FROM lapsed"],
        ["eval", address, "--query", "nonsense"],
        ["eval", address, address],
        [address],
        ["check", address, "saved.json"],
        ["eval", "a.csv", f"--test={address}", "--threshold", long],
        ["table", address, "--query", QUERY, "-o", address],
    ]:
        status, said = run(*words)
        assert status == 2 and "open-s" not in said, said


def test_the_page_never_holds_a_password(address):

    workspace = Workspace(cutline.evaluate(data=address, query=QUERY)._model)
    shown = workspace.answer("start", {}) + workspace.answer(
        "view", msgspec.to_builtins(workspace.opening) | {"scene": True}
    )
    workspace.close()
    assert "--query" in shown and "sesame" not in shown


SCORES = pl.Series("s", [0.7, 0.2, 0.9, 0.69, None, 0.71])
NESTED = {
    "r.top.score": pl.struct(top=pl.struct(score="s")),
    "r.single": pl.struct(single=pl.col("s").cast(pl.Float32)),
    "r": pl.when(pl.col("s").is_not_null()).then(pl.concat_list(1 - pl.col("s"), "s")),
    "r[1]": pl.format("[{},{}]", 1 - pl.col("s"), "s"),
}


@pytest.mark.parametrize("score", NESTED)
def test_pasted_rules_reach_into_records_and_vectors(tmp_path, score):
    frame = SCORES.to_frame().select(label=pl.Series([1, 0, 1, 0, 0, 1]), r=NESTED[score])
    frame.write_parquet(path := tmp_path / "a.parquet")
    cutline.evaluate("label", score, data=path, drop_missing=True).best("f1").report(
        tmp_path / "r.html", validate=False
    )
    recipes = recipes_in(tmp_path / "r.html")
    for df in (frame, pd.read_parquet(path)):
        exec(recipes["Rule in Python"], names := {"df": df})
        assert list(names["flagged"]) == [True, False, True, False, False, True]
    assert duckdb.sql(f"SELECT label FROM '{path}' WHERE {recipes['Rule in SQL']}").fetchall() == [(1,)] * 3


@pytest.mark.parametrize("address", ["postgresql"], indirect=True)
def test_pasted_sql_finds_an_element_in_postgresql(address):
    query = "SELECT label, ARRAY[1 - score, score]::real[] AS p FROM lapsed"
    (point := cutline.evaluate("label", "p", data=address, query=query).best("f1")).report("r.html", validate=False)
    with adbc_driver_postgresql.dbapi.connect(address) as connection, connection.cursor() as cursor:
        cursor.execute(f"SELECT count(*) FROM ({query}) AS q WHERE {recipes_in('r.html')['Rule in SQL']}")
        assert cursor.fetchone() == (point.tp + point.fp,)


def test_pasted_rules_know_nested_columns_and_every_spelling_of_a_group(scored, tmp_path):
    zone = pl.when(pl.col("id") % 3 == 0).then(pl.col("zone").str.to_uppercase() + " ").otherwise("zone")
    df = scored.select("label", r=pl.struct("score", zone=zone))
    ev = cutline.evaluate("label", "r.score", by="r.zone", data=df)
    each, north, band = ev.best_each("f1"), ev.groups["North"].best("f1"), ev.band(flag=0.8, clear=0.3)
    north.report(tmp_path / "r.html", validate=False)
    shown = recipes_in(tmp_path / "r.html")
    for point, python, sql in [
        (each.overall, *each.recipes().values()),
        (north, shown["Rule in Python"], shown["Rule in SQL"]),
    ]:
        exec(python, names := {"df": df})
        assert sum(names["flagged"]) == len(duckdb.sql(f"FROM df WHERE {sql}").fetchall()) == point.tp + point.fp
    exec(band.recipes()["python"], names := {"df": df})
    assert (names["route"] == "flag").sum() == (scored["score"] >= 0.8).sum()
