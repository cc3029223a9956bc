"""How soon and how steadily the gaze rests on a target after each of its jumps."""

from itertools import pairwise

import numpy as np

from gazelab.analysis.slip import CLEAR_VISION_DEG_S, Trace

SETTLING_TIME = 0.3
"""Seconds after a jump at which the gaze should be on target, and from which slip is scored."""
ON_TARGET_DEG = 1.0
LEAST_JUMP_DEG, LEAST_JUMP_M = 5.0, 0.02
"""A target has jumped when within a tick it moves this far in the image, and in the room."""
_COLUMNS = (
    *("time_s", "true_u_deg", "true_v_deg", "target_x_m", "target_y_m", "target_z_m"),
    *("slip_u_deg_s", "slip_v_deg_s", "slip_torsion_deg_s"),
)


class Settling:
    """Marks the ticks within `SETTLING_TIME` of a jump, in a trace that may come in blocks."""

    def __init__(self) -> None:
        self._last_tick, self._last_jump = np.zeros((0, 6)), -np.inf

    def __call__(self, trace: Trace) -> np.ndarray:
        """1 at those ticks, and 0 at the others."""
        ticks = np.vstack([self._last_tick, np.column_stack([trace[n] for n in _COLUMNS[:6]])])
        jumps, time = np.r_[self._last_jump, ticks[_ticks_before_jumps(ticks), 0]], trace["time_s"]
        self._last_tick, self._last_jump = ticks[-1:], jumps[-1]
        return (time - jumps[np.searchsorted(jumps, time) - 1] < SETTLING_TIME + 1e-9).astype(float)


class GazeShifts:
    """A row for each jump in a trace, which may come in blocks."""

    def __init__(self) -> None:
        self._rows: list[dict[str, float]] = []
        self._open = np.zeros((0, len(_COLUMNS) + 1))

    def add(self, trace: Trace) -> None:
        saccades = trace.get("saccade_count", np.zeros(len(trace["time_s"])))
        ticks = np.vstack(
            [self._open, np.column_stack([*map(trace.__getitem__, _COLUMNS), saccades])]
        )
        before_jumps = _ticks_before_jumps(ticks)
        for before, last in pairwise(before_jumps):
            self._rows += _measured(ticks[before : last + 1])
        self._open = ticks[before_jumps[-1] if len(before_jumps) else -1 :]

    def rows(self) -> list[dict[str, float]]:
        """Each jump that was followed by more than `SETTLING_TIME` of the trace."""
        return self._rows + _measured(self._open)


def summarize(rows: list[dict[str, float]]) -> dict[str, float]:
    """Figures over jumps. Slip is the RMS over all the time that they score."""
    if not rows:
        return {"jumps": 0}
    table = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    on_target = (table["error_deg"] <= ON_TARGET_DEG) & (table["saccades"] <= 2)
    slips = {
        name: float(np.sqrt(np.average(table[name] ** 2, weights=table["scored_s"])))
        for name in ("slip_deg_s", "slip_torsion_deg_s")
    }
    return {
        "jumps": len(rows),
        "on_target_share": float(on_target.mean()),
        "clear_share": float(np.mean(on_target & (table["slip_deg_s"] < CLEAR_VISION_DEG_S))),
        "mean_error_deg": float(table["error_deg"].mean()),
        "mean_saccades": float(table["saccades"].mean()),
        **slips,
    }


def _ticks_before_jumps(ticks: np.ndarray) -> np.ndarray:
    steps = np.diff(ticks[:, 1:6], axis=0)
    in_image, in_room = (np.linalg.norm(part, axis=1) for part in np.split(steps, [2], axis=1))
    return np.flatnonzero((in_image > LEAST_JUMP_DEG) & (in_room > LEAST_JUMP_M))


def _measured(ticks: np.ndarray) -> list[dict[str, float]]:
    """The jump between the first two ticks, timed from the earlier one, if it can be scored."""
    time, u, v, _, _, _, slip_u, slip_v, torsion, saccades = ticks.T
    settled = np.searchsorted(time, time[0] + SETTLING_TIME - 1e-9)
    if settled + 1 >= len(time):
        return []
    after = slice(settled + 1, None)
    row = {
        "time_s": time[0],
        "jump_deg": np.hypot(u[1] - u[0], v[1] - v[0]),
        "error_deg": np.hypot(u[settled], v[settled]),
        "saccades": saccades[-1] - saccades[0],
        "slip_deg_s": np.sqrt(np.mean(slip_u[after] ** 2 + slip_v[after] ** 2)),
        "slip_torsion_deg_s": np.sqrt(np.mean(torsion[after] ** 2)),
        "scored_s": time[-1] - time[settled],
    }
    return [{name: float(value) for name, value in row.items()}]
