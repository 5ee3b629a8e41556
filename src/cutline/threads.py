"""Threads for NumPy work, which releases the GIL."""

import os
import re
import sys
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from glob import glob
from typing import Any, TypeVar

from cutline.errors import InputError
from cutline.limits import usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = usable_cores()
POLARS_THREADS = re.compile(r"polars-\d|async-executor|tokio")

_polars_process: int | None = None  # the one in which Polars was seen to have started its threads


def _note_polars() -> None:
    """Before a fork. Where the system does not list threads, having imported Polars counts as having used it."""
    global _polars_process
    if _polars_process is None and "polars" in sys.modules:
        names = []
        for task in glob("/proc/self/task/*/comm"):
            with suppress(OSError), open(task) as file:
                names.append(file.read())
        if not names or any(map(POLARS_THREADS.match, names)):
            _polars_process = os.getpid()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_note_polars)


def refuse_fork(owner: int | None = None) -> None:
    """Polars and Dask would wait for ever on threads that stayed behind in the process that started them."""
    if (owner or _polars_process) not in (None, os.getpid()):
        raise InputError(
            "forked_process",
            "This process was forked from one that had already read data, and would hang. Start it with "
            "multiprocessing.get_context('spawn'), use threads, or pass it NumPy arrays.",
        )


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """One pool per process id, because a forked child inherits a pool but not its threads."""
    return ThreadPoolExecutor(max(CORES - 1, 1), "cutline")  # the caller is the last worker


def run_all(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Apply `function` to each item, side by side, and return the results in order."""
    if len(items) < 2:
        return [function(item) for item in items]
    results: list[Any] = [None] * len(items)
    waiting = iter(range(len(items)))

    def work() -> None:
        try:
            for index in waiting:
                results[index] = function(items[index])
        finally:
            deque(waiting, maxlen=0)  # after an error or Ctrl-C, the other threads start nothing new

    # The caller works too and waits only for threads that have started, so nested calls cannot deadlock.
    helpers = [_pool(os.getpid()).submit(work) for _ in range(min(CORES, len(items)) - 1)]
    try:
        work()
    finally:
        started = [helper for helper in helpers if not helper.cancel()]
        wait(started)
    for helper in started:
        helper.result()
    return results
