"""No input is written over, no log is erased, and no draft is left behind."""

import signal
import subprocess
import sys
import time

import pytest

import cutline
from cutline import progress

CUTLINE = f"{sys.executable} -m cutline"
ROWS = "label,score\n1,0.9\n0,0.2\n1,0.6\n0,0.7\n"


def shell(line, folder):
    (folder / "a.csv").write_text(ROWS)
    return subprocess.run(["bash", "-c", line], cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("line", ["table - -o a.csv < a.csv", "eval - --save a.csv < a.csv", "table a.csv >> a.csv"])
def test_a_redirected_input_is_never_written(tmp_path, line):
    run = shell(f"{CUTLINE} {line}", tmp_path)
    assert (run.returncode, (tmp_path / "a.csv").read_text()) == (2, ROWS) and "is an input" in run.stderr


@pytest.mark.parametrize("target", ["/dev/stdout >> log", "/dev/fd/3 3>> log"])
def test_a_log_is_added_to(tmp_path, target):
    assert shell(f"echo earlier > log; {CUTLINE} eval a.csv --save {target}", tmp_path).returncode == 0
    assert (tmp_path / "log").read_text().startswith('earlier\n{\n  "format": "cutline-decision"')


@pytest.mark.parametrize("name", ["t.parquet", "t.csv"])
def test_a_full_disk_is_bad_input_and_keeps_the_old_file(tmp_path, name):
    run = shell(f"echo old > {name}; ulimit -f 64; {CUTLINE} simulate --samples 200000 -o {name}", tmp_path)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1) and "File too large" in run.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.csv": ROWS, name: "old\n"}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("name", ["t.parquet", "t.csv"])
def test_a_signal_leaves_no_draft(tmp_path, stop, name):
    script = (
        "import itertools, signal, time, polars as pl;"
        "from cutline.cli.commands.frames import frame_writer;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        f"frame_writer({name!r})((time.sleep(0.01) or pl.DataFrame([[n]]) for n in itertools.count()), ())"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        while not any(tmp_path.iterdir()) and process.poll() is None:
            time.sleep(0.05)
        time.sleep(0.2)
        process.send_signal(stop)
        assert process.wait(30) == -stop
    assert not any(tmp_path.iterdir())


def test_a_library_call_prints_no_progress(monkeypatch, capfd):
    monkeypatch.setattr(progress, "QUIET_SECONDS", -1)
    cutline.evaluate(*cutline.simulate()).bootstrap(resamples=200)
    assert capfd.readouterr() == ("", "")
