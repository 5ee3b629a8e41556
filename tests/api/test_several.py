import csv
import math
import re

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from scipy.stats import norm
from sklearn.metrics import roc_curve

import cutline
from cutline.results.comparing.several import holm

matplotlib.use("agg")

RANDOM = np.random.default_rng(0)
ILL = RANDOM.random(150) < 0.4
DATA = {"ill": ILL, "ward": np.array(["east", "west"])[np.arange(150) % 2]}
DATA |= {
    name: (RANDOM.normal(size=150) + shift * ILL).round(2) for name, shift in (("crp", 2), ("=wbc", 1), ("hb", -1))
}
NAMES = ["crp", "=wbc", "hb"]
EACH = [cutline.evaluate("ill", name, data=DATA, lower_is_positive=name == "hb") for name in NAMES]


@pytest.fixture(autouse=True)
def closing_figures():
    yield
    pyplot.close("all")


@pytest.mark.parametrize("seed", range(5))
def test_the_equal_error_rate_is_the_lowest_of_the_larger_error(seed, any_blocks):
    random = np.random.default_rng(seed)
    labels, weights = random.random(300) < 0.3, random.exponential(size=300) if seed % 2 else None
    scores = (random.normal(size=300) + 1.5 * labels).round(seed)
    fpr, recall, _ = roc_curve(labels, scores, sample_weight=weights, drop_intermediate=False)
    ev = cutline.evaluate(labels, scores, weights=weights)
    point = ev.best("eer")
    assert ev.eer == pytest.approx(np.maximum(fpr, 1 - recall).min(), abs=1e-12)
    assert ev.eer == pytest.approx(max(point.fpr, point.fnr)) == point.decision().to_dict()["metrics"]["eer"]
    assert math.isnan(cutline.evaluate([1, 1], [0.2, 0.4]).eer)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, math.nan, 0.7]) == pytest.approx([1, math.nan, 1], nan_ok=True)


def test_three_models_are_compared_in_pairs():
    result = cutline.compare(*EACH)
    pairs = [cutline.compare(EACH[a], EACH[b]) for a, b in ((0, 1), (0, 2), (1, 2))]
    assert result.auc == {name: ev.auc for name, ev in zip(NAMES, EACH, strict=True)}
    assert [(pair.first, pair.second) for pair in result.pairs] == [("crp", "=wbc"), ("crp", "hb"), ("=wbc", "hb")]
    assert [(p.p_value, p.interval, True) for p in pairs] == [(p.p_value, p.interval, p.paired) for p in result.pairs]
    assert min(pair.adjusted_p_value for pair in result.pairs) == 3 * min(pair.p_value for pair in pairs)
    assert list(cutline.compare(*[cutline.evaluate(ILL, DATA[name]) for name in NAMES]).auc)[2] == "Model 3"
    with pytest.raises(cutline.InputError, match="two operating points"):
        cutline.compare(*(ev.best() for ev in EACH))


