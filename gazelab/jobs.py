"""The cached parallel map of sweeps and reproductions, on this machine or on a Dask cluster.

A job stores its result under a key, which changes with anything that the result depends on. A job
whose result exists is not run again.
"""

import ast
import contextlib
import dataclasses
import functools
import hashlib
import importlib.machinery
import importlib.util
import multiprocessing
import os
import queue
import re
import signal
import sys
import sysconfig
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from joblib.externals import loky
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from gazelab import config, files, runs
from gazelab.cores import available_cores
from gazelab.errors import InputError

CONNECT_TIMEOUT_S = 10
SAVING_TIME_S = 30
"""How long an interrupted job may take to save its progress, before its process is killed."""
_PACKAGE = Path(__file__).parent


@dataclasses.dataclass(frozen=True)
class Job:
    """A call of `work(settings, result)`.

    Attributes:
        work: A module's function. It writes `result`: a run folder, or else one file, atomically.
        settings: A dataclass with all that `work` is told.
        folder: Where the results of such jobs are kept.
        name: The result's name in that folder, in which `{key}` stands for the cache key.
    """

    work: Callable[[Any, Path], object]
    settings: Any
    folder: Path
    name: str

    @functools.cached_property
    def key(self) -> str:
        return cache_key(self.settings)

    @property
    def result(self) -> Path:
        return self.folder.absolute() / self.name.format(key=self.key)

    @property
    def is_done(self) -> bool:
        return self.result.is_file() or runs.is_finished(self.result)


Ending = tuple[Job, BaseException | None]
"""A job that has ended, and why it failed if it did."""


def cache_key(settings: Any) -> str:
    """A digest of the settings, the content of their inputs, gazelab, and the library versions."""
    inputs = [_digest(path) for path in input_files(settings)]
    parts = (config.to_dict(settings), inputs, _gazelab_digest(), _versions())
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def input_files(settings: Any) -> list[Path]:
    """The files and the user's modules that the settings name, and those that they name in turn."""
    found = [p / "policy.npz" if p.is_dir() else p for p in config.input_files(settings).values()]
    for _, value in config.entries(settings):
        if isinstance(value, str) and re.fullmatch(r"\w[\w.]*:\w+", value):
            found += _module_files(value.partition(":")[0])
    distinct: dict[Path, None] = {}
    for path in found:  # The list grows as it is read.
        with contextlib.suppress(OSError, ValueError, SyntaxError):  # Its job will report this.
            if path.is_file() and path.resolve() not in distinct:
                distinct[path.resolve()] = None
                found.extend(_files_named_in(path))
    return list(distinct)


