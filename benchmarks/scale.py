"""Time `cutline eval` on a large Parquet file, in memory and out of core, with the peak memory of all its processes."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
from timing import duration, machine, print_row, start_table

GROUP_ROWS = 1 << 20


def write(path: Path, rows: int) -> None:
    """Distinct float64 scores, about a fifth of them positive."""
    random = np.random.default_rng(0)
    schema = pa.schema({"label": pa.int8(), "score": pa.float64()})
    with pq.ParquetWriter(path, schema, use_dictionary=["label"]) as writer:
        for start in range(0, rows, GROUP_ROWS):
            scores = random.random(min(GROUP_ROWS, rows - start))
            labels = random.random(len(scores)) < np.square(np.square(scores))
            writer.write_table(pa.table([labels.view(np.int8), scores], schema=schema))


def measure(path: Path, options: list[str]) -> tuple[dict, float, int]:
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "cutline", "eval", path, "--json", *options], stdout=subprocess.PIPE)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(0.02)
    return json.load(process.stdout), time.perf_counter() - start, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=float, default=1e8)
    parser.add_argument("--limits", nargs="+", default=["none", "2GB"], help="memory limits; none is in memory")
    parser.add_argument("--file", type=Path, help="keep the data here, or use it if it exists")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = arguments.file or Path(folder, "scores.parquet")
        if not path.exists():
            write(path, int(arguments.rows))
        print(machine())
        start_table("Rows", "Limit", "Time", "Per row", "Peak memory", "AUC", "TP at best F1")
        for limit in arguments.limits:
            result, seconds, peak = measure(path, [] if limit == "none" else ["--memory-limit", limit])
            costs = duration(seconds), f"{seconds / result['rows'] * 1e9:.0f} ns", f"{peak / 1e9:.2f} GB"
            print_row(f"{result['rows']:,}", limit, *costs, f"{result['auc']:.14f}", f"{result['point']['tp']:,}")


if __name__ == "__main__":
    main()
