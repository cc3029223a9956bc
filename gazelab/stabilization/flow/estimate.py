"""The camera's rotation between two pyramids, from the coarsest level to the finest."""

import functools

import numpy as np
from numpy.typing import NDArray

from gazelab.kernels import Array
from gazelab.stabilization.flow import tiles
from gazelab.stabilization.flow.pyramid import Level
from gazelab.stabilization.flow.rotation_fit import ROTATION, fit_rotation, image_motion

PLENTY = 0.2
"""If fewer than this share of the finest tiles' measurements are inliers, as in a blurred and noisy
image, the next level is tried too."""


def estimate_rotation(
    before: list[Level], after: list[Level], focal_length: float, expected: Array
) -> Array | None:
    """The rotation vector from one image to the next, in rad, or None if they do not show it.

    Args:
        before: The earlier image's pyramid.
        after: The later one's.
        focal_length: In the original image's pixels.
        expected: The rotation to try first.
    """
    found, shifts = [], np.zeros((1, 1, 2))
    for old, new in zip(before[::-1], after[::-1], strict=True):
        shape, focal = old.pixels.shape, focal_length / old.scale
        columns, rows, motion, parents = _layout(shape, old.centre, focal, shifts.shape[:-1])
        from_above = 2 * shifts.reshape(-1, 2)[parents]
        still = np.zeros((*parents.shape[:2], 1, 2))
        guesses = np.concatenate([motion @ expected, from_above, still], axis=2)
        shifts, measurements = tiles.track(old.pixels, new.pixels, columns, rows, guesses)
        found.append((measurements, old.centre, focal))
    best, largest_share = None, 0.0
    for measurements, centre, focal in found[:-3:-1]:
        rotation, inliers = fit_rotation(measurements, centre, focal) or (None, 0)
        share = inliers / measurements[..., 0].size
        if share > 2 * largest_share:
            best, largest_share = rotation, share
        if share > PLENTY:
            break
    return best


@functools.lru_cache(64)
def _layout(
    shape: tuple[int, int], centre: tuple[float, float], focal_length: float, above: tuple[int, ...]
) -> tuple[NDArray[np.int64], NDArray[np.int64], Array, NDArray[np.int64]]:
    """A level's grid, each tile's shift for 1 rad about each axis, and its four nearest parents.

    `above` is the shape of the grid of the level above.
    """
    columns, rows = tiles.grid(shape)
    places = np.meshgrid(columns - centre[0], rows - centre[1])
    x, y = ((each + (tiles.TILE - 1) / 2) / focal_length for each in places)
    motion = focal_length * image_motion(x, y)[:, :ROTATION].transpose(2, 3, 0, 1)[:, :, None]
    downs = np.linspace(0, above[0] - 1, len(rows))
    acrosses = np.linspace(0, above[-1] - 1, len(columns))
    parents = [
        np.add.outer(down(downs) * above[-1], across(acrosses))
        for down in (np.floor, np.ceil)
        for across in (np.floor, np.ceil)
    ]
    return columns, rows, motion.copy(), np.stack(parents, axis=-1).astype(np.int64)
