"""Runs `gazelab clinic` and writes its folder."""

from pathlib import Path
from typing import Any

import numpy as np

from gazelab import config, files, runs
from gazelab.agents.policy import load_policy
from gazelab.experiments.clinic import report, saccades
from gazelab.experiments.clinic.alignment import Patient
from gazelab.experiments.clinic.settings import ClinicSettings
from gazelab.models.eye.settings import MUSCLES
from gazelab.reporting.clinic_figures import HESS_POINTS_DEG


def run(settings: ClinicSettings, out: Path, *, overwrite: bool = False) -> dict[str, Any]:
    """Examine the eye, and write deviation.csv and report.html.

    Args:
        settings: The changes to the right eye.
        out: The run's folder.
        overwrite: Replace an earlier examination in that folder.

    Returns:
        The content of summary.json. `ran_away` is true if the eye left its orbit in any test, and
        that test's figures are None.
    """
    settings = config.checked(settings)
    policy, patient = load_policy(settings.policy), Patient(settings)
    deviation, movements = patient.deviation(), saccades.yoked(settings, policy)
    rest_tension = patient.healthy.rest_tension()
    with runs.start(out, "clinic", settings, overwrite=overwrite) as folder:
        files.write_table(folder.path / "deviation.csv", deviation)
        figures: dict[str, Any] = {
            "straight_ahead": report.row_at(deviation, 0, 0),
            "largest": report.largest(deviation),
            "resting_tension_n": rest_tension.mean(),
            "tension_before_n": dict(zip(MUSCLES, rest_tension, strict=True)),
            "tension_after_n": dict(zip(MUSCLES, patient.tension_ahead(), strict=True)),
        }
        if settings.adapt:
            adapted = saccades.adapt(settings, policy)
            adapted.save(folder.path / "policy.npz")
            movements["adapted"] = saccades.unyoked(settings.eye, adapted)
            figures["adaptation"] = {
                "healthy": saccades.accuracy(settings.eye.healthy(), policy, settings.seed),
                "changed": saccades.accuracy(settings.eye, policy, settings.seed),
                "adapted": saccades.accuracy(settings.eye, adapted, settings.seed),
            }
        figures["saccades"] = {name: made.figures() for name, made in movements.items()}
        figures["ran_away"] = bool(
            np.isnan(deviation["torsion_deg"]).any()
            or any(np.isnan(made.amplitude).any() for made in movements.values())
            or any(state["ran_away"] for state in figures.get("adaptation", {}).values())
        )
        points = np.radians(HESS_POINTS_DEG)
        fields = np.degrees([patient.left_gaze(points), patient.changed_eye(points).gaze])
        speeds = {name: np.degrees(made.speed) for name, made in movements.items()}
        note = policy.plant_note(patient.healthy)
        verdict = report.write(folder, settings, figures, deviation, fields, speeds, note)
        return folder.finish({"verdict": verdict, **figures})
