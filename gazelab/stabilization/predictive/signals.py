"""The past of every signal that the filters read, kept as running sums, and each axis's state."""

import math

import numpy as np

from gazelab.kernels import Array, Record, Records, inlined
from gazelab.stabilization.predictive import rhythm
from gazelab.stabilization.predictive.adaptive_filter import OUTPUTS, SOON
from gazelab.stabilization.predictive.filter_bank import (
    ACCELERATION,
    AXES,
    AXIS_CHANNELS,
    CHANNELS,
    ECHO,
    FILTERS,
    FIRST_GAZE_AXIS,
    GAZE,
    NOVELTY,
    SEEN_ROTATION,
    SENSED,
    VISION,
)

NOTHING, REFLEX = FILTERS, FILTERS + 1
CANDIDATES = MIXTURE = FILTERS + 2
FIRST_VISUAL, FIRST_ACCELERATION = VISION.start, ACCELERATION.start
SHORT_GAP = 3
"""Ticks for which a signal may be missing before learning pauses."""
GRACE_TIME, FADE_TIME = 0.2, 0.3
"""Seconds for which the forecast replaces a missing signal, and over which it then fades."""
KEPT_TICKS = 512
"""Ticks for which forecasts are kept, to be compared with what then happens."""

AXIS = np.dtype(
    [
        ("horizon", "f8", (OUTPUTS,)),  # In ticks.
        ("reflex", "f8", (2,)),  # Its weights on the newest sample and on the last change.
        ("stride", "i8"),  # The ticks over which that change is taken.
        ("prior", "f8"),  # The share of the reflex that a filter adds to.
        ("score_rate", "f8"),  # The share of each score that a tick renews.
        ("score_power", "f8"),
        ("smoothing", "f8"),  # The share of the scored error that each tick renews.
        ("error", "f8", (CANDIDATES,)),
        ("score", "f8", (CANDIDATES,)),
        ("share", "f8", (CANDIDATES,)),
        ("past", "f8", (KEPT_TICKS, CANDIDATES + 1)),  # Each candidate's forecast, then the mix.
        ("power", "f8", (2,)),  # The signal's mean square of just now, and of the last seconds.
        ("slow", "f8"),  # The slow part of what is learned, and its mean square.
        ("slow_power", "f8"),
        ("peak", "f8"),  # The recent peak of the quick part, and how much of that is allowed.
        ("allowance", "f8"),
        ("missing", "i8"),  # Ticks for which the signal has been missing.
        ("present", "i8"),  # Ticks for which it has been there.
        ("since_outage", "i8"),  # Ticks since it, or the gyro, was missing for long.
        ("learning_pause", "i8"),  # Ticks until learning may go on after a gap.
    ]
)


STATE = np.dtype(
    [
        ("tick", "i8"),
        ("audible", "f8", (2, CHANNELS)),  # What the inertial and the visual axes may read.
        ("variance_rate", "f8"),  # These are gains, with rates per tick.
        ("error_floor", "f8"),
        ("error_span", "f8"),
        ("catch_up", "f8"),
        ("surprise", "f8"),
        ("renewal", "f8"),
        ("growth", "f8"),  # Of the limit on the neck's quick forecast, in rad/s².
        ("period", "f8"),
        ("latest", "f8", (FIRST_GAZE_AXIS,)),  # The sample in which the rhythm is looked for.
    ]
)


@inlined
def sample_at(sums: Array, channel: int, tick: float) -> float:
    """A channel's value at a fractional tick."""
    mask, later = len(sums) - 1, math.ceil(tick)
    middle = sums[(later - 1) & mask, channel]
    newer, older = sums[later & mask, channel] - middle, middle - sums[(later - 2) & mask, channel]
    return newer + (later - tick) * (older - newer)


@inlined
def fading(axis: Record, period: float) -> float:
    return math.exp(-max(axis.missing * period - GRACE_TIME, 0.0) / FADE_TIME)


