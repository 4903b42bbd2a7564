"""How many CPUs this process may really use. In a container that is far fewer than the host has."""

import math
import os
from collections.abc import Iterator
from pathlib import Path


def available_cpus(
    cgroups: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")
) -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([allowed, *map(math.ceil, _quotas(cgroups, membership))])


def _quotas(cgroups: Path, membership: Path) -> Iterator[float]:
    """The quota of this process's cgroup and of each one above it, in version 1 or 2."""
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, name = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        names = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
        group = Path(name.lstrip("/"))
        for level in (group, *group.parents):
            files = [cgroups / ("cpu" if controllers else "") / level / name for name in names]
            if files[0].exists():
                quota, period = " ".join(file.read_text() for file in files).split()
                if quota.isdigit():
                    yield int(quota) / int(period)
