"""The cerebellum keeps saccades accurate, from where the target is seen after each.

It is an internal model of how the true eye differs from the believed one, with two parts for each
direction of saccade:

- The gain scales and turns the whole command. It learns from the error at landing.
- The pulse gain scales the pulse's area and leaves the step. It learns from the drift after landing
  (Optican and Robinson's pulse-step match).

Each is a sum over cells with broad directional tuning, so it carries over to nearby directions.
The virtual subject and the biomimetic head both use it, at rates of their own.
"""

import cmath
import math

import numpy as np

from gazelab.kernels import Record, inlined
from gazelab.oculomotor.signals import DEGREE, along, clipped, limited, size

CELLS = 8
PREFERRED = np.array([cmath.rect(1, math.tau * cell / CELLS) for cell in range(CELLS)])
SMALL = 3 * DEGREE
"""A saccade of this amplitude teaches half as much as a large one."""
CREDIBLE_ERROR = 0.55
"""An error of more than this share of the amplitude is put down to the target."""
MOST_CHANGE = 0.6

SACCADE_ADAPTATION = np.dtype(
    [
        ("gain", "c16", (CELLS,)),  # Each cell's change from 1.
        ("pulse_gain", "f8", (CELLS,)),
        ("rate", "f8"),  # The share of a saccade's error that is corrected.
        ("pulse_rate", "f8"),
        ("forgetting", "f8"),  # The share of the change that is lost, over `rate`.
        ("spread", "f8"),  # Every cell has this much activity in every direction.
    ]
)
HUMAN = {"rate": 0.018, "pulse_rate": 0.25, "forgetting": 0.15, "spread": 0.1}
"""The virtual subject's settings."""


@inlined
def gains(adaptation: Record, amplitude: complex) -> tuple[complex, float]:
    """The gain and the pulse gain of a saccade."""
    gain, pulse_gain, total = 0j, 0.0, 0.0
    for cell in range(CELLS):
        activity = _activity(adaptation, cell, amplitude)
        gain += activity * adaptation.gain[cell]
        pulse_gain += activity * adaptation.pulse_gain[cell]
        total += activity
    return 1 + gain * (1 / total), 1 + pulse_gain / total


@inlined
def learn(adaptation: Record, amplitude: complex, error: complex, drift: complex) -> None:
    """Learn from one saccade.

    Args:
        amplitude: How far the eye was meant to go.
        error: How far short of that it came to rest.
        drift: How far it moved on after the saccade's end.
    """
    if size(error) > CREDIBLE_ERROR * size(amplitude):
        return
    weight = 1 / (1 + (SMALL / size(amplitude)) ** 4)
    gain, _ = gains(adaptation, amplitude)
    change = adaptation.rate * (gain * error / amplitude - adaptation.forgetting * (gain - 1))
    pulse_change = adaptation.pulse_rate * along(drift, amplitude) / size(amplitude)
    total = squares = 0.0
    for cell in range(CELLS):
        activity = _activity(adaptation, cell, amplitude)
        total, squares = total + activity, squares + activity * activity
    for cell in range(CELLS):
        share = weight * _activity(adaptation, cell, amplitude) * total / squares
        adaptation.gain[cell] = limited(adaptation.gain[cell] + share * change, MOST_CHANGE)
        pulse_gain = adaptation.pulse_gain[cell] + share * pulse_change
        adaptation.pulse_gain[cell] = clipped(pulse_gain, -MOST_CHANGE, MOST_CHANGE)


@inlined
def _activity(adaptation: Record, cell: int, amplitude: complex) -> float:
    return float(adaptation.spread) + max(along(PREFERRED[cell], amplitude), 0.0) ** 2
