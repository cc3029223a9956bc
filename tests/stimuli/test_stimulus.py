import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from gazelab import BasePose, InputError, Phase, Stimulus, Trial, TrialSettings, run_trial
from gazelab.stimuli.body_motion import TorsoSway
from gazelab.stimuli.stimulus import World

SETTINGS = TrialSettings(retina="geometric", duration=2)
VECTORS = st.lists(st.floats(-1, 1), min_size=3, max_size=3).map(np.array)


def hold(*_):
    return np.zeros(6)


@given(st.lists(st.floats(0.01, 5), min_size=1, max_size=6), st.floats(0.01, 0.99))
def test_each_phase_has_its_own_clock_and_leaves_the_other_signals(durations, share):
    phases = [
        Phase(str(i), d, Stimulus(lens=lambda t: t) if i % 2 else Stimulus())
        for i, d in enumerate(durations)
    ]
    world = Stimulus(lens=lambda t: -t, phases=phases).over(World(TorsoSway(), 14.0, ""))
    assert world.duration == pytest.approx(sum(durations))
    for i, duration in enumerate(durations):
        time = sum(durations[:i]) + share * duration
        assert world.phase(time) == i and world.frequency(time) == 1
        assert world.lens(time) == pytest.approx(share * duration if i % 2 else -time)


@given(VECTORS, VECTORS, st.floats(0.1, 1))
def test_a_poses_velocity_is_in_the_bases_own_frame(start, rate, time):
    def rotation(time):
        return (Rotation.from_rotvec(start / 2) * Rotation.from_rotvec(rate * time)).as_rotvec()

    _, velocity = BasePose(rotation, lambda time: start * time**2).pose(time)
    np.testing.assert_allclose(velocity, [*(2 * start * time), *rate], atol=1e-6)


def test_the_base_follows_a_pose_with_translation():
    def wave(time):
        return np.sin(2 * np.pi * np.multiply.outer(time, [0.7, 1.3, 2.0]))

    motion = BasePose(lambda time: 0.1 * wave(time), lambda time: 0.05 * wave(time))
    trace = run_trial(SETTINGS, hold, Stimulus(motion))
    position = np.column_stack([trace[f"stage_{axis}_position_m"] for axis in "xyz"])
    quat = np.column_stack([trace[f"base_quat_{part}"] for part in "wxyz"])
    turn = Rotation.from_quat(quat, scalar_first=True).as_rotvec()
    np.testing.assert_allclose(position, 0.05 * wave(trace["time_s"]), atol=6e-4)
    np.testing.assert_allclose(turn, 0.1 * wave(trace["time_s"]), atol=1.2e-3)


def test_signals_reach_the_rig_the_camera_and_the_controller():
    phases = [
        Phase("still", 1, Stimulus(pace=0, target=[0, -0.13, 0])),
        Phase("dark", 1, Stimulus(light=False, goal=(0.1, 0.2))),
    ]
    goals = []
    with Trial(SETTINGS, stimulus=Stimulus(frequency=2, phases=phases)) as trial:
        for _ in trial.run(lambda readings, goal, learn: goals.append(goal) or hold()):
            if trial.time == 0.5:
                assert trial.phase == "still"
                assert np.tan(trial.mount.frame.direction[0]) == pytest.approx(0.164 / 1.3, 1e-3)
        assert (trial.phase, trial.readings.target) == ("dark", None)
        assert trial.data.joint("crank").qvel[0] == pytest.approx(4 * np.pi, rel=1e-3)
    assert goals == [None] * 100 + [(0.1, 0.2)] * 101


@pytest.mark.parametrize(
    ("signals", "cause"),
    [
        ({"target": lambda time: [0, 0]}, "target is .* not three finite numbers"),
        ({"target": lambda time: [0, 0, np.nan if time > 0.5 else 0]}, "At 0.5\\d s the target"),
        ({"frequency": np.nan}, "frequency"),
        ({"lens": 0}, "lens"),
        ({"motion": BasePose(), "frequency": 2}, "Only the platform and the torso"),
        ({"motion": BasePose(rotation=lambda time: time)}, "rotation is"),
        ({"phases": [Phase("blink", 0)]}, "'blink' must last longer"),
        ({"phases": [Phase("turn", 1, Stimulus(BasePose()))]}, "'turn' may set only"),
    ],
)
def test_an_unusable_stimulus_names_the_cause(signals, cause):
    with pytest.raises(InputError, match=cause):
        run_trial(SETTINGS, hold, Stimulus(**signals))
