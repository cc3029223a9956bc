"""A target that jumps once a second and stands still in the room in between."""

import math

import numpy as np

from gazelab import rotations
from gazelab.envs.head.disturbance import Array
from gazelab.envs.head.settings import TrialSettings

INTERVAL = 1.0
AMPLITUDES, LIMIT = np.radians([10.0, 20.0]), math.radians(20)
"""The size of a jump, and how far from straight ahead the target is ever seen."""
LOWEST = 0.1
"""The least height above the floor, in m."""


class Jumps:
    """Places in the upright plane through `home`, drawn as they are needed.

    Angles are as seen from between the eyes of an unswaying head, which on a walk draws nearer.
    The first jump comes at a random time, so jumps keep no step with the frames or the gait.
    """

    def __init__(self, settings: TrialSettings, home: Array, rng: np.random.Generator) -> None:
        self._rng, self._places = rng, [home]
        self._first = INTERVAL * rng.uniform(0.5, 1.5)
        self._approach = [0.0], [settings.target_distance_m]
        if settings.rig == "walk":
            from gazelab.envs.head import gait

            steps, start = settings.walk.steps, gait.WEIGHT_SHIFT_TIME
            distances = settings.target_distance_m + gait.STEP_LENGTH * np.array([steps, 0.5])
            self._approach = [start, start + steps * gait.STEP_TIME], distances.tolist()

    def __call__(self, time: float) -> Array:
        count = max(math.floor((time - self._first) / INTERVAL) + 1, 0)
        while len(self._places) <= count:
            self._places.append(self._next(self._first + (len(self._places) - 1) * INTERVAL))
        return self._places[count]

    def _next(self, time: float) -> Array:
        home = self._places[0]
        now, later = np.interp([time, time + INTERVAL], *self._approach)
        before = rotations.angles_of(self._places[-1] - home + [now, 0, 0])
        while True:
            offset = np.array([0.0, *(later * math.tan(LIMIT) * self._rng.uniform(-1, 1, 2))])
            size = rotations.separation(before, rotations.angles_of(offset + np.array([now, 0, 0])))
            is_ahead = math.hypot(*offset) <= later * math.tan(LIMIT)
            if is_ahead and AMPLITUDES[0] <= size <= AMPLITUDES[1] and (home + offset)[2] > LOWEST:
                return home + offset
