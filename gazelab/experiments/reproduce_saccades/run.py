"""Trains what the saccade paper's results need, and reports each beside the paper's."""

from pathlib import Path
from typing import Any

from gazelab import config, files, jobs, runs
from gazelab.agents.policy import load_policy
from gazelab.envs.saccade import trial
from gazelab.experiments import saccade_criteria, saccade_laws, saccade_sections
from gazelab.experiments.reproduce_saccades import laws, paper, trainings, variants
from gazelab.experiments.reproduce_saccades.settings import SaccadeReproductionSettings
from gazelab.experiments.saccade_criteria import Figures
from gazelab.reporting import style
from gazelab.reporting.page import Section, write_report
from gazelab.reporting.tables import format_cell

COMMAND = "reproduce saccades"
DONE = (
    "Teixeira, Van Opstal and Bernardino trained a policy to move a simulated robot eye with six "
    "elastic tendons. It was rewarded only for accuracy, haste and low effort, and yet its "
    "saccades followed the laws of human ones. This report repeats their experiments on gazelab's "
    "eye. A heading such as “Fig. 4” names the figure of their paper that it repeats."
)
FINDINGS_TEXT = (
    "Each row is a claim of the paper, with the measure by which we test it. A measure with “/” is "
    "a ratio. Ours is the mean, with its SD if there are several seeds. A finding is reproduced "
    "only if every seed passes the test."
)
TARGETS_TEXT = (
    "These are what a default training should reach, and are stricter than the paper's findings. "
    "A target is met only if every eye meets it. The figures up to Fig. 8 show the shipped policy."
)
TERMS = saccade_sections.TERMS | {
    "Shipped": "The trained policy that comes with gazelab.",
    "Multiplicative noise": "Random errors in a command, which grow with the command.",
    "Additive noise": "Random errors in a command, of a fixed size.",
    "Ran away": "The eye turned out of the range that an eye can have, so it has no figures.",
}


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


@style.confined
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
    reproduced = sum(row["Reproduced"] for row in findings)
    chained = trial.joined(battery.chains.values()).table
    verdict = (
        f"{reproduced} of {len(findings)} findings are reproduced"
        f"{' by the shipped policy; those that need training were skipped' * settings.quick}. Of "
        f"the project's own {len(scorecard)} stricter targets, "
        f"{sum(row['Met'] for row in scorecard)} are met. The first tables mark each miss."
        "\n\nThe shipped policy was also set beside people. "
        f"{saccade_sections.against_people(columns['Shipped'], chained)}"
    )
    sections = [
        Section("The paper's findings", FINDINGS_TEXT, rows=findings, by_row=True),
        *([Section("Not reproduced, and why", "\n\n".join(reasons))] if reasons else []),
        saccade_sections.scorecard_section("The project's own targets", TARGETS_TEXT, columns),
        saccade_sections.caveats_section(shipped.settings, columns["Shipped"]["share_at_bound"]),
        *laws.law_sections(shipped, battery),
        plane,
    ]
    if plan:
        sections += variants.variant_sections(plan, settings.seed)
        others = {f"{t.settings.episodes:,} episodes": t.figures for t in plan["fewer-episodes"]}
        others |= {f"Model-based, seed {t.settings.seed}": t.figures for t in plan["model-based"]}
        text = (
            "Every eye above is from the paper's learner, model-free SAC. The paper used 2,000,000 "
            "episodes. The model-based learner is the default of gazelab train."
        )
        sections.append(saccade_sections.scorecard_section("Other trainings", text, others))
    _write_results(folder.path / "results.csv", shipped.settings.seed, columns["Shipped"], plan)
    title = "Saccades: Teixeira, Van Opstal and Bernardino, reproduced"
    write_report(folder, title, verdict, sections, done=DONE, terms=TERMS)
    return {
        "verdict": verdict,
        "shipped": columns["Shipped"],
        "findings": [{**row, "Ours": format_cell(row["Ours"])} for row in findings],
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
