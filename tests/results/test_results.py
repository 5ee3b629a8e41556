"""Groups, comparisons of points, rows, warnings, and what every result can do."""

import pickle
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from reference import FORMULAS, close, gaussian, random_case
from scipy import stats

import cutline
from cutline.results.simulation import true_areas, true_metrics


@pytest.fixture
def frame():
    labels, scores = gaussian(60, 90)
    noise = gaussian(60, 90, 0, seed=1)[1]
    return pl.DataFrame({"y": labels, "old": scores + noise, "new": scores, "id": range(150), "zone": list("abc") * 50})


def test_groups_share_the_threshold_and_come_worst_first(any_blocks):
    for seed in range(40):
        case = random_case(seed)
        groups = np.random.default_rng(seed).integers(0, 4, len(case.labels))
        ev = case.evaluate(by=groups, volume=500)
        point = ev.best("accuracy")
        found = point.by_group("recall")
        recalls = found.metric("recall")
        assert np.array_equal(recalls, np.sort(recalls), equal_nan=True)
        assert found.metric("alerts_per_day").sum() == pytest.approx(point.alerts_per_day)
        for index, name in enumerate(found.names):
            wanted, own = case.matrices(groups == name)[point.threshold], ev.groups[name].at(point.threshold)
            assert all(close(cell[index], count) for cell, count in zip(found.counts, wanted, strict=True)), seed
            assert close(own.precision, FORMULAS["precision"](*wanted)), seed
            assert own.alerts_per_day == pytest.approx(found.metric("alerts_per_day")[index]), seed


def test_columns_of_one_frame_are_paired_and_swaps_are_counted(frame):
    old, new = (cutline.evaluate("y", name, data=frame) for name in ("old", "new"))
    assert cutline.compare(old, new).paired
    before = old.at(1.0)
    after = new.match(before, "flag_rate")
    assert after.tp + after.fp == before.tp + before.fp
    result = cutline.compare(before, after)
    was, now, positive = frame["old"] >= 1, frame["new"] >= after.threshold, frame["y"] == 1
    swaps = [(kind & a & ~b).sum() for kind in (positive, ~positive) for a, b in ((was, now), (now, was))]
    assert list(result.swaps.to_dict().values()) == swaps
    assert result.recall.p_value == pytest.approx(stats.binomtest(swaps[0], swaps[0] + swaps[1]).pvalue)
    assert result.p_value == pytest.approx(stats.binomtest(swaps[0] + swaps[3], sum(swaps)).pvalue)
    for name in ("recall", "specificity", "accuracy"):
        assert getattr(result, name).difference == pytest.approx(before.metric(name) - after.metric(name))
        assert getattr(result, name).difference in getattr(result, name).interval


def test_rows_that_differ_cannot_be_paired():
    with pytest.raises(cutline.InputError, match="differ in their labels"):
        cutline.compare(cutline.evaluate(*gaussian(5, 6)), cutline.evaluate(*gaussian(6, 5)), paired=True)


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("cell", ["tp", "fp", "fn", "tn"])
def test_the_rows_of_a_cell(frame, lower, cell):
    point = cutline.evaluate("y", "new", data=frame, lower_is_positive=lower).at(0.7)
    flagged = (frame["new"] <= 0.7) == lower
    rows = frame.filter((flagged == cell.endswith("p")) & (frame["y"] == int(cell in ("tp", "fn"))))
    wanted = rows.sort((pl.col("new") - 0.7).abs())["id"].to_list()
    assert point.cases(cell, limit=3)["id"].to_list() == wanted[:3]
    assert point.cases(cell, nearest=False, limit=None)["id"].to_list() == wanted[::-1]


