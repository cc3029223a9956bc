"""Where the target is now and how it moves, from frames that are old.

A frame and the efference copy give the target's direction in the head. Taking away how far the VOR
has since carried it gives its place in space, as far as the labyrinths can tell. Motion in that
space is what pursuit must supply, whether the target moved or the VOR failed.
"""

import math

import numpy as np

from gazelab.kernels import Record, inlined
from gazelab.oculomotor import visual_motion
from gazelab.oculomotor.prediction import HORIZON_FRAMES
from gazelab.oculomotor.senses import VISUAL_DELAY_TICKS
from gazelab.oculomotor.signals import DEGREE, FRAME, TICK, limited

EXTRAPOLATED_SPEED = 50 * DEGREE
"""The place is extrapolated at this speed at most."""
GRACE = 0.08
"""A target that vanishes is pursued as before for this long, in s."""
REMEMBERED_SHARE, MEMORY = 0.65, 1.0
"""After that, this share of its velocity is kept, and it fades with this time constant."""
JOLT_SHARE = 0.97
"""While the head is jolted, the velocity is taken to be this share of the last one."""
ATTENTION_SPAN = 0.35
"""For this long after it vanishes, it can still draw a saccade."""

TARGET = np.dtype(
    [
        ("place", "c16"),  # In the last frame that showed it.
        ("age", "f8"),  # Seconds since that frame was taken.
        ("unseen", "f8"),  # Seconds of frames since then that did not show it.
        ("gap", "f8"),  # What `unseen` was when it came on. A saccade clears it.
        ("is_fresh", "?"),  # The last frame showed it, and was not suppressed.
        ("is_measured", "?"),  # The last frame gave a displacement.
        ("eye_velocity", "c16"),  # Pursuit's command at that frame.
        ("foreseen", "c16"),  # The change of velocity over the horizon of `prediction`.
        ("motion", visual_motion.MOTION),
    ],
    align=True,
)


@inlined
def see(target: Record, place: complex, is_jolted: bool) -> None:
    """Take in a frame that shows the target. Motion during a jolt is put down to the head."""
    if target.is_fresh:
        as_before = target.motion.velocity * (JOLT_SHARE * FRAME)
        displacement = as_before if is_jolted else place - target.place
        if not target.is_measured:
            visual_motion.catch_up(target.motion, displacement)
        visual_motion.see(target.motion, displacement)
    elif target.unseen > 0:
        target.gap = target.unseen
        visual_motion.assume(target.motion, target.motion.velocity * remembered(target))
    target.place, target.age = place, VISUAL_DELAY_TICKS * TICK
    target.unseen, target.is_measured, target.is_fresh = 0.0, target.is_fresh, True


@inlined
def miss(target: Record, suppressed: bool) -> None:
    """Take in a frame that does not show it, or that a saccade has suppressed."""
    target.is_fresh = target.is_measured = False
    if target.unseen > 0 or not suppressed:
        target.unseen += FRAME


@inlined
def remembered(target: Record) -> float:
    """The share of the last velocity seen that still drives pursuit."""
    if target.unseen <= GRACE:
        return 1.0
    return REMEMBERED_SHARE * math.exp((GRACE - target.unseen) / MEMORY)


@inlined
def is_attended(target: Record) -> bool:
    return target.unseen < ATTENTION_SPAN


@inlined
def velocity_now(target: Record) -> complex:
    return _velocity(target, target.age)


@inlined
def place_now(target: Record) -> complex:
    elapsed = min(target.age, ATTENTION_SPAN)
    return target.place + _velocity(target, elapsed / 2) * elapsed


@inlined
def _velocity(target: Record, after: float) -> complex:
    """The velocity some seconds after the last frame that showed the target."""
    share = min((after + visual_motion.LAG) / (HORIZON_FRAMES * FRAME), 1.0)
    perceived = visual_motion.perceived(
        target.motion.velocity + share * target.foreseen, target.eye_velocity
    )
    return limited(perceived, EXTRAPOLATED_SPEED)
