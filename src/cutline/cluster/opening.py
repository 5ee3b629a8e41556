"""Decide between memory and Dask, without importing Dask for ordinary data."""

from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from cutline.engine.store import Store
from cutline.errors import InputError
from cutline.sources import Request
from cutline.sources.checks import markers_of
from cutline.sources.memory import free_memory, gigabytes
from cutline.sources.opening import open_table
from cutline.sources.vectors import is_a

SURELY_FITS = 1 << 23  # bytes on disk


def open_store(
    request: Request, score: Any, *, lower_is_positive: bool, memory_limit: str | int | None, scheduler: str | None
) -> Store | None:
    """A store on Dask, or None if the data is in memory already or will fit there.

    `request.data` is left opened, because a stream cannot be read a second time.
    """
    if request.data is None:
        return None
    is_asked = memory_limit is not None or scheduler is not None
    if memory_limit is not None and scheduler is not None:
        raise InputError("A cluster's workers have their own limits. Give `scheduler` or `memory_limit`, not both.")
    if is_a(request.data, "dask.dataframe", "DataFrame"):
        reason = "A Dask frame"
    else:
        if is_asked and is_a(request.data, "polars", "LazyFrame"):
            raise InputError("A lazy Polars frame is read into memory. Sink it to Parquet, and give the path instead.")
        request.data = table = open_table(request.data, request.sheet, markers_of(request))
        if not table.stored_bytes or (not is_asked and table.stored_bytes < SURELY_FITS):
            return None
        reason = "`memory_limit`" if scheduler is None else "`scheduler`"
        if not is_asked:
            from cutline.cluster.sizing import memory_needed

            needed, free = memory_needed(table, request), free_memory()
            if needed < free:
                return None
            reason = f"{table.source} takes about {gigabytes(needed)} and {gigabytes(free)} is free. Working from disk"
    if find_spec("distributed") is None:
        raise InputError(f"{reason} needs the dask extra: pip install 'cutline[dask]'.")
    from cutline.cluster.store import start_store

    return start_store(replace(request, score=score), lower_is_positive, memory_limit, scheduler)
