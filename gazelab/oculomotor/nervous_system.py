"""The wiring of the parts: from the senses to the muscles' commands, a tick at a time.

It is told nothing but `senses.SENSES`, and has one set of parameters for every stimulus.
"""

import numpy as np

from gazelab.kernels import Array, Record, Records, inlined
from gazelab.oculomotor import (
    binocular,
    burst,
    colliculus,
    counter_roll,
    events,
    final_common_path,
    fixation,
    gravity,
    integrator,
    landing,
    neck,
    perception,
    prediction,
    pursuit,
    quick_phases,
    saccade_adaptation,
    saccade_trigger,
    target,
    vergence,
    vestibular_nuclei,
    visual_motion,
    vor,
    vor_adaptation,
)
from gazelab.oculomotor.efference_copy import KEPT_TICKS
from gazelab.oculomotor.senses import VISUAL_DELAY_TICKS
from gazelab.oculomotor.signals import FRAME_TICKS, TICK, size
from gazelab.rotations.tuples import vector

NOISES = 2 + colliculus.NOISES
"""The standard normal numbers that a tick takes."""

BRAIN = np.dtype(
    [
        ("tick", "i8"),
        ("flocculus", "f8"),  # The share of it that is intact.
        ("event", "i8"),
        ("desired_version", "c16"),  # The integrator's position.
        ("carried", "c16"),  # How far the VOR has turned the eyes, for the target.
        ("far_carried", "c16"),  # The same for the far surround.
        ("reflex", "c16"),  # The VOR's velocity command.
        ("leak", "c16"),  # The integrator's.
        ("surround_drive", "c16"),  # See `optokinetic.drive`.
        ("sees", "?"),  # A target or a surround.
        ("neck", "c16"),  # The command to the neck.
        ("neck_velocity", "c16"),  # As it is sensed.
        ("gravity", gravity.GRAVITY_ESTIMATE),
        ("vor", vor.VOR),
        ("vor_adaptation", vor_adaptation.VOR_ADAPTATION),
        ("counter_roll", counter_roll.COUNTER_ROLL),
        ("binocular", binocular.BINOCULAR),
        ("vergence", vergence.VERGENCE),
        ("target", target.TARGET),
        ("surround", visual_motion.MOTION),
        ("prediction", prediction.PREDICTION),
        ("pursuit", pursuit.PURSUIT),
        ("trigger", saccade_trigger.TRIGGER),
        ("quick_phases", quick_phases.QUICK_PHASES),
        ("fixation", fixation.FIXATION),
        ("landing", landing.LANDING),
        ("saccade_adaptation", saccade_adaptation.SACCADE_ADAPTATION),
        ("burst", burst.BURST),
        ("plan", final_common_path.MOTOR_PLAN),
        ("motoneurons", final_common_path.MOTONEURONS),
    ],
    align=True,
)


def start(brain: Record) -> None:
    """Make a record of zeros the state of a healthy subject who looks straight ahead."""
    brain["flocculus"] = brain["motoneurons"]["mlf"] = 1.0
    brain["gravity"]["up"][2] = brain["prediction"]["is_enabled"] = 1.0
    brain["vor_adaptation"]["yaw_gain"] = brain["vor_adaptation"]["pitch_gain"] = 1.0
    brain["vergence"]["angle"] = brain["vergence"]["goals"] = vergence.TONIC
    brain["plan"]["vergence"] = vergence.TONIC
    brain["target"]["unseen"] = target.ATTENTION_SPAN
    brain["quick_phases"]["threshold"] = 1.0
    brain["fixation"]["wait"] = fixation.MEDIAN_INTERVAL
    brain["burst"]["elapsed"] = burst.REFRACTORY_TICKS
    for name, value in saccade_adaptation.HUMAN.items():
        brain["saccade_adaptation"][name] = value


