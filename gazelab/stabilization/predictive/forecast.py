"""Forecasts each axis of the disturbance and of the residual image motion.

An axis has several candidates: nothing, the plain reflex, and the reflex plus each of a few
adaptive filters. Each is weighted by its recent error on samples that it had not yet learned from.
So a filter has weight only while it helps, and the same holds for the optokinetic forecast.
"""

import math
from typing import NamedTuple

import numpy as np

from gazelab.kernels import Array, Record, Records, inlined, kernel
from gazelab.stabilization.gains import PredictiveGains
from gazelab.stabilization.predictive import adaptive_filter as af
from gazelab.stabilization.predictive.adaptive_filter import NECK, NOW, OUTPUTS, SOON
from gazelab.stabilization.predictive.filter_bank import (
    AXES,
    CHANNELS,
    FILTERS,
    OLDEST_TAP,
    ROTATION,
    VISION,
    narrowest_window,
)

NOTHING, REFLEX = FILTERS, FILTERS + 1
CANDIDATES = MIXTURE = FILTERS + 2
FIRST_VISUAL = VISION.start
SHORT_GAP = 3
"""Ticks for which a signal may be missing before learning pauses."""
POWER_TIMES = (0.2, 4.0)
"""Seconds over which the signal's power is averaged."""
CALM_SPEED = math.radians(10)
"""Motion up to about this speed (rad/s) never counts as a sudden burst."""
GRACE_TIME, FADE_TIME = 0.2, 0.3
"""Seconds for which the forecast replaces a missing signal, and over which it then fades."""
KEPT_TICKS = 512
"""Ticks for which forecasts are kept, to be compared with what then happens."""

AXIS = np.dtype(
    [
        ("horizon", "f8", (OUTPUTS,)),  # In ticks.
        ("reflex", "f8", (2,)),  # Its weights on the newest sample and on the last change.
        ("stride", "i8"),  # The ticks over which that change is taken.
        ("smoothing", "f8"),  # The share of the scored error that each tick renews.
        ("error", "f8", (CANDIDATES,)),
        ("score", "f8", (CANDIDATES,)),
        ("share", "f8", (CANDIDATES,)),
        ("past", "f8", (KEPT_TICKS, CANDIDATES + 1)),  # Each candidate's forecast, then the mix.
        ("power", "f8", (2,)),  # The signal's mean square of just now, and of the last seconds.
        ("missing", "i8"),  # Ticks for which the signal has been missing.
        ("present", "i8"),  # Ticks for which it has been there.
        ("since_outage", "i8"),  # Ticks since it, or the gyro, was missing for long.
        ("learning_pause", "i8"),  # Ticks until learning may go on after a gap.
    ]
)


class KernelGains(NamedTuple):
    """The gains that the kernels need, with rates per tick."""

    reflex_prior: float
    score_rate: float
    score_power: float
    variance_rate: float
    error_floor: float
    error_span: float
    catch_up: float
    surprise: float
    period: float


@inlined
def _sample(sums: Array, channel: int, tick: float) -> float:
    """A channel's value at a fractional tick."""
    mask, later = len(sums) - 1, math.ceil(tick)
    middle = sums[(later - 1) & mask, channel]
    newer, older = sums[later & mask, channel] - middle, middle - sums[(later - 2) & mask, channel]
    return newer + (later - tick) * (older - newer)


@inlined
def _reflex(axis: Record, sums: Array, channel: int, tick: int) -> float:
    newest = _sample(sums, channel, tick)
    return axis.reflex[0] * newest + axis.reflex[1] * (
        newest - _sample(sums, channel, tick - axis.stride)
    )


@inlined
def _fading(axis: Record, period: float) -> float:
    return math.exp(-max(axis.missing * period - GRACE_TIME, 0.0) / FADE_TIME)


@inlined
def _bounded(axis: Record, forecast: float) -> float:
    """Limit a forecast to twice the signal's RMS. A filter that reads its own can diverge."""
    limit = 2 * math.sqrt(axis.score[NOTHING])
    return min(max(forecast, -limit), limit)


