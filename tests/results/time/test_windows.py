import json
from collections import Counter
from datetime import datetime, timedelta

import matplotlib
import numpy as np
import polars as pl
import pytest

import cutline
from cutline.engine.metrics import find_metric
from cutline.inference.intervals.tails import far_quantiles
from cutline.plain import to_json

matplotlib.use("agg")

STARTS = {
    "week": lambda at: datetime.combine(at.date() - timedelta(at.weekday()), datetime.min.time()),
    "day": lambda at: at.replace(hour=0, minute=0),
    "month": lambda at: at.replace(day=1, hour=0, minute=0),
    "6h": lambda at: at.replace(hour=at.hour // 6 * 6, minute=0),
}


def point(frame, where=None, **options):
    return cutline.evaluate("label", "score", data=frame, **options).at(1, where=where)


@pytest.mark.parametrize("every", STARTS)
@pytest.mark.parametrize(
    "options", [{}, {"weights": "w"}, {"counts": "n"}, {"prevalence": 0.01}, {"lower_is_positive": True}]
)
def test_against_a_loop_over_the_rows(log, every, options):
    frame, cells = log(1500), Counter()
    positives = frame["label"].sum()
    scale = 99 * positives / (len(frame) - positives) if "prevalence" in options else 1
    for row in frame.iter_rows(named=True):
        flagged = row["score"] <= 1 if "lower_is_positive" in options else row["score"] >= 1
        size = row.get(options.get("weights") or options.get("counts"), 1) * (1 if row["label"] else scale)
        cells[STARTS[every](row["at"]), ("tp" if flagged else "fn") if row["label"] else "fp" if flagged else "tn"] += (
            size
        )
    found = point(frame, **options).over_time("at", every)
    assert [window.start for window in found if window.rows] == sorted({start for start, _ in cells})
    for window in found:
        tp, fp, fn, tn = (cells[window.start, cell] for cell in ("tp", "fp", "fn", "tn"))
        assert (window.tp, window.fp, window.fn, window.tn, window.alerts) == pytest.approx((tp, fp, fn, tn, tp + fp))
        assert window.recall == pytest.approx(tp / (tp + fn) if tp + fn else np.nan, nan_ok=True)
        assert window.flag_rate == pytest.approx(
            (tp + fp) / (tp + fp + fn + tn) if window.rows else np.nan, nan_ok=True
        )
    assert point(frame, time="at", every=every, **options).over_time().metric("tp") == pytest.approx(found.metric("tp"))


@pytest.mark.parametrize("options", [{}, {"weights": "w"}, {"unit": "person"}])
def test_a_window_s_intervals_are_those_of_a_group(log, options):
    chosen = point(log(4000), by="week", **options)
    groups, found = chosen.by_group(), chosen.over_time("at", "week")
    for name in ("precision", "recall", "flag_rate", "mcc"):
        assert np.array(found.interval(name)[:2])[:, groups.names] == pytest.approx(np.array(groups.interval(name)[:2]))


def test_empty_partial_and_one_class_windows():
    days = ["2025-03-05", "2025-03-06", "2025-03-17", "2025-03-18", "2025-03-24"]
    chosen = cutline.evaluate([1, 0, 0, 0, 1], [0.9, 0.1, 0.8, 0.2, 0.3]).at(0.5, where="recall >= 0.9")
    found = chosen.over_time(days, "week")
    assert [window.is_partial for window in found] == [True, False, False, True]
    assert [window.status for window in found] == ["inconclusive", "empty", "inconclusive", "inconclusive"]
    told = json.loads(to_json(found.to_dict()))["windows"]
    assert [window["recall"] for window in told] == [1, None, None, 0] and told[3]["precision"] is None


def test_one_group_and_a_time_that_is_missing(log):
    frame = log(3000).with_columns(label=pl.when(pl.col("luck") > 0.1).then("label"))
    groups = cutline.evaluate("label", "score", data=frame, by="zone", drop_missing=True).groups
    south = frame.filter(zone="south").group_by("week").agg(pl.len(), pl.col("label").count()).sort("week")
    assert [(w.rows, w.labelled) for w in groups["south"].at(1).over_time("at", "week")] == south.drop("week").rows()
    holed = log(3000).with_columns(at=pl.when(pl.col("luck") > 0.1).then("at"))
    with pytest.raises(cutline.InputError, match=r"time column 'at' has .* missing"):
        point(holed, time="at")
    assert sum(w.rows for w in point(holed, time="at", drop_missing=True).over_time()) == holed["at"].count()


def test_partly_labelled_windows_are_not_skewed_by_a_late_one(log):
    whole, flagged = log(80_000), pl.col("score") >= 1
    has_label = flagged | ((pl.col("luck") < 0.3) & (pl.col("week") < 5))
    found = point(whole.with_columns(label=pl.when(has_label).then("label")), partly_labelled=True).over_time(
        "at", "week"
    )
    truth = point(whole).over_time("at", "week")
    assert [window.is_late for window in found] == [False] * 5 + [True] * 3
    assert np.mean(found.metric("recall")[:5] - truth.metric("recall")[:5]) == pytest.approx(0, abs=0.015)
    assert np.isnan(found.metric("recall")[5:]).all()
    for name in ("precision", "flag_rate", "alerts"):
        assert found.metric(name) == pytest.approx(truth.metric(name))


def test_the_capacity_is_counted_day_by_day_whatever_the_windows(log):
    frame = log(5600)
    daily = frame.filter(pl.col("score") >= 1).group_by(pl.col("at").dt.date()).len()["len"]
    for every in ("week", "6h"):
        found = point(frame, "alerts_per_day <= 33", volume=100).over_time("at", every)
        assert (found.capacity.exceeded, found.capacity.days) == ((daily > 33).sum(), 56) and (daily > 33).sum() > 5
        assert found.capacity.most_alerts == daily.max() and not found.capacity.is_estimate
        assert found.metric("alerts_per_day").mean() == pytest.approx(daily.mean())
    assert f"exceeded on {(daily > 33).sum()} of 56 days" in repr(found)


@pytest.mark.parametrize("sampling", ["even", "weights", "prevalence"])
def test_a_sample_s_alerts_are_put_on_production_s_scale(log, sampling):
    whole = log(112_000).filter((pl.col("week") == 2) | (pl.col("person") < 150))  # one week is twice as busy
    chance = pl.lit(0.2) if sampling == "even" else pl.when(pl.col("label") == 1).then(1.0).otherwise(0.1)
    options = {"even": {}, "weights": {"weights": "w"}, "prevalence": {"prevalence": 0.2}}[sampling]
    sample = whole.filter(pl.col("luck") < chance).with_columns(w=1 / chance)
    truth, found = (
        point(frame, "alerts_per_day <= 450", volume=len(whole) / 56, **more).over_time("at", "week")
        for frame, more in ((whole, {}), (sample, options))
    )
    assert found.metric("alerts") == pytest.approx(truth.metric("alerts"), rel=0.15)
    assert truth.capacity.exceeded == 7 and found.capacity.is_estimate and "an estimated" in repr(found)
    assert 2 <= found.capacity.surely_exceeded <= 7 <= found.capacity.exceeded <= 9
    assert [window.status == "broken" for window in found] == [week == 2 for week in range(8)]


@pytest.mark.parametrize("name", ["mcc", "youden", "f2"])
def test_bounds_far_in_a_tail_agree_with_random_draws(name):
    cells, metric = np.array([[40.0], [30], [9], [170]]), find_metric(name)
    drawn = metric.function(*np.random.default_rng(0).gamma(cells, size=(4, 400_000)))
    found = far_quantiles(lambda each: metric.function(*each), cells, cells, 0.0005)
    assert found.ravel() == pytest.approx(np.quantile(drawn, [0.0005, 0.9995]), abs=0.01)


def test_the_figure_draws_each_metric_and_its_limit(log):
    chosen = point(log(2000), "recall >= 0.95", time="at", every="week")
    axes = chosen.plot("time").axes
    assert [ax.get_ylabel() for ax in axes] == ["Recall", "Precision", "Flag rate", "Alerts"]
    assert axes[0].lines[0].get_ydata() == pytest.approx(chosen.over_time().metric("recall"))
    assert list(axes[0].lines[1].get_ydata()) == [0.95, 0.95] and len(axes[1].lines) == 1
    assert len(chosen.over_time().plot("fpr").axes) == 1


def test_alerts_under_a_prevalence_allow_for_the_luck_of_few_positives():
    random, misses = np.random.default_rng(0), 0
    for _ in range(40):
        label = np.arange(4000 + random.poisson(40)) >= 4000  # one negative in ten of 40,000 is kept
        days = (20_000 + random.integers(0, 2, len(label))) * 86_400
        chosen = cutline.evaluate(label, random.normal(3.0 * label), prevalence=40 / 40_040).at(0)
        misses += 10_020 not in chosen.over_time(days, "day")[0].intervals["alerts"]
    assert misses <= 5
