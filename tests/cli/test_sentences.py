# ruff: noqa: F811
"""What the command says where options meet."""

import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from cli.test_commands import run  # noqa: F401

import cutline

ONE = "rows.csv --label y --score s"
TWO = "--label z --score s2"


@pytest.fixture(autouse=True)
def rows(run):
    (y, s), (z, s2) = (cutline.simulate(0.7, 0.3, 600, seed) for seed in (0, 1))
    index = np.arange(600)
    audited = pl.Series(y).set(pl.Series((s < 0.5) & (index % 3 > 0)), None)
    others = {
        "n": index % 2 + 1,
        "g": np.array(["a", "b", "c"])[index % 3],
        "t": np.datetime64("2025-03-03") + index % 21,
    }
    pl.DataFrame({"y": y, "s": s, "z": z, "s2": s2, "audited": audited} | others).write_csv("rows.csv")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("rows.csv --label audited --score s --partly-labelled --prevalence 0.05 --time t --every week", "Every week"),
        (f"rows.csv --label audited --score s --partly-labelled {TWO}", "600 rows, 2 labels Score columns: 's', 's2'."),
        (f"{ONE} --prevalence 0.01 --best recall --where 'fp<=0'", "hold no negatives"),
        (f"{ONE} --by g --threshold 0 --where 'npv>=0.9'", "negative predictive value is undefined in all 3."),
        (f"{ONE} --by g --threshold 2 --where 'precision>=0.9' --every-group", 'undefined in "a", the group most in'),
        (f"{ONE} --best recall --where 'fp<=5' --test rows.csv", "false positives are 5"),
        (f"{ONE} --by g --each --threshold 0.5", "--threshold is for one threshold, but each group"),
        (f"{ONE} --by g --each --details", "--details is for one threshold. Leave it out."),
        (f"{ONE} --by g --group a --each", "and no one --group"),
        (f"{ONE} --by g --each --where 'precision>=0.999' --guarantee 0.9", "together are to hold with 90%"),
        (f"{ONE} {TWO} --prevalence 0.1 --fallback shared", "All at"),
        (f"{ONE} --where 'precision>=1 and recall>=1'", "Infeasible: No threshold meets"),
        (f"{ONE} --volume 900 --best recall --where 'fp<=5'", "False positives at most 5 in the whole data: met"),
        (f"{ONE} --volume 900 --cost-fp 1 --cost-fn 2 --test rows.csv", " a day, precision is"),
        (f"{ONE} --volume 900", "Counts are for a day of 900 cases. Precision is undefined"),
        (f"{ONE} --threshold inf --test rows.csv", "precision is undefined and recall is 0.0%"),
        (f"{ONE} --by g --threshold inf", "In the worst of 3 groups, F1 is 0.000, as it is overall."),
        (f"{ONE} --by g --each --cost-fp 1 --cost-fn 4", "assumes that a missed positive costs 4 and a false alarm"),
        (f"{ONE} --by g --each --cost-fp 1 --cost-fn 4 --volume 90", "Cost a day Savings a day"),
        (f"{ONE} --by g --group a --flag 0.7 --clear 0.3", 'and review the rest, where g is "a"'),
        (f"{ONE} --counts n", "A row with a count is taken as that many rows"),
        (
            f"{ONE} --best recall --where 'precision>=0.8' --guarantee 0.9",
            "for which precision at least 80% can be proved",
        ),
        (f"{ONE} --by g --group a --where 'recall>=0.9' --every-group", "and no one --group"),
        (f"{ONE} --flag 0.7 --clear 'npv>=0.99'", "The threshold to flag was set by hand."),
        (f"{ONE} --by g --flag 0.7 --clear 0.3", "Groups at the threshold to clear"),
        (f"{ONE} {TWO} --flag 0.7 --clear 0.3", "Bands are chosen one at a time. Give one --label and --score"),
        (f"{ONE} --flag 'cost<=1' --clear 0.3", "A band takes no costs."),
        ("rows.csv --label audited --score s --partly-labelled --by g --each", "g Labelled Positives"),
    ],
)
def test_eval_says(run, line, said):
    result = run(f"eval {line} --no-validate")
    assert said in " ".join((result.out + result.err).split())


