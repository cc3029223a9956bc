import numpy as np
import pytest

from gazelab import rotations


@pytest.mark.parametrize(("rig", "sway_deg"), [("platform", 0.4), ("walk", 1.0)])
def test_the_target_jumps_10_to_20_degrees_every_second(trace_of, rig, sway_deg):
    trace = trace_of(rig=rig, frequency=0.0, duration=9.0, target_motion="jumping", seed=3)
    seen = np.radians(np.column_stack([trace["true_u_deg"], trace["true_v_deg"]]))
    steps = np.degrees(rotations.separation(seen[:-1], seen[1:]))
    jumps = steps > 1
    np.testing.assert_allclose(np.diff(trace["time_s"][1:][jumps]), 1.0)
    assert jumps.sum() >= 8
    assert np.abs(steps[jumps] - 15).max() < 5 + sway_deg
    ahead = trace["target_x_m"] - trace["target_x_m"][0] + 1.3
    if rig == "walk":
        ahead += 8 * 0.16 - trace["pelvis_x_position_m"] - 0.06
    aside = np.hypot(trace["target_y_m"], trace["target_z_m"] - trace["target_z_m"][0])
    assert np.degrees(np.arctan2(aside, ahead)).max() < 20 + sway_deg


@pytest.mark.parametrize("magnification", [0.5, 2.0])
def test_spectacles_scale_the_heads_turn_and_not_the_eyes(trace_of, magnification):
    def swing(command, **settings):
        return np.ptp(trace_of(command, duration=1.0, **settings)["true_v_deg"])

    by_head = swing(None, spectacles=magnification) / swing(None)
    by_eye = swing(lambda time: [0, 0, 0, 0.1, 0, 0], spectacles=magnification, frequency=0.0)
    assert by_head == pytest.approx(magnification, rel=0.02)
    assert by_eye == pytest.approx(np.degrees(0.1), rel=0.03)


def test_spectacles_magnify_alike_at_a_tick_and_between_ticks(trace_of):
    plain, magnified = (trace_of(None, duration=1.0, spectacles=lens) for lens in (1.0, 2.0))
    for kind in ("true", "frame_true"):
        u, v = (np.radians([t[f"{kind}_{a}_deg"][10:] for t in (plain, magnified)]) for a in "uv")
        heights = np.tan(v) / np.cos(u)  # In the image's plane.
        np.testing.assert_allclose(heights[1], 2 * heights[0], atol=1e-7)
