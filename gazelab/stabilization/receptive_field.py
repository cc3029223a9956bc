"""One receptive field of LWPR: a Gaussian kernel and a linear model fitted by incremental PLS.

The equations are those of Tables 3 and 4 in Vijayakumar, D'Souza and Schaal (2005), "Incremental
online learning in high dimensions", with a diagonal distance metric D = M². A field is a NumPy
record, so numba knows the number of inputs when it compiles and unrolls the loops over them.
"""

import functools
import math

import numpy as np

from gazelab.kernels import Array, Record, inlined

TINY = 1e-10
SCRATCH = ("x_residual", "z")
"""The parts of a field that are working space, and hold nothing learned."""


@functools.cache
def field_dtype(inputs: int) -> np.dtype:
    """The record of a field. There can be as many projections as inputs."""
    vector, matrix = (inputs,), (inputs, inputs)
    return np.dtype(
        [
            ("centre", "f8", vector),
            ("metric", "f8", vector),  # The diagonal of D.
            ("root", "f8", vector),  # The diagonal of M.
            ("mean_x", "f8", vector),
            ("mean_y", "f8"),
            ("weight", "f8"),  # W, the discounted sum of activations.
            ("age", "f8"),  # The same sum, not discounted.
            ("forgetting", "f8"),  # λ
            ("projections", "i8"),
            ("squared_error", "f8"),  # The discounted sum of the fit's squared errors.
            ("freedom", "f8"),  # The degrees of freedom that the fit has used.
            ("purkinje", "f8"),  # This field's weight in the Purkinje layer.
            ("x_residual", "f8", vector),
            # One entry, or one row, for each projection.
            ("z", "f8", vector),
            ("beta", "f8", vector),
            ("seen", "f8", vector),  # W, counted from when the projection was added.
            ("cv_error", "f8", vector),  # a_E, the leave-one-out error after this projection.
            ("a_zz", "f8", vector),
            ("a_zres", "f8", vector),
            ("a_h", "f8", vector),
            ("a_g", "f8", vector),
            ("inverse_norm", "f8", vector),  # 1 / |u|
            ("inverse_zz", "f8", vector),  # 1 / a_zz; the loading p is a_xz / a_zz.
            ("u", "f8", matrix),
            ("a_xz", "f8", matrix),
        ]
    )


@inlined
def squared_distance(field: Record, x: Array) -> float:
    """(x - c)ᵀ D (x - c). The activation is exp(-1/2 of this)."""
    total = 0.0
    for i in range(len(field.centre)):
        total += field.metric[i] * (x[i] - field.centre[i]) ** 2
    return total


@inlined
def is_trusted(field: Record) -> bool:
    """Whether the field has seen enough data for its slope to count."""
    return field.age > 2 * len(field.centre)


@inlined
def local_prediction(field: Record, x: Array) -> float:
    """The field's own estimate at x. Leaves the projections of x in `field.z`."""
    inputs = len(field.centre)
    for i in range(inputs):
        field.x_residual[i] = x[i] - field.mean_x[i]
    y = field.mean_y
    for r in range(field.projections):
        z = 0.0
        for i in range(inputs):
            z += field.x_residual[i] * field.u[r, i]
        z *= field.inverse_norm[r]
        field.z[r] = z
        y += field.beta[r] * z
        for i in range(inputs):
            field.x_residual[i] -= z * field.inverse_zz[r] * field.a_xz[r, i]
    return y if is_trusted(field) else field.mean_y


@inlined
def leverage(field: Record, activation: float) -> float:
    """h = w zᵀq with q = z / a_zz, for the projections in `field.z`."""
    total = 0.0
    for r in range(field.projections):
        total += field.z[r] ** 2 * field.inverse_zz[r]
    return activation * total


@inlined
def regress(field: Record, x: Array, y: float, w: float, ridge: float) -> tuple[float, float]:
    """Add a sample of activation w. Returns its error before (leave-one-out) and after."""
    inputs, forgetting = len(field.centre), field.forgetting
    field.weight = forgetting * field.weight + w
    field.age += w
    share = w / field.weight
    field.mean_y += share * (y - field.mean_y)
    for i in range(inputs):
        field.mean_x[i] += share * (x[i] - field.mean_x[i])
        field.x_residual[i] = x[i] - field.mean_x[i]
    cv_error = residual = y - field.mean_y
    for r in range(field.projections):
        z = norm = 0.0
        for i in range(inputs):
            z += field.x_residual[i] * field.u[r, i]
        z *= field.inverse_norm[r]
        field.z[r] = z
        cv_error -= field.beta[r] * z
        field.cv_error[r] = forgetting * field.cv_error[r] + w * cv_error**2
        field.seen[r] = forgetting * field.seen[r] + w
        field.a_zz[r] = forgetting * field.a_zz[r] + w * z * z
        field.a_zres[r] = forgetting * field.a_zres[r] + w * z * residual
        loading = z * field.inverse_zz[r]
        for i in range(inputs):
            part = field.x_residual[i]
            field.x_residual[i] = part - loading * field.a_xz[r, i]
            field.a_xz[r, i] = forgetting * field.a_xz[r, i] + w * z * part
            field.u[r, i] = forgetting * field.u[r, i] + w * residual * part
            norm += field.u[r, i] ** 2
        field.inverse_norm[r] = 1 / math.sqrt(norm + TINY**2)
        field.inverse_zz[r] = 1 / (field.a_zz[r] + ridge)
        field.beta[r] = field.a_zres[r] * field.inverse_zz[r]
        residual -= field.beta[r] * z
    field.squared_error = forgetting * field.squared_error + w * residual**2
    field.freedom = forgetting * field.freedom + w * leverage(field, w)
    return cv_error, residual


@inlined
def adapt_metric(
    field: Record, x: Array, w: float, cv_error: float, error: float, rate: float, penalty: float
) -> None:
    """One gradient step on J = Σ w e_cv² / W + penalty Σ D² / inputs, with respect to M."""
    inputs, forgetting = len(field.centre), field.forgetting
    total_cv_error = field.cv_error[field.projections - 1]
    # Take small steps while the local model still changes quickly, which makes e_cv far above e.
    settled = min(field.squared_error / (total_cv_error + TINY), 1.0) ** 4
    inflation = settled * w * cv_error / max(1 - leverage(field, w), 0.1)
    per_weight = 1 / field.weight
    gradient = cv_error**2 - total_cv_error * per_weight
    for r in range(field.projections):
        q = field.z[r] * field.inverse_zz[r]
        gradient -= 2 * q * (error * field.a_h[r] + q * field.a_g[r])
        field.a_h[r] = forgetting * field.a_h[r] + inflation * field.z[r]
        field.a_g[r] = forgetting * field.a_g[r] + inflation * w * cv_error * field.z[r] ** 2
    step = rate * settled * w * per_weight
    for i in range(inputs):
        slope = 4 * penalty / inputs * field.metric[i] - gradient * (x[i] - field.centre[i]) ** 2
        field.root[i] *= 1 - min(max(step * slope, -0.1), 0.1)
        field.metric[i] = field.root[i] ** 2


@inlined
def add_projection_if_useful(field: Record, threshold: float) -> None:
    """Add a projection if the last has enough data and reduced the error to `threshold` of it."""
    inputs, last = len(field.centre), field.projections - 1
    if field.projections == inputs or field.seen[last] < max(0.99 * field.seen[0], 2 * inputs):
        return
    if field.cv_error[last] * field.seen[last - 1] < (
        threshold * field.cv_error[last - 1] * field.seen[last]
    ):
        field.projections += 1
