import dataclasses
import pickle

import numpy as np
import pytest
from reference import gaussian
from scipy import stats

import cutline
from cutline.engine import blocks
from cutline.inference.resampling import trials
from cutline.inference.resampling.splitting import LOW, Resamples

LABELS, SCORES = gaussian(150, 350)
SCORES = SCORES.round(2)
AMOUNTS = np.random.default_rng(0).lognormal(size=500)
GOALS = [{}, {"objective": "recall", "where": "precision >= 0.7"}, {"objective": cutline.Cost(fp=1, fn=3)}]


def same(one, other):
    np.testing.assert_equal(dataclasses.asdict(one), dataclasses.asdict(other))
    assert one.best_interval.to_dict() == pytest.approx(other.best_interval.to_dict(), abs=1e-12)


def test_the_draws_are_multinomial_in_each_class():
    ev = cutline.evaluate([1, 1, 1, 0, 1, 0], [1, 2, 2, 2, 3, 3], counts=[1, 1, 1, 2, 1, 1])
    resamples = Resamples(ev._model.ranking, 4000, np.random.default_rng(0), 3)
    resamples.refine(lambda ranges: np.ones(len(ranges.resample), bool))
    ranges, flagged = resamples.ranges, np.zeros((2, 5, 4000), int)
    flagged[:, ranges.whole[0, LOW], ranges.resample] = ranges.drawn[:, LOW]
    top, middle, top_negatives = flagged[0, 1], flagged[0, 3] - flagged[0, 1], flagged[1, 1]
    outcomes = [(a, b, c) for a in range(4) for b in range(5 - a) for c in range(3)]
    chances = [stats.multinomial.pmf([a, b, 4 - a - b], 4, [1 / 4, 1 / 2, 1 / 4]) for a, b, _ in outcomes]
    expected = 4000 * np.array(chances) * stats.binom.pmf([c for *_, c in outcomes], 3, 1 / 3)
    seen = np.array([np.sum((top == a) & (middle == b) & (top_negatives == c)) for a, b, c in outcomes])
    assert stats.chi2.sf(((seen - expected) ** 2 / expected).sum(), len(outcomes)) > 0.001


@pytest.mark.parametrize("goal", GOALS)
def test_neither_row_order_nor_blocks_nor_counts_change_a_validation(goal, monkeypatch):
    wanted = cutline.evaluate(LABELS, SCORES).best(**goal).validate()
    order = np.random.default_rng(0).permutation(500)
    same(cutline.evaluate(LABELS[order], SCORES[order]).best(**goal).validate(), wanted)
    pairs, counts = np.unique(np.column_stack((LABELS, SCORES)), axis=0, return_counts=True)
    same(cutline.evaluate(*pairs.T, counts=counts).best(**goal).validate(), wanted)
    monkeypatch.setattr(blocks, "BLOCK_ROWS", 20)
    point = cutline.evaluate(LABELS, SCORES).best(**goal)
    same(point.validate(), wanted)
    assert point.validate(seed=1).expected != wanted.expected


def test_row_order_changes_no_validation_of_tied_rows_with_weights_and_amounts():
    def validated(order):
        ev = cutline.evaluate(LABELS[order], SCORES[order].round(), weights=np.ceil(AMOUNTS[::-1])[order])
        return ev.best(cutline.Cost(fp=1, fn=np.ceil(AMOUNTS)[order])).validate(20)

    first, second = validated(np.arange(500)), validated(np.random.default_rng(0).permutation(500))
    assert first.expected == pytest.approx(second.expected, abs=1e-12, nan_ok=True)


@pytest.mark.parametrize("goal", GOALS[:2])
def test_ranges_and_rows_estimate_the_same_optimism(goal, monkeypatch):
    ev = cutline.evaluate(*gaussian(20, 40))
    by_ranges = ev.best(**goal).validate(3000)
    monkeypatch.setattr(trials, "can_split", lambda *_: False)
    by_rows = ev.best(**goal).validate(1000)
    assert by_ranges.in_sample["f1"] - by_ranges.expected["f1"] > 0.02
    assert by_rows.expected["f1"] == pytest.approx(by_ranges.expected["f1"], abs=0.007)


