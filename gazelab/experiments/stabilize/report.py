"""The report of one stabilization trial."""

from collections.abc import Sequence
from pathlib import Path

from gazelab.analysis import turns
from gazelab.analysis.gaze_shifts import SETTLING_TIME
from gazelab.experiments.measure import REPLAY_BAND_HZ, Measurement
from gazelab.experiments.stabilize.settings import StabilizeSettings
from gazelab.experiments.stabilize.verdict import verdict_on
from gazelab.reporting import stabilization as plots
from gazelab.reporting.gaze_shift_figures import after_jumps
from gazelab.reporting.page import Section, write_report
from gazelab.runs import Run

LABELS = {
    "slip_deg_s": "Retinal slip, °/s",
    "slip_u_deg_s": "Horizontal slip, °/s",
    "slip_v_deg_s": "Vertical slip, °/s",
    "slip_torsion_deg_s": "Torsional slip, °/s",
    "pixel_slip_deg_s": "Slip from frame to frame, °/s",
    "off_centre_deg": "Target from the image centre, °",
    "head_speed_deg_s": "Head's speed in space, °/s",
    "disturbance_deg_s": "Disturbance, °/s",
}
JUMP_LABELS = {
    "time_s": "Time, s",
    "jump_deg": "Jump, °",
    "saccades": "Saccades",
    "error_deg": "Error, °",
    "slip_deg_s": "Slip, °/s",
    "slip_torsion_deg_s": "Torsional slip, °/s",
}


def write(
    run: Run,
    settings: StabilizeSettings,
    ours: Measurement,
    unstabilized: Measurement,
    recording_notes: Sequence[str],
    video: Path | None,
) -> str:
    """Write report.html, and return its verdict."""
    name = settings.controller
    rows = [
        {
            "RMS": label,
            "This run": round(ours.figures[key], 4),
            "No control": round(unstabilized.figures[key], 4),
        }
        for key, label in LABELS.items()
        if key != "pixel_slip_deg_s" or settings.vision == "ball"
    ]
    sections = [
        Section("Scores", _method(settings, ours), rows=rows),
        Section("Time course", figure=plots.time_course(ours.ending, unstabilized.ending, name)),
    ]
    if "turns" in ours.figures:
        sections.insert(1, _turns(ours, unstabilized))
    if ours.health.spells:
        sections.insert(1, _health(ours))
    if ours.jumps:
        sections.insert(0, _gaze_shifts(ours))
    if video is not None and video.suffix == ".mp4" and video.stat().st_size < 20 * 2**20:
        sections.insert(0, Section("Film", video=video))
    if ours.figures["duration_s"] >= 2 and not ours.jumps:
        curves = {name: ours.each_second, "no control": unstabilized.each_second}
        sections.append(Section("Slip in each second", figure=plots.learning_curves(curves)))
    if (shares := plots.reflex_shares(ours.ending)) is not None:
        text = "Each reflex's output about the axis where it is largest, split into its terms."
        sections.append(Section("Shares of the command", text, shares))
    if settings.motion is not None:
        error = 100 * ours.figures["motion"]["replay_error"]
        replayed = (
            "The recorded body's rotation and translation are replayed whole."
            if "turns" in ours.figures
            else "Only rotation is replayed: the recorded body's translation is not."
        )
        text = (
            f"{replayed} Between "
            f"{REPLAY_BAND_HZ[0]:g} and {REPLAY_BAND_HZ[1]:g} Hz the base follows the recording's "
            f"angular velocity within {error:.1f}% RMS."
        )
        sections.append(Section("The recording", "\n\n".join([text, *recording_notes])))
    verdict = verdict_on(settings.controller, ours, unstabilized)
    write_report(run, f"Gaze stabilization: {ours.name}", verdict, sections)
    return verdict


def _turns(ours: Measurement, unstabilized: Measurement) -> Section:
    scored = (
        "At each tick, slip is that of the still point of the scene which lies ahead of it. So a "
        "camera that turns with the body slips at the rate of the turn."
        if "flow_share" in ours.figures
        else "The target keeps its distance ahead of it. So in a turn the camera must follow the "
        "target round, and the room's image, which then slips at the turn's rate, is not scored."
    )
    text = (
        f"The body's course is its path without the sway. {scored}\n\nIt is turning while its "
        f"heading changes by over {turns.LEAST_TURN_RATE_DEG_S:g} °/s, and settling for "
        f"{turns.SETTLING_TIME:g} s after that. No time is left out for a turn or a quick phase: "
        "the scores above cover all three parts."
    )
    mine, theirs = ours.figures["turns"], unstabilized.figures["turns"]
    rows = [
        {
            "Course": part.capitalize(),
            "Time, s": mine[f"{part}_s"],
            "Slip, °/s": mine[f"{part}_slip_deg_s"],
            "Slip with no control": theirs[f"{part}_slip_deg_s"],
            "Vision clear, % of the time": 100 * mine[f"{part}_clear_share"],
            "Clear with no control": 100 * theirs[f"{part}_clear_share"],
        }
        for part in turns.PARTS
    ]
    return Section("Turns", text, rows=rows)


def _health(ours: Measurement) -> Section:
    text = (
        f"For {ours.health.unhealthy_s:.3g} s in all, the controller said that it could not do its "
        "work. That time is scored like any other."
    )
    rows = [
        {"From, s": f"{spell.start_s:.2f}", "To, s": f"{spell.end_s:.2f}", "Reason": spell.reason}
        for spell in ours.health.spells
    ]
    return Section("The controller's health", text, rows=rows)


def _gaze_shifts(ours: Measurement) -> Section:
    text = (
        f"Each jump's error is taken {1000 * SETTLING_TIME:g} ms after it, and its slip from then "
        "to the next. The scores of slip further down leave out the same time after each jump."
    )
    rows = [{label: jump[key] for key, label in JUMP_LABELS.items()} for jump in ours.jumps[:100]]
    return Section("Gaze shifts", text, after_jumps(ours.ending, ours.jumps[-40:]), rows)


def _method(settings: StabilizeSettings, ours: Measurement) -> str:
    text = (
        "Retinal slip is the RMS of the unfiltered rate of the target's true direction in the left "
        f"camera, both axes together, from {ours.figures['scored_from_s']:.4g} s to the end."
    )
    if settings.retina == "rendered" and ours.figures["target_in_view"] > 0:
        text += (
            " The direction found in the rendered frames agrees with geometry within "
            f"{ours.figures['tracking_error_deg']:.3f}° RMS."
        )
    if "flow_share" in ours.figures:
        text += (
            " The ball is hidden, so the target is a point on a textured surface ahead. The "
            "controller is not told of it: it has the flow of the whole image, which was measured "
            f"for {ours.figures['flow_share']:.0%} of that time."
        )
    return text
