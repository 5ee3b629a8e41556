"""Threads for NumPy work, which releases the GIL."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_this_thread = threading.local()


def _mark_as_pooled() -> None:
    _this_thread.pooled = True


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """One pool per process id, because a forked child inherits a pool but not its threads."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return ThreadPoolExecutor(cores, "cutline", _mark_as_pooled)


def run_all(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Apply `function` to each item, side by side, and return the results in order."""
    # A pooled thread that waited on the pool could deadlock it.
    if len(items) < 2 or getattr(_this_thread, "pooled", False):
        return [function(item) for item in items]
    return list(_pool(os.getpid()).map(function, items))
