"""Time and memory of the readers and of `compare`, at a usual size and at ten times that.

Run: python benchmarks/recordings.py [MINUTES]     (the usual size; 6 makes the larger an hour)

Gaze is at 2 kHz, the IMU at 1 kHz, poses at 200 Hz and the BVH file's 20 joints at 120 Hz. Each row
is the median of five fresh processes, each warmed up by a small file. The peer is pandas.read_csv
on a table, pymovements.gaze.from_asc on an ASC file, bvhio.readAsBvh on a BVH file and rosbags on a
bag; none checks, converts or filters what it reads. Memory is the growth of the peak resident size.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
import warnings
from pathlib import Path

import bvhio
import numpy as np
import pandas as pd
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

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
    write_poses(folder, time_s[::10])
    write_bvh(folder / "walk.bvh", np.arange(int(120 * seconds)) / 120)


def write_poses(folder: Path, time_s: np.ndarray) -> None:
    """The same walk round a circle, as a TUM trajectory and as an MCAP bag."""
    half, zero = 0.1 * time_s, 0 * time_s
    position = [np.sin(2 * half), 1 - np.cos(2 * half), zero]
    rows = np.column_stack([time_s, *position, zero, zero, np.sin(half), np.cos(half)])
    np.savetxt(folder / "walk.tum", rows, "%.6f", header="timestamp tx ty tz qx qy qz qw")
    store, kind = get_typestore(Stores.ROS2_JAZZY), "geometry_msgs/msg/PoseStamped"
    new = {name.rpartition("/")[2]: store.types[name] for name in store.types if "_msgs" in name}
    with Writer(folder / "bag", version=9, storage_plugin=StoragePlugin.MCAP) as writer:
        connection = writer.add_connection("/pose", kind, typestore=store)
        for row in rows.tolist():
            stamp = round(1e9 * (1000 + row[0]))
            when = store.types["builtin_interfaces/msg/Time"](*divmod(stamp, 10**9))
            pose = new["Pose"](new["Point"](*row[1:4]), new["Quaternion"](*row[4:]))
            message = new["PoseStamped"](new["Header"](when, "map"), pose)
            writer.write(connection, stamp, store.serialize_cdr(message, kind))


def write_bvh(path: Path, time_s: np.ndarray) -> None:
    """A chain of 20 joints, each of which sways."""
    turns = "Zrotation Xrotation Yrotation"
    lines = [
        "HIERARCHY\nROOT j0\n{\nOFFSET 0 0 0",
        f"CHANNELS 6 Xposition Yposition Zposition {turns}",
    ]
    lines += [f"JOINT j{n}\n{{\nOFFSET 0 8 0\nCHANNELS 3 {turns}" for n in range(1, 20)]
    lines += [*"}" * 20, f"MOTION\nFrames: {len(time_s)}\nFrame Time: {1 / 120}"]
    frames = np.sin(6 * time_s[:, None] + np.arange(63))
    np.savetxt(path, frames, "%.4f", header="\n".join(lines), comments="")


def work(task: str, path: Path) -> None:
    if task == "read_motion":
        from gazelab.recordings.motion import read_motion

        flags = {"segment": "j5", "length_unit": "cm"} if path.suffix == ".bvh" else {}
        read_motion(path, forward="x", **flags)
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
    elif path.suffix == ".bvh":
        bvhio.readAsBvh(str(path))
    elif path.is_dir():
        with AnyReader([path]) as reader:
            for connection, _, data in reader.messages():
                reader.deserialize(data, connection.msgtype)
    else:
        pd.read_csv(path, sep=" " if path.suffix == ".tum" else ",")


def measure(task: str, warm_up: Path, path: Path) -> tuple[float, float]:
    """CPU seconds and megabytes."""
    work(task, warm_up)
    start, before = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    work(task, path)
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return time.process_time() - start, grown / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> None:
    minutes = float(sys.argv[1]) if len(sys.argv) > 1 else 1.0
    rows = [("read_motion", name) for name in ("imu.csv", "walk.tum", "bag", "walk.bvh")]
    rows += [("read_gaze", "gaze.csv"), ("read_gaze", "gaze.asc")]
    pool = multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1)
    with pool, tempfile.TemporaryDirectory() as scratch:
        folders = {size: Path(scratch, str(size)) for size in (0.05, minutes, 10 * minutes)}
        for size, folder in folders.items():
            folder.mkdir()
            pool.apply(write_files, (folder, 60 * size))
        print(f"{'':22}{'minutes':>8}{'s':>8}{'MB':>9}{'peer s':>8}{'peer MB':>9}")
        for task, name in [*rows, ("compare", "gaze.csv")]:
            for size in (minutes, 10 * minutes):
                paths = folders[0.05] / name, folders[size] / name
                tasks = [task] if task == "compare" else [task, "peer"]
                trials = [[pool.apply(measure, (each, *paths)) for each in tasks] for _ in range(5)]
                cells = (f"{seconds:8.3f}{mb:9.0f}" for seconds, mb in np.median(trials, axis=0))
                print(f"{task + ' ' + name:22}{size:8g}", *cells, sep="", flush=True)


if __name__ == "__main__":
    main()
