"""Films a trial from its trace: the scene, the camera's view with and without control, the slip.

Nothing is simulated again, so filming cannot change a result.
"""

import contextlib
import csv
import dataclasses
import itertools
import math
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from gazelab import gl
from gazelab.analysis.slip import image_velocity
from gazelab.envs.head import from_settings
from gazelab.envs.head.retina import camera_direction
from gazelab.envs.head.rig_motors import place_limbs
from gazelab.envs.head.spectacles import lenses
from gazelab.envs.head.target import Drum, roams
from gazelab.envs.head.trace import TARGET, set_pose
from gazelab.errors import InputError
from gazelab.experiments.stabilize.settings import StabilizeSettings
from gazelab.gl.offscreen import Distortion, only_groups
from gazelab.models.eye.display import colour_tendons
from gazelab.models.rig_scenes import ROOM_GROUPS
from gazelab.models.scenery import THINGS_GROUP
from gazelab.reporting.head_film import GAZE_ERROR, PLOT_SPAN, SLIP, HeadFilm
from gazelab.reporting.settings import FilmSettings
from gazelab.reporting.video import write_video
from gazelab.stimuli.body_motion import Trajectory
from gazelab.stimuli.stimulus import Stimulus

Row = dict[str, float]


def film_trace(
    settings: StabilizeSettings,
    figures: dict[str, Any],
    trace: Path,
    path: Path,
    film: FilmSettings,
) -> None:
    """Film the trace that a trial with these settings and these figures wrote."""
    stage = Stage(settings, figures.get("extent_m"))
    write_video(path, _frames(stage, settings.controller, trace, film), film.fps)


class Stage:
    """The trial's scene, posed from rows of its trace, with and without the head's own motion.

    Args:
        settings: The trial's.
        extent: That of its course, if it had one.
    """

    def __init__(self, settings: StabilizeSettings, extent: list[list[float]] | None) -> None:
        # A film needs neither the recording nor the policy, which may be gone by now.
        head = from_settings.head_from_settings(dataclasses.replace(settings, policy=None))
        motion = from_settings.body_motion_from_settings(settings, settings.seed, None)
        if settings.motion is not None and extent is not None:  # It gives the same rig and room.
            motion = Trajectory([0, 1], extent, [[1, 0, 0, 0]] * 2)
        self.world = from_settings.world_from_settings(
            settings, settings.seed, motion, 0, Stimulus()
        )
        self.camera, self.cameras = head.description.camera, (*head.close_ups, "overview")
        self.model = model = from_settings.model_from_settings(settings, head, motion)
        self.data, self.unstabilized = mujoco.MjData(model), mujoco.MjData(model)
        self.plotted = GAZE_ERROR if self.world.jumps else SLIP
        self._drum, self._roams = Drum(model), roams(model, motion.course)
        self._tensions = [f"{model.tendon(i).name}_tension_n" for i in range(model.ntendon)]
        self._head_qpos = np.zeros(model.nq, bool)
        mount, body = model.site("head_mount").bodyid[0], model.camera("left_eye").bodyid[0]
        ends = [*model.jnt_qposadr[1:], model.nq]
        while body != mount:
            for joint in np.flatnonzero(model.jnt_bodyid == body):
                self._head_qpos[model.jnt_qposadr[joint] : ends[joint]] = True
            body = model.body_parentid[body]

    def pose(self, row: Row) -> None:
        set_pose(self.model, self.data, row)
        self._drum.turn_to(self.data, self.world.surround(row["time_s"]))
        place_limbs(self.data, self.world.motion.limb_poses(row.get("motion_time_s", 0.0)))
        mujoco.mj_fwdPosition(self.model, self.data)
        colour_tendons(self.model, np.array([row[name] for name in self._tensions]))

    def lenses(self, data: mujoco.MjData) -> Distortion | None:
        magnification = self.world.lens(0.0)
        return None if magnification == 1 else lenses(data, magnification)

    def place(self, row: Row) -> np.ndarray:
        """Where the target really is. A trace has where the spectacles show it."""
        seen = np.array([row[name] for name in TARGET])
        if self.world.lens(0.0) == 1:
            return seen
        self.pose(row)
        return lenses(self.data, self.world.lens(0.0)).undo(seen)

    def pose_unstabilized(self, row: Row, place: np.ndarray) -> np.ndarray:
        """Hold the head's joints at rest, and return the (u, v) in rad of a target at a place."""
        data = self.unstabilized
        set_pose(self.model, data, row)
        self._drum.turn_to(data, self.world.surround(row["time_s"]))
        data.qpos[self._head_qpos] = self.model.qpos0[self._head_qpos]
        mujoco.mj_fwdPosition(self.model, data)
        distortion, target = self.lenses(data), self.model.body("target").mocapid[0]
        data.mocap_pos[target] = place if distortion is None else distortion(place)
        mujoco.mj_kinematics(self.model, data)
        mujoco.mj_sensorPos(self.model, data)
        return camera_direction(data.sensor("target_in_camera").data)

    def unstabilized_step(self, before: Row, row: Row, direction: np.ndarray) -> np.ndarray:
        """The (u, v) at a row of the point that the row before it scored, given the row's own."""
        if not self._roams:
            return direction
        turn = self.world.surround(row["time_s"]) - self.world.surround(before["time_s"])
        return self.pose_unstabilized(row, self._drum.carried(self.place(before), turn))


