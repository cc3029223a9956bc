"""The trainings that the reproduction needs. Finished ones are reused, and others resumed."""

import dataclasses
from pathlib import Path
from typing import Any

from gazelab import config, jobs, runs
from gazelab.agents.policy import Policy, load_policy
from gazelab.agents.settings import TrainSettings
from gazelab.experiments.reproduce_saccades.settings import SaccadeReproductionSettings

VARIANTS = (
    *("duration-10", "energy-high", "energy-zero", "tension-high"),
    *("multiplicative-noise", "duration-zero", "additive-noise"),
)
"""Presets in `gazelab.configs`."""
SLOW_VARIANTS = {"energy-zero": 10, "tension-high": 3, "multiplicative-noise": 3}
"""The reward hardly changes on the way to these variants' optima, so they train for so many times
as long."""
GENTLE_VARIANTS, GENTLE_RATES = ("duration-zero", "additive-noise"), (1e-3, 3e-3)
"""At the usual rates SAC can collapse under additive noise. So that variant, and the one that it
is compared with, have these rates for the actor and the critics."""


@dataclasses.dataclass(frozen=True)
class Training:
    job: jobs.Job

    @property
    def settings(self) -> TrainSettings:
        return self.job.settings

    @property
    def folder(self) -> Path:
        return self.job.result

    @property
    def figures(self) -> dict[str, Any]:
        summary = runs.read_summary(self.folder)
        return {name: float("nan") if value is None else value for name, value in summary.items()}

    @property
    def policy(self) -> Policy:
        return load_policy(self.folder)


Plan = dict[str, list[Training]]
"""By name: `default`, `fewer-episodes`, `model-based`, `wide-range`, `reference` and each of
`VARIANTS`. All but `model-based` are the paper's learner."""


def from_scratch(settings: SaccadeReproductionSettings, parent: Path) -> Plan:
    """The trainings that start from no other."""
    paper = config.load(TrainSettings, config.PRESETS / "paper-learner.toml")
    seeds = range(settings.seed, settings.seed + settings.seeds)
    *fewer, most = sorted(settings.paper_episodes)

    def each_seed(name: str, base: TrainSettings, episodes: int) -> list[Training]:
        return [_training(name, base, parent, episodes=episodes, seed=seed) for seed in seeds]

    return {
        "default": each_seed("default", paper, most),
        "fewer-episodes": [each_seed("default", paper, episodes)[0] for episodes in fewer],
        "model-based": each_seed("model-based", TrainSettings(), settings.episodes),
        "wide-range": each_seed("wide-range", _varied(paper, "wide-range"), settings.wide_episodes),
    }


def continued(defaults: list[Training], episodes: int, parent: Path) -> Plan:
    """Each finished default eye trained on with each variant, and unchanged as the `reference`."""

    def training(name: str, start: Training) -> Training:
        base = start.settings if name == "reference" else _varied(start.settings, name)
        sac: dict[str, Any] = {"temperature": base.sac.reheated().temperature}
        if name in GENTLE_VARIANTS:
            sac["actor_rate"], sac["critic_rate"] = GENTLE_RATES
        length = episodes * SLOW_VARIANTS.get(name, 1)
        return _training(name, base, parent, episodes=length, start_from=start.folder, sac=sac)

    return {name: [training(name, t) for t in defaults] for name in ("reference", *VARIANTS)}


def _varied(base: TrainSettings, preset: str) -> TrainSettings:
    return config.updated(base, config.read(config.PRESETS / f"{preset}.toml"))


def _training(name: str, base: TrainSettings, parent: Path, **changes: Any) -> Training:
    chosen = config.updated(base, changes)
    folder = f"{name}-{chosen.episodes}-seed-{chosen.seed}-{{key}}"
    return Training(jobs.Job(_train, chosen, parent, folder))


def _train(settings: TrainSettings, out: Path) -> None:
    from gazelab.experiments.train.run import run

    run(settings, out, resume=True, cores=1)
