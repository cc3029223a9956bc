"""Runs `gazelab reproduce stabilization` and writes its folder."""

from pathlib import Path
from typing import Any

from gazelab import files, runs
from gazelab.experiments.reproduce_stabilization import plan, report, trials
from gazelab.experiments.reproduce_stabilization.results import Results
from gazelab.experiments.reproduce_stabilization.settings import ReproduceSettings


def run(
    settings: ReproduceSettings,
    out: Path,
    *,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
) -> dict[str, Any]:
    """Run the trials that `out` lacks, write results.csv and the report, and return the summary."""
    with runs.start(out, "reproduce stabilization", settings, overwrite=overwrite) as folder:
        cases, bounds = plan.cases(settings), plan.bounds(settings)
        outcomes = trials.run_all(cases, out / "trials", workers, scheduler)
        slips = trials.run_bounds(list(bounds.values()), out / "trials", workers, scheduler)
        results = Results(cases, outcomes, dict(zip(bounds, slips, strict=True)))
        files.write_table(folder.path / "results.csv", results.rows)
        return folder.finish(report.write(folder, settings, results))
