"""`gazelab reproduce stabilization`."""

from collections.abc import Sequence

from gazelab.cli import flags
from gazelab.experiments.reproduce_stabilization.settings import ReproduceSettings

COMMAND = "reproduce stabilization"
DESCRIPTION = """Repeat the experiments of Vannucci et al. 2017, beside the paper and the baselines.

Run again with the same --out, it reuses the trials that have finished.

Example: gazelab reproduce stabilization --quick --out runs/stabilization
"""


def main(argv: Sequence[str]) -> None:
    settings, given = flags.parse(
        COMMAND, DESCRIPTION, argv, ReproduceSettings, flags.ReproductionFlags
    )
    from gazelab.experiments.reproduce_stabilization.run import run

    out = given.folder(COMMAND)
    summary = run(
        settings, out, overwrite=given.overwrite, workers=given.workers, scheduler=given.scheduler
    )
    flags.announce(summary, out)
