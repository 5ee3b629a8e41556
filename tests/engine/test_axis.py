import math
import re

import numpy as np
import pytest
from reference import random_case

import cutline


def test_the_text_of_every_threshold_gives_its_counts_in_both_types(any_blocks):
    for seed in range(120):
        case = random_case(seed, 30)
        case.options.pop("weights", None)
        case.options.pop("prevalence", None)
        ev, compare = case.evaluate(), np.less_equal if case.options["lower_is_positive"] else np.greater_equal
        for threshold in case.thresholds():
            point = ev.at(threshold)
            text, flags = point.threshold_text, case.flags(threshold)
            typed = int(text) if isinstance(threshold, int) else float(text)
            assert np.array_equal(compare(case.scores, typed), flags), (seed, text)
            assert np.array_equal(case.flags(typed), flags), (seed, text)
            low, high = (float(end) for end in re.findall(r"[^\s(\[\]),]+", point.to_dict()["equivalent"]))
            assert low <= float(text) <= high, (seed, text)


@pytest.mark.parametrize(
    ("scores", "lower", "text", "equivalent"),
    [
        ([0.19, 0.22], False, "0.22", "(0.19, 0.22]"),
        ([0.2, 0.612389], False, "0.6123", "(0.2, 0.6123]"),
        ([0.61231, 0.61234], False, "0.61234", "(0.61231, 0.61234]"),
        ([0.9, 0.612311], True, "0.6124", "[0.6124, 0.9)"),
        (np.float32([0.1, 0.7]), False, "0.6999", "(0.1, 0.7]"),
        ([1e-31, 3e-30], False, "3e-30", "(1e-31, 3e-30]"),
        ([5.0, 123456.7], False, "123400", "(5, 123400]"),
        ([2**60, 2**60 + 1], False, str(2**60 + 1), f"({2**60}, {2**60 + 1}]"),
        ([-1.0, -0.0], False, "0", "(-1, 0]"),
    ],
)
def test_threshold_text(scores, lower, text, equivalent):
    point = cutline.evaluate([0, 1], scores, lower_is_positive=lower).best().to_dict()
    assert (point["threshold_text"], point["equivalent"]) == (text, equivalent)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int32", "uint32", "int64", "uint64"])
@pytest.mark.parametrize("lower", [False, True])
def test_integer_scores_meet_thresholds_past_their_type(dtype, lower):
    limits = np.iinfo(dtype)
    scores = [limits.min, 3, limits.max]
    ev = cutline.evaluate([1, 1, 1], np.array(scores, dtype), lower_is_positive=lower)
    for threshold in (-math.inf, limits.min - 1, limits.min, 2.5, 3, 3.5, limits.max, limits.max + 1, 1e300, math.inf):
        assert ev.at(threshold).tp == sum(s <= threshold if lower else s >= threshold for s in scores), threshold


def test_a_threshold_is_compared_in_the_scores_own_precision():
    ev = cutline.evaluate([0, 1], np.float32([0.25, 0.7]))
    assert (ev.at(0.7).tp, ev.at(1e300).tp, ev.best().threshold) == (1, 0, float(np.float32(0.7)))


@pytest.mark.parametrize("threshold", [math.nan, "0.5", None, True, [0.5], 10**400])
def test_a_threshold_that_is_no_number_is_refused(threshold):
    with pytest.raises(cutline.InputError, match="`threshold` must be a number"):
        cutline.evaluate([0, 1], [0.2, 0.7]).at(threshold)


@pytest.mark.parametrize("text", ["0.99995", "123456", "0.123456"])
def test_a_typed_threshold_keeps_its_digits(text):
    assert cutline.evaluate([0, 1], [0.2, 0.7]).at(float(text)).threshold_text == text
