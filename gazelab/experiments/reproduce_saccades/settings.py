"""Settings of `gazelab reproduce saccades`."""

import dataclasses
from collections.abc import Iterator
from typing import Annotated

from annotated_types import MinLen

from gazelab.agents.settings import TrainSettings, defaults_of
from gazelab.config import Count, Seed, SeedCount
from gazelab.idle import EffectChecked


@dataclasses.dataclass(frozen=True)
class SaccadeReproductionSettings(EffectChecked):
    """How thoroughly the experiments are run."""

    quick: bool = False
    """Use the shipped policy, and skip what needs training."""
    seed: Seed = 0
    """The first seed."""
    seeds: SeedCount = 3
    """How many seeds each training is repeated with."""
    paper_episodes: Annotated[tuple[Count, ...], MinLen(1)] = (defaults_of("paper").episodes,)
    """For the paper's learner. The findings are from the most; any others use the first seed."""
    variant_episodes: Count = 25_000
    """For each variant, which trains on from the default eye of its seed. Three change slowly:
    λ_E = 0 gets ten times as many, and a higher λ_F and multiplicative noise three times."""
    wide_episodes: Count = 50_000
    """For the eye whose goals cover the paper's whole range, which trains from scratch."""
    episodes: Count = TrainSettings.episodes
    """For the model-based learner, which is set beside the paper's."""

    def idle(self, duration: float | None) -> Iterator[tuple[str, str]]:
        if self.quick:
            for name in (
                "seeds",
                "paper_episodes",
                "variant_episodes",
                "wide_episodes",
                "episodes",
            ):
                yield name, "--quick trains nothing"
