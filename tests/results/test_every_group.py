"""Limits in every group, and the words that go with a constraint."""

import re

import numpy as np
import pytest

import cutline
from cutline.present.sections import tables
from cutline.present.sentences import aims, limits, outlook
from cutline.present.summary import summarise

LABELS, SCORES = cutline.simulate(samples=4000, balance=0.2)
GROUPS = np.arange(4000) % 4
DATA = {"label": LABELS, "score": SCORES, "team": GROUPS}


@pytest.mark.parametrize("guarantee", [None, 0.95])
def test_a_capacity_is_for_the_whole(guarantee):
    ev = cutline.evaluate("label", "score", data=DATA, by="team", volume=2000, prevalence=0.1)
    where = ["alerts_per_day <= 200", "recall >= 0.3"]
    alone = ev.best("recall", where=where, guarantee=guarantee)
    point = ev.best("recall", where=where, guarantee=guarantee, every_group=True)
    assert point.threshold == alone.threshold and 150 < point.alerts_per_day <= 200
    assert [(v.group is None) for v in point.constraints] == [True, False]
    assert point.constraints[0].value == pytest.approx(point.alerts_per_day)
    assert "at most 200 and recall at least 30% in every group" in aims.aim(summarise(point._point, False))
    assert ev.at(0.5, where=where, every_group=True).constraints[0].status == "not met"
    checked = cutline.check(point.decision(), data=DATA | {"score": SCORES + 0.05})
    assert checked.constraints[0].status == "broken"


def test_a_capacity_fails_in_redraws_as_it_does_without_groups():
    ev = cutline.evaluate(LABELS, SCORES, by=GROUPS, volume=2000)
    point = ev.best("recall", where=["alerts_per_day <= 200", "recall >= 0.01"], every_group=True)
    assert 0.25 < point.validate(60).failure_rate < 0.75


def test_a_group_in_which_nothing_is_caught_is_the_worst():
    scores = np.where(GROUPS == 2, SCORES / 10, SCORES)
    point = cutline.evaluate(np.where(GROUPS == 3, 0, LABELS), np.where(GROUPS == 3, 0, scores), by=GROUPS).best(
        "recall", where="precision >= 0.9"
    )
    names = point.by_group().names
    assert (names[0], names[-1]) == (2, 3)
    assert "nothing in it is flagged" in outlook.worst_group(summarise(point._point, False))


def test_a_group_with_no_positives_is_named_as_the_obstacle():
    ev = cutline.evaluate(np.where(GROUPS == 3, 0, LABELS), SCORES, by=GROUPS)
    with pytest.raises(cutline.Infeasible, match="The group 3 has no positives") as caught:
        ev.best("recall", where="precision >= 0.5", every_group=True)
    assert caught.value.best == {"precision": 0}


@pytest.mark.parametrize("guarantee", [0.8, 0.95, 0.99])
def test_a_proof_shows_the_bound_that_clears_the_limit(guarantee):
    for seed in range(10):
        ev = cutline.evaluate(*cutline.simulate(samples=3000, seed=seed))
        point = ev.best("precision", where="recall >= 0.9", guarantee=guarantee)
        text = limits.statuses(summarise(point._point, False))[0].text
        assert 90 < float(re.search(r"bound of the proof is ([\d.]+)%", text)[1]) < 91


def test_a_near_miss_has_the_digits_to_show_it():
    point = cutline.evaluate([1] * 10_000, np.arange(10_000)).at(1001, where="recall >= 0.9")
    assert limits.statuses(summarise(point._point))[0].text == "Recall at least 90%: not met. It is 89.99% here."


def test_with_a_volume_the_printed_matrix_is_a_day():
    point = cutline.evaluate([1, 1, 0, 0], [4, 2, 3, 1], prevalence=0.01, volume=1000).at(3)
    matrix = tables.matrix(summarise(point._point))
    assert matrix.rows == [("Positive", "5 TP", "5 FN"), ("Negative", "495 FP", "495 TN")]
    assert matrix.note == "Counts are for a day of 1,000 cases. As rows: 1 TP, 1 FN, 1 FP, 1 TN."
