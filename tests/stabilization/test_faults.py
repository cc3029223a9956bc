import numpy as np
import pytest

from gazelab.analysis.slip import score
from gazelab.envs.head.settings import Faults, SensorNoise

PASSING = ("black-frames", "target-leaves", "frozen-imu", "nan-readings", "sudden-stop")


def assert_within_limits(trace):
    commands = [column for name, column in trace.items() if name.endswith("command_deg_s")]
    assert np.abs(commands).max() <= 300 + 1e-9


@pytest.mark.parametrize("fault", PASSING)
@pytest.mark.parametrize(
    ("name", "rig", "sensors", "bound"),
    [
        ("predictive", "platform", "paper", 1),
        ("predictive", "torso", "paper", 2),
        ("predictive", "torso", "modern", 2),
        ("cerebellar", "platform", "paper", 4),
    ],
)
def test_slip_is_back_on_target_3_s_after_a_passing_fault(run, name, rig, sensors, bound, fault):
    faults = Faults(passing=(fault,), start_s=7, duration_s=1)
    trace = run(name, rig=rig, sensors=sensors, frequency=0.9, duration=12.5, faults=faults)
    assert_within_limits(trace)
    recovered = score(trace, 11)
    assert recovered["slip_deg_s"] < bound and recovered["off_centre_deg"] < 2


@pytest.mark.parametrize(
    ("trial", "bound"),
    [
        ({"faults": Faults(dropped_frames=0.3)}, 1),
        ({"noise": SensorNoise(gyro_bias_deg_s=2)}, 1),
        ({"faults": Faults(backlash_deg=0.5)}, 2.5),
        ({"faults": Faults(delay_jitter_ms=20)}, 1.5),
        ({"faults": Faults(delay_error=0.3)}, 1.5),
        ({"faults": Faults(delay_error=-0.3)}, 1.5),
        ({"faults": Faults(delay_error=0.3), "sensors": "modern"}, 1),
        ({"faults": Faults(joint_limit_deg=4)}, 1),
    ],
)
def test_a_lasting_fault_is_lived_with(run, trial, bound):
    trace = run("predictive", **trial)
    assert_within_limits(trace)
    figures = score(trace, -5)
    assert figures["slip_deg_s"] < bound and figures["off_centre_deg"] < 2


def test_joints_stop_short_of_their_limits(run):
    trace = run("predictive", rig="torso", duration=5, faults=Faults(joint_limit_deg=4))
    for joint in ("neck_pitch", "neck_roll", "neck_yaw", "eyes_tilt", "left_eye_pan"):
        assert 3 < np.abs(trace[f"{joint}_angle_deg"]).max() < 4
