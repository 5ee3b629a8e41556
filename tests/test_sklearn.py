import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn import config_context
from sklearn.datasets import make_classification
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import (
    GridSearchCV,
    RepeatedStratifiedKFold,
    StratifiedGroupKFold,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
    train_test_split,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import cutline
from cutline import Cost
from cutline.sklearn import ThresholdClassifier, scorer

X, Y = make_classification(1200, n_features=5, weights=[0.75], flip_y=0.05, class_sep=1.5, random_state=0)
RANDOM = np.random.default_rng(0)
WEIGHTS, AMOUNTS, GROUPS = RANDOM.exponential(size=1200), RANDOM.lognormal(2, 1.5, 1200), RANDOM.integers(0, 60, 1200)
WORDS = np.array(["ok", "fraud"])[Y]
GOAL = {"objective": "recall", "where": "precision >= 0.85"}


def out_of_fold(**options):
    return cross_val_predict(LogisticRegression(), X, Y, method="predict_proba", **options)[:, 1]


def test_it_passes_the_checks_of_scikit_learn():
    excused = dict.fromkeys(["check_classifiers_train", "check_sample_weight_equivalence_on_dense_data"], "as its own")
    if sklearn.__version__.startswith("1.6."):
        excused["check_sample_weight_equivalence_on_sparse_data"] = "there, the check gives its two fits other labels"
    check_estimator(ThresholdClassifier(LogisticRegression(), cv=3), expected_failed_checks=excused, on_skip=None)


def test_it_chooses_on_out_of_fold_scores_and_refits():
    model = ThresholdClassifier(LogisticRegression(), **GOAL, validate=True).fit(X, Y)
    point = cutline.evaluate(Y, out_of_fold()).best(**GOAL)
    scores = LogisticRegression().fit(X, Y).predict_proba(X)[:, 1]
    assert model.threshold_ == model.decision_.threshold == point.threshold
    assert np.array_equal(model.predict(X), scores >= point.threshold)
    assert model.validation_.threshold_interval == point.validate().threshold_interval


@pytest.mark.parametrize("inner", [LogisticRegression, RidgeClassifier])
def test_the_positive_class_may_be_the_first(inner):
    by_word = ThresholdClassifier(inner(), **GOAL, pos_label="fraud").fit(X, WORDS)
    by_number = ThresholdClassifier(inner(), **GOAL).fit(X, Y)
    assert by_word.decision_.positive == "fraud" and by_word.threshold_ == pytest.approx(by_number.threshold_)
    assert np.array_equal(by_word.predict(X) == "fraud", by_number.predict(X))


def test_a_guarantee_is_given_only_for_the_model_that_scored_held_out_rows():
    goal = {"objective": "precision", "where": "recall >= 0.7", "guarantee": 0.95}
    with pytest.raises(cutline.InputError, match="very model that is deployed"):
        ThresholdClassifier(LogisticRegression(), **goal).fit(X, Y)
    x, held_x, y, held_y = train_test_split(X, Y, test_size=0.5, stratify=Y, random_state=0)
    inner = LogisticRegression().fit(x, y)
    expected = cutline.evaluate(held_y, inner.predict_proba(held_x)[:, 1]).best(**goal).threshold
    for model in (
        ThresholdClassifier(LogisticRegression(), **goal, cv=0.5).fit(X, Y),
        ThresholdClassifier(inner, **goal, cv="prefit").fit(held_x, held_y),
        ThresholdClassifier(FrozenEstimator(inner), **goal).fit(held_x, held_y),
    ):
        assert model.threshold_ == expected and np.array_equal(model.predict_proba(X), inner.predict_proba(X))


@pytest.mark.parametrize("routing", [False, True])
def test_weights_groups_and_costs_reach_the_model_the_folds_and_the_choice(routing):
    cost = Cost(fp=5, fn="amount")
    scores = out_of_fold(cv=StratifiedGroupKFold(), groups=GROUPS, params={"sample_weight": WEIGHTS})
    expected = cutline.evaluate(Y, scores, weights=WEIGHTS).best(Cost(fp=5, fn=AMOUNTS)).threshold
    given = {"sample_weight": WEIGHTS, "groups": GROUPS, "amount": AMOUNTS}
    with config_context(enable_metadata_routing=routing):
        inner = LogisticRegression().set_fit_request(sample_weight=True) if routing else LogisticRegression()
        pipeline = make_pipeline("passthrough", ThresholdClassifier(inner, cost))
        pipeline.fit(X, Y, **(given if routing else {f"thresholdclassifier__{k}": v for k, v in given.items()}))
    assert pipeline[-1].threshold_ == expected


def test_groups_and_rows_that_are_scored_twice_are_units():
    def width(model):
        interval = model.decision_.to_dict()["intervals"]["auc"]
        return interval["high"] - interval["low"]

    once = ThresholdClassifier(LogisticRegression()).fit(X, Y)
    copies = ThresholdClassifier(LogisticRegression()).fit(X.repeat(4, 0), Y.repeat(4), groups=np.arange(4800) // 4)
    repeated = ThresholdClassifier(LogisticRegression(), cv=RepeatedStratifiedKFold(n_repeats=4, random_state=0))
    assert min(width(copies), width(repeated.fit(X, Y))) > 0.8 * width(once)


def test_a_cost_may_be_a_column_of_x_or_an_array():
    frame = pd.DataFrame(X).add_prefix("x").assign(amount=AMOUNTS).set_axis(RANDOM.permutation(1200))
    by_name, by_array, flat = (
        ThresholdClassifier(RidgeClassifier(), Cost(fp=5, fn=fn)).fit(frame, Y) for fn in ("amount", AMOUNTS, 5)
    )
    assert by_name.threshold_ == by_array.threshold_ != flat.threshold_
    assert list(by_name.feature_names_in_) == list(frame)
    with pytest.raises(cutline.InputError, match="no column of X"):
        ThresholdClassifier(RidgeClassifier(), Cost(fp=5, fn="amount")).fit(X, Y)


def test_weights_that_the_model_cannot_take_are_pointed_out():
    with pytest.warns(UserWarning, match="only the choice of threshold"):
        ThresholdClassifier(KNeighborsClassifier()).fit(X, Y, WEIGHTS)


def test_it_works_in_a_search_and_pickles_without_its_data():
    model = ThresholdClassifier(make_pipeline(StandardScaler(), LogisticRegression()), **GOAL, cv=3, validate=True)
    search = GridSearchCV(model, {"estimator__logisticregression__C": [0.1, 1]}, cv=2, error_score="raise").fit(X, Y)
    assert np.array_equal(pickle.loads(pickle.dumps(search)).predict(X), search.predict(X))
    small = len(pickle.dumps(search.best_estimator_))
    assert len(pickle.dumps(model.fit(np.tile(X, (20, 1)), np.tile(Y, 20)))) < small + 2000


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"where": "precision >= 1.5"}, cutline.InputError),
        ({"pos_label": "fraud"}, cutline.InputError),
        ({"where": ["precision >= 0.99", "recall >= 0.99"]}, cutline.Infeasible),
    ],
)
def test_a_fit_that_fails_leaves_no_model(options, error):
    model = ThresholdClassifier(LogisticRegression(), **options)
    with pytest.raises(error):
        model.fit(X, Y)
    assert not hasattr(model, "estimator_")


