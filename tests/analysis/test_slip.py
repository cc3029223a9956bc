import numpy as np
import pytest

from gazelab.analysis import slip


@pytest.fixture
def trace():
    """Slip that circles at 5 °/s for 9 s, and then at 1 °/s while the target is lost for 1 s."""
    time = np.arange(1401) / 100
    names = {name for columns in slip.FIGURES.values() for name in columns}
    names |= {"u_deg", "v_deg", "frame_true_u_deg", "frame_true_v_deg"}
    columns = {name: np.zeros_like(time) for name in names}
    size = np.where(time > 9, 1.0, 5.0)
    columns["slip_u_deg_s"], columns["slip_v_deg_s"] = size * np.cos(time), size * np.sin(time)
    columns["u_deg"][1001:1101] = np.nan
    return {"time_s": time, **columns}


def test_slip_is_the_rms_of_both_axes_over_the_chosen_time(trace):
    assert slip.score(trace, -5)["slip_deg_s"] == pytest.approx(1)
    assert slip.score(trace, 2, 9)["slip_deg_s"] == pytest.approx(5)
    assert slip.score(trace)["slip_deg_s"] == pytest.approx(np.sqrt((9 * 25 + 5) / 14))
    assert slip.score(trace, -5)["target_in_view"] == pytest.approx(0.8)


def test_blocks_that_split_a_second_add_up(trace):
    seconds = slip.SecondBySecond()
    for part in (slice(0, 333), slice(333, None)):
        seconds.add({name: column[part] for name, column in trace.items()})
    np.testing.assert_allclose(seconds.each_second()["slip_deg_s"], [5] * 9 + [1] * 5)


def test_a_sliding_window_straddles_a_change(trace):
    np.testing.assert_allclose(slip.sliding_slip(trace)[[0, 850, 900]], [5, np.sqrt(13), 1])
