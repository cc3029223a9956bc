"""Run folders: `config.toml` says how a run was made, and `summary.json` that it finished."""

import contextlib
import dataclasses
import itertools
import json
import platform
import shutil
from collections.abc import Iterator, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import filelock

from gazelab import config, files
from gazelab.errors import InputError

SUMMARY_VERSION = 1
DEFAULT_PARENT = Path("runs")
LIBRARIES = ("gazelab", "mujoco", "dm_control", "numpy", "scipy", "numba", "torch", "tianshou")
OUTPUTS = (
    *("summary.json", "config.toml", "report.html", "figures", "video.mp4", "video.gif"),
    *("policy.npz", "checkpoint.npz", "progress.csv", "tensorboard", "saccades.csv", "traces.h5"),
    *("trace.csv", "recorded_saccades.csv", "fitted.toml", "deviation.csv", "results.csv"),
    *("runs.csv", "model_saccades.csv", "snapshots"),
)
"""What commands write. Nothing else in a run folder is ever replaced or removed."""


@dataclasses.dataclass(frozen=True)
class Run:
    """An open run folder, which no other process can open."""

    path: Path
    command: str
    config_text: str

    def finish(self, figures: Mapping[str, Any]) -> dict[str, Any]:
        """Write `summary.json`, which marks the run as finished, and return its content."""
        summary = {"version": SUMMARY_VERSION, "command": self.command, **figures}
        files.write_json(self.path / "summary.json", {**summary, "libraries": versions()})
        return read_summary(self.path)


@contextlib.contextmanager
def start(
    out: Path, command: str, settings: Any, *, overwrite: bool = False, resume: bool = False
) -> Iterator[Run]:
    """Open `out` for a run of `command`, and write its `config.toml`.

    Check the inputs first: `overwrite` removes the earlier run's outputs at once. `resume` keeps
    the outputs of an unfinished run.
    """
    if overwrite:
        _spare_inputs(out, settings)
    run = Run(out, command, config.dumps(config.checked(settings), command))
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(out / ".lock").acquire(blocking=False)
    except filelock.Timeout as error:
        raise InputError(f"Another run is writing to {out}. Choose another --out.") from error
    except OSError as error:
        raise InputError(
            f"Cannot write to {out}: {error.strerror}. Choose another --out."
        ) from error
    with lock:
        _make_room(run, overwrite, resume)
        files.write_text(out / "config.toml", run.config_text)
        yield run


def new_folder(command: str) -> Path:
    """The first of runs/COMMAND-1, runs/COMMAND-2, ... that does not exist."""
    folders = (DEFAULT_PARENT / f"{command.replace(' ', '-')}-{n}" for n in itertools.count(1))
    return next(folder for folder in folders if not folder.exists())


def is_finished(folder: Path) -> bool:
    return (folder / "summary.json").is_file()


def command_of(folder: Path) -> str | None:
    """The command that wrote to `folder`, or None if it is no run folder."""
    path = folder / "config.toml"
    return config.read(path).get("command") if path.is_file() else None


def read_summary(folder: Path) -> dict[str, Any]:
    path = folder / "summary.json"
    if not path.is_file():
        raise InputError(f"{folder} is not a finished run: it has no summary.json.")
    try:
        summary = json.loads(files.read_text(path, 64 * config.MAX_BYTES))
        version = int(summary["version"])
    except (json.JSONDecodeError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a gazelab summary, or is damaged.") from error
    files.check_version(path, version, SUMMARY_VERSION)
    return summary


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {n: metadata.version(n) for n in LIBRARIES}


def _spare_inputs(out: Path, settings: Any) -> None:
    """Refuse to overwrite the run that the settings read from, such as a policy's."""
    folder = out.resolve()
    for name, value in vars(settings).items():
        if isinstance(value, Path):
            path = value.resolve()
            if path == folder or any(path.is_relative_to(folder / output) for output in OUTPUTS):
                flag = name.replace("_", "-")
                raise InputError(
                    f"--overwrite would remove the --{flag} in {out}. Choose another --out."
                )


def _make_room(run: Run, overwrite: bool, resume: bool) -> None:
    out = run.path
    present = [out / name for name in OUTPUTS if (out / name).exists()]
    earlier = command_of(out)
    if present and earlier != run.command:
        holds = f"a `gazelab {earlier}` run" if earlier else f"a {present[0].name} of its own"
        raise InputError(f"{out} holds {holds}. Choose another --out.")
    if not overwrite:
        if is_finished(out):
            raise InputError(f"{out} holds a finished run. Choose another --out, or --overwrite.")
        if (out / "checkpoint.npz").exists() and not resume:
            raise InputError(f"{out} holds an unfinished run. Add --resume, or --overwrite.")
    for path in [*out.glob(".partial-*"), *(present if overwrite else [])]:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
