"""Batched saccades, with pulses and reward, beside bare MuJoCo rollouts of full length."""

import timeit
from collections.abc import Callable

import gymnasium
import numpy as np
import threadpoolctl
from mujoco.batch import Batch

from gazelab.agents.policy import load_policy
from gazelab.envs.saccade.practice import Practice


def rate(count: int, job: Callable[[], object]) -> float:
    job()
    return count / min(timeit.repeat(job, number=1, repeat=7))


def compare(count: int, threads: int) -> tuple[float, float]:
    policy = load_policy()
    practice = Practice(policy.settings, count, threads, np.random.default_rng(0))
    commands = practice.perform(practice.draw_goals(), policy).saccades.command[:, :400].copy()
    bare = Batch(practice.eyes.plant.model, count, threads)

    def rollout() -> None:
        bare.reset()
        bare.rollout(400, commands, record=("qpos", "qvel"))

    return rate(count, lambda: practice.perform(practice.draw_goals(), policy)), rate(
        count, rollout
    )


def main() -> None:
    threadpoolctl.threadpool_limits(1, "blas")  # as in training: idle BLAS threads spin on a core
    for count in (250, 2500):
        rates = {threads: compare(count, threads) for threads in (1, 2)}
        for threads, (ours, bare) in rates.items():
            print(
                f"{count:>5} eyes, {threads} thread(s): {ours:6.0f} saccades/s, "
                f"bare {bare:5.0f}: {ours / bare:.2f}x"
            )
        print(f"{'':>12}two threads over one: {rates[2][0] / rates[1][0]:.2f}x")

    env, policy = gymnasium.make("gazelab/Saccade-v0"), load_policy()
    env.reset(seed=0)
    episodes = rate(100, lambda: [env.step(policy(env.reset()[0])) for _ in range(100)])
    print(f"Gymnasium, one eye: {episodes:.0f} saccades/s")


if __name__ == "__main__":
    main()
