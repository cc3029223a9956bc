"""SAC whose critics predict what a saccade does, so that its reward follows in closed form.

A scalar critic must learn a reward that is a narrow pit in 24 dimensions. These critics learn
smooth outcomes instead, from the same episodes, and Eq. 5 turns them into the same expected reward:

- `critic`: where the eye settles, its final tensions, and how it drifts when the pulses end.
- `critic2`: given those, how far from settled the saccade ends, its duration cost, and whatever
  else is in the reward: users' costs, and the scatter that noise adds to the landing.

Neither sees the goal's direction, and no gradient passes through the physics.
"""

import numpy as np
import torch
from tianshou.algorithm.modelfree.sac import SACTrainingStats
from tianshou.data import Batch
from torch.nn import functional

from gazelab import pulse_step, rotations
from gazelab.agents.networks import Perceptron
from gazelab.agents.paper_sac import PaperSAC
from gazelab.analysis import kinematics
from gazelab.envs.saccade import reward
from gazelab.envs.saccade.actions import pulse_parameters
from gazelab.envs.saccade.observation import OBSERVATION_PARTS, size_of
from gazelab.envs.saccade.practice import Episodes

# What `critic` predicts, and then `critic2`. Each is in a unit that makes its useful range about 1.
# Displacements and changes of tension are also divided by the saccade's size.
SETTLED, TENSIONS, DRIFT = np.s_[:, 0:2], np.s_[:, 2:14], np.s_[:, 14:17]
SETTLED_UNIT, TENSION_UNIT, DRIFT_THRESHOLDS = 0.1, 0.1, 5.0
LAG, DURATION, REST = np.s_[:, 0:2], np.s_[:, 2], np.s_[:, 3]
LAG_UNIT, DURATION_UNIT, REST_UNIT = 0.04, 0.05, 0.1
OUTCOMES, ENDINGS = 17, 4
PULSE_FEATURES = 32

STEP_TEMPERATURE = 0.2
"""The steps' share of α. Exploring them as much as the pulses' shapes would blur the tensions."""


