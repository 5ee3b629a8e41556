import math

import numpy as np
import pytest
from scipy import optimize, special
from sklearn import calibration, linear_model, metrics

import cutline


@pytest.fixture
def risks():
    random = np.random.default_rng(0)
    logits = random.normal(size=400)
    return (random.random(400) < special.expit(0.7 * logits + 0.4)).astype(int), special.expit(logits).round(2)


@pytest.mark.parametrize("weighted", [False, True])
def test_losses_and_fits_agree_with_scikit_learn(any_blocks, risks, weighted):
    labels, scores = risks
    weights = np.arange(400) % 5 + 0.5 if weighted else None
    ev = cutline.evaluate(labels, scores, weights=weights)
    assert ev.brier == pytest.approx(metrics.brier_score_loss(labels, scores, sample_weight=weights), abs=1e-13)
    assert ev.log_loss == pytest.approx(metrics.log_loss(labels, scores, sample_weight=weights), abs=1e-13)
    logits, fit = special.logit(scores), ev.calibration()
    model = linear_model.LogisticRegression(C=np.inf, tol=1e-12).fit(logits[:, None], labels, sample_weight=weights)
    offset = optimize.brentq(lambda a: np.average(special.expit(logits + a) - labels, weights=weights), -5, 5)
    assert (fit.slope, fit.intercept) == pytest.approx((model.coef_.item(), offset), abs=1e-6)


def test_the_reliability_diagram_and_ece(any_blocks, risks):
    fit = cutline.evaluate(*risks).calibration(bins=5)
    rates, means = calibration.calibration_curve(*risks, n_bins=5)
    np.testing.assert_allclose([(b.positive_rate, b.mean_score) for b in fit.bins], np.c_[rates, means])
    assert fit.ece == pytest.approx(np.average(np.abs(rates - means), weights=[b.rows for b in fit.bins]))
    assert all(b.low < b.positive_rate < b.high for b in fit.bins)


def test_prevalence_is_a_weight_on_the_negatives(risks):
    labels = risks[0]
    weights = np.where(labels, 0.01 / labels.sum(), 0.99 / (400 - labels.sum()))
    shifted, weighted = cutline.evaluate(*risks, prevalence=0.01), cutline.evaluate(*risks, weights=weights)
    for name in ("slope", "intercept", "ece", "brier", "log_loss"):
        assert getattr(shifted.calibration(), name) == pytest.approx(getattr(weighted.calibration(), name))


def test_net_benefit_and_gains(risks):
    labels, scores = risks
    ev = cutline.evaluate(labels, scores)
    row, flags = ev.decision_curve().row(19, named=True), scores >= 0.2
    assert row["threshold"] == 0.2
    assert row["net_benefit"] == pytest.approx((labels[flags].sum() - (1 - labels[flags]).sum() / 4) / 400)
    assert row["flag_all"] == pytest.approx(labels.mean() - (1 - labels.mean()) / 4)
    gains = cutline.evaluate([1, 0, 1, 0], [4, 3, 2, 1]).gains(4)
    assert gains.select("threshold", "gain", "lift").rows() == [(4, 0.5, 2), (3, 0.5, 1), (2, 1, 4 / 3), (1, 1, 1)]


def test_certain_or_separated_scores():
    ev = cutline.evaluate([1, 0, 1, 0, 1], [0.0, 0.2, 0.8, 0.3, 1.0])
    assert ev.log_loss == math.inf
    assert math.isnan(ev.calibration().slope) and math.isfinite(ev.calibration().intercept)


@pytest.mark.parametrize(
    "ask", [lambda ev: ev.brier, lambda ev: ev.log_loss, lambda ev: ev.calibration(), lambda ev: ev.decision_curve()]
)
def test_other_scores_get_a_reason(ask):
    with pytest.raises(cutline.InputError, match=r"run from -2 to 1\.5"):
        ask(cutline.evaluate([0, 1], [-2, 1.5]))
