"""`gazelab spectacles`."""

from collections.abc import Sequence

from gazelab.cli import flags
from gazelab.experiments.spectacles.settings import SpectaclesSettings

DESCRIPTION = """Adapt the VOR to spectacles, with and without a lesion, and measure it in the dark.

Example: gazelab spectacles --magnifications 2 0.5 --out runs/spectacles
"""


def main(argv: Sequence[str]) -> None:
    settings, given = flags.parse(
        "spectacles", DESCRIPTION, argv, SpectaclesSettings, flags.RunFlags
    )
    from gazelab.experiments.spectacles.run import run

    out = given.folder("spectacles")
    flags.announce(run(settings, out, overwrite=given.overwrite), out)
