"""The clinic's report."""

from typing import Any

import numpy as np

from gazelab.envs.saccade.trial import LATE_MS
from gazelab.experiments.clinic import alignment, forces, saccades, three_steps, wording
from gazelab.experiments.clinic.findings import EyeTests, Findings
from gazelab.experiments.clinic.settings import ClinicSettings
from gazelab.experiments.clinic.yoked_eye import DUCTIONS, MOST_EFFORT
from gazelab.models.eye.lesions import Side
from gazelab.models.eye.settings import MUSCLES, NEWTONS_PER_GRAM
from gazelab.oculomotor import counter_roll
from gazelab.reporting import clinic_figures as plots
from gazelab.reporting import style
from gazelab.reporting.page import Section, write_report
from gazelab.reporting.tables import Number, beside_people
from gazelab.runs import Run

HEADINGS = {
    "horizontal_deg": "Inward (°)",
    "horizontal_pd": "Inward (Δ)",
    "vertical_deg": "Up (°)",
    "vertical_pd": "Up (Δ)",
    "torsion_deg": "Extorsion (°)",
}
STATES = {"before": "healthy", "after": "changed", "adapted": "after practice"}
SHOWN_MS = 250
HUMAN_FORCE_G = (48, 103)
"""The range of the horizontal recti's active force at 50° of effort (Collins et al. 1981)."""
TERMS = {
    "Fixating, fixates": "The fixating eye is the one that looks at the target.",
    "Deviation": "How far the covered eye points from the target.",
    "Prism dioptre, Δ": "The clinic's unit of angle: a miss of 1 cm at 1 m, or about 0.57°.",
    "Extorsion, extorted, intorsion, intorted": "In extorsion the top of the eye turns towards "
    "the temple, and in intorsion towards the nose.",
    "Abduction, abducts, adduction, adducts": "Abduction turns an eye out, towards the temple. "
    "Adduction turns it in, towards the nose.",
    "Depression": "A turn of the eye downward.",
    "Recessed, recession": "An operation that moves a muscle's attachment back, to slacken it.",
    "Resected, resection": "An operation that shortens a muscle, to tighten it.",
    "Tightened": "The muscle resists being stretched, as in thyroid eye disease.",
    "Roll, pitch, yaw": "",
    "Temporal, nasal": "Towards the temple, and towards the nose.",
}
DONE = (
    "A squint (strabismus) is a misalignment of the two eyes. {patient}\n\nThe {fixating} eye "
    "looked at distant targets while the {deviating} eye was covered. Both got the commands that "
    "healthy eyes would need (Hering's law), and their muscles did the rest: the simulation has no "
    "rule for any diagnosis."
)
TILT = (
    "\n\nThe head is tilted, so both eyes roll {roll:.1f}° the other way. This counter-roll is "
    "normal, and is not counted as a deviation. The tilt applies to this table, the Hess chart "
    "and the maps."
)
HESS = (
    "The Hess chart shows where one eye points while the other fixates the points of a screen. "
    "The eye with the smaller field is the one whose movement is limited, and the field shrinks "
    "most at the label of a weak muscle, or opposite a tight one. The other eye's field is larger, "
    "since the extra effort goes to both eyes. So the secondary deviation, with the limited eye "
    "fixating, exceeds the primary one, with the sound eye fixating."
)
HESS_CAPTION = (
    "Each eye's field in colour, as the patient faces the screen. The targets are grey, at the "
    "centre and on the 15° and 30° lines. The curved lines are 5° apart. Each muscle's label "
    "stands where that muscle is tested. A point is missing if the other eye cannot reach its "
    "target, and a line that leaves the chart runs to a point far off the screen."
)
THREE_STEPS = (
    "Parks's three-step test finds the weak muscle behind a vertical squint. It asks which eye is "
    "higher, and with which gaze and which tilt of the head the gap grows. Each answer halves the "
    "list of muscles. The test assumes that exactly one muscle is weak, so it can mislead after "
    "surgery, with a tight muscle, or with several weak ones. The figures say how much higher the "
    "right eye is, and are negative where the left is higher."
)
FORCED_DUCTION = (
    "The examiner turns the eye with forceps while its muscles are at rest, as under anaesthesia. "
    "A tight muscle resists, and a weak one does not. The table gives the pull in grams (g) at "
    "{angle}°."
)
FORCE_GENERATION = (
    "Forceps hold the eye straight ahead while the patient tries to look {effort:.0f}° away. A "
    "weak muscle pulls less, and a tight one does not. People pull with {human[0]} to {human[1]} g "
    "in abduction and adduction. The stock model's healthy muscles pull harder, so judge a changed "
    "muscle by its share of the healthy pull."
)
ADAPTATION = (
    "The policy practised {episodes:,} saccades with the {side} eye, as if the other were patched. "
    "These are its means over {targets} random targets within ±{range}°, again by that eye alone. "
    "Learning changes the commands and not the muscles. Both eyes share the commands, so the "
    "squint stays: where this eye is on target, the other is off."
)


