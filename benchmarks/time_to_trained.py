"""Wall time until an eye is trained: ours, the paper's learner, and two stock SAC tools.

Trained means a mean error of at most 0.5°, with 95% of saccades ending within 3 A + 60 ms, on 400
unseen chained targets. Imports and scoring are not timed. A stock tool is stopped at --patience
times our time, and the paper's learner at a quarter of that.

    pip install ".[benchmarks]" && python benchmarks/time_to_trained.py
"""

import argparse
import time
from collections.abc import Generator

import gymnasium
import numpy as np
import torch
from stable_baselines3 import SAC as Sb3Sac
from tianshou.algorithm import SAC
from tianshou.algorithm.modelfree.sac import AutoAlpha, SACPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, ReplayBuffer
from tianshou.utils.net.common import Net
from tianshou.utils.net.continuous import ContinuousActorProbabilistic, ContinuousCritic
from tianshou.utils.torch_utils import policy_within_training_step

from gazelab import config
from gazelab.agents.settings import TrainSettings
from gazelab.agents.trainer import Trainer
from gazelab.envs.saccade import goals, trial
from gazelab.experiments.saccade_laws import table_figures

Learner = Generator[tuple[int, trial.Actions], None, None]
"""Yields the episodes so far and the policy, after each stretch of training."""
STRETCH = 500


def ours(settings: TrainSettings) -> Learner:
    trainer = Trainer(settings)
    for _ in trainer.rounds():
        if trainer.episodes % STRETCH == 0:
            yield trainer.episodes, trainer.policy()


def stock_tianshou(seed: int) -> Learner:
    torch.manual_seed(seed)
    env = gymnasium.make("gazelab/Saccade-v0")
    shapes = {"state_shape": env.observation_space.shape, "hidden_sizes": (256, 256)}
    actions = env.action_space.shape
    actor = ContinuousActorProbabilistic(
        preprocess_net=Net(**shapes), action_shape=actions, unbounded=True, conditioned_sigma=True
    )
    critics = [
        ContinuousCritic(preprocess_net=Net(**shapes, action_shape=actions, concat=True))
        for _ in "12"
    ]
    adam = AdamOptimizerFactory(lr=1e-3)
    sac = SAC(
        policy=SACPolicy(actor=actor, action_space=env.action_space),
        policy_optim=adam,
        critic=critics[0],
        critic_optim=adam,
        critic2=critics[1],
        alpha=AutoAlpha(-float(actions[0]), 0.0, adam),
    )
    collector = Collector(sac, env, ReplayBuffer(100_000))
    collector.reset(gym_reset_kwargs={"seed": seed})
    while True:
        with policy_within_training_step(sac.policy):
            for _ in range(STRETCH):
                collector.collect(n_step=1)
                sac.update(collector.buffer, 256)
        yield collector.collect_step, lambda seen: actor(seen)[0][0].tanh().detach().numpy()


def stock_sb3(seed: int) -> Learner:
    sac = Sb3Sac("MlpPolicy", gymnasium.make("gazelab/Saccade-v0"), seed=seed, device="cpu")
    while True:
        sac.learn(STRETCH, reset_num_timesteps=False)
        yield sac.num_timesteps, lambda seen: sac.predict(seen, deterministic=True)[0]


def examine(
    policy: trial.Actions, paths: np.ndarray, random: np.random.Generator
) -> tuple[bool, str]:
    """Whether the policy is trained, and its figures in words."""
    try:
        table = trial.joined(trial.follow(policy, TrainSettings(), paths, random)).table
    except trial.RunawayError:
        return False, "the eye runs away"
    figures = table_figures(table)
    error, clean = figures["mean_error_deg"], figures["clean_fraction"]
    return error <= 0.5 and clean >= 0.95, f"error {error:.2f}°, {clean:.0%} end in time"


def race(name: str, learner: Learner, limit_s: float) -> tuple[float, bool]:
    """The training time, and whether the eye was then trained."""
    random = np.random.default_rng(2**40)
    paths = np.stack([goals.chained_targets(random, 10) for _ in range(40)], axis=1)
    elapsed, next_check, start = 0.0, 0.0, time.perf_counter()
    for episodes, policy in learner:
        elapsed += time.perf_counter() - start
        if elapsed >= min(next_check, limit_s):
            trained, verdict = examine(policy, paths, random)
            state, next_check = f"{episodes:>7,} episodes, {verdict}", 1.05 * elapsed
            if trained or elapsed >= limit_s:
                break
        start = time.perf_counter()
    learner.close()
    print(f"{name:<18} {elapsed:6.1f} s  {state}", flush=True)
    return elapsed, trained


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--patience", type=float, default=20)
    arguments = parser.parse_args()
    seed, patience = arguments.seed, arguments.patience
    list(ours(TrainSettings(episodes=STRETCH)))  # compiles the numba functions
    paper = config.updated(config.load(TrainSettings, "paper-learner"), {"seed": seed})
    peers = [
        ("--learner paper", ours(paper), patience / 4),
        ("Tianshou SAC", stock_tianshou(seed), patience),
        ("Stable-Baselines3", stock_sb3(seed), patience),
    ]
    our_s, trained = race("gazelab train", ours(TrainSettings(seed=seed)), np.inf)
    assert trained, "the default training did not get there"
    for name, peer, limit in peers:
        peer_s, trained = race(name, peer, limit * our_s)
        print(f"{'':<18} ours is {'' if trained else 'more than '}{peer_s / our_s:.1f}x faster")


if __name__ == "__main__":
    main()