@inlined
def step(
    brain: Record, senses: Record, history: Records, filters: Records, table: Array, noise: Array
) -> bool:
    """Set the commands of the muscles and the neck for one tick.

    Args:
        brain: Of the type `BRAIN`.
        senses: Of the type `senses.SENSES`.
        history: The efference copy: `KEPT_TICKS` records of the type `efference_copy.COMMAND`.
        filters: The filters of `prediction`.
        table: The believed plant.
        noise: `NOISES` standard normal numbers.

    Returns:
        Whether a saccade is due. If so, a `SaccadePlanner` must plan it before the next tick.
    """
    if (brain.tick - VISUAL_DELAY_TICKS) % FRAME_TICKS == 0:
        perception.see(brain, senses.retinas, history, filters)
    brain.target.age += TICK
    copy = history[brain.tick % KEPT_TICKS]
    _answer_head(brain, senses, copy)
    pursuit.step(brain.pursuit)
    _move(brain, table, complex(noise[0], noise[1]), copy)
    brain.neck = neck.goal(senses.neck + brain.desired_version)
    brain.neck_velocity = senses.neck_velocity
    brain.tick += 1
    return colliculus.decide(brain, table, noise[2:])


@inlined
def _answer_head(brain: Record, senses: Record, copy: Record) -> None:
    """Work out the velocity commands of the VOR and of counter-roll."""
    plan, canals = brain.plan, vestibular_nuclei.head_velocity(senses)
    gravity.step(brain.gravity, canals, vector(senses.otoliths))
    adapted = vor_adaptation.adapted(brain.vor_adaptation, canals)
    tone = vestibular_nuclei.tone(senses)
    vor.step(brain.vor, adapted, tone, brain.sees, brain.surround_drive.real, brain.gravity)
    far = vor.far_velocity(vector(brain.vor.turn), plan.version)
    translation = vector(brain.gravity.translation)
    brain.reflex = far + vor.near_velocity(adapted, translation, plan.version, plan.vergence.real)
    brain.carried += brain.reflex * TICK
    brain.far_carried += far * TICK
    copy.canals, copy.is_jolted = vor.far_velocity(canals, plan.version), vor.is_jolted(brain.vor)
    in_saccade, roll_rate = burst.is_firing(brain.burst), brain.gravity.turn[0] + tone[0]
    plan.torsion_velocity = counter_roll.velocity(
        brain.counter_roll, plan.torsion, roll_rate, brain.gravity.up[1], in_saccade
    )


@inlined
def _move(brain: Record, table: Array, noise: complex, copy: Record) -> None:
    """Integrate the velocity commands, drive the motoneurons, and keep a copy of the commands."""
    plan, saccade = brain.plan, brain.burst
    if saccade.elapsed == saccade.ticks:
        brain.desired_version = integrator.moved(
            brain.desired_version, burst.landing_error(saccade)
        )
        burst.hand_over(saccade, plan, integrator.within_reach(brain.desired_version))
    in_saccade = burst.is_firing(saccade)
    copy.suppressed = saccade.elapsed < saccade.ticks + burst.SUPPRESSION_TICKS

    brain.leak = integrator.leak(plan.version, brain.flocculus)
    slow = brain.reflex + brain.pursuit.velocity + brain.leak
    drift = fixation.drift(brain.fixation, noise)
    brain.desired_version = integrator.moved(brain.desired_version, (slow + drift) * TICK)
    version = integrator.within_reach(brain.desired_version)
    plan.version_velocity, plan.version = (version - plan.version) * (1 / TICK), version
    vergence.step(brain.vergence, in_saccade and size(saccade.amplitude) > fixation.AMPLITUDES[1])
    plan.vergence, plan.vergence_velocity = brain.vergence.angle, brain.vergence.velocity
    plan.torsion += plan.torsion_velocity * TICK
    burst.step(saccade, table, plan)
    final_common_path.drive(brain.motoneurons, table, plan, saccade.pulses)

    for eye in range(2):
        copy.gaze[eye] = final_common_path.planned_gaze(plan, eye)
        copy.torsion[eye] = final_common_path.planned_torsion(plan, eye)
    copy.carried, copy.far_carried = brain.carried, brain.far_carried
    pursued = brain.pursuit.velocity if brain.target.unseen == 0 else brain.pursuit.for_target
    if brain.desired_version != version:  # The eyes wait at the end of their reach.
        pursued = slow = 0j
    between = events.slow_event(
        pursued, slow - pursued, plan.torsion_velocity, plan.vergence_velocity
    )
    if counter_roll.is_beating(brain.counter_roll):
        between = events.QUICK_PHASE
    brain.event = saccade.event if in_saccade else between
