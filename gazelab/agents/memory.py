"""Refuses a training that cannot fit in memory, before it starts."""

import math
import os
from pathlib import Path

from gazelab import files
from gazelab.agents.settings import TrainSettings
from gazelab.errors import InputError

_CGROUP_LIMIT = Path("/sys/fs/cgroup/memory.max")


def check_memory(settings: TrainSettings, replay_bytes: int) -> None:
    """Raise an InputError if the training needs more than the machine has, or cannot be stored."""
    sac, samples = settings.sac, settings.sac.eyes * settings.trial_ms
    # Three networks have two square layers each. The optimizer keeps six more arrays of that size.
    network_bytes = 3 * 2 * 7 * 4 * sac.hidden_size**2
    needs = {
        "episodes or sac.replay_share": replay_bytes,
        "sac.hidden_size": network_bytes,
        "sac.eyes, trial_ms or eye.substeps": 8 * samples * (20 + 12 * settings.eye.substeps),
    }
    remedy = f"Lower {max(needs, key=needs.__getitem__)}."
    stored, memory = replay_bytes + network_bytes, available_memory()
    needed = sum(needs.values()) + 2 * stored  # Saving a checkpoint makes two copies.
    if needed > memory:
        raise InputError(
            f"This training needs about {needed / 1e9:.1f} GB of memory, {replay_bytes / 1e9:.1f} "
            f"of them for its replay, and there are {memory / 1e9:.1f} GB. {remedy}"
        )
    if stored > 0.9 * files.MAX_STORED_BYTES:
        raise InputError(
            f"This training's replay and networks take {stored / 1e9:.1f} GB, which is more than a "
            f"checkpoint can hold. {remedy}"
        )


def available_memory() -> float:
    """The machine's memory, or its container's limit if that is less, in bytes."""
    if not hasattr(os, "sysconf"):
        return math.inf
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    limit = _CGROUP_LIMIT.read_text(encoding="ascii").strip() if _CGROUP_LIMIT.exists() else ""
    return min(memory, int(limit)) if limit.isdigit() else memory
