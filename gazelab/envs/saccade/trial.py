"""A policy looks at targets in turn, and each saccade is measured."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from gazelab import rotations
from gazelab.cores import available_cores
from gazelab.envs.saccade import coding
from gazelab.envs.saccade.batch import Eyes
from gazelab.envs.saccade.reward import Reward
from gazelab.envs.saccade.settings import SaccadeSettings
from gazelab.models.eye.settings import MUSCLES

Actions = Callable[[np.ndarray], np.ndarray]
"""A policy: observations (N, 13) to actions (N, 24)."""

LATE_MS = 400
AT_BOUND = 0.95
"""An action beyond this, either way, counts as at its bound."""
BLOCK = 256


@dataclasses.dataclass(frozen=True)
class Measured:
    """N saccades: a table with a row each, and their traces at 1 ms from pulse onset."""

    table: dict[str, np.ndarray]
    """The columns of saccades.csv."""
    quat: np.ndarray
    speed: np.ndarray
    """In rad/s, as the duration rule read it."""
    command: np.ndarray
    tension: np.ndarray

    def __len__(self) -> int:
        return len(self.quat)


def follow(
    policy: Actions,
    settings: SaccadeSettings,
    paths: np.ndarray,
    random: np.random.Generator,
    *,
    from_origin: bool = False,
) -> Iterator[Measured]:
    """Eyes start at rest and follow `paths`, (steps, eyes, 2), as azimuth and elevation in rad.

    Yields the saccades of each step. Each starts where the last settled, unless `from_origin`.
    """
    count = paths.shape[1]
    eyes, reward = Eyes(settings, count, available_cores()), Reward(settings)
    start = eyes.rest(count)
    for goal in paths:
        observation = coding.observe(start, goal)
        action = policy(observation)
        pulses = coding.pulses(observation, action, settings.scaling)
        saccades = eyes.saccade(start, pulses, random)
        costs = reward.costs(saccades, goal)
        table = _movement(saccades.quat, saccades.speed, saccades.end, goal)
        for i, muscle in enumerate(MUSCLES):
            for j, (name, unit) in enumerate(_PULSE_COLUMNS):
                table[f"{muscle}_{name}"] = unit * pulses[:, i, j]
        table["share_at_bound"] = np.mean(np.abs(action) > AT_BOUND, axis=-1)
        table |= {f"{name}_cost": cost for name, cost in costs.items()}
        table["reward"] = reward.total(costs)
        yield Measured(table, saccades.quat, saccades.speed, saccades.command, saccades.tension())
        if not from_origin:
            start = saccades.settled


def visit(
    policy: Actions,
    settings: SaccadeSettings,
    targets: np.ndarray,
    random: np.random.Generator,
    *,
    from_origin: bool = False,
) -> Iterator[Measured]:
    """The saccades of one eye to `targets`, (N, 2), in order and some at a time."""
    if not from_origin:
        yield from follow(policy, settings, targets[:, None], random)
        return
    whole = len(targets) // BLOCK * BLOCK
    for paths in (targets[:whole].reshape(-1, BLOCK, 2), targets[None, whole:]):
        if paths.size:
            yield from follow(policy, settings, paths, random, from_origin=True)


def joined(parts: Iterable[Measured]) -> Measured:
    parts = list(parts)
    table = {name: np.concatenate([p.table[name] for p in parts]) for name in parts[0].table}
    traces = [field.name for field in dataclasses.fields(Measured)[1:]]
    return Measured(table, *(np.concatenate([getattr(p, name) for p in parts]) for name in traces))


_PULSE_COLUMNS = (("V_rad_s", 1), ("tp_ms", 1000), ("tf_ms", 1000), ("k_ms", 1000))


def _movement(
    quat: np.ndarray, speed: np.ndarray, end: np.ndarray, goal: np.ndarray
) -> dict[str, np.ndarray]:
    key_quats = np.stack([quat[:, 0], quat[np.arange(len(end)), end], quat[:, LATE_MS]])
    start, landing, late = rotations.gaze_angles(key_quats)
    amplitude, error, late_error = rotations.separation(
        [start, goal, goal], [landing, landing, late]
    )
    table = {
        "amplitude_deg": np.degrees(amplitude),
        "duration_ms": end,
        "peak_velocity_deg_s": np.degrees(speed.max(axis=1)),
        "time_to_peak_ms": speed.argmax(axis=1),
        "error_deg": np.degrees(error),
        "error_400ms_deg": np.degrees(late_error),
    }
    for name, angles in (("start", start), ("goal", goal), ("end", landing)):
        table[f"{name}_azimuth_deg"], table[f"{name}_elevation_deg"] = np.degrees(angles).T
    torsions = ("start_torsion_deg", "torsion_deg", "torsion_400ms_deg")
    return table | dict(zip(torsions, np.degrees(rotations.torsion(key_quats)), strict=True))
