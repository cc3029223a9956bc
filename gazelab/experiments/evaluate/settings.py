"""Settings of `gazelab evaluate`."""

import dataclasses
from pathlib import Path
from typing import Annotated

from annotated_types import Interval

from gazelab.config import Seed
from gazelab.envs.saccade.settings import CostTerm, Noise, Weights
from gazelab.models.eye.settings import EyeSettings
from gazelab.reporting.settings import FilmSettings

MAX_SACCADES = 100_000
Number = Annotated[int, Interval(ge=1, le=MAX_SACCADES)]


@dataclasses.dataclass(frozen=True)
class EvaluateSettings:
    """A policy and its targets. In a config file, the tables [eye], [noise], [weights] and [costs]
    replace those that the policy was trained with."""

    policy: Path | None = None
    """A training run or a policy file. By default, the shipped policy."""
    targets: Path | None = None
    """A CSV file with azimuth_deg and elevation_deg, visited in order from straight ahead."""
    count: Number = 100
    """Without --targets: this many random ones, within ±25°, 2° to 40° apart."""
    from_origin: bool = False
    """Start each saccade from rest, and not from where the last one settled."""
    repeats: Number = 1
    """Go through the targets this many times, each from rest. Only noise makes them differ."""
    seed: Seed = 0
    video: bool = False
    """Film the first saccades."""
    film_count: Number = 8
    """How many saccades a film shows."""
    film: FilmSettings = FilmSettings()
    eye: EyeSettings | None = None
    noise: Noise | None = None
    weights: Weights | None = None
    costs: dict[str, CostTerm] | None = None
