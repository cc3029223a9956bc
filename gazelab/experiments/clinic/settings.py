"""Settings of `gazelab clinic`."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from annotated_types import Interval

from gazelab.config import Seed
from gazelab.idle import EffectChecked
from gazelab.models.eye.settings import EyeSettings


@dataclasses.dataclass(frozen=True)
class ClinicSettings(EffectChecked):
    """The right eye, and whether it goes on learning.

    Attributes:
        eye: Its weaken, recess_mm and resect_mm change the right eye. The rest applies to both.
        policy: The run or policy file that makes the saccades. By default, the shipped one.
        adapt: Let the policy go on learning on the changed eye, and report what recovers.
        adapt_episodes: How many saccades it practises.
        seed: For the practice, and for the targets that test it.
    """

    eye: EyeSettings = dataclasses.field(default_factory=EyeSettings)
    policy: Path | None = None
    adapt: bool = False
    adapt_episodes: Annotated[int, Interval(ge=1, le=100_000_000)] = 30_000
    seed: Seed = 0

    def idle(self, duration: float | None) -> Iterator[tuple[str, str]]:
        if not self.adapt:
            yield "adapt_episodes", "there is no --adapt"

    def describe(self) -> str:
        """The changes in words."""
        eye = self.eye
        changes = [f"{muscle} weakened by {100 * x:g}%" for muscle, x in eye.weaken.items()]
        changes += [f"{muscle} recessed {x:g} mm" for muscle, x in eye.recess_mm.items()]
        changes += [f"{muscle} resected {x:g} mm" for muscle, x in eye.resect_mm.items()]
        return ", ".join(changes) or "no change"