@style.confined
def write(run: Run, settings: ClinicSettings, found: Findings, plant_note: str) -> None:
    """Write report.html. `plant_note` says if the eye differs from the policy's own."""
    done = DONE.format(
        patient=wording.what_was_done(settings),
        fixating=found.patient.fixating,
        deviating=found.patient.deviating,
    )
    hess = plots.hess_chart(found.hess["left"], found.hess["right"])
    sections = [
        _nine_positions(found),
        Section("Hess chart", HESS, hess, caption=HESS_CAPTION),
        _maps(found),
        _three_steps(found.three_steps),
    ]
    for side, tests in found.eyes.items():
        sections += [*_forceps_tests(side, tests), _saccades(side, tests, plant_note)]
        if "adapted" in tests.saccades:
            sections.append(_adaptation(side, found.adaptation, settings.adapt_episodes))
        sections.append(_tension(side, tests))
    verdict = "\n\n".join(wording.what_was_found(settings, found))
    write_report(run, "Strabismus clinic", verdict, sections, done=done, terms=TERMS)


def _nine_positions(found: Findings) -> Section:
    patient = found.patient
    text = (
        f"The {patient.deviating} eye's deviation while the {patient.fixating} eye looks straight "
        f"ahead and {wording.CARDINAL_DEG}° to each side. An eye that points inward has an "
        "esotropia, outward an exotropia, up a hypertropia and down a hypotropia. A negative "
        "figure means outward, down or intorted."
    )
    if patient.head_tilt:
        text += TILT.format(roll=abs(np.degrees(counter_roll.static(np.sin(patient.head_tilt)))))
    both_roll = np.nan_to_num(found.deviation["fixating_torsion_deg"]).any()
    rows = []
    for gaze, angles in wording.NINE_POSITIONS.items():
        row = alignment.row_at(found.deviation, *angles)
        cells = {heading: row[name] for name, heading in HEADINGS.items()}
        if both_roll:
            cells["Extorsion of both eyes (°)"] = row["torsion_deg"] + row["fixating_torsion_deg"]
        rows.append({"Gaze": gaze} | {heading: _tenths(cell) for heading, cell in cells.items()})
    if np.isnan(found.deviation["fixating_torsion_deg"]).any():
        text += f"\n\nA dash marks a gaze that the {patient.fixating} eye cannot reach."
    if abs(pattern := alignment.v_pattern(found.deviation)) >= 1:
        text += (
            f"\n\nThe eyes point {abs(pattern):.1f} Δ further apart looking "
            f"{alignment.PATTERN_GAZE_DEG}° "
            + ("up than down, as in the letter V." if pattern > 0 else "down than up, as in an A.")
            + " Clinicians speak of a V pattern from 15 Δ, and of an A pattern from 10 Δ."
        )
    return Section("Nine positions of gaze", text, rows=rows)


