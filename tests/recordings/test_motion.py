"""A known body motion, logged in the shapes that devices export, must come back."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from gazelab.errors import InputError
from gazelab.recordings.motion import read_motion
from gazelab.recordings.resampling import RATE, high_pass
from gazelab.recordings.stamps import unwrap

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


def write(folder, header, *columns, separator=",", name="imu.txt"):
    path = folder / name
    np.savetxt(
        path,
        np.column_stack(columns),
        "%.15g",
        separator,
        header=header,
        comments="",
        encoding="utf-8",
    )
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
FRD = np.array([1, -1, -1])  # Forward, right, down.
SIDEWAYS = sensor(TIME, Rotation.from_rotvec([np.pi / 2, 0, 0]))  # y points up.
# Roll, pitch and yaw of Rz(yaw) Ry(pitch) Rx(roll).
EULER = body(TIME).as_euler("ZYX")[:, ::-1]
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
    "whole seconds": (PLAIN, (np.floor(TIME + 0.405), GYRO, ACCEL)),
    "xsens, a clock that never advances": (
        f"// Update Rate: 100.0Hz\nPacketCounter,SampleTimeFine,{XSENS}",
        (COUNT, 0 * COUNT, ACCEL, GYRO),
    ),
    "xsens, a clock that wraps daily": (
        f"SampleTimeFine,{XSENS}",
        ((863_990_000 + COUNT * 100) % 864_000_000, ACCEL, GYRO),
    ),
    "xsens, matrices": (
        "// Update Rate: 100Hz\nPacketCounter,"
        + ",".join(f"Mat[{row}][{column}]" for column in "123" for row in "123"),
        (COUNT, body(TIME).inv().as_matrix().reshape(-1, 9)),
    ),
    "xsens dot, euler angles": (
        "DeviceTag:,A\nOutputRate:,60Hz\nPacketCounter,SampleTimeFine,Euler_X,Euler_Y,Euler_Z",
        (COUNT, COUNT * 10**4, np.degrees(EULER)),
    ),
    "ros, empty stamps and orientation": (
        f"%time,field.header.stamp,{ROS}," + ",".join(f"field.orientation.{a}" for a in "xyzw"),
        (1.6e18 + COUNT * 1e7, 0 * COUNT, GYRO, 0 * QUAT),
    ),
    "ros 2": (
        "header.stamp.sec,header.stamp.nanosec," + ROS.replace("field.", ""),
        (*np.divmod(8e8 + COUNT * 1e7, 1e9), GYRO),
    ),
    "px4, attitude": (
        "timestamp,timestamp_sample,q[0],q[1],q[2],q[3]",
        (COUNT * 10**4, COUNT * 10**4, QUAT * [1, 1, -1, -1]),
    ),
    "px4, rates alone": ("timestamp,rollspeed,pitchspeed,yawspeed", (COUNT * 10**4, GYRO * FRD)),
    "px4, sensors": (
        "timestamp,"
        + ",".join(f"{n}[{i}]" for n in ("gyro_rad", "accelerometer_m_s2") for i in "012"),
        (COUNT * 10**4, GYRO * FRD, ACCEL * FRD),
    ),
    "ardupilot": ("TimeUS,GyrX,GyrY,GyrZ", (COUNT * 10**4, GYRO * FRD)),
    "gyroflow": (
        "GYROFLOW IMU LOG\norientation,XYZ\ntscale,1e-4\ngscale,0.00122\nt,gx,gy,gz",
        (COUNT * 100, np.round(GYRO / 0.00122)),
    ),
    "hyperimu": (
        "@ HyperIMU\n@ Date:Jan 01, Sampling Rate:10ms\n\n"
        + ",".join(f"{n}.{a}" for n in ("linear_Acceleration", "gyroscope_lsm6") for a in "xyz"),
        (0 * GYRO + [0.2, 0, 0], GYRO),
    ),
    "shimmer": (
        "S_Timestamp_Unix_CAL,"
        + ",".join(f"S_{name}_{axis}_CAL" for name in ("Accel_LN", "Gyro") for axis in "XYZ")
        + ",\nms,m/(s^2),m/(s^2),m/(s^2),deg/s,deg/s,deg/s,",
        (1.7e12 + COUNT * 10, SIDEWAYS[1], np.degrees(SIDEWAYS[0])),
    ),
    "delsys emgworks": (
        "Label: S 1: EMG 1 Sampling frequency: 2.000000e+003 Unit: V Domain Unit: s\n"
        "Label: S 1: GYRO.X 1 Sampling frequency: 1.000000e+002 Unit: °/s Domain Unit: s\n"
        + ",".join(f'X[s],"S 1: {n} 1 (IM)"' for n in ("EMG", "GYRO.X", "GYRO.Y", "GYRO.Z")),
        (
            np.arange(700) / 2000,
            np.ones(700),
            np.pad(np.insert(DEGREES, [0, 1, 2], TIME[:, None], axis=1), [(0, 99), (0, 0)]),
        ),
    ),
    "delsys discover": (
        "EMG 1 (mV),GYRO X (deg/s),GYRO Y (deg/s),GYRO Z (deg/s)\n2000 Hz,100 Hz,100 Hz,100 Hz",
        (COUNT, DEGREES),
    ),
    "phyphox": (
        '"Time (s)",' + ",".join(f'"Gyroscope {a} (rad/s)"' for a in "xyz") + ',"Absolute (rad/s)"',
        (TIME, GYRO, COUNT),
    ),
    "sensorlog": (
        ",".join(f"accelerometerAcceleration{a}(G)" for a in "XYZ")
        + ",gyroTimestamp_sinceReboot(s),"
        + ",".join(f"gyroRotation{a}(rad/s)" for a in "XYZ"),
        (-SIDEWAYS[1], TIME, SIDEWAYS[0]),
    ),
    "tum": ("# timestamp,tx,ty,tz,qx,qy,qz,qw", (TIME, GYRO, np.roll(QUAT, -1, axis=1))),
    "unix time": ("timestamp," + XIO, (1.7e12 + COUNT * 10, DEGREES)),
    "a rate in scientific notation": (f"Sampling frequency: 1.0e+002\n{XIO}", (DEGREES,)),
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


@pytest.mark.parametrize(
    "stamp",
    [
        lambda t: f"2024-5-1 9:3:{int(t + 1e-9)}:{round(1000 * t) % 1000}",
        lambda t: f"01/02/2024 {'23:59' if t < 3 else '00:00'}:{(t + 57) % 60:06.3f}",
        lambda t: f"{'12:59' if t < 3 else '1:00'}:{(t + 57) % 60:06.3f} PM",
    ],
)
def test_witmotion_with_two_sensors_and_local_times(tmp_path, stamp):
    rows = ["time\tDeviceName\tChipTime()\tAsX(°/s)\tAsY(°/s)\tAsZ(°/s)"]
    for time, rates in zip(TIME, DEGREES, strict=True):
        for name, cells in (("WT1", 0 * rates), ("WT2", rates)):
            rows.append("\t".join([stamp(time), name, "null", *map(str, cells)]))
    path = tmp_path / "imu.txt"
    path.write_text("\n".join(rows), "cp1252")
    with pytest.raises(InputError, match=r"sensors wt1, wt2.*--imu-name"):
        read_motion(path, forward="x")
    assert error(read_motion(path, forward="x", imu_name="WT2")) < 0.02


def test_formats_that_are_known_by_the_name_of_the_file(tmp_path):
    header = "time,seconds_elapsed,z,y,x"
    path = write(tmp_path, header, 1.7e18 + 1e9 * TIME, TIME, GYRO[:, ::-1], name="Gyroscope.csv")
    assert error(read_motion(path, forward="x")) < 0.02

    channels = [f"c{a}{k}\t{a}\t{k}\thead\trad/s" for k in ("ACCEL", "GYRO") for a in "xyz"]
    header = "name\tcomponent\ttype\ttracked_point\tunits"
    (tmp_path / "sub-1_channels.tsv").write_text(
        "\n".join([header, *channels]).replace("rad/s", "g", 3)
    )
    (tmp_path / "sub-1_motion.json").write_text('{"SamplingFrequency": 100}')
    path = write(tmp_path, "", *SIDEWAYS[1::-1], separator="\t", name="sub-1_motion.tsv")
    assert error(read_motion(path, forward="x")) < 0.02


@pytest.mark.parametrize(
    ("values", "flags"),
    [
        (DEGREES, {"gyro_unit": "deg/s"}),
        (DEGREES * 131, {"gyro_unit": "deg/s", "gyro_scale": 1 / 131}),
        (GYRO * FRD, {"gyro_unit": "rad/s", "up": "-z"}),
        (EULER, {"columns_are": "euler-rad"}),
        (QUAT * [1, 1, -1, -1], {"columns_are": "quaternion", "up": "-z"}),
    ],
)
@pytest.mark.parametrize("header", ["", "a,b,c,d,e,f"])
def test_flags_read_any_table(tmp_path, header, values, flags):
    path = write(tmp_path, header, COUNT % 3, 5 + COUNT * 10**4, values)
    numbers = range(3, 3 + values.shape[1])
    timed = read_motion(path, forward="x", columns=[2, *numbers], time_unit="us", **flags)
    assert error(timed) < 0.02
    assert error(read_motion(path, forward="x", columns=numbers, rate=100, **flags)) < 0.02


def test_an_x_imu_counts_packets_and_not_samples(tmp_path):
    packets = 3 * COUNT + COUNT // 20 * 2
    header = "Packet number,Element 1, Element 2, Element 3, Element 4"
    path = write(tmp_path, header, packets, QUAT * [1, -1, -1, -1])
    assert error(read_motion(path, forward="x", rate=100)) < 0.02


def test_among_sensors_with_the_same_titles_the_nearest_accelerometer_levels(tmp_path):
    accel, gyro = (
        ",".join(f"{n} {a} ({u})" for a in "XYZ") for n, u in (("ACC", "G"), ("GYRO", "rad/s"))
    )
    padded = np.where(COUNT[:, None] < 200, SIDEWAYS[1] / 9.81, 0)  # It has fewer samples.
    path = write(tmp_path, ",".join([accel, accel, gyro, accel]), ACCEL, padded, SIDEWAYS[0], ACCEL)
    assert error(read_motion(path, forward="x", rate=100)) < 0.02


def test_a_named_gyroscope_is_levelled_by_its_own_accelerometer(tmp_path):
    header = ",".join(
        f"{s}_{n}_{a}" for s in ("hip", "head") for n in ("gyr", "acc") for a in "xyz"
    )
    path = write(tmp_path, header, 0 * GYRO, ACCEL, *SIDEWAYS[:2])
    for order, forward in (("xyz", "x"), ("yzx", "z")):
        names = [f"head_gyr_{axis}" for axis in order]
        motion = read_motion(path, forward=forward, rate=100, gyro_unit="rad/s", columns=names)
        assert error(motion) < 0.02


@pytest.mark.parametrize("size", [1, 0.1])
def test_a_ros_driver_that_wrote_degrees_is_doubted_and_the_flag_obeyed(tmp_path, size):
    accel = ",".join(f"field.linear_acceleration.{axis}" for axis in "xyz")
    level = [0, 0, 9.81] + size * (ACCEL - [0, 0, 9.81])
    path = write(tmp_path, f"field.header.stamp,{ROS},{accel}", COUNT * 1e7, size * DEGREES, level)
    with pytest.raises(InputError, match=r"doubtful.*--gyro-unit deg/s"):
        read_motion(path, forward="x")
    speed = read_motion(path, forward="x", gyro_unit="deg/s").summary()["recorded_speed_rms_deg_s"]
    assert speed == pytest.approx(size * np.sqrt(np.square(DEGREES).sum(axis=1).mean()), rel=0.01)


def test_a_stamp_that_steps_back_a_little_is_left_out(tmp_path):
    time = np.where(COUNT == 90, TIME - 0.011, TIME)
    assert error(read_motion(write(tmp_path, PLAIN, time, GYRO, ACCEL), forward="x")) < 0.02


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


def test_the_high_pass_leaves_no_transient_in_a_short_recording():
    time = np.arange(1001)[:, None] / RATE
    sway = np.sin(2 * np.pi * 2 * time) * np.ones(3)
    np.testing.assert_allclose(high_pass(sway + 3 * time + 1), sway, atol=1e-4)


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
        (PLAIN, (TIME, GYRO, ACCEL), {"up": "y"}, "z points up, not y"),
        (PLAIN.replace("time_s", "time"), (TIME, GYRO, ACCEL), {"rate": 70}, "is not 70 Hz"),
        ("t_s,a,b,c", (TIME, GYRO), {}, "--columns.*--time-unit.*--forward and --up"),
        ("time,seconds_elapsed,z,y,x", (COUNT, TIME, ACCEL), {}, "--columns"),
        ("t_s,roll,pitch,yaw", (TIME, EULER), {"columns": "1234"}, "--columns-are"),
        ("t_s,qw,qx,qy,qz", (TIME, QUAT), {"columns": "2345"}, "--columns-are"),
        ("t_s,qw,qx,qy,qz", (TIME, QUAT), {"gyro_unit": "deg/s"}, "no gyroscope columns"),
        (f"// MT\nSampleTimeFine,{XSENS}", (COUNT, ACCEL, GYRO), {"gyro_unit": "deg/s"}, "Xsens"),
        ("t_s,gx (lsb),gy (lsb),gz (lsb)", (TIME, GYRO), {}, "calibrated"),
        (f"t_s,{XIO}", (TIME, DEGREES), {"forward": "z"}, "--up"),
        (f"t_s,{XIO},{XIO}", (TIME, DEGREES, DEGREES), {}, "could each be the gyroscope"),
    ],
)
def test_what_cannot_be_right_is_refused(tmp_path, header, columns, flags, message):
    with pytest.raises(InputError, match=message):
        read_motion(write(tmp_path, header, *columns), **{"forward": "x", **flags})


@settings(max_examples=50)
@given(
    st.sampled_from([256, 1000, 2**16, 2**32, 86_400_000]), st.integers(1, 20), st.integers(1, 600)
)
def test_counters_unwrap(modulus, step, before_wrap):
    count = modulus - before_wrap % 200 - 1 + step * np.arange(700.0)
    np.testing.assert_array_equal(unwrap(count % modulus), count)


def test_an_empty_column_is_not_taken_for_a_short_recording(tmp_path):
    path = tmp_path / "poses.csv"
    path.write_text("time_s,qw,qx,qy,qz\n" + "".join(f"{n / 50},1,0,0,\n" for n in range(100)))
    with pytest.raises(InputError, match="a column that is empty"):
        read_motion(path, forward="x")
