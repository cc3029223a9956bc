"""Settings of training."""

import dataclasses
from pathlib import Path
from typing import Annotated, Literal

from annotated_types import Interval

from gazelab.config import Seed
from gazelab.envs.saccade.settings import SaccadeSettings

Rate = Annotated[float, Interval(gt=0, le=1)]
Size = Annotated[int, Interval(ge=8, le=8192)]
Schedule = tuple[Rate, Rate]


@dataclasses.dataclass(frozen=True)
class SacSettings:
    """The learners' hyperparameters."""

    eyes: Size = 250
    """Eyes that practise side by side. A round is one episode of each."""
    episodes_per_update: Annotated[float, Interval(ge=0.01, le=1000)] = 10.0
    batch_size: Size = 256
    hidden_size: Size = 128
    """Units in each of a network's three hidden layers."""
    actor_rate: Rate = 2e-3
    """The highest learning rate. Both fall to zero along a half cosine."""
    critic_rate: Rate = 4e-3
    temperature: Schedule = (2e-2, 3.5e-3)
    """SAC's α at the start and at the end. It falls geometrically."""
    gain_spread: Annotated[float, Interval(ge=0, le=1)] = 0.02
    """The least exploration in the actions for k. With none, a policy learns to end its saccades
    drifting just under the duration rule's threshold."""
    replay_share: Rate = 0.33
    """Updates draw from this newest share of the episodes so far."""
    threads: Annotated[int, Interval(ge=1, le=256)] = 1
    """torch's threads. They change the result's last bits, so a resumed run reuses the number."""


@dataclasses.dataclass(frozen=True)
class TrainSettings(SaccadeSettings):
    """The task, and how it is learned."""

    learner: Literal["fast", "paper"] = "fast"
    """`paper` has scalar critics. `fast` has critics that use the reward's known form."""
    episodes: Annotated[int, Interval(ge=1, le=100_000_000)] = 100_000
    seed: Seed = 0
    start_from: Path | None = None
    """A run or policy file whose networks training starts from, on any plant and weights."""
    device: str = "cpu"
    """Where the networks learn, such as cuda. The physics always runs on the CPU."""
    sac: SacSettings = SacSettings()