class FastSAC(PaperSAC):
    """The actor and its entropy bonus are SAC's; the estimate of Q differs."""

    EXPERIENCE_SIZE = 6 + OUTCOMES + ENDINGS

    def make_critics(self) -> tuple[torch.nn.Module, torch.nn.Module]:
        width = self.settings.sac.hidden_size
        return (
            Perceptron(PULSE_FEATURES + 15, width, width, width, OUTCOMES),
            Perceptron(PULSE_FEATURES + 14, width // 2, width // 2, ENDINGS),
        )

    def experience(self, episodes: Episodes) -> np.ndarray:
        """The starting tensions, then the targets of both critics."""
        saccades, costs = episodes.saccades, episodes.costs
        size, eyes = size_of(episodes.observation), np.arange(len(saccades))
        settled, tension = saccades.settled.gaze, saccades.signed_tension((eyes, 0))
        after_pulses = np.ceil(1000 * saccades.pulses[..., 2].max(axis=1)).astype(int) + 1
        threshold = kinematics.THRESHOLD * saccades.speed.max(axis=1, keepdims=True) + 1e-12
        whole_energy = pulse_step.whole_energy(*np.moveaxis(saccades.pulses, -1, 0)).sum(axis=-1)
        rest = self.settings.weights.energy * (costs["energy"] - whole_energy)
        for name, term in self.settings.costs.items():
            rest += term.weight * costs[name]
        return np.column_stack(
            [
                tension,
                (settled - rotations.gaze_angles(saccades.quat[:, 0])) / size / SETTLED_UNIT,
                (saccades.signed_tension(saccades.ending) - tension) / size / TENSION_UNIT,
                (saccades.settled_tension - tension) / size / TENSION_UNIT,
                saccades.velocity[eyes, after_pulses] / threshold / DRIFT_THRESHOLDS,
                (rotations.gaze_angles(saccades.quat[saccades.ending]) - settled) / size / LAG_UNIT,
                costs["duration"] / DURATION_UNIT,
                rest / REST_UNIT,
            ]
        )

    def expected_cost(
        self, observation: torch.Tensor, action: torch.Tensor, start_tension: torch.Tensor
    ) -> torch.Tensor:
        """Minus Q. (N,)."""
        settings, size = self.settings, size_of(observation)
        outcome, ending = self._predict(observation, action, joined=True)
        wanted = observation[:, OBSERVATION_PARTS["direction"]]
        changes = (size * TENSION_UNIT * outcome[TENSIONS]).unflatten(-1, (2, 6))
        at_end, settled = (start_tension[:, None] + changes).unbind(1)
        pulses = pulse_parameters(observation, action, settings.scaling)
        costs = {
            "accuracy": (size * (_landing(outcome, ending) - wanted)).square().sum(-1),
            "duration": DURATION_UNIT * ending[DURATION],
            "energy": pulse_step.whole_energy(*pulses).sum(-1),
            "tension": at_end.relu().sum(-1),
            "floor": reward.floor_cost(at_end, settled, settings.tension_floor_n),
        }
        weights = reward.cost_weights(settings)
        return sum((weights[name] * cost for name, cost in costs.items()), REST_UNIT * ending[REST])

    def _update_with_batch(self, batch: Batch) -> SACTrainingStats:
        tension, outcome, ending = batch.returns.split([6, OUTCOMES, ENDINGS], dim=-1)
        outcome_loss, ending_loss = self._update_critics(batch.obs, batch.act, outcome, ending)
        half = len(tension) // 2
        actor_loss = self._update_actor(batch.obs[:half], tension[:half])
        return SACTrainingStats(
            actor_loss=actor_loss, critic1_loss=outcome_loss, critic2_loss=ending_loss
        )

    def _update_critics(
        self,
        observation: torch.Tensor,
        action: torch.Tensor,
        outcome: torch.Tensor,
        ending: torch.Tensor,
    ) -> tuple[float, float]:
        predicted_outcome, predicted_ending = self._predict(observation, action, joined=False)
        if self.settings.noise.present:
            with torch.no_grad():
                miss = _landing(outcome - predicted_outcome, ending - predicted_ending)
                scatter = (miss * size_of(observation)).square().sum(-1)
                ending = ending.clone()
                ending[REST] += self.settings.weights.accuracy * scatter / REST_UNIT
        outcome_loss = functional.smooth_l1_loss(predicted_outcome, outcome, beta=0.2)
        ending_loss = functional.huber_loss(predicted_ending, ending, delta=3.0)
        _descend(outcome_loss + ending_loss, self.optimizers[1:])
        return outcome_loss.item(), ending_loss.item()

    def _update_actor(self, observation: torch.Tensor, tension: torch.Tensor) -> float:
        (mean, std), _ = self.policy.actor(observation)
        # Draws come in opposite pairs, whose noise cancels in the gradient of the accuracy cost.
        offset = std * torch.randn_like(mean)
        drawn = torch.stack([mean + offset, mean - offset])
        cost = self.expected_cost(
            observation.repeat(2, 1), drawn.flatten(0, 1).tanh(), tension.repeat(2, 1)
        )
        # The entropy of tanh(x), up to a constant: log(1 - tanh² x) = 2 (x - softplus 2x) + log 4.
        entropy = std.log() + 2 * (drawn - functional.softplus(2 * drawn))
        entropy = STEP_TEMPERATURE * entropy[..., :6].sum(-1) + entropy[..., 6:].sum(-1)
        size = size_of(observation)[:, 0]
        # α grows with the saccade's size, or large saccades would hardly be explored.
        soft_cost = cost.view(2, -1) - self.alpha.value * (size + 0.05) / 0.4 * entropy
        # A weight on a state's whole objective leaves its optimum, and evens out the gradients.
        loss = (soft_cost * 0.4 / (size + 0.1)).mean()
        _descend(loss, self.optimizers[:1])
        return loss.item()

    def _predict(
        self, observation: torch.Tensor, action: torch.Tensor, *, joined: bool
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Both critics' predictions. Gradients pass from the second to the first if `joined`."""
        start, size = observation[:, :9], observation[:, OBSERVATION_PARTS["size"]]
        step = action[:, :6]
        area = step * action[:, 18:].exp()
        pulse = torch.cat([size, 2 * step, 2 * area, action[:, 6:]], dim=-1)
        outcome = self.critic(start, step * size[:, :1], pulse)

        known = outcome if joined else outcome.detach()
        drift = DRIFT_THRESHOLDS * known[DRIFT]
        # An eye that drifts faster than the threshold takes a time constant an e-fold to stop.
        excess = drift.square().sum(-1, keepdim=True) + 1
        at_end, settled = known[TENSIONS].chunk(2, dim=-1)
        movement = [start[:, :2], SETTLED_UNIT * known[SETTLED], 4 * (at_end - settled)]
        return outcome, self.critic2(pulse, *movement, drift * excess.rsqrt(), excess.log())


def _landing(outcome: torch.Tensor, ending: torch.Tensor) -> torch.Tensor:
    """The displacement at the saccade's end, divided by its size."""
    return SETTLED_UNIT * outcome[SETTLED] + LAG_UNIT * ending[LAG]


def _descend(loss: torch.Tensor, optimizers: list[torch.optim.Optimizer]) -> None:
    for optimizer in optimizers:
        optimizer.zero_grad()
    loss.backward(
        inputs=[p for optimizer in optimizers for p in optimizer.param_groups[0]["params"]]
    )
    for optimizer in optimizers:
        optimizer.step()
