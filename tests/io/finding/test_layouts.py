"""The files that other tools write. Each is read rightly, or refused with nothing to paste."""

from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

import cutline
from cutline.errors import BLANK, InputError

# The columns, as name=content; the options that then give the answer; and whether the file needs them.
# fmt: off
LAYOUTS = {
    "plain": ("label=y score=p", {}, False),
    "scikit-learn": ("y_true=y y_pred=hard y_prob=p", {}, False),
    "predict_proba": ("y_test=y 0=q 1=p", {}, False),
    "MLJAR": ("target=y prediction=p", {}, False),
    "Kaggle": ("id=id target=y kfold=fold oof=p", {}, False),
    "H2O": ("label=y predict=hard_at_third p0=q p1=p", {}, False),
    "mlr3": ("row_ids=id truth=y response=hard prob.0=q prob.1=p", {}, False),
    "Azure": ("Label=y age=age Scored~Labels=hard Scored~Probabilities=p", {}, False),
    "ML.NET": ("Label=y PredictedLabel=hard Score=logit Probability=p", {"score": "Probability"}, True),
    "Kaggle features": ("id=id CreditScore=age HasCard=coin Exited=y oof=p", {"label": "Exited", "score": "oof"}, True),
    "Kaggle stack": ("target=y lgb=p xgb=noise rank=id", {"score": "lgb"}, True),
    "PyCaret 2": ("age=age Churn=y Label=hard Score=top", {"label": "Churn", "predicted": "Label"}, True),
    "PyCaret 2 raw": ("Churn=y Label=hard Score_0=q Score_1=p", {"label": "Churn"}, True),
    "PyCaret 3": ("male=coin Churn=y prediction_label=hard prediction_score=top",
                  {"label": "Churn", "predicted": "prediction_label"}, True),
    "PyCaret 3 moved": ("target=y prediction_label=hard_at_third prediction_score=top_at_third",
                        {"predicted": "prediction_label"}, True),
    "PyCaret 3 words": ("target=y prediction_label=hard_yes prediction_score=top",
                        {"predicted": "prediction_label"}, True),
    "Hugging Face": ("text=text truth=y label=hard_index score=top", {"predicted": "label"}, True),
    "Hugging Face words": ("gold=word sentiment=hard_word score=top",
                           {"predicted": "sentiment", "positive": "spam"}, True),
    "Weka": ("inst#=id actual=word predicted=hard_word error=error prediction=top",
             {"predicted": "predicted", "positive": "spam"}, True),
    "fastText": ("y=word pred=hard_word prob=top", {"predicted": "pred", "positive": "spam"}, True),
    "PyTorch": ("path=text true_label=y pred_label=hard confidence=top correct=right",
                {"predicted": "pred_label"}, True),
    "SPSS Modeler": ("churn=y $R-churn=hard $RC-churn=top",
                     {"label": "churn", "score": "$RC-churn", "predicted": "$R-churn"}, True),
    "SageMaker": ("y=y predicted_label=hard probability=top", {"predicted": "predicted_label"}, True),
    "tidymodels": (".pred_class=hard_word .pred_ham=q .pred_spam=p .row=id Class=word", {"positive": "spam"}, True),
    "caret": ("pred=hard_word obs=word ham=q spam=p rowIndex=id mtry=fold", {"positive": "spam"}, True),
    "AutoGluon": ("class=word ham=q spam=p", {"positive": "spam"}, True),
    "RapidMiner": ("use=noise Churn=yes confidence(no)=q confidence(yes)=p prediction(Churn)=hard_yes",
                   {"label": "Churn"}, True),
    "KNIME": ("row~ID=text Churn=y P~(Churn:0)=q P~(Churn:1)=p Prediction~(Churn)=hard", {}, False),
    "DataRobot": ("row_id=id bad=y bad_1_PREDICTION=p bad_0_PREDICTION=q bad_PREDICTION=hard THRESHOLD=half",
                  {"label": "bad"}, True),
    "SAS": ("BAD=y F_BAD=y I_BAD=hard P_BAD0=q P_BAD1=p", {"label": "BAD"}, True),
    "Orange": ("y=y Tree=hard Tree~(0)=q Tree~(1)=p Fold=fold", {"score": "Tree (1)"}, True),
    "Spark": ("label=y use=noise probability=vector prediction=hard p=p", {"score": "p"}, True),
    "BigQuery ML": ("predicted_label=hard predicted_label_probs=records label=y use=noise", None, True),
    "moderation": ("label=y use=noise scores=record", None, True),
    "docking": ("name=text type=word docking_score=energy",
                {"positive": "spam", "lower_is_positive": True}, True),
    "no truth": ("id=id label=hard score=p", None, True),
    "no truth, confidence": ("text=text label=hard score=top", None, True),
    "no truth, features": ("male=coin age=age prediction=hard probability=p", None, True),
    "no truth, submission": ("PassengerId=id Survived=hard p0=q p1=p", None, True),
    "no score": ("label=y age=age prediction=hard", None, True),
}
# fmt: on


