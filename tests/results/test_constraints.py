import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import gaussian

import cutline
from cutline.policy.constraints import parse_constraints


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("precision>=0.9", ["precision >= 0.9"]),
        (" Sensitivity ≥ 95 % ", ["recall >= 0.95"]),
        ("'PPV => .57'", ["precision >= 0.57"]),
        ("0.9 <= precision", ["precision >= 0.9"]),
        ("1% < flag rate <= 2%", ["flag_rate > 0.01", "flag_rate <= 0.02"]),
        ("fpr<=1e-6 AND f2>0.5, alerts-per-day<=200", ["fpr <= 1e-06", "f2 > 0.5", "alerts_per_day <= 200"]),
        (["recall>=0.5", "tpr >= 50%"], ["recall >= 0.5"]),
    ],
)
def test_constraints_as_people_type_them(text, wanted):
    assert list(map(str, parse_constraints(text))) == wanted


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("precison >= 0.9", "Did you mean 'precision'?"),
        ("precision >= 90", "Did you mean 0.9, or 90%?"),
        ("precision >= 0,9", "decimal point"),
        ("precision", "within quotes"),
        ("precision = 0.9", ">= or <="),
        ("recall >= 0.9 or precision >= 0.9", "not 'or'"),
        ("auc >= 0.9", "all thresholds at once"),
        ("alerts_per_day <= 5%", "leave out the % sign"),
        ("__import__('os').getcwd() >= 0", "There is no metric"),
        ("recall >= nan", "must be a number"),
        ("recall >= 0.5," * 500, "at most 2,000 characters"),
        ("", "is empty"),
        (0.9, "takes text"),
    ],
)
def test_a_bad_constraint_names_its_fault(text, words):
    with pytest.raises(cutline.InputError, match=re.escape(words)):
        parse_constraints(text)


PIECES = [
    "recall",
    "f2",
    "lift",
    "lr-",
    " ",
    ">=",
    "<",
    "≥",
    "=",
    "0.5",
    "1e999",
    "-",
    "%",
    ",",
    " and ",
    "'",
    "٣",
    "9" * 400,
]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=7).map("".join))
def test_any_text_is_refused_or_survives_a_round_trip(text):
    try:
        parsed = parse_constraints(text)
    except cutline.InputError as error:
        assert error.message.endswith((".", "?"))
    else:
        assert parse_constraints(list(map(str, parsed))) == parsed


def test_infeasible_says_what_can_be_had_and_asking_for_that_succeeds():
    ev = cutline.evaluate(*gaussian(80, 400))
    with pytest.raises(cutline.Infeasible, match="With the other constraints kept, the highest precision") as caught:
        ev.best("f1", where=["precision >= 0.9", "recall >= 0.9"])
    table = ev.table()
    assert caught.value.best["precision"] == table.filter(table["recall"] >= 0.9)["precision"].max()
    offered = re.search(r"precision that can be reached is ([\d.]+)\.", str(caught.value))[1]
    assert ev.best("f1", where=[f"precision >= {offered}", "recall >= 0.9"]).recall >= 0.9


def test_a_group_that_can_never_qualify_is_named():
    ev = cutline.evaluate([1, 0, 0, 0], [0.9, 0.1, 0.5, 0.4], by=["a", "a", "b", "b"])
    with pytest.raises(cutline.Infeasible, match="In the group 'b', recall is undefined"):
        ev.best("f1", where="recall >= 0.5", every_group=True)


@pytest.mark.parametrize(
    ("choice", "words"),
    [
        ({"where": "alerts_per_day <= 5"}, "needs `volume`"),
        ({"guarantee": 0.95}, "applies to constraints"),
        ({"where": "recall >= 0.5", "guarantee": 95}, "between 0 and 1"),
        ({"where": "recall >= 0.5", "guarantee": 0.05}, "at least 0.5"),
        ({"where": "recall >= 0.5", "every_group": True}, "needs groups"),
    ],
)
def test_choices_that_make_no_sense(choice, words):
    with pytest.raises(cutline.InputError, match=words):
        cutline.evaluate(*gaussian(5, 5)).best("f1", **choice)


def test_a_down_sampled_file_predicts_what_production_sees():
    labels, scores = gaussian(5_000, 995_000, shift=2.0)
    kept = (labels == 1) | (np.random.default_rng(1).random(len(labels)) < 0.02)
    sample = cutline.evaluate(labels[kept], scores[kept], prevalence=0.005, volume=50_000)
    point = sample.best("recall", where="alerts_per_day <= 200")
    real = cutline.evaluate(labels, scores, volume=50_000).at(point.threshold)
    assert point.alerts_per_day <= 200
    for name in ("precision", "alerts_per_day", "f1"):
        assert real.metric(name) in point.interval(name)
        assert point.metric(name) == pytest.approx(real.metric(name), rel=0.15)
    assert cutline.evaluate(labels[kept], scores[kept]).at(point.threshold).precision > 2 * real.precision
