import gzip
import io
import json
import os
import pickle
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
import xlsxwriter

import cutline
from cutline.cli import main
from cutline.data.schema import Request
from cutline.errors import InputError
from cutline.io import memory
from cutline.io.finding.previews import preview
from cutline.io.reading import read
from cutline.present.code.replay import python_call

SCORES = [0.30000000000000004, 1e-30, 0.7, 1.0]
FRAME = pl.DataFrame({"id": list("abcd"), "label": [1, 0, 1, 0], "score": SCORES, "amount": [5, 6, 7, 8]})


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return path


WRITERS = {
    "parquet": FRAME.write_parquet,
    "arrow": FRAME.write_ipc,
    "arrow stream": FRAME.write_ipc_stream,
    "json": FRAME.write_json,
    "json lines": FRAME.write_ndjson,
    "json lines, gzip": lambda path: path.write_bytes(gzip.compress(FRAME.write_ndjson().encode())),
    "json lines, utf-16": lambda path: path.write_text(FRAME.write_ndjson(), "utf-16"),
    "json lines, mark and gaps": lambda path: path.write_text(FRAME.write_ndjson().replace("\n", "\n\n"), "utf-8-sig"),
    "json lists": lambda path: path.write_text(json.dumps(FRAME.to_dict(as_series=False), indent=2)),
    "json wrapped": lambda path: path.write_text(json.dumps({"model": "a", "rows": FRAME.to_dicts()})),
    "json by column": lambda path: path.write_text(json.dumps(FRAME.to_pandas().to_dict())),
    "json by index": lambda path: path.write_text(json.dumps(FRAME.to_pandas().to_dict("index"))),
    "json split": lambda path: path.write_text(json.dumps(FRAME.to_pandas().to_dict("split"))),
    "numbers as text": FRAME.cast(pl.String).write_parquet,
}


@pytest.mark.parametrize("form", WRITERS)
def test_formats_are_told_by_content(tmp_path, form):
    WRITERS[form](path := tmp_path / "scores [1].json")
    for data in (path, io.BytesIO(path.read_bytes())):
        rows = pickle.loads(pickle.dumps(read(Request(data=data))))
        assert (rows.is_positive.tolist(), rows.scores.tolist()) == ([1, 0, 1, 0], SCORES)
        assert rows.others.numbers("amount").tolist() == [5, 6, 7, 8]
        assert rows.others.details(np.array([3, 1]))["id"].to_list() == ["d", "b"]


@pytest.mark.parametrize("form", ["parquet", "arrow", "arrow stream", "json", "json lines", "json lines, gzip", "xlsx"])
def test_truncated_files_are_named(tmp_path, form):
    WRITERS.get(form, FRAME.write_excel)(path := tmp_path / "scores.xlsx")
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="truncated"):
        read(Request("label", "score", data=path))


@pytest.mark.parametrize("lead", ["// exported today", "```json"])
@pytest.mark.parametrize("text", [FRAME.write_json(), FRAME.write_ndjson()])
def test_a_line_before_json_is_named(tmp_path, lead, text):
    (path := tmp_path / "a.json").write_text(f"{lead}\n{text}")
    with pytest.raises(InputError, match=f"Line 1 of .* is not valid JSON at .*{lead[-4:]}"):
        read(Request(data=path))


def test_json_lines_are_not_typed_from_their_first_rows(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"y":0,"s":0}\n' * 5000 + '\n{"y":1,"s":0.5}\n{"y":1,"s":NaN}\n')
    assert read(Request("y", "s", data=path, drop_missing=True)).scores[-1] == 0.5
    with pytest.raises(InputError, match="missing value, at line 5003"):
        read(Request("y", "s", data=path))


def test_workbooks_are_exact_under_titles_and_gaps(tmp_path):
    rows = [["March"], [], ["label", "score"], [True, 0.1234567890123456], [False, 1e-30], [], [True, "85%"]]
    path = workbook(tmp_path / "a.xlsx", Notes=[["Read me"]], Data=rows)
    assert pickle.loads(pickle.dumps(read(Request(data=path)))).scores.tolist() == [0.1234567890123456, 1e-30, 0.85]
    for last, words in [([False, "high"], "'high' at row 8 of sheet 'Data'"), (["Total", 3], "'Total'")]:
        with pytest.raises(InputError, match=words):
            read(Request("label", "score", data=workbook(path, Data=[*rows, last])))


def test_a_sheet_is_chosen_by_name_or_number(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Train=[[1, 0.9], [0, 0.2]], Test=[[1, 0.8], [0, 0.3]], Blank=[])
    for sheet in ("test", 2, "2"):
        assert read(Request(1, 2, data=path, sheet=sheet)).scores.tolist() == [0.8, 0.3]
    for sheet, words in [(None, "several sheets: 'Train', 'Test'\\."), ("x", "no sheet 'x'"), ("Blank", "is empty")]:
        with pytest.raises(InputError, match=words):
            read(Request(1, 2, data=path, sheet=sheet))
    assert (preview(path).sheet, preview(path).sheets) == ("Train", ["Train", "Test", "Blank"])


def test_a_folder_of_parquet_with_its_partition_columns(tmp_path):
    FRAME.write_parquet(tmp_path, partition_by="id")
    (tmp_path / "_SUCCESS").write_text("done")
    rows = read(Request("label", "score", data=tmp_path, by="id"))
    assert (rows.scores.tolist(), rows.group_names, len(rows.origin.files)) == (SCORES, tuple("abcd"), 4)


