"""`gazelab record`."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import tyro

from gazelab.cli import flags
from gazelab.experiments.record import RecordSettings, run

DESCRIPTION = """Film a finished run of evaluate, stabilize or train, without changing it.

Example: gazelab record runs/stabilize-1 --film.format gif --film.speed 0.5 --out runs/film
"""


@dataclasses.dataclass(frozen=True)
class RecordFlags(flags.RunFlags):
    """What to film, and where the film is written."""

    folder_to_film: Annotated[tyro.conf.Positional[Path | None], tyro.conf.arg(metavar="RUN")] = (
        None
    )
    """The finished run."""


def main(argv: Sequence[str]) -> None:
    settings, given = flags.parse("record", DESCRIPTION, argv, RecordSettings, RecordFlags)
    settings = dataclasses.replace(settings, source=given.folder_to_film or settings.source)
    print(f"Video: {run(settings, given.folder('record'), overwrite=given.overwrite)['video']}")
