import json
import math
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import random_case

import cutline

VERSION_1 = Path(__file__).with_name("decision_v1.json")


def fixed_rows():
    """The rows behind the saved file, made without a random stream that could change."""
    index = np.arange(1000)
    risk = index * 7919 % 1000 / 1000
    return pl.DataFrame({"kind": np.where(risk + index * 613 % 100 / 250 > 0.9, "fraud", "ok"), "risk": risk})


def test_a_version_1_file_opens_whole_and_knows_its_data():
    decision = cutline.load(VERSION_1)
    saved, opened = json.loads(VERSION_1.read_text()), decision.to_dict()
    assert (opened.pop("version"), opened["rule"].pop("kind"), opened["data"].pop("arrays")) == (2, "cut", [])
    assert opened | {"version": 1} == saved
    assert decision.flag([decision.threshold - 1e-9, decision.threshold]).tolist() == [False, True]
    result = cutline.check(VERSION_1, fixed_rows().reverse())
    assert result.same_data and result.same_counts and result.old["tp"] == result.new["tp"]


def test_a_version_2_file_opens_whole_and_knows_its_data():
    path = VERSION_1.with_name("decision_v2.json")
    assert cutline.load(path).to_dict() == json.loads(path.read_text())
    result = cutline.check(path, fixed_rows().with_columns(zone=pl.int_range(1000) % 3))
    assert result.same_data and result.same_counts and result.new["rows"] == 333


def test_a_saved_decision_flags_what_was_counted(tmp_path):
    for seed in range(40):
        case = random_case(seed)
        case.options.pop("weights", None)
        point = case.evaluate().best("accuracy")
        point.save(tmp_path / "d.json")
        decision = cutline.load(tmp_path / "d.json")
        assert decision.threshold == point.threshold
        assert np.array_equal(decision.flag(case.scores), case.flags(point.threshold)), seed
        assert decision.flag(case.scores[0]) == case.flags(point.threshold)[0]


def test_a_missing_score_is_not_passed_as_unflagged():
    with pytest.raises(cutline.InputError, match="position 1"):
        cutline.load(VERSION_1).flag([0.5, math.nan])


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[:300], "not valid JSON"),
        (lambda text: "[" * 100_000, "not valid JSON"),
        (lambda text: "[1]", "not a decision file"),
        (lambda text: text + " " * 60_000_000, "larger than"),
        (lambda text: text.replace('"version": 1', '"version": 3'), "newer cutline"),
        (lambda text: text.replace('"operator": ">="', '"operator": ">"'), "rule.operator"),
        (lambda text: text.replace('"threshold": 0', '"threshold": 1'), "threshold_text"),
        (lambda text: text.replace('"classes"', '"klasses"'), "missing required field 'classes'"),
        (lambda text: text.replace('"negatives"', '"others"'), "missing required field 'negatives'"),
        (lambda text: text.replace('"reading": {', '"reading": {"telepathy": true,'), "unknown field 'telepathy'"),
    ],
)
def test_a_damaged_file_names_its_fault(tmp_path, damage, words):
    (tmp_path / "d.json").write_text(damage(VERSION_1.read_text()))
    with pytest.raises(cutline.InputError, match=words):
        cutline.load(tmp_path / "d.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_resaved_on_windows_still_opens(tmp_path, encoding):
    (tmp_path / "d.json").write_text(VERSION_1.read_text(), encoding=encoding, newline="\r\n")
    assert cutline.load(tmp_path / "d.json").to_dict() == cutline.load(VERSION_1).to_dict()


def places(content, path=()):
    for key, value in content.items():
        yield (*path, key)
        if isinstance(value, dict) and len(path) < 1 + (key == "flag_rate"):
            yield from places(value, (*path, key))


JUNK = st.sampled_from(
    [None, True, -1, 0, 1e308, 10**400, math.nan, "", "inf", "x", [], [1], ["x"], {}, {"low": []}, ...]
)


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.sampled_from(list(places(json.loads(VERSION_1.read_text())))), JUNK, st.booleans())
def test_any_one_edit_gives_a_result_or_a_clear_error(tmp_path_factory, place, junk, labelled):
    content = parent = json.loads(VERSION_1.read_text())
    for key in place[:-1]:
        parent = parent[key]
    parent.pop(place[-1]) if junk is ... else parent.update({place[-1]: junk})
    path = tmp_path_factory.getbasetemp() / "edited.json"
    path.write_text(json.dumps(content))
    try:
        result = cutline.check(path, fixed_rows() if labelled else fixed_rows().drop("kind"))
    except cutline.InputError as error:
        assert len(error.message) < 600
    else:
        assert result.status in ("holds", "broken", "inconclusive")


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_narrow_scores_are_flagged_alike_after_a_trip_through_text(lower, dtype):
    scores = (np.arange(1, 100) / 100).astype(dtype)
    ev = cutline.evaluate(np.arange(99) % 2, scores, lower_is_positive=lower)
    for threshold in (*scores[::7].tolist(), 0.7, 0.3):
        decision = ev.at(threshold).decision()
        for again in (scores.astype(str).astype(float), scores.astype(float)):
            assert np.array_equal(decision.flag(again), decision.flag(scores))


def test_a_small_edit_to_the_threshold_alone_is_refused(tmp_path):
    text = (
        cutline.evaluate([0, 1], [0.99, 0.99936]).best(where="recall > 0", every_group=np.False_).decision().to_json()
    )
    (tmp_path / "d.json").write_text(text)
    assert cutline.load(tmp_path / "d.json").threshold == 0.99936
    (tmp_path / "d.json").write_text(text.replace('"threshold": 0.99936', '"threshold": 1.0'))
    with pytest.raises(cutline.InputError, match="threshold_text"):
        cutline.load(tmp_path / "d.json")


@pytest.mark.parametrize("scores", [[-3, 5, 88], [0.5, 1.2], [0.3, -0.2]])
def test_a_decision_on_probabilities_refuses_other_scores(scores):
    on_probabilities, on_margins = (cutline.evaluate([0, 1], s).best().decision() for s in ([0.1, 0.9], [-2.0, 0.9]))
    with pytest.raises(cutline.InputError, match="made on probabilities"):
        on_probabilities.flag(scores)
    assert on_margins.flag(scores).tolist() == [score >= 0.9 for score in scores]


def test_a_decision_on_a_confidence_needs_the_predicted_class():
    data = {"y": [1, 1, 0, 0], "said": [1, 0, 0, 1], "s": [0.9, 0.56, 0.8, 0.6]}
    decision = cutline.evaluate("y", "s", data=data, predicted="said").at(0.44).decision()
    assert decision.flag(data["s"], predicted=data["said"]).tolist() == [True, True, False, True]
    with pytest.raises(cutline.InputError, match="Give `predicted`"):
        decision.flag(data["s"])
