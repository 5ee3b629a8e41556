"""Progress of long work, on stderr."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

QUIET_SECONDS = 1.5
LOG_SECONDS = 15.0

logs_progress = ContextVar("logs_progress", default=False)  # the command does; a library call keeps out of logs


def track(items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
    """Yield `items`. Once that has taken a while, show a bar on a terminal, or now and then a line in a log."""
    due = time.monotonic() + QUIET_SECONDS
    bar = None
    with ExitStack() as cleanup:
        for done, item in enumerate(items, 1):
            yield item
            if bar is not None:
                bar.update(bar.task_ids[0], completed=done)
            elif time.monotonic() > due and done < total:
                due = time.monotonic() + LOG_SECONDS
                if sys.stderr.isatty():
                    from rich.console import Console
                    from rich.progress import Progress

                    console = Console(stderr=True)
                    bar = cleanup.enter_context(Progress(console=console, transient=True, redirect_stdout=False))
                    bar.add_task(description, total=total, completed=done)
                elif logs_progress.get():
                    print(f"{description}: {done / total:.0%}", file=sys.stderr)
