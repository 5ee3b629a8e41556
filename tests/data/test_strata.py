import numpy as np
import polars as pl
import pytest

import cutline
from cutline.data.strata import depends_on_score

RANDOM = np.random.default_rng(0)
LABELS = RANDOM.random(20_000) < 0.02
SCORES = RANDOM.normal(size=20_000) + 2.8 * LABELS
ALERTS = SCORES >= 2.6
AUDITED = ALERTS | (RANDOM.random(20_000) < 0.1)
GROUPS = RANDOM.integers(0, 2, 20_000)


def frame(has_label, sign=1):
    data = pl.DataFrame({"label": LABELS, "score": sign * SCORES, "site": GROUPS})
    return data.with_columns(pl.when(pl.Series(has_label)).then("label"))


def test_labels_that_are_missing_at_random_are_not_refused():
    random = np.random.default_rng(1)
    for rows, share in ((30, 0.5), (300, 0.9), (5000, 0.02)) * 50:
        assert not depends_on_score(random.random(rows), random.random(rows) < share, None)
    assert cutline.evaluate(data=frame(random.random(20_000) < 0.5), drop_missing=True).rows < 11_000


@pytest.mark.parametrize(
    "has_label", [AUDITED, ALERTS, SCORES < 4, abs(SCORES - 1) > 0.05, RANDOM.random(20_000) < 0.5 + SCORES / 20]
)
@pytest.mark.parametrize("drop_missing", [True, False])
def test_labels_that_follow_the_score_are(has_label, drop_missing):
    with pytest.raises(cutline.InputError, match="`partly_labelled`") as refusal:
        cutline.evaluate("label", "score", data=frame(has_label), drop_missing=drop_missing)
    assert refusal.value.suggestion == {"partly_labelled": True}


def stratified(scores, has_label, counts=None):
    labels = np.where(has_label, np.arange(len(scores)) % 2, np.nan)
    store = cutline.evaluate(labels, scores, counts=counts, partly_labelled=True)._model.store
    return store.rows.weights, store.origin.blind


def test_strata_part_where_the_share_jumps_and_weights_add_up():
    weights, blind = stratified(SCORES, AUDITED)
    assert blind is None and (weights[ALERTS[AUDITED]] == 1).all() and weights.sum() == pytest.approx(20_000)
    assert np.median(weights[~ALERTS[AUDITED]]) == pytest.approx(10, abs=1)


def test_counts_are_as_repeated_rows():
    scores = SCORES.round(1)
    pairs, counts = np.unique(np.c_[scores, AUDITED], axis=0, return_counts=True)
    grouped, repeated = stratified(pairs[:, 0], pairs[:, 1] == 1, counts)[0], stratified(scores, AUDITED)[0]
    assert np.sort(grouped.repeat(counts[pairs[:, 1] == 1])) == pytest.approx(np.sort(repeated))


def test_repeats_that_are_labelled_together_leave_no_stretch_unlabelled():
    counts = np.ceil(np.random.default_rng(2).lognormal(2, 1.5, 20_000)).astype(int)
    weights, blind = stratified(SCORES, AUDITED, counts)
    assert blind is None and weights @ counts[AUDITED] == pytest.approx(counts.sum())
    assert not depends_on_score(SCORES, GROUPS == 1, counts) and depends_on_score(SCORES, AUDITED, counts)
    assert stratified(SCORES, AUDITED & (SCORES > -1), counts)[1].high == pytest.approx(-1, abs=0.03)


