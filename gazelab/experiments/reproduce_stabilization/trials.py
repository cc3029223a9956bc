"""Runs the planned trials in parallel. Each is stored, and is never run twice."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gazelab import files, jobs
from gazelab.analysis.slip import sliding_slip
from gazelab.envs.head.trace import Trace
from gazelab.envs.head.trial import Trial
from gazelab.experiments import measure
from gazelab.experiments.reproduce_stabilization import floors
from gazelab.experiments.reproduce_stabilization.plan import BoundCase, Case
from gazelab.experiments.stabilize.settings import StabilizeSettings

FORMAT, VERSION = "stabilization trial", 1
_DISTURBANCE = ("rig", "frequency", "duration", "target_motion", "walk")
"""The settings that the plan varies and that matter with no control, a walk's seed aside."""


class Outcome(NamedTuple):
    figures: dict[str, Any]
    each_second: Trace
    trace: Trace
    """Empty unless the case is plotted."""


@dataclass(frozen=True)
class _Recipe:
    """All that a trial's stored outcome depends on."""

    settings: StabilizeSettings
    plotted: bool
    saves_models: bool
    teacher: str
    """The file name of the trial whose internal models this one starts from, if any."""


def run_all(
    cases: list[Case], folder: Path, workers: int | None, scheduler: str | None = None
) -> list[Outcome]:
    """The outcome of each case. Those that `folder` already holds are reused."""
    teachers = {repr(case.after.settings) for case in cases if case.after}

    def job_for(case: Case) -> jobs.Job:
        teacher = job_for(case.after).result.name if case.after else ""
        recipe = _Recipe(case.settings, case.plotted, repr(case.settings) in teachers, teacher)
        return jobs.Job(_run, recipe, folder, "{key}.npz")

    planned = [job_for(case) for case in cases]
    with jobs.Workers(workers, scheduler) as pool:
        while waiting := {job.result.name: job for job in planned if not job.is_done}:
            ready = [job for job in waiting.values() if job.settings.teacher not in waiting]
            pool.complete(ready, "trial")
    return [load_outcome(job.result) for job in planned]


def run_bounds(
    cases: list[BoundCase], folder: Path, workers: int | None, scheduler: str | None = None
) -> list[list[float]]:
    """Each case's linear bound for each of its test seeds. They are stored and reused too."""
    planned = [jobs.Job(_fit_bound, case, folder, "bound-{key}.npz") for case in cases]
    with jobs.Workers(workers, scheduler) as pool:
        pool.complete(planned, "bound")
    return [load_outcome(job.result).figures["slip_deg_s"] for job in planned]


def load_outcome(path: Path) -> Outcome:
    header, arrays = files.load_arrays(path, FORMAT, VERSION)
    each_second, trace = (
        {key.removeprefix(part): array for key, array in arrays.items() if key.startswith(part)}
        for part in ("seconds.", "trace.")
    )
    figures = {key: np.nan if value is None else value for key, value in header["figures"].items()}
    return Outcome(figures, each_second, trace)


def _run(recipe: _Recipe, path: Path) -> None:
    models = path.with_name(f"models-{recipe.teacher}") if recipe.teacher else None
    settings = replace(recipe.settings, load=models)
    with Trial(settings) as trial:
        controller = measure.prepare_controller(settings, trial)
        ours = measure.measure(trial, controller)
    if recipe.saves_models:
        controller.save(path.with_name(f"models-{path.name}"))
    figures = ours.figures
    if settings.schedule == "constant" and settings.frequency > 0:
        disturbance = {name: getattr(settings, name) for name in _DISTURBANCE}
        seed = 0 if settings.is_periodic else settings.seed
        unstabilized = _unstabilized(seed=seed, **disturbance)
        figures = measure.compared(ours, unstabilized)
        slip, without = sliding_slip(ours.ending), sliding_slip(unstabilized.ending)
        late = ours.ending["time_s"][: len(slip)] >= 4
        figures["worst_excess_deg_s"] = np.max(slip - 1.1 * without)
        figures["worst_ratio_from_4_s"] = np.max(slip[late] / without[late])
    if settings.rig == "walk":
        figures["translation_slip_v_deg_s"] = floors.translation_slip(ours.ending, trial.head)
    arrays = {f"seconds.{key}": column for key, column in ours.each_second.items()}
    if recipe.plotted:
        arrays |= {f"trace.{key}": column for key, column in ours.ending.items()}
    files.save_arrays(path, FORMAT, VERSION, {"figures": figures}, arrays)


def _fit_bound(case: BoundCase, path: Path) -> None:
    figures = {"slip_deg_s": floors.bound(case).tolist()}
    files.save_arrays(path, FORMAT, VERSION, {"figures": figures}, {})


@functools.lru_cache(maxsize=64)
def _unstabilized(**disturbance: Any) -> measure.Measurement:
    return measure.measure_unstabilized(Trial(StabilizeSettings(retina="geometric", **disturbance)))
