"""A threshold for each group or label, against each one taken alone."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from reference import FORMULAS, gaussian, random_case, winner
from sklearn.metrics import f1_score, precision_recall_curve

import cutline

NAMES = np.array(["north", "south", "west"])


def regions(rows=3000, seed=0):
    """Each region's scores are shifted, so that no one threshold suits all."""
    labels, scores = gaussian(rows // 3, rows - rows // 3, 2, seed)
    codes = np.arange(rows) % 3
    return labels, scores + 2 * codes, NAMES[codes]


def with_strays():
    labels, scores, by = regions()
    by = by.astype(object)
    by[[0, 1, -1, -2]] = "tiny"
    by[3:1000:9], by[1003::9] = "noise", "noise"
    scores[by == "noise"] = 0.5
    return labels, scores, by


def matrices(rows=2000, seed=0):
    random = np.random.default_rng(seed)
    labels = (random.random((rows, 20)) < np.linspace(0.05, 0.5, 20)).astype(float)
    return labels, random.normal(size=labels.shape) + 2 * labels + np.arange(20)


@pytest.mark.parametrize("seed", range(60))
def test_each_group_has_its_own_best(seed, any_blocks):
    case = random_case(seed, 200)
    by = np.random.default_rng(seed).integers(0, 3, len(case.labels))
    try:
        each = case.evaluate(by=by).best_each("f1")
    except cutline.Infeasible:
        counted = case.options.get("counts", 1) * (case.masses() > 0)
        assert all(min((counted * (by == g) * (case.labels == y)).sum() for y in (0, 1)) < 5 for g in range(3))
        return
    assert {*each, *each.infeasible} == set(by[case.masses() > 0].tolist())
    for group, point in each.items():
        own = case.matrices(by == group)
        best = winner({threshold: FORMULAS["f1"](*cells) for threshold, cells in own.items()}, own)
        assert point.counts == pytest.approx(tuple(map(float, own[best])))
    assert each.overall.counts == pytest.approx(np.sum([point.counts for point in each.values()], axis=0))
    assert each.overall.macro("f1") == pytest.approx(np.mean([point.f1 for point in each.values()]))


def test_groups_that_cannot_be_judged_do_not_sink_the_rest(tmp_path):
    labels, scores, by = with_strays()
    ev = cutline.evaluate(labels, scores, by=by)
    each = ev.best_each("recall", where="precision >= 0.9")
    assert list(each) == NAMES.tolist()
    assert "too small" in each.infeasible["tiny"] and "precision" in each.infeasible["noise"]
    each.save(tmp_path / "each.json")
    decision, judged = cutline.load(tmp_path / "each.json"), np.isin(by, NAMES)
    flagged = decision.flag(scores[judged], by=by[judged])
    assert (labels[judged][flagged].sum(), flagged.sum()) == (each.overall.tp, each.overall.tp + each.overall.fp)
    assert decision.flag(each["west"].threshold, by=" West") and not decision.flag(each["south"].threshold, by="west")
    for group, said in [("tiny", "too small"), ("east", "never seen"), (None, "missing")]:
        with pytest.raises(cutline.InputError, match=said):
            decision.flag([9.0, 9.0], by=["north", group])
    with pytest.raises(cutline.InputError, match="by"):
        decision.flag([9.0])
    lenient = pickle.loads(pickle.dumps(ev.best_each("recall", where="precision >= 0.9", fallback=3)))
    assert lenient.decision().flag([2.9, 3.0, 3.0], by=["east", "east", "tiny"]).tolist() == [False, True, True]
    assert sum(lenient.overall.counts) == len(labels)
    assert ev.best_each(fallback="shared").decision().policy.fallback.value == ev.best().threshold


def test_a_guarantee_is_shared_by_all_groups():
    labels, scores, by = regions(9000)
    ev = cutline.evaluate(labels, scores, by=by)
    each = ev.best_each("recall", where="precision >= 0.9", guarantee=0.85)
    for name, point in each.items():
        assert point.threshold == ev.groups[name].best("recall", where="precision >= 0.9", guarantee=0.95).threshold


def test_a_capacity_holds_for_all_groups_together():
    labels, scores, by = regions()
    each = cutline.evaluate(labels, scores, by=by, volume=1000).best_each("recall", where="alerts_per_day <= 100")
    assert 90 < each.overall.alerts_per_day <= 100


@pytest.mark.parametrize("seed", range(4))
def test_what_to_expect_is_of_the_chosen_thresholds_and_not_of_the_folds_own(seed):
    labels, scores = cutline.simulate(0.5, 0.05, 40_000, seed)
    each = cutline.evaluate(labels, scores, by=np.arange(40_000) % 2).best_each(cutline.Cost(fp=1, fn=10))
    assert each.expected()["each"].precision == pytest.approx(each.overall.precision, abs=0.007)


def test_many_small_groups_are_expected_to_lose_to_one_threshold():
    labels, scores = gaussian(3000, 6000)
    each = cutline.evaluate(labels, scores, by=np.arange(9000) % 200).best_each()
    fresh_labels, fresh_scores = gaussian(60_000, 120_000, seed=1)
    truth = f1_score(fresh_labels, each.decision().flag(fresh_scores, by=np.arange(180_000) % 200))
    expected = each.expected()
    assert each.overall.f1 > each.shared.f1 > expected["shared"].f1 > expected["each"].f1
    assert expected["each"].f1 == pytest.approx(truth, abs=0.025) and each.overall.f1 > truth + 0.04


def test_a_check_names_the_group_that_broke_and_those_it_could_not_judge():
    labels, scores, by = regions(9000)
    each = cutline.evaluate(labels, scores, by=by).best_each("recall", where="precision >= 0.9", guarantee=0.95)
    labels, scores, by = regions(90_000, seed=1)
    assert cutline.check(each, label=labels, score=scores, by=by).status == "holds"
    result = cutline.check(each, label=labels, score=scores + (by == "south"), by=by)
    assert result.status == "broken" and [v.group for v in result.constraints if v.status == "broken"] == ["south"]
    result = cutline.check(each, label=labels, score=scores, by=np.where(by == "west", "east", by))
    assert result.status == "inconclusive"
    assert {w.code: w.fields["groups"] for w in result.warnings} == {
        "absent_groups": ["west"],
        "unseen_groups": ["east"],
    }


def test_more_groups_widen_the_bound_that_breaks_a_check():
    labels, scores, by = regions()
    decision = cutline.evaluate(labels, scores, by=by).best_each("recall", where="precision >= 0.9").decision()
    together = cutline.check(decision, label=labels, score=scores, by=by).parts["west"].constraints[0]
    alone = cutline.check(decision.parts["west"], label=labels, score=scores, by=by).constraints[0]
    assert together.low == alone.low and together.high > alone.high


def test_labels_equal_scikit_learn_where_rows_lack_some(tmp_path):
    labels, scores = matrices()
    labels[::7, 3] = np.nan
    each = cutline.evaluate_labels(labels, scores).best_each("f1")
    for column, point in each.items():
        known = ~np.isnan(labels[:, column])
        precision, recall, _ = precision_recall_curve(labels[known, column], scores[known, column])
        assert point.f1 == pytest.approx(np.max(2 * precision * recall / (precision + recall + 1e-300)))
    assert list(each) == list(range(20))
    each.save(tmp_path / "labels.json")
    labels, scores = matrices(seed=1)
    flagged = cutline.load(tmp_path / "labels.json").flag(scores)
    assert (flagged == (scores >= [point.threshold for point in each.values()])).all()
    scores[:, 11] -= 2
    result = cutline.check(tmp_path / "labels.json", label=labels, score=scores)
    assert [name for name, part in result.parts.items() if part.status == "broken"] == ["11"]


def test_a_missing_score_is_still_refused():
    labels, scores = matrices()
    labels[0, 2], scores[5, 2] = np.nan, np.nan
    with pytest.raises(cutline.InputError, match="For the label 2: The score"):
        cutline.evaluate_labels(labels, scores)


@pytest.mark.parametrize("kind", ["csv", "parquet", "frame"])
def test_paired_columns_equal_the_matrices(tmp_path, kind):
    labels, scores = (matrix[:, :3] for matrix in matrices())
    ys, ss = ["hate", "spam", "sex"], ["p_hate", "p_spam", "p_sex"]
    labels[::5, 1] = np.nan
    data = frame = pl.DataFrame(np.hstack([labels, scores]), schema=ys + ss).fill_nan(None)
    if kind != "frame":
        getattr(frame, f"write_{kind}")(data := tmp_path / f"posts.{kind}")
    each, plain = (
        cutline.evaluate_labels(ys, ss, data=data).best_each(),
        cutline.evaluate_labels(labels, scores).best_each(),
    )
    assert list(each) == ys and [p.counts for p in each.values()] == [p.counts for p in plain.values()]
    assert (each.decision().flag(frame[::-1, ::-1])[::-1] == plain.decision().flag(scores)).all()
    assert cutline.check(each, data).same_data


def test_two_frames_are_matched_by_their_columns_names():
    labels, scores = (pd.DataFrame(matrix[:, :3], columns=["a", "b", "c"]) for matrix in matrices())
    each = cutline.evaluate_labels(labels, scores[["c", "a", "b"]]).best_each()
    assert each["c"].counts == cutline.evaluate(labels["c"], scores["c"]).best().counts
    assert (each.decision().flag(scores[["b", "c", "a"]])[:, 2] == (scores["c"] >= each["c"].threshold)).all()


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda y, s: cutline.evaluate_labels(y, s[:, :3]), "shape"),
        (lambda y, s: cutline.evaluate_labels(y[:, 0], s[:, 0]), "matrix"),
        (lambda y, s: cutline.evaluate(y[:, 0], s[:, 0]).best_each(), "needs groups"),
        (lambda y, s: cutline.evaluate_labels(y, s).best_each(where="fp <= 3"), "limit a rate"),
        (lambda y, s: cutline.evaluate_labels(y, s).best_each().decision().flag(s[:, :4]), "20 labels"),
        (lambda y, s: cutline.evaluate(y.ravel(), s.ravel(), by=np.arange(y.size) // 2).best_each(), "at most 10,000"),
    ],
)
def test_bad_input_is_named(call, said):
    with pytest.raises(cutline.InputError, match=said):
        call(*matrices())


