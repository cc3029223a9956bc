"""A skeleton whose chest follows a known walk must give that walk."""

import bvhio
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from gazelab.errors import InputError
from gazelab.recordings.bvh import read_bvh
from gazelab.recordings.motion import read_motion
from gazelab.recordings.settings import MotionSettings

Y_UP = Rotation.from_matrix([[0, 1, 0], [0, 0, 1], [1, 0, 0]])  # Forward becomes z, and up y.
FLAGS = {"segment": "chest", "length_unit": "cm", "forward": "z"}
HIERARCHY = """HIERARCHY
ROOT Hips
{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Foot
  {
    OFFSET 10 -90 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site
    {
      OFFSET 0 0 15
    }
  }
  JOINT rig:Chest
  {
    OFFSET 0 30 0
    CHANNELS 6 Xposition Yposition Zposition Xrotation Yrotation Zrotation
    JOINT Head
    {
      OFFSET 0 30 0
      CHANNELS 3 Zrotation Xrotation Yrotation
      End Site
      {
        OFFSET 0 15 0
      }
    }
  }
}
MOTION
Frames: %d
Frame Time: 0.01
"""


def frames_of(walk, world=Y_UP):
    """The hips wobble, and the chest's joint makes up for it."""
    position, quat = walk.logged(world, Y_UP.inv())
    chest = Rotation.from_quat(quat, scalar_first=True)
    hips = chest * Rotation.from_rotvec(0.2 * np.sin(np.outer(walk.time, [3, 5, 7])))
    spine = np.tile([1.0, 28, 2], (len(quat), 1))  # Position channels stand in for the offset.
    root = [100 * position - hips.apply(spine), hips.as_euler("ZXY", degrees=True)]
    joint = (hips.inv() * chest).as_euler("XYZ", degrees=True)
    return np.hstack([*root, 0 * spine, spine, joint, 0 * spine + [5, 10, 15]])


def write(folder, frames, change=lambda text: text, encoding="utf-8"):
    rows = "".join(" ".join(f"{value:.6f}" for value in row) + "\n" for row in frames)
    (folder / "walk.bvh").write_bytes(change(HIERARCHY % len(frames) + rows).encode(encoding))
    return folder / "walk.bvh"


@pytest.mark.filterwarnings("ignore:Gimbal lock")
def test_a_segment_gives_its_pose_whichever_axis_is_up(tmp_path, walk):
    for world in (Y_UP, Rotation.identity()):
        walk.check(read_motion(write(tmp_path, frames_of(walk, world)), **FLAGS))
    flags = {"segment": "rig:Chest", "forward": "z", "rotation_only": True}
    walk.check_rotation_only(read_motion(tmp_path / "walk.bvh", **flags))


def test_the_chain_agrees_with_the_library_s_own_kinematics(tmp_path, walk):
    path = write(tmp_path, frames_of(walk)[:20])
    log = read_bvh(path, MotionSettings(path, **FLAGS | {"segment": "Head"}))
    root = bvhio.readAsHierarchy(str(path)).loadPose(17)
    np.testing.assert_allclose(
        100 * log.position[17], root.filter("Head")[0].PositionWorld, atol=0.01
    )


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (lambda text: text.replace("\n", "\r\n").replace(" ", "\t"), "utf-8-sig"),
        (lambda text: text.replace("\n", " \r"), "utf-16"),
        (lambda text: text.replace("Chest\n  {", "Chest {").replace("Foot", "Fuß 1"), "cp1252"),
    ],
)
def test_other_ways_to_save_it_change_nothing(tmp_path, walk, change, encoding):
    walk.check(read_motion(write(tmp_path, frames_of(walk), change, encoding), **FLAGS))


def test_a_reference_pose_in_the_first_frame_is_left_out(tmp_path, walk):
    motion = read_motion(write(tmp_path, np.insert(frames_of(walk), 0, 0, axis=0)), **FLAGS)
    walk.check(motion)
    assert "reference pose" in " ".join(motion.notes)


def test_one_message_names_every_missing_flag(tmp_path, walk):
    message = "--segment, one of Hips, Foot, rig:Chest, Head.*spans 150.*--length-unit.*--forward"
    with pytest.raises(InputError, match=message):
        read_motion(write(tmp_path, frames_of(walk)))


@pytest.mark.parametrize(
    ("change", "flags", "message"),
    [
        (str, {"segment": "Tail"}, "no segment named Tail"),
        (str, {"length_unit": "m"}, "would span 150 m"),
        (str, {"rate": 100}, "--rate does not apply"),
        (lambda text: text[:200], {}, "not a whole BVH file"),
        (lambda text: text.replace("}\nMOTION", "MOTION"), {}, "damaged hierarchy"),
        (lambda text: text.replace("Xposition", "Xscale"), {}, "channel 'Xscale'"),
        (lambda text: text.replace("Time: 0.01", "Time: 0"), {}, "Frame Time of 0"),
        (lambda text: text[:-30], {}, "damaged frame"),
        (lambda text: text.replace("401", "500", 1), {}, "declares 500 frames"),
        (lambda text: text.replace("15.000000", "nan", 1), {}, "frame 1: a value is not finite"),
    ],
)
def test_what_cannot_be_right_is_refused(tmp_path, walk, change, flags, message):
    with pytest.raises(InputError, match=message):
        read_motion(write(tmp_path, frames_of(walk), change), **FLAGS | flags)
