"""The target's path through the room."""

import math
from collections.abc import Callable

import numpy as np

from gazelab.envs.head.disturbance import Array
from gazelab.envs.head.jumps import Jumps
from gazelab.envs.head.settings import TrialSettings

TargetPath = Callable[[float], Array]
"""The target's position (m, shape (3,)) at a time (s)."""

SWING_AMPLITUDE = math.radians(7.5)
SWING_FREQUENCY = 0.15
ABSENCE_DISTANCE = 3.0
"""How far to the side a target that leaves the view goes, in target distances."""
ABSENCE_TRAVEL_TIME = 0.2


def target_path(settings: TrialSettings, home: Array, rng: np.random.Generator) -> TargetPath:
    """The path that `settings.target_motion` names, about the target's place in the scene."""
    path: TargetPath
    if settings.target_motion == "jumping":
        path = Jumps(settings, home, rng)
    else:
        path = _PATHS[settings.target_motion](home, settings.target_distance_m)
    faults = settings.faults
    if "target-leaves" not in faults.passing:
        return path
    aside = np.array([0, ABSENCE_DISTANCE * settings.target_distance_m, 0])

    def interrupted(time: float) -> Array:
        inside = min(time - faults.start_s, faults.start_s + faults.duration_s - time)
        return path(time) + aside * min(max(inside / ABSENCE_TRAVEL_TIME, 0), 1)

    return interrupted


def _swing(home: Array, reach: Array) -> TargetPath:
    def path(time: float) -> Array:
        angle = SWING_AMPLITUDE * math.sin(math.tau * SWING_FREQUENCY * time)
        return home + reach * math.tan(angle)

    return path


_PATHS: dict[str, Callable[[Array, float], TargetPath]] = {
    "still": lambda home, distance: lambda time: home,
    "vertical": lambda home, distance: _swing(home, np.array([0, 0, distance])),
    "horizontal": lambda home, distance: _swing(home, np.array([0, -distance, 0])),
}
