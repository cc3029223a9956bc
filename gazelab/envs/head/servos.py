"""The drive of a head whose joints are hinges under servos."""

import mujoco
import numpy as np

from gazelab import rotations
from gazelab.envs.head.actuators import Servo, find_servo
from gazelab.errors import InputError
from gazelab.stabilization.head import Head, Joint
from gazelab.stabilization.minimum_jerk import SETTLING_LAGS, planned_turn
from gazelab.stabilization.readings import Direction, Readings
from gazelab.stimuli.signals import Array

SHORTEST_SHIFT = 0.04
"""In s. A longer gaze shift peaks at the joints' top speed."""


class ServoDrive:
    """A `Drive` for `intvelocity`, `position` and `velocity` actuators.

    A joint that is commanded by position passes its set point to a `position` actuator. For one
    that is commanded by velocity, the set point is the integral of the commands. With backlash the
    encoder is on the motor, and friction holds the link until the motor has crossed the gap.
    """

    columns: tuple[str, ...] = ()
    acts_every_step = False

    def __init__(self, data: mujoco.MjData, head: Head, tick: float, backlash: float) -> None:
        model = data.model
        self._data, self._head, self._tick = data, head, tick
        servos = [_servo_for(model, joint) for joint in head.joints]
        actuators = np.array([servo.actuator for servo in servos])
        qpos = np.array([model.joint(joint.name).qposadr[0] for joint in head.joints])
        offsets = np.radians([joint.offset_deg for joint in head.joints])
        self._qpos, self._zero = _as_index(qpos), np.where(offsets, offsets, model.qpos0[qpos])
        self._ctrl = _as_index(model.actuator_ctrladr[actuators])
        self._scale = np.array([servo.scale for servo in servos])
        self._is_geared = bool((self._scale != 1).any())
        self._gain = np.array([joint.gain for joint in head.joints])
        self._takes_set_point = np.array([joint.command == "position" for joint in head.joints])
        self._has_gain, self._has_set_points = (self._gain != 1).any(), self._takes_set_point.any()
        self._by_position = np.flatnonzero([servo.kind == "position" for servo in servos])
        self._integrating = np.flatnonzero([servo.kind == "intvelocity" for servo in servos])
        self._act = _as_index(model.actuator_actadr[actuators[self._integrating]])
        self._set_points = self._motor = data.qpos[qpos]
        self._range = self._zero + np.radians([joint.range_deg for joint in head.joints]).T
        self._max_speed = np.radians([joint.max_speed_deg_s for joint in head.joints])
        self._speed_range = -self._max_speed, self._max_speed
        self._lag = np.array([joint.time_constant_ms / 1000 for joint in head.joints])
        true_lag = np.maximum(self._lag, [servo.time_constant for servo in servos])
        self._max_lead = self._max_speed * true_lag + [servo.friction for servo in servos]
        self._act_scale = self._scale[self._integrating]
        self._act_lead = np.abs(self._act_scale) * self._max_lead[self._integrating]
        self._act_qpos = _as_index(qpos[self._integrating])
        self._half_gap = backlash / 2
        self._gap_smoothing = 1 - np.exp(-tick / self._lag)
        self._gap = np.zeros(len(servos))
        self._encoder_offset = -self._zero
        self._shift: list[Array] = []  # The velocities that a gaze shift has left, last first.
        self._shifted = np.zeros(len(servos))  # How far gaze shifts have turned each joint.
        for index in np.flatnonzero(offsets):  # MuJoCo starts a set point at 0, which is far off.
            servo, held = servos[index], self._set_points[index] * self._scale[index]
            if servo.kind == "position":
                data.ctrl[model.actuator_ctrladr[servo.actuator]] = held
            elif servo.kind == "intvelocity":
                data.act[model.actuator_actadr[servo.actuator]] = held

    def command(self, commands: Array) -> None:
        data = self._data
        velocities = commands = commands * self._gain if self._has_gain else commands
        if self._shift:
            shift = self._shift.pop()
            velocities, self._shifted = velocities + shift, self._shifted + shift * self._tick
        velocities = _clip(velocities, *self._speed_range)
        if self._has_set_points:
            motor = _clip(self._zero + commands + self._shifted, *self._range)
            np.copyto(velocities, (motor - self._motor) / self._tick, where=self._takes_set_point)
            self._motor = motor
        if self._half_gap:
            velocities = self._after_backlash(velocities)
        controls = velocities * self._scale if self._is_geared else velocities
        # A joint that is blocked or pushed must not wind its servo up and then race back.
        if len(self._by_position):
            angles, lead = data.qpos[self._qpos], self._max_lead + self._max_speed * self._tick
            ahead = _clip(self._set_points + velocities * self._tick, angles - lead, angles + lead)
            np.copyto(ahead, self._motor - self._gap, where=self._takes_set_point)
            self._set_points = _clip(ahead, *self._range)
            controls[self._by_position] = (self._set_points * self._scale)[self._by_position]
        if len(self._integrating):
            lengths, act = data.qpos[self._act_qpos], data.act
            if self._is_geared:
                lengths = lengths * self._act_scale
            lead = self._act_lead
            act[self._act] = _clip(act[self._act], lengths - lead, lengths + lead)
        data.ctrl[self._ctrl] = controls

    def sense(self, readings: Readings) -> None:
        """Servos do not adapt."""

    def start_shift(self, direction: Direction) -> float:
        """Add a minimum-jerk turn of the eyes, or of the neck if the head has no eyes.

        The turn lasts: it is added to all later set points, as to the integral of velocities.
        """
        angles = self.angles()
        turn = _turn_towards(self._head, angles, direction)
        turn = np.clip(angles + turn, *(self._range - self._zero)) - angles
        self._shift = planned_turn(turn, self._max_speed, SHORTEST_SHIFT, self._tick)
        return len(self._shift) * self._tick + SETTLING_LAGS * self._lag[np.abs(turn).argmax()]

    def before_step(self) -> None:
        """The servos hold their command for the whole tick."""

    def angles(self) -> Array:
        angles: Array = self._data.qpos[self._qpos] + self._encoder_offset
        return angles

    def record(self) -> Array:
        return np.empty(0)

    def _after_backlash(self, velocities: Array) -> Array:
        reach = self._gap + velocities * self._tick
        self._gap = np.clip(reach, -self._half_gap, self._half_gap)
        offset = self._encoder_offset
        self._encoder_offset = offset + self._gap_smoothing * (self._gap - self._zero - offset)
        return (reach - self._gap) / self._tick


