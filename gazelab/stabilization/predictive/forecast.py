"""Forecasts each axis of the disturbance and of the residual image motion.

An axis has several candidates: nothing, the plain reflex, and the reflex plus each of a few
adaptive filters. Each is weighted by its recent error on samples that it had not yet learned from.
So a filter has weight only while it helps, and the same holds for the optokinetic forecast.
The two axes of the gaze forecast the image alone, and their rival is the sum of all the others.
"""

import math

import numpy as np

from gazelab.kernels import Array, Record, Records, in_place, inlined
from gazelab.stabilization.delay_line import ticks_in_sample
from gazelab.stabilization.gains import PredictiveGains
from gazelab.stabilization.predictive import adaptive_filter as af
from gazelab.stabilization.predictive import rhythm
from gazelab.stabilization.predictive.adaptive_filter import NECK, NOW, OUTPUTS, SOON
from gazelab.stabilization.predictive.filter_bank import (
    AXES,
    AXIS_CHANNELS,
    CHANNELS,
    ECHO,
    FILTERS,
    FIRST_GAZE_AXIS,
    GAZE,
    NOVELTY,
    OLDEST_TAP,
    ROTATION,
    SENSED,
    VISION,
)
from gazelab.stabilization.predictive.signals import (
    AXIS,
    CANDIDATES,
    FIRST_ACCELERATION,
    FIRST_VISUAL,
    KEPT_TICKS,
    MIXTURE,
    NOTHING,
    REFLEX,
    SHORT_GAP,
    STATE,
    bounded,
    fading,
    record,
    record_echoes,
    sample_at,
)

PLAIN, FOR_EYE, FOR_NECK, ERROR, BENEFIT = range(5)
"""The rows that `Forecast.step` returns."""
OUTPUT_SHAPE = (BENEFIT + 1, FIRST_GAZE_AXIS)
POWER_TIMES = (0.2, 4.0)
"""Seconds over which the signal's power is averaged."""
CALM_SPEED = math.radians(10)
"""Motion up to about this speed (rad/s) never counts as a sudden burst."""
MAX_TRIM = math.radians(2)
"""The image's own forecast may change the reflexes' command by this much (rad/s). So it takes out
their noise and small errors, and cannot hold them back when something unforeseen happens."""
SLOW_TIME, LEAST_FAST_SPEED = 0.05, math.radians(6)
"""The part of the OKR's forecast that is quicker than this (s) is limited to this speed (rad/s),
plus a multiple of the slow part. So a camera that is later than stated rings only gently."""
NECK_GROWTH, ALLOWANCE_TIME = math.radians(10), 0.8
"""Without eyes the neck's forecast has such a limit too, since the neck moves the gyro. It grows
at this rate (rad/s²) to twice the peak of this many seconds, so ringing is slow to build up."""


@inlined
def _reflex(axis: Record, sums: Array, channel: int, tick: float) -> float:
    newest = sample_at(sums, channel, tick)
    return axis.reflex[0] * newest + axis.reflex[1] * (
        newest - sample_at(sums, channel, tick - axis.stride)
    )


@inlined
def _score(axis: Record, cells: Records, sums: Array, channel: int, tick: int) -> None:
    """Score the forecasts that are due. Weight each by its mean squared error to the power -p."""
    horizon, errors, scores, shares = axis.horizon[SOON], axis.error, axis.score, axis.share
    made = tick - math.ceil(horizon)
    actual, forecasts = sample_at(sums, channel, made + horizon), axis.past[made % KEPT_TICKS]
    rate = max(axis.score_rate, 5 / (axis.since_outage + 5))  # Errors in an outage fade quickly.
    for c in range(CANDIDATES):
        error = errors[c] = errors[c] + axis.smoothing * (actual - forecasts[c] - errors[c])
        scores[c] += rate * (error * error + 1e-12 - scores[c])
    best, total = _least_score(axis), 0.0
    for c in range(CANDIDATES):
        is_candidate = cells[c].taps > 0 if c < FILTERS else c == REFLEX or channel < GAZE
        share = shares[c] = max((best / scores[c]) ** axis.score_power, 1e-100) * is_candidate
        total += share
    for c in range(CANDIDATES):
        shares[c] /= total


