import numpy as np
import pandas as pd
import polars as pl
import pytest

import cutline
from cutline.errors import BLANK, InputError

RANDOM = np.random.default_rng(1)
P = RANDOM.random(3000)
Y = (RANDOM.random(3000) < P).astype(int)
HARD = (P >= 0.5).astype(int)
TOP = np.maximum(P, 1 - P)
OTHER = (P + RANDOM.normal(0, 0.2, 3000) >= 0.5).astype(int)
THREE = RANDOM.dirichlet([1, 1, 1], 3000)
KINDS = np.array(["cat", "dog", "fox"])
KIND = KINDS[(RANDOM.random(3000)[:, None] > THREE.cumsum(1)).sum(1)]
CATS = {"positive": "cat", "one_vs_rest": True}


def evaluate(columns, **options):
    label, score = list(columns)[:2]
    return cutline.evaluate(label, score, data=columns, **options)


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"y": Y, "s": TOP, "pred": HARD}, {}),
        ({"y": Y, "s": TOP, "pred": HARD}, {"lower_is_positive": True}),
        ({"y": Y, "s": TOP, "pred": HARD}, {"positive": 0}),
        ({"y": Y, "s": TOP, "pred": HARD}, {"by": "pred"}),
        ({"y": Y, "s": TOP.astype(np.float32), "Label": HARD == 1}, {}),
        ({"y": Y[:8], "s": TOP[:8], "pred": HARD[:8]}, {}),
        ({"y": Y, "s": TOP, "svm": HARD}, {}),
        ({"y": Y, "prob": (100 * TOP).round(), "pred": HARD}, {}),
        ({"y": Y, "s": np.where(P > 0.8, P, 1 - P), "pred": P > 0.8}, {}),
        ({"y": Y, "s": 1 - P / 2, "pred": 0 * Y}, {}),
        ({"y": Y[P.argsort()], "s": TOP[P.argsort()], "pred": np.sort(HARD)}, {}),
        ({"y": Y[P.argsort()][::-1], "s": TOP[P.argsort()][::-1], "pred": np.sort(HARD)[::-1]}, {}),
        ({"y": Y, "confidence": np.sqrt(2 * TOP - 1), "pred": HARD}, {}),
        ({"y": Y, "confidence": TOP}, {}),
        ({"y": KIND, "s": THREE.max(1), "guess": KINDS[THREE.argmax(1)]}, CATS),
        ({"y": KIND, "s": THREE.max(1), "net": KINDS[THREE.argmax(1)]}, {"positive": "cat", "negative": "dog"}),
        ({"y": KIND == "cat", "s": THREE.max(1), "pred": KINDS[THREE.argmax(1)]}, {}),
    ],
)
def test_a_confidence_is_refused_though_it_is_named(columns, options):
    with pytest.raises(InputError) as caught:
        evaluate(columns, **options)
    assert (caught.value.code, caught.value.suggestion["predicted"]) == ("confidence_as_score", BLANK)
    assert evaluate(columns, predicted=False, **options).rows


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_it_is_refused_in_any_frame_and_as_a_rival(frame):
    data = frame({"y": Y, "good": P, "s": TOP, "pred": HARD})
    for options in ({"score": "s"}, {"score": "good", "rivals": ["s"]}):
        with pytest.raises(InputError, match="'s' is high whichever class 'pred' holds"):
            cutline.evaluate("y", data=data, **options)


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"y": Y, "prob": P, "pred": P > 0.9}, {}),
        ({"y": Y, "prob": P, "pred": OTHER}, {}),
        ({"y": Y, "prob": 0.1 + P / 2, "pred": P.round(1), "predictions": [[p] for p in P]}, {}),
        ({"y": Y, "confidence": P, "pred": OTHER}, {}),
        ({"y": Y[:30], "confidence": P[:30], "pred": OTHER[:30]}, {}),
        ({"y": Y, "prob": 0.4 + P / 5, "pred": OTHER}, {}),
        ({"y": Y[:12], "prob": 0.5 + P[:12] / 2, "pred": HARD[:12]}, {}),
        ({"y": Y, "prob": 0.5 + P / 2, "pred": OTHER}, {}),
        ({"y": Y, "distance": 1 - P / 2, "pred": HARD}, {"lower_is_positive": True}),
        ({"y": Y, "cosine": 0.5 + P / 2, "male": np.arange(3000) % 2}, {}),
        ({"y": Y[P > 0.6], "prob": P[P > 0.6], "pred": HARD[P > 0.6]}, {}),
        ({"y": Y[P.argsort()][::-1], "prob": np.sort(P)[::-1], "pred": OTHER[P.argsort()][::-1]}, {}),
        ({"y": Y[:40], "pressure": 60 + 40 * P[:40], "pred": OTHER[:40]}, {}),
        ({"y": Y, "prob": P / 2 + 0.5, "decision": np.array(["allow", "review", "block"])[(3 * P).astype(int)]}, {}),
        ({"y": KIND, "confidence(cat)": THREE[:, 0], "pred": KINDS[THREE.argmax(1)]}, CATS),
    ],
)
def test_an_honest_score_is_let_be(columns, options):
    assert evaluate(columns, **options).origin.warnings == ()


def test_true_labels_that_a_check_leaves_unread_are_not_taken_for_predictions():
    data = {"label": Y, "score": 0.5 + P / 2}
    point = evaluate(data).at(0.75, where="flag_rate <= 0.6")
    assert cutline.check(point, data, label=None).status == "holds"


def test_with_no_predictions_to_tell_by_a_named_score_gets_a_warning():
    (warning,) = evaluate({"label": HARD, "score": TOP}).origin.warnings
    assert warning.code == "confidence_as_score"
    assert evaluate({"label": HARD, "score": TOP}, predicted=False).origin.warnings == ()
