"""What an agent of the head's tasks observes, and what it may command."""

import numpy as np

from gazelab.stabilization.head import Head
from gazelab.stimuli.signals import Array


def command_bounds(head: Head) -> tuple[Array, Array]:
    """The commands that reach each joint's top speed either way, or each end of its range."""
    bounds = [
        np.divide(joint.range_deg, joint.gain) + joint.offset_deg
        if joint.command == "position"
        else np.array([-1, 1]) * joint.max_speed_deg_s / joint.gain
        for joint in head.joints
    ]
    low, high = np.radians(bounds).T
    return low, high
