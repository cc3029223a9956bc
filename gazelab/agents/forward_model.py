"""A learned model of what a saccade does, and the reward that follows from it by Eq. 5.

A scalar critic must learn a reward that is a narrow pit in 24 dimensions. These two networks
predict the saccade instead, which is smooth:

- `outcome`: where the eye settles, its final tensions, and how it drifts when the pulses end. If
  the reward imposes any law, also the torsion in which it settles and the bow of its path.
- `ending`: given those, how far from settled the saccade ends, its duration cost, and whatever
  else is in the reward: users' costs, and the scatter that noise adds to the landing.

Neither sees the goal's direction, and no gradient passes through the physics.
"""

import numpy as np
import torch
from torch.nn import functional

from gazelab import pulse_step, rotations
from gazelab.agents.networks import Perceptron
from gazelab.agents.settings import TrainSettings
from gazelab.envs.saccade import reward
from gazelab.envs.saccade.actions import end_actions, pulse_parameters
from gazelab.envs.saccade.observation import OBSERVATION_PARTS, command_of, size_of, torsion_of
from gazelab.envs.saccade.practice import Episodes
from gazelab.envs.saccade.saccades import Saccades

# What `outcome` predicts, and then `ending`. Each is in a unit that makes its useful range about 1.
# Displacements and changes of tension are also divided by the saccade's size.
SETTLED, TENSIONS, DRIFT = np.s_[:, 0:2], np.s_[:, 2:14], np.s_[:, 14:17]
SETTLED_UNIT, TENSION_UNIT, DRIFT_THRESHOLDS = 0.1, {"elastic": 0.1, "human": 0.6}, 5.0
TORSION, BOW, BOW_UNIT, LAW_OUTCOMES = np.s_[:, 17], np.s_[:, 18:21], 0.05, 4
LAG, DURATION, REST = np.s_[:, 0:2], np.s_[:, 2], np.s_[:, 3]
LAG_UNIT, DURATION_UNIT, REST_UNIT = 0.04, 0.05, 0.1
OUTCOMES, ENDINGS = 17, 4
PULSE_FEATURES, CLIPPING_FEATURES = 32, 12


