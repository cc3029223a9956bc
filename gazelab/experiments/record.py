"""Film a finished run into a folder of its own."""

import dataclasses
import tempfile
from pathlib import Path
from typing import Any

from gazelab import config, gl, runs
from gazelab.config import Count, Seed
from gazelab.errors import InputError
from gazelab.experiments.evaluate.settings import EvaluateSettings
from gazelab.reporting.settings import FilmSettings

FILMABLE = ("evaluate", "stabilize", "train")


@dataclasses.dataclass(frozen=True)
class RecordSettings:
    source: Path | None = None
    """The finished run, which RUN also names."""
    film_count: Count = 8
    """How many saccades a film of the eye shows."""
    seed: Seed = 0
    """Draws the targets when a training run is filmed."""
    film: FilmSettings = FilmSettings()


def run(settings: RecordSettings, out: Path, *, overwrite: bool = False) -> dict[str, Any]:
    """Write video.mp4 or video.gif in `out`, and return the summary."""
    settings = config.checked(settings)
    if settings.source is None:
        raise InputError("Name the run to film: gazelab record RUN.")
    command = runs.read_summary(settings.source)["command"]
    if command not in FILMABLE:
        raise InputError(
            f"{settings.source} is a `gazelab {command}` run. Name one of {', '.join(FILMABLE)}."
        )
    gl.check()
    with runs.start(out, "record", settings, overwrite=overwrite) as folder:
        video = folder.path / f"video.{settings.film.format}"
        if command == "stabilize":
            from gazelab.experiments.stabilize.run import film_run

            film_run(settings.source, video, settings.film)
        else:
            _film_eye(settings, settings.source, command == "train", video)
        return folder.finish({"video": out / video.name})


def _film_eye(settings: RecordSettings, source: Path, is_training: bool, video: Path) -> None:
    from gazelab.experiments.evaluate.run import film_run
    from gazelab.experiments.evaluate.run import run as evaluate

    with tempfile.TemporaryDirectory() as scratch:
        if is_training:
            trial = EvaluateSettings(policy=source, count=settings.film_count, seed=settings.seed)
            source = Path(scratch)
            evaluate(trial, source)
        film_run(source, video, settings.film, settings.film_count)
