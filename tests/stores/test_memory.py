"""Borrowed arrays give the original answer, or a refusal."""

import numpy as np
import pandas as pd
import pytest
from reference import gaussian

import cutline


def within_classes(labels):
    return np.lexsort((np.random.default_rng(1).random(len(labels)), -labels.astype(int)))


@pytest.fixture(params=[100, 40_000])
def columns(request):
    labels, scores = gaussian(request.param, request.param)
    random = np.random.default_rng(2)
    return {"y": labels.astype(bool), "s": scores, "g": scores > 1, "w": random.random(len(labels)) + 0.1}


@pytest.mark.parametrize(
    ("options", "shuffled", "use"),
    [
        ({"by": "g"}, "ysg", lambda ev: ev.at(0.5).by_group()),
        ({"by": "g"}, "ysg", lambda ev: ev.groups[True]),
        ({"weights": "w"}, "w", lambda ev: ev.best().save("d.json")),
        ({}, "s", lambda ev: ev.best(cutline.Cost(fp=1, fn="w"))),
        ({"drop_missing": True, "missing": [0.25]}, "ysgw", lambda ev: ev.best(cutline.Cost(fp=1, fn="w"))),
        ({"drop_missing": True, "missing": [0.25]}, "ysgw", lambda ev: ev.best().cases("fn")),
    ],
)
def test_a_shuffle_in_place_is_refused(columns, options, shuffled, use, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    columns["s"][3] = 0.25
    ev, order = cutline.evaluate("y", "s", data=columns, **options), within_classes(columns["y"])
    for name in shuffled:
        columns[name][:] = columns[name][order]
    with pytest.raises(cutline.InputError, match="reordered"):
        use(ev)


def test_one_swap_between_groups_and_one_new_value_are_seen(columns):
    grouped, plain = (cutline.evaluate(columns["y"], columns["s"], by=by) for by in (columns["g"], None))
    columns["s"][[1, 2]] = columns["s"][[2, 1]]
    with pytest.raises(cutline.InputError, match="reordered"):
        grouped.best().by_group()
    columns["s"][1] = 7
    with pytest.raises(cutline.InputError, match="changed"):
        plain.best().cases("tp")


def test_costs_that_change_later_leave_the_answer_alone(columns):
    ev, amounts = cutline.evaluate(columns["y"], columns["s"]), columns["w"]
    wanted = ev.best(cutline.Cost(fp=1, fn=amounts.copy()))
    point = ev.best(cutline.Cost(fp=1, fn=amounts))
    ev.best(cutline.Cost(fp=2, fn=amounts + 1))
    amounts *= 100
    assert (point.cost, point.near_best) == (wanted.cost, wanted.near_best)


@pytest.mark.parametrize("keys", [["y", "w"], ["w"]])
@pytest.mark.parametrize("paired", [None, True])
def test_a_frame_that_is_sorted_between_two_evaluations_is_not_paired(columns, keys, paired):
    frame = pd.DataFrame(columns).assign(other=columns["s"] + columns["w"])
    first = cutline.evaluate("y", "s", data=frame)
    frame.sort_values(keys, ascending=False, inplace=True, ignore_index=True)
    with pytest.raises(cutline.InputError, match="order"):
        cutline.compare(first, cutline.evaluate("y", "other", data=frame), paired=paired)
