"""The motion of one segment of a skeleton, from a Biovision Hierarchy (BVH) file."""

import io
import re
import tempfile
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import bvhio
import numpy as np
from scipy.spatial.transform import Rotation

from gazelab.errors import InputError
from gazelab.recordings.motion_trace import FORWARD_LACK, MotionLog, refuse_unstated
from gazelab.recordings.poses import moves, nearest_axis
from gazelab.recordings.settings import Axis, MotionSettings
from gazelab.recordings.text import read_utf8

SIZE_RANGE = (0.1, 5.0)  # m, of a skeleton at rest.

_MAX_HIERARCHY_BYTES = 10**6
_HIERARCHY = re.compile(rb"\s*(HIERARCHY\s+ROOT\s.*?Frame[ \t]+Time:[^\r\n]*)", re.DOTALL)
_NAME = re.compile(r"^[ \t]*(ROOT|JOINT)[ \t]+([^{\n]*[^{\s])", re.MULTILINE)
_CHANNEL = re.compile("[XYZ](position|rotation)")


@dataclass(frozen=True)
class Segment:
    """One joint of the hierarchy, with the segment that it moves.

    Attributes:
        name: As in the file, with _ for each space.
        offset: (3,) from its parent's joint, in its parent's frame and the file's unit.
        channels: The column in the frames of each of its channels, such as "Zrotation".
        parent: None for the root.
    """

    name: str
    offset: np.ndarray
    channels: dict[str, int]
    parent: "Segment | None"

    @property
    def rest_position(self) -> np.ndarray:
        """(3,) from the root, with every joint at zero."""
        return self.parent.rest_position + self.offset if self.parent else np.zeros(3)

    def poses(self, frames: np.ndarray) -> tuple[Rotation, np.ndarray]:
        """Its orientation and its position (N, 3) in the world, for (N, channels) frames."""
        position, turns = np.tile(self.offset, (len(frames), 1)), {}
        for channel, column in self.channels.items():
            if channel.endswith("position"):
                position[:, "XYZ".index(channel[0])] = frames[:, column]
            else:
                turns[channel[0]] = frames[:, column]
        turns = turns or {"X": np.zeros(len(frames))}
        # Capital letters turn about the segment's own axes, in the order of the channels.
        angles = np.column_stack(list(turns.values()))
        orientation = Rotation.from_euler("".join(turns), angles, degrees=True)
        if self.parent is None:
            return orientation, position
        turned, moved = self.parent.poses(frames)
        return turned * orientation, moved + turned.apply(position)


def read_bvh(path: Path, given: MotionSettings) -> MotionLog:
    """Read the segment that --segment names. One error names all missing flags."""
    text = read_utf8(path)
    if not (head := _HIERARCHY.match(text, endpos=_MAX_HIERARCHY_BYTES)):
        raise InputError(
            f"{path} is not a whole BVH file, which has HIERARCHY, ROOT, MOTION, Frames and "
            "Frame Time. Export it again."
        )
    segments, count, step = _hierarchy(path, head[1].decode())
    segment = _named(path, segments, given.segment) if given.segment else None
    size = float(np.ptp([one.rest_position for one in segments], axis=0).max())
    unstated = {
        f"which segment carries the head (give --segment, one of {_names(segments)})": not segment,
        f"its unit of length, in which the skeleton spans {size:.3g} (give --length-unit m, cm, mm "
        "or in, with --length-scale for any other, or else --rotation-only)": not (
            given.length_unit or given.rotation_only
        ),
        f"{FORWARD_LACK}, which in most skeletons is z": not given.forward,
    }
    refuse_unstated(path, unstated)
    assert segment is not None and given.forward is not None
    scale = given.metres_per_unit
    if scale and size and not SIZE_RANGE[0] < scale * size < SIZE_RANGE[1]:
        raise InputError(
            f"{path}: the skeleton would span {scale * size:.3g} m. Check --length-unit and "
            "--length-scale."
        )

    frames = _frames(path, text[head.end() :], count, sum(len(s.channels) for s in segments))
    notes = [f"The BVH file's segment {segment.name} was read."]
    if first := int(_starts_with_rest_pose(frames, segments, size)):
        frames = frames[first:]
        notes.append("Its first frame is a reference pose, and was left out.")
    orientation, position = segment.poses(frames)
    up = _world_up(segments, frames)
    return MotionLog(
        stamps=step * np.arange(len(frames)),
        seconds=lambda stamps: (stamps - stamps[0], f"Its frames are {1000 * step:.4g} ms apart."),
        place=first + np.arange(1, len(frames) + 1),
        place_name="frame",
        forward=given.forward,
        orientation=orientation.as_quat(scalar_first=True),
        position=scale * position if scale and moves(position) else None,
        world_up=up or "y",
        world_is_fixed=bool(up and not given.up),
        notes=notes,
    )


