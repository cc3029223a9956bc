"""The eye's MJCF with settings and surgery applied."""

from pathlib import Path

import mujoco
import numpy as np

from gazelab.errors import InputError
from gazelab.models.eye import mechanics
from gazelab.models.eye.settings import MUSCLES, EyeSettings

PART = Path(__file__).with_name("eye.xml")
SCENE = Path(__file__).with_name("scene.xml")
CLEARANCE = 2e-5
"""How far outside the globe insertions lie, in m. MuJoCo does not wrap from a site inside it."""


def eye_spec(settings: EyeSettings, stock: Path = SCENE) -> mujoco.MjSpec:
    """The eye, balanced so that it rests straight ahead, and only then operated on.

    `stock` is the file used when the settings name none: SCENE, or PART to attach it elsewhere.
    """
    spec = _read(settings.mjcf or stock)
    written = spec.compile()
    rest_tension = mechanics.signed_tension(written, np.zeros(6), mechanics.rest_length(written))
    pretension = settings.pretension_n or rest_tension.mean()
    stiffness = np.full(6, settings.tendon_stiffness_n_m or -written.actuator_biasprm[:, 1])
    radius = written.geom("globe").size[0]

    _reshape(spec, settings, radius)
    model = spec.compile()
    rest_tension = pretension * _balanced(mechanics.moment_arms(model, mechanics.STRAIGHT))
    rest_length = mechanics.rest_length(model)
    for i, muscle in enumerate(MUSCLES):
        strength = 1 - settings.weaken.get(muscle, 0.0)
        shortened = rest_length[i] - settings.resect_mm.get(muscle, 0.0) / 1000
        actuator = spec.actuator(muscle)
        actuator.gainprm[0] = strength * stiffness[i] * radius
        actuator.biasprm[0] = strength * (rest_tension[i] - stiffness[i] * shortened)
        actuator.biasprm[1] = -strength * stiffness[i]
        if muscle in settings.recess_mm:
            _recess(spec, muscle, settings.recess_mm[muscle] / 1000 / radius)
    return spec


def eye_model(settings: EyeSettings) -> mujoco.MjModel:
    """The compiled eye, in its scene."""
    return eye_spec(settings).compile()


def bare_model(settings: EyeSettings) -> mujoco.MjModel:
    """The same physics as `eye_model`, without what is only seen, so that it steps faster."""
    spec = eye_spec(settings)
    for element in [*spec.cameras, *spec.lights]:
        spec.delete(element)
    spec.compiler.discardvisual = True
    spec.compiler.fusestatic = True
    off = mujoco.mjtDisableBit
    spec.option.disableflags |= off.mjDSBL_SENSOR | off.mjDSBL_ISLAND | off.mjDSBL_CONTACT
    return spec.compile()


def _read(path: Path) -> mujoco.MjSpec:
    try:
        spec = mujoco.MjSpec.from_file(str(path))
        model = spec.compile()
    except ValueError as error:
        raise InputError(f"Cannot load the eye {path}: {' '.join(str(error).split())}") from error
    needed = [("joint", "globe"), ("geom", "globe")]
    needed += [("site", f"{m}_{p}") for m in MUSCLES for p in ("spindle", "pulley", "insertion")]
    for kind, name in needed:
        if getattr(spec, kind)(name) is None:
            raise InputError(f"The eye {path} has no {kind} named {name!r}. Start from {PART}.")
    spindles = (
        (model.actuator_trntype == mujoco.mjtTrn.mjTRN_TENDON)
        & (model.actuator_biastype == mujoco.mjtBias.mjBIAS_AFFINE)
        & (model.actuator_gear[:, 0] == -1)
        & (model.actuator_biasprm[:, 1] < 0)
        & (model.actuator_forcerange[:, 0] == 0)
        & model.actuator_forcelimited.astype(bool)
    )
    if tuple(a.name for a in spec.actuators) != MUSCLES or not spindles.all() or model.na:
        raise InputError(
            f"The eye {path} must have six pull-only affine tendon actuators with gear -1, named "
            f"and ordered {' '.join(MUSCLES)}. Start from {PART}."
        )
    if (model.nq, model.nv) != (4, 3) or np.any(model.body_quat[:, 1:]):
        raise InputError(f"The eye {path} must have one ball joint, and no rotated body.")
    return spec


def _reshape(spec: mujoco.MjSpec, settings: EyeSettings, radius: float) -> None:
    spec.option.timestep = 0.001 / settings.substeps
    joint = spec.joint("globe")
    if settings.orbit_stiffness_nm_rad is not None:
        joint.stiffness[0] = settings.orbit_stiffness_nm_rad
    if settings.damping_nms_rad is not None:
        joint.damping[0] = settings.damping_nms_rad
    if joint.damping[0] <= 0:
        raise InputError("The eye's joint has no damping, so it would never settle. Give it some.")
    for muscle in MUSCLES:
        for part in ("spindle", "pulley", "insertion"):
            if point := getattr(settings, f"{part}_mm").get(muscle):
                spec.site(f"{muscle}_{part}").pos = np.array(point) / 1000
        insertion = spec.site(f"{muscle}_insertion")
        distance = np.linalg.norm(insertion.pos)
        if distance == 0:
            raise InputError(f"{muscle}'s insertion is at the globe's centre. Put it on the globe.")
        if muscle in settings.insertion_mm or distance <= radius:
            insertion.pos = insertion.pos * (radius + CLEARANCE) / distance
        centre = spec.geom("globe").parent.pos
        if np.linalg.norm(spec.site(f"{muscle}_pulley").pos - centre) <= radius:
            raise InputError(f"{muscle}'s pulley is inside the globe. Move it outside.")


def _balanced(moment_arms: np.ndarray) -> np.ndarray:
    """The tensions of mean 1 that are nearest to equal and give no torque."""
    tension = 1 - moment_arms @ np.linalg.pinv(moment_arms) @ np.ones(6)
    if tension.min() <= 1e-3:
        raise InputError(
            f"With this geometry {MUSCLES[tension.argmin()]} would have to push to hold the eye "
            "straight ahead. Check the pulleys and insertions."
        )
    return tension / tension.mean()


def _recess(spec: mujoco.MjSpec, muscle: str, angle: float) -> None:
    """Move an insertion along the great circle towards its pulley."""
    insertion = spec.site(f"{muscle}_insertion")
    point = np.array(insertion.pos)
    along = np.cross(np.cross(point, spec.site(f"{muscle}_pulley").pos), point)
    along *= np.linalg.norm(point) / np.linalg.norm(along)
    insertion.pos = point * np.cos(angle) + along * np.sin(angle)
