"""Tracks a grid of tiles from one image to the next, by Lucas-Kanade iterations.

OpenCV's own tracker drops a tile that holds only an edge, and assumes a fixed exposure. Here each
tile has its own brightness and contrast, and it reports its shift separately along the two
principal directions of its texture, each with a variance. An edge thus gives the one component
that it shows.

A patch is stored flat, in rows of `STRIDE` numbers, so that the loops over it vectorize.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gazelab.kernels import Array, inlined, kernel

Pixels = NDArray[np.float32]

TILE, STRIDE, BORDER = 20, 24, 16
SIZE, MIDDLE = TILE * STRIDE, (TILE - 1) / 2
MARGIN = 6
"""Pixels between the grid and the image's edge, for the tiles to move into."""
DARK, FLAT = 8.0, 0.18
"""A tile needs this mean grey level, and this RMS gradient in grey levels a pixel."""
GOOD_MATCH, LEAST_MATCH = 0.95, 0.6
"""Correlations. With the first no other place is tried, and under the second a tile is lost."""
LEAST_RATIO = 0.02
"""Texture along an edge counts if it has this share of the energy across it. Less is jaggedness."""
LEAST_COHERENCE = 0.4
"""The share of a direction's gradient energy that the next image must repeat. Noise does not."""
NOISE_AREA = 8.0
"""The number of pixels over which smoothing has made the noise alike."""
X, Y, NORMAL_X, NORMAL_Y, SHIFT, VARIANCE = range(6)
"""The columns of a measurement: a place, a direction, and the shift along it, all in pixels."""
_MASK, _ACROSS, _DOWN, _VALUE, _STRONG, _WEAK = range(6)
"""The parts of a template: 1 inside the tile, each pixel's place, and the tile's own patches."""


class Texture(NamedTuple):
    """One of the two principal directions of a tile's gradients.

    Attributes:
        x, y: The direction, as a unit vector.
        energy: The sum of the squared gradients along it, or 0 if that is too little to use.
        at_x, at_y: The place whose shift it measures if the image also turns or expands, from the
            tile's centre.
    """

    x: float
    y: float
    energy: float
    at_x: float
    at_y: float


class Tile(NamedTuple):
    """A tile's mean, the sum of its squared deviations from that, and its texture."""

    mean: float
    energy: float
    strong: Texture
    weak: Texture


class Match(NamedTuple):
    """A tile beside the patch that starts at (x, y) in the next image.

    Attributes:
        strong, weak: The product of their difference with the tile's gradient in each direction.
    """

    x: float
    y: float
    correlation: float
    strong: float
    weak: float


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
    template, scratch = np.zeros((6, SIZE), np.float32), np.zeros(SIZE + 8, np.float32)
    for k in range(SIZE):
        template[_MASK, k] = k % STRIDE < TILE
        template[_ACROSS, k], template[_DOWN, k] = k % STRIDE - MIDDLE, k // STRIDE - MIDDLE
    for i in range(len(rows)):
        for j in range(len(columns)):
            column, row = columns[j], rows[i]
            tile = _prepare(before, column, row, template)
            if tile.mean < DARK or not tile.strong.energy:
                continue
            best = Match(math.inf, math.inf, -1.0, 0.0, 0.0)
            for k in range(guesses.shape[2]):
                x, y = column + guesses[i, j, k, 0], row + guesses[i, j, k, 1]
                if best.correlation < GOOD_MATCH and abs(x - best.x) + abs(y - best.y) > 1:
                    match = _compare(after, x, y, template, tile, scratch)
                    promising = best.correlation - 0.1 if best.correlation > LEAST_MATCH else 0.2
                    if k == 0 or match.correlation > promising:
                        match = _align(after, match, template, tile, scratch)
                        if 1 - match.correlation < 0.7 * (1 - best.correlation):
                            best = match
            if best.correlation > LEAST_MATCH:
                shifts[i, j, 0], shifts[i, j, 1] = best.x - column, best.y - row
                _measure(after, column, row, best, template, tile, scratch, measurements[i, j])
    return shifts, measurements


