"""`vision.Flow` beside OpenCV's dense DIS flow with a rotation fit, on photographs.

python benchmarks/flow.py [--tuning] [--frames N] [CONDITION...]

A camera of 320 × 240 pixels and 50° turns about all three axes at 60 Hz, at up to 60 °/s, in front
of each of scikit-image's photographs. Frames are rendered at twice the size and averaged.
"""

import argparse
import itertools
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.transform import Rotation
from skimage import data

from gazelab.stabilization.head import Camera
from gazelab.stabilization.vision import Flow

TUNING = ("camera", "grass", "coffee")
UNSEEN = ("astronaut", "brick", "chelsea", "gravel", "rocket", "coins")
CAMERA = Camera()
TO_OPTICAL = np.array([[0.0, -1, 0], [0, 0, -1], [1, 0, 0]])


class Condition(NamedTuple):
    speed_deg_s: float = 60
    noise: float = 1
    """Standard deviation in grey levels."""
    blur_px: float = 0
    exposure: float = 0
    """Each frame's gain is up to this much over or under 1."""
    has_object: bool = False
    """Another photograph covers a quarter of the view, and moves by itself."""


CONDITIONS = {
    "plain": Condition(),
    "slow": Condition(speed_deg_s=2),
    "fast": Condition(speed_deg_s=200),
    "noise": Condition(noise=8),
    "blur": Condition(blur_px=3, noise=2),
    "exposure": Condition(exposure=0.25),
    "object": Condition(has_object=True),
    "all": Condition(noise=5, blur_px=1.5, exposure=0.15, has_object=True),
}


def photograph(name: str) -> np.ndarray:
    image = getattr(data, name)()
    return image if image.ndim == 3 else np.dstack([image] * 3)


def intrinsics(focal_length: float, width: int, height: int) -> np.ndarray:
    pinhole = [[focal_length, 0, (width - 1) / 2], [0, focal_length, (height - 1) / 2], [0, 0, 1]]
    return np.array(pinhole) @ TO_OPTICAL


def film(name: str, condition: Condition, frames: int, seed: int) -> Iterator[tuple]:
    """Each frame, and the true angular velocity since the one before it."""
    rng, scene = np.random.default_rng(seed), photograph(name)
    width, height = 2 * CAMERA.width_px, 2 * CAMERA.height_px
    to_scene = intrinsics(0.75 * scene.shape[0], scene.shape[1], scene.shape[0])
    from_view = np.linalg.inv(intrinsics(2 * CAMERA.focal_length_px, width, height))
    rates, phases = 2 * np.pi * rng.uniform(1, 2.5, 3), rng.uniform(0, 2 * np.pi, 3)
    thing = cv2.resize(photograph("immunohistochemistry"), (width // 2, height // 2))
    start = rng.uniform(0, 2 * np.pi, 2)
    before = Rotation.identity()
    for now in np.arange(frames) / CAMERA.rate_hz:
        angles = np.radians(condition.speed_deg_s) / rates * np.sin(rates * now + phases)
        pose = Rotation.from_rotvec(angles)
        view = cv2.warpPerspective(
            scene,
            to_scene @ pose.as_matrix() @ from_view,
            (width, height),
            flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REFLECT,
        )
        if condition.has_object:
            place = (1 + np.sin(start + now * np.array([2, 1.3]))) * [width / 4, height / 4]
            left, top = place.astype(int)
            view[top : top + height // 2, left : left + width // 2] = thing
        view = cv2.resize(
            view.astype(np.float32), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA
        )
        if condition.blur_px:
            view = cv2.GaussianBlur(view, (0, 0), condition.blur_px)
        view *= 1 + condition.exposure * rng.uniform(-1, 1)
        view += condition.noise * rng.standard_normal((*view.shape[:2], 1), np.float32)
        velocity = (before.inv() * pose).as_rotvec() * CAMERA.rate_hz
        yield now, view.round().clip(0, 255).astype(np.uint8), velocity
        before = pose


class DenseFlow:
    """DIS at its fast preset, sampled every 8 pixels, and a rotation by Tukey's biweight."""

    def __init__(self, camera: Camera) -> None:
        self._dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self._grid = np.s_[12:-12:8, 12:-12:8]
        rows, columns = np.indices((camera.height_px, camera.width_px))
        self._pixels = np.column_stack([columns[self._grid].ravel(), rows[self._grid].ravel()])
        self._centre = (np.array([camera.width_px, camera.height_px]) - 1) / 2
        self._focal_length, self._last = camera.focal_length_px, None

    def __call__(self, image: np.ndarray, now: float) -> np.ndarray | None:
        last, self._last = self._last, (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), now)
        if last is None:
            return None
        shifts = self._dis.calc(last[0], self._last[0], None)[self._grid].reshape(-1, 2)
        x, y = ((self._pixels + shifts / 2 - self._centre) / self._focal_length).T
        design = np.hstack([[y, -x * y, 1 + x * x], [-x, -1 - y * y, x * y]])
        wanted = shifts.T.ravel()
        errors = (shifts - np.median(shifts, axis=0)).T.ravel()
        for _ in range(6):
            sizes = np.hypot(*errors.reshape(2, -1))
            weights = np.tile((1 - (sizes / (3 * np.median(sizes) + 1e-6)) ** 2).clip(0) ** 2, 2)
            turn = np.linalg.solve(design * weights @ design.T, design * weights @ wanted)
            errors = wanted - turn @ design
        return turn / self._focal_length / (now - last[1])


def run(estimate: Callable, frames: list[tuple]) -> tuple[np.ndarray, list[float]]:
    """The errors in °/s, NaN where there is no estimate, and the CPU time of each call."""
    errors, times = [], []
    for now, image, truth in frames:
        start = time.process_time()
        velocity = estimate(image, now)
        times.append(time.process_time() - start)
        errors.append(np.full(3, np.nan) if velocity is None else np.degrees(velocity - truth))
    return np.array(errors[1:]), times[1:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conditions", nargs="*", default=list(CONDITIONS))
    parser.add_argument("--tuning", action="store_true", help="use the photographs of development")
    parser.add_argument("--frames", type=int, default=60)
    flags = parser.parse_args()
    cv2.setNumThreads(1)
    Flow(CAMERA).warm_up()
    names, first_seed = (TUNING, 100) if flags.tuning else (UNSEEN, 0)
    print("RMS errors in °/s: over all photographs (the worst photograph). Drift is in °/s too.")
    print(
        "| Condition | Method | Pitch and yaw | Roll | Drift | No estimate | ms |\n"
        + "|---" * 7
        + "|"
    )
    for condition in flags.conditions:
        results = {Flow: [], DenseFlow: []}
        for seed, name in enumerate(names, first_seed):
            frames = list(film(name, CONDITIONS[condition], flags.frames, seed))
            for method, runs in results.items():
                runs.append(run(method(CAMERA), frames))
        for method, runs in results.items():
            errors = np.array([errors for errors, _ in runs])
            squares = np.nanmean(errors**2, axis=1)
            cells = [
                f"{np.sqrt(each.mean()):.3f} ({np.sqrt(each.max()):.3f})"
                for each in (squares[:, 1:].mean(1), squares[:, 0])
            ]
            drift = np.sqrt(np.mean(np.nanmean(errors[..., 1:], axis=1) ** 2))
            cost = 1000 * np.mean(list(itertools.chain(*(times for _, times in runs))))
            cells += [f"{drift:.3f}", f"{np.isnan(errors).mean():.1%}", f"{cost:.2f}"]
            print(f"| {condition} | {method.__name__} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
