import math

import numpy as np
import pytest
from reference import FORMULAS, close, gaussian, random_case
from sklearn import metrics as sk

import cutline
from cutline.engine.metrics import METRICS


def test_the_reference_has_every_metric():
    assert set(METRICS) - set(FORMULAS) == {"alerts_per_day"}


def test_counts_metrics_and_areas_equal_exact_fractions(any_blocks):
    for seed in range(100):
        case = random_case(seed)
        ev, matrices = case.evaluate(), case.matrices()
        assert close(ev.auc, case.auc()), seed
        assert close(ev.average_precision, case.average_precision()), seed
        sweep, table = ev._model.sweep(list(matrices)), ev.table()
        assert table["threshold"].to_list()[1:] == list(matrices)[1:], seed
        for index, cell in enumerate(("tp", "fp", "fn", "tn")):
            for got in (sweep.counts[index], table[cell]):
                assert all(map(close, got, (matrix[index] for matrix in matrices.values()))), seed
        for name, formula in FORMULAS.items():
            wanted = [formula(*matrix) for matrix in matrices.values()]
            assert all(map(close, sweep.metric(name), wanted)), (seed, name)
            assert name not in METRICS or all(map(close, table[name], wanted)), (seed, name)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("positives", "negatives", "decimals"),
    [(90_000, 110_000, 16), (50_001, 40_000, 3), (50_001, 40_000, 5), (500, 150_000, 16), (150_000, 900, 2)],
)
def test_many_blocks_agree_with_scikit_learn(weighted, positives, negatives, decimals):
    labels, scores = gaussian(positives, negatives)
    scores = scores.round(decimals)
    weights = np.random.default_rng(1).lognormal(size=len(labels)) if weighted else None
    ev, given = cutline.evaluate(labels, scores, weights=weights), {"sample_weight": weights}
    assert ev.auc == pytest.approx(sk.roc_auc_score(labels, scores, **given), abs=1e-12)
    assert ev.partial_auc(0.2) == pytest.approx(sk.roc_auc_score(labels, scores, max_fpr=0.2, **given), abs=1e-12)
    assert ev.average_precision == pytest.approx(sk.average_precision_score(labels, scores, **given), abs=1e-12)
    precision, recall, thresholds = sk.precision_recall_curve(labels, scores, **given)
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-300)
    point = ev.best("f1")
    assert (point.threshold, point.f1) == (thresholds[f1.argmax()], pytest.approx(f1.max(), abs=1e-12))
    assert point.mcc == pytest.approx(sk.matthews_corrcoef(labels, scores >= point.threshold, **given), abs=1e-11)
    false_rate, true_rate, _ = sk.roc_curve(labels, scores, **given)
    assert ev.ks == pytest.approx(np.abs(true_rate - false_rate).max(), abs=1e-12)


def test_row_order_repeats_and_zero_weights_change_no_estimate():
    labels, scores = gaussian(40, 60)
    scores, repeats = scores.round(1), np.random.default_rng(0).integers(0, 4, 100)
    order = np.random.default_rng(1).permutation(repeats.sum())
    expanded = cutline.evaluate(labels.repeat(repeats)[order], scores.repeat(repeats)[order])
    counted, weighted = (cutline.evaluate(labels, scores, **{kind: repeats}) for kind in ("counts", "weights"))
    for ev in (counted, weighted):
        np.testing.assert_allclose(ev.table().to_numpy(), expanded.table().to_numpy(), rtol=1e-13)
    for name in METRICS.keys() - {"alerts_per_day"}:
        assert counted.at(1).interval(name) == expanded.at(1).interval(name)
    assert counted.interval("auc").low == pytest.approx(expanded.interval("auc").low, abs=1e-13)
    assert weighted.interval("auc").low < expanded.interval("auc").low
    assert (counted.rows, weighted.rows) == (repeats.sum(), np.count_nonzero(repeats))
    assert counted.fingerprint == expanded.fingerprint != weighted.fingerprint


def test_ten_billion_rows_overflow_nothing():
    ev = cutline.evaluate([1, 0, 1, 0], [0.75, 0.75, 0.25, 0.25], counts=[6 * 10**9, 2 * 10**9, 2 * 10**9, 6 * 10**9])
    point = ev.at(0.5)
    assert (point.tp, type(point.tp), point.mcc, point.kappa, ev.auc) == (6 * 10**9, int, 0.5, 0.5, 0.75)
    assert 0.4999 < point.interval("mcc").low < 0.5 < point.interval("mcc").high < 0.5001


def test_a_light_tail_keeps_its_digits():
    point = cutline.evaluate([1, 1, 0, 0], [0.9, 0.1, 0.8, 0.2], weights=[1e15, 0.1, 1e15, 0.3]).at(0.5)
    assert (point.fn, point.tn, point.npv) == (0.1, 0.3, pytest.approx(0.75, abs=1e-15))


def test_equal_fractional_weights_do_not_drift():
    labels, scores = gaussian(60_000, 5_000)
    plain, weighted = cutline.evaluate(labels, scores), cutline.evaluate(labels, scores, weights=np.full(65_000, 0.1))
    np.testing.assert_allclose(weighted.table()["tp"], plain.table()["tp"] * 0.1, rtol=1e-13)


def test_undefined_is_nan_and_one_class_keeps_its_matrix():
    ev = cutline.evaluate([0, 0, 0], [0.1, 0.2, 0.3])
    point = ev.at(0.9)
    assert point.counts == (0, 0, 0, 3)
    assert all(math.isnan(value) for value in (ev.auc, ev.average_precision, ev.ks, point.precision, point.f1))
    assert math.isnan(point.interval("precision").low)
    with pytest.raises(
        cutline.Infeasible, match="recall is undefined at every threshold, because there are no positives"
    ):
        ev.best("recall")


def test_the_callers_arrays_are_left_alone_and_later_changes_are_noticed():
    labels, scores = gaussian(30, 30)
    before = scores.copy()
    ev = cutline.evaluate(labels, scores, by=np.arange(60) % 2)
    auc = ev.auc
    assert np.array_equal(scores, before)
    scores *= -1
    assert ev.auc == auc
    with pytest.raises(cutline.InputError, match="reordered after evaluate"):
        ev.at(0).by_group()


def test_the_outline_is_bounded_observed_and_dense_in_the_tails():
    labels, scores = gaussian(300, 200_000)
    outline = cutline.evaluate(labels, scores)._model.outline(800)
    assert 400 < len(outline) <= 801
    assert np.isin(outline.thresholds[:-1], scores).all()
    assert {0, 1, 2, 3, 200_000} <= set(outline.fp.tolist())
    assert len(cutline.evaluate(labels[::500], scores[::500])._model.outline(800)) == 402
