"""Saccades of the healthy and the changed eye, and the policy's adaptation to the change."""

import dataclasses

import numpy as np

from gazelab import rotations
from gazelab.agents.policy import Policy
from gazelab.agents.settings import TrainSettings
from gazelab.envs.saccade import goals, trial
from gazelab.envs.saccade.batch import Eyes
from gazelab.envs.saccade.settings import Noise
from gazelab.experiments.clinic.settings import ClinicSettings
from gazelab.experiments.clinic.yoked_eye import DUCTION_SIGNS, DUCTIONS
from gazelab.models.eye.geometry import out_of_orbit
from gazelab.models.eye.settings import EyeSettings

AMPLITUDE_DEG = 20
GOALS = np.radians(AMPLITUDE_DEG) * DUCTION_SIGNS
TEST_TARGETS, TEST_RANGE_DEG, TEST_AMPLITUDES_DEG = 100, 20, (5, 25)
ACCURACY_FIGURES = ("error_400ms_deg", "duration_ms", "peak_velocity_deg_s")


@dataclasses.dataclass(frozen=True)
class CardinalSaccades:
    """A saccade in each of `DUCTIONS`. Its values are NaN if the eye ran away.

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
            for direction, peak, amplitude in zip(DUCTIONS, peaks, amplitudes, strict=True)
        }


def task_on(eye: EyeSettings, policy: Policy) -> TrainSettings:
    """The policy's task on another eye, without noise, and without code that its file names."""
    return dataclasses.replace(policy.safe_settings(), eye=eye, noise=Noise())


def yoked(eye: EyeSettings, policy: Policy) -> dict[str, CardinalSaccades]:
    """Saccades from rest, with the pulses that the policy gives a healthy eye.

    Returns:
        The healthy eye's to each of `GOALS` as `before`, and the changed eye's under those pulses
        as `after`. A shorter saccade is slower in any eye, so `same_size` has the healthy eye's to
        goals that are as far as the changed eye went.
    """
    count, random = len(GOALS), np.random.default_rng(0)
    healthy, changed = (Eyes(task_on(settings, policy), count) for settings in (eye.healthy(), eye))

    def made(eyes: Eyes, goals: np.ndarray) -> CardinalSaccades:
        pulses = policy.pulses(healthy.rest(count), goals)
        saccades = eyes.saccade(eyes.rest(count), pulses, random)
        return CardinalSaccades.of(saccades.quat, saccades.speed)

    before, after = made(healthy, GOALS), made(changed, GOALS)
    shares = after.amplitude / before.amplitude
    same_size = made(healthy, GOALS * np.nan_to_num(shares)[:, None])
    missing = np.where(np.isnan(shares), np.nan, 0.0)
    same_size = CardinalSaccades(same_size.speed + missing[:, None], same_size.amplitude + missing)
    return {"before": before, "after": after, "same_size": same_size}


def unyoked(eye: EyeSettings, policy: Policy) -> CardinalSaccades:
    """To each of `GOALS` with the other eye covered, after three saccades to straight ahead."""
    chain = trial.SaccadeChain(policy, task_on(eye, policy), len(GOALS), np.random.default_rng(0))
    for _ in range(3):
        chain.look_at(0 * GOALS)
    made = chain.look_at(GOALS)
    return CardinalSaccades.of(made.quat, made.speed)


def accuracy(eye: EyeSettings, policy: Policy, seed: int) -> dict[str, float]:
    """Means over `TEST_TARGETS` chained targets, by this eye alone. NaN if it runs away."""
    random = np.random.default_rng([seed, 2**32 + 1])  # a stream that no training round has
    low, high = np.radians(TEST_AMPLITUDES_DEG)
    targets = goals.chained_targets(random, TEST_TARGETS, np.radians(TEST_RANGE_DEG), (low, high))
    try:
        table = trial.joined(trial.visit(policy, task_on(eye, policy), targets, random)).table
    except trial.RunawayError:
        return dict.fromkeys(ACCURACY_FIGURES, np.nan) | {"ran_away": True}
    return {name: float(table[name].mean()) for name in ACCURACY_FIGURES} | {"ran_away": False}


def adapt(settings: ClinicSettings, eye: EyeSettings, policy: Policy) -> Policy:
    """The policy after more training on a changed eye, by the model-based learner.

    Model-free SAC does not discover the large commands that a weak muscle needs. It relaxes the
    antagonist instead, and the eye glides to the target.
    """
    from gazelab.agents.trainer import Trainer  # It loads torch.

    training = dataclasses.replace(
        task_on(eye, policy),
        learner="fast",
        episodes=settings.adapt_episodes,
        seed=settings.seed,
        start_from=None,
        device="cpu",
        sac=policy.settings.sac_to_go_on("fast"),
    )
    return Trainer(training, networks=policy.networks).finish("Adapting")
