"""Keep blocks on this machine's disk, in a file with no name, which vanishes however the process ends."""

import mmap
import os
import pickle
import tempfile
import threading
import weakref
from dataclasses import dataclass
from typing import Any

from cutline.engine.blocks import Block
from cutline.io.disk.scratch import disk_errors

ALIGNMENT = 64

_local: "weakref.WeakValueDictionary[str, Local]" = weakref.WeakValueDictionary()


class Local:
    """Dask pickles a task even for a worker in the same process, so this pickles as a reference to itself."""

    def __init__(self, value: Any = None) -> None:
        self.value, self._key = value, os.urandom(8).hex()
        _local[self._key] = self

    def __reduce__(self) -> tuple[object, ...]:
        return _find, (self._key,)


def _find(key: str) -> Local | None:
    return _local.get(key)


class SpillFile(Local):
    def __init__(self) -> None:
        super().__init__()
        with disk_errors():
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - it lives as long as this object
        self._lock, self._end = threading.Lock(), 0
        self.close = weakref.finalize(self, self._file.close)

    def put(self, value: object) -> "Spilled":
        buffers: list[pickle.PickleBuffer] = []
        outline = pickle.dumps(value, 5, buffer_callback=buffers.append)
        spans = []
        with self._lock, disk_errors():
            start = self._end = self._end + -self._end % mmap.ALLOCATIONGRANULARITY
            for buffer in (pickle.PickleBuffer(outline), *buffers):
                self._end += -self._end % ALIGNMENT
                self._file.seek(self._end)
                unwritten = buffer.raw()
                spans.append((self._end - start, len(unwritten)))
                self._end += len(unwritten)
                while unwritten:
                    unwritten = unwritten[self._file.write(unwritten) :]
        return Spilled(self, start, spans)

    def view(self, start: int, size: int) -> memoryview:
        return memoryview(mmap.mmap(self._file.fileno(), size, access=mmap.ACCESS_READ, offset=start))


@dataclass(slots=True)
class Spilled:
    file: SpillFile
    start: int
    spans: list[tuple[int, int]]

    def load(self) -> Any:
        """Its arrays map the file, and take memory only while they are in use."""
        view = self.file.view(self.start, max((at + size for at, size in self.spans if size)))
        outline, *buffers = (view[at : at + size] for at, size in self.spans)
        return pickle.loads(outline, buffers=buffers)


Held = Block | Spilled


def hold(value: Any, file: SpillFile | None) -> Any:
    """On a cluster there is no file: a worker keeps the value, and Dask spills it or computes it again."""
    return value if file is None else file.put(value)


def loaded(held: Any) -> Any:
    return held.load() if isinstance(held, Spilled) else held