def _maps(found: Findings) -> Section:
    patient, largest = found.patient, alignment.largest(found.deviation)
    peaks = [
        f"{wording.deviation_in_words(row, name)} at azimuth {row['azimuth_deg']:g}°, "
        f"elevation {row['elevation_deg']:g}°"
        for name, row in largest.items()
        if abs(row[name]) >= 0.05
    ]
    if np.isnan(largest["torsion_deg"]["torsion_deg"]):
        text = "No position could be measured."
    elif not peaks:
        text = "The eyes are aligned in every position."
    else:
        text = f"The deviation peaks at {'; '.join(peaks)}."
    caption = (
        f"The {patient.deviating} eye's horizontal, vertical and torsional deviation at each gaze "
        f"of the {patient.fixating} eye. Blue is negative: outward, down or intorted. Each map has "
        f"its own scale, and grey has no figure. Gaze to the {patient.fixating} adducts the "
        f"{patient.deviating} eye."
    )
    figure = plots.deviation_maps(found.deviation, patient.fixating)
    return Section("Over the field of gaze", text, figure, caption=caption)


def _three_steps(test: three_steps.ThreeSteps) -> Section:
    gaze, tilt = three_steps.SIDE_GAZE_DEG, three_steps.TILT_DEG
    steps = {
        "1. Which eye is higher?": {"ahead": test.ahead_pd},
        "2. Which gaze is worse?": {
            f"{gaze}° left": test.gaze_pd[0],
            f"{gaze}° right": test.gaze_pd[1],
        },
        "3. Which head tilt is worse?": {
            f"{tilt}° left": test.tilt_pd[0],
            f"{tilt}° right": test.tilt_pd[1],
        },
    }
    rows = []
    for step, (question, measured) in enumerate(steps.items()):
        answer = {1: "right", -1: "left", 0: "undecided"}[test.answers()[step]]
        remaining = ", ".join(test.suspects(step + 1)) or "none"
        for row, (where, prisms) in enumerate(measured.items()):
            rows.append(
                {
                    "Step": "" if row else question,
                    "Position": where,
                    "Right eye higher (Δ)": _tenths(prisms),
                    "Answer": "" if row else answer,
                    "Muscles still possible": "" if row else remaining,
                }
            )
    if suspects := test.suspects():
        result = f"The three steps point to the {suspects[0]}."
    elif np.isnan([test.ahead_pd, *test.gaze_pd, *test.tilt_pd]).any():
        result = "The three steps point to no muscle, since a position could not be measured."
    else:
        result = (
            "The three steps point to no muscle, since not all of them found a difference of "
            f"{three_steps.LEAST_PD} Δ or more."
        )
    return Section("Three-step test", f"{THREE_STEPS}\n\n{result}", rows=rows)


def _forceps_tests(side: Side, tests: EyeTests) -> list[Section]:
    if not tests.forced_duction:
        text = (
            "These tests tell a muscle's passive force from its active one. The elastic eye's "
            "tendons have only one force, so the tests need --eye.kind human."
        )
        return [Section(f"Forced duction and force generation of the {side} eye", text)]
    figures = tests.figures()
    curves = {STATES[state]: pulls for state, pulls in tests.forced_duction.items()}
    labels = "Rotation (°)", "Pull (g)"
    return [
        Section(
            f"Forced duction of the {side} eye",
            FORCED_DUCTION.format(angle=forces.REPORTED_DUCTION_DEG),
            plots.duction_curves(forces.DUCTION_ANGLES_DEG, curves, DUCTIONS, labels),
            _pulls(figures["forced_duction_g"], {}),
            caption=f"The pull that holds the resting {side} eye at each angle from straight "
            "ahead. Where the two lines coincide, the change adds no resistance.",
        ),
        Section(
            f"Force generation of the {side} eye",
            FORCE_GENERATION.format(effort=np.degrees(MOST_EFFORT), human=HUMAN_FORCE_G),
            rows=_pulls(figures["force_generation_g"], dict.fromkeys(DUCTIONS[:2], HUMAN_FORCE_G)),
        ),
    ]