def _frames(stage: Stage, controller: str, trace: Path, film: FilmSettings) -> Iterator[np.ndarray]:
    opening = itertools.islice(rows_with_slips(stage, trace), 3000)
    top = float(np.percentile([slip[2] for _, slip in opening], 99))
    aspect = stage.camera.width_px / stage.camera.height_px
    names = controller, stage.world.name
    layout = HeadFilm(film.width, film.height, aspect, stage.plotted, top, *names)
    room_only, clear_view = only_groups(ROOM_GROUPS), mujoco.MjvOption()
    clear_view.geomgroup[THINGS_GROUP] = False
    cameras = stage.cameras
    recent: deque[tuple[float, float, float]] = deque()
    interval, shown = (film.speed or 1.0) / film.fps, 0
    with contextlib.ExitStack() as stack:
        width, height = layout.scene_size
        scene = stack.enter_context(gl.renderer(stage.model, width, -(-height // len(cameras))))
        view = stack.enter_context(gl.renderer(stage.model, *layout.view_size))
        before = None
        for row, slip in rows_with_slips(stage, trace):
            recent.append(slip)
            while recent[0][0] < row["time_s"] - PLOT_SPAN:
                recent.popleft()
            while before is not None and (time := shown * interval) < row["time_s"] - 1e-9:
                share = (time - before["time_s"]) / (row["time_s"] - before["time_s"])
                between = {key: old + share * (row[key] - old) for key, old in before.items()}
                stage.pose(between)
                stage.pose_unstabilized(between, stage.place(between))
                shots = []
                for camera in cameras:
                    scene.update_scene(stage.data, camera, clear_view)
                    shots.append(scene.render())
                pictures = [np.vstack(shots)[:height]]
                for data in (stage.data, stage.unstabilized):
                    view.update_scene(data, "left_eye", room_only)
                    if (distortion := stage.lenses(data)) is not None:
                        distortion.apply(view.scene)
                    pictures.append(view.render())
                yield layout.compose(time, pictures, np.array(recent))
                shown += 1
            before = row


def rows_with_slips(stage: Stage, trace: Path) -> Iterator[tuple[Row, tuple[float, float, float]]]:
    """Each row of a trace file, with its time and what is plotted, with and without control."""
    last_time, last_direction, last_row = -math.inf, np.zeros(2), None
    try:
        with trace.open(newline="", encoding="utf-8") as file:
            for cells in csv.DictReader(file):
                row = {name: float(cell) for name, cell in cells.items()}
                time, direction = row["time_s"], stage.pose_unstabilized(row, stage.place(row))
                if time <= last_time:
                    raise ValueError("time does not advance")
                moved = stage.unstabilized_step(last_row or row, row, direction)
                unstabilized = image_velocity(last_direction, moved, time - last_time)
                slip = math.hypot(row["slip_u_deg_s"], row["slip_v_deg_s"])
                if stage.plotted is GAZE_ERROR:
                    error = math.hypot(row["true_u_deg"], row["true_v_deg"])
                    yield row, (time, error, math.degrees(math.hypot(*direction)))
                else:
                    yield row, (time, slip, math.degrees(math.hypot(*unstabilized)))
                last_time, last_direction, last_row = time, direction, row
        if last_time <= 0:
            raise ValueError("no rows")
    except (OSError, KeyError, TypeError, ValueError, csv.Error) as error:
        raise InputError(
            f"{trace} is missing, damaged, or from another rig. Run `gazelab stabilize` again."
        ) from error
