"""SOAP (Vyas et al. 2024): Adam in the eigenbasis of each layer's gradient covariances.

A saccade must land within a fraction of a percent, while its other costs are a thousand times
flatter. Adam crawls along such valleys; SOAP turns them to its axes.
"""

from collections.abc import Iterable
from typing import Any

import torch

BETAS = (0.9, 0.99)
STATISTICS_EVERY, AXES_EVERY = 4, 40
"""Steps between updates of the covariances, and between their eigendecompositions."""


class Soap(torch.optim.Optimizer):
    """For linear layers: `parameters` are each one's weight and bias in turn."""

    def __init__(self, parameters: Iterable[torch.Tensor], lr: float) -> None:
        super().__init__(parameters, {"lr": lr})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:
        group = self.param_groups[0]
        parameters = group["params"]
        for weight, bias in zip(parameters[::2], parameters[1::2], strict=True):
            gradient = torch.cat([weight.grad, bias.grad[:, None]], dim=1)
            state = self.state[weight]
            if not state:
                state.update(_fresh_state(gradient))
            change = _direction(state, gradient)
            weight.sub_(change[:, :-1], alpha=group["lr"])
            bias.sub_(change[:, -1], alpha=group["lr"])


def _fresh_state(gradient: torch.Tensor) -> dict[str, Any]:
    state = {"count": 0, "mean": torch.zeros_like(gradient), "square": torch.zeros_like(gradient)}
    for side, size in zip(("left", "right"), gradient.shape, strict=True):
        state[f"{side}_covariance"] = gradient.new_zeros(size, size)
        state[side] = torch.eye(size, device=gradient.device)
    return state


def _direction(state: dict[str, Any], gradient: torch.Tensor) -> torch.Tensor:
    count = int(state["count"])
    state["count"] = count + 1
    if count % STATISTICS_EVERY == 0:
        keep = BETAS[1] ** STATISTICS_EVERY
        state["left_covariance"].addmm_(gradient, gradient.T, beta=keep, alpha=1 - keep)
        state["right_covariance"].addmm_(gradient.T, gradient, beta=keep, alpha=1 - keep)
    if count % AXES_EVERY == 0:
        _turn_axes(state)
    left, right = state["left"], state["right"]
    turned = left.T @ gradient @ right
    state["mean"].lerp_(turned, 1 - BETAS[0])
    state["square"].lerp_(turned.square_(), (1 - BETAS[1]) / (1 - BETAS[1] ** (count + 1)))
    return left @ (state["mean"] / state["square"].sqrt().add_(1e-12)) @ right.T


def _turn_axes(state: dict[str, Any]) -> None:
    """Move to the covariances' present eigenvectors, and carry both moments along."""
    turns = []
    for side in ("left", "right"):
        axes = torch.linalg.eigh(state[f"{side}_covariance"].double()).eigenvectors.float()
        turns.append(axes.T @ state[side])
        state[side] = axes.contiguous()
    state["mean"] = turns[0] @ state["mean"] @ turns[1].T
    state["square"] = turns[0].square() @ state["square"] @ turns[1].square().T