def _hierarchy(path: Path, text: str) -> tuple[list[Segment], int, float]:
    """The segments in the order of their channels, the number of frames, and their step in s."""
    # bvhio takes a path, a name of one word, and each brace on a line of its own. It never returns
    # from a file that ends too soon, so it gets only a hierarchy that runs up to its Frame Time.
    text = _NAME.sub(
        lambda line: f"{line[1]} {'_'.join(line[2].split())}", text.replace("\r", "\n")
    )
    text = re.sub("[{}]", "\n\\g<0>\n", text)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "hierarchy.bvh")
        copy.write_text(text + "\n", errors="replace")
        try:
            parsed = bvhio.readAsBvh(str(copy), loadKeyFrames=False)
        except (SyntaxError, IndexError, RecursionError) as error:
            raise InputError(
                f"{path} has a damaged hierarchy: {error.args[0]}. Export it again."
            ) from error
    segments = list(_segments(parsed.Root, None, iter(range(len(text)))))
    for name in (name for one in segments for name in one.channels if not _CHANNEL.fullmatch(name)):
        raise InputError(f"{path} has the channel {name!r}. Only positions and rotations are read.")
    if not 0 < parsed.FrameTime < np.inf:
        raise InputError(f"{path} has a Frame Time of {parsed.FrameTime} s. Correct it.")
    return segments, parsed.FrameCount, parsed.FrameTime


def _segments(
    joint: bvhio.BvhJoint, parent: Segment | None, columns: Iterator[int]
) -> Iterator[Segment]:
    channels = {name.capitalize(): next(columns) for name in joint.Channels}
    yield (segment := Segment(joint.Name, np.array(joint.Offset, float), channels, parent))
    for child in joint.Children:
        yield from _segments(child, segment, columns)


def _names(segments: list[Segment]) -> str:
    """The names for a message, without the many of the fingers."""
    digits = "thumb|index|middle|ring|pinky|finger"
    return ", ".join([s.name for s in segments if not re.search(digits, s.name.lower())][:60])


def _named(path: Path, segments: list[Segment], name: str) -> Segment:
    """The segment of that name, in any letter case, and with or without a prefix such as rig:."""
    name = "_".join(name.split())
    found = [one for one in segments if one.name == name] or [
        one for one in segments if f":{one.name}".lower().endswith(f":{name}".lower())
    ]
    if len(found) != 1:
        lack = "several segments" if found else "no segment"
        raise InputError(f"{path} has {lack} named {name}. --segment takes {_names(segments)}.")
    return found[0]


def _frames(path: Path, text: bytes, count: int, width: int) -> np.ndarray:
    """The (count, width) values of the channels. NumPy reads them far faster than bvhio does."""
    try:
        with warnings.catch_warnings(action="ignore"):  # It warns if there are no frames.
            frames = np.loadtxt(io.BytesIO(text.replace(b"\r", b"\n")), ndmin=2)
    except ValueError as error:
        cause = str(error).partition(";")[0].rstrip(".")
        raise InputError(f"{path} has a damaged frame: {cause}. Export it again.") from error
    # Some exporters count the frames from 0, or leave a reference pose out of the count.
    if abs(len(frames) - count) > 1 or frames.shape[1] != width or not len(frames):
        raise InputError(
            f"{path} declares {count} frames of {width} values, but has {len(frames)} of "
            f"{frames.shape[1]}. If it was cut on purpose, correct its Frames line."
        )
    for index in np.flatnonzero(~np.isfinite(frames).all(axis=1))[:1]:
        raise InputError(f"{path}, frame {index + 1}: a value is not finite. Export it again.")
    return frames


def _starts_with_rest_pose(frames: np.ndarray, segments: list[Segment], size: float) -> bool:
    """Whether a joint leaps after the first frame, as after the T-pose that many files add."""
    places = np.array([segment.poses(frames[:12])[1] for segment in segments[:100]])
    steps = np.linalg.norm(np.diff(places, axis=1), axis=2).max(axis=0)
    return len(steps) > 1 and steps[0] > max(5 * np.median(steps[1:]), 0.05 * size)


def _world_up(segments: list[Segment], frames: np.ndarray) -> Axis | None:
    """The world's axis along which the head mostly lies from the feet, if the skeleton has both."""
    some = frames[:: 1 + len(frames) // 200]
    ends = []
    for pattern in ("head|neck", "foot|ankle|toe"):
        found = [s for s in segments if re.search(pattern, s.name.lower())]
        if not found:
            return None
        ends.append(np.mean([one.poses(some)[1] for one in found[:8]], axis=(0, 1)))
    return nearest_axis(ends[0] - ends[1])
