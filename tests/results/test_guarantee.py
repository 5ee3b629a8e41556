import math

import numpy as np
import pytest
from reference import gaussian
from scipy import stats

import cutline


def test_95_percent_recall_needs_59_positives():
    with pytest.raises(cutline.Infeasible, match="59 positives, not 30") as caught:
        cutline.evaluate(*gaussian(30, 60)).best("specificity", where="recall >= 0.95", guarantee=0.95)
    assert caught.value.rows_needed == 87
    assert caught.value.best["recall"] == pytest.approx(0.05 ** (1 / 30), abs=1e-4)
    point = cutline.evaluate(*gaussian(59, 60)).best("specificity", where="recall >= 0.95", guarantee=0.95)
    assert (point.fn, point.constraints[0].status, point.warnings) == (0, "proved", [])


def test_a_rare_false_positive_rate_is_proved_given_the_rows():
    def ev(negatives):
        return cutline.evaluate([1, 0, 1, 0, 1, 0], [9, 8, 7, 6, 5, 4], counts=[50, 1, 50, 1, 50, negatives - 2])

    with pytest.raises(cutline.Infeasible, match="2,995,731 negatives"):
        ev(2_000_000).best("recall", where="fpr <= 1e-6", guarantee=0.95)
    for negatives in (3_000_000, 5_000_000, 7_000_000):
        allowed = max(k for k in range(3) if stats.binom.cdf(k, negatives, 1e-6) <= 0.05)
        assert ev(negatives).best("recall", where="fpr <= 1e-6", guarantee=0.95).fp == allowed


def test_the_result_ignores_the_scale_of_the_scores(any_blocks):
    labels, scores = gaussian(300, 300, shift=2.5)
    choice = {"where": ["precision >= 0.8", "specificity >= 0.8"], "guarantee": 0.9}
    plain = cutline.evaluate(labels, scores).best("recall", **choice)
    turned = cutline.evaluate(labels, -np.exp(9 * scores), lower_is_positive=True).best("recall", **choice)
    assert plain.counts == turned.counts
    assert plain.recall < cutline.evaluate(labels, scores).best("recall", where=choice["where"]).recall


def test_the_best_provable_precision_can_be_proved():
    ev = cutline.evaluate(*gaussian(60, 200))
    with pytest.raises(cutline.Infeasible, match="highest precision that can be proved") as caught:
        ev.best("recall", where="precision >= 0.95", guarantee=0.95)
    best = caught.value.best["precision"]
    assert 0.4 < best < ev.best("recall", where=f"precision >= {best}", guarantee=0.95).precision


@pytest.mark.parametrize(
    ("options", "where", "words"),
    [({}, "npv <= 0.5", "cannot prove npv <= 0.5"), ({}, "f1 >= 0.5", "cannot prove f1 >= 0.5")],
)
def test_what_cannot_be_proved_is_refused(options, where, words):
    with pytest.raises(cutline.InputError, match=words):
        cutline.evaluate(*gaussian(5, 5), **options).best("f1", where=where, guarantee=0.95)


def test_an_unguaranteed_choice_says_whether_it_is_proved():
    ev = cutline.evaluate(*gaussian(300, 300))
    tight, slack = ev.best("recall", where="precision >= 0.8"), ev.best("f1", where="precision >= 0.55")
    assert [p.constraints[0].status for p in (tight, slack)] == ["not proved", "proved"]
    assert "not proved" in repr(tight) and not slack.warnings
    assert ev.at(-1, where="precision >= 0.8").constraints[0].status == "not met"


def test_validation_sees_optimism_instability_and_failures():
    labels, scores = gaussian(40, 60, shift=1.0)
    ev = cutline.evaluate(labels, scores)
    point = ev.best("f1")
    validation = point.validate()
    assert 0.01 < point.f1 - validation.expected["f1"] < 0.1
    assert point.threshold in validation.threshold_interval and math.isnan(validation.failure_rate)
    assert (
        cutline.evaluate(labels[::-1], scores[::-1]).best("f1").validate().expected["f1"] == validation.expected["f1"]
    )
    large = cutline.evaluate(*gaussian(400, 400))
    plain, proved = (large.best("specificity", where="recall >= 0.8", guarantee=g).validate() for g in (None, 0.95))
    assert proved.failure_rate < 0.1 < 0.3 < plain.failure_rate < 0.7


def test_what_to_expect_is_about_this_threshold_and_not_the_resamples_thresholds():
    point = cutline.evaluate(*cutline.simulate(0.25, 0.3, 2000, seed=11)).best("youden")
    expected = point.validate().expected
    assert point.validate().out_of_bag == ("youden",)
    for name in ("recall", "specificity"):
        assert 0 < point.metric(name) - expected[name] < 0.02


def test_counts_validate_as_their_repeats_do():
    labels, scores = gaussian(30, 30, shift=1.0)
    scores, counts = scores.round(1), np.arange(60) % 4 + 1
    counted = cutline.evaluate(labels, scores, counts=counts).best().validate(600)
    repeated = cutline.evaluate(labels.repeat(counts), scores.repeat(counts)).best().validate(600)
    assert counted.expected["f1"] == pytest.approx(repeated.expected["f1"], abs=0.005)


def test_validation_repeats_costs_groups_and_prevalence():
    labels, scores = gaussian(150, 150)
    ev = cutline.evaluate(labels, scores, by=np.arange(300) % 2, prevalence=0.05, volume=1000)
    point = ev.best(cutline.Cost(fp=5, fn=np.arange(300.0), tp=5), where="recall >= 0.5", every_group=True)
    validation = point.validate(60)
    assert validation.in_sample["cost"] == pytest.approx(point.cost)
    assert point.cost < validation.expected["cost"] < 1.25 * point.cost
    assert 0 <= validation.failure_rates["recall >= 0.5"] < 0.7
