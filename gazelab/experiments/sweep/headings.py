"""Words for the keys of settings and summaries, which a sweep's report shows as headings."""

from gazelab.paradigms.catalogue import PARADIGMS
from gazelab.sentences import capitalized

EXAM_NORMS = {
    f"{name.replace('-', '_')}_{norm.measure}": (name, norm)
    for name, paradigm in PARADIGMS.items()
    for norm in paradigm.norms
}
"""The paradigm and the norm of each of an exam's figures."""
_KNOWN = {
    "slip_u_deg_s": "horizontal_slip_deg_s",
    "slip_v_deg_s": "vertical_slip_deg_s",
    "unstabilized_slip_deg_s": "slip_with_no_control_deg_s",
    "off_centre_deg": "target's_distance_from_the_image_centre_deg",
    "clean_fraction": "share_of_saccades_that_end_promptly",
    "c1_ms_deg": "growth_of_duration_with_amplitude_ms_deg",
    "c2_ms": "duration_of_the_smallest_saccades_ms",
    "c3": "peak_speed_over_mean_speed",
    "r2_duration": "R²_of_duration",
    "r2_product": "R²_of_peak_speed_×_duration",
    "r2_peak": "R²_of_peak_speed",
    "ran_away_runs": "runs_in_which_the_eye_ran_away",
}
_UNITS = {
    "_ms_deg": "ms/°",
    "_deg_s": "°/s",
    "_rad_s": "rad/s",
    "_m_s2": "m/s²",
    "_deg": "°",
    "_ms": "ms",
    "_mm": "mm",
    "_hz": "Hz",
    "_s": "s",
    "_m": "m",
    "_n": "N",
    "_g": "g",
}
"""By a key's ending. An ending stands before any shorter one that it ends with."""
_WORDS = {
    "weights": "weight of",
    "loss": "loss of",
    "sd": "SD",
    "r2": "R²",
    "p95": "95th percentile of",
    "vor": "VOR",
    "mlf": "MLF",
}


def name_and_unit(key: str) -> tuple[str, str]:
    """("mean error", "°") for `mean_error_deg`. The unit is empty if the key has none."""
    if key in EXAM_NORMS:
        paradigm, norm = EXAM_NORMS[key]
        return f"{norm.words} in the {paradigm} test", norm.unit
    key = _KNOWN.get(key, key)
    ending = next((ending for ending in _UNITS if key.endswith(ending)), "")
    words = [_WORDS.get(word, word) for word in key.removesuffix(ending).split("_")]
    at = [f"at {w[:-3]}°" if w.endswith("deg") and w[:-3].isdigit() else w for w in words]
    return " ".join(at), _UNITS.get(ending, "")


def heading(key: str) -> str:
    """A key as a heading, such as "Mean error (°)"."""
    name, unit = name_and_unit(key)
    return capitalized(name) + (f" ({unit})" if unit else "")


def quantity(key: str, value: object) -> str:
    """A value with its key's unit, such as "0.5 Hz"."""
    unit = name_and_unit(key)[1]
    text = f"{value:g}" if isinstance(value, float) else str(value)
    return f"{text}{' ' * (unit not in ('', '°'))}{unit}"
