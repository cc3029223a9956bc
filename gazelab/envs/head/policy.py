"""Runs a policy that was trained on a head's task as a controller. It needs no MuJoCo."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gazelab.envs.flat import flattened
from gazelab.envs.head.observation import Observer, VisionName
from gazelab.errors import InputError
from gazelab.stabilization.command import Command
from gazelab.stabilization.controller import Controller, Goal, HoldStill
from gazelab.stabilization.head import Head
from gazelab.stabilization.readings import Readings
from gazelab.stabilization.settings import ControllerSettings
from gazelab.stimuli.signals import Array


class TaskPolicy(Controller):
    """A policy that was trained through Gymnasium, as a controller. Subclass it, and write `act`.

    It is given the observations that the environment gave, and like the environment it makes no
    saccades and ignores goals. Set the attributes to the keywords that the environment had.

    Args:
        head: The description of the head that it was trained on.
        settings: They are kept as `settings`, and nothing here reads them.

    Attributes:
        vision: "ball" or "flow".
        from_pixels: Whether it observes the camera's frames in place of what a vision finds.
        pixel_binning: How many of the camera's pixels, each way, are averaged into one.
    """

    idle_settings = HoldStill.idle_settings
    vision: VisionName = "ball"
    from_pixels: bool = False
    pixel_binning: int = 1

    def __init__(self, head: Head, settings: ControllerSettings | None = None) -> None:
        super().__init__(head, settings)
        self._observe = Observer(head, self.vision, self.from_pixels, self.pixel_binning)

    def act(self, observation: Any) -> ArrayLike:
        """Return the environment's action for one of its observations."""
        raise InputError(f"{type(self).__name__} needs a method act(observation).")

    def __call__(self, readings: Readings, goal: Goal | None = None, learn: bool = True) -> Array:
        return np.asarray(self.act(flattened(self._observe(readings))), float)

    def decide(self, readings: Readings, goal: Goal | None = None, learn: bool = True) -> Command:
        return Command(self(readings, goal, learn))
