"""No file of a folder or a pattern is left out in silence, and folders add only the columns that they should."""

import gzip
import json

import numpy as np
import polars as pl
import pytest

import cutline
from cutline.data.schema import MaybeLabelled, Request
from cutline.errors import InputError
from cutline.io.reading import read

FRAME = pl.DataFrame({"label": [1, 0, 1], "score": [0.9, 0.2, 0.4], "weight": [5, 6, 7]})


def put(path, frame=FRAME):
    path.parent.mkdir(parents=True, exist_ok=True)
    form = {".jsonl": "ndjson", ".xlsx": "excel", ".arrow": "ipc"}.get(path.suffix, path.suffix[1:])
    getattr(frame, f"write_{form}")(path)


def load(data, **options):
    return read(Request("label", "score", data=data, **options))


@pytest.fixture(params=[None, "2GB"])
def evaluate(request):
    return lambda data, **options: cutline.evaluate("label", "score", data=data, memory_limit=request.param, **options)


def test_files_of_every_format_are_read_together(tmp_path, evaluate):
    for name in ["jan.parquet", "feb.csv", "mar.jsonl", "apr.json", "may.xlsx", "jun.arrow"]:
        put(tmp_path / name)
    (tmp_path / "jul.csv.gz").write_bytes(gzip.compress(FRAME.write_csv().encode()))
    ev = evaluate(tmp_path)
    assert (ev.rows, ev.origin.warnings) == (21, ())


def test_links_are_followed_once(tmp_path):
    put(tmp_path / "data/a.csv")
    put(tmp_path / "elsewhere/b.csv")
    for name, target in [("linked", "elsewhere"), ("again", "elsewhere"), ("up", "data")]:
        (tmp_path / "data" / name).symlink_to(tmp_path / target)
    assert len(load(tmp_path / "data").scores) == 6
    (tmp_path / "data/c.csv").symlink_to(tmp_path / "gone.csv")
    with pytest.raises(InputError, match=r"c\.csv leads nowhere"):
        load(tmp_path / "data")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("feb.txt", "may or may not be rows"),
        ("part-00001", "may or may not be rows"),
        ("feb.csv.zst", "may or may not be rows"),
        ("jan.csv", "may hold the same rows"),
        ("summary.csv", r"summary\.csv has no column 'score'"),
        ("sub/_delta_log/0.json", "a Delta table"),
        ("metadata/v1.metadata.json", "an Iceberg table"),
    ],
)
def test_a_file_that_is_in_doubt_is_asked_about(tmp_path, name, words):
    put(tmp_path / "jan.parquet")
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("label,n\n1,2\n")
    with pytest.raises(InputError, match=words):
        load(tmp_path)


def test_every_other_file_is_named_but_for_bookkeeping(tmp_path):
    for name in ["jan.parquet", "_old/feb.parquet"]:
        put(tmp_path / name)
    cutline.evaluate(data=FRAME).best("f1").save(tmp_path / "decision.json")
    for name, text in [("_SUCCESS", ""), (".jan.crc", "x"), ("README", "x"), ("mar.csv", ""), ("m.json", '{"auc": 1}')]:
        (tmp_path / name).write_text(text)
    rows = load(tmp_path)
    (warning,) = rows.origin.warnings
    assert (len(rows.scores), warning.code, warning.fields["count"]) == (3, "files_left_out", 5)
    assert all(name in warning for name in ["feb.parquet", "decision.json", "README", "mar.csv", "m.json"])


@pytest.mark.parametrize("data", ["preds", "./preds/", "preds/*/*.parquet", "../weight=2/preds", "{}/preds"])
def test_folders_above_the_named_one_add_nothing(tmp_path, monkeypatch, evaluate, data):
    put(tmp_path / "weight=2/preds/day=1/a.parquet", FRAME.drop("weight"))
    put(tmp_path / "weight=2/preds/day=2/a.parquet", FRAME.drop("weight"))
    monkeypatch.chdir(tmp_path / "weight=2")
    data = data.format(tmp_path / "weight=2")
    assert list(evaluate(data, by="day").groups) == [1, 2]
    with pytest.raises(InputError, match="no column 'weight'"):
        evaluate(data, weights="weight")


def test_a_folder_never_replaces_a_column(tmp_path):
    put(tmp_path / "weight=2/day=1/a.parquet")
    for data in (tmp_path, tmp_path / "weight=2"):
        assert load(data, weights="weight").weights.tolist() == [5, 6, 7]


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_the_values_of_folders_stay_apart(tmp_path, evaluate, suffix):
    for store in ["007", "7", "a%20b", "__HIVE_DEFAULT_PARTITION__"]:
        put(tmp_path / f"store={store}/a.{suffix}")
    ev = evaluate(tmp_path, by="store", drop_missing=True)
    assert (list(ev.groups), ev.origin.dropped_missing) == ([7, "007", "a b"], 3)
    assert load(tmp_path).others.details(np.array([0, 4]))["store"].to_list() == ["007", "7"]


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
@pytest.mark.parametrize("label", ["label", None])
def test_labels_that_only_later_files_have_are_not_overlooked(tmp_path, suffix, label):
    put(tmp_path / f"a.{suffix}", FRAME.drop("label"))
    put(tmp_path / f"b.{suffix}")
    with pytest.raises(InputError, match=rf"a\.{suffix} has no column 'label'"):
        read(MaybeLabelled(label, "score", data=tmp_path, drop_missing=True))


@pytest.mark.parametrize("late", [{"label": 0}, {"label": 0, "x": float("nan")}, {"label": 0, "n": [1]}])
@pytest.mark.parametrize("limit", [None, "2GB"])
def test_labels_that_first_appear_late_in_json_lines_are_checked(tmp_path, late, limit):
    point = cutline.evaluate("label", "score", data=pl.concat([FRAME] * 30)).best("recall", where="precision >= 0.9")
    point.save(decision := tmp_path / "decision.json")
    records = [{"score": 0.9, "n": {"a": 1}}] * 1500 + [{"score": 0.9} | late] * 91 + [{"score": 0.9, "label": 1}] * 9
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert cutline.check(decision, data=path, drop_missing=True, memory_limit=limit).status == "broken"
