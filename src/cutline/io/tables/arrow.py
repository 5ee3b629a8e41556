"""Arrow's tables and streams as Polars frames."""

import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from cutline.errors import InputError
from cutline.io.table import column_names
from cutline.io.tables.cells import any_time_zone

UNKNOWN_TO_POLARS = re.compile(r"(^|: |<)(\w+_interval|\w+_union<|run_end_encoded<|decimal256\()")


def import_pyarrow(subject: str) -> Any:
    try:
        import pyarrow
    except ImportError:
        message = f"{subject} needs the sql extra: pip install 'cutline[sql]'."
        raise InputError("extra_needed", message, extra="sql") from None
    return pyarrow


def from_arrow(table: Any) -> pl.DataFrame:
    """A column of a type that Polars lacks, such as an interval, becomes text."""
    columns = []
    for index, column in enumerate(table.columns):
        if UNKNOWN_TO_POLARS.search(str(column.type)):
            cells = [None if cell is None else str(cell) for cell in column.to_pylist()]
            columns.append(pl.Series(str(index), cells, pl.String))
        else:
            with any_time_zone():
                columns.append(pl.Series(str(index), column))
    return pl.DataFrame(dict(zip(column_names(table.schema.names), columns, strict=True)))


def from_reader(reader: Any) -> Iterator[pl.DataFrame]:
    """At least one batch."""
    with reader:
        yield from_arrow(reader.schema.empty_table())
        yield from map(from_arrow, reader)
