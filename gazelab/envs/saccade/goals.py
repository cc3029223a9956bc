"""Random goals, as azimuth and elevation in radians."""

import numpy as np

from gazelab.errors import InputError

Random = np.random.Generator | np.random.RandomState
NEAREST, FARTHEST = np.radians([0.5, 30.0])
"""The distances of the goals that lie near the gaze. The first is a default."""
HUMAN_ELEVATION, HUMAN_DIAGONAL = np.radians([40, 70])
"""The human eye's ceiling on innervation keeps it within this elevation, and this |az| + |el|."""
GROUP = 10
"""Of this many eyes in training, one moves only horizontally and one only vertically."""


def training_goals(
    random: Random, gaze: np.ndarray, limit: float, first: int = 0, nearest: float = NEAREST
) -> np.ndarray:
    """A goal within ±limit for each gaze (N, 2). The eyes are numbered from `first`.

    Half lie anywhere. Half lie near the gaze, at a log-uniform distance, so that small saccades
    are practised too. Of every ten eyes, the last moves only vertically and the one before it only
    horizontally: a long run along one axis leads to tensions that mixed directions never reach.
    """
    count = len(gaze)
    anywhere = random.uniform(-limit, limit, (count, 2))
    distance = np.exp(random.uniform(np.log(nearest), np.log(FARTHEST), (count, 1)))
    heading = random.uniform(0, 2 * np.pi, count)
    near = gaze + distance * np.stack([np.cos(heading), np.sin(heading)], axis=-1)
    take_near = (random.random(count) < 0.5) & (np.abs(near).max(axis=-1) <= limit)
    goals = np.where(take_near[:, None], near, anywhere)
    return np.where(held_axes(count, first), gaze.clip(-limit, limit), goals)


def held_axes(count: int, first: int = 0) -> np.ndarray:
    """Whether each eye in training keeps its azimuth, and its elevation. (N, 2)."""
    return (first + np.arange(count)[:, None]) % GROUP == (GROUP - 1, GROUP - 2)


def within_human_reach(goals: np.ndarray) -> np.ndarray:
    """Goals, (N, 2), with those that the human eye cannot hold moved towards straight ahead."""
    size = np.abs(goals)
    excess = np.maximum(size[:, 1:] / HUMAN_ELEVATION, size.sum(-1, keepdims=True) / HUMAN_DIAGONAL)
    return goals / np.maximum(excess, 1)


def chained_targets(
    random: Random,
    count: int,
    limit: float = np.radians(25),
    amplitudes: tuple[float, float] = (np.radians(2), np.radians(40)),
    axes: tuple[float, float] = (1, 1),
) -> np.ndarray:
    """A path of random targets that starts from straight ahead.

    Each step's amplitude is drawn uniformly and its direction at random. Both are drawn again
    until the target is within the limit.

    Args:
        random: A NumPy generator.
        count: How many targets.
        limit: The largest azimuth and elevation either way, in rad.
        amplitudes: The smallest and the largest step, in rad.
        axes: (1, 0) keeps the path horizontal, and (0, 1) keeps it vertical.

    Returns:
        Azimuth and elevation in rad. (count, 2).
    """
    if not 0 <= amplitudes[0] < limit or not any(axes):
        raise InputError("Chained targets need an axis, and a smallest step under the limit.")
    path = np.zeros((count + 1, 2))
    for i in range(count):
        while True:
            heading = random.standard_normal(2) * axes
            path[i + 1] = path[i] + random.uniform(*amplitudes) * heading / np.hypot(*heading)
            if np.abs(path[i + 1]).max() <= limit:
                break
    return path[1:]
