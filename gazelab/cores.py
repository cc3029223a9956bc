"""How many cores this process may use."""

import multiprocessing
import os


def available_cores() -> int:
    """The cores that the process is bound to, which on a cluster is fewer than the machine has."""
    has_affinity = hasattr(os, "sched_getaffinity")
    return len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1


def has_spare_core() -> bool:
    """Whether work may be put on a second core. A worker, as of a sweep, has only its own."""
    return multiprocessing.parent_process() is None and available_cores() > 1
