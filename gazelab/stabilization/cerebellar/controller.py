"""The `cerebellar` controller: the reflexes of `Pd`, each with its internal model."""

import math
from pathlib import Path

import numpy as np

from gazelab.kernels import Array
from gazelab.stabilization import gains, model_file
from gazelab.stabilization.cerebellar.internal_models import INPUTS, MAX_COMMAND, InternalModel
from gazelab.stabilization.cerebellar.reflexes import Pd
from gazelab.stabilization.delay_line import DelayLine
from gazelab.stabilization.head import Head
from gazelab.stabilization.lwpr import LwprSettings
from gazelab.stabilization.sensing import EXTRA_HOLD
from gazelab.stabilization.settings import (
    LWPR,
    OKR,
    PD,
    PURKINJE,
    REFLEXES,
    VCR,
    VOR,
    ControllerSettings,
)

SETTLING_TIME = 0.3
"""Seconds for which a reflex must have had its readings before it learns."""
MAX_OVERDUE_SHARE = 0.15
"""Nothing is learned while readings are overdue on more than this fraction of recent ticks."""
FIRST_VIGOUR, RISE_TIME = 0.4, 4.0
"""Untrained, the three reflexes would each learn the same error, and together overshoot. So their
teaching starts at this share, and rises at the rate of all in this time (s); slower after harm."""
SURPRISE, LEAST_SURPRISE, USUAL_TIME = 2.0, math.radians(2), 1.5
"""An error teaches no more than this multiple of its mean over this time (s), plus this much
(rad/s). The onset of a turn would otherwise overwrite what the models know."""
LONGEST_MEMORY = 100.0
"""The time constant (s) with which an old receptive field forgets."""
TO_ERRORS = np.array([[1.0, 0, 0, 0], [0, 1, 0, 0], [1, 0, -1, 0], [0, 1, 0, -1]])
"""The models take the state as its error from the reference, which is small and so can be scaled
by itself."""


