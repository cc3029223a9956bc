"""The velocity of something seen, from its displacements between frames.

It is the mean of the last five, without the greatest and the least. So a step of any size is not
taken for motion.
"""

import numpy as np

from gazelab.kernels import Array, Record, inlined
from gazelab.oculomotor.signals import DEGREE, FRAME, limited, size

SAMPLES = 5
LAG = SAMPLES * FRAME / 2
FASTEST = 200 * DEGREE
"""What moves faster, in rad/s, is seen to jump."""
FAST_SLIP = 55 * DEGREE
"""Slip of this speed is perceived at half its size, and faster slip ever less."""

MOTION = np.dtype([("velocity", "c16"), ("samples", "f8", (2, SAMPLES)), ("count", "i8")])


@inlined
def see(motion: Record, displacement: complex) -> None:
    """Take in the displacement since the last frame."""
    velocity = displacement * (1 / FRAME)
    if size(velocity) > FASTEST:
        return
    samples, oldest = motion.samples, motion.count % SAMPLES
    samples[0, oldest], samples[1, oldest] = velocity.real, velocity.imag
    motion.count += 1
    motion.velocity = complex(_trimmed_mean(samples[0]), _trimmed_mean(samples[1]))


@inlined
def catch_up(motion: Record, displacement: complex) -> None:
    """After a gap, let one displacement change the velocity, by at most half of what it was."""
    change = displacement * (1 / FRAME) - motion.velocity
    assume(motion, motion.velocity + limited(change, size(motion.velocity) / 2 + 1e-300))


@inlined
def perceived(velocity: complex, eye_velocity: complex) -> complex:
    """A velocity as the motion detectors report it, which are tuned to moderate speeds of slip."""
    slip = velocity - eye_velocity
    return eye_velocity + slip * (1 / (1 + (size(slip) / FAST_SLIP) ** 4))


@inlined
def assume(motion: Record, velocity: complex) -> None:
    """Start again from a velocity that was not seen."""
    motion.velocity = velocity
    for i in range(SAMPLES):
        motion.samples[0, i], motion.samples[1, i] = velocity.real, velocity.imag


@inlined
def _trimmed_mean(samples: Array) -> float:
    total = least = greatest = samples[0]
    for i in range(1, SAMPLES):
        total += samples[i]
        least, greatest = min(least, samples[i]), max(greatest, samples[i])
    return (total - least - greatest) / (SAMPLES - 2)
