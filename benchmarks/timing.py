"""What the benchmarks share: data, a fair clock, and tables."""

import os
import platform
import statistics
import time
import tracemalloc
from pathlib import Path

import numpy as np

import cutline


def scored_rows(rows, balance=0.5, seed=0):
    """Labels as int64, and probabilities with an AUC near 0.86."""
    random = np.random.default_rng(seed)
    labels = (random.random(rows) < balance).astype(np.int64)
    return labels, 1 / (1 + np.exp(0.75 - random.normal(size=rows) - 1.5 * labels))


def job(labels, scores, **options):
    ev = cutline.evaluate(labels, scores, **options)
    return ev.auc, ev.average_precision, ev.best("f1").f1


def peak_memory(run):
    """The most bytes that Python and NumPy hold at once during a call, beyond what they held before it."""
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def race(runners, rounds=5, seconds=0.2, cold=None):
    """Each runner's median seconds a call, and its answer. They take turns, so that a busy spell slows them all.

    A virtual machine may take back memory that lay free during the others' turns, so each turn's first call is timed
    apart. Its medians go into the dict `cold`.
    """
    answers, first, later = {}, {name: [] for name in runners}, {name: [] for name in runners}
    for _ in range(rounds):
        for name, run in runners.items():
            start = time.perf_counter()
            answers[name] = run()
            first[name].append(time.perf_counter() - start)
            calls, start = 0, time.perf_counter()
            while (taken := time.perf_counter() - start) < seconds:
                run()
                calls += 1
            later[name].append(taken / calls)
    if cold is not None:
        cold |= {name: statistics.median(taken) for name, taken in first.items()}
    return {name: statistics.median(taken) for name, taken in later.items()}, answers


def duration(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def start_table(*heads):
    print()
    print_row(*heads)
    print_row(*["---"] * len(heads))


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def machine():
    processor = platform.processor()
    if (info := Path("/proc/cpuinfo")).exists():
        names = (line.partition(":")[2].strip() for line in info.read_text().splitlines() if "model name" in line)
        processor = next(names, processor)
    return f"{processor}, {os.cpu_count()} cores, Python {platform.python_version()}, NumPy {np.__version__}"
