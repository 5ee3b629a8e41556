"""Refuse what would not fit in memory, before the system kills the process over it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf

from cutline.errors import InputError
from cutline.limits import free_memory

ALWAYS_THERE = 1 << 28

_limit: ContextVar[float] = ContextVar("limit", default=inf)


def gigabytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB"


@contextmanager
def limited_to(size: float) -> Iterator[None]:
    """Take no more than this as free."""
    earlier = _limit.set(size)
    try:
        yield
    finally:
        _limit.reset(earlier)


def fits(needed: float) -> bool:
    return needed <= ALWAYS_THERE or needed <= min(free_memory(), _limit.get())


def require_memory(name: str, needed: float, remedy: str = "") -> None:
    """For input that is about to be read whole."""
    if not fits(needed):
        free, limit = free_memory(), _limit.get()
        room = f"{gigabytes(free)} is free" if free <= limit else f"`memory_limit` is {gigabytes(limit)}"
        remedy = remedy or "Save it as an uncompressed Parquet, CSV or JSON Lines file, which can be read in parts."
        raise InputError("too_large", f"Reading {name} takes {gigabytes(needed)} or more, and {room}. {remedy}")
