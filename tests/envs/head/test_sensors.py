import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from gazelab.envs.head.settings import Faults, SensorNoise

EXACT = SensorNoise(0, 0, 0, 0, 0)


def readings_of(trial, command=0.0):
    return [trial.readings for _ in trial.run(lambda *_: np.full(6, command))]


def values(readings, sensor):
    return np.array([getattr(reading, sensor).value for reading in readings])


@pytest.mark.parametrize(
    ("sensors", "error", "imu_ticks", "camera_delay"),
    [("paper", 0, 10, 0.1), ("modern", 0, 1, 0.04), ("paper", 0.3, 13, 0.13)],
)
def test_each_reading_is_the_truth_of_one_delay_ago(
    trial_of, sensors, error, imu_ticks, camera_delay
):
    trial = trial_of(sensors=sensors, duration=2, noise=EXACT, faults=Faults(delay_error=error))
    readings, gyro, angles, frames = [], [], [], {}
    for _ in trial.run(lambda *_: np.full(6, 0.05)):
        readings.append(trial.readings)
        gyro.append(trial.data.sensor("head_rate").data @ trial.data.site("imu").xmat.reshape(3, 3))
        angles.append(trial.data.qpos[-6:].copy())
        frames[round(trial.mount.frame.time, 6)] = trial.mount.frame.direction
    assert readings[imu_ticks - 1].gyro is None
    np.testing.assert_allclose(values(readings[imu_ticks:], "gyro"), gyro[:-imu_ticks], 0, 1e-14)
    np.testing.assert_array_equal(values(readings[imu_ticks:], "encoders"), angles[:-imu_ticks])
    np.testing.assert_allclose(list(frames), np.arange(121) / 60, atol=5e-4)
    for reading in readings[20:]:
        assert reading.target.value == frames[round(reading.target.time - camera_delay, 6)]
        assert 0 <= reading.time - reading.target.time < 1 / 60


@pytest.mark.parametrize(
    ("sensors", "noise", "bias", "bound"), [("paper", 0.6, 0.1, 2), ("modern", 0.1, 0.02, 0.5)]
)
def test_errors_at_rest_have_the_profiles_sizes(trial_of, sensors, noise, bias, bound):
    readings = readings_of(trial_of(sensors=sensors, frequency=0, duration=100))[100:]
    gyro = np.degrees(values(readings, "gyro"))
    np.testing.assert_allclose(gyro.std(axis=0), noise, rtol=0.03)
    np.testing.assert_allclose(np.abs(gyro.mean(axis=0)), bias, rtol=0.2)
    force = values(readings, "accelerometer")
    np.testing.assert_allclose(force.std(axis=0), 0.02, rtol=0.03)
    np.testing.assert_allclose(force.mean(axis=0), [0, 0, 9.81], atol=0.005)
    turns = Rotation.from_quat(values(readings, "orientation"), scalar_first=True)
    angles = turns.as_euler("xyz", degrees=True)
    angles[:, 2] -= np.sign(gyro[:, 2].mean()) * bias * np.array([r.time for r in readings])
    assert np.all(
        (bound / 3 < np.abs(angles).max(axis=0)) & (np.abs(angles).max(axis=0) < bound * 1.02)
    )
    assert np.abs(np.diff(angles, axis=0)).max() < 0.005 * bound


def test_encoders_count_in_steps(trial_of):
    counts = np.degrees(values(readings_of(trial_of(duration=1), 0.1)[10:], "encoders")) / 0.088
    np.testing.assert_allclose(counts, counts.round(), atol=1e-9)
    assert counts.max() > 50


@pytest.mark.parametrize(
    ("fault", "shows"),
    [
        ("black-frames", lambda now, before: now.target is None),
        ("target-leaves", lambda now, before: now.target is None),
        ("frozen-imu", lambda now, before: np.array_equal(now.gyro.value, before.gyro.value)),
        ("nan-readings", lambda now, before: all(np.isnan(part.value).all() for part in now[1:6])),
    ],
)
def test_a_passing_fault_comes_and_goes(trial_of, fault, shows):
    faults = Faults(passing=(fault,), start_s=1.0, duration_s=1.0)
    readings = readings_of(trial_of(duration=3, faults=faults))
    present = np.array([shows(readings[k], readings[k - 1]) for k in range(20, 300)])
    assert present[100:180].all()
    assert not present[:89].any() and not present[193:].any()


def test_dropped_frames_never_arrive(trial_of):
    readings = readings_of(trial_of(duration=10, faults=Faults(dropped_frames=0.3)))
    assert len({r.target.time for r in readings[30:]}) == pytest.approx(0.7 * 9.7 * 60, rel=0.1)


def test_jitter_moves_arrivals_and_keeps_their_order(trial_of):
    readings = readings_of(trial_of(duration=5, faults=Faults(delay_jitter_ms=4)))[20:]
    stamps = np.array([reading.gyro.time for reading in readings])
    assert np.all(np.diff(stamps) >= 0) and np.all(stamps <= [r.time for r in readings])
    assert 0.0035 < np.abs(stamps - stamps.round(2)).max() <= 0.004
