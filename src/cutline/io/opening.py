"""Open whatever was given as `data`. Polars and each engine are imported only once they are needed."""

import io
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from cutline.data.columns.vectors import is_a, is_pandas
from cutline.errors import InputError
from cutline.io.engines.addresses import is_address, without_password
from cutline.io.table import Table
from cutline.io.tables.frames import Arrays, from_records
from cutline.threads import refuse_fork


def is_database(data: Any) -> bool:
    return is_address(data) and _scheme(data) in ("sqlite", "postgresql", "postgres")


def _scheme(address: str) -> str:
    return address.partition("://")[0].partition("+")[0].lower()  # SQLAlchemy's addresses name a driver too


def open_table(
    data: Any, sheet: str | int | None, markers: tuple[str, ...], query: str | None = None, *, in_batches: bool = False
) -> Table:
    if isinstance(data, Table):
        return data
    items = data if isinstance(data, list | tuple) and data else [data]
    if query is not None and not (len(items) == 1 and is_database(items[0])):
        message = "`query` is for a database. Give `data` as postgresql://host/db or sqlite:///file, or leave it out."
        raise InputError("conflicting_options", message)
    address = next(filter(is_address, items), None)
    if not address and (isinstance(data, bytes | io.IOBase) or all(isinstance(i, str | os.PathLike) for i in items)):
        from cutline.io.files import open_files

        refuse_fork()
        return open_files(data, sheet, markers)
    if sheet is not None:
        raise InputError("conflicting_options", "`sheet` is for workbooks, and `data` is none. Leave `sheet` out.")
    table = _open_address(address, len(items), query, markers) if address else _open_frame(data, in_batches)
    table.markers = markers
    return table


def _open_address(address: str, count: int, query: str | None, markers: tuple[str, ...]) -> Table:
    from cutline.io.engines.cloud import STORES, open_objects
    from cutline.io.engines.databases import PostgreSQL, SQLite

    refuse_fork()
    if count > 1:
        raise InputError("bad_option", f"{without_password(address)} cannot be read with other data. Give it alone.")
    if is_database(address):
        return SQLite(address, query) if _scheme(address) == "sqlite" else PostgreSQL(address, query)
    if _scheme(address) in STORES:
        return open_objects(address, markers)
    raise InputError(
        "unreadable_file",
        f"{without_password(address)} is not a local file, a cloud store, SQLite or PostgreSQL. Download it first or, "
        "in Python, give a frame or a cursor that reads it.",
    )


def _open_frame(data: Any, in_batches: bool) -> Table:
    is_record_array = isinstance(data, np.ndarray) and data.dtype.names
    if isinstance(data, Mapping) or is_a(data, "pandas", "DataFrame") or is_record_array:
        return Arrays(data)
    if isinstance(data, list | tuple) and all(isinstance(record, Mapping) for record in data):
        return from_records(data)
    import polars as pl

    from cutline.io.tables.queries import LazyTable, PolarsTable

    if isinstance(data, pl.DataFrame):
        return PolarsTable(data)
    from cutline.io.engines.cursors import Replayed
    from cutline.io.engines.frames import DuckDB, Lazy, Spark, open_ibis
    from cutline.io.tables.arrow import from_arrow

    refuse_fork()
    if isinstance(data, pl.LazyFrame):
        return Lazy(data) if in_batches else LazyTable(data)
    if is_a(data, "pyarrow", "Table") or is_a(data, "pyarrow", "RecordBatch"):
        return PolarsTable(from_arrow(data), data)
    if is_a(data, "duckdb", "DuckDBPyRelation"):
        return DuckDB(data)
    if is_a(data, "pyspark.sql", "DataFrame") or is_a(data, "pyspark.sql.connect.dataframe", "DataFrame"):
        return Spark(data)
    if is_a(data, "ibis", "Table"):
        return open_ibis(data)
    if hasattr(type(data), "fetchmany") or is_a(data, "pyarrow", "RecordBatchReader"):
        return Replayed(data)
    import narwhals as nw

    frame = nw.from_native(data, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        return PolarsTable(frame.collect("polars").to_native(), data)
    if isinstance(frame, nw.DataFrame):
        return PolarsTable(frame.to_polars(), data)
    if hasattr(data, "__arrow_c_stream__") and not is_pandas(data):
        return PolarsTable(pl.DataFrame(data), data)
    raise InputError(
        "not_a_table",
        f"`data` is a {type(data).__name__}, not a table. Give a data frame, a mapping of columns or a path, "
        "or leave `data` out and give the labels and scores as arrays.",
    )
