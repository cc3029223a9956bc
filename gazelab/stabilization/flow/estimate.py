"""The camera's rotation between two pyramids, from the coarsest level to the finest."""

import functools

import numpy as np
from numpy.typing import NDArray

from gazelab.kernels import Array, kernel
from gazelab.stabilization.flow import tiles
from gazelab.stabilization.flow.pyramid import Level
from gazelab.stabilization.flow.rotation_fit import ROTATION, fit_rotation, image_motion

PLENTY = 0.2
"""If fewer than this share of the finest tiles' measurements are inliers, as in a blurred and noisy
image, the next level is tried too."""


def estimate_rotation(
    before: list[Level],
    after: list[Level],
    focal_length: float,
    expected: Array,
    dissent: dict[int, Array],
) -> Array | None:
    """The rotation vector from one image to the next, in rad, or None if they do not show it.

    Args:
        before: The earlier image's pyramid.
        after: The later one's.
        focal_length: In the original image's pixels.
        expected: The rotation to try first.
        dissent: Each level's record for `fit_rotation`. Give an empty one at the start of a run.
    """
    found, shifts = [], np.zeros((1, 1, 2))
    for old, new in zip(before[::-1], after[::-1], strict=True):
        shape, focal = old.pixels.shape, focal_length / old.scale
        columns, rows, motion, parents = _layout(shape, old.centre, focal, shifts.shape[:-1])
        guesses = _guesses(motion, expected, shifts.reshape(-1, 2), parents)
        shifts, measurements = tiles.track(old.pixels, new.pixels, columns, rows, guesses)
        found.append((measurements, old.centre, focal))
    best, largest_share = None, 0.0
    for level, (measurements, centre, focal) in enumerate(found[:-3:-1]):
        count = len(measurements) * len(measurements[0])
        record = dissent.setdefault(level, np.zeros(count))
        rotation, inliers = fit_rotation(measurements, centre, focal, record) or (None, 0)
        share = inliers / (2 * count)
        if share > 2 * largest_share:
            best, largest_share = rotation, share
        if share > PLENTY:
            break
    return best


@kernel
def _guesses(motion: Array, expected: Array, above: Array, parents: NDArray[np.int64]) -> Array:
    """For each tile: the expected shift, those of its parents in the level above, and none."""
    rows, columns, count = parents.shape
    guesses = np.zeros((rows, columns, count + 2, 2))
    for i, j, axis in np.ndindex(rows, columns, 2):
        for term in range(ROTATION):
            guesses[i, j, 0, axis] += motion[i, j, axis, term] * expected[term]
        for k in range(count):
            guesses[i, j, k + 1, axis] = 2 * above[parents[i, j, k], axis]
    return guesses


@functools.lru_cache(64)
def _layout(
    shape: tuple[int, int], centre: tuple[float, float], focal_length: float, above: tuple[int, ...]
) -> tuple[NDArray[np.int64], NDArray[np.int64], Array, NDArray[np.int64]]:
    """A level's grid, each tile's shift for 1 rad about each axis, and its four nearest parents.

    `above` is the shape of the grid of the level above.
    """
    columns, rows = tiles.grid(shape)
    xs = (columns + tiles.MIDDLE - centre[0]) / focal_length
    ys = (rows + tiles.MIDDLE - centre[1]) / focal_length
    motion = focal_length * np.array([[image_motion(x, y) for x in xs] for y in ys])
    downs = np.linspace(0, above[0] - 1, len(rows))
    acrosses = np.linspace(0, above[1] - 1, len(columns))
    parents = [
        np.add.outer(down(downs) * above[1], across(acrosses))
        for down in (np.floor, np.ceil)
        for across in (np.floor, np.ceil)
    ]
    return columns, rows, motion, np.stack(parents, axis=-1).astype(np.int64)
