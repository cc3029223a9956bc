"""The head's share of the gaze. The subject always asks for it, and gets it if the head is free."""

from gazelab.kernels import inlined
from gazelab.oculomotor.signals import DEGREE, clipped, size

EYES_ALONE = 20 * DEGREE
SHARE = 0.8
"""The head takes this share of the gaze's eccentricity beyond `EYES_ALONE`."""
AZIMUTH_REACH, ELEVATION_REACH = 75 * DEGREE, 45 * DEGREE


@inlined
def goal(gaze: complex) -> complex:
    """The head's direction on the trunk, for a direction of gaze from the trunk."""
    head = gaze * (SHARE * (1 - EYES_ALONE / max(size(gaze), EYES_ALONE)))
    azimuth = clipped(head.real, -AZIMUTH_REACH, AZIMUTH_REACH)
    return complex(azimuth, clipped(head.imag, -ELEVATION_REACH, ELEVATION_REACH))
