"""What a container, a batch job or a service may use. It sees the whole machine, but is held to its control group."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress

MEMBERSHIP, MOUNT = "/proc/self/cgroup", "/sys/fs/cgroup"


def _read(*path: str) -> str:
    with suppress(OSError), open(os.path.join(*path)) as file:
        return file.read()
    return ""


def _groups(controller: str) -> Iterator[str]:
    """The folder of this process's group and of each above it, whose limits all hold. Version 2 names no controller."""
    for line in _read(MEMBERSHIP).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            names = [name for name in path.split("/") if name]
            for depth in range(len(names) + 1):
                yield os.path.join(MOUNT, controller if controllers else "", *names[:depth])


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for group in _groups("cpu"):
        quota = _read(group, "cpu.max") or _read(group, "cpu.cfs_quota_us") + _read(group, "cpu.cfs_period_us")
        if quota[:1].isdecimal():
            allowed, period = map(int, quota.split())
            cores = min(cores, math.ceil(allowed / period))
    return cores


def free_memory() -> int:
    """Cached files do not count as used, because the system gives them up."""
    import psutil

    free = int(psutil.virtual_memory().available)
    for group in _groups("memory"):
        uses = dict(line.split() for line in _read(group, "memory.stat").splitlines())
        used = sum(int(uses.get(kind, 0)) for kind in ("anon", "total_rss"))
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            if (limit := _read(group, name).strip()).isdecimal():
                free = min(free, max(int(limit) - used, 0))
    return free
