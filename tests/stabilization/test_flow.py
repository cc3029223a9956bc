"""`Flow`, on scenes that are ray-traced here."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import ndimage
from scipy.spatial.transform import Rotation

from gazelab.errors import InputError
from gazelab.stabilization.head import Camera
from gazelab.stabilization.vision import Flow

CAMERA, FRAME = Camera(), 1 / 60
NOISE = np.random.default_rng(0).standard_normal((512, 512))
TEXTURE = sum(size * ndimage.gaussian_filter(NOISE, size, mode="wrap") for size in (1.5, 4, 12))
TEXTURE = ndimage.spline_filter(120 + 30 * TEXTURE / TEXTURE.std(), mode="grid-wrap")


def mottled(y, z):
    return ndimage.map_coordinates(TEXTURE, [250 * z, 250 * y], prefilter=False, mode="grid-wrap")


def view(turn_deg=(0, 0, 0), place=(0, 0, 0), camera=CAMERA, paint=mottled, distance=1.0):
    """A wall across x, from a camera that has turned by a rotation vector and moved (m)."""
    up, left = np.indices((camera.height_px, camera.width_px))
    rays = np.dstack([0 * up + camera.focal_length_px, left.mean() - left, up.mean() - up])
    rays = rays @ Rotation.from_rotvec(turn_deg, degrees=True).as_matrix().T
    points = place + rays * (distance - place[0]) / rays[..., :1]
    return paint(points[..., 1] / distance, points[..., 2] / distance)


def pixels(image):
    return np.round(image).clip(0, 255).astype(np.uint8)


def velocity(first, second, camera=CAMERA):
    """In °/s."""
    flow = Flow(camera)
    assert flow(pixels(first), 5.0) is None
    found = flow(pixels(second), 5.0 + FRAME)
    return None if found is None else np.degrees(found)


STILL, RATE = view(), np.array([20, -35, 50])
TURNED = view(RATE * FRAME)


@settings(max_examples=12)
@given(st.tuples(*[st.floats(-150, 150)] * 3))
def test_it_finds_any_rotation(rate):
    assert_allclose(velocity(STILL, view(np.multiply(rate, FRAME))), rate, atol=0.15)


@pytest.mark.parametrize("corner", [(0, 0), (60, 80)])
@pytest.mark.parametrize("shift", [0, 2, 9])
def test_a_bold_object_over_a_quarter_of_the_view_is_left_out(corner, shift):
    first, second, (top, left) = STILL.copy(), TURNED.copy(), corner
    thing = 120 + 2 * (STILL[::-1] - 120)
    first[top : top + 120, left : left + 160] = thing[:120, shift : shift + 160]
    second[top : top + 120, left : left + 160] = thing[:120, :160]
    assert_allclose(velocity(first, second), RATE, atol=0.2)


def test_noise_blur_and_a_change_of_exposure_do_little():
    noise = np.random.default_rng(1).normal(0, 5, (2, *STILL.shape))
    second = 1.4 * ndimage.gaussian_filter(TURNED, 2) - 20
    found = velocity(ndimage.gaussian_filter(STILL, 1.5) + noise[0], second + noise[1])
    assert_allclose(found, RATE, atol=0.5)


@pytest.mark.parametrize("noise", [0, 3])
def test_stripes_show_the_turn_across_them(noise):
    def stripes(y, z):
        return 128 + 100 * np.tanh(3 * np.sin(60 * np.arctan(y)))

    frames = [view(turn, paint=stripes) for turn in ((0, 0, 0), (0, 0, 40 * FRAME))]
    frames += np.random.default_rng(2).normal(0, noise, (2, *STILL.shape))
    assert_allclose(velocity(*frames), [0, 0, 40], atol=0.5)


def test_with_translation_it_gives_the_motion_of_the_main_surface_at_the_centre():
    # 0.6 m/s forward and 0.2 m/s to the left, 1.3 m from a board with a far wall beside it.
    frames = []
    for place in np.outer([0, FRAME], [0.6, 0.2, 0]):
        frames.append(view(place=place, distance=1.3))
        frames[-1][:, :110] = view(place=place, distance=6)[:, :110]
    assert_allclose(velocity(*frames), [0, 0, np.degrees(0.2 / 1.3)], atol=0.2)


def test_its_sum_does_not_drift():
    rng, flow = np.random.default_rng(3), Flow(CAMERA)
    frames = (pixels(STILL + rng.normal(0, 4, STILL.shape)) for _ in range(120))
    found = [flow(frame, count * FRAME) for count, frame in enumerate(frames)][1:]
    assert abs(np.degrees(np.mean(found, axis=0))).max() < 0.01


@pytest.mark.parametrize("size", [(64, 48), (200, 200), (853, 481)])
def test_an_rgb_image_of_any_size_will_do(size):
    camera = Camera(width_px=size[0], height_px=size[1])

    def paint(y, z):
        return np.dstack([mottled(*np.multiply([y, z], min(size[1] / 240, 1)))] * 3)

    frames = [view(turn, camera=camera, paint=paint) for turn in (0 * RATE, RATE * FRAME)]
    assert_allclose(velocity(*frames, camera), RATE, atol=1 if size[1] < 100 else 0.15)


@pytest.mark.parametrize(
    "frames",
    [
        (0 * STILL, 0 * STILL),
        (STILL, 0 * STILL + 128),
        (STILL / 30, TURNED / 30),
        (STILL, view(place=(0, 0.9, 0.7))),
        np.random.default_rng(4).normal(128, 10, (2, *STILL.shape)),
    ],
)
def test_blank_dark_and_unrelated_images_give_none(frames):
    assert velocity(*frames) is None


def test_it_spans_dropped_frames_restarts_with_the_clock_and_pickles():
    flow = Flow(CAMERA)
    flow.warm_up()
    flow(pixels(TURNED), 9.0)
    assert flow(pixels(STILL), 0.0) is None
    flow = pickle.loads(pickle.dumps(flow))
    assert_allclose(np.degrees(flow(pixels(view(4 * RATE * FRAME)), 4 * FRAME)), RATE, atol=0.1)


@pytest.mark.parametrize(
    ("image", "cause"), [(STILL, "needs uint8"), (pixels(STILL).T, "Correct width_px")]
)
def test_a_wrong_image_names_the_cause(image, cause):
    with pytest.raises(InputError, match=cause):
        Flow(CAMERA)(image, 0.0)


def test_importing_vision_loads_neither_opencv_nor_numba():
    code = "import sys, gazelab.stabilization.vision; assert not {'cv2', 'numba'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", code], check=True)
