import pickle
import subprocess
import sys
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from cutline.data.schema import MaybeLabelled, Request
from cutline.errors import InputError
from cutline.io.reading import read, read_models

NAN = float("nan")


class Tensor:
    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return np.array(self.values)


CONTAINERS = {
    "list": list,
    "tuple": tuple,
    "numpy": np.array,
    "objects": lambda values: np.array(values, object),
    "column vector": lambda values: np.array(values)[:, None],
    "strided": lambda values: np.repeat(values, 2)[::2],
    "big-endian": lambda values: (array := np.array(values)).astype(array.dtype.newbyteorder(">")),
    "tensor": Tensor,
    "pandas": pd.Series,
    "pandas nullable": lambda values: pd.Series(values).convert_dtypes(),
    "pandas array": pd.array,
    "pandas categorical": lambda values: pd.Series(values, dtype="category"),
    "pandas arrow": lambda values: pd.Series(values).convert_dtypes(dtype_backend="pyarrow"),
    "polars": pl.Series,
    "arrow": pa.array,
    "arrow chunked": lambda values: pa.chunked_array([values[:2], values[2:]]),
}
WITH_GAPS = [name for name in CONTAINERS if name not in ("big-endian", "tensor")]


@pytest.mark.parametrize("kind", CONTAINERS)
@pytest.mark.parametrize("labels", [[0, 1, 1], [False, True, True], ["no", "yes", "yes"]])
def test_every_container_gives_the_same_rows(kind, labels):
    wrap = CONTAINERS[kind]
    rows = read(Request(wrap(labels), wrap([0.1, 0.7, 0.5]), weights=wrap([1, 2, 3]), by=wrap(["b", "NA", "a"])))
    assert rows.is_positive.tolist() == [False, True, True]
    assert rows.scores.tolist() == [0.1, 0.7, 0.5]
    assert rows.scores.dtype.isnative
    assert rows.weights.dtype == np.float64
    assert (rows.group_names, rows.groups.tolist(), rows.groups.dtype) == (("NA", "a", "b"), [2, 0, 1], np.uint8)


@pytest.mark.parametrize("kind", WITH_GAPS)
def test_every_container_shows_its_missing_values(kind):
    wrap = CONTAINERS[kind]
    columns = wrap(["no", None, "yes", "yes", "no"]), wrap([0.1, 0.2, None, 0.4, 0.5])
    with pytest.raises(InputError, match="label array has 1 missing value, at position 1"):
        read(Request(*columns))
    rows = read(Request(*columns, by=wrap([7, 8, 8, 7, None]), drop_missing=True))
    assert (rows.scores.tolist(), rows.origin.dropped_missing, rows.group_names) == ([0.1, 0.4], 3, (7,))


@pytest.mark.parametrize("dtype", ["uint8", "int64", "uint64", "float16", "float32", "float64"])
def test_scores_keep_their_type_and_are_not_copied(dtype):
    scores = np.array([1, 2, 3], dtype)
    scores.flags.writeable = False
    rows = read(Request([0, 1, 1], scores))
    assert rows.scores.dtype == dtype
    assert np.shares_memory(rows.scores, scores)


@pytest.mark.parametrize("wrap", [list, pl.Series, pa.array, lambda values: pd.Series(values, dtype="Int64")])
def test_large_integers_survive_beside_a_missing_value(wrap):
    assert read(Request([0, 1], wrap([None, 2**53 + 1]), drop_missing=True)).scores.tolist() == [2**53 + 1]


