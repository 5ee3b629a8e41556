"""What units cost: a million of them in ten million rows, beside the same rows taken as independent."""

import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from timing import print_row, start_table

import cutline

ROWS, UNITS = 10**7, 10**6


def seconds(*columns, **options):
    """To evaluate, find the best F1, and give the intervals of AUC and of recall: the least of three tries."""
    times = []
    for _ in range(3):
        start = time.perf_counter(), time.process_time()
        ev = cutline.evaluate(*columns, **options)
        ev.interval("auc"), ev.best("f1").interval("recall")
        times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    return np.min(times, axis=0)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    units, labels = random.integers(0, UNITS, ROWS), random.random(ROWS) < 0.1
    scores = random.normal(size=UNITS)[units] + random.normal(size=ROWS) + 2 * labels
    frame = pl.DataFrame({"label": labels, "score": scores, "user_id": units})
    start_table("Seconds (of processor time)", "Independent", "In units", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        frame.write_parquet(parquet := Path(folder, "rows.parquet"))
        frame.with_columns(user_id=pl.format("user-{}", "user_id")).write_csv(text := Path(folder, "rows.csv"))
        pairs = {"Arrays": (seconds(labels, scores), seconds(labels, scores, unit=units))}
        for name, path in (("Parquet", parquet), ("CSV, with names", text)):
            pairs[name] = [seconds("label", "score", data=path, unit=unit) for unit in (False, "user_id")]
    for name, (plain, in_units) in pairs.items():
        print_row(name, *("{:.2f} ({:.2f})".format(*each) for each in (plain, in_units, in_units / plain)))
