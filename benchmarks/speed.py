"""cutline beside its peers, in one run: python benchmarks/speed.py

The job is `evaluate`, AUC, average precision and best F1, input checks included. A peer is timed on AUC alone, with
its input already in the form that it likes best. Every answer is checked against scikit-learn's.
"""

import gc
import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import polars_ds
import rapidstats
import scors
import torch
from sklearn import metrics
from timing import duration, job, machine, peak_memory, print_row, race, scored_rows, start_table
from torchmetrics.functional.classification import binary_auroc

import cutline

ROWS = 10**7
PEERS = ("rapidstats", "scors", "polars-ds", "torchmetrics")
SCRIPT = """
import sys, numpy as np, pandas as pd
from sklearn import metrics
frame = pd.read_csv(sys.argv[1])
labels, scores = frame["label"], frame["score"]
precision, recall, thresholds = metrics.precision_recall_curve(labels, scores)
best = thresholds[np.nanargmax(2 * precision * recall / (precision + recall))]
print(metrics.roc_auc_score(labels, scores), metrics.average_precision_score(labels, scores), best)
"""


def scikit_learn(labels, scores, weights=None):
    precision, recall, _ = metrics.precision_recall_curve(labels, scores, sample_weight=weights)
    return (
        metrics.roc_auc_score(labels, scores, sample_weight=weights),
        metrics.average_precision_score(labels, scores, sample_weight=weights),
        np.max(2 * precision * recall / np.maximum(precision + recall, 1e-300)),
    )


def peers(labels, scores, weights):
    flags, small = labels.astype(bool), labels.astype(np.uint8)
    runners = {
        "rapidstats": lambda: rapidstats.metrics.roc_auc(flags, scores, sample_weight=weights),
        "scors": lambda: scors.roc_auc(small, scores, weights=weights),
    }
    if weights is None:
        frame = pl.DataFrame({"label": labels.astype(np.uint32), "score": scores})
        tensors = torch.from_numpy(scores), torch.from_numpy(labels)
        runners["polars-ds"] = lambda: frame.select(polars_ds.query_roc_auc("label", "score")).item()
        runners["torchmetrics"] = lambda: binary_auroc(*tensors).item()
    return runners


def against_peers(name, target, labels, scores, weights=None):
    rivals = peers(labels, scores, weights)
    own = {"cutline": lambda: job(labels, scores, weights=weights), "sort": lambda: np.sort(scores)}
    times, answers = race(own | rivals, rounds=3, seconds=0.5, cold=(cold := {}))
    np.testing.assert_allclose(answers["cutline"], scikit_learn(labels, scores, weights), atol=1e-9, rtol=0)
    wrong = [peer for peer in rivals if not abs(answers[peer] - answers["cutline"][0]) < 1e-6]
    cells = [
        duration(times[peer]) + f" (off by {abs(answers[peer] - answers['cutline'][0]):.0e})" * (peer in wrong)
        if peer in rivals
        else "no weights"
        for peer in PEERS
    ]
    leads = [f"{min(each[peer] for peer in rivals) / each['cutline']:.1f}x" for each in (times, cold)]
    sorts = times["cutline"] / times["sort"]
    print_row(name, duration(times["cutline"]), *cells, leads[0], f"{target}x", leads[1], f"{sorts:.1f}")


def side_by_side(name, target, ours, theirs, agree, rounds=5):
    times, answers = race({"ours": ours, "theirs": theirs}, rounds)
    agree(answers["ours"], answers["theirs"])
    lead = times["theirs"] / times["ours"]
    print_row(
        name,
        duration(times["ours"]),
        duration(times["theirs"]),
        f"{lead:.{1 + (lead < 1)}f}x",
        f"{target}x" if target else "",
    )


def within(tolerance):
    return lambda ours, theirs: np.testing.assert_allclose(ours, theirs, atol=tolerance, rtol=0)


def against_scikit_learn(rows, target):
    data = scored_rows(rows)
    name = f"{rows:,} rows, against scikit-learn's three calls"
    side_by_side(name, target, lambda: job(*data), lambda: scikit_learn(*data), within(1e-9), 2 if rows > 10**6 else 9)


def bootstrap():
    labels, scores = scored_rows(10**5)

    def ours():
        interval = cutline.evaluate(labels, scores).bootstrap("auc", 1000)
        return interval.low, interval.high

    def theirs():
        return rapidstats.Bootstrap(1000, seed=0).roc_auc(labels.astype(bool), scores)[::2]

    side_by_side("1,000 bootstrap AUCs of 100,000 rows, against rapidstats", 15, ours, theirs, within(5e-4), 2)


