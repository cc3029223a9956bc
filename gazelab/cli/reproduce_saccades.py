"""`gazelab reproduce saccades`."""

import dataclasses
from collections.abc import Sequence

from gazelab import runs
from gazelab.cli import flags
from gazelab.experiments.reproduce_saccades.settings import SaccadeReproductionSettings

COMMAND = "reproduce saccades"
DESCRIPTION = """Repeat the experiments of Teixeira, Van Opstal and Bernardino, beside the paper.

Run again, it reuses finished trainings and resumes interrupted ones. Without --out, a full run is
written to runs/reproduce-saccades.

Example: gazelab reproduce saccades --quick
"""


def main(argv: Sequence[str]) -> None:
    settings, given = flags.parse(
        COMMAND, DESCRIPTION, argv, SaccadeReproductionSettings, flags.ReproductionFlags
    )
    from gazelab.experiments.reproduce_saccades.run import run

    if given.out is None and not settings.quick:
        given = dataclasses.replace(given, out=runs.DEFAULT_PARENT / "reproduce-saccades")
    out = given.folder(COMMAND)
    summary = run(
        settings, out, overwrite=given.overwrite, workers=given.workers, scheduler=given.scheduler
    )
    flags.announce(summary, out)
