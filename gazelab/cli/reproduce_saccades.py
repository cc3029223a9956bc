"""`gazelab reproduce saccades`."""

import dataclasses
from collections.abc import Sequence

from gazelab import runs
from gazelab.cli import flags
from gazelab.experiments.reproduce_saccades.settings import ReproduceSettings

COMMAND = "reproduce saccades"
DESCRIPTION = """Repeat the experiments of Teixeira, Van Opstal and Bernardino, beside the paper.

Run again, it reuses finished trainings and resumes interrupted ones. Without --out, a full run is
written to runs/reproduce-saccades.

Example: gazelab reproduce saccades --quick
"""


@dataclasses.dataclass(frozen=True)
class Flags(flags.RunFlags):
    workers: int | None = None
    """Trainings that run at once. By default, one a core."""


def main(argv: Sequence[str]) -> None:
    settings, given = flags.parse(COMMAND, DESCRIPTION, argv, ReproduceSettings, Flags)
    from gazelab.experiments.reproduce_saccades.run import run

    if given.out is None and not settings.quick:
        given = dataclasses.replace(given, out=runs.DEFAULT_PARENT / "reproduce-saccades")
    out = given.folder(COMMAND)
    flags.announce(run(settings, out, overwrite=given.overwrite, workers=given.workers), out)
