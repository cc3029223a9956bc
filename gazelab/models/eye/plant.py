"""The eye as a mechanical system: its MJCF, its statics and its surgery."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from gazelab import rotations
from gazelab.errors import InputError
from gazelab.models.eye import geometry, innervation
from gazelab.models.eye.actuators import MuscleActuators
from gazelab.models.eye.elastic import ElasticLaw
from gazelab.models.eye.fixation import Fixation
from gazelab.models.eye.geometry import STRAIGHT
from gazelab.models.eye.human import HumanLaw
from gazelab.models.eye.muscle_law import MuscleLaw
from gazelab.models.eye.settings import MUSCLES, EyeSettings, Kind
from gazelab.models.eye.statics import Statics

LAWS: dict[Kind, type[MuscleLaw]] = {"elastic": ElasticLaw, "human": HumanLaw}
LEAST_TENSION_SHARE = 0.5
"""In `EyePlant.fixation`, no elastic tendon relaxes below this share of the mean resting one."""
STABILITY_REMEDY = "Lower eye.pretension_n, or raise eye.orbit_stiffness_nm_rad."
_WORDS = {
    "radius_m": "the globe's radius",
    "inertia_kg_m2": "the globe's inertia",
    "orbit_stiffness_nm_rad": "the orbit's stiffness",
    "damping_nms_rad": "the orbit's damping",
    "rest_tension_n": "the resting tensions",
    "tendon_stiffness_n_m": "the tendons' stiffness",
    "muscle_gain_n": "the muscles' strength",
    "muscle_stiffness_n_m": "the muscles' stiffness",
    "muscle_viscosity_ns_m": "the muscles' passive viscosity",
    "active_viscosity_ns_m": "the muscles' active viscosity",
    "activation_lag_s": "the muscles' lag",
    "command_range": "the range of the commands",
}
"""For the names in `EyePlant.describe`, but for those of the sites."""


class EyePlant:
    """A right eye with six muscles. No code outside its package knows how they make force.

    The eye is first balanced, so that it rests straight ahead. The settings' palsies and operations
    come after that. Muscles are in the order LR MR SR IR SO IO. A command is 0 at rest. It is a
    spindle's angle in rad in the elastic eye, and a change of innervation in the human one. A plant
    can be pickled. Use it from one thread at a time.

    Args:
        settings: The changes to the stock eye.
        law: The kind of muscle. By default, that of `settings.kind`.
        model: A model that was compiled from this eye's spec and perhaps changed since, to use in
            place of a new one.

    Attributes:
        settings: As given.
        model: The compiled eye. It lacks all that is only seen, so that it steps faster.
        actuators: Converts between the arrays of MuJoCo's actuators and those of the muscles.
    """

    def __init__(
        self,
        settings: EyeSettings = EyeSettings(),  # noqa: B008 (it is frozen)
        *,
        law: type[MuscleLaw] | None = None,
        model: mujoco.MjModel | None = None,
    ) -> None:
        law = law or LAWS[settings.kind]
        self.settings, self._law_type = settings, law
        self.model = self._bare_model() if model is None else model
        self.actuators, self._law = MuscleActuators(self.model), law(self.model)
        if model is None:
            healthy = settings.healthy()
            (self if healthy == settings else EyePlant(healthy, law=law))._check_stable()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_data"}

    @property
    def radius(self) -> float:
        """The globe's radius, in m."""
        return float(self.model.geom("globe").size[0])

    @property
    def command_range(self) -> np.ndarray:
        """The commands for no innervation and for its ceiling, if the muscles have any. (2, 6)."""
        return self._law.command_range()

    @property
    def activation_lag(self) -> float:
        """The longest time constant with which a muscle follows its command, in s."""
        return float(self.model.actuator_dynprm[self.model.actuator_actnum > 0, 0].max(initial=0))

    def with_model(self, model: mujoco.MjModel) -> "EyePlant":
        """This kind of eye, with the numbers of `model`. See the argument `model` of the class."""
        return EyePlant(self.settings, law=self._law_type, model=model)

    def part_spec(self) -> mujoco.MjSpec:
        """A new spec of the eye alone, to attach to a head."""
        return self._spec(self._law_type.PART)

    def scene_spec(self) -> mujoco.MjSpec:
        """A new spec of the eye with lights and cameras."""
        return self._spec(self._law_type.SCENE)

    def signed_tension(self, command: np.ndarray, length: np.ndarray) -> np.ndarray:
        """The tensions of a still eye in N, continued below zero in a slack muscle. (..., 6)."""
        return self._law.signed_tension(np.clip(command, *self.command_range), length)

    def rest_tension(self) -> np.ndarray:
        """The signed tensions straight ahead, with no command, in N. (6,)."""
        return self.signed_tension(np.zeros(6), self.statics(STRAIGHT).length)

    def statics(self, quat: np.ndarray) -> Statics:
        """The lengths, moment arms and passive torque at an orientation, (4,)."""
        data = self._data
        data.qpos = quat
        mujoco.mj_forward(self.model, data)
        length = self.actuators.lengths(data.actuator_length)
        return Statics(length, self.actuators.moment_arms(data), data.qfrc_passive.copy())

    def tension(self, quat: np.ndarray, command: np.ndarray) -> np.ndarray:
        """The tensions in N, (6,), of an eye that is held still at an orientation, (4,)."""
        return np.maximum(self.signed_tension(command, self.statics(quat).length), 0)

    def passive_tension(self, quat: np.ndarray) -> np.ndarray:
        """The part of `tension` that is left with no innervation, in N. (6,)."""
        return self._law.passive_tension(self.statics(quat).length)

    def torque(self, quat: np.ndarray, command: np.ndarray) -> np.ndarray:
        """The net torque on an eye that is held still, in N m, in the globe's frame. (3,)."""
        statics = self.statics(quat)
        tension = np.maximum(self.signed_tension(command, statics.length), 0)
        return statics.passive_torque + tension @ statics.moment_arms

    def is_stable(self, quat: np.ndarray, command: np.ndarray) -> bool:
        """Whether an eye that the commands balance at an orientation comes back after a nudge.

        A tense muscle's moment arm changes as the eye turns, and that can outweigh its stiffness.
        """
        nudges = rotations.from_rotation_vector(1e-6 * np.stack([np.eye(3), -np.eye(3)]))
        after, before = (
            np.array([self.torque(nudged, command) for nudged in rotations.multiply(quat, turns)])
            for turns in nudges
        )
        restoring = before - after
        return bool(np.linalg.eigvalsh(restoring + restoring.T).min() > 0)

    def holding_command(
        self, quat: np.ndarray, least_tension: float, usual: np.ndarray | None = None
    ) -> np.ndarray:
        """The commands, (6,), whose tensions balance the orbit at an orientation.

        A fully paralysed muscle cannot give its share, and such an eye comes to rest elsewhere.

        Args:
            quat: The orientation. (4,).
            least_tension: No muscle pulls less than this, in N, or than its passive tension.
            usual: Tensions in N, (6,). Of all that balance, the nearest to these are taken, by
                least squares. By default the least are.
        """
        from scipy.optimize import nnls

        statics = self.statics(quat)
        arms = statics.moment_arms.T
        scale = 1e4 / np.abs(arms).max()  # This makes the balance of torques a hard constraint.
        least = np.maximum(least_tension, self._law.passive_tension(statics.length))
        unbalanced = statics.passive_torque + arms.sum(axis=1) * least_tension
        unbalanced += arms @ (least - least_tension)
        preferred = np.zeros(6) if usual is None else usual - least
        extra, _ = nnls(np.vstack([scale * arms, np.eye(6)]), np.r_[-scale * unbalanced, preferred])
        return self._law.command_for(least + extra, statics.length)

    def fixation(self, gaze: np.ndarray, torsion: ArrayLike = 0.0) -> Fixation:
        """Eyes at azimuths and elevations, and the commands that hold them there.

        An agonist tightens and its antagonist relaxes. Human muscles are innervated reciprocally,
        and for a gaze out of reach their commands lie beyond `command_range`. Elastic tendons keep
        as near as they can to their resting tensions.

        Args:
            gaze: In rad. (N, 2).
            torsion: The extorsion out of Listing's plane, in rad. One number, or (N,).
        """
        quat, rest = rotations.from_gaze(gaze, torsion), np.maximum(self.rest_tension(), 0)
        if quat.ndim != 2 or not len(quat) or not np.isfinite(quat).all():
            raise InputError("A fixation needs one or more rows of a finite azimuth and elevation.")
        if self._law.RECIPROCAL:
            statics = [self.statics(q) for q in quat]
            return Fixation(quat, innervation.holding_commands(self._law, statics))
        commands = [self.holding_command(q, LEAST_TENSION_SHARE * rest.mean(), rest) for q in quat]
        return Fixation(quat, np.array(commands))

    def velocity_weights(self, quat: np.ndarray, command: np.ndarray) -> np.ndarray:
        """The further commands that turn a fixating eye slowly, against its viscosity.

        Each muscle makes up for its own viscosity, and all share the orbit's by least squares.

        Args:
            quat: The orientation. (4,).
            command: The commands that hold it. (6,).

        Returns:
            Each muscle's command for 1 rad/s about each of the globe's own axes. (6, 3).
        """
        statics = self.statics(quat)
        torques = statics.moment_arms * self._law.gain(command, statics.length)[:, None]
        own = self._law.shortening_command(command)[:, None] * statics.moment_arms
        return np.linalg.pinv(torques.T) * self.model.dof_damping + own

    def direct_weights(self, axes: np.ndarray, gain: float) -> np.ndarray:
        """The velocity commands v whose direct path, gain × v, overcomes the eye's viscosity.

        Args:
            axes: Unit axes of rotation, a row each. (A, 3).
            gain: The direct path's gain k, in s.

        Returns:
            Each muscle's v for 1 rad/s about each axis, straight ahead. (6, A).
        """
        return self.velocity_weights(STRAIGHT, np.zeros(6)) @ np.transpose(axes) / gain

    def greatest_stiffness(self) -> float:
        """The elastic stiffness about the stiffest axis straight ahead, in N m/rad.

        It leaves out the stiffness that tension adds, as the moment arms change with gaze.
        """
        arms = self.statics(STRAIGHT).moment_arms
        muscles = arms.T @ (self._law.stiffness()[:, None] * arms)
        return self.model.jnt_stiffness[0] + np.linalg.eigvalsh(muscles).max()

    def describe(self) -> dict[str, Any]:
        """The numbers that determine the eye's motion, by name, to tell one plant from another."""
        model = self.model
        sites = [model.site(i) for i in range(model.nsite)]
        return {
            "radius_m": self.radius,
            "inertia_kg_m2": model.dof_M0.tolist(),
            "orbit_stiffness_nm_rad": model.jnt_stiffness[0],
            "damping_nms_rad": model.dof_damping.tolist(),
            **self._law.describe(),
            "rest_tension_n": self.rest_tension().tolist(),
            **{f"{site.name}_m": site.pos.tolist() for site in sites},
        }

    def differences(self, described: Mapping[str, Any]) -> list[str]:
        """What differs from another plant's `describe()`, in words such as "the SR's pulley"."""
        return [
            _in_words(name)
            for name, value in self.describe().items()
            if name in described and not np.allclose(described[name], value, 1e-6, 1e-12)
        ]

    @functools.cached_property
    def _data(self) -> mujoco.MjData:
        return mujoco.MjData(self.model)

    def _check_stable(self) -> None:
        if not self.is_stable(STRAIGHT, np.zeros(6)):
            raise InputError(
                f"At a resting tension of {self.rest_tension().mean():.3g} N this eye cannot rest "
                f"straight ahead: its muscles would pull it round. {STABILITY_REMEDY}"
            )

    def _spec(self, stock: Path) -> mujoco.MjSpec:
        settings, path = self.settings, self.settings.mjcf or stock
        spec, written = geometry.read(path, self._law_type.PART)
        law = self._law_type(written)
        law.check(path)
        resting = self.with_model(written).rest_tension()
        geometry.reshape(spec, settings)
        ahead = self.with_model(spec.compile()).statics(STRAIGHT)
        shares = geometry.balanced_tension(ahead.moment_arms, law.preferred_tension(resting))
        tension = (settings.pretension_n or resting.mean()) * shares
        law.install(spec, settings, tension, ahead.length)
        for muscle, millimetres in settings.recess_mm.items():
            geometry.recess(spec, muscle, millimetres / 1000)
        return spec

    def _bare_model(self) -> mujoco.MjModel:
        spec = self.scene_spec()
        for element in [*spec.cameras, *spec.lights]:
            spec.delete(element)
        spec.compiler.discardvisual = True
        spec.compiler.fusestatic = True
        skip_unused_stages(spec)
        return spec.compile()


def _in_words(name: str) -> str:
    """One of the names in `EyePlant.describe`, as a message gives it."""
    site = name.removesuffix("_m")
    muscle, _, part = site.partition("_")
    return _WORDS.get(name, f"the {muscle}'s {part}" if muscle in MUSCLES else f"the site {site}")


def skip_unused_stages(spec: mujoco.MjSpec) -> None:
    """Turn off contacts, and sensors if there are none, so that an eye on its own steps faster."""
    off = mujoco.mjtDisableBit
    spec.option.disableflags |= off.mjDSBL_ISLAND | off.mjDSBL_CONTACT
    if not spec.sensors:
        spec.option.disableflags |= off.mjDSBL_SENSOR
