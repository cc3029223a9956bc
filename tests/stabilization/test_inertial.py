import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from gazelab.stabilization.factory import make_controller
from gazelab.stabilization.head import icub_head
from gazelab.stabilization.inertial import InertialSensors
from gazelab.stabilization.readings import Readings, Stamped
from gazelab.stabilization.settings import ControllerSettings

TIME = np.arange(300) / 100


def frozen(yaw_rate_deg_s, yaw_deg=None):
    """Whether the gyro is taken for frozen at each tick."""
    imu, verdicts = InertialSensors(icub_head("modern")), []
    for i, time in enumerate(TIME):
        gyro, orientation = Stamped(time, np.radians([0, 0, yaw_rate_deg_s[i]])), None
        if yaw_deg is not None:
            turned = Rotation.from_euler("z", yaw_deg[i], degrees=True)
            orientation = Stamped(time, turned.as_quat(scalar_first=True))
        imu.update(Readings(time, gyro, orientation))
        verdicts.append(imu.gyro.is_frozen)
    return np.array(verdicts)


@pytest.mark.parametrize("name", ["pd", "jacobian", "cerebellar", "predictive"])
def test_the_vor_answers_a_steady_turn_from_a_gyro_without_noise(name):
    head = icub_head("modern")
    controller = make_controller(name, head, ControllerSettings(reflexes=("vor",)))
    angles, gyro = np.zeros(6), np.radians([0, 0, 10])
    for time in TIME[:200]:
        readings = Readings(time, Stamped(time, gyro), encoders=Stamped(time, angles))
        angles = angles + head.period * controller(readings)
    assert np.degrees(angles[4]) == pytest.approx(20, abs=3)


@given(st.floats(0.2, 8), st.floats(1, 100))
def test_a_smooth_motion_that_becomes_steady_is_not_a_frozen_gyro(frequency, size):
    rate = size * np.sin(2 * np.pi * frequency * np.minimum(TIME, 1))
    assert not frozen(rate).any()
    assert not frozen(rate, np.cumsum(rate) / 100).any()


@given(st.integers(0, 2**16), st.floats(0.02, 1))
def test_a_noisy_gyro_that_repeats_is_frozen_until_it_changes(seed, noise):
    rate = 50 * np.sin(2 * np.pi * TIME) + np.random.default_rng(seed).normal(0, noise, len(TIME))
    rate[100:200] = rate[100]
    assert np.flatnonzero(frozen(rate)).tolist() == list(range(101, 200))


@pytest.mark.parametrize(("stuck_at", "true_rate"), [(0, 20), (20, 0)])
def test_a_steady_gyro_is_frozen_once_the_orientation_disagrees(stuck_at, true_rate):
    verdicts = frozen(np.full(len(TIME), stuck_at), true_rate * TIME)
    assert not verdicts[:10].any()
    assert verdicts[20:].all()
