"""traces.h5: each saccade's orientation, commands and tensions, at 1 ms from pulse onset."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

import h5py
import numpy as np

from gazelab import files
from gazelab.envs.saccade.saccades import SAMPLE_S
from gazelab.envs.saccade.trial import Measured
from gazelab.errors import InputError
from gazelab.models.eye.settings import MUSCLES

VERSION = 1
_WIDTHS = {"quat": (4,), "command": (6,), "tension_n": (6,), "speed_deg_s": ()}


@contextlib.contextmanager
def writing(path: Path, samples: int) -> Iterator[Callable[[Measured], None]]:
    """Yield a function that appends saccades, so that memory does not grow with their number."""
    with files.atomic(path) as partial, partial.open("w+b") as raw, h5py.File(raw, "w") as file:
        file.attrs.update(version=VERSION, muscles=" ".join(MUSCLES))
        file["time_s"] = np.arange(samples) * SAMPLE_S
        shapes = {name: (samples, *width) for name, width in _WIDTHS.items()}
        sets = [
            file.create_dataset(name, (0, *row), "f8", maxshape=(None, *row), chunks=(16, *row))
            for name, row in shapes.items()
        ]

        def append(part: Measured) -> None:
            arrays = part.quat, part.command, part.tension, np.degrees(part.speed)
            for dataset, array in zip(sets, arrays, strict=True):
                dataset.resize(len(dataset) + len(part), axis=0)
                dataset[-len(part) :] = array

        yield append


def read(path: Path, count: int | None = None) -> dict[str, np.ndarray]:
    """The first `count` saccades of a traces file, by dataset name."""
    try:
        with h5py.File(path, "r") as file:
            files.check_version(path, file.attrs["version"], VERSION)
            return {"time_s": file["time_s"][:], **{name: file[name][:count] for name in _WIDTHS}}
    except (OSError, KeyError) as error:
        raise InputError(f"{path} is missing or damaged. Run `gazelab evaluate` again.") from error
