"""Saccades of the healthy and the changed eye, and the policy's adaptation to the change."""

import dataclasses

import numpy as np
from tqdm import tqdm

from gazelab import rotations
from gazelab.agents.policy import Policy
from gazelab.agents.settings import TrainSettings
from gazelab.envs.saccade import goals, trial
from gazelab.envs.saccade.batch import Eyes
from gazelab.envs.saccade.settings import Noise
from gazelab.experiments.clinic.settings import ClinicSettings
from gazelab.models.eye.geometry import out_of_orbit
from gazelab.models.eye.settings import EyeSettings

AMPLITUDE_DEG = 20
DIRECTIONS = {"abduction": (1, 0), "adduction": (-1, 0), "elevation": (0, 1), "depression": (0, -1)}
GOALS = np.radians(AMPLITUDE_DEG) * np.array(list(DIRECTIONS.values()))
ACCURACY_FIGURES = ("error_400ms_deg", "duration_ms", "peak_velocity_deg_s")
ADAPTATION_TEMPERATURE = (1e-3, 2e-4)
"""Lower at first than from scratch, so that the policy keeps what still works."""


@dataclasses.dataclass(frozen=True)
class CardinalSaccades:
    """A saccade in each of `DIRECTIONS`. Its values are NaN if the eye ran away.

    Attributes:
        speed: In rad/s, each millisecond. (4, T).
        amplitude: How far the gaze has moved by 400 ms, in rad. (4,).
    """

    speed: np.ndarray
    amplitude: np.ndarray

    @classmethod
    def of(cls, quat: np.ndarray, speed: np.ndarray) -> "CardinalSaccades":
        """From orientations (4, T, 4) and speeds (4, T)."""
        start, late = (rotations.gaze_angles(quat[:, sample]) for sample in (0, trial.LATE_MS))
        missing = np.where(out_of_orbit(quat).any(axis=1), np.nan, 0.0)
        return cls(speed + missing[:, None], rotations.separation(start, late) + missing)

    def figures(self) -> dict[str, dict[str, float]]:
        """The peak speed and the amplitude in each direction."""
        peaks, amplitudes = np.degrees([self.speed.max(axis=1), self.amplitude])
        return {
            direction: {"peak_velocity_deg_s": float(peak), "amplitude_deg": float(amplitude)}
            for direction, peak, amplitude in zip(DIRECTIONS, peaks, amplitudes, strict=True)
        }


def task_on(eye: EyeSettings, policy: Policy) -> TrainSettings:
    """The policy's task on another eye, without noise, and without code that its file names."""
    return dataclasses.replace(policy.safe_settings(), eye=eye, noise=Noise())


def yoked(settings: ClinicSettings, policy: Policy) -> dict[str, CardinalSaccades]:
    """From rest to each of `GOALS`: the healthy eye, and the changed eye under the same pulses."""
    healthy, changed = (
        Eyes(task_on(eye, policy), len(GOALS)) for eye in (settings.eye.healthy(), settings.eye)
    )
    pulses, random = policy.pulses(healthy.rest(len(GOALS)), GOALS), np.random.default_rng(0)
    made = {
        name: eyes.saccade(eyes.rest(len(GOALS)), pulses, random)
        for name, eyes in (("before", healthy), ("after", changed))
    }
    return {name: CardinalSaccades.of(m.quat, m.speed) for name, m in made.items()}


def unyoked(eye: EyeSettings, policy: Policy) -> CardinalSaccades:
    """To each of `GOALS` with the other eye covered, after three saccades to straight ahead."""
    chain = trial.SaccadeChain(policy, task_on(eye, policy), len(GOALS), np.random.default_rng(0))
    for _ in range(3):
        chain.look_at(0 * GOALS)
    made = chain.look_at(GOALS)
    return CardinalSaccades.of(made.quat, made.speed)


def accuracy(eye: EyeSettings, policy: Policy, seed: int) -> dict[str, float]:
    """Means over 100 chained targets within ±20°, by this eye alone. NaN if it runs away."""
    random = np.random.default_rng([seed, 2**32 + 1])
    targets = goals.chained_targets(random, 100, np.radians(20), tuple(np.radians([5, 25])))
    try:
        table = trial.joined(trial.visit(policy, task_on(eye, policy), targets, random)).table
    except trial.RunawayError:
        return dict.fromkeys(ACCURACY_FIGURES, np.nan) | {"ran_away": True}
    return {name: float(table[name].mean()) for name in ACCURACY_FIGURES} | {"ran_away": False}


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
