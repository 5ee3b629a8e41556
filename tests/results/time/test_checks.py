import json
import subprocess
import sys

import evidence_time
import numpy as np
import polars as pl
import pytest

import cutline
from cutline.plain import to_json

LAST_WEEK = pl.col("week") == 7
FLAGGED = pl.col("score") >= 1
WEEKLY = {"time": "at", "every": "week"}


@pytest.fixture
def decide(log):
    def at_one(where="recall >= 0.7", every_group=False, **options):
        ev = cutline.evaluate("label", "score", data=log(seed=9), **options)
        return ev.at(1, where=where, every_group=every_group).decision()

    return at_one


def collapsed(frame, where=LAST_WEEK, by=3.5):
    return frame.with_columns(score=pl.when(where).then(pl.col("score") - by).otherwise("score"))


def labelled(frame, where):
    return frame.with_columns(label=pl.when(where).then("label"))


@pytest.mark.parametrize("options", [{}, {"weights": "w"}, {"unit": "person"}, {"prevalence": 0.02}])
def test_one_bad_week_in_eight_breaks_the_check(log, decide, options):
    decision, bad = decide(**options), collapsed(log())
    assert cutline.check(decision, bad).status != "broken" and cutline.check(decision, bad).windows is None
    assert cutline.check(decision, log(), **WEEKLY).status == "holds"
    result = cutline.check(decision, bad, **WEEKLY)
    assert result.status == "broken" and result.windows.first_broken.name == "2025-04-21"
    assert [window.status == "broken" for window in result.windows] == [False] * 7 + [True]
    assert result.windows[-1].recall < 0.02


def test_with_no_constraint_windows_are_held_to_the_record(log, decide):
    assert cutline.check(decide(None), log(), **WEEKLY).status != "broken"
    result = cutline.check(decide(None), collapsed(log(), pl.col("week").is_in([2, 5])), **WEEKLY)
    assert result.windows.first_broken.name == "2025-03-17"


@pytest.mark.parametrize(
    ("objective", "where"),
    [
        ("recall", "precision >= 0.5"),
        ("precision", "flag_rate >= 0"),
        ("recall", "alerts_per_day <= 60"),
        ("recall", "fp <= 900"),
        ("f1", "fpr <= 0.2"),
        ("specificity", "precision >= 0.6 and npv >= 0.7"),
        (cutline.Cost(fp=1, fn="w"), None),
    ],
)
def test_a_week_that_finds_nothing_breaks_any_decision(log, objective, where):
    ev = cutline.evaluate("label", "score", data=log(seed=9), volume=300)
    point = ev.best(objective, where=where) if objective != "precision" else ev.at(1.5, where="flag_rate <= 0.2")
    missed = collapsed(log(seed=9), LAST_WEEK & (pl.col("luck") > 0.03), by=9)
    assert cutline.check(point, log(seed=9), **WEEKLY).status != "broken"
    for frame in (missed, labelled(missed, ~LAST_WEEK)):
        assert cutline.check(point, frame, **WEEKLY).windows.first_broken.name == "2025-04-21"


def test_what_was_not_limited_has_a_leeway_and_gives_way_to_a_limit(log, decide):
    slightly, much = (collapsed(log(200_000), by=by) for by in (0.2, 1))
    assert cutline.check(decide("fpr <= 0.2"), slightly, **WEEKLY).status == "holds"
    assert cutline.check(decide("fpr <= 0.2"), much, **WEEKLY).notes[-1].code == "held_unasked"
    assert cutline.check(decide("fpr <= 0.2"), much, where="recall >= 0.4", **WEEKLY).status == "holds"


@pytest.mark.parametrize("options", [{}, {"weights": "w", "unit": "person"}, {"counts": "n", "prevalence": 0.05}])
def test_limits_on_counts_and_money_bind_each_window(log, options):
    cost, noisy = cutline.Cost(fp=1, fn="w"), collapsed(log(), by=-0.5)
    ev = cutline.evaluate("label", "score", data=log(seed=9), volume=300, **options)
    usual = ev.at(1, cost=cost)
    for name in ("fp", "cost"):
        point = ev.at(1, cost=cost, where=f"{name} <= {1.2 * usual.metric(name):.1f}")
        assert cutline.check(point, log(), **WEEKLY).status == "holds"
        result = cutline.check(
            point, labelled(noisy[:9000], (pl.col("week") > 0) | ("prevalence" in options)), **WEEKLY
        )
        assert [window.status == "broken" for window in result.windows] == [False] * 7 + [True]
        assert result.windows[-1].constraints[0].status == "broken" != result.constraints[0].status
    weeks = cutline.evaluate("label", "score", data=log(seed=9), volume=300, by="week", **options).groups
    for name in ("cost", "savings", "amount_caught"):
        own = [week.at(1, cost=cost) for week in weeks.values()]
        scale = [1 if name == "amount_caught" else 300 / week._model.population.volume for week in weeks.values()]
        assert usual.over_time("at", "week").metric(name) == pytest.approx(
            np.multiply([p.metric(name) for p in own], scale)
        )


