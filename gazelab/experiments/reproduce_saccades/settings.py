"""Settings of `gazelab reproduce saccades`."""

import dataclasses
from collections.abc import Iterator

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
    episodes: Count = 100_000
    """For the default eye."""
    variant_episodes: Count = 25_000
    """For each variant, and for the default eye that it is compared with."""
    paper_episodes: tuple[Count, ...] = (300_000,)
    """The budgets that the paper's learner is trained with, on the first seed."""

    def idle(self, duration: float | None) -> Iterator[tuple[str, str]]:
        if self.quick:
            for name in ("seeds", "episodes", "variant_episodes", "paper_episodes"):
                yield name, "--quick trains nothing"
