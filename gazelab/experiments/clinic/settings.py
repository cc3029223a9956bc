"""Settings of `gazelab clinic`."""

import dataclasses
from pathlib import Path
from typing import Annotated

from annotated_types import Interval

from gazelab.config import Seed
from gazelab.models.eye.settings import EyeSettings


@dataclasses.dataclass(frozen=True)
class ClinicSettings:
    """The right eye, and whether it goes on learning."""

    eye: EyeSettings = dataclasses.field(default_factory=EyeSettings)
    """Its weaken, recess_mm and resect_mm change the right eye. The rest applies to both."""
    policy: Path | None = None
    """What makes the saccades: a training run or a policy file. By default, the shipped policy."""
    adapt: bool = False
    """Let the policy go on learning on the changed eye, and report what recovers."""
    adapt_episodes: Annotated[int, Interval(ge=1, le=100_000_000)] = 30_000
    """How many saccades it practises."""
    seed: Seed = 0

    @property
    def healthy_eye(self) -> EyeSettings:
        return dataclasses.replace(self.eye, weaken={}, recess_mm={}, resect_mm={})

    def describe(self) -> str:
        """The changes in words."""
        eye = self.eye
        changes = [f"{muscle} weakened by {100 * x:g}%" for muscle, x in eye.weaken.items()]
        changes += [f"{muscle} recessed {x:g} mm" for muscle, x in eye.recess_mm.items()]
        changes += [f"{muscle} resected {x:g} mm" for muscle, x in eye.resect_mm.items()]
        return ", ".join(changes) or "no change"
