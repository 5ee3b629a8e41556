"""Time cutline's reader, checks included, beside a bare Polars read of the same two columns."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from timing import duration, machine, print_row, race, start_table

from cutline.data.schema import Request
from cutline.io.reading import read

COLUMNS = ["label", "score"]


def compare(name: str, path: Path, **dialect: object) -> None:
    scan = pl.scan_parquet if path.suffix == ".parquet" else partial(pl.scan_csv, **dialect)
    times, _ = race(
        {"ours": lambda: read(Request(*COLUMNS, data=path)), "bare": lambda: scan(path).select(COLUMNS).collect()}
    )
    print_row(name, duration(times["ours"]), duration(times["bare"]), f"{times['ours'] / times['bare']:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10**7)
    rows = parser.parse_args().rows
    random = np.random.default_rng(0)
    frame = pl.DataFrame({"label": random.integers(0, 2, rows), "score": random.random(rows)})
    words = frame.with_columns(label=pl.when(pl.col("label") == 1).then(pl.lit("yes")).otherwise(pl.lit("no")))
    wide = frame.head(rows // 100).with_columns(pl.col("score").round(6).alias(f"x{n}") for n in range(198))
    european = {"separator": ";", "decimal_comma": True}
    print(machine())
    start_table("File", "cutline", "Polars", "Ratio")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name, table, dialect in [
            (f"CSV, {rows:,} rows", frame, {}),
            ("The same, with text labels", words, {}),
            ("The same, with semicolons and decimal commas", frame, european),
            (f"CSV, {wide.height:,} rows of 200 columns", wide, {}),
        ]:
            table.write_csv(folder / "all.csv", **dialect)
            compare(name, folder / "all.csv", **dialect)
        frame.write_parquet(folder / "all.parquet")
        compare(f"Parquet, {rows:,} rows", folder / "all.parquet")
        for number, part in enumerate(frame.head(10**6).iter_slices(1000)):
            part.write_csv(folder / f"part{number}.csv")
            part.write_parquet(folder / f"part{number}.parquet")
        compare(f"{number + 1:,} CSV files of 1,000 rows", folder / "part*.csv")
        compare(f"{number + 1:,} Parquet files of 1,000 rows", folder / "part*.parquet")


if __name__ == "__main__":
    main()
