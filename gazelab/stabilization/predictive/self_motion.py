"""The first step of a tick: how the head and the eye have moved, by the IMU and the joints."""

import math

import numpy as np

from gazelab.kernels import Array, Record, Records, in_place, inlined
from gazelab.rotations.tuples import (
    ZERO,
    Vector,
    from_rotation_vector,
    matrix,
    plus,
    rotated,
    scaled,
    store,
    store_matrix,
    times,
    unrotated,
    vector,
)
from gazelab.stabilization.attitude import advance_attitude
from gazelab.stabilization.efference_copy import past_state
from gazelab.stabilization.head import LONGEST_CHAIN
from gazelab.stabilization.kinematics import POSE, fill_pose
from gazelab.stabilization.predictive import otoliths
from gazelab.stabilization.predictive.filter_bank import IMPACT
from gazelab.stabilization.predictive.signals import FIRST_ACCELERATION

MISSING: Vector = (math.nan, math.nan, math.nan)

MOTION = np.dtype(
    [
        ("otoliths", otoliths.OTOLITHS),
        ("head_rate", "f8", (3,)),  # At the last tick, as are the angles.
        ("angles", "f8", (LONGEST_CHAIN,)),
        ("ahead", POSE),  # At the moment for which the joints' velocities are asked.
        ("aim", "f8", (3,)),  # A direction in space.
        ("has_angles", "?"),
        ("has_aim", "?"),
    ],
    align=True,
)


@inlined
def _read_imu(motion: Record, imu: Record, attitude: Record, sample: Array) -> Vector:
    """Fill in the inertial channels. Returns the head's turn since the last IMU sample.

    The disturbance is the gyro's reading less the efference copy of the neck's own velocity.
    So a neck that does not quite do as it is told shows as disturbance, and is corrected.
    """
    own, rate, period = vector(imu.neck_rate), vector(imu.rate), attitude.period
    if imu.has_rate:
        store(sample, plus(rate, -1.0, own))
    else:
        rate = plus(own, 1.0, vector(sample))  # The last tick's, which the forecast filled in.
        store(sample, MISSING)
    turn = scaled(period / 2, plus(rate, 1.0, vector(motion.head_rate)))
    store(motion.head_rate, rate)
    if advance_attitude(attitude, turn, imu, matrix(imu.then.head)):
        motion.has_aim = motion.otoliths.is_started = False
    linear, impact = MISSING, math.nan
    if imu.has_force:
        rotation = matrix(attitude.rotation)
        linear = otoliths.acceleration(motion.otoliths, vector(imu.force), rotation, period)
        impact = otoliths.impact(motion.otoliths, linear[2], period)
    store(sample[FIRST_ACCELERATION:], linear)
    sample[IMPACT] = impact
    return turn


@in_place
def sense_motion(
    motions: Records,
    imus: Records,
    attitudes: Records,
    chains: Records,
    models: Records,
    joints: Records,
    sample: Array,
    cameras: Array,
    vor_gain: Array,
    encoders_age: float,
    look_ahead: float,
    is_dark: bool,
) -> tuple[float, float, float, float]:
    """Move the attitude on, and fill in the inertial channels, the pose ahead and the cameras.

    Args:
        motions, imus, attitudes, chains, models, joints: The state of each part.
        sample, cameras: The forecast's.
        vor_gain: For roll, pitch and yaw.
        encoders_age, look_ahead: How old the encoders' sample is, and how far ahead the pose; s.
        is_dark: Whether the VOR works with no target in sight.

    Returns:
        The camera's pitch and yaw in this tick as the VOR takes the head's turn, and then by the
        eye's turn; rad.
    """
    motion, imu, attitude, chain = motions[0], imus[0], attitudes[0], chains[0]
    head_turn = _read_imu(motion, imu, attitude, sample)
    cancelled = times(head_turn, vector(vor_gain))
    if is_dark:  # The aim must move as the adapted VOR expects, or centring would undo it.
        excess = rotated(matrix(attitude.rotation), plus(head_turn, -1.0, cancelled))
        store(motion.aim, rotated(from_rotation_vector(excess, 1.0), vector(motion.aim)))
    eye_turn = ZERO
    for j in range(chain.joints):
        joint = joints[j]
        angle = past_state(models[0], joint, encoders_age)[0]
        if motion.has_angles and j >= chain.neck:
            eye_turn = plus(eye_turn, angle - motion.angles[j], vector(imu.then.axes[j]))
        motion.angles[j] = angle
        motion.ahead.angles[j] = joint.angle + joint.offset + joint.velocity * look_ahead
    motion.has_angles = True
    fill_pose(chain, motion.ahead)
    camera = matrix(imu.then.camera)
    store_matrix(cameras[0], camera)
    store_matrix(cameras[1], matrix(motion.ahead.camera))
    by_head, by_eye = unrotated(camera, cancelled), unrotated(camera, eye_turn)
    return by_head[1], by_head[2], by_eye[1], by_eye[2]
