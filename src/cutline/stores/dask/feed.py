"""Files or a Dask frame, as pieces that tasks read."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

from dask.delayed import delayed

from cutline.data.schema import ROLES, Request
from cutline.data.units import unit_candidates
from cutline.errors import InputError
from cutline.io.elements import holder
from cutline.io.engines.streamed import Streamed
from cutline.io.table import SAMPLE_ROWS, Head, Table
from cutline.io.tables.frames import Arrays
from cutline.stores.dask.pieces import Piece, cut_into_pieces
from cutline.stores.dask.reading import Orders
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

    def _needed(self, orders: Orders) -> list[str]:
        names = [*(name for _, name in orders.schema.columns()), *orders.amounts.values()]
        names += [*orders.suspects.predictions, *orders.suspects.others] if orders.suspects else []
        names += unit_candidates(self.table.columns, orders.schema)
        return [holder(self.table, name)[0] for name in names]

    def map(self, function: Callable[[int, Any], Any], orders: Orders) -> list[Any]:
        """Futures of `function(number, piece)`. A piece is read again each time, so that none has to be kept."""
        return [future for batch in self.map_in_turn(function, orders, None) for future in batch]

    def map_in_turn(self, function: Callable[[int, Any], Any], orders: Orders, size: int | None) -> Iterator[list[Any]]:
        """The same in batches, each of which starts only when it is asked for."""
        if not isinstance(self.table, DaskHead):
            pieces = self._spool.pieces(self._needed(orders)) if self._spool else self._pieces
            tasks = [partial(function, *numbered) for numbered in enumerate(pieces)]
            for start in range(0, len(tasks), size := size or len(tasks) or 1):
                yield self.workers.submit(call, tasks[start : start + size])
            return
        frame, needed = self.table.frame, self._needed(orders)
        columns = [own for own, name in zip(frame.columns, self.table.columns, strict=True) if name in needed]
        parts = [delayed(partial(call, function, n))(part) for n, part in enumerate(frame[columns].to_delayed())]
        for start in range(0, len(parts), size := size or len(parts)):
            with explained():
                futures = self.workers.client.compute(parts[start : start + size])
            yield futures