class Cerebellar(Pd):
    """Feedback-error learning as in Vannucci et al. (2017).

    The paper pairs the present input with the present error. With `eligibility_trace` the error
    teaches the input of one loop delay ago, which caused it. The VOR's error includes the OKR's
    output (Eq. 12), so slip teaches the VOR. Once frozen, the paper runs the internal models
    without the PD terms (Fig. 2). Here the position terms stay, because the models command
    velocities, and the smallest bias in them would turn the head further and further away.
    """

    gains_type = gains.CerebellarGains
    gains: gains.CerebellarGains
    idle_settings = frozenset()
    learns = True
    grace = 0.9  # Its reflexes amplify fast motion until the models have learned a few cycles.
    return_time = 4.0

    def __init__(self, head: Head, settings: ControllerSettings | None = None) -> None:
        has_trace = settings is None or settings.eligibility_trace
        self.tuning = "cerebellar" if has_trace else "cerebellar_without_trace"
        super().__init__(head, settings)

    def make_models(self) -> None:
        k = self.gains
        self.models = self._untrained()
        ranges = [
            [k.vcr_range_deg, k.vcr_range_deg_s, k.vcr_error_range_deg, k.error_range_deg_s],
            [k.vor_range_deg, k.vor_range_deg_s, k.vor_error_range_deg, k.error_range_deg_s],
            [k.okr_range_deg, k.okr_range_deg_s, k.okr_error_range_deg, k.error_range_deg_s],
        ]
        self._scales = 1 / np.radians(ranges)[:, :, None]

    def model_arrays(self) -> list[np.ndarray]:
        return [part for m in self.models for part in (m.fields.view(np.uint8), m.counts)]

    def restart(self) -> None:
        super().restart()
        self._past = DelayLine(9 * (1 + INPUTS), self.head.period)  # Outputs, and then inputs.
        self._drift = np.zeros((len(REFLEXES), 3))
        self._active_for = [0.0] * len(REFLEXES)
        self._overdue_share, self._usual_error = 0.0, [MAX_COMMAND / 10] * len(REFLEXES)
        is_trained = any(model.counts.any() for model in self.models)
        if not is_trained:
            self.make_models()  # The guard may have changed the delays, and so the gains.
        self._vigour = FIRST_VIGOUR / 4 if self.setbacks else 1.0 if is_trained else FIRST_VIGOUR

    def look_ahead(self) -> None:
        super().look_ahead()
        self._active_for = [0.0] * len(REFLEXES)

    def adapt(self, learn: bool) -> None:
        period = self.head.period
        age = self.now - min(self.gyro.stamp, self.encoders.stamp)
        is_overdue = age > self.gyro.hold - EXTRA_HOLD
        self._overdue_share += period / SETTLING_TIME * (is_overdue - self._overdue_share)
        if self.lesion:
            self.signals[:, LWPR:] = 0.0
            return
        if self._vigour < 1 and learn:
            self._vigour = min(self._vigour + period / RISE_TIME / (1 + self.setbacks), 1.0)
        scaled, is_active = self._scaled_inputs(), self.is_active.copy()
        is_active[VOR] &= self.chain.has_eyes
        for reflex, model in enumerate(self.models):
            self._active_for[reflex] = (self._active_for[reflex] + period) * is_active[reflex]
            if is_active[reflex]:
                axes = model.axes
                self.signals[reflex, LWPR:, axes] = model.outputs(scaled[reflex, axes])
        outputs = self.signals[:, LWPR] + self.signals[:, PURKINJE]
        self._past.push(np.concatenate((outputs.ravel(), scaled.ravel())))
        if learn and self._overdue_share < MAX_OVERDUE_SHARE:
            self._learn()
        if self.frozen:
            self.signals[:, PD] = self._position_terms()

    def _position_terms(self) -> Array:
        """The PD terms without their derivative parts; shape (reflexes, axes)."""
        kp = self._law[:, 0, 0] * self.is_active
        return np.asarray(kp[:, None] * (self.inputs[:, 0] - self.inputs[:, 2]))

    def _learn(self) -> None:
        k, lag, half_tick = self.gains, self.efference.lag, self.head.period / 2
        for reflex, loop_delay, teaching_gain in (
            (VCR, self.gyro.latency + lag[0] + half_tick + k.vcr_trace_s, k.vcr_teaching),
            (VOR, self.gyro.latency + lag[-1] + half_tick + k.vor_trace_s, k.vor_teaching),
            (OKR, self.target.latency + lag[-1] + half_tick + k.okr_trace_s, k.okr_teaching),
        ):
            if self._active_for[reflex] <= SETTLING_TIME:
                continue
            then = self._past.ago(loop_delay * self.settings.eligibility_trace)
            outputs, inputs = then[:9].reshape(3, 3), then[9:].reshape(3, 3, INPUTS)
            error = self._vigour * teaching_gain * self.signals[reflex, PD]
            error *= self._trust(reflex, math.hypot(*error.tolist()))
            if reflex == VOR:
                # Eq. 12. The OKR's PD term reports an error one loop delay after its cause. The
                # output of its model has no such delay, so it is taken from that earlier time.
                error += self.signals[OKR, PD] + outputs[OKR]
            model = self.models[reflex]
            model.learn(inputs[reflex, model.axes], outputs[reflex, model.axes], error[model.axes])

    def _trust(self, reflex: int, error: float) -> float:
        """A factor on an error: 1, or less while it is far larger than it has been of late."""
        usual, limit = self._usual_error, SURPRISE * self._usual_error[reflex] + LEAST_SURPRISE
        usual[reflex] += self.head.period / USUAL_TIME * (min(error, limit) - usual[reflex])
        return limit / max(error, limit)

    def save(self, path: str | Path) -> None:
        arrays = {"scales": self._scales}
        for reflex, model in zip(REFLEXES, self.models, strict=True):
            arrays |= model.arrays(reflex)
        model_file.write(path, "cerebellar", self.described, arrays)

    def load(self, path: str | Path) -> None:
        arrays = model_file.read(path, "cerebellar", self.described)
        models, scales = self._untrained(), np.empty_like(self._scales)
        model_file.fill({"scales": scales}, arrays, path)
        for reflex, model in zip(REFLEXES, models, strict=True):
            model.restore(reflex, arrays, path)
        self.models, self._scales = models, scales
        self.remember()

    def _scaled_inputs(self) -> Array:
        """Each model's inputs; shape (reflexes, axes, INPUTS).

        The IMU's slow error is larger than a walk's sway, so it is taken out of the reference.
        """
        inputs = TO_ERRORS @ self.inputs
        if 0.0 in self._active_for:  # A reflex that starts has no past to take the mean of.
            is_starting = np.equal(self._active_for, 0.0)
            self._drift[is_starting] = inputs[is_starting, 0]
        self._drift += min(self.head.period / self.gains.drift_s, 1) * (inputs[:, 0] - self._drift)
        inputs[:, 0] -= self._drift
        return np.ascontiguousarray((inputs * self._scales).transpose(0, 2, 1))

    def _untrained(self) -> list[InternalModel]:
        """Models for roll, pitch and yaw of the neck, and for pitch and yaw of the eye."""
        k, period = self.gains, self.head.period
        models = []
        for axes, memory, annealing, rate, ridge_factor in (
            (3, k.vcr_memory_s, k.vcr_annealing_s, k.vcr_purkinje_rate, 1.0),
            (2, k.vor_memory_s, k.vor_annealing_s, k.vor_purkinje_rate, k.vor_ridge_factor),
            (2, k.okr_memory_s, k.okr_annealing_s, k.okr_purkinje_rate, k.okr_ridge_factor),
        ):
            forgetting = float(np.exp(-period / memory))
            settings = LwprSettings(
                initial_metric=1.0,
                metric_rate=k.metric_rate,
                initial_forgetting=forgetting,
                projection_threshold=2.0,  # Use every projection as soon as it has data.
                ridge=k.ridge * ridge_factor,
                final_forgetting=float(np.exp(-period / LONGEST_MEMORY)),
                annealing=float(np.exp(-period / annealing)),
            )
            models.append(InternalModel(axes, settings, rate * period))
        return models
