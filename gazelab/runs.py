"""Run folders: `config.toml` says how a run was made, and `summary.json` that it finished.

A run writes to a hidden folder, and its files move into place when it is complete. A record holds
the digest of each of them. A later run replaces a file only if it still has that digest.
"""

import base64
import contextlib
import contextvars
import dataclasses
import itertools
import math
import os
import platform
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import filelock

from gazelab import config, files
from gazelab.errors import InputError

SUMMARY_VERSION = RECORD_VERSION = 1
DEFAULT_PARENT = Path("runs")
LIBRARIES = ("gazelab", "mujoco", "dm_control", "numpy", "scipy", "numba", "torch", "tianshou")
CONFIG, SUMMARY, CHECKPOINT = "config.toml", "summary.json", "checkpoint.npz"
RESUMABLE = (CONFIG, CHECKPOINT, "progress.csv", "snapshots/")
"""What an unfinished training has in its folder."""

_PRIVATE = ".gazelab"
_NEW, _OLD, _LOCK = f"{_PRIVATE}/new", f"{_PRIVATE}/old", f"{_PRIVATE}/lock"
_RECORD, _JOURNAL = f"{_PRIVATE}/outputs.json", f"{_PRIVATE}/moves.json"
_settings_files = contextvars.ContextVar[tuple[Path, ...]]("settings files", default=())


@dataclasses.dataclass
class Run:
    """An open run folder, which no other process can open.

    Attributes:
        out: The run's folder.
        command: The command that makes the run.
        config_text: The content of its config.toml.
    """

    out: Path
    command: str
    config_text: str
    _record: dict[str, str]
    """The digest of each file that gazelab has written in `out`, by its name there."""
    _is_replacing: bool
    _leaves_config: bool
    """Whether the config.toml in `out` already holds these settings, and so stays as it is."""
    _extra: tuple[Path, Path] | None = None

    @property
    def path(self) -> Path:
        """Where to write the outputs. `finish` moves them to `out`."""
        return self.out / _NEW

    def extra_output(self, target: Path) -> Path:
        """Where to write a file that the user has named, which `finish` then moves to `target`."""
        target = Path(os.path.realpath(target))
        taken = [_PRIVATE, "figures", *self._record, *_outputs(self.command, self.config_text)]
        # Some file systems ignore letter case.
        file, out = (Path(str(path).lower()) for path in (target, self.out.resolve()))
        if out.is_relative_to(file) or any(file.is_relative_to(out / n.lower()) for n in taken):
            raise InputError(f"The run in {self.out} needs the name {target}. Choose another.")
        self._extra = files.partial_name(target), target
        with files.writing(target):
            self._extra[0].touch()
        return self._extra[0]

    def keep_progress(self) -> None:
        """Move a training's checkpoint and progress to `out`, unless an earlier run is there."""
        if not self._is_replacing:
            self._publish([name for name in _names(self.path) if name.startswith(RESUMABLE)])

    def finish(self, figures: Mapping[str, Any]) -> dict[str, Any]:
        """Write `summary.json`, put the run in the place of any earlier one, and return it."""
        summary = {"version": SUMMARY_VERSION, "command": self.command, **figures}
        files.write_json(self.path / SUMMARY, {**summary, "libraries": versions()})
        outdated = [n for n in self._record if self._is_replacing or not n.startswith(RESUMABLE)]
        self._publish(_names(self.path), outdated)
        return read_summary(self.out)

    def _publish(self, new: Collection[str], outdated: Collection[str] = ()) -> None:
        """Move the `new` files to `out` and remove the `outdated` ones: all of them, or none."""
        record = {name: digest for name, digest in self._record.items() if name not in outdated}
        record |= {name: files.digest(self.path / name) for name in new}
        if self._leaves_config and CONFIG in new:
            if _is_ours(self.out, CONFIG, self._record):
                record[CONFIG] = self._record[CONFIG]
            new, outdated = set(new) - {CONFIG}, set(outdated) - {CONFIG}
        old = {name for name in (*new, *outdated) if _is_ours(self.out, name, self._record)}
        _check_free(self.out, set(new) - old)

        content = {"version": RECORD_VERSION, "command": self.command, "sha256": record}
        files.write_json(self.path / _RECORD, content)
        # The summary marks a finished run, so it is the first to leave and the last to arrive.
        moves = [(n, f"{_OLD}/{n}") for n in sorted({*old, _RECORD}, key=lambda n: n != SUMMARY)]
        moves += [(f"{_NEW}/{n}", n) for n in sorted({*new, _RECORD}, key=lambda n: n == SUMMARY)]
        with files.moved_together(self.out, moves, self.out / _JOURNAL):
            if self._extra and SUMMARY in new:
                with files.writing(self._extra[1]):
                    self._extra[0].replace(self._extra[1])
        self._record = record
        (self.path / CONFIG).unlink(missing_ok=True)
        shutil.rmtree(self.out / _OLD, ignore_errors=True)
        _remove_if_empty(self.out / folder for name in old for folder in Path(name).parents[:-1])