def test_parquet_files_that_differ_in_type_and_order(tmp_path):
    pl.DataFrame({"label": [True], "score": [1], "x": [1]}).write_parquet(tmp_path / "a.parquet")
    pl.DataFrame({"Score": [0.5, None, 0.2], "label": [0, 1, 0]}).write_parquet(tmp_path / "b.parquet")
    with pytest.raises(InputError, match=r"row 2 of .*b\.parquet"):
        read(Request(data=tmp_path, score="score"))
    rows = read(Request("label", "score", data=tmp_path, drop_missing=True))
    assert (rows.scores.tolist(), rows.others.details(np.array([1])).height) == ([1, 0.5, 0.2], 1)


def test_a_bad_row_names_its_parquet_file(tmp_path):
    FRAME.write_parquet(tmp_path / "a.parquet")
    FRAME.with_columns(pl.col("score").shift(-1)).write_parquet(tmp_path / "b.parquet")
    with pytest.raises(InputError, match=r"row 4 of .*b\.parquet"):
        read(Request(data=str(tmp_path / "*.parquet")))


def test_each_file_of_a_glob_is_read_by_its_own_header(tmp_path):
    parts = ["label,score\n1,1\n0,0.2\n", "Score;Label\n0,7;true\n", "label,score\n", "", "label,score\n\n0,0.4"]
    for number, text in enumerate(parts):
        (tmp_path / f"{number}.csv").write_text(text)
    pattern = str(tmp_path / "*.csv")
    rows = read(Request(data=[pattern, tmp_path / "0.csv"]))
    assert (rows.is_positive.tolist(), rows.scores.tolist()) == ([1, 0, 1, 0], [1, 0.2, 0.7, 0.4])
    assert rows.others.details(np.array([3, 0]))["score"].to_list() == ["0.4", "1"]
    for text, words in [("label,p\n1,0.5\n", r"5\.csv has no column 'score'"), ("label,score\n1,\n", r"2 of .*5\.csv")]:
        (tmp_path / "5.csv").write_text(text)
        with pytest.raises(InputError, match=words):
            read(Request("label", "score", data=pattern))


def test_what_is_not_a_table_is_named(tmp_path):
    cases = [
        (tmp_path / "x.csv", "There is no file"),
        (tmp_path / "*.csv", "No file matches"),
        (tmp_path, "no Parquet, Arrow, CSV or JSON files"),
        ("ftp://127.0.0.1/x.csv", "not a local file"),
        (b'{"a": [1], "b": [1, 2]}', "holds no table"),
        (np.ones((2, 2)), "ndarray, not a table"),
    ]
    for data, words in cases:
        with pytest.raises(InputError, match=words):
            read(Request(data=data))


def test_preview_lists_values_from_every_row():
    shown = preview(b"id,label,score,kind\n" + b"7,no,0.1,a\n8,no,0.2,a\n9,no,0.3,a\n" * 900 + b"9,Yes,0.9,b\n")
    assert (shown.columns, shown.rows[0]) == (["id", "label", "score", "kind"], ["7", "no", "0.1", "a"])
    assert (shown.label, shown.score, shown.label_candidates) == ("label", "score", ["label", "kind"])
    assert (shown.values["kind"], shown.positives) == (["a", "b"], {"label": "Yes"})


def test_columns_are_judged_on_the_rows_of_several_small_files(tmp_path):
    for part in range(3):
        pl.DataFrame({"label": [0, 1, 1], "customer": np.arange(3) + 3 * part}).write_csv(tmp_path / f"{part}.csv")
    with pytest.raises(InputError, match="Name the `score`"):
        read(Request(data=tmp_path))


@pytest.mark.parametrize("form", ["json", "xlsx", "-"])
def test_what_must_be_read_whole_is_refused_if_it_will_not_fit(tmp_path, monkeypatch, form):
    WRITERS.get(form, FRAME.write_excel)(path := tmp_path / "scores.xlsx")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"label,score")))
    monkeypatch.setattr(memory, "ALWAYS_THERE", 0)
    monkeypatch.setattr(memory, "free_memory", lambda: 10)
    with pytest.raises(InputError, match="can be read in parts"):
        read(Request(data="-" if form == "-" else path))


@pytest.mark.parametrize("opener", [open, lambda path: open(os.open(path, os.O_RDONLY), "rb"), gzip.open])  # noqa: SIM115
def test_a_file_that_was_given_open_is_never_written_over(tmp_path, opener):
    content = FRAME.write_csv().encode()
    (path := tmp_path / "a.csv").write_bytes(content := gzip.compress(content) if opener is gzip.open else content)
    with opener(path) as stream:
        point = cutline.evaluate("label", "score", data=stream).best("f1")
    with pytest.raises(InputError, match="never writes over"):
        point.save(path)
    assert path.read_bytes() == content
    assert "the input" not in python_call(point._point)


def test_a_pattern_stays_one_argument_on_windows(tmp_path, monkeypatch, capfd):
    for name in ("a.csv", "b.csv"):
        FRAME.write_csv(tmp_path / name)
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr("sys.argv", ["cutline", "eval", str(tmp_path / "*.csv"), "--label", "label", "--json"])
    with pytest.raises(SystemExit, match="0"):
        main()
    assert json.loads(capfd.readouterr().out)["rows"] == 8
