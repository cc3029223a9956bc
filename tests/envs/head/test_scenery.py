"""Textured scenes, flow, spectacles and pixels."""

import copy
import dataclasses
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from gazelab import InputError, Percept, Stimulus, Trial, TrialSettings, run_trial
from gazelab.envs.head.policy import TaskPolicy
from gazelab.envs.head.settings import Faults, WalkSettings
from gazelab.envs.head.task import make_gym
from gazelab.experiments.measure import measure, measure_unstabilized, prepare_controller
from gazelab.experiments.stabilize.film import Stage, rows_with_slips
from gazelab.experiments.stabilize.settings import StabilizeSettings
from gazelab.experiments.stabilize.verdict import verdict_on
from gazelab.models import textures
from gazelab.stabilization.head import icub_head

FLOW = TrialSettings(vision="flow", sensors="modern", duration=0.3)


def hold(*_):
    return np.zeros(6)


def blind(image, time):
    return Percept()


def picture(path, colour=(0, 0, 255), **options):
    """A grey image with one coloured square, 100 pixels right of its centre and 60 above it."""
    pixels = np.full((480, 640, 3), 128, np.uint8)
    pixels[170:190, 410:430] = colour
    Image.fromarray(pixels).save(path, **options)
    return path


@pytest.mark.parametrize(
    "changes",
    [
        {"rig": "walk", "duration": 0.7},
        {"spectacles": 0.5},
        {"scene": "drum", "drum_speed_deg_s": 20, "frequency": 0.3},
    ],
)
def test_flow_measures_the_slip_that_is_scored(changes):
    trace = run_trial(dataclasses.replace(FLOW, **changes), hold)
    frames, first = np.unique(trace["frame_time_s"], return_index=True)
    for axis, turn in (("u", "yaw"), ("v", "pitch")):
        moved = np.interp(frames, trace["time_s"], np.cumsum(trace[f"slip_{axis}_deg_s"]) / 100)
        error = trace[f"flow_{turn}_deg_s"][first[1:]] - np.diff(moved) / np.diff(frames)
        assert np.sqrt(np.mean(error**2)) < 0.4
    assert np.hypot(trace["slip_u_deg_s"], trace["slip_v_deg_s"]).max() > 4
    assert trace["slip_u_deg_s"][-1] == pytest.approx(changes.get("drum_speed_deg_s", 0), abs=8)


def test_a_visions_flow_arrives_with_the_cameras_delay_and_faults():
    faults, arrived = Faults(("nan-readings",), 0.09, 0.05), {}

    def control(readings, *_):
        assert readings.target is None or np.isnan(readings.target.value).all()
        if readings.flow is not None:
            arrived[readings.flow.time] = readings.flow.value[0]
        return hold()

    settings = dataclasses.replace(FLOW, faults=faults)
    run_trial(settings, control, vision=lambda image, time: Percept(flow=[time, 0, 0]))
    taken = np.array(list(arrived)) - 0.04
    is_faulty = (taken > 0.09) & (taken < 0.14)
    np.testing.assert_allclose(
        list(arrived.values()), np.where(is_faulty, np.nan, taken), atol=1e-9
    )
    assert is_faulty.sum() == 3


def test_in_a_turn_the_slip_of_a_hidden_target_is_that_of_the_still_scene(tmp_path):
    walk = WalkSettings(steps=2, turn_deg=60, turn_steps=1)
    settings = StabilizeSettings(rig="walk", walk=walk, vision="flow", duration=1.6)
    with Trial(settings, vision=lambda image, time: Percept(flow=[0, 0, 0])) as trial:
        ours = measure(trial, hold)
    assert ours.figures["flow_share"] == 1 and "was hidden" in verdict_on("none", ours, ours)
    for share, blamed in ((0.9, "such as quick phases"), (0.5, "did worse than no control")):
        figures = ours.figures | {"slip_deg_s": 999.0, "clear_share": share}
        assert blamed in verdict_on("predictive", dataclasses.replace(ours, figures=figures), ours)
    speeds = np.hypot(ours.ending["slip_u_deg_s"], ours.ending["slip_v_deg_s"])[1:]
    assert ours.figures["clear_share"] == pytest.approx(np.mean(speeds < 4))
    pd.DataFrame(ours.ending).to_csv(tmp_path / "trace.csv", na_rep="NaN", index=False)
    stage = Stage(settings, None)
    rows = list(rows_with_slips(stage, tmp_path / "trace.csv"))
    row = max((row for row, _ in rows), key=lambda row: row["turn_rate_deg_s"])
    assert row["slip_u_deg_s"] == pytest.approx(row["base_yaw_deg_s"], rel=0.15)
    assert row["slip_u_deg_s"] > 30 and abs(row["true_u_deg"]) < 5
    _, simulated, filmed = np.transpose([slips for _, slips in rows])
    np.testing.assert_allclose(filmed, simulated, atol=0.5)


