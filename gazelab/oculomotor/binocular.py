"""Combines the two eyes' images of the target into a goal for version and one for vergence.

Accommodation gives most of the vergence, with one eye as with two. Fusion gives the rest, if that
lies within the fusional range. So a covered eye goes to its phoria, and a larger deviation is
manifest. The eye that fixes is then the one that obeys better: an eye that does not go where it is
sent makes the target seem to move.
"""

import numpy as np

from gazelab.kernels import Record, inlined
from gazelab.oculomotor.efference_copy import in_head
from gazelab.oculomotor.geometry import direction_of, gaze_of, leftward, vector_of
from gazelab.oculomotor.signals import DEGREE, FRAME, LEFT, RIGHT, clipped, size
from gazelab.rotations.tuples import plus
from gazelab.stimuli.conditions import EYE_SEPARATION

ACCOMMODATIVE_SHARE = 0.92
BLUR_TIME_CONSTANT = 0.3
"""With one eye there is no disparity, and accommodation follows blur this slowly."""
FUSIONAL_DIVERGENCE, FUSIONAL_CONVERGENCE = 4 * DEGREE, 11 * DEGREE
FUSIONAL_VERTICAL = 1.5 * DEGREE
HOLD_ON_FUSION = 1.25
"""Fusion breaks at this many times the range at which it is regained."""
MOST_VERGENCE = 36 * DEGREE
"""The near point of convergence is at about 10 cm."""
SWITCHING_EXCESS, MOST_EXCESS = 0.5 * DEGREE, 15 * DEGREE
"""An eye takes over once the target has seemed to move this much less to it; the sum is capped."""

BINOCULAR = np.dtype(
    [
        ("version", "c16"),
        ("vergence", "c16"),
        ("seen", "c16", (2,)),  # The target's place in space, by each eye.
        ("accommodation", "f8"),  # In dioptres.
        ("left_excess", "f8"),  # How much further it has seemed to move to the left eye.
        ("dominant_eye", "i8"),
        ("fixing_eye", "i8"),
        ("had_both", "?"),  # Both eyes saw it in the last frame that showed it.
        ("is_fused", "?"),
    ],
    align=True,
)


@inlined
def combine(goals: Record, retinas: Record, command: Record, carried: complex) -> None:
    """Set the goals from a frame in which an eye sees the target.

    Args:
        command: The efference copy for the frame's time.
        carried: How far the VOR then expected the surround to have moved in the head.
    """
    both = retinas.sees_target[LEFT] + retinas.sees_target[RIGHT] == 2
    for eye in range(2):
        if retinas.sees_target[eye]:
            place = in_head(command, eye, retinas.target[eye]) - carried
            if both and goals.had_both:
                goals.left_excess += leftward(eye) * size(place - goals.seen[eye])
            goals.seen[eye] = place
    goals.left_excess, goals.had_both = clipped(goals.left_excess, -MOST_EXCESS, MOST_EXCESS), both
    if abs(goals.left_excess) > SWITCHING_EXCESS:
        goals.dominant_eye = RIGHT if goals.left_excess > 0 else LEFT
    dominant = goals.dominant_eye
    eye = goals.fixing_eye = dominant if retinas.sees_target[dominant] else 1 - dominant

    seen = goals.seen[eye] + carried
    blur = retinas.nearness - goals.accommodation
    goals.accommodation += blur if both else blur * (FRAME / BLUR_TIME_CONSTANT)
    vergence = ACCOMMODATIVE_SHARE * _demand(seen, eye, goals.accommodation)
    if both:
        fusional = goals.seen[LEFT] - goals.seen[RIGHT] - vergence
        goals.is_fused = _can_fuse(fusional / (HOLD_ON_FUSION if goals.is_fused else 1.0))
        if goals.is_fused:
            vergence += fusional
    goals.vergence = complex(min(vergence.real, MOST_VERGENCE), vergence.imag)
    goals.version = gaze_of(eye, seen, -goals.vergence)


@inlined
def _demand(seen: complex, eye: int, nearness: float) -> complex:
    """The vergence that would put both eyes on the point that one sees in a direction."""
    apart = leftward(eye) * EYE_SEPARATION * nearness
    return leftward(eye) * (seen - direction_of(plus(vector_of(seen), apart, (0.0, 1.0, 0.0))))


@inlined
def _can_fuse(fusional: complex) -> bool:
    is_level = abs(fusional.imag) < FUSIONAL_VERTICAL
    return is_level and -FUSIONAL_DIVERGENCE < fusional.real < FUSIONAL_CONVERGENCE
