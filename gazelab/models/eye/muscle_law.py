"""What a kind of muscle must tell `EyePlant`."""

from pathlib import Path
from typing import Any, ClassVar, Protocol

import mujoco
import numpy as np

from gazelab.models.eye.settings import EyeSettings


class MuscleLaw(Protocol):
    """How the six muscles of one compiled eye turn commands and lengths into tensions.

    In the MJCF a muscle is one or more actuators of gear -1 on one tendon, and one of them bears
    the muscle's name. All get the muscle's command as their control, and their forces add up to
    its tension. An actuator may have an activation, which at rest equals its control.

    The methods describe an eye that is still. Arrays are (..., 6), in the order LR MR SR IR SO IO,
    with lengths in m and tensions in N.

    Attributes:
        PART: The MJCF of the eye alone.
        SCENE: The MJCF of the eye with lights and cameras.
    """

    PART: ClassVar[Path]
    SCENE: ClassVar[Path]

    def __init__(self, model: mujoco.MjModel) -> None: ...

    def check(self, path: Path) -> None:
        """Raise an InputError if the model, read from `path`, has another kind of actuator."""

    def install(
        self, spec: mujoco.MjSpec, settings: EyeSettings, tension: np.ndarray, length: np.ndarray
    ) -> None:
        """Set the actuators of `spec`, which the model was compiled from.

        With no command, healthy muscles have `tension` at `length`. The settings' palsies and
        resections apply after that.
        """

    def signed_tension(self, command: np.ndarray, length: np.ndarray) -> np.ndarray:
        """The tension, continued below zero where a muscle is slack."""

    def command_for(self, tension: np.ndarray, length: np.ndarray) -> np.ndarray:
        """The command that gives a tension. It is 0 for a muscle that is fully paralysed."""

    def gain(self) -> np.ndarray:
        """The change of tension for a unit of command, straight ahead. (6,)."""

    def stiffness(self) -> np.ndarray:
        """The greatest change of tension for a change of length, in N/m. (6,)."""

    def describe(self) -> dict[str, Any]:
        """The law's own numbers, by name."""
