"""An engine's batches wait on this machine's disk, where tasks can read them again and again."""

from collections.abc import Callable, Iterator
from functools import partial

import polars as pl

from cutline.io.disk.scratch import disk_errors
from cutline.io.engines.streamed import Streamed, changed, described
from cutline.io.tables.cells import stacked
from cutline.io.tables.queries import PolarsTable
from cutline.stores.dask.pieces import Piece

PIECE_ROWS = 1 << 20


class Spooled(PolarsTable):
    def __init__(self, path: str) -> None:
        super().__init__(pl.scan_ipc(path, glob=False))

    def place(self, position: int) -> str:
        return described(self.frame.lazy().slice(position, 1).collect().row(0, named=True))


class Spool:
    """Holds every column that has been asked for. To add one, all are fetched again, and must be as they were."""

    def __init__(self, table: Streamed, new_path: Callable[[], str]) -> None:
        self.table, self.new_path = table, new_path
        self._names: list[str] = []
        self._checksum = 0
        self._pieces: list[Piece] = []

    def pieces(self, names: list[str]) -> list[Piece]:
        if set(names) <= set(self._names):
            return self._pieces
        names, pieces, earlier, checksum = list(dict.fromkeys([*self._names, *names])), [], 0, 0
        for frame in _in_pieces(self.table.batches(names)):
            earlier += _checksum(frame[:, : len(self._names)]) if self._names else 0
            checksum += _checksum(frame)
            with disk_errors(), open(path := self.new_path(), "wb") as file:
                frame.write_ipc(file)
            pieces.append(Piece([partial(Spooled, path)], self.table.source, self.table.markers))
        if earlier % 2**64 != self._checksum:
            raise changed(self.table.name)
        self._names, self._pieces, self._checksum = names, pieces, checksum % 2**64
        return pieces


def _in_pieces(batches: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    waiting: list[pl.DataFrame] = []
    for part in (part for batch in batches for part in batch.iter_slices(PIECE_ROWS)):
        waiting.append(part)
        if sum(each.height for each in waiting) >= PIECE_ROWS:
            yield stacked(waiting)
            waiting = []
    if waiting:
        yield stacked(waiting)


def _checksum(frame: pl.DataFrame) -> int:
    """Of the rows in any order. A column's type may differ from batch to batch, so numbers count as floats."""
    alike = [c.cast(pl.Float64) if c.dtype.is_numeric() or c.dtype == pl.Null else c for c in frame]
    return int(pl.DataFrame(alike).hash_rows().to_numpy().sum())
