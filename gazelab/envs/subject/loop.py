"""The one compiled function that runs between two steps of the eyes' physics."""

import math

import numpy as np

from gazelab import kernels
from gazelab.envs.subject import head, labyrinths, optics
from gazelab.kernels import Array, Record, Records, inlined
from gazelab.oculomotor import nervous_system, senses
from gazelab.oculomotor.senses import VISUAL_DELAY_TICKS
from gazelab.oculomotor.signals import FRAME_TICKS, TICK

SACCADE_DUE, FRAME_TAKEN, NOISE_SPENT, BAD_ROW = 1, 2, 4, 8
"""The bits of what `tick` asks of its caller."""
KEPT_FRAMES = VISUAL_DELAY_TICKS // FRAME_TICKS + 1
NOISE_TICKS, NOISES = 1000, nervous_system.NOISES + 12
MOTOR_NOISE = 0.008
"""The SD of each muscle's innervation in each tick, as a share of that innervation."""

BODY = np.dtype(
    [
        ("head", head.HEAD),
        ("labyrinths", labyrinths.LABYRINTHS),
        ("optics", optics.VIEW),
        ("senses", senses.SENSES),
        ("brain", nervous_system.BRAIN),
        ("is_rendered", "?"),
        ("gaze", "f8", (4,)),  # The fields of a `Gaze`.
        ("silent", "f8", (6,)),  # The command that is no innervation.
        ("noise", "f8", (NOISE_TICKS, NOISES)),
    ],
    align=True,
)
SAMPLE = np.dtype(
    [
        ("eyes", "f8", (2, 4)),  # The plants' orientations.
        ("tensions", "f8", (2, 6)),
        ("head", "f8", (4,)),
        ("neck", "c16"),
        ("event", "i8"),
    ]
)


@inlined
def _is_sound(row: Record) -> bool:
    """Whether the head, the surround and the lenses are given. The target may be NaN."""
    angles = row.head_azimuth_deg + row.head_elevation_deg + row.head_tilt_deg
    offsets = row.head_forward_m + row.head_right_m + row.head_up_m
    return math.isfinite(angles + offsets + row.surround_azimuth_deg + row.lens_magnification)


@inlined
def _sense(body: Record, frames: Records, row: Record, globes: tuple[Array, Array]) -> bool:
    """Move the head, and tell the senses. Returns whether a frame was taken."""
    tick = body.brain.tick
    head.step(body.head, row, body.brain.neck)
    labyrinths.sense(body.labyrinths, body.head, tick, body.senses)
    body.senses.neck_velocity = (body.head.neck[-1] - body.senses.neck) * (1 / TICK)
    body.senses.neck = body.head.neck[-1]
    body.gaze[0] = row.time_s
    body.gaze[1], body.gaze[2], body.gaze[3] = optics.gaze(body.head, globes)
    if (tick - VISUAL_DELAY_TICKS) % FRAME_TICKS == 0:
        body.senses.retinas = frames[(tick - VISUAL_DELAY_TICKS) // FRAME_TICKS % KEPT_FRAMES]
    if tick % FRAME_TICKS:
        return False
    optics.look(body.optics, body.head, row, globes)
    optics.project(body.optics, frames[tick // FRAME_TICKS % KEPT_FRAMES])
    return True


@inlined
def _innervate(body: Record, eye: int, noise: Array, muscle_of: Array, controls: Array) -> None:
    """Send one eye's commands to its actuators, with noise that grows with the innervation."""
    command = body.brain.motoneurons.command[eye]
    for actuator in range(len(controls)):
        muscle = muscle_of[actuator]
        innervation = max(command[muscle] - body.silent[muscle], 0.0)
        draw = noise[nervous_system.NOISES + 6 * eye + muscle]
        controls[actuator] = command[muscle] + MOTOR_NOISE * innervation * draw


@inlined
def _note(sample: Record, eye: int, qpos: Array, muscle_of: Array, forces: Array) -> None:
    head.write_quaternion(sample.eyes[eye], head.read_quaternion(qpos))
    for actuator in range(len(forces)):
        sample.tensions[eye, muscle_of[actuator]] += forces[actuator]


@kernels.compiler(error_model="numpy", allocates=False)
def tick(
    index: int,
    rows: Records,
    samples: Records,
    bodies: Records,
    frames: Records,
    history: Records,
    filters: Records,
    table: Array,
    *eyes: Array,
) -> int:
    """Run the senses and the nervous system for one row, and note the eyes in its sample.

    `eyes` are the `qpos`, `ctrl`, `actuator_force` and muscle of each actuator, of the left
    and then of the right eye.
    """
    if not _is_sound(rows[index]):
        return BAD_ROW
    body, sample = bodies[0], samples[index]
    brain, noise = body.brain, body.noise[body.brain.tick % NOISE_TICKS]
    has_frame = _sense(body, frames, rows[index], (eyes[0], eyes[4]))
    is_due = nervous_system.step(brain, body.senses, history, filters, table, noise)
    _innervate(body, 0, noise, eyes[3], eyes[1])
    _innervate(body, 1, noise, eyes[7], eyes[5])
    _note(sample, 0, eyes[0], eyes[3], eyes[2])
    _note(sample, 1, eyes[4], eyes[7], eyes[6])
    head.write_quaternion(sample.head, head.read_quaternion(body.head.orientation))
    sample.neck, sample.event = body.senses.neck, brain.event
    requests = SACCADE_DUE * is_due + FRAME_TAKEN * (has_frame and body.is_rendered)
    return int(requests + NOISE_SPENT * (brain.tick % NOISE_TICKS == 0))
