import io
import json
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import pytest

import cutline
from cutline.cli import main


class Run(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    labels, scores = cutline.simulate()
    noise = np.random.default_rng(1).normal(0, 0.1, 500)
    pl.DataFrame({"label": labels, "score": scores}).write_csv("plain.csv")
    columns = {"kind": np.where(labels, "fraud", "ok"), "new": scores, "old": scores + noise, "amount": range(500)}
    pl.DataFrame(columns).with_columns(zone=pl.Series(["[red]n\x1b[2J", "s"] * 250)).write_csv("wide.csv")

    def call(line):
        monkeypatch.setattr(sys, "argv", ["cutline", *shlex.split(line)])
        with pytest.raises(SystemExit) as caught:
            main()
        return Run(caught.value.code, *capfd.readouterr())

    return call


WIDE = "wide.csv --label kind --positive fraud"


def test_eval_sets_the_usual_thresholds_side_by_side(run):
    status, out, err = run("eval plain.csv")
    point = cutline.evaluate(*cutline.simulate()).best("f1")
    assert (status, err) == (0, "")
    for words in (f"score >= {point.threshold_text}", f"{point.tp} TP", 'Positive class: "1"', "Expected on new data"):
        assert words in out
    assert "Best F1  Best Youden  At 0.5  Flag nothing" in out


def test_json_is_strict_and_holds_every_metric(run):
    result = run("eval plain.csv --threshold inf --json --details").json()
    assert (result["point"]["threshold"], result["point"]["precision"], result["point"]["tp"]) == ("inf", None, 0)
    assert (result["rows"], result["positive"], result["validation"]) == (500, "1", None)
    assert result["intervals"].keys() >= {"auc", "average_precision", "mcc", "recall"}
    assert result["intervals"]["recall"]["method"] == "wilson" and result["calibration"]["slope"] > 1


def test_every_kind_of_choice_at_once(run):
    line = f"eval {WIDE} --score new --score old --by zone --prevalence 5% --volume 1000 --test wide.csv --details"
    line += " --cost-fp 5 --cost-fn amount --cost-tp 5 --where 'recall>=0.6' --guarantee 0.9 --every-group"
    ev = cutline.evaluate("kind", "new", data="wide.csv", positive="fraud", by="zone", prevalence=0.05, volume=1000)
    point = ev.best(cutline.Cost(fp=5, fn="amount", tp=5), where="recall>=0.6", guarantee=0.9, every_group=True)
    result = run(f"{line} --json").json()
    assert result["point"]["cost"] == result["test"]["point"]["cost"] == point.cost
    assert [model["score"] for model in result["models"]] == ["new", "old"]
    status, out, err = run(line)
    assert status == 0 and "[red]n\\x1b[2J" in out and "\x1b" not in out
    assert "very rows that the threshold was chosen on" in err


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("eval absent.csv", 2, "absent.csv"),
        ("eval plain.csv --best precison", 2, "Did you mean 'precision'"),
        ("eval plain.csv --threshold 0,5", 2, "--threshold must be a number"),
        ("eval plain.csv --threshold 0.5 --best f1", 2, "only one of them"),
        ("eval plain.csv --cost-fp 1", 2, "both --cost-fp and --cost-fn"),
        ("eval plain.csv --prevalence 5", 2, "--prevalence must lie between 0 and 1"),
        ("eval plain.csv --cost-fp 1.000 --cost-fn 1", 2, "--cost-fp is 1.000"),
        ("eval plain.csv --volume 50.000", 2, "thousands"),
        ("eval plain.csv --prevalence ''", 2, "--prevalence is empty"),
        ("eval plain.csv --by a --by b", 2, "Give it once"),
        ("eval plain.csv --save -", 2, "name of a file"),
        ("eval plain.csv --save plain.csv", 2, "never writes over"),
        ("eval 'pla*.csv' --save plain.csv", 2, "never writes over"),
        ("eval plain.csv --save no/d.json", 2, "does not exist"),
        ("eval plain.csv --where 'precision>=0.99' --where 'recall>=0.99'", 1, "can be reached"),
        ("table plain.csv -o plain.csv", 2, "never writes over"),
        ("table plain.csv -o t.xlsx", 2, ".parquet"),
        ("report plain.csv -o r.pdf", 2, "print the HTML"),
        ("report plain.csv -o r.md --save r.md", 2, "same file"),
        ("compare plain.csv", 2, "two columns"),
        ("check plain.csv plain.csv", 2, "not valid JSON"),
        ("simulate --samples 1e12", 2, "--samples must be"),
    ],
)
def test_a_failure_is_one_line_and_loses_nothing(run, line, status, words):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(line)
    assert (result.status, result.out, result.err.count("\n")) == (status, "", 1)
    assert words in result.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_an_offered_command_gives_a_result_only_once_its_blanks_are_filled(run):
    result = run("eval wide.csv --json")
    for answers in (["kind", "new"], ["fraud"]):
        offered = result.err.splitlines()[-1].strip().removeprefix("cutline")
        assert run(offered).status == 2
        result = run(offered.replace("...", "{}").format(*answers))
    assert result.json()["rows"] == 500


