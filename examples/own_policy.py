"""Train a policy through Gymnasium, and score it like any controller.

python own_policy.py
gazelab stabilize --controller own_policy:Trained --sensors modern
"""

import gymnasium
import numpy as np

import gazelab

GYRO_PITCH, TARGET_V, EYES_TILT = 1, 17, 3  # Places in the observation and in the action.


def action_for(observation: np.ndarray, weights: np.ndarray) -> np.ndarray:
    action = np.zeros(6)
    action[EYES_TILT] = weights @ observation[[GYRO_PITCH, TARGET_V]]
    return action


class Trained(gazelab.TaskPolicy):
    """Your class loads your model, in whatever way its library does."""

    def __init__(self, head: gazelab.Head, settings: gazelab.ControllerSettings) -> None:
        super().__init__(head, settings)
        self.weights = np.loadtxt("weights.txt")

    def act(self, observation: np.ndarray) -> np.ndarray:
        return action_for(observation, self.weights)


def episode_return(env: gymnasium.Env, weights: np.ndarray) -> float:
    (observation, _), total, is_over = env.reset(seed=0), 0.0, False
    while not is_over:
        observation, reward, _, is_over, _ = env.step(action_for(observation, weights))
        total += float(reward)
    return total


if __name__ == "__main__":  # Random search stands in for your learner.
    env = gymnasium.make("gazelab/Platform-v0", sensors="modern", retina="geometric", duration=1)
    rng, best, best_return = np.random.default_rng(0), np.zeros(2), -np.inf
    for _ in range(20):
        weights = best + rng.normal(0, 0.3, 2)
        if (total := episode_return(env, weights)) > best_return:
            best, best_return = weights, total
    np.savetxt("weights.txt", best)
    trial = gazelab.StabilizeSettings(sensors="modern", retina="geometric", duration=3)
    trace = gazelab.run_trial(trial, Trained(gazelab.icub_head("modern"), trial))
    print(
        f"The weights {best.round(2)} leave {gazelab.score(trace)['slip_deg_s']:.1f} °/s of slip."
    )
