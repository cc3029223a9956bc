"""Tracks a grid of tiles from one image to the next, by Lucas-Kanade iterations.

OpenCV's own tracker drops a tile that holds only an edge, and assumes a fixed exposure. Here each
tile has its own brightness and contrast, and it reports its shift separately along the two
principal directions of its texture, each with a variance. An edge thus gives the one component
that it shows.

A patch is stored flat, in rows of `STRIDE` numbers, so that the loops over it vectorize.
"""

import math

import numpy as np
from numpy.typing import NDArray

from gazelab.kernels import Array, inlined, kernel

Pixels = NDArray[np.float32]

TILE, STRIDE, BORDER = 20, 24, 16
SIZE = TILE * STRIDE
MARGIN = 6
"""Pixels between the grid and the image's edge, for the tiles to move into."""
DARK, FLAT = 8.0, 0.1
"""A tile needs this mean grey level, and this RMS gradient in grey levels a pixel."""
GOOD_MATCH, LEAST_MATCH = 0.95, 0.7
"""Correlations. With the first no other place is tried, and under the second a tile is lost."""
LEAST_RATIO = 0.02
"""Texture along an edge counts if it has this share of the energy across it. Less is jaggedness."""
LEAST_COHERENCE = 0.4
"""The share of a direction's gradient energy that the next image must repeat. Noise does not."""
NOISE_AREA = 8.0
"""The number of pixels over which smoothing has made the noise alike."""
X, Y, NORMAL_X, NORMAL_Y, SHIFT, VARIANCE = range(6)
"""The columns of a measurement: a place, a direction, and the shift along it, all in pixels."""
_MASK, _VALUE, _STRONG, _WEAK = range(4)


