"""The burst generator plays the pulses that the trained policy has chosen for a saccade.

A forward model tells where they take each eye. The slow commands are worked out for that moving
place, so that a saccade adds to the VOR and to vergence although the muscles are not linear. At the
end the integrator holds the eyes where the forward model has them.
"""

import numpy as np

from gazelab.kernels import Array, Record, inlined
from gazelab.oculomotor.believed_plant import holding_command
from gazelab.oculomotor.final_common_path import mirrored, planned_gaze
from gazelab.oculomotor.geometry import leftward
from gazelab.oculomotor.signals import TICK

MOST_TICKS = 400
SLIDE_TIME_CONSTANT = 0.12
"""What a saccade leaves of torsion, and of a difference between the eyes, fades this quickly."""
SUPPRESSION_TICKS = 15
"""Vision stays suppressed for this long after a saccade."""
REFRACTORY_TICKS = 50

BURST = np.dtype(
    [
        # What is asked for.
        ("event", "i8"),  # A saccade or a quick phase.
        ("amplitude", "c16"),
        ("pulse_gain", "f8"),
        # The same for each eye as a right eye, and then the plan.
        ("starts", "c16", (2,)),
        ("goals", "c16", (2,)),
        ("holding", "f8", (2, 6)),  # The commands that hold the starts in Listing's plane.
        ("commands", "f8", (MOST_TICKS, 2, 6)),
        ("gazes", "c16", (MOST_TICKS, 2)),
        ("extorsions", "f8", (MOST_TICKS, 2)),
        ("ticks", "i8"),  # How long it lasts.
        ("elapsed", "i8"),  # Ticks since it began.
        # Where the last saccades have left each eye, from where the integrator has it.
        ("slide", "c16", (2,)),
        ("torsion_slide", "f8", (2,)),
        ("pulses", "f8", (2, 6)),  # The commands now, beyond those that would hold the eyes.
    ]
)


@inlined
def is_firing(burst: Record) -> bool:
    return burst.elapsed < burst.ticks


@inlined
def request(burst: Record, table: Array, plan: Record, goal: complex) -> None:
    """Set out a saccade for `saccade_planning`. The plan's version goes to the goal at once."""
    burst.amplitude = goal - plan.version
    for eye in range(2):
        burst.starts[eye] = mirrored(eye, planned_gaze(plan, eye))
        burst.goals[eye] = burst.starts[eye] + mirrored(eye, burst.amplitude)
        for muscle in range(6):
            burst.holding[eye, muscle] = holding_command(table, muscle, burst.starts[eye], 0.0)
    plan.version = goal


@inlined
def step(burst: Record, table: Array, plan: Record) -> None:
    """Set the pulses for this tick, and the offsets of the motor plan."""
    now = burst.elapsed
    for eye in range(2):
        plan.offset_velocity[eye] = burst.slide[eye] * (-1 / SLIDE_TIME_CONSTANT)
        burst.slide[eye] += plan.offset_velocity[eye] * TICK
        burst.torsion_slide[eye] *= 1 - TICK / SLIDE_TIME_CONSTANT
        plan.offset[eye], plan.torsion_offset[eye] = burst.slide[eye], burst.torsion_slide[eye]
        for muscle in range(6):
            burst.pulses[eye, muscle] = 0.0
        if is_firing(burst):
            gaze, extorsion = burst.gazes[now, eye], burst.extorsions[now, eye]
            for muscle in range(6):
                holding = holding_command(table, muscle, gaze, extorsion)
                burst.pulses[eye, muscle] = burst.commands[now, eye, muscle] - holding
            plan.offset[eye] += _shortfall(burst, eye, now)
            plan.torsion_offset[eye] -= leftward(eye) * extorsion
    burst.elapsed += 1


@inlined
def landing_error(burst: Record) -> complex:
    """How far the version that the pulses give lies from the one that was asked for."""
    total = 0j
    for eye in range(2):
        total += _shortfall(burst, eye, burst.ticks - 1)
    return 0.5 * total


@inlined
def hand_over(burst: Record, plan: Record, version: complex) -> None:
    """End a saccade with no jump of either eye, as the plan's version takes up the miss."""
    for eye in range(2):
        burst.slide[eye] = plan.offset[eye] - (version - plan.version)
        burst.torsion_slide[eye] = plan.torsion_offset[eye]
    plan.version = version


@inlined
def _shortfall(burst: Record, eye: int, tick: int) -> complex:
    """Where the forward model has an eye, from its goal."""
    return mirrored(eye, burst.gazes[tick, eye] - burst.goals[eye])
