"""Slip in the turns of a body that travels, just after them, and on the straight."""

import numpy as np

from gazelab.analysis.slip import CLEAR_VISION_DEG_S, Trace, squares

LEAST_TURN_RATE_DEG_S = 5.0
"""The course counts as turning while its heading changes faster than this."""
SETTLING_TIME = 2.0
"""Seconds after a turn by which the gaze should be steady again."""
PARTS = ("turning", "settling", "straight")


class Turns:
    """Splits a trace, which may come in blocks, into `PARTS`. Each tick is in one of them."""

    def __init__(self, tick: float) -> None:
        self._tick, self._last_turn, self._turned = tick, -np.inf, 0.0
        self._ticks, self._scored, self._clear, self._sums = np.zeros((4, len(PARTS)))

    def add(self, trace: Trace) -> None:
        time, rate = trace["time_s"], np.abs(trace["turn_rate_deg_s"])
        is_turning = rate > LEAST_TURN_RATE_DEG_S
        last_turn = np.maximum.accumulate(np.where(is_turning, time, self._last_turn))
        self._last_turn = last_turn[-1]
        self._turned += float(rate[is_turning].sum()) * self._tick
        part = np.select([is_turning, time - last_turn <= SETTLING_TIME + 1e-9], [0, 1], 2)
        slip = squares(trace)["slip_deg_s"]
        is_scored = np.isfinite(slip) & (time > 0)
        self._ticks += np.bincount(part, time > 0, len(PARTS))
        self._scored += np.bincount(part, is_scored, len(PARTS))
        self._clear += np.bincount(part, is_scored & (slip < CLEAR_VISION_DEG_S**2), len(PARTS))
        self._sums += np.bincount(part[is_scored], slip[is_scored], len(PARTS))

    def summary(self) -> dict[str, float]:
        """The angle turned either way, and each part's length, RMS slip and share of clear vision.

        An empty part has NaN for the last two.
        """
        scored = np.where(self._scored > 0, self._scored, np.nan)
        columns = self._ticks * self._tick, np.sqrt(self._sums / scored), self._clear / scored
        figures = {"turned_deg": self._turned}
        for part, (time, slip, clear) in zip(PARTS, np.transpose(columns).tolist(), strict=True):
            figures |= {f"{part}_s": time, f"{part}_slip_deg_s": slip, f"{part}_clear_share": clear}
        return figures
