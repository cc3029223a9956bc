"""A policy looks at targets in turn, and each saccade is measured."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from gazelab import rotations
from gazelab.cores import available_cores
from gazelab.envs.saccade.actions import to_pulses
from gazelab.envs.saccade.batch import Eyes
from gazelab.envs.saccade.observation import observe
from gazelab.envs.saccade.reward import Reward
from gazelab.envs.saccade.settings import SaccadeSettings
from gazelab.errors import InputError, SimulationError
from gazelab.models.eye.geometry import OUT_OF_ORBIT, out_of_orbit
from gazelab.models.eye.settings import MUSCLES

Actions = Callable[[np.ndarray], np.ndarray]
"""A policy: observations (N, 13) to actions (N, 24)."""

LATE_MS = 400
"""The time after pulse onset at which the eye's error and torsion are measured a second time."""
AT_BOUND = 0.95
"""An action beyond this, either way, counts as at its bound."""
BLOCK = 256
"""How many saccades from rest are simulated at once."""


class RunawayError(SimulationError):
    """A policy has turned an eye out of its orbit, so that its saccades mean nothing."""

    def __init__(self, message: str = f"The eye ran away: {OUT_OF_ORBIT}.") -> None:
        super().__init__(message)


@dataclasses.dataclass(frozen=True)
class Measured:
    """N saccades, with T samples of each at 1 ms from pulse onset.

    Attributes:
        table: The columns of saccades.csv, each (N,). Their names give their units.
        quat: The orientation. (N, T, 4).
        speed: In rad/s, as the duration rule read it. (N, T).
        command: The commands, which for the elastic eye are spindle angles in rad. (N, T, 6).
        tension: In N. (N, T, 6).
    """

    table: dict[str, np.ndarray]
    quat: np.ndarray
    speed: np.ndarray
    command: np.ndarray
    tension: np.ndarray

    def __len__(self) -> int:
        return len(self.quat)

    @property
    def ran_away(self) -> bool:
        """Whether the eye left its orbit in any of these saccades."""
        return bool(out_of_orbit(self.quat).any())


class SaccadeChain:
    """`count` eyes that a policy moves. Each saccade starts where that eye's last one settled."""

    def __init__(
        self, policy: Actions, settings: SaccadeSettings, count: int, random: np.random.Generator
    ) -> None:
        self._policy, self._scaling, self._random = policy, settings.scaling, random
        self._eyes, self._reward = Eyes(settings, count, available_cores()), Reward(settings)
        self._rest = self._fixation = self._eyes.rest(count)

    def restart(self) -> None:
        """Put the eyes back at rest, where they began."""
        self._fixation = self._rest

    def would_settle(self, goal: np.ndarray) -> np.ndarray:
        """The orientations (count, 4) after `look_at` this goal. The eyes stay where they are."""
        observation = observe(self._fixation, goal)
        pulses = to_pulses(observation, self._policy(observation), self._scaling)
        return self._eyes.saccade(self._fixation, pulses, self._random, whole=False).settled.quat

    def look_at(self, goal: np.ndarray) -> Measured:
        """One saccade of each eye, to azimuths and elevations in rad, (count, 2)."""
        observation = observe(self._fixation, goal)
        action = self._policy(observation)
        pulses = to_pulses(observation, action, self._scaling)
        saccades = self._eyes.saccade(self._fixation, pulses, self._random)
        self._fixation, costs = saccades.settled, self._reward.costs(saccades, goal)
        table = _movement(saccades.quat, saccades.speed, saccades.end, goal)
        for i, muscle in enumerate(MUSCLES):
            for j, (name, unit) in enumerate(_PULSE_COLUMNS):
                table[f"{muscle}_{name}"] = unit * pulses[:, i, j]
        table["share_at_bound"] = np.mean(np.abs(action) > AT_BOUND, axis=-1)
        table |= {f"{name}_cost": cost for name, cost in costs.items()}
        table["reward"] = self._reward.total(costs)
        return Measured(table, saccades.quat, saccades.speed, saccades.command, saccades.tension())


def follow(
    policy: Actions,
    settings: SaccadeSettings,
    paths: np.ndarray,
    random: np.random.Generator,
    *,
    from_origin: bool = False,
) -> Iterator[Measured]:
    """`visit` for several eyes side by side. `paths` is (steps, eyes, 2); each step is yielded."""
    chain = SaccadeChain(policy, settings, paths.shape[1], random)
    for goal in paths:
        measured = chain.look_at(goal)
        yield measured
        if measured.ran_away:
            raise RunawayError
        if from_origin:
            chain.restart()


def visit(
    policy: Actions,
    settings: SaccadeSettings,
    targets: np.ndarray,
    random: np.random.Generator,
    *,
    from_origin: bool = False,
) -> Iterator[Measured]:
    """The saccades of one eye that starts at rest and looks at targets in turn.

    Args:
        policy: A `Policy`, or any function from observations (N, 13) to actions (N, 24).
        settings: The eye, the noise and the reward, such as `policy.safe_settings()`.
        targets: Azimuth and elevation in rad. (N, 2).
        random: Draws the noise, if the settings have any.
        from_origin: Start each saccade from rest, and not from where the last one settled.

    Yields:
        The saccades in order, one or more at a time. `joined` puts them together.

    Raises:
        RunawayError: After the saccade in which the eye left its orbit has been yielded.
    """
    targets = np.asarray(targets, dtype=float)
    if targets.shape[1:] != (2,) or not len(targets) or not np.isfinite(targets).all():
        raise InputError("Targets are one or more rows of an azimuth and an elevation, in rad.")
    if not from_origin:
        yield from follow(policy, settings, targets[:, None], random)
        return
    whole = len(targets) // BLOCK * BLOCK
    for paths in (targets[:whole].reshape(-1, BLOCK, 2), targets[None, whole:]):
        if paths.size:
            yield from follow(policy, settings, paths, random, from_origin=True)


def joined(parts: Iterable[Measured]) -> Measured:
    """One table and one set of traces, with a row for each saccade.

    Args:
        parts: Saccades of one task, as `visit` yields them.
    """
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
