"""Time and memory of the readers and of `compare`, at a usual size and at ten times that.

Run: python benchmarks/recordings.py [MINUTES]     (the usual size; 6 makes the larger an hour)

Gaze is at 2 kHz and the IMU at 1 kHz. Each row runs in a fresh process, after a small file has
warmed it up. The peer is pandas.read_csv on a table and pymovements.gaze.from_asc on an ASC file;
neither checks, converts or filters what it reads. Memory is the growth of the peak resident size.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from gazelab.recordings.settings import GazeFormat

SCREEN = {"screen_px": (1920, 1080), "screen_cm": (53.0, 30.0), "distance_cm": 65.0}
ASC_HEADER = "MSG\t0 GAZE_COORDS 0 0 1919 1079\nSAMPLES\tGAZE\tRIGHT\tRATE\t2000.00\n"


def write_files(folder: Path, seconds: float) -> None:
    random = np.random.default_rng(0)
    time_s = np.arange(int(2000 * seconds)) / 2000
    index, since = np.divmod(time_s, 0.3)  # A saccade every 0.3 s.
    points = random.uniform([600, 300], [1300, 800], (int(index[-1]) + 2, 2))
    here, there = points[index.astype(int)], points[index.astype(int) + 1]
    gaze = here + (there - here) * np.sin(np.pi / 2 * np.minimum(since / 0.045, 1))[:, None] ** 2
    gaze += random.normal(0, 0.5, gaze.shape)
    table = pd.DataFrame({"time_ms": 1000 * time_s, "x_px": gaze[:, 0], "y_px": gaze[:, 1]})
    table.to_csv(folder / "gaze.csv", index=False, float_format="%.1f")
    (folder / "gaze.asc").write_text(ASC_HEADER)
    samples = table.assign(pupil=900.0, flags="...")
    samples.to_csv(
        folder / "gaze.asc", sep="\t", header=False, index=False, float_format="%.1f", mode="a"
    )
    imu = {"time_s": time_s[::2]}
    for axis, gravity in zip("xyz", (0, 0, 9.81), strict=True):
        imu[f"gyro_{axis}_deg_s"] = random.normal(0, 10, len(imu["time_s"]))
        imu[f"acc_{axis}"] = random.normal(gravity, 0.5, len(imu["time_s"]))
    pd.DataFrame(imu).to_csv(folder / "imu.csv", index=False, float_format="%.4f")


def work(task: str, path: Path) -> None:
    if task == "read_motion":
        from gazelab.recordings.motion import read_motion

        read_motion(path, forward="x")
    elif task == "read_gaze":
        from gazelab.recordings.gaze import read_gaze

        read_gaze(path, GazeFormat(**SCREEN))
    elif task == "compare":
        from gazelab.experiments.compare.run import run
        from gazelab.experiments.compare.settings import CompareSettings

        run(CompareSettings(files=(path,), **SCREEN), path.parent / "out", overwrite=True)
    elif path.suffix == ".asc":
        from pymovements.gaze import from_asc

        warnings.simplefilter("ignore")
        from_asc(path)
    else:
        pd.read_csv(path)


def measure(task: str, warm_up: Path, path: Path) -> tuple[float, float]:
    """CPU seconds and megabytes."""
    work(task, warm_up)
    start, before = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    work(task, path)
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return time.process_time() - start, grown / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> None:
    minutes = float(sys.argv[1]) if len(sys.argv) > 1 else 1.0
    rows = [("read_motion", "imu.csv"), ("read_gaze", "gaze.csv"), ("read_gaze", "gaze.asc")]
    pool = multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1)
    with pool, tempfile.TemporaryDirectory() as scratch:
        folders = {size: Path(scratch, str(size)) for size in (0.05, minutes, 10 * minutes)}
        for size, folder in folders.items():
            folder.mkdir()
            pool.apply(write_files, (folder, 60 * size))
        print(f"{'':22}{'minutes':>8}{'s':>8}{'MB':>7}{'peer s':>8}{'peer MB':>9}")
        for task, name in [*rows, ("compare", "gaze.csv")]:
            for size in (minutes, 10 * minutes):
                paths = folders[0.05] / name, folders[size] / name
                seconds, memory = pool.apply(measure, (task, *paths))
                line = f"{task + ' ' + name:22}{size:8g}{seconds:8.2f}{memory:7.0f}"
                if task != "compare":
                    line += "{:8.2f}{:9.0f}".format(*pool.apply(measure, ("peer", *paths)))
                print(line, flush=True)


if __name__ == "__main__":
    main()
