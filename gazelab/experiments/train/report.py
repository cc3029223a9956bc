"""A training's report: how the eye does on unseen targets, and how it got there."""

from collections.abc import Mapping, Sequence
from typing import Any

from gazelab.agents.policy import Policy
from gazelab.experiments import saccade_criteria, saccade_laws
from gazelab.reporting import saccade_figures
from gazelab.reporting.page import Section, write_report
from gazelab.runs import Run


def report(run: Run, policy: Policy, progress: Sequence[Mapping[str, float]]) -> dict[str, Any]:
    """Write report.html, and return the figures for summary.json."""
    settings = policy.settings
    battery = saccade_laws.run_battery(policy, settings, settings.seed)
    figures = saccade_laws.battery_figures(battery)
    elapsed = progress[-1]["elapsed_s"]
    verdict = (
        f"After {policy.episodes:,} episodes ({elapsed:.0f} s), the eye lands "
        f"{figures['mean_error_deg']:.2f}° from unseen targets on average, and "
        f"{figures['clean_fraction']:.1%} of its saccades end within 3 A + 60 ms."
    )
    groups = {name: getattr(battery, name).table for name in ("random", "horizontal", "vertical")}
    sections = [
        Section(
            "Main sequence",
            "700 chained saccades of 2° to 40°, within ±25° of straight ahead.",
            saccade_figures.main_sequence_figure(groups),
        ),
        Section(
            "Laws",
            saccade_laws.caveats(settings, figures["share_at_bound"]),
            rows=saccade_criteria.scorecard({"This eye": figures}),
        ),
        Section(
            "Learning",
            "Means over each round, exploration included.",
            saccade_figures.learning_figure(
                {name: [r[name] for r in progress] for name in progress[0]}
            ),
        ),
    ]
    write_report(run, "Training a saccadic eye", verdict, sections)
    return {"verdict": verdict, "episodes": policy.episodes, "training_s": elapsed, **figures}
