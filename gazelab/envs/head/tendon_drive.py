"""The drive of the biomimetic head: servos in the neck, and a pulse-step generator for each eye.

Each spindle is given u = ∫v + k v. A saccade's v is the policy's pulse. A reflex's is

    v = W (ω + g (θ - θ')),

where ω is the commanded velocity after the eye drive's lag, θ its integral, and θ' the efference
copy: the orientation of a model of the eye that is sent the same u. W turns the model at ω through
the direct path k v. One k cannot match the eye's time constant about all three axes, and the local
feedback g makes up for that and for slack tendons. Nothing here reads the eye itself.

An eye's three angles are Helmholtz's, like the iCub's: tilt (up), pan (right), roll (clockwise).
"""

import dataclasses
import math

import mujoco
import numpy as np

from gazelab import pulse_step
from gazelab.envs.head.disturbance import Array
from gazelab.envs.head.drives import VelocityDrive
from gazelab.kernels import exact
from gazelab.models.biomimetic_head import SIDES
from gazelab.models.eye import build, display, mechanics
from gazelab.models.eye.fixation import Fixation
from gazelab.models.eye.settings import MUSCLES, EyeSettings
from gazelab.rotations.compiled import helmholtz_angles
from gazelab.stabilization.head import Head, Joint, SensorProfile, icub_head

DIRECT_GAIN = 0.15
"""k, in s: the eye's horizontal time constant."""
LOCAL_FEEDBACK = 400.0
"""g, in 1/s."""
JOINTS = {"tilt": ((0, -1, 0), 35), "pan": ((0, 0, -1), 35), "roll": ((1, 0, 0), 15)}
"""Each angle's axis, and its range either way in degrees: that in which no tendon flips side."""
REFLECTION = np.array([[1.0, -1.0, -1.0], [1.0, 1.0, 1.0]])
"""Takes the left and the right eye's angles to those of a right eye with the same commands."""
TENSIONS = tuple(f"{side}_{muscle}_tension_n" for side in SIDES for muscle in MUSCLES)


def biomimetic_head(sensors: SensorProfile = "paper") -> Head:
    """What a controller is told: the iCub's neck and sensors, and eyes that also roll."""
    icub = icub_head(sensors)
    joints = [joint for joint in icub.joints if joint.part == "neck"]
    pans = {side: next(j for j in icub.joints if j.name == f"{side}_eye_pan") for side in SIDES}
    for side, pan in pans.items():
        for name, (axis, reach) in JOINTS.items():
            follows = None if side == "left" else f"left_eye_{name}"
            joint = dataclasses.replace(pan, name=f"{side}_eye_{name}", follows=follows)
            joints.append(dataclasses.replace(joint, axis=axis, range_deg=(-reach, reach)))
    return dataclasses.replace(icub, joints=tuple(joints), name="biomimetic", saccades=True)


