"""Runs `gazelab sweep` and writes its folder."""

import sys
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, Executor, as_completed
from pathlib import Path
from typing import Any

from tqdm import tqdm

from gazelab import config, runs
from gazelab.errors import InputError
from gazelab.experiments.sweep import results
from gazelab.experiments.sweep.executors import open_executor
from gazelab.experiments.sweep.jobs import Job, execute, label, plan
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
    jobs = plan(settings)
    overwrite = overwrite or _extends_earlier_sweep(out, jobs)
    folder = out.absolute() / "runs"
    with (
        open_executor(scheduler, workers) as executor,
        runs.start(out, "sweep", settings, overwrite=overwrite) as sweep,
    ):
        folder.mkdir(exist_ok=True)
        skipped = sum(bool(job.name) and runs.is_finished(folder / job.name) for job in jobs)
        failures = _run_all(executor, jobs, folder)
        verdict = results.write(sweep, settings, jobs, failures)
        done = [job.name for job, failure in zip(jobs, failures, strict=True) if not failure]
        counts = {"finished": len(done), "skipped": skipped, "failed": len(jobs) - len(done)}
        return sweep.finish({"verdict": verdict, **counts, "finished_runs": done})


def _extends_earlier_sweep(out: Path, jobs: Sequence[Job]) -> bool:
    """Whether `out` holds a finished sweep, all of whose results this one's tables will have."""
    if not (runs.is_finished(out) and runs.command_of(out) == "sweep"):
        return False
    if set(runs.read_summary(out).get("finished_runs", ())) <= {job.name for job in jobs}:
        return True
    raise InputError(
        f"{out} holds a sweep with runs that this one lacks. Choose another --out, or add "
        "--overwrite to replace its tables; its runs are kept."
    )


def _run_all(executor: Executor, jobs: Sequence[Job], folder: Path) -> list[str | None]:
    """Each job's reason for failing, or None. A failure is printed as soon as it is known."""

    def announce(job: Job, failure: str) -> None:
        values = {**job.point, "seed": job.seed}
        where = ", ".join(f"{name} = {label(value)}" for name, value in values.items())
        tqdm.write(f"Failed ({where}): {failure}", file=sys.stderr)

    for job in jobs:
        if job.refusal:
            announce(job, job.refusal)
    waiting = {j.name: j for j in jobs if j.name and not runs.is_finished(folder / j.name)}
    futures = {
        executor.submit(execute, job.settings, folder / name): job for name, job in waiting.items()
    }
    failures = {}
    for future in tqdm(as_completed(futures), total=len(futures), unit="run", disable=None):
        try:
            failure = future.result()
        except BrokenExecutor:
            failure = "Its process crashed or was killed, perhaps for want of memory."
        except Exception as error:  # Dask gave up on it.
            failure = f"{type(error).__name__}: {error}"
        if failure:
            failures[futures[future].name] = failure
            announce(futures[future], failure)
    return [job.refusal or failures.get(job.name) for job in jobs]
