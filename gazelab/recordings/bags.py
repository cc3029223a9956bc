"""Motion in a ROS 1 bag, a ROS 2 bag or an MCAP file. `rosbags` reads them without ROS."""

import array
import contextlib
import operator
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Connection
from rosbags.typesys import Stores, get_typestore

from gazelab.errors import InputError
from gazelab.recordings.imu_columns import GyroScale
from gazelab.recordings.motion_trace import FORWARD_LACK, MotionLog, refuse_unstated
from gazelab.recordings.poses import moves
from gazelab.recordings.settings import MotionSettings
from gazelab.recordings.stamps import spread_repeats, usual_step
from gazelab.recordings.text import MAX_ROWS

IMU = "sensor_msgs/msg/Imu"
ODOMETRY = "nav_msgs/msg/Odometry"


def _fields(name: str, axes: str = "xyz") -> list[str]:
    return [f"{name}.{axis}" for axis in axes]


def _pose(name: str) -> list[str]:
    return _fields(f"{name}.orientation", "wxyz") + _fields(f"{name}.position")


_IMU_SIGNALS = ("orientation", "angular_velocity", "linear_acceleration")
_FIELDS = {
    IMU: [*_fields("orientation", "wxyz"), *_fields(_IMU_SIGNALS[1]), *_fields(_IMU_SIGNALS[2])],
    ODOMETRY: _pose("pose.pose"),
    "geometry_msgs/msg/PoseStamped": _pose("pose"),
    "geometry_msgs/msg/PoseWithCovarianceStamped": _pose("pose.pose"),
    "geometry_msgs/msg/TransformStamped": (
        _fields("transform.rotation", "wxyz") + _fields("transform.translation")
    ),
}
"""The numbers that are read from each type of message. The orientation comes first."""
_BASE_FRAMES = ("base_link", "base_footprint")  # By REP 103 and REP 105, their x is forward.
_TOPICS_LISTED = 30


def read_bag(path: Path, given: MotionSettings) -> MotionLog:
    """Read one topic of a .bag, .mcap or .db3 file, or of a ROS 2 bag's folder."""
    with _opened(path) as (reader, decode):
        connections = _topic(path, reader.connections, given.topic)
        topic, kind = connections[0].topic, connections[0].msgtype
        _check_flags(path, topic, kind, given)
        if sum(connection.msgcount for connection in connections) > MAX_ROWS:
            raise InputError(f"{path} has over {MAX_ROWS:,} messages on {topic}. Split it.")
        numbers = operator.attrgetter(*_FIELDS[kind])
        values, nanoseconds, frames = array.array("d"), array.array("q"), set()
        forward = given.forward
        for _, received, data in reader.messages(connections):
            message = decode(data, kind)
            if not forward:
                forward = "x" if _frame(message, kind) in _BASE_FRAMES else None
                refuse_unstated(path, {FORWARD_LACK: not forward})
            stamp = message.header.stamp
            nanoseconds.extend((stamp.sec * 10**9 + stamp.nanosec, received))
            values.extend(numbers(message))
            if kind == IMU:  # The first element of a covariance is -1 where there is no estimate.
                values.extend(getattr(message, f"{name}_covariance")[0] for name in _IMU_SIGNALS)
            frames.add((message.header.frame_id, _frame(message, kind)))
    if not forward or not nanoseconds:
        raise InputError(f"{path} has no messages on {topic}. Record it again.")
    if len(frames) > 1:
        names = ", ".join(sorted({repr(name) for pair in frames for name in pair})[:8])
        raise InputError(f"{path}: {topic} mixes the frames {names}. Give each its own topic.")

    stamps, source = _stamps(*np.reshape(nanoseconds, (-1, 2)).T)
    rows = np.reshape(values, (len(stamps), -1))
    notes = [f"The bag's topic {topic} holds {kind} messages."]
    signals = _imu(path, rows, given) if kind == IMU else _poses(rows, given)
    return MotionLog(
        stamps=stamps,
        seconds=lambda kept: (spread_repeats(kept - kept[0]), source),
        place=np.arange(1, len(rows) + 1),
        place_name="message",
        forward=forward,
        notes=notes,
        **signals,
    )


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, Any]]:
    """The bag's reader and its decoder of messages. Any failure of theirs is an `InputError`.

    The standard messages are the same in every release of ROS, so the bag's own definitions are
    not parsed. A custom type on another topic can then do no harm.
    """
    if not path.exists():
        raise InputError(f"Cannot read {path}: there is no such file. Check the path.")
    if path.is_dir() and not (path / "metadata.yaml").exists():
        raise InputError(
            f"{path} is a folder, but has no metadata.yaml as a ROS 2 bag does. Name one of its "
            "files, or restore the metadata with `ros2 bag reindex`."
        )
    is_ros1 = path.is_file() and path.suffix.lower() not in (".db3", ".mcap")
    types = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_JAZZY)
    try:
        with rosbag1.Reader(path) if is_ros1 else rosbag2.Reader(path) as reader:
            yield reader, types.deserialize_ros1 if is_ros1 else types.deserialize_cdr
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each decompressor and database has errors of its own.
        remedy = "`rosbag reindex`" if is_ros1 else "`ros2 bag reindex` or `mcap recover`"
        raise InputError(
            f"Cannot read the bag {path}: {str(error).rstrip('.') or type(error).__name__}. If it "
            f"is damaged or its recording was cut short, copy it again or try {remedy}."
        ) from error


