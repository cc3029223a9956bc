"""Puts a trial's target where its world has it."""

import math

import mujoco

from gazelab.envs.head.spectacles import apparent_place
from gazelab.errors import InputError
from gazelab.stimuli.body_motion import checked_vector
from gazelab.stimuli.course import Course
from gazelab.stimuli.signals import Array, Constant
from gazelab.stimuli.stimulus import World


class Target:
    """The body `target` of a rig's scene. A course carries it along, ahead of the head.

    Attributes:
        home: Its place ahead of the eyes, in the room; m, shape (3,).
        course: What carries it, or None.
    """

    def __init__(self, data: mujoco.MjData, course: Course | None) -> None:
        body = data.model.body("target")
        self._data, self._mocap = data, int(body.mocapid[0])
        self.home: Array = body.pos.copy()
        self.course = course
        self._resting: object = None  # The constant signal that has put it where it is, if one has.

    def show(self, world: World, time: float, clock: float) -> None:
        """Put it where it is seen at a time (s), at which the motion has run to `clock`."""
        lens = world.lens(time)
        if world.target is self._resting and lens == 1:
            return
        is_resting = isinstance(world.target, Constant) and lens == 1 and self.course is None
        self._resting = world.target if is_resting else None
        place = self.home + checked_vector(world.target, time, "target")
        if self.course is not None:
            place = self.course.carried(place, clock)
        if lens != 1:
            if not 0 < lens < math.inf:
                raise InputError(f"At {time:.2f} s the lens is {lens}. It must be over 0.")
            place = apparent_place(self._data, place, lens, time - self._data.time)
        self._data.mocap_pos[self._mocap] = place
