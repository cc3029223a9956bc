"""A known walk, recorded in each kind of bag, must come back."""

import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from gazelab import jobs, runs
from gazelab.errors import InputError
from gazelab.recordings import bags
from gazelab.recordings.motion import read_motion
from gazelab.recordings.settings import MotionSettings

START = 1_700_000_000 * 10**9


def messages(walk, types, stamps, change):
    """The walk's messages on each topic, for each of the header stamps."""

    def new(name, *values):
        package = {"Imu": "sensor", "Odometry": "nav", "Header": "std"}.get(name, "geometry")
        return types.types[f"{package}_msgs/msg/{name}"](*values)

    is_ros1 = "seq" in types.types["std_msgs/msg/Header"].__dataclass_fields__
    ups = walk.orientation(walk.time).inv().apply([0, 0, 9.81])
    samples = zip(stamps, *walk.logged(), walk.body_rate(walk.time), ups, strict=True)
    for index, (stamp, position, quat, rate, up) in enumerate(samples):
        time = types.types["builtin_interfaces/msg/Time"](*divmod(int(stamp), 10**9))
        header = new("Header", *[index] * is_ros1, time, "map")
        turn, rate, up = (
            new("Quaternion", *quat[1:], quat[0]),
            *(new("Vector3", *v) for v in (rate, up)),
        )
        pose = new("Pose", new("Point", *position), turn)
        twist = new("TwistWithCovariance", new("Twist", up, rate), np.zeros(36))
        imu = new("Imu", header, turn, np.zeros(9), rate, np.zeros(9), up, np.zeros(9))
        odometry = header, "base_link", new("PoseWithCovariance", pose, np.zeros(36)), twist
        found = {"/imu": imu, "/odom": new("Odometry", *odometry)}
        found["/pose"] = new("PoseStamped", header, pose)
        change(index, imu)
        yield found


def record(path, walk, topics, stamps=None, change=lambda index, imu: None, late=0.004):
    """Write a bag. Each message arrives up to `late` s after its stamp."""
    is_ros1 = path.suffix == ".bag"
    types = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_HUMBLE)
    if is_ros1:
        writer, encode = rosbag1.Writer(path), types.serialize_ros1
        writer.set_compression(writer.CompressionFormat.LZ4)
    else:
        storage = rosbag2.StoragePlugin["MCAP" if "mcap" in path.name else "SQLITE3"]
        writer, encode = (
            rosbag2.Writer(path, version=9, storage_plugin=storage),
            types.serialize_cdr,
        )
    true = START + np.round(walk.time * 1e9).astype(int)
    arrivals = true + (np.random.default_rng(0).uniform(0, late, len(true)) * 1e9).astype(int)
    sent = list(messages(walk, types, true if stamps is None else stamps, change))
    with writer:
        for topic in topics:
            kind = sent[0][topic].__msgtype__
            connection = writer.add_connection(topic, kind, typestore=types)
            for arrival, found in zip(arrivals, sent, strict=True):
                writer.write(connection, int(arrival), encode(found[topic], kind))
    return path


