"""What a live scene offers to a display: one set of actions and overlays for window and page."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import mujoco
import numpy as np

Key = Literal["6", "7", "8", "9", "F8", "F9", "F10"]
"""The keys that neither of MuJoCo's viewers uses."""


@dataclass(frozen=True)
class Action:
    """Something that a key does. `state` describes what it has switched, such as "on"."""

    key: Key
    label: str
    do: Callable[[], None]
    state: Callable[[], str] = str


@dataclass(frozen=True)
class Plot:
    """Lines over a shared x axis, from 0 to `y_max`."""

    title: str
    x_label: str
    x_range: tuple[float, float]
    y_max: float
    x: np.ndarray
    lines: Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Overlay:
    """What is drawn over the scene. Its text is ASCII, which is all that MuJoCo's font has."""

    readouts: Mapping[str, str]
    plots: Sequence[Plot]
    inset: np.ndarray | None = None
    """RGB, (height, width, 3) uint8."""


@dataclass(frozen=True)
class Viewpoint:
    """Where the view starts: the camera's place and what it looks at, in m."""

    position: np.ndarray
    lookat: np.ndarray
    fovy_deg: float

    def apply(self, camera: mujoco.MjvCamera) -> None:
        """Put a free camera there, which the mouse can then move."""
        x, y, z = self.lookat - self.position
        camera.type, camera.lookat[:] = mujoco.mjtCamera.mjCAMERA_FREE, self.lookat
        camera.distance = math.hypot(x, y, z)
        camera.azimuth = math.degrees(math.atan2(y, x))
        camera.elevation = math.degrees(math.atan2(z, math.hypot(x, y)))


class Scene(Protocol):
    """A running trial. Its model has a mocap body named "target"."""

    model: mujoco.MjModel
    data: mujoco.MjData
    viewpoint: Viewpoint
    actions: list[Action]
    mouse_help: str

    def advance(self, seconds: float) -> None:
        """Advance the simulation to match this much real time."""

    def drag_target(self, position: np.ndarray) -> None:
        """The user has dragged the target to this position, (3,) in m."""

    def push(self, wrench: np.ndarray) -> None:
        """Apply the force (N) and torque (N m) from the mouse, (6,). They are zero at rest."""

    def overlay(self) -> Overlay: ...

    def close(self) -> None: ...