def test_the_table_holds_each_models_own_figures(tmp_path):
    table = cutline.accuracy_table(cutline.evaluate("ill", "crp", data=DATA, rivals=NAMES[1:], turn=["hb"]), level=0.9)
    table.save(tmp_path / "table.csv")
    rows = list(csv.DictReader((tmp_path / "table.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["score"], row["operator"]) for row in rows] == [("crp", ">="), ("'=wbc", ">="), ("hb", "<=")]
    for row, ev in zip(rows, EACH, strict=True):
        point = ev.best("youden")
        assert (ev.at(float(row["threshold"])).tp, float(row["auc_low"])) == (
            int(row["tp"]),
            ev.interval(level=0.9).low,
        )
        for name in ("sensitivity", "specificity", "ppv", "npv", "lr_positive", "lr_negative"):
            assert (float(row[name]), float(row[f"{name}_high"])) == (
                point.metric(name),
                point.interval(name, 0.9).high,
            )
    assert table.to_frame()["npv"].to_list() == [float(row["npv"]) for row in rows]
    table.save(tmp_path / "table.md")
    text = (tmp_path / "table.md").read_text("utf-8")
    assert f"| crp | >= {rows[0]['threshold']} | {EACH[0].auc:.3f} (" in text and "90% intervals" in text
    assert "highest Youden" in text and text == table.to_markdown()


def test_a_given_threshold_is_kept_and_a_model_that_cannot_meet_the_aim_is_named(tmp_path):
    table = cutline.accuracy_table({"usual": EACH[0].at(1), "best": EACH[0]}, "specificity", where="recall >= 0.95")
    assert table.points["usual"].threshold == 1 and table.points["best"].recall >= 0.95
    assert 'For "best" it gives the highest specificity' in table.to_markdown()
    with pytest.raises(cutline.Infeasible, match="For '=wbc'"):
        cutline.accuracy_table(EACH, where=["recall >= 0.75", "precision >= 0.75"])
    with pytest.raises(cutline.InputError, match=re.escape(".csv or .md")):
        table.save(tmp_path / "table.xlsx")


def curves(figure):
    return [line for line in figure.axes[0].lines if line.get_gid()]


@pytest.mark.parametrize("chart", ["roc", "pr", "det"])
def test_curves_differ_by_more_than_colour(chart):
    together = cutline.accuracy_table(EACH).plot(chart)
    one_by_one = pyplot.figure().subfigures(1, 2)[0].subplots()
    for ev in EACH:
        assert ev.plot(chart, ax=one_by_one) is pyplot.gcf()
    for figure in (together, pyplot.gcf()):
        figure.canvas.draw()
        lines = curves(figure)
        assert len({line.get_color() for line in lines}) == len({line.get_linestyle() for line in lines}) == 3
        assert [line.get_label().split(":")[0] for line in lines] == NAMES
    assert len({line.get_marker() for line in curves(together)}) == 3


def test_groups_are_drawn_under_their_names():
    lines = curves(cutline.plot(cutline.evaluate("ill", "crp", data=DATA, by="ward").groups))
    assert [line.get_label()[:9] for line in lines] == ["east: AUC", "west: AUC"]


def test_normal_scores_make_a_straight_det_curve():
    quantiles = norm.ppf((np.arange(2000) + 0.5) / 2000)
    figure = cutline.evaluate(np.repeat([0, 1], 2000), np.r_[quantiles, quantiles + 2]).plot("det", band=True)
    (line,), axes = curves(figure), figure.axes[0]
    rates = line.get_xydata()[(np.abs(line.get_xydata() - 0.5) < 0.49).all(axis=1)]
    assert axes.transScale.transform(rates).sum(axis=1) == pytest.approx(-2, abs=0.02)
    assert line.get_label() == "EER 15.8%" and len(axes.collections) == 1


@pytest.mark.parametrize(("positives", "negatives", "shift", "spread"), [(40, 70, 1, 1), (300, 30, 1.5, 0.4)])
def test_the_band_covers_the_true_curve_and_is_not_much_wider_than_that_takes(positives, negatives, shift, spread):
    random, labels, rates = np.random.default_rng(1), np.repeat([1, 0], [positives, negatives]), [0.02, 0.1, 0.2, 0.5]
    truth, covered = norm.sf((norm.isf(rates) - shift) / spread), []
    for _ in range(250):
        scores = random.normal(shift * labels, np.where(labels, spread, 1))
        _, low, high = cutline.evaluate(labels, scores).roc_band(rates, level=0.8).to_numpy().T
        covered.append((low <= truth) & (truth <= high))
    assert np.mean(covered, axis=0).min() > 0.76 and np.mean(covered, axis=0)[1:3].max() < 0.93


def test_metrics_for_a_tracker_are_flat_and_finite():
    ev = EACH[0]
    for point in (ev.best(cutline.Cost(fp=1, fn=3)), ev.at(math.inf), ev.best("f0.5")):
        found = point.to_metrics("val_")
        assert all(
            re.fullmatch(r"val_[\w.]+", key) and type(v) is float and math.isfinite(v) for key, v in found.items()
        )
        assert (found["val_tp"], found["val_recall"], found["val_auc"]) == (point.tp, point.recall, ev.auc)
    assert found["val_threshold"] == point.threshold and ev.to_metrics()["auc_low"] == ev.interval().low
