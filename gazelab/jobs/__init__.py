"""The cached parallel map of sweeps and reproductions, on this machine or on a Dask cluster.

A job stores its result under a key, which changes with anything that the result depends on. A job
whose result exists is not run again.
"""

import contextlib
import dataclasses
import functools
import gc
import multiprocessing
import queue
import sys
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from pathlib import Path
from typing import Any

from joblib.externals import loky
from tqdm import tqdm

from gazelab.cores import available_cores
from gazelab.errors import InputError
from gazelab.jobs.key import cache_key, gazelab_digest
from gazelab.jobs.notices import Notices
from gazelab.jobs.worker import SAVING_TIME_S, do_job, is_stored, start_worker

CONNECT_TIMEOUT_S = 10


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
        return is_stored(self.result)


Ending = tuple[Job, BaseException | None]
"""A job that has ended, and why it failed if it did."""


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
        self._notices = Notices()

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
            self._notices.close()

    def start(self, function: Callable[..., Any], *arguments: Any) -> futures.Future:
        """Call a module's function on a worker. Unlike a job's, its result is not stored."""
        if self._executor is None:
            # loky replaces a worker whose memory has grown, between two jobs. Nothing is lost.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
            pipes = self._stop_pipe[0], self._end_pipe[0], self._notices.sender
            self._executor = loky.ProcessPoolExecutor(
                self._count,
                initializer=start_worker,
                initargs=(*pipes, gc.get_threshold()[0]),
                env={"TQDM_DISABLE": "1"},
            )
        return self._executor.submit(function, *arguments)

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
        job.folder.mkdir(parents=True, exist_ok=True)
        return self.start(do_job, job.work, job.settings, job.result, gazelab_digest())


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
