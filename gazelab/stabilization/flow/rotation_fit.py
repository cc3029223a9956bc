"""Fits the camera's rotation to the tiles' shifts, leaving out what moves otherwise.

The model is the image motion of a plane, which has eight terms. The first three are the rotation
that gives that plane's motion at the image's centre. The other five (expansion, two shears and two
perspective terms) arise only if the camera translates, and are kept near zero unless the shifts
call for them. Terms are in pixels: a rotation's is its angle times the focal length.
"""

import math

import numpy as np

from gazelab.kernels import Array, inlined, kernel
from gazelab.stabilization.flow.tiles import NORMAL_X, NORMAL_Y, SHIFT, VARIANCE, X, Y
from gazelab.stabilization.kinematics import solve

TERMS, ROTATION = 8, 3
HYPOTHESES, TILES_A_HYPOTHESIS = 96, 3
AGREEMENT = 0.1
"""A shift supports a hypothesis if it is within about this many pixels, plus its own noise."""
LEAST_NOISE = 0.015
"""In pixels. No measurement is trusted more than this, so that a few cannot outweigh the rest."""
CUTOFF = 4.0
"""Tukey's biweight reaches zero at this many standard deviations."""
LEAST_INLIERS, LEAST_SHARE, CLOSE = 12, 0.2, 0.25
"""A fit must come within `CLOSE` pixels of this many measurements plus this share of all that were
made. Chance matches between unrelated images do not."""
UNSEEN = 0.25
"""A component that is less certain than this many pixels is taken as unseen, and set to zero."""
CENTRE_BONUS = 0.6
"""How much more a tile's vote counts at the centre than far from it."""
COMPACT, WIDE, OBJECT_SHARE = 0.33, 0.5, 0.3
"""Tiles that agree within the first share of the view may well be an object, and keep only the last
share of their votes. Those that spread over the second keep all."""
DISTRUST, MEMORY = 0.5, 0.15
"""A tile that has always disagreed with the majority loses this share of its vote. Each frame
renews this share of that record."""
_SHIFT, _VARIANCE, _ACROSS, _DOWN, _NEARNESS, _VOTE = range(6)
"""The rows of a table of measurements. A place is -1 to 1, and nearness to the centre 0 to 1."""


@inlined
def image_motion(x: float, y: float) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Each term's shift to the right and down, at a place (right, down) in focal lengths."""
    xx, xy, yy = x * x, x * y, y * y
    return (y, -xy, 1 + xx, x, x, y, xx, xy), (-x, -1 - yy, xy, y, -y, x, xy, yy)


def fit_rotation(
    measurements: Array, centre: tuple[float, float], focal_length: float, dissent: Array
) -> tuple[Array, int] | None:
    """The rotation vector in rad and its number of inliers, or None if too few tiles agree.

    Args:
        measurements: From `tiles.track`.
        centre: The optical axis's column and row.
        focal_length: In pixels.
        dissent: For each tile in turn, how often it has lately disagreed with the majority, from
            0 to 1. It is updated, so that one close vote does not hand the fit to a moving object.
    """
    tiles, design, table = _tabulate(measurements, centre, focal_length)
    if len(tiles) < LEAST_INLIERS:
        return None
    terms = _consensus(design, table, tiles, dissent)
    information, inliers = _refine(design, table, terms)
    if inliers < LEAST_INLIERS + LEAST_SHARE * len(tiles):
        return None
    # Roll is judged by the shift that it makes halfway to the image's corner.
    reach = np.array([math.hypot(*centre) / 2 / focal_length, 1, 1])
    covariance = np.linalg.inv(information)[:ROTATION, :ROTATION] * np.outer(reach, reach)
    spreads, directions = np.linalg.eigh(covariance)
    seen = (terms[:ROTATION] * reach) @ directions / (1 + (spreads / UNSEEN**2) ** 4)
    return directions @ seen / reach / focal_length, inliers


@kernel
def _tabulate(measurements: Array, centre: tuple[float, float], focal_length: float) -> tuple:
    """List the measurements that were made.

    Returns:
        Each one's tile, its row of the design matrix, and its column of the table. A vote is
        larger where few measurements are made, so that area counts and texture does not.
    """
    rows, columns, _, _ = measurements.shape
    tiles, design = np.empty(2 * rows * columns, np.int64), np.empty((2 * rows * columns, TERMS))
    table, count = np.empty((6, len(tiles))), 0
    for i, j, k in np.ndindex(rows, columns, 2):
        made = measurements[i, j, k]
        if not made[VARIANCE]:
            continue
        x, y = made[X] - centre[0], made[Y] - centre[1]
        across, down = image_motion(x / focal_length, y / focal_length)
        for term in range(TERMS):
            design[count, term] = made[NORMAL_X] * across[term] + made[NORMAL_Y] * down[term]
        neighbours = places = 0
        for near_i in range(max(i - 1, 0), min(i + 2, rows)):
            for near_j in range(max(j - 1, 0), min(j + 2, columns)):
                for near_k in range(2):
                    neighbours += measurements[near_i, near_j, near_k, VARIANCE] > 0
                    places += 1
        nearness = math.exp(-2 * (x * x + y * y) / (centre[0] * centre[1]))
        table[_SHIFT, count] = made[SHIFT]
        table[_VARIANCE, count] = made[VARIANCE] + LEAST_NOISE**2
        table[_ACROSS, count], table[_DOWN, count] = x / centre[0], y / centre[1]
        table[_NEARNESS, count] = nearness
        table[_VOTE, count] = (1 + CENTRE_BONUS * nearness) / (0.15 + neighbours / places)
        tiles[count], count = i * columns + j, count + 1
    return tiles[:count], design[:count], table[:, :count].copy()


