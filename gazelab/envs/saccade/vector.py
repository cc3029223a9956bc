"""The saccade task for many eyes at once, as a vector environment of Tianshou."""

import gymnasium
import numpy as np

from gazelab.envs.saccade.actions import ACTION_SIZE
from gazelab.envs.saccade.observation import OBSERVATION_SIZE, observe
from gazelab.envs.saccade.practice import Episodes, Practice
from gazelab.envs.saccade.settings import SaccadeSettings


class SaccadeVectorEnv:
    """`count` copies of `gazelab/Saccade-v0`, simulated as one batch on `threads` threads.

    Every episode is one step, so all eyes are reset and stepped together, whatever ids are given.

    Attributes:
        settled: Where the eyes came to rest after the last step. With the next reset's seed, it is
            the environment's whole state.
        last: The episodes of the last step, with their saccades and costs.
    """

    is_async = False
    last: Episodes

    def __init__(self, settings: SaccadeSettings, count: int, threads: int = 1) -> None:
        self.action_space = gymnasium.spaces.Box(-1, 1, (ACTION_SIZE,))
        self.observation_space = gymnasium.spaces.Box(
            -np.inf, np.inf, (OBSERVATION_SIZE,), np.float64
        )
        self.practice = Practice(settings, count, threads, np.random.default_rng())
        self.settled, self._goal = self.practice.fixation, np.zeros((count, 2))

    def __len__(self) -> int:
        return self.practice.count

    def reset(
        self, env_id: np.ndarray | None = None, seed: int | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Restart some chains and draw the goals. Returns observations (N, 13) and infos."""
        practice = self.practice
        if seed is not None:
            practice.random = np.random.default_rng(seed)
        practice.fixation = self.settled
        practice.restart_some()
        self._goal = practice.draw_goals()
        return observe(practice.fixation, self._goal), self._no_infos()

    def step(self, action: np.ndarray, id: np.ndarray | None = None) -> tuple[np.ndarray, ...]:
        """Make the saccades for actions (N, 24). Returns what Gymnasium's `step` does, for each."""
        self.last = self.practice.perform(self._goal, lambda _: action)
        self.settled, ended = self.practice.fixation, np.ones(len(self), bool)
        return observe(self.settled, self._goal), self.last.reward, ended, ~ended, self._no_infos()

    def close(self) -> None:
        """There is nothing to release."""

    def _no_infos(self) -> np.ndarray:
        return np.array([{} for _ in range(len(self))])
