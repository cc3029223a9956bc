"""The pulse-step generator: u = ∫v dt + k v (Robinson's scheme; Teixeira et al., Eq. 10).

A saccade's velocity command v is a pulse with four parameters, kept in this order on the last
axis: the mean height V (rad/s), the peak's time tp (s), the end tf (s) and the direct gain k (s).
With S(x) = 10x³ - 15x⁴ + 6x⁵, the pulse is 2V S(t / tp) up to tp, then 2V S((tf - t) / (tf - tp)).
It starts and ends with zero slope and curvature, and its integral, the step, is V tf.
The command u is a spindle's angle in the elastic eye, and an innervation in the human one.
"""

from typing import Any

import numpy as np

from gazelab.kernels import exact, inlined


@inlined
def pulse_step(integral: Any, velocity: Any, gain: Any) -> Any:
    """The muscle's command u for a velocity command and its integral. Callable from numba too."""
    return integral + gain * velocity


@exact
def commands(pulses: np.ndarray, time: np.ndarray) -> np.ndarray:
    """The change of each muscle's command since pulse onset. (N, M, 4), (T,) -> (N, T, M)."""
    result = np.empty((len(pulses), len(time), pulses.shape[1]))
    for n in range(len(pulses)):
        for m in range(pulses.shape[1]):
            height, peak, end, gain = pulses[n, m]
            for i, t in enumerate(time):
                integral, velocity = _pulse(t, height, peak, end)
                result[n, i, m] = pulse_step(integral, velocity, gain)
    return result


@exact
def noisy_commands(
    pulses: np.ndarray, time: np.ndarray, factor: np.ndarray, addend: np.ndarray
) -> np.ndarray:
    """`commands` for the pulse `factor` P + `addend` (Eq. 12), both (N, T, M), while it lasts."""
    result = commands(pulses, time)
    step = time[1] - time[0]
    for n in range(len(pulses)):
        for m in range(pulses.shape[1]):
            height, peak, end, gain = pulses[n, m]
            integral = 0.0
            for i, t in enumerate(time):
                error = 0.0
                if t < end:
                    intended = _pulse(t, height, peak, end)[1]
                    error = (factor[n, i, m] - 1) * intended + addend[n, i, m]
                result[n, i, m] += pulse_step(integral, error, gain)
                integral += error * step
    return result


def whole_energy(height: Any, peak: Any, end: Any, gain: Any) -> Any:
    """∫(du/dt)² dt over the whole pulse (Eq. 11), in rad²/s. Takes arrays or torch tensors."""
    return height**2 * (362 / 231 * end + 40 / 7 * gain**2 * (1 / peak + 1 / (end - peak)))


@exact
def energy(pulses: np.ndarray, until: np.ndarray) -> np.ndarray:
    """∫(du/dt)² dt from onset to `until`, summed over muscles (Eq. 8). (N, M, 4), (N,) -> (N,).

    It is ∫P² + k P(until)² + k² ∫P'², and each integral is a polynomial. ∫S'² from 0 to 1 is 10/7.
    """
    result = np.zeros(len(pulses))
    for n, t in enumerate(until):
        for height, peak, end, gain in pulses[n]:
            fall = end - peak
            risen, left = min(t / peak, 1.0), min(max((end - t) / fall, 0.0), 1.0)
            squares = peak * _squared(risen) + fall * (_squared(1.0) - _squared(left))
            slopes = _slope_squared(risen) / peak + (10 / 7 - _slope_squared(left)) / fall
            result[n] += 4 * height**2 * (squares + gain**2 * slopes)
            result[n] += gain * _pulse(t, height, peak, end)[1] ** 2
    return result


@inlined
def _pulse(t: float, height: float, peak: float, end: float) -> tuple[float, float]:
    """The pulse's integral and its value at time t."""
    if t >= end:
        return height * end, 0.0
    span = peak if t <= peak else end - peak
    x = (t if t <= peak else end - t) / span
    area = 2 * height * span * x**4 * (2.5 - 3 * x + x * x)
    return area if t <= peak else height * end - area, 2 * height * x**3 * (10 - 15 * x + 6 * x * x)


@inlined
def _squared(x: float) -> float:
    """∫S² from 0 to x."""
    return x**7 * (100 / 7 + x * (-75 / 2 + x * (115 / 3 + x * (-18 + x * 36 / 11))))


@inlined
def _slope_squared(x: float) -> float:
    """∫S'² from 0 to x."""
    return 900 * x**5 * (1 / 5 + x * (-2 / 3 + x * (6 / 7 + x * (-1 / 2 + x / 9))))
