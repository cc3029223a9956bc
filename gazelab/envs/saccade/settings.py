"""Settings of the saccade task."""

import dataclasses
import math
from pathlib import Path
from typing import Annotated

from annotated_types import Interval

from gazelab.config import Fraction, NonNegative
from gazelab.errors import InputError
from gazelab.models.eye.settings import EyeSettings

BUILT_IN_COSTS = ("accuracy", "duration", "energy", "tension", "floor")
IMPOSED_LAWS = ("listing", "straightness", "drift", "reciprocity")
"""The costs that ask for a law of the eye outright."""


@dataclasses.dataclass(frozen=True)
class Weights:
    """The weights of Eq. 5.

    Attributes:
        accuracy: λ_X, on the squared error in rad². The paper has 100.
        duration: λ_D, on 1 - 1 / (1 + 0.6 D) with the duration D in s.
        energy: λ_E, on ∫(du/dt)² in rad²/s. It is calibrated to the human main sequence's scale.
        tension: λ_F, on the summed final tension in N.
        listing: On the squared torsion of the settled eye, in rad². It imposes Listing's law. By
            default the elastic eye has no such cost, and the human one has 60.
        straightness: On the path's squared distances from its chord, as shares of its length. By
            default the elastic eye has no such cost, and the human one has 8.
        drift: On log(1 + s²), for the speed s that is left after the pulses, in units of the
            duration rule's threshold. By default the elastic eye has no such cost, and the human
            one has 0.06.
        reciprocity: For the human eye, on each pair's squared departure from reciprocal
            innervation. It takes the place of the floor on tension. The default is 1.
    """

    accuracy: NonNegative = 200.0
    duration: NonNegative = 3.0
    energy: NonNegative = 4.3e-5
    tension: NonNegative = 0.6
    listing: NonNegative | None = None
    straightness: NonNegative | None = None
    drift: NonNegative | None = None
    reciprocity: NonNegative | None = None


@dataclasses.dataclass(frozen=True)
class CostTerm:
    """A user's cost: a function from a `Saccade` to a number.

    Attributes:
        function: Its name in `file`, or `module:name` where no file is given.
        weight: What the number is multiplied by.
        file: The Python file that defines the function.
    """

    function: str
    weight: NonNegative
    file: Path | None = None


@dataclasses.dataclass(frozen=True)
class Noise:
    """Noise in the pulse (Eq. 12), drawn for each muscle and millisecond while its pulse lasts.

    Attributes:
        multiplicative: σ_mul. The pulse is multiplied by 1 + tanh(σ_mul z), whose mean is 1.
        additive_rad_s: σ_add, the SD of what is added to the pulse.
        cutoff_hz: With noise, durations and peak speeds are read after this Gaussian filter.
    """

    multiplicative: Annotated[float, Interval(ge=0, le=10)] = 0.0
    additive_rad_s: Annotated[float, Interval(ge=0, le=100)] = 0.0
    cutoff_hz: Annotated[float, Interval(ge=5, le=500)] = 40.0

    @property
    def present(self) -> bool:
        """Whether there is any noise."""
        return self.multiplicative > 0 or self.additive_rad_s > 0


@dataclasses.dataclass(frozen=True)
class Scaling:
    """From an action a in [-1, 1] to a pulse. It is the same for all six muscles.

    Attributes:
        step: The step V tf, in rad, is this × a × (the gaze error + 0.01 rad).
        end_ms: The pulse's end tf is this × exp(end_range a).
        end_range: The log of the factor by which tf can grow or shrink.
        end_growth: tf is also multiplied by ((the gaze error + 0.01 rad) / 0.2 rad) to this power,
            and is then 380 ms at most. By default the power is 0 for the elastic eye, and 0.7 for
            the human one.
        shared_end: Whether all six pulses end together, as the mean of their actions says. By
            default the human eye's do, and the elastic eye's do not.
        peak_share: The peak's time tp is tf (this + peak_range a).
        peak_range: By how much that share can change.
        gain_ms: The direct gain k is this × exp(gain_range a).
        gain_range: The log of the factor by which k can grow or shrink.
        pulse_range_ms: If above 0, the pulse is set apart from the step: its area k V tf is gain_ms
            × the step + this × a × (the gaze error + 0.01 rad), and gain_range is not used. A
            muscle can then pulse with no step. By default only the human eye's can, with 400.
    """

    step: Annotated[float, Interval(gt=0, le=100)] = 3.2
    end_ms: Annotated[float, Interval(ge=5, le=1000)] = 50.0
    end_range: Annotated[float, Interval(ge=0, le=3)] = 1.3
    peak_range: Annotated[float, Interval(ge=0, lt=0.5)] = 0.35
    gain_ms: Annotated[float, Interval(gt=0, le=10_000)] = 160.0
    gain_range: Annotated[float, Interval(ge=0, le=3)] = 1.3
    end_growth: Fraction | None = None
    shared_end: bool | None = None
    peak_share: Annotated[float, Interval(gt=0, lt=1)] = 0.5
    pulse_range_ms: Annotated[float, Interval(ge=0, le=10_000)] | None = None