@pytest.mark.parametrize("rows", [300, 5000])
def test_a_matrix_of_scores_is_borrowed_and_a_change_to_it_is_noticed(rows):
    random = np.random.default_rng(0)
    labels = random.random((rows, 3)) < 0.4
    scores, cost = random.normal(size=labels.shape) + labels, cutline.Cost(fp=0.3, fn=random.random(rows))
    given = scores.copy()
    opened = cutline.evaluate_labels(labels, given)
    assert np.array_equal(given, scores)
    assert opened.best_each(cost)[1].cost == pytest.approx(cutline.evaluate(labels[:, 1], scores[:, 1]).best(cost).cost)
    given[7, 2] += 1
    assert opened.best_each()[2].f1 == cutline.evaluate(labels[:, 2], scores[:, 2]).best().f1
    with pytest.raises(cutline.InputError, match="changed or reordered"):
        opened.best_each(cutline.Cost(fp=0.3, fn=random.random(rows)))


@pytest.mark.parametrize("options", [{"prevalence": 0.05, "unit": "who"}, {"weights": "w", "memory_limit": "1GB"}])
def test_labels_share_a_threshold_however_they_were_sampled(tmp_path, options):
    (a, p_a), (b, p_b) = cutline.simulate(0.7, 0.3, 300, 0), cutline.simulate(0.5, 0.1, 300, 1)
    w, who = np.random.default_rng(0).uniform(1, 3, 300), np.arange(300) // 3
    pl.DataFrame({"a": a, "b": b, "p_a": p_a, "p_b": p_b, "w": w, "who": who}).write_csv(path := tmp_path / "a.csv")
    cost = cutline.Cost(fp=1, fn="w")
    each = cutline.evaluate_labels(["a", "b"], ["p_a", "p_b"], data=path, **options).best_each(cost)
    mass = [w if "weights" in options else np.where(y, 1, y.mean() / (1 - y.mean()) * 19) for y in (a, b)]
    pooled = cutline.evaluate(np.r_[a, b], np.r_[p_a, p_b], weights=np.concatenate(mass))
    assert each.shared.threshold == pooled.best(cutline.Cost(fp=1, fn=np.r_[w, w])).threshold
    assert each.expected()["shared"].recall > 0


