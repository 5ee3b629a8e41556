import numpy as np
import pytest

from cutline.data.schema import Request
from cutline.errors import InputError
from cutline.io.reading import read

RANDOM = np.random.default_rng(0)
P = RANDOM.random(200)
Y = (RANDOM.random(200) < P).astype(int)
HARD = (P > 0.5).astype(int)
WORDS = np.array(["ham", "spam"])[Y]
IDS = RANDOM.permutation(200)
AGES = RANDOM.integers(20, 80, 200)


@pytest.mark.parametrize(
    ("table", "options", "expected"),
    [
        ({"a": P, "b": Y}, {}, ("b", "a")),
        ({"Unnamed: 0": IDS, "died": Y, "marker": AGES}, {}, ("died", "marker")),
        ({"user": IDS, "y_true": Y, "y_pred": HARD, "y_prob": P, "age": AGES}, {}, ("y_true", "y_prob")),
        ({"predictedClass": HARD, "fraud": Y, "prediction": P}, {}, ("fraud", "prediction")),
        ({"label": Y, "male": AGES % 2, "m1": P, "w": P * 2}, {"weights": "w"}, ("label", "m1")),
        ({"target": Y, "prob_0": 1 - P, "prob_1": P}, {}, ("target", "prob_1")),
        ({"target": Y, "prob_0": 1 - P, "prob_1": P}, {"positive": 0}, ("target", "prob_0")),
        ({"target": Y, "0": 1 - P, "1": P}, {}, ("target", "1")),
        ({"kind": WORDS, "p_ham": 1 - P, "p_spam": P}, {"positive": "spam"}, ("kind", "p_spam")),
        ({"kind": WORDS, "p_not_spam": 1 - P, "p_spam": P}, {"positive": "spam"}, ("kind", "p_spam")),
        ({"kind": WORDS, "male": AGES % 2, "score": P}, {"positive": "spam"}, ("kind", "score")),
        ({"label": HARD, "score": P, "is_mobile": AGES % 2}, {}, ("label", "score")),
        ({"label": Y, "risk_10_year": (100 * P).round(), "age": AGES}, {}, ("label", "risk_10_year")),
        ({"label": Y, "rank_score": 9 * P, "ctr": P**2}, {}, ("label", "rank_score")),
        ({"label": HARD, "score": P}, {}, ("label", "score")),
        ({"y_true": HARD, "male": AGES % 2, "score": P}, {}, ("y_true", "score")),
        ({"label": Y, "score_id": IDS, "output": P}, {}, ("label", "output")),
        ({"label": Y, "prediction_timestamp": 1.7e9 + P, "output": P}, {}, ("label", "output")),
        ({"label": Y, "score_date": [f"{age % 28 + 1}.03.2024" for age in AGES], "output": P}, {}, ("label", "output")),
        ({"label": Y, "age": AGES, "risk_10_year": P}, {}, ("label", "risk_10_year")),
        ({"label": Y, "pred": HARD, "score": 0.5 + P / 2}, {}, ("label", "score")),
    ],
)
def test_clear_columns_are_found(table, options, expected):
    origin = read(Request(data=table, **options)).origin
    assert (origin.label, origin.score) == expected


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ({"label": Y, "prediction": HARD}, {}),
        ({"label": Y, "prediction": HARD, "age": AGES}, {}),
        ({"pred": HARD, "score": P}, {}),
        ({"alert": HARD, "score": P}, {}),
        ({"label": Y, "customer": IDS}, {}),
        ({"label": Y, "user_id": AGES}, {}),
        ({"label": Y, "": P}, {}),
        ({"label": Y, "prob_0": 1 - P}, {}),
        ({"label": WORDS, "p_ham": 1 - P}, {"positive": "spam"}),
        ({"label": Y, "confidence": np.maximum(P, 1 - P)}, {}),
        ({"target": Y, "prediction_label": HARD, "prediction_score": np.maximum(P, 1 - P)}, {}),
        ({"label": Y, "weight_score": 9 * P, "ctr": P**2}, {}),
        ({"is_spam": Y, "label": HARD, "score": P}, {}),
        ({"label": Y, "score_0": P, "score_1": P**2}, {}),
        ({"label": Y, "target": AGES % 2, "score": P}, {}),
        ({"label": np.tile(Y, 10), "x": np.tile(HARD, 10)}, {}),
    ],
)
def test_doubtful_columns_are_never_taken(table, options):
    with pytest.raises(InputError, match=r"`score`|`label`"):
        read(Request(data=table, **options))


def test_the_error_lists_candidates_and_suggests_options_that_work():
    table = {"alert": HARD, "kind": WORDS, "p_ham": 1 - P, "p_spam": P}
    with pytest.raises(InputError, match=r"label could be 'kind', 'alert'.*'p_ham', 'p_spam'") as caught:
        read(Request(data=table))
    assert caught.value.suggestion == {"label": "kind", "score": "p_ham", "positive": "ham"}
    assert read(Request(data=table, **caught.value.suggestion)).is_positive.sum() == 200 - Y.sum()


def test_the_error_says_why_a_well_named_column_was_passed_over():
    with pytest.raises(InputError, match="A threshold reproduces 'class'") as caught:
        read(Request(data={"class": HARD, "is_fraud": Y, "score": P}))
    assert caught.value.suggestion == {"label": "is_fraud"}
    with pytest.raises(InputError, match="confidence in the predicted class") as caught:
        read(Request(data={"label": Y, "pred_label": HARD, "score": np.maximum(P, 1 - P)}))
    assert not caught.value.suggestion
    with pytest.raises(InputError, match=r"first row holds '1', 'tensor\(0.9\)'"):
        read(Request(data={"label": [1, 0, 1], "score": ["tensor(0.9)", "tensor(0.2)", "tensor(0.6)"]}))


@pytest.mark.parametrize(("column", "option"), [("COUNT(*)", "counts"), ("n", "counts"), ("sample_weight", "weights")])
def test_an_unused_column_of_sizes_is_pointed_out(column, option):
    table = {"label": Y, "score": P, column: AGES}
    (warning,) = read(Request(data=table)).origin.warnings
    assert column in warning and f"`{option}`" in warning
    assert not read(Request(data=table, **{option: column})).origin.warnings
