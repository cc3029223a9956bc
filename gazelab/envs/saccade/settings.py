"""Settings of the saccade task."""

import dataclasses
from pathlib import Path
from typing import Annotated

from annotated_types import Interval

from gazelab.config import Fraction, NonNegative
from gazelab.models.eye.settings import EyeSettings

BUILT_IN_COSTS = ("accuracy", "duration", "energy", "tension", "floor")


@dataclasses.dataclass(frozen=True)
class Weights:
    """The weights of Eq. 5."""

    accuracy: NonNegative = 200.0
    """λ_X, on the squared error in radians. The paper has 100."""
    duration: NonNegative = 3.0
    """λ_D, on 1 - 1 / (1 + 0.6 D) with D in seconds."""
    energy: NonNegative = 4.3e-5
    """λ_E, on ∫(du/dt)² in rad²/s. Calibrated to the scale of the human main sequence."""
    tension: NonNegative = 0.6
    """λ_F, on the summed final tension in newtons."""


@dataclasses.dataclass(frozen=True)
class CostTerm:
    """A user's cost: a function from a `Saccade` to a number."""

    function: str
    """Its name in `file`, or `module:name` where no file is given."""
    weight: NonNegative
    file: Path | None = None


@dataclasses.dataclass(frozen=True)
class Noise:
    """Noise in the pulse (Eq. 12), drawn for each muscle and millisecond while its pulse lasts."""

    multiplicative: Annotated[float, Interval(ge=0, le=10)] = 0.0
    """σ_mul. The pulse is multiplied by 1 + tanh(σ_mul z), whose mean is 1."""
    additive_rad_s: Annotated[float, Interval(ge=0, le=100)] = 0.0
    """σ_add."""
    cutoff_hz: Annotated[float, Interval(ge=5, le=500)] = 40.0
    """With noise, durations and peak speeds are read from the speed after this Gaussian filter."""

    @property
    def present(self) -> bool:
        return self.multiplicative > 0 or self.additive_rad_s > 0


@dataclasses.dataclass(frozen=True)
class Scaling:
    """From an action a in [-1, 1] to a pulse. It is the same for all six muscles."""

    step: Annotated[float, Interval(gt=0, le=100)] = 3.2
    """The step V tf is this times a times (the gaze error + 0.01 rad)."""
    end_ms: Annotated[float, Interval(ge=5, le=1000)] = 50.0
    """tf is this times exp(end_range a)."""
    end_range: Annotated[float, Interval(ge=0, le=3)] = 1.3
    peak_range: Annotated[float, Interval(ge=0, lt=0.5)] = 0.35
    """tp is tf (0.5 + peak_range a)."""
    gain_ms: Annotated[float, Interval(gt=0, le=10_000)] = 160.0
    """k is this times exp(gain_range a)."""
    gain_range: Annotated[float, Interval(ge=0, le=3)] = 1.3


@dataclasses.dataclass(frozen=True)
class SaccadeSettings:
    """The eye, the reward and the goals."""

    eye: EyeSettings = EyeSettings()
    weights: Weights = Weights()
    tension_floor_n: NonNegative = 0.08
    """A floor on fixation tension, whose shortfall costs 4 λ_F. 0 leaves the paper's four terms."""
    costs: dict[str, CostTerm] = dataclasses.field(default_factory=dict)
    """Further cost terms, by name."""
    noise: Noise = Noise()
    scaling: Scaling = Scaling()
    gaze_range_deg: Annotated[float, Interval(ge=5, le=44)] = 35.0
    """Goals lie within this azimuth and elevation."""
    restart_share: Fraction = 0.1
    """The share of training saccades that start at rest or from a random fixation, not chained."""
    trial_ms: Annotated[int, Interval(ge=400, le=5000)] = 400
    """A saccade that has not ended by then has this duration."""

    def __post_init__(self) -> None:
        for name in self.costs:
            if name in BUILT_IN_COSTS or not name.isidentifier():
                raise ValueError(
                    f"name the cost term {name!r} with letters, digits and _, and not one of "
                    f"{', '.join(BUILT_IN_COSTS)}."
                )
        longest = self.scaling.end_ms * 2.718282**self.scaling.end_range
        if longest > self.trial_ms - 20:
            raise ValueError(f"pulses last up to {longest:.0f} ms. Make trial_ms 20 ms longer.")