def test_other_kinds_of_number():
    assert read(Request([0, 1], np.array([False, True]))).scores.dtype == np.uint8
    assert read(Request([0, 1], [Decimal("0.1"), Decimal("0.7")])).scores.tolist() == [0.1, 0.7]
    assert read(Request([0, 1], pl.Series([Decimal("0.1"), Decimal("0.7")]))).scores.tolist() == [0.1, 0.7]
    assert read(Request([0, 1], ["0.1", "70%"])).scores.tolist() == [0.1, 0.7]
    assert read(Request([0, 1], np.ma.array([0.1, 0.7], mask=[1, 0]), drop_missing=True)).scores.tolist() == [0.7]
    assert read(Request([0, 1], [-999, 3], missing=["-999"], drop_missing=True)).scores.tolist() == [3]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"score": [0.1, NAN, NAN]}, "2 missing values, the first at position 1.*`drop_missing`"),
        ({"score": [0.1, 0.2, -np.inf], "drop_missing": True}, "1 infinite value, at position 2"),
        ({"score": [0.1, 0.2]}, "`score` has 2, `label` has 3"),
        ({"score": np.ones((3, 2))}, r"one column.*\[:, 1\]"),
        ({"score": [[1], [2, 3], [4]]}, "not one column"),
        ({"score": iter([1, 2, 3])}, "list_iterator"),
        ({"score": np.zeros(3, complex)}, "holds complex"),
        ({"score": [1, 2, 2**70]}, "64 bits"),
        ({"score": [0.1, "high", 0.3]}, "'high' at position 1"),
        ({"score": "score"}, "as `data`"),
        ({"score": None}, "Give the `label` and `score`"),
        ({"label": np.array([0, NAN, 1])}, "label array has 1 missing"),
        ({"label": ["no", NAN, "yes"]}, "label array has 1 missing"),
        ({"label": [0, [1], 1]}, "lists or records"),
        ({"label": np.linspace(0, 1, 100_001), "score": np.ones(100_001)}, "over 100,000 .* swapped"),
        ({"label": "y", "score": "s", "data": {"y": pd.Series([0, 1]), "s": pd.Series([1, 2], [1, 0])}}, "index"),
        ({"label": [], "score": []}, "no rows"),
        ({"weights": [1, -1, 1]}, "weights array has 1 negative"),
        ({"weights": [1, NAN, 1]}, "weights array has 1 missing"),
        ({"weights": [0, 0, 0]}, "weight or count of zero"),
        ({"counts": [1, 1.5, 1]}, "1 fractional value"),
        ({"counts": [1, 1e30, 1]}, "1 oversized value"),
        ({"by": ["a", "", "b"]}, "group array has 1 missing"),
        ({"label": pd.Series([0, 1, 1]), "score": pd.Series([1, 2, 3], [2, 1, 0])}, "index"),
    ],
)
def test_bad_rows_are_refused(changes, words):
    with pytest.raises(InputError, match=words):
        read(Request(**{"label": [0, 1, 1], "score": [0.1, 0.2, 0.3], **changes}))


def test_a_row_of_zero_weight_is_absent_whatever_it_holds():
    rows = read(Request([0, 1, None], [0.1, 0.2, NAN], counts=[2.0, 3.0, 0.0]))
    assert (rows.counts.tolist(), rows.counts.dtype, rows.origin.dropped_missing) == ([2, 3], np.int64, 0)


@pytest.mark.parametrize("names", [np.array([0, 1, 2]), np.array([-1, 1, 7]), np.array(["no", "yes", "odd"])])
def test_labels_that_first_appear_late_are_seen(names):
    codes = np.zeros(1_200_000, int)
    codes[[70_000, -2]] = 1
    assert np.flatnonzero(read(Request(names[codes], codes)).is_positive).tolist() == [70_000, 1_199_998]
    codes[-2] = 2
    assert read(Request(names[codes], codes, positive=names[1], one_vs_rest=True)).is_positive.sum() == 1
    with pytest.raises(InputError, match="`one_vs_rest`"):
        read(Request(names[codes], codes))


TABLE = {"id": ["a", "b", "c", "d"], "label": [0, 1, None, 1], "score": [0.1, 0.9, 0.5, 0.4], "amount": [1, 2, None, 4]}
FRAMES = {
    "dict": dict,
    "pandas": lambda table: pd.DataFrame(table, index=[9, 7, 5, 3]),
    "polars": pl.DataFrame,
    "lazy": pl.LazyFrame,
    "arrow": pa.table,
    "record array": lambda table: pd.DataFrame(table).to_records(index=False),
}