@kernel
def _set_horizons(
    axes: Records, inertial_age: float, visual_age: float, moments: af.Outputs, period: float
) -> None:
    for channel in range(AXES):
        age = visual_age if channel >= FIRST_VISUAL else inertial_age
        for index in range(OUTPUTS):
            axes[channel].horizon[index] = (age + moments[index]) / period


@kernel
def _record(axes: Records, sums: Array, tick: int, values: Array, period: float) -> None:
    """Append a sample of each channel. A NaN is replaced, in place, by a fading forecast."""
    mask = len(sums) - 1
    for channel in range(CHANNELS):
        is_missing = math.isnan(values[channel])
        if channel < AXES:
            axis = axes[channel]
            axis.missing = axis.missing + 1 if is_missing else 0
            axis.present = 0 if is_missing else axis.present + 1
            axis.learning_pause = max(
                axis.learning_pause - 1, min(2 * (axis.missing - SHORT_GAP), len(sums) // 4)
            )
            is_out = max(axis.missing, axes[0].missing) * period > GRACE_TIME
            axis.since_outage = 0 if is_out else axis.since_outage + 1
            if is_missing:
                made = tick - max(round(axis.horizon[SOON]), 1)
                forecast = axis.past[made % KEPT_TICKS, MIXTURE]
                values[channel] = _bounded(axis, forecast) * _fading(axis, period)
        elif is_missing:
            values[channel] = 0.0
        sums[tick & mask, channel] = sums[(tick - 1) & mask, channel] + values[channel]


@kernel
def _score(axis: Record, sums: Array, channel: int, tick: int, rate: float, power: float) -> None:
    """Score the forecasts that are due. Weight each by its mean squared error to the -`power`."""
    made = tick - math.ceil(axis.horizon[SOON])
    actual = _sample(sums, channel, made + axis.horizon[SOON])
    best, total = math.inf, 0.0
    rate = max(rate, 5 / (axis.since_outage + 5))  # Errors during an outage fade quickly.
    for c in range(CANDIDATES):
        axis.error[c] += axis.smoothing * (actual - axis.past[made % KEPT_TICKS, c] - axis.error[c])
        axis.score[c] += rate * (axis.error[c] ** 2 + 1e-12 - axis.score[c])
        best = min(best, axis.score[c])
    for c in range(CANDIDATES):
        axis.share[c] = (best / axis.score[c]) ** power
        total += axis.share[c]
    for c in range(CANDIDATES):
        axis.share[c] /= total


@inlined
def _burst_factor(axis: Record, value: float, k: KernelGains) -> float:
    """A factor on the forecast: 1, or less in an unusually strong burst that none foresaw."""
    for index, time in enumerate(POWER_TIMES):
        axis.power[index] += k.period / time * (value**2 - axis.power[index])
    usual = min(k.surprise * (axis.power[1] + CALM_SPEED**2) / (axis.power[0] + 1e-12), 1.0)
    explained = 1 - axis.score.min() / (axis.score[NOTHING] + 1e-12)
    return usual + (1 - usual) * explained**2


@kernel
def _teach(
    axis: Record, cells: Records, sums: Array, channel: int, tick: int, k: KernelGains
) -> None:
    """The eligibility trace: an error teaches the features that its forecast was made from."""
    made = tick - math.ceil(max(axis.horizon[SOON], axis.horizon[NECK]))
    base = k.reflex_prior * _reflex(axis, sums, channel, made)
    wanted = (
        _sample(sums, channel, made + axis.horizon[0]) - base,
        _sample(sums, channel, made + axis.horizon[1]) - base,
        _sample(sums, channel, made + axis.horizon[2]) - base,
    )
    for cell in cells:
        af.load_features(cell, sums, made)
        af.learn(cell, wanted, k.error_floor, k.variance_rate, k.error_span)


@kernel
def _predict(
    axes: Records, cells: Records, sums: Array, tick: int, k: KernelGains, learn: bool, lesion: bool
) -> Array:
    out = np.zeros((5, AXES))
    for channel in range(AXES):
        axis = axes[channel]
        reflex = _reflex(axis, sums, channel, tick)
        trust = _fading(axis, k.period)
        forecasts = axis.past[tick % KEPT_TICKS]
        forecasts[REFLEX] = forecasts[MIXTURE] = reflex
        if lesion:
            out[0, channel] = trust * reflex
            continue
        if axis.present >= 2:
            _score(axis, sums, channel, tick, k.score_rate, k.score_power)
            if learn and max(axis.learning_pause, axes[0].learning_pause) <= 0:
                _teach(axis, cells[channel], sums, channel, tick, k)

        out[3, channel] = math.sqrt(axis.score.min())
        out[4, channel] = math.sqrt(axis.score[NOTHING]) - out[3, channel]
        trust *= _burst_factor(axis, _sample(sums, channel, tick), k)
        plain = axis.share[REFLEX] * reflex
        next_tick = now = neck = 0.0
        for f in range(FILTERS):
            cell, share = cells[channel, f], axis.share[f]
            af.load_features(cell, sums, tick)
            learned = af.output(cell, SOON)
            forecasts[f] = k.reflex_prior * reflex + learned
            plain += share * k.reflex_prior * reflex
            next_tick += share * learned
            now += share * af.output(cell, NOW)
            neck += share * af.output(cell, NECK)
        forecasts[MIXTURE] = plain + next_tick
        eye = (next_tick + k.catch_up * now) / (1 + k.catch_up)
        if axis.missing > SHORT_GAP:
            plain, eye, neck = 0.0, _bounded(axis, plain + eye), _bounded(axis, plain + neck)
        out[0, channel], out[1, channel], out[2, channel] = trust * plain, trust * eye, trust * neck
    return out


class Forecast:
    """The history of one trial, and the forecasts that a bank of filters makes from it."""

    def __init__(self, gains: PredictiveGains, period: float) -> None:
        self._period = period
        rows = 2 ** math.ceil(math.log2((OLDEST_TAP + 2) / period))
        self._sums = np.zeros((rows, CHANNELS))
        self._tick = 0
        self._axes = np.zeros(AXES, AXIS)
        self._axes["share"][:, NOTHING], self._axes["since_outage"] = 1.0, 10**9
        self._axes["stride"] = stride = narrowest_window(period)
        self._axes["reflex"][ROTATION] = 1.0, gains.reflex_lead_s / (stride * period)
        self._axes["smoothing"][ROTATION] = 1.0
        self._axes["smoothing"][VISION] = -math.expm1(-period / gains.visual_smoothing_s)
        self._gains = KernelGains(
            reflex_prior=gains.reflex_prior,
            score_rate=-math.expm1(-period / gains.score_s),
            score_power=gains.score_power,
            variance_rate=-math.expm1(-period / gains.variance_s),
            error_floor=math.radians(gains.error_floor_deg_s) ** 2,
            error_span=gains.error_span_s / period,
            catch_up=gains.catch_up,
            surprise=gains.surprise,
            period=period,
        )

    def set_horizons(self, inertial_age: float, visual_age: float, moments: af.Outputs) -> None:
        """Set how old the newest samples are, and how far from now each output looks; seconds."""
        _set_horizons(self._axes, inertial_age, visual_age, moments, self._period)

    def record(self, values: Array) -> None:
        """Add this tick's sample of each channel. NaNs are filled in, in place."""
        self._tick += 1
        _record(self._axes, self._sums, self._tick, values, self._period)

    def predict(self, filters: Records, learn: bool, lesion: bool) -> Array:
        """Return five rows of shape (AXES,), in rad/s.

        They are the reflex's part, what the filters add for the eye and for the neck, the best
        candidate's RMS error, and the signal's RMS minus that error.
        """
        return _predict(self._axes, filters, self._sums, self._tick, self._gains, learn, lesion)
