"""Where the changed right eye points while the left fixates, from statics alone.

By Hering's law both eyes get the commands for one intended gaze. Those are the spindle angles that
hold a healthy eye there in Listing's plane, with tensions as near to the resting ones as can be:
an agonist tightens and its antagonist relaxes. Targets are far away, so there is no vergence.
"""

import numpy as np

from gazelab import rotations
from gazelab.envs.saccade.batch import Eyes
from gazelab.envs.saccade.settings import SaccadeSettings
from gazelab.experiments.clinic.settings import ClinicSettings
from gazelab.models.eye import build, mechanics
from gazelab.models.eye.fixation import Fixation

AXIS_DEG = np.arange(-30, 31, 5)
GRID = np.radians([(azimuth, elevation) for elevation in AXIS_DEG[::-1] for azimuth in AXIS_DEG])
"""The gaze positions, row by row from the upper left, as azimuth and elevation."""
LEAST_TENSION = 0.5
"""No tendon of a healthy eye relaxes below this share of the mean resting tension."""
MOST_EFFORT = np.radians(50)
"""No intended gaze lies further off than this in azimuth or elevation."""


class Patient:
    """A healthy and a changed right eye that are sent the same commands.

    Attributes:
        rest_tension: Of the healthy eye's tendons straight ahead, in N. (6,).
    """

    def __init__(self, settings: ClinicSettings) -> None:
        self._healthy = model = build.bare_model(settings.healthy_eye)
        self._changed = Eyes(SaccadeSettings(eye=settings.eye), len(GRID))
        self.rest_tension = mechanics.signed_tension(
            model, np.zeros(6), mechanics.rest_length(model)
        )

    def changed_eye(self, intended: np.ndarray) -> Fixation:
        """Where the changed eye comes to rest for each intended gaze, (N, 2)."""
        quat, least = rotations.from_gaze(intended), LEAST_TENSION * self.rest_tension.mean()
        holding = [
            mechanics.holding_command(self._healthy, q, least, self.rest_tension) for q in quat
        ]
        eyes = Fixation(quat, np.array(holding))
        for _ in range(200):  # An eye with slack tendons creeps.
            before, eyes = eyes, self._changed.settle(eyes)
            if np.abs(eyes.quat - before.quat).max() < 1e-8:
                break
        return eyes

    def tension_ahead(self) -> np.ndarray:
        """The changed eye's tensions while the left eye looks straight ahead, in N. (6,)."""
        eye, model = self.changed_eye(np.zeros((1, 2)))[0], self._changed.model
        length = -mechanics.posed(model, eye.quat).actuator_length
        return np.maximum(mechanics.signed_tension(model, eye.command, length), 0)

    def deviation(self, gaze: np.ndarray = GRID) -> dict[str, np.ndarray]:
        """The columns of deviation.csv: inward, up and extorsion are positive."""
        eyes = self.changed_eye(gaze)
        outward, up = (eyes.gaze - gaze).T
        angles = {
            "azimuth_deg": gaze[:, 0],
            "elevation_deg": gaze[:, 1],
            "horizontal_deg": -outward,
            "vertical_deg": up,
            "torsion_deg": rotations.torsion(eyes.quat),
        }
        columns = {name: np.degrees(angle) for name, angle in angles.items()}
        columns |= {"horizontal_pd": prism_dioptres(-outward), "vertical_pd": prism_dioptres(up)}
        return {name: column.round(4) + 0.0 for name, column in columns.items()}

    def left_gaze(self, targets: np.ndarray) -> np.ndarray:
        """Where the left eye points while the changed eye fixates; NaN where that cannot. (N, 2).

        This is the intended gaze that brings the changed eye on target, found by Newton's method.
        """
        intended, nudges = targets.copy(), 1e-3 * np.eye(2)
        for _ in range(12):
            reached = self.changed_eye(intended).gaze
            moved = [self.changed_eye(intended + nudge).gaze - reached for nudge in nudges]
            step = np.linalg.pinv(1e3 * np.stack(moved, -1)) @ (targets - reached)[..., None]
            before = intended
            intended = np.clip(before + step[..., 0].clip(-0.3, 0.3), -MOST_EFFORT, MOST_EFFORT)
            if np.abs(intended - before).max() < 1e-4:
                break
        miss = rotations.separation(self.changed_eye(intended).gaze, targets)
        return np.where(miss[:, None] < np.radians(0.1), intended, np.nan)


def prism_dioptres(angle: np.ndarray) -> np.ndarray:
    """100 tan(angle): the centimetres by which the line of sight misses at a metre."""
    return 100 * np.tan(angle)
