"""`gazelab reproduce stabilization`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from gazelab.cli import flags
from gazelab.errors import InputError
from gazelab.experiments.reproduce_stabilization.settings import ReproduceSettings

COMMAND = "reproduce stabilization"
DESCRIPTION = """Repeat the experiments of Vannucci et al. 2017, beside the paper and the baselines.

Run again with the same --out, it reuses the trials that have finished.

Example: gazelab reproduce stabilization --quick --out runs/stabilization
"""


@dataclass(frozen=True)
class Flags(flags.RunFlags):
    workers: int = os.cpu_count() or 1
    """Trials that run at once."""


def main(argv: Sequence[str]) -> None:
    settings, run_flags = flags.parse(COMMAND, DESCRIPTION, argv, ReproduceSettings, Flags)
    if run_flags.workers < 1:
        raise InputError(f"--workers is {run_flags.workers}. Give 1 or more.")
    from gazelab.experiments.reproduce_stabilization.run import run

    out = run_flags.folder(COMMAND)
    summary = run(settings, out, overwrite=run_flags.overwrite, workers=run_flags.workers)
    flags.announce(summary, out)