@inlined
def _least_score(axis: Record) -> float:
    least = math.inf
    for c in range(CANDIDATES):
        least = min(least, axis.score[c])
    return least


@inlined
def _burst_factor(axis: Record, value: float, k: Record) -> float:
    """A factor on the forecast: 1, or less in an unusually strong burst that none foresaw."""
    power = axis.power
    for index in range(2):
        power[index] += k.period / POWER_TIMES[index] * (value * value - power[index])
    usual = min(k.surprise * (power[1] + CALM_SPEED * CALM_SPEED) / (power[0] + 1e-12), 1.0)
    explained = 1 - _least_score(axis) / (axis.score[NOTHING] + 1e-12)
    return usual + (1 - usual) * explained**2


@inlined
def _fast_excess(axis: Record, forecast: float, growth: float, period: float) -> float:
    """How far the quick part of a forecast is beyond a limit, which may grow at `growth` rad/s²."""
    axis.slow += min(period / SLOW_TIME, 1.0) * (forecast - axis.slow)
    axis.slow_power += period / ALLOWANCE_TIME * (axis.slow**2 - axis.slow_power)
    fast = forecast - axis.slow
    axis.peak = max(abs(fast), axis.peak * (1 - period / ALLOWANCE_TIME))
    axis.allowance = min(axis.allowance + growth * period, 2 * axis.peak)
    limit = LEAST_FAST_SPEED + 1.5 * math.sqrt(axis.slow_power) + axis.allowance
    return fast - min(max(fast, -limit), limit)


@inlined
def _teach(axis: Record, cells: Records, sums: Array, channel: int, k: Record) -> None:
    """The eligibility trace: an error teaches the features that its forecast was made from."""
    horizon = axis.horizon
    made = k.tick - math.ceil(max(horizon[SOON], horizon[NECK]))
    base = axis.prior * _reflex(axis, sums, channel, float(made))
    wanted = (
        sample_at(sums, channel, made + horizon[0]) - base,
        sample_at(sums, channel, made + horizon[1]) - base,
        sample_at(sums, channel, made + horizon[2]) - base,
    )
    for f in range(FILTERS):
        cell = cells[f]
        if cell.taps:
            af.load_features(cell, sums, made, k.audible[1 if channel >= FIRST_VISUAL else 0])
            af.learn(cell, wanted, k.error_floor, k.variance_rate, k.error_span)


@inlined
def _mix(
    axis: Record, cells: Records, sums: Array, channel: int, k: Record, reflex: float
) -> tuple:
    """The weighted candidates: the reflex's part, and what is learned for the eye and the neck."""
    forecasts, plain = axis.past[k.tick % KEPT_TICKS], axis.share[REFLEX] * reflex
    soon = now = neck = 0.0
    for f in range(FILTERS):
        cell, share = cells[f], axis.share[f]
        af.load_features(cell, sums, k.tick, k.audible[1 if channel >= FIRST_VISUAL else 0])
        learned = af.output(cell, SOON)
        forecasts[f] = axis.prior * reflex + learned
        plain += share * axis.prior * reflex
        soon += share * learned
        now += share * af.output(cell, NOW)
        neck += share * af.output(cell, NECK)
    forecasts[REFLEX], forecasts[MIXTURE] = reflex, plain + soon
    return plain, (soon + k.catch_up * now) / (1 + k.catch_up), neck


