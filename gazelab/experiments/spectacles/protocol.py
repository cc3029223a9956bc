"""One subject's session: tests in the dark, with spells in the light between them."""

import math
from collections.abc import Iterator

import numpy as np

from gazelab import rotations
from gazelab.analysis.frequency_response import compensation
from gazelab.envs.head.trace import Trace, joined, trace_blocks
from gazelab.envs.head.trial import Trial
from gazelab.experiments.measure import prepare_controller
from gazelab.experiments.spectacles.settings import SpectaclesSettings
from gazelab.experiments.stabilize.settings import StabilizeSettings
from gazelab.stimuli.stimulus import Phase, Stimulus

FADE_TIME = 2.0
"""Seconds of darkness before a test, in which the forecast of the image's motion dies away."""
TEST_TIME = 2.0
"""A test lasts the whole cycles that cover this many seconds."""


def trial_settings(
    settings: SpectaclesSettings, magnification: float, lesion: bool
) -> StabilizeSettings:
    """The VCR is off, since a head that it holds still would give the VOR nothing to do."""
    shared = ("frequency", "head", "sensors", "retina", "seed")
    given = {name: getattr(settings, name) for name in shared}
    return StabilizeSettings(
        spectacles=magnification, lesion=lesion, reflexes=("vor", "okr"), **given
    )


def timeline(settings: SpectaclesSettings) -> Stimulus:
    """A test in the dark before the first spell in the light, and one after each."""
    dark = Stimulus(light=False)
    test_time = math.ceil(TEST_TIME * settings.frequency) / settings.frequency
    test = [Phase("fade", FADE_TIME, dark), Phase("test", test_time, dark)]
    return Stimulus(phases=test + [Phase("light", settings.spell_s), *test] * settings.spells)


def dark_tests(settings: SpectaclesSettings, magnification: float, lesion: bool) -> Iterator[Trace]:
    """The pitch velocity of the head in space and of the eye in the head, in each test."""
    subject = trial_settings(settings, magnification, lesion)
    with Trial(subject, stimulus=timeline(settings)) as trial:
        tests: dict[int, list[Trace]] = {
            number: [] for number, name in enumerate(trial.world.phases) if name == "test"
        }
        for block in trace_blocks(trial, prepare_controller(subject, trial)):
            for number in tests.keys() & set(block["phase"]):
                rows = block["phase"] == number
                tests[number].append({name: column[rows] for name, column in block.items()})
    return (_velocities(joined(blocks)) for blocks in tests.values())


def gain_and_phase(test: Trace, frequency: float) -> tuple[float, float]:
    """Of minus the eye's velocity over the head's, at this frequency. The phase is in degrees."""
    head, gaze = test["head_deg_s"], test["head_deg_s"] + test["eye_deg_s"]
    gain, phase = compensation(test["time_s"], gaze, head, frequency)
    return gain, math.degrees(phase)


def _velocities(trace: Trace) -> Trace:
    """Upwards is positive, and both are the mean over each tick."""
    if "eyes_tilt_angle_deg" in trace:
        eye = trace["eyes_tilt_angle_deg"]
    else:
        quat = np.column_stack([trace[f"left_globe_quat_{part}"] for part in "wxyz"])
        eye = np.degrees(rotations.gaze_angles(quat)[:, 1])
    time = trace["time_s"]
    return {
        "time_s": FADE_TIME + time[1:] - time[0],
        "head_deg_s": -np.diff(trace["head_pitch_deg"]) / np.diff(time),
        "eye_deg_s": np.diff(eye) / np.diff(time),
    }
