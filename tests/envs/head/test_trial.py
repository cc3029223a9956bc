import dataclasses

import numpy as np
import pytest

from gazelab import Command, rotations
from gazelab.analysis.slip import score
from gazelab.envs.head.trace import trace_blocks
from gazelab.errors import InputError
from gazelab.stabilization.controller import Controller


def test_a_seed_gives_one_trial_even_after_a_reset(trial_of):
    trial = trial_of(rig="walk", duration=2)

    def run(seed):
        trial.reset(seed)
        for _ in trial.run(lambda r, *_: np.full(6, r.gyro.value[1] if r.gyro else 0.0)):
            pass
        return trial.data.qpos.copy()

    first, other, again = run(1), run(2), run(1)
    np.testing.assert_array_equal(first, again)
    assert np.abs(first - other).max() > 1e-4


def test_frequency_and_pushes_can_be_set_between_ticks(trial_of):
    trial = trial_of(duration=2)
    furthest = 0.0
    for tick, _ in enumerate(trial.run(lambda *_: np.zeros(6))):
        if tick == 100:
            trial.frequency = 2.0
            trial.push(torque=(0, 0, 3))
        if tick == 120:
            trial.push()
        furthest = max(furthest, trial.data.joint("neck_yaw").qpos[0])
    assert trial.data.joint("crank").qvel[0] == pytest.approx(4 * np.pi, rel=1e-3)
    assert np.degrees(furthest) > 10


def test_moving_target_swings_fifteen_degrees(trace_of):
    trace = trace_of(frequency=0, target_motion="vertical")
    expected = 7.5 * np.sin(2 * np.pi * 0.15 * trace["time_s"])
    np.testing.assert_allclose(trace["true_v_deg"], expected, atol=0.05)


def test_slip_columns_are_the_rate_of_the_true_direction_across_blocks(trace_of):
    trace = trace_of(rig="torso", duration=12)
    for axis in "uv":
        rate = np.diff(trace[f"true_{axis}_deg"]) / np.diff(trace["time_s"])
        np.testing.assert_allclose(trace[f"slip_{axis}_deg_s"][1:], rate, atol=1e-6)
    figures = score(trace, -5)
    assert figures["pixel_slip_deg_s"] == pytest.approx(figures["slip_deg_s"], rel=0.01)


def test_a_rolling_neck_makes_torsional_slip(trace_of):
    trace = trace_of(lambda time: np.radians([0, 10, 0, 0, 0, 0]), frequency=0, duration=0.5)
    assert trace["slip_torsion_deg_s"][-1] == pytest.approx(10, rel=0.01)
    assert trace["head_roll_deg"][-1] == pytest.approx(trace["neck_roll_angle_deg"][-1], abs=0.01)


@pytest.mark.parametrize("command", [np.zeros(5), np.full(6, np.nan), None, "left"])
def test_an_unusable_command_is_refused(trial_of, command):
    with pytest.raises(InputError, match="one finite number"):
        trial_of().step(command)


def test_a_controller_with_its_own_constructor_runs(trial_of):
    class Nod(Controller):
        def __init__(self):
            self.step = 0

        def __call__(self, readings, goal=None, learn=True):
            self.step += 1
            return [0.1, 0, 0, 0, 0, 0]

    controller = Nod()
    (trace,) = trace_blocks(trial_of(frequency=0, duration=1), controller)
    assert controller.step == 101
    assert trace["neck_pitch_angle_deg"][-1] == pytest.approx(np.degrees(0.097), abs=0.05)


@pytest.mark.parametrize("head", ["icub", "biomimetic"])
def test_a_users_controller_can_shift_the_gaze_of_any_head(trial_of, head):
    class Look(Controller):
        def __call__(self, readings, goal=None, learn=True):
            shift = (0.2, -0.1) if readings.time == 0 else None
            return Command(np.zeros(len(self.head.joints)), shift)

    trial = trial_of(head=head, frequency=0, duration=0.4)
    trial.move_target(trial.data.camera("left_eye").xpos + 2 * rotations.vector_of([0.2, -0.1]))
    for _ in trial.run(Look(dataclasses.replace(trial.head, saccades=False))):
        pass
    assert np.degrees(np.hypot(*trial.target_direction())) < 0.3
