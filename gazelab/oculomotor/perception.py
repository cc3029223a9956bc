"""What is done with each frame from the retinas, and the visual drive that it sets."""

from gazelab.kernels import Record, Records, inlined
from gazelab.oculomotor import (
    binocular,
    landing,
    optokinetic,
    prediction,
    pursuit,
    target,
    vergence,
    visual_motion,
    vor_adaptation,
)
from gazelab.oculomotor.efference_copy import EYE_AGE, HEAD_AGE, KEPT_TICKS, in_head
from gazelab.oculomotor.signals import FRAME, FRAME_TICKS


@inlined
def see(brain: Record, retinas: Record, history: Records, filters: Records) -> None:
    """Take in a frame. `history` is the efference copy, and `filters` are `prediction`'s."""
    eyes, head = (brain.tick - EYE_AGE) % KEPT_TICKS, (brain.tick - HEAD_AGE) % KEPT_TICKS
    suppressed = history[eyes].suppressed or history[head].suppressed
    _see_target(brain, retinas, history[eyes], history[head], suppressed)
    if not (suppressed or history[eyes - FRAME_TICKS].suppressed):
        _see_surround(brain, retinas, history, eyes, head)
    _drive_pursuit(brain, filters)


@inlined
def _see_target(
    brain: Record, retinas: Record, eyes: Record, head: Record, suppressed: bool
) -> None:
    """`eyes` and `head` are the efference copies that belong to the frame."""
    sees_target = retinas.sees_target[0] + retinas.sees_target[1] > 0
    if sees_target and not suppressed:
        binocular.combine(brain.binocular, retinas, eyes, head.far_carried)
        place = brain.binocular.version - head.carried
        target.see(brain.target, place, head.is_jolted)
        landing.see(brain.landing, brain.saccade_adaptation, place, FRAME)
    else:
        target.miss(brain.target, suppressed)
        landing.miss(brain.landing, brain.saccade_adaptation, suppressed)
    vergence.see(brain.vergence, brain.target.unseen == 0, brain.binocular.vergence)


@inlined
def _see_surround(brain: Record, retinas: Record, history: Records, eyes: int, head: int) -> None:
    """Find how far it has moved in a frame, beyond what the VOR expected."""
    fixing, shift = brain.binocular.fixing_eye, 0j
    eye = fixing if retinas.sees_surround[fixing] else 1 - fixing
    if retinas.sees_surround[eye]:
        before = history[eyes - FRAME_TICKS].gaze[eye]
        shift = in_head(history[eyes], eye, retinas.flow[eye]) - before
        shift -= history[head].far_carried - history[head - FRAME_TICKS].far_carried
        canals = history[head - FRAME_TICKS // 2].canals
        vor_adaptation.learn(brain.vor_adaptation, canals, shift * (1 / FRAME), brain.flocculus)
    visual_motion.see(brain.surround, shift)
    brain.sees = retinas.sees_target[0] + retinas.sees_target[1] + retinas.sees_surround[eye] > 0


@inlined
def _drive_pursuit(brain: Record, filters: Records) -> None:
    """Follow the target, or else the surround. What is seen also opposes the integrator's leak."""
    seen = brain.target
    velocity = seen.motion.velocity * target.remembered(seen)
    is_known = seen.is_measured or seen.unseen > 0
    foreseen = brain.flocculus * prediction.foreseen(brain.prediction, filters, velocity, is_known)
    seen.foreseen, seen.eye_velocity = foreseen, brain.pursuit.velocity
    velocity = (velocity + foreseen) * prediction.followed_share(brain.prediction)
    if seen.unseen == 0:
        velocity = visual_motion.perceived(velocity, seen.eye_velocity)
    brain.surround_drive = optokinetic.drive(brain.surround.velocity, brain.target.unseen)
    others = optokinetic.GAIN * brain.surround_drive - (brain.leak if brain.sees else 0j)
    pursuit.see(brain.pursuit, velocity, foreseen, others, brain.flocculus)