@pytest.mark.parametrize("inner", [LogisticRegression, RidgeClassifier])
def test_the_scorer_gives_each_fold_its_best_value(inner):
    def scored(labels, scoring):
        return cross_val_score(
            inner(), X, labels, cv=3, scoring=pickle.loads(pickle.dumps(scoring)), error_score="raise"
        )

    margins = cross_val_predict(inner(), X, Y, cv=3, method="decision_function")
    folds = [cutline.evaluate(Y[rows], margins[rows]) for _, rows in StratifiedKFold(3).split(X, Y)]
    expected = [fold.best(**GOAL).recall for fold in folds]
    assert scored(Y, scorer(**GOAL)).tolist() == scored(Y + 1, scorer(**GOAL)).tolist() == expected
    assert scored(WORDS, scorer(**GOAL, pos_label="fraud")).tolist() == expected
    assert scored(Y, scorer(Cost(fp=1, fn=3))).tolist() == [-fold.best(Cost(fp=1, fn=3)).cost for fold in folds]
    assert scored(Y, scorer("fpr", where=["recall >= 1", "precision >= 1"])).tolist() == [-1] * 3


def test_the_scorer_takes_routed_weights_and_costs():
    model = LogisticRegression().fit(X, Y)
    with config_context(enable_metadata_routing=True):
        scoring = scorer(Cost(fp=5, fn="amount")).set_score_request(sample_weight=True, amount=True)
        found = scoring(model, X, Y, sample_weight=WEIGHTS, amount=AMOUNTS)
    assert found == -cutline.best_value(Y, model.predict_proba(X)[:, 1], Cost(fp=5, fn=AMOUNTS), weights=WEIGHTS)


def test_the_extra_names_itself():
    code = "import sys; sys.modules['sklearn'] = None; import cutline; cutline.best_value; import cutline.sklearn"
    assert "cutline[sklearn]" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
