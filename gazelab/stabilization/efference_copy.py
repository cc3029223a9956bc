"""The efference copy: what the joints are doing now, known from the commands already sent.

Controllers ask for velocities of ideal drives, with a first-order lag and nothing else. This module
turns those into what each real drive needs: it makes up for another lag, a gain and dry friction,
and gives a position servo its set point. So one set of gains suits any drive.
"""

import math

import numpy as np

from gazelab.kernels import Array, Record, Records, in_place, inlined, kernel
from gazelab.stabilization.delay_line import place_in_ring, ring_length
from gazelab.stabilization.head import FASTEST_RATE_HZ, Head

BRAKING_TIME = 0.04
"""A joint nears the end of its range with this time constant, in seconds."""
IDEAL_LAG = {"neck": 0.03, "eye": 0.012}
"""The lags (s) that the gains are tuned for. Commands are filtered to give any drive that lag."""
LEAST_SPEED = math.radians(0.05)
"""Below this speed (rad/s) the compensation of friction fades."""
RISE_SHARE = 0.3
"""Inertia spreads the jump in a position servo's velocity over about this share of a tick."""

_JOINT = np.dtype(
    [
        ("low", "f8"),  # The angles at which the joint is stopped.
        ("high", "f8"),
        ("max_speed", "f8"),
        ("lag", "f8"),  # Of the model, and its decay in a tick.
        ("decay", "f8"),
        ("lead", "f8"),  # The share of a velocity error that the ideal drive closes in a tick.
        ("gain", "f8"),
        ("friction", "f8"),
        ("servo_share", "f8"),  # The share of its error that a position servo closes in a tick.
        ("set_range", "f8", (2,)),
        ("push", "f8"),  # What the set point now has beyond the ideal one, to overcome friction.
        ("rest", "f8"),  # The set point at which a position servo would stay where it is.
        ("set_point", "f8"),  # As sent, or the integral of the velocities that were sent.
        ("output", "f8"),
        ("angle", "f8"),  # What its commands alone would give.
        ("velocity", "f8"),
        ("offset", "f8"),  # Its measured angle minus that.
        ("override", "f8"),
        ("ripple", "f8"),  # How much faster than its model it turned at the gyro's sample.
        ("encoder", "i8"),  # Its place among the encoders, and what that one reads at zero.
        ("zero", "f8"),
        ("past", "f8", (ring_length(1 / FASTEST_RATE_HZ), 2)),  # A ring of angles and velocities.
    ]
)
_MODEL = np.dtype(
    [
        ("period", "f8"),
        ("authority", "f8"),
        ("half_step", "f8"),  # Of the encoders.
        ("length", "i8"),  # The rows of each ring that are in use, and the ticks so far.
        ("ticks", "i8"),
        ("is_anchored", "?"),
    ],
    align=True,
)


@inlined
def _position_command(joint: Record, step: float, push: float) -> float:
    """Set the set point that turns a servo by `step` in a tick. Returns the turn that it allows."""
    wanted = joint.rest + (step / joint.servo_share + push) / joint.gain
    joint.output = joint.set_point = min(max(wanted, joint.set_range[0]), joint.set_range[1])
    lost = (wanted - joint.output) * joint.gain * joint.servo_share
    step -= min(max(lost, min(step, 0.0)), max(step, 0.0))
    joint.rest += step / joint.gain
    return step


@inlined
def _velocity_command(joint: Record, velocity: float, push: float, period: float) -> None:
    spare = max(joint.max_speed - abs(velocity), 0.0) * period
    change = min(max(push - joint.push, -spare), spare)
    joint.push += change
    joint.output = (velocity + change / period) / joint.gain
    joint.set_point += joint.output * period


