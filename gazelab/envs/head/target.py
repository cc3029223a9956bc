"""Puts a trial's target, and its drum, where its world has them."""

import math

import mujoco
import numpy as np

from gazelab.envs.head.retina import camera_direction
from gazelab.envs.head.spectacles import lenses
from gazelab.errors import InputError
from gazelab.gl.offscreen import Distortion
from gazelab.models.rig_scenes import ROOM_GROUPS
from gazelab.models.scenery import DRUM
from gazelab.stimuli.body_motion import checked_vector
from gazelab.stimuli.course import Course
from gazelab.stimuli.signals import Array, Constant
from gazelab.stimuli.stimulus import World

_NO_HOP = np.zeros(2)
_SEEN_GROUPS = np.isin(range(mujoco.mjNGROUP), ROOM_GROUPS).astype(np.uint8)


class Drum:
    """The scene's drum, if it has one, which turns about its upright axis."""

    def __init__(self, model: mujoco.MjModel) -> None:
        body = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_BODY, DRUM)
        self.exists = body >= 0
        self._mocap, self._centre = int(model.body_mocapid[body]), model.body_pos[body].copy()

    def turn_to(self, data: mujoco.MjData, azimuth: float) -> None:
        """The azimuth is to the right, in rad."""
        if self.exists:
            data.mocap_quat[self._mocap] = math.cos(azimuth / 2), 0, 0, -math.sin(azimuth / 2)

    def carried(self, point: Array, turn: float) -> Array:
        """Where a point of the scene goes when the drum turns to the right by `turn` (rad)."""
        cos, sin = math.cos(turn), math.sin(turn)
        matrix = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
        return np.asarray(self._centre + matrix @ (point - self._centre))


def roams(model: mujoco.MjModel, course: Course | None) -> bool:
    """Whether the target is a hidden point of the scene that is chosen anew at each tick.

    No one point stays ahead of a body that travels, or within a drum that turns.
    """
    is_hidden = model.geom("target").group[0] not in ROOM_GROUPS
    return is_hidden and (course is not None or Drum(model).exists)


class Target:
    """The body `target` of a rig's scene. A course carries it along, ahead of the head.

    Args:
        data: With the rig at rest, after `mj_forward`.
        course: The motion's.

    Attributes:
        home: Its place ahead of the eyes, in the room; m, shape (3,).
    """

    def __init__(self, data: mujoco.MjData, course: Course | None) -> None:
        model = data.model
        self._data, self._mocap = data, int(model.body("target").mocapid[0])
        self.home: Array = model.body("target").pos.copy()
        self._course = course
        self._lens = 1.0
        self._camera = model.camera("left_eye").id
        self._eye_home, self._drum = data.cam_xpos[self._camera].copy(), Drum(model)
        self._roams = roams(model, course)
        self._resting: object = None  # The constant signal that has put it where it is, if one has.
        self._chosen: tuple[Array, float] | None = None  # A roaming point, and the drum's azimuth.
        self._left: Array | None = None  # Where the point that was chosen before it is seen.

    def show(self, world: World, time: float, clock: float, may_roam: bool) -> None:
        """Put it where it is seen at a time (s), at which the motion has run to `clock`."""
        lens, azimuth = world.lens(time), world.surround(time)
        if world.target is self._resting and lens == 1 and azimuth == 0:
            return
        is_still = isinstance(world.target, Constant) and self._course is None and not self._roams
        self._resting = world.target if is_still and lens == 1 and azimuth == 0 else None
        if not 0 < lens < math.inf:
            raise InputError(f"At {time:.2f} s the lens is {lens}. It must be over 0.")
        if azimuth != 0 and not (self._drum.exists and math.isfinite(azimuth)):
            raise InputError(
                f'At {time:.2f} s the surround is at {azimuth}. It needs scene="drum", and a '
                "finite azimuth."
            )
        self._drum.turn_to(self._data, azimuth)
        self._lens = lens
        if lens != 1:  # After a step, the head's pose is still that of the moment before it.
            mujoco.mj_fwdKinematics(self._data.model, self._data)
        place = self._carried(self.home + checked_vector(world.target, time, "target"), clock)
        if self._roams:
            place = self._roam(place, clock, azimuth, may_roam)
        self._data.mocap_pos[self._mocap] = self._seen(place)

    def set_free(self) -> None:
        """Let its offset count in the room, with no course or surface to move it."""
        self._course, self._roams, self._left = None, False, None

    def distortion(self) -> Distortion | None:
        """How the spectacles, if there are any, show the scene from the pose in the data."""
        return None if self._lens == 1 else lenses(self._data, self._lens)

    def hop(self) -> Array:
        """How far (u, v) changed at this tick, in rad, because another point was chosen."""
        if self._left is None:
            return _NO_HOP
        data = self._data
        offsets = np.array([self._left, data.mocap_pos[self._mocap]]) - data.cam_xpos[self._camera]
        before, after = camera_direction(offsets @ data.cam_xmat[self._camera].reshape(3, 3))
        return np.asarray(after - before)

    def _carried(self, point: Array, clock: float) -> Array:
        return point if self._course is None else self._course.carried(point, clock)

    def _seen(self, point: Array) -> Array:
        return point if self._lens == 1 else lenses(self._data, self._lens)(point)

    def _roam(self, aim: Array, clock: float, azimuth: float, may_choose: bool) -> Array:
        """The first surface on the line from the eye's place on the course through `aim`."""
        if self._chosen is not None:
            point, then = self._chosen
            point = self._drum.carried(point, azimuth - then)
            if not may_choose:
                return point
            self._left = self._seen(point)
        data, eye = self._data, self._carried(self._eye_home, clock)
        reach = mujoco.mj_ray(data.model, data, eye, aim - eye, _SEEN_GROUPS, 1, -1, None)
        self._chosen = eye + reach * (aim - eye) if reach > 0 else aim, azimuth
        return self._chosen[0]
