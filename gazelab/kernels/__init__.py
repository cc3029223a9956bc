"""How the numerical inner loops are compiled, and the types that they share."""

import functools
import logging
from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable
from numpy.typing import NDArray

from gazelab.kernels.digest import source_digest

_IS_TESTED = numba.version_info.short == (0, 68)
"""Whether `one_pass` is known to suit this numba. Any other compiles the same, but more slowly."""
if _IS_TESTED:
    from gazelab.kernels import one_pass

Array = NDArray[np.float64]
Records = NDArray[np.void]
Record = Any
Function = TypeVar("Function", bound=Callable[..., Any])


def compiler(*, allocates: bool = True, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """numba's `njit` with these options. It keeps the machine code on disk wherever it can."""
    if _IS_TESTED:
        options["pipeline_class"] = one_pass.Pipeline
    jit = functools.partial(numba.njit, no_cfunc_wrapper=True, _nrt=allocates, **options)

    def compile_function(function: Callable[..., Any]) -> Any:
        # numba notices a change to a kernel's own file, but not to a function or a constant that
        # it imports. It files machine code under this name, so an upgrade cannot leave it stale.
        name = function.__qualname__
        function.__qualname__ += f"_{source_digest(function.__module__)}"
        try:
            return jit(cache=True)(function)
        except RuntimeError:  # Neither the package's folder nor the home folder can be written.
            return jit()(function)
        finally:
            function.__qualname__ = name

    return compile_function


def inlined(function: Function) -> Function:
    """Compile a function into the kernels that call it, with their options.

    They give its arguments by position, and it neither makes nor returns arrays. Called from
    Python, it stays Python.
    """
    if _IS_TESTED:
        one_pass.register_part(function)
    else:
        register_jitable(error_model="numpy", forceinline=True)(function)
    return function


class _Notice(event.Listener):
    """Logs why the program waits, when it first compiles a kernel."""

    is_given = False

    def on_start(self, compiling: event.Event) -> None:
        module = compiling.data["dispatcher"].py_func.__module__ or ""
        if module.startswith("gazelab.") and not self.is_given:
            self.is_given = True
            logging.getLogger(__name__).info(
                "compiling its inner loops for this machine. Later runs will not wait for that."
            )

    def on_end(self, compiling: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())

# These are all the flags of "fastmath" but those that assume that no value is NaN or infinite.
_FAST = {"nsz", "arcp", "contract", "afn", "reassoc"}
kernel = compiler(fastmath=_FAST, error_model="numpy")
in_place = compiler(fastmath=_FAST, error_model="numpy", allocates=False)
"""A `kernel` that makes no arrays, and fills in those that it is given. It compiles far sooner."""
exact = compiler(nogil=True)
"""Keeps the order of the arithmetic, and lets other threads run meanwhile."""