@pytest.mark.parametrize(("lens", "eye_deg"), [(1, 0), (2, 12)])
def test_an_image_stands_upright_at_the_target_and_spectacles_magnify_it(tmp_path, lens, eye_deg):
    scene = picture(tmp_path / "a.png")
    settings = dataclasses.replace(FLOW, scene=scene, frequency=0, spectacles=lens)
    with Trial(settings, vision=blind) as trial:
        for tick in range(20):
            trial.step(np.radians([0, 0, 0, 0, eye_deg, eye_deg]) * 10 * (tick < 10))
        image = trial.mount.image.astype(int)
    blue = image[..., 2] - image[..., 0]
    row, column = (np.indices(blue.shape) * blue).sum(axis=(1, 2)) / blue.sum()
    camera = icub_head().camera
    # The image has twice the camera's pixels, and the left eye is 34 mm left of its centre.
    right, up = lens * np.array([50 + 0.034 / 1.3 * camera.focal_length_px, 30])
    expected = np.degrees(camera.direction_of(159.5 + right, 119.5 - up)) - [eye_deg, 0]
    np.testing.assert_allclose(np.degrees(camera.direction_of(column, row)), expected, atol=0.05)


@pytest.mark.parametrize("scene", ["room", "drum", "red.png"])
def test_the_ball_is_tracked_in_every_scene(tmp_path, monkeypatch, scene):
    monkeypatch.chdir(tmp_path)
    picture("red.png", colour=(255, 0, 0))
    trace = run_trial(TrialSettings(scene=scene, duration=0.1), hold)
    for axis in "uv":
        np.testing.assert_allclose(trace[f"{axis}_deg"], trace[f"frame_true_{axis}_deg"], atol=0.1)


