"""CPU time until an eye is trained: our two learners, and the SAC of two stock tools.

Trained means a mean error of at most 0.5°, with 95% of saccades ending within 3 A + 60 ms, on 400
unseen chained targets. All learn the default task on one thread. Imports and scoring are not timed.

Our learners' rates fall to zero over a set number of episodes, so they run short schedules. Each
stock tool first tries the settings of `SEARCH` on another seed, untimed. It then runs with the one
that earned the most reward, until it is trained or has had --patience times the time of `fast`.

    pip install ".[benchmarks]" && python benchmarks/time_to_trained.py
"""

import argparse
import itertools
import time
from typing import NamedTuple

import numpy as np
import stock_sac
import torch

from gazelab import config
from gazelab.agents.settings import TrainSettings
from gazelab.agents.trainer import Trainer
from gazelab.envs.saccade import goals, trial
from gazelab.experiments.saccade_laws import table_figures

OURS = {
    "fast": config.load(TrainSettings, "quick"),
    "paper": config.updated(
        config.load(TrainSettings, "paper-learner"),
        {"episodes": 70_000, "sac": {"temperature": (0.006, 0.0005)}},
    ),
}
SEARCH = list(itertools.product((1e-3, 3e-3), (None, 0.01)))
"""Learning rates and temperatures."""
SEARCH_SEED = 100


class Score(NamedTuple):
    error_deg: float
    in_time: float
    reward: float

    @property
    def is_trained(self) -> bool:
        return self.error_deg <= 0.5 and self.in_time >= 0.95


def ours(settings: TrainSettings, **changes: int) -> stock_sac.Learner:
    trainer = Trainer(config.updated(settings, changes), cores=1)
    for _ in trainer.rounds():
        yield trainer.episodes, trainer.policy()


def score(policy: trial.Actions) -> Score:
    """An eye that runs away has an infinite error. The reward is that of each path's first step."""
    random = np.random.default_rng(2**40)
    paths = np.stack([goals.chained_targets(random, 10) for _ in range(40)], axis=1)
    first = trial.SaccadeChain(policy, TrainSettings(), paths.shape[1], random).look_at(paths[0])
    reward = first.table["reward"].mean()
    try:
        table = trial.joined(trial.follow(policy, TrainSettings(), paths, random)).table
    except trial.RunawayError:
        return Score(np.inf, 0.0, reward)
    figures = table_figures(table)
    return Score(figures["mean_error_deg"], figures["clean_fraction"], reward)


def race(
    name: str, learner: stock_sac.Learner, limit_s: float = np.inf, first_check_s: float = 5
) -> tuple[float, Score]:
    """The CPU time until the eye is trained or stopped, and its last score."""
    elapsed, next_check, start = 0.0, first_check_s, time.process_time()
    for progress in learner:
        elapsed += time.process_time() - start
        if elapsed >= min(next_check, limit_s):
            if score(progress[1]).is_trained or elapsed >= limit_s:
                break
            next_check = 1.1 * elapsed
        start = time.process_time()
    learner.close()
    episodes, last = progress[0], score(progress[1])
    figures = (
        f"error {last.error_deg:.2f}°, {last.in_time:.0%} end in time, reward {last.reward:.2f}"
    )
    print(f"{name:<50} {elapsed:6.1f} s {episodes:>9,} episodes, {figures}", flush=True)
    return elapsed, last


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--patience", type=float, default=20)
    parser.add_argument("--search", type=float, default=3, help="each try, in the time of fast")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    list(ours(OURS["paper"], episodes=500))  # This compiles the numba functions.
    times = {}
    for name, settings in OURS.items():
        elapsed, last = race(name, ours(settings, seed=arguments.seed))
        if last.is_trained:
            times[name] = elapsed
    assert "fast" in times, "the model-based learner did not get there"
    try_s, limit_s = arguments.search * times["fast"], arguments.patience * times["fast"]
    for peer in (stock_sac.stable_baselines3, stock_sac.tianshou):
        tried = {
            choice: race(f"  try {choice}", peer(SEARCH_SEED, *choice), try_s, try_s)[1].reward
            for choice in SEARCH
        }
        best = max(tried, key=tried.__getitem__)
        peer_s, last = race(f"{peer.__name__} {best}", peer(arguments.seed, *best), limit_s)
        bound = "" if last.is_trained else "over "
        for name, elapsed in times.items():
            print(f"  {name} is {bound}{peer_s / elapsed:.1f} times as fast", flush=True)


if __name__ == "__main__":
    main()