def test_estimates_are_for_all_rows_and_flags_are_counted():
    ev = cutline.evaluate(data=frame(AUDITED), partly_labelled=True, by="site", volume=20_000)
    truth = cutline.evaluate(LABELS, SCORES, by=GROUPS, volume=20_000)
    for threshold in (1.234, 2.6):
        point, true = ev.at(threshold), truth.at(threshold)
        assert true.recall in point.interval("recall") and true.precision in point.interval("precision")
        assert (point.flag_rate, point.interval("flag_rate")) == (true.flag_rate, true.interval("flag_rate"))
        assert point.equivalent == true.equivalent
        assert ev.groups[1].at(threshold).alerts_per_day == pytest.approx(truth.groups[1].at(threshold).alerts_per_day)
        assert point.by_group("flag_rate").metric("alerts_per_day") == pytest.approx(
            true.by_group("flag_rate").metric("alerts_per_day")
        )
    assert ev.at(2.6).precision == truth.at(2.6).precision
    limited = ev.best("recall", where="alerts_per_day <= 1000")
    assert 800 < (float(limited.threshold_text) <= SCORES).sum() == round(limited.alerts_per_day) <= 1000


@pytest.mark.parametrize("sign", [1, -1])
def test_what_depends_on_unlabelled_scores_is_undefined(sign, tmp_path):
    ev = cutline.evaluate(data=frame(ALERTS, sign), partly_labelled=True, lower_is_positive=sign < 0, by="site")
    point, inside = ev.at(2.6 * sign, where="precision >= 0.5"), ev.at(2.0 * sign)
    assert (point.precision, point.flag_rate) == (LABELS[ALERTS].mean(), ALERTS.mean())
    assert point.constraints[0].status == "proved" and inside.flag_rate == (SCORES >= 2).mean()
    unknown = [point.recall, point.fn, point.interval("npv").low, inside.precision, inside.tp, ev.auc, ev.base_rate]
    unknown += [ev.ks, ev.partial_auc(), ev.bootstrap().low, *point.by_group().metric("recall"), *ev.table()["recall"]]
    assert np.isnan([*unknown, ev.groups[0].at(2.6 * sign).recall]).all()
    assert [warning.code for warning in ev.warnings + point.warnings] == ["unlabelled_scores"]
    assert ev.best("precision").precision == 1
    with pytest.raises(cutline.Infeasible, match="has a label"):
        ev.best("f1")
    for refused in (
        ev.gains,
        point.validate,
        lambda: ev.best(cutline.Cost(fp=1, fn=1)),
        lambda: cutline.compare(ev, ev),
    ):
        with pytest.raises(cutline.InputError, match="needs labels across all scores"):
            refused()
    point.save(tmp_path / "decision.json")
    assert cutline.check(tmp_path / "decision.json", frame(ALERTS, sign)).status == "holds"


def test_npv_is_known_only_below_an_unlabelled_stretch():
    ev = cutline.evaluate(data=frame(abs(SCORES - 1) > 0.1), partly_labelled=True)
    table = ev.table()
    assert (table["npv"].is_nan() == ((table["threshold"] > 1) | (table["threshold"] == SCORES.min()))).all()
    assert ev.at(0.5).npv == (~LABELS[SCORES < 0.5]).mean() and np.isnan(ev.at(1.0).npv)


def test_a_few_unlabelled_alerts_beside_the_threshold_leave_precision_defined():
    has_label = ALERTS & (np.arange(20_000) % 4 > 0) & (np.sort(SCORES[ALERTS])[1] < SCORES)
    point = cutline.evaluate("label", data=frame(has_label), partly_labelled=True).at(2.6)
    assert LABELS[ALERTS].mean() in point.interval("precision")


def test_check_estimates_from_an_audit():
    point = cutline.evaluate(data=frame(np.full(20_000, True)), drop_missing=True).at(2.6, where="recall >= 0.8")
    result = cutline.check(point, frame(AUDITED))
    assert result.status == "broken" and result.constraints[0].value == pytest.approx(point.recall, abs=0.15)
    assert cutline.check(point, frame(ALERTS)).constraints[0].status == "unchecked"


def test_reviewed_alerts_do_not_make_a_probability_pass_for_a_confidence():
    chances = 1 / (1 + np.exp(2.6 - SCORES))
    data = frame(ALERTS).with_columns(score=chances, verdict=LABELS)
    assert cutline.evaluate("label", "score", data=data, partly_labelled=True).at(0.5).flag_rate == ALERTS.mean()
