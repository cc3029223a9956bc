import numpy as np
from scipy.spatial.transform import Rotation

from gazelab.rotations.compiled import euler_angles
from gazelab.stabilization.head import icub_head
from gazelab.stabilization.kinematics import NO_AXIS, Chain, joint_velocities

ANGLES = np.array([0.3, -0.2, 0.5, -0.25, 0.4])


def by_scipy(angles):
    rotation = Rotation.identity()
    for joint, angle in zip(icub_head().chain, angles, strict=False):
        rotation = rotation * Rotation.from_rotvec(np.multiply(joint.axis, angle))
    return rotation


def test_the_pose_and_its_jacobian_agree_with_finite_differences():
    pose = Chain(icub_head()).pose(ANGLES)
    np.testing.assert_allclose(pose.head, by_scipy(ANGLES[:3]).as_matrix(), atol=1e-12)
    np.testing.assert_allclose(pose.head @ pose.camera, by_scipy(ANGLES).as_matrix(), atol=1e-12)
    for axis, step in zip(pose.axes, 1e-7 * np.eye(5), strict=True):
        turn = (by_scipy(ANGLES + step) * by_scipy(ANGLES).inv()).as_rotvec() / 1e-7
        np.testing.assert_allclose(pose.head @ axis, turn, atol=1e-6)


def test_euler_angles_are_yaw_then_pitch_then_roll():
    rotation = Rotation.from_euler("ZYX", [0.5, -0.3, 0.2]).as_matrix()
    np.testing.assert_allclose(euler_angles(rotation), [0.2, -0.3, 0.5])


def test_three_joints_give_any_rotation_and_two_hold_the_line_of_sight():
    pose, wanted = Chain(icub_head()).pose(ANGLES), np.array([0.5, -1.0, 0.7])
    neck, eye = pose.axes[:3], pose.axes[3:]
    np.testing.assert_allclose(joint_velocities(neck, wanted, NO_AXIS) @ neck, wanted, atol=1e-4)
    left_over = joint_velocities(eye, wanted, pose.gaze) @ eye - wanted
    assert np.linalg.norm(np.cross(left_over, pose.gaze)) < 0.01


def test_parallel_joints_share_the_work():
    axes = np.array([[0.0, 0, 1], [0, 0, 1]])
    np.testing.assert_allclose(joint_velocities(axes, np.ones(3), NO_AXIS), 0.5, atol=1e-4)
