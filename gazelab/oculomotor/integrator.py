"""The neural integrator turns velocity commands into the position that holds the eyes.

The brainstem's is leaky, and the flocculus makes up for nearly all of its leak. The position that
is wanted may lie beyond the eyes' reach. They then wait at the limit until the head has brought it
within reach, so that the VOR does not work against a large gaze shift.
"""

from gazelab.kernels import inlined
from gazelab.oculomotor.signals import DEGREE, clipped, limited

BRAINSTEM_TIME_CONSTANT = 2.0
TIME_CONSTANT = 45.0
AZIMUTH_REACH, ELEVATION_REACH, OBLIQUE_REACH = 44 * DEGREE, 40 * DEGREE, 48 * DEGREE
FURTHEST_WANTED = 135 * DEGREE


@inlined
def within_reach(wanted: complex) -> complex:
    """The version that the eyes are sent to."""
    azimuth = clipped(wanted.real, -AZIMUTH_REACH, AZIMUTH_REACH)
    elevation = clipped(wanted.imag, -ELEVATION_REACH, ELEVATION_REACH)
    return limited(complex(azimuth, elevation), OBLIQUE_REACH)


@inlined
def leak(version: complex, flocculus: float) -> complex:
    """The velocity at which the eyes drift back, with that share of the flocculus intact."""
    return -version * (flocculus / TIME_CONSTANT + (1 - flocculus) / BRAINSTEM_TIME_CONSTANT)


@inlined
def moved(wanted: complex, displacement: complex) -> complex:
    return limited(wanted + displacement, FURTHEST_WANTED)
