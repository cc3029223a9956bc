"""Score your own controller on a rig.

Run this file, or from this folder:

    gazelab stabilize --controller own_controller:GyroToEyes --sensors modern
"""

import numpy as np

from gazelab import (
    Controller,
    Readings,
    TrialSettings,
    icub_head,
    make_controller,
    run_trial,
    score,
)
from gazelab.stabilization.controller import Goal

CENTRING_GAIN = 1.0  # 1/s


class GyroToEyes(Controller):
    """Turns the eyes against the gyro, and slowly towards the target. The neck stays still."""

    def __call__(
        self, readings: Readings, goal: Goal | None = None, learn: bool = True
    ) -> np.ndarray:
        _, nose_down, leftwards = np.nan_to_num(readings.gyro.value if readings.gyro else [0, 0, 0])
        right, up = np.nan_to_num(readings.target.value if readings.target else [0, 0])
        tilt = nose_down + CENTRING_GAIN * up
        pan = leftwards + CENTRING_GAIN * right
        return np.array([0, 0, 0, tilt, pan, pan])  # rad/s, in the order of self.head.joints


if __name__ == "__main__":
    settings = TrialSettings(rig="platform", frequency=1.0, sensors="modern", retina="geometric")
    head = icub_head(settings.sensors)
    controllers = {name: make_controller(name, head) for name in ("none", "predictive")}
    for name, controller in {**controllers, "GyroToEyes": GyroToEyes(head)}.items():
        slip = score(run_trial(settings, controller), start=-5)["slip_deg_s"]
        print(f"{name:>10}: {slip:5.2f} °/s of slip over the last 5 s")
