"""Chooses the next quick movement: a saccade to the target, a quick phase or a microsaccade."""

import math

from gazelab.kernels import Array, Record, inlined
from gazelab.oculomotor import (
    burst,
    events,
    fixation,
    integrator,
    landing,
    prediction,
    quick_phases,
    saccade_adaptation,
    saccade_trigger,
    target,
)
from gazelab.oculomotor.signals import DEGREE, TICK, along, size
from gazelab.rotations.tuples import dot, vector

NOISES = 5
"""The standard normal numbers that a tick takes."""
SACCADE_TIME = 0.04
"""A saccade aims at where a moving target will be after about this long, in s."""
SWEEPING = 15 * DEGREE
"""A target that is hidden or out of reach is given up if the VOR carries it off this fast."""
WORTHWHILE = 1 * DEGREE
"""The eyes make no smaller saccade towards a target that is out of their reach."""


@inlined
def decide(brain: Record, table: Array, noise: Array) -> bool:
    """Whether a quick movement is due. If so, the burst generator has been asked for it."""
    seen, beats = brain.target, brain.quick_phases
    direction = target.place_now(seen) + brain.carried
    is_attended = _is_attended(brain, direction)
    meant = 0j if seen.unseen == 0 and not is_attended else brain.pursuit.for_target
    quick_phases.step(beats, _slow_velocity(brain), meant - brain.neck_velocity)
    since = brain.burst.elapsed - brain.burst.ticks
    if since <= 0:
        return False
    if is_attended:
        beats.intended_gaze = brain.desired_version
        amplitude, event = _towards_target(brain, direction, since * TICK, noise)
    else:
        brain.trigger.signal = 0.0
        amplitude, event = _without_target(brain, noise)
    if amplitude == 0 or since < burst.REFRACTORY_TICKS:
        return False
    brain.trigger.signal = seen.gap = 0.0
    quick_phases.restart(beats, noise[3])
    fixation.restart(brain.fixation, noise[4])
    return _launch(brain, table, amplitude, event, is_attended)


@inlined
def _towards_target(
    brain: Record, direction: complex, since: float, noise: Array
) -> tuple[complex, int]:
    """The amplitude, or 0, and the event of the movement that is due `since` s after the last."""
    seen, following, scatter = brain.target, brain.pursuit.velocity, complex(noise[0], noise[1])
    error, velocity = direction - brain.desired_version, target.velocity_now(seen)
    slip = velocity - following - brain.leak
    amplitude, event = 0j, events.SACCADE
    if saccade_trigger.step(brain.trigger, error, slip, size(velocity), since, seen.gap, noise[2]):
        distrust = 1 - prediction.steadiness(brain.prediction, velocity)
        ahead = SACCADE_TIME - distrust * (SACCADE_TIME + min(seen.age, target.ATTENTION_SPAN))
        amplitude = saccade_trigger.aim(error + ahead * slip, scatter)
        if events.is_reset(amplitude, _slow_velocity(brain), following, slip):
            event = events.QUICK_PHASE
    elif saccade_trigger.is_idle(brain.trigger):
        amplitude = fixation.microsaccade(brain.fixation, error, _speed(brain), scatter)
    has_seen_landing = seen.unseen > 0 or seen.age <= since
    return amplitude if has_seen_landing else 0j, event


@inlined
def _without_target(brain: Record, noise: Array) -> tuple[complex, int]:
    amplitude = quick_phases.due(brain.quick_phases, brain.desired_version)
    if amplitude != 0 or not brain.sees:
        return amplitude, events.QUICK_PHASE
    scatter = complex(noise[0], noise[1])
    return fixation.microsaccade(brain.fixation, 0j, _speed(brain), scatter), events.SACCADE


@inlined
def _launch(brain: Record, table: Array, amplitude: complex, event: int, is_attended: bool) -> bool:
    """Ask the burst generator for a movement, unless the eyes are at their limit already."""
    gain, pulse_gain = saccade_adaptation.gains(brain.saccade_adaptation, amplitude)
    goal = integrator.moved(brain.desired_version, gain * amplitude)
    reached = integrator.within_reach(goal)
    is_whole = goal == reached and brain.desired_version == brain.plan.version
    if not is_whole and size(reached - brain.plan.version) < WORTHWHILE:
        brain.desired_version = brain.plan.version + goal - reached
        return False
    if is_attended:
        brain.quick_phases.intended_gaze = goal
        if is_whole and max(_speed(brain), size(brain.target.motion.velocity)) < landing.STILL:
            landing.expect(brain.landing, amplitude, brain.target.place)
    brain.burst.event, brain.burst.pulse_gain = event, pulse_gain
    brain.desired_version = goal
    brain.carried += (gain - 1) * amplitude  # This part only makes up for the eye's faults.
    burst.request(brain.burst, table, brain.plan, reached)
    return True


@inlined
def _slow_velocity(brain: Record) -> complex:
    return complex(brain.reflex + brain.pursuit.velocity + brain.leak)


@inlined
def _speed(brain: Record) -> float:
    """That of the eyes' slow movement or of the head, whichever is the greater."""
    turn = vector(brain.vor.smoothed[0])
    return max(size(_slow_velocity(brain)), math.sqrt(dot(turn, turn)))


@inlined
def _is_attended(brain: Record, direction: complex) -> bool:
    if not target.is_attended(brain.target):
        return False
    if brain.target.unseen > target.GRACE and saccade_trigger.is_idle(brain.trigger):
        return size(brain.reflex) < SWEEPING
    return along(brain.reflex, direction - integrator.within_reach(direction)) < SWEEPING
