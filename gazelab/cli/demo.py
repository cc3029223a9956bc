"""`gazelab demo`."""

from collections.abc import Sequence

from gazelab.cli import flags
from gazelab.experiments.demo import DemoSettings, run

DESCRIPTION = """Make saccades with the shipped policy, steady an iCub head, and film both.

Example: gazelab demo --out runs/demo
"""


def main(argv: Sequence[str]) -> None:
    settings, given = flags.parse("demo", DESCRIPTION, argv, DemoSettings, flags.RunFlags)
    out = given.folder("demo")
    flags.announce(run(settings, out, overwrite=given.overwrite), out)
