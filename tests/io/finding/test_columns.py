import numpy as np
import pytest

import cutline
from cutline.data.schema import Request
from cutline.errors import BLANK, InputError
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
        ({"label": Y, "m1": P, "w": P * 2}, {"weights": "w"}, ("label", "m1")),
        ({"target": Y, "prob_0": 1 - P, "prob_1": P}, {}, ("target", "prob_1")),
        ({"target": Y, "prob_0": 1 - P, "prob_1": P}, {"positive": 0}, ("target", "prob_0")),
        ({"target": Y, "0": 1 - P, "1": P}, {}, ("target", "1")),
        ({"kind": WORDS, "p_ham": 1 - P, "p_spam": P}, {"positive": "spam"}, ("kind", "p_spam")),
        ({"kind": WORDS, "p_not_spam": 1 - P, "p_spam": P}, {"positive": "spam"}, ("kind", "p_spam")),
        ({"kind": WORDS, "male": AGES % 2, "score": P}, {"positive": "spam"}, ("kind", "score")),
        ({"label": Y, "score": P, "is_mobile": AGES % 2}, {}, ("label", "score")),
        ({"label": Y, "risk_10_year": (100 * P).round(), "ward": WORDS}, {}, ("label", "risk_10_year")),
        ({"label": [1, 0, 1, 0], "score": [0.9, 0.6, 0.8, 0.7]}, {}, ("label", "score")),
        ({"label": np.repeat([0, 1], 1000), "score": np.tile(P, 10)}, {}, ("label", "score")),
        ({"label": np.tile(Y, 10), "score": np.r_[np.zeros(1800), P]}, {}, ("label", "score")),
        ({"label": np.tile(Y, 20), "score": -np.sort(-np.tile(P, 20))}, {}, ("label", "score")),
        ({"text": [f"mail {n}" for n in IDS], "spam": Y, "bayes": P}, {}, ("spam", "bayes")),
        ({"is_fraud": Y, "fraud_score": P, "amount": 90 * P**2}, {"label": "is_fraud"}, ("is_fraud", "fraud_score")),
        ({"y_true": HARD, "male": AGES % 2, "score": P}, {}, ("y_true", "score")),
        ({"label": Y, "score_id": IDS, "output": P}, {}, ("label", "output")),
        ({"label": Y, "prediction_timestamp": 1.7e9 + P, "output": P}, {}, ("label", "output")),
        ({"label": Y, "score_date": [f"{age % 28 + 1}.03.2024" for age in AGES], "output": P}, {}, ("label", "output")),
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
        ({"label": Y, "": IDS}, {}),
        ({"label": HARD, "score": P}, {}),
        ({"is_fraud": np.tile(Y, 10), "label": np.repeat([0, 1], 1000), "score": np.sort(np.tile(P, 10))}, {}),
        ({"male": AGES % 2, "age": AGES, "score": P}, {}),
        ({"Exited": Y, "CreditScore": AGES, "oof": P}, {"label": "Exited"}),
        ({"label": Y, "CreditScore": AGES, "svm": 4 * P - 2}, {}),
        ({"label": Y, "x1": P**2, "output": P}, {}),
        ({"label": Y, "score": AGES % 5, "xgb": P}, {}),
        ({"label": Y, "credit_score": AGES, "result": [{"fraud": p} for p in P.tolist()]}, {}),
        ({"label": Y, "utilization": P**2, "out": [[1 - p, p] for p in P.tolist()]}, {}),
        ({"label": Y, "prob_1": 1 - P, "prob_2": P}, {}),
        ({"label": Y + 1, "prob_0": 1 - P, "prob_1": P}, {"positive": 1}),
        ({"label": Y, "prob_not_fraud": 1 - P}, {}),
        ({"label": Y, "pred": HARD, "prob": 1 - P}, {}),
        ({"label": Y, "pred": HARD, "score": P[::-1]}, {}),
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
    with pytest.raises(InputError, match=r"`score`|`label`") as caught:
        read(Request(data=table, **options))
    assert set(caught.value.suggestion.values()) == {BLANK}


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        (
            {"alert": HARD, "kind": WORDS, "a": P, "b": P**2},
            {},
            "label could be one of 'alert', 'kind'.*one of 'a', 'b'",
        ),
        ({"label": WORDS, "score": P}, {}, "'ham', 'spam'"),
        ({"label": WORDS, "p_ham": 1 - P, "p_spam": P}, {}, "which class is `positive`"),
        ({"label": AGES % 3, "score": P}, {"positive": 2}, "'0', '1', '2'"),
        ({"label": np.where(Y, "Severe", "None"), "score": P}, {"positive": "Severe"}, "a class or a missing value"),
        ({"label": Y, "prob_0": 1 - P, "prob_1": P}, {"score": "prob_2"}, "mean 'prob_1' or 'prob_0'"),
        ({"y_true": Y, "y_pred": HARD, "score": P}, {"label": "y_prd"}, "mean 'y_pred'"),
        ({"label": Y, "Score": P, "SCORE": P**2}, {"score": "score"}, "'Score', 'SCORE'"),
    ],
)
def test_an_error_lists_the_candidates_and_leaves_a_blank_that_gives_no_result(table, options, words):
    with pytest.raises(InputError, match=words) as caught:
        read(Request(data=table, **options))
    assert set(caught.value.suggestion.values()) == {BLANK}
    with pytest.raises(InputError):
        read(Request(data=table, **options | caught.value.suggestion))


def test_blank_labels_are_offered_for_dropping_only_beside_two_classes():
    for labels, offer in ((["1", "", "0"], {"drop_missing": True}), (["1", "", "1"], {})):
        with pytest.raises(InputError, match="1 missing value") as caught:
            read(Request(labels, [0.9, 0.2, 0.1]))
        assert caught.value.suggestion == offer


def test_the_error_says_why_a_well_named_column_was_passed_over():
    with pytest.raises(InputError, match="A threshold on 'score' reproduces 'class'"):
        read(Request(data={"class": HARD, "is_fraud": Y, "score": P}))
    with pytest.raises(InputError, match="confidence in whichever class was predicted"):
        read(Request(data={"label": Y, "pred_label": HARD, "score": np.maximum(P, 1 - P)}))
    with pytest.raises(InputError, match="first row holds '1', 'high'"):
        read(Request(data={"label": [1, 0, 1], "score": ["high", "low", "high"]}))


@pytest.mark.parametrize(("column", "option"), [("COUNT(*)", "counts"), ("n", "counts"), ("sample_weight", "weights")])
def test_an_unused_column_of_sizes_is_pointed_out(column, option):
    table = {"label": Y, "score": P, column: AGES}
    (warning,) = read(Request(data=table)).origin.warnings
    assert column in warning and f"`{option}`" in warning
    assert not read(Request(data=table, **{option: column})).origin.warnings


@pytest.mark.parametrize("first", [{5: 1}, {row: int(row > 20) for row in range(0, 40, 2)}])
def test_a_label_is_found_when_few_of_the_first_rows_have_one(first, tmp_path):
    labels = first | {row: row % 2 for row in range(4000, 5000)}
    lines = [f"{labels.get(row, '')},{row / 5000}" for row in range(5000)]
    (path := tmp_path / "audit.csv").write_text("\n".join(["label,score", *lines]))
    with pytest.raises(cutline.InputError, match="partly_labelled"):
        cutline.evaluate(data=path, drop_missing=True)
