"""An evaluation's report."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gazelab.analysis import listing
from gazelab.envs.saccade.settings import SaccadeSettings
from gazelab.envs.saccade.trial import LATE_MS
from gazelab.experiments import saccade_laws
from gazelab.reporting import saccade_figures, torsion_figures
from gazelab.reporting.page import Section, write_report
from gazelab.runs import Run

ENOUGH_TO_FIT = 10


def report(
    run: Run,
    task: SaccadeSettings,
    table: Mapping[str, np.ndarray],
    traces: Mapping[str, np.ndarray],
    note: str,
) -> dict[str, Any]:
    """Write report.html, and return the figures for summary.json. `traces` may be a first few."""
    figures, count = saccade_laws.table_figures(table), len(table["error_deg"])
    verdict = (
        f"{count:,} saccade{'s' * (count > 1)} landed {figures['mean_error_deg']:.2f}° from the "
        f"target on average (95% within {figures['p95_error_deg']:.2f}°), and "
        f"{figures['clean_fraction']:.1%} ended within 3 A + 60 ms. {note}"
    ).strip()
    sections = [
        Section(
            "Saccades",
            "The first saccades' paths to their targets (squares) and their speeds, and the errors "
            "of all.",
            saccade_figures.overview_figure(table, traces["quat"], traces["speed_deg_s"]),
        ),
        Section(
            "Main sequence",
            saccade_laws.caveats(task, figures["share_at_bound"]),
            saccade_figures.main_sequence_figure({"model": table}),
        ),
    ]
    if count >= ENOUGH_TO_FIT:
        settled = traces["quat"][:, LATE_MS]
        plane = listing.fit_plane(settled)
        figures |= {
            "listing_raw_sd_deg": plane.raw_sd_deg,
            "listing_fitted_sd_deg": plane.fitted_sd_deg,
        }
        text = (
            f"The first {len(settled)} orientations at {LATE_MS} ms. The SD of torsion is "
            f"{plane.raw_sd_deg:.2f}°, and {plane.fitted_sd_deg:.2f}° about the fitted plane."
        )
        sections.append(
            Section("Listing's plane", text, torsion_figures.listing_figure({"model": settled}))
        )
    write_report(run, "Saccades of a trained eye", verdict, sections)
    return {"verdict": verdict, "saccades": count, "ran_away": False, **figures}


def report_runaway(run: Run, count: int, note: str) -> dict[str, Any]:
    """`report` for an evaluation that stopped after `count` saccades, since the eye ran away."""
    verdict = f"{saccade_laws.RAN_AWAY} The run stopped after saccade {count:,}. {note}".strip()
    write_report(run, "Saccades of a trained eye", verdict, [])
    figures = dict.fromkeys([*saccade_laws.TABLE_FIGURES, *saccade_laws.PLANE_FIGURES])
    return {"verdict": verdict, "saccades": count, "ran_away": True, **figures}
