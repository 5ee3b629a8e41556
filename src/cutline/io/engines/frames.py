"""Frames that are queries: DuckDB's, Spark's, Ibis's and Polars'."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import polars as pl

from cutline.io.engines.streamed import BATCH_ROWS, Streamed
from cutline.io.tables.arrow import from_arrow, from_reader, import_pyarrow


class DuckDB(Streamed):
    def headings(self) -> Sequence[str]:
        return self.engine.columns

    def fetch(self, indexes: Sequence[int], limit: int | None) -> Iterator[pl.DataFrame]:
        relation = self.engine.project(", ".join(f"#{index + 1} AS c{index}" for index in indexes))
        relation = relation if limit is None else relation.limit(limit)
        return from_reader(import_pyarrow("A DuckDB frame").RecordBatchReader.from_stream(relation))


class Spark(Streamed):
    def headings(self) -> Sequence[str]:
        return self.engine.columns

    def _select(self, indexes: Sequence[int]) -> Any:
        """A model's vectors become arrays, and what Arrow has no type for becomes text."""
        frame = self.engine.toDF(*(f"c{index}" for index in range(len(self.engine.columns))))
        columns = []
        for field in (frame.schema[index] for index in indexes):
            column, kind = frame[field.name], field.dataType.simpleString()
            if kind == "vector":
                from pyspark.ml.functions import vector_to_array
                from pyspark.sql.functions import when

                column = when(column.isNotNull(), vector_to_array(column))
            elif any(word in kind for word in ("interval", "variant", "void", "vector", "matrix")):
                column = column.cast("string")
            columns.append(column.alias(field.name))
        return frame.select(columns)

    def fetch_at_once(self, indexes: Sequence[int]) -> Iterator[pl.DataFrame]:
        frame = self._select(indexes)
        return iter([from_arrow(frame.toArrow())]) if hasattr(frame, "toArrow") else self.fetch(indexes, None)

    def fetch(self, indexes: Sequence[int], limit: int | None) -> Iterator[pl.DataFrame]:
        """As rows, a partition at a time: Spark has no stream of Arrow batches but through Python on its workers."""
        from pyspark.sql.functions import unix_micros
        from pyspark.sql.pandas.types import to_arrow_schema

        pa, frame = import_pyarrow("A Spark frame"), self._select(indexes)
        schema = frame.limit(0).toArrow().schema if hasattr(frame, "toArrow") else to_arrow_schema(frame.schema)
        yield from_arrow(schema.empty_table())
        if limit == 0:
            return
        # As Python objects, times would be in the local zone.
        frame = frame.select([unix_micros(name) if kind == "timestamp" else name for name, kind in frame.dtypes])
        rows = frame.toLocalIterator() if limit is None else iter(frame.take(limit))
        while batch := list(islice(rows, BATCH_ROWS)):
            columns = map(pa.array, zip(*batch, strict=True), schema.types)
            yield from_arrow(pa.table(list(columns), schema=schema))


class Ibis(Streamed):
    def headings(self) -> Sequence[str]:
        return self.engine.columns

    def fetch(self, indexes: Sequence[int], limit: int | None) -> Iterator[pl.DataFrame]:
        table = self.engine.select(**{f"c{index}": self.engine[self.engine.columns[index]] for index in indexes})
        table = table if limit is None else table.limit(limit)
        return from_reader(table.to_pyarrow_batches(limit=None, chunk_size=BATCH_ROWS))


def open_ibis(table: Any) -> Streamed:
    """Ibis cannot stream from Spark, nor from every version of DuckDB, so those two are asked directly."""
    backend = table.get_backend()
    if backend.name not in ("duckdb", "pyspark"):
        return Ibis(table)
    table.select(one=table.count() * 0).limit(0).to_pyarrow()  # which hands the engine any tables held in Python
    query = backend.compile(table)
    return DuckDB(backend.con.sql(query)) if backend.name == "duckdb" else Spark(backend.raw_sql(query))


class Lazy(Streamed):
    def headings(self) -> Sequence[str]:
        return self.engine.collect_schema().names()

    def fetch(self, indexes: Sequence[int], limit: int | None) -> Iterator[pl.DataFrame]:
        query = self.engine.select(pl.nth(list(indexes)))
        yield pl.DataFrame(schema=query.collect_schema())
        if limit is None:
            yield from query.collect_batches(chunk_size=BATCH_ROWS)
        elif limit:
            yield query.head(limit).collect()