def _pulls(
    grams: dict[str, dict[str, float]], human: dict[str, tuple[int, int]]
) -> list[dict[str, Any]]:
    """A row for each duction. `human` has the range in people, where it is known."""
    rows = []
    for direction in DUCTIONS:
        healthy, changed = (grams[state][direction] for state in ("before", "after"))
        low, high = human.get(direction, (-np.inf, np.inf))
        rows.append(
            {
                "Direction": direction,
                "Healthy (g)": beside_people(round(healthy, 0), low, high),
                "Changed (g)": beside_people(round(changed, 0), low, high),
                "Share of healthy (%)": Number(100 * changed / healthy, decimals=0),
            }
        )
    return rows


def _saccades(side: Side, tests: EyeTests, plant_note: str) -> Section:
    text = (
        f"The policy gives the commands that take a healthy eye {saccades.AMPLITUDE_DEG}° from "
        "straight ahead, and the changed eye gets the same ones. The amplitude is read at "
        f"{LATE_MS} ms. A shorter saccade is slower in any eye, so the last column compares the "
        "changed eye's peak speed with that of a healthy saccade of the same amplitude. A weak "
        "muscle lowers it."
    )
    if "adapted" in tests.saccades:
        text += " After practice, the policy sees with the changed eye and gives new commands."
    shown = {label: tests.saccades[s] for s, label in STATES.items() if s in tests.saccades}
    rows = [
        {
            "Direction": direction if label == STATES["before"] else "",
            "Eye": label,
            "Amplitude (°)": _tenths(np.degrees(made.amplitude[row])),
            "Peak speed (°/s)": Number(np.degrees(made.speed[row].max()), decimals=0),
            "Speed for its size (% of healthy)": (
                Number(100 * share, decimals=0) if label == STATES["after"] else ""
            ),
        }
        for row, (direction, share) in enumerate(
            zip(DUCTIONS, tests.speed_for_amplitude(), strict=True)
        )
        for label, made in shown.items()
    ]
    speeds = {label: np.degrees(made.speed[:, :SHOWN_MS]) for label, made in shown.items()}
    return Section(
        f"Saccades of the {side} eye",
        f"{text}\n\n{plant_note}",
        plots.duction_curves(np.arange(SHOWN_MS), speeds, DUCTIONS, ("Time (ms)", "Speed (°/s)")),
        rows,
        caption=f"The {side} eye's speed from the start of the commands, for a saccade of "
        f"{saccades.AMPLITUDE_DEG}° in each direction.",
    )


def _adaptation(side: Side, adaptation: dict[str, dict[str, float]], episodes: int) -> Section:
    states = {"healthy": "Healthy", "changed": "Changed", "adapted": "Changed, after practice"}
    rows = [
        {
            "Eye": label,
            f"Error at {LATE_MS} ms (°)": adaptation[state]["error_400ms_deg"],
            "Duration (ms)": adaptation[state]["duration_ms"],
            "Peak speed (°/s)": adaptation[state]["peak_velocity_deg_s"],
        }
        for state, label in states.items()
    ]
    text = ADAPTATION.format(
        episodes=episodes, side=side, targets=saccades.TEST_TARGETS, range=saccades.TEST_RANGE_DEG
    )
    return Section("What recovers", text, rows=rows)


def _tension(side: Side, tests: EyeTests) -> Section:
    text = (
        "Each muscle's pull under the commands for straight ahead. The healthy eye's mean is "
        f"{tests.tension['before'].mean():.3g} N, and 1 N is 102 g. Deviations depend strongly on "
        "that mean; --eye.pretension-n sets another."
    )
    if tests.slack:
        slack = [f"The {m} is slack {wording.where_slack(w)}." for m, w in tests.slack.items()]
        text += (
            "\n\nA muscle is slack where its path is so short that, even at full strength, it "
            f"pulls as little as a paralysed muscle. {' '.join(slack)}"
        )
    rows = [
        {"Tension (g)": STATES[state]}
        | {m: _tenths(n / NEWTONS_PER_GRAM) for m, n in zip(MUSCLES, newtons, strict=True)}
        for state, newtons in tests.tension.items()
    ]
    return Section(f"Resting tension of the {side} eye", text, rows=rows)


def _tenths(value: float) -> Number:
    return Number(value, decimals=1)