class ForwardModel:
    """The two networks, for an eye whose commands are clipped to `command_range`.

    Attributes:
        widths: The columns of the three parts of `experience`.
    """

    def __init__(self, settings: TrainSettings, command_range: np.ndarray) -> None:
        self.settings, self._range, width = settings, command_range, settings.sac.hidden_size
        self._tension_unit = TENSION_UNIT[settings.eye.kind]
        self._laws, self._weights = settings.imposed_laws(), reward.cost_weights(settings)
        self._is_clipped = bool(np.isfinite(command_range).all())
        inputs = PULSE_FEATURES + 15 + CLIPPING_FEATURES * self._is_clipped
        outcomes = OUTCOMES + (LAW_OUTCOMES if self._laws else 0)
        self.widths = [6, outcomes, ENDINGS]
        self.outcome = Perceptron(inputs, width, width, width, outcomes)
        self.ending = Perceptron(PULSE_FEATURES + 14, width // 2, width // 2, ENDINGS)

    def experience(self, episodes: Episodes) -> np.ndarray:
        """The starting tensions, then the targets of both networks."""
        saccades, costs = episodes.saccades, episodes.costs
        size, eyes = size_of(episodes.observation), np.arange(len(saccades))
        settled, tension = saccades.settled.gaze, saccades.signed_tension((eyes, 0))
        whole_energy = pulse_step.whole_energy(*np.moveaxis(saccades.pulses, -1, 0)).sum(axis=-1)
        rest = self.settings.weights.energy * (costs["energy"] - whole_energy)
        for name, term in self.settings.costs.items():
            rest += term.weight * costs[name]
        return np.column_stack(
            [
                tension,
                (settled - rotations.gaze_angles(saccades.quat[:, 0])) / size / SETTLED_UNIT,
                (saccades.signed_tension(saccades.ending) - tension) / size / self._tension_unit,
                (saccades.settled_tension - tension) / size / self._tension_unit,
                saccades.drift() / DRIFT_THRESHOLDS,
                *(_law_outcomes(saccades, size) if self._laws else []),
                (rotations.gaze_angles(saccades.quat[saccades.ending]) - settled) / size / LAG_UNIT,
                costs["duration"] / DURATION_UNIT,
                rest / REST_UNIT,
            ]
        )

    def expected_cost(
        self, observation: torch.Tensor, action: torch.Tensor, start_tension: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Minus the reward that the model expects, (N,), and the settled tensions, (N, 6)."""
        settings, size = self.settings, size_of(observation)
        outcome, ending = self._predict(observation, action, joined=True)
        wanted = observation[:, OBSERVATION_PARTS["direction"]]
        changes = (size * self._tension_unit * outcome[TENSIONS]).unflatten(-1, (2, 6))
        at_end, settled = (start_tension[:, None] + changes).unbind(1)
        pulses = pulse_parameters(observation, action, settings.scaling)
        costs = {
            "accuracy": (size * (_landing(outcome, ending) - wanted)).square().sum(-1),
            "duration": DURATION_UNIT * ending[DURATION],
            "energy": pulse_step.whole_energy(*pulses).sum(-1),
            "tension": at_end.relu().sum(-1),
            "floor": reward.floor_cost(at_end, settled, settings.tension_floor_n),
        }
        if "listing" in self._laws:
            twist = size[:, 0] * SETTLED_UNIT * outcome[TORSION]
            costs["listing"] = (torsion_of(observation) + twist).square()
        if "straightness" in self._laws:
            costs["straightness"] = (BOW_UNIT * outcome[BOW]).square().sum(-1)
        if "drift" in self._laws:
            costs["drift"] = (DRIFT_THRESHOLDS * outcome[DRIFT]).square().sum(-1).log1p()
        if "reciprocity" in self._laws:
            command = command_of(observation) + pulses[0] * pulses[2]
            costs["reciprocity"] = reward.reciprocity_cost(command, self._range[0, 0])
        weighted = (self._weights[name] * cost for name, cost in costs.items())
        return sum(weighted, REST_UNIT * ending[REST]), settled

    def loss(
        self,
        observation: torch.Tensor,
        action: torch.Tensor,
        outcome: torch.Tensor,
        ending: torch.Tensor,
    ) -> torch.Tensor:
        """How far the predictions are from both networks' targets."""
        predicted_outcome, predicted_ending = self._predict(observation, action, joined=False)
        if self.settings.noise.present:
            with torch.no_grad():
                miss = _landing(outcome - predicted_outcome, ending - predicted_ending)
                scatter = (miss * size_of(observation)).square().sum(-1)
                ending = ending.clone()
                ending[REST] += self.settings.weights.accuracy * scatter / REST_UNIT
        outcome_loss = functional.smooth_l1_loss(predicted_outcome, outcome, beta=0.2)
        ending_loss = functional.huber_loss(predicted_ending, ending, delta=3.0)
        return outcome_loss + ending_loss

    def _predict(
        self, observation: torch.Tensor, action: torch.Tensor, *, joined: bool
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Both networks' predictions. Gradients pass from the second to the first if `joined`."""
        start, size = observation[:, :9], observation[:, OBSERVATION_PARTS["size"]]
        step = action[:, :6]
        area = step * action[:, 18:].exp()
        ends = end_actions(action, self.settings.scaling)
        pulse = torch.cat([size, 2 * step, 2 * area, ends, action[:, 12:]], dim=-1)
        clipping = self._clipping(observation, action) if self._is_clipped else []
        outcome = self.outcome(start, step * size[:, :1], pulse, *clipping)

        known = outcome if joined else outcome.detach()
        drift = DRIFT_THRESHOLDS * known[DRIFT]
        # A drift decays exponentially, so the time to stop grows with the log of its speed.
        excess = drift.square().sum(-1, keepdim=True) + 1
        at_end, settled = known[TENSIONS].chunk(2, dim=-1)
        movement = [start[:, :2], SETTLED_UNIT * known[SETTLED], 4 * (at_end - settled)]
        return outcome, self.ending(pulse, *movement, drift * excess.rsqrt(), excess.log())

    def _clipping(self, observation: torch.Tensor, action: torch.Tensor) -> list[torch.Tensor]:
        """Each command's peak, and about how much of its pulse's area is left, once clipped."""
        height, _, end, gain = pulse_parameters(observation, action, self.settings.scaling)
        middle = command_of(observation) + height * end / 2
        # The pulse's value at three equal spacings, which it has on the way up and on the way down.
        commands = middle + height * gain * height.new_tensor([0.07, 1.0, 1.93])[:, None, None]
        clipped = commands.clamp(*self._range[:, 0])
        return [clipped[2], (clipped.mean(0) - middle) * end / (0.2 * size_of(observation))]


def _law_outcomes(saccades: Saccades, size: np.ndarray) -> list[np.ndarray]:
    """The targets for `TORSION` and `BOW`."""
    twist = rotations.torsion(saccades.settled.quat) - rotations.torsion(saccades.quat[:, 0])
    return [twist[:, None] / size / SETTLED_UNIT, saccades.bow() / BOW_UNIT]


def _landing(outcome: torch.Tensor, ending: torch.Tensor) -> torch.Tensor:
    """The displacement at the saccade's end, divided by its size."""
    return SETTLED_UNIT * outcome[SETTLED] + LAG_UNIT * ending[LAG]
