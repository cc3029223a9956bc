"""What Teixeira, Van Opstal and Bernardino found, and how each finding is tested here."""

from collections.abc import Callable
from operator import itemgetter

import numpy as np

from gazelab.analysis.listing import HUMAN_PLANE_SD_DEG
from gazelab.experiments.reproduce_saccades.findings import Finding
from gazelab.experiments.saccade_criteria import Figures

DURATION, PEAK = itemgetter("duration_15deg_ms"), itemgetter("peak_15deg_deg_s")
VARIANT_NAMES = {
    "reference": "default",
    "duration-10": "higher λ_D",
    "duration-zero": "λ_D = 0",
    "energy-high": "higher λ_E",
    "energy-zero": "λ_E = 0",
    "tension-high": "higher λ_F",
    "multiplicative-noise": "multiplicative noise",
    "additive-noise": "additive noise",
}
"""What the report calls each training that starts from a default eye."""


def _ratio(over: str, under: str) -> Callable[[Figures], float]:
    return lambda figures: figures[over] / figures[under]


def _effect(
    source: str,
    variant: str,
    claim: str,
    measure: tuple[str, Callable[[Figures], float]],
    change: str,
    against: str = "reference",
    otherwise: str = "",
) -> Finding:
    """A variant's figure goes `up`, goes `down`, or stays the `same` within 10%."""
    low, high = {"up": (1, np.inf), "down": (-np.inf, 1), "same": (0.9, 1.1)}[change]
    name = f"{measure[0]}: {VARIANT_NAMES[variant]} / {VARIANT_NAMES[against]}"
    return Finding(
        source, claim, name, variant, measure[1], low, high, against, otherwise=otherwise
    )


_DURATION, _PEAK = ("duration at 15°", DURATION), ("peak speed at 15°", PEAK)
_PRODUCT = ("peak speed × duration / amplitude", itemgetter("c3"))
_THICKNESS = ("SD about the plane", itemgetter("listing_fitted_sd_deg"))
_TIME_TO_PEAK = ("time to peak / duration at 15°", itemgetter("time_to_peak_share_15deg"))
_SATURATION = _ratio("peak_30deg_deg_s", "peak_5deg_deg_s")

