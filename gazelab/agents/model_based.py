"""`--learner fast`: an actor that follows the reward's gradient through a learned model.

This is model-based learning, and not SAC, although it has SAC's actor and entropy bonus. A policy
file stores the model's two networks in the critics' place.
"""

from typing import ClassVar

import numpy as np
import torch
from torch.nn import functional

from gazelab.agents.forward_model import ENDINGS, OUTCOMES, ForwardModel
from gazelab.agents.networks import Actor
from gazelab.agents.policy import Policy
from gazelab.agents.settings import TrainSettings
from gazelab.agents.soap import Soap
from gazelab.envs.saccade.actions import ACTION_SIZE
from gazelab.envs.saccade.observation import OBSERVATION_SIZE, size_of
from gazelab.envs.saccade.reward import cost_weights
from gazelab.envs.saccade.vector import SaccadeVectorEnv

DRAWN_AT_ONCE = 1000
"""The batches of this many updates are drawn together."""
STEP_TEMPERATURE = 0.2
"""The steps' α over that of the pulses' shapes. More would make the tensions imprecise."""
COCONTRACTION_FLOORS = 2.0
"""The actor pays for leaving both muscles of a pair above this many times the floor on tension."""


class ModelBasedLearner:
    """A `Learner`. A row of its replay is an observation, an action and the model's experience."""

    EPISODE_BYTES: ClassVar[int] = 4 * (OBSERVATION_SIZE + ACTION_SIZE + 6 + OUTCOMES + ENDINGS)

    def __init__(self, settings: TrainSettings, env: SaccadeVectorEnv, capacity: int) -> None:
        self.settings, self._env = settings, env
        self.actor, self._floor_weight = Actor(settings), cost_weights(settings)["floor"]
        self.model = ForwardModel(settings, env.practice.eyes.plant.command_range)
        self._row_parts = [OBSERVATION_SIZE, ACTION_SIZE, *self.model.widths]
        networks = {"actor": self.actor, "critic": self.model.outcome, "critic2": self.model.ending}
        self.networks = torch.nn.ModuleDict(networks).to(settings.device)
        self.optimizers = [Soap(network.parameters(), lr=0.0) for network in networks.values()]
        self._replay = torch.zeros(capacity, sum(self._row_parts), device=settings.device)
        self._remembered = 0

    def practise(self, policy: Policy, seed: int) -> None:
        env = self._env
        observation, _ = env.reset(seed=seed)
        env.step(policy.explore(observation, env.practice.random))
        parts = [observation, env.last.action, self.model.experience(env.last)]
        self._newest = np.column_stack(parts).astype(np.float32)

    def remember(self) -> None:
        self._append(self._newest)

    def update(self, steps: int, window: int, temperature: float) -> list[tuple[float, float]]:
        losses, size = [], self.settings.sac.batch_size
        for done in range(0, steps, DRAWN_AT_ONCE):
            age = torch.randint(1, window + 1, (min(DRAWN_AT_ONCE, steps - done), size))
            for rows in ((self._remembered - age) % len(self._replay)).to(self._replay.device):
                parts = self._replay[rows].split(self._row_parts, dim=-1)
                observation, action, tension, *targets = parts
                model_loss = self.model.loss(observation, action, *targets)
                _descend(model_loss, self.optimizers[1:])
                half = slice(size // 2)
                actor_loss = self._update_actor(observation[half], tension[half], temperature)
                losses.append((actor_loss, model_loss.item()))
        return losses

    def replay_rows(self) -> np.ndarray:
        rows = self._replay[: self._remembered].cpu().numpy()
        return np.roll(rows, -self._remembered, axis=0)

    def restore_replay(self, rows: np.ndarray) -> None:
        self._append(rows)

    def _append(self, rows: np.ndarray) -> None:
        first = self._remembered % len(self._replay)
        self._replay[first : first + len(rows)] = torch.from_numpy(rows)
        self._remembered += len(rows)

    def _update_actor(
        self, observation: torch.Tensor, tension: torch.Tensor, alpha: float
    ) -> float:
        (mean, std), _ = self.actor(observation)
        # Draws come in opposite pairs, whose noise cancels in the gradient of the accuracy cost.
        offset = std * torch.randn_like(mean)
        drawn = torch.stack([mean + offset, mean - offset])
        cost, settled = self.model.expected_cost(
            observation.repeat(2, 1), drawn.flatten(0, 1).tanh(), tension.repeat(2, 1)
        )
        cost = cost + self._floor_weight * cocontraction(settled, self.settings.tension_floor_n)
        # The entropy of tanh(x), up to a constant: log(1 - tanh² x) = 2 (x - softplus 2x) + log 4.
        entropy = std.log() + 2 * (drawn - functional.softplus(2 * drawn))
        entropy = STEP_TEMPERATURE * entropy[..., :6].sum(-1) + entropy[..., 6:].sum(-1)
        size = size_of(observation)[:, 0]
        # α grows with the saccade's size, or large saccades would hardly be explored.
        soft_cost = cost.view(2, -1) - alpha * (size + 0.05) / 0.4 * entropy
        # Weighting each state evens out the gradients, and does not move that state's optimum.
        loss = (soft_cost * 0.4 / (size + 0.1)).mean()
        _descend(loss, self.optimizers[:1])
        return loss.item()


def cocontraction(tension: torch.Tensor, floor: float) -> torch.Tensor:
    """How far each pair's slacker muscle is above its allowance, summed, in N. (N, 6) -> (N,).

    The reward of one saccade does not show that later ones inherit its tensions. Without this
    cost, a pair can tighten with each saccade of a run, until the policy loses its aim.
    """
    slacker = tension.unflatten(-1, (3, 2)).amin(-1)
    return (slacker - COCONTRACTION_FLOORS * floor).relu().sum(-1)


def _descend(loss: torch.Tensor, optimizers: list[Soap]) -> None:
    for optimizer in optimizers:
        optimizer.zero_grad()
    loss.backward(inputs=[p for optimizer in optimizers for p in optimizer.parameters])
    for optimizer in optimizers:
        optimizer.step()
