"""Units and weights, against slow and obvious versions. tests/test_evidence.py has their coverage."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

import cutline
from cutline.inference.sampling import tables

RANDOM = np.random.default_rng(0)
UNITS = RANDOM.integers(0, 80, 900)
LABELS = RANDOM.normal(size=80)[UNITS] + RANDOM.normal(size=900) > 0.6
SCORES = (RANDOM.normal(size=80)[UNITS] + RANDOM.normal(size=900) / 2 + 2 * LABELS).round(1)
OTHER = SCORES + RANDOM.normal(size=80)[UNITS] / 2
WEIGHTS = RANDOM.uniform(1, 3, 900)


def cells_by_unit(threshold, mass):
    cell = 2 * (threshold > SCORES) + ~LABELS
    return np.array([np.bincount(UNITS, mass * (cell == each), 80) for each in range(4)])


def width(interval):
    return interval.high - interval.low


@pytest.mark.parametrize("sign", [1, -1])
def test_products_are_those_of_each_unit(sign, monkeypatch):
    monkeypatch.setattr(tables, "THRESHOLDS_A_PASS", 3)
    thresholds = [1.0, np.inf, -9, 0.35, 1.0, 2.5, 9]
    ev = cutline.evaluate(LABELS, sign * SCORES, unit=UNITS, weights=WEIGHTS, lower_is_positive=sign < 0)
    found = ev._model.sweep([sign * threshold for threshold in thresholds]).spread.products
    for at, threshold in enumerate(thresholds):
        cells = cells_by_unit(threshold, WEIGHTS)
        assert found[..., at] == pytest.approx(cells @ cells.T)


def test_bundles_give_the_variance_of_their_units():
    random = np.random.default_rng(1)
    labels = random.random(20_000) < 0.3
    scores = random.normal(size=20_000) + labels
    once = cutline.evaluate(labels, scores)
    repeated = cutline.evaluate(labels.repeat(4), scores.repeat(4), unit=np.arange(80_000) // 4)
    assert width(repeated.interval("auc")) == pytest.approx(width(once.interval("auc")), rel=0.07)
    for name in ("precision", "mcc"):
        assert width(repeated.at(1).interval(name)) == pytest.approx(width(once.at(1).interval(name)), rel=0.07)
    assert width(repeated.at(-9).interval("recall")) == pytest.approx(width(once.at(-9).interval("recall")), rel=0.2)


@pytest.mark.parametrize("threshold", [-9, 1.0, 3.5])
@pytest.mark.parametrize("as_counts", [False, True])
def test_copies_of_a_row_tell_no_more_than_the_row(threshold, as_counts):
    once, ids = cutline.evaluate(LABELS, SCORES), np.arange(900)
    copies = cutline.evaluate(LABELS.repeat(10), SCORES.repeat(10), unit=ids.repeat(10))
    copies = cutline.evaluate(LABELS, SCORES, counts=np.full(900, 10), unit=ids) if as_counts else copies
    for name in ("precision", "recall", "fpr", "f1", "youden"):
        found, wanted = copies.at(threshold).interval(name), once.at(threshold).interval(name)
        assert (found.low, found.high) == pytest.approx((wanted.low, wanted.high), abs=0.03 * width(wanted))
        assert found.method == wanted.method + "+units"
    assert width(copies.interval("auc")) == pytest.approx(width(once.interval("auc")), rel=0.05)


def test_precision_allows_for_a_unit_whose_negatives_are_all_flagged():
    """One sample in twenty holds none of 150 units, if 2% are such."""
    labels, scores = np.tile(np.arange(10) < 3, 150), np.tile(np.arange(10) < 2, 150) * 1.0
    precision = cutline.evaluate(labels, scores, unit=np.arange(1500) // 10).at(1).interval("precision")
    assert 0.88 < precision.low < 0.98 * 2 / (0.98 * 2 + 0.02 * 7)


def test_a_missed_clump_is_not_shrunk_by_the_weights_of_other_rows():
    """Each unit has one alert, which is a positive, and stands for 20 negatives."""
    labels, weights = np.tile([1, 0, 0], 150), np.tile([1.0, 10, 10], 150)
    ev = cutline.evaluate(labels, np.tile([2, 0, 1], 150), weights=weights, unit=np.arange(450) // 3)
    assert ev.at(2).interval("precision").low < 0.98 / (0.98 + 0.02 * 20)


def test_groups_and_reliability_bins_allow_for_units():
    ev = cutline.evaluate(LABELS, SCORES, unit=UNITS, by=UNITS % 3)
    groups = ev.at(1.0).by_group().to_dict()["groups"]
    for group in groups:
        alone = ev.groups[group["name"]].at(1.0).interval("recall")
        assert (alone.low, alone.high) == pytest.approx([group["intervals"]["recall"][end] for end in ("low", "high")])
    assert ev.at(1.0).by_group().to_dict(1)["groups"] == groups[:1]
    risks = stats.norm.cdf(OTHER - 1)
    once = cutline.evaluate(LABELS, risks).calibration(4).bins
    copies = cutline.evaluate(LABELS.repeat(5), risks.repeat(5), unit=np.arange(4500) // 5).calibration(4).bins
    assert list(map(width, copies)) == pytest.approx(list(map(width, once)), rel=0.03)


def placements_by_unit(scores):
    wins = (np.sign(scores[LABELS, None] - scores[~LABELS]) + 1) / 2
    parts = ((LABELS, wins.mean(axis=1)), (~LABELS, wins.mean(axis=0)))
    return sum(np.bincount(UNITS[rows], (placed - wins.mean()) / rows.sum(), 80) for rows, placed in parts)


def test_auc_and_its_differences_have_obuchowskis_variance():
    first, second = (cutline.evaluate(LABELS, scores, unit=UNITS) for scores in (SCORES, OTHER))
    own, paired = placements_by_unit(SCORES), placements_by_unit(SCORES) - placements_by_unit(OTHER)
    intervals = first.interval("auc", method="delong"), cutline.compare(first, second, paired=True).interval
    for interval, influence in zip(intervals, (own, paired), strict=True):
        assert 1 < width(interval) / (2 * 1.96 * np.sqrt(influence @ influence)) < 1.07  # few units widen it


def test_comparisons_of_copies_are_those_of_the_rows():
    once = [cutline.evaluate(LABELS, scores, weights=np.ones(900)) for scores in (SCORES, OTHER)]
    copies = [cutline.evaluate(LABELS.repeat(6), s.repeat(6), unit=np.arange(5400) // 6) for s in (SCORES, OTHER)]
    for paired in (True, False):
        found, wanted = (cutline.compare(*pair, paired=paired) for pair in (copies, once))
        assert (found.p_value, width(found.interval)) == pytest.approx(
            (wanted.p_value, width(wanted.interval)), rel=0.1
        )
    found, wanted = (cutline.compare(*(ev.at(1.0) for ev in pair)) for pair in (copies, once))
    for name in ("recall", "specificity", "accuracy"):
        assert width(getattr(found, name).interval) == pytest.approx(width(getattr(wanted, name).interval), rel=0.03)
        assert getattr(found, name).p_value == pytest.approx(getattr(wanted, name).p_value, rel=0.1)
    with pytest.raises(cutline.InputError, match="differ in their units"):
        cutline.compare(cutline.evaluate(LABELS, SCORES), cutline.evaluate(LABELS, OTHER, unit=UNITS), paired=True)


def test_few_units_prove_nothing():
    ev = cutline.evaluate(LABELS, SCORES, unit=UNITS % 19)
    assert [warning.code for warning in ev.warnings] == ["few_units"]
    assert ev.at(0, where="recall >= 0.2").constraints[0].status == "not proved"
    with pytest.raises(cutline.InputError, match="only 19 units"):
        ev.best("specificity", where="recall >= 0.2", guarantee=0.95)
    grouped = cutline.evaluate(LABELS, SCORES, unit=UNITS, by=UNITS < 10)
    assert grouped.at(0, where="recall >= 0.2", every_group=True).constraints[0].status == "not proved"
    with pytest.raises(cutline.Infeasible, match="group True come from only 10 units"):
        grouped.best("specificity", where="recall >= 0.2", guarantee=0.95, every_group=True)
    assert width(cutline.evaluate(LABELS, SCORES, unit=np.zeros(900)).at(1.0).interval("recall")) > 0.7


def test_a_failed_proof_says_how_many_units_it_would_take():
    ev = cutline.evaluate(LABELS, SCORES, unit=UNITS)
    with pytest.raises(cutline.Infeasible, match="units, not 80") as failure:
        ev.best("specificity", where="recall >= 0.99", guarantee=0.95)
    assert ev.best("specificity", where=f"recall >= {failure.value.best['recall']}", guarantee=0.95)


@pytest.mark.parametrize("where", ["recall >= 0.8", "fpr <= 0.1", "precision >= 0.7", "npv >= 0.9", "flag_rate <= 0.3"])
@pytest.mark.parametrize("scores", [SCORES, OTHER.astype(np.float32), (SCORES * 10).round().astype(np.int16)])
def test_equal_weights_prove_what_exact_tests_do(where, scores):
    aim = "specificity" if where.startswith(("recall", "npv")) else "recall"
    plain, weighted = (cutline.evaluate(LABELS, scores, weights=weights) for weights in (None, np.full(900, 7.0)))
    assert weighted.best(aim, where=where, guarantee=0.95).sample == plain.best(aim, where=where, guarantee=0.95).sample


@pytest.mark.parametrize("limit", [0.8, 0.9, 0.94])
@pytest.mark.parametrize("prevalence", [None, 0.1])
def test_npv_is_precision_from_the_other_end(limit, prevalence):
    ev = cutline.evaluate(LABELS, OTHER, prevalence=prevalence)
    mirror = cutline.evaluate(~LABELS, -OTHER, prevalence=prevalence and 1 - prevalence)
    found = ev.best(lambda tp, fp, fn, tn: fn + tn, where=f"npv >= {limit}", guarantee=0.95)
    wanted = mirror.best(lambda tp, fp, fn, tn: tp + fp, where=f"precision >= {limit}", guarantee=0.95)
    assert found.sample == wanted.sample[::-1]


def test_proved_allows_for_the_search_whatever_the_metric():
    ev = cutline.evaluate(LABELS, OTHER)
    best = ev.best("f1")
    near, far = (f"f1 >= {best.f1 - margin * width(best.interval('f1'))}" for margin in (0.6, 1.2))
    assert ev.at(best.threshold, where=near).constraints[0].status == "proved"
    assert [ev.best("f1", where=where).constraints[0].status for where in (near, far)] == ["not proved", "proved"]


def audit():
    """200 alerts, half of them positive, and 200 negatives that stand for 100 rows each."""
    scores = np.r_[np.linspace(0, 0.6, 200), np.linspace(0.7, 1, 200)]
    return np.r_[np.zeros(200), np.arange(200) % 2], scores, np.repeat([100.0, 1], 200)


def test_an_unseen_row_weighs_as_those_on_its_side_do():
    labels, scores, weights = audit()
    ev = cutline.evaluate(labels, scores, weights=weights)
    assert width(ev.at(0.7).interval("precision")) < 0.15 and ev.at(0.7).interval("recall").low < 0.3
    assert ev.at(0.61).interval("precision").low < 0.3  # the gap hides rows like those below it
    assert ev.at(0.7, where="recall >= 0.75").constraints[0].status == "not proved"


def test_weights_that_follow_the_class_leave_its_own_rates_alone():
    plain = cutline.evaluate(LABELS, OTHER)
    weighted = cutline.evaluate(LABELS, OTHER, weights=np.where(LABELS, 1, 50))
    for threshold in (-1, 1):
        assert width(weighted.at(threshold).interval("recall")) < 1.2 * width(plain.at(threshold).interval("recall"))
    assert weighted.at(OTHER[~LABELS].max() + 1e-6).interval("precision").low < 0.5


def test_units_give_the_same_out_of_core(tmp_path, monkeypatch):
    from cutline.stores.dask import pieces

    monkeypatch.setattr(pieces, "PIECE_ROWS", 400)
    names = [f"p{unit}" for unit in UNITS]
    data = pl.DataFrame({"label": LABELS, "score": SCORES, "patient_id": names, "site": UNITS % 2})
    data.write_parquet(path := tmp_path / "rows.parquet")
    found = []
    for ev in (cutline.evaluate(data=data, by="site"), cutline.evaluate(data=path, by="site", memory_limit="2GB")):
        point = ev.best("recall", where="precision >= 0.6", guarantee=0.95)
        intervals = ev.interval("auc"), ev.interval("ap"), point.interval("mcc"), ev.groups[1].at(1).interval("f1")
        found.append([ev.origin.units.count, point.threshold, *point.by_group().interval("recall").low])
        found[-1] += [interval.low for interval in intervals]
    assert found[0] == pytest.approx(found[1]) and found[0][0] == 80


def test_hidden_positives_cost_auc_no_more_than_they_cost_recall():
    labels, scores, weights = audit()
    ev = cutline.evaluate(labels, scores, weights=weights)
    assert ev.interval("auc").low == pytest.approx(100 / (100 + 2.512 * 100), abs=0.01)
