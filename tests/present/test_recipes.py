import shlex
import sqlite3
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from reference import gaussian
from sklearn.linear_model import LogisticRegression

import cutline
from cutline.present.recipes import command, python_call

NAME = "p\"; DROP TABLE t; -- '<b>$x$\\"


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("objective", ["youden", "specificity"])  # the second flags nothing
def test_the_python_and_sql_rules_give_the_same_counts(lower, objective):
    labels, scores = gaussian(50, 50, -1.5 if lower else 1.5)
    frame = pd.DataFrame({"y": labels, NAME: scores.astype(np.float32)})
    point = cutline.evaluate("y", NAME, data=frame, lower_is_positive=lower).best(objective)
    names = {"df": frame}
    exec(point.recipes()["python"], names)
    assert frame["y"][names["flagged"]].tolist() == [1] * point.tp + [0] * point.fp
    database = sqlite3.connect(":memory:")
    frame.to_sql("t", database)
    found = database.execute(f"SELECT total(y), count(*) FROM t WHERE {point.recipes()['sql']}").fetchone()
    database.close()
    assert found == (point.tp, point.tp + point.fp)


@pytest.mark.parametrize(
    ("classes", "positive"),
    [([0, 1], 1), ([False, True], True), (["ok", NAME], NAME), (["0", "1"], "1"), ([1, 2], 1), ([0.0, 1.0], 1)],
)
@pytest.mark.parametrize("method", ["predict_proba", "decision_function"])
def test_the_scikit_learn_rule_gives_the_same_counts(classes, positive, method):
    codes, feature = gaussian(60, 60)
    labels, features = np.array(classes)[codes], feature[:, None]
    model = LogisticRegression().fit(features, labels)
    column = list(model.classes_).index(positive)
    scores = (
        model.predict_proba(features)[:, column]
        if method == "predict_proba"
        else model.decision_function(features) * (2 * column - 1)
    )
    point = cutline.evaluate(labels, scores, positive=positive).best()
    names = {"model": model}
    exec(point.recipes()["sklearn"], names)
    flagged = names["classifier"].fit(features, labels).predict(features) == positive
    assert ((flagged & (labels == positive)).sum(), flagged.sum()) == (point.tp, point.tp + point.fp)


@pytest.mark.parametrize(
    "choice",
    [
        cutline.Choice(-0.25, where="recall > 0.1"),
        cutline.Choice(0.5, cutline.Cost(fp=1, fn=0)),
        cutline.Choice(None, "specificity", ["recall >= 0.5", "fpr < 0.9"], 0.9, every_group=True),
        cutline.Choice(None, cutline.Cost(fp=5, fn="an amount", tp=5)),
    ],
)
def test_the_call_and_the_command_reproduce_a_choice(tmp_path, choice):
    labels, scores = gaussian(100, 100, -2)
    path = str(tmp_path / "it's here.csv")
    pl.DataFrame(
        {"y": np.where(labels, "-a b", "c"), NAME: scores, "an amount": range(200), "g": [1, 2] * 100}
    ).write_csv(path)
    options = {"positive": "-a b", "lower_is_positive": True, "prevalence": 0.1, "volume": 900, "by": "g"}
    point = cutline.evaluate("y", NAME, data=path, **options).choose(choice)
    names = {"cutline": cutline}
    exec(python_call(point), names)
    assert repr(names["p"].to_dict()) == repr(point.to_dict())
    words = [sys.executable, "-m", *shlex.split(command(point)), "--no-validate", "--save", tmp_path / "d.json"]
    subprocess.run(words, check=True, capture_output=True)
    assert cutline.load(tmp_path / "d.json").to_dict() == point.decision().to_dict()


def test_a_marker_for_missing_scores_is_never_flagged():
    frame = pl.DataFrame({"label": [1, 1, 0, 0, 0], "score": [500, 520, 700, 720, -999]})
    point = cutline.evaluate(data=frame, lower_is_positive=True, missing=[-999], drop_missing=True).best()
    exec(point.recipes()["python"], scope := {"df": frame})
    assert scope["flagged"].sum() == len(frame.sql(f"SELECT * FROM self WHERE {point.recipes()['sql']}")) == 2
    with pytest.raises(cutline.InputError, match="missing"):
        point.decision().flag([-999])
