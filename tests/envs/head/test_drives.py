import numpy as np
import pytest

from gazelab.envs.head.settings import Faults

LAGS = {"neck_pitch": 0.03, "neck_roll": 0.03, "neck_yaw": 0.03, "eyes_tilt": 0.012}
LAGS |= {"left_eye_pan": 0.012, "right_eye_pan": 0.012}


@pytest.mark.parametrize("index", range(6))
def test_a_velocity_step_rises_with_the_drives_time_constant(trace_of, index):
    name, lag = list(LAGS.items())[index]
    trace = trace_of(lambda time: np.radians(20) * np.eye(6)[index], frequency=0, duration=0.3)
    time = trace["time_s"]
    first_order = 20 * (time - lag * (1 - np.exp(-time / lag)))
    np.testing.assert_allclose(trace[f"{name}_angle_deg"], first_order, atol=0.035)


def test_speed_torque_and_range_are_limited(trial_of):
    trial = trial_of(frequency=0, duration=0.6)
    for _ in trial.run(lambda *_: np.full(6, 100.0)):
        assert np.degrees(trial.data.qvel[-6:]).max() < 305
        assert np.abs(trial.data.actuator_force[-6:-3]).max() <= 2.6
    np.testing.assert_allclose(
        np.degrees(trial.mount.drive.angles()), [22, 20, 45, 30, 30, 30], atol=0.1
    )


def test_narrowed_limits_hold_and_the_controller_is_told(trial_of):
    trial = trial_of(frequency=0, faults=Faults(joint_limit_deg=4))
    for _ in range(30):
        trial.step(-np.ones(6))
    np.testing.assert_allclose(np.degrees(trial.mount.drive.angles()), -4, atol=0.1)
    assert {joint.range_deg for joint in trial.head.joints} == {(-4, 4)}


def test_backlash_is_lost_on_reversal_and_hidden_from_the_encoder(trial_of):
    trial = trial_of(frequency=0, faults=Faults(backlash_deg=0.5))

    def turn(degrees):
        for speed in [np.radians(degrees) / 0.2] * 20 + [0] * 20:
            trial.step(speed * np.eye(6)[3])
        return np.degrees([trial.mount.drive.angles()[3], trial.data.joint("eyes_tilt").qpos[0]])

    np.testing.assert_allclose(turn(2), [2, 1.75], atol=0.005)
    np.testing.assert_allclose(turn(-2), [0, 0.25], atol=0.005)
