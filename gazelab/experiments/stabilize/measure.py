"""Runs a controller through a trial and scores it beside the same trial with no control."""

import dataclasses
import math
from collections import deque
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from gazelab.analysis import gaze_shifts, slip
from gazelab.analysis.frequency_response import band_error, compensation
from gazelab.envs.head.trace import AXES, Trace, joined, trace_blocks
from gazelab.envs.head.trial import Trial
from gazelab.experiments.stabilize.settings import StabilizeSettings
from gazelab.stabilization.controller import Controller
from gazelab.stabilization.factory import make_controller

KEPT_BLOCKS = 5
"""Blocks of the trace that stay in memory for scores and plots: its last 40 s or more."""
REPLAY_BAND_HZ = (0.5, 8.0)


@dataclasses.dataclass(frozen=True)
class Measurement:
    """What is kept of a trial."""

    figures: dict[str, Any]
    """Each of `slip.FIGURES` over the scored time."""
    each_second: Trace
    ending: Trace
    """The end of the trace; all of a short one."""
    jumps: list[dict[str, float]]
    """A row for each jump of a jumping target."""


def prepare_controller(settings: StabilizeSettings, trial: Trial) -> Controller:
    """Build the controller for the trial's head, loaded and frozen as the settings say."""
    controller = make_controller(settings.controller, trial.head, settings)
    if settings.load is not None:
        controller.load(settings.load)
    if settings.freeze:
        controller.freeze()
    if settings.head == "biomimetic" and settings.controller != "none":
        from gazelab.agents.gaze_shifts import WithGazeShifts
        from gazelab.agents.policy import load_policy

        return cast(Controller, WithGazeShifts(controller, trial, load_policy(settings.policy)))
    return controller


def measure(
    trial: Trial, controller: Controller, write: Callable[[Trace], object] = lambda block: None
) -> Measurement:
    """Run a trial to its end, passing each block of its trace to `write`."""
    seconds = slip.SecondBySecond()
    kept: deque[Trace] = deque(maxlen=KEPT_BLOCKS)
    base_rates, shifts = [], gaze_shifts.GazeShifts()
    is_jumping = trial.settings.target_motion == "jumping"
    for block in trace_blocks(trial, controller):
        write(block)
        seconds.add(block)
        kept.append(block)
        if is_jumping:
            shifts.add(block)
        if trial.recording is not None:
            base_rates.append(np.column_stack([block[f"base_{axis}_deg_s"] for axis in AXES]))
    ending = joined(list(kept))
    periodic = trial.settings.is_periodic
    figures: dict[str, Any] = {
        **(slip.score(ending, -slip.SCORED_TIME) if periodic else seconds.overall()),
        "duration_s": trial.time,
        "scored_from_s": max(trial.time - slip.SCORED_TIME, 0.0) if periodic else 0.0,
    }
    if trial.recording is not None:
        rates = np.radians(np.vstack(base_rates))
        time = trial.tick * np.arange(len(rates))
        recording = trial.recording
        recorded = [
            np.interp(time, recording.time, r) for r in recording.recorded_angular_velocity.T
        ]
        error = band_error(rates, np.column_stack(recorded), 1 / trial.tick, REPLAY_BAND_HZ)
        figures["motion"] = {**recording.summary(), "replay_error": error}
    jumps = shifts.rows() if is_jumping else []
    if is_jumping:
        figures["gaze_shifts"] = gaze_shifts.summarize(jumps)
    return Measurement(figures, seconds.each_second(), ending, jumps)


def measure_unstabilized(settings: StabilizeSettings) -> Measurement:
    """The same trial with every joint held still. Nothing looks, so no frame is rendered."""
    with Trial(dataclasses.replace(settings, retina="geometric")) as trial:
        return measure(trial, Controller(trial.head))


def compared(
    settings: StabilizeSettings, ours: Measurement, unstabilized: Measurement
) -> dict[str, Any]:
    """Our figures, those with no control, and for an oscillation the vertical gain and phase."""
    figures = {**ours.figures, "unstabilized_slip_deg_s": unstabilized.figures["slip_deg_s"]}
    if settings.is_periodic and settings.frequency > 0 and not ours.jumps:
        scored = ours.ending["time_s"] > ours.figures["scored_from_s"]
        gain, phase = compensation(
            ours.ending["time_s"][scored],
            ours.ending["slip_v_deg_s"][scored],
            unstabilized.ending["slip_v_deg_s"][scored],
            settings.frequency,
        )
        figures |= {"gain": gain, "phase_deg": math.degrees(phase)}
    return figures
