"""Take a column of vectors apart: lists, arrays, Spark's dense and sparse structs, or the text of any of them."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cutline.data.columns.context import Context
from cutline.data.columns.vectors import is_pandas, unwrap
from cutline.data.labels import MISSING_WORDS
from cutline.errors import InputError
from cutline.io.table import as_text
from cutline.wording import counted, quote, subject

LIST = r"[\[{(]+([^\[\]{}()]*)[\]})]+"
DENSE = rf"^[A-Za-z]*{LIST}$"  # [0.1, 0.9] and [0.1 0.9], PostgreSQL's {0.1,0.9}, and tensor([0.1, 0.9])
SPARSE = rf"^\((\d+),\s*{LIST},\s*{LIST}$"  # as Spark prints (2,[1],[1.0])
CELL = r"""[^\s,"']+"""


class Vectors(NamedTuple):
    size: int
    values: pl.Series
    indices: pl.Series | None = None  # of the values, in the rows that are sparse

    def element(self, at: int) -> pl.Series:
        dense = self.values.list.get(at, null_on_oob=True)
        if self.indices is None or not self.indices.count():
            return dense
        place = self.indices.list.eval((pl.element() == at).arg_true()).list.first()
        given = self.values.list.get(place, null_on_oob=True)
        sparse = pl.when(place.is_null()).then(pl.lit(0).cast(dense.dtype)).otherwise(given)
        return pl.select(pl.when(self.indices.is_null()).then(dense).otherwise(sparse)).to_series()

    def sums(self) -> NDArray[np.float64]:
        sums = self.values.cast(pl.List(pl.Float64), strict=False).list.sum()
        return sums.drop_nulls().drop_nans().to_numpy()


def element_of(values: Any, at: int, context: Context) -> Any:
    values = unwrap(values)
    is_matrix = isinstance(values, np.ndarray) and values.ndim == 2
    vectors = None if is_matrix else as_vectors(values, context)
    if at >= (size := vectors.size if vectors else values.shape[1]) and size:
        message = f"{subject(context.role, context.name)} has vectors of {counted(size, 'element')}."
        raise InputError("unknown_column", f"{message} Name one from [0] to [{size - 1}].")
    return vectors.element(at) if vectors else values[:, at]


def as_vectors(values: Any, context: Context) -> Vectors:
    if not isinstance(values, pl.Series):
        cells = values.tolist() if is_pandas(values) else values
        values = pl.Series(as_text(c.tolist() if isinstance(c, np.ndarray) else c for c in cells), dtype=pl.String)
    if isinstance(values.dtype, pl.Array):
        values = values.arr.to_list()
    if isinstance(values.dtype, pl.List):
        parts = values.to_frame("values").with_columns(size=None, indices=None)
    elif isinstance(values.dtype, pl.Struct):
        parts = pl.concat([values.struct.unnest(), pl.DataFrame({"size": [], "indices": []})], how="diagonal_relaxed")
    else:
        parts = _parsed(values.cast(pl.String), context)
    sizes = parts.select(pl.col("size").cast(pl.Int64).fill_null(pl.col("values").list.len())).to_series()
    size = sizes.drop_nulls().first() or 0
    if (odd := sizes != size).any():
        raise InputError(
            "not_one_column",
            f"{subject(context.role, context.name)} has vectors of {size} and of {sizes.filter(odd)[0]} elements, "
            f"the latter at {context.place(odd.arg_true()[0])}. Give every row the same classes.",
        )
    indices = parts.select(pl.when(pl.col("size").is_not_null()).then(pl.col("indices").cast(pl.List(pl.Int64))))
    return Vectors(int(str(size)), parts["values"], indices.to_series())


def _parsed(cells: pl.Series, context: Context) -> pl.DataFrame:
    text = pl.first().str.strip_chars().str.replace_all(r"np\.\w+\(([^)]*)\)", "$1")
    texts = cells.to_frame().select(text).to_series()
    lists = {"values": texts.str.extract(DENSE), "size": texts.clear(len(texts)), "indices": texts.clear(len(texts))}
    if lists["values"].null_count() > texts.null_count():
        lists = {
            name: lists[name].fill_null(texts.str.extract(SPARSE, group)).fill_null(_field(texts, name))
            for group, name in enumerate(["size", "indices", "values"], 1)
        }
        marks = [*MISSING_WORDS, *(marker.lower() for marker in context.markers)]
        if (odd := lists["values"].is_null() & ~texts.str.to_lowercase().is_in(marks)).any():
            raise InputError(
                "not_one_column",
                f"{subject(context.role, context.name)} has {quote(cells[odd.arg_true()[0]])} at "
                f"{context.place(odd.arg_true()[0])}, which is not a vector. Give every row one, such as [0.2, 0.8].",
            )
    return pl.DataFrame(lists).with_columns(pl.col("values", "indices").str.extract_all(CELL))


def _field(texts: pl.Series, name: str) -> pl.Series:
    """Of a Spark vector that was written as JSON."""
    return texts.str.extract(rf"""["']{name}["']:\s*""" + (r"""["']?(\d+)""" if name == "size" else r"\[([^\]]*)\]"))