@contextlib.contextmanager
def start(
    out: Path,
    command: str,
    settings: Any,
    *,
    overwrite: bool = False,
    resume: bool = False,
    reads: Iterable[Path] = (),
) -> Iterator[Run]:
    """Open `out` for a run of `command`. An earlier run stays whole until this one finishes.

    Args:
        out: The run's folder.
        command: The command's name.
        settings: Its settings. No file that they name is replaced.
        overwrite: Allow the run to replace an earlier one of this command.
        resume: Go on with the unfinished training in `out`, which has these settings.
        reads: Inputs that the settings do not name.
    """
    settings = config.checked(settings)
    with _locked(out):
        inputs = [*config.input_files(settings).values(), *reads, *_settings_files.get()]
        run = _admit(out, command, config.dumps(settings, command), inputs, overwrite, resume)
        if not (resume and run._is_replacing):
            shutil.rmtree(run.path, ignore_errors=True)
        try:
            files.write_text(run.path / CONFIG, run.config_text)
            yield run
        finally:
            if run._extra:
                with contextlib.suppress(OSError):
                    run._extra[0].unlink()
            is_resumable = (
                (run.path / CHECKPOINT).exists() if run._is_replacing else _can_resume(out)
            )
            if not is_resumable and not (out / _JOURNAL).exists():
                shutil.rmtree(run.path, ignore_errors=True)


@contextlib.contextmanager
def settings_from(path: Path) -> Iterator[None]:
    """Make the runs that start in this block treat a settings file as one of their inputs."""
    token = _settings_files.set((path,))
    try:
        yield
    finally:
        _settings_files.reset(token)


@contextlib.contextmanager
def new_folder(command: str) -> Iterator[Path]:
    """Make the first free one of runs/COMMAND-1, runs/COMMAND-2, ..., and remove it if unused."""
    made = _missing_folders(DEFAULT_PARENT)
    for number in itertools.count(1):
        folder = DEFAULT_PARENT / f"{command.replace(' ', '-')}-{number}"
        with files.writing(folder), contextlib.suppress(FileExistsError):
            folder.mkdir()
            break
    try:
        yield folder
    finally:
        _remove_if_empty([folder, *made])


def latest_training(out: Path) -> Path:
    """The folder with the config.toml and checkpoint of the training that began last in `out`.

    That is `out` itself, unless the training is to replace an earlier one and has not finished.
    """
    if (out / _JOURNAL).exists():
        with _locked(out):  # Taking the lock undoes the moves that a crash cut short.
            pass
    return out / _NEW if command_of(out / _NEW) == "train" else out


def is_finished(folder: Path) -> bool:
    return (folder / SUMMARY).is_file() and not folder.match(_NEW)


def command_of(folder: Path) -> str | None:
    """The command that wrote to `folder`, or None if it is no run folder."""
    path = folder / CONFIG
    command = config.read(path).get("command") if path.is_file() else None
    return command if isinstance(command, str) else None


