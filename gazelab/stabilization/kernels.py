"""How the numerical inner loops are compiled, and the types they share."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

Array = NDArray[np.float64]
Records = NDArray[np.void]
Record = Any

# Everything that "fastmath" allows except assuming that no value is NaN or infinite.
_OPTIONS = {"cache": True, "error_model": "numpy"}
_FAST = {"nsz", "arcp", "contract", "afn", "reassoc"}
kernel = njit(fastmath=_FAST, **_OPTIONS)
inlined = njit(fastmath=_FAST, forceinline=True, **_OPTIONS)
