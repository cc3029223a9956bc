import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

from gazelab.analysis.linear_bound import OpenLoopTrial, linear_bound
from gazelab.errors import InputError


def autoregressive(seed, pole, delay, ticks=4000):
    """x[k] = pole x[k - 1] + unit noise, read `delay` ticks late beside two useless channels."""
    rng = np.random.default_rng(seed)
    x = lfilter([1], [1, -pole], rng.normal(size=ticks))
    late = np.concatenate([np.full(delay, np.nan), x[:-delay]])
    readings = np.column_stack([1000 * late + 5, rng.normal(size=ticks), np.ones(ticks)])
    return OpenLoopTrial(readings, x[:, None])


@settings(max_examples=15)
@given(st.floats(0, 0.9), st.integers(1, 8))
def test_it_is_the_forecast_error_of_an_autoregressive_process(pole, delay):
    trials = [autoregressive(seed, pole, delay) for seed in range(8)]
    expected = np.sqrt(np.sum(pole ** (2 * np.arange(delay))))
    bounds = linear_bound(trials[:4], trials[4:], taps=10, start=20)
    assert bounds.mean() == pytest.approx(expected, rel=0.05)


def test_a_sinusoid_is_forecast_exactly_from_two_readings_but_not_from_one():
    phases = 0.1 * np.arange(500)[:, None] + np.arange(3)[:, None, None]
    trials = [OpenLoopTrial(np.sin(phase - np.pi / 2), np.sin(phase)) for phase in phases]
    assert linear_bound(trials[:2], trials[2:], taps=2, start=1) < 1e-4
    assert linear_bound(trials[:2], trials[2:], taps=1) == pytest.approx(0.5**0.5, rel=0.02)


GOOD = autoregressive(0, 0.5, 1, ticks=50)


@pytest.mark.parametrize(
    ("training", "options", "cause"),
    [
        ([GOOD], {}, "two training trials"),
        ([GOOD, GOOD._replace(slip=GOOD.slip[1:])], {}, r"\(50, 3\) and \(49, 1\)"),
        ([GOOD, GOOD._replace(slip=GOOD.slip * np.nan)], {}, "must be finite"),
        ([GOOD, GOOD], {"start": 50}, "50 ticks"),
        ([GOOD, GOOD], {"taps": 10**6}, "from 1 to 10000"),
    ],
)
def test_bad_input_names_the_cause(training, options, cause):
    with pytest.raises(InputError, match=cause):
        linear_bound(training, [GOOD], **{"taps": 2, **options})
