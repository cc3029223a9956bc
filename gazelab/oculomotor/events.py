"""What the nervous system is making the eyes do, for the trace's `event` column."""

from gazelab.kernels import inlined
from gazelab.oculomotor.signals import DEGREE, along, size

EVENTS = ("fixation", "saccade", "pursuit", "slow_phase", "quick_phase")
FIXATION, SACCADE, PURSUIT, SLOW_PHASE, QUICK_PHASE = range(len(EVENTS))
STILL = 1.5 * DEGREE
"""Slow commands that add up to less than this speed count as fixation."""
LONGEST_BEAT = 0.6
"""A saccade larger than the slow travel in this time, in s, has another cause."""


@inlined
def slow_event(pursuit: complex, reflexes: complex, torsion: float, vergence: complex) -> int:
    """The event between saccades, from the velocity commands. Vergence counts as pursuit."""
    if max(size(pursuit + reflexes), abs(torsion), size(vergence) / 2) < STILL:
        return FIXATION
    voluntary = max(size(pursuit), size(vergence) / 2)
    return PURSUIT if voluntary > max(size(reflexes), abs(torsion)) else SLOW_PHASE


@inlined
def is_reset(amplitude: complex, slow: complex, pursuit: complex, slip: complex) -> bool:
    """Whether a saccade to the target is a quick phase.

    It is one if it undoes a slow phase: a reflex or a leak that carries the eyes off the target.
    """
    speed = size(slow)
    is_slow_phase = along(slow - pursuit, slow) > max(along(pursuit, slow), STILL)
    is_undone = along(slip, slow) < -speed / 2 and along(amplitude, slow) < -size(amplitude) / 2
    return is_slow_phase and is_undone and speed > max(STILL, size(amplitude) / LONGEST_BEAT)
