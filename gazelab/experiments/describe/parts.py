"""Finds a robot's camera, the joints that turn it and its IMU, or lists the choices."""

import itertools
import re
from collections.abc import Iterable, Sequence
from typing import Any

import mujoco
import numpy as np

from gazelab.envs.head.describe import (
    EYE,
    Placement,
    carries,
    element,
    elements,
    placement_of,
)
from gazelab.errors import InputError

HEAD = re.compile("neck|head|pan|tilt|gimbal|cam|ptu|" + EYE.pattern, re.IGNORECASE)
FACE = re.compile("lid|brow|jaw|mouth|lip|(?<![a-z])ear|antenna|" + EYE.pattern, re.IGNORECASE)
BODY = re.compile("waist|torso|trunk|spine|chest|hip", re.IGNORECASE)
CAMERA = re.compile("cam|optical", re.IGNORECASE)
IMU = re.compile("(?<![a-z])imu|imu(?![a-z])|gyro|inertial", re.IGNORECASE)
MOST_LISTED = 40


def frame_named(model: mujoco.MjModel, name: str, flag: str) -> Placement:
    """The site of that name, or else the body."""
    frames = _frames(model)
    if name not in frames:
        pattern = CAMERA if flag == "--camera" else IMU
        names = [*elements(model, "camera")] if flag == "--camera" else []
        names += sorted(frames, key=lambda n: (not pattern.search(n), not HEAD.search(n)))
        raise InputError(f"{flag} {name} is not in the model. It has: {_listed(names)}.")
    return frames[name]


def find_camera(model: mujoco.MjModel, hinges: Sequence[Any]) -> str:
    """The name of the one camera, or else camera frame, that a hinge (or one of these) turns."""
    movers = hinges or [j for j in map(model.joint, range(model.njnt)) if _is_hinge(j)]

    def turned(frames: Iterable[Placement]) -> list[Placement]:
        return [f for f in frames if any(carries(model, j.bodyid[0], f.body) for j in movers)]

    is_fixed = model.cam_mode == mujoco.mjtCamLight.mjCAMLIGHT_FIXED
    cameras = [placement_of(c) for c in elements(model, "camera").values() if is_fixed[c.id]]
    frames = turned(_frames(model).values())
    named = [frame for frame in frames if CAMERA.search(frame.name)]
    found = turned(cameras) or [f for f in named if "optical" in f.name.lower()] or named
    if len(found) > 1:
        raise InputError(f"Choose a camera with --camera: {_listed(f.name for f in found)}.")
    if not found:
        names = [f.name for f in frames if HEAD.search(f.name)] or [f.name for f in frames]
        raise InputError(
            "The model has no camera that a hinge turns. With --camera, name the site, body or "
            f"link that carries it: {_listed(names)}."
        )
    return found[0].name


def find_joints(model: mujoco.MjModel, camera: Placement) -> list[Any]:
    """The hinges that turn the camera and no limb, if they are few or named as a head's are."""
    joints = [model.joint(index) for index in range(model.njnt)]
    path = [joint for joint in joints if carries(model, joint.bodyid[0], camera.body)]
    on_path = {joint.id for joint in path}
    limbs = [j.bodyid[0] for j in joints if j.id not in on_path and not FACE.search(j.name)]

    def is_of_head(joint: Any) -> bool:
        has_limbs = any(carries(model, joint.bodyid[0], limb) for limb in limbs)
        is_named = HEAD.search(joint.name) and not BODY.search(joint.name)
        return _is_hinge(joint) and bool(is_named or not (has_limbs or BODY.search(joint.name)))

    found = list(itertools.takewhile(is_of_head, reversed(path)))[::-1]
    names = [joint.name for joint in found]
    if found and all(names) and (len(found) <= 3 or all(map(HEAD.search, names))):
        return found
    hinges = [joint.name or "(one with no name)" for joint in path if _is_hinge(joint)]
    if not hinges:
        raise InputError(f"No hinge turns the camera {camera.name}. Choose another with --camera.")
    raise InputError(
        f"With --joints, name those of these hinges that are to steady the camera {camera.name}: "
        f"{_listed(hinges)}."
    )


def find_imu(model: mujoco.MjModel, hinges: Sequence[Any], camera: Placement) -> Placement:
    """The one IMU on the head or, if the head has none, on the nearest link below it."""
    frames = _frames(model)
    gyros = model.sensor_objid[model.sensor_type == mujoco.mjtSensor.mjSENS_GYRO]
    sensed = [model.site(site).name for site in gyros]
    named = [frames[n] for n in dict.fromkeys([*sensed, *frames]) if n in frames]
    named = [f for f in named if f.name in sensed or IMU.search(f.name)]
    links = [(int(model.body_weldid[frame.body]), frame) for frame in named]
    links = [(link, frame) for link, frame in links if carries(model, link, camera.body)]
    if not links:
        raise InputError(
            "The model has no IMU on the head or the trunk. With --imu, name the site, body or "
            f"link whose axes its gyro has, such as {model.body(hinges[-1].bodyid[0]).name}."
        )
    nearest = max(link for link, _ in links)
    found = [frame for link, frame in links if link == nearest]
    found = [frame for frame in found if frame.name in sensed] or found
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    axes = np.array([frame.in_world(data)[1] for frame in found])
    if np.ptp(axes, axis=0).max() > 1e-3:
        raise InputError(f"Choose an IMU with --imu: {_listed(f.name for f in found)}.")
    return found[0]


def joints_between(model: mujoco.MjModel, first: int, second: int) -> list[str]:
    """The names of the joints that move one of these bodies against the other."""
    joints = map(model.joint, range(model.njnt))
    return [
        joint.name
        for joint in joints
        if carries(model, joint.bodyid[0], first) != carries(model, joint.bodyid[0], second)
    ]


def named_joints(model: mujoco.MjModel, names: Sequence[str]) -> list[Any]:
    return sorted((element(model, "joint", name) for name in names), key=lambda joint: joint.id)


def _frames(model: mujoco.MjModel) -> dict[str, Placement]:
    bodies = elements(model, "body").items()
    frames = {name: Placement(name, body.id, np.zeros(3), np.eye(3)) for name, body in bodies}
    return frames | {name: placement_of(site) for name, site in elements(model, "site").items()}


def _is_hinge(joint: Any) -> bool:
    return bool(joint.type[0] == mujoco.mjtJoint.mjJNT_HINGE)


def _listed(names: Iterable[str]) -> str:
    names = list(names)
    more = f" and {len(names) - MOST_LISTED} more" if len(names) > MOST_LISTED else ""
    return (", ".join(names[:MOST_LISTED]) or "none") + more
