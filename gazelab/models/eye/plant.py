"""The eye as a mechanical system: its MJCF, its statics and its surgery."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from gazelab.models.eye import geometry
from gazelab.models.eye.elastic import ElasticLaw
from gazelab.models.eye.geometry import STRAIGHT
from gazelab.models.eye.muscle_law import MuscleLaw
from gazelab.models.eye.settings import MUSCLES, EyeSettings


@dataclasses.dataclass(frozen=True)
class Statics:
    """An eye that is held still at one orientation.

    Attributes:
        length: The length of each muscle's path, in m. (6,).
        moment_arms: The torque for a newton of each tension, in m, in the globe's frame. (6, 3).
        passive_torque: The torque of the orbit's tissue, in N m, in the globe's frame. (3,).
    """

    length: np.ndarray
    moment_arms: np.ndarray
    passive_torque: np.ndarray


class EyePlant:
    """A right eye with six muscles. No code outside its package knows how they make force.

    The eye is first balanced, so that it rests straight ahead. The settings' palsies and operations
    come after that. Muscles are in the order LR MR SR IR SO IO, and a command is a spindle's angle
    from rest, in rad. A plant can be pickled.

    Args:
        settings: The changes to the stock eye.
        law: The kind of muscle.
        model: A model that was compiled from this eye's spec and perhaps changed since, to use in
            place of a new one.

    Attributes:
        settings: As given.
        model: The compiled eye. It lacks all that is only seen, so that it steps faster.
    """

    def __init__(
        self,
        settings: EyeSettings = EyeSettings(),  # noqa: B008 (it is frozen)
        *,
        law: type[MuscleLaw] = ElasticLaw,
        model: mujoco.MjModel | None = None,
    ) -> None:
        self.settings, self._law_type = settings, law
        self.model = model = self._bare_model() if model is None else model
        self._law = law(model)
        self._named_actuators = np.array([model.actuator(muscle).id for muscle in MUSCLES])
        tendons = model.actuator_trnid[:, 0]
        self._membership = (tendons[:, None] == tendons[self._named_actuators]).astype(float)
        self._muscle_of_actuator = self._membership.argmax(axis=1)
        self._muscle_of_activation = self._muscle_of_actuator[model.actuator_actnum > 0]

    def with_model(self, model: mujoco.MjModel) -> "EyePlant":
        """This kind of eye, with the numbers of `model`. See the argument `model` of the class."""
        return EyePlant(self.settings, law=self._law_type, model=model)

    def part_spec(self) -> mujoco.MjSpec:
        """A new spec of the eye alone, to attach to a head."""
        return self._spec(self._law_type.PART)

    def scene_spec(self) -> mujoco.MjSpec:
        """A new spec of the eye with lights and cameras."""
        return self._spec(self._law_type.SCENE)

    def controls(self, command: np.ndarray) -> np.ndarray:
        """MuJoCo's `ctrl` for the muscles' commands. (..., 6) -> (..., nu)."""
        return command.take(self._muscle_of_actuator, axis=-1)

    def activations(self, command: np.ndarray) -> np.ndarray:
        """MuJoCo's `act` once commands have been held for long. (..., 6) -> (..., na)."""
        return command.take(self._muscle_of_activation, axis=-1)

    def commands(self, controls: np.ndarray) -> np.ndarray:
        """The muscles' commands, from MuJoCo's `ctrl`. (..., nu) -> (..., 6)."""
        return controls.take(self._named_actuators, axis=-1)

    def lengths(self, actuator_length: np.ndarray) -> np.ndarray:
        """The muscles' lengths in m, from MuJoCo's `actuator_length`. (..., nu) -> (..., 6)."""
        return -actuator_length.take(self._named_actuators, axis=-1)

    def tensions(self, actuator_force: np.ndarray) -> np.ndarray:
        """The muscles' tensions in N, from MuJoCo's `actuator_force`. (..., nu) -> (..., 6)."""
        return actuator_force @ self._membership

    def signed_tension(self, command: np.ndarray, length: np.ndarray) -> np.ndarray:
        """The tensions of a still eye in N, continued below zero in a slack muscle. (..., 6)."""
        return self._law.signed_tension(command, length)

    def rest_tension(self) -> np.ndarray:
        """The signed tensions straight ahead, with no command, in N. (6,)."""
        return self.signed_tension(np.zeros(6), self.statics(STRAIGHT).length)

    def statics(self, quat: np.ndarray) -> Statics:
        """The lengths, moment arms and passive torque at an orientation, (4,)."""
        data = mujoco.MjData(self.model)
        data.qpos = quat
        mujoco.mj_forward(self.model, data)
        arms = np.zeros((self.model.nu, 3))
        sparse = data.actuator_moment, data.moment_rownnz, data.moment_rowadr, data.moment_colind
        mujoco.mju_sparse2dense(arms, *sparse)
        length = self.lengths(data.actuator_length)
        return Statics(length, arms[self._named_actuators], data.qfrc_passive.copy())

    def holding_command(
        self, quat: np.ndarray, least_tension: float, usual: np.ndarray | None = None
    ) -> np.ndarray:
        """The commands, (6,), whose tensions balance the orbit at an orientation.

        Args:
            quat: The orientation. (4,).
            least_tension: No muscle pulls less than this, in N.
            usual: Tensions in N, (6,). Of all that balance, the nearest to these are taken, by
                least squares. By default the least are.
        """
        from scipy.optimize import nnls

        statics = self.statics(quat)
        arms = statics.moment_arms.T
        scale = 1e4 / np.abs(arms).max()  # This makes the balance of torques a hard constraint.
        unbalanced = statics.passive_torque + arms.sum(axis=1) * least_tension
        preferred = np.zeros(6) if usual is None else usual - least_tension
        extra, _ = nnls(np.vstack([scale * arms, np.eye(6)]), np.r_[-scale * unbalanced, preferred])
        return self._law.command_for(least_tension + extra, statics.length)

    def direct_weights(self, axes: np.ndarray, gain: float) -> np.ndarray:
        """The least velocity commands v whose direct path, gain × v, overcomes the eye's damping.

        Args:
            axes: Unit axes of rotation, a row each. (A, 3).
            gain: The direct path's gain k, in s.

        Returns:
            Each muscle's v for 1 rad/s about each axis, straight ahead. (6, A).
        """
        torques = self.statics(STRAIGHT).moment_arms * self._law.gain()[:, None]
        damping = self.model.dof_damping[:, None] * np.transpose(axes)
        return np.linalg.pinv(torques.T) @ damping / gain

    def greatest_stiffness(self) -> float:
        """The stiffness of orbit and muscles about the stiffest axis straight ahead, in N m/rad."""
        arms = self.statics(STRAIGHT).moment_arms
        muscles = arms.T @ (self._law.stiffness()[:, None] * arms)
        return self.model.jnt_stiffness[0] + np.linalg.eigvalsh(muscles).max()

    def describe(self) -> dict[str, Any]:
        """The numbers that determine the eye's motion, by name, to tell one plant from another."""
        model = self.model
        sites = [model.site(i) for i in range(model.nsite)]
        return {
            "radius_m": model.geom("globe").size[0],
            "inertia_kg_m2": model.dof_M0.tolist(),
            "orbit_stiffness_nm_rad": model.jnt_stiffness[0],
            "damping_nms_rad": model.dof_damping.tolist(),
            **self._law.describe(),
            "rest_tension_n": self.rest_tension().tolist(),
            **{f"{site.name}_m": site.pos.tolist() for site in sites},
        }

    def differences(self, described: Mapping[str, Any]) -> list[str]:
        """The names of the numbers in which this plant differs from another's `describe()`."""
        return [
            name
            for name, value in self.describe().items()
            if name in described and not np.allclose(described[name], value, 1e-6, 1e-12)
        ]

    def _spec(self, stock: Path) -> mujoco.MjSpec:
        settings, path = self.settings, self.settings.mjcf or stock
        spec, written = geometry.read(path, self._law_type.PART)
        law = self._law_type(written)
        law.check(path)
        pretension = settings.pretension_n or self.with_model(written).rest_tension().mean()
        geometry.reshape(spec, settings)
        ahead = self.with_model(spec.compile()).statics(STRAIGHT)
        tension = pretension * geometry.balanced_tension(ahead.moment_arms)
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
        off = mujoco.mjtDisableBit
        spec.option.disableflags |= off.mjDSBL_SENSOR | off.mjDSBL_ISLAND | off.mjDSBL_CONTACT
        return spec.compile()
