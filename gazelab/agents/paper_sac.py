"""The published method: Tianshou's SAC, with twin scalar critics on the reward of Eq. 5."""

import gymnasium
import numpy as np
import torch
from tianshou.algorithm import SAC
from tianshou.algorithm.modelfree.sac import FixedAlpha, SACPolicy
from tianshou.algorithm.optim import TorchOptimizerFactory
from tianshou.data import Batch

from gazelab.agents.networks import Actor, ScalarCritic
from gazelab.agents.settings import TrainSettings
from gazelab.agents.soap import Soap
from gazelab.envs.saccade.actions import ACTION_SIZE
from gazelab.envs.saccade.observation import OBSERVATION_SIZE
from gazelab.envs.saccade.practice import Episodes


class PaperSAC(SAC):
    """An episode is one step, so a critic's target is the reward itself."""

    EXPERIENCE_SIZE = 1

    def __init__(self, settings: TrainSettings) -> None:
        self.settings = settings
        actor = Actor(settings)
        critic, critic2 = self.make_critics()
        space = gymnasium.spaces.Box(-1, 1, (ACTION_SIZE,))
        optimizer = TorchOptimizerFactory(Soap, lr=0.0)
        super().__init__(
            policy=SACPolicy(actor=actor, action_space=space, deterministic_eval=False),
            policy_optim=optimizer,
            critic=critic,
            critic_optim=optimizer,
            critic2=critic2,
            gamma=0.0,
        )
        self.networks = torch.nn.ModuleDict({"actor": actor, "critic": critic, "critic2": critic2})
        self.optimizers = [wrapper._optim for wrapper in self._optimizers]

    def make_critics(self) -> tuple[torch.nn.Module, torch.nn.Module]:
        sizes = (OBSERVATION_SIZE + ACTION_SIZE, *[self.settings.sac.hidden_size] * 3, 1)
        return ScalarCritic(*sizes), ScalarCritic(*sizes)

    def experience(self, episodes: Episodes) -> np.ndarray:
        """What the replay keeps of episodes, besides observation and action. (N, columns)."""
        return episodes.reward[:, None]

    def set_rates(self, actor_rate: float, critic_rate: float, temperature: float) -> None:
        self.alpha = FixedAlpha(temperature)
        for optimizer, rate in zip(
            self.optimizers, (actor_rate, critic_rate, critic_rate), strict=True
        ):
            optimizer.param_groups[0]["lr"] = rate

    def learn(
        self, observation: torch.Tensor, action: torch.Tensor, experience: torch.Tensor
    ) -> tuple[float, float]:
        """One update of the critics and then the actor. Returns the actor's and critics' loss."""
        batch = Batch(obs=observation, act=action, returns=experience, info=None)
        stats = self._update_with_batch(batch)
        return stats.actor_loss, stats.critic1_loss + stats.critic2_loss

    @staticmethod
    def _minimize_critic_squared_loss(
        batch: Batch, critic: torch.nn.Module, optimizer: SAC.Optimizer
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Huber's loss on the relative error, so that a few wild saccades do not drown the rest."""
        value = critic(batch.obs, batch.act).flatten()
        error = value - batch.returns.flatten()
        relative = error / (1 + value.detach().abs())
        loss = torch.nn.functional.huber_loss(relative, torch.zeros_like(error), delta=0.05)
        optimizer.step(loss)
        return error, loss

    def _update_lagged_network_weights(self) -> None:
        """Nothing is bootstrapped, so the target networks are never read."""
