"""Locally weighted projection regression (Vijayakumar, D'Souza and Schaal 2005).

y(x) = Σ p_k(x) y_k(x) / Σ p_k(x), over Gaussian receptive fields p_k with linear models y_k.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gazelab.errors import InputError
from gazelab.kernels import Array, Records, inlined, kernel
from gazelab.stabilization import receptive_field as rf

CUTOFF = -2 * math.log(0.001)
"""The squared distance beyond which a field is ignored: an activation under 0.001."""


class LwprSettings(NamedTuple):
    """How LWPR learns. The usual names in the literature are given in brackets.

    Attributes:
        initial_metric: The diagonal of a new field's distance metric (init_D). It is 1 / SD² of
            the field's Gaussian, in the units of the inputs.
        metric_rate: The metric's learning rate (alpha). With 0 the fields keep their size.
        grow_below: A field is added where no field's activation reaches this value (w_gen).
        prune_above: If two fields both have this activation, the narrower is removed (w_prune).
        penalty: The cost of a narrow field, which keeps fields from shrinking forever (gamma).
        initial_forgetting: A new field's forgetting factor λ, per sample (init_lambda).
        final_forgetting: The value that λ approaches as the field gets data (final_lambda).
        annealing: Each update sets λ to annealing × λ + (1 - annealing) × final_forgetting
            (tau_lambda).
        projection_threshold: A projection is added if the last one reduced the squared error to
            less than this fraction (phi).
        ridge: It is added to the summed squares of each projection, and so reduces the slope in
            directions in which the inputs hardly vary.
    """

    initial_metric: float = 25.0
    metric_rate: float = 50.0
    grow_below: float = 0.1
    prune_above: float = 0.9
    penalty: float = 1e-6
    initial_forgetting: float = 0.995
    final_forgetting: float = 0.99999
    annealing: float = 0.9999
    projection_threshold: float = 0.5
    ridge: float = 1e-10


@inlined
def find_active(fields: Records, count: int, x: Array, active: NDArray, activations: Array) -> int:
    """Fill in the index and activation of each field near x, and return how many there are."""
    found = 0
    for k in range(count):
        distance = rf.squared_distance(fields[k], x)
        active[found], activations[found] = k, distance
        found += distance < CUTOFF  # No branch here: it would be mispredicted half the time.
    for j in range(found):
        activations[j] = math.exp(-0.5 * activations[j])
    return found


@kernel
def train(
    fields: Records, count: int, xs: Array, ys: Array, settings: LwprSettings, blank: Records
) -> int:
    """Learn from each row of xs in turn. Returns the new number of fields in use.

    `blank` holds one record of zeros.
    """
    active, activations = np.empty(len(fields), np.int64), np.empty(len(fields))
    for n in range(len(ys)):
        x, y = xs[n], ys[n]
        nearest = second = -1
        top = runner_up = 0.0
        for j in range(find_active(fields, count, x, active, activations)):
            field, w = fields[active[j]], activations[j]
            cv_error, error = rf.regress(field, x, y, w, settings.ridge)
            if rf.is_trusted(field):
                rate, penalty = settings.metric_rate, settings.penalty
                rf.adapt_metric(field, x, w, cv_error, error, rate, penalty)
                rf.add_projection_if_useful(field, settings.projection_threshold)
            gap = settings.final_forgetting - field.forgetting
            field.forgetting += (1 - settings.annealing) * gap
            if w > top:
                second, runner_up, nearest, top = nearest, top, active[j], w
            elif w > runner_up:
                second, runner_up = active[j], w

        if top < settings.grow_below and count < len(fields):
            fields[count] = blank[0]
            field = fields[count]
            inherits = top > 0.1 * settings.grow_below and rf.is_trusted(fields[nearest])
            for i in range(len(field.centre)):
                field.centre[i] = field.mean_x[i] = x[i]
                field.metric[i] = fields[nearest].metric[i] if inherits else settings.initial_metric
                field.root[i] = math.sqrt(field.metric[i])
            field.mean_y, field.weight, field.forgetting = y, 1.0, settings.initial_forgetting
            field.projections = min(2, len(field.centre))
            count += 1
        elif runner_up > settings.prune_above:
            excess = 0.0
            for i in range(len(x)):
                excess += fields[nearest].metric[i] - fields[second].metric[i]
            count -= 1
            fields[nearest if excess > 0 else second] = fields[count]
    return count


@kernel
def evaluate(fields: Records, count: int, xs: Array, ys: Array, deviations: Array) -> None:
    """Fill in the prediction for each row of xs and, unless `deviations` is empty, its SD.

    σ² = Σ p_k (σ_k² + (y - y_k)²) / (Σ p_k)², where σ_k² = s_k² (1 + p_k zᵀq).
    """
    active, activations = np.empty(count + 1, np.int64), np.empty(count + 1)
    for n in range(len(ys)):
        x = xs[n]
        total = weighted = squares = 0.0
        for j in range(find_active(fields, count, x, active, activations)):
            field, w = fields[active[j]], activations[j]
            local = rf.local_prediction(field, x)
            total += w
            weighted += w * local
            if len(deviations):
                noise = field.cv_error[field.projections - 1] / max(field.weight - field.freedom, w)
                squares += w * (local**2 + noise * (1 + rf.leverage(field, w)))
        ys[n] = weighted / total if total > 0 else 0.0
        if len(deviations):
            spread = math.sqrt(max(squares - total * ys[n] ** 2, 0.0))
            deviations[n] = spread / total if total > 0 else -1.0


class Lwpr:
    """A function of `inputs` variables, learned one sample at a time.

    Args:
        inputs: The number of input variables. Scale each to a range of about ±1.
        settings: How it learns. By default, `LwprSettings()`.
        max_fields: The most receptive fields that it may have, which limits its memory.
    """

    def __init__(
        self, inputs: int, settings: LwprSettings | None = None, max_fields: int = 1000
    ) -> None:
        self.inputs = inputs
        self.settings = LwprSettings(*map(float, settings or LwprSettings()))
        self._fields = np.zeros(max_fields, rf.field_dtype(inputs))
        self._count = 0

    @property
    def fields(self) -> Records:
        """The receptive fields, as records of `receptive_field.field_dtype`."""
        return self._fields[: self._count]

    def fit(self, x: ArrayLike, y: ArrayLike) -> "Lwpr":
        """Learn from more samples, in their order, and return the model itself.

        Args:
            x: The inputs; shape (N, inputs).
            y: The outputs; shape (N,).
        """
        xs, ys = self._samples(x), np.ascontiguousarray(y, float).reshape(-1)
        if len(ys) != len(xs) or not np.isfinite(ys).all():
            raise InputError(f"y must hold {len(xs)} finite values, one for each row of x.")
        blank = np.zeros(1, self._fields.dtype)
        self._count = train(self._fields, self._count, xs, ys, self.settings, blank)
        return self

    def predict(self, x: ArrayLike) -> Array:
        """Return the estimate at each point, or 0 far from every field; shape (N,).

        Args:
            x: The points; shape (N, inputs).
        """
        xs = self._samples(x)
        ys = np.empty(len(xs))
        evaluate(self._fields, self._count, xs, ys, np.empty(0))
        return ys

    def confidence(self, x: ArrayLike) -> Array:
        """Return the standard deviation of `predict`, infinite far from every field; shape (N,).

        Args:
            x: The points; shape (N, inputs).
        """
        xs = self._samples(x)
        deviations = np.empty(len(xs))
        evaluate(self._fields, self._count, xs, np.empty(len(xs)), deviations)
        return np.where(deviations < 0, np.inf, deviations)

    def _samples(self, x: ArrayLike) -> Array:
        xs = np.ascontiguousarray(np.atleast_2d(x), float)
        if xs.shape[1:] != (self.inputs,) or not np.isfinite(xs).all():
            raise InputError(f"x must be finite and of shape (N, {self.inputs}), not {xs.shape}.")
        return xs
