import numpy as np
import pytest

from gazelab.analysis.gaze_shifts import GazeShifts, summarize


@pytest.mark.parametrize("block", [1000, 101, 7])
def test_jumps_are_scored_alike_in_any_blocks(block):
    tick = np.arange(321)
    since, jumps = (tick - 1) % 100, np.maximum(tick - 1, 0) // 100
    error = np.where(jumps == 0, 0, np.where(since < 10, 15, 0.6 * jumps))
    trace = {
        "time_s": tick / 100,
        "true_u_deg": error,
        "true_v_deg": 0 * error,
        "target_x_m": 0.3 * jumps,
        "target_y_m": 0 * error,
        "target_z_m": 0 * error,
        "slip_u_deg_s": np.where(since < 30, 500, 1.8),
        "slip_v_deg_s": np.full(321, 2.4),
        "slip_torsion_deg_s": np.ones(321),
        "saccade_count": jumps,
    }
    shifts = GazeShifts()
    for first in range(0, 321, block):
        shifts.add({name: column[first : first + block] for name, column in trace.items()})
    rows = shifts.rows()  # The saccades are no jumps, and the third jump is too late to score.
    assert [(row["time_s"], row["error_deg"], row["saccades"]) for row in rows] == [
        (1.0, 0.6, 1),
        (2.0, 1.2, 1),
    ]
    figures = summarize(rows)
    assert (figures["on_target_share"], figures["slip_deg_s"]) == pytest.approx((0.5, 3.0))
