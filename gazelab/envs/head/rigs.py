"""The scene and the motion that a trial's settings ask for."""

from typing import TYPE_CHECKING

import mujoco
import numpy as np

from gazelab.envs.head.disturbance import CrankRotation, Motion, SampledMotion, TorsoSway
from gazelab.envs.head.heads import SimulatedHead
from gazelab.envs.head.settings import TrialSettings
from gazelab.errors import InputError
from gazelab.models import rig_scenes

if TYPE_CHECKING:
    from gazelab.recordings.motion import MotionRecording

_STREAMS = ("motion", "sensors", "target")


def random_stream(seed: int, purpose: str) -> np.random.Generator:
    """Independent randomness for each purpose, so that one setting does not reshuffle the rest."""
    return np.random.default_rng([seed, _STREAMS.index(purpose)])


def build_model(settings: TrialSettings, head: SimulatedHead) -> mujoco.MjModel:
    """Compile the room, the rig and the head, with the target in its place."""
    walked = 0.0
    if settings.rig == "walk":
        from gazelab.envs.head.gait import STEP_LENGTH

        walked = settings.walk.steps * STEP_LENGTH
    try:
        scene = rig_scenes.compose("replay" if settings.motion else settings.rig, head.spec)
        rig_scenes.place_target(scene, settings.target_distance_m, walked)
        return scene.compile()
    except ValueError as error:
        reason = str(error).splitlines()[0]
        raise InputError(
            f"The head {settings.head} does not fit the rig ({reason}). "
            "Give its joints names that the rig's joints do not have."
        ) from error


def read_recording(settings: TrialSettings) -> "MotionRecording | None":
    """The body motion in `settings.motion`, if there is one."""
    if settings.motion is None:
        return None
    from gazelab.recordings.motion import motion_from_settings

    return motion_from_settings(settings)


def make_motion(settings: TrialSettings, seed: int, recording: "MotionRecording | None") -> Motion:
    """The path of the rig's joints."""
    if recording is not None:
        return SampledMotion(("base",), recording.time, recording.quat, recording.angular_velocity)
    if settings.rig == "walk":
        from gazelab.envs.head.gait import Walk  # SciPy is slow to import.

        return Walk(settings.walk, random_stream(seed, "motion"))
    return CrankRotation() if settings.rig == "platform" else TorsoSway()
