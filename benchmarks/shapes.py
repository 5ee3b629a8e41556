"""Odd shapes of data, and every feature, at two sizes: python benchmarks/shapes.py

Ten times the rows should cost about ten times the time and memory at most.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from timing import duration, job, machine, peak_memory, print_row, race, scored_rows, start_table

import cutline
from cutline.results.model import Model

SIZES = (10**6, 10**7)


def shapes(rows, _folder):
    labels, scores = scored_rows(rows)
    order = scores.argsort()
    words = np.where(labels, "fraud", "ok")
    variants = {
        "plain": (labels, scores, {}),
        "sorted": (labels[order], scores[order], {}),
        "reversed": (labels[order[::-1]], scores[order[::-1]], {}),
        "99% positive": (*scored_rows(rows, 0.99), {}),
        "90% on one score": (labels, np.where(np.arange(rows) % 10, 0.5, scores), {}),
        "chance scores": (labels, np.roll(scores, 1), {}),
        "int64 scores": (labels, (scores * 2**60).astype(np.int64), {}),
        "uint8 scores": (labels, (scores * 255).astype(np.uint8), {}),
        "lower is positive": (labels, -scores, {"lower_is_positive": True}),
        "strided arrays": (*np.column_stack([labels, scores, scores]).T[:2], {}),
        "text labels, NumPy": (words, scores, {"positive": "fraud"}),
        "text labels, Polars": (pl.Series(words), scores, {"positive": "fraud"}),
        "counts": (labels, scores, {"counts": np.arange(rows) % 5 + 1}),
        "prevalence": (labels, scores, {"prevalence": 0.005}),
    }
    return {name: lambda v=variant: job(*v[:2], **v[2]) for name, variant in variants.items()}


def features(rows, folder):
    """Each feature's cost after `evaluate`, except where it says otherwise."""
    labels, scores = scored_rows(rows)
    random = np.random.default_rng(1)
    groups, amounts = random.integers(0, 1000, rows), random.lognormal(3, 1, rows)
    sorted_once = cutline.evaluate(labels, scores)
    other = cutline.evaluate(labels, scores + random.normal(0, 0.1, rows))
    decision = sorted_once.best("recall", where="precision >= 0.9").decision()

    def ev():  # with nothing remembered from the round before
        return cutline.Evaluation(Model(sorted_once._model.store, sorted_once._model.population))

    def grouped():
        return cutline.evaluate(labels, scores, by=groups)

    return {
        "`evaluate` itself": lambda: cutline.evaluate(labels, scores),
        "constraints": lambda: ev().best("recall", where=["precision >= 0.9", "fpr <= 0.1"]),
        "guarantee": lambda: ev().best("recall", where="precision >= 0.9", guarantee=0.95),
        "constant costs": lambda: ev().best(cutline.Cost(fp=1, fn=9)).cost,
        "costs from a column": lambda: ev().best(cutline.Cost(fp=5, fn=amounts, tp=5)).cost,
        "a function of the counts": lambda: ev().best(lambda tp, fp, fn, tn: tp - 2 * fp),
        "1,000 groups, with `evaluate`": lambda: grouped().best("f1").by_group().to_dict(),
        "the same with no groups": lambda: cutline.evaluate(labels, scores).best("f1").to_dict(),
        "a constraint in each of 1,000 groups": lambda: grouped().best("f1", where="recall >= 0.9", every_group=True),
        "AUC and AP with intervals": lambda: ev().to_dict(),
        "`validate`": lambda: ev().best("f1").validate(),
        "`compare`, paired": lambda: cutline.compare(ev(), other, paired=True),
        "`calibration`": lambda: ev().calibration(),
        "`table`": lambda: ev().table(),
        "`save`": lambda: ev().best("f1").save(folder / "decision.json"),
        "`report`": lambda: ev().best("f1").report(folder / "report.html"),
        "`check`, with `evaluate`": lambda: cutline.check(decision, label=labels, score=scores),
    }


def main():
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        for kind in (shapes, features):
            sizes = [kind(rows, Path(folder)) for rows in SIZES]
            start_table(kind.__name__.title(), *(f"{rows:,} rows" for rows in SIZES), "Growth", "Peak memory", "Growth")
            for name in sizes[0]:
                if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
                    continue
                small, large = race({index: size[name] for index, size in enumerate(sizes)}, rounds=3)[0].values()
                peaks = [peak_memory(size[name]) for size in sizes]
                memory = f"{peaks[1] / 1e6:,.0f} MB", f"{peaks[1] / peaks[0]:.1f}x"
                print_row(name, duration(small), duration(large), f"{large / small:.1f}x", *memory)


if __name__ == "__main__":
    main()