def many_labels():
    random = np.random.default_rng(0)
    labels = (random.random((20_000, 1000)) < random.uniform(0.01, 0.3, 1000)).astype(np.int8)
    scores = 1 / (1 + np.exp(1 - random.normal(size=labels.shape) - 2 * labels))

    def ours():
        return [point.f1 for point in cutline.evaluate_labels(labels, scores).best_each("f1").values()]

    def theirs():
        curves = (metrics.precision_recall_curve(*pair) for pair in zip(labels.T, scores.T, strict=True))
        return [np.max(2 * p * r / np.maximum(p + r, 1e-300)) for p, r, _ in curves]

    name = "Best F1 of 1,000 labels of 20,000 rows, against a loop over scikit-learn"
    side_by_side(name, 10, ours, theirs, within(1e-9), 3)


def auc_alone(rows):
    labels, scores = scored_rows(rows)
    theirs = partial(scors.roc_auc, labels.astype(np.uint8), scores)
    calls = {
        "auc": lambda: cutline.auc(labels, scores),
        "evaluate(...).auc": lambda: cutline.evaluate(labels, scores).auc,
    }
    for name, ours in calls.items():
        side_by_side(f"`{name}` on {rows:,} rows, against scors", None, ours, theirs, within(1e-6))


def command(rows, target):
    def output(*words):
        return subprocess.run([sys.executable, *words], capture_output=True, text=True, check=True).stdout

    def agree(_, theirs):
        result = json.loads(output("-m", "cutline", "eval", path, "--json"))
        found = result["auc"], result["average_precision"], result["point"]["threshold"]
        within(1e-9)(found, list(map(float, theirs.split())))

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scores.csv")
        pl.DataFrame(dict(zip(("label", "score"), scored_rows(rows), strict=True))).write_csv(path)
        name = f"`cutline eval` on a CSV of {rows:,} rows, against a pandas and scikit-learn script"
        runners = lambda: output("-m", "cutline", "eval", path), lambda: output("-c", SCRIPT, path)
        side_by_side(name, target, *runners, agree, 3 if rows > 10**6 else 7)


def main():
    gc.freeze()  # or a sweep over all that the peers imported would fall into some runner's turn
    print(machine())
    labels, scores = scored_rows(ROWS)
    start_table(f"{ROWS:,} rows", "cutline", *PEERS, "Lead", "Target", "Cold", "Sorts")
    against_peers("balanced", 8, labels, scores)
    against_peers("0.4% positive", 10, *scored_rows(ROWS, 0.004))
    against_peers("float32", 10, labels, scores.astype(np.float32))
    against_peers("weighted", 3, labels, scores, np.random.default_rng(1).uniform(0.1, 2, ROWS))
    against_peers("1,000 distinct scores", 2.5, labels, scores.round(3))

    start_table("Work", "cutline", "Other", "Lead", "Target")
    for rows, target in ((10**3, 25), (10**5, 25), (ROWS, 40)):
        against_scikit_learn(rows, target)
    bootstrap()
    command(ROWS, 12.6)
    command(2000, 3.3)
    many_labels()
    for rows in (100, 1000):
        auc_alone(rows)

    start_table("Cost", "Measured", "Target")
    small, large = cutline.evaluate(*scored_rows(1000)), cutline.evaluate(labels, scores)
    times, _ = race({"small": lambda: small.at(0.5).f1, "large": lambda: large.at(0.5).f1})
    ratio = f"{duration(times['large'])}, {times['large'] / times['small']:.1f}x"
    print_row(f"`at()` on {ROWS:,} rows, and over its time on 1,000", ratio, "at most 2x")
    keys = np.random.default_rng(1).integers(0, 10**6, ROWS)
    groups = keys // 10

    def with_intervals(**options):
        ev = cutline.evaluate(labels, scores, **options)
        return ev.interval("auc"), ev.best("f1").interval("recall")

    def cost(name, target, **pair):
        plain, more = race(pair, rounds=3)[0].values()
        print_row(name, f"{duration(more)}, {more / plain:.1f}x", f"at most {target}x")

    cost(
        "100,000 groups at one threshold, and over `evaluate` with none",
        5,
        plain=lambda: cutline.evaluate(labels, scores),
        more=lambda: cutline.evaluate(labels, scores, by=groups).at(0.5).by_group().metric("recall"),
    )
    cost(
        "1,000,000 units with intervals, and over none",
        3,
        plain=with_intervals,
        more=partial(with_intervals, unit=keys),
    )
    for data in ((labels, scores), (labels.astype(bool), scores.astype(np.float32))):
        peak, size = peak_memory(lambda data=data: job(*data)), sum(column.nbytes for column in data)
        name = f"Peak memory beyond {data[0].dtype} labels and {data[1].dtype} scores, and over their size"
        print_row(name, f"{peak / 1e6:.0f} MB, {peak / size:.1f}x", "at most 2x")


if __name__ == "__main__":
    main()
