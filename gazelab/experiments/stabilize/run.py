"""Runs `gazelab stabilize` and writes its folder."""

import tempfile
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from tqdm import tqdm

from gazelab import config, files, gl, runs
from gazelab.envs.head.trace import Trace
from gazelab.envs.head.trial import Trial
from gazelab.errors import InputError
from gazelab.experiments.stabilize import measure, report
from gazelab.experiments.stabilize.settings import StabilizeSettings
from gazelab.stabilization.controller import Controller


def run(settings: StabilizeSettings, out: Path, *, overwrite: bool = False) -> dict[str, Any]:
    """Run the trial, write trace.csv, report.html and summary.json, and return the summary."""
    settings = config.checked(settings)
    with Trial(settings) as trial:
        controller = measure.prepare_controller(settings, trial)
        _check_saving(settings, controller, overwrite)
        if settings.video:
            gl.check()
        with runs.start(out, "stabilize", settings, overwrite=overwrite) as folder:
            ours = _measure_to_file(trial, controller, out / "trace.csv")
            if settings.save is not None:
                controller.save(settings.save)
            unstabilized = measure.measure_unstabilized(settings)
            video = None
            if settings.video:
                from gazelab.experiments.stabilize.film import film_trace

                video = out / f"video.{settings.film.format}"
                film_trace(settings, out / "trace.csv", video, settings.film)
            notes = trial.recording.notes if trial.recording else ()
            verdict = report.write(folder, settings, ours, unstabilized, notes, video)
            figures = measure.compared(settings, ours, unstabilized)
            return folder.finish({"verdict": verdict, **figures})


def _check_saving(settings: StabilizeSettings, controller: Controller, overwrite: bool) -> None:
    """Refuse now, and not after the trial, a --save that cannot work or would lose a file."""
    if settings.save is None:
        return
    if settings.save.is_dir():
        raise InputError(f"--save {settings.save} is a folder. Name a file, such as models.npz.")
    if settings.save.exists() and settings.save != settings.load and not overwrite:
        raise InputError(f"{settings.save} exists. Choose another --save, or add --overwrite.")
    with tempfile.TemporaryDirectory() as folder:
        controller.save(Path(folder, settings.save.name))


def _measure_to_file(trial: Trial, controller: Controller, path: Path) -> measure.Measurement:
    progress = tqdm(total=round(trial.duration), unit="s", delay=3, leave=False, disable=None)
    with progress, files.atomic(path) as partial, partial.open("w", encoding="utf-8") as file:

        def write(block: Trace) -> None:
            _append(file, block)
            progress.update(round(trial.time) - progress.n)

        return measure.measure(trial, controller, write)


def _append(file: TextIO, block: Trace) -> None:
    """Write rows of numbers, after the header if they are the first. A missing one is NaN."""
    if file.tell() == 0:
        file.write(",".join(block) + "\n")
    line = ",".join(["%.8g"] * len(block)) + "\n"
    rows = np.column_stack(list(block.values())).tolist()
    file.write("".join(line % tuple(row) for row in rows).replace("nan", "NaN"))
