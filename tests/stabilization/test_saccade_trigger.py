import numpy as np

from gazelab.stabilization.head import icub_head
from gazelab.stabilization.readings import Readings, Stamped
from gazelab.stabilization.saccade_trigger import SaccadeTrigger


def saccades(u_deg):
    """The times of the saccades, each 50 ms long, for a target at u_deg(time of the frame)."""
    trigger, times, end = SaccadeTrigger(icub_head("modern")), [], None
    for taken in np.arange(120) / 60:
        now = taken + 0.04
        target = Stamped(now, np.radians([u_deg(taken), 0]))
        if trigger(Readings(now, target=target, shift_end=end))[0] is not None:
            end = now + 0.05
            times.append(round(now, 2))
    return times


def test_a_jump_that_is_reached_gets_one_saccade():
    assert saccades(lambda time: 15 if 1 <= time < 1.09 else 0.1) == [1.04]


def test_a_miss_gets_one_correction_from_the_first_frame_after_the_saccade():
    assert saccades(lambda time: 0 if time < 1 else 15 if time < 1.09 else 2) == [1.04, 1.14]


def test_fast_smooth_motion_and_bad_readings_get_none():
    assert saccades(lambda time: 15 * np.sin(np.pi * time**2 * 1.5)) == []
    assert saccades(lambda time: np.nan if time > 1 else 0) == []
