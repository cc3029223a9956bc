"""How the numerical inner loops are compiled, and the types that they share."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

Array = NDArray[np.float64]
Records = NDArray[np.void]
Record = Any


def compiler(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """numba's `njit` with these options. It keeps the machine code on disk wherever it can."""

    def compile_function(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # Neither the package's folder nor the home folder can be written.
            return njit(**options)(function)

    return compile_function


# These are all the flags of "fastmath" but those that assume that no value is NaN or infinite.
_FAST = {"nsz", "arcp", "contract", "afn", "reassoc"}
kernel = compiler(fastmath=_FAST, error_model="numpy")
inlined = compiler(fastmath=_FAST, error_model="numpy", forceinline=True)
exact = compiler(nogil=True)
"""Keeps the order of the arithmetic, and lets other threads run meanwhile."""
