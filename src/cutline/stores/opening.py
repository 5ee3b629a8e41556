"""Decide between memory and Dask, without importing Dask for ordinary data."""

from dataclasses import replace
from importlib.util import find_spec
from math import inf

from cutline.data.columns.vectors import is_a
from cutline.data.rows import Rows
from cutline.data.schema import Request
from cutline.data.strata import stratify
from cutline.engine.axis import Axis
from cutline.engine.ranking import Ranking
from cutline.errors import InputError
from cutline.io.memory import gigabytes, limited_to
from cutline.io.opening import open_table
from cutline.io.reading import read_models
from cutline.io.table import Table
from cutline.limits import free_memory
from cutline.stores.memory import MemoryStore
from cutline.stores.store import Store

SURELY_FITS = 1 << 23  # bytes of plain text


def opened(request: Request) -> Request:
    """The request with its data as a table, so that a stream, which can be read only once, can be asked for again."""
    if request.data is None or isinstance(request.data, Table):
        return request
    if request.memory_limit is not None and request.scheduler is not None:
        message = "A cluster's workers have their own limits. Give `scheduler` or `memory_limit`, not both."
        raise InputError("conflicting_options", message)
    if is_a(request.data, "dask.dataframe", "DataFrame"):
        return request
    with limited_to(_limit_of(request)):
        table = open_table(
            request.data, request.sheet, request.markers, request.query, in_batches=_asks_for_dask(request)
        )
    return replace(request, data=table)


def _limit_of(request: Request) -> float:
    if request.memory_limit is None or find_spec("distributed") is None:
        return inf
    from cutline.stores.dask.workers import limit_in_bytes

    return limit_in_bytes(request.memory_limit)


def open_stores(request: Request) -> list[Store]:
    """A store for the score, and then one for each rival."""
    request = opened(request)
    if request.data is None or (reason := _reason_for_dask(request)) is None:
        return [_in_memory(rows) for rows in read_models(request)]
    if find_spec("distributed") is None:
        raise InputError("extra_needed", f"{reason} needs the dask extra: pip install 'cutline[dask]'.", extra="dask")
    from cutline.stores.dask.store import start_stores

    return list(start_stores(request))


def _in_memory(rows: Rows) -> MemoryStore:
    axis = Axis(rows.scores.dtype, rows.origin.schema.lower_is_positive)
    if rows.scored is None:
        return MemoryStore(rows, axis)
    scored = MemoryStore(rows.scored, axis)
    strata = stratify(Ranking(scored), rows.scores, rows.counts, scored.origin.repeats)
    rows.weights, rows.origin.blind = strata.weigh(rows.scores, rows.weights), strata.blind
    store = MemoryStore(rows, axis)
    store.scored = scored
    return store


def fits_in_memory(request: Request) -> bool:
    return _reason_for_dask(request) is None


def _asks_for_dask(request: Request) -> bool:
    return request.memory_limit is not None or request.scheduler is not None


def _reason_for_dask(request: Request) -> str | None:
    """None if the data is in memory already, or will fit there."""
    if not isinstance(table := request.data, Table):
        return "A Dask frame"
    if (table.stored_bytes or not table.is_ordered) and _asks_for_dask(request):
        return "`memory_limit`" if request.scheduler is None else "`scheduler`"
    if table.stored_bytes < SURELY_FITS and not table.is_packed:
        return None
    from cutline.stores.sizing import memory_needed

    if (needed := memory_needed(table, request)) < (free := free_memory()):
        return None
    return f"{table.source} takes about {gigabytes(needed)} and {gigabytes(free)} is free. Working from disk"
