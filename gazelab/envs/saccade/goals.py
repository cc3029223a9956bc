"""Random goals, as azimuth and elevation in radians."""

import numpy as np

Random = np.random.Generator | np.random.RandomState
NEAREST, FARTHEST = np.radians([0.5, 30.0])
"""The distances of the goals that lie near the gaze."""


def training_goals(random: Random, gaze: np.ndarray, limit: float) -> np.ndarray:
    """A goal within ±limit for each gaze (N, 2).

    Half lie anywhere. Half lie near the gaze, at a log-uniform distance, so that small saccades
    are practised too. Of every ten eyes, the last moves only vertically and the one before it only
    horizontally: a long run along one axis leads to tensions that mixed directions never reach.
    """
    count = len(gaze)
    anywhere = random.uniform(-limit, limit, (count, 2))
    distance = np.exp(random.uniform(np.log(NEAREST), np.log(FARTHEST), (count, 1)))
    heading = random.uniform(0, 2 * np.pi, count)
    near = gaze + distance * np.stack([np.cos(heading), np.sin(heading)], axis=-1)
    take_near = (random.random(count) < 0.5) & (np.abs(near).max(axis=-1) <= limit)
    goals = np.where(take_near[:, None], near, anywhere)
    for one_axis in (np.s_[9::10, 0], np.s_[8::10, 1]):
        goals[one_axis] = gaze[one_axis].clip(-limit, limit)
    return goals


def chained_targets(
    random: Random,
    count: int,
    limit: float = np.radians(25),
    amplitudes: tuple[float, float] = (np.radians(2), np.radians(40)),
    axes: tuple[float, float] = (1, 1),
) -> np.ndarray:
    """A path of targets within ±limit from straight ahead, (count, 2).

    Each step's amplitude is drawn uniformly and its direction at random, again until the target
    is within the limit. `axes` of (1, 0) or (0, 1) keeps the path horizontal or vertical.
    """
    path = np.zeros((count + 1, 2))
    for i in range(count):
        while True:
            heading = random.standard_normal(2) * axes
            path[i + 1] = path[i] + random.uniform(*amplitudes) * heading / np.hypot(*heading)
            if np.abs(path[i + 1]).max() <= limit:
                break
    return path[1:]