def test_the_objective_is_judged_on_the_rows_left_out():
    """The lower positive is missed just when it is left out, so the share missed out of bag is a half."""
    point = cutline.evaluate([1, 1, 0, 0], [4, 3, 2, 1]).best("youden")
    assert point.validate(20_000).expected["youden"] == pytest.approx(1 - 0.632 / 2, abs=0.01)


@pytest.mark.parametrize("weights", [None, np.ones(500)])
def test_the_seed_hardly_matters(weights):
    """The mean of 50 resamples' recall errs by a seventh of a standard error, and that noise is taken off."""
    point = cutline.evaluate(LABELS, SCORES, weights=weights).best("recall", where="fpr <= 0.1")
    noise = np.std([point.validate(50, seed=seed).expected["recall"] for seed in range(15)])
    assert noise < 0.6 * np.sqrt(point.recall * (1 - point.recall) / 150 / 50)


def test_ten_billion_rows_are_validated_unasked():
    point = cutline.evaluate(LABELS, SCORES, counts=np.full(500, 2 * 10**7)).best()
    assert point._point.is_quick_to_validate and point.validate().expected["f1"] == pytest.approx(point.f1, abs=1e-5)


def test_copies_of_a_row_are_redrawn_together():
    labels, scores = gaussian(25, 50)
    alone = cutline.evaluate(labels, scores)
    copied = cutline.evaluate(labels.repeat(10), scores.repeat(10), unit=np.arange(75).repeat(10))
    optimism = [ev.best().f1 - ev.best().validate(400).expected["f1"] for ev in (alone, copied)]
    assert optimism[1] == pytest.approx(optimism[0], rel=0.3)
    widths = [(found := ev.bootstrap("auc")).high - found.low for ev in (alone, copied)]
    assert widths[1] == pytest.approx(widths[0], rel=0.15)


def test_only_a_search_widens_an_interval_and_a_named_method_never_does():
    ev = cutline.evaluate(LABELS, SCORES)
    point = ev.best()
    searched, fixed = point.interval("f1"), ev.at(point.threshold).interval("f1")
    assert (searched.method, searched.high, fixed.method) == ("wilson+search", fixed.high, "wilson")
    assert 0.01 < fixed.low - searched.low < 0.05
    assert point.interval("f1", method="wilson") == fixed
    assert point.interval("f1", method=searched.method) == searched == point.validate().best_interval
    assert point.decision().to_dict()["intervals"]["f1"]["low"] == searched.low
    assert ev.at(1).validate().best_interval is None


def test_the_best_interval_turns_with_its_objective_and_survives_pickling():
    ev = cutline.evaluate(LABELS, SCORES)
    validation = ev.best("recall", where="specificity >= 0.9").validate()
    caught, missed = validation.best_interval, ev.best("fnr", where="fpr <= 0.1").validate().best_interval
    assert (missed.low, missed.high) == pytest.approx((1 - caught.high, 1 - caught.low))
    by_function = ev.best(lambda tp, fp, fn, tn: tp / (tp + fn), where="fpr <= 0.1").validate().best_interval
    assert (by_function.low, by_function.high) == pytest.approx((caught.low, caught.high))
    assert pickle.loads(pickle.dumps(validation)).best_interval == caught


def test_the_best_for_every_group_is_that_of_the_group_that_sets_the_limit():
    labels, scores = gaussian(2000, 2000)
    groups = np.arange(4000) % 2
    both = cutline.evaluate(labels, scores - 3 * groups * labels, by=groups)
    alone = cutline.evaluate(labels[1::2], (scores - 3 * labels)[1::2])
    found = both.best("specificity", where="recall >= 0.8", every_group=True).validate(2).best_interval
    wanted = alone.best("specificity", where="recall >= 0.8").validate(2).best_interval
    assert (found.low, found.high) == pytest.approx((wanted.low, wanted.high), abs=0.3 * (wanted.high - wanted.low))
