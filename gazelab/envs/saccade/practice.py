"""Many eyes that practise side by side, each saccade starting where its last one settled."""

import dataclasses
from collections.abc import Callable

import numpy as np

from gazelab import rotations
from gazelab.envs.saccade import goals
from gazelab.envs.saccade.actions import to_pulses
from gazelab.envs.saccade.batch import Eyes
from gazelab.envs.saccade.observation import observe
from gazelab.envs.saccade.reward import Reward
from gazelab.envs.saccade.saccades import Saccades
from gazelab.envs.saccade.settings import SaccadeSettings
from gazelab.models.eye.fixation import Fixation
from gazelab.models.eye.plant import EyePlant

# A random fixation has up to this torsion. Its least tension is drawn from this range, and each
# muscle is asked for an exponentially distributed tension on top of that, with this mean.
RESTART_TORSION = np.radians(10)
RESTART_TENSION_N = (0.04, 0.12)
RESTART_EXTRA_TENSION_N = 0.06
# That of a human eye has reciprocal commands for up to this torsion, and noise of this SD on them.
HUMAN_RESTART_TORSION = np.radians(4)
HUMAN_RESTART_NOISE = 0.03
# An eye has strayed if it is this far beyond the goals' range, has this much torsion, or has a
# command this far beyond those of rest. A slack tendon's spindle can unwind without end.
STRAY_GAZE, STRAY_TORSION, STRAY_COMMAND = np.radians(10), np.radians(25), 6
LONGER_ON_ONE_AXIS = 10
"""The chains of the eyes that move along one axis are this many times as long as the others.

The idle muscles' tension builds up over dozens of such saccades, and a policy that has not met
it loses its aim."""


@dataclasses.dataclass(frozen=True)
class Episodes:
    """One episode of each eye."""

    goal: np.ndarray
    observation: np.ndarray
    action: np.ndarray
    saccades: Saccades
    costs: dict[str, np.ndarray]
    reward: np.ndarray


class Practice:
    """Episodes of the saccade task. Its whole state is `fixation` and `random`."""

    def __init__(
        self,
        settings: SaccadeSettings,
        count: int,
        threads: int,
        random: goals.Random,
        plant: EyePlant | None = None,
    ) -> None:
        self.settings, self.random, self.reward = settings, random, Reward(settings)
        self.count, self._threads = count, threads
        self._is_human = settings.eye.kind == "human"
        self.change_plant(plant or EyePlant(settings.eye))
        self.fixation = self.rest

    def change_plant(self, plant: EyePlant) -> None:
        """Go on with another eye, from the same fixations."""
        self.eyes = Eyes(self.settings, self.count, self._threads, plant)
        self.rest = self.eyes.rest(self.count)

    def draw_goals(self, first: int = 0) -> np.ndarray:
        """A goal for each eye, in rad. (N, 2). `goals.training_goals` explains `first`."""
        limit = np.radians(self.settings.gaze_range_deg)
        nearest = np.radians(self.settings.nearest_goal_deg)
        drawn = goals.training_goals(self.random, self.fixation.gaze, limit, first, nearest)
        return goals.within_human_reach(drawn) if self._is_human else drawn

    def perform(self, goal: np.ndarray, act: Callable[[np.ndarray], np.ndarray]) -> Episodes:
        """A saccade of each eye to its goal, with the actions that `act` gives for observations."""
        observation = observe(self.fixation, goal)
        action = act(observation)
        pulses = to_pulses(observation, action, self.settings.scaling)
        saccades = self.eyes.saccade(self.fixation, pulses, self.random, whole=False)
        costs = self.reward.costs(saccades, goal)
        self.fixation = saccades.settled
        return Episodes(goal, observation, action, saccades, costs, self.reward.total(costs))

    def restart_some(self, first: int = 0) -> None:
        """Break the chain of eyes that have strayed out of range, and of a share of the others.

        They start again at rest or from a random fixation. So a policy also learns to start from
        rest, and from where a reflex has left the eye. `goals.training_goals` explains `first`.
        """
        quat, command = self.fixation.quat.copy(), self.fixation.command.copy()
        limit = np.radians(self.settings.gaze_range_deg)
        strayed = np.abs(self.fixation.gaze).max(axis=-1) > limit + STRAY_GAZE
        strayed |= np.abs(rotations.torsion(quat)) > STRAY_TORSION
        strayed |= np.abs(command).max(axis=-1) > np.abs(self.rest.command).max() + STRAY_COMMAND
        draw, one_axis = self.random.random(len(quat)), goals.held_axes(len(quat), first).any(-1)
        share = self.settings.restart_share / np.where(one_axis, LONGER_ON_ONE_AXIS, 1)
        resting, anywhere = strayed | (draw < share), np.flatnonzero(draw < share / 2)
        quat[resting], command[resting] = self.rest.quat[resting], self.rest.command[resting]
        if len(anywhere):
            draw_held = self._innervated_at_random if self._is_human else self._random_fixations
            held = draw_held(len(anywhere), limit)
            quat[anywhere], command[anywhere] = held.quat, held.command
        self.fixation = Fixation(quat, command)

    def _random_fixations(self, count: int, limit: float) -> Fixation:
        gaze = self.random.uniform(-limit, limit, (count, 2))
        quat = rotations.from_gaze(gaze, self.random.uniform(-1, 1, count) * RESTART_TORSION)
        least = self.random.uniform(*RESTART_TENSION_N, count)
        usual = least[:, None] + self.random.exponential(RESTART_EXTRA_TENSION_N, (count, 6))
        command = [
            self.eyes.plant.holding_command(*held) for held in zip(quat, least, usual, strict=True)
        ]
        return self.eyes.settle(Fixation(quat, np.array(command)))

    def _innervated_at_random(self, count: int, limit: float) -> Fixation:
        gaze = goals.within_human_reach(self.random.uniform(-limit, limit, (count, 2)))
        plant, torsion = self.eyes.plant, self.random.uniform(-1, 1, count) * HUMAN_RESTART_TORSION
        held = plant.fixation(gaze, torsion)
        command = self.random.normal(held.command, HUMAN_RESTART_NOISE).clip(*plant.command_range)
        return self.eyes.settle(Fixation(held.quat, command))
