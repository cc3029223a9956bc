"""What runs in a worker process, local or on a cluster."""

import contextlib
import gc
import os
import signal
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from gazelab import runs
from gazelab.errors import InputError
from gazelab.jobs.key import gazelab_digest, input_digest, input_files
from gazelab.jobs.notices import send_notices

SAVING_TIME_S = 30
"""How long an interrupted job may take to save its progress, before its process is killed."""

_busy, _stopping = threading.Lock(), threading.Event()
_seen_inputs: dict[Path, str | None] = {}


def is_stored(result: Path) -> bool:
    """Whether a job's result, which is one file or a run folder, is complete."""
    return result.is_file() or runs.is_finished(result)


def do_job(
    work: Callable[[Any, Path], object], settings: Any, result: Path, expected_digest: str
) -> None:
    """Call `work(settings, result)`, unless that result is there already."""
    if not result.parent.is_dir():
        raise InputError(
            f"A worker cannot see {result.parent}. Put --out on storage that all workers share."
        )
    if expected_digest != gazelab_digest():
        raise InputError("A worker runs another gazelab. Install this one there, and restart it.")
    with _busy, threadpool_limits(1):
        if _stopping.is_set():
            raise KeyboardInterrupt
        _forget_edited_modules(settings)
        if not is_stored(result):  # A lost worker may have done it.
            work(settings, result)


def _forget_edited_modules(settings: Any) -> None:
    """Have the user's modules imported anew if they changed since this worker's last job."""
    digests = {path: input_digest(path) for path in input_files(settings) if path.suffix == ".py"}
    if any(_seen_inputs.get(path, digest) != digest for path, digest in digests.items()):
        for name, module in list(sys.modules.items()):
            source = vars(module).get("__file__") if module else None
            if source and Path(source).resolve() in digests:
                del sys.modules[name]
    _seen_inputs.update(digests)


def start_worker(stop: Connection, end: Connection, notices: Connection, gc_threshold: int) -> None:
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

    send_notices(notices)
    gc.set_threshold(gc_threshold)  # It collects garbage as seldom as its parent.
    tqdm.set_lock(threading.RLock())  # Its default is a semaphore, which a kill would leak.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.
    signal.signal(signal.SIGTERM, interrupt)
    threading.Thread(target=watch, daemon=True).start()
