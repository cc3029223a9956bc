"""The report of one stabilization trial."""

from collections.abc import Sequence
from pathlib import Path

from gazelab.analysis import turns
from gazelab.analysis.gaze_shifts import ON_TARGET_DEG, SETTLING_TIME
from gazelab.analysis.slip import CLEAR_VISION_DEG_S
from gazelab.experiments.controller_words import CONTROLLERS
from gazelab.experiments.measure import REPLAY_BAND_HZ, Measurement
from gazelab.experiments.stabilize.settings import StabilizeSettings
from gazelab.experiments.stabilize.verdict import verdict_on
from gazelab.reporting import captions, style
from gazelab.reporting import stabilization as plots
from gazelab.reporting.gaze_shift_figures import after_jumps
from gazelab.reporting.page import Section, write_report
from gazelab.reporting.tables import Number
from gazelab.runs import Run

LABELS = {
    "slip_deg_s": "Slip (°/s)",
    "slip_u_deg_s": "Horizontal slip (°/s)",
    "slip_v_deg_s": "Vertical slip (°/s)",
    "slip_torsion_deg_s": "Torsional slip (°/s)",
    "pixel_slip_deg_s": "Slip as the camera's pixels show it (°/s)",
    "off_centre_deg": "Target from the image centre (°)",
    "head_speed_deg_s": "Head's speed in space (°/s)",
    "disturbance_deg_s": "Disturbance (°/s)",
}
_HEADS = {"icub": "An iCub robot head", "biomimetic": "An iCub robot head with tendon-driven eyes"}
_RIGS = {
    "platform": "on a platform that tipped it forwards and backwards",
    "torso": "on a torso that swayed about three axes",
    "walk": "on a walking body",
}
JUMP_LABELS = {
    "time_s": "Time (s)",
    "jump_deg": "Jump (°)",
    "saccades": "Saccades",
    "error_deg": "Error (°)",
    "slip_deg_s": "Slip (°/s)",
    "slip_torsion_deg_s": "Torsional slip (°/s)",
}


@style.confined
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
    time_course = plots.time_course(ours.ending, unstabilized.ending, name)
    caption = captions.TIME_COURSE
    if ours.jumps:
        caption += " Each jump of the target, and each saccade, takes the slip off its scale."
        for axes in time_course.axes[:2]:
            axes.set_ylim(-5 * CLEAR_VISION_DEG_S, 5 * CLEAR_VISION_DEG_S)
    sections = [
        _scores(settings, ours, unstabilized),
        Section("Time course", figure=time_course, caption=caption),
    ]
    if "turns" in ours.figures:
        sections.insert(1, _turns(ours, unstabilized))
    if ours.health.spells:
        sections.insert(1, _health(ours))
    if ours.jumps:
        sections.insert(0, _gaze_shifts(ours))
    if video is not None:
        sections.insert(0, Section("Film", video=video, video_caption=captions.HEAD_FILM))
    if ours.figures["duration_s"] >= 2 and not ours.jumps:
        whole = round(ours.figures["duration_s"])  # A last sliver of a second would mislead.
        seconds = {name: ours.each_second, "none": unstabilized.each_second}
        curves = plots.learning_curves(
            {label: {k: v[:whole] for k, v in each.items()} for label, each in seconds.items()}
        )
        sections.append(
            Section("Slip in each second", "", curves, caption=captions.SLIP_IN_EACH_SECOND)
        )
    if (shares := plots.reflex_shares(ours.ending)) is not None:
        sections.append(
            Section("Shares of the command", "", shares, caption=captions.REFLEX_SHARES)
        )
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
    write_report(run, f"Gaze stabilization: {ours.name}", verdict, sections, done=_done(settings))
    return verdict


def _done(settings: StabilizeSettings) -> str:
    head = _HEADS.get(str(settings.head), f"The robot head of {Path(settings.head).name}")
    motion = _RIGS.get(settings.rig, "on a rig that moved it")
    if settings.motion is not None:
        motion = f"on a base that replayed the motion in {settings.motion.name}"
    task = "a red ball" if settings.vision == "ball" else "the whole scene"
    what = CONTROLLERS.get(settings.controller, "is your own")
    return (
        f"{head} was simulated {motion}. Its task was to move its joints so that {task} stayed "
        f"still in its camera's image, using only its own delayed and noisy sensors. The "
        f"controller, “{settings.controller}”, {what}."
        + " Its learning was switched off for this run."
        * (settings.freeze or settings.lesion)
    )


def _scores(settings: StabilizeSettings, ours: Measurement, unstabilized: Measurement) -> Section:
    def score(measured: Measurement, key: str) -> Number:
        value = measured.figures[key]
        is_blurred = key == "slip_deg_s" and value >= CLEAR_VISION_DEG_S
        return Number(value, flag="too fast for clear vision" * is_blurred, decimals=2)

    rows = [
        {"Measure": label, "This run": score(ours, key), "No control": score(unstabilized, key)}
        for key, label in LABELS.items()
        if key != "pixel_slip_deg_s" or settings.vision == "ball"
    ]
    return Section("Scores", _method(settings, ours), rows=rows)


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
            "Time (s)": mine[f"{part}_s"],
            "Slip (°/s)": mine[f"{part}_slip_deg_s"],
            "Slip with no control (°/s)": theirs[f"{part}_slip_deg_s"],
            "Vision clear (% of the time)": 100 * mine[f"{part}_clear_share"],
            "Clear with no control (%)": 100 * theirs[f"{part}_clear_share"],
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
        {
            "From (s)": Number(spell.start_s, decimals=2),
            "To (s)": Number(spell.end_s, decimals=2),
            "Reason": spell.reason,
        }
        for spell in ours.health.spells
    ]
    return Section("The controller's health", text, rows=rows)


def _gaze_shifts(ours: Measurement) -> Section:
    text = (
        "The target jumps, and the eyes follow with a saccade. The error is the angle between the "
        f"gaze and the target {1000 * SETTLING_TIME:g} ms after a jump, and the slip is taken from "
        "then to the next jump. The scores further down leave out the same time after each jump."
    )
    rows = [{label: jump[key] for key, label in JUMP_LABELS.items()} for jump in ours.jumps[:100]]
    caption = (
        "Each line is one of the last jumps. The upright dashed line is when the error is taken. "
        f"The level ones mark an error of {ON_TARGET_DEG:g}°, which counts as on target, and the "
        "most slip that clear vision allows."
    )
    figure = after_jumps(ours.ending, ours.jumps[-40:])
    return Section("Gaze shifts", text, figure, rows, caption=caption)


def _method(settings: StabilizeSettings, ours: Measurement) -> str:
    text = (
        f"Each score is an RMS, from {ours.figures['scored_from_s']:.4g} s to the end, and lower "
        "is better. Slip is the rate at which the target's true direction changes in the left "
        "camera, unfiltered, with both axes together. People see clearly when it is under "
        f"{CLEAR_VISION_DEG_S:g} °/s (Collewijn et al. 1981)."
    )
    if settings.retina == "rendered" and ours.figures["target_in_view"] > 0:
        text += (
            " The direction found in the rendered frames agrees with geometry within "
            f"{ours.figures['tracking_error_deg']:.3f}° RMS."
        )
    if "flow_share" in ours.figures:
        text += (
            " The ball is hidden, so the target is a point on a textured surface ahead. The "
            "controller is not told of it: it has only the optic flow, which was measured "
            f"for {ours.figures['flow_share']:.0%} of that time."
        )
    return text
