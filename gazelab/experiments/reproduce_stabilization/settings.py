"""Settings of `gazelab reproduce stabilization`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from gazelab.config import Seed, SeedCount
from gazelab.idle import EffectChecked


@dataclass(frozen=True)
class ReproduceSettings(EffectChecked):
    """How thoroughly the experiments are run."""

    quick: bool = False
    """One seed, two frequencies a rig, 30 s of offline learning, and the geometric retina."""
    seed: Seed = 0
    """The first seed."""
    seeds: SeedCount = 5
    """How many seeds each figure is the mean of."""
    retina: Literal["rendered", "geometric"] = "rendered"
    """geometric is several times faster, and needs no OpenGL."""

    def idle(self, duration: float | None) -> Iterator[tuple[str, str]]:
        if self.quick:
            yield "seeds", "--quick runs one seed"

    @property
    def seed_range(self) -> range:
        return range(self.seed, self.seed + (1 if self.quick else self.seeds))

    @property
    def used_retina(self) -> Literal["rendered", "geometric"]:
        return "geometric" if self.quick else self.retina
