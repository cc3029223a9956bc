"""The clinic's report."""

from typing import Any

import numpy as np

from gazelab.experiments.clinic.saccades import AMPLITUDE_DEG, DIRECTIONS
from gazelab.experiments.clinic.settings import ClinicSettings
from gazelab.models.eye.geometry import OUT_OF_ORBIT
from gazelab.reporting import clinic_figures as plots
from gazelab.reporting.page import Section, write_report
from gazelab.runs import Run

Table = dict[str, np.ndarray]

NOTICE = "This is a research and teaching model. It is not for planning a patient's surgery."
CARDINAL_DEG = 20
SENSES = {
    "horizontal_deg": ("inward", "outward"),
    "vertical_deg": ("up", "down"),
    "torsion_deg": ("extorted", "intorted"),
}
"""The words for a positive and for a negative deviation."""
HEADINGS = {
    "horizontal_deg": "Inward, °",
    "horizontal_pd": "Inward, Δ",
    "vertical_deg": "Up, °",
    "vertical_pd": "Up, Δ",
    "torsion_deg": "Extorsion, °",
}
HESS = (
    "Each chart shows where one eye points while the other fixates the grey points, 15° and 30° "
    "from straight ahead, as the subject sees them. The right eye's field is the primary "
    "deviation. The left eye's is the secondary one, and lacks any point that the right eye "
    "cannot reach."
)
HERING = (
    f"The right eye's misalignment while the left looks {CARDINAL_DEG}° to each side. By Hering's "
    "law it gets the commands that a healthy right eye would need for that gaze. Inward is "
    "esotropia and up is hypertropia. A prism dioptre (Δ) is 100 times the angle's tangent."
)
ADAPTATION = (
    "The policy practised {episodes:,} saccades on the changed eye, as if the other were patched. "
    "These are its means over 100 random targets within ±20°, again by that eye alone. Learning "
    "changes the commands and not the muscles. Both eyes share the commands, so the squint stays: "
    "where the right eye is on target, the left is off by the secondary deviation."
)


def row_at(deviation: Table, azimuth: float, elevation: float) -> dict[str, float]:
    """The row for a gaze position, in degrees."""
    distance = np.hypot(deviation["azimuth_deg"] - azimuth, deviation["elevation_deg"] - elevation)
    return {name: float(column[distance.argmin()]) for name, column in deviation.items()}


def largest(deviation: Table) -> dict[str, dict[str, float]]:
    """For each of the three deviations, the row in which it peaks."""
    peaks = {name: np.nan_to_num(np.abs(deviation[name]), nan=-1).argmax() for name in SENSES}
    return {name: {key: float(c[i]) for key, c in deviation.items()} for name, i in peaks.items()}


def write(
    run: Run,
    settings: ClinicSettings,
    figures: dict[str, Any],
    deviation: Table,
    fields: np.ndarray,
    speeds: Table,
    plant_note: str,
) -> str:
    """Write report.html, and return its verdict. `fields` and `speeds` are for the figures."""
    sections = [
        Section("Hess chart", HESS, plots.hess_chart(*fields)),
        Section("Nine positions of gaze", HERING, rows=_nine_positions(deviation)),
        Section("Over the field of gaze", _peaks(figures), plots.deviation_maps(deviation)),
        _saccades(figures["saccades"], speeds, plant_note),
        _tension(figures),
    ]
    ahead, state = figures["straight_ahead"], "runs away"
    if not np.isnan(ahead["torsion_deg"]):
        state = "is {}, {} and {}".format(*(_in_words(ahead, name) for name in SENSES))
    verdict = (
        f"Right eye, {settings.describe()}: straight ahead it {state}, at a resting tension of "
        f"{figures['resting_tension_n']:.3g} N."
    )
    if adaptation := figures.get("adaptation"):
        sections.insert(-1, _adaptation(adaptation, settings.adapt_episodes))
        before, after = (
            "ran away" if means["ran_away"] else f"missed by {means['error_400ms_deg']:.2f}°"
            for means in (adaptation["changed"], adaptation["adapted"])
        )
        verdict += f" Its saccades {before} before adaptation, and {after} after it."
    if figures["ran_away"]:
        verdict += f" Where a figure is missing, the eye ran away: {OUT_OF_ORBIT}."
    verdict += f" {NOTICE}"
    write_report(run, "Strabismus clinic", verdict, sections)
    return verdict


