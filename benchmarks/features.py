"""Every feature, through Python, the command and the report: python benchmarks/features.py [WORD ...]

Each time is for the whole job, from the arrays or from a Parquet file. Words pick the rows to run.
"""

import shlex
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial

import numpy as np
import polars as pl
from timing import duration, machine, print_row, race, start_table

import cutline

SIZES = (10**3, 10**5, 10**7)
PRECISE = {"where": "precision >= 0.6"}
COMMANDS = {
    "eval": "eval",
    "eval, guarantee": "eval --best recall --where precision>=0.6 --guarantee 0.95",
    "eval, cost column": "eval --cost-fp 5 --cost-fn amount",
    "eval, units": "eval --unit who",
    "eval, band": "eval --flag precision>=0.9 --clear npv>=0.95",
    "eval, 20 groups each": "eval --by group --each",
    "eval, weeks": "eval --time when --every week",
    "check, weeks": "check decision.json --time when --every week",
    "report": "report -o report.html",
    "report, band": "report --flag precision>=0.9 --clear npv>=0.95 -o report.html",
    "report, 20 groups each": "report --by group --each -o report.html",
}


def columns(rows):
    """Skewed scores with a lump of ties, unlike those of the other benchmarks."""
    random = np.random.default_rng(rows)
    label = random.random(rows) < 0.2
    score = np.maximum(random.beta(np.where(label, 4, 1), np.where(label, 2, 5)), 0.02)
    return {
        "label": label,
        "score": score,
        "old": score + random.normal(0, 0.1, rows),
        "amount": random.lognormal(3, 1, rows),
        "group": random.integers(0, 20, rows),
        "who": random.integers(0, rows // 10, rows),
        "when": np.datetime64("2025-01-06", "ms") + random.integers(0, 56 * 86_400_000, rows),
    }


def in_python(data):
    ev = partial(cutline.evaluate, data["label"], data["score"])
    decision = ev().best("recall", **PRECISE).decision()
    partly = np.where(np.random.default_rng(0).random(len(data["old"])) < 0.2 + data["score"], data["label"], np.nan)
    return {
        "`evaluate`": ev,
        "constraints": lambda: ev().best("recall", **PRECISE),
        "guarantee": lambda: ev().best("recall", **PRECISE, guarantee=0.95),
        "cost column": lambda: ev().best(cutline.Cost(fp=5, fn=data["amount"])).cost,
        "AUC and AP with intervals": lambda: ev().to_dict(),
        "`validate`": lambda: ev().best().validate(),
        "`compare`": lambda: cutline.compare(ev(), cutline.evaluate(data["label"], data["old"]), paired=True),
        "`calibration`": lambda: ev().calibration(),
        "`save`": lambda: ev().best().save("decision.json"),
        "`check`": lambda: cutline.check(decision, label=data["label"], score=data["score"]),
        "units, with an interval": lambda: ev(unit=data["who"]).best().interval("recall"),
        "partly labelled": lambda: cutline.evaluate(partly, data["score"], partly_labelled=True).best(),
        "`rows_to_label`": lambda: cutline.rows_to_label(data["score"], budget=200),
        "`every_group`, 20 groups": lambda: ev(by=data["group"]).best(where="recall >= 0.8", every_group=True),
        "`best_each`, 20 groups": lambda: ev(by=data["group"]).best_each(),
        "`band`": lambda: ev().band(flag="precision >= 0.9", clear="npv >= 0.95").to_dict(),
        "`over_time`, 8 weeks": lambda: ev().at(0.5).over_time(data["when"], "week").to_dict(),
    }


def by_command(data):
    pl.DataFrame(data).write_parquet(path := f"{len(data['old'])}.parquet")
    cutline.evaluate("label", "score", data=path).best("recall", **PRECISE).save("decision.json")

    def run(line):
        words = [sys.executable, "-m", "cutline", *shlex.split(line), path, "--label", "label", "--score", "score"]
        done = subprocess.run(words, capture_output=True, text=True, check=False)
        assert done.returncode in (0, 1), done.stderr

    return {name: partial(run, line) for name, line in COMMANDS.items()}


def by_parts(parts):
    """The rows are held at a million, except that each label has 1,000 of its own."""
    data = columns(10**6)
    ev, keys = partial(cutline.evaluate, data["label"], data["score"]), data["who"] % parts
    hours = np.datetime64("2025-01-06T00") + keys
    matrices = [np.resize(data[name], (1000, parts)) for name in ("label", "score")]
    return {
        "units": lambda: ev(unit=keys).best().interval("recall"),
        "groups at one threshold": lambda: ev(by=keys).best().by_group().to_dict(),
        "groups, saved with a threshold each": lambda: ev(by=keys).best_each().save("decision.json"),
        "labels": lambda: cutline.evaluate_labels(*matrices).best_each(),
        "windows": lambda: ev().at(0.5).over_time(hours, "1h").to_dict(),
    }


def table(title, sizes, runners, rounds):
    start_table(title, *(f"{size:,}" for size in sizes))
    for name in runners[0]:
        if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
            times = race({index: own[name] for index, own in enumerate(runners)}, rounds, 0.05)[0]
            print_row(name, *map(duration, times.values()))


def main():
    print(machine())
    data = [columns(rows) for rows in SIZES]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        table("Python, by rows", SIZES, list(map(in_python, data)), 3)
        table("The command, by rows", SIZES, list(map(by_command, data)), 1)
        table("Python, by parts", parts := (20, 200, 2000), list(map(by_parts, parts)), 1)


if __name__ == "__main__":
    main()
