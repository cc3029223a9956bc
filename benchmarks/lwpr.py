"""LWPR's accuracy and speed on the cross function, beside the reference C library's.

That library (ipab-slmc/lwpr) has no Python 3 binding. Its rates below were timed inside C, on one
core of an AMD EPYC (family 26), so the ratios hold only on that processor.
"""

import time

import numpy as np
from scipy.stats import ortho_group

from gazelab.stabilization.lwpr import Lwpr, LwprSettings

SETTINGS = LwprSettings(initial_metric=50, metric_rate=250, grow_below=0.2)
REFERENCE = {2: (0.025, 780_000, 1_330_000), 12: (0.044, 239_000, 296_000)}
"""Inputs: the worst nMSE of three seeds, updates a second and predictions a second."""


def cross(points: np.ndarray) -> np.ndarray:
    x, y = points.T
    return np.max([np.exp(-10 * x**2), np.exp(-50 * y**2), 1.25 * np.exp(-5 * (x**2 + y**2))], 0)


def measure(inputs: int, seed: int) -> tuple[float, int, float, float]:
    rng = np.random.default_rng(seed)
    embedding = np.eye(2) if inputs == 2 else ortho_group.rvs(inputs, random_state=rng)[:2]
    points = rng.uniform(-1, 1, (20_000, 2))
    x, y = points @ embedding, cross(points) + rng.uniform(-0.05, 0.05, len(points))
    grid = np.stack(np.meshgrid(*[np.linspace(-1, 1, 41)] * 2), -1).reshape(-1, 2)
    Lwpr(inputs).fit(x[:1], y[:1]).predict(x[:1])  # Compile.

    start = time.process_time()
    model = Lwpr(inputs, SETTINGS).fit(x, y)
    fitted = time.process_time()
    model.predict(x)
    done = time.process_time()
    error = np.mean((model.predict(grid @ embedding) - cross(grid)) ** 2) / cross(grid).var()
    return error, len(model.fields), len(x) / (fitted - start), len(x) / (done - fitted)


if __name__ == "__main__":
    for inputs, (their_error, their_updates, their_predictions) in REFERENCE.items():
        errors, fields, updates, predictions = np.transpose([measure(inputs, s) for s in range(5)])
        update, prediction = np.median(updates), np.median(predictions)
        print(
            f"{inputs:2}-D: nMSE {errors.min():.3f} to {errors.max():.3f} (C: {their_error}), "
            f"{fields.min():.0f} to {fields.max():.0f} fields, "
            f"{update:,.0f} updates/s ({update / their_updates:.1f}x), "
            f"{prediction:,.0f} predictions/s ({prediction / their_predictions:.1f}x)"
        )
