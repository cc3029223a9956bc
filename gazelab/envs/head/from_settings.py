"""Makes a trial's parts from its settings. No other module branches on their names."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

import mujoco
import numpy as np

from gazelab.envs.head import heads
from gazelab.envs.head.drive_faults import with_drive_faults
from gazelab.envs.head.settings import Faults, TrialSettings
from gazelab.errors import InputError
from gazelab.models import scenery, textures
from gazelab.stabilization.head import Head, load_head
from gazelab.stabilization.vision import Ball, Flow, Vision
from gazelab.stimuli import targets
from gazelab.stimuli.body_motion import (
    BodyMotion,
    CrankRotation,
    SampledMotion,
    TorsoSway,
    Trajectory,
)
from gazelab.stimuli.signals import Constant, Piecewise, Ramp, Signal, Wandering, staircase
from gazelab.stimuli.stimulus import Stimulus, World

if TYPE_CHECKING:
    from gazelab.recordings.motion import MotionRecording

STAIRCASE_HZ, STAIR_DURATION = (0.3, 0.5, 0.7, 0.85, 1.0, 1.2), 5.0
RANDOM_RANGE_HZ = (0.2, 1.2)
DURATIONS = {"constant": 14.0, "random": 150.0, "staircase": 30.0}
SCENES: dict[object, scenery.Scenery | None] = {
    "plain": None,
    "room": scenery.textured_room,
    "drum": scenery.striped_drum,
}
LEAST_TARGET_HEIGHT = 0.1
"""A jumping target stays this far above the floor, in m."""
ABSENCE_DISTANCE = 3.0
"""How far to the side a target that leaves the view goes, in target distances."""
MOTION_STREAM, TARGET_STREAM = 0, 2
"""Each has its own randomness, as the sensors do, so that one setting does not reshuffle all."""


def head_from_settings(
    settings: TrialSettings, given: heads.SimulatedHead | Head | None = None
) -> heads.SimulatedHead:
    """The head that is given, or else the settings' own, with the faults that shape its model."""
    if given is not None:
        head = heads.described(given) if isinstance(given, Head) else given
    elif settings.head == "icub":
        head = heads.icub(settings.sensors)
    elif settings.head == "biomimetic":
        from gazelab.agents.policy import load_policy
        from gazelab.envs.head.tendon_head import tendon_head  # It loads numba, which is slow.

        head = tendon_head(settings.sensors, load_policy(settings.policy))
    elif Path(settings.head).is_file():
        head = heads.described(load_head(settings.head))
    else:
        raise InputError(
            f"There is no head named {settings.head}. Use icub, biomimetic, or a head "
            "description's path."
        )
    head = head._replace(spec=with_drive_faults(head.spec, head.description, settings.faults))
    limit = settings.faults.joint_limit_deg
    return head if limit is None else head.with_narrow_ranges(limit)


def vision_from_settings(settings: TrialSettings, head: Head) -> Vision | Flow | None:
    """None stands for the geometric retina."""
    if settings.retina == "geometric":
        return None
    return Ball(head.camera) if settings.vision == "ball" else Flow(head.camera)


def scenery_from_settings(settings: TrialSettings, head: Head) -> scenery.Scenery | None:
    """None stands for the plain room."""
    scene = settings.scene or ("plain" if settings.vision == "ball" else "room")
    if scene in SCENES:
        return SCENES[scene]
    if not Path(scene).is_file():
        raise InputError(
            f"There is no scene named {scene}. Use plain, room, drum, or an image's path."
        )
    camera = head.camera
    view = camera.width_px / camera.focal_length_px, camera.height_px / camera.focal_length_px
    return scenery.Wallpaper(textures.read_image(Path(scene)), view)


def model_from_settings(
    settings: TrialSettings, head: heads.SimulatedHead, motion: BodyMotion
) -> mujoco.MjModel:
    """The head on the motion's rig, in the settings' scene."""
    surroundings = scenery_from_settings(settings, head.description)
    return head.on_rig(motion, settings.target_distance_m, surroundings, settings.vision == "ball")


