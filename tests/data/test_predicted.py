from decimal import Decimal

import numpy as np
import pytest

from cutline.data.predicted import complement, mirrored
from cutline.data.schema import MaybeLabelled, Request
from cutline.errors import InputError
from cutline.io.reading import read

SCORES = [0.9, 0.56, 0.7, 0.8]
FLOATS = [np.float64, np.float32, np.float16]


@pytest.mark.parametrize(
    ("labels", "predicted", "options", "classes"),
    [
        ([1, 0, 0, 1], [1, 0, 1, 0], {}, ("1", "0")),
        ([1, 0, 0, 1], ["Yes", "No", "Yes", "No"], {}, ("Yes", "No")),
        ([True, False, False, True], ["LABEL_1", "LABEL_0", "LABEL_1", "LABEL_0"], {}, ("LABEL_1", "LABEL_0")),
        ([1, 0, 0, 1], ["no", "yes", "no", "yes"], {"positive": 0}, ("no", "yes")),
        (list("abba"), list("ABAB"), {"positive": "a"}, ("A", "B")),
        (list("abca"), ["a", "rest", "a", "rest"], {"positive": "a", "one_vs_rest": True}, ("a", "rest")),
    ],
)
def test_the_positive_class_gets_its_probability_back(labels, predicted, options, classes):
    rows = read(Request(labels, SCORES, predicted=predicted, **options))
    assert (rows.scores.tolist(), rows.origin.predicted_classes) == ([0.9, 0.44, 0.7, 0.2], classes)


def test_no_labels_are_needed():
    data = {"s": SCORES, "said": ["spam", "ham", "spam", "ham"]}
    rows = read(MaybeLabelled("label", "s", data=data, predicted="said", positive="spam"))
    assert (rows.scores.tolist(), rows.origin.labelled) == ([0.9, 0.44, 0.7, 0.2], False)
    with pytest.raises(InputError, match="Spell the predictions alike"):
        read(MaybeLabelled("label", "s", data=data, predicted="said"))


@pytest.mark.parametrize(
    ("labels", "scores", "predicted", "options", "words"),
    [
        (list("abca"), SCORES, list("abca"), {"positive": "a", "negative": "b"}, "more than two classes"),
        (list("abca"), SCORES, list("abab"), {"positive": "a", "one_vs_rest": True}, "more than two classes"),
        ([1, 2, 2, 1], SCORES, [1, 0, 1, 0], {"positive": 1}, "Spell the predictions alike"),
        ([1, 0, 0, 1], SCORES, ["spam"] * 4, {}, "Spell the predictions alike"),
        ([1, 0, 0, 1], SCORES, [1, None, 1, 0], {}, "predicted array has 1 missing value, at position 1"),
        ([1, 0, 0, 1], [90, 56, 70, 80], [1, 0, 1, 0], {}, "Divide percentages by 100"),
        ([1, 0, 0, 1], [0.9, 0.44, 0.7, 0.2], [1, 0, 1, 0], {}, "not the probability of whichever"),
        ([1, 0, 0, 1], SCORES, [1, 0, 1, 0], {"lower_is_positive": True}, "without `lower_is_positive`"),
    ],
)
def test_what_cannot_be_rebuilt_is_refused(labels, scores, predicted, options, words):
    with pytest.raises(InputError, match=words):
        read(Request(labels, scores, predicted=predicted, **options))


def test_rows_without_a_prediction_or_a_confidence_can_be_dropped():
    rows = read(Request([1, 0, 0, 1], [0.9, 0.56, -9, 0.8], predicted=[1, 0, 1, "NA"], missing=-9, drop_missing=True))
    assert (rows.scores.tolist(), rows.origin.dropped_missing) == ([0.9, 0.44], 2)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_the_complement_of_a_decimal_is_the_decimal_that_a_person_would_type(kind):
    decimals = [Decimal(n) / 10_000 for n in range(10_001)]
    found = complement(np.array([str(each) for each in decimals], kind))
    assert found.dtype == kind
    assert np.array_equal(found, np.array([str(1 - each) for each in decimals], kind))


@pytest.mark.parametrize("kind", FLOATS)
def test_neighbouring_confidences_stay_apart_and_a_mirrored_threshold_flags_the_same_rows(kind):
    values = np.random.default_rng(0).uniform(0.5, 0.99, 3000).round(4).astype(kind)
    values = np.unique([values, np.nextafter(values, kind(0)), np.nextafter(values, kind(1))])
    assert (np.diff(complement(values[values >= 0.5])) < 0).all()
    values = np.concatenate([values, complement(values), np.array([0, 1], kind)])
    for threshold in [*complement(values[::400]).tolist(), 0.3, 0, 1, 1e-3, np.inf]:
        assert np.array_equal(values <= mirrored(threshold, values.dtype), complement(values) >= threshold)
