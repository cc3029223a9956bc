"""Your own tracker: any function from an image and its time to a `Percept`."""

import numpy as np

import gazelab

settings = gazelab.TrialSettings(rig="platform", sensors="modern", duration=5)
head = gazelab.icub_head(settings.sensors)


def least_green(image: np.ndarray, time: float) -> gazelab.Percept:
    """Follow the pixels with the least green. A real tracker might run a detector here."""
    rows, columns = np.nonzero(image[..., 1] < 20)
    if not 0 < len(rows) < 2000:  # Nothing, or darkness.
        return gazelab.Percept()
    return gazelab.Percept(head.camera.direction_of(columns.mean(), rows.mean()))


for name in ("none", "predictive"):
    controller = gazelab.make_controller(name, head)
    figures = gazelab.score(gazelab.run_trial(settings, controller, vision=least_green), start=-2)
    print(
        f"{name:>10}: {figures['slip_deg_s']:5.2f} °/s of slip, "
        f"and the tracker is {figures['tracking_error_deg']:.3f}° off"
    )
