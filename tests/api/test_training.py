import math

import lightgbm
import numpy as np
import pytest
from reference import random_case

import cutline

LABELS, SCORES = [1, 0, 1, 0], [0.1, 0.4, 0.35, 0.8]


@pytest.mark.parametrize(
    ("objective", "best", "worst"),
    [
        ("recall", 1, 0),
        ("youden", 0, -1),
        ("fpr", 0, 1),
        (cutline.Cost(fp=1, fn=3), 0.5, math.inf),
        (lambda tp, fp, fn, tn: 2 * tp - fp, 2, -math.inf),
    ],
)
def test_the_worst_value_stands_for_no_threshold(objective, best, worst):
    assert cutline.best_value(LABELS, SCORES, objective) == best
    assert cutline.best_value(LABELS, SCORES, objective, where="precision >= 0.9") == worst


def test_one_class_gives_the_worst_value_but_bad_input_is_still_refused():
    assert cutline.best_value([0, 0], [0.1, 0.2], "recall") == 0
    with pytest.raises(cutline.InputError):
        cutline.best_value(LABELS, SCORES, "recall", where="precison >= 0.9")


def test_lightgbm_trains_through_infeasible_rounds_and_stops_at_the_best():
    random = np.random.default_rng(0)
    x = random.normal(size=(3000, 4))
    y = (x.sum(axis=1) + random.normal(size=3000) > 2).astype(int)

    def goal(scores, data):
        return "goal", cutline.best_value(data.get_label(), scores, "recall", where="precision >= 0.9"), True

    history, settings = {}, {"objective": "binary", "metric": "None", "num_leaves": 2, "learning_rate": 0.5}
    model = lightgbm.train(
        settings | {"num_threads": 1, "verbose": -1},
        lightgbm.Dataset(x[:2000], y[:2000]),
        500,
        [lightgbm.Dataset(x[2000:], y[2000:])],
        feval=goal,
        callbacks=[lightgbm.early_stopping(15, verbose=False), lightgbm.record_evaluation(history)],
    )
    values = history["valid_0"]["goal"]
    assert values[0] == 0 and len(values) < 500 and model.best_iteration == np.argmax(values) + 1
    point = cutline.evaluate(y[2000:], model.predict(x[2000:])).best("recall", where="precision >= 0.9")
    assert point.recall == max(values) > 0


@pytest.mark.parametrize("seed", range(60))
def test_auc_alone_is_that_of_evaluate(seed):
    case = random_case(seed, 6000)
    assert cutline.auc(case.labels, case.scores) == pytest.approx(
        cutline.evaluate(case.labels, case.scores).auc, nan_ok=True
    )
    assert cutline.auc(case.labels, case.scores, **case.options) == pytest.approx(case.evaluate().auc, nan_ok=True)


def test_auc_alone_still_checks_its_input():
    with pytest.raises(cutline.InputError):
        cutline.auc(np.array([0, 1, 1]), np.array([0.1, np.nan, 0.3]))
