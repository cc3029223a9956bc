"""`gazelab compare`."""

import dataclasses
import importlib.util
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import tyro

from gazelab.cli import flags
from gazelab.errors import InputError
from gazelab.experiments.compare.settings import CompareSettings

DESCRIPTION = """Find the saccades in eye-tracker recordings, and set them beside the model's.

Example: gazelab compare subject.asc --screen-cm 53 30 --distance-cm 65 --out runs/subject
"""


@dataclasses.dataclass(frozen=True)
class CompareFlags(flags.RunFlags):
    recordings: Annotated[
        tuple[Path, ...], tyro.conf.Positional, tyro.conf.arg(metavar="FILE...")
    ] = ()
    """EyeLink ASC files, or tables from other trackers. Any may be packed with gzip."""


def main(argv: Sequence[str]) -> None:
    settings, given = flags.parse("compare", DESCRIPTION, argv, CompareSettings, CompareFlags)
    if importlib.util.find_spec("pymovements") is None:
        raise InputError(
            'compare needs pymovements. In the gazelab checkout, run: pip install ".[compare]"'
        )
    logging.basicConfig()  # Or pymovements would set every library to log its INFO lines.
    from gazelab.experiments.compare.run import run

    out = given.folder("compare")
    settings = dataclasses.replace(settings, files=given.recordings or settings.files)
    flags.announce(run(settings, out, overwrite=given.overwrite), out)
