# ruff: noqa: F811
import numpy as np
import polars as pl
from cli.test_commands import run  # noqa: F401

import cutline

LABELS, SCORES = cutline.simulate(samples=4000, balance=0.1)


def flat(text):
    return " ".join(text.split())


def test_units_are_announced_recorded_and_can_be_turned_off(run):
    rows = pl.DataFrame({"label": LABELS[:300], "score": SCORES[:300], "patient_id": range(300)})
    pl.concat([rows] * 5).write_csv("repeats.csv")
    assert '300 units of "patient_id"' in flat(run("eval repeats.csv --threshold 0.5 --save d.json").out)
    found = [run(f"eval repeats.csv --threshold 0.5 --json {more}").json()["intervals"] for more in ("", "--unit none")]
    widths = [each["recall"]["high"] - each["recall"]["low"] for each in found]
    assert widths[0] > 2 * widths[1]
    assert "units in 'patient_id' are applied" in run("check d.json repeats.csv").out
    assert "`unit`" not in (refusal := run("check d.json plain.csv").err) and "--unit as none" in refusal
    assert run("check d.json plain.csv --unit none --json").json()["applied"]["unit"] is None


def test_from_scores_to_labels_to_a_report(run, tmp_path):
    pl.DataFrame({"text": [f"case {n}" for n in range(4000)], "score": SCORES}).write_csv("all.csv")
    assert "400 of 4,000 rows" in run("to-label all.csv --budget 400 -o plan.csv").err
    plan = pl.read_csv("plan.csv")
    assert plan["label"].is_null().all() and run("eval plan.csv").status == 2
    plan.with_columns(label=LABELS[plan["row"]]).write_csv("plan.csv")
    found = run("eval plan.csv --threshold 0.5 --json").json()
    assert sum(found["point"][cell] for cell in ("tp", "fp", "fn", "tn")) == 4000
    assert run("to-label all.csv --budget 400 -o all.csv").status == 2

    run("report plan.csv --best recall --where 'alerts_per_day<=100' --volume 1000 --no-validate -o r.md")
    told = flat((tmp_path / "r.md").read_text())
    assert "weight is the number of cases" in told and "not trained" in told and "an average over days" in told
    run("report plain.csv --threshold 0.5 -o r.md")
    told = flat((tmp_path / "r.md").read_text())
    assert "rows are independent" in told and "sampled at random" in told and "average over days" not in told


def test_the_command_offered_for_blank_labels_works(run):
    has_label = pl.Series((SCORES > 0.5) | (np.arange(4000) % 10 == 0))
    pl.DataFrame({"label": LABELS, "score": SCORES}).with_columns(pl.when(has_label).then("label")).write_csv("a.csv")
    offered = run("eval a.csv --threshold 0.5 --drop-missing").err.splitlines()[-1].split("cutline ")[1]
    assert run(f"{offered} --json").json()["point"]["flag_rate"] == (SCORES >= 0.5).mean()
