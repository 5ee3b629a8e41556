"""Anything array-like as a one-dimensional NumPy array, and passes over it that stay in the cache."""

import sys
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from cutline.errors import InputError
from cutline.threads import run_all
from cutline.wording import one_line, quote

Result = TypeVar("Result")

CHUNK_ROWS = 1 << 17
CHUNKS_PER_TASK = 2


def map_chunks(function: Callable[[slice], Result], rows: int) -> list[Result]:
    """Apply `function` to each cache-sized slice, so that its second look at the data costs next to nothing."""
    if rows <= CHUNK_ROWS:
        return [function(slice(None))]
    chunks = [slice(start, start + CHUNK_ROWS) for start in range(0, rows, CHUNK_ROWS)]
    tasks = [chunks[start : start + CHUNKS_PER_TASK] for start in range(0, len(chunks), CHUNKS_PER_TASK)]
    return [result for results in run_all(lambda task: [function(c) for c in task], tasks) for result in results]


def is_a(value: object, module: str, name: str) -> bool:
    """`isinstance` without the import: nobody holds an instance of a class whose module is not loaded."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_pandas(value: object) -> bool:
    return is_a(value, "pandas", "Series") or is_a(value, "pandas", "Index")


def unwrap(values: Any) -> Any:
    """Reduce the many kinds of column to a pandas series, a Polars series, or something that NumPy takes."""
    if is_a(values, "pandas", "DataFrame") and values.shape[1] == 1:
        return values.iloc[:, 0]
    if is_a(values, "polars", "DataFrame") and values.width == 1:
        return values.to_series()
    if is_a(values, "pandas.api.extensions", "ExtensionArray"):
        return sys.modules["pandas"].Series(values, copy=False)
    if is_a(values, "pyarrow", "Array") or is_a(values, "pyarrow", "ChunkedArray"):
        import polars as pl

        return pl.Series(values)
    if is_a(values, "torch", "Tensor"):
        return values.detach()
    if is_a(values, "numpy.ma", "MaskedArray") and np.ma.is_masked(values):
        return np.where(values.mask, np.array(None), values.data.astype(object))
    return values


def as_vector(values: Any, role: str) -> NDArray[Any]:
    """View `values` as one column in native byte order."""
    if isinstance(values, str):
        raise InputError(
            "no_table", f"`{role}` is the name {quote(values)}, so give the table or file that has it as `data`."
        )
    try:
        array = np.asarray(values)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            "not_one_column", f"`{role}` is not one column of values ({one_line(error)}). Give a flat array."
        ) from error
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim == 0:
        raise InputError(
            "not_one_column",
            f"`{role}` is a {type(values).__name__}. Give a list or an array with a value for each row.",
        )
    if array.ndim > 1:
        remedy = "the positive class's column, such as [:, 1]" if array.shape[1:] == (2,) else "one value for each row"
        raise InputError("not_one_column", f"`{role}` has shape {array.shape}, but must be one column. Give {remedy}.")
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def as_matrix(values: Any, what: str) -> NDArray[Any]:
    try:
        matrix = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
    except ValueError:
        matrix = np.empty(0)
    if matrix.ndim != 2 or not matrix.size:
        message = f"Give the {what} as a matrix with a column for each label or, with `data`, as a list of names."
        raise InputError("not_a_matrix", message)
    return matrix


def joined(series: Any) -> NDArray[Any]:
    """A Polars series as one array. Its chunks are copied side by side, which Polars does not do."""
    if series.n_chunks() == 1 or len(series) < 8 * CHUNK_ROWS:
        return series.to_numpy()
    parts = [chunk.to_numpy() for chunk in series.get_chunks()]
    whole = np.empty(len(series), parts[0].dtype)
    targets = np.split(whole, np.cumsum([len(part) for part in parts[:-1]]))
    run_all(lambda index: np.copyto(targets[index], parts[index]), range(len(parts)))
    return whole


def is_missing(value: Any) -> bool:
    """None, NaN, NaT or pandas' NA."""
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def shared_index(columns: Iterable[tuple[str, Any]], index: Any = None) -> Any:
    """The pandas index that the columns have in common. Rows are matched by position, so it must be one index."""
    for role, values in columns:
        if type(values) is not np.ndarray and (is_a(values, "pandas", "Series") or is_a(values, "pandas", "DataFrame")):
            if index is not None and len(index) == len(values) and not index.equals(values.index):
                raise InputError(
                    "unequal_lengths",
                    f"The pandas index of the {role} column differs from that of the others, so rows may not match. "
                    "Align them with .reindex(), or pass .to_numpy() to match rows by position.",
                )
            index = values.index if index is None else index
    return index
