"""Refuse what would not fit in memory, before the system kills the process over it."""

from contextlib import suppress
from pathlib import Path

from cutline.errors import InputError

ALWAYS_THERE = 1 << 28
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def gigabytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB"


def free_memory() -> int:
    """A container sees the whole machine's memory, but is killed at its own limit."""
    import psutil

    free = psutil.virtual_memory().available
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            free = min(free, int(Path(path).read_text()) - psutil.Process().memory_info().rss)
    return int(free)


def require_memory(name: str, needed: float) -> None:
    """For input that can only be read whole."""
    if needed > ALWAYS_THERE and needed > (free := free_memory()):
        raise InputError(
            "too_large",
            f"Reading {name} takes {gigabytes(needed)} or more, and {gigabytes(free)} is free. "
            "Save it as a Parquet, CSV or JSON Lines file, which can be read in parts.",
        )
