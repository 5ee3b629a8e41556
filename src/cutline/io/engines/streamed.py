"""A table that an engine sends in batches, and perhaps in another order each time."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cutline.errors import InputError
from cutline.io.memory import require_memory
from cutline.io.table import SAMPLE_ROWS, Head, Table, column_names
from cutline.io.tables.cells import any_time_zone, stacked
from cutline.io.tables.queries import PolarsTable
from cutline.threads import refuse_fork
from cutline.wording import one_line, quote

BATCH_ROWS = 1 << 18
GROWTH = 10  # from the batches to their sorted copy and its arrays
KEY, TURN = "\0key", "\0turn"


def described(row: Mapping[str, Any]) -> str:
    """A row that has no number is known by its cells."""
    return "a row with " + ", ".join(
        f"{name} = {'NULL' if cell is None else quote(cell)}" for name, cell in row.items()
    )


def changed(name: str) -> InputError:
    return InputError(
        "changed_data",
        f"Reading more columns of {name} gave other rows than at first. Make the query give the same rows each time, "
        "or save them to a file.",
    )


class Streamed(Table):
    """Rows are put in the order of their own values, which is the same whatever order they came in.

    More columns are fetched together with those that are held, so two rows can swap only if they are alike in all that
    has been seen of them.
    """

    is_ordered = False
    held: pl.DataFrame | None = None
    engine: Any  # None after pickling

    def __init__(self, engine: Any, source: str | None = None) -> None:
        self.engine, self.source, self.identity = engine, source, object()
        self._headings = column_names(self._asked(self.headings))
        (empty, *_) = self._raw(range(len(self._headings)), 0)
        tops = [PolarsTable(column.to_frame()) for column in empty]
        self._holders = {name: index for index, top in enumerate(tops) for name in top.columns}
        self._numeric = {name for top in tops for name, dtype in top.types.items() if dtype.is_numeric()}
        self.columns = list(self._holders)
        self.paths = {name: path for top in tops for name, path in top.paths.items()}

    @abstractmethod
    def headings(self) -> Sequence[str]: ...

    @abstractmethod
    def fetch(self, indexes: Sequence[int], limit: int | None) -> Iterator[pl.DataFrame]:
        """These columns under any names, in at least one batch."""

    def fetch_at_once(self, indexes: Sequence[int]) -> Iterator[pl.DataFrame]:
        """For an engine that is quicker when the batches need not be small."""
        return self.fetch(indexes, None)

    def explain(self, error: BaseException) -> str:
        return one_line(error)

    @property
    def name(self) -> str:
        return self.source or "the data"

    def _asked(self, call: Any) -> Any:
        refuse_fork()
        if self.engine is None:
            raise InputError("no_table", f"A pickled result cannot read more of {self.name}. Evaluate it again.")
        try:
            with any_time_zone():
                return call()
        except (InputError, MemoryError):
            raise
        except Exception as error:  # each engine has errors of its own
            message = f"Cannot read {self.name}: {self.explain(error)}. Check the query, and the connection."
            cause = None if isinstance(self.engine, str) else error  # a driver may quote an address's password
        raise InputError("query_failed", message) from cause

    def _raw(self, indexes: Sequence[int], limit: int | None, *, at_once: bool = False) -> Iterator[pl.DataFrame]:
        batches = self._asked(lambda: self.fetch_at_once(indexes) if at_once else self.fetch(indexes, limit))
        while (batch := self._asked(lambda: next(batches, None))) is not None:
            with any_time_zone():
                batch.columns = [self._headings[index] for index in indexes]
            yield batch

    def batches(self, names: list[str], limit: int | None = None, *, at_once: bool = False) -> Iterator[pl.DataFrame]:
        for batch in self._raw(sorted({self._holders[name] for name in names}), limit, at_once=at_once):
            with any_time_zone():
                columns = PolarsTable(batch).load(dict.fromkeys(names, "by"))
            yield pl.DataFrame(columns)

    def load(self, roles: Mapping[str, str]) -> dict[str, Any]:
        earlier = [] if self.held is None else self.held.columns
        if self.held is None or not roles.keys() <= set(earlier):
            batches, size = [], 0.0
            for batch in self.batches(list(dict.fromkeys([*earlier, *roles])), at_once=True):
                batches.append(batch)
                size += batch.estimated_size()
                require_memory(self.name, GROWTH * size, "Give a `memory_limit`, to work from disk.")
            whole = stacked(batches)
            whole = whole.sort(pl.nth(range(whole.width)))
            if self.held is not None and not whole[:, : len(earlier)].equals(self.held):
                raise changed(self.name)
            self.held = whole
        return {name: self.held[name] for name in roles}

    @cached_property
    def _sample(self) -> Head:
        return PolarsTable(stacked(list(self.batches(self.columns, SAMPLE_ROWS)))).sample()

    def sample(self) -> Head:
        return self._sample

    def first_cells(self, name: str) -> list[str]:
        return [] if name in self._numeric else self._sample[name]

    def details(self, positions: NDArray[np.intp]) -> pl.DataFrame:
        assert self.held is not None
        held = self.held

        def keyed(frame: pl.DataFrame) -> pl.DataFrame:
            known = pl.DataFrame([frame[column.name].cast(column.dtype, strict=False) for column in held])
            return frame.with_columns(known.hash_rows().alias(KEY))

        turn = pl.int_range(pl.len()).over(KEY).alias(TURN)  # tells rows that are alike apart
        wanted = keyed(held[positions]).select(KEY, turn)
        found: list[pl.DataFrame] = []
        for batch in self.batches(self.columns):
            more = stacked([*found, keyed(batch).join(wanted, KEY, "semi", maintain_order="left")])
            found = [more.with_columns(turn).join(wanted, [KEY, TURN], "semi", maintain_order="left").drop(TURN)]
            if found[0].height == wanted.height:
                rows = wanted.join(found[0].with_columns(turn), [KEY, TURN], maintain_order="left")
                return rows.drop(KEY, TURN)
        raise changed(self.name)

    def place(self, position: int) -> str:
        assert self.held is not None
        return described(self.held.row(position, named=True))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"engine": None}
