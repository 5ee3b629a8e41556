# ruff: noqa: F811
import json
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from cli.test_commands import run  # noqa: F401

import cutline

BAND = "--flag 'precision>=0.9' --clear 'npv>=0.97'"
EACH = "--by region --each --best recall --where 'precision>=0.7'"
LABELS = "--label label --score score --label spam --score p_spam"
ONE = "--label label --score score"


@pytest.fixture(autouse=True)
def posts(run):
    (labels, scores), (spam, p_spam) = (cutline.simulate(0.7, 0.3, 3000, seed) for seed in (0, 1))
    random = np.random.default_rng(0)
    columns = {"label": labels, "score": scores, "spam": spam, "p_spam": p_spam, "w": random.uniform(1, 3, 3000)}
    frame = pl.DataFrame(columns | {"region": random.choice(["north", "south"], 3000), "who": np.arange(3000) // 3})
    frame.write_csv("posts.csv")
    return frame


@pytest.mark.parametrize("rule", [f"{ONE} {BAND}", f"{ONE} {EACH} --fallback shared", LABELS])
@pytest.mark.parametrize("more", ["", "--weights w --volume 900", "--unit who --prevalence 0.2", "--memory-limit 1GB"])
def test_the_reports_command_gives_the_same_decision_which_checks_its_own_data(run, rule, more):
    assert run(f"report posts.csv {rule} {more} --no-validate -o r.md --save first.json").status == 0
    again = re.search(r"^cutline (eval .*)$", Path("r.md").read_text(), re.MULTILINE)[1]
    assert run(f"{again} --save second.json").status == 0
    first, second = (json.loads(Path(f"{name}.json").read_text()) for name in ("first", "second"))
    assert first["rule"] == second["rule"]
    result = run("check first.json posts.csv --json").json()
    assert result["same_data"] and result["same_counts"] and result["status"] != "broken"


def test_the_command_gives_what_python_gives(run, posts):
    ev = cutline.evaluate("label", "score", data=posts, by="region", volume=1000)
    band = ev.band(flag="precision >= 0.9", clear="npv >= 0.97")
    assert run(f"eval posts.csv {ONE} {BAND} --json").json()["band"]["table"] == band.table
    told = " ".join(run(f"eval posts.csv {ONE} {BAND} --volume 1000").out.split())
    assert f"clear when it is < {band.clear_point.threshold_text}" in told and "reviews a day" in told
    each = ev.best_each("recall", where="precision >= 0.7")
    parts = run(f"eval posts.csv {ONE} {EACH} --json").json()["each"]["parts"]
    assert [(part["name"], part["threshold"]) for part in parts] == [
        (name, each[name].threshold) for name in sorted(each, key=lambda name: each[name].recall)
    ]
    assert "with one shared threshold" in " ".join(run(f"eval posts.csv {ONE} {EACH}").out.split())


def test_a_broken_part_fails_the_check(run, posts):
    run(f"eval posts.csv {LABELS} --save labels.json")
    posts.with_columns(pl.col("p_spam") / 2).write_csv("later.csv")
    result = run("check labels.json later.csv")
    assert result.status == 1 and re.search(r"spam +f1 as recorded +broken", result.out)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (f"{ONE} --flag 'precision>=0.9'", "needs --flag and --clear"),
        (f"{ONE} {BAND} --best f1", "Leave out --best"),
        (f"{ONE} {BAND} --test posts.csv", "--test is for one threshold"),
        (f"{ONE} --each", "--by"),
        (f"{ONE} --fallback 0.5", "Give --each"),
        (f"{ONE} {EACH} --score p_spam", "one model"),
        ("--label label --label spam --score score", "a --score for each"),
    ],
)
def test_options_that_do_not_fit(run, options, said):
    result = run(f"eval posts.csv {options}")
    assert result.status == 2 and said in result.err
