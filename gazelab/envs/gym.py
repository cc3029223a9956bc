"""Any of gazelab's dm_control environments as a Gymnasium environment."""

import math
from collections.abc import Mapping
from typing import Any, Protocol

import gymnasium
import mujoco
import numpy as np
from dm_control.rl import control

from gazelab.envs.flat import PIXELS, FlatObservation, flattened
from gazelab.errors import InputError
from gazelab.gl.offscreen import Offscreen


class GymTask(Protocol):
    """What the adapter needs of a task, beyond dm_control's own methods."""

    def reseed(self, seed: int) -> None:
        """Make all the episodes from the next one on follow from this seed."""

    def set_options(self, options: Mapping[str, Any]) -> None:
        """Change the next episode, or raise an InputError that names the valid options."""

    def info(self) -> dict[str, Any]:
        """Figures of the last step."""


class GymAdapter(gymnasium.Env):
    """Observations are the task's, flattened in the order of its spec, as float32.

    If the task has pixels, they are a dictionary of those and of that vector, as "readings".

    A deep copy or a pickle holds the whole state, and goes on exactly as the original would.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 30}  # noqa: RUF012

    def __init__(
        self,
        environment: control.Environment,
        camera: str,
        render_mode: str | None = None,
        frame_rate: int = 30,
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode must be None or 'rgb_array', not {render_mode!r}.")
        self.environment, self.render_mode = environment, render_mode
        self.metadata = {**self.metadata, "render_fps": frame_rate}
        self._task: GymTask = environment.task
        self._camera = camera
        self._view: Offscreen | None = None
        action = environment.action_spec()
        low, high = (np.broadcast_to(x, action.shape) for x in (action.minimum, action.maximum))
        self.action_space = gymnasium.spaces.Box(np.float32(low), np.float32(high))
        shapes = {name: spec.shape for name, spec in environment.observation_spec().items()}
        pixels = shapes.pop(PIXELS, None)
        size, largest = sum(map(math.prod, shapes.values())), float(np.finfo(np.float32).max)
        self.observation_space = readings = gymnasium.spaces.Box(-largest, largest, (size,))
        if pixels is not None:
            frames = gymnasium.spaces.Box(0, 255, pixels, np.uint8)
            self.observation_space = gymnasium.spaces.Dict({PIXELS: frames, "readings": readings})

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[FlatObservation, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self._task.reseed(seed % 2**32)
        if options:
            self._task.set_options(options)
        return flattened(self.environment.reset().observation), {}

    def step(self, action: np.ndarray) -> tuple[FlatObservation, float, bool, bool, dict[str, Any]]:
        step = self.environment.step(np.asarray(action, dtype=float))
        terminated = step.last() and step.discount == 0
        truncated = step.last() and not terminated
        info = self._task.info()
        return flattened(step.observation), float(step.reward or 0), terminated, truncated, info

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        if self._view is None:
            data = self.environment.physics.data.ptr
            camera = mujoco.mj_name2id(data.model, mujoco.mjtObj.mjOBJ_CAMERA, self._camera)
            self._view = Offscreen(data, camera, 640, 480)
        return self._view.render().copy()

    def close(self) -> None:
        if self._view is not None:
            self._view.close()
        self.environment.close()
