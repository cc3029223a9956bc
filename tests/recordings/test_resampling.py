import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.interpolate import CubicSpline
from scipy.signal import butter, sosfiltfilt

from gazelab.recordings import resampling
from gazelab.recordings.spline import INTEGRAL, SLOPE, Spline


@given(st.integers(4, 40), st.integers(0, 999))
def test_the_spline_is_scipys(count, seed):
    rng = np.random.default_rng(seed)
    knots, values = rng.uniform(0.05, 3, count).cumsum(), rng.normal(size=(count, 2))
    time = np.sort([*rng.uniform(knots[0], knots[-1], 30), knots[0], knots[2], knots[-1]])
    ours, theirs = Spline(knots, values), CubicSpline(knots, values)
    assert_allclose(ours.slopes, theirs(knots, 1), atol=1e-9)
    assert_allclose(ours(time), theirs(time), atol=1e-9)
    assert_allclose(ours(time, SLOPE), theirs(time, 1), atol=1e-9)
    assert_allclose(ours(time, INTEGRAL), theirs.antiderivative()(time), atol=1e-9)


def test_the_filter_and_the_derivative_are_scipys_and_numpys():
    angles = np.random.default_rng(0).normal(size=(11_000, 3)).cumsum(axis=0)
    sections = butter(4, resampling.CUTOFF, "highpass", fs=resampling.RATE, output="sos")
    expected = sosfiltfilt(sections, angles, axis=0, padlen=10_000)
    assert_allclose(resampling.high_pass(angles), expected, atol=1e-7)
    assert_allclose(resampling.derivative(angles), np.gradient(angles, 1 / resampling.RATE, axis=0))
