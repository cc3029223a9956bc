"""Levenberg-Marquardt within bounds, since a robot's small install has no SciPy."""

from collections.abc import Callable

import numpy as np

from gazelab.kernels import Array

DIFFERENCE = 0.02
"""The step for derivatives, in the parameters' scales. It spans the kinks that friction makes."""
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
    point, damping = np.clip(start, low, high), 1e-5
    errors = residuals(point)
    for _ in range(ITERATIONS):
        slopes = [residuals(point + step) - errors for step in np.diag(DIFFERENCE * scale)]
        jacobian = np.array(slopes) / DIFFERENCE
        downhill, cost = -jacobian @ errors, errors @ errors
        is_free = np.where(downhill > 0, point < high, point > low)
        curvature = (jacobian @ jacobian.T)[np.ix_(is_free, is_free)]
        step = np.zeros(len(point))
        while damping < 1e4:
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
