"""What each controller's gains mean. Their tuned values are in tuned_gains.toml.

A gain named kp, or centring, is in 1/s. Any other unit is in the name.
"""

import functools
import math
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gazelab.errors import InputError
from gazelab.stabilization.head import DELAYS, Head
from gazelab.stabilization.settings import ControllerSettings

DRIVE_DELAY_MS = 25.0
"""About what the drive and the tick add to the delay of every loop."""


@dataclass(frozen=True)
class JacobianGains:
    neck_gain: float
    """The neck's gain on the gyro's reading."""
    neck_kp: float
    """The neck's gain on the head's angle in space."""
    eye_gain: float
    """The eye's gain on the gyro's reading."""
    centring: float
    """The eye's gain on the target's place in the image."""
    neck_lead_s: float
    eye_lead_s: float
    """The time constants of the lead filters' zeros."""
    smoothing_s: float
    """The time constant of the lead filters' pole."""


@dataclass(frozen=True)
class RlsGains:
    gyro_s: float
    """How far back the filter reads the gyro."""
    image_s: float
    """How far back it reads the image's open-loop rate."""
    memory_s: float
    """The time constant with which it forgets old samples."""
    wait_s: float
    """Learning starts this late in a trial, so that the filter is not fitted to its onset."""
    reflex_prior: float
    """The starting weight of the newest gyro sample. All other weights start at zero."""
    gyro_prior: float
    """The SD of a gyro weight before learning, per rad/s of error. It sets the first covariance."""
    image_prior: float
    """The same for a weight on the image's rate."""
    centring: float
    """The gain on the target's place in the image."""


@dataclass(frozen=True)
class ReflexGains:
    vcr_kp: float
    vcr_kd: float
    vor_kp: float
    vor_kd: float
    vor_eye_feedback: float
    """The share of the eye's own velocity in the VOR's derivative term. Eq. 12 has none, but then
    the term could not fall to zero as the internal model takes over."""
    okr_kp: float
    okr_kd: float
    differentiator_s: float
    """The window over which the OKR takes the slip and the target's velocity."""
    encoder_smoothing_s: float
    """The time constant with which the encoders correct the efference copy's angles."""


@dataclass(frozen=True)
class CerebellarGains(ReflexGains):
    vcr_range_deg: float
    """Each range is the width (SD) of a new receptive field along one input."""
    vcr_range_deg_s: float
    vor_range_deg: float
    vor_range_deg_s: float
    okr_range_deg: float
    okr_range_deg_s: float
    vcr_error_range_deg: float
    vor_error_range_deg: float
    okr_error_range_deg: float
    error_range_deg_s: float
    vcr_memory_s: float
    """The time constant with which a new field forgets. It grows as the field gets data."""
    vor_memory_s: float
    okr_memory_s: float
    vcr_annealing_s: float
    """The time constant with which a field's forgetting slows down."""
    vor_annealing_s: float
    okr_annealing_s: float
    vcr_teaching: float
    """The factor by which the PD term is multiplied where it teaches the internal model."""
    vor_teaching: float
    okr_teaching: float
    vcr_purkinje_rate: float
    """β of Eq. 5, per second."""
    vor_purkinje_rate: float
    okr_purkinje_rate: float
    vcr_trace_s: float
    """How much longer the eligibility trace is than the sensor's delay plus the drive's lag."""
    vor_trace_s: float
    okr_trace_s: float
    metric_rate: float
    """The learning rate of the fields' widths; see `LwprSettings`."""
    ridge: float
    """Keeps the VCR's model from learning slopes from small motion; see `LwprSettings`."""
    vor_ridge_factor: float
    """The other two models multiply `ridge` by these factors."""
    okr_ridge_factor: float
    drift_s: float
    """The models take each reference angle less its mean over this time."""