def test_an_image_is_read_as_a_viewer_shows_it(tmp_path):
    plain = textures.read_image(picture(tmp_path / "a.png"))
    upright, sideways = Image.fromarray(plain), Image.Exif()
    sideways[0x0112] = 6
    upright.rotate(90, expand=True).save(tmp_path / "phone.JPG", exif=sideways, quality=98)
    upright.quantize().save(tmp_path / "palette.gif")
    for name in ("phone.JPG", "palette.gif"):
        assert np.abs(textures.read_image(tmp_path / name) - plain.astype(int)).mean() < 0.5
    Image.fromarray(np.tile(np.uint16([[100, 1100, 4100]]), (30, 10))).save(tmp_path / "deep.png")
    assert textures.read_image(tmp_path / "deep.png")[0, :3, 0].tolist() == [0, 64, 255]
    Image.new("RGBA", (3000, 1500)).save(tmp_path / "clear.tiff", compression="tiff_lzw")
    assert np.array_equal(
        textures.read_image(tmp_path / "clear.tiff"), np.full((640, 1280, 3), 255)
    )


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"scene": "forest"}, "no scene named .*forest"),
        ({"scene": "text.png"}, "damaged, or is not an image"),
        ({"scene": "cut.png"}, "damaged, or is not an image"),
        ({"scene": "tiny.png"}, "too small"),
        ({"scene": "vast.ppm"}, "over 120 million pixels"),
        ({"scene": "plain"}, "textured surface"),
        ({"retina": "geometric"}, "needs rendered frames"),
        ({"target_motion": "jumping"}, "hides the ball"),
        ({"drum_speed_deg_s": 10}, "no --scene drum"),
    ],
)
def test_a_scene_that_cannot_be_used_is_refused(tmp_path, monkeypatch, changes, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text.png").write_text("hello")
    (tmp_path / "cut.png").write_bytes(picture(tmp_path / "a.png").read_bytes()[:500])
    (tmp_path / "vast.ppm").write_text("P6 12000 12000 255 ")
    Image.new("L", (8, 8)).save("tiny.png")
    with pytest.raises(InputError, match=cause):
        run_trial(dataclasses.replace(FLOW, **changes), hold, vision=blind)


def test_only_a_drum_can_turn():
    with pytest.raises(InputError, match='needs scene="drum"'):
        run_trial(TrialSettings(retina="geometric"), hold, Stimulus(surround=0.1))


class Looking(TaskPolicy):
    """Its action depends on all of its observation, so a difference would show in the motion."""

    from_pixels, pixel_binning = True, 4

    def act(self, observation):
        return np.full(6, observation["pixels"].mean() / 255 + observation["readings"].sum() / 50)


def test_a_policy_sees_in_a_trial_the_delayed_pixels_that_gymnasium_gave_it():
    given = {"sensors": "modern", "from_pixels": True, "duration": 0.15}
    env, policy = make_gym("platform", pixel_binning=4, **given), Looking(icub_head("modern"))
    observation, _ = env.reset(seed=1)
    trial, observations, frames = env.environment.physics.trial, [], []
    seed = trial.mount.spec.seed
    while not trial.finished:
        assert observation in env.observation_space
        observations.append(observation["pixels"])
        frames.append(trial.mount.image.reshape(60, 4, 80, 4, 3).mean(axis=(1, 3)))
        observation = env.step(policy.act(observation))[0]
    assert not observations[3].any()
    np.testing.assert_allclose(observations[9], frames[5], atol=0.51)
    angles = trial.mount.drive.angles()
    env.close()
    trace = run_trial(TrialSettings(seed=seed, **given), policy)
    assert trace["eyes_tilt_angle_deg"][-1] == pytest.approx(np.degrees(angles[3]), abs=1e-9)


def test_a_task_observes_flow_in_place_of_the_ball_and_can_be_copied():
    env = make_gym("platform", vision="flow", scene="drum", sensors="modern", frequency=0)
    env.reset(seed=0, options={"drum_speed_deg_s": 10})
    for _ in range(7):
        env.step(np.zeros(6))
    twin = copy.deepcopy(env)
    for _ in range(7):
        (observation, *_, info), (copied, *_) = (e.step(np.zeros(6)) for e in (env, twin))
    np.testing.assert_array_equal(observation, copied)
    np.testing.assert_allclose(np.degrees(observation[16:19]), [0, 0, 10], atol=0.3)
    assert info["slip_deg_s"] == pytest.approx(10, abs=0.01)
    unstabilized = measure_unstabilized(env.environment.physics.trial).figures["slip_deg_s"]
    assert unstabilized == pytest.approx(10, abs=0.01)
    env.close(), twin.close()


def test_a_policy_is_not_scored_on_other_observations_than_its_own():
    settings = StabilizeSettings(controller=f"{__name__}:Looking", retina="geometric")
    with Trial(settings) as trial, pytest.raises(InputError, match="Add --from-pixels"):
        prepare_controller(settings, trial)
    with pytest.raises(InputError, match="divides 320 and 240"):
        make_gym("torso", from_pixels=True, pixel_binning=7)


def test_stabilize_scores_the_examples_policy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "examples")
    np.savetxt("weights.txt", [1, 0])
    given = {"sensors": "modern", "retina": "geometric", "duration": 1}
    settings = StabilizeSettings(controller="own_policy:Trained", **given)
    with Trial(settings) as trial:
        ours = measure(trial, prepare_controller(settings, trial)).figures["slip_deg_s"]
        assert ours < 0.4 * measure_unstabilized(trial).figures["slip_deg_s"]
