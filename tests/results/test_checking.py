import math

import numpy as np
import polars as pl
import pytest
from reference import gaussian

import cutline


def transactions(shift=2.0, seed=0, size=1):
    labels, scores = gaussian(300 * size, 700 * size, shift, seed)
    return pl.DataFrame({"kind": np.where(labels, "fraud", "ok"), "risk": scores, "zone": ["n", "s"] * 500 * size})


def decide(frame, where="precision >= 0.7", **options):
    return cutline.evaluate("kind", "risk", data=frame, positive="fraud", **options).best("recall", where=where)


def test_holds_broken_and_inconclusive():
    decision = decide(transactions()).decision()
    for shift, size, status in ((3.5, 1, "holds"), (0.8, 1, "broken"), (2.0, 1, "inconclusive")):
        frame = transactions(shift, seed=1, size=size)
        frame = frame.with_columns(risk=frame["risk"] - (shift > 3))
        result = cutline.check(decision, frame)
        flagged = frame.filter(frame["risk"] >= decision.threshold)
        assert (result.status, result.same_data) == (status, False)
        assert result.new["precision"] == (flagged["kind"] == "fraud").mean()


def test_without_labels_only_the_flag_rate_is_checked():
    decision = decide(transactions()).decision()
    steady, drifted = transactions(seed=1, size=10), transactions(seed=1).with_columns(pl.col("risk") + 1)
    result = cutline.check(decision, steady.drop("kind"))
    assert (result.status, [v.status for v in result.constraints]) == ("inconclusive", ["unchecked", "holds", "holds"])
    assert "no labels" in result.notes[0] and math.isnan(result.new["precision"])
    assert cutline.check(decision, drifted.with_columns(kind=None)).status == "broken"
    assert cutline.check(decision, score=drifted["risk"].to_numpy()).status == "broken"


def test_recorded_prevalence_is_applied_named_and_can_be_overridden():
    decision = decide(transactions(), "precision >= 0.3", prevalence=0.02).decision()
    recorded, raw = (cutline.check(decision, transactions(seed=1), **more) for more in ({}, {"prevalence": None}))
    assert (recorded.applied["prevalence"], raw.applied["prevalence"]) == (0.02, None)
    assert "0.02 is applied, as recorded" in recorded.notes[0]
    assert recorded.new["precision"] < 0.5 < raw.new["precision"]


@pytest.mark.parametrize(
    "choose",
    [
        lambda ev: ev.best(),
        lambda ev: ev.best("youden"),
        lambda ev: ev.best(cutline.Cost(fp=1, fn=4)),
        lambda ev: ev.best(lambda tp, fp, fn, tn: tp - fp),
        lambda ev: ev.at(1),
    ],
)
def test_a_decision_without_constraints_is_held_to_what_it_recorded(choose):
    point = choose(cutline.evaluate("kind", "risk", data=transactions(), positive="fraud"))
    found = [cutline.check(point, rows).status for rows in (transactions(), transactions(3.0, 1), transactions(1.0, 1))]
    assert found == ["holds", "holds", "broken"]
    assert cutline.check(point, transactions(1.0, 1), where="recall >= 0.1").status == "holds"
    assert cutline.check(point, transactions(seed=1).drop("kind")).constraints[0].status == "unchecked"


def test_one_group_can_break_a_check():
    ev = cutline.evaluate("kind", "risk", data=transactions(), positive="fraud", by="zone")
    decision = ev.best("precision", where="recall >= 0.7", every_group=True).decision()
    skewed = transactions(seed=1).with_columns(pl.col("risk") + pl.when(zone="s").then(-0.7).otherwise(0.9))
    verdict = cutline.check(decision, skewed).constraints[0]
    assert (verdict.status, verdict.group) == ("broken", "s")


def test_a_model_that_stops_flagging_is_broken_but_a_quiet_hour_is_not():
    point, silent = decide(transactions()), transactions(seed=1).with_columns(pl.col("risk") - 100)
    assert cutline.check(point, silent).status == "broken"
    assert cutline.check(point, silent[299:301]).status == "inconclusive"


