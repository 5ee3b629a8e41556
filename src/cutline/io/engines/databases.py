"""A query on SQLite or PostgreSQL. It may come from a decision file, so it runs where it can change nothing."""

import os
import sqlite3
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import polars as pl

from cutline.errors import BLANK, InputError
from cutline.io.engines.addresses import scrubbed, with_escaped_password, without_password
from cutline.io.engines.cursors import from_cursor
from cutline.io.engines.streamed import Streamed
from cutline.io.tables.arrow import from_reader
from cutline.wording import one_line


class Database(Streamed):
    def __init__(self, address: str, query: str | None) -> None:
        source = without_password(address)
        if not isinstance(query, str) or not query.strip():
            message = f"{source} is a database. Give a `query` that selects the label and the score."
            raise InputError("option_needed", message, {"query": BLANK})
        self.query = query.strip().rstrip("; \t\r\n")
        super().__init__(address, source)

    @abstractmethod
    def run(self, statement: str) -> AbstractContextManager[Any]:
        """A cursor on its result."""

    @abstractmethod
    def read(self, cursor: Any) -> Iterator[pl.DataFrame]: ...

    def headings(self) -> Sequence[str]:
        with self.run(f"SELECT * FROM (\n{self.query}\n) AS given LIMIT 0") as cursor:
            return [column[0] for column in cursor.description]

    def fetch(self, indexes: Sequence[int], limit: int | None) -> Iterator[pl.DataFrame]:
        # Columns go by number, so no name needs quoting and two may share one.
        every, wanted = (", ".join(f"c{i}" for i in each) for each in (range(len(self._headings)), indexes))
        statement = f"WITH cutline_rows({every}) AS (\n{self.query}\n) SELECT {wanted} FROM cutline_rows"
        with self.run(statement if limit is None else f"{statement} LIMIT {limit}") as cursor:
            yield from self.read(cursor)

    def explain(self, error: BaseException) -> str:
        return one_line(Exception(scrubbed(str(error), self.engine)))


class SQLite(Database):
    """Through Python's own driver, which takes each cell as it is; others type a column from its first rows."""

    def __init__(self, address: str, query: str | None) -> None:
        path = os.path.expanduser(address.partition(":///")[2])
        if not os.path.isfile(path):
            raise InputError(
                "no_file",
                f"There is no database at {without_password(address)}. Write sqlite:///scores.db, or with four "
                "slashes for a full path.",
            )
        self.files = (os.path.abspath(path),)
        super().__init__(address, query)

    @contextmanager
    def run(self, statement: str) -> Iterator[Any]:
        with closing(sqlite3.connect(f"{Path(self.files[0]).as_uri()}?mode=ro", uri=True)) as connection:
            yield connection.execute(statement)

    def read(self, cursor: Any) -> Iterator[pl.DataFrame]:
        return from_cursor(cursor, len(cursor.description))


class PostgreSQL(Database):
    def __init__(self, address: str, query: str | None) -> None:
        if not (find_spec("adbc_driver_postgresql") and find_spec("pyarrow")):
            raise InputError("extra_needed", "PostgreSQL needs the sql extra: pip install 'cutline[sql]'.", extra="sql")
        super().__init__(address, query)

    @contextmanager
    def run(self, statement: str) -> Iterator[Any]:
        from adbc_driver_postgresql.dbapi import connect

        address = "postgresql://" + with_escaped_password(self.engine).partition("://")[2]
        with connect(address) as connection, connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION READ ONLY")
            cursor.execute(statement)
            yield cursor

    def read(self, cursor: Any) -> Iterator[pl.DataFrame]:
        return from_reader(cursor.fetch_record_batch())
