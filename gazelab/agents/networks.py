"""The learners' networks. `policy.py` runs the same actor in NumPy."""

from typing import Any

import torch
from torch import nn
from torch.nn import functional

from gazelab.agents.policy import LOG_STD_RANGE, least_spread
from gazelab.agents.settings import TrainSettings
from gazelab.envs.saccade.actions import ACTION_SIZE
from gazelab.envs.saccade.observation import OBSERVATION_SIZE


class Perceptron(nn.Module):
    """SiLU hidden layers, then a linear one that starts near zero."""

    def __init__(self, *sizes: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(map(nn.Linear, sizes[:-1], sizes[1:]))
        with torch.no_grad():
            for layer in self.layers[:-1]:
                nn.init.normal_(layer.weight, std=(1.5 / layer.in_features) ** 0.5)
            self.layers[-1].weight *= 0.05
            self.layers[-1].bias.zero_()

    def apply_layers(self, x: torch.Tensor, *, frozen: bool = False) -> torch.Tensor:
        """The output for one input. If `frozen`, no gradient is computed for the weights."""
        for i, layer in enumerate(self.layers):
            weights = (p.detach() if frozen else p for p in (layer.weight, layer.bias))
            x = functional.linear(functional.silu(x) if i else x, *weights)
        return x

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        """The output for the inputs side by side."""
        return self.apply_layers(torch.cat(inputs, dim=-1))


class Actor(Perceptron):
    """The mean and standard deviation of the action before its tanh, as Tianshou takes them."""

    def __init__(self, settings: TrainSettings) -> None:
        width = settings.sac.hidden_size
        super().__init__(OBSERVATION_SIZE, width, width, width, 2 * ACTION_SIZE)
        spread = torch.tensor(least_spread(settings), dtype=torch.float32)
        self.register_buffer("least_spread", spread, persistent=False)

    def forward(self, obs: torch.Tensor, state: Any = None, info: Any = None) -> Any:
        mean, spread = self.apply_layers(obs).chunk(2, dim=-1)
        low, high = LOG_STD_RANGE
        std = torch.exp(low + (high - low) * torch.sigmoid(spread + 2)) + self.least_spread
        return (mean, std), state


class ScalarCritic(Perceptron):
    """Q(observation, action). The sinh lets it span the rewards of wild saccades and good ones."""

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        x = torch.cat(inputs, dim=-1)
        # An action with a gradient comes from the actor's update, which leaves the critic as it is.
        return self.apply_layers(x, frozen=x.requires_grad).clamp(-12, 12).sinh()