class TendonDrive:
    """See the module's docstring, and `Drive`. Backlash is the neck's alone.

    Attributes:
        saccades: How many have been started.
    """

    columns: tuple[str, ...] = ("saccade_count", "in_saccade", *TENSIONS)

    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, head: Head, tick: float, backlash: float
    ) -> None:
        self._model, self._data, self._step = model, data, model.opt.timestep
        neck = tuple(joint for joint in head.joints if joint.part == "neck")
        self._neck = VelocityDrive(
            model, data, dataclasses.replace(head, joints=neck, saccades=False), tick, backlash
        )
        self._eyes = slice(len(neck), None)
        first = model.actuator(f"{SIDES[0]}_{MUSCLES[0]}").id
        self._spindles = data.ctrl[first : first + 12].reshape(2, 6)
        self._tension = data.actuator_force[first : first + 12]
        self._globes = [data.joint(f"{side}_globe").qpos for side in SIDES]
        self._limits = _limits(head.joints[self._eyes][:3], self._step)

        self._copy_model = build.bare_model(EyeSettings())
        self._copy_model.opt.timestep = self._step
        self._copies = [mujoco.MjData(self._copy_model) for _ in SIDES]
        self._copy_state = [(copy.qpos, copy.ctrl) for copy in self._copies]
        self._weights = _direct_weights(self._copy_model)
        self._wanted = np.zeros((2, 3))
        self._reference = np.zeros((2, 2, 3))  # Each eye's θ and ω.
        self._integral = np.zeros((2, 6))
        self._pulses = np.zeros((0, 2, 6))  # The saccade's u at each of the steps that it has left.
        self.saccades = 0

    @property
    def fixation(self) -> Fixation:
        """The efference copy of both eyes, the left reflected into a right one."""
        return Fixation(np.array([copy.qpos for copy in self._copies]), self._integral.copy())

    def start_saccade(self, pulses: Array) -> float:
        """Add each eye's pulses, (2, 6, 4), to the reflexes. Returns how long they last; s."""
        steps = math.ceil(pulses[..., 2].max() / self._step) + 1
        time = self._step * np.arange(steps + 1)
        self._pulses = pulse_step.commands(pulses, time).transpose(1, 0, 2)
        self.saccades += 1
        return steps * self._step

    def command(self, velocities: Array) -> None:
        self._neck.command(velocities[: self._eyes.start])
        self._wanted = velocities[self._eyes].reshape(2, 3) * REFLECTION
        display.colour_tendons(self._model, self._tension)

    def step(self, count: int) -> None:
        for _ in range(count):
            in_saccade = len(self._pulses) > 0
            for eye, (copy, spindles) in enumerate(self._copy_state):
                state = self._reference[eye], self._integral[eye], copy
                _reflex(
                    *state, self._wanted[eye], in_saccade, self._weights, self._limits, spindles
                )
                if in_saccade:
                    spindles += self._pulses[0, eye]
                self._spindles[eye] = spindles
                mujoco.mj_step(self._copy_model, self._copies[eye])
            mujoco.mj_step(self._model, self._data)
            if in_saccade:
                self._go_on_with_saccade()

    def angles(self) -> Array:
        return np.concatenate([self._neck.angles(), *map(helmholtz_angles, self._globes)])

    def record(self) -> Array:
        """Saccades so far, whether one is under way, and the true tensions; for the trace only."""
        return np.concatenate(([self.saccades, len(self._pulses) > 0], self._tension))

    def _go_on_with_saccade(self) -> None:
        """At its end its step joins the integral, and the reflexes go on from where it landed."""
        if len(self._pulses) == 1:
            self._integral += self._pulses[0]
            self._reference[:, 0] = [helmholtz_angles(copy.qpos) for copy in self._copies]
        self._pulses = self._pulses[1:]


@exact
def _reflex(
    reference: Array,
    integral: Array,
    copy: Array,
    wanted: Array,
    in_saccade: bool,
    weights: Array,
    limits: Array,
    spindles: Array,
) -> None:
    """Move one eye's reference and integral on by a step, and set `spindles` to its u."""
    drive = helmholtz_angles(copy)
    for axis in range(3):
        reach, top_speed, smoothing, step = limits[axis]
        angle, rate = reference[:, axis]
        rate += smoothing * (min(max(wanted[axis], -top_speed), top_speed) - rate)
        if abs(angle) >= reach and rate * angle > 0:
            rate = 0.0
        drive[axis] = rate if in_saccade else rate + LOCAL_FEEDBACK * (angle - drive[axis])
        reference[0, axis], reference[1, axis] = angle + rate * step, rate
    for muscle in range(6):
        velocity = (weights[muscle] * drive).sum()
        spindles[muscle] = pulse_step.pulse_step(integral[muscle], velocity, DIRECT_GAIN)
        integral[muscle] += velocity * step


def _limits(joints: tuple[Joint, ...], step: float) -> Array:
    """For each angle: its range, its top speed, its lag as a share a step, and the step."""
    rows = [(j.range_deg[1], j.max_speed_deg_s, j.time_constant_ms / 1000) for j in joints]
    reach, top_speed, lag = np.transpose(rows)
    columns = np.radians(reach), np.radians(top_speed), -np.expm1(-step / lag), np.full(3, step)
    return np.column_stack(columns)


def _direct_weights(eye: mujoco.MjModel) -> Array:
    """W, (6, 3): the least spindle velocities whose k v meets the damping at each unit rate."""
    torques = mechanics.moment_arms(eye, mechanics.STRAIGHT) * eye.actuator_gainprm[:, :1]
    axes = np.transpose([axis for axis, _ in JOINTS.values()])
    return np.linalg.pinv(torques.T) @ (eye.dof_damping[:, None] * axes) / DIRECT_GAIN
