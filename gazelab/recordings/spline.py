"""The cubic spline of SciPy's `CubicSpline`, compiled, since that is most of a long file's time."""

import numpy as np

from gazelab.kernels import Array, in_place

INTEGRAL, VALUE, SLOPE = -1, 0, 1


class Spline:
    """The not-a-knot spline through (N, K) values at N rising times, of which there are 4 or more.

    Attributes:
        slopes: Its derivative at those times, (N, K).
    """

    def __init__(self, knots: Array, values: Array) -> None:
        if len(knots) < 4:
            raise ValueError(f"A spline needs 4 knots, and has {len(knots)}.")
        self._knots, self._values = np.ascontiguousarray(knots), np.ascontiguousarray(values)
        self.slopes = np.empty(values.shape)
        _fill_slopes(self.slopes, self._knots, self._values, np.zeros(len(knots)))

    def __call__(self, time: Array, order: int = VALUE) -> Array:
        """Its value, its slope or its integral from the first knot, at rising times; (M, K)."""
        areas = np.zeros_like(self.slopes[0])
        out = np.empty((len(time), len(areas)))
        _evaluate(out, areas, self._knots, self._values, self.slopes, time, order)
        return out


@in_place
def _fill_slopes(slopes: Array, x: Array, y: Array, uppers: Array) -> None:
    """Solve the tridiagonal system of de Boor (1978), by elimination down and then back up."""
    last = len(x) - 1
    for i in range(last + 1):
        middle = min(max(i, 1), last - 1)
        left, right = x[middle] - x[middle - 1], x[middle + 1] - x[middle]
        both = left + right
        if i == 0:
            lower, diagonal, upper = 0.0, right, both
            by_left, by_right = (left + 2 * both) * right / both, left * left / both
        elif i == last:
            lower, diagonal, upper = both, left, 0.0
            by_left, by_right = right * right / both, (right + 2 * both) * left / both
        else:
            lower, diagonal, upper, by_left, by_right = right, 2 * both, left, 3 * right, 3 * left
        scale = 1 / (diagonal - lower * uppers[i - 1])
        uppers[i], by_left, by_right = upper * scale, by_left / left, by_right / right
        for k in range(y.shape[1]):
            here = y[middle, k]
            total = by_left * (here - y[middle - 1, k]) + by_right * (y[middle + 1, k] - here)
            slopes[i, k] = (total - lower * slopes[i - 1, k] if i else total) * scale
    for i in range(last - 1, -1, -1):
        for k in range(y.shape[1]):
            slopes[i, k] -= uppers[i] * slopes[i + 1, k]


@in_place
def _evaluate(
    out: Array, areas: Array, x: Array, y: Array, slopes: Array, time: Array, order: int
) -> None:
    """Each piece is Hermite's cubic: a weighted sum of the rise and the slopes at its two ends."""
    i = 0
    for m in range(len(time)):
        while i < len(x) - 2 and x[i + 1] <= time[m]:
            h = x[i + 1] - x[i]
            for k in range(len(areas) if order == INTEGRAL else 0):
                bulge = h * (slopes[i, k] - slopes[i + 1, k]) / 12
                areas[k] += h * ((y[i, k] + y[i + 1, k]) / 2 + bulge)
            i += 1
        h = x[i + 1] - x[i]
        t = (time[m] - x[i]) / h
        u = 1 - t
        if order == VALUE:
            level, rise, first, second = 1.0, t * t * (1 + 2 * u), h * t * u * u, -h * t * t * u
        elif order == SLOPE:
            level, rise, first, second = 0.0, 6 * t * u / h, u * (1 - 3 * t), t * (1 - 3 * u)
        else:
            level, rise, squared = h * t, h * t * t * t * (1 + u) / 2, (h * t) ** 2 / 12
            first, second = squared * (6 - t * (8 - 3 * t)), -squared * t * (4 - 3 * t)
        for k in range(len(areas)):
            start = y[i, k]
            bend = first * slopes[i, k] + second * slopes[i + 1, k]
            out[m, k] = areas[k] + level * start + rise * (y[i + 1, k] - start) + bend
