import json
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from reference import model_of, report_of

import cutline

MARKUP = '</script></title></noscript><!--<script>"'
LABELS, SCORES = cutline.simulate()


def recorded(html):
    return json.loads(re.search(r'id="cutline-recorded">(.*?)</script>', html)[1])


def told(views, name):
    return [
        block for section in views["sign_off"]["sections"] if section["name"] == name for block in section["blocks"]
    ]


@pytest.fixture(scope="module")
def point():
    frame = pl.DataFrame({"label": LABELS, MARKUP: SCORES, "patient": [f"private-{row}" for row in range(500)]})
    return cutline.evaluate("label", MARKUP, data=frame).best("f1")


def test_it_holds_rows_only_when_asked(point):
    assert "private-" not in report_of(point)
    assert recorded(report_of(point))["view"]["scene"]["dots"] is None
    assert "private-" in report_of(point, include_rows=True)


def test_names_cannot_end_the_elements_that_hold_them(point):
    html = report_of(point)
    assert [html.count(tag) for tag in ("</script>", "</title>", "</noscript>", "<!--")] == [2, 1, 1, 0]
    assert recorded(html)["view"]["scene"]["data"]["score"] == MARKUP


def test_the_same_decision_gives_the_same_file(point):
    assert report_of(point) == report_of(cutline.Evaluation(point._point.model).best("f1"))


def test_validation_can_be_left_out(point):
    assert recorded(report_of(point))["validation"]["expected"]["f1"] == point.validate().expected["f1"]
    assert recorded(report_of(point, validate=False))["validation"] is None


def test_it_stays_under_one_and_a_half_megabytes_with_everything_in_it():
    labels, scores = cutline.simulate(samples=200_000)
    scores = np.interp(scores, [0, 1], [0, 1499.0])  # the widest range that still gets a round stop at each unit
    options = {"by": np.arange(len(labels)) % 1000, "volume": 1000}
    options |= {"time": np.datetime64("2026-01-01T00") + np.arange(len(labels)) % 500, "every": "hour"}
    ev, *others = (cutline.evaluate(labels, scores + shift / 100, **options) for shift in range(6))
    model_of(ev, *others)
    html = report_of(ev.best(cutline.Cost(fp=1, fn=4), where="recall >= 0.5"), test=ev, include_rows=True)
    assert len(html.encode()) < 1_500_000


@pytest.mark.parametrize(
    "choose",
    [
        lambda ev: ev.at(float("inf")),
        lambda ev: ev.best(lambda tp, fp, fn, tn: tp - 2 * fp),
        lambda ev: ev.best(cutline.Cost(fp=1, fn=SCORES * 9)),
        lambda ev: ev.best("f2", where="f0.5 >= 0.8"),
    ],
)
def test_any_kind_of_choice_can_be_reported(choose):
    point = choose(cutline.evaluate(LABELS, SCORES, by=np.arange(500) % 2))
    assert recorded(report_of(point))["view"]["point"]["stop"]["texts"] == [point.threshold_text]


def test_a_constraint_is_judged_once_on_each_set_of_rows():
    point = cutline.evaluate(LABELS, SCORES).best("recall", where="precision >= 0.9")
    views = recorded(report_of(point, test=cutline.evaluate(*cutline.simulate(quality=0.3, seed=1))))
    assert [found["status"] for found in told(views, "constraints")[0]["items"]] == ["not proved", "not met"]
    assert told(views, "warnings") == views["view"]["point"]["warnings"] == []


@pytest.mark.parametrize("objective", ["lr_positive", "specificity"])
def test_the_words_hold_no_infinity(objective):
    views = recorded(report_of(cutline.evaluate(LABELS, SCORES).best(objective)))
    assert not re.search(
        r"∞|\binf\b", " ".join([*(b["text"] for b in told(views, "outlook")), views["view"]["point"]["equivalent"]])
    )


def test_the_methods_name_the_interval_that_each_metric_got():
    methods = told(recorded(report_of(cutline.evaluate(LABELS, SCORES, prevalence=0.01).at(0.5))), "methods")[0]["text"]
    assert re.search(r"For recall and specificity, [^.]* Wilson's score method. For precision[^.]* Jeffreys", methods)


@pytest.mark.parametrize(
    ("lower", "words"), [(False, "above 1 and at or below 4"), (True, "at or above 1 and below 4")]
)
def test_equivalent_thresholds_are_given_in_words(lower, words):
    point = cutline.evaluate([0, 1], [1, 4], lower_is_positive=lower).at(2)
    assert recorded(report_of(point))["view"]["point"]["equivalent"] == f"Any threshold {words} gives the same counts."


@pytest.mark.parametrize("score", [0.3, 0.0, -7, 1e-200])
def test_a_lone_score_is_drawn_inside_a_readable_axis(score):
    scene = recorded(report_of(cutline.evaluate([0, 1], [score, score]).at(score)))["view"]["scene"]
    ticks = scene["histograms"]["linear"]["ticks"]
    assert ticks[0] < score < ticks[-1]
    assert len({f"{tick:.3g}" for tick in ticks}) == len(ticks)


def test_very_many_columns_of_rows_stay_under_the_limit():
    frame = pl.DataFrame({f"note {index}": ["é" * 200] * 500 for index in range(1500)} | {"y": LABELS, "s": SCORES})
    html = report_of(cutline.evaluate("y", "s", data=frame).at(0.5), include_rows=True)
    listed = recorded(html)["sign_off"]["cases"]["fp"]
    assert len(html.encode()) < 1_500_000
    assert listed["columns"][:2] == ["s", "y"] and len(listed["columns"]) + listed["more_columns"] == 1502


@pytest.mark.parametrize(("quality", "is_told"), [(0.9, True), (0.601, False), (0.2, False)])
def test_the_lead_names_a_rival_that_is_better_by_more_than_chance(quality, is_told, tmp_path):
    rival = cutline.simulate(quality)[1] + np.random.default_rng(0).normal(0, 0.01, 500)
    frame = pl.DataFrame({"y": LABELS, "old": SCORES, "new": rival})
    point = cutline.evaluate("y", "old", data=frame, rivals=["new"]).best("f1")
    point.report(tmp_path / "report.md")
    assert bool(told(recorded(report_of(point)), "rival")) == is_told
    assert ("Another model" in (tmp_path / "report.md").read_text("utf-8")) == is_told


def test_a_rival_that_points_the_other_way_is_warned_of_without_naming_a_control():
    frame = pl.DataFrame({"y": LABELS, "old": SCORES, "new": -SCORES})
    views = recorded(report_of(cutline.evaluate("y", "old", data=frame, rivals=["new"]).best("f1")))
    assert re.match(r"For 'new': AUC is 0\.0.*--turn", told(views, "warnings")[0]["text"])


def test_the_guide_explains_each_interval_that_the_page_can_name():
    guide = (Path(__file__).parents[2] / "web/src/panels/guide.ts").read_text("utf-8")
    index, methods = np.arange(len(LABELS)), set()
    for design in ({}, {"prevalence": 0.1}, {"weights": index % 3 + 1.0}, {"unit": index // 2}):
        ev = cutline.evaluate(LABELS, SCORES, **design)
        point = ev.best(cutline.Cost(fp=1, fn=index + 1.0))
        methods |= {point.interval(name).method for name in ("precision", "mcc", "cost")}
        methods |= {ev.interval(name).method for name in ("auc", "average_precision")}
    words = {word for method in methods for word in re.findall(r"\+?[\w-]+", method)}
    assert len(words) >= 9 and not [word for word in words if f"<b>{word}</b>" not in guide]
