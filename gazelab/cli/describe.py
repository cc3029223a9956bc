"""`gazelab describe`."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import tyro

from gazelab.cli import flags
from gazelab.experiments.describe.settings import DescribeSettings

DESCRIPTION = """Write a head description, head.toml, from a robot's MJCF or URDF.

Example: gazelab describe robot.urdf --joints head_pan head_tilt --camera camera_link --out my_head
"""


@dataclasses.dataclass(frozen=True)
class DescribeFlags(flags.RunFlags):
    """The robot, and where its description is written."""

    robot_file: Annotated[tyro.conf.Positional[Path | None], tyro.conf.arg(metavar="ROBOT")] = None
    """An MJCF or URDF file. Put it before --joints."""


def main(argv: Sequence[str]) -> None:
    settings, given = flags.parse("describe", DESCRIPTION, argv, DescribeSettings, DescribeFlags)
    from gazelab.experiments.describe.run import run

    settings = dataclasses.replace(settings, robot=given.robot_file or settings.robot)
    out = given.folder("describe")
    summary = run(settings, out, overwrite=given.overwrite)
    notes = (f"- {note}" for note in summary["notes"])
    print(summary["verdict"], *notes, f"Description: {out / 'head.toml'}", sep="\n")