def _servo_for(model: mujoco.MjModel, joint: Joint) -> Servo:
    servo = find_servo(model, joint.name)
    if joint.command == "position" and servo.kind != "position":
        raise InputError(
            f'The joint {joint.name!r} is described with command = "position", but its actuator, '
            f"<{servo.kind}>, takes no set point. Give it a <position> actuator, or describe it "
            'with command = "velocity".'
        )
    return servo


def _clip(values: Array, low: Array, high: Array) -> Array:
    """`np.clip`, which is several times as slow on a few values."""
    return np.minimum(np.maximum(values, low), high)


def _as_index(places: np.ndarray) -> slice | np.ndarray:
    """A slice where the places are consecutive, since that is several times as fast."""
    is_run = len(places) > 0 and (np.diff(places) == 1).all()
    return slice(int(places[0]), int(places[-1]) + 1) if is_run else places


def _turn_towards(head: Head, angles: Array, direction: Direction) -> Array:
    """The change of each joint that centres a direction of the image, by Newton's method."""
    from gazelab.stabilization.kinematics import Chain, joint_velocities  # It loads numba.

    chain, names = Chain(head), [joint.name for joint in head.chain]
    part = chain.eye if chain.has_eyes else chain.neck
    start = angles[[head.joints.index(joint) for joint in head.chain]]
    pose, turn = chain.pose(start), np.zeros(len(start))
    goal = pose.head @ pose.camera @ rotations.vector_of(direction)
    for _ in range(4):
        error = np.cross(pose.gaze, goal @ pose.head)
        turn[part] += joint_velocities(pose.axes[part], error, pose.gaze)
        pose = chain.pose(start + turn)
    return turn[[names.index(joint.follows or joint.name) for joint in head.joints]]
