"""The eye as dm_control's `Physics`."""

import contextlib
import copy
import functools
from collections.abc import Iterator

import mujoco
import numpy as np
from dm_control import mujoco as dm_mujoco

from gazelab import rotations
from gazelab.models.eye.actuators import MuscleActuators
from gazelab.models.eye.fixation import Fixation

_STATE = mujoco.mjtState.mjSTATE_INTEGRATION


class EyePhysics(dm_mujoco.Physics):
    """The eye in its scene. A saccade runs on `model` and starts from `data`, as they then are."""

    legacy_step = False  # A copy of a `Physics` keeps only its model and data.

    @contextlib.contextmanager
    def reset_context(self) -> Iterator["EyePhysics"]:
        """Saccades chain, so the start of an episode keeps `data`. `reset()` clears it."""
        yield self
        self.forward()

    def fixation(self) -> Fixation:
        """The eye's orientation and commands, as a batch of one."""
        quat = self.data.qpos[None]
        return Fixation(quat / np.linalg.norm(quat), self._actuators.commands(self.data.ctrl[None]))

    def fixate(self, fixation: Fixation) -> None:
        """Put the eye at the first of the fixations, with no velocity."""
        data, command = self.data.ptr, fixation.command[0]
        data.qpos, data.qvel = fixation.quat[0], 0
        data.ctrl, data.act = (
            self._actuators.controls(command),
            self._actuators.activations(command),
        )

    def gaze(self) -> np.ndarray:
        """Azimuth and elevation, in rad. (2,)."""
        return rotations.gaze_angles(self.data.qpos)

    def torsion(self) -> float:
        """In rad. Extorsion is positive."""
        return float(rotations.torsion(self.data.qpos))

    def tension(self) -> np.ndarray:
        """The tensions in N, in the order LR MR SR IR SO IO. (6,)."""
        self.forward()
        return self._actuators.tensions(self.data.actuator_force)

    def integration_state(self) -> np.ndarray:
        """All of `data` that a step depends on, as a row of `mujoco.batch.Batch.state`."""
        return self.get_state(_STATE)

    def model_bytes(self) -> bytes:
        """All of `model`, to tell whether any of it has changed."""
        buffer = np.zeros(mujoco.mj_sizeModel(self.model.ptr), np.uint8)
        mujoco.mj_saveModel(self.model.ptr, None, buffer)
        return buffer.tobytes()

    def model_copy(self) -> mujoco.MjModel:
        """A copy of `model`, whose derived constants follow any changes, such as of the inertia."""
        model = copy.copy(self.model.ptr)
        mujoco.mj_setConst(model, mujoco.MjData(model))
        return model

    @functools.cached_property
    def _actuators(self) -> MuscleActuators:
        return MuscleActuators(self.model.ptr)
