"""A known body motion, logged in the shapes that devices export, must come back."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from gazelab.errors import InputError
from gazelab.recordings.clock import unwrap
from gazelab.recordings.motion import RATE, high_pass, read_motion

FREQUENCY = np.array([1.0, 2.0, 7.0])  # Hz, about x, y and z.
AMPLITUDE = np.radians([5.0, 3.0, 1.0])
TIME = np.arange(601) / 100
LEVEL = Rotation.identity()
PLAIN = "time_s,gyro_x_rad_s,gyro_y_rad_s,gyro_z_rad_s,acc_x,acc_y,acc_z"


def body(time):
    return Rotation.from_rotvec(AMPLITUDE * np.sin(2 * np.pi * FREQUENCY * time[:, None]))


def body_rate(time):
    return (body(time - 1e-5).inv() * body(time + 1e-5)).as_rotvec() / 2e-5


def sensor(time, mount=LEVEL):
    """Gyroscope (rad/s), accelerometer and quaternion of a sensor mounted on the body."""
    pose = body(time) * mount
    gyro = mount.inv().apply(body_rate(time))
    return gyro, pose.inv().apply([0, 0, 9.81]), pose.as_quat(scalar_first=True)


def write(folder, header, *columns, separator=","):
    path = folder / "imu.txt"
    np.savetxt(path, np.column_stack(columns), "%.15g", separator, header=header, comments="")
    return path


def error(motion):
    """The relative RMS error of the rate that the replayed orientation really has."""
    pose = Rotation.from_quat(motion.quat, scalar_first=True)
    rate = (pose[:-1].inv() * pose[1:]).as_rotvec() / np.diff(motion.time)[:, None]
    truth = body_rate((motion.time[1:] + motion.time[:-1]) / 2)
    return np.linalg.norm(rate - truth) / np.linalg.norm(truth)


GYRO, ACCEL, QUAT = sensor(TIME)
DEGREES, COUNT = np.degrees(GYRO), np.arange(len(TIME))
XSENS = "Acc_X,Acc_Y,Acc_Z,Gyr_X,Gyr_Y,Gyr_Z"
XIO = "Gyroscope X (deg/s),Gyroscope Y (deg/s),Gyroscope Z (deg/s)"
ROS = ",".join(f"field.angular_velocity.{axis}" for axis in "xyz")
EXPORTS = {
    "xsens, wrapping counter": (
        f"// Update Rate: 100.0Hz\nPacketCounter,{XSENS}",
        ((COUNT + 65300) % 65536, ACCEL, GYRO),
    ),
    "xsens, 10 kHz clock": (
        f"// General information:\nPacketCounter,SampleTimeFine,{XSENS}",
        (COUNT, 5000 + COUNT * 100, ACCEL, GYRO),
    ),
    "xsens, quaternions": (
        "// Sample rate: 100.0Hz\nCounter,Quat_q0,Quat_q1,Quat_q2,Quat_q3",
        (COUNT, QUAT * np.where(COUNT % 3, 1, -1)[:, None]),
    ),
    "xsens dot, wrapping clock": (
        f"sep=,\nDeviceTag:,1\nOutputRate:,100Hz\n\nPacketCounter,SampleTimeFine,{XSENS},",
        (COUNT, (2**32 - 10**6 + COUNT * 10**4) % 2**32, ACCEL, DEGREES),
    ),
    "ngimu": (f"Time (s),{XIO}", (TIME, DEGREES)),
    "ngimu, conjugate quaternions": ("Time (s),W,X,Y,Z", (TIME, QUAT * [1, -1, -1, -1])),
    "x-imu3": (f"Timestamp (us),{XIO}", (392093562 + COUNT * 10**4, DEGREES)),
    "x-imu3, quaternions": (
        "Timestamp (us),W Element,X Element,Y Element,Z Element",
        (COUNT * 10**4, QUAT),
    ),
    "ros": (f"%time,field.header.stamp,{ROS}", (COUNT, 1.6e18 + COUNT * 1e7, GYRO)),
    "euroc": (
        "#timestamp [ns]," + ",".join(f"w_RS_S_{axis} [rad s^-1]" for axis in "xyz"),
        (1.4e18 + COUNT * 1e7, GYRO),
    ),
    "scalar last": ("t_ms,qx,qy,qz,qw", (TIME * 1000, np.roll(QUAT, -1, axis=1))),
    "stated in comments": (
        "# rate: 100 Hz\n# gyro range: 2000 deg/s\n# units: rad/s\nroll_rate,pitch_rate,yaw_rate",
        (GYRO,),
    ),
    "coarse clock": (PLAIN, (COUNT // 2 / 50, GYRO, ACCEL)),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_exports_need_only_the_forward_axis(tmp_path, name):
    header, columns = EXPORTS[name]
    motion = read_motion(write(tmp_path, header, *columns), forward="x")
    assert motion.duration == pytest.approx(6.0, abs=0.003)
    assert error(motion) < 0.02


def test_clock_times_and_an_empty_xsens_clock(tmp_path):
    path = tmp_path / "imu.txt"
    rates = ["\t".join(map(str, row)) for row in GYRO]
    rows = [f"2024-05-01T10:00:{t:06.3f}\t\t{row}\t" for t, row in zip(TIME, rates, strict=True)]
    path.write_text("\n".join(["Timestamp\tSampleTimeFine\tgx\tgy\tgz", *rows]))
    assert error(read_motion(path, gyro_unit="rad/s", forward="x")) < 0.02


@settings(max_examples=12)
@given(
    axes=st.sampled_from([("x", [0, 0, 0]), ("z", [0, 90, 0]), ("-y", [0, 0, 90])]),
    pitch=st.floats(-40, 40),
    roll=st.floats(-180, 180),
    rate=st.sampled_from([50, 128, 2000]),
    seed=st.integers(0, 99),
)
def test_a_tilted_sensor_with_uneven_steps_is_levelled(
    tmp_path_factory, axes, pitch, roll, rate, seed
):
    forward, turn = axes
    tilt = Rotation.from_euler("xy", [roll, pitch], degrees=True)
    mount = tilt * Rotation.from_rotvec(turn, degrees=True)
    time = np.arange(4 * rate + 1) / rate
    time[1:-1] += np.random.default_rng(seed).uniform(-0.3, 0.3, len(time) - 2) / rate
    path = write(tmp_path_factory.getbasetemp(), PLAIN, time, *sensor(time, mount)[:2])
    assert error(read_motion(path, forward=forward)) < 0.03


def test_a_steady_turn_is_removed_and_reported(tmp_path):
    turning = GYRO + np.radians([0, 0, 10])
    motion = read_motion(write(tmp_path, PLAIN, TIME, turning, ACCEL), forward="x")
    assert error(motion) < 0.02
    assert motion.summary()["removed_heading_range_deg"] == pytest.approx(60, abs=2)
    assert motion.summary()["removed_speed_rms_deg_s"] == pytest.approx(10, abs=0.5)


@pytest.mark.parametrize(("frequency", "gain"), [(0.1, 1 / 257), (0.2, 0.5), (0.5, 0.9993)])
def test_the_high_pass_has_its_stated_gain_and_no_lag(frequency, gain):
    angle = np.sin(2 * np.pi * frequency * np.arange(50_017) / RATE)[:, None] * np.ones(3)
    middle = slice(15_000, 35_000)
    np.testing.assert_allclose(high_pass(angle)[middle], gain * angle[middle], atol=1e-3)


def test_a_short_gap_is_bridged_and_a_long_one_gives_its_time(tmp_path):
    gyro = GYRO.copy()
    gyro[300:303] = np.nan
    motion = read_motion(write(tmp_path, PLAIN, TIME, gyro, ACCEL), forward="x")
    assert error(motion) < 0.05
    assert "the longest of 40 ms" in " ".join(motion.notes)
    gyro[300:350] = np.nan
    with pytest.raises(InputError, match=r"gap of 0.51 s, 2.990 s after its start \(line 352\)"):
        read_motion(write(tmp_path, PLAIN, TIME, gyro, ACCEL), forward="x")


def test_one_message_names_every_missing_flag(tmp_path):
    path = write(tmp_path, "samples,gyr_x,gyr_y,gyr_z", COUNT, DEGREES)
    with pytest.raises(InputError, match=r"--rate HZ.*--gyro-unit.*--forward"):
        read_motion(path)
    assert error(read_motion(path, rate=100, gyro_unit="deg/s", forward="x")) < 0.02


@pytest.mark.parametrize(
    ("header", "columns", "flags", "message"),
    [
        (PLAIN, (TIME, GYRO, ACCEL), {"forward": "z"}, "nearly vertical"),
        (PLAIN, (TIME, GYRO, ACCEL), {"gyro_unit": "deg/s"}, "as rad/s, not deg/s"),
        (PLAIN, (TIME, GYRO, ACCEL), {"rate": 50}, "100 Hz by its own account"),
        (PLAIN, (TIME, GYRO, ACCEL), {"rate": -1}, "positive"),
        (PLAIN, (TIME, 3 * DEGREES, ACCEL), {}, "beyond any gyroscope's range"),
        (PLAIN, (np.where(COUNT == 9, 0.01, TIME), GYRO, ACCEL), {}, "runs backwards"),
        (PLAIN, (TIME / 10, GYRO, ACCEL), {}, "must last from 2"),
        (PLAIN.replace("time_s", "time"), (TIME, GYRO, ACCEL), {}, "--rate"),
        ("t_s,qw,qx,qy,qz", (TIME, 2 * QUAT), {}, "line 2: the quaternion"),
        ("t_s,gx (lsb),gy (lsb),gz (lsb)", (TIME, GYRO), {}, "calibrated"),
        (f"t_s,{XIO}", (TIME, DEGREES), {"forward": "z"}, "--up"),
        (f"t_s,{XIO},{XIO}", (TIME, DEGREES, DEGREES), {}, "could each be the gyroscope"),
    ],
)
def test_what_cannot_be_right_is_refused(tmp_path, header, columns, flags, message):
    with pytest.raises(InputError, match=message):
        read_motion(write(tmp_path, header, *columns), **{"forward": "x", **flags})


@settings(max_examples=50)
@given(st.sampled_from([256, 1000, 2**16, 2**32]), st.integers(1, 20), st.integers(1, 600))
def test_counters_unwrap(modulus, step, before_wrap):
    count = modulus - before_wrap % 200 - 1 + step * np.arange(700.0)
    np.testing.assert_array_equal(unwrap(count % modulus), count)