def test_labels_on_the_alerts_alone_give_precision_and_the_flag_rate():
    point = decide(
        transactions(), ["precision >= 0.2", "recall >= 0.3", "alerts_per_day <= 50"], prevalence=0.02, volume=1000
    )
    labels, scores = gaussian(400, 19_600, 2.0, seed=1)
    month = pl.DataFrame({"kind": np.where(labels, "fraud", "ok"), "risk": scores})
    flagged = scores >= point.threshold
    result = cutline.check(point, month.with_columns(pl.when(pl.Series(flagged)).then("kind")), drop_missing=True)
    assert result.new["precision"] == labels[flagged].mean()
    assert result.new["alerts_per_day"] == pytest.approx(1000 * flagged.mean())
    assert result.constraints[1].status == "unchecked" and result.warnings[0].code == "unlabelled_scores"
    at_random = month.with_columns(pl.when(pl.int_range(20_000) % 2 == 0).then("kind"))
    assert cutline.check(point, at_random, drop_missing=True).constraints[1].status == "holds"


def test_a_renamed_label_is_pointed_out_and_labels_can_be_turned_off():
    point, month = decide(transactions()), transactions(seed=1)
    renamed = month.select("risk", target=(pl.col("kind") == "fraud").cast(int))
    assert "'target' looks like labels" in cutline.check(point, renamed).warnings[0]
    assert not cutline.check(point, month, label=None).labelled


@pytest.mark.parametrize("kind", ["weights", "counts"])
def test_recorded_weights_and_counts_are_never_dropped_unasked(kind):
    point = decide(transactions().with_columns(size=2), **{kind: "size"})
    labels, scores = transactions().select("kind", "risk")
    for data in ({"data": transactions()}, {"label": labels, "score": scores}):
        with pytest.raises(cutline.InputError) as caught:
            cutline.check(point, **data)
        assert caught.value.suggestion == {kind: "..."}
        assert f"recorded {kind} are not applied" in cutline.check(point, **data, **{kind: None}).notes[0]


def test_a_group_that_has_vanished_is_named():
    ev = cutline.evaluate("kind", "risk", data=transactions(), positive="fraud", by="zone")
    result = cutline.check(
        ev.best("f1", where="recall >= 0.3", every_group=True), transactions(seed=1).filter(zone="n")
    )
    assert (result.status, result.constraints[0].status) == ("inconclusive", "holds") and "'s'" in result.warnings[0]


def test_rows_of_a_third_label_do_not_break_a_check_without_labels():
    frame = transactions()
    frame = pl.concat([frame, frame.head(200).with_columns(kind=pl.lit("unsure"), risk=9.0)])
    decision = decide(frame, negative="ok").decision()
    assert cutline.check(decision, frame.drop("kind")).status != "broken"
    assert cutline.check(decision, frame.select(pl.col("risk") + 3)).status == "broken"


def test_rows_that_were_sampled_differently_get_a_warning_about_the_recorded_prevalence():
    frame = transactions()
    decision = decide(frame, "precision >= 0.1", prevalence=0.02).decision()
    production = pl.concat([frame, *[frame.filter(kind="ok")] * 9])
    for data, options, warned in (
        (frame, {}, False),
        (production, {}, True),
        (production, {"prevalence": 0.02}, False),
    ):
        assert any("hides any drift" in text for text in cutline.check(decision, data, **options).warnings) == warned


def test_only_a_column_with_the_recorded_class_is_taken_for_renamed_labels(tmp_path):
    decision = decide(frame := transactions()).decision()
    for data, warned in ((frame.rename({"kind": "verdict"}), ["verdict"]), (frame.drop("kind"), [])):
        data.write_csv(tmp_path / "new.csv")
        warnings = " ".join(cutline.check(decision, tmp_path / "new.csv").warnings)
        assert [name for name in ("verdict", "zone") if name in warnings] == warned
