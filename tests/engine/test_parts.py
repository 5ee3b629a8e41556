"""What the searches and the counts do not reach."""

import math

import numpy as np
import pytest
from reference import gaussian
from sklearn.metrics import average_precision_score, fbeta_score

import cutline
from cutline.engine.axis import Axis
from cutline.engine.blocks import MASS, OBSERVATIONS, SQUARES, measure_values
from cutline.engine.metrics import METRICS, find_metric


def test_delongs_variance_equals_that_of_every_pair(any_blocks):
    labels, scores = gaussian(40, 70)
    scores = scores.round(1)
    wins = (np.sign(scores[:40, None] - scores[40:]) + 1) / 2
    error = math.sqrt(wins.mean(axis=1).var(ddof=1) / 40 + wins.mean(axis=0).var(ddof=1) / 70)
    interval = cutline.evaluate(labels, scores).interval("auc", method="delong")
    assert interval.high - interval.low == pytest.approx(2 * 1.959963984540054 * error, abs=1e-12)


def test_average_precision_with_the_negatives_doubled():
    labels, scores = gaussian(50, 25)
    wanted = average_precision_score(labels, scores, sample_weight=2 - labels)
    assert cutline.evaluate(labels, scores, prevalence=0.5).average_precision == pytest.approx(wanted, abs=1e-12)


def test_a_repeated_row_has_the_squares_of_its_repeats():
    columns = {OBSERVATIONS: np.array([3, 1]), MASS: np.array([6.0, 5.0])}
    assert measure_values(columns, SQUARES).tolist() == [12, 25]


@pytest.mark.parametrize("lower", [False, True])
def test_flags_include_the_threshold_and_stop_at_the_end_of_the_type(lower):
    axis, scores = Axis(np.dtype("int32"), lower), np.int32([-(2**31), 3, 2**31 - 1])
    assert axis.flags(scores, 3).tolist() == [lower, True, not lower]
    assert not axis.flags(scores, -(2**31) - 1 if lower else 2**31).any()


@pytest.mark.parametrize("lower", [False, True])
def test_a_float32_threshold_parts_wider_scores_as_rounding_them_would(lower):
    axis, threshold = Axis(np.dtype("float32"), lower), float(np.float32(0.3))
    scores = threshold + np.linspace(-1e-7, 1e-7, 1001)
    cut = axis.cut_for(threshold, scores.dtype)
    assert np.array_equal(Axis(scores.dtype, lower).flags(scores, cut), axis.flags(np.float32(scores), threshold))


def test_each_metrics_direction_and_range_are_what_its_function_gives():
    cells = np.array(np.meshgrid(*[[0.0, 1, 1e9]] * 4)).reshape(4, -1)
    for name, metric in METRICS.items():
        with np.errstate(all="ignore"):
            values = metric.function(*cells)
        if not metric.per_day:
            reached = np.clip([np.nanmin(values), np.nanmax(values)], None, 1e6)
            assert reached == pytest.approx([metric.low, min(metric.high, 1e6)]), name
        one_more_false_alarm = metric.function(5.0, 3.0, 2.0, 6.0) - metric.function(5.0, 2.0, 2.0, 7.0)
        one_more_miss = metric.function(4.0, 2.0, 3.0, 7.0) - metric.function(5.0, 2.0, 2.0, 7.0)
        assert ((one_more_false_alarm or one_more_miss) < 0) == metric.higher_is_better, name


@pytest.mark.parametrize("beta", [0.25, 0.5, 2, 10])
def test_any_f_score(beta):
    labels, scores = gaussian(30, 50)
    wanted = fbeta_score(labels, scores >= 1, beta=beta)
    assert cutline.evaluate(labels, scores).at(1).metric(f"f{beta}") == pytest.approx(wanted, abs=1e-12)
    assert f"{beta} times as much" in find_metric(f"f{beta}").meaning


@pytest.mark.parametrize("top", [0, 1])
def test_only_the_top_block_offers_to_flag_nothing_though_all_above_another_be_of_one_class(any_blocks, top):
    ev = cutline.evaluate([1 - top] * 15 + [top] * 25, np.arange(40.0))
    assert ev.best(lambda tp, fp, fn, tn: tp + fp, where="flag_rate <= 0.1").threshold == 36
