"""Times stabilization trials, with the default controller learning and every tick recorded.

Run: python benchmarks/stabilization_trial.py
"""

import itertools
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import gymnasium
import mujoco
import numpy as np

from gazelab import gl
from gazelab.envs.head.trial import Trial
from gazelab.experiments import measure
from gazelab.experiments.stabilize.run import film_run, run
from gazelab.experiments.stabilize.settings import StabilizeSettings
from gazelab.gl.offscreen import only_groups
from gazelab.models.rig_scenes import ROOM_GROUPS
from gazelab.reporting.settings import FilmSettings


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def time_trial(trial: Trial, settings: StabilizeSettings) -> float:
    def work() -> None:
        trial.reset()
        measure.measure(trial, measure.prepare_controller(settings, trial))

    return best_time(work)


def time_bare_loop(trial: Trial) -> float:
    """The same steps and frames in stock MuJoCo, without shadows, smoothing or the robot."""
    model, frames = trial.model, round(60 * trial.time)
    model.vis.quality.offsamples = model.vis.quality.shadowsize = 0
    data, image, options = (
        mujoco.MjData(model),
        np.empty((240, 320, 3), np.uint8),
        only_groups(ROOM_GROUPS),
    )
    with gl.renderer(model, 320, 240) as renderer:
        renderer.scene.flags[:] = False
        renderer.scene.flags[mujoco.mjtRndFlag.mjRND_CULL_FACE] = True

        def work() -> None:
            for frame in range(frames):
                mujoco.mj_step(model, data, 17 if frame % 3 else 16)
                renderer.update_scene(data, "left_eye", options)
                renderer.render(out=image)

        return best_time(work)


def trials() -> None:
    for rig in ("platform", "torso", "walk"):
        for retina in ("rendered", "geometric"):
            settings = StabilizeSettings(rig=rig, retina=retina)
            with Trial(settings) as trial:
                ours = time_trial(trial, settings)
                line = f"{rig}, {retina}: {trial.time / ours:.0f}x real time"
                if retina == "rendered":
                    line += f", {ours / time_bare_loop(trial):.2f}x the time of a bare loop"
                print(line)


def gymnasium_steps() -> None:
    for task, retina in itertools.product(("Platform", "Torso", "Walk"), ("rendered", "geometric")):
        with gymnasium.make(f"gazelab/{task}-v0", retina=retina) as environment:

            def episode() -> None:
                environment.reset(seed=0)
                for _ in range(800):
                    environment.step(np.zeros(6))

            print(f"gazelab/{task}-v0, {retina}: {800 / best_time(episode):,.0f} steps/s")


def film(folder: Path, speed: float) -> None:
    seconds = best_time(lambda: film_run(folder, folder / "film.mp4", FilmSettings(speed=speed)), 1)
    frames = 14 / speed * 30
    print(
        f"film of {frames:.0f} frames, 960 x 540: {seconds:.1f} s, {frames / seconds:.0f} frames/s"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run(StabilizeSettings(), Path(scratch, "default"))
        trials()
        gymnasium_steps()
        for film_speed in (10.0, 1.0):
            film(Path(scratch, "default"), film_speed)
