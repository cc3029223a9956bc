"""Runs `gazelab sweep` and writes its folder."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from gazelab import config, jobs, runs
from gazelab.errors import InputError
from gazelab.experiments.stabilize.settings import StabilizeSettings
from gazelab.experiments.sweep import results
from gazelab.experiments.sweep.plan import GridRun, label, plan, saving_in
from gazelab.experiments.sweep.settings import SweepSettings


def run(
    settings: SweepSettings,
    out: Path,
    *,
    overwrite: bool = False,
    scheduler: str | None = None,
    workers: int | None = None,
) -> dict[str, Any]:
    """Do the runs that `out` does not hold yet, tabulate them all, and return the summary.

    Args:
        settings: The sweep.
        out: Its folder, with a folder for each run under runs/.
        overwrite: Replace the tables of a sweep that this one does not include. Runs are kept.
        scheduler: The address of a Dask scheduler; None for a pool of local processes.
        workers: The size of that pool; None for a process a core.
    """
    settings = config.checked(settings)
    planned = plan(settings, out)
    overwrite = overwrite or _extends_earlier_sweep(out, planned)
    inputs = {
        path for one in planned if one.job for path in config.input_files(one.job.settings).values()
    }
    with (
        jobs.Workers(workers, scheduler) as pool,
        runs.start(out, "sweep", settings, overwrite=overwrite, reads=inputs) as sweep,
    ):
        skipped = sum(one.job.is_done for one in planned if one.job)
        failures = _run_all(pool, planned)
        verdict = results.write(sweep, settings, planned, failures)
        done = [one.name for one, failure in zip(planned, failures, strict=True) if not failure]
        counts = {"finished": len(done), "skipped": skipped, "failed": len(planned) - len(done)}
        return sweep.finish({"verdict": verdict, **counts, "finished_runs": done})


def _extends_earlier_sweep(out: Path, planned: Sequence[GridRun]) -> bool:
    """Whether `out` holds a finished sweep, and this one has the settings of each of its runs."""
    if not (runs.is_finished(out) and runs.command_of(out) == "sweep"):
        return False

    def identity(settings: Any) -> str:
        if isinstance(settings, StabilizeSettings):
            settings = saving_in(out, settings.without_idle())
        return repr(config.to_dict(settings))

    settings = [one.job.settings for one in planned if one.job]
    included = set(map(identity, settings))
    finished = set(map(str, runs.read_summary(out, finished_runs=list)["finished_runs"]))
    for name in finished - {one.name for one in planned}:
        try:
            earlier = identity(config.load(type(settings[0]), out / "runs" / name / runs.CONFIG))
        except InputError:
            earlier = None
        if earlier not in included:
            raise InputError(
                f"{out} holds a sweep with runs that this one lacks. Choose another --out, or add "
                "--overwrite to replace its tables; its runs are kept."
            )
    return True


def _run_all(pool: jobs.Workers, planned: Sequence[GridRun]) -> list[str | None]:
    """Each run's reason for failing, or None. A failure is printed as soon as it is known."""

    def announce(one: GridRun, failure: str) -> None:
        values = {**one.point, "seed": one.seed}
        where = ", ".join(f"{name} = {label(value)}" for name, value in values.items())
        tqdm.write(f"Failed ({where}): {failure}", file=sys.stderr)

    for one in planned:
        if one.refusal:
            announce(one, one.refusal)
    by_name, failures = {one.name: one for one in planned}, {}
    for job, error in pool.attempt([one.job for one in planned if one.job], "run"):
        if error is not None:
            failure = str(error) if isinstance(error, InputError) else repr(error)
            failures[job.result.name] = failure
            announce(by_name[job.result.name], failure)
    return [one.refusal or failures.get(one.name) for one in planned]
