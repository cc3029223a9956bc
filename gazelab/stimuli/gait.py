"""A SABIAN-like walk: a ZMP pattern generator, the trunk's sway, and heel strikes."""

import math
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.linalg import solve_banded

from gazelab.stimuli import legs
from gazelab.stimuli.bend import Bend
from gazelab.stimuli.body_motion import SampledMotion
from gazelab.stimuli.signals import Array

STEP_LENGTH, STEP_WIDTH, STEP_TIME = 0.16, 0.12, 1.0
STEP_TIME_SD, AMPLITUDE_SD = 0.03, 0.10
LIFT_OFF, HEEL_STRIKE = 0.1, 0.9
"""The part of a step in which one foot is in the air."""
WEIGHT_SHIFT_TIME = 0.5
"""Seconds before the first step and after the last."""
CENTRE_OF_MASS_HEIGHT = 0.6
RING_FREQUENCY, RING_DECAY_TIME = 8.0, 0.08
SAMPLE_INTERVAL = 0.002
PELVIS_JOINTS = tuple(f"pelvis_{name}" for name in ("x", "y", "z", "roll", "pitch", "yaw"))


class Sway(NamedTuple):
    """Amplitudes of the pelvis's motion, fitted to Table 3 of Vannucci et al. 2017."""

    bob_m: float
    pitch_deg: float
    pitch_lag_deg: float
    """How far, of a step's 360°, nose-up pitch trails the pelvis's rise."""
    roll_deg: float
    yaw_deg: float
    ring_m: float
    ring_pitch_deg: float


SWAY_WITH_TORSO_CONTROL = Sway(0.0255, 0.675, 0.0, 0.88, 1.0, 0.00517, 0.161)
SWAY_WITHOUT_TORSO_CONTROL = Sway(0.0255, 1.35, 70.0, 1.41, 1.0, 0.0064, 0.203)


class Walk(SampledMotion):
    """The pelvis's path through one walk, and the legs under it.

    Args:
        steps: How many it takes.
        torso_control: Whether the trunk sways as it does under SABIAN's torso position control.
        rng: Draws each step's time and amplitudes.
        turn: The angle (rad, to the left) by which it turns half way along.
        turn_steps: The steps that the turn takes.

    Attributes:
        heel_strikes: Their times, s; shape (steps,).
    """

    rig, joints = "walk", PELVIS_JOINTS

    def __init__(
        self,
        steps: int,
        torso_control: bool,
        rng: np.random.Generator,
        turn: float = 0.0,
        turn_steps: int = 1,
    ) -> None:
        self.travel, self._steps = steps * STEP_LENGTH, steps
        sway = SWAY_WITH_TORSO_CONTROL if torso_control else SWAY_WITHOUT_TORSO_CONTROL
        step_times = STEP_TIME * _variation(rng, STEP_TIME_SD, steps)
        edges = WEIGHT_SHIFT_TIME + np.concatenate([[0], np.cumsum(step_times)])
        lift_offs = edges[:-1] + LIFT_OFF * step_times
        self.heel_strikes = edges[:-1] + HEEL_STRIKE * step_times
        time = np.arange(0, edges[-1] + WEIGHT_SHIFT_TIME, SAMPLE_INTERVAL)

        pelvis = _trunk_sway(time, edges, sway, rng)
        lateral = _variation(rng, AMPLITUDE_SD, steps)
        zmp = zero_moment_point(time, lift_offs, self.heel_strikes, lateral)
        pelvis[:, :2] = centre_of_mass(zmp)
        strengths = _variation(rng, AMPLITUDE_SD, steps)
        ring = heel_strike_ring(time, self.heel_strikes, strengths)
        pelvis[:, 2] -= sway.ring_m * ring
        pelvis[:, 4] += math.radians(sway.ring_pitch_deg) * ring

        ankles = legs.ankle_paths(time, lift_offs, self.heel_strikes, STEP_LENGTH, STEP_WIDTH)
        if turn:
            bend = Bend(time, pelvis[:, 0], turn, turn_steps * STEP_LENGTH)
            self._legs = bend.poses(legs.segment_poses(pelvis, bend.planted(ankles)))
            pelvis, self.course, self.travel = bend.pelvis(pelvis), bend.course, 0.0
        else:
            self._legs = legs.segment_poses(pelvis, ankles)
        super().__init__(time, pelvis, np.gradient(pelvis, time, axis=0))

    def limb_poses(self, clock: float) -> Array:
        return self.interpolate(self._legs, clock)

    def distance_left(self, time: float) -> float:
        """About how far the pelvis has yet to go to the last step, in m, if it did not sway."""
        if self.course is not None:  # The target keeps its distance.
            return 0.0
        times = WEIGHT_SHIFT_TIME, WEIGHT_SHIFT_TIME + self._steps * STEP_TIME
        return float(np.interp(time, times, (self.travel, STEP_LENGTH / 2)))


