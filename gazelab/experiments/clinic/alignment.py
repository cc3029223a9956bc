"""Where the changed right eye points while the left fixates, from statics alone.

By Hering's law both eyes get the commands for one intended gaze. Those are the spindle angles that
hold a healthy eye there in Listing's plane, with tensions as near to the resting ones as can be:
an agonist tightens and its antagonist relaxes. Targets are far away, so there is no vergence.
"""

import numpy as np
from scipy.optimize import least_squares

from gazelab import rotations
from gazelab.envs.saccade.batch import Eyes
from gazelab.envs.saccade.settings import SaccadeSettings
from gazelab.errors import InputError
from gazelab.experiments.clinic.settings import ClinicSettings
from gazelab.models.eye.fixation import Fixation
from gazelab.models.eye.geometry import out_of_orbit
from gazelab.models.eye.plant import STABILITY_REMEDY, EyePlant

AXIS_DEG = np.arange(-30, 31, 5)
GRID = np.radians([(azimuth, elevation) for elevation in AXIS_DEG[::-1] for azimuth in AXIS_DEG])
"""The gaze positions, row by row from the upper left, as azimuth and elevation."""
MOST_EFFORT = np.radians(50)
"""No intended gaze lies further off than this in azimuth or elevation."""
ON_TARGET, NUDGE = np.radians(0.1), 1e-3


class Patient:
    """A healthy and a changed right eye that are sent the same commands.

    Attributes:
        healthy: The right eye before the change.
    """

    def __init__(self, settings: ClinicSettings) -> None:
        self.healthy = EyePlant(settings.eye.healthy())
        self._check_healthy_eye()
        self._changed = Eyes(SaccadeSettings(eye=settings.eye), len(GRID))

    def changed_eye(self, intended: np.ndarray) -> Fixation:
        """Where the changed eye comes to rest for each intended gaze, (N, 2).

        The orientation is NaN where the eye runs away, out of its orbit.
        """
        eyes = self._changed.settle(self.healthy.fixation(intended))
        return Fixation(np.where(out_of_orbit(eyes.quat)[:, None], np.nan, eyes.quat), eyes.command)

    def tension_ahead(self) -> np.ndarray:
        """The changed eye's tensions while the left eye looks straight ahead, in N. (6,)."""
        eye = self.changed_eye(np.zeros((1, 2)))[0]
        if np.isnan(eye.quat).any():
            return np.full(6, np.nan)
        return self._changed.plant.tension(eye.quat, eye.command)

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

        This is the intended gaze that brings the changed eye on target.
        """
        return np.array([self._intended_gaze(target) for target in targets])

    def _intended_gaze(self, target: np.ndarray) -> np.ndarray:
        def miss(intended: np.ndarray) -> np.ndarray:
            return np.nan_to_num(self.changed_eye(intended.reshape(-1, 2)).gaze - target, nan=np.pi)

        def jacobian(intended: np.ndarray) -> np.ndarray:
            """SciPy's own steps are relative, and near zero they are finer than the settling."""
            misses = miss(intended + NUDGE * np.eye(3, 2))
            return (misses[:2] - misses[2]).T / NUDGE

        bounds = -MOST_EFFORT, MOST_EFFORT
        found = least_squares(lambda x: miss(x)[0], target, jacobian, bounds, xtol=1e-4, ftol=1e-3)
        return found.x if np.linalg.norm(found.fun) < ON_TARGET else np.full(2, np.nan)

    def _check_healthy_eye(self) -> None:
        """Refuse an eye that would have a squint with no change to its muscles."""
        plant, eyes = self.healthy, self.healthy.fixation(GRID)
        tolerance = 1e-6 * plant.greatest_stiffness()
        for gaze, quat, command in zip(np.degrees(GRID), eyes.quat, eyes.command, strict=True):
            if np.abs(plant.torque(quat, command)).max() > tolerance:
                cause = "its muscles cannot turn it there. Check their pulleys and insertions."
            elif not plant.is_stable(quat, command):
                cause = f"its muscles would pull it round. {STABILITY_REMEDY}"
            else:
                continue
            raise InputError(
                f"Even a healthy eye with these settings cannot hold its gaze at azimuth "
                f"{gaze[0]:g}°, elevation {gaze[1]:g}°: {cause}"
            )


def prism_dioptres(angle: np.ndarray) -> np.ndarray:
    """100 tan(angle): the centimetres by which the line of sight misses at a metre."""
    return 100 * np.tan(angle)
