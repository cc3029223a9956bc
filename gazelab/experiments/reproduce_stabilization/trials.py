"""Runs the planned trials in a process pool. Each is stored, and is never run twice."""

import functools
import hashlib
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

import gazelab
from gazelab import config, files, runs
from gazelab.analysis.slip import sliding_slip
from gazelab.envs.head.trace import Trace
from gazelab.envs.head.trial import Trial
from gazelab.experiments.reproduce_stabilization.plan import Case
from gazelab.experiments.stabilize import measure
from gazelab.experiments.stabilize.settings import StabilizeSettings

FORMAT, VERSION = "stabilization trial", 1
_DISTURBANCE = ("rig", "frequency", "duration", "target_motion", "walk")
"""The settings that the plan varies and that matter with no control, a walk's seed aside."""
_SOURCES = (
    *("stabilization/**/*.py", "stabilization/**/*.toml", "envs/head/*.py", "models/**/*.xml"),
    *("analysis/slip.py", "experiments/stabilize/measure.py"),
)


class Outcome(NamedTuple):
    figures: dict[str, Any]
    each_second: Trace
    trace: Trace
    """Empty unless the case is plotted."""


class _Job(NamedTuple):
    case: Case
    name: str
    teacher: str
    """The name of the job whose internal models this one loads, if any."""
    saves_models: bool


def run_all(cases: list[Case], folder: Path, workers: int) -> list[Outcome]:
    """The outcome of each case. Those that `folder` already holds are reused."""
    teachers = {_name(case.after) for case in cases}
    jobs = [_Job(c, _name(c), _name(c.after), _name(c) in teachers) for c in cases]
    pending = {job.name: job for job in jobs if not (folder / job.name).exists()}
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))
    each = map if workers == 1 else pool.map
    try:
        with tqdm(total=len(pending), unit="trial", disable=None, smoothing=0) as progress:
            while pending:
                ready = [job for job in pending.values() if job.teacher not in pending]
                for name in each(functools.partial(_run, folder), ready):
                    del pending[name]
                    progress.update()
    finally:
        pool.shutdown(cancel_futures=True)
    return [load_outcome(folder / job.name) for job in jobs]


def load_outcome(path: Path) -> Outcome:
    header, arrays = files.load_arrays(path, FORMAT, VERSION)
    each_second, trace = (
        {key.removeprefix(part): array for key, array in arrays.items() if key.startswith(part)}
        for part in ("seconds.", "trace.")
    )
    figures = {key: np.nan if value is None else value for key, value in header["figures"].items()}
    return Outcome(figures, each_second, trace)


def _run(folder: Path, job: _Job) -> str:
    case, name, teacher, save_models = job
    settings = replace(case.settings, load=folder / f"models-{teacher}" if teacher else None)
    with Trial(settings) as trial:
        controller = measure.prepare_controller(settings, trial)
        ours = measure.measure(trial, controller)
    if save_models:
        controller.save(folder / f"models-{name}")
    figures = ours.figures
    if settings.schedule == "constant":
        disturbance = {name: getattr(settings, name) for name in _DISTURBANCE}
        seed = 0 if settings.is_periodic else settings.seed
        unstabilized = _unstabilized(seed=seed, **disturbance)
        figures = measure.compared(settings, ours, unstabilized)
        slip, without = sliding_slip(ours.ending), sliding_slip(unstabilized.ending)
        late = ours.ending["time_s"][: len(slip)] >= 4
        figures["worst_excess_deg_s"] = np.max(slip - 1.1 * without)
        figures["worst_ratio_from_4_s"] = np.max(slip[late] / without[late])
    arrays = {f"seconds.{key}": column for key, column in ours.each_second.items()}
    if case.plotted:
        arrays |= {f"trace.{key}": column for key, column in ours.ending.items()}
    files.save_arrays(folder / name, FORMAT, VERSION, {"figures": figures}, arrays)
    return name


@functools.lru_cache(maxsize=64)
def _unstabilized(**disturbance: Any) -> measure.Measurement:
    return measure.measure_unstabilized(StabilizeSettings(**disturbance))


def _name(case: Case | None) -> str:
    """A file name that changes with anything that the outcome depends on."""
    if case is None:
        return ""
    recipe = f"{config.to_dict(case.settings)} {case.plotted} {_name(case.after)} {_code_digest()}"
    return hashlib.sha256(recipe.encode()).hexdigest()[:20] + ".npz"


@functools.cache
def _code_digest() -> str:
    package = Path(gazelab.__file__).parent
    digest = hashlib.sha256(str(runs.versions()).encode())
    for path in sorted(path for pattern in _SOURCES for path in package.glob(pattern)):
        digest.update(path.read_bytes())
    return digest.hexdigest()
