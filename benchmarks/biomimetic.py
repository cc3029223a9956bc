"""The figures of docs/biomimetic.md: `modern` sensors, the rendered camera, untrained at the start.

Usage: python benchmarks/biomimetic.py [FIRST_SEED]
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from gazelab.analysis.gaze_shifts import summarize
from gazelab.envs.head.trial import Trial
from gazelab.experiments import measure
from gazelab.experiments.stabilize.settings import StabilizeSettings

FIRST_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 0


def trial(**changes: Any) -> measure.Measurement:
    settings = StabilizeSettings(**{"head": "biomimetic", "sensors": "modern", **changes})
    with Trial(settings) as running:
        controller = measure.prepare_controller(settings, running)
        start = time.process_time()
        result = measure.measure(running, controller)
        result.figures["times_real_time"] = running.time / (time.process_time() - start)
    if settings.save:
        controller.save(settings.save)
    return result


def trials(count: int, **changes: Any) -> list[measure.Measurement]:
    return [trial(seed=FIRST_SEED + index, **changes) for index in range(count)]


def show(name: str, figures: dict[str, Any]) -> None:
    print(
        f"{name}: " + ", ".join(f"{key} {value:.3g}" for key, value in figures.items()), flush=True
    )


def gaze_shifts() -> None:
    jumps = [
        jump for walk in trials(10, rig="walk", target_motion="jumping") for jump in walk.jumps
    ]
    worst = {
        f"worst_{key}": max(jump[key] for jump in jumps) for key in ("error_deg", "slip_deg_s")
    }
    show("jumping target", summarize(jumps) | worst)


def slip() -> None:
    neck_still = {"rig": "torso", "reflexes": ("vor", "okr")}
    for name, results in (
        ("platform", trials(5)),
        ("torso, neck still", trials(1, **neck_still)),
        ("the same with the iCub's eyes", trials(1, head="icub", **neck_still)),
    ):
        keys = ("slip_deg_s", "slip_torsion_deg_s", "times_real_time")
        show(name, {key: np.mean([result.figures[key] for result in results]) for key in keys})


def what_is_learned() -> None:
    """Learn on one walk, with and without jumps, and run another frozen, with a still target."""
    with tempfile.TemporaryDirectory() as folder:
        models = Path(folder, "models.npz")
        for motion in ("still", "jumping"):
            slips = []
            for seed in (FIRST_SEED, FIRST_SEED + 1):
                trial(rig="walk", target_motion=motion, seed=seed, save=models)
                frozen = trial(rig="walk", seed=seed + 2, load=models, freeze=True)
                slips.append(frozen.figures["slip_deg_s"])
            show(f"frozen after a {motion} target", {"slip_deg_s": np.mean(slips)})


if __name__ == "__main__":
    gaze_shifts()
    slip()
    what_is_learned()
