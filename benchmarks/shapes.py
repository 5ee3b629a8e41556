"""Odd shapes of data, at two sizes: python benchmarks/shapes.py

Ten times the rows should cost about ten times the time and memory at most.
"""

import numpy as np
import polars as pl
from timing import duration, job, machine, peak_memory, print_row, race, scored_rows, start_table

SIZES = (10**6, 10**7)


def shapes(rows):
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


def main():
    print(machine())
    sizes = [shapes(rows) for rows in SIZES]
    start_table("Shape", *(f"{rows:,} rows" for rows in SIZES), "Growth", "Peak memory")
    for name in sizes[0]:
        small, large = race({index: size[name] for index, size in enumerate(sizes)}, rounds=3)[0].values()
        memory = f"{peak_memory(sizes[1][name]) / 1e6:,.0f} MB"
        print_row(name, duration(small), duration(large), f"{large / small:.1f}x", memory)


if __name__ == "__main__":
    main()
