import numpy as np
import pytest
from numpy.testing import assert_allclose

from gazelab import rotations
from gazelab.analysis import coordination, kinematics, listing, main_sequence

RANDOM = np.random.default_rng(0)


def quat_of(r):
    quat = np.concatenate([np.ones_like(r[..., :1]), r], axis=-1)
    return quat / np.linalg.norm(quat, axis=-1, keepdims=True)


def test_the_duration_rule_waits_out_a_short_pause():
    speed = np.zeros((2, 100))
    speed[0, 5:30], speed[0, 39:50] = 100, 2
    speed[1, 5:] = 100
    assert kinematics.end_sample(speed).tolist() == [50, 99]


def test_the_filter_is_3_db_down_at_its_cutoff():
    wave = np.sin(2 * np.pi * 40 * np.arange(1000) / 1000)
    assert kinematics.low_pass(wave, 40)[0][100:900].std() == pytest.approx(0.5, rel=0.01)


def test_the_main_sequence_fit_recovers_its_constants():
    amplitude = np.linspace(2, 40, 50)
    duration = 2.7 * amplitude + 23
    fit = main_sequence.fit(amplitude, duration, 1700 * amplitude / duration)
    assert_allclose([fit.c1_ms_deg, fit.c2_ms, fit.c3, fit.r2_peak], [2.7, 23, 1.7, 1])
    assert main_sequence.median_near(amplitude, duration, 30) == pytest.approx(104, abs=1)


def test_a_tilted_plane_has_its_thickness_and_obeys_the_half_angle_rule():
    r = RANDOM.uniform(-0.2, 0.2, (2000, 2, 3))
    r[..., 0] = 0.1 * r[..., 1] - 0.05 * r[..., 2]
    plane = listing.fit_plane(quat_of(r[:, 0] + RANDOM.normal(0, 0.005, (2000, 1)) * [1, 0, 0]))
    assert_allclose(
        [plane.p, plane.q, plane.fitted_sd_deg], [0.1, -0.05, np.degrees(0.01)], rtol=0.05
    )
    assert plane.raw_sd_deg > 2 * plane.fitted_sd_deg
    paths = quat_of(np.linspace(r[:, 0], r[:, 1], 20, axis=1))
    assert listing.axis_tilt(*coordination.at_peak(paths))[2] == pytest.approx(0.5, abs=0.02)


def test_donders_sd_is_that_of_the_twist():
    twist = np.radians([1.0, 2.0, 3.0])
    assert listing.donders_sd_deg(
        rotations.from_gaze(np.full((3, 2), 0.2), twist)
    ) == pytest.approx(1)


def test_straight_saccades_are_cross_coupled_and_staggered_ones_are_not():
    direction, time = np.linspace(-1.4, 1.4, 29), np.linspace(0, 1, 50)

    def r2(vertical_progress):
        right = np.outer(np.cos(direction), np.sin(time * np.pi / 2))
        gaze = 0.1 * np.stack([right, np.outer(np.sin(direction), vertical_progress)], axis=-1)
        return coordination.cross_coupling(
            coordination.at_peak(rotations.from_gaze(gaze))[1], direction
        )[1]

    assert r2(np.sin(time * np.pi / 2)) > 0.999
    assert r2(np.minimum(4 * time, 1)) < 0.5


def test_antagonist_correlations_are_pearsons():
    command = RANDOM.normal(size=(1, 30, 6))
    expected = np.corrcoef(command[0].T)[[0, 2, 4], [1, 3, 5]]
    assert_allclose(coordination.antagonist_correlations(command)[0], expected)