@pytest.mark.parametrize("name", ["walk.bag", "sqlite", "mcap"])
def test_each_type_of_message_in_each_kind_of_bag(tmp_path, walk, name):
    path = record(tmp_path / name, walk, ["/imu", "/odom", "/pose"])
    listed = r"--topic: /imu \(Imu, 401 messages\), /odom \(Odometry.*/pose \(PoseStamped"
    with pytest.raises(InputError, match=f"several topics.*{listed}"):
        read_motion(path)
    with pytest.raises(InputError, match=f"no motion on /tf.*{listed}"):
        read_motion(path, topic="/tf")
    with pytest.raises(InputError, match="--forward"):
        read_motion(path, topic="/pose")
    walk.check(read_motion(path, topic="pose", forward="x"))
    walk.check_rotation_only(read_motion(path, topic="/imu", forward="x"))
    walk.check_rotation_only(read_motion(path, topic="/odom", rotation_only=True))

    file = path if path.is_file() else next(path.glob(f"{name}*"))
    walk.check(read_motion(file, topic="/odom"))  # base_link's x is forward.
    whole = file.read_bytes()
    for damaged in (b"", whole[: len(whole) // 2], whole[:100] + bytes(len(whole) - 100)):
        file.write_bytes(damaged)
        with pytest.raises(InputError, match=r"Cannot read the bag.*reindex"):
            read_motion(path, topic="/odom")


@pytest.mark.parametrize("absent", ["orientation", "angular_velocity", "linear_acceleration"])
def test_what_an_imu_marks_as_absent_is_not_read(tmp_path, walk, absent):
    def change(index, imu):
        getattr(imu, f"{absent}_covariance")[0] = -1
        getattr(imu, absent).x = 20.0

    path = record(tmp_path / "imu.bag", walk, ["/imu"], change=change)
    walk.check_rotation_only(read_motion(path, forward="x"))


def test_an_orientation_that_was_never_filled_in_does_not_contradict_up(tmp_path, walk):
    def change(index, imu):
        turn, rate = imu.orientation, imu.angular_velocity
        turn.w, turn.x, turn.y, turn.z, rate.y, rate.z = 1.0, 0.0, 0.0, 0.0, rate.z, -rate.y
        imu.linear_acceleration_covariance[0] = -1

    path = record(tmp_path / "imu.bag", walk, ["/imu"], change=change)
    walk.check_rotation_only(read_motion(path, forward="x", up="y"))


def test_header_stamps_are_used_unless_they_are_not_filled_in(tmp_path, walk):
    simulated = read_motion(record(tmp_path / "a.bag", walk, ["/odom"], 1e9 * walk.time))
    walk.check(simulated)
    assert "headers" in " ".join(simulated.notes)
    for stamp in (0, START):
        stamps = [stamp] * len(walk.time)
        motion = read_motion(record(tmp_path / f"{stamp}.bag", walk, ["/odom"], stamps, late=0))
        walk.check(motion)
        assert "arrival" in " ".join(motion.notes)


def test_what_cannot_be_right_is_refused(tmp_path, walk, monkeypatch):
    def second_sensor(index, imu):
        imu.header.frame_id = f"imu{index % 2}"

    gap = 1e9 * (walk.time + (walk.time > 2))
    whole = record(tmp_path / "whole", walk, ["/imu"])
    cases = [
        (record(tmp_path / "gap.bag", walk, ["/pose"], gap), {}, r"gap of 1.01 s.*message 202"),
        (record(tmp_path / "two.bag", walk, ["/imu"], change=second_sensor), {}, "'imu0', 'imu1'"),
        (record(tmp_path / "none.bag", walk, []), {}, "no topic of the types Imu"),
        (whole, {"rate": 100}, "--rate does not apply"),
        (whole, {"rotation_only": True}, "no positions"),
        (whole / "metadata.yaml", {}, "Name its folder"),
        (tmp_path, {}, "no metadata.yaml"),
        (tmp_path / "absent.mcap", {}, "no such file"),
    ]
    for path, flags, message in cases:
        with pytest.raises(InputError, match=message):
            read_motion(path, forward="x", **flags)
    monkeypatch.setattr(bags, "MAX_ROWS", 400)
    with pytest.raises(InputError, match="over 400 messages"):
        read_motion(whole, forward="x")


def test_a_bag_s_folder_is_in_the_cache_key_and_no_run_changes_it(tmp_path, walk):
    folder = record(tmp_path / "walk", walk, ["/odom"])
    settings, files = MotionSettings(folder), {file: file.read_bytes() for file in folder.iterdir()}
    key = jobs.cache_key(settings)
    for overwrite in (False, True):
        with runs.start(folder, "stabilize", settings, overwrite=overwrite) as run:
            run.finish({})
    assert jobs.cache_key(settings) == key
    for file, content in files.items():
        assert file.read_bytes() == content
        file.write_bytes(content + b"\n")
        assert jobs.cache_key(settings) != key
        file.write_bytes(content)