def zero_moment_point(time: Array, lift_offs: Array, heel_strikes: Array, lateral: Array) -> Array:
    """The planned ZMP: under the stance foot, and crossing over while both feet are down.

    The left foot stands first. `lateral` scales each step's sideways offset. m, shape (time, 2).
    """
    step = np.arange(len(lift_offs))
    stance = np.column_stack([STEP_LENGTH * step, STEP_WIDTH / 2 * lateral * (-1.0) ** step])
    crossing = (1 - HEEL_STRIKE + LIFT_OFF) * STEP_TIME
    single_support = np.column_stack([lift_offs, heel_strikes]).ravel()
    knots = [lift_offs[0] - crossing, *single_support, heel_strikes[-1] + crossing]
    end = [STEP_LENGTH * (len(step) - 0.5), 0]
    points = np.vstack([[0, 0], np.repeat(stance, 2, axis=0), end])
    return np.column_stack([np.interp(time, knots, axis) for axis in points.T])


def centre_of_mass(zmp: Array) -> Array:
    """Solve the cart-table model, zmp = c - (h / g) c'', for c at rest at both ends."""
    coupling = CENTRE_OF_MASS_HEIGHT / 9.81 / SAMPLE_INTERVAL**2
    bands = np.outer([-coupling, 1 + 2 * coupling, -coupling], np.ones(len(zmp)))
    bands[1, [0, -1]] = 1 + coupling
    return np.asarray(solve_banded((1, 1), bands, zmp))


def heel_strike_ring(time: Array, heel_strikes: Array, strengths: Array) -> Array:
    """The sum over strikes of strength · exp(-t / 80 ms) · sin(2π · 8 Hz · t)."""
    ring = np.zeros_like(time)
    for strike, strength in zip(heel_strikes, strengths, strict=True):
        since = np.maximum(time - strike, 0)
        wave = np.sin(math.tau * RING_FREQUENCY * since)
        ring += strength * np.exp(-since / RING_DECAY_TIME) * wave
    return ring


def _trunk_sway(time: Array, edges: Array, sway: Sway, rng: np.random.Generator) -> Array:
    """Bob and pitch once a step, roll and yaw once a stride; shape (time, 6), x and y zero."""
    steps = len(edges) - 1
    shift = WEIGHT_SHIFT_TIME / STEP_TIME
    count = PchipInterpolator([0, *edges, time[-1]], [-shift, *range(steps + 1), steps + shift])
    stride = math.pi * count(time)
    middles = [0, *(edges[:-1] + edges[1:]) / 2, time[-1]]
    waves = (
        -sway.bob_m * np.cos(2 * stride),
        -math.radians(sway.roll_deg) * (np.sin(stride) + np.sin(3 * stride) / 3),
        math.radians(sway.pitch_deg) * np.cos(2 * stride - math.radians(sway.pitch_lag_deg)),
        -math.radians(sway.yaw_deg) * np.cos(stride),
    )
    pelvis = np.zeros((len(time), 6))
    for column, wave in enumerate(waves, start=2):
        amplitudes = [0, *_variation(rng, AMPLITUDE_SD, steps), 0]
        envelope = PchipInterpolator([-1, *middles, time[-1] + 1], [0, *amplitudes, 0])
        pelvis[:, column] = envelope(time) * wave
    return pelvis


def _variation(rng: np.random.Generator, deviation: float, steps: int) -> Array:
    return 1 + deviation * rng.standard_normal(steps)