def test_silence_breaks_a_limit_on_precision(log, decide):
    silent = log().with_columns(score=pl.when(LAST_WEEK).then(-1.0).otherwise("score"))
    assert cutline.check(decide("precision >= 0.5"), silent, **WEEKLY).windows.first_broken.name == "2025-04-21"


@pytest.mark.parametrize("options", [{}, {"drop_missing": True}])
def test_a_week_with_no_labels_is_judged_on_its_flag_rate(log, decide, options):
    good, bad = (
        cutline.check(decide(), labelled(f, ~LAST_WEEK), **WEEKLY, **options) for f in (log(), collapsed(log()))
    )
    assert good.status == "holds" and [window.is_late for window in good.windows] == [False] * 7 + [True]
    last = log().filter(LAST_WEEK)
    assert (good.windows[-1].rows, good.windows[-1].alerts) == (len(last), len(last.filter(FLAGGED)))
    assert np.isnan(good.windows[-1].recall) and good.new["rows"] == 16_000
    assert [v.metric for v in bad.windows.first_broken.constraints if v.status == "broken"] == ["flag_rate"]
    assert cutline.check(decide(), collapsed(log()).drop("label"), **WEEKLY).windows.first_broken.name == "2025-04-21"


@pytest.mark.parametrize("options", [{}, {"drop_missing": True}])
@pytest.mark.parametrize("first", [FLAGGED, pl.col("label") == 0, (pl.col("label") == 1) & ~FLAGGED])
def test_the_labels_that_come_first_raise_no_alarm(log, decide, first, options):
    early = pl.col("week") < 4
    decision = decide(["fpr <= 0.18", "recall >= 0.8", "precision >= 0.53"])
    result = cutline.check(decision, labelled(log(), early | first), **WEEKLY, **options)
    settled = cutline.check(decision, log().filter(early))
    assert result.status != "broken" and [window.is_late for window in result.windows] == [False] * 4 + [True] * 4
    assert [v.value for v in result.constraints] == pytest.approx([v.value for v in settled.constraints])
    assert (result.new["tp"], result.new["f1"]) == (settled.new["tp"], pytest.approx(settled.new["f1"]))


def test_reviewed_alerts_give_precision(log, decide):
    noisy = log().with_columns(score=pl.when(LAST_WEEK).then(pl.col("score").shuffle(0)).otherwise("score"))
    result = cutline.check(decide("precision >= 0.5"), labelled(noisy, ~LAST_WEEK | FLAGGED), **WEEKLY)
    assert result.windows.first_broken.precision == noisy.filter(LAST_WEEK & FLAGGED)["label"].mean()


def test_an_even_audit_stands_for_its_window_only_on_the_user_s_word(log, decide):
    worse = log(40_000).with_columns(label=pl.when(LAST_WEEK).then(pl.col("label").shuffle(0)).otherwise("label"))
    audit = labelled(worse, pl.col("luck") < 0.2)
    assert cutline.check(decide(), audit, **WEEKLY).status == "inconclusive"
    assert cutline.check(decide(), audit, **WEEKLY, drop_missing=True).windows.first_broken.name == "2025-04-21"


def test_a_bad_group_is_still_found_while_labels_are_late(log, decide):
    frame = log().with_columns(score=pl.col("score") - 0.8 * (pl.col("zone") == "south"))
    result = cutline.check(decide("recall >= 0.65", True, by="zone"), labelled(frame, ~LAST_WEEK), **WEEKLY)
    assert (result.constraints[0].status, result.constraints[0].group) == ("broken", "south")


def test_the_decision_file_carries_the_time(log, decide):
    decision, bad = decide(**WEEKLY), collapsed(log())
    assert decision.to_dict()["columns"]["time"] == "at" and cutline.check(decision, bad).status == "broken"
    assert len(cutline.check(decision, bad, every="day").windows) == 56
    assert cutline.check(decision, bad.drop("at"), time=None).windows is None
    with pytest.raises(cutline.InputError, match="give `time` as none"):
        cutline.check(decision, bad.drop("at"))
    with pytest.raises(cutline.InputError, match="Name its column as `time`"):
        cutline.check(decide(), bad, every="day")


