"""A subject's stimulus: the table, the timeline that builds one, and the gaze-contingent form."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.spatial.transform import Rotation

from gazelab.errors import InputError
from gazelab.stimuli.conditions import Conditions, Gaze
from gazelab.stimuli.contingent import GazeContingent
from gazelab.stimuli.table import StimulusTable
from gazelab.stimuli.timeline import Timeline

quick = settings(max_examples=25)
NAN = np.nan


@quick
@given(st.lists(st.tuples(st.floats(0.1, 5), st.floats(-40, 40)), min_size=2), st.floats(-9, 9))
def test_values_are_linear_between_rows(rows, start):
    intervals, values = np.transpose(rows)
    time = start + np.cumsum(intervals)
    table = StimulusTable(time, head_tilt_deg=values)
    sampled = table.sample(np.linspace(-1, table.duration + 1, 50))
    assert sampled.time_s[0] == approx(time[0] - 1)
    assert sampled.head_tilt_deg == approx(np.interp(sampled.time_s, time, values), abs=1e-6)
    assert (sampled.target_distance_m == 2).all() and (sampled.light == 1).all()


def test_a_step_has_happened_at_its_own_time():
    table = StimulusTable([0, 0.7, 0.7, 1], target_azimuth_deg=[0, 0, 10, 10])
    ticks = np.cumsum(np.full(1000, 0.001))
    assert table.sample(ticks).target_azimuth_deg.tolist() == [0] * 699 + [10] * 301


def test_a_target_stays_until_an_empty_row_and_returns_with_a_full_one():
    table = StimulusTable([0, 1, 2, 3], target_elevation_deg=[5, NAN, 8, 10])
    sampled = table.sample(np.array([0.5, 1, 1.9, 2.5]))
    assert sampled.target_elevation_deg == approx([5, NAN, NAN, 9], nan_ok=True)
    assert np.isnan(sampled.target_position()[1:3]).all()


@quick
@given(*[st.floats(-80, 80)] * 3)
def test_the_head_turns_by_azimuth_then_elevation_then_tilt(azimuth, elevation, tilt):
    angles = {"head_azimuth_deg": azimuth, "head_elevation_deg": elevation, "head_tilt_deg": tilt}
    sampled = StimulusTable([0, 1], head_up_m=0.3, **angles).sample(np.zeros(1))
    turn = Rotation.from_euler("ZYX", [-azimuth, -elevation, tilt], degrees=True)
    assert sampled.head_orientation()[0] == approx(turn.as_quat(scalar_first=True))
    x, y, z = turn.inv().apply([2.1, 0, -0.3]) - [0.1, -0.03, 0]
    seen = np.degrees([np.arctan2(-y, x), np.arctan2(z, np.hypot(x, y))])
    assert sampled.target_from(0.03)[0] == approx(seen, abs=1e-9)


@pytest.mark.parametrize(
    ("time", "columns", "message"),
    [
        ([0, 2, 1], {}, "Row 3.*goes back"),
        ([0, NAN, 1], {}, "Row 2.*missing"),
        ([0, 1, 3601], {}, "Row 3.*3600 s"),
        ([5], {}, "Row 1.*lasts 0 s"),
        ([0, 1, 1], {"head_tilt_deg": [0, 0, 30]}, "Row 3.*1000°/s"),
        ([0, 0.01], {"head_azimuth_deg": [359, 0]}, "Row 2.*wrap"),
        ([0, 1], {"head_up_m": [0, 21]}, "Row 2.*20 m/s"),
        ([0, 1], {"target_distance_m": [2, 0]}, "Row 2.*0.05 to 1000"),
        ([0, 1], {"target_azimuth_deg": [0, np.inf]}, "Row 2.*limits"),
        ([0, 1], {"light": [1, NAN]}, "Row 2.*light is empty"),
        ([0, 1], {"target_azimuth_deg": 0, "target_distance_m": [NAN, 1]}, "Row 1.*empty"),
        ([0, 1], {"lihgt": 1}, "no column lihgt"),
        ([0, 1], {"light": [1, 1, 1]}, "3 values for 2 times"),
    ],
)
def test_a_stimulus_beyond_the_limits_is_refused_with_its_row(time, columns, message):
    with pytest.raises(InputError, match=message):
        StimulusTable(time, **columns)


def test_a_timeline_is_the_table_that_it_describes():
    line = Timeline(light=0).hold(1).phase("go").step(target_azimuth_deg=-3)
    line.ramp(1, target_azimuth_deg=17).ease(0.2, head_azimuth_deg=20).curve(1, head_up_m=np.sin)
    sampled = line.table().sample(np.array([0.9, 1, 1.5, 2.1, 2.101, 3.2]))
    assert line.phases == [(1, "go")] and line.time == approx(3.2) and not sampled.light.any()
    assert sampled.target_azimuth_deg == approx([0, -3, 7, 17, 17, 17])
    assert sampled.head_azimuth_deg == approx([0, 0, 0, 10, 10.2, 20], abs=1e-3)
    assert sampled.head_up_m[-1] == approx(np.sin(1))


def redrawn(stimulus, elapsed, gaze):
    values = np.array(stimulus.sample(np.array(elapsed)))
    stimulus.update(values, gaze)
    return Conditions(*values)


def test_a_display_is_redrawn_from_the_gaze():
    def redraw(gaze):
        return {"target_azimuth_deg": gaze.azimuth_deg + 2} if gaze.time_s > 10.5 else None

    stimulus = GazeContingent(StimulusTable([10, 11], target_azimuth_deg=NAN), redraw)
    early, late = (redrawn(stimulus, [t, t + 0.001], Gaze(t, 5, 0, 0)) for t in (0, 0.6))
    assert np.isnan(early.target_position()).all()
    assert late.target_from() == approx(np.array([[7, 0], [7, 0]]))


@pytest.mark.parametrize(
    "changes",
    [{"head_tilt_deg": 1}, {"target_distance_m": 0}, {"light": NAN}, 5.0, {"light": "on"}],
)
def test_a_bad_redraw_is_refused(changes):
    stimulus = GazeContingent(StimulusTable([0, 1]), lambda gaze: changes)
    with pytest.raises(InputError, match="redraw"):
        redrawn(stimulus, [0.0], Gaze(0, 0, 0, 0))


@pytest.mark.parametrize("duration", [0, 0.0004, -1, NAN, np.inf, 1e7])
def test_a_movement_of_an_impossible_duration_is_refused(duration):
    with pytest.raises(InputError, match="A duration must be"):
        Timeline().ease(duration, target_azimuth_deg=5)
