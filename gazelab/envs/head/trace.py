"""A trial as named columns, one row a tick: the content of trace.csv."""

import math
from collections.abc import Iterator, Mapping
from itertools import islice, product

import mujoco
import numpy as np

from gazelab import rotations
from gazelab.envs.head.disturbance import Array
from gazelab.envs.head.settings import TrialSettings
from gazelab.envs.head.trial import Control, Trial
from gazelab.stabilization.settings import REFLEXES, TERMS

Trace = dict[str, Array]
AXES = ("roll", "pitch", "yaw")
SIGNALS = tuple("_".join(parts) + "_deg_s" for parts in product(REFLEXES, TERMS, AXES))
TARGET = ("target_x_m", "target_y_m", "target_z_m")
BLOCK_TICKS = 1000


def run_trial(settings: TrialSettings, controller: Control) -> Trace:
    """Run a trial and return its whole trace. It writes no file."""
    with Trial(settings) as trial:
        return joined(list(trace_blocks(trial, controller)))


def joined(blocks: list[Trace]) -> Trace:
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}


def trace_blocks(trial: Trial, controller: Control) -> Iterator[Trace]:
    """Run a trial to its end, and yield its trace in blocks, so that memory stays bounded."""
    no_signals = np.zeros(len(SIGNALS))
    qpos, sensordata = trial.data.qpos, trial.data.sensordata
    target = trial.data.body("target").xpos
    previous = trial.frame

    def rows() -> Iterator[Array]:
        nonlocal previous
        pixel_slip = (math.nan, math.nan)
        for _ in trial.run(controller):
            frame = trial.frame
            if frame is not previous:
                pixel_slip = (math.nan, math.nan)
                if frame.direction and previous.direction:
                    (u, v), (last_u, last_v) = frame.direction, previous.direction
                    interval = frame.time - previous.time
                    pixel_slip = ((u - last_u) / interval, (v - last_v) / interval)
                previous = frame
            clocks = (trial.time, trial.base.rate, trial.base.clock, frame.time)
            seen = (*clocks, *(frame.direction or (math.nan, math.nan)), *pixel_slip)
            signals = getattr(controller, "signals", no_signals).ravel()
            driven = (trial.command, trial.drive.record())
            yield np.concatenate(
                (seen, frame.true_position, target, signals, *driven, qpos, sensordata)
            )

    stream = rows()
    last_direction = None
    while block := list(islice(stream, BLOCK_TICKS)):
        columns = _columns(trial, np.array(block), last_direction)
        last_direction = np.array([columns["true_u_deg"][-1], columns["true_v_deg"][-1]])
        yield columns


def camera_direction(position: Array) -> Array:
    """(u, v) in radians of a point given as right, up and back. (..., 3) -> (..., 2)."""
    return rotations.angles_of(position[..., [2, 0, 1]] * [-1, -1, 1])


def wrapped(degrees: Array) -> Array:
    return (degrees + 180) % 360 - 180


def _columns(trial: Trial, rows: Array, last_direction: Array | None) -> Trace:
    model = trial.model
    widths = [4, 2, 2, 3, 3, len(SIGNALS), len(trial.command), len(trial.drive.columns), model.nq]
    clocks, seen, pixel_slip, at_frame, target, signals, command, own, qpos, sensordata = np.split(
        rows, np.cumsum(widths), axis=1
    )

    def sensor(name: str) -> Array:
        return sensordata[:, model.sensor(name).adr[0] :][:, : model.sensor(name).dim[0]]

    def named(pattern: str, keys: str | tuple[str, ...], values: Array) -> Trace:
        return {pattern.format(key): column for key, column in zip(keys, values.T, strict=True)}

    true = np.degrees(camera_direction(sensor("target_in_camera")))
    before = true[0] if last_direction is None else last_direction
    slip = wrapped(np.diff(true, axis=0, prepend=[before])) / trial.tick
    torsion = -(sensor("camera_rate") * sensor("camera_back")).sum(axis=1)
    joint_names = tuple(joint.name for joint in trial.head.joints)
    time, frequency, motion_time, frame_time = clocks.T
    pace = "frequency_hz" if trial.settings.has_frequency else "motion_time_s"
    return {
        "time_s": time,
        pace: frequency if trial.settings.has_frequency else motion_time,
        **named("base_{}_deg_s", AXES, np.degrees(sensor("base_rate"))),
        **named("true_{}_deg", "uv", true),
        **named("{}_deg", "uv", np.degrees(seen)),
        **named("slip_{}_deg_s", "uv", slip),
        "slip_torsion_deg_s": np.degrees(torsion),
        **named("pixel_slip_{}_deg_s", "uv", np.degrees(pixel_slip)),
        "frame_time_s": frame_time,
        **named("frame_true_{}_deg", "uv", np.degrees(camera_direction(at_frame))),
        **named("head_{}_deg", AXES, np.degrees(_euler_angles(sensor("head_orientation")))),
        **named("head_{}_deg_s", AXES, np.degrees(sensor("head_rate"))),
        **{name: qpos[:, index] * scale for name, index, scale in _joint_columns(model)},
        **named("{}_command_deg_s", joint_names, np.degrees(command)),
        **named("{}", SIGNALS, np.degrees(signals)),
        **named("{}", TARGET, target),
        **named("{}", trial.drive.columns, own),
    }


def set_pose(model: mujoco.MjModel, data: mujoco.MjData, row: Mapping[str, float]) -> None:
    """Put the joints and the target where a row of a trace has them."""
    for name, index, scale in _joint_columns(model):
        data.qpos[index] = row[name] / scale
    data.mocap_pos[model.body("target").mocapid[0]] = [row[name] for name in TARGET]


def _joint_columns(model: mujoco.MjModel) -> Iterator[tuple[str, int, float]]:
    """The column, place in qpos and unit factor of each coordinate of each joint."""
    for joint in map(model.joint, range(model.njnt)):
        first = int(joint.qposadr[0])
        if joint.type[0] == mujoco.mjtJoint.mjJNT_BALL:
            for offset, part in enumerate("wxyz"):
                yield f"{joint.name}_quat_{part}", first + offset, 1.0
        elif joint.type[0] == mujoco.mjtJoint.mjJNT_SLIDE:
            yield f"{joint.name}_position_m", first, 1.0
        else:
            yield f"{joint.name}_angle_deg", first, math.degrees(1)


def _euler_angles(quat: Array) -> Array:
    """Roll, pitch and yaw with R = Rz(yaw) Ry(pitch) Rx(roll). (N, 4) -> (N, 3)."""
    w, x, y, z = quat.T
    azimuth, elevation = rotations.gaze_angles(quat).T
    roll = np.arctan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y))
    return np.column_stack([roll, -elevation, -azimuth])