def contents(rows, shift):
    random = np.random.default_rng(rows)
    logit = random.normal(shift, 2, rows)
    p = (1 / (1 + np.exp(-logit))).round(4)
    y, q = (random.random(rows) < p).astype(int), (1 - p).round(4)
    hard, third, words = (p >= 0.5).astype(int), (p >= 1 / 3).astype(int), np.array(["ham", "spam"])
    return SimpleNamespace(
        y=y, p=p, q=q, logit=logit, energy=-p, hard=hard, hard_at_third=third, right=y == hard,
        top=np.where(hard, p, q), top_at_third=np.where(third, p, q), word=words[y], hard_word=words[hard],
        yes=np.where(y, "yes", "no"), hard_yes=np.where(hard, "Yes", "No"), hard_index=[f"LABEL_{n}" for n in hard],
        id=np.arange(rows), fold=np.arange(rows) % 5, age=random.integers(18, 90, rows), noise=random.random(rows),
        coin=random.integers(0, 2, rows), text=[f"text {n}" for n in range(rows)], half=np.full(rows, 0.5),
        error=np.where(y == hard, "", "+"), vector=[f"[{a},{b}]" for a, b in zip(q, p, strict=True)],
        record=[f'{{"hate": {a}}}' for a in p], records=[f'[{{"label": 1, "prob": {a}}}]' for a in p],
    )  # fmt: skip


@pytest.mark.parametrize(("rows", "shift"), [(40, 0), (1500, -4)])
@pytest.mark.parametrize("name", LAYOUTS)
def test_no_layout_ends_in_a_wrong_answer(name, rows, shift, tmp_path):
    (layout, options, needs_them), made, path = LAYOUTS[name], contents(rows, shift), tmp_path / "a.csv"
    pairs = [pair.split("=") for pair in layout.split()]
    pl.DataFrame({heading.replace("~", " "): getattr(made, content) for heading, content in pairs}).write_csv(path)
    expected = cutline.evaluate(made.y, made.p).auc
    if options is not None:
        assert cutline.evaluate(data=path, **options).auc == expected
    # Someone who answers only some of the questions, or names the confidence as the score.
    given = {key: value for key, value in (options or {}).items() if key != "predicted"}
    tries = [{}, given, *({key: value} for key, value in given.items() if name != "docking")]
    named = next(({"score": heading} for heading, content in pairs if content.startswith("top")), {})
    tries += [given | named, given | named | {"lower_is_positive": True}] if named else []
    for some in tries:
        try:
            assert cutline.evaluate(data=path, **some).auc == expected, some
        except InputError as error:
            assert needs_them and set(error.suggestion.values()) <= {BLANK}, error


def test_a_file_without_a_header_needs_no_option(tmp_path):
    made, path = contents(200, 0), tmp_path / "a.csv"
    for columns in ([made.y, made.p], [made.p, made.y], [made.id, made.y, made.logit], [made.text, made.y, made.p]):
        pl.DataFrame(columns).write_csv(path, include_header=False)
        assert cutline.evaluate(data=path).auc == pytest.approx(cutline.evaluate(made.y, made.p).auc, abs=1e-3)
