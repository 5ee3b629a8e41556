"""A result reproduces itself, under any mix of options."""

import json
import re
import shlex
import sys
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pytest
import xlsxwriter

import cutline
from cutline.cli import main
from cutline.data.schema import OPTIONS

CLASSES = ["it's -a", "ok", "unsure"]
# Where the work is done changes no result, and a database's query is tried with the databases.
NOT_MIXED = {"memory_limit", "scheduler", "query"}


def random_case(seed):
    """Rows, and the options of `evaluate` that they call for."""
    random, rows = np.random.default_rng(seed), 400

    def chance(share=0.3):
        return random.random() < share

    labels = random.random(rows) < 0.4
    score = (1 / (1 + np.exp(1.2 - 2.4 * labels - random.normal(size=rows)))).round(random.choice([2, 6]))
    columns = {"kind": labels.astype(int), "s": score, "rival": (score + random.normal(0, 0.2, rows)).round(4)}
    columns |= {"w": random.uniform(0.5, 2, rows).round(2), "n": random.integers(1, 4, rows)}
    columns |= {"zone": random.choice(["north", "so uth"], rows), "an amount": random.integers(1, 20, rows)}
    options = {"label": "kind", "score": "s"}
    if chance(0.2):
        columns |= {"said": (score >= 0.5).astype(int), "s": np.maximum(score, 1 - score).round(6)}
        options["predicted"] = "said"
    elif chance():
        columns["s"], options["lower_is_positive"] = -score, True
    if "predicted" not in options and chance(0.5):
        columns["kind"] = np.array(CLASSES)[np.where(labels, 0, 1 + (random.random(rows) < 0.1))]
        options |= {"positive": CLASSES[0], **({"negative": "ok"} if chance(0.5) else {"one_vs_rest": True})}
    if "predicted" not in options and chance():
        options |= {"rivals": ["rival"], **({"turn": [str(random.choice(["rival", "s"]))]} if chance(0.6) else {})}
    if chance(0.5):
        columns["s"][:20], columns["rival"][20:60] = 999, 999
        options |= {"drop_missing": True, "missing": ["999"]}
    chosen = {"weights": "w", "counts": "n", "prevalence": 0.1, "volume": 1.125 if chance() else 900, "by": "zone"}
    options |= {name: value for name, value in chosen.items() if chance()}
    options |= {"group": "so uth"} if "by" in options and chance(0.5) else {}
    options |= {"sheet": "second"} if chance(0.15) else {}
    if chance():
        columns["person"], options["unit"] = random.integers(0, 120, rows), "person"
    elif chance():
        columns["user_id"] = random.integers(0, 120, rows)
    frame = pl.DataFrame(columns)
    if "rivals" not in options and "predicted" not in options and chance():
        has_label = pl.Series(random.random(rows) < np.where(score > 0.5, 0.9, 0.5))
        frame, options["partly_labelled"] = frame.with_columns(pl.when(has_label).then("kind")), True
    if chance():
        frame = frame.with_columns(when=1_740_000_000 + random.integers(0, 10**6, rows))
        options |= {"time": "when", "every": "2d", **({"time_zone": "Asia/Tokyo"} if chance(0.5) else {})}
    return frame, options


def random_point(ev, options, seed):
    random = np.random.default_rng(seed + 1000)
    where = [None, "recall >= 0.4", ["recall >= 0.3", "fpr < 0.99"]][random.integers(3)]
    cost = [None, cutline.Cost(fp=1.125, fn=4), cutline.Cost(fp=5, fn="an amount", tp=5)][random.integers(3)]
    goal = {"where": where, "every_group": bool(where and "by" in options and "group" not in options)}
    if random.random() < 0.25:
        return ev.at(-0.5 if "lower_is_positive" in options else 0.5, cost=cost, **goal)
    guarantee = 0.9 if where and not options.keys() & {"partly_labelled", "turn"} and random.random() < 0.5 else None
    return ev.best(cost or str(random.choice(["f1", "youden", "f2"])), guarantee=guarantee, **goal)


def write(frame, options, folder):
    folder.mkdir()
    if "sheet" not in options:
        frame.write_csv(folder / "it's here.csv")
        return folder / "it's here.csv"
    with xlsxwriter.Workbook(folder / "book.xlsx") as book:
        frame.head(50).write_excel(book, "first")
        frame.write_excel(book, "second")
    return folder / "book.xlsx"


SEEDS = range(40)


def test_the_cases_hold_every_option():
    assert {name for seed in SEEDS for name in random_case(seed)[1]} == OPTIONS.keys() - NOT_MIXED


@pytest.mark.parametrize("seed", SEEDS)
def test_every_way_back_gives_the_same_threshold_and_counts(seed, tmp_path, monkeypatch):
    frame, options = random_case(seed)
    path = write(frame, options, tmp_path / "private-folder")
    ev = cutline.evaluate(data=path, **{name: value for name, value in options.items() if name != "group"})
    point = random_point(ev.groups[options["group"]] if "group" in options else ev, options, seed)
    monkeypatch.chdir(path.parent)
    point.save("saved.json")
    for name in ("r.html", "r.md"):
        point.report(name, validate=False)
        assert "private-folder" not in (text := Path(name).read_text("utf-8"))
        assert "so uth" in text or "group" not in options
    views = json.loads(re.search(r'id="cutline-recorded">(.*?)</script>', Path("r.html").read_text("utf-8"))[1])
    recipes = {recipe["label"]: recipe["text"] for recipe in views["view"]["point"]["recipes"]}

    exec(recipes["Python"], names := {})
    assert names["p"].decision().to_json() == Path("saved.json").read_text("utf-8")
    monkeypatch.setattr(sys, "argv", [*shlex.split(recipes["Command"]), "--no-validate", "--save", "again.json"])
    with pytest.raises(SystemExit, match="0"):
        main()
    assert cutline.load("again.json").to_dict() == cutline.load("saved.json").to_dict()
    result = cutline.check("saved.json", path)
    assert result.same_data and result.same_counts and result.new["fp"] == pytest.approx(point.fp)
    assert result.status != "broken" or "not met" in [verdict.status for verdict in point.constraints]

    # A rule cannot know which rows were left out for their label or for a rival's score.
    is_left_out = "negative" in options and "partly_labelled" not in options
    kept = frame.filter(pl.col("kind").cast(str) != "unsure") if is_left_out else frame
    kept = kept.filter(pl.col("rival") != 999) if "rivals" in options else kept
    kept = kept if "counts" in options else kept.with_columns(n=1)
    exec(recipes["Rule in Python"], names := {"df": kept})
    by_sql = duckdb.sql(f"SELECT coalesce(sum(n), 0) FROM kept WHERE {recipes['Rule in SQL']}").fetchall()[0][0]
    scored = kept.filter(pl.col("s") != 999, pl.col("zone") == options.get("group", pl.col("zone")))
    flags = cutline.load("saved.json").flag(scored["s"], predicted=scored.get_column("said", default=None))
    wanted = sum(point._point._every_row[:2])
    assert (kept.filter(names["flagged"])["n"].sum(), by_sql, scored.filter(flags)["n"].sum()) == (wanted,) * 3


def test_a_recorded_sheet_does_not_bind_data_that_has_none(tmp_path):
    frame, options = random_case(0)[0], {"label": "n", "score": "s", "positive": 1, "one_vs_rest": True, "sheet": 2}
    point = cutline.evaluate(data=write(frame, options, tmp_path / "book"), **options).best()
    assert cutline.check(point, write(frame, {}, tmp_path / "text")).same_counts
