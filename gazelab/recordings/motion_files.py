"""Which reader a file of motion needs, and which flags apply to it."""

from dataclasses import fields
from pathlib import Path

from gazelab.errors import InputError
from gazelab.recordings.imu import read_table
from gazelab.recordings.motion_trace import MotionLog
from gazelab.recordings.settings import MotionSettings

_SHARED_FLAGS = {"motion", "forward", "up", "length_unit", "length_scale", "rotation_only"}
_GYRO_FLAGS = {"gyro_unit", "gyro_scale"}
_TABLE_FLAGS = {"rate", "columns", "columns_are", "time_unit", "imu_name", "position_columns"}


def read_log(path: Path, given: MotionSettings) -> MotionLog:
    """Read a bag or a BVH file, which are known by their names, or else a table."""
    name = path.name.lower()
    if name == "metadata.yaml" or name.endswith((".db3.zstd", ".mcap.zstd")):
        raise InputError(f"{path} is a part of a ROS 2 bag. Name its folder, {path.parent}.")
    if path.is_dir() or name.endswith((".bag", ".bag.active", ".db3", ".mcap")):
        from gazelab.recordings.bags import read_bag  # Its library is slow to import.

        _check_flags(path, "a bag", given, {"topic", *_GYRO_FLAGS})
        return read_bag(path, given)
    if name.endswith((".bvh", ".bvh.gz")):
        from gazelab.recordings.bvh import read_bvh

        _check_flags(path, "a BVH file", given, {"segment"})
        return read_bvh(path, given)
    _check_flags(path, "a table", given, _TABLE_FLAGS | _GYRO_FLAGS)
    return read_table(path, given)


def _check_flags(path: Path, kind: str, given: MotionSettings, own: set[str]) -> None:
    for field in fields(MotionSettings):
        if field.name not in own | _SHARED_FLAGS and getattr(given, field.name) != field.default:
            flag = field.name.replace("_", "-")
            raise InputError(f"{path} is {kind}, to which --{flag} does not apply. Leave it out.")
