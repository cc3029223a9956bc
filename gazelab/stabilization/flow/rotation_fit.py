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

TERMS, ROTATION = 8, 3
HYPOTHESES, TILES_A_HYPOTHESIS = 64, 3
AGREEMENT = 0.1
"""A shift supports a hypothesis if it is within about this many pixels, plus its own noise."""
LEAST_NOISE = 0.015
"""In pixels. No measurement is trusted more than this, so that a few cannot outweigh the rest."""
CUTOFF = 4.0
"""Tukey's biweight reaches zero at this many standard deviations."""
LEAST_INLIERS, LEAST_SHARE = 8, 0.2
"""A fit needs this many measurements, and this share of all that were made."""
UNSEEN = 0.25
"""A component that is less certain than this many pixels is taken as unseen, and set to zero."""
CENTRE_BONUS = 0.6
"""How much more a tile's vote counts at the centre than far from it."""


def image_motion(x: Array, y: Array) -> Array:
    """The shift (right, down) for each term, at places (right, down) in focal lengths.

    Returns:
        Shape (2, TERMS, ...).
    """
    xx, xy, yy = x * x, x * y, y * y
    return np.array([[y, -xy, 1 + xx, x, x, y, xx, xy], [-x, -1 - yy, xy, y, -y, x, xy, yy]])


def fit_rotation(
    measurements: Array, centre: tuple[float, float], focal_length: float
) -> tuple[Array, int] | None:
    """The rotation vector in rad and its number of inliers, or None if too few tiles agree.

    Args:
        measurements: From `tiles.track`.
        centre: The optical axis's column and row.
        focal_length: In pixels.
    """
    is_made = measurements[..., VARIANCE] > 0
    made = measurements[is_made]
    if len(made) < LEAST_INLIERS:
        return None
    x, y = made[:, X] - centre[0], made[:, Y] - centre[1]
    across, down = image_motion(x / focal_length, y / focal_length)
    design = (made[:, NORMAL_X] * across + made[:, NORMAL_Y] * down).T.copy()
    nearness = np.exp(-2 * (x * x + y * y) / (centre[0] * centre[1]))
    shifts, variances = made[:, SHIFT].copy(), made[:, VARIANCE] + LEAST_NOISE**2
    tiles = np.flatnonzero(is_made) // 2
    votes = _votes(is_made) * (1 + CENTRE_BONUS * nearness)
    terms = _consensus(design, shifts, variances, votes, tiles)
    information, inliers = _refine(design, shifts, variances, votes, nearness, terms)
    if inliers < max(LEAST_INLIERS, LEAST_SHARE * len(made)):
        return None
    # Roll is judged by the shift that it makes halfway to the image's corner.
    reach = np.array([math.hypot(*centre) / 2 / focal_length, 1, 1])
    covariance = np.linalg.inv(information)[:ROTATION, :ROTATION] * np.outer(reach, reach)
    spreads, directions = np.linalg.eigh(covariance)
    seen = (terms[:ROTATION] * reach) @ directions / (1 + (spreads / UNSEEN**2) ** 4)
    return directions @ seen / reach / focal_length, inliers


@kernel
def _votes(is_made: np.ndarray) -> Array:
    """A vote for each measurement, larger where few are made, so that area counts, not texture."""
    rows, columns, _ = is_made.shape
    votes = []
    for i, j, k in np.ndindex(rows, columns, 2):
        if is_made[i, j, k]:
            count = area = 0
            for near_i in range(max(i - 1, 0), min(i + 2, rows)):
                for near_j in range(max(j - 1, 0), min(j + 2, columns)):
                    count += int(is_made[near_i, near_j, 0]) + int(is_made[near_i, near_j, 1])
                    area += 2
            votes.append(1 / (0.15 + count / area))
    return np.array(votes)


@kernel
def _consensus(
    design: Array, shifts: Array, variances: Array, votes: Array, tiles: np.ndarray
) -> Array:
    """RANSAC: of the rotations and expansions that fit a few tiles, the one with most votes."""
    count, size = len(shifts), ROTATION + 1
    columns, sharpness = design[:, :size].T.copy(), 1 / (9 * (variances + AGREEMENT**2))
    best, most, random = np.zeros(TERMS), -1.0, 1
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
        _solve(system)
        a, b, c, d = system[0, size], system[1, size], system[2, size], system[3, size]
        score = 0.0
        for m in range(count):
            fitted = a * columns[0, m] + b * columns[1, m] + c * columns[2, m] + d * columns[3, m]
            score += votes[m] * max(1 - (shifts[m] - fitted) ** 2 * sharpness[m], 0.0) ** 3
        if score > most:
            best[0], best[1], best[2], best[3], most = a, b, c, d, score
    return best


@kernel
def _refine(
    design: Array, shifts: Array, variances: Array, votes: Array, nearness: Array, terms: Array
) -> tuple[Array, int]:
    """Improve `terms` in place by reweighted least squares, with Tukey's biweight.

    Each round also estimates the scatter that the variances do not explain, and the size of the
    terms of translation, which sets their prior.

    Returns:
        The terms' information matrix, and the number of inliers.
    """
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
                inliers += 1
        for term in range(TERMS):
            system[term, term] += 1e-6 if term < ROTATION else 1 / translation
        information = system[:, :TERMS].copy()
        _solve(system)
        for term in range(TERMS):
            terms[term] = system[term, TERMS]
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


@inlined
def _solve(system: Array) -> None:
    """Leave the solution in the last column. Numba's own solver would need SciPy."""
    size = len(system)
    for i in range(size):  # Gauss-Jordan; a positive definite matrix needs no pivoting.
        for column in range(size, i - 1, -1):
            system[i, column] /= system[i, i]
        for row in range(size):
            if row != i:
                for column in range(size, i - 1, -1):
                    system[row, column] -= system[row, i] * system[i, column]