@inlined
def advance(model: Record, joint: Record, command: float, lead_gain: float) -> float:
    """Set a joint's output, and move its model on by a tick. Returns the command, as limited.

    With a `lead_gain` other than 0 the command is a velocity to reach, and within this tick the
    joint closes that share of the gap to it.
    """
    period, velocity, is_overridden = model.period, joint.velocity, not math.isnan(joint.override)
    asked = joint.override if is_overridden else model.authority * command
    asked = asked if math.isfinite(asked) else 0.0
    share = joint.lead if is_overridden or lead_gain == 0 else lead_gain
    boost = share / (1 - joint.decay)
    wanted = velocity + boost * (asked - velocity)
    stop_angle = joint.angle + joint.offset + joint.lag * velocity
    braking = max(BRAKING_TIME, period)
    wanted = max(wanted, (joint.low - stop_angle) / braking)
    wanted = min(wanted, (joint.high - stop_angle) / braking)
    wanted = min(max(wanted, -joint.max_speed), joint.max_speed)
    after = wanted + joint.decay * (velocity - wanted)
    step = wanted * period - joint.lag * (after - velocity)
    push = joint.friction * min(max(step / (LEAST_SPEED * period), -1.0), 1.0)
    if joint.servo_share > 0:
        allowed = _position_command(joint, step, push)
        if allowed != step:
            step, after = allowed, allowed / period
    else:
        _velocity_command(joint, wanted, push, period)
    joint.angle, joint.velocity = joint.angle + step, after
    row = joint.past[(model.ticks + 1) % model.length]
    row[0], row[1] = joint.angle, after
    return velocity + (wanted - velocity) / boost


@inlined
def past_state(model: Record, joint: Record, age: float) -> tuple[float, float]:
    """A joint's angle and velocity `age` seconds ago."""
    later, earlier, share = place_in_ring(model.length, model.ticks, age / model.period)
    new, old = joint.past[later], joint.past[earlier]
    return new[0] + share * (old[0] - new[0]) + joint.offset, new[1] + share * (old[1] - new[1])


@inlined
def anchor(model: Record, joints: Records, encoders: Array, age: float) -> None:
    """Move each offset just enough to put the model's past angle within the encoder's step.

    `encoders` is a reading of all the head's joints, which was sampled `age` seconds ago.
    """
    for j in range(len(joints)):
        joint = joints[j]
        miss = encoders[joint.encoder] - joint.zero - past_state(model, joint, age)[0]
        joint.offset += miss - min(max(miss, -model.half_step), model.half_step)
        if not model.is_anchored:  # A position servo starts from where it is.
            joint.rest = (joint.angle + joint.offset) / joint.gain
    model.is_anchored = True


@in_place
def _send(models: Records, joints: Records, start: int, stop: int, command: Array) -> None:
    for j in range(start, stop):
        command[j] = advance(models[0], joints[j], command[j], 0.0)


@in_place
def _fill_past(models: Records, joints: Records, age: float, out: Array) -> None:
    for j in range(len(joints)):
        out[0, j], out[1, j] = past_state(models[0], joints[j], age)


@in_place
def _finish(models: Records, joints: Records, leaders: np.ndarray, commands: Array) -> None:
    models[0].ticks += 1
    for index in range(len(commands)):
        commands[index] += joints[leaders[index]].output


@kernel
def _ripple(joints: Records, ticks: Array, phase: float) -> Array:
    """Each position servo's velocity, in rad a tick, `phase` of the way through a tick.

    `ticks` has the angles at that tick's end, at its start, and a tick before.
    """
    velocities = np.full(len(joints), np.nan)
    for j in range(len(joints)):
        share = joints[j].servo_share
        if share > 0:
            rate = -math.log(max(1 - share, 1e-9))
            now = (ticks[0, j] - ticks[1, j]) * math.exp(-rate * phase)
            before = (ticks[1, j] - ticks[2, j]) * (1 - share)
            velocities[j] = (now + max(1 - phase / RISE_SHARE, 0.0) * (before - now)) * rate / share
    return velocities