class Workers(contextlib.AbstractContextManager):
    """Where jobs run, each on one core. Leaving the `with` block stops those in progress.

    Args:
        count: The number of local processes. By default, one a core.
        scheduler: The address of a Dask scheduler, whose workers then do the jobs.
    """

    def __init__(self, count: int | None = None, scheduler: str | None = None) -> None:
        if count is not None and count < 1:
            raise InputError(f"--workers must be at least 1, not {count}.")
        if count is not None and scheduler is not None:
            raise InputError("A cluster has its own workers. Drop --workers or --scheduler.")
        self._count = count or available_cores()
        self._client = None if scheduler is None else _connect(scheduler)
        self._executor: Any = self._client and self._client.get_executor(pure=False)
        self._running: dict[futures.Future, Job] = {}
        # A local worker learns from the closing of these that it must stop, and then end.
        self._stop_pipe, self._end_pipe = (multiprocessing.Pipe(duplex=False) for _ in range(2))

    def __exit__(self, *error: object) -> None:
        try:
            self._stop_pipe[1].close()
            if self._client is None:
                futures.wait(self._running, SAVING_TIME_S)
        finally:
            if self._client is not None:
                self._client.close()  # This cancels the jobs that still wait.
            elif self._executor is not None:
                self._executor.shutdown(kill_workers=True)
            self._end_pipe[1].close()

    def complete(self, jobs: Iterable[Job], unit: str) -> None:
        """Do the jobs that are not done, and raise the first failure."""
        for _, failure in self.attempt(jobs, unit):
            if failure is not None:
                raise failure

    def attempt(self, jobs: Iterable[Job], unit: str) -> Iterator[Ending]:
        """Do the jobs that are not done, and yield each as it ends. `unit` labels the progress."""
        waiting = deque({job.result: job for job in jobs if not job.is_done}.values())
        groups = [waiting]
        with tqdm(total=len(waiting), unit=unit, disable=None if waiting else True) as progress:
            while groups:
                for job, failure in self._attempt_group(groups):
                    progress.update()
                    yield job, failure or _set_aside_if_outdated(job)

    def _attempt_group(self, groups: list[deque[Job]]) -> Iterator[Ending]:
        """Run the last group of jobs until it is done, or a local process crashes.

        A crash ends every job in progress, and does not say whose it was. Those jobs are added as
        two new groups, and so on by halves, until the one that crashes has run alone.
        """
        waiting, ended = groups.pop(), queue.SimpleQueue[futures.Future]()
        at_once = len(waiting) if self._client else self._count
        lost: list[Job] = []
        is_broken = False
        while self._running or (waiting and not is_broken):
            if waiting and not is_broken and len(self._running) < at_once:
                try:
                    future = self._submit(waiting[0])
                except loky.BrokenProcessPool:
                    is_broken = True
                    continue
                self._running[future] = waiting.popleft()
                future.add_done_callback(ended.put)
                continue
            future = ended.get()
            job, failure = self._running.pop(future), future.exception()
            if isinstance(failure, loky.BrokenProcessPool):
                is_broken = True
                lost.append(job)
            else:
                yield job, failure
        if is_broken:
            self._executor.shutdown()
            self._executor = None
            groups.append(waiting)
        if len(lost) == 1:
            crash = InputError("Its process crashed or was killed, perhaps for want of memory.")
            yield lost[0], crash
        elif lost:
            groups += [deque(lost[::2]), deque(lost[1::2])]

    def _submit(self, job: Job) -> futures.Future:
        if self._executor is None:
            self._executor = loky.ProcessPoolExecutor(
                self._count,
                initializer=_start_worker,
                initargs=(self._stop_pipe[0], self._end_pipe[0]),
                env={"TQDM_DISABLE": "1"},
            )
        job.folder.mkdir(parents=True, exist_ok=True)
        return self._executor.submit(_do, job, job.result, _gazelab_digest())


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            '--scheduler needs Dask. In the gazelab checkout, run: pip install ".[cluster]"'
        ) from error
    try:
        client = Client(scheduler, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler} ({error}). Give the address that "
            "`dask scheduler` printed, such as tcp://127.0.0.1:8786."
        ) from error
    if not client.nthreads():
        print(f"Waiting for workers to join {scheduler}.", file=sys.stderr)
    return client


def _set_aside_if_outdated(job: Job) -> InputError | None:
    """Take a result out of the cache if its input was edited after the key was made."""
    if cache_key(job.settings) == job.key:
        return None
    job.result.rename(job.result.with_name(f"{job.result.name}-outdated-{time.time_ns()}"))
    return InputError("One of its input files changed meanwhile. Run the command again.")


# What runs in a worker.

_busy, _stopping = threading.Lock(), threading.Event()
_seen_inputs: dict[Path, str | None] = {}


def _do(job: Job, result: Path, gazelab_digest: str) -> None:
    if not result.parent.is_dir():
        raise InputError(
            f"A worker cannot see {result.parent}. Put --out on storage that all workers share."
        )
    if gazelab_digest != _gazelab_digest():
        raise InputError("A worker runs another gazelab. Install this one there, and restart it.")
    with _busy, threadpool_limits(1):
        if _stopping.is_set():
            raise KeyboardInterrupt
        _forget_edited_modules(job.settings)
        if not (result.is_file() or runs.is_finished(result)):  # A lost worker may have done it.
            job.work(job.settings, result)


def _forget_edited_modules(settings: Any) -> None:
    """Have the user's modules imported anew if they changed since this worker's last job."""
    digests = {path: _digest(path) for path in input_files(settings) if path.suffix == ".py"}
    if any(_seen_inputs.get(path, digest) != digest for path, digest in digests.items()):
        for name, module in list(sys.modules.items()):
            source = vars(module).get("__file__") if module else None
            if source and Path(source).resolve() in digests:
                del sys.modules[name]
    _seen_inputs.update(digests)


