"""Copies of one eye on MuJoCo's threaded batch API."""

import mujoco
import numpy as np
from mujoco.batch import Batch

from gazelab.errors import SimulationError
from gazelab.models.eye.actuators import MuscleActuators
from gazelab.models.eye.fixation import Fixation

REMEDY = "Raise eye.substeps or its damping, or lower its stiffness."


class EyeBatch:
    """A `mujoco.batch.Batch` that starts from fixations, and raises an error if it diverges."""

    def __init__(self, model: mujoco.MjModel, count: int, threads: int) -> None:
        self.batch = Batch(model, count, min(threads, count))
        self.actuators = MuscleActuators(model)
        self.qpos, self.qvel = self.batch.qpos, self.batch.qvel
        self._ctrl, self._act = self.batch.ctrl, self.batch.act

    def place(self, ids: np.ndarray, start: Fixation, state: np.ndarray) -> None:
        """Put the eyes `ids` at fixations. All else comes from `state`, a row of `Batch.state`."""
        self.batch.state[ids] = state
        self.qpos[ids], self._ctrl[ids] = start.quat, self.actuators.controls(start.command)
        self._act[ids] = self.actuators.activations(start.command)

    def rollout(
        self, ids: np.ndarray, steps: int, command: np.ndarray | None, record: tuple[str, ...]
    ) -> dict[str, np.ndarray]:
        """Step the eyes `ids` under commands (N, steps, 6), or with their present ones held."""
        control = None if command is None else self.actuators.controls(command)
        recorded = self.batch.rollout(steps, control, record=record, ids=ids)
        if self.batch.warning.any():
            self.batch.reset()
            raise SimulationError(f"The eye's simulation diverged. {REMEDY}")
        return recorded
