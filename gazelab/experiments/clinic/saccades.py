"""Saccades of the healthy and the changed eye, and the policy's adaptation to the change."""

import dataclasses

import numpy as np
from tqdm import tqdm

from gazelab import rotations
from gazelab.agents.policy import Policy
from gazelab.agents.settings import TrainSettings
from gazelab.envs.saccade import goals
from gazelab.envs.saccade.batch import Eyes
from gazelab.envs.saccade.saccades import Saccades
from gazelab.envs.saccade.settings import Noise
from gazelab.envs.saccade.trial import LATE_MS, joined, visit
from gazelab.experiments.clinic.settings import ClinicSettings
from gazelab.models.eye.fixation import Fixation
from gazelab.models.eye.settings import EyeSettings

AMPLITUDE_DEG = 20
DIRECTIONS = {"abduction": (1, 0), "adduction": (-1, 0), "elevation": (0, 1), "depression": (0, -1)}
GOALS = np.radians(AMPLITUDE_DEG) * np.array(list(DIRECTIONS.values()))
ADAPTATION_TEMPERATURE = (1e-3, 2e-4)
"""Lower at first than from scratch, so that the policy keeps what still works."""


def task_on(eye: EyeSettings, policy: Policy) -> TrainSettings:
    """The policy's task on another eye, without noise, and without code that its file names."""
    return dataclasses.replace(policy.settings, eye=eye, noise=Noise(), costs={})


def yoked(settings: ClinicSettings, policy: Policy) -> dict[str, Saccades]:
    """From rest to each of `GOALS`: the healthy eye, and the changed eye under the same pulses."""
    healthy, changed = (
        Eyes(task_on(eye, policy), len(GOALS)) for eye in (settings.healthy_eye, settings.eye)
    )
    pulses, random = policy.pulses(healthy.rest(len(GOALS)), GOALS), np.random.default_rng(0)
    eyes = {"before": healthy, "after": changed}
    return {name: eye.saccade(eye.rest(len(GOALS)), pulses, random) for name, eye in eyes.items()}


def unyoked(eye: EyeSettings, policy: Policy) -> Saccades:
    """To each of `GOALS` with the other eye covered, after three saccades to straight ahead."""
    eyes, random = Eyes(task_on(eye, policy), len(GOALS)), np.random.default_rng(0)
    start: Fixation = eyes.rest(len(GOALS))
    for _ in range(3):
        start = eyes.saccade(start, policy.pulses(start, 0 * GOALS), random).settled
    return eyes.saccade(start, policy.pulses(start, GOALS), random)


def measures(saccades: Saccades) -> dict[str, dict[str, float]]:
    """For each direction, the peak speed and how far the gaze has moved by 400 ms."""
    start, late = (rotations.gaze_angles(saccades.quat[:, sample]) for sample in (0, LATE_MS))
    peaks, amplitudes = np.degrees([saccades.speed.max(axis=1), rotations.separation(start, late)])
    return {
        direction: {"peak_velocity_deg_s": float(peak), "amplitude_deg": float(amplitude)}
        for direction, peak, amplitude in zip(DIRECTIONS, peaks, amplitudes, strict=True)
    }


def accuracy(eye: EyeSettings, policy: Policy, seed: int) -> dict[str, float]:
    """Means over a chain of 100 random targets within ±20°, with the other eye covered."""
    random = np.random.default_rng([seed, 2**32 + 1])
    targets = goals.chained_targets(random, 100, np.radians(20), tuple(np.radians([5, 25])))
    table = joined(visit(policy, task_on(eye, policy), targets, random)).table
    names = ("error_400ms_deg", "duration_ms", "peak_velocity_deg_s")
    return {name: float(table[name].mean()) for name in names}


def adapt(settings: ClinicSettings, policy: Policy) -> Policy:
    """The policy after more training, on the changed eye."""
    from gazelab.agents.trainer import Trainer  # It loads torch.

    training = dataclasses.replace(
        task_on(settings.eye, policy),
        episodes=settings.adapt_episodes,
        seed=settings.seed,
        start_from=None,
        device="cpu",
        sac=dataclasses.replace(policy.settings.sac, temperature=ADAPTATION_TEMPERATURE),
    )
    trainer = Trainer(training, networks=policy.networks)
    rounds = trainer.rounds()
    for _ in tqdm(rounds, "Adapting", trainer.total_rounds, leave=False, disable=None):
        pass
    return trainer.policy()
