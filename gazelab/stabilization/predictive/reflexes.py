"""The last step of a tick: the VCR, the VOR and the OKR turn the forecasts into commands."""

import math

import numpy as np

from gazelab.kernels import Array, Record, Records, in_place, inlined
from gazelab.rotations.tuples import (
    ZERO,
    Matrix,
    Vector,
    composed,
    direction,
    matrix,
    plus,
    rotated,
    scaled,
    store,
    times,
    transposed,
    vector,
)
from gazelab.stabilization.efference_copy import advance
from gazelab.stabilization.head import LONGEST_CHAIN
from gazelab.stabilization.kinematics import fill_velocities
from gazelab.stabilization.predictive.aim import centring_velocity
from gazelab.stabilization.predictive.forecast import BENEFIT, ERROR, FOR_EYE, FOR_NECK, PLAIN
from gazelab.stabilization.predictive.signals import FIRST_VISUAL
from gazelab.stabilization.settings import OKR, PD, PURKINJE, VCR, VOR

EYE_FAR, NECK_FAR = math.radians(1.6), math.radians(8)
"""Beyond these angles from the aim the eye and the neck are centred with a higher gain."""
CENTRING_SPEED = math.radians(10)
"""The centring gain is multiplied by 1 + (speed of the cancelled motion) / CENTRING_SPEED, at most
by 5. At rest centring would be most of the slip, and in fast motion small errors soon add up."""
MAX_SLACK = math.radians(12)
"""The most that is added to EYE_FAR and NECK_FAR while the forecast is poor."""
KEPT, IN_IMAGE, IN_SPACE = range(3)
"""Where the aim is. One that is to be kept, but has been dropped, is taken as one in the image."""

GAINS = ("centring", "neck_centring", "far_centring", "slack_s")
"""The fields of `PredictiveGains` that the reflexes use."""
REFLEX_STATE = np.dtype(
    [
        *((name, "f8") for name in GAINS),
        ("neck_memory", "f8"),  # The share of the neck's velocity that a tick keeps.
        ("lead_gain", "f8"),  # The share of its gap to a wanted velocity that the eye closes,
        ("last_gain", "f8"),  # and the same for the velocity at the tick's end.
        ("neck_rate", "f8", (3,)),
        ("command", "f8", (LONGEST_CHAIN,)),
        ("listing", "?"),
    ],
    align=True,
)


@inlined
def _send(
    k: Record, body: tuple, start: int, stop: int, rate: Vector, sight: Vector, lead_gain: float
) -> Vector:
    """Ask some joints for an angular velocity. Returns the one that they then reach soon."""
    chain, model, joints, axes = body
    fill_velocities(k.command[start:stop], axes[start:stop], rate, sight, chain.system)
    reached = ZERO
    for j in range(start, stop):
        joint = joints[j]
        before = joint.velocity
        advance(model, joint, k.command[j], lead_gain)
        reached = plus(reached, before + (joint.velocity - before) / k.lead_gain, vector(axes[j]))
    return reached


@inlined
def _vcr(
    k: Record, forecast: Array, aim: Vector, attitude: Matrix, slack: float, terms: Array
) -> Vector:
    """It looks further ahead than the VOR and is smoothed, which leaves quick motion to the eye."""
    pitch, yaw = centring_velocity(aim, attitude, k.neck_centring, NECK_FAR + slack, k.far_centring)
    centring = -k.neck_centring * attitude[2][1], pitch, yaw
    plain, learned = plus(centring, -1.0, vector(forecast[PLAIN])), vector(forecast[FOR_NECK])
    store(terms[PD], plain)
    store(terms[PURKINJE], scaled(-1.0, learned))
    wanted = plus(plain, -1.0, learned)
    rate = plus(wanted, k.neck_memory, plus(vector(k.neck_rate), -1.0, wanted))
    store(k.neck_rate, rate)
    return rate


@inlined
def _centring(
    k: Record, forecast: Array, aim: Vector, camera: Matrix, frame: Matrix, slack: float
) -> Vector:
    """The OKR's position term. It also slowly turns an eye that can roll to rest in `frame`."""
    benefit = math.hypot(forecast[BENEFIT, 1], forecast[BENEFIT, 2])
    gain = k.centring * min(1 + benefit / CENTRING_SPEED, 5.0)
    pitch, yaw = centring_velocity(aim, camera, gain, EYE_FAR + slack, k.far_centring)
    roll = frame[2][1]
    if k.listing:  # This is the sine of the torsion out of Listing's plane.
        roll = (roll - frame[1][2]) / (1 + frame[0][0])
    return -k.centring * roll, pitch, yaw


@in_place
def respond(
    reflexes: Records,
    motions: Records,
    imus: Records,
    attitudes: Records,
    chains: Records,
    models: Records,
    joints: Records,
    forecast: Array,
    vor_gain: Array,
    signals: Array,
    is_on: tuple[bool, bool, bool],
    aim_kind: int,
    aim_angles: tuple[float, float],
) -> None:
    """Send every joint its command, and note each reflex's terms in `signals`, which are zero.

    Args:
        reflexes, motions, imus, attitudes, chains, models, joints: The state of each part.
        forecast: What `Forecast.step` returned.
        vor_gain: For roll, pitch and yaw.
        signals: As `Controller.signals`.
        is_on: Whether the VCR, the VOR and the OKR act.
        aim_kind, aim_angles: Where the aim is, and its azimuth and elevation there.
    """
    k, motion, chain, attitude = reflexes[0], motions[0], chains[0], matrix(attitudes[0].rotation)
    camera = composed(attitude, matrix(imus[0].then.camera))
    if aim_kind != KEPT or not motion.has_aim:
        aim = direction(aim_angles[0], aim_angles[1])
        store(motion.aim, aim if aim_kind == IN_SPACE else rotated(camera, aim))
        motion.has_aim = True
    aim, eye = vector(motion.aim), matrix(motion.ahead.camera)
    body, has_eyes = (chain, models[0], joints, motion.ahead.axes), chain.neck < chain.joints
    # Motion that was not forecast moves the target away and back. Following it only adds slip.
    slack = min(k.slack_s * math.hypot(forecast[ERROR, 1], forecast[ERROR, 2]), MAX_SLACK)

    head_rate, wanted = vector(forecast[PLAIN]), ZERO
    if has_eyes:
        neck_rate = _vcr(k, forecast, aim, attitude, slack, signals[VCR]) if is_on[VCR] else ZERO
        head_rate = plus(head_rate, 1.0, _send(k, body, 0, chain.neck, neck_rate, ZERO, 0.0))
    if is_on[VOR]:
        expected = plus(head_rate, 1.0, vector(forecast[FOR_EYE]))
        wanted = scaled(-1.0, times(vector(vor_gain), expected))
        store(signals[VOR, PD], scaled(-1.0, head_rate))
        store(signals[VOR, PURKINJE], plus(head_rate, 1.0, wanted))
    if is_on[OKR]:
        pitch, yaw = forecast[FOR_EYE, FIRST_VISUAL], forecast[FOR_EYE, FIRST_VISUAL + 1]
        term = rotated(eye, (0.0, pitch, yaw))
        store(signals[OKR, PURKINJE], term)
        wanted = plus(wanted, 1.0, term)
    if is_on[VOR] or is_on[OKR]:
        term = rotated(eye, _centring(k, forecast, aim, camera, eye if has_eyes else camera, slack))
        store(signals[OKR, PD], term)
        wanted = plus(wanted, 1.0, term)
    _send(k, body, chain.neck * has_eyes, chain.joints, wanted, transposed(eye)[0], k.last_gain)