def _in_words(row: dict[str, float], name: str) -> str:
    prisms = row.get(name.replace("_deg", "_pd"))
    size = f"{abs(row[name]):.1f}°" + ("" if prisms is None else f" ({abs(prisms):.1f} Δ)")
    return f"{size} {SENSES[name][row[name] < 0]}"


def _nine_positions(deviation: Table) -> list[dict[str, Any]]:
    rows = []
    for up, vertical in ((1, "up"), (0, ""), (-1, "down")):
        for right, horizontal in ((-1, "left"), (0, ""), (1, "right")):
            row = row_at(deviation, CARDINAL_DEG * right, CARDINAL_DEG * up)
            gaze = " and ".join(filter(None, (vertical, horizontal))) or "straight ahead"
            rows.append({"Gaze": gaze} | {h: round(row[n], 1) + 0.0 for n, h in HEADINGS.items()})
    return rows


def _peaks(figures: dict[str, Any]) -> str:
    peaks = [
        f"{_in_words(row, name)} at azimuth {row['azimuth_deg']:g}°, "
        f"elevation {row['elevation_deg']:g}°"
        for name, row in figures["largest"].items()
        if abs(row[name]) >= 0.05
    ]
    if np.isnan(figures["largest"]["torsion_deg"]["torsion_deg"]):
        return "The eye runs away in every position."
    if not peaks:
        return "The eyes are aligned in every position."
    return f"The deviation peaks at {'; '.join(peaks)}. Gaze to the left adducts the right eye."


def _saccades(measures: dict[str, Any], speeds: Table, plant_note: str) -> Section:
    text = (
        f"The policy's pulses for {AMPLITUDE_DEG}° from straight ahead, sent to the right eye "
        "before and after the change. Amplitude is how far the eye has moved by 400 ms."
    )
    if "adapted" in measures:
        text += " The adapted policy sees with the changed eye, and makes pulses of its own."
    columns = {"peak_velocity_deg_s": "Peak speed {}, °/s", "amplitude_deg": "Amplitude {}, °"}
    rows = [
        {"Direction": direction}
        | {
            h.format(s): m[direction][key]
            for key, h in columns.items()
            for s, m in measures.items()
        }
        for direction in DIRECTIONS
    ]
    figure = plots.saccade_speeds(speeds, list(DIRECTIONS))
    return Section("Saccades", f"{text}\n\n{plant_note}", figure, rows)


def _adaptation(adaptation: dict[str, dict[str, float]], episodes: int) -> Section:
    states = {"healthy": "Healthy", "changed": "Changed", "adapted": "Changed, after learning"}
    rows = [
        {
            "Eye": label,
            "Error at 400 ms, °": adaptation[state]["error_400ms_deg"],
            "Duration, ms": adaptation[state]["duration_ms"],
            "Peak speed, °/s": adaptation[state]["peak_velocity_deg_s"],
        }
        for state, label in states.items()
    ]
    return Section("What recovers", ADAPTATION.format(episodes=episodes), rows=rows)


def _tension(figures: dict[str, Any]) -> Section:
    text = (
        f"The healthy eye's mean is {figures['resting_tension_n']:.3g} N. Deviations depend "
        "strongly on it; --eye.pretension-n sets another."
    )
    rows = [
        {"Straight ahead, N": state}
        | {m: round(t, 3) for m, t in figures[f"tension_{state}_n"].items()}
        for state in ("before", "after")
    ]
    return Section("Resting tension", text, rows=rows)
