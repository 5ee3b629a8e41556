import json
import re

import numpy as np
import polars as pl
import pytest

import cutline
from cutline.report import render

MARKUP = '</script></title></noscript><!--<script>"'
LABELS, SCORES = cutline.simulate()


def recorded(html):
    return json.loads(re.search(r'id="cutline-recorded">(.*?)</script>', html)[1])


@pytest.fixture(scope="module")
def point():
    frame = pl.DataFrame({"label": LABELS, MARKUP: SCORES, "patient": [f"private-{row}" for row in range(500)]})
    return cutline.evaluate("label", MARKUP, data=frame).best("f1")


def test_it_holds_rows_only_when_asked(point):
    assert "private-" not in render(point)
    assert recorded(render(point))["view"]["scene"]["dots"] is None
    assert "private-" in render(point, include_rows=True)


def test_names_cannot_end_the_elements_that_hold_them(point):
    html = render(point)
    assert [html.count(tag) for tag in ("</script>", "</title>", "</noscript>", "<!--")] == [2, 1, 1, 0]
    assert recorded(html)["view"]["scene"]["data"]["score"] == MARKUP


def test_the_same_decision_gives_the_same_file(point):
    assert render(point) == render(point.evaluation.best("f1"))


def test_validation_can_be_left_out(point):
    assert recorded(render(point))["validation"]["expected"]["f1"] == point.validate().expected["f1"]
    assert recorded(render(point, validate=False))["validation"] is None


def test_it_stays_under_one_and_a_half_megabytes_with_everything_in_it():
    labels, scores = cutline.simulate(samples=200_000)
    scores = np.interp(scores, [0, 1], [0, 1499.0])  # the widest range that still gets a round stop at each unit
    options = {"by": np.arange(len(labels)) % 1000, "volume": 1000}
    ev, *others = (cutline.evaluate(labels, scores + shift / 100, **options) for shift in range(6))
    html = render(ev.best(cutline.Cost(fp=1, fn=4), where="recall >= 0.5"), others=others, test=ev, include_rows=True)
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
    assert recorded(render(point))["view"]["point"]["stop"]["texts"] == [point.threshold_text]