@pytest.mark.parametrize(
    ("aim", "flags"),
    [
        ("--best Sensitivity --where 'PPV>=0.9' --test rows.csv --by g", "--best sensitivity --where 'ppv>=0.9'"),
        ("--best sensitivity --where 'ppv>=0.9' --by g --each", "--best sensitivity --where 'ppv>=0.9'"),
        ("--flag 'ppv>=0.9' --clear 'sensitivity>=0.95'", "--flag 'ppv>=0.9' --clear 'sensitivity>=0.95'"),
    ],
)
def test_a_clinician_is_answered_in_the_same_words(run, aim, flags):
    remarks = run(f"report {ONE} {aim} -o r.md --save d.json").err
    report, decision = Path("r.md").read_text("utf-8"), Path("d.json").read_text("utf-8")
    assert not re.search(r"(?<!\()(recall|precision)", re.sub("(?i)average precision", "", report + remarks), re.I)
    assert flags in report and '"precision >= 0.9"' in decision


@pytest.mark.parametrize(("turned", "words"), [("", "above 2 and at or below 3"), ("-", "at or above -3 and below -2")])
def test_the_cheapest_stretch_leaves_out_the_score_beyond_it(run, turned, words):
    pl.DataFrame({"y": [0, 0, 1, 1], "s": [int(f"{turned}{n}") for n in (1, 2, 3, 4)]}).write_csv("rows.csv")
    said = run(f"eval {ONE} --cost-fp 1 --cost-fn 1 --no-validate {turned and '--lower-is-positive'}").out
    assert f"Any threshold {words} comes within 1%" in said


def test_reports_on_larger_rules_name_the_positive_class_and_the_intervals(run):
    for rule in ("--by g --each", TWO, "--flag 0.7 --clear 0.3"):
        run(f"report {ONE} {rule} --prevalence 0.1 --no-validate -o r.md")
        report = Path("r.md").read_text("utf-8")
        assert 'is "1"' in report and "confidence intervals use" in report and "prevalence of 10%" in report


@pytest.mark.parametrize("volume", ["60", "500", "none"])
def test_a_check_sets_money_side_by_side_on_one_scale(run, volume):
    run(f"eval {ONE} --volume 60 --cost-fp 1 --cost-fn 4 --where 'recall>=0.5' --no-validate --save d.json")
    rows = re.findall(
        r"(?:Cost a|Savings a|Alerts per) \w+ +(\S+) +(\S+)", run(f"check d.json rows.csv --volume {volume}").out
    )
    assert len(rows) == 2 + (volume != "none") and all(then == now for then, now in rows)


def test_a_shared_threshold_is_not_advised_by_a_metric_that_is_not_the_aim(run):
    assert "simpler" in run(f"eval {ONE} --by g --each --best precision").out
    assert "simpler" not in run(f"eval {ONE} --by g --each --cost-fp 1 --cost-fn 4").out


def test_a_checks_notes_name_options_as_flags(run):
    run(f"eval {ONE} --time t --every week --cost-fp 1 --cost-fn n --no-validate --save d.json")
    pl.read_csv("rows.csv").with_columns(s=pl.col("s") - 0.3 * (pl.int_range(600) % 21 > 13)).write_csv("rows.csv")
    said = run("check d.json rows.csv").out
    assert "--where" in said and "`" not in said


def test_a_label_with_no_threshold_names_its_remedy_as_a_flag(run):
    alerts = pl.when(pl.col("s") > 0.5).then("y")
    pl.read_csv("rows.csv").with_columns(y=alerts).write_csv("rows.csv")
    line = f"{ONE} {TWO} --partly-labelled --no-validate"
    run(f"report {line} -o r.md")
    assert all(
        "Set a --threshold" in " ".join(text.split())
        for text in (run(f"eval {line}").out, Path("r.md").read_text("utf-8"))
    )


def test_report_prints_how_the_test_rows_fared(run):
    assert "on the test rows alone" in run(f"report {ONE} --where 'recall>=0.9' --test rows.csv -o r.md").out


def test_a_check_shows_a_day_as_the_decision_did(run):
    day = re.search(r"([\d.]+) TP", run(f"eval {ONE} --volume 60 --best f1 --save d.json").out)[1]
    said = " ".join(run("check d.json rows.csv").out.split())
    assert f"TP {day} {day}" in said and "for a day of 60 cases" in said and "one-sided bounds" in said


def test_a_check_names_the_scale_of_its_counts_and_promises_no_verdict(run):
    run(f"eval {ONE} --prevalence 0.1 --best recall --where 'precision>=0.8' --save d.json")
    said = " ".join(run("check d.json rows.csv").out.split())
    assert "for the whole file, with the negatives rescaled" in said and "More rows may settle it" in said
    assert "whole file" not in run("check d.json rows.csv --prevalence none").out


def test_a_long_note_stays_under_its_table(run):
    table = run(f"eval {ONE} --flag 0.6 --clear 0.4 --prevalence 0.1").out.partition("Counts are")[2]
    note = table.partition("\n\n")[0].splitlines()
    assert len(note) > 1 and all(line.startswith("  ") for line in note[1:])
