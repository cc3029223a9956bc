"""Each controller's gains for the two sensor profiles. benchmarks/tune_controllers.py finds them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from gazelab.errors import InputError
from gazelab.stabilization.head import Head, SensorProfile
from gazelab.stabilization.settings import ControllerSettings


@dataclass(frozen=True)
class JacobianGains:
    neck_gain: float
    neck_kp: float
    eye_gain: float
    centring: float
    neck_lead_s: float = 0.0
    eye_lead_s: float = 0.0
    smoothing_s: float = 0.02


JACOBIAN = {
    "paper": JacobianGains(0.2, 2.5, 0.6, 1.5),
    "modern": JacobianGains(2.57, 4.03, 0.981, 4.2),
}
JACOBIAN_LEAD = {
    "paper": JacobianGains(0.15, 1.5, 0.7, 1, 0.1, 0.1, 0.03),
    "modern": JacobianGains(1.5, 4, 0.95, 4, 0.01, 0.018, 0.005),
}


@dataclass(frozen=True)
class ReflexGains:
    vcr_kp: float = 2.0
    vcr_kd: float = 0.3
    vor_kp: float = 0.5
    vor_kd: float = 0.3
    vor_eye_feedback: float = 1.0
    okr_kp: float = 0.7
    okr_kd: float = 0.4
    differentiator_s: float = 0.07


PD = {
    "paper": ReflexGains(2.5, 0.25, 1, 0.55, 0.1, 1.5, 0.2),
    "modern": ReflexGains(4, 2, 1, 0.95, 0.05, 3, 0.3),
}


@dataclass(frozen=True)
class CerebellarGains(ReflexGains):
    vcr_range_deg: float = 5.0
    vcr_range_deg_s: float = 8.0
    vor_range_deg: float = 5.0
    vor_range_deg_s: float = 20.0
    okr_range_deg: float = 8.0
    okr_range_deg_s: float = 15.0
    error_range_deg: float = 6.0
    error_range_deg_s: float = 300.0
    vcr_memory_s: float = 1.0
    vor_memory_s: float = 1.5
    okr_memory_s: float = 2.0
    annealing_s: float = 30.0
    vcr_purkinje_rate: float = 0.1
    vor_purkinje_rate: float = 0.1
    okr_purkinje_rate: float = 0.1
    vcr_trace_s: float = 0.01
    vor_trace_s: float = 0.01
    okr_trace_s: float = 0.015
    metric_rate: float = 1.0
    ridge: float = 0.4


CEREBELLAR = {"paper": CerebellarGains(), "modern": CerebellarGains()}
CEREBELLAR_WITHOUT_TRACE = CEREBELLAR


@dataclass(frozen=True)
class PredictiveGains:
    reflex_prior: float = 0.5
    reflex_lead_s: float = 0.0
    own_prior: float = 1.0
    long_prior: float = 0.5
    cross_prior: float = 0.2
    acceleration_prior: float = 0.05
    impact_prior: float = 0.01
    visual_prior: float = 0.5
    visual_cross_prior: float = 0.2
    visual_acceleration_prior: float = 0.05
    brief_s: float = 0.3
    long_s: float = 2.0
    wide_s: float = 0.8
    brief_memory_s: float = 4.0
    long_memory_s: float = 20.0
    wide_memory_s: float = 40.0
    error_floor_deg_s: float = 0.7
    error_span_s: float = 0.03
    variance_s: float = 0.3
    score_s: float = 0.4
    score_power: float = 4.0
    visual_smoothing_s: float = 0.03
    surprise: float = 2.5
    slack_s: float = 0.3
    catch_up: float = 0.3
    neck_smoothing_s: float = 0.03
    neck_centring: float = 0.5
    centring: float = 0.3
    far_centring: float = 2.0


PREDICTIVE: dict[SensorProfile, PredictiveGains] = {
    "paper": PredictiveGains(),
    "modern": PredictiveGains(
        reflex_lead_s=0.015,
        reflex_prior=1,
        surprise=1000,
        slack_s=0.1,
        catch_up=0.7,
        error_floor_deg_s=3,
        score_s=1.5,
        variance_s=1,
        error_span_s=0.005,
        visual_smoothing_s=0.01,
    ),
}

G = TypeVar("G")


def select(tuned: Mapping[SensorProfile, G], head: Head, settings: ControllerSettings) -> G:
    """The gains for the head's sensor profile, with the user's changes."""
    gains = tuned[head.sensor_profile]
    values = vars(gains) | settings.gains
    for name, value in settings.gains.items():
        if name not in vars(gains):
            names = ", ".join(vars(gains))
            raise InputError(f"This controller has no gain {name!r}. It has {names}.")
        may_be_zero = name.endswith(("lead_s", "trace_s")) or not name.endswith(
            ("_s", "_deg", "ridge")
        )
        if not (0 if may_be_zero else 1e-4) <= value <= 1e4:
            least = "0" if may_be_zero else "0.0001"
            raise InputError(f"The gain {name} must be from {least} to 10000, but is {value}.")
    return type(gains)(**{name: float(value) for name, value in values.items()})
