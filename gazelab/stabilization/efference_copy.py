"""The efference copy: what the joints are doing now, known from the commands already sent."""

import math

import numpy as np

from gazelab.kernels import Array, Records, kernel
from gazelab.stabilization.delay_line import DelayLine
from gazelab.stabilization.head import Head

BRAKING_TIME = 0.04
"""A joint nears the end of its range with this time constant, in seconds."""

_JOINT_MODEL = np.dtype([(name, "f8") for name in ("low", "high", "max_speed", "lag", "decay")])


@kernel
def _advance(joints: Records, part: tuple, state: Array, offset: Array, command: Array) -> None:
    """Limit the command in place, and move the model on by a tick under it."""
    start, stop, period = part
    for j in range(start, stop):
        joint, velocity = joints[j], state[1, j]
        stop_angle = state[0, j] + offset[j] + joint.lag * velocity
        braking = max(BRAKING_TIME, period)
        wanted = command[j] if np.isfinite(command[j]) else 0.0
        wanted = max(wanted, (joint.low - stop_angle) / braking)
        wanted = min(wanted, (joint.high - stop_angle) / braking)
        command[j] = min(max(wanted, -joint.max_speed), joint.max_speed)
        state[1, j] = command[j] + joint.decay * (velocity - command[j])
        state[0, j] += command[j] * period - joint.lag * (state[1, j] - velocity)


@kernel
def _invert(joints: Records, part: tuple, state: Array, command: Array, lead_gain: float) -> None:
    """Replace each wanted velocity by the command that makes the drive approach it in a tick."""
    for j in range(part[0], part[1]):
        command[j] = state[1, j] + lead_gain * (command[j] - state[1, j]) / (1 - joints[j].decay)


@kernel
def _anchor(offset: Array, encoders: Array, in_chain: Array, past: Array, half_step: float) -> None:
    """Move each offset just enough to put the model's past angle within the encoder's step."""
    for j in range(len(offset)):
        measured = encoders[in_chain[j]] - past[j]
        offset[j] = min(max(offset[j], measured - half_step), measured + half_step)


class EfferenceCopy:
    """A model τ v' = u - v of each chain joint's drive, anchored to the encoders.

    Attributes:
        lag: Each drive's time constant τ in seconds.
    """

    def __init__(self, head: Head) -> None:
        chain, names = head.chain, [joint.name for joint in head.chain]
        self.period = head.period
        self.lag = [joint.time_constant_ms / 1000 for joint in chain]
        self._in_chain = np.array([head.joints.index(joint) for joint in chain])
        self._leaders = np.array([names.index(j.follows or j.name) for j in head.joints])
        self._joints = np.zeros(len(chain), _JOINT_MODEL)
        self._joints["lag"] = self.lag
        self._joints["decay"] = np.exp(-self.period / self._joints["lag"])
        for index, joint in enumerate(chain):
            group = [other for other in head.joints if joint.name in (other.name, other.follows)]
            low, high = max(j.range_deg[0] for j in group), min(j.range_deg[1] for j in group)
            margin = min(0.5, (high - low) / 10)
            self._joints["low"][index] = np.radians(low + margin)
            self._joints["high"][index] = np.radians(high - margin)
            self._joints["max_speed"][index] = np.radians(min(j.max_speed_deg_s for j in group))
        self._state = np.zeros((2, len(chain)))  # Angles and velocities.
        self._offset = np.zeros(len(chain))
        self._half_step = math.radians(head.encoder_step_deg) / 2
        self._past = DelayLine(self._state.size, self.period)

    def anchor(self, encoders: Array, age: float) -> None:
        """Correct the angles with a reading of every joint that was sampled `age` seconds ago."""
        _anchor(self._offset, encoders, self._in_chain, self._past.ago(age), self._half_step)

    def ago(self, seconds: float) -> tuple[Array, Array]:
        """The angles and velocities at that time."""
        past = self._past.ago(seconds)
        return past[: len(self._offset)] + self._offset, past[len(self._offset) :]

    @property
    def angles(self) -> Array:
        return self._state[0] + self._offset

    @property
    def uncommanded(self) -> Array:
        """Each joint's measured angle minus the angle that its commands alone would give."""
        return self._offset

    @property
    def velocities(self) -> Array:
        return self._state[1]

    def send(self, command: Array, part: slice) -> None:
        """Limit one part of the chain's command in speed and range, and advance its model."""
        _advance(
            self._joints, (part.start, part.stop, self.period), self._state, self._offset, command
        )

    def reach(self, command: Array, part: slice, lead_gain: float) -> None:
        """Like `send`, but `command` holds the velocities that the joints are to reach.

        Within this tick each joint closes the share `lead_gain` of the gap to its velocity.
        """
        _invert(self._joints, (part.start, part.stop), self._state, command, lead_gain)
        self.send(command, part)

    def finish(self, command: Array) -> Array:
        """End a tick in which every part was sent. Returns the command for all of the joints."""
        self._past.push(self._state.ravel())
        return command[self._leaders]