def read_summary(folder: Path, **types: type) -> dict[str, Any]:
    """A finished run's summary, which must have a value of each of the `types` given by key."""
    path = folder / SUMMARY
    if not path.is_file():
        raise InputError(f"{folder} is not a finished run: it has no summary.json.")
    return files.read_json(path, "summary", SUMMARY_VERSION, command=str, **types)


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {n: metadata.version(n) for n in LIBRARIES}


@contextlib.contextmanager
def _locked(out: Path) -> Iterator[None]:
    """Hold a folder's lock. If nothing is written meanwhile, no folder is left behind."""
    made = _missing_folders(out)
    try:
        try:
            (out / _PRIVATE).mkdir(parents=True, exist_ok=True)
            lock = filelock.FileLock(out / _LOCK).acquire(blocking=False)
        except filelock.Timeout as error:
            raise InputError(f"Another run is writing to {out}. Choose another --out.") from error
        except OSError as error:
            raise InputError(
                f"Cannot write to {out}: {error.strerror}. Choose another --out."
            ) from error
        with lock:
            try:
                files.undo_moves(out, out / _JOURNAL)
                shutil.rmtree(out / _OLD, ignore_errors=True)
                yield
            finally:
                with contextlib.suppress(OSError):
                    (out / _LOCK).unlink()
    finally:
        _remove_if_empty([out / _PRIVATE, *made])


def _admit(
    out: Path, command: str, text: str, inputs: list[Path], overwrite: bool, resume: bool
) -> Run:
    """The run whose config.toml is `text`, unless it would replace something that it may not."""
    earlier, record = _read_record(out)
    if earlier not in (None, command):
        raise InputError(f"{out} holds a `gazelab {earlier}` run. Choose another --out.")
    latest = latest_training(out)
    if earlier and not overwrite:
        if _can_resume(out) and not resume:
            raise InputError(f"{out} holds an unfinished run. Add --resume, or --overwrite.")
        if is_finished(latest if resume else out):
            raise InputError(f"{out} holds a finished run. Choose another --out, or --overwrite.")

    is_replacing = latest != out if resume else overwrite and bool(record)
    leaves_config = (out / CONFIG).is_file() and (
        (resume and not is_replacing and earlier is not None)
        or config.read(out / CONFIG) == config.parse(text, CONFIG)
    )
    names = {*record, *_outputs(command, text)} - ({CONFIG} if leaves_config else set())
    ours = {name for name in names if _is_ours(out, name, record)}
    _check_free(out, names - ours)
    for path in inputs:
        read = [path / SUMMARY, path / "policy.npz"] if path.is_dir() else [path]
        if any(p.exists() and p.samefile(out / name) for p in read for name in ours):
            raise InputError(
                f"The new run in {out} would replace its own input, {path}. Choose another --out."
            )
    return Run(out, command, text, record, is_replacing, leaves_config)


def _can_resume(out: Path) -> bool:
    return (out / _NEW / CHECKPOINT).exists() or (
        (out / CHECKPOINT).exists() and not is_finished(out)
    )


def _is_ours(out: Path, name: str, record: Mapping[str, str]) -> bool:
    """Whether a file is just as gazelab wrote it. A link is never gazelab's."""
    path = out.resolve() / name
    is_inside = path.is_file() and path == path.resolve() and not Path(name).is_absolute()
    return name in record and is_inside and files.digest(path) == record[name]


def _check_free(out: Path, names: Iterable[str]) -> None:
    """Refuse to go on if anything stands at one of these names, or in the place of its folder."""
    for name in sorted(names):
        folders = [out / folder for folder in Path(name).parents[:-1]]
        for path in [*(f for f in folders if f.is_symlink() or not f.is_dir()), out / name]:
            if os.path.lexists(path):
                raise InputError(
                    f"The run would replace {path}, which gazelab did not write or which has "
                    "changed since. Move it away, or choose another --out."
                )


