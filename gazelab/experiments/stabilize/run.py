"""Runs `gazelab stabilize` and writes its folder."""

import dataclasses
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from tqdm import tqdm

from gazelab import config, files, gl, runs
from gazelab.envs.head.trace import Trace
from gazelab.envs.head.trial import Trial
from gazelab.errors import InputError
from gazelab.experiments import measure
from gazelab.experiments.stabilize import report
from gazelab.experiments.stabilize.settings import StabilizeSettings
from gazelab.experiments.stabilize.unstabilized import measuring_unstabilized
from gazelab.reporting.settings import FilmSettings
from gazelab.stabilization import model_file
from gazelab.stabilization.controller import Controller

NUMBER = "%.8g"
"""How trace.csv writes each."""


def run(settings: StabilizeSettings, out: Path, *, overwrite: bool = False) -> dict[str, Any]:
    """Run the trial, write trace.csv, report.html and summary.json, and return the summary.

    Args:
        settings: The trial and its controller.
        out: The run's folder.
        overwrite: Replace an earlier run of `stabilize` there, once this one is complete.
    """
    settings = config.checked(settings)
    with Trial(settings) as trial:
        settings.check_effect(trial.duration)
        controller = measure.prepare_controller(settings, trial)
        _check_saving(settings, overwrite)
        if settings.video:
            gl.check()
        with (
            runs.start(out, "stabilize", settings, overwrite=overwrite) as folder,
            measuring_unstabilized(trial) as wait_for_unstabilized,
        ):
            models = settings.save and folder.extra_output(settings.save)
            if models:
                controller.save(models)  # A controller with nothing to save fails before the trial.
            ours = _measure_to_file(trial, controller, folder.path / "trace.csv")
            if models:
                controller.save(models)
            unstabilized = wait_for_unstabilized()
            video = None
            if settings.video:
                from gazelab.experiments.stabilize.film import film_trace

                video = folder.path / f"video.{settings.film.format}"
                film_trace(settings, ours.figures, folder.path / "trace.csv", video, settings.film)
            notes = trial.recording.notes if trial.recording else ()
            verdict = report.write(folder, settings, ours, unstabilized, notes, video)
            figures = measure.compared(ours, unstabilized)
            spells = [dataclasses.asdict(spell) for spell in ours.health.spells]
            return folder.finish({"verdict": verdict, **figures, "health": spells})


def film_run(run_folder: Path, path: Path, film: FilmSettings) -> None:
    """Write a film (.mp4 or .gif) of a finished run, from its trace."""
    from gazelab.experiments.stabilize.film import film_trace  # It loads the video libraries.

    summary = runs.read_summary(run_folder)
    settings = config.load(StabilizeSettings, run_folder / "config.toml")
    film_trace(settings, summary, run_folder / "trace.csv", path, film)


def _check_saving(settings: StabilizeSettings, overwrite: bool) -> None:
    """Refuse now, and not after the trial, a --save that would lose a file."""
    save = settings.save
    if save is None or not save.exists() or (settings.load and save.samefile(settings.load)):
        return
    if save.is_dir():
        raise InputError(f"--save {save} is a folder. Name a file, such as models.npz.")
    try:
        files.load_arrays(save, model_file.KIND, model_file.VERSION)
    except InputError as error:
        raise InputError(
            f"{save} exists, and --overwrite replaces only a file of internal models. "
            "Choose another --save."
        ) from error
    if not overwrite:
        raise InputError(f"{save} exists. Choose another --save, or add --overwrite.")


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
    columns = np.array(list(block.values()), float)
    # A third of the columns never change, so their text is made once.
    is_constant = (columns.view(np.int64) == columns[:, :1].view(np.int64)).all(axis=1)
    firsts = [NUMBER % value for value in columns[:, 0]]
    line = ",".join(np.where(is_constant, firsts, NUMBER)) + "\n"
    numbers = tuple(columns[~is_constant].T.ravel().tolist())
    file.write((line * columns.shape[1] % numbers).replace("nan", "NaN"))
