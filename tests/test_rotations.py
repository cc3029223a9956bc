import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from gazelab import rotations

angle = st.floats(-1.2, 1.2)
turn = st.tuples(angle, angle, angle).map(Rotation.from_rotvec)


def quat(rotation):
    return rotation.as_quat(scalar_first=True)


@given(turn, turn)
def test_product_and_gaze_match_scipy(a, b):
    assert_allclose(rotations.multiply(quat(a), quat(b)), quat(a * b), atol=1e-12)
    assert_allclose(rotations.gaze_vector(quat(a)), a.apply([1, 0, 0]), atol=1e-12)


@given(angle, angle, angle)
def test_gaze_and_torsion_determine_the_orientation(azimuth, elevation, twist):
    q = rotations.from_gaze([azimuth, elevation], twist)
    assert_allclose(rotations.gaze_angles(q), [azimuth, elevation], atol=1e-9)
    assert_allclose(rotations.torsion(q), twist, atol=1e-9)
    assert_allclose(rotations.rotation_vector(q)[0], np.tan(twist / 2), atol=1e-9)


@given(angle, angle, angle, angle)
def test_separation_is_the_great_circle_angle(az1, el1, az2, el2):
    cosine = np.sin(el1) * np.sin(el2) + np.cos(el1) * np.cos(el2) * np.cos(az1 - az2)
    assert_allclose(np.cos(rotations.separation([az1, el1], [az2, el2])), cosine, atol=1e-12)


@given(turn, st.tuples(angle, angle, angle))
def test_angular_velocity_is_in_the_fixed_frame(start, rate):
    path = Rotation.from_rotvec(np.outer([0, 0.01, 0.02], rate)) * start
    assert_allclose(rotations.angular_velocity(quat(path), 0.01), [rate, rate], atol=1e-9)


def test_azimuth_is_positive_to_the_right_and_elevation_up():
    assert_allclose(rotations.angles_of(np.array([1, -1, 0])), [np.pi / 4, 0])
    assert_allclose(rotations.angles_of(np.array([1, 0, 1])), [0, np.pi / 4])


@given(angle, angle, angle)
def test_euler_angles_make_scipys_rotation(roll, pitch, yaw):
    expected = quat(Rotation.from_euler("xyz", [roll, pitch, yaw]))
    assert_allclose(rotations.from_euler(np.array([roll, pitch, yaw])), expected, atol=1e-12)