def _outputs(command: str, config_text: str) -> list[str]:
    """The files that a command writes with these settings, other than figures and logs.

    With them, a run is refused before its work and not after. The list need not be complete.
    """
    settings = config.parse(config_text, CONFIG)
    film = settings.get("film")
    video = f"video.{film.get('format')}" if isinstance(film, dict) else "video.mp4"
    if command == "record":
        return [CONFIG, SUMMARY, video]
    snapshots = [f"snapshots/{percent}-percent.npz" for percent in (0, 5, 25)]
    halves = {"saccades": "evaluate", "stabilization": "stabilize"} if command == "demo" else {}
    tables = {
        "train": ["policy.npz", CHECKPOINT, "progress.csv", *snapshots],
        "evaluate": ["saccades.csv", "traces.h5"],
        "stabilize": ["trace.csv"],
        "compare": ["recorded_saccades.csv", "model_saccades.csv"],
        "clinic": ["deviation.csv"],
        "sweep": ["results.csv", "runs.csv"],
        "demo": [f"{f}/{n}" for f, half in halves.items() for n in _outputs(half, "video = true")],
    }.get(command, ["results.csv"])
    optional = {"video": [video], "fit": ["fitted.toml", "policy.npz"], "adapt": ["policy.npz"]}
    asked = [name for switch, names in optional.items() if settings.get(switch) for name in names]
    return [CONFIG, SUMMARY, "report.html", *tables, *asked]


def _read_record(out: Path) -> tuple[str | None, dict[str, str]]:
    """The command that has written to `out`, and the digest of each file that it wrote."""
    if (out / _RECORD).exists():
        stored = files.read_json(out / _RECORD, "record", RECORD_VERSION, command=str, sha256=dict)
        record = {name: d for name, d in stored["sha256"].items() if os.path.lexists(out / name)}
        return stored["command"] if record else None, record
    command = command_of(out)
    names = _unrecorded_outputs(out, command) if command else []
    return command, {name: files.digest(out / name) for name in names}


def _unrecorded_outputs(out: Path, command: str) -> list[str]:
    """The outputs in a run folder with no record, such as one of the first release.

    A file counts if the command writes one of that name, and it is no newer than the summary. A
    figure counts if the report holds a copy of it, and config.toml if it has gazelab's layout.
    """
    text = files.read_text(out / CONFIG, config.MAX_BYTES)
    names = _outputs(command, text)
    if command == "train":
        names += [f"tensorboard/{p.name}" for p in out.glob("tensorboard/events.out.tfevents.*")]
    if is_finished(out) and read_summary(out)["command"] == command:
        end = (out / SUMMARY).stat().st_mtime + 2  # Copying a folder shuffles the times a little.
    elif (out / CHECKPOINT).exists():
        end = math.inf
    else:  # Only its lock file tells a run that had begun from a copy of a config.toml.
        end, names = math.inf, [CONFIG] if (out / ".lock").exists() else []
    names = [n for n in names if (out / n).is_file() and (out / n).stat().st_mtime <= end]
    for report in [Path(name) for name in names if Path(name).name == "report.html"]:
        page = (out / report).read_bytes()
        for figure in (out / report.parent).glob("figures/*.svg"):
            if figure.is_file() and b',%s"' % base64.b64encode(figure.read_bytes()) in page:
                names.append(figure.relative_to(out).as_posix())
    return [name for name in names if name != CONFIG or config.is_as_dumped(text)]


def _names(folder: Path) -> list[str]:
    """The finished files under a folder."""
    found = (path for path in folder.rglob("*") if path.is_file() and not files.is_partial(path))
    return [name for path in found if (name := path.relative_to(folder).as_posix()) != _RECORD]


def _missing_folders(folder: Path) -> list[Path]:
    return [path for path in (folder, *folder.parents) if not os.path.lexists(path)]


def _remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in sorted(folders, key=lambda path: -len(path.parts)):
        with contextlib.suppress(OSError):
            folder.rmdir()
