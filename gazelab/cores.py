"""How many cores this process may use."""

import os


def available_cores() -> int:
    """The cores that the process is bound to, which on a cluster is fewer than the machine has."""
    has_affinity = hasattr(os, "sched_getaffinity")
    return len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
