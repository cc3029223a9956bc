"""CPU time until an eye is trained: our two learners, and the SAC of two stock tools.

Trained means a mean error of at most 0.5°, with 95% of saccades ending within 3 A + 60 ms, on 400
unseen chained targets. All learn the default task on one thread. Imports and scoring are not timed.
The time at which the error alone is first that small is printed too.

Our learners' rates fall to zero over a set number of episodes, so they run short schedules, on
five seeds. One that ends untrained has an infinite time. Each stock tool runs on the first seed,
with the settings that tune_stock_sac.py found for it, until it is trained or has had --patience
times the median time of `fast`.

    pip install ".[benchmarks]" && python benchmarks/time_to_trained.py
"""

import argparse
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

MOST_ERROR_DEG, LEAST_IN_TIME = 0.5, 0.95
FIRST_CHECK_S, SEEDS = 5, 5
OURS = {
    "fast": config.load(TrainSettings, "quick"),
    "paper": config.updated(
        TrainSettings(learner="paper", sac=config.load(TrainSettings, "paper-learner").sac),
        {"episodes": 70_000, "sac": {"temperature": (0.006, 0.0005)}},
    ),
}
PEERS = {
    stock_sac.stable_baselines3: stock_sac.Choice("log", None, 1e-3),
    stock_sac.tianshou: stock_sac.Choice("log", None, 3e-3),
}


class Score(NamedTuple):
    error_deg: float
    in_time: float

    @property
    def is_trained(self) -> bool:
        return self.error_deg <= MOST_ERROR_DEG and self.in_time >= LEAST_IN_TIME


def ours(settings: TrainSettings, **changes: int) -> stock_sac.Learner:
    trainer = Trainer(config.updated(settings, changes), cores=1)
    for _ in trainer.rounds():
        yield trainer.episodes, trainer.policy()


def score(policy: trial.Actions) -> Score:
    """An eye that runs away has an infinite error."""
    random = np.random.default_rng(2**40)
    paths = np.stack([goals.chained_targets(random, 10) for _ in range(40)], axis=1)
    try:
        table = trial.joined(trial.follow(policy, TrainSettings(), paths, random)).table
    except trial.RunawayError:
        return Score(np.inf, 0.0)
    figures = table_figures(table)
    return Score(figures["mean_error_deg"], figures["clean_fraction"])


def race(name: str, learner: stock_sac.Learner, limit_s: float = np.inf) -> tuple[float, Score]:
    """The CPU time until the eye is trained or stopped, and its last score."""
    elapsed, next_check, accurate, start = 0.0, FIRST_CHECK_S, False, time.process_time()
    for progress in learner:
        elapsed += time.process_time() - start
        if elapsed >= min(next_check, limit_s):
            last = score(progress[1])
            if last.error_deg <= MOST_ERROR_DEG and not accurate:
                accurate = True
                print(f"{name} is accurate after {elapsed:.1f} s", flush=True)
            if last.is_trained or elapsed >= limit_s:
                break
            next_check = 1.1 * elapsed
        start = time.process_time()
    learner.close()
    episodes, last = progress[0], score(progress[1])
    figures = f"error {last.error_deg:.2f}°, {last.in_time:.0%} end in time"
    print(f"{name:<18} {elapsed:6.1f} s {episodes:>9,} episodes, {figures}", flush=True)
    return elapsed, last


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--patience", type=float, default=20)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    list(ours(OURS["paper"], episodes=500))  # This compiles the numba functions.
    times = {}
    for name, settings in OURS.items():
        races = [race(name, ours(settings, seed=arguments.seed + n)) for n in range(SEEDS)]
        each = [elapsed if last.is_trained else np.inf for elapsed, last in races]
        times[name] = float(np.median(each))
        print(f"{name}: median {times[name]:.1f} s, worst {max(each):.1f} s", flush=True)
    assert times["fast"] < np.inf, "the model-based learner did not get there"
    limit_s = arguments.patience * times["fast"]
    for peer, choice in PEERS.items():
        peer_s, last = race(peer.__name__, peer(arguments.seed, choice), limit_s)
        bound = "" if last.is_trained else "over "
        for name, elapsed in times.items():
            print(f"  {name} is {bound}{peer_s / elapsed:.1f} times as fast", flush=True)


if __name__ == "__main__":
    main()
