# ruff: noqa: F811
"""What the command says where options meet."""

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
    others = {"g": np.array(["a", "b", "c"])[index % 3], "t": np.datetime64("2025-03-03") + index % 21}
    pl.DataFrame({"y": y, "s": s, "z": z, "s2": s2, "audited": audited} | others).write_csv("rows.csv")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("rows.csv --label audited --score s --partly-labelled --prevalence 0.05 --time t --every week", "Every week"),
        (f"rows.csv --label audited --score s --partly-labelled {TWO}", "600 rows, 2 labels Score columns: 's', 's2'."),
        (f"{ONE} --prevalence 0.01 --best recall --where 'fp<=0'", "hold no negatives"),
        (f"{ONE} --by g --threshold 0 --where 'npv>=0.9'", "negative predictive value is undefined in all 3."),
        (f"{ONE} --by g --threshold 2 --where 'precision>=0.9' --every-group", "It is undefined in the weakest group"),
        (f"{ONE} --best recall --where 'fp<=5' --test rows.csv", "false positives are 5"),
        (f"{ONE} --by g --each --threshold 0.5", "--threshold is for one threshold, but each group"),
        (f"{ONE} --by g --each --details", "--details is for one threshold. Leave it out."),
        (f"{ONE} --by g --group a --each", "and no one --group"),
        (f"{ONE} --by g --each --where 'precision>=0.999' --guarantee 0.9", "together are to hold with 90%"),
        (f"{ONE} {TWO} --prevalence 0.1 --fallback shared", "Labels share no threshold"),
        (f"{ONE} --where 'precision>=1 and recall>=1'", "Infeasible: No threshold meets"),
    ],
)
def test_eval_says(run, line, said):
    result = run(f"eval {line} --no-validate")
    assert said in " ".join((result.out + result.err).split())


def test_a_check_names_the_scale_of_its_counts_and_promises_no_verdict(run):
    run(f"eval {ONE} --prevalence 0.1 --best recall --where 'precision>=0.8' --save d.json")
    said = " ".join(run("check d.json rows.csv").out.split())
    assert "for the whole file, with the negatives rescaled" in said and "More rows may settle it" in said
    assert "whole file" not in run("check d.json rows.csv --prevalence none").out


def test_a_long_note_stays_under_its_table(run):
    table = run(f"eval {ONE} --flag 0.6 --clear 0.4 --prevalence 0.1").out.partition("Counts are")[2]
    note = table.partition("\n\n")[0].splitlines()
    assert len(note) > 1 and all(line.startswith("  ") for line in note[1:])
