import asyncio
import base64
import csv
import io
import json
import runpy
import shlex
from contextlib import closing
from pathlib import Path

import msgspec
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import cutline
from cutline.arguments import read_number
from cutline.hosts.notebook import Explorer
from cutline.hosts.workspace import Workspace
from cutline.policy.choice import Choice
from cutline.results.point import choose

SCORES = st.sampled_from(["f2", "f4", "f8", "i1", "i8", "u8"]).flatmap(
    lambda kind: arrays(kind, st.integers(1, 30), elements={"allow_nan": False, "allow_infinity": False})
)


def ask(workspace, view, **asked):
    return json.loads(workspace.answer(view, msgspec.to_builtins(workspace.opening) | asked))


def column(table, name):
    return np.frombuffer(base64.b64decode(table["columns"][name]))


@settings(max_examples=80, deadline=None, derandomize=True)
@given(SCORES, st.booleans())
def test_every_stop_and_bar_is_an_exact_count(scores, lower):
    labels = np.arange(len(scores)) % 3 == 0
    scene = ask(Workspace(cutline.evaluate(labels, scores, lower_is_positive=lower)._model), "view", scene=True)[
        "scene"
    ]
    cuts = np.array([read_number(text, "A stop") for text in scene["stops"]["texts"]], object)[:, None]
    flagged = (scores.astype(object) <= cuts if lower else scores.astype(object) >= cuts).astype(bool)
    assert column(scene["stops"], "tp").tolist() == (flagged & labels).sum(axis=1).tolist()
    assert column(scene["stops"], "fp").tolist() == (flagged & ~labels).sum(axis=1).tolist()
    assert len(set(flagged.sum(axis=1))) == len(np.unique(scores)) + 1
    assert sorted(scene["dots"]["positives"]) == sorted(scores[labels].astype(float))
    for bars in scene["histograms"].values():
        assert (sum(bars["positives"]), sum(bars["negatives"])) == (labels.sum(), (~labels).sum())
        assert np.all(np.array(bars["edges"][1:], float) > np.array(bars["edges"][:-1], float))


def test_the_page_opens_on_the_choice_that_the_command_made():
    ev = cutline.evaluate(*cutline.simulate(), prevalence=0.1, volume=1000)
    choice = Choice(None, cutline.Cost(fp=1, fn=9.5), ["recall >= 70%", "alerts_per_day < 300"])
    workspace = Workspace(ev._model, choice)
    point = workspace.shown(workspace.opening).point
    assert (point.threshold, point.choice.to_dict()) == (choose(ev._model, choice).threshold, choice.to_dict())


def test_slow_validation_waits_to_be_asked_for(monkeypatch):
    columns = cutline.simulate(samples=300)
    assert ask(Workspace(cutline.evaluate(*columns)._model), "validation") is not None
    monkeypatch.setattr("cutline.inference.resampling.validation.QUICK_SECONDS", 0)
    workspace = Workspace(cutline.evaluate(*columns, weights=[2.0] * 300)._model)
    assert ask(workspace, "validation") is None
    assert ask(workspace, "validation", insist=True)["expected"]["f1"] == pytest.approx(0.885, abs=0.05)


def test_rows_on_disk_are_validated_too(tmp_path):
    pl.DataFrame(cutline.simulate(samples=3000), ["label", "score"]).write_parquet(path := tmp_path / "rows.parquet")
    on_disk, in_memory = (Workspace(cutline.evaluate(data=path, memory_limit=limit)._model) for limit in ("1GB", None))
    assert ask(on_disk, "validation")["text"] == ask(in_memory, "validation")["text"]


def test_exported_text_is_never_a_formula_and_numbers_stay_numbers():
    notes = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\tx", "-0.5", "plain, with a comma"]
    frame = pl.DataFrame({"label": [1] * 8, "score": -np.arange(1.0, 9), "=note": notes})
    workspace = Workspace(cutline.evaluate("label", "score", data=frame)._model, Choice(0))
    header, *rows = csv.reader(io.StringIO(ask(workspace, "cases_file", cell="fn", nearest=True)))
    assert (header[2], rows[0][1]) == ("'=note", "-1.0")
    assert [row[2] for row in rows] == [f"'{note}" for note in notes[:6]] + notes[6:]


def test_a_widget_tells_observers_and_refuses_a_bad_threshold():
    ev = cutline.evaluate(*cutline.simulate())
    widget, seen = Explorer(ev._model, cutline.OperatingPoint), []
    assert widget.threshold == ev.best("f1").threshold
    widget.observe(lambda change: seen.append((change.new, widget.point.tp)), "threshold")
    widget.threshold = np.float64(0.7)
    with pytest.raises(cutline.InputError, match="must be a number"):
        widget.threshold = "high"
    assert seen == [(0.7, ev.at(0.7).tp)]


@pytest.mark.parametrize("view", ["report_file", "decision_file"])
def test_a_goal_that_cannot_be_met_is_not_saved_as_a_decision(view):
    goal = Choice(None, "f1", ["precision >= 1", "recall >= 1"])
    with pytest.raises(cutline.InputError, match="no decision to save"):
        ask(Workspace(cutline.evaluate(*cutline.simulate())._model, goal), view)


@pytest.mark.parametrize(("typed", "volume"), [("50,000", 50_000), ("50 000", 50_000), ("50.000", None)])
def test_cases_a_day_are_read_as_the_command_reads_them(typed, volume):
    workspace = Workspace()
    source = msgspec.to_builtins(workspace.opening.source) | {"volume": typed}
    if volume is None:
        with pytest.raises(cutline.InputError, match="thousands"):
            ask(workspace, "view", source=source)
    else:
        stop = ask(workspace, "view", source=source)["point"]["stop"]
        assert column(stop, "alerts_per_day") == pytest.approx(volume * column(stop, "flag_rate"))


def test_a_long_name_of_an_upload_is_the_one_in_the_command():
    async def chunks():
        yield b"label,score\n1,0.9\n0,0.2\n1,0.6\n"

    name = "scores " * 20 + "of march.csv"
    with closing(Workspace()) as workspace:
        key = asyncio.run(workspace.uploads.receive(name, chunks()))
        query = ask(workspace, "open", file=key, options={"label": "label", "score": "score", "by": ""})
        recipes = {each["label"]: each["text"] for each in ask(workspace, "view", **query)["point"]["recipes"]}
    assert shlex.split(recipes["Command"])[2] == name


def test_the_types_of_the_page_are_those_of_python():
    made = runpy.run_path(Path(__file__).parents[2] / "web" / "make_protocol.py")
    assert made["source"]() == made["TARGET"].read_text("utf-8"), "Run python web/make_protocol.py"


def test_rows_that_hold_many_observations_are_counted_as_rows():
    frame = pl.DataFrame({"n": [700, 800, 5], "label": [1, 1, 0], "score": [0.9, 0.8, 0.1]})
    workspace = Workspace(cutline.evaluate("label", "score", data=frame, counts="n")._model)
    listed = ask(workspace, "cases", cell="tp", nearest=True)
    assert (listed["total"], listed["columns"]) == (2, ["score", "label", "n"])
    assert column(ask(workspace, "view")["point"]["stop"], "tp") == 1500
