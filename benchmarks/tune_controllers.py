"""Tunes a controller's gains for a sensor profile, and prints them as in tuned_gains.toml.

Every controller gets the same search: an evolution strategy over the logarithms of its gains,
which starts from the shipped ones and lowers the geometric mean of the slip over a set of trials.
The trials use seeds from 100, and no real recording.

    python benchmarks/tune_controllers.py jacobian_lead modern --generations 15
"""

import dataclasses
import functools
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tomli_w
import tyro
from scipy.signal import butter, sosfiltfilt

from gazelab import files
from gazelab.analysis.slip import score
from gazelab.envs.head.settings import Faults, TrialSettings, WalkSettings
from gazelab.envs.head.trace import Trace, run_trial
from gazelab.stabilization.controller import Controller
from gazelab.stabilization.factory import make_controller
from gazelab.stabilization.head import SensorProfile, icub_head
from gazelab.stabilization.settings import ControllerSettings

FIXED = {
    ("cerebellar", "vor_eye_feedback"),  # Any value but 1 teaches a wrong VOR gain.
    ("cerebellar", "drift_s"),  # Saved internal models depend on it.
    ("predictive", "neck_centring"),  # It must hold the head against a gyro's bias.
}
SCRATCH = tempfile.TemporaryDirectory()
Scored = Iterator[tuple[TrialSettings, Trace]]


@functools.cache
def synthetic_motion(kind: str) -> Path:
    """12 s of irregular trunk rotation: a brisk gait, or bursts such as a hand makes."""
    rng = np.random.default_rng(100)
    time = np.arange(0, 12, 0.01)

    def noise(low: float, high: float, order: int = 2) -> np.ndarray:
        band = sosfiltfilt(
            butter(order, (low, high), "band", fs=100, output="sos"), rng.normal(size=(3, 2000))
        )
        return band[:, 400:1600] / band.std()

    if kind == "gait":
        phase = 2 * np.pi * np.cumsum(0.9 * (1 + 0.08 * noise(0.1, 1)[0])) * 0.01
        waves = [np.sin(n * phase + rng.uniform(0, 7, (3, 1))) / n for n in range(1, 9)]
        rate = 12 * sum(waves) + 9 * noise(0.3, 1.5) + 5 * noise(1, 8, 1)
        rate *= np.clip(time - 1.5, 0.1, 1)
    else:
        rate = (25 * noise(0.5, 2.5) + 12 * noise(2, 6)) * noise(0.1, 0.5) ** 2 / 2
    path = Path(SCRATCH.name) / f"{kind}.csv"
    gyro = {f"gyro {axis} (deg/s)": row for axis, row in zip("xyz", rate, strict=True)}
    files.write_table(path, {"time (s)": time, **gyro})
    return path


def trials(name: str, sensors: SensorProfile, settings: ControllerSettings) -> Scored:
    """The trials that count. `cerebellar` and `predictive` also get those of their targets."""
    base = TrialSettings(sensors=sensors, retina="geometric", seed=100)
    learns = name in ("rls", "cerebellar", "predictive")

    def new(**changes: object) -> Controller:
        return make_controller(name, icub_head(sensors), dataclasses.replace(settings, **changes))

    def run(controller: Controller, **changes: object) -> tuple[TrialSettings, Trace]:
        trial = dataclasses.replace(base, **changes)
        controller.reset()
        return trial, run_trial(trial, controller)

    def walks(first_seed: int) -> Scored:
        walker = new()
        if learns:
            for seed in range(first_seed, first_seed + 4):
                run(walker, rig="walk", seed=seed)
            walker.freeze()
        for seed, torso_control in enumerate((True, False), first_seed + 10):
            yield run(walker, rig="walk", seed=seed, walk=WalkSettings(torso_control))

    duration = 14 if learns else 8
    no_okr = {"reflexes": ("vcr", "vor")} if name == "cerebellar" else {}
    for seed, frequency in enumerate((0.35, 0.75, 1.05, 1.45), 100):
        yield run(new(**no_okr), frequency=frequency, seed=seed, duration=duration)
    yield run(new(), frequency=0.95, target_motion="vertical", duration=duration)
    yield from walks(110)
    for frequency in (0.35, 1.1):
        yield run(new(), rig="torso", frequency=frequency, duration=duration)
    if name == "cerebellar":
        yield run(new(), frequency=3)
        yield run(new(), rig="torso", frequency=1.5)
        yield run(new(reflexes=("vor",)))
        yield run(new(), faults=Faults(delay_jitter_ms=20, delay_error=0.3))
        yield run(new(), faults=Faults(backlash_deg=2), frequency=0)
        offline = new(**no_okr)
        run(offline, schedule="random", duration=50)
        offline.freeze()
        yield run(offline, schedule="staircase", seed=101)
    for kind in ("gait", "bursts"):
        yield run(new(), motion=synthetic_motion(kind), forward="x", up="z")
    if name == "predictive":
        yield run(new(), frequency=0, duration=3)
        yield run(new(), schedule="staircase")