HUMAN_DEFAULTS = {
    "weights": {"listing": 60.0, "straightness": 8.0, "drift": 0.06, "reciprocity": 1.0},
    "scaling": {"end_growth": 0.7, "shared_end": True, "pulse_range_ms": 400.0},
}
"""What the settings that are left unset become for the human eye, by their table."""


@dataclasses.dataclass(frozen=True)
class SaccadeSettings:
    """The eye, the reward and the goals.

    Attributes:
        eye: The plant.
        weights: The weights of the paper's four costs, and of any imposed laws.
        tension_floor_n: A floor on fixation tension, whose shortfall costs 4 λ_F. With 0, only the
            paper's four costs are left.
        costs: Further cost terms, by name.
        noise: The noise in the pulses.
        scaling: What the actions mean.
        gaze_range_deg: Goals lie within this azimuth and elevation, either way.
        nearest_goal_deg: The smallest saccade that is practised on purpose.
        restart_share: The share of training saccades that start at rest or from a random fixation.
            The others start where the last one settled. Runs along one axis have a tenth of it.
        trial_ms: A saccade that has not ended by then has this duration.
    """

    eye: EyeSettings = EyeSettings()
    weights: Weights = Weights()
    tension_floor_n: NonNegative = 0.08
    costs: dict[str, CostTerm] = dataclasses.field(default_factory=dict)
    noise: Noise = Noise()
    scaling: Scaling = Scaling()
    gaze_range_deg: Annotated[float, Interval(ge=5, le=44)] = 35.0
    restart_share: Fraction = 0.1
    trial_ms: Annotated[int, Interval(ge=400, le=5000)] = 400
    nearest_goal_deg: Annotated[float, Interval(ge=0.01, le=5)] = 0.5

    def __post_init__(self) -> None:
        if self.eye.kind == "human":
            for name, defaults in HUMAN_DEFAULTS.items():
                table = getattr(self, name)
                unset = {key: value for key, value in defaults.items() if vars(table)[key] is None}
                object.__setattr__(self, name, dataclasses.replace(table, **unset))
        elif self.weights.reciprocity is not None:
            raise InputError(
                "weights.reciprocity is for the human eye: elastic tendons have no innervation. "
                "Leave it out, or set eye.kind to human."
            )
        for name in self.imposed_laws():
            if name in self.costs:
                raise InputError(f"weights.{name} is set, so give costs.{name} another name.")
        for name in self.costs:
            if name in BUILT_IN_COSTS or not name.isidentifier():
                raise InputError(
                    f"Name the cost term {name!r} with letters, digits and _, and not one of "
                    f"{', '.join(BUILT_IN_COSTS)}."
                )
        if abs(self.scaling.peak_share - 0.5) + self.scaling.peak_range >= 0.5:
            raise InputError(
                "With this scaling a pulse could peak outside its own time. Lower "
                "scaling.peak_range, or bring scaling.peak_share nearer to 0.5."
            )
        longest = self.scaling.end_ms * math.exp(self.scaling.end_range)
        if longest > self.trial_ms - 20:
            raise InputError(
                f"With this scaling, pulses last up to {longest:.0f} ms. Lower scaling.end_ms, or "
                f"raise trial_ms to {math.ceil(longest) + 20}."
            )

    def imposed_laws(self) -> list[str]:
        """Those of `IMPOSED_LAWS` whose weight is set, even to 0."""
        return [name for name in IMPOSED_LAWS if vars(self.weights)[name] is not None]