@kernel
def _prepare(image: Pixels, column: int, row: int, template: Pixels) -> Tile:
    """Fill in the tile's values, and its gradients along its strong and its weak direction.

    The gradients are made orthogonal to a change of brightness or of contrast.
    """
    flat, width, one = image.ravel(), np.uint64(image.shape[1]), np.uint64(1)
    base, half = image[row + TILE // 2, column + TILE // 2], np.float32(0.5)
    for i in range(TILE):
        start, to = np.uint64((row + i) * image.shape[1] + column), np.uint64(i * STRIDE)
        for j in range(np.uint64(STRIDE)):
            at = start + j
            template[_VALUE, to + j] = flat[at] - base
            template[_STRONG, to + j] = (flat[at + one] - flat[at - one]) * half
            template[_WEAK, to + j] = (flat[at + width] - flat[at - width]) * half
    # Sums and sums of products of the values (v) and of their gradients across (x) and down (y).
    v = x = y = vv = vx = vy = xx = xy = yy = np.float32(0)
    for k in range(SIZE):
        mask = template[_MASK, k]
        a, b, c = template[_VALUE, k] * mask, template[_STRONG, k] * mask, template[_WEAK, k] * mask
        v, x, y = v + a, x + b, y + c
        vv, vx, vy = vv + a * a, vx + a * b, vy + a * c
        xx, xy, yy = xx + b * b, xy + b * c, yy + c * c
    area = np.float32(TILE**2)
    v, x, y = v / area, x / area, y / area
    energy = max(vv - area * v * v, np.float32(1e-3))
    vx, vy = (vx - area * v * x) / energy, (vy - area * v * y) / energy
    xx -= area * x * x + energy * vx * vx
    xy -= area * x * y + energy * vx * vy
    yy -= area * y * y + energy * vy * vy
    angle, spread = math.atan2(2 * xy, xx - yy) / 2, math.hypot(2 * xy, xx - yy)
    cos, sin = np.float32(math.cos(angle)), np.float32(math.sin(angle))
    # Each gradient's product with the change that an expansion makes, and that a turn makes.
    strong_grow = strong_turn = weak_grow = weak_turn = np.float32(0)
    for k in range(SIZE):
        mask, across, down = template[_MASK, k], template[_STRONG, k], template[_WEAK, k]
        grow = across * template[_ACROSS, k] + down * template[_DOWN, k]
        turn = across * template[_DOWN, k] - down * template[_ACROSS, k]
        value = (template[_VALUE, k] - v) * mask
        across, down = (across - x) * mask - vx * value, (down - y) * mask - vy * value
        strong, weak = cos * across + sin * down, cos * down - sin * across
        template[_VALUE, k], template[_STRONG, k], template[_WEAK, k] = value, strong, weak
        strong_grow, strong_turn = strong_grow + strong * grow, strong_turn + strong * turn
        weak_grow, weak_turn = weak_grow + weak * grow, weak_turn + weak * turn
    most, least = (xx + yy + spread) / 2, (xx + yy - spread) / 2
    return Tile(
        np.float64(base + v),
        np.float64(energy),
        _texture(cos, sin, most, strong_grow, strong_turn),
        _texture(-sin, cos, least if least > LEAST_RATIO * most else 0.0, weak_grow, weak_turn),
    )


@inlined
def _texture(x: Any, y: Any, energy: Any, grow: Any, turn: Any) -> Texture:
    x, y = np.float64(x), np.float64(y)
    if energy < FLAT**2 * TILE**2:
        return Texture(x, y, 0.0, 0.0, 0.0)
    return Texture(x, y, energy, (grow * x - turn * y) / energy, (grow * y + turn * x) / energy)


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
    image: Pixels, x: float, y: float, template: Pixels, tile: Tile, scratch: Pixels
) -> Match:
    """Compare the tile with the patch of `image` that starts at (x, y)."""
    if not (1 <= x < image.shape[1] - STRIDE and 1 <= y < image.shape[0] - TILE - 2):
        return Match(x, y, -1.0, 0.0, 0.0)
    flat, width, mean = image.ravel(), np.uint64(image.shape[1]), np.float32(tile.mean)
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
    if energy < 0.01 * tile.energy:
        return Match(x, y, -1.0, 0.0, 0.0)
    contrast = math.sqrt(energy / tile.energy)
    similarity = float(product / (contrast * tile.energy))
    return Match(x, y, similarity, float(strong / contrast), float(weak / contrast))


@kernel
def _align(image: Pixels, match: Match, template: Pixels, tile: Tile, scratch: Pixels) -> Match:
    """Move a match to within about a tenth of a pixel of the best place nearby."""
    for _ in range(6):
        x, y = match.x, match.y
        for texture, error in ((tile.strong, match.strong), (tile.weak, match.weak)):
            step = min(max(error / texture.energy, -2.0), 2.0) if texture.energy else 0.0
            x, y = x - step * texture.x, y - step * texture.y
        if abs(x - match.x) + abs(y - match.y) < 0.15:
            break
        match = _compare(image, x, y, template, tile, scratch)
    return match


@kernel
def _measure(
    image: Pixels,
    column: int,
    row: int,
    match: Match,
    template: Pixels,
    tile: Tile,
    scratch: Pixels,
    measurements: Array,
) -> None:
    """Fill in a tile's measurements, by a last Newton step with the slope that is measured there.

    The tile's own gradient energy includes its noise, so steps by it fall short, and it would
    claim a precision that the tile does not have.
    """
    (height, width), x, y = image.shape, match.x, match.y
    if not (BORDER < x < width - BORDER - TILE and BORDER < y < height - BORDER - TILE):
        return
    noise = 2 * max(1 - match.correlation, 0.0) * tile.energy / TILE**2 + 0.01
    for k in range(2):
        texture, error = (tile.weak, match.weak) if k else (tile.strong, match.strong)
        if not texture.energy:
            continue
        probe = -0.15 if error > 0 else 0.15
        near = _compare(
            image, x + probe * texture.x, y + probe * texture.y, template, tile, scratch
        )
        slope = ((near.weak if k else near.strong) - error) / probe
        if slope > LEAST_COHERENCE * texture.energy and abs(error) < 0.5 * slope:
            # At the middle of its path, the shift is the image's velocity to second order.
            measurements[k, X] = (column + x) / 2 + MIDDLE + texture.at_x
            measurements[k, Y] = (row + y) / 2 + MIDDLE + texture.at_y
            measurements[k, NORMAL_X], measurements[k, NORMAL_Y] = texture.x, texture.y
            shift = (x - column) * texture.x + (y - row) * texture.y
            measurements[k, SHIFT] = shift - error / slope
            measurements[k, VARIANCE] = NOISE_AREA * noise * texture.energy / slope**2