@inlined
def bounded(axis: Record, forecast: float) -> float:
    """Limit a forecast to twice the signal's RMS. A filter that reads its own can diverge."""
    limit = 2 * math.sqrt(axis.score[NOTHING])
    return min(max(forecast, -limit), limit)


@inlined
def _append(sums: Array, tick: int, channel: int, value: float) -> None:
    mask = len(sums) - 1
    sums[tick & mask, channel] = sums[(tick - 1) & mask, channel] + value


@inlined
def _filled(axes: Records, index: int, value: float, k: Record, longest_pause: int) -> float:
    """An axis's sample or, in place of a NaN, a fading forecast."""
    axis, is_missing = axes[index], math.isnan(value)
    axis.missing = axis.missing + 1 if is_missing else 0
    axis.present = 0 if is_missing else axis.present + 1
    pause = min(2 * (axis.missing - SHORT_GAP), longest_pause)
    axis.learning_pause = max(axis.learning_pause - 1, pause)
    is_out = max(axis.missing, axes[0].missing) * k.period > GRACE_TIME
    axis.since_outage = 0 if is_out else axis.since_outage + 1
    if not is_missing:
        return value
    made = k.tick - max(round(axis.horizon[SOON]), 1)
    return bounded(axis, axis.past[made % KEPT_TICKS, MIXTURE]) * fading(axis, k.period)


@inlined
def record(
    axes: Records, sums: Array, k: Record, values: Array, camera: Array, vor_gain: Array
) -> None:
    """Append a sample of each sensed channel, filling in NaNs in place, and then of the gaze."""
    tick, longest_pause = k.tick, len(sums) // 4
    for channel in range(SENSED):
        if channel < FIRST_GAZE_AXIS:
            values[channel] = _filled(axes, channel, values[channel], k, longest_pause)
        elif math.isnan(values[channel]):
            values[channel] = 0.0
        _append(sums, tick, channel, values[channel])
    for side in range(2):
        seen, visual = SEEN_ROTATION + side, axes[FIRST_VISUAL + side]
        turn = 0.0
        for index in range(FIRST_VISUAL):
            turn += camera[index, 1 + side] * vor_gain[index] * values[index]
        _append(sums, tick, seen, turn)
        then = tick - (visual.horizon[SOON] - axes[0].horizon[SOON])
        turn = (
            sample_at(sums, seen, min(then + 0.5, float(tick))) + sample_at(sums, seen, then - 0.5)
        ) / 2
        rate = math.nan if visual.missing else values[FIRST_VISUAL + side] - turn
        rate = _filled(axes, FIRST_GAZE_AXIS + side, rate, k, longest_pause)
        _append(sums, tick, GAZE + side, rate)


@inlined
def record_echoes(axes: Records, sums: Array, k: Record, beat: Record, cycles: Array) -> None:
    """Update each axis's mean cycle, and append its echo and its novelty."""
    tick, stride, mask = k.tick, axes[0].stride, len(sums) - 1
    if tick % stride == 0:
        latest = k.latest
        for index in range(FIRST_GAZE_AXIS):
            width = stride if index < FIRST_VISUAL else 3 * stride  # That smooths pixel noise.
            latest[index] = (sums[tick & mask, index] - sums[(tick - width) & mask, index]) / width
        rhythm.follow(beat, latest, stride * k.period)
    period = max(beat.period * stride, 3.0)
    for index in range(AXES):
        cycle, usual = cycles[index], rhythm.recall(cycles[index], tick - period)
        novelty = sample_at(sums, AXIS_CHANNELS[index], float(tick)) - usual
        cycle[tick & mask] = usual + k.renewal * novelty
        ahead = axes[index].horizon[SOON] + rhythm.ECHO_LEAD * stride
        echo = rhythm.recall(cycle, tick + ahead - period * math.ceil((ahead + 2) / period))
        _append(sums, tick, ECHO + index, echo)
        _append(sums, tick, NOVELTY + index, novelty)
