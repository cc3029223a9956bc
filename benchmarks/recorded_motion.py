"""Slip on recorded body motion, which is not part of gazelab.

    python benchmarks/recorded_motion.py FOLDER [--sensors modern] [--retina geometric]

FOLDER holds the files below; docs/robot-results.md gives their sources. `rls` runs with and without
its guard, and the better counts.
"""

from pathlib import Path
from typing import Any, Literal

import tyro

from gazelab.analysis.slip import score
from gazelab.envs.head.settings import TrialSettings
from gazelab.envs.head.trace import run_trial
from gazelab.stabilization.factory import make_controller
from gazelab.stabilization.head import SensorProfile, icub_head
from gazelab.stabilization.settings import ControllerSettings

LOWER_BACK = {"rate": 100.0, "gyro_unit": "deg/s", "up": "x", "forward": "z"}
FILES: dict[str, dict[str, Any]] = {
    "lower_back_walk_1.csv": LOWER_BACK,
    "lower_back_walk_2.csv": LOWER_BACK,
    "icub_waist_walk.csv": {"forward": "z"},
    "xsens_export.txt": {"forward": "z"},
    "ngimu_sensors.csv": {"forward": "x"},
    "t1_flat.tum": {"forward": "x"},
    "t1_rough.tum": {"forward": "x"},
    "go1_rough.tum": {"forward": "x"},
}
RUNS = [
    ["lower_back_walk_2.csv", "lower_back_walk_1.csv"],
    ["lower_back_walk_1.csv", "lower_back_walk_2.csv"],
    ["t1_rough.tum", "t1_flat.tum"],
]
"""Besides each file alone: one file after another."""
CONTROLLERS = ("none", "pd", "jacobian", "jacobian_lead", "rls", "predictive")


def main(
    folder: Path,
    /,
    sensors: SensorProfile = "modern",
    retina: Literal["rendered", "geometric"] = "geometric",
) -> None:
    """Print the slip in °/s over each whole file, and in brackets over its last 5 s."""

    def slips(name: str, files: list[str], guard: bool) -> tuple[float, float]:
        controller = make_controller(name, icub_head(sensors), ControllerSettings(guard=guard))
        for file in files:
            motion = {"motion": folder / file, **FILES[file]}
            controller.reset()
            trace = run_trial(TrialSettings(sensors=sensors, retina=retina, **motion), controller)
        return score(trace)["slip_deg_s"], score(trace, -5)["slip_deg_s"]

    print("| Recording |", " | ".join(f"`{name}`" for name in CONTROLLERS), "|")
    for files in [*([file] for file in FILES), *RUNS]:
        cells = []
        for name in CONTROLLERS if len(files) == 1 else CONTROLLERS[-2:]:
            guards = (True, False) if name == "rls" else (True,)
            whole, end = min(slips(name, files, guard) for guard in guards)
            cells.append(f"{whole:.1f} ({end:.1f})")
        print(f"| {' after '.join(reversed(files))} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    tyro.cli(main)
