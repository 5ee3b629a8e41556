"""Each sentence of each lesson, against the numbers of the samples that Regenerate draws."""

from itertools import pairwise

import numpy as np
import pytest
from browser.driving import LESSONS

import cutline
from cutline.results.simulation import true_metrics

SEEDS = range(100)


def samples(name, seeds=SEEDS, prevalence=None, **turned):
    settings = LESSONS[name]["query"]["source"]["simulation"] | turned
    return [cutline.evaluate(*cutline.simulate(**settings | {"seed": seed}), prevalence=prevalence) for seed in seeds]


def opening(name, ev):
    query = LESSONS[name]["query"]
    goal = query.get("goal", {"objective": "f1"})["objective"]
    return ev.best(goal) if query.get("search") else ev.at(float(query.get("threshold", 0.5)))


def test_precision_or_recall():
    for ev in samples("precision-or-recall"):
        point = opening("precision-or-recall", ev)
        assert point.precision > 0.9 and point.recall < 0.5
        leftward = ev._model.sweep(np.arange(0.64, 0.2, -0.001))
        precision, recall = (np.diff(leftward.metric(name)) for name in ("precision", "recall"))
        assert recall.min() >= 0 and -precision[precision < 0].sum() > 5 * precision[precision > 0].sum() > 0
        assert precision.max() < 0.01
        assert ev.best("f1").f1 < 0.95


def test_accuracy_lies():
    for ev in samples("accuracy-lies"):
        point = opening("accuracy-lies", ev)
        assert point.accuracy == pytest.approx(0.95, abs=0.02) and point.recall < 0.3
        assert point.accuracy - ev.at(np.inf).accuracy < 0.01


def test_roc_hides_rarity():
    rare, even = (samples("roc-hides-rarity", SEEDS[:40], **turned) for turned in ({}, {"balance": 0.5}))
    for few, many in zip(rare, even, strict=True):
        assert few.auc > 0.93 and opening("roc-hides-rarity", few).precision < 0.1
        assert abs(many.auc - few.auc) < 0.02 and many.average_precision - few.average_precision > 0.4


def test_pure_chance():
    at_the_top = set()
    for ev in samples("pure-chance"):
        sweep = ev._model.outline(2000)
        precision, many = sweep.metric("precision"), sweep.metric("flag_rate") > 0.15
        assert abs(ev.auc - 0.5) < 0.05 and np.abs(sweep.metric("youden")).max() < 0.1
        assert np.abs(precision[many] - ev.base_rate).max() < 0.1
        at_the_top.add(ev.at(ev._model.score_range[1]).precision)
    assert at_the_top == {0, 1}


def test_small_samples_wobble():
    truth, widths = true_metrics(0.4, 0.3, 0.5), []
    for size in (100, 10_000):
        points = [opening("small-samples-wobble", ev) for ev in samples("small-samples-wobble", samples=size)]
        for name in LESSONS["small-samples-wobble"]["watch"]:
            intervals = [point.interval(name) for point in points]
            assert np.mean([found.low <= truth[name][0] <= found.high for found in intervals]) >= 0.9
            assert (np.std([getattr(point, name) for point in points]) > 0.05) == (size == 100)
            widths.append(np.mean([found.high - found.low for found in intervals]))
    assert min(widths[:2]) > 5 * max(widths[2:])


def test_tuning_flatters():
    points = [opening("tuning-flatters", ev) for ev in samples("tuning-flatters")]
    truth = true_metrics(0.3, 0.2, [point.threshold for point in points])["f1"]
    flattery = np.array([point.f1 for point in points]) - truth
    left = np.array([point.validate().expected["f1"] for point in points]) - truth
    assert (flattery > 0).mean() > 0.6 and flattery[0] > 0.03
    assert abs(left.mean()) < flattery.mean() / 2


def test_mistakes_have_prices():
    for ev in samples("mistakes-have-prices", SEEDS[:50]):
        points = [ev.best(cutline.Cost(fp=1, fn=miss)) for miss in (0.05, 1, 20)]
        for cheap, dear in pairwise(points):
            assert dear.threshold < cheap.threshold and dear.fn < cheap.fn and dear.fp > cheap.fp


def test_a_rarer_world():
    labs, worlds = (samples("a-rarer-world", SEEDS[:50], prevalence) for prevalence in (None, 0.01))
    for lab, world in zip(labs, worlds, strict=True):
        before, after = opening("a-rarer-world", lab), opening("a-rarer-world", world)
        assert 0.86 < before.precision < 0.91 and after.precision < 0.1
        assert (after.recall, after.specificity) == pytest.approx((before.recall, before.specificity))
        assert world.best("f1").threshold > 0.6


def test_grey_zone():
    goal = LESSONS["grey-zone"]["query"]["goal"]
    flag, clear = (" ".join(goal[side][0].values()) for side in ("where", "clear"))
    rates = [
        [ev.band(flag=flag, clear=clear).review_rate for ev in samples("grey-zone", SEEDS[:50], **turned)]
        for turned in ({}, {"quality": 0.7}, {"quality": 1})
    ]
    assert 0.3 < min(rates[0]) < max(rates[0]) < 0.52 and abs(np.mean(rates[0]) - 0.4) < 0.05
    assert max(rates[1]) < 0.2 and max(rates[2]) == 0


def test_every_lesson_is_tested_here():
    assert {f"test_{name.replace('-', '_')}" for name in LESSONS} <= set(globals())
