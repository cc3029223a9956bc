"""Wall time and peak memory of whole commands, at their usual size and at ten times that.

    python benchmarks/commands.py [--slow] [--beside CHECKOUT]

Each runs twice: first with nothing in numba's cache, as after an install, and then again. `--slow`
adds the commands that train or sweep. `--beside` instead times a few commands in turns with another
checkout of gazelab.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

GAZELAB, CHECKOUT = Path(sys.executable).with_name("gazelab"), Path(__file__).resolve().parents[1]
COMMANDS = (
    "--help",
    "doctor",
    "evaluate --count 100",
    "evaluate --count 1000",
    "evaluate --count 10000 --from-origin",
    "evaluate --count 20 --video --film-count 2",
    "stabilize",
    "stabilize --duration 140",
    "stabilize --vision flow --scene room",
    "stabilize --config biomimetic-walk",
    "stabilize --retina geometric",
    "stabilize --retina geometric --duration 140",
    "record {run}",
    "spectacles",
    "clinic --weaken LR=0.8",
    "exam saccades",
    "exam",
    f"describe {CHECKOUT / 'examples' / 'camera_mast.urdf'}",
    "calibrate",
    "demo",
)
SLOW_COMMANDS = (
    "train --config quick",
    "train",
    "sweep sweep-labyrinth",
    "reproduce stabilization --quick",
    "reproduce saccades --quick",
)
FIRST_RUN = "stabilize --retina geometric"
COMPARED = (FIRST_RUN, f"{FIRST_RUN} --duration 300")


def measure(command: str, **environment: str) -> tuple[float, float]:
    """Seconds, and the largest process's megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        process = subprocess.Popen(
            [GAZELAB, *command.split()],
            cwd=folder,
            env=os.environ | environment,
            stdout=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, command
        return time.perf_counter() - start, usage.ru_maxrss / 1024


def compare(other: Path) -> None:
    with tempfile.TemporaryDirectory() as cache:
        for label, command in (("cold", FIRST_RUN), *(("warm", c) for c in COMPARED)):
            ours, theirs = (
                measure(command, PYTHONPATH=str(checkout), NUMBA_CACHE_DIR=cache)[0]
                for checkout in (CHECKOUT, other.resolve())
            )
            print(f"{ours:6.2f} s beside {theirs:6.2f} s  {label} gazelab {command}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slow", action="store_true")
    parser.add_argument("--beside", type=Path)
    flags = parser.parse_args()
    if flags.beside:
        compare(flags.beside)
        return
    for command in COMMANDS + SLOW_COMMANDS * flags.slow:
        with tempfile.TemporaryDirectory() as scratch:
            run, cache = Path(scratch, "run"), f"{scratch}/numba"
            if "{run}" in command:
                measure(f"{FIRST_RUN} --out {run}")
            cold, warm = (measure(command.format(run=run), NUMBA_CACHE_DIR=cache) for _ in range(2))
        line = f"{cold[0]:7.2f} s cold {warm[0]:7.2f} s warm {warm[1]:6.0f} MB  gazelab {command}"
        print(line, flush=True)


if __name__ == "__main__":
    main()
