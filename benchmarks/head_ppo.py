"""Shows what a head task's reward teaches, by training Stable-Baselines3's PPO on it.

python benchmarks/head_ppo.py --weights.eccentricity 0 --weights.effort 0
"""

import gymnasium
import numpy as np
import torch
import tyro
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from gazelab.envs.head.reward import RewardWeights

ENCODERS = slice(10, 16)


def main(weights: RewardWeights, steps: int = 120_000, seed: int = 0) -> None:
    def make() -> gymnasium.Env:
        return gymnasium.make("gazelab/Platform-v0", retina="geometric", weights=weights)

    torch.set_num_threads(1)
    normalized = VecNormalize(DummyVecEnv([make] * 8))
    agent = PPO("MlpPolicy", normalized, seed=seed, n_steps=256, batch_size=256).learn(steps)
    environment, costs = make(), []
    observation, _ = environment.reset(seed=seed + 1000)
    for _ in range(1400):
        action, _ = agent.predict(normalized.normalize_obs(observation), deterministic=True)
        observation, _, _, _, info = environment.step(action)
        costs.append((info["slip_cost"], info["eccentricity_cost"]))
    slip, eccentricity = np.degrees(np.sqrt(np.mean(np.square(costs[-500:]), axis=0)))
    print(f"Over the last 5 s, slip is {slip:.1f} °/s and the target is {eccentricity:.1f}° off.")
    print("The joints end at", np.degrees(observation[ENCODERS]).round(), "°.")


if __name__ == "__main__":
    tyro.cli(main)