def _topic(path: Path, connections: Sequence[Connection], name: str | None) -> list[Connection]:
    """The connections of the topic that the user names, or of the only one that holds motion."""
    usable = [c for c in connections if c.msgtype in _FIELDS]
    usable = [c for c in usable if c.msgcount] or usable
    chosen = [c for c in usable if name is None or c.topic.strip("/") == name.strip("/")]
    if len({(c.topic, c.msgtype) for c in chosen}) == 1:
        return chosen
    if not usable:
        kinds = ", ".join(kind.rpartition("/")[2] for kind in _FIELDS)
        raise InputError(f"{path} has no topic of the types {kinds}. It has {_list(connections)}.")
    lack = "has motion on several topics" if chosen else f"has no motion on {name}"
    raise InputError(f"{path} {lack}. Choose with --topic: {_list(usable)}.")


def _list(connections: Sequence[Connection]) -> str:
    counts: dict[tuple[str, str], int] = {}
    for connection in connections:
        key = connection.topic, connection.msgtype.rpartition("/")[2]
        counts[key] = counts.get(key, 0) + connection.msgcount
    listed = [f"{topic} ({kind}, {n:,} messages)" for (topic, kind), n in sorted(counts.items())]
    more = f" and {len(listed) - _TOPICS_LISTED} more" * (len(listed) > _TOPICS_LISTED)
    return ", ".join(listed[:_TOPICS_LISTED]) + more or "no topics"


def _check_flags(path: Path, topic: str, kind: str, given: MotionSettings) -> None:
    if kind == IMU and (given.rotation_only or given.length_unit):
        raise InputError(
            f"{path}: {topic} has no positions. Leave --rotation-only and --length-unit out."
        )
    if kind != IMU and (given.gyro_unit or given.gyro_scale):
        raise InputError(f"{path}: {topic} holds poses. Leave --gyro-unit and --gyro-scale out.")


def _frame(message: Any, kind: str) -> str:
    """The name of the frame that moves, without a robot's prefix. Empty if there is none."""
    if kind == IMU:
        return str(message.header.frame_id).rpartition("/")[2]
    has_child = kind.endswith(("Odometry", "TransformStamped"))
    return str(message.child_frame_id).rpartition("/")[2] if has_child else ""


def _stamps(stated: np.ndarray, received: np.ndarray) -> tuple[np.ndarray, str]:
    """Seconds (N,) from the headers' nanoseconds, or from the bag's if those are not filled in."""
    is_set = stated != 0
    if is_set.mean() > 0.5:
        seconds = (stated - stated[is_set.argmax()]) / 1e9
        if usual_step(spread_repeats(seconds[is_set])) > 0:
            # Simulated time starts at 0. Any other 0 is a stamp that was not filled in.
            is_set |= np.abs(seconds) < 0.1
            return np.where(is_set, seconds, np.nan), "Times come from the messages' headers."
    note = "The headers have no stamps that advance, so times are those of arrival at the recorder."
    return (received - received[0]) / 1e9, note


def _imu(path: Path, rows: np.ndarray, given: MotionSettings) -> dict[str, Any]:
    """The fields of a `MotionLog` that come from Imu messages."""
    *signals, marks = np.split(rows, [4, 7, 10], axis=1)
    for signal, mark in zip(signals, marks.T, strict=True):
        signal[mark == -1] = np.nan
    orientation, rates, accel = signals
    if not moves(orientation):  # The driver has left it as the message was made.
        orientation[:] = np.nan
    found = {"orientation": orientation, "accels": [accel], "world_is_fixed": not given.up}
    if np.nan_to_num(rates).any() or not moves(orientation):
        scale = GyroScale("rad/s", "the Imu message", given.gyro_scale or 1, not given.gyro_unit)
        if given.gyro_unit:
            scale = GyroScale(given.gyro_unit, "the flags", scale.count)
        return found | {"rates": rates, "scale": scale}
    if given.gyro_unit or given.gyro_scale:
        raise InputError(f"{path} has no angular velocity. Leave --gyro-unit and --gyro-scale out.")
    return found


def _poses(rows: np.ndarray, given: MotionSettings) -> dict[str, Any]:
    """The fields of a `MotionLog` that come from poses. ROS gives them in metres."""
    position = rows[:, 4:] * (given.metres_per_unit or 1)
    is_wanted = moves(position) and not given.rotation_only
    return {"orientation": rows[:, :4], "position": position if is_wanted else None}
