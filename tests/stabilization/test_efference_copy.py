import numpy as np

from gazelab.kernels import in_place
from gazelab.stabilization.efference_copy import EfferenceCopy, anchor
from gazelab.stabilization.head import icub_head

ALL = slice(0, 5)


def hold(drives, velocity, ticks):
    for _ in range(ticks):
        command = np.full(5, velocity)
        drives.send(command, ALL)
        sent = drives.finish()
    return sent


def test_the_model_follows_the_step_response_of_a_first_order_drive():
    drives, lag = EfferenceCopy(icub_head()), np.array([0.03, 0.03, 0.03, 0.012, 0.012])
    hold(drives, 0.5, 10)
    angles, velocities = drives.ago(0.06)
    np.testing.assert_allclose(velocities, 0.5 * (1 - np.exp(-0.04 / lag)))
    np.testing.assert_allclose(angles, 0.5 * (0.04 - lag * (1 - np.exp(-0.04 / lag))))


def test_commands_keep_to_speed_and_range_and_the_second_eye_follows():
    drives = EfferenceCopy(icub_head())
    np.testing.assert_allclose(np.degrees(hold(drives, 1e6, 1)), [300] * 6)
    hold(drives, 1e6, 100)
    np.testing.assert_allclose(np.degrees(drives.angles), [21.5, 19.5, 44.5, 29.5, 29.5], atol=0.01)
    assert np.abs(hold(drives, np.nan, 1)).max() < 1e-6


def test_an_old_encoder_reading_is_brought_up_to_date():
    drives = EfferenceCopy(icub_head())
    hold(drives, 0.1, 100)
    in_place(anchor)(drives.state[0], drives.joints, np.full(6, 0.2), 0.1)
    np.testing.assert_allclose(drives.angles, 0.21, atol=np.radians(0.045))
