import numpy as np
import pytest

from gazelab.analysis.slip import score


@pytest.mark.parametrize("rig", ["platform", "torso", "walk"])
def test_image_and_geometry_agree(trace_of, rig):
    trace = trace_of(rig=rig, retina="rendered", duration=2, target_motion="horizontal")
    figures = score(trace)
    assert figures["target_in_view"] == 1
    assert 0 < figures["tracking_error_deg"] < 0.05
    # The frames' own geometry is that of the ticks on either side.
    between = np.interp(trace["frame_time_s"], trace["time_s"], trace["true_v_deg"])
    np.testing.assert_allclose(trace["frame_true_v_deg"], between, atol=0.03)


@pytest.mark.parametrize("retina", ["rendered", "geometric"])
def test_u_is_to_the_right_and_v_is_up(trial_of, retina):
    trial = trial_of(retina=retina, frequency=0)
    camera = trial.data.camera("left_eye").xpos.copy()

    def seen(offset):
        trial.move_target(camera + offset)
        for _ in range(3):
            trial.step(np.zeros(6))
        return trial.mount.frame.direction

    expected = [np.arctan(0.3), np.arcsin(0.2 / np.linalg.norm([1, 0.3, 0.2]))]
    np.testing.assert_allclose(seen([1, -0.3, 0.2]), expected, atol=np.radians(0.1))
    for outside in ([1, 0.62, 0], [1, 0, -0.46], [-1, 0, 0]):
        assert seen(outside) is None
