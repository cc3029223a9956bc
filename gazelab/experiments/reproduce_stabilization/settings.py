"""Settings of `gazelab reproduce stabilization`."""

from dataclasses import dataclass
from typing import Literal

from gazelab.config import Seed, SeedCount


@dataclass(frozen=True)
class ReproduceSettings:
    """How thoroughly the experiments are run."""

    quick: bool = False
    """One seed, two frequencies a rig, 30 s of offline learning, and the geometric retina."""
    seed: Seed = 0
    """The first seed."""
    seeds: SeedCount = 5
    """How many seeds each figure is the mean of."""
    retina: Literal["rendered", "geometric"] = "rendered"
    """geometric is several times faster, and needs no OpenGL."""

    @property
    def seed_range(self) -> range:
        return range(self.seed, self.seed + (1 if self.quick else self.seeds))

    @property
    def used_retina(self) -> Literal["rendered", "geometric"]:
        return "geometric" if self.quick else self.retina
