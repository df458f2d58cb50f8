"""Shares the CPU's cores out among the workers."""

import os
import sys


def usable_cores() -> list[int]:
    return sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else list(range(os.cpu_count() or 1))


def core_for(worker: int) -> int:
    """Counting starts from a core that depends on the process, so that runs side by side seldom pile up on one."""
    cores = usable_cores()
    return cores[(os.getpid() + worker) % len(cores)]


def keep_to(core: int) -> None:
    """Keeps this process, and those that it starts, on one core. Only Linux can.

    A worker and its engine wake each other twice a tic, which costs far less on one core than between two.
    """
    if sys.platform == "linux":
        os.sched_setaffinity(0, [core])
        # The one that is woken then lets the other go to sleep first.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