def windows(trace: Trace) -> np.ndarray:
    """The slip in every stretch of one second."""
    squares = trace["slip_u_deg_s"] ** 2 + trace["slip_v_deg_s"] ** 2
    return np.sqrt(np.convolve(squares, np.ones(100) / 100, "valid"))


@functools.cache
def unstabilized(trial: TrialSettings) -> np.ndarray:
    return windows(run_trial(trial, make_controller("none", icub_head(trial.sensors))))


def cost(name: str, trial: TrialSettings, trace: Trace, figures: dict[str, float]) -> float:
    """The log of the slip, plus penalties for the other things that the controller must do."""
    value = np.log(np.hypot(figures["slip_deg_s"], 0.5))  # Less than this is worth nothing more.
    value += max(figures["off_centre_deg"] / 10 - 1, 0)
    if name == "cerebellar" and trial.rig == "walk":
        value += 2 * np.log(figures["slip_v_deg_s"]) + figures["true_v_deg"] / 5
    if name == "predictive":
        if trial.motion is None:  # Safe at every moment, and on target.
            value += 3 * max((windows(trace) / (unstabilized(trial) + 0.4)).max() - 1, 0)
            value += max(figures["off_centre_deg"] - 1.5, 0)
        if not trial.is_periodic:  # Any gains do well on periodic motion; these tell them apart.
            value *= 8 if trial.rig == "walk" and trial.sensors == "modern" else 4
        elif trial.frequency > 0:
            value += 9 * max(figures["head_speed_deg_s"] / figures["disturbance_deg_s"] - 0.15, 0)
    return value


def loss(name: str, sensors: SensorProfile, settings: ControllerSettings) -> tuple[float, list]:
    """The mean cost, and each trial's slip."""
    costs, slips = [], []
    for trial, trace in trials(name, sensors, settings):
        figures = score(trace, -5 if trial.is_periodic else 0)
        costs.append(cost(name, trial, trace, figures))
        slips.append(round(figures["slip_deg_s"], 2))
    return float(np.mean(costs)), slips


def tune(
    name: str,
    sensors: SensorProfile,
    /,
    generations: int = 15,
    population: int = 12,
    spread: float = 0.4,
    eligibility_trace: bool = True,
    seed: int = 0,
) -> None:
    """Print the best gains found. Gains that ship as zero stay zero."""
    settings = ControllerSettings(eligibility_trace=eligibility_trace)
    shipped = vars(make_controller(name, icub_head(sensors), settings).gains)
    names = [key for key, value in shipped.items() if value > 0 and (name, key) not in FIXED]

    def evaluate(point: np.ndarray) -> tuple[float, list, dict[str, float]]:
        values = np.exp(point).clip(1e-3, 1e3)
        gains = {key: float(f"{value:.3g}") for key, value in zip(names, values, strict=True)}
        try:
            return *loss(name, sensors, dataclasses.replace(settings, gains=gains)), gains
        except ValueError:  # Out of a gain's range.
            return np.inf, [], gains

    rng = np.random.default_rng(seed)
    mean, spreads = np.log([shipped[key] for key in names]), np.full(len(names), spread)
    weights = np.log(population / 3 + 0.5) - np.log(np.arange(1, population // 3 + 1))
    weights /= weights.sum()
    best = evaluate(mean)
    for generation in range(generations):
        print(f"generation {generation}: loss {best[0]:.3f}, slip {best[1]}", flush=True)
        steps = rng.standard_normal((population // 2, len(names))) * spreads
        steps = np.vstack([steps, -steps])
        results = [evaluate(mean + step) for step in steps]
        elite = steps[np.argsort([result[0] for result in results])[: len(weights)]]
        mean = mean + weights @ elite
        spreads = 0.96 * np.sqrt(0.8 * spreads**2 + 0.2 * weights @ elite**2)
        best = min([best, *results, evaluate(mean)], key=lambda result: result[0])
    print(f"best: loss {best[0]:.3f}, slip {best[1]}\n{tomli_w.dumps(best[2])}")


if __name__ == "__main__":
    tyro.cli(tune)
