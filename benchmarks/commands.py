"""Wall time and peak memory of whole commands, at their usual size and at ten times that.

Each has run once before, so that numba's cache is warm. `--train` adds the default training.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

GAZELAB = Path(sys.executable).with_name("gazelab")
WARM_UP = ("evaluate --count 2", "stabilize --duration 1")
COMMANDS = (
    "--help",
    "evaluate --count 100",
    "evaluate --count 1000",
    "evaluate --count 10000 --from-origin",
    "evaluate --count 20 --video --film-count 2",
    "evaluate --count 20 --video --film-count 20",
    "demo",
)


def measure(command: str) -> tuple[float, float]:
    """Seconds, and the largest process's megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        process = subprocess.Popen(
            [GAZELAB, *command.split()], cwd=folder, stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, command
        return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    for command in WARM_UP:
        measure(command)
    for command in COMMANDS + ("train",) * ("--train" in sys.argv):
        print("{:7.2f} s {:6.0f} MB  gazelab".format(*measure(command)), command, flush=True)


if __name__ == "__main__":
    main()
