import numpy as np
import pytest

from gazelab.analysis.slip import score
from gazelab.envs.head.settings import Faults


@pytest.mark.parametrize("frequency", [0.3, 1.5, 3.0])
def test_plate_follows_equation_14_with_the_head_moving_on_it(trace_of, frequency):
    def nodding(time):
        return np.array([3, 2, 3, 2, 2, 2]) * np.cos(2 * np.pi * 2.3 * time)

    trace = trace_of(nodding, frequency=frequency, duration=4)
    crank, radius, length = np.radians(trace["crank_angle_deg"]), 0.02, 0.2
    rise = radius * np.sin(crank)
    plate = np.degrees(np.arcsin(rise / np.hypot(rise, length - radius * np.cos(crank))))
    assert np.ptp(trace["neck_pitch_angle_deg"]) > 15
    assert np.abs(trace["plate_angle_deg"] - plate).max() < 0.02
    assert crank[-1] - crank[-101] == pytest.approx(2 * np.pi * frequency, rel=1e-4)


def test_platform_turns_at_the_speed_of_table_1(trace_of):
    figures = score(trace_of(duration=6), -5)
    assert figures["base_pitch_deg_s"] == pytest.approx(25.66, rel=0.01)
    assert figures["slip_deg_s"] == pytest.approx(25.66 * (1 + 0.051 / 1.3), rel=0.01)


def test_each_torso_joint_is_a_ten_degree_sinusoid(trace_of):
    trace = trace_of(rig="torso", frequency=1.5, duration=3)
    for joint in ("pitch", "roll", "yaw"):
        spectrum = np.abs(np.fft.rfft(trace[f"torso_{joint}_angle_deg"][-200:])) / 100
        assert spectrum[3] == pytest.approx(10, rel=0.005)
        assert np.delete(spectrum, 3).max() < 0.01


def test_staircase_steps_every_five_seconds(trace_of):
    frequency = trace_of(schedule="staircase")["frequency_hz"]
    np.testing.assert_allclose(frequency[490::500], [0.3, 0.5, 0.7, 0.85, 1.0, 1.2])


def test_random_drive_covers_its_range_smoothly(trace_of):
    frequency = trace_of(schedule="random", duration=60)["frequency_hz"][100:]
    assert 0.2 <= frequency.min() < 0.4 and 1.0 < frequency.max() <= 1.2
    assert np.abs(np.diff(frequency)).max() < 0.01


def test_sudden_stop_halts_the_rig_and_it_starts_again(trace_of):
    faults = Faults(passing=("sudden-stop",), start_s=1.0, duration_s=1.0)
    trace = trace_of(rig="torso", duration=4, faults=faults)
    assert score(trace, 1.4, 2)["disturbance_deg_s"] < 0.1
    assert score(trace, 3, 4)["base_pitch_deg_s"] == pytest.approx(44.26, rel=0.02)


def test_replayed_base_follows_a_recording(trace_of, tmp_path):
    def recorded(time):
        return 20 * np.sin(2 * np.pi * np.outer(time, [0.7, 2.1, 7.5]) + [0, 1, 2])

    time = np.arange(0, 12, 0.005)
    table = np.column_stack([time, recorded(time), np.tile([0, 0, 9.81], (len(time), 1))])
    header = "time_s,gyro_x,gyro_y,gyro_z,acc_x,acc_y,acc_z"
    np.savetxt(tmp_path / "imu.csv", table, delimiter=",", header=header, comments="")
    trace = trace_of(motion=tmp_path / "imu.csv", gyro_unit="deg/s", forward="x")
    assert trace["time_s"][-1] == pytest.approx(12, abs=0.02)
    replayed = np.column_stack([trace[f"base_{axis}_deg_s"] for axis in ("roll", "pitch", "yaw")])
    error = (replayed - recorded(trace["time_s"]))[200:-200]
    assert np.all(error.std(axis=0) < 0.05 * replayed.std(axis=0))
