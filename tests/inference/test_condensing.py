import numpy as np
import pytest

import cutline
from cutline.inference.resampling import trials
from cutline.inference.resampling.condensing import condensed

COST = cutline.Cost(fp=0.2, fn="amount")


@pytest.fixture(scope="module")
def data():
    random, rows = np.random.default_rng(0), 20_000
    person = random.integers(0, rows // 10, rows)
    label = (random.random(rows // 10) < 0.05)[person]
    score = 0.8 * random.normal(size=rows // 10)[person] + 0.6 * random.normal(size=rows) + 2 * label
    sizes = {"w": random.lognormal(0, 1, rows), "amount": random.lognormal(0, 1, rows)}
    return {"label": label, "score": score, "low": -score.astype(np.float32), "person": person} | sizes


@pytest.mark.parametrize("options", [{"weights": "w"}, {"unit": "person", "score": "low", "lower_is_positive": True}])
def test_sums_stay_exact_at_every_score_that_is_kept(data, options):
    point = cutline.evaluate(data=data, **{"label": "label", "score": "score"} | options).best(COST)._point
    whole = point.model.priced(COST)
    few = type(whole)(condensed(whole, point.choice, point.threshold), whole.population)
    scores = [point.threshold, *np.unique(few.store.rows.scores).tolist()]
    (mass, amounts), (all_mass, all_amounts) = (trials.sums_at(each, point.choice, scores) for each in (few, whole))
    assert mass == pytest.approx(all_mass) and amounts[::2] == pytest.approx(all_amounts[::2])
    assert few.store.whole.rows < 12_000


@pytest.mark.parametrize(("options", "objective"), [({"weights": "w"}, "f1"), ({}, COST), ({"unit": "person"}, "f1")])
def test_validation_agrees_with_that_of_every_row(data, monkeypatch, options, objective):
    name, found = "f1" if objective == "f1" else "savings", []
    for few in (0, 10**6):
        monkeypatch.setattr(trials, "FEW_ROWS", few)
        told = cutline.evaluate("label", "score", data=data, **options).best(objective).validate()
        width = told.threshold_interval.high - told.threshold_interval.low
        found.append([told.in_sample[name] - told.expected[name], width])
    assert found[0] == pytest.approx(found[1], rel=0.35) and found[0] != found[1]
