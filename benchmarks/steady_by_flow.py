"""Slip with the ball hidden, by the flow of the textured room alone, beside that with the ball.

    python benchmarks/steady_by_flow.py [--seed 0]

Frames are rendered. The platform has `paper` sensors, and is scored over the last 5 of 14 s. The
walk has `modern` ones, and is run frozen after learning on two others.
"""

from typing import Any

import tyro

from gazelab.analysis.slip import score
from gazelab.envs.head.settings import TrialSettings
from gazelab.envs.head.trace import run_trial
from gazelab.stabilization.factory import make_controller
from gazelab.stabilization.head import icub_head


def platform(name: str, **changes: Any) -> float:
    trace = run_trial(TrialSettings(**changes), make_controller(name, icub_head()))
    return score(trace, -5)["slip_deg_s"]


def walk(name: str, seed: int, **changes: Any) -> float:
    controller = make_controller(name, icub_head("modern"))
    for each in (seed + 10_000, seed + 10_001, seed):
        if each == seed:
            controller.freeze()
        controller.reset()
        settings = TrialSettings(rig="walk", sensors="modern", seed=each, **changes)
        trace = run_trial(settings, controller)
    return score(trace)["slip_deg_s"]


def main(seed: int = 0) -> None:
    """Print the table, in °/s."""
    print("| | Platform, 0.3 Hz | 1 Hz | 1.5 Hz | Walk | Walk with the ball |")
    for name in ("predictive", "cerebellar"):
        row = [platform(name, vision="flow", frequency=hz, seed=seed) for hz in (0.3, 1.0, 1.5)]
        row += [walk(name, seed, vision=vision) for vision in ("flow", "ball")]
        print(f"| `{name}` |", " | ".join(f"{slip:.2f}" for slip in row), "|", flush=True)


if __name__ == "__main__":
    tyro.cli(main)