@inlined
def _predict(
    out: Array,
    axes: Records,
    cells: Records,
    sums: Array,
    k: Record,
    camera: Array,
    vor_gain: Array,
    learn: bool,
) -> None:
    tick, now = k.tick, float(k.tick)
    for index in range(AXES):
        axis, channel = axes[index], AXIS_CHANNELS[index]
        if axis.present >= 2:
            _score(axis, cells[index], sums, channel, tick)
            if learn and max(axis.learning_pause, axes[0].learning_pause) <= 0:
                _teach(axis, cells[index], sums, channel, k)
    for index in range(FIRST_GAZE_AXIS):
        axis = axes[index]
        error = out[ERROR, index] = math.sqrt(_least_score(axis))
        out[BENEFIT, index] = math.sqrt(axis.score[NOTHING]) - error
        trust = fading(axis, k.period) * _burst_factor(axis, sample_at(sums, index, now), k)
        plain, eye, neck = _mix(axis, cells[index], sums, index, k, _reflex(axis, sums, index, now))
        if axis.missing > SHORT_GAP:
            plain, eye, neck = 0.0, bounded(axis, plain + eye), bounded(axis, plain + neck)
        eye *= trust
        if index < FIRST_VISUAL and k.growth < math.inf:
            eye -= _fast_excess(axis, eye, k.growth, k.period)
        out[PLAIN, index], out[FOR_EYE, index], out[FOR_NECK, index] = (
            trust * plain,
            eye,
            trust * neck,
        )
    for side in range(2):
        visual, axis = FIRST_VISUAL + side, axes[FIRST_GAZE_AXIS + side]
        soon = axes[visual].past[tick % KEPT_TICKS, MIXTURE]
        eye = for_eye = out[FOR_EYE, visual]
        for index in range(FIRST_VISUAL):
            seen = camera[index, 1 + side] * vor_gain[index]
            soon -= seen * axes[index].past[tick % KEPT_TICKS, MIXTURE]
            for_eye -= seen * (out[PLAIN, index] + out[FOR_EYE, index])
        own = _mix(axis, cells[FIRST_GAZE_AXIS + side], sums, GAZE + side, k, soon)[1]
        if axis.missing <= SHORT_GAP:
            trim = own - (1 - axis.share[REFLEX]) * for_eye
            eye += min(max(trim, -MAX_TRIM), MAX_TRIM)
        out[FOR_EYE, visual] = eye - _fast_excess(axes[visual], eye, 0.0, k.period)


@in_place
def step_kernel(
    out: Array,
    axes: Records,
    state: Records,
    beats: Records,
    cells: Records,
    sums: Array,
    cycles: Array,
    values: Array,
    cameras: Array,
    times: tuple,
    vor_gain: Array,
    learn: bool,
    lesion: bool,
) -> None:
    k = state[0]
    k.tick += 1
    for index in range(AXES):
        age = times[0] if index < FIRST_VISUAL else times[1]
        for output in range(OUTPUTS):
            axes[index].horizon[output] = (age + times[2 + output]) / k.period
    for channel in range(SENSED):
        if not FIRST_VISUAL <= channel < FIRST_ACCELERATION:
            k.audible[1, channel] = vor_gain[0] > 0
    record(axes, sums, k, values, cameras[0], vor_gain)
    record_echoes(axes, sums, k, beats[0], cycles)
    if lesion:
        for index in range(FIRST_GAZE_AXIS):
            axis = axes[index]
            reflex, past = _reflex(axis, sums, index, float(k.tick)), axis.past[k.tick % KEPT_TICKS]
            past[REFLEX] = past[MIXTURE] = reflex
            out[PLAIN, index] = fading(axis, k.period) * reflex
    else:
        _predict(out, axes, cells, sums, k, cameras[1], vor_gain, learn)


