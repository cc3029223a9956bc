import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.integrate import cumulative_trapezoid

from gazelab import pulse_step

TIME = np.linspace(0, 0.2, 40_001)


@st.composite
def pulses(draw):
    end = draw(st.floats(0.012, 0.19))
    height = draw(st.floats(0.1, 30)) * draw(st.sampled_from([-1, 1]))
    return np.array([[[height, end * draw(st.floats(0.15, 0.85)), end, draw(st.floats(0, 0.5))]]])


def printed_pulse(height, peak, end):
    x = np.clip(np.where(peak > TIME, TIME / peak, (end - TIME) / (end - peak)), 0, 1)
    return 2 * height * (10 * x**3 - 15 * x**4 + 6 * x**5)


@given(pulses())
def test_command_is_the_pulse_integrated_plus_k_times_itself(pulse):
    height, peak, end, gain = pulse[0, 0]
    velocity = printed_pulse(height, peak, end)
    command = pulse_step.commands(pulse, TIME)[0, :, 0]
    expected = cumulative_trapezoid(velocity, TIME, initial=0) + gain * velocity
    assert_allclose(command, expected, atol=1e-6)
    assert_allclose(command[[0, -1]], [0, height * end])


@given(pulses(), st.integers(1000, 40_000))
def test_energy_is_the_integral_of_the_squared_rate(pulse, stop):
    rate = np.diff(pulse_step.commands(pulse, TIME)[0, :, 0]) / TIME[1]
    assert_allclose(
        pulse_step.energy(pulse, TIME[[stop]]), np.sum(rate[:stop] ** 2) * TIME[1], 1e-3
    )
    assert_allclose(pulse_step.energy(pulse, TIME[[-1]]), pulse_step.whole_energy(*pulse[0, 0]))


@given(pulses())
def test_noise_scales_and_shifts_the_pulse_only_while_it_lasts(pulse):
    height, _, end, _ = pulse[0, 0]
    ones = np.ones((1, len(TIME), 1))
    doubled = pulse_step.noisy_commands(pulse, TIME, 2 * ones, 0 * ones)
    assert_allclose(doubled, 2 * pulse_step.commands(pulse, TIME), atol=1e-3)
    shifted = pulse_step.noisy_commands(pulse, TIME, ones, 3 * ones)
    assert_allclose(shifted[0, -1, 0], (height + 3) * end, atol=1e-4)
