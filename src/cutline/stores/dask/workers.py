"""The Dask cluster that runs the tasks: one that the user started, or one embedded in this process."""

import atexit
import logging
import os
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib.metadata import version
from typing import Any

import dask
import distributed
from dask.utils import parse_bytes
from distributed.client import ClosedClientError
from distributed.comm.core import CommClosedError

from cutline.errors import InputError
from cutline.io.disk.scratch import Scratch, disk_errors
from cutline.limits import free_memory
from cutline.progress import track
from cutline.stores.dask.spill import SpillFile
from cutline.threads import CORES, refuse_fork
from cutline.wording import listing, one_line, quote

# mypy: allow-untyped-calls

LIBRARY_BYTES = 400_000_000
THREAD_BYTES = 600_000_000  # one piece or range, with weights and an amount
CONNECT_SECONDS = 10
WAIT_SECONDS = 60

# The embedded worker sees the whole process's memory, the caller's own data too, and must not pause over it.
EMBEDDED = {
    "distributed.worker.memory.spill": False,
    "distributed.worker.memory.pause": False,
    "distributed.worker.profile.enabled": False,
}

_clients: dict[str, Any] = {}
_starting = threading.Lock()  # Dask's start-up, and its settings, belong to the whole process
_filtering = threading.Lock()  # and so do the filters of warnings


class Workers:
    """An embedded cluster shares this machine's disk, so its blocks go to files. Any other keeps them itself."""

    def __init__(self, client: Any, folder: str | None = None) -> None:
        self.client, self._folder = client, folder
        self._process, self._scratch = os.getpid(), Scratch(folder)

    @property
    def is_embedded(self) -> bool:
        return self._folder is not None

    @property
    def threads(self) -> int:
        with explained():
            return max(sum(self.client.nthreads().values()), 1)

    def spill_file(self) -> SpillFile | None:
        return SpillFile() if self.is_embedded else None

    def scratch_path(self) -> str:
        return self._scratch.new_path()

    def submit(self, function: Callable[..., Any], *columns: Sequence[Any]) -> list[Any]:
        refuse_fork(self._process)
        with explained(), _filtering, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # a workbook can only travel whole
            return list(self.client.map(function, *columns, pure=False))

    def gather(self, futures: Sequence[Any], description: str) -> list[Any]:
        """Results in order, so that of several errors the one that comes first in the data is raised."""
        with explained():
            try:
                return [future.result() for future in track(futures, description, len(futures))]
            except BaseException:
                with suppress(Exception):
                    self.client.cancel(futures)
                raise


class InPlace(Workers):
    """Does an embedded cluster's tasks in the caller's thread. A result stands for its own future."""

    def __init__(self, workers: Workers) -> None:
        vars(self).update(vars(workers))

    def submit(self, function: Callable[..., Any], *columns: Sequence[Any]) -> list[Any]:
        return list(map(function, *columns))

    def gather(self, futures: Sequence[Any], description: str) -> list[Any]:
        return list(futures)


class Interrupted(Exception):
    """Ctrl-C, on its way from a task to the client."""


def call(task: Callable[..., Any], *arguments: Any) -> Any:
    """Polars raises Ctrl-C in whichever thread is using it, and from a task that would stop Dask's event loop."""
    try:
        return task(*arguments)
    except KeyboardInterrupt:
        raise Interrupted from None


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except Interrupted:
        raise KeyboardInterrupt from None
    except distributed.KilledWorker as error:
        raise InputError(
            "dask_failed", "Workers keep dying on one task. Give each thread of a worker 1GB of memory."
        ) from error
    except ImportError as error:
        raise InputError(
            "dask_failed", f"The cluster lacks a package ({one_line(error)}). Install cutline[dask] on it."
        ) from error
    except (CancelledError, CommClosedError, ClosedClientError) as error:
        raise InputError(
            "dask_failed", f"The cluster dropped the work ({one_line(error)}). Check it, and start again."
        ) from error


def find_workers(memory_limit: str | int | None, scheduler: str | None, *, for_frame: bool) -> Workers:
    if scheduler is not None:
        with _starting:
            return Workers(_connect(str(scheduler)))
    if for_frame and memory_limit is None:
        with suppress(ValueError):
            return Workers(distributed.default_client())
    limit = free_memory() // 2 if memory_limit is None else limit_in_bytes(memory_limit)
    with _starting:
        return Workers(*_embedded(min(CORES, max((limit - LIBRARY_BYTES) // THREAD_BYTES, 1)), os.getpid()))


def limit_in_bytes(limit: str | int) -> int:
    with suppress(ValueError, OverflowError, TypeError, AttributeError):
        if (size := parse_bytes(limit)) >= LIBRARY_BYTES + THREAD_BYTES:
            return size
    raise InputError(
        "bad_option", f"`memory_limit` is {quote(limit)}. Give a size of 1GB or more.", {"memory_limit": "2GB"}
    )


def _connect(address: str) -> Any:
    if address not in _clients or _clients[address].status != "running":
        try:
            _clients[address] = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                "dask_failed",
                f"No Dask scheduler answers at {quote(address)}. Give as `scheduler` the address that "
                "'dask scheduler' prints, such as tcp://127.0.0.1:8786.",
            ) from error
    try:
        _clients[address].wait_for_workers(1, timeout=WAIT_SECONDS)
    except TimeoutError as error:
        raise InputError(
            "dask_failed", f"The scheduler at {quote(address)} has no workers. Start some with 'dask worker'."
        ) from error
    with explained():
        # A worker that cannot unpickle a task never reports back, so ask first.
        theirs = set(_clients[address].run(version, "cutline").values())
    if theirs != {version("cutline")}:
        raise InputError(
            "dask_failed", f"The workers have cutline {listing(theirs)}. Install {version('cutline')} on all of them."
        )
    return _clients[address]


@cache
def _embedded(threads: int, _process: int) -> tuple[Any, str]:
    """Threads in this process, which start quickly and cannot outlive it. It is kept until the process ends."""
    cleanup = ExitStack()
    atexit.register(cleanup.close)
    with disk_errors():
        folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="cutline-", ignore_cleanup_errors=True))
    with dask.config.set({**EMBEDDED, "temporary-directory": folder}):
        cluster = distributed.LocalCluster(
            n_workers=1,
            threads_per_worker=threads,
            processes=False,
            protocol="inproc://",
            memory_limit=LIBRARY_BYTES,
            silence_logs=logging.CRITICAL,
            dashboard_address=None,
            worker_dashboard_address="127.0.0.1:0",  # its status pages are otherwise open to the network
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        )
        cleanup.enter_context(cluster)
        client = distributed.Client(cluster, set_as_default=False)
    cleanup.callback(client.close)
    return client, folder