FINDINGS = (
    Finding(
        "Fig. 4a",
        "duration grows with amplitude",
        "slope of the fitted line (ms/°)",
        "default",
        itemgetter("c1_ms_deg"),
        low=1,
        human="2.2 to 2.7",
        human_range=(2.2, 2.7),
    ),
    Finding(
        "Fig. 4b",
        "peak speed × duration is proportional to amplitude",
        "R² of that line",
        "default",
        itemgetter("r2_product"),
        low=0.9,
        otherwise=(
            "It holds for the saccades that end promptly. A few large ones end in a slow glide, "
            "and each has several times the usual duration."
        ),
    ),
    Finding(
        "Fig. 4c",
        "peak speed levels off",
        "peak speed at 30° / at 5° (6 if it kept rising)",
        "default",
        _SATURATION,
        high=3,
        human="2.1",
    ),
    Finding(
        "Fig. 4c",
        "vertical saccades are fastest",
        "vertical / horizontal peak speed",
        "default",
        itemgetter("vertical_over_horizontal_peak"),
        low=1,
        human="not faster",
        human_range=(0, 1),
        otherwise=(
            "The paper puts this down to its own robot's tendons. On our eye the two directions "
            "differ by a few percent, and which is faster depends on the seed."
        ),
    ),
    Finding(
        "Fig. 5",
        "oblique saccades are cross-coupled",
        "R² against the cosine",
        "default",
        itemgetter("cross_coupling_r2"),
        low=0.95,
        human="nearly straight",
    ),
    Finding(
        "Fig. 6, 7",
        "pairs act as antagonists",
        "the weakest pair's median correlation",
        "default",
        lambda f: max(f[f"correlation_{pair}"] for pair in ("lr_mr", "sr_ir", "so_io")),
        high=-0.5,
        human="reciprocal",
    ),
    Finding(
        "Fig. 8",
        "Donders' law, to 0.92°",
        "torsion SD at a target, mean over a grid (°)",
        "default",
        itemgetter("donders_sd_deg"),
        high=0.92,
    ),
    Finding(
        "Fig. 9",
        "orientations lie in a plane, to 2.58°",
        "SD about the fitted plane, whole range (°)",
        "plane",
        itemgetter("last_fitted_sd_deg"),
        high=2.58,
        human="about 1",
        human_range=HUMAN_PLANE_SD_DEG,
    ),
    Finding(
        "Fig. 9",
        "the plane thins with training",
        "fitted SD, trained / untrained",
        "stages",
        _ratio("last_fitted_sd_deg", "first_fitted_sd_deg"),
        high=1,
    ),
    Finding(
        "Fig. 9",
        "torsion stays near zero, to 2.58°",
        "SD of torsion with no fit, whole range (°)",
        "plane",
        itemgetter("last_raw_sd_deg"),
        high=2.58,
        otherwise=(
            "Our plane is tilted. With a human eye's oblique muscles, the orientation of least "
            "tension intorts by about a fifth of a degree for each degree of elevation, and a raw "
            "SD counts that tilt as scatter. The paper's robot eye has another geometry."
        ),
    ),
    Finding(
        "Section II-A",
        "larger saccades peak earlier in their course",
        "time to peak / duration, at 30° / at 5°",
        "default",
        _ratio("time_to_peak_share_30deg", "time_to_peak_share_5deg"),
        high=1,
        human="0.45 up to 10°, 0.20 from 50°",
    ),
    Finding(
        "Beyond the paper",
        "the half-angle rule",
        "axis tilt / eccentricity",
        "default",
        itemgetter("half_angle_slope"),
        0.36,
        0.64,
        human="0.50 ± 0.07",
        human_range=(0.36, 0.64),
    ),
    _effect("Fig. 10a", "duration-10", "a higher λ_D shortens saccades", _DURATION, "down"),
    _effect(
        "Fig. 10b",
        "duration-10",
        "a higher λ_D does not change peak speed × duration",
        _PRODUCT,
        "same",
    ),
    _effect("Fig. 10c", "duration-10", "a higher λ_D raises peak speed", _PEAK, "up"),
    _effect("Section IV-E", "energy-high", "a higher λ_E lengthens saccades", _DURATION, "up"),
    _effect("Section IV-E", "energy-high", "a higher λ_E lowers peak speed", _PEAK, "down"),
    Finding(
        "Section IV-E",
        "with λ_E = 0 all durations are the same",
        "duration at 30° / at 5°",
        "energy-zero",
        _ratio("duration_30deg_ms", "duration_5deg_ms"),
        0.8,
        1.25,
        otherwise=(
            "Small saccades approach the shortest pulse that the action scaling allows. Large "
            "ones shorten slowly as training goes on, since a millisecond earns very little."
        ),
    ),
    Finding(
        "Section IV-E",
        "with λ_E = 0 peak speed does not level off",
        "peak speed at 30° / at 5° (6 if it kept rising)",
        "energy-zero",
        _SATURATION,
        low=4.8,
        otherwise="Large saccades had not reached the shortest pulse when the training ended.",
    ),
    _effect(
        "Section IV-E",
        "tension-high",
        "a higher λ_F does not change the main sequence",
        _PEAK,
        "same",
    ),
    _effect(
        "Section IV-E", "tension-high", "a higher λ_F thins Listing's plane", _THICKNESS, "down"
    ),
    _effect(
        "Fig. 11a",
        "multiplicative-noise",
        "multiplicative noise lengthens saccades",
        _DURATION,
        "up",
    ),
    _effect(
        "Fig. 11b", "multiplicative-noise", "multiplicative noise lowers peak speed", _PEAK, "down"
    ),
    _effect(
        "Fig. 11c",
        "multiplicative-noise",
        "multiplicative noise brings the peak earlier",
        _TIME_TO_PEAK,
        "down",
    ),
    _effect(
        "Fig. 12a",
        "additive-noise",
        "with λ_D = 0, additive noise shortens saccades",
        _DURATION,
        "down",
        "duration-zero",
        (
            "With no cost of duration, both eyes save energy with a weak pulse and then glide, so "
            "neither meets the duration rule before the trial's 400 ms are up. The noise acts only "
            "while a pulse lasts, so it shortens the pulse and not the glide."
        ),
    ),
    _effect(
        "Fig. 12b",
        "additive-noise",
        "with λ_D = 0, additive noise raises peak speed",
        _PEAK,
        "up",
        "duration-zero",
    ),
)
