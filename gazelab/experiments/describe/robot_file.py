"""Opens a robot's MJCF or URDF as a MuJoCo model, whether or not its meshes are there."""

import contextlib
import re
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat

import mujoco

from gazelab.errors import InputError
from gazelab.experiments.describe.robot import Robot
from gazelab.experiments.describe.urdf import from_urdf

MAX_BYTES = 32 * 2**20


def open_robot(path: Path) -> Robot:
    root = _read_xml(path)
    if root.tag not in ("mujoco", "robot"):
        raise InputError(f"{path} starts with <{root.tag}>. MJCF has <mujoco>, and URDF <robot>.")
    values = (v for joint in root.iter("joint") for e in joint.iter() for v in e.attrib.values())
    if any(e.tag.startswith("xacro:") for e in root.iter()) or any("${" in v for v in values):
        raise InputError(f"{path} has xacro macros. Expand it first: xacro FILE > robot.urdf")
    try:
        if root.tag == "robot":
            return from_urdf(root)
        # MuJoCo opens only files that end in .xml. Text finds its includes and meshes from here.
        with contextlib.chdir(path.parent):
            return _from_mjcf(ElementTree.tostring(root, "unicode"))
    except (ValueError, OverflowError, RecursionError) as error:
        reason = " ".join(str(error).removeprefix("Error: ").split())
        raise InputError(f"Cannot load {path}: {reason}") from error


def _read_xml(path: Path) -> Element:
    """Like ROS and MuJoCo, allow leading blank lines, "--" in comments and undeclared prefixes."""
    parser, builder = expat.ParserCreate(), ElementTree.TreeBuilder()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MiB.")
        content = path.read_bytes()
        content = re.sub(rb"(?s)<!--.*?(-->|\Z)", lambda m: b"\n" * m[0].count(b"\n"), content)
        parser.Parse(content.lstrip(), True)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"{path} is not XML, as MJCF and URDF are: {error}.") from error
    return builder.close()


def _from_mjcf(text: str) -> Robot:
    spec, notes = mujoco.MjSpec.from_string(text), []
    try:
        model = spec.compile()
    except ValueError:
        spec = mujoco.MjSpec.from_string(text)
        _drop_assets(spec)
        model = spec.compile()
        notes.append("Its meshes or textures did not load, so any mass that they give is left out.")
    return Robot(model, spec.modelname, {}, {}, {}, set(), notes)


def _drop_assets(spec: mujoco.MjSpec) -> None:
    """Make each mesh or height field a speck, so that whatever refers to its geom still can."""
    for geom in spec.geoms:
        if geom.meshname or geom.hfieldname:
            geom.type, geom.size = mujoco.mjtGeom.mjGEOM_SPHERE, [0.001, 0, 0]
            geom.meshname = geom.hfieldname = ""
    for material in spec.materials:
        material.textures = [""] * len(material.textures)
    for asset in (*spec.meshes, *spec.hfields, *spec.skins, *spec.textures):
        spec.delete(asset)
    spec.compiler.boundmass = spec.compiler.boundinertia = 1e-6
