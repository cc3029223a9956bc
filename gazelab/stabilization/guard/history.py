"""The last few seconds of a controller's commands and readings."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gazelab.kernels import Array, in_place
from gazelab.stabilization.delay_line import ticks_in_sample

KEPT_TIME = 4.0
LONGEST_GAP = 0.13
"""Readings that are more seconds apart than this are not interpolated."""


class Excerpt(NamedTuple):
    """Signals on one even grid of times, by when each was sent or arrived. NaN marks a gap.

    Each has the shape (signals, samples), with the newest sample last.
    """

    set_points: Array
    encoders: Array
    head_rate: Array
    place: Array


@in_place
def _resample(out: Array, rows: Array, oldest: int, count: int, edges: tuple[int, ...]) -> None:
    """Interpolate each group of columns, by its own stamps, to the times of the last rows.

    `rows` is a ring whose length is a power of 2. Each starts with the stamps, and `edges` bound
    the groups. Before the first reading everything is taken to have been at rest.
    """
    mask, samples = len(rows) - 1, out.shape[1]
    for group in range(len(edges) - 1):
        later = count - 1
        for sample in range(samples - 1, -1, -1):
            time = rows[max(count - samples + sample, oldest) & mask, 0]
            while later > oldest and rows[(later - 1) & mask, group] >= time:
                later -= 1
            new, old = rows[later & mask], rows[(later - 1) & mask]
            gap, is_first = new[group] - old[group], later == oldest or old[group] == -math.inf
            if time <= new[group] and (is_first or gap < LONGEST_GAP):
                share = 0.0 if is_first else (new[group] - time) / gap
                for column in range(edges[group], edges[group + 1]):
                    value = new[column]
                    out[column, sample] = value + share * (old[column] - value)


class History:
    """Keeps about a hundred samples a second, however fast the controller runs.

    Attributes:
        step: Seconds between the samples of a window.
    """

    def __init__(self, joints: int, period: float) -> None:
        self._stride = ticks_in_sample(period)
        self.step = self._stride * period
        self._edges = tuple(np.cumsum([4, joints, joints, 3, 2]).tolist())
        self._kept = math.ceil(KEPT_TIME / self.step)
        self._rows = np.zeros((1 << self._kept.bit_length(), self._edges[-1]))
        self._ticks = self._count = 0

    def record(self, stamps: tuple[float, ...], signals: tuple[Array, ...]) -> None:
        """Add a tick: the stamp and the newest value of each signal of an `Excerpt`."""
        if self._ticks % self._stride == 0:
            np.concatenate((stamps, *signals), out=self._rows[self._count % len(self._rows)])
            self._count += 1
        self._ticks += 1

    def window(self, seconds: float) -> Excerpt:
        edges, oldest = self._edges, max(self._count - self._kept, 0)
        out = np.full((edges[-1], round(seconds / self.step)), np.nan)
        _resample(out, self._rows, oldest, self._count, edges)
        return Excerpt(*[out[start:stop] for start, stop in pairwise(edges)])
