"""The clinic's findings in plain words."""

import re

import numpy as np

from gazelab.experiments.clinic.alignment import row_at
from gazelab.experiments.clinic.findings import Findings
from gazelab.experiments.clinic.settings import ClinicSettings
from gazelab.models.eye.geometry import OUT_OF_ORBIT
from gazelab.sentences import listed

NOTICE = "This is a research and teaching model. It is not for planning a patient's surgery."
MUSCLE_NAMES = {
    "LR": "lateral rectus",
    "MR": "medial rectus",
    "SR": "superior rectus",
    "IR": "inferior rectus",
    "SO": "superior oblique",
    "IO": "inferior oblique",
}
SENSES = {
    "horizontal_deg": ("inward", "outward"),
    "vertical_deg": ("up", "down"),
    "torsion_deg": ("extorted", "intorted"),
}
"""The words for a positive and for a negative deviation."""
NOTICEABLE_DEG = 0.5
"""The verdict leaves out a smaller deviation, and a smaller change of one with gaze."""
CARDINAL_DEG = 20
NINE_POSITIONS = {
    " and ".join(filter(None, (vertical, horizontal))) or "straight ahead": (azimuth, elevation)
    for elevation, vertical in ((CARDINAL_DEG, "up"), (0, ""), (-CARDINAL_DEG, "down"))
    for azimuth, horizontal in ((-CARDINAL_DEG, "left"), (0, ""), (CARDINAL_DEG, "right"))
}


def verdict(settings: ClinicSettings, found: Findings) -> str:
    """What was done and what was found, for a reader who knows none of the clinic's terms."""
    return " ".join([what_was_done(settings), *what_was_found(settings, found)])


def what_was_found(settings: ClinicSettings, found: Findings) -> list[str]:
    """Paragraphs on the squint, on anything else that needs saying, and on the model's use."""
    squint, sentences = [_straight_ahead(found), _worst_gaze(found)], []
    lesions = settings.lesions()
    if lesions:
        squint.append("Healthy eyes are aligned in every direction of gaze.")
    for side, tests in found.eyes.items():
        if lesions.of(side).recess_mm or lesions.of(side).resect_mm:
            sentences += [
                f"The {side} {MUSCLE_NAMES[muscle]} is left slack {where_slack(where)}, so it "
                "hardly pulls there."
                for muscle, where in tests.slack.items()
                if muscle in lesions.of(side).recess_mm or where["straight_ahead"]
            ]
    if found.adaptation:
        before, after = (
            "ran away" if means["ran_away"] else f"missed by {means['error_400ms_deg']:.2f}°"
            for means in (found.adaptation["changed"], found.adaptation["adapted"])
        )
        sentences.append(
            f"The {found.examined} eye's saccades (its quick movements to a target) {before} "
            f"before practice, and {after} after it."
        )
    if found.ran_away():
        sentences.append(f"Some figures are missing because an eye ran away: {OUT_OF_ORBIT}.")
    return [" ".join(filter(None, part)) for part in (squint, sentences, [NOTICE]) if part]


def where_slack(where: dict[str, float]) -> str:
    """One entry of `forces.slack_muscles` in words."""
    ahead = ", straight ahead among them" if where["straight_ahead"] else ""
    return f"in {where['share']:.0%} of the positions of gaze{ahead}"


def deviation_in_words(row: dict[str, float], name: str) -> str:
    """One of a row's three deviations, such as "9.1° (16.0 Δ) inward"."""
    prisms = row.get(name.replace("_deg", "_pd"), np.nan)
    size = f"{abs(row[name]):.1f}°" + ("" if np.isnan(prisms) else f" ({abs(prisms):.1f} Δ)")
    return f"{size} {SENSES[name][row[name] < 0]}"


def what_was_done(settings: ClinicSettings) -> str:
    """The kind of eye, the head's tilt and the changes to the muscles."""
    lesions, tilt = settings.lesions(), settings.head_tilt_deg
    muscles = {"human": "human muscles", "elastic": "springs for muscles"}[settings.eye.kind]
    text = f"Two simulated eyes with {muscles} were examined"
    if tilt:
        text += f", with the head tilted {abs(tilt):g}° to the {'right' if tilt > 0 else 'left'}"
    if not lesions:
        return f"{text}. No muscle was changed."
    changes = re.sub(
        "|".join(MUSCLE_NAMES),
        lambda found: f"{MUSCLE_NAMES[found[0]]} ({found[0]})",
        lesions.describe(),
    )
    return f"{text}. Changed muscles: {changes}."


def _straight_ahead(found: Findings) -> str:
    fixating, deviating = found.patient.fixating, found.patient.deviating
    row = row_at(found.deviation, 0, 0)
    if np.isnan(row["fixating_torsion_deg"]):
        return f"The {fixating} eye was to look at the targets, but it cannot look straight ahead."
    start = f"While the {fixating} eye looks straight ahead, the {deviating} eye"
    if np.isnan(row["torsion_deg"]):
        return f"{start} runs away."
    parts = [_plain(row, name) for name in SENSES if abs(row[name]) >= NOTICEABLE_DEG]
    if not parts:
        return f"{start} is aligned with it to within {NOTICEABLE_DEG}°."
    return f"{start} is turned {listed(parts)}."


def _worst_gaze(found: Findings) -> str:
    """Where among the nine positions the lines of sight are furthest apart."""
    rows = {gaze: row_at(found.deviation, *angles) for gaze, angles in NINE_POSITIONS.items()}
    sizes = {g: np.hypot(row["horizontal_deg"], row["vertical_deg"]) for g, row in rows.items()}
    sizes = {gaze: size for gaze, size in sizes.items() if np.isfinite(size)}
    if not sizes or np.ptp(list(sizes.values())) < NOTICEABLE_DEG:
        return ""
    best, *_, worst = sorted(sizes, key=lambda gaze: sizes[gaze])
    return (
        f"With gaze {CARDINAL_DEG}° to each side, the eyes' misalignment ranges from "
        f"{sizes[best]:.1f}° looking {best} to {sizes[worst]:.1f}° looking {worst}."
    )


def _plain(row: dict[str, float], name: str) -> str:
    size, sense = abs(row[name]), SENSES[name][row[name] < 0]
    if name == "torsion_deg":
        way = "outward" if row[name] > 0 else "inward"
        return f"{size:.1f}° about its line of sight, top {way} ({sense})"
    return deviation_in_words(row, name).replace("Δ", "prism dioptres")
