"""Figures of Donders' and Listing's laws. Angles are twice the rotation vector's arctangent."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from gazelab import rotations
from gazelab.analysis import listing
from gazelab.reporting import style
from gazelab.reporting.saccade_figures import dots


def listing_figure(groups: Mapping[str, np.ndarray]) -> Figure:
    """Each group's orientations (N, 4): from the front, from the side, and along its own plane."""
    figure, (front, side, edge) = style.figure(1, 3, height=3.2)
    for label, quat in groups.items():
        plane, r = listing.fit_plane(quat), rotations.rotation_vector(quat)
        azimuth, elevation = np.degrees(rotations.gaze_angles(quat)).T
        torsion = np.degrees(rotations.torsion(quat))
        planar = np.degrees(2 * np.arctan(plane.offset + r[:, 1:] @ [plane.p, plane.q]))
        dots(front, azimuth, elevation)
        dots(side, torsion, elevation)
        dots(edge, torsion - planar, elevation, label=f"{label}: SD {plane.fitted_sd_deg:.2f}°")
    front.set(xlabel="Azimuth (°)", ylabel="Elevation (°)")
    reach = max(15, *np.abs(side.get_xlim()))
    side.set(xlabel="Torsion (°)", ylabel="Elevation (°)", xlim=(-reach, reach))
    edge.set(
        xlabel="Torsion from the fitted plane (°)", ylabel="Elevation (°)", xlim=(-reach, reach)
    )
    style.legend_above(figure, edge, columns=2, markerscale=2.5)
    return figure


def donders_figure(quat: np.ndarray) -> Figure:
    """Paths of orientations (N, T, 4) that all end at one target."""
    figure, (path, twist, final) = style.figure(1, 3, height=3.0)
    gaze, torsion = np.degrees(rotations.gaze_angles(quat)), np.degrees(rotations.torsion(quat))
    for i in range(min(len(quat), 6)):
        path.plot(*gaze[i].T)
        twist.plot(np.arange(quat.shape[1]) / 1000, torsion[i])
    path.plot(*gaze[:, -1].mean(axis=0), "s", color=style.BLACK, fillstyle="none", markersize=8)
    path.set(xlabel="Azimuth (°)", ylabel="Elevation (°)")
    twist.set(xlabel="Time (s)", ylabel="Torsion (°)")
    final.hist(torsion[:, -1], 15)
    final.set(xlabel="Final torsion (°)", ylabel="Paths")
    return figure


def half_angle_figure(eccentricity_deg: np.ndarray, tilt_deg: np.ndarray, slope: float) -> Figure:
    figure, axes = style.figure(height=3.2)
    dots(axes, eccentricity_deg, tilt_deg, label=f"model: slope {slope:.2f}")
    ends = np.array([eccentricity_deg.min(), eccentricity_deg.max()])
    axes.plot(ends, ends / 2, "--", color=style.BLACK, label="half angle")
    axes.set(xlabel="Eccentricity across the saccade (°)", ylabel="Tilt of its axis (°)")
    axes.legend()
    return figure
