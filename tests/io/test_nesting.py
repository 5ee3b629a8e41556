"""Scores inside records and vectors, and the containers that models write them to."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import cutline
from cutline.data.schema import MaybeLabelled, Request
from cutline.errors import InputError
from cutline.io.reading import read

LABELS, SCORES = [1, 0, 1, 0, 0], [0.75, 0.125, 1.0, 0.875, 0.0]
RECORDS = [{"label": y, "result": {"top": {"score": s}, "amount": 7}} for y, s in zip(LABELS, SCORES, strict=True)]
FRAME = pl.DataFrame(RECORDS)


def parquet(frame, folder):
    frame.write_parquet(folder / "a.parquet")
    return folder / "a.parquet"


NESTED = {
    "json": lambda _: json.dumps(RECORDS).encode(),
    "json lines": lambda _: FRAME.write_ndjson().encode(),
    "json lines with NaN": lambda _: FRAME.write_ndjson().replace('"label"', '"x":NaN,"label"').encode(),
    "parquet": lambda folder: parquet(FRAME, folder),
    "list of dicts": lambda _: RECORDS,
    "pandas": lambda _: pd.DataFrame(RECORDS),
    "polars": lambda _: FRAME,
    "lazy": lambda _: FRAME.lazy(),
    "arrow": lambda _: pa.Table.from_pylist(RECORDS),
}


@pytest.mark.parametrize("score", ["result.top.score", "Result.Top.Score"])
@pytest.mark.parametrize("form", NESTED)
def test_a_dotted_path_names_a_leaf(tmp_path, form, score):
    rows = read(Request("label", score, data=NESTED[form](tmp_path)))
    assert (rows.scores.tolist(), rows.origin.score) == (SCORES, "result.top.score")
    assert rows.others.numbers("result.amount").tolist() == [7] * 5
    assert float(rows.others.details(np.array([3]))["result.top.score"][0]) == 0.875


@pytest.mark.parametrize("hole", [{}, {"result": None}, {"result": "failed"}, {"result": {"top": {}}}])
def test_a_record_without_the_path_has_a_missing_score(hole):
    records = [*RECORDS, {"label": 1, **hole}]
    for data in (records, "\n".join(map(json.dumps, records)).encode()):
        with pytest.raises(InputError, match=r"1 missing value, at (position 5|line 6)"):
            read(Request("label", "result.top.score", data=data))


def test_a_key_with_a_dot_in_it_wins_over_a_path():
    records = [{"y": y, "a": {"b": 9}, "a.b": s} for y, s in zip(LABELS, SCORES, strict=True)]
    for data in (records, json.dumps(records).encode()):
        assert read(Request("y", "a.b", data=data)).scores.tolist() == SCORES


def spark(score):
    if score in (0, 1):
        return {"type": 0, "size": 2, "indices": [int(score)], "values": [1.0]}
    return {"type": 1, "size": None, "indices": None, "values": [1 - score, score]}


def csv(write):
    return pl.DataFrame({"label": LABELS, "probability": list(map(write, SCORES))}).write_csv().encode()


PAIRS = np.column_stack([1 - np.array(SCORES), SCORES])
LISTS = pl.DataFrame({"label": LABELS, "probability": PAIRS.tolist()})
STRUCTS = pl.DataFrame({"label": LABELS, "probability": list(map(spark, SCORES))})
VECTORS = {
    "text": csv(lambda s: f"[{1 - s},{s}]"),
    "numpy's text": csv(lambda s: str(np.array([1 - s, s]))),
    "numpy's numbers": csv(lambda s: str(list(np.array([1 - s, s])))),
    "postgresql's text": csv(lambda s: f"{{{1 - s},{s}}}"),
    "spark's text": csv(lambda s: f"(2,[{int(s)}],[1.0])" if s in (0, 1) else f"[{1 - s},{s}]"),
    "json": LISTS.write_json().encode(),
    "json lines": LISTS.write_ndjson().encode(),
    "spark's json": STRUCTS.write_ndjson().encode(),
    "lists": LISTS,
    "arrays": LISTS.cast({"probability": pl.Array(pl.Float32, 2)}),
    "structs": STRUCTS,
    "pandas": LISTS.to_pandas(),
    "list of dicts": STRUCTS.to_dicts(),
    "matrix": {"label": LABELS, "probability": PAIRS},
}


@pytest.mark.parametrize("form", VECTORS)
def test_the_positive_class_takes_its_element(form):
    request = Request("label", "probability", data=VECTORS[form])
    for rows in (
        read(request),
        read(Request(data=VECTORS[form])),
        read(Request(score="probability[1]", data=request.data)),
    ):
        assert (rows.scores.tolist(), rows.origin.score) == (SCORES, "probability[1]")
    assert read(replace(request, positive=0)).scores.tolist() == PAIRS[:, 0].tolist()


def test_one_element_is_the_score_whatever_the_labels():
    data = csv(lambda s: f"[{s}]").replace(b"\n1,", b"\nspam,").replace(b"\n0,", b"\nham,")
    assert read(Request("label", "probability", data=data, positive="spam")).scores.tolist() == SCORES


def test_numbered_classes_take_their_elements():
    data = {"y": [0, 1, 2], "p": [[0.5, 0.25, 0.25], [0, 1, 0], [0.125, 0.125, 0.75]]}
    assert read(Request("y", "p", data=data, positive=2, one_vs_rest=True)).scores.tolist() == [0.25, 0, 0.75]


@pytest.mark.parametrize(
    ("labels", "vectors", "options", "words"),
    [
        (["spam", "ham"], [[0.2, 0.8]] * 2, {"positive": "spam"}, r"any order.*'p\[0\]', 'p\[1\]'"),
        (["yes", "no"], [[0.2, 0.8]] * 2, {}, "any order"),
        ([1, 2], [[0.2, 0.8]] * 2, {"positive": 1}, "any order"),
        ([1] * 1000 + [2], [[0.2, 0.8]] * 1001, {"positive": 1}, "any order"),
        ([0, 1], [[0.2, 0.3, 0.5]] * 2, {}, "any order"),
        ([0, 1], [[-1.5, 2.0]] * 2, {}, "do not add up to 1"),
        ([0, 1] * 600, [[0.2, 0.8]] * 1199 + [[0.8]], {}, "of 2 and of 1 elements, the latter at position 1,199"),
        ([0, 1], ["[0.2,0.8]", "0.8"], {}, "'0.8' at position 1, which is not a vector"),
        ([0, 1], ["[0.2,0.8]", "NA"], {}, "1 missing value, at position 1"),
        ([0, 1], [[0.2, 0.8]] * 2, {"score": "p[2]"}, r"from \[0\] to \[1\]"),
    ],
)
def test_an_element_is_never_guessed(labels, vectors, options, words):
    with pytest.raises(InputError, match=words):
        read(Request(**{"label": "y", "score": "p", "data": {"y": labels, "p": vectors}, **options}))


@pytest.mark.parametrize("frame", [STRUCTS, FRAME.rename({"result": "r"})])
def test_a_decision_finds_its_column_again_without_labels_and_out_of_core(tmp_path, frame):
    score = "probability" if frame is STRUCTS else "r.top.score"
    point = cutline.evaluate("label", score, data=parquet(frame, tmp_path), memory_limit="2GB").at(0.8)
    point.save(tmp_path / "decision.json")
    assert (point.tp, point.fp) == (1, 1)
    assert cutline.check(tmp_path / "decision.json", data=frame.drop("label")).status != "broken"


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_numpy_archives(tmp_path, save):
    names = np.array(list("abcde"))
    save(
        path := tmp_path / "a.npz", y_true=LABELS, y_prob=PAIRS.astype(np.float32), epoch=3, names=names.astype(object)
    )
    rows = read(Request(data=path))
    assert (rows.scores.tolist(), rows.scores.dtype, rows.origin.files) == (SCORES, np.float32, (str(path),))
    with pytest.raises(InputError, match="holds Python objects"):
        read(Request(data=path, by="names"))
    save(tmp_path / "b.npz", y_true=LABELS, y_prob=PAIRS.astype(np.float32))
    assert read(Request(data=tmp_path)).scores.tolist() == SCORES * 2
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="truncated"):
        read(Request(data=path))


@pytest.mark.parametrize("other", [None, "failed", 3, [1], {"why": "x"}])
def test_a_path_is_found_however_late_and_whatever_came_before(other):
    lines = [json.dumps({"label": 0, "result": other})] * 1200 + list(map(json.dumps, RECORDS))
    rows = read(Request("label", "result.top.score", data="\n".join(lines).encode(), drop_missing=True))
    assert (rows.scores.tolist(), rows.others.details(np.array([0])).height) == (SCORES, 1)


def test_one_odd_record_does_not_hide_a_column():
    records = [*RECORDS, {"label": {"unsure": True}, "result": RECORDS[0]["result"]}]
    for data in (records, json.dumps(records).encode(), "\n".join(map(json.dumps, records)).encode()):
        with pytest.raises(InputError, match=r"unsure|lists or records"):
            read(MaybeLabelled("label", "result.top.score", data=data))