class Forecast:
    """The history of one trial, and the forecasts that a bank of filters makes from it.

    Attributes:
        sample: Each sensed channel, to be set before `step`, which fills in its NaNs.
        cameras: Likewise, the camera's rotation in the head at the inertial sample's time and now.
    """

    def __init__(
        self, gains: PredictiveGains, period: float, catch_up: float, has_eyes: bool
    ) -> None:
        self.sample, self.cameras = np.zeros(SENSED), np.zeros((2, 3, 3))
        rows = 2 ** math.ceil(math.log2((OLDEST_TAP + 2) / period))
        self._sums, self._cycles = np.zeros((rows, CHANNELS)), np.zeros((AXES, rows))
        self._beats = np.zeros(1, rhythm.rhythm_dtype(FIRST_GAZE_AXIS))
        self._axes = axes = np.zeros(AXES, AXIS)
        reflexes, gaze = axes[:FIRST_GAZE_AXIS], axes[FIRST_GAZE_AXIS:]
        reflexes["share"][:, NOTHING] = gaze["share"][:, REFLEX] = 1.0
        axes["since_outage"], axes["stride"] = 10**9, ticks_in_sample(period)
        axes["reflex"][ROTATION] = 1.0, gains.reflex_lead_s / (ticks_in_sample(period) * period)
        axes["smoothing"][ROTATION] = 1.0
        axes["smoothing"][VISION] = -math.expm1(-period / gains.visual_smoothing_s)
        gaze["smoothing"] = -math.expm1(-period / gains.gaze_smoothing_s)
        reflexes["prior"] = gains.reflex_prior
        reflexes["score_rate"] = -math.expm1(-period / gains.score_s)
        gaze["score_rate"] = -math.expm1(-period / gains.gaze_score_s)
        reflexes["score_power"], gaze["score_power"] = gains.score_power, gains.gaze_score_power
        self._state = k = np.zeros(1, STATE)
        k["audible"], k["period"] = 1.0, period
        k["variance_rate"] = -math.expm1(-period / gains.variance_s)
        k["error_floor"] = math.radians(gains.error_floor_deg_s) ** 2
        k["error_span"] = gains.error_span_s / period
        k["catch_up"], k["surprise"] = catch_up, gains.surprise
        k["growth"] = math.inf if has_eyes else NECK_GROWTH
        k["renewal"] = min(gains.echo_renewal, 1.0)

    def forget_vision(self) -> None:
        """Clear the past of every visual signal."""
        visual = np.arange(FIRST_VISUAL, AXES)
        self._sums[:, [*AXIS_CHANNELS[FIRST_VISUAL:], *ECHO + visual, *NOVELTY + visual]] = 0.0
        self._cycles[FIRST_VISUAL:] = 0.0

    def step(
        self,
        filters: Records,
        times: tuple[float, ...],
        vor_gain: Array,
        learn: bool,
        lesion: bool,
    ) -> Array:
        """Add this tick's sample, and forecast the axes of rotation and of vision.

        Args:
            filters: The bank, which learns in place.
            times: How old the inertial and the visual samples are, and then how far from now
                each of a filter's outputs looks; seconds.
            vor_gain: For roll, pitch and yaw. With zeros the OKR reads no inertial signal.
            learn, lesion: Whether the filters learn, and whether they are silenced.

        Returns:
            Five rows in rad/s: the reflex's part, what the filters add for the eye and for the
            neck, the best candidate's RMS error, and the signal's RMS minus that error.
        """
        out, records = np.zeros(OUTPUT_SHAPE), (self._axes, self._state, self._beats, filters)
        arrays = self._sums, self._cycles, self.sample, self.cameras
        step_kernel(out, *records, *arrays, times, vor_gain, learn, lesion)
        return out


def load_kernel() -> None:
    """Compile the kernel, or load it, by a step with no filters."""
    gains = PredictiveGains(**dict.fromkeys(PredictiveGains.__annotations__, 1.0))
    filters = np.zeros((AXES, FILTERS), af.FILTER)
    Forecast(gains, 0.01, 0.0, True).step(filters, (0.0,) * 5, np.ones(3), False, True)