@dataclass(frozen=True)
class PredictiveGains:
    reflex_lead_s: float
    """How far ahead the plain reflex extrapolates the gyro's reading."""
    reflex_prior: float
    """The share of the plain reflex that an untrained filter passes."""
    own_prior: float
    """The SD of a weight before learning, as are all priors below, for an axis's own past."""
    long_prior: float
    """The long filter multiplies its prior by this factor."""
    cross_prior: float
    """The prior for the other axes of rotation."""
    acceleration_prior: float
    impact_prior: float
    visual_prior: float
    visual_cross_prior: float
    visual_acceleration_prior: float
    echo_prior: float
    novelty_prior: float
    """The repeating filter's priors for the mean cycle, and for the recent departure from it."""
    gaze_prior: float
    """The prior of the long filter that forecasts the image alone."""
    echo_renewal: float
    """The share of the mean cycle that each new cycle replaces."""
    echo_memory_s: float
    gaze_smoothing_s: float
    gaze_score_s: float
    gaze_score_power: float
    """Like `visual_smoothing_s`, `score_s` and `score_power`, for the image's own forecast."""
    brief_s: float
    """How far back the brief, the long and the two wide filters read."""
    long_s: float
    wide_s: float
    brief_memory_s: float
    """The time constants with which they forget."""
    long_memory_s: float
    wide_memory_s: float
    brief_tolerance: float
    """A filter starts to learn again when its squared error rises by this factor."""
    long_tolerance: float
    error_floor_deg_s: float
    """A sample's weight in learning is 1 / (the square of this + the recent squared error)."""
    variance_s: float
    """The time over which that squared error is averaged."""
    error_span_s: float
    """How long a forecast's errors stay correlated."""
    score_s: float
    """Each forecast is weighted by its mean squared error over this time, to the -`score_power`."""
    score_power: float
    visual_smoothing_s: float
    """The time constant that smooths pixel noise in the visual errors before they are scored."""
    surprise: float
    """Forecasts are scaled down once the motion's power is this many times the usual."""
    catch_up: float
    """The share of its present velocity error by which the eye overshoots."""
    neck_catch_up: float
    """The same for the neck of a head without eyes. It is less, since the neck moves the gyro."""
    neck_smoothing_s: float
    neck_centring: float
    centring: float
    far_centring: float
    """It is added to both centring gains when the target is far from the centre."""
    slack_s: float
    """The angle that counts as far grows by this time × the forecast's error."""


@functools.cache
def _tuned() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("tuned_gains.toml").read_text("utf-8"))


def _for_delays(tuning: str, head: Head) -> dict[str, float]:
    """Gains for any head, from those that were tuned for `modern` and for `paper` sensors.

    Between the two, each gain is a power of its loop's delay: the sensor's, plus half its period,
    plus the drive's share. With longer delays the gains on position fall in inverse proportion.
    """
    quick, slow = _tuned()[tuning]["modern"], _tuned()[tuning]["paper"]
    tick_ms, frame_ms = 500 * (head.period - 0.01), 500 * (1 / head.camera.rate_hz - 1 / 60)
    gains = {}
    for name in quick:
        is_visual = name.startswith(("okr_", "visual_", "centring"))
        sensor = "camera_ms" if is_visual else "imu_ms"
        least, most, delay = (
            getattr(delays, sensor) + DRIVE_DELAY_MS
            for delays in (DELAYS["modern"], DELAYS["paper"], head.delays)
        )
        if head.chain[-1].part == "neck":  # Without eyes, vision acts through the gyro's loop.
            delay = max(delay, head.delays.imu_ms + DRIVE_DELAY_MS)
        delay = max(delay + tick_ms + frame_ms * is_visual, least)
        share = min(math.log(delay / least) / math.log(most / least), 1.0)
        if quick[name] and slow[name]:
            gains[name] = quick[name] ** (1 - share) * slow[name] ** share
        else:
            gains[name] = quick[name] * (1 - share) + slow[name] * share
        if name.endswith(("_kp", "centring")):
            gains[name] *= min(most / delay, 1.0)
    return gains


def select(kind: type, tuning: str, head: Head, settings: ControllerSettings) -> Any:
    """The gains that suit the head's delays, with the user's changes."""
    tuned = _for_delays(tuning, head)
    for name, value in settings.gains.items():
        if name not in tuned:
            raise InputError(f"This controller has no gain {name!r}. It has {', '.join(tuned)}.")
        is_divisor = name.endswith(("_s", "_deg", "ridge", "ridge_factor"))
        least = 1e-4 if is_divisor and not name.endswith(("lead_s", "trace_s", "slack_s")) else 0
        if not least <= value <= 1e4:
            raise InputError(f"The gain {name} must be from {least} to 10000, but is {value}.")
    return kind(**{name: float(value) for name, value in (tuned | settings.gains).items()})
