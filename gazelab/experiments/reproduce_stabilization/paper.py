"""The figures of Vannucci et al. 2017, Bioinspiration & Biomimetics 12(6) 065001.

All are RMS values, under the names of the figures that ours are reported as. The paper reads the
head's angles from its IMU, and the slip from pixels.
"""

import numpy as np

Table = dict[str, tuple[float, ...]]

FREQUENCIES = (0.3, 0.5, 0.7, 0.85, 1.0, 1.2, 1.4, 1.5)

TABLE_1: Table = {
    "base_pitch_deg_s": (9.46, 15.79, 18.58, 22.54, 25.66, 29.62, 34.98, 39.70),
    "head_pitch_deg": (0.32, 0.17, 0.18, 0.32, 0.78, 0.78, 1.21, 2.59),
    "head_pitch_deg_s": (1.16, 1.40, 1.78, 3.33, 7.31, 11.17, 15.74, 28.68),
    "true_v_deg": (0.29, 0.30, 0.34, 0.48, 1.15, 2.61, 2.06, 3.55),
    "slip_v_deg_s": (0.94, 1.06, 1.01, 0.99, 2.20, 7.94, 9.44, 27.16),
}
TABLE_2: Table = {
    "base_pitch_deg_s": (13.34, 22.32, 31.10, 37.69, 44.26, 52.83, 61.40, 65.52),
    "head_roll_deg": (0.18, 0.31, 0.30, 0.30, 0.60, 0.13, 0.12, 0.53),
    "head_roll_deg_s": (0.69, 1.80, 1.99, 2.25, 3.90, 1.96, 2.19, 5.95),
    "head_pitch_deg": (0.51, 0.39, 0.23, 0.51, 0.31, 0.42, 0.13, 0.56),
    "head_pitch_deg_s": (1.26, 1.94, 1.66, 3.13, 2.71, 3.89, 2.44, 6.22),
    "head_yaw_deg": (0.14, 0.13, 0.13, 0.17, 0.03, 0.09, 0.17, 0.30),
    "head_yaw_deg_s": (0.53, 0.53, 0.95, 1.35, 0.54, 1.92, 2.70, 4.32),
    "true_u_deg": (4.83, 4.83, 4.79, 4.80, 4.84, 4.84, 4.84, 4.83),
    "slip_u_deg_s": (2.26, 3.81, 5.30, 7.56, 8.13, 11.21, 15.24, 17.54),
    "true_v_deg": (2.29, 2.29, 2.30, 2.27, 2.31, 2.29, 2.29, 2.30),
    "slip_v_deg_s": (0.85, 1.59, 2.60, 3.22, 4.31, 4.59, 5.83, 6.18),
}
TABLE_3_ROWS = (("on", True), ("on", False), ("off", True), ("off", False))
"""Torso position control, and whether gaze was stabilized."""
TABLE_3: Table = {
    "head_pitch_deg": (0.19, 0.47, 0.38, 1.91),
    "head_pitch_deg_s": (1.62, 3.06, 1.68, 5.85),
    "head_roll_deg": (0.33, 0.61, 0.88, 0.94),
    "head_roll_deg_s": (1.46, 2.59, 2.84, 4.12),
    "true_v_deg": (0.29, 0.76, 0.27, 0.78),
    "slip_v_deg_s": (3.23, 6.58, 3.34, 8.20),
}
ONE_REFLEX_SLIP = {"vor": 7.86, "vcr": 4.01}
MOVING_TARGET_SLIP = 3.69


def row(table: Table, index: int) -> dict[str, float]:
    return {name: column[index] for name, column in table.items()}


def walk_slip(torso_control: str, stabilized: bool) -> float:
    """Table 3's vertical slip, with torso control "on" or "off"."""
    return TABLE_3["slip_v_deg_s"][TABLE_3_ROWS.index((torso_control, stabilized))]


def slip(rig: str, frequency: float) -> float:
    """Vertical slip on the platform, or both axes' on the torso, interpolated; NaN past 1.5 Hz."""
    both = np.hypot(TABLE_2["slip_u_deg_s"], TABLE_2["slip_v_deg_s"])
    slips = TABLE_1["slip_v_deg_s"] if rig == "platform" else both
    return float(np.interp(frequency, FREQUENCIES, slips, right=np.nan))