def recording_from_settings(settings: TrialSettings) -> "MotionRecording | None":
    if settings.motion is None:
        return None
    from gazelab.recordings.motion import motion_from_settings  # SciPy is slow to import.

    return motion_from_settings(settings)


def body_motion_from_settings(
    settings: TrialSettings, seed: int, recording: "MotionRecording | None"
) -> BodyMotion:
    """The path of the rig's joints. A recording that has not been read gives its rig, at rest."""
    if recording is not None and recording.position is not None:
        return Trajectory(recording.time, recording.position, recording.quat)
    if recording is not None:
        return SampledMotion(recording.time, recording.quat, recording.angular_velocity)
    if settings.motion is not None:
        return SampledMotion(np.arange(2.0), np.tile([1.0, 0, 0, 0], (2, 1)), np.zeros((2, 3)))
    if settings.rig == "walk":
        from gazelab.stimuli.gait import Walk  # SciPy is slow to import.

        walk, rng = settings.walk, np.random.default_rng([seed, MOTION_STREAM])
        turn = math.radians(walk.turn_deg)
        return Walk(walk.steps, walk.torso_control, rng, turn, walk.turn_steps)
    return CrankRotation() if settings.rig == "platform" else TorsoSway()


def world_from_settings(
    settings: TrialSettings,
    seed: int,
    motion: BodyMotion,
    target_height: float,
    stimulus: Stimulus,
) -> World:
    """The settings' world, with `stimulus` over it, and the faults over both."""
    distance, drum_speed = settings.target_distance_m, settings.drum_speed_deg_s
    target: Signal = Constant(np.zeros(3))
    if settings.target_motion == "jumping":
        rng = np.random.default_rng([seed, TARGET_STREAM])
        target = targets.Jumps(distance, motion, LEAST_TARGET_HEIGHT - target_height, rng)
    elif settings.target_motion != "still":
        reach = (0, 0, distance) if settings.target_motion == "vertical" else (0, -distance, 0)
        target = targets.Swing(np.array(reach, float))
    whole = motion.duration if motion.duration < math.inf else DURATIONS[settings.schedule]
    stock = World(
        motion,
        settings.duration or whole,
        _name(settings) + (f", drum at {drum_speed:g} °/s" if drum_speed else ""),
        _frequency(settings, seed),
        target=target,
        lens=Constant(settings.spectacles),
        surround=Ramp(math.radians(drum_speed)),
        jumps=settings.target_motion == "jumping",
    )
    return _with_faults(stimulus.over(stock), settings.faults, distance)


def _frequency(settings: TrialSettings, seed: int) -> Signal[float]:
    if settings.schedule == "staircase":
        return staircase(STAIRCASE_HZ, STAIR_DURATION)
    if settings.schedule == "random":
        return Wandering(*RANDOM_RANGE_HZ, np.random.default_rng([seed, MOTION_STREAM]))
    return Constant(settings.frequency)


def _name(settings: TrialSettings) -> str:
    if settings.motion is not None:
        return f"replay of {settings.motion.name}"
    if settings.rig == "walk":
        turn = f" round {settings.walk.turn_deg:g}°" if settings.walk.turn_deg else ""
        return f"walk{turn}" + ("" if settings.walk.torso_control else " without torso control")
    if settings.schedule != "constant":
        return f"{settings.rig}, {settings.schedule} frequency"
    return f"{settings.rig} at {settings.frequency:g} Hz"


def _with_faults(world: World, faults: Faults, target_distance: float) -> World:
    """Add the faults that happen in the room. The mount adds those of the sensors."""
    start, end = faults.start_s, faults.start_s + faults.duration_s
    if "sudden-stop" in faults.passing:
        pace = Piecewise((0.0, start, end), (world.pace, Constant(0.0), world.pace))
        world = world._replace(pace=pace)
    if "target-leaves" in faults.passing:
        aside = np.array([0, ABSENCE_DISTANCE * target_distance, 0])
        world = world._replace(target=targets.Absence(world.target, aside, start, end))
    return world