def test_money_by_hand():
    frame = pl.DataFrame({"y": [1, 0, 1, 0], "s": [0.9, 0.8, 0.3, 0.1], "amount": [100, 70, 8, 20]})
    point = cutline.evaluate("y", "s", data=frame, volume=40).best(cutline.Cost(fp=5, fn="amount", tp=5))
    assert (point.threshold, point.cost, point.savings) == (0.9, 130, 950)
    assert (point.amount_caught, point.near_best) == (100 / 108, (0.8, 0.9))


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: cutline.evaluate([1, 0, 0], [0.1, 0.5, 0.9]), "worse than chance"),
        (lambda: cutline.evaluate([1, 0, 1], [1, 0, 1]), "only two values"),
        (lambda: cutline.evaluate([1, 0, 1], [0.9, 0.1, 0.7]).at(50), "outside the scores' range"),
        (lambda: cutline.evaluate(*gaussian(4, 300)).best(), "rests on only"),
        (lambda: cutline.evaluate(*gaussian(250, 250, 2.4), prevalence=0.005).best(), "stands for 199 in production"),
    ],
)
def test_likely_mistakes_are_warned_of(make, words):
    assert words in make().warnings[0] and words in repr(make())


def test_sound_data_has_no_warning():
    ev = cutline.evaluate(*cutline.simulate())
    assert ev.warnings == ev.best().warnings == ev.at(0.5).warnings == []


def test_every_result_prints_and_pickles(frame):
    ev, other = (cutline.evaluate("y", name, data=frame, by="zone") for name in ("old", "new"))
    point = ev.best(cutline.Cost(fp=1, fn="id"), where="recall >= 0.5")
    results = [ev, point, ev.groups["a"], ev.interval(), point.validate(20), point.by_group(), point.decision()]
    results += [
        ev.best(lambda tp, fp, fn, tn: tp - fp),
        cutline.compare(ev, other),
        cutline.compare(point, other.at(0)),
    ]
    results += [cutline.check(point.decision(), frame), cutline.evaluate(*cutline.simulate()).calibration()]
    for result in results:
        again = pickle.loads(pickle.dumps(result))
        assert repr(again.to_dict()) == repr(result.to_dict())
        assert "object at 0x" not in repr(result) and "<table" in result._repr_html_()


def test_arrays_need_none_of_the_heavy_imports():
    script = "import sys, cutline; cutline.evaluate([0, 1], [0.1, 0.9]).best().interval('mcc'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "numpy" in loaded and not {"pandas", "polars", "scipy", "rich", "dask", "matplotlib"} & set(loaded)


def test_the_simulator_keeps_its_draws_and_knows_its_truth():
    labels, scores = cutline.simulate(samples=400_000, balance=0.2)
    ev = cutline.evaluate(labels, scores)
    assert (ev.auc, ev.average_precision) == pytest.approx(true_areas(0.6, 0.2), abs=0.003)
    assert true_areas(0.6, 0.5).auc == pytest.approx(stats.norm.cdf(2.4 / 2**0.5), abs=1e-5)
    assert ev.at(0.55).precision == pytest.approx(true_metrics(0.6, 0.2, 0.55)["precision"][0], abs=0.005)
    few, shifted = cutline.simulate(quality=0.1, balance=0.2, samples=100)
    assert np.array_equal(few, labels[:100])
    np.testing.assert_allclose(np.abs(shifted - scores[:100]), 0.1)


def test_a_point_carried_to_unlike_data_says_so():
    point = cutline.evaluate(*gaussian(50, 50), prevalence=0.01).at(1)
    assert "not comparable" in point.on(cutline.evaluate(*gaussian(50, 50, seed=1))).warnings[0]
    with pytest.raises(cutline.InputError, match="lower_is_positive"):
        point.on(cutline.evaluate(*gaussian(50, 50), lower_is_positive=True))


@pytest.mark.parametrize(
    "options",
    [
        {"weights": np.full(4, 1e80)},
        {"weights": np.full(4, 1e-170)},
        {"prevalence": 5e-324},
        {"lower_is_positive": "False"},
    ],
)
def test_options_that_cannot_be_honoured_are_refused(options):
    with pytest.raises(cutline.InputError, match=next(iter(options))):
        cutline.evaluate(*gaussian(2, 2), **options)


def test_an_overall_capacity_does_not_rank_the_groups(frame):
    ev = cutline.evaluate("y", "new", data=frame, by="zone")
    ranked_by = [
        ev.best("recall", where="flag_rate <= 0.3", every_group=each).by_group().metric_name for each in (False, True)
    ]
    assert ranked_by == ["recall", "flag_rate"]
