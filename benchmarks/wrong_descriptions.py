"""What the learning controllers do on a head that is not as it was described.

    python benchmarks/wrong_descriptions.py [--controllers predictive] [--seed 0]

Each fault runs for 14 s at 1 Hz on the platform and the torso, with the iCub under both sensor
profiles and with examples/pan_tilt.toml. A cell gives the worst of those six trials: the highest
slip in any second that starts after 2 s, and in any that ends after 10 s, both over no control's.
Seeds from 100 were used in development.
"""

import functools
from pathlib import Path
from typing import Any

import numpy as np
import tyro

from gazelab.analysis.slip import sliding_slip
from gazelab.envs.head.from_settings import head_from_settings
from gazelab.envs.head.settings import Faults, TrialSettings
from gazelab.envs.head.trace import run_trial
from gazelab.stabilization.factory import make_controller

PAN_TILT = Path(__file__).parents[1] / "examples" / "pan_tilt.toml"
HEADS = (("icub", "paper"), ("icub", "modern"), (PAN_TILT, "modern"))
FAULTS = {
    "None": Faults(),
    "Every delay doubled": Faults(delay_error=1),
    "Every delay halved": Faults(delay_error=-0.5),
    "The camera 50 ms later": Faults(camera_delay_error_ms=50),
    "The drives' lag × 4": Faults(drive_lag_factor=4),
    "The drives' lag / 4": Faults(drive_lag_factor=0.25),
    "The drives' gain × 1.3": Faults(drive_gain_factor=1.3),
    "The drives' gain × 0.7": Faults(drive_gain_factor=0.7),
    "Drives of second order, damping ratio 0.5": Faults(drive_damping_ratio=0.5),
    "0.3° of dry friction": Faults(drive_friction_deg=0.3),
}


@functools.cache
def slip(name: str, **changes: Any) -> np.ndarray:
    settings = TrialSettings(retina="geometric", **changes)
    controller = make_controller(name, head_from_settings(settings).description)
    return sliding_slip(run_trial(settings, controller))


def main(controllers: tuple[str, ...] = ("predictive", "cerebellar", "rls"), seed: int = 0) -> None:
    """Print the table."""
    print("| Fault |", " | ".join(f"`{name}`" for name in controllers), "|")
    for label, faults in FAULTS.items():
        cells = []
        for name in controllers:
            shares = np.array(
                [
                    slip(name, rig=rig, head=head, sensors=sensors, faults=faults, seed=seed)
                    / slip("none", rig=rig, head=head)
                    for rig in ("platform", "torso")
                    for head, sensors in HEADS
                ]
            )
            cells.append(f"{shares[:, 200:].max():.2f}, {shares[:, 900:].max():.2f}")
        print(f"| {label} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    tyro.cli(main)
