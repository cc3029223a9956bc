"""Where a sweep's runs go: processes on this machine, or a Dask cluster."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from gazelab.errors import InputError

CONNECT_TIMEOUT_S = 10


class ProcessPool(ThreadPoolExecutor):
    """A pool in which a process that crashes or is killed fails only the run that it had.

    A `ProcessPoolExecutor` would fail them all, so each thread here drives one of its own.
    """

    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self._pools: dict[int, ProcessPoolExecutor] = {}
        self._context = multiprocessing.get_context("spawn")
        self._stopping, self._stop = self._context.Pipe(duplex=False)

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future:
        return super().submit(self._call, function, *args, **kwargs)

    def close(self) -> None:
        """Drop the runs that wait, interrupt those in progress, and end the processes."""
        self.shutdown(wait=False, cancel_futures=True)
        self._stop.close()
        self.shutdown()
        for pool in self._pools.values():
            pool.shutdown()

    def _call(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        thread = threading.get_ident()
        if thread not in self._pools:
            self._pools[thread] = ProcessPoolExecutor(1, self._context, _watch, (self._stopping,))
        try:
            return self._pools[thread].submit(_interruptible, function, *args, **kwargs).result()
        except BrokenProcessPool:
            del self._pools[thread]
            raise


_busy = threading.Lock()


def _interruptible(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    with _busy:
        return function(*args, **kwargs)


def _watch(stopping: Any) -> None:
    """In a worker: end when the sweep does, even by kill -9, after letting a run save itself."""

    def wait() -> None:
        with contextlib.suppress(EOFError, OSError):
            stopping.recv()
        if _busy.locked():
            signal.raise_signal(signal.SIGTERM)
        with _busy:
            os._exit(0)

    os.environ["TQDM_DISABLE"] = "1"  # Read at import.
    from tqdm import tqdm

    tqdm.set_lock(threading.RLock())  # Its default is a semaphore, which `_exit` would leak.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the sweep's to handle.
    threading.Thread(target=wait, daemon=True).start()


@contextlib.contextmanager
def open_executor(scheduler: str | None, workers: int | None) -> Iterator[Executor]:
    """The executor of the Dask cluster at `scheduler`, or else a pool of local processes."""
    if scheduler is None:
        from gazelab.cores import available_cores

        if workers is not None and workers < 1:
            raise InputError(f"--workers must be at least 1, not {workers}.")
        with contextlib.closing(ProcessPool(workers or available_cores())) as pool:
            yield pool
        return
    if workers is not None:
        raise InputError("A cluster has its own workers. Drop --workers or --scheduler.")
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
    with client:  # Closing it cancels the runs that still wait.
        if not client.nthreads():
            print(f"Waiting for workers to join {scheduler}.", file=sys.stderr)
        yield client.get_executor(pure=False)
