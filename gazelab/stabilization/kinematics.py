"""Forward and inverse velocity kinematics of a head's chain.

The head frame is that of the link after the last neck joint. It is the base frame when every joint
is at zero.
"""

from typing import NamedTuple

import numpy as np

from gazelab.kernels import Array, Record, Records, in_place, inlined, kernel
from gazelab.rotations.tuples import (
    IDENTITY,
    Vector,
    composed,
    dot,
    from_quaternion,
    from_rotation_vector,
    matrix,
    rotated,
    store,
    store_matrix,
    transposed,
    vector,
)
from gazelab.stabilization.head import LONGEST_CHAIN, Head

NO_AXIS = np.zeros(3)
"""For `joint_velocities`: match the rotation about every axis alike."""

CHAIN = np.dtype(
    [
        ("joints", "i8"),
        ("neck", "i8"),  # How many of them are the neck's.
        ("axes", "f8", (LONGEST_CHAIN, 3)),
        ("mount", "f8", (3, 3)),  # The rotation from the camera's frame to that of its link.
        ("system", "f8", (LONGEST_CHAIN, LONGEST_CHAIN + 1)),  # Room for `fill_velocities`.
    ]
)
POSE = np.dtype(
    [
        ("angles", "f8", (LONGEST_CHAIN,)),
        ("axes", "f8", (LONGEST_CHAIN, 3)),  # These are the fields of a `Pose`.
        ("head", "f8", (3, 3)),
        ("camera", "f8", (3, 3)),
    ]
)


@inlined
def fill_pose(chain: Record, pose: Record) -> None:
    """Work out the rest of a pose from its angles."""
    axes = pose.axes
    head = link = IDENTITY
    for j in range(chain.joints):
        axis = vector(chain.axes[j])
        store(axes[j], rotated(link, axis))
        link = composed(link, from_rotation_vector(axis, pose.angles[j]))
        if j == chain.neck - 1:
            head = link
    to_head = transposed(head)
    for j in range(chain.joints):
        store(axes[j], rotated(to_head, vector(axes[j])))
    store_matrix(pose.head, head)
    store_matrix(pose.camera, composed(to_head, composed(link, matrix(chain.mount))))


@inlined
def solve(system: Array, count: int, solution: Array) -> None:
    """Find the x of A x = b for a small positive definite A, which has `count` rows.

    It overwrites `system`, whose corner is [A b].
    """
    for i in range(count):  # Gauss-Jordan; a positive definite matrix needs no pivoting.
        for row in range(count):
            if row != i:
                factor = system[row, i] / system[i, i]
                for j in range(count + 1):
                    system[row, j] -= factor * system[i, j]
    for i in range(count):
        solution[i] = system[i, count] / system[i, i]


@inlined
def fill_velocities(
    velocities: Array, axes: Array, wanted: Vector, sight: Vector, system: Array
) -> None:
    """Find the velocities of joints with these axes that best give an angular velocity.

    Rotation about the unit vector `sight` has the lowest priority, so that two
    joints hold the image's centre exactly. Damped least squares keeps singular poses finite.
    """
    count = len(axes)
    for i in range(count):
        own = vector(axes[i])
        for j in range(count + 1):
            other = vector(axes[j]) if j < count else wanted
            roll = dot(own, sight) * dot(other, sight)
            system[i, j] = dot(own, other) - 0.99 * roll + (1e-5 if i == j else 0.0)
    solve(system, count, velocities)


@kernel
def joint_velocities(axes: Array, wanted: Array, sight: Array) -> Array:
    """What `fill_velocities` finds, for axes of shape (n, 3)."""
    velocities, system = np.empty(len(axes)), np.empty((len(axes), len(axes) + 1))
    fill_velocities(velocities, axes, vector(wanted), vector(sight), system)
    return velocities


@in_place
def _fill_pose(chains: Records, poses: Records) -> None:
    fill_pose(chains[0], poses[0])


class Pose(NamedTuple):
    axes: Array
    """Each chain joint's axis in the head frame: the geometric Jacobian's transpose, (n, 3)."""
    head: Array
    """The rotation from the head frame to the base frame."""
    camera: Array
    """The rotation from the camera frame to the head frame."""

    @property
    def gaze(self) -> Array:
        """The line of sight in the head frame."""
        return self.camera[:, 0].copy()


class Chain:
    """The joints from the base to the tracking camera.

    Attributes:
        neck, eye: The slices of the chain that each part takes up.
        state: One `CHAIN` record, for kernels.
    """

    def __init__(self, head: Head) -> None:
        axes = np.array([joint.axis for joint in head.chain], float)
        neck_joints = sum(joint.part == "neck" for joint in head.chain)
        self.neck, self.eye = slice(0, neck_joints), slice(neck_joints, len(axes))
        self.has_eyes = neck_joints < len(axes)
        self.state = state = np.zeros(1, CHAIN)
        state["joints"], state["neck"] = len(axes), neck_joints
        state["axes"][0, : len(axes)] = axes / np.linalg.norm(axes, axis=1, keepdims=True)
        state["mount"] = from_quaternion(np.array(head.camera.quaternion, float))

    def pose(self, angles: Array) -> Pose:
        poses = np.empty(1, POSE)
        poses["angles"][0, : self.eye.stop] = angles
        _fill_pose(self.state, poses)
        return self.pose_in(poses)

    def pose_in(self, poses: Records) -> Pose:
        """Views of one `POSE` record."""
        return Pose(poses["axes"][0, : self.eye.stop], poses["head"][0], poses["camera"][0])
