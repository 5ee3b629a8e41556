"""Files or a Dask frame, as pieces that tasks read."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from dask.delayed import delayed

from cutline.data.schema import Request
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
        self.workers = workers
        data = request.data
        self.table = data if isinstance(data, Table) else DaskHead(data, workers, request.markers)

    @cached_property
    def _pieces(self) -> list[Piece]:
        return cut_into_pieces(self.table, self.workers.scratch_file if self.workers.is_embedded else None)

    def map(self, function: Callable[[int, Any], Any], orders: Orders) -> list[Any]:
        """Futures of `function(number, piece)`. A piece is read again each time, so that none has to be kept."""
        if not isinstance(self.table, DaskHead):
            return self.workers.submit(call, [partial(function, *numbered) for numbered in enumerate(self._pieces)])
        frame, needed = self.table.frame, {name for _, name in orders.schema.columns()} | set(orders.amounts.values())
        needed |= {*orders.suspects.predictions, *orders.suspects.others} if orders.suspects else set()
        columns = [own for own, name in zip(frame.columns, self.table.columns, strict=True) if name in needed]
        partitions = enumerate(frame[columns].to_delayed())
        with explained():
            return self.workers.client.compute([delayed(partial(call, function, n))(part) for n, part in partitions])
