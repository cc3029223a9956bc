import numpy as np
import pytest

from gazelab.analysis.frequency_response import band_error, compensation

TIME = np.arange(2000) / 100


def wave(frequency, delay=0.0):
    return np.sin(2 * np.pi * frequency * (TIME - delay))


def test_a_delayed_compensation_lags_by_its_delay():
    slip = wave(0.33) - 0.8 * wave(0.33, 0.1) + 2
    gain, phase = compensation(TIME, slip, wave(0.33), 0.33)
    assert (gain, phase) == pytest.approx((0.8, -2 * np.pi * 0.33 * 0.1))


def test_band_error_ignores_what_is_outside_the_band():
    signal = 1.03 * wave(2) + 3 * wave(0.1) + 0.01 * wave(30)
    assert band_error(signal[:, None], wave(2)[:, None], 100, (0.5, 8)) == pytest.approx(
        0.03, rel=0.01
    )
