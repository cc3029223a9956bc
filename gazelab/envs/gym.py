"""Any of gazelab's dm_control environments as a Gymnasium environment."""

from typing import Any, ClassVar

import gymnasium
import mujoco
import numpy as np
from dm_control.rl import control

from gazelab import gl
from gazelab.errors import InputError


class GymAdapter(gymnasium.Env):
    """Observations are the task's, flattened in the order of its spec, as float32.

    The task draws all its randomness from `task.random`, which `reset(seed=...)` reseeds. It may
    define `forget()`, called on such a reset, and `info()`, whose result `step` returns.
    """

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["rgb_array"], "render_fps": 30}  # type: ignore[misc]

    def __init__(
        self, environment: control.Environment, camera: str, render_mode: str | None = None
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode must be None or 'rgb_array', not {render_mode!r}.")
        self.environment, self.render_mode = environment, render_mode
        self._camera = camera
        self._renderer: mujoco.Renderer | None = None
        action = environment.action_spec()
        low, high = (np.broadcast_to(x, action.shape) for x in (action.minimum, action.maximum))
        self.action_space = gymnasium.spaces.Box(np.float32(low), np.float32(high))
        size = sum(int(np.prod(spec.shape)) for spec in environment.observation_spec().values())
        largest = float(np.finfo(np.float32).max)
        self.observation_space = gymnasium.spaces.Box(-largest, largest, (size,))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        task = self.environment.task
        if seed is not None:
            task.random.seed(seed % 2**32)
            getattr(task, "forget", lambda: None)()
        return _flat(self.environment.reset().observation), {}

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        step = self.environment.step(np.asarray(action, dtype=float))
        terminated = step.last() and step.discount == 0
        truncated = step.last() and not terminated
        info: dict[str, Any] = getattr(self.environment.task, "info", dict)()
        return _flat(step.observation), float(step.reward or 0), terminated, truncated, info

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        physics = self.environment.physics
        if self._renderer is None:
            self._renderer = gl.renderer(physics.model.ptr, 640, 480)
        self._renderer.update_scene(physics.data.ptr, self._camera)
        return self._renderer.render()

    def close(self) -> None:
        if self._renderer is not None:
            self._renderer.close()
            self._renderer = None
        self.environment.close()


def _flat(observation: dict[str, np.ndarray]) -> np.ndarray:
    return np.concatenate([np.ravel(part) for part in observation.values()], dtype=np.float32)
