"""Levenberg-Marquardt within bounds, since a robot's small install has no SciPy."""

from collections.abc import Callable

import numpy as np

from gazelab.kernels import Array

DIFFERENCE = 0.02
"""The step for derivatives, in the parameters' scales. It spans the kinks that friction makes."""
KINK = 0.5
"""At a kink, the slopes on either side differ by more than this share."""
ITERATIONS, LEAST_GAIN = 30, 2e-4
"""It stops when an iteration lowers the sum of squares by less than this share."""


def least_squares(
    residuals: Callable[[Array], Array], start: Array, scale: Array, low: Array, high: Array
) -> Array:
    """The parameters, from `low` to `high`, with the least sum of squared residuals near `start`.

    Args:
        residuals: Takes the parameters, shape (n,), and returns a vector.
        start: A first guess.
        scale: For each parameter, a change that matters.
        low: The lower bounds.
        high: The upper bounds, which a derivative's step may pass.
    """
    point = _descend(residuals, np.clip(start, low, high), scale, low, high)
    # A parameter that has come to rest on a kink blocks every step, so hold it and go on.
    errors = residuals(point)
    steps = np.diag(DIFFERENCE * scale)
    ahead = np.array([residuals(point + step) for step in steps]) - errors
    behind = errors - np.array([residuals(np.maximum(point - step, low)) for step in steps])
    is_kink = np.linalg.norm(ahead - behind, axis=1) > KINK * np.linalg.norm(ahead, axis=1)
    is_kink &= point - DIFFERENCE * scale > low
    if is_kink.any() and not is_kink.all():
        point = _descend(residuals, point, scale, *np.where(is_kink, point, [low, high]))
    return point


def _descend(
    residuals: Callable[[Array], Array], point: Array, scale: Array, low: Array, high: Array
) -> Array:
    errors, damping = residuals(point), 1e-5
    for _ in range(ITERATIONS):
        slopes = [residuals(point + step) - errors for step in np.diag(DIFFERENCE * scale)]
        jacobian = np.array(slopes) / DIFFERENCE
        downhill, cost = -jacobian @ errors, errors @ errors
        is_free = np.where(downhill > 0, point < high, point > low)
        curvature = (jacobian @ jacobian.T)[np.ix_(is_free, is_free)]
        step = np.zeros(len(point))
        while damping < 1e4 and is_free.any():
            # Damping each parameter by its own curvature would let one that does little run off.
            damped = curvature + damping * curvature.diagonal().mean() * np.eye(len(curvature))
            step[is_free] = np.linalg.lstsq(damped, downhill[is_free])[0]
            tried = np.clip(point + step * scale, low, high)
            if (new_errors := residuals(tried)) @ new_errors < cost:
                point, errors, damping = tried, new_errors, damping / 10
                break
            damping *= 10
        if errors @ errors >= (1 - LEAST_GAIN) * cost:
            break
    return point