@inlined
def _support(columns: Array, shifts: Array, sharpness: Array, m: int, terms: tuple) -> float:
    """How well measurement `m` agrees with a rotation and an expansion, from 0 to 1."""
    a, b, c, d = terms
    fitted = a * columns[0, m] + b * columns[1, m] + c * columns[2, m] + d * columns[3, m]
    return max(1 - (shifts[m] - fitted) ** 2 * sharpness[m], 0.0) ** 2


@kernel
def _consensus(design: Array, table: Array, tiles: np.ndarray, dissent: Array) -> Array:
    """RANSAC: of the rotations and expansions that fit a few tiles, the one with most votes.

    The record of dissent follows the plain majority, and so cannot keep a wrong choice in place.
    """
    shifts, variances, count, size = table[_SHIFT], table[_VARIANCE], len(tiles), ROTATION + 1
    solution = np.empty(size)
    columns, sharpness, trust = np.empty((size, count)), np.empty(count), np.empty(count)
    for m in range(count):
        sharpness[m] = 1 / (9 * (variances[m] + AGREEMENT**2))
        trust[m] = 1 - DISTRUST * dissent[tiles[m]]
        for term in range(size):
            columns[term, m] = design[m, term]
    best = majority = (0.0, 0.0, 0.0, 0.0)
    most_trusted, most, random = -1.0, -1.0, 1
    system = np.empty((size, size + 1))
    for _ in range(HYPOTHESES):
        system[:] = 0
        for term in range(size):
            system[term, term] = 1e-3 if term < ROTATION else 1.0
        for _ in range(TILES_A_HYPOTHESIS):
            random = random * 48271 % 2147483647  # The same picks each time keep it repeatable.
            pick = random % count
            for m in range(max(pick - 1, 0), min(pick + 2, count)):
                if tiles[m] == tiles[pick]:
                    _add(system, design, shifts, m, 1 / (variances[m] + 0.03**2))
        solve(system, size, solution)
        terms = solution[0], solution[1], solution[2], solution[3]
        plain = trusted = x = y = xx = yy = 1e-9
        for m in range(count):
            vote = table[_VOTE, m] * _support(columns, shifts, sharpness, m, terms)
            plain, trusted = plain + vote, trusted + trust[m] * vote
            across, down = table[_ACROSS, m], table[_DOWN, m]
            x, y = x + vote * across, y + vote * down
            xx, yy = xx + vote * across * across, yy + vote * down * down
        # The area of the rectangle that has the votes' variances, as a share of the view.
        area = 3 * math.sqrt(abs((xx * plain - x * x) * (yy * plain - y * y))) / plain**2
        width = min(max((area - COMPACT) / (WIDE - COMPACT), 0.0), 1.0)
        kept = OBJECT_SHARE + (1 - OBJECT_SHARE) * width
        plain, trusted = kept * plain, kept * trusted
        if trusted > most_trusted:
            best, most_trusted = terms, trusted
        if plain > most:
            majority, most = terms, plain
    for m in range(count):
        disagrees = _support(columns, shifts, sharpness, m, majority) == 0
        dissent[tiles[m]] += MEMORY * (disagrees - dissent[tiles[m]])
    return np.array([best[0], best[1], best[2], best[3], 0.0, 0.0, 0.0, 0.0])


@kernel
def _refine(design: Array, table: Array, terms: Array) -> tuple[Array, int]:
    """Improve `terms` in place by reweighted least squares, with Tukey's biweight.

    Each round also estimates the scatter that the variances do not explain, and the size of the
    terms of translation, which sets their prior.

    Returns:
        The terms' information matrix, and the number of inliers.
    """
    shifts, variances, nearness = table[_SHIFT], table[_VARIANCE], table[_NEARNESS]
    count = len(shifts)
    system, information = np.empty((TERMS, TERMS + 1)), np.empty((TERMS, TERMS))
    scatter, inliers = AGREEMENT**2, 0
    translation = terms[ROTATION] ** 2 / 4 + 0.03**2
    for _ in range(7):
        system[:] = 0
        excess = total = 0.0
        inliers = 0
        focus = translation / (translation + 0.1**2)
        for m in range(count):
            error, variance = _error(design, shifts, m, terms), variances[m] + scatter
            closeness = 1 - error**2 / (CUTOFF**2 * variance)
            if closeness > 0:
                weight = closeness**2 / variance
                _add(system, design, shifts, m, weight * (1 + focus * (1.5 * nearness[m] - 0.8)))
                excess += weight * closeness**4 * (1.5 * error**2 - variances[m])
                total += weight * closeness**4
                inliers += abs(error) < CLOSE
        for term in range(TERMS):
            system[term, term] += 1e-6 if term < ROTATION else 1 / translation
        information = system[:, :TERMS].copy()
        solve(system, TERMS, terms)
        scatter = min(max(excess / (total + 1e-9), 0.0), (2 * AGREEMENT) ** 2)
        translation = 0.01**2
        for term in range(ROTATION, TERMS):
            translation += terms[term] ** 2 / (TERMS - ROTATION)
    return information, inliers


@inlined
def _error(design: Array, shifts: Array, m: int, terms: Array) -> float:
    error = shifts[m]
    for term in range(TERMS):
        error -= design[m, term] * terms[term]
    return error


@inlined
def _add(system: Array, design: Array, shifts: Array, m: int, weight: float) -> None:
    """Add measurement `m` to normal equations, whose last column is their right-hand side."""
    size = len(system)
    for i in range(size):
        weighted = weight * design[m, i]
        for j in range(size):
            system[i, j] += weighted * design[m, j]
        system[i, size] += weighted * shifts[m]