def _start_worker(stop: Connection, end: Connection) -> None:
    """Make a local worker end with its parent, even after kill -9, once its job is saved."""

    def interrupt(*_: object) -> None:
        if _busy.locked():
            raise KeyboardInterrupt("It was stopped.")

    def watch() -> None:
        with contextlib.suppress(EOFError, OSError):
            stop.recv()
        _stopping.set()
        os.kill(os.getpid(), signal.SIGTERM)
        with contextlib.suppress(EOFError, OSError):
            end.recv()
        _busy.acquire(timeout=SAVING_TIME_S)
        os._exit(0)

    tqdm.set_lock(threading.RLock())  # Its default is a semaphore, which a kill would leak.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.
    signal.signal(signal.SIGTERM, interrupt)
    threading.Thread(target=watch, daemon=True).start()


# What goes into the cache key.

_versions = functools.cache(runs.versions)


@functools.cache
def _gazelab_digest() -> str:
    """A digest of gazelab's code, models, gains, presets and shipped policies."""
    paths = [p for p in _PACKAGE.rglob("*") if p.is_file() and p.parent.name != "__pycache__"]
    named = sorted((p.relative_to(_PACKAGE).as_posix(), files.digest(p)) for p in paths)
    return hashlib.sha256(ascii(named).encode()).hexdigest()


def _digest(path: Path) -> str | None:
    """The digest of an input, which is read again only if it has changed. None if unreadable."""
    try:
        status = path.stat()
        stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return _stamped_digest(path, stamp) if path.is_file() else None
    except OSError:
        return None


@functools.lru_cache(maxsize=4096)
def _stamped_digest(path: Path, stamp: tuple[int, ...]) -> str:
    return files.digest(path)


def _files_named_in(path: Path) -> Iterator[Path]:
    """A module's imports other than installed libraries, a model's parts, or a table's sidecars."""
    if path.suffix == ".py":
        libraries = [sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib")]
        for node in ast.walk(ast.parse(path.read_bytes())):
            modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            if isinstance(node, ast.ImportFrom) and node.module and not node.level:
                modules = [node.module]
            for module in modules:
                yield from _module_files(module, path.parent, libraries)
    elif path.suffix.lower() in (".xml", ".urdf", ".mjcf"):
        yield from _model_parts(path)
    elif path.suffix.lower() == ".toml":
        texts = [value for _, value in config.entries(config.read(path)) if isinstance(value, str)]
        yield from (path.parent / text for text in texts if os.path.lexists(path.parent / text))
    elif ".tsv" in path.name.lower():  # BIDS describes a table in files beside it or above it.
        *entities, kind = path.name.partition(".")[0].split("_")
        for folder in list(path.absolute().parents)[:4]:
            sidecars = sorted([*folder.glob(f"*{kind}.json"), *folder.glob("*channels.tsv")])
            yield from (p for p in sidecars if set(p.name.split("_")[:-1]) <= set(entities))


def _model_parts(model: Path) -> list[Path]:
    """Every place where a model's included files, meshes and textures may be."""
    sources, folders, names = [model], [Path()], []
    for source in sources:  # The list grows as it is read.
        folders.append(source.parent)
        for element in ElementTree.parse(source).iter():
            folders += [Path(value) for key, value in element.items() if key.endswith("dir")]
            names += [value for key, value in element.items() if key.startswith("file")]
            if element.tag == "include":
                places = [(f.parent / element.get("file", "")).resolve() for f in (model, source)]
                sources += [place for place in places if place.is_file() and place not in sources]
    return [model.parent / folder / name for folder in folders for name in names]


def _module_files(module: str, beside: Path = Path(), skipped: Iterable[str] = ()) -> list[Path]:
    """The source files of a module's whole package, found without running any of them."""
    name = module.partition(".")[0]
    if name in ("gazelab", "__main__"):
        return []
    folders = [str(Path.cwd()), str(beside)]
    spec = importlib.util.find_spec(name) or importlib.machinery.PathFinder.find_spec(name, folders)
    if spec is None:
        return []
    places = spec.submodule_search_locations or ([str(spec.origin)] if spec.has_location else [])
    own = [p for p in map(Path, places) if not any(p.is_relative_to(s) for s in skipped)]
    return [file for p in own for file in (sorted(p.rglob("*.py")) if p.is_dir() else [p])]
