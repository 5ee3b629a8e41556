"""Files or a Dask frame, as pieces that tasks read."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

from dask.delayed import delayed

from cutline.data.schema import ROLES, Request, Schema
from cutline.data.units import unit_candidates
from cutline.errors import InputError
from cutline.io.elements import holder
from cutline.io.engines.streamed import Streamed
from cutline.io.table import SAMPLE_ROWS, Head, Table
from cutline.io.tables.frames import Arrays
from cutline.stores.dask.pieces import Piece, cut_into_pieces
from cutline.stores.dask.spooling import Spool
from cutline.stores.dask.workers import Workers, call, explained


class DaskHead(Arrays):
    """The names and first rows of a Dask frame."""

    def __init__(self, frame: Any, workers: Workers, markers: tuple[str, ...]) -> None:
        super().__init__(dict.fromkeys(frame.columns, ()))
        self.frame, self.workers, self.markers = frame, workers, markers

    def first_cells(self, name: str) -> list[str]:
        return [] if self.frame.dtypes.iloc[self.columns.index(name)].kind in "biuf" else self.sample()[name]

    def sample(self) -> Head:
        sample = super().sample()
        for partition in self.frame.partitions:
            head = self.workers.client.compute(partition.head(SAMPLE_ROWS, compute=False))
            for name, cells in Arrays(self.workers.gather([head], "Reading")[0]).sample().items():
                sample[name] = (sample[name] + cells)[:SAMPLE_ROWS]
            if len(sample[self.columns[0]]) == SAMPLE_ROWS:
                break
        return sample


class Feed:
    def __init__(self, request: Request, workers: Workers) -> None:
        self.workers = workers
        self._has_keys = any(ROLES[role].kind in ("keys", "ids") for role, _ in request.columns())
        data = request.data
        self.table = data if isinstance(data, Table) else DaskHead(data, workers, request.markers)
        self._spool = Spool(data, workers.scratch_path) if isinstance(data, Streamed) else None
        if self._spool and not workers.is_embedded:
            raise InputError(
                "conflicting_options",
                f"A cluster cannot reach {self._spool.table.name}. Give `memory_limit` in place of `scheduler`, or "
                "give a Dask frame or files that the workers can read.",
            )

    @cached_property
    def _pieces(self) -> list[Piece]:
        scratch = self.workers.scratch_path if self.workers.is_embedded else None
        return cut_into_pieces(self.table, scratch, has_keys=self._has_keys)

    def map(self, function: Callable[[int, Any], Any], schema: Schema, more: Sequence[str]) -> list[Any]:
        """Futures of `function(number, piece)`: one reading of the schema's columns, and of `more`."""
        names = [*(name for _, name in schema.columns()), *more, *unit_candidates(self.table.columns, schema)]
        needed = [holder(self.table, name)[0] for name in names]
        if not isinstance(self.table, DaskHead):
            pieces = self._spool.pieces(needed) if self._spool else self._pieces
            return self.workers.submit(call, [partial(function, *numbered) for numbered in enumerate(pieces)])
        frame = self.table.frame
        columns = [own for own, name in zip(frame.columns, self.table.columns, strict=True) if name in needed]
        parts = [delayed(partial(call, function, n))(part) for n, part in enumerate(frame[columns].to_delayed())]
        with explained():
            return list(self.workers.client.compute(parts))