def test_check_gives_the_status_that_ci_needs(run):
    assert run("eval plain.csv --best recall --where 'precision>=0.9' --save d.json").status == 0
    same = run("check d.json plain.csv")
    assert same.status == 0 and "inconclusive" in same.out and "fingerprint and the counts both match" in same.out
    assert run("check d.json plain.csv --strict").status == 1
    run("simulate -o worse.parquet --quality 0.2 --seed 1")
    worse = run("check d.json worse.parquet --json --prevalence none")
    assert (worse.status, worse.json()["status"]) == (1, "broken")


@pytest.mark.parametrize("name", ["t.csv", "t.parquet", "-"])
def test_table_equals_the_python_table(run, name):
    out = run(f"table plain.csv -o {name}").out
    written = pl.read_parquet(name) if "parquet" in name else pl.read_csv(io.StringIO(out) if name == "-" else name)
    assert written.equals(cutline.evaluate(*cutline.simulate()).table().fill_nan(None))


def test_compare_tests_auc_and_counts_swaps(run):
    line = f"compare {WIDE} --score old --score new --threshold 0.5 --match recall"
    result = run(f"{line} --json").json()
    old, new = result["matched"]["points"]
    swaps = result["matched"]["swaps"]
    assert result["paired"] and result["auc_difference"] < 0 and result["p_value"] < 0.001
    assert (
        old["tp"] == new["tp"]
        and old["fp"] - new["fp"] == swaps["negatives_only_first"] - swaps["negatives_only_second"]
    )
    assert '"new" ranks cases better' in run(line).out
    assert run(f"compare {WIDE} --score old --score new --turn new --json").json()["models"][1]["auc"] < 0.1


def test_the_second_file_is_the_one_that_is_measured(run):
    run("simulate -o other.csv --quality 0.3 --samples 300 --seed 1")
    first, other = cutline.evaluate(data="plain.csv"), cutline.evaluate(data="other.csv")
    compared = run("compare plain.csv other.csv --json").json()
    assert (compared["auc"], compared["p_value"]) == ([first.auc, other.auc], cutline.compare(first, other).p_value)
    assert "DeLong, unpaired" in run("compare plain.csv other.csv").out
    there = first.best().on(other)
    assert run("eval plain.csv --test other.csv --json").json()["test"]["point"]["sample"] == there.sample.to_dict()
    run("report plain.csv --test other.csv -o r.md")
    assert f"{there.fn} FN" in Path("r.md").read_text("utf-8") and other.fingerprint in Path("r.md").read_text("utf-8")


def test_a_closed_pipe_and_a_full_disk_end_quietly():
    words = [sys.executable, "-m", "cutline", "simulate", "--samples", "200000"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"label,score\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
    if Path("/dev/full").exists():
        with open("/dev/full", "w") as full:
            result = subprocess.run(words, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
        assert (result.returncode, result.stderr) == (2, "Error: No space left on device.\n")


def test_test_data_gets_the_chosen_f_score_and_the_chosen_precision(run):
    frame = pl.DataFrame({"label": [0, 0, 1, 1], "score": np.float32([0.1, 0.4, 0.6, 0.9])})
    frame.write_parquet("narrow.parquet")
    frame.write_csv("narrow.csv")
    options = "narrow.parquet --best f2 --test narrow.csv"
    tested = run(f"eval {options} --json").json()["test"]["point"]
    assert (tested["tp"], tested["f2"], tested["threshold_text"]) == (2, 1, "0.6")
    assert {run(line).status for line in (f"eval {options}", f"report {options} -o report.md")} == {0}


def test_a_score_turned_the_wrong_way_blames_the_turn(run):
    assert "leave out --turn" in " ".join(
        run("compare wide.csv --label kind --positive fraud --score new --score old --turn old").err.split()
    )


def test_a_markdown_report_keeps_every_model(run):
    run("report wide.csv --label kind --positive fraud --score new --score old -o both.md")
    text = Path("both.md").read_text("utf-8")
    assert "| new | old |" in text and "--score new --score old" in text


def test_compare_takes_three_scores_and_writes_their_table(run):
    line = f"compare {WIDE} --score old --score new --score amount --best f1"
    told = run(f"{line} --json -o table.csv").json()
    models = [cutline.evaluate("kind", name, data="wide.csv", positive="fraud") for name in ("old", "new", "amount")]
    assert told["pairs"][2]["adjusted_p_value"] == cutline.compare(*models).pairs[2].adjusted_p_value
    assert pl.read_csv("table.csv")["ppv"].to_list() == [ev.best("f1").ppv for ev in models]
    assert "old minus new" in run(f"{line} -o table.md").out and "old minus new" in Path("table.md").read_text("utf-8")
    assert run(f"{line} -o wide.csv").status == run(f"{line} --match recall").status == 2


def test_help_leads_with_the_few_options_that_most_people_need(run):
    first = run("eval --help").out.partition("Most used:\n")[2].partition("\n\n")[0]
    named = " ".join(line.split()[0] for line in first.splitlines() if line[2] != " ")
    assert named == "--label --score --positive --threshold --best --where --guarantee --save --json"
