"""Compiles some kernels on a second core, while this process compiles others."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numba

from gazelab.cores import has_spare_core
from gazelab.kernels.digest import source_digest

_PROGRAM = """
import gc, os, pkgutil, sys
gc.disable()
sys.modules["scipy"] = None
for task in sys.argv[1:]:
    pkgutil.resolve_name(task)()
os._exit(0)
"""
"""It lives for seconds, so it collects no garbage. numba would import SciPy, for linear algebra."""


@contextlib.contextmanager
def compiling_aside(kernel: Any, *tasks: Callable[[], object]) -> Iterator[None]:
    """If a kernel has never been compiled, another process does the tasks during the block.

    That process leaves machine code in numba's cache, and the block's end waits for it. If it
    fails, each kernel is compiled when it is first called, as any other is.

    Args:
        kernel: One of those that the tasks call.
        tasks: Functions at the top of a module, which call kernels.
    """
    can_start = bool(sys.executable) and not hasattr(sys, "frozen") and has_spare_core()
    if not can_start or not _is_missing_from_cache(kernel):
        yield
        return
    paths = {"PYTHONPATH": os.pathsep.join(sys.path), "NUMBA_CACHE_DIR": numba.config.CACHE_DIR}
    names = [f"{task.__module__}:{task.__name__}" for task in tasks]
    command = [sys.executable, "-P", "-c", _PROGRAM, *names]
    with subprocess.Popen(command, env=os.environ | paths, stderr=subprocess.DEVNULL) as process:
        try:
            yield
            process.wait()
        finally:
            process.kill()


def _is_missing_from_cache(kernel: Any) -> bool:
    """Whether it has a folder for its machine code, and none there."""
    function, folder = kernel.py_func, kernel.stats.cache_path
    name = f"*.{function.__name__}_{source_digest(function.__module__)}-*.nbi"
    return folder is not None and not any(Path(folder).glob(name))
