"""The statistical claims, on fewer repeats than benchmarks/evidence.py uses. Limits allow for that simulation error."""

import math

import evidence
import evidence_designs
import numpy as np
import pytest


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
    for name, (covered, width) in evidence.coverage(shape, design, positives, 200).items():
        assert covered >= 0.92 - margin(0.92, 200), name
        assert not 2 < width < math.inf, name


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
    results = evidence_designs.coverage(name, 120).values()
    covered, widths = (np.concatenate(each) for each in zip(*results, strict=True))
    assert covered.min() >= 0.93 - margin(0.93, 120) and covered.mean() >= 0.94 and np.median(widths) < 1.5


@pytest.mark.parametrize("name", ["100 cases, 10 repeats of cross-validation", "all alerts and 1% of the rest"])
def test_proofs_and_alarms_are_rarely_false_however_the_rows_were_sampled(name):
    *false, proved = np.array(list(evidence_designs.proofs(name, 60, aims=("recall >=", "fpr <=")).values())).T
    assert max(np.max(false), evidence_designs.alarms(name, 60)) <= 0.05 + margin(0.05, 60) and proved.max() > 0.9


def test_chosen_rows_tell_as_much_as_five_times_as_many():
    covered, (precision, recall) = evidence_designs.labelling(20_000, 2.5, 60)
    assert precision < 0.45 and recall < 1 and covered.min() >= 0.9