class EfferenceCopy:
    """A model τ v' = u - v of each chain joint's drive, anchored to the encoders.

    Attributes:
        lag: The time constant with which each joint follows what `send` is given, in seconds.
        in_chain: The index of each chain joint among the head's joints.
        state, joints: One record of the model, and one for each joint, for kernels.
    """

    def __init__(self, head: Head) -> None:
        chain, names = head.chain, [joint.name for joint in head.chain]
        self.period = head.period
        self.in_chain = np.array([head.joints.index(joint) for joint in chain])
        self._leaders = np.array([names.index(j.follows or j.name) for j in head.joints])
        zeros = np.radians([joint.offset_deg for joint in head.joints])
        self._output_zeros = zeros * [joint.command == "position" for joint in head.joints]
        self.joints = joints = np.zeros(len(chain), _JOINT)
        joints["encoder"], joints["zero"] = self.in_chain, zeros[self.in_chain]
        joints["override"] = math.nan
        self.state = state = np.zeros(1, _MODEL)
        state["period"], state["length"] = self.period, ring_length(self.period)
        state["half_step"] = math.radians(head.encoder_step_deg) / 2
        self.authority = 1.0
        self.set_drives(head)

    def set_drives(self, head: Head) -> None:
        """Take each drive's numbers from this description, and keep its present state."""
        self.lag = [IDEAL_LAG[joint.part] for joint in head.chain]
        for joint, model, lag in zip(head.chain, self.joints, self.lag, strict=True):
            group = [other for other in head.joints if joint.name in (other.name, other.follows)]
            low, high = max(j.range_deg[0] for j in group), min(j.range_deg[1] for j in group)
            margin, true_lag = min(0.5, (high - low) / 10), joint.time_constant_ms / 1000
            model["low"], model["high"] = math.radians(low + margin), math.radians(high - margin)
            model["set_range"] = math.radians(low), math.radians(high)
            speed = min(j.max_speed_deg_s for j in group) * min(joint.gain, 1.0)
            model["max_speed"] = math.radians(speed)
            model["gain"], model["friction"] = joint.gain, math.radians(joint.friction_deg)
            is_servo = joint.command == "position"
            model["servo_share"] = -math.expm1(-self.period / true_lag) * is_servo
            model["lag"] = modelled = lag if is_servo else true_lag
            model["decay"] = math.exp(-self.period / modelled)
            model["lead"] = 1 - math.exp(-self.period / lag)

    def ago(self, seconds: float) -> tuple[Array, Array]:
        """The angles and velocities at that time."""
        past = np.empty((2, len(self.joints)))
        _fill_past(self.state, self.joints, seconds, past)
        return past[0], past[1]

    def ripple(self, seconds: float) -> Array:
        """How much faster than `ago` says each joint turned at that instant, in rad/s.

        A position servo jumps to a new velocity with each set point, and slows within the tick.
        """
        whole = math.floor(seconds / self.period + 1e-6)
        ticks = np.array([self.ago((whole + n) * self.period)[0] for n in range(3)])
        turns = _ripple(self.joints, ticks, 1 + whole - seconds / self.period)
        return np.nan_to_num(turns / self.period - self.ago(seconds)[1])

    def smoothing(self, seconds: float, delay: float) -> Array:
        """The same for a drive with inertia, which the model has as a `delay` (s).

        Inertia also evens out the velocity, about as a mean over that long on either side does.
        """
        turn = self.ago(seconds - delay)[0] - self.ago(seconds + delay)[0]
        return turn / (2 * delay) - self.ago(seconds)[1]

    @property
    def angles(self) -> Array:
        return np.add(self.joints["angle"], self.joints["offset"])

    @property
    def velocities(self) -> Array:
        return self.joints["velocity"]

    @property
    def set_points(self) -> Array:
        """Each drive's set point, or the integral of its velocity commands, in rad."""
        return self.joints["set_point"]

    @property
    def uncommanded(self) -> Array:
        """Each joint's measured angle minus the angle that its commands alone would give."""
        return self.joints["offset"]

    @property
    def override(self) -> Array:
        """For each joint, NaN or a velocity to replace its command. It may be written to."""
        return self.joints["override"]

    @property
    def authority(self) -> float:
        """A factor on the commands. It may be set."""
        return self._authority

    @authority.setter
    def authority(self, value: float) -> None:
        self.state["authority"] = self._authority = value

    def send(self, command: Array, part: slice) -> None:
        """Limit one part of the chain's command in speed and range, and advance its model."""
        _send(self.state, self.joints, part.start, part.stop, command)

    def finish(self) -> Array:
        """End a tick in which every part was sent. Returns the command for all of the joints."""
        commands = self._output_zeros.copy()
        _finish(self.state, self.joints, self._leaders, commands)
        return commands
