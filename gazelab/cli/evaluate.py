"""`gazelab evaluate`."""

from collections.abc import Sequence

from gazelab.cli import flags
from gazelab.experiments.evaluate.settings import EvaluateSettings

DESCRIPTION = """Make saccades with a trained policy, and measure them.

Example: gazelab evaluate --policy runs/hasty --targets targets.csv --video
"""


def main(argv: Sequence[str]) -> None:
    settings, given = flags.parse("evaluate", DESCRIPTION, argv, EvaluateSettings, flags.RunFlags)
    from gazelab.experiments.evaluate.run import run

    out = given.folder("evaluate")
    flags.announce(run(settings, out, overwrite=given.overwrite), out)
