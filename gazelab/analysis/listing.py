"""Donders' and Listing's laws, and the half-angle rule. Quaternions are w, x, y, z."""

import dataclasses

import numpy as np

from gazelab import rotations


@dataclasses.dataclass(frozen=True)
class ListingPlane:
    """The plane r_x = offset + p r_y + q r_z through rotation vectors r, in rad/2."""

    offset: float
    p: float
    q: float
    raw_sd_deg: float
    """The SD of torsion, as the paper reports it."""
    fitted_sd_deg: float
    """The SD of torsion about the plane: its thickness."""


def fit_plane(quat: np.ndarray) -> ListingPlane:
    """Listing's plane through orientations, (N, 4), by least squares."""
    r = rotations.rotation_vector(quat)
    design = np.column_stack([np.ones(len(r)), r[:, 1:]])
    plane = np.linalg.lstsq(design, r[:, 0])[0]
    raw, fitted = (np.degrees(2 * np.arctan(x)).std() for x in (r[:, 0], r[:, 0] - design @ plane))
    return ListingPlane(*map(float, (*plane, raw, fitted)))


def donders_sd_deg(quat: np.ndarray) -> float:
    """The SD of torsion among orientations, (N, 4), that look at one target."""
    return float(np.degrees(rotations.torsion(quat)).std(ddof=1))


def axis_tilt(quat: np.ndarray, velocity: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """How the axis of rotation tilts with gaze. Listing's law gives a slope of one half.

    Takes each saccade's orientation (N, 4) and head-fixed angular velocity (N, 3) at peak speed.
    Returns the gaze's eccentricity across the saccade's direction and the axis's tilt, both (N,)
    in degrees, and the slope between them. The tilt of Listing's plane itself is regressed out.
    """
    gaze, in_plane = rotations.gaze_vector(quat), np.linalg.norm(velocity[:, 1:], axis=1)
    axis = velocity[:, 1:] / in_plane[:, None]
    eccentricity = np.degrees(np.arctan2(-np.sum(axis * gaze[:, 1:], axis=1), gaze[:, 0]))
    tilt = np.degrees(np.arctan2(velocity[:, 0], in_plane))
    slope, *plane = np.linalg.lstsq(np.column_stack([eccentricity, axis]), tilt)[0]
    return eccentricity, tilt - axis @ plane, float(slope)
