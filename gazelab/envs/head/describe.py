"""Reads a head's description off a MuJoCo model."""

import math
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from gazelab.envs.head.actuators import find_servo
from gazelab.errors import InputError
from gazelab.stabilization.head import DELAYS, Camera, Head, Imu, Joint, SensorProfile
from gazelab.stimuli.signals import Array

FROM_MUJOCO_CAMERA = np.array([[0.0, -1, 0], [0, 0, 1], [-1, 0, 0]])
"""Its columns are forward, left and up in the frame of MuJoCo's camera, which looks along -z."""


def describe_head(
    model: mujoco.MjModel, joints: Sequence[str], camera: str, imu: str, sensors: SensorProfile
) -> Head:
    """The head that these hinges, this camera and this IMU site make, at the model's `qpos0`.

    The base frame has z up, and x along the camera's line of sight as seen from above. Joints
    that also turn the IMU are the neck, and the others are the eye. The control rate is the
    nearest to 100 Hz that is a whole number of physics steps.
    """
    lens, site = element(model, "camera", camera), element(model, "site", imu)
    hinges = sorted((element(model, "joint", name) for name in joints), key=lambda j: j.id)
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    mujoco.mj_camlight(model, data)
    view = data.cam_xmat[lens.id].reshape(3, 3) @ FROM_MUJOCO_CAMERA
    heading = math.atan2(view[1, 0], view[0, 0])
    cos, sin = math.cos(heading), math.sin(heading)
    to_base, origin = (
        np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]),
        data.xanchor[hinges[0].id],
    )

    def point(position: Array) -> Any:
        return tuple((to_base @ (position - origin)).tolist())

    def orientation(matrix: Array) -> Any:
        quat = np.empty(4)
        mujoco.mju_mat2Quat(quat, (to_base @ matrix.reshape(3, 3)).ravel())
        return tuple(quat.tolist())

    described = []
    for hinge in hinges:
        if hinge.type[0] != mujoco.mjtJoint.mjJNT_HINGE:
            raise InputError(f"The joint {hinge.name!r} is not a hinge. Name hinges only.")
        if not _carries(model, hinge.bodyid[0], lens.bodyid[0]):
            raise InputError(
                f"The joint {hinge.name!r} does not turn the camera {camera!r}. Leave it out or, "
                "for a second eye, give the whole description as MountSpec.head."
            )
        described.append(
            Joint(
                hinge.name,
                tuple((to_base @ data.xaxis[hinge.id]).tolist()),
                point(data.xanchor[hinge.id]),
                part="neck" if _carries(model, hinge.bodyid[0], site.bodyid[0]) else "eye",
                **_drive_numbers(model, hinge),
            )
        )
    width, height = model.cam_resolution[lens.id].tolist()
    size = {"width_px": width, "height_px": height} if min(width, height) > 1 else {}
    period = max(round(0.01 / model.opt.timestep), 1) * model.opt.timestep
    return Head(
        tuple(described),
        Imu(point(data.site_xpos[site.id]), orientation(data.site_xmat[site.id])),
        Camera(
            point(data.cam_xpos[lens.id]),
            orientation(view),
            vertical_field_deg=float(lens.fovy[0]),
            **size,
        ),
        DELAYS[sensors],
        control_rate_hz=round(1 / period, 9),
    )


def element(model: mujoco.MjModel, kind: str, name: str) -> Any:
    """The model's joint, camera, site or body of that name, or an error that lists them."""
    count = {"joint": model.njnt, "camera": model.ncam, "site": model.nsite, "body": model.nbody}
    elements = {e.name: e for e in map(getattr(model, kind), range(count[kind])) if e.name}
    if name not in elements:
        raise InputError(
            f"The model has no {kind} named {name!r}. It has: {', '.join(elements) or 'none'}."
        )
    return elements[name]


def _carries(model: mujoco.MjModel, parent: int, body: int) -> bool:
    while body > parent:  # MuJoCo numbers a body after its parent.
        body = model.body_parentid[body]
    return body == parent


def _drive_numbers(model: mujoco.MjModel, hinge: Any) -> dict[str, Any]:
    """A joint's range and lag, and its top speed if its actuator states one."""
    servo, zero = find_servo(model, hinge.name), hinge.qpos0[0]
    low, high = hinge.range - zero if hinge.limited[0] else (-math.pi, math.pi)
    numbers: dict[str, Any] = {"time_constant_ms": min(max(1000 * servo.time_constant, 1), 500)}
    if servo.kind == "position":
        low, high = max(low, servo.reach[0] - zero), min(high, servo.reach[1] - zero)
    elif (speed := min(-servo.reach[0], servo.reach[1])) < math.inf:
        numbers["max_speed_deg_s"] = math.degrees(speed)
    return {**numbers, "range_deg": (max(math.degrees(low), -360), min(math.degrees(high), 360))}