def test_the_command_reads_a_stream_once_and_names_the_week(log, decide, tmp_path):
    decide().save(tmp_path / "decision.json")

    def run(*words):
        line = [sys.executable, "-m", "cutline", *words, "--time", "at", "--every", "week"]
        return subprocess.run(line, input=collapsed(log()).write_csv(), capture_output=True, text=True, cwd=tmp_path)

    checked = run("check", "decision.json", "-")
    assert checked.returncode == 1 and "Broken in 1 of 8 windows: the week of 2025-04-21" in checked.stdout
    told = json.loads(run("eval", "-", "--label", "label", "--score", "score", "--threshold", "1", "--json").stdout)
    assert sum(window["tp"] for window in told["windows"]) == told["point"]["tp"] and told["time"]["every"] == "week"


@pytest.mark.parametrize("case", ["plain", "alerts reviewed first"])
def test_false_alarms_over_all_windows_are_rare(case):
    assert evidence_time.broken(case, "recall", windows=20, positives=30, repeats=100) <= 0.07


def test_a_rule_with_several_cuts_names_the_part_that_broke_first(log, tmp_path):
    ev = cutline.evaluate("label", "score", data=log(seed=9), by="zone", **WEEKLY)
    each = ev.best_each("precision", where="recall >= 0.7", guarantee=0.95)
    bad = collapsed(log(), LAST_WEEK | (pl.col("week") == 3) & (pl.col("zone") == "south"))
    assert cutline.check(each, log()).status != "broken"
    result = cutline.check(each, bad)
    assert (result.windows.part, result.windows.first_broken.name) == ("south", "2025-03-24")
    assert result.parts["north"].windows.first_broken.name == "2025-04-21"
    assert json.loads(to_json(result.to_dict()))["parts"]["north"]["time"]["first_broken"] == "2025-04-21"
    band = ev.band(flag="precision >= 0.8", clear="npv >= 0.97", guarantee=0.95)
    assert cutline.check(band, collapsed(log())).parts["clear"].windows.first_broken.name == "2025-04-21"
    band.report(tmp_path / "band.md")
    assert 'Every week, for "clear"' in (tmp_path / "band.md").read_text("utf-8")


def test_late_labels_do_not_skew_a_prevalence_or_the_warnings(log, decide):
    decision, early = decide("precision >= 0.09", prevalence=0.02), pl.col("week") < 4
    result = cutline.check(decision, labelled(log(), early | FLAGGED), **WEEKLY)
    settled = cutline.check(decision, log().filter(early), **WEEKLY)
    assert result.windows.metric("precision")[:4] == pytest.approx(settled.windows.metric("precision"))
    assert "outside_range" not in [w.code for w in cutline.check(decide(), labelled(log(), FLAGGED), **WEEKLY).warnings]


def test_a_report_warns_of_a_broken_window(log, tmp_path):
    cutline.evaluate("label", "score", data=collapsed(log()), **WEEKLY).at(1, where="recall >= 0.7").report(
        tmp_path / "r.md"
    )
    text = (tmp_path / "r.md").read_text("utf-8")
    assert "first in the one from 2025-04-21" in text and "| 2025-04-21 |" in text


def test_a_capacity_needs_no_volume_when_the_rows_have_times(log, decide):
    daily = log().filter(FLAGGED).group_by(pl.col("at").dt.date()).len()["len"]
    result = cutline.check(decide(), log(), where="alerts_per_day <= 95", **WEEKLY)
    assert result.windows.capacity.exceeded == (daily > 95).sum() > 0
    assert result.new["alerts_per_day"] == pytest.approx(daily.mean())


def test_groups_share_one_capacity(log):
    ev = cutline.evaluate("label", "score", data=log(seed=9), by="zone", volume=286, **WEEKLY)
    each = ev.best_each("recall", where="alerts_per_day <= 60")
    flagged = each.decision().flag(log()["score"], by=log()["zone"])
    daily = log().filter(flagged).group_by(pl.col("at").dt.date()).len()["len"]
    capacity = cutline.check(each, log()).windows.capacity
    assert (capacity.exceeded, capacity.most_alerts, capacity.is_shared) == ((daily > 60).sum(), daily.max(), True)
    assert cutline.check(each, log(), where="alerts_per_day <= 45").status == "broken"
