import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import cutline
from cutline import threads
from cutline.engine.blocks import running_sum
from cutline.engine.sorting import NUMBERED, ROW, sorted_side

RANDOM = np.random.default_rng(0)
NORMAL = RANDOM.normal(size=20_000)


awkward_keys = pytest.mark.parametrize(
    "keys",
    [
        NORMAL,
        NORMAL.astype(np.float32),
        NORMAL.round(),
        NORMAL * 1e-320,
        np.sign(NORMAL) + (NORMAL * 5000).round() * 2.0**-52,
        np.where(NORMAL > 0, NORMAL, -1.7976931348623157e308),
        RANDOM.integers(-1000, 1000, 20_000) + 2**62,
        RANDOM.integers(0, 2**64, 20_000, dtype=np.uint64),
    ],
)


@awkward_keys
def test_the_packed_sort_mends_keys_that_differ_only_in_their_last_bits(keys, any_blocks):
    side = sorted_side(keys, NUMBERED)
    order, ordered = side.columns[ROW], side.keys
    assert np.array_equal(ordered, np.sort(keys))
    assert np.array_equal(keys[order], ordered)
    assert np.array_equal(np.sort(order), np.arange(len(keys)))


@awkward_keys
@pytest.mark.parametrize("outlier", [False, True])
def test_the_merge_by_rough_places_gives_exact_ranks(keys, outlier):
    labels = np.arange(len(keys)) % 3 == 0
    keys = np.append(keys[:-1], keys.dtype.type(0 if keys.dtype.kind in "iu" else 1e30)) if outlier else keys
    ranks = np.unique(keys, return_inverse=True)[1]
    assert cutline.evaluate(labels, keys).auc == pytest.approx(roc_auc_score(labels, ranks), abs=1e-14)


@pytest.mark.parametrize("score_type", [np.float64, np.float32, np.int64])
@pytest.mark.parametrize("lower_is_positive", [False, True])
def test_weights_stay_with_their_rows_through_near_ties_in_strided_arrays(score_type, lower_is_positive):
    random, rows = np.random.default_rng(1), 300_000
    labels, weights = random.random(rows) < 0.4, random.integers(1, 9, 2 * rows).astype(float)[::2]
    steps = random.integers(0, 1 << 22, 2 * rows)
    scores = (steps + 2**60 if score_type is np.int64 else 1 + steps * np.finfo(score_type).eps).astype(score_type)[::2]
    ev = cutline.evaluate(labels, scores, weights=weights, lower_is_positive=lower_is_positive)
    for threshold in scores[:20].tolist():
        flagged = scores <= threshold if lower_is_positive else scores >= threshold
        point = ev.at(threshold)
        assert (point.tp, point.fp) == (weights[flagged & labels].sum(), weights[flagged & ~labels].sum())


def test_threads_keep_order_nest_and_pass_errors_on():
    assert threads.run_all(lambda n: sum(threads.run_all(abs, range(n))), range(20)) == [
        sum(range(n)) for n in range(20)
    ]
    with pytest.raises(ZeroDivisionError):
        threads.run_all(lambda n: 1 / n, range(-5, 5))


@pytest.mark.parametrize("score_type", [np.float64, np.float32])
def test_floats_of_both_signs_and_both_zeros_sort_by_their_bits(score_type):
    scores = np.concatenate((NORMAL, np.zeros(500), -np.zeros(500), NORMAL * 1e-40)).astype(score_type)
    labels = np.random.default_rng(2).random(len(scores)) < 0.5
    for own in (scores, np.where(scores < 0, -scores, scores)):
        expected = roc_auc_score(labels, np.unique(own, return_inverse=True)[1])
        assert cutline.evaluate(labels, own).auc == pytest.approx(expected, abs=1e-14)


@pytest.mark.parametrize("size", [0, 1, 4095, 4096, 4097, 30_001])
def test_running_sums_in_pairs(size):
    values = np.random.default_rng(size).integers(0, 100, size)
    assert running_sum(values.astype(float)).tolist() == [0, *values.cumsum()]
