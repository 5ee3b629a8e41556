import os
import subprocess
import sys

import pytest

from cutline import limits

MB = 10**6
VERSION_2 = {
    "job/memory.max": 500 * MB,
    "job/memory.stat": f"anon {200 * MB}\nfile {250 * MB}",
    "job/cpu.max": "250000 100000",
    "job/step/memory.max": "max",
    "job/step/cpu.max": "max 100000",
    "other/memory.max": MB,
}
VERSION_1 = {
    "memory/job/step/memory.limit_in_bytes": 2**63 - 4096,
    "memory/job/memory.limit_in_bytes": 500 * MB,
    "memory/job/memory.stat": f"rss 0\ntotal_rss {200 * MB}",
    "cpu/cpu.cfs_quota_us": -1,
    "cpu/job/step/cpu.cfs_quota_us": 250000,
    "cpu/job/step/cpu.cfs_period_us": 100000,
}
CONTAINER = {"memory.max": 300 * MB, "cpu.max": "300000 100000"}


@pytest.mark.parametrize(
    ("membership", "files"),
    [("0::/job/step", VERSION_2), ("4:memory:/job/step\n2:cpu,cpuacct:/job/step", VERSION_1), ("0::/", CONTAINER)],
)
def test_the_limits_of_every_enclosing_group_hold(tmp_path, monkeypatch, membership, files):
    for name, content in {**files, "membership": membership}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(limits, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(limits, "MOUNT", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert (limits.free_memory(), limits.usable_cores()) == (300 * MB, 3)


FORKING = """
import multiprocessing, numpy as np, polars as pl, cutline

def attempt(code):
    try:
        eval(code)
        return "answered"
    except cutline.InputError as error:
        return error.code

def in_a_fork(*codes):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(*(pool.apply_async(attempt, [code]).get(30) for code in codes))

text = b"y_true,score,amount,g\\n" + b"1,0.9,5,a\\n0,0.2,7,b\\n1,0.1,1,a\\n" * 50_000
labels, scores = np.arange(300_000) % 2, np.arange(300_000) / 7
in_a_fork("cutline.evaluate(data=text).auc")
ev, on_disk = cutline.evaluate(data=text), cutline.evaluate(data=text, by="g", memory_limit="2GB")
frame = pl.read_csv(text)
in_a_fork("cutline.evaluate(labels, scores).best('f1')", "ev.best('f1')", "on_disk.best('f1').by_group()",
          "cutline.evaluate('y_true', 'score', data=frame).auc")
in_a_fork("cutline.evaluate(data=text)", "cutline.evaluate(data=frame.lazy())", "ev.at(0.1).cases('fp')",
          "ev.best(cutline.Cost(fp=1, fn='amount'))", "on_disk.best(cutline.Cost(fp=1, fn='amount'))",
          "cutline.evaluate(frame['g'], frame['score'], positive='a')")
"""


def test_a_forked_process_answers_or_says_what_to_do():
    run = subprocess.run([sys.executable, "-c", FORKING], capture_output=True, text=True, timeout=120)
    assert run.stdout.split() == ["answered"] * 5 + ["forked_process"] * 6, run.stderr
