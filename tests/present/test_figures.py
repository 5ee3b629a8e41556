"""What each chart draws, against the rows themselves."""

import io

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from reference import random_case

import cutline
from cutline.present.layouts.curves import CURVE_CHARTS
from cutline.present.layouts.figures import CHARTS

matplotlib.use("agg")

RANDOM = np.random.default_rng(0)
SCORES = RANDOM.random(400).round(2)
LABELS, ZONES = RANDOM.random(400) < SCORES**2, RANDOM.choice(["$\\a{$", "_b", "c"], 400)
EV = cutline.evaluate("y", "$\\e{$", data={"y": LABELS, "$\\e{$": SCORES, "zone": ZONES}, by="zone")
POINT = EV.best(cutline.Cost(fp=1, fn=3))
CUTS = np.append(np.unique(SCORES), np.inf)
P, N = LABELS.sum(), (~LABELS).sum()


def flagged(cuts):
    return ((SCORES[rows] >= np.asarray(cuts)[:, None]).sum(axis=1) for rows in (LABELS, ~LABELS))


TP, FP = flagged(CUTS)
AT = CUTS.tolist().index(POINT.threshold)


@pytest.fixture(autouse=True)
def closing_figures():
    yield
    pyplot.close("all")


def drawn(chart, **options):
    """The axes, and their lines by the start of their labels."""
    figure, axes = pyplot.subplots()
    assert POINT.plot(chart, ax=axes, **options) is figure
    figure.savefig(io.BytesIO(), format="svg")
    return axes, {line.get_label().split()[0]: line for line in axes.lines}


def assert_line(line, x, y):
    np.testing.assert_allclose(np.array(line.get_data(), float), [x, y], atol=1e-12)


def test_every_chart_is_tested_here():
    tested = {"roc", "det", "gain", "pr", "scores", "metrics", "cost", "calibration", "decision", "groups"}
    assert tested == {*CHARTS, *CURVE_CHARTS}


@pytest.mark.parametrize(
    ("chart", "x", "y"),
    [
        ("roc", FP / N, TP / P),
        ("det", FP / N, 1 - TP / P),
        ("gain", (TP + FP) / 400, TP / P),
        ("pr", TP / P, np.append(TP[:-1] / (TP + FP)[:-1], TP[-2] / (TP + FP)[-2])),
    ],
)
def test_a_curve_passes_through_every_threshold_and_marks_the_chosen_one(chart, x, y):
    axes, lines = drawn(chart)
    assert_line(axes.lines[0], x, y)
    assert_line(lines["Threshold"], [x[AT]], [y[AT]])


@pytest.mark.parametrize("chart", ["roc", "det"])
def test_the_shade_is_the_band(chart):
    corners = drawn(chart, band=True)[0].collections[0].get_paths()[0].vertices
    _, low, high = EV.roc_band([0.25]).row(0)
    assert sorted(corners[corners[:, 0] == 0.25, 1]) == pytest.approx(
        [low, high] if chart == "roc" else [1 - high, 1 - low]
    )


def test_the_histograms_hold_each_classs_shares():
    axes, lines = drawn("scores")
    outlines = {patch.get_label()[:8]: patch.get_data() for patch in axes.patches}
    for name, rows in (("Positive", LABELS), ("Negative", ~LABELS)):
        shares, edges, _ = outlines[name]
        assert shares == pytest.approx(np.histogram(SCORES[rows], edges)[0] / rows.sum()) and shares.sum() > 0.999
    assert lines["Threshold"].get_xdata()[0] == POINT.threshold


def test_metrics_and_cost_hold_from_each_score_down_to_the_last():
    lines = drawn("metrics")[1] | drawn("cost")[1]
    tp, fp = TP[:-1], FP[:-1]
    expected = {"Precision": tp / (tp + fp), "Recall": tp / P, "F1": 2 * tp / (tp + fp + P)}
    for name, values in (expected | {"Cost": (fp + 3 * (P - tp)) / 400}).items():
        assert_line(lines[name], CUTS[:-1], values)
        assert lines[name].get_drawstyle() == "steps-pre"
    assert lines["Flag"].get_ydata()[0] == pytest.approx(3 * P / 400)


def test_calibration_shows_each_bin_with_its_interval():
    points, _, (bars,) = drawn("calibration")[0].containers[0]
    bins = [np.searchsorted(np.arange(1, 10) / 10, SCORES) == n for n in range(10)]
    assert_line(points, [SCORES[rows].mean() for rows in bins], [LABELS[rows].mean() for rows in bins])
    np.testing.assert_allclose(np.array(bars.get_segments())[:, :, 1], [(b.low, b.high) for b in EV.calibration().bins])


def test_the_decision_curve_shows_net_benefit():
    model, everyone, nobody = drawn("decision")[0].lines
    risks = np.arange(1, 100) / 100
    (tp, fp), odds = flagged(risks), risks / (1 - risks)
    assert_line(model, risks, (tp - fp * odds) / 400)
    assert_line(everyone, risks, (P - N * odds) / 400)
    assert nobody.get_ydata()[0] == 0


def test_each_group_is_drawn_beside_its_own_name():
    axes, lines = drawn("groups")
    names = [label.get_text().replace("\\$", "$").lstrip("\u200b") for label in axes.get_yticklabels()]
    points = [cutline.evaluate(LABELS[name == ZONES], SCORES[name == ZONES]).at(POINT.threshold) for name in names]
    assert_line(axes.lines[0], [point.f1 for point in points], axes.get_yticks())
    ends = [(point.interval("f1").low, point.interval("f1").high) for point in points]
    np.testing.assert_allclose(np.array(axes.collections[0].get_segments())[:, :, 0], ends)
    assert lines["All"].get_xdata()[0] == POINT.f1 and len(names) == 3


def test_scores_too_large_to_tell_apart_on_an_axis_are_drawn_or_refused():
    figure = cutline.evaluate([0, 1, 1], [2**60, 2**60 + 1, 2**60 + 2]).plot()
    assert all(axes.lines or axes.patches for axes in figure.axes)
    with pytest.raises(cutline.InputError, match="past 1e300"):
        cutline.evaluate([0, 1], [-1.7e308, 1.7e308]).plot()


@pytest.mark.parametrize("labels", [[1, 1, 1], [0, 0, 0], [0, 1, 1]])
def test_one_class_or_a_perfect_score_can_be_drawn(labels):
    for chart in ("roc", "det"):
        figure = cutline.evaluate(labels, [1, 2, 3]).plot(chart, band=True)
        figure.savefig(io.BytesIO(), format="svg")
        assert ("–" in figure.axes[0].lines[0].get_label()) == (len(set(labels)) == 1)


@pytest.mark.parametrize("seed", range(6))
def test_the_drawn_curves_enclose_the_stated_areas(seed):
    ev = random_case(seed + 40).evaluate()
    (fpr, recall), (steps, precision) = (axes.lines[0].get_data() for axes in ev.plot().axes[1:3])
    assert -np.trapezoid(recall, fpr) == pytest.approx(ev.auc, nan_ok=True)
    assert -(np.diff(steps) * precision[:-1]).sum() == pytest.approx(ev.average_precision, nan_ok=True)
