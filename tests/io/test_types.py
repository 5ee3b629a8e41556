"""A valid table is read, whatever the types of its columns."""

import os
from decimal import Decimal

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest

from cutline.data.schema import Request
from cutline.errors import InputError
from cutline.io.reading import read

END = 2**63 - 1
INDIA = pa.timestamp("us", "+05:30")
ODD = {
    "offset": pa.array([0, 1, 2], INDIA),
    "unknown zone": pa.array([0, 1, 2], pa.timestamp("us", "Mars/Phobos")),
    "infinite time": pa.array([END, -END, None], pa.timestamp("us")),
    "infinite zoned time": pa.array([END, -END, 0], pa.timestamp("ms", "UTC")),
    "infinite date": pa.array([2**31 - 1, 1 - 2**31, 0], pa.date32()),
    "long duration": pa.array([END, 1, 2], pa.duration("ms")),
    "list of times": pa.array([[END], [], None], pa.list_(INDIA)),
    "struct of times": pa.array([{"t": END}, {"t": 0}, None], pa.struct([("t", INDIA)])),
    "list of structs": pa.array([[{"t": END}], [None], None], pa.list_(pa.struct([("t", INDIA)]))),
    "wide decimal": pa.array([Decimal(1)] * 3, pa.decimal256(76, 9)),
    "uuid": pa.array([bytes(range(240, 256))] * 3, pa.uuid()),
    "map": pa.array([[("a", 1)]] * 3, pa.map_(pa.string(), pa.int8())),
    "half": pa.array(np.ones(3, np.float16)),
    "null": pa.nulls(3),
}


@pytest.mark.parametrize("write", [pyarrow.parquet.write_table, pyarrow.feather.write_feather])
@pytest.mark.parametrize("kind", ODD)
def test_an_unused_column_is_no_obstacle(tmp_path, capfd, kind, write):
    write(pa.table({"label": [0, 1, 1], "score": [0.5, 0.9, 0.4], "x": ODD[kind]}), path := tmp_path / "a")
    rows = read(Request(data=path))
    assert [row["score"] for row in rows.others.details(np.arange(3)).to_dicts()] == rows.scores.tolist()
    assert capfd.readouterr().err == ""
    assert "POLARS_IGNORE_TIMEZONE_PARSE_ERROR" not in os.environ


@pytest.mark.parametrize("dtype", [pl.Decimal(38, 9), pl.Int128, pl.UInt128, pl.Float16])
def test_wide_numbers_play_every_role(tmp_path, dtype):
    frame = pl.DataFrame({"y": [0, 1, 1], "s": [1, 3, 2], "n": [2, 2, 4], "g": [0, 0, 5]}).cast(dtype)
    frame.write_parquet(path := tmp_path / "a.parquet")
    for data in (path, frame):
        rows = read(Request("y", "s", data=data, counts="n", by="g"))
        assert (rows.is_positive.tolist(), rows.scores.tolist()) == ([False, True, True], [1, 3, 2])
        assert (rows.origin.negative, rows.counts.tolist(), rows.group_names) == ("0", [2, 2, 4], (0, 5))


def test_numbers_that_would_be_rounded_or_lost_are_refused(tmp_path):
    with pytest.raises(InputError, match="past 64 bits"):
        read(Request([0, 1], pl.Series([2**70, 2**70 + 1], dtype=pl.Int128)))
    pyarrow.parquet.write_table(pa.table({"y": [0, 1, 1], "s": ODD["wide decimal"]}), path := tmp_path / "a")
    with pytest.raises(InputError, match="over 38 digits"):
        read(Request("y", "s", data=path))