def grid(shape: tuple[int, int]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The first column and the first row of each tile, spread evenly over a padded image."""
    starts = []
    for side in shape[::-1]:
        room = max(side - 2 * (BORDER + MARGIN) - TILE, 0)
        offsets = np.linspace(-room / 2, room / 2, math.ceil(room / TILE) + 1)
        starts.append(np.round((side - TILE) / 2 + offsets).astype(np.int64))
    return starts[0], starts[1]


@kernel
def track(
    before: Pixels,
    after: Pixels,
    columns: NDArray[np.int64],
    rows: NDArray[np.int64],
    guesses: Array,
) -> tuple[Array, Array]:
    """Find each tile of `before` in `after`.

    Args:
        before: A padded image.
        after: The next one.
        columns: Where the tiles start, from `grid`.
        rows: The same, downwards.
        guesses: Shifts to start from, shape (rows, columns, guesses, 2). The first is preferred,
            which keeps a pattern that repeats from slipping by a period.

    Returns:
        Each tile's best shift, shape (rows, columns, 2), and its two measurements, shape
        (rows, columns, 2, 6). One that could not be made has a variance of 0.
    """
    shifts = guesses[:, :, 0].copy()
    measurements = np.zeros((len(rows), len(columns), 2, 6))
    template, scratch = np.zeros((4, SIZE), np.float32), np.zeros(SIZE + 8, np.float32)
    for k in range(SIZE):
        template[_MASK, k] = k % STRIDE < TILE
    for i, row in enumerate(rows):
        for j, column in enumerate(columns):
            tile = _prepare(before, column, row, template)
            mean, _, strong, _, _, _ = tile
            if mean < DARK or strong < FLAT**2 * TILE**2:
                continue
            x, y = column + guesses[i, j, 0, 0], row + guesses[i, j, 0, 1]
            x, y, match = _align(after, x, y, template, tile, scratch)
            for k in range(1, guesses.shape[2]):
                new_x, new_y = column + guesses[i, j, k, 0], row + guesses[i, j, k, 1]
                if match < GOOD_MATCH and abs(new_x - x) + abs(new_y - y) > 1:
                    promise = _compare(after, new_x, new_y, template, tile, scratch)[2]
                    if promise > match - 0.1 or (match < LEAST_MATCH and promise > 0.2):
                        found = _align(after, new_x, new_y, template, tile, scratch)
                        if 1 - found[2] < 0.7 * (1 - match):
                            x, y, match = found
            if match > LEAST_MATCH:
                shifts[i, j, 0], shifts[i, j, 1] = x - column, y - row
                _measure(after, column, row, x, y, template, tile, scratch, measurements[i, j])
    return shifts, measurements


@inlined
def _prepare(image: Pixels, column: int, row: int, template: Pixels) -> tuple:
    """Fill in the tile's values, and its gradients along its strong and its weak direction.

    The gradients are made orthogonal to a change of brightness or of contrast.

    Returns:
        Its mean, its energy, the two gradients' energies, and the strong direction (x, y).
    """
    flat, width, one = image.ravel(), np.uint64(image.shape[1]), np.uint64(1)
    for i in range(TILE):
        start, to = np.uint64((row + i) * image.shape[1] + column), np.uint64(i * STRIDE)
        for j in range(np.uint64(STRIDE)):
            at = start + j
            template[_VALUE, to + j] = flat[at]
            template[_STRONG, to + j] = (flat[at + one] - flat[at - one]) * np.float32(0.5)
            template[_WEAK, to + j] = (flat[at + width] - flat[at - width]) * np.float32(0.5)
    mean = _centre(template, _VALUE)
    energy = _dot(template, _VALUE, _VALUE) + np.float32(1e-6)
    for gradient in (_STRONG, _WEAK):
        _centre(template, gradient)
        share = _dot(template, gradient, _VALUE) / energy
        for k in range(SIZE):
            template[gradient, k] -= share * template[_VALUE, k]
    xx, yy = _dot(template, _STRONG, _STRONG), _dot(template, _WEAK, _WEAK)
    xy = _dot(template, _STRONG, _WEAK)
    angle, spread = math.atan2(2 * xy, xx - yy) / 2, math.hypot(2 * xy, xx - yy)
    cos, sin = np.float32(math.cos(angle)), np.float32(math.sin(angle))
    for k in range(SIZE):
        across, down = template[_STRONG, k], template[_WEAK, k]
        template[_STRONG, k] = cos * across + sin * down
        template[_WEAK, k] = cos * down - sin * across
    strong, weak = (xx + yy + spread) / 2, (xx + yy - spread) / 2
    has_weak = weak > max(LEAST_RATIO * strong, FLAT**2 * TILE**2)
    return float(mean), float(energy), strong, weak if has_weak else 0.0, float(cos), float(sin)


@inlined
def _centre(template: Pixels, part: int) -> np.float32:
    mean = _dot(template, part, _MASK) / np.float32(TILE**2)
    for k in range(SIZE):
        template[part, k] = (template[part, k] - mean) * template[_MASK, k]
    return mean


@inlined
def _dot(template: Pixels, first: int, second: int) -> np.float32:
    total = np.float32(0)
    for k in range(SIZE):
        total += template[first, k] * template[second, k]
    return total


@inlined
def _cubic(t: float) -> tuple:
    """Lagrange's weights of four pixels, for a place the share `t` past the second."""
    return (
        np.float32(-t * (t - 1) * (t - 2) / 6),
        np.float32((t + 1) * (t - 1) * (t - 2) / 2),
        np.float32(-(t + 1) * t * (t - 2) / 2),
        np.float32((t + 1) * t * (t - 1) / 6),
    )


@kernel
def _compare(
    image: Pixels, x: float, y: float, template: Pixels, tile: tuple, scratch: Pixels
) -> tuple[float, float, float]:
    """Compare the tile with the patch of `image` that starts at (x, y).

    Returns:
        The difference's product with the strong and the weak gradient, and the correlation.
    """
    if not (1 <= x < image.shape[1] - STRIDE and 1 <= y < image.shape[0] - TILE - 2):
        return 0.0, 0.0, -1.0
    flat, width, mean = image.ravel(), np.uint64(image.shape[1]), np.float32(tile[0])
    a, b, c, d = _cubic(y - int(y))
    for i in range(TILE):
        start = np.uint64((int(y) + i - 1) * image.shape[1] + int(x) - 1)
        for j in range(np.uint64(STRIDE)):
            at, lower = start + j, start + j + width + width
            value = a * flat[at] + b * flat[at + width] + c * flat[lower] + d * flat[lower + width]
            scratch[np.uint64(i * STRIDE) + j] = value - mean
    a, b, c, d = _cubic(x - int(x))
    total = squares = product = strong = weak = np.float32(0)
    for k in range(SIZE):
        value = a * scratch[k] + b * scratch[k + 1] + c * scratch[k + 2] + d * scratch[k + 3]
        value *= template[_MASK, k]
        total += value
        squares += value * value
        product += value * template[_VALUE, k]
        strong += value * template[_STRONG, k]
        weak += value * template[_WEAK, k]
    energy = squares - total * total / TILE**2
    if energy < 0.01 * tile[1]:
        return 0.0, 0.0, -1.0
    contrast = math.sqrt(energy / tile[1])
    return strong / contrast, weak / contrast, product / (contrast * tile[1])


@kernel
def _align(
    image: Pixels, x: float, y: float, template: Pixels, tile: tuple, scratch: Pixels
) -> tuple[float, float, float]:
    """The nearby place that matches the tile best, to a tenth of a pixel, and the correlation."""
    _, _, strong, weak, cos, sin = tile
    match = -1.0
    for _ in range(6):
        error_strong, error_weak, match = _compare(image, x, y, template, tile, scratch)
        across = min(max(error_strong / strong, -2.0), 2.0)
        along = min(max(error_weak / weak, -2.0), 2.0) if weak else 0.0
        x, y = x - cos * across + sin * along, y - sin * across - cos * along
        if abs(across) + abs(along) < 0.15:
            break
    return x, y, match


@kernel
def _measure(
    image: Pixels,
    column: int,
    row: int,
    x: float,
    y: float,
    template: Pixels,
    tile: tuple,
    scratch: Pixels,
    measurements: Array,
) -> None:
    """Fill in a tile's measurements, by a last Newton step from (x, y) with the measured slope.

    The tile's own gradient energy includes its noise, so that steps by it fall short, and it
    would claim a precision that the tile does not have.
    """
    height, width = image.shape
    if not (BORDER < x < width - BORDER - TILE and BORDER < y < height - BORDER - TILE):
        return
    _, energy, strong, weak, cos, sin = tile
    error_strong, error_weak, match = _compare(image, x, y, template, tile, scratch)
    noise = 2 * max(1 - match, 0.0) * energy / TILE**2 + 0.01
    directions = ((cos, sin, strong, error_strong), (-sin, cos, weak, error_weak))
    for k, (normal_x, normal_y, gradients, error) in enumerate(directions):
        if gradients:
            probe = -0.2 if error > 0 else 0.2
            near = _compare(
                image, x + probe * normal_x, y + probe * normal_y, template, tile, scratch
            )
            slope = (near[k] - error) / probe
            if slope > LEAST_COHERENCE * gradients and abs(error) < 0.5 * slope:
                # At the middle of its path, the shift is the image's velocity to second order.
                measurements[k, X] = (column + x + TILE - 1) / 2
                measurements[k, Y] = (row + y + TILE - 1) / 2
                measurements[k, NORMAL_X], measurements[k, NORMAL_Y] = normal_x, normal_y
                shift = (x - column) * normal_x + (y - row) * normal_y
                measurements[k, SHIFT] = shift - error / slope
                measurements[k, VARIANCE] = NOISE_AREA * noise * gradients / slope**2
