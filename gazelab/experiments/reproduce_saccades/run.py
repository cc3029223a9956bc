"""Trains what the saccade paper's results need, and reports each beside the paper's."""

from pathlib import Path
from typing import Any

from gazelab import config, files, jobs, runs
from gazelab.agents.policy import load_policy
from gazelab.experiments import saccade_criteria, saccade_laws
from gazelab.experiments.reproduce_saccades import laws, paper, trainings, variants
from gazelab.experiments.reproduce_saccades.findings import Figures
from gazelab.experiments.reproduce_saccades.settings import SaccadeReproductionSettings
from gazelab.reporting.page import Section, write_report

COMMAND = "reproduce saccades"


def run(
    settings: SaccadeReproductionSettings,
    out: Path,
    *,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
) -> dict[str, Any]:
    """Write the report and return the summary. Trainings are kept in out/trainings, and reused."""
    settings = config.checked(settings)
    if runs.is_finished(out) and runs.command_of(out) == COMMAND:
        overwrite = overwrite or config.load(type(settings), out / runs.CONFIG) == settings
    with (
        jobs.Workers(workers, scheduler) as pool,
        runs.start(out, COMMAND, settings, overwrite=overwrite) as folder,
    ):
        plan = {} if settings.quick else _train(pool, settings, out / "trainings")
        return folder.finish(_report(folder, settings, plan))


def _train(
    pool: jobs.Workers, settings: SaccadeReproductionSettings, parent: Path
) -> trainings.Plan:
    def complete(plan: trainings.Plan) -> trainings.Plan:
        pool.complete([t.job for group in plan.values() for t in group], "training")
        return plan

    plan = complete(trainings.from_scratch(settings, parent))
    return plan | complete(trainings.continued(plan["default"], settings.variant_episodes, parent))


def _report(
    folder: runs.Run, settings: SaccadeReproductionSettings, plan: trainings.Plan
) -> dict[str, Any]:
    shipped = load_policy()
    battery = saccade_laws.run_battery(shipped, shipped.settings, settings.seed)
    columns: dict[str, Figures] = {"Shipped": saccade_laws.battery_figures(battery)}
    columns |= {f"Seed {t.settings.seed}": t.figures for t in plan.get("default", [])}
    results: dict[str, list[Any]] = {k: [t.figures for t in group] for k, group in plan.items()}
    results.setdefault("default", [columns["Shipped"]])

    wide = [laws.stages(t.folder) for t in plan.get("wide-range", [])]
    plane, results["plane"] = laws.plane_section(wide or [{"training": shipped}], settings.seed)
    if wide:
        for stages, training in zip(results["plane"], results["wide-range"], strict=True):
            stages["ran_away"] |= training["ran_away"]
        results["stages"] = results["plane"]
    tested = [(f, f.row(results)) for f in paper.FINDINGS if f.training in results]
    findings = [row for _, row in tested]
    reasons = [f.reason(results) for f, row in tested if not row["Reproduced"]]
    scorecard = saccade_criteria.scorecard(columns)
    verdict = (
        f"{sum(row['Reproduced'] for row in findings)} of {len(findings)} findings are reproduced"
        f"{' by the shipped policy; those that need training were skipped' * settings.quick}. "
        f"{saccade_criteria.tally(scorecard)}"
    )
    sections = [
        Section(
            "The paper's findings",
            "Ours is the mean ± SD over seeds. Every seed must pass.",
            rows=findings,
        ),
        *([Section("Not reproduced, and why", "\n\n".join(reasons))] if reasons else []),
        Section(
            "Targets",
            saccade_laws.caveats(shipped.settings, columns["Shipped"]["share_at_bound"])
            + "\n\nThe figures up to Fig. 8 show the shipped policy.",
            rows=scorecard,
        ),
        *laws.law_sections(shipped, battery),
        plane,
    ]
    if plan:
        sections += variants.variant_sections(plan, settings.seed)
        others = {f"{t.settings.episodes:,} episodes": t.figures for t in plan["fewer-episodes"]}
        others |= {f"Model-based, seed {t.settings.seed}": t.figures for t in plan["model-based"]}
        text = (
            "Every eye above is from the paper's learner, model-free SAC. The paper used 2,000,000 "
            "episodes. The model-based learner is the default of `gazelab train`."
        )
        sections.append(Section("Other trainings", text, rows=saccade_criteria.scorecard(others)))
    write_report(
        folder, "Saccades: Teixeira, Van Opstal and Bernardino, reproduced", verdict, sections
    )
    _write_results(folder.path / "results.csv", shipped.settings.seed, columns["Shipped"], plan)
    return {
        "verdict": verdict,
        "shipped": columns["Shipped"],
        "findings": findings,
        "targets": scorecard,
    }


def _write_results(path: Path, shipped_seed: int, shipped: Figures, plan: trainings.Plan) -> None:
    """A row of figures for the shipped policy, and one for each training."""
    rows = [("shipped", shipped_seed, shipped)]
    rows += [(name, t.settings.seed, t.figures) for name, group in plan.items() for t in group]
    table = [
        {
            "training": name,
            "seed": seed,
            "ran_away": bool(figures.get("ran_away")),
            **{key: figures[key] for key in shipped},
        }
        for name, seed, figures in rows
    ]
    files.write_table(path, table)