def test_a_report_on_very_many_groups_lists_only_the_worst(tmp_path, monkeypatch):
    monkeypatch.setattr("cutline.page.rule_report.MOST_PARTS", 2)
    groups = [f"big{row % 3}" if row > 4 else f"small{row}" for row in range(500)]
    cutline.evaluate(*cutline.simulate(), by=groups).best_each().report(tmp_path / "a.html")
    text = (tmp_path / "a.html").read_text("utf-8")
    assert sum(f"big{n}" in text for n in range(3)) == sum(f"small{n}" in text for n in range(5)) == 2
    assert "have 1 more" in text and "have 3 more" in text


@pytest.mark.parametrize("score_type", [np.float32, np.float64])
def test_columns_that_are_sorted_together_equal_each_alone(score_type, any_blocks):
    random = np.random.default_rng(1)
    labels = random.random((60, 70)) < np.linspace(0, 1, 70)
    scores = (random.normal(size=labels.shape) + labels).round(1).astype(score_type)
    each = cutline.evaluate_labels(labels, scores, volume=100).best_each("mcc")
    assert {0, 69} <= set(each.infeasible) and len(each) > 40
    for name, point in each.items():
        assert point.to_dict() == cutline.evaluate(labels[:, name], scores[:, name], volume=100).best("mcc").to_dict()
    with pytest.raises(cutline.InputError, match=r"For the label '?0"):
        cutline.evaluate_labels(labels, scores, prevalence=0.1)
