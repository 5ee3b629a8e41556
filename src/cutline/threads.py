"""Threads for NumPy work, which releases the GIL."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
