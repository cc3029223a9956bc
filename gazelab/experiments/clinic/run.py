"""Runs `gazelab clinic` and writes its folder."""

from pathlib import Path
from typing import Any

import numpy as np

from gazelab import config, files, runs
from gazelab.agents.policy import load_policy
from gazelab.experiments.clinic import report, saccades
from gazelab.experiments.clinic.alignment import Patient
from gazelab.experiments.clinic.settings import ClinicSettings
from gazelab.experiments.evaluate.setup import plant_note
from gazelab.models.eye.settings import MUSCLES
from gazelab.reporting.clinic_figures import HESS_POINTS_DEG


def run(settings: ClinicSettings, out: Path, *, overwrite: bool = False) -> dict[str, Any]:
    """Examine the eye, write deviation.csv and report.html, and return the summary."""
    settings = config.checked(settings)
    policy, patient = load_policy(settings.policy), Patient(settings)
    deviation, movements = patient.deviation(), saccades.yoked(settings, policy)
    with runs.start(out, "clinic", settings, overwrite=overwrite) as folder:
        files.write_table(folder.path / "deviation.csv", deviation)
        figures: dict[str, Any] = {
            "straight_ahead": report.row_at(deviation, 0, 0),
            "largest": report.largest(deviation),
            "resting_tension_n": patient.rest_tension.mean(),
            "tension_before_n": dict(zip(MUSCLES, patient.rest_tension, strict=True)),
            "tension_after_n": dict(zip(MUSCLES, patient.tension_ahead(), strict=True)),
        }
        if settings.adapt:
            adapted = saccades.adapt(settings, policy)
            adapted.save(folder.path / "policy.npz")
            movements["adapted"] = saccades.unyoked(settings.eye, adapted)
            figures["adaptation"] = {
                "healthy": saccades.accuracy(settings.healthy_eye, policy, settings.seed),
                "changed": saccades.accuracy(settings.eye, policy, settings.seed),
                "adapted": saccades.accuracy(settings.eye, adapted, settings.seed),
            }
        figures["saccades"] = {name: saccades.measures(made) for name, made in movements.items()}
        points = np.radians(HESS_POINTS_DEG)
        fields = np.degrees([patient.left_gaze(points), patient.changed_eye(points).gaze])
        speeds = {name: np.degrees(made.speed) for name, made in movements.items()}
        note = plant_note(saccades.task_on(settings.healthy_eye, policy), policy)
        verdict = report.write(folder, settings, figures, deviation, fields, speeds, note)
        return folder.finish({"verdict": verdict, **figures})
