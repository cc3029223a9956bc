"""`gazelab stabilize`."""

from collections.abc import Sequence

from gazelab.cli import flags
from gazelab.experiments.stabilize.settings import StabilizeSettings

DESCRIPTION = """Steady a head's camera on a moving rig, and measure the retinal slip.

Example: gazelab stabilize --rig torso --frequency 1.5 --video --out runs/torso
"""


def main(argv: Sequence[str]) -> None:
    settings, run_flags = flags.parse(
        "stabilize", DESCRIPTION, argv, StabilizeSettings, flags.RunFlags
    )
    from gazelab.experiments.stabilize.run import run

    out = run_flags.folder("stabilize")
    summary = run(settings, out, overwrite=run_flags.overwrite)
    flags.announce(summary, out)
