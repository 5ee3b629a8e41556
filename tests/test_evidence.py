"""The statistical claims, on fewer repeats than benchmarks/evidence.py uses. Limits allow for that simulation error."""

import math

import evidence
import evidence_designs
import evidence_rules
import evidence_search
import numpy as np
import pytest

import cutline


def margin(rate, repeats):
    return 2 * math.sqrt(rate * (1 - rate) / repeats)


@pytest.mark.parametrize(
    ("shape", "design", "positives"),
    [
        ("Gaussian, strong", "plain", 10),
        ("skewed", "plain", 1000),
        ("tied", "weights", 30),
        ("Gaussian", "weights", 10),
        ("skewed", "prevalence", 10),
        ("Gaussian", "prevalence", 100),
    ],
)
def test_intervals_cover_without_being_wide(shape, design, positives):
    """Chance sways one metric's figure too far to judge it closely, but a fault in a method moves them all."""
    covered, widths = np.array(list(evidence.coverage(shape, design, positives, 400).values())).T
    assert covered.min() >= 0.93 - margin(0.93, 400) and covered.mean() >= 0.94
    widths = widths[np.isfinite(widths)]  # a likelihood ratio is often infinite on ten positives
    assert len(widths) >= len(covered) - 1 and np.median(widths) < 1.3 and widths.max() < (1.5 if positives > 30 else 3)


@pytest.mark.parametrize("constraint", evidence.GOALS)
@pytest.mark.parametrize(("shape", "design"), [("Gaussian, strong", "plain"), ("skewed", "prevalence")])
def test_guarantees_hold_where_a_plain_choice_often_fails(shape, design, constraint):
    guaranteed, plain = evidence.guarantee(shape, design, 100, constraint, 150)
    assert guaranteed <= 0.05 + margin(0.05, 150) and plain > 0.2


def test_expected_removes_most_of_the_optimism():
    for name, (in_sample, expected) in evidence.optimism("Gaussian", 0.2, 150, resamples=40).items():
        assert in_sample > 0.03 and abs(expected) < (0.4 if name == "f1" else 0.6) * in_sample, name


@pytest.mark.parametrize("design", ["plain", "prevalence"])
def test_a_check_is_rarely_broken_by_chance_and_catches_a_drop(design):
    by_chance, after_a_drop = evidence.broken_checks("Gaussian", design, 100, 200)
    assert by_chance <= 0.05 + margin(0.05, 200) and after_a_drop > 0.9


@pytest.mark.parametrize(
    "name",
    [
        "100 cases, 10 repeats of cross-validation",
        "60 patients, two eyes",
        "100 units, lognormal sizes",
        "all alerts and 1% of the rest",
        "blanks: 80% of alerts and 5% of the rest",
    ],
)
def test_intervals_cover_however_the_rows_were_sampled(name):
    results = evidence_designs.coverage(evidence_designs.DESIGNS[name], 120)
    covered, widths, _ = (np.concatenate(each) for each in zip(*results.values(), strict=True))
    assert results["fpr"][1].max() < 1.5  # with blanks, that takes the count of all flagged rows
    assert covered.min() >= 0.93 - margin(0.93, 120) and covered.mean() >= 0.94 and np.median(widths) < 1.5


@pytest.mark.parametrize("name", ["100 cases, 10 repeats of cross-validation", "all alerts and 1% of the rest"])
def test_proofs_and_alarms_are_rarely_false_however_the_rows_were_sampled(name):
    *false, proved = np.array(list(evidence_designs.proofs(name, 60, aims=("recall >=", "fpr <=")).values())).T
    assert max(np.max(false), evidence_designs.alarms(name, 60)) <= 0.05 + margin(0.05, 60) and proved.max() > 0.9


def test_chosen_rows_tell_as_much_as_five_times_as_many():
    covered, (precision, recall) = evidence_designs.labelling(20_000, 2.5, 60)
    assert precision < 0.45 and recall < 1 and covered.min() >= 0.9


@pytest.mark.parametrize(
    ("sample", "goal", "figure"),
    [
        (("logistic", "plain", 30), ("f1", None), "f1"),
        (("Gaussian", "weights", 100), ("f1", None), "f1"),
        (("logistic", "plain", 60), ("specificity", "sensitivity >= 0.9"), "best"),
        (("gamma", "prevalence", 60), ("recall", "precision >= 0.7"), "best"),
        (("very strong", "large", 5000), ("recall", "fpr <= 0.0001"), "best"),
    ],
)
def test_intervals_cover_after_a_search_where_those_of_a_fixed_threshold_do_not(sample, goal, figure):
    scores = evidence_search.after_search(*sample, goal, 60 if sample[1] == "large" else 150)
    assert min(score.covered for score in scores.values()) >= 0.93 - margin(0.93, 150)
    assert scores[figure].usual < 0.9 and scores[figure].covered >= 0.94 and 0.9 < scores[figure].width < 1.5


def test_the_auc_of_a_strong_model_is_covered_where_delongs_logit_fails():
    covered, usual, width, *_ = evidence_search.area(0.01, 250, 1000, 400)
    assert covered >= 0.93 and usual < 0.9 and width < 1.5


@pytest.mark.parametrize(("design", "searched", "widest"), [("plain", False, 1.6), ("prevalence", True, 2)])
def test_money_is_covered_where_the_normal_interval_fails(design, searched, widest):
    scores = evidence_search.money("lognormal 1.5", design, 150, searched, 150)
    covered, usual, widths, *_ = np.array([*scores.values()]).T
    assert covered.min() >= 0.93 - margin(0.93, 150) and usual.min() < 0.88 and 0.9 < np.median(widths) < widest


@pytest.mark.parametrize(
    ("amounts", "searched"), [("lognormal 2", False), ("Pareto 1.5", False), ("lognormal 1.5", True)]
)
def test_heavy_tailed_money_is_covered_on_thirty_positives(amounts, searched):
    scores = evidence_search.money(amounts, "plain", 30, searched, 250).values()
    assert min(score.covered for score in scores) >= 0.93 and min(score.closed for score in scores) == 1


def test_the_best_for_every_group_is_covered():
    found = evidence_search.best_for_groups((0, 0.5, 1), 100, ("specificity", "sensitivity >= 0.9"), 60)
    assert found.covered >= 0.93 and found.usual < 0.6 and found.width < 1.6


@pytest.mark.parametrize(
    ("objective", "is_old"), [("f1", False), ("f1", True), (cutline.Cost(fp=1, fn=5), False)], ids=str
)
def test_an_objective_is_rarely_broken_by_the_luck_of_its_search(objective, is_old):
    by_chance, after_a_drop = evidence_search.broken_objective("Gaussian", objective, 30, is_old, 60)
    assert by_chance <= 0.05 + margin(0.05, 60) / 2 and after_a_drop > 0.8


def test_a_bands_guarantee_covers_both_sides():
    guaranteed, plain, proved = evidence_rules.band_misses("Gaussian", "plain", 1000, 80)
    assert guaranteed <= 0.05 + margin(0.05, 80) and plain > 0.5 and proved > 0.8


def test_what_to_expect_of_many_small_groups_errs_neither_way():
    in_sample, expected = evidence_rules.optimism("Gaussian", 100, 12, 6)
    assert in_sample > 0.08 and abs(expected) < 0.02
