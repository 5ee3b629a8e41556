import json
import math
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import gaussian, random_case

import cutline

VERSION_1 = Path(__file__).with_name("decision_v1.json")


def transactions(shift=2.0, seed=0, size=1):
    labels, scores = gaussian(300 * size, 700 * size, shift, seed)
    return pl.DataFrame({"kind": np.where(labels, "fraud", "ok"), "risk": scores, "zone": ["n", "s"] * 500 * size})


def fixed_rows():
    """The rows behind the saved file, made without a random stream that could change."""
    index = np.arange(1000)
    risk = index * 7919 % 1000 / 1000
    return pl.DataFrame({"kind": np.where(risk + index * 613 % 100 / 250 > 0.9, "fraud", "ok"), "risk": risk})


def decide(frame, where="precision >= 0.7", **options):
    return cutline.evaluate("kind", "risk", data=frame, positive="fraud", **options).best("recall", where=where)


def test_a_version_1_file_opens_whole_and_knows_its_data():
    decision = cutline.load(VERSION_1)
    assert decision.to_dict() == json.loads(VERSION_1.read_text())
    assert decision.flag([decision.threshold - 1e-9, decision.threshold]).tolist() == [False, True]
    result = cutline.check(VERSION_1, fixed_rows().reverse())
    assert result.same_data and result.same_counts and result.old["tp"] == result.new["tp"]


def test_a_saved_decision_flags_what_was_counted(tmp_path):
    for seed in range(40):
        case = random_case(seed)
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
        (lambda text: text + " " * 1_000_000, "larger than"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer cutline"),
        (lambda text: text.replace('"operator": ">="', '"operator": ">"'), "rule.operator"),
        (lambda text: text.replace('"threshold": 0', '"threshold": 1'), "threshold_text"),
        (lambda text: text.replace('"classes"', '"klasses"'), '"classes" is missing'),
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


def test_holds_broken_and_inconclusive():
    decision = decide(transactions()).decision()
    for shift, size, status in ((3.5, 1, "holds"), (0.8, 1, "broken"), (2.0, 1, "inconclusive")):
        frame = transactions(shift, seed=1, size=size)
        frame = frame.with_columns(risk=frame["risk"] - (shift > 3))
        result = cutline.check(decision, frame)
        flagged = frame.filter(frame["risk"] >= decision.threshold)
        assert (result.status, result.same_data) == (status, False)
        assert result.new["precision"] == (flagged["kind"] == "fraud").mean()


def test_without_labels_only_the_flag_rate_is_checked():
    decision = decide(transactions()).decision()
    steady, drifted = transactions(seed=1, size=10), transactions(seed=1).with_columns(pl.col("risk") + 1)
    result = cutline.check(decision, steady.drop("kind"))
    assert (result.status, [v.status for v in result.constraints]) == ("inconclusive", ["unchecked", "holds", "holds"])
    assert "no labels" in result.notes[0] and math.isnan(result.new["precision"])
    assert cutline.check(decision, drifted.with_columns(kind=None)).status == "broken"
    assert cutline.check(decision, score=drifted["risk"].to_numpy()).status == "broken"


def test_recorded_prevalence_is_applied_named_and_can_be_overridden():
    decision = decide(transactions(), "precision >= 0.3", prevalence=0.02).decision()
    recorded, raw = (cutline.check(decision, transactions(seed=1), **more) for more in ({}, {"prevalence": None}))
    assert (recorded.applied["prevalence"], raw.applied["prevalence"]) == (0.02, None)
    assert "0.02 is applied, as recorded" in recorded.notes[0]
    assert recorded.new["precision"] < 0.5 < raw.new["precision"]


def test_a_decision_without_constraints_needs_one():
    decision = decide(transactions(), None).decision()
    with pytest.raises(cutline.InputError, match="`where`"):
        cutline.check(decision, transactions())
    assert cutline.check(decision, transactions(), where="recall >= 0.9").status == "holds"


def test_one_group_can_break_a_check():
    ev = cutline.evaluate("kind", "risk", data=transactions(), positive="fraud", by="zone")
    decision = ev.best("precision", where="recall >= 0.7", every_group=True).decision()
    skewed = transactions(seed=1).with_columns(pl.col("risk") + pl.when(zone="s").then(-0.7).otherwise(0.9))
    verdict = cutline.check(decision, skewed).constraints[0]
    assert (verdict.status, verdict.group) == ("broken", "s")
