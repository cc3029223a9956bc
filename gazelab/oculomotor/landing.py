"""Watches the target after each saccade, and tells the cerebellum how the saccade went.

A still target should be seen in the same place in space before and after. If it is not, the eye
did not do as it was told, or the experimenter moved the target, and the subject cannot tell which.
"""

import numpy as np

from gazelab.kernels import Record, inlined
from gazelab.oculomotor import saccade_adaptation
from gazelab.oculomotor.signals import DEGREE

STILL = 4 * DEGREE
"""A saccade teaches only if the target and the slow commands were slower than this."""
WATCHED = (0.025, 0.105)
"""The least and the most time for which the drift is watched, in s."""
DRIFT_TIME = 0.12
"""The drift's velocity times this, in s, is taken for the whole drift."""

LANDING = np.dtype(
    [
        ("amplitude", "c16"),  # Of the saccade that is watched, or 0.
        ("before", "c16"),  # The target's place when it was planned.
        ("first", "c16"),  # Its place in the first frame after the saccade.
        ("last", "c16"),
        ("has_landed", "?"),
        ("watched", "f8"),  # The time between those two frames.
        ("next_amplitude", "c16"),  # Of a saccade that the frames have yet to reach.
        ("next_before", "c16"),
    ],
    align=True,
)


@inlined
def expect(landing: Record, amplitude: complex, place: complex) -> None:
    """Note a saccade that is starting."""
    landing.next_amplitude, landing.next_before = amplitude, place


@inlined
def see(landing: Record, adaptation: Record, place: complex, interval: float) -> None:
    """Take in a frame that shows the target, some seconds after the last."""
    if landing.has_landed:
        landing.watched += interval
    else:
        landing.first, landing.watched, landing.has_landed = place, 0.0, True
    landing.last = place
    if landing.watched > WATCHED[1]:
        _teach(landing, adaptation)


@inlined
def miss(landing: Record, adaptation: Record, suppressed: bool) -> None:
    """Take in a frame that does not show it, or that a saccade has suppressed."""
    if landing.has_landed or not suppressed:
        _teach(landing, adaptation)
    if suppressed and landing.next_amplitude != 0:
        landing.amplitude, landing.before = landing.next_amplitude, landing.next_before
        landing.next_amplitude = 0j


@inlined
def drift(landing: Record) -> complex:
    """How far the eye will have moved on after the saccade that is watched, or 0 if unknown."""
    if not _is_known(landing):
        return 0j
    return complex((landing.first - landing.last) * (DRIFT_TIME / landing.watched))


@inlined
def _is_known(landing: Record) -> bool:
    return bool(landing.amplitude != 0 and landing.has_landed and landing.watched > WATCHED[0])


@inlined
def _teach(landing: Record, adaptation: Record) -> None:
    if _is_known(landing):
        error = landing.first - drift(landing) - landing.before
        saccade_adaptation.learn(adaptation, landing.amplitude, error, drift(landing))
    landing.amplitude, landing.has_landed = 0j, False
