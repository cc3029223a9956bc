import mujoco
import numpy as np
import pytest

from gazelab.analysis.slip import score
from gazelab.envs.head.settings import WalkSettings
from gazelab.stimuli import gait

TABLE_3 = {True: (3.06, 2.59, 6.58), False: (5.85, 4.12, 8.20)}


@pytest.mark.parametrize("torso_control", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_unstabilized_walk_is_within_20_percent_of_table_3(trace_of, torso_control, seed):
    figures = score(trace_of(rig="walk", walk=WalkSettings(torso_control), seed=seed))
    ours = [figures[name] for name in ("head_pitch_deg_s", "head_roll_deg_s", "slip_v_deg_s")]
    np.testing.assert_allclose(ours, TABLE_3[torso_control], rtol=0.2)


@pytest.mark.parametrize("torso_control", [True, False])
def test_heel_strikes_carry_a_tenth_of_the_vertical_slip(trace_of, monkeypatch, torso_control):
    walks = [{"rig": "walk", "walk": WalkSettings(torso_control), "seed": s} for s in range(3)]
    whole = np.concatenate([trace_of(**walk)["slip_v_deg_s"] for walk in walks])
    monkeypatch.setattr(gait, "heel_strike_ring", lambda time, *_: 0 * time)
    ring = whole - np.concatenate([trace_of(**walk)["slip_v_deg_s"] for walk in walks])
    assert np.mean(ring**2) / np.mean(whole**2) == pytest.approx(0.1, abs=0.015)
    spectrum = np.abs(np.fft.rfft(ring[:900]))
    assert np.fft.rfftfreq(900, 0.01)[spectrum.argmax()] == pytest.approx(8, abs=1.2)


def test_step_time_varies_by_three_percent():
    strikes = gait.Walk(100, True, np.random.default_rng(0)).heel_strikes
    assert np.diff(strikes).mean() == pytest.approx(1, abs=0.01)
    assert np.diff(strikes).std() == pytest.approx(0.03, rel=0.25)


def test_the_pelvis_keeps_the_zero_moment_point_under_the_stance_foot(trial_of):
    trial = trial_of(rig="walk")
    data, checked = trial.data, 0
    for _ in trial.run(lambda *_: np.zeros(6)):
        feet = np.array([data.body(f"{side}_foot").xpos for side in ("left", "right")])
        if np.ptp(feet[:, 2]) > 0.01:
            zmp = data.qpos[:2] - 0.6 / 9.81 * data.qacc[:2]
            assert np.abs(zmp - feet[feet[:, 2].argmin(), :2]).max() < 0.02
            checked += 1
    assert checked > 500
    np.testing.assert_allclose(feet[:, :2], [[1.28, 0.06], [1.12, -0.06]], atol=1e-6)
    assert data.body("target").xpos[0] == pytest.approx(1.28 + 1.3)


def test_the_legs_stay_joined(trial_of):
    trial = trial_of(rig="walk", walk=WalkSettings(torso_control=False))

    def point(name, offset):
        turned = np.zeros(3)
        mujoco.mju_rotVecQuat(turned, offset, trial.data.body(name).xquat)
        return trial.data.body(name).xpos + turned

    chain = [("pelvis", [0, 0.06, -0.08]), ("left_thigh", [0, 0, -0.26])]
    chain += [("left_shank", [0, 0, -0.26])]
    for _ in trial.run(lambda *_: np.zeros(6)):
        for (upper, end), lower in zip(chain, ("thigh", "shank", "foot"), strict=True):
            assert np.linalg.norm(point(upper, end) - point(f"left_{lower}", [0, 0, 0])) < 0.008
