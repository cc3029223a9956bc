"""Settings of training."""

import dataclasses
from collections.abc import Iterator
from typing import Annotated, Literal

from annotated_types import Interval

from gazelab import config
from gazelab.agents.shipped import PolicySource
from gazelab.envs.saccade.settings import SaccadeSettings
from gazelab.idle import EffectChecked

Rate = Annotated[float, Interval(gt=0, le=1)]
Size = Annotated[int, Interval(ge=8, le=8192)]
LearnerName = Literal["fast", "paper"]
Schedule = tuple[Rate, Rate]
REHEATING = 3.0
"""A training that goes on from a policy starts at this many times its final temperature."""


@dataclasses.dataclass(frozen=True)
class SacSettings:
    """The hyperparameters of both learners, although only the paper's is SAC.

    The defaults suit the model-based learner. The preset `paper-learner` has those of the paper's.

    Attributes:
        eyes: How many eyes practise side by side. A round is one episode of each.
        episodes_per_update: The new episodes for each gradient step. A round has at least one.
        batch_size: The episodes that each gradient step replays.
        hidden_size: The units in each of a network's three hidden layers.
        critic: For the paper's learner. A `plain` critic is a perceptron. A `structured` one has
            half the width, and outputs that are shaped as rewards are. It learns much sooner.
        actor_share: For the paper's learner, the share of each batch that the actor learns from.
        actor_rate: The actor's highest learning rate. It falls to zero along a half cosine.
        critic_rate: The critics' highest learning rate. It falls likewise.
        temperature: The entropy's weight α at the start and the end. It falls geometrically.
        gain_spread: The least exploration in the actions for k. With none, a policy learns to end
            its saccades drifting just under the duration rule's threshold.
        replay_share: Updates draw from this newest share of the episodes so far.
        threads: torch's threads. They change the result's last bits, so a resumed run keeps them.
    """

    eyes: Size = 250
    episodes_per_update: Annotated[float, Interval(ge=0.01, le=1000)] = 12.0
    batch_size: Size = 256
    hidden_size: Size = 128
    critic: Literal["plain", "structured"] = "plain"
    actor_share: Rate = 1.0
    actor_rate: Rate = 4e-3
    critic_rate: Rate = 1e-2
    temperature: Schedule = (1.2e-2, 3e-3)
    gain_spread: Annotated[float, Interval(ge=0, le=1)] = 0.02
    replay_share: Rate = 0.33
    threads: Annotated[int, Interval(ge=1, le=256)] = 1

    def reheated(self) -> "SacSettings":
        """For training on from a trained policy, which needs less exploration than a new one."""
        first, last = self.temperature
        return dataclasses.replace(self, temperature=(min(REHEATING * last, first), last))


@dataclasses.dataclass(frozen=True)
class TrainSettings(SaccadeSettings, EffectChecked):
    """The task, with the attributes of `SaccadeSettings`, and how it is learned.

    Attributes:
        learner: `paper` is model-free SAC, as published. `fast` is model-based: it learns what a
            saccade does, and follows the reward's gradient through that model.
        episodes: How many saccades are practised. It is rounded up to whole rounds.
        seed: For the networks, the goals, the exploration and the noise.
        start_from: A run, a policy file, or the shipped `elastic` or `human` policy. Training
            starts from its networks, on any plant and with any weights.
        device: Where the networks learn, such as cuda. The physics always runs on the CPU.
        sac: The learner's hyperparameters.
    """

    learner: LearnerName = "fast"
    episodes: Annotated[int, Interval(ge=1, le=100_000_000)] = 50_000
    seed: config.Seed = 0
    start_from: PolicySource | None = None
    device: str = "cpu"
    sac: SacSettings = SacSettings()

    def idle(self, duration: float | None) -> Iterator[tuple[str, str]]:
        if self.weights.reciprocity:
            yield "tension_floor_n", "weights.reciprocity takes the floor's place"
        if self.scaling.pulse_range_ms:
            yield "scaling.gain_range", "scaling.pulse_range_ms sets the pulses' range"
        if self.learner == "fast":
            for name in ("sac.critic", "sac.actor_share"):
                yield name, "the learner is the model-based one"

    def sac_to_go_on(self, learner: LearnerName) -> SacSettings:
        """The hyperparameters with which `learner` trains on from a policy with these settings."""
        sac = self.sac if learner == self.learner else defaults_of(learner).sac
        width, threads = self.sac.hidden_size, SacSettings.threads
        return dataclasses.replace(sac, hidden_size=width, threads=threads).reheated()


def defaults_of(learner: LearnerName) -> TrainSettings:
    """The default task, with the episodes and the hyperparameters that suit a learner."""
    if learner == "fast":
        return TrainSettings()
    preset = config.load(TrainSettings, config.PRESETS / "paper-learner.toml")
    return TrainSettings(learner=learner, episodes=preset.episodes, sac=preset.sac)
