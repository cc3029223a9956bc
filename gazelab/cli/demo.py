"""`gazelab demo`."""

from collections.abc import Sequence

from gazelab.cli import flags
from gazelab.experiments.demo.run import run
from gazelab.experiments.demo.settings import DemoSettings

DESCRIPTION = """Film a trained eye, the virtual subject and two robots, under one report.

Example: gazelab demo --out runs/demo
"""


def main(argv: Sequence[str]) -> None:
    settings, given = flags.parse("demo", DESCRIPTION, argv, DemoSettings, flags.RunFlags)
    out = given.folder("demo")
    flags.announce(run(settings, out, overwrite=given.overwrite), out)