@pytest.mark.parametrize("kind", FRAMES)
def test_frames_give_their_other_columns_even_after_pickling(kind):
    rows = pickle.loads(pickle.dumps(read(Request(data=FRAMES[kind](TABLE), drop_missing=True))))
    assert (rows.origin.label, rows.origin.score, rows.scores.tolist()) == ("label", "score", [0.1, 0.9, 0.4])
    assert rows.others.numbers("Amount").tolist() == rows.others.numbers([1, 2, NAN, 4]).tolist() == [1, 2, 4]
    assert rows.others.details(np.array([2, 0, 2]))["id"].to_list() == ["d", "a", "d"]
    assert rows.others.details(np.array([], int)).height == 0


def test_other_columns_are_checked():
    rows = read(Request([0, 1, 1, 0], "score", data=TABLE))
    for column, words in [("amount", "1 missing value"), ("id", "not a number"), ("x", "no column"), ([1], "4 rows")]:
        with pytest.raises(InputError, match=words):
            rows.others.numbers(column)


def test_changing_a_frame_afterwards_does_not_misalign_its_other_columns():
    frame = pd.DataFrame(TABLE)
    rows = read(Request(data=frame, drop_missing=True))
    frame.iloc[:] = frame.iloc[::-1].to_numpy()
    assert rows.others.numbers("amount").tolist() == [1, 2, 4]


def test_a_lazy_frame_that_changes_its_order_is_refused():
    numbers = pl.int_range(200)
    shuffled = pl.LazyFrame().select(label=numbers % 2, score=numbers.shuffle(), amount=numbers)
    with pytest.raises(InputError, match="Collect it first"):
        read(Request("label", "score", data=shuffled)).others.numbers("amount")


def test_models_keep_the_same_rows():
    frame = pl.DataFrame({"y": [0, 1, 1], "a": [0.1, None, 0.3], "b": [1, 2, 3]})
    request = Request("y", data=frame, drop_missing=True)
    first, second = read_models(replace(request, score="a", rivals=["b"]))
    assert (second.scores.tolist(), second.origin.score, first.origin.score) == ([1, 3], "b", "a")
    assert first.same_rows(second)
    alone = read(Request("y", "b", data=frame))
    assert alone.same_rows(read(Request("y", "b", data=frame)))
    assert not alone.same_rows(first)
    assert not alone.same_rows(read(Request("y", "b", data=frame.clone())))
    assert not read(Request([0, 1], [1, 2])).same_rows(read(Request([0, 1], [1, 2])))


@pytest.mark.parametrize("table", [{}, {"label": [None, None, None]}])
@pytest.mark.parametrize("label", ["label", None])
def test_labels_may_be_yet_to_come(table, label):
    rows = read(MaybeLabelled(label, "score", data={"score": [0.1, 0.2, 0.3], **table}, positive="spam"))
    assert (rows.origin.labelled, rows.origin.positive, len(rows.scores)) == (False, "spam", 3)


def test_arrays_import_no_data_frame_library():
    code = (
        "import sys, numpy; from cutline.data.schema import Request; from cutline.io.reading import read; "
        "read(Request(['no', 'yes'], numpy.ones(2), by=numpy.array(['a', 'b']))); "
        "print({'pandas', 'polars', 'narwhals'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize("labels", [[0, 1, 1], [1, 1, 1], [0, 0, 0], [-1, 1, 1], [0.0, 1.0, 0.0], [True, False, True]])
def test_short_numpy_arrays_read_like_lists(labels):
    quick, general = read(Request(np.array(labels), np.ones(3))), read(Request(labels, [1.0] * 3))
    assert (quick.origin, quick.is_positive.tolist()) == (general.origin, general.is_positive.tolist())
    with pytest.raises(InputError, match="missing"):
        read(Request(np.array(labels), np.array([0.1, NAN, 0.3])))


def test_a_list_of_whole_numbers_is_never_rounded():
    assert read(Request([0, 1], [2**63 - 1, 2**63])).scores.tolist() == [2**63 - 1, 2**63]
    assert read(Request([0, 1], [0.5, 2**63])).scores.tolist() == [0.5, 2.0**63]
    with pytest.raises(InputError, match="past 64 bits"):
        read(Request([0, 1], [-1, 2**63]))
