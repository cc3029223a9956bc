"""Settings of `gazelab calibrate`."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from gazelab.config import Seed
from gazelab.envs.head.settings import Faults, SensorNoise, TrialSettings
from gazelab.idle import EffectChecked
from gazelab.stabilization.head import SensorProfile

LONGEST = 30.0
"""A calibration ends within this many seconds."""


@dataclasses.dataclass(frozen=True)
class CalibrateSettings(EffectChecked):
    """A head on a still base. Its faults are what the calibration finds."""

    head: Literal["icub", "biomimetic"] | Path = "icub"
    """icub, biomimetic (the same with tendon eyes), or a head description in a TOML file."""
    sensors: SensorProfile = "modern"
    """The sensors' noise, and the delays of icub and biomimetic."""
    vision: Literal["ball", "flow"] = "ball"
    """Time the camera by a ball, which is projected, or by flow in a room, which is rendered."""
    seed: Seed = 0
    """Seeds the sensors' noise."""
    noise: SensorNoise = SensorNoise()
    faults: Faults = Faults()

    @property
    def trial(self) -> TrialSettings:
        retina: Literal["rendered", "geometric"] = (
            "rendered" if self.vision == "flow" else "geometric"
        )
        return TrialSettings(frequency=0, duration=LONGEST, retina=retina, **vars(self))

    def idle(self, duration: float | None) -> Iterator[tuple[str, str]]:
        names = {field.name for field in dataclasses.fields(self)}
        yield from ((n, why) for n, why in self.trial.idle(duration) if n.split(".")[0] in names)
