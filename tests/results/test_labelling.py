import numpy as np
import polars as pl
import pytest

import cutline
from cutline.results.labelling import stratum_edges

LABELS, SCORES = cutline.simulate(samples=5000, balance=0.05)


@pytest.mark.parametrize(("rows", "budget"), [(3, 2), (10, 9), (1000, 999), (20_000, 1000), (10**9, 2), (10**9, 10**4)])
def test_strata_hold_every_row_once_and_grow(rows, budget):
    sizes = np.diff(stratum_edges(rows, budget))
    assert (len(sizes), sizes.sum()) == (budget, rows) and sizes.min() >= 1 and (np.diff(sizes) >= -1).all()


def test_a_plan_is_seeded_and_follows_the_direction():
    plan = cutline.rows_to_label(SCORES, budget=300)
    assert plan.equals(cutline.rows_to_label(SCORES, budget=300, seed=0))
    assert not plan.equals(cutline.rows_to_label(SCORES, budget=300, seed=1))
    assert (plan["score"].to_numpy() == SCORES[plan["row"]]).all() and SCORES.argmax() in plan["row"]
    assert plan["row"].equals(cutline.rows_to_label(-SCORES, budget=300, lower_is_positive=True)["row"])
    assert cutline.rows_to_label(SCORES[:5], budget=10)["weight"].to_list() == [1] * 5


def test_tied_scores_are_chosen_whatever_their_place():
    plan = cutline.rows_to_label(np.zeros(10_000), budget=1000)
    assert plan["row"].mean() == pytest.approx(5000, abs=400)


def test_a_filled_in_plan_is_read_with_its_weights():
    data = pl.DataFrame({"text": [f"case {n}" for n in range(5000)], "weight": 70, "score": SCORES})
    data[7, "score"] = None
    plan = cutline.rows_to_label(data=data, budget=500, drop_missing=True)
    assert plan["text"].to_list() == [f"case {row}" for row in plan["row"]] and "weight in the data" in plan.columns
    filled = plan.with_columns(label=LABELS[plan["row"]])
    ev = cutline.evaluate(data=filled)
    assert sum(ev.at(0.5).counts) == 4999 and ev.origin.schema.weights == "weight"
    assert sum(cutline.evaluate(data=filled, weights=False).at(0.5).counts) == 500
