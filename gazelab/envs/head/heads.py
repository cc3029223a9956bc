"""The heads that a rig can carry: the iCub's, the biomimetic one, or one from a description."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import mujoco
import numpy as np

from gazelab.envs.head.drives import Drive, VelocityDrive
from gazelab.envs.head.settings import TrialSettings
from gazelab.errors import InputError
from gazelab.models.rig_scenes import load_part
from gazelab.stabilization.head import Head, Joint, icub_head, load_head

LINK_ARMATURE = 0.015
"""kg m², as in the iCub's neck. A description gives no masses, so its drives carry no load."""
CAMERA_AXES = (0.5, 0.5, -0.5, -0.5)
"""Turns a frame that looks along x with z up into MuJoCo's, which looks along -z with y up."""


class SimulatedHead(NamedTuple):
    """All that a trial needs of a head."""

    description: Head
    """What the controller is told."""
    spec: mujoco.MjSpec
    """The model: see `rig_scenes.compose` for the names that it needs."""
    make_drive: Callable[[mujoco.MjModel, mujoco.MjData, Head, float, float], Drive] = VelocityDrive
    """Takes the model, its data, the description, the tick (s) and the backlash (rad)."""


def make_head(settings: TrialSettings) -> SimulatedHead:
    """Build the head that `settings.head` names."""
    if settings.head == "icub":
        head = SimulatedHead(icub_head(settings.sensors), load_part("icub_head/head.xml"))
    elif settings.head == "biomimetic":
        from gazelab.envs.head.tendon_drive import TendonDrive, biomimetic_head  # It loads numba.
        from gazelab.models.biomimetic_head import head_spec

        head = SimulatedHead(biomimetic_head(settings.sensors), head_spec(), TendonDrive)
    elif Path(settings.head).is_file():
        description = load_head(settings.head)
        head = SimulatedHead(description, build_head(description))
    else:
        raise InputError(
            f"There is no head named {settings.head}. Use icub, biomimetic, or a head "
            "description's path."
        )
    limit = settings.faults.joint_limit_deg
    return head if limit is None else _narrow_ranges(head, limit)


def build_head(description: Head) -> mujoco.MjSpec:
    """Model the described chain, with its first joint at the origin."""
    spec = load_part("described_head.xml")
    origin = np.array(description.chain[0].position_m)
    link = spec.body("neck_base")
    head = link
    parents = {}
    pivot = np.zeros(3)
    for joint in description.chain:
        parents[joint.name] = link
        previous, pivot = pivot, joint.position_m - origin
        _add_rod(spec, link, previous, pivot)
        link = _add_link(spec, link, joint, origin)
        if joint.part == "neck":
            head = link
    for joint in description.joints:
        if joint.follows is not None:
            _add_link(spec, parents[joint.follows], joint, origin)

    imu, camera = description.imu, description.camera
    head.add_body(name="head").add_site(
        name="imu", pos=imu.position_m - origin, quat=imu.quaternion, group=4
    )
    _add_rod(spec, link, pivot, camera.position_m - origin)
    housing = link.add_body(pos=camera.position_m - origin, quat=camera.quaternion)
    housing.add_geom(spec.find_default("camera_body"))
    housing.add_geom(spec.find_default("camera_lens"))
    housing.add_camera(
        name="left_eye",
        quat=CAMERA_AXES,
        fovy=camera.vertical_field_deg,
        resolution=[camera.width_px, camera.height_px],
    )
    return spec


def _add_link(
    spec: mujoco.MjSpec, parent: mujoco.MjsBody, joint: Joint, origin: np.ndarray
) -> mujoco.MjsBody:
    """Add a link whose frame is the base's at the zero pose, with its joint and its drive."""
    if not re.fullmatch(r"[A-Za-z]\w*", joint.name):
        raise InputError(
            f"The joint name {joint.name!r} cannot name a column of trace.csv. "
            "Use a letter, then letters, digits and underscores."
        )
    pivot = joint.position_m - origin
    half_axle = 0.02 * np.array(joint.axis) / math.hypot(*joint.axis)
    link = parent.add_body(mass=0.01, inertia=[1e-5] * 3, ipos=pivot, explicitinertial=True)
    link.add_geom(
        spec.find_default("axle"),
        fromto=[*(pivot - half_axle), *(pivot + half_axle)],
    )
    link.add_joint(
        name=joint.name,
        pos=pivot,
        axis=joint.axis,
        range=joint.range_deg,
        armature=LINK_ARMATURE,
        solref_limit=[0.004, 1],
    )
    speed, lag = math.radians(joint.max_speed_deg_s), joint.time_constant_ms / 1000
    damping = LINK_ARMATURE / min(lag / 30, 1e-3)
    drive = spec.add_actuator(
        name=joint.name,
        target=joint.name,
        trntype=mujoco.mjtTrn.mjTRN_JOINT,
        ctrlrange=[-speed, speed],
    )
    drive.set_to_intvelocity(kp=damping / lag, kv=damping, inheritrange=True)
    return link


def _add_rod(spec: mujoco.MjSpec, link: mujoco.MjsBody, start: np.ndarray, end: np.ndarray) -> None:
    if math.dist(start, end) > 0.001:
        link.add_geom(spec.find_default("rod"), fromto=[*start, *end])


def _narrow_ranges(head: SimulatedHead, limit: float) -> SimulatedHead:
    joints = []
    for joint in head.description.joints:
        low, high = joint.range_deg
        joints.append(replace(joint, range_deg=(max(low, -limit), min(high, limit))))
        if (hinge := head.spec.joint(joint.name)) is not None:
            hinge.range = joints[-1].range_deg
    return head._replace(description=replace(head.description, joints=tuple(joints)))
