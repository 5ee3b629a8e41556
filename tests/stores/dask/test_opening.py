import gzip
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import msgspec
import polars as pl
import psutil
import pytest

import cutline
from cutline.data.schema import Request
from cutline.hosts.workspace import Workspace
from cutline.stores import opening
from cutline.stores.dask import workers
from cutline.stores.dask.store import DaskStore
from cutline.stores.memory import MemoryStore
from cutline.stores.sizing import memory_needed


@pytest.fixture
def path(tmp_path, frame):
    frame.write_csv(tmp_path / "a.csv")
    return tmp_path / "a.csv"


def test_data_that_will_not_fit_goes_out_of_core_unasked(path, monkeypatch):
    monkeypatch.setattr(opening, "SURELY_FITS", 0)
    assert isinstance(cutline.evaluate(data=path)._model.store, MemoryStore)
    monkeypatch.setattr(opening, "free_memory", lambda: 10**6)
    assert isinstance(cutline.evaluate(data=path)._model.store, DaskStore)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(cutline.InputError, match=r"is free.*cutline\[dask\]"):
        cutline.evaluate(data=path)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"memory_limit": "lots"}, "1GB or more"),
        ({"memory_limit": "2"}, "1GB or more"),
        ({"memory_limit": "2GB", "scheduler": "x"}, "not both"),
        ({"memory_limit": "2GB", "weights": [1]}, "column's name"),
    ],
)
def test_bad_options(path, options, words):
    with pytest.raises(cutline.InputError, match=words):
        cutline.evaluate(data=path, **options)


def test_a_scheduler_that_does_not_answer(path, monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(cutline.InputError, match="No Dask scheduler answers"):
            cutline.evaluate(data=path, scheduler=f"tcp://127.0.0.1:{reserved.getsockname()[1]}")


def test_ordinary_files_do_not_import_dask(path):
    code = f"import sys, cutline; cutline.evaluate(data={str(path)!r}).auc; print('dask' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


def command(tmp_path, set_up, *arguments):
    (scratch := tmp_path / "scratch").mkdir()
    code = f"{set_up}\nfrom cutline.cli import main; main()"
    words = [sys.executable, "-c", code, *map(str, arguments), "--memory-limit", "2GB"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(words, env=os.environ | {"TMPDIR": str(scratch)}, **pipes), scratch


def test_a_full_disk_is_one_line_and_leaves_nothing(tmp_path, path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))"
    process, scratch = command(tmp_path, limit, "eval", path)
    errors = process.communicate(timeout=60)[1]
    assert (process.returncode, list(scratch.iterdir())) == (2, [])
    assert "set TMPDIR" in " ".join(errors.split())
    assert "Traceback" not in errors


def test_ctrl_c_leaves_nothing_and_only_loopback_is_opened(tmp_path, path):
    stall = (
        "import signal, time, cutline.stores.dask.shuffle as s; "
        "signal.signal(signal.SIGINT, signal.default_int_handler); "
        "s.merge = lambda *_: (print('merging', flush=True), time.sleep(0.5))"
    )
    process, scratch = command(tmp_path, stall, "eval", path)
    assert process.stdout.readline() == "merging\n"
    running = psutil.Process(process.pid)
    assert {
        each.laddr.ip for each in psutil.net_connections() if (each.pid, each.status) == (running.pid, "LISTEN")
    } <= {"127.0.0.1"}
    assert running.children() == []
    process.send_signal(signal.SIGINT)
    errors = process.communicate(timeout=60)[1]
    assert (process.returncode, list(scratch.iterdir())) == (130, [])
    assert "Traceback" not in errors


def test_the_report_and_the_page_work_from_disk(tmp_path, path):
    point = cutline.evaluate(data=path, by="zone", memory_limit="2GB").best("f1")
    point.report(tmp_path / "report.html")
    assert point.threshold_text in (tmp_path / "report.html").read_text()
    workspace = Workspace(point._point.model)
    shown = json.loads(
        workspace.answer("view", {**msgspec.to_builtins(workspace.opening), "search": True, "scene": True})
    )
    workspace.close()
    assert shown["scene"] is not None
    assert point.threshold_text in json.dumps(shown["point"])


def test_ctrl_c_inside_a_task_leaves_the_cluster_working(path):
    ev = cutline.evaluate(data=path, memory_limit="2GB")

    def interrupted(rows):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(ev._model.store.map_rows(interrupted))
    assert cutline.evaluate(data=path.read_bytes(), memory_limit="2GB").auc == pytest.approx(ev.auc, abs=1e-12)


def test_threads_may_start_the_cluster_at_once(path):
    code = (
        "import cutline; from concurrent.futures import ThreadPoolExecutor; "
        f"rows = lambda _: cutline.evaluate(data={str(path)!r}, memory_limit='2GB').rows; "
        "print(*ThreadPoolExecutor(8).map(rows, range(8)))"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert run.stdout.split() == ["20000"] * 8, run.stderr


def test_every_score_counts_toward_the_memory_needed(path):
    request = opening.opened(Request("label", "score", data=path))
    alone, several = (memory_needed(request.data, replace(request, rivals=more)) for more in ([], ["w", "n", "amount"]))
    assert several - alone > 3 * 24 * 20_000


@pytest.mark.parametrize("name", ["a.parquet", "a.csv.gz"])
def test_a_small_file_of_many_rows_goes_out_of_core(tmp_path, monkeypatch, name):
    many = pl.DataFrame({"label": [0, 1], "score": [0.1, 0.9]}).sample(30_000, with_replacement=True, seed=0)
    many.write_parquet(tmp_path / "a.parquet")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(many.write_csv().encode()))
    monkeypatch.setattr(opening, "free_memory", lambda: 10**6)
    assert isinstance(cutline.evaluate("label", "score", data=tmp_path / name)._model.store, DaskStore)


def test_a_temporary_file_is_closed_before_it_is_opened_by_name(tmp_path, frame):
    (path := tmp_path / "a.csv.gz").write_bytes(gzip.compress(frame.write_csv().encode(), 1))
    ev = cutline.evaluate(data=path, memory_limit="2GB")
    unpacked = set(Path(tempfile.gettempdir()).glob("cutline-*/cutline-*/*"))
    assert ev.rows == frame.height and unpacked
    assert not unpacked & {Path(each.path) for each in psutil.Process().open_files() if each.mode != "r"}
