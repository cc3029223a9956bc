import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gazelab.stabilization.cerebellar.overflow import Overflow


@settings(max_examples=20)
@given(st.lists(st.floats(-3, 3), min_size=1, max_size=50), st.floats(0.005, 0.1))
def test_the_eye_and_the_limited_neck_turn_as_a_free_neck_would(commands, eye_lag):
    overflow, decays = (
        Overflow(0.03, eye_lag, 0.01),
        np.exp(-0.01 / np.array([0.03, 0.03, eye_lag])),
    )
    velocities = np.zeros(3)  # Of a free neck, a neck limited to 1 rad/s, and the eye.
    for command in commands:
        wanted = command + overflow.return_rate
        sent = wanted.clip(-1, 1)
        drives = np.array([command, sent[0], overflow.update(wanted - sent)[0]])
        velocities = drives + decays * (velocities - drives)
        assert velocities[1] + velocities[2] == pytest.approx(velocities[0], abs=1e-9)
