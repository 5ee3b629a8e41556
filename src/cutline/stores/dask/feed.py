"""Files or a Dask frame, as pieces that tasks read."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

from dask.delayed import delayed

from cutline.data.schema import ROLES, Request
from cutline.io.table import SAMPLE_ROWS, Head, Table
from cutline.io.tables.frames import Arrays
from cutline.stores.dask.pieces import Piece, cut_into_pieces
from cutline.stores.dask.reading import Orders
from cutline.stores.dask.workers import Workers, call, explained


class DaskHead(Arrays):
    """The names and first rows of a Dask frame."""

    def __init__(self, frame: Any, workers: Workers, markers: tuple[str, ...]) -> None:
        super().__init__(dict.fromkeys(frame.columns, ()))
        self.frame, self.workers, self.markers = frame, workers, markers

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
        self.workers, self._has_keys = workers, any(ROLES[role].kind == "keys" for role, _ in request.columns())
        data = request.data
        self.table = data if isinstance(data, Table) else DaskHead(data, workers, request.markers)

    @cached_property
    def _pieces(self) -> list[Piece]:
        scratch = self.workers.scratch_path if self.workers.is_embedded else None
        return cut_into_pieces(self.table, scratch, has_keys=self._has_keys)

    def map(self, function: Callable[[int, Any], Any], orders: Orders) -> list[Any]:
        """Futures of `function(number, piece)`. A piece is read again each time, so that none has to be kept."""
        return [future for batch in self.map_in_turn(function, orders, None) for future in batch]

    def map_in_turn(self, function: Callable[[int, Any], Any], orders: Orders, size: int | None) -> Iterator[list[Any]]:
        """The same in batches, each of which starts only when it is asked for."""
        if not isinstance(self.table, DaskHead):
            tasks = [partial(function, *numbered) for numbered in enumerate(self._pieces)]
            for start in range(0, len(tasks), size := size or len(tasks) or 1):
                yield self.workers.submit(call, tasks[start : start + size])
            return
        frame, needed = self.table.frame, {name for _, name in orders.schema.columns()} | set(orders.amounts.values())
        needed |= {*orders.suspects.predictions, *orders.suspects.others} if orders.suspects else set()
        columns = [own for own, name in zip(frame.columns, self.table.columns, strict=True) if name in needed]
        parts = [delayed(partial(call, function, n))(part) for n, part in enumerate(frame[columns].to_delayed())]
        for start in range(0, len(parts), size := size or len(parts)):
            with explained():
                futures = self.workers.client.compute(parts[start : start + size])
            yield futures
