"""A known walk, logged as poses in tables, must come back with all six degrees of freedom."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from gazelab.errors import InputError
from gazelab.recordings.motion import read_motion

Y_UP = Rotation.from_euler("x", -90, degrees=True)  # It takes z to y.
FLIP = Rotation.from_euler("x", 180, degrees=True)
TUM = "# timestamp tx ty tz qx qy qz qw"
QUAT = "qw,qx,qy,qz"


def write(folder, header, *columns, name="poses.txt"):
    separator = "," if "," in header else " "
    np.savetxt(
        folder / name, np.column_stack(columns), "%.17g", separator, header=header, comments=""
    )
    return folder / name


def scalar_last(quat):
    return np.roll(quat, -1, axis=1)


def names(pattern, axes="xyz"):
    return ",".join(pattern.format(axis) for axis in axes)


def test_trajectories_need_only_the_forward_axis(tmp_path, walk):
    time, (position, quat) = walk.time, walk.logged(Rotation.from_euler("z", 2.5))
    angles = Rotation.from_quat(quat, scalar_first=True).as_euler("ZYX")[:, ::-1]
    ned_position, ned_quat = walk.logged(FLIP, FLIP)
    euroc = [names("p_RS_R_{} [m]"), names("q_RS_{} []", "wxyz"), names("b_w_RS_S_{} [rad s^-1]")]
    ros = [names("field.pose.pose.position.{}"), names("field.pose.pose.orientation.{}", "wxyz")]
    ros += [names("field.twist.twist.angular.{}")]
    tum = (1.3e9 + time, position, scalar_last(quat))
    files = {
        TUM: tum,
        "": tum,
        "# ground truth trajectory\n# file: 'walk.bag'": tum,
        "#timestamp," + ",".join(euroc): (1.4e18 + time * 1e9, position, quat, 0 * position + 0.01),
        "field.header.stamp," + ",".join(ros): (time * 1e9, position, quat, walk.body_rate(time)),
        f"timestamp,{names('q[{}]', '0123')},x,y,z": (time * 1e6, ned_quat, ned_position),
        f"time_s,{names('pos_{}_mm')},{QUAT}": (time, 1000 * position, quat),
        "# ORB-SLAM3": (1.4e18 + time * 1e9, *tum[1:]),
        f"time_s,{names('base_{}_m')},{QUAT}": (time, position, quat),
        f"time_s,{names('base_pos_{} (m)', '012')},{QUAT}": (time, position, quat),
        f"time_s,{names('Position {} (cm)')},{QUAT}": (time, 100 * position, quat),
        f"time,x,y,z,{QUAT}\ns,mm,mm,mm,-,-,-,-": (time, 1000 * position, quat),
        f"time_s,x_m,y_m,z_m,{names('{}_rad', ['roll', 'pitch', 'yaw'])}": (time, position, angles),
    }
    for header, columns in files.items():
        walk.check(read_motion(write(tmp_path, header, *columns), forward="x"))


@settings(max_examples=10)
@given(
    world=st.integers(0, 23),
    mount=st.integers(0, 23),
    heading=st.floats(-3, 3),
    seed=st.integers(0),
)
def test_any_world_and_any_mounting_give_the_same_walk(
    tmp_path_factory, walk, world, mount, heading, seed
):
    world, mount = Rotation.create_group("O")[[world, mount]]
    position, quat = walk.logged(world * Rotation.from_euler("z", heading), mount)
    quat *= np.random.default_rng(seed).choice([-1, 1], (len(quat), 1))
    forward, _, up = (
        "-" * int(row.sum() < 0) + "xyz"[abs(row).argmax()] for row in mount.as_matrix()
    )
    path = write(tmp_path_factory.getbasetemp(), TUM, walk.time, position, scalar_last(quat))
    walk.check(read_motion(path, forward=forward, up=up))


def test_an_accelerometer_shows_which_way_is_up(tmp_path, walk):
    position, quat = walk.logged(Y_UP, Y_UP.inv())
    accel = np.tile([0, 9.8, 0], (len(quat), 1))
    header = f"t_s,{names('p{} (m)')},{QUAT},{names('acc_{}')}"
    walk.check(read_motion(write(tmp_path, header, walk.time, position, quat, accel), forward="x"))


@pytest.mark.parametrize(
    ("sway", "bob", "height", "drift", "sign"),
    [
        (0.03, 0.02, 0, 0, "bobs along y"),
        (0, 0.04, 0.9, 0, "height above the floor only in y"),
        (0, 0.04, 0, 0.05, "steadier y"),
    ],
)
def test_a_straight_walk_with_y_up_is_not_read_as_z_up(tmp_path, sway, bob, height, drift, sign):
    time = np.arange(600) / 100
    left = sway * np.sin(2 * np.pi * 0.9 * time) + drift * time
    position = np.column_stack([time, left, height + bob * np.sin(2 * np.pi * 1.8 * time)])
    level = np.tile([0, 0, 0, 1], (len(time), 1))
    usual = read_motion(write(tmp_path, TUM, time, position, level), forward="x")
    path = write(tmp_path, TUM, time, Y_UP.apply(position), level)
    with pytest.raises(InputError, match=f"{sign}.*Give --up"):
        read_motion(path, forward="x")
    told = read_motion(path, forward="x", up="y")
    np.testing.assert_allclose(told.position, usual.position, atol=1e-9)


def test_flags_read_any_table_of_poses(tmp_path, walk):
    position, quat = walk.logged()
    path = write(tmp_path, "", quat, position / 0.3048, walk.time, walk.time)
    flags = {"columns": "81234", "columns_are": "quaternion", "time_unit": "s", "forward": "x"}
    lengths = {"length_unit": "in", "length_scale": 12}
    walk.check(read_motion(path, position_columns="567", **lengths, **flags))
    walk.check_rotation_only(read_motion(path, **flags))


def test_without_its_positions_a_trajectory_is_an_imu_trace(tmp_path, walk):
    position, quat = walk.logged()
    header = f"#timestamp,{names('p_RS_R_{} [m]')},{names('q_RS_{} []', 'wxyz')},"
    header += names("b_w_RS_S_{} [rad s^-1]")  # The gyroscope's bias is not a gyroscope.
    path = write(tmp_path, header, walk.time * 1e9, position, quat, 0 * position)
    walk.check_rotation_only(read_motion(path, forward="x", rotation_only=True))
    path = write(tmp_path, f"t_s,x,y,z,{QUAT}", walk.time, 0 * position, quat)
    walk.check_rotation_only(read_motion(path, forward="x"))


def test_a_tracker_s_noise_does_not_become_acceleration(tmp_path, walk):
    time = np.arange(2001) / 500
    noisy = walk.position(time) + np.random.default_rng(0).normal(0, 1e-4, (len(time), 3))
    path = write(tmp_path, TUM, time, noisy, walk.orientation(time).as_quat())
    sideways = np.gradient(read_motion(path, forward="x").linear_velocity[:, 1], time)
    assert np.diff(noisy[:, 1], 2).std() * 500**2 > 50
    assert sideways.std() < 0.6  # m/s²; the turn itself gives 0.3.


def test_the_summary_gives_the_travel(tmp_path, walk):
    position, quat = walk.logged()
    motion = read_motion(write(tmp_path, TUM, walk.time, position, scalar_last(quat)), forward="x")
    summary = motion.summary()
    assert summary["mean_speed_m_s"] == pytest.approx(walk.radius * walk.turn_rate, rel=0.01)
    assert summary["heading_range_deg"] == pytest.approx(120, abs=0.1)
    assert summary["removed_speed_rms_deg_s"] == 0
    assert "travels 4.2 m" in motion.notes[-1]


def test_what_cannot_be_right_is_refused(tmp_path, walk):
    time, (position, quat) = walk.time, walk.logged()
    plain, metres = f"t_s,x,y,z,{QUAT}", f"t_s,x_m,y_m,z_m,{QUAT}"
    jump = position + 5 * (time[:, None] > 2)
    climb = np.outer(time, [0, 0, 1])
    cases = [
        (plain, (position, quat), {"forward": None}, "--length-unit.*--rotation-only.*--forward"),
        (plain, (1000 * position, quat), {"length_unit": "m"}, "m/s.*--length-unit"),
        (metres, (position, quat), {"length_unit": "mm"}, "unit as m"),
        (metres, (jump, quat), {}, "line 203: the position moves"),
        (metres, walk.logged(Y_UP, Y_UP.inv()), {}, "turns about y. Give --up"),
        (metres, (climb, 0 * quat + [1, 0, 0, 0]), {}, "travels 4 m along it"),
        (metres, (position, np.where(time[:, None] > 2, quat[:, ::-1], quat)), {"up": "z"}, "203"),
        ("", (position, quat[:1] + 0 * quat), {}, "upside down.*If qw comes first"),
        (metres, (position, quat), {"gyro_unit": "rad/s"}, "read as poses"),
        (metres, (position, quat), {"topic": "/odom"}, "a table, to which --topic"),
        (metres, (position, quat), {"position_columns": "23"}, "takes X Y Z"),
        (f"t_s,{QUAT}", (quat,), {"length_unit": "m"}, "no positions"),
        (f"t_s,{QUAT}", (quat,), {"rotation_only": True}, "no positions"),
        (f"t_s,{names('a_pos_{}')},{names('b_pos_{}')},{QUAT}", (jump, jump, quat), {}, "each be"),
    ]
    for header, columns, flags, message in cases:
        with pytest.raises(InputError, match=message):
            read_motion(write(tmp_path, header, time, *columns), **{"forward": "x", **flags})
