"""The customary plots of each paradigm, with their captions."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from gazelab.analysis.fixation import slip_velocity
from gazelab.analysis.impulses import impulse_responses
from gazelab.analysis.nystagmus import slow_phases
from gazelab.analysis.pursuit import ramp_responses
from gazelab.analysis.steps import step_responses
from gazelab.paradigms import chair, cover_test, double_step, gaze_shifts, own_stimulus
from gazelab.paradigms.norms import ExamFinding
from gazelab.paradigms.trace import SubjectTrace
from gazelab.reporting import exam_figures as plot
from gazelab.reporting import style
from gazelab.reporting.svg import save_figure

Panels = Iterator[tuple[Figure, str]]
Found = Mapping[str, ExamFinding]
TIME, AXES = "Time (s)", ("Azimuth (°, right is up)", "Elevation (°)")
SLOW_PHASE = "Slow phase (°/s, right is up)"
EYES = ("right", "left")


@style.confined
def save_panels(
    name: str, trace: SubjectTrace, findings: Iterable[ExamFinding], folder: Path
) -> dict[str, str]:
    """Draw a paradigm's plots in the run's folder, and return each file's caption."""
    captions, found = {}, {finding.norm.measure: finding for finding in findings}
    for number, (figure, caption) in enumerate(PANELS[name](trace, found), 1):
        file = f"figures/{name}-{number}.svg"
        save_figure(figure, folder / file)
        captions[file] = caption
    return captions


def _eyes(trace: SubjectTrace, start: float, end: float, axis: int = 0) -> Figure:
    """Each eye in the head, and the target if there is one."""
    rows = slice(*trace.time_s.searchsorted([start, end]))
    signals = {"target": trace.conditions.target_from()[rows]}
    signals |= {f"{side} eye": trace.eye_deg(side)[rows] for side in EYES}
    time = trace.time_s[rows]
    shown = {name: (time, v[:, axis]) for name, v in signals.items() if np.isfinite(v).any()}
    return plot.lines(shown, TIME, AXES[axis], least_span=4)


def _opening(trace: SubjectTrace, phase: str, seconds: float) -> Figure:
    start = trace.spans(phase)[0][0]
    return _eyes(trace, start - 0.5, start + seconds)


def _slow_phases(trace: SubjectTrace, start: float, end: float) -> Figure:
    phases = slow_phases(trace.movements.between(start, end), span_s=0.5)
    return plot.dots(
        {"eyes": (phases["time_s"], phases["velocity_deg_s"])}, TIME, SLOW_PHASE, None, 10
    )


def _normal(found: Found, measure: str) -> tuple[float, float]:
    return found[measure].norm.low, found[measure].norm.high


def _saccades(trace: SubjectTrace, found: Found) -> Panels:
    yield _opening(trace, "horizontal", 8), "The first horizontal steps."
    peaks = {}
    for side in EYES:
        made = trace.movements_of(side).saccades
        made = made[made["azimuth_change_deg"].abs() > made["elevation_change_deg"].abs()]
        peaks[f"{side} eye"] = made["azimuth_change_deg"], made["peak_speed_deg_s"]
    yield (
        plot.dots(peaks, "Amplitude (°, right is positive)", "Peak speed (°/s)"),
        "The main sequence of each eye's horizontal saccades.",
    )
    steps = step_responses(trace.movements)
    latencies = {"first saccades": (steps["step_deg"], steps["latency_ms"])}
    yield (
        plot.dots(latencies, "Step (°)", "Latency (ms)", _normal(found, "latency")),
        "The latency for each step. The band is that of the mean.",
    )
    still = trace.movements.between(5, 15)
    curves = {
        n: (still.time_s, still.eye_deg[:, i]) for i, n in enumerate(("azimuth", "elevation"))
    }
    yield (
        plot.lines(curves, TIME, "Position (°)", least_span=1),
        "Fixation: the jumps are microsaccades, and the drift lies between them.",
    )


def _pursuit(trace: SubjectTrace, found: Found) -> Panels:
    ((_, end),) = trace.spans("sine")
    yield _eyes(trace, end - 5, end), "The sine's last two cycles. Poor pursuit looks like stairs."
    curves: dict[str, list[plot.Curve]] = {"target": [([0, 0, 800], [0, 1, 1])], "eyes": []}
    for ramp in trace.trials(ramp_responses(trace.movements), "step-ramp").to_dict("records"):
        part = trace.movements.between(ramp["time_s"] - 0.1, ramp["time_s"] + 0.8)
        angle = np.radians(ramp["direction_deg"])
        along = part.slow_velocity_deg_s @ [np.cos(angle), np.sin(angle)] / ramp["speed_deg_s"]
        curves["eyes"].append((1000 * (part.time_s - ramp["time_s"]), along))
    yield (
        plot.trials(curves, "Time from the start (ms)", "Eye's over target's velocity"),
        "The slow velocity in each step-ramp, with the saccades taken out.",
    )


def _vergence(trace: SubjectTrace, found: Found) -> Panels:
    for phase, caption in (
        ("steps", "Steps in depth along the midline."),
        ("range", "Steps to 30 cm, 15 cm, 30 cm and 6 m."),
    ):
        rows = trace.rows(phase)
        signals = {"target": trace.demand_deg, "eyes": trace.vergence_deg}
        curves = {name: (trace.time_s[rows], signal[rows]) for name, signal in signals.items()}
        yield plot.lines(curves, TIME, "Vergence (°)"), caption


def _head_impulse(trace: SubjectTrace, found: Found) -> Panels:
    impulses = impulse_responses(trace.movements)
    for direction, axis, sign in (("left", 0, -1), ("right", 0, 1), ("up", 1, 1), ("down", 1, -1)):
        curves: dict[str, list[plot.Curve]] = {"head": [], "eyes, inverted": []}
        for start in impulses["time_s"][impulses["direction"] == direction]:
            part = trace.movements.between(start - 0.05, start + 0.55)
            time = 1000 * (part.time_s - start)
            curves["head"].append((time, sign * part.derivative(part.head_deg)[:, axis]))
            curves["eyes, inverted"].append((time, -sign * part.velocity_deg_s[:, axis]))
        yield (
            plot.trials(curves, "Time (ms)", "Velocity (°/s)"),
            f"Impulses {direction}wards. The curves coincide if the gain is 1, and a spike in "
            "the eyes' curve is a saccade.",
        )
    walk = trace.during("walk")
    slip = slip_velocity(walk)
    curves_of = {"vertical": (walk.time_s, slip[:, 1]), "horizontal": (walk.time_s, slip[:, 0])}
    yield (
        plot.lines(curves_of, TIME, "Retinal slip (°/s)", least_span=20),
        "The target's motion on the retina during the walk, between saccades.",
    )


def _chair(trace: SubjectTrace, found: Found) -> Panels:
    yield _opening(trace, "start", 6), "The nystagmus as the chair starts to the right."
    yield (
        _slow_phases(trace, 0, trace.spans("stopped")[0][1]),
        "The slow phase dies away while the chair turns, and reverses when it stops.",
    )
    for measure, label in (("gain", "Gain"), ("phase", "Phase lead (°)")):
        names = [f"{measure}_{frequency}_hz" for frequency in chair.BANDS]
        values, normal = [found[n].value for n in names], [_normal(found, n) for n in names]
        yield (
            plot.over_frequency(list(chair.BANDS), values, normal, label),
            f"The {measure} for each sine, over the clinical band.",
        )


def _drum(trace: SubjectTrace, found: Found) -> Panels:
    yield _opening(trace, "right", 6), "The nystagmus as the drum starts to the right."
    yield (
        _slow_phases(trace, 0, np.inf),
        "The slow phase with the drum at −30, 30 and 60 °/s, and then in the dark.",
    )


def _gaze_holding(trace: SubjectTrace, found: Found) -> Panels:
    yield (
        _eyes(trace, 0, trace.spans("dark")[0][1]),
        "Looking ahead, at a target and then in the dark. A sawtooth is a nystagmus.",
    )
    yield (
        _eyes(trace, trace.spans("centre")[0][0], np.inf),
        "Looking 30° to each side. Where the target's line ends, the light is off.",
    )


def _tilt(trace: SubjectTrace, found: Found) -> Panels:
    curves = {
        f"{side} eye": (trace.time_s, sign * trace.column(f"{side}_torsion_deg"))
        for side, sign in zip(EYES, (1, -1), strict=True)
    }
    head = {"head ÷ 5": (trace.time_s, trace.conditions.head_tilt_deg / 5)}
    yield (
        plot.lines(head | curves, TIME, "Roll (°, to the right is up)", least_span=4),
        "The head's tilt, at a fifth of its size, and each eye's roll in the head.",
    )


def _gaze_shifts(trace: SubjectTrace, found: Found) -> Panels:
    start = trace.spans("large")[-1][0]
    part = trace.movements.between(start - 0.2, start + 1.4)
    head, eyes = part.head_deg[:, 0], part.eye_deg[:, 0]
    signals = {
        "target": part.target_deg[:, 0] + head,
        "head": head,
        "gaze": head + eyes,
        "eyes": eyes,
    }
    yield (
        plot.lines({n: (part.time_s - start, v) for n, v in signals.items()}, TIME, AXES[0]),
        "A shift of 70°. The gaze is the sum of the head and the eyes in the head.",
    )
    shifts = gaze_shifts.outward_shifts(trace)
    turns = {"head": (shifts["step_deg"], shifts["head_share"] * shifts["step_deg"])}
    yield plot.dots(turns, "Step (°)", "Head's turn (°)"), "How far the head turns in each shift."


def _double_step(trace: SubjectTrace, found: Found) -> Panels:
    curves, count = {}, 0
    for block, gains in double_step.gains(trace).items():
        curves[block] = count + 1 + np.arange(len(gains)), gains
        count += len(gains)
    yield plot.dots(curves, "Trial", "Gain"), "The gain of the first saccade in each trial."


def _spectacles(trace: SubjectTrace, found: Found) -> Panels:
    curves = {}
    for phase in ("before", "after"):
        part = trace.during(phase)
        time = part.time_s - part.time_s[0]
        curves["head"] = time, part.derivative(part.head_deg)[:, 0]
        curves[f"eyes {phase}"] = time, -part.slow_velocity_deg_s[:, 0]
    yield (
        plot.lines(curves, TIME, "Velocity (°/s)"),
        "The eyes' slow velocity in the dark, inverted, before and after the spectacles.",
    )


def _cover_test(trace: SubjectTrace, found: Found) -> Panels:
    table = cover_test.deviations(trace)
    for axis, kind in (("horizontal", "Eso"), ("vertical", "Right hyper")):
        values = {f"{eye} eye covered": rows[axis] for eye, rows in table.groupby("covered")}
        yield (
            plot.bars(list(table["position"].unique()), values, f"{kind} deviation (°)"),
            f"The {axis} deviation in each direction of gaze, and with the head tilted.",
        )


def _own_stimulus(trace: SubjectTrace, found: Found) -> Panels:
    given, time = trace.conditions, trace.time_s
    for axis, name in enumerate(("azimuth", "elevation")):
        yield (
            _eyes(trace, -np.inf, np.inf, axis),
            f"The {name} of each eye and of the target, in the head."
            + " The eyes lie on either side of the target because they converge." * (axis == 0),
        )
    angles = {"head": given.head_azimuth_deg, "drum": given.surround_azimuth_deg}
    if turning := {name: angle for name, angle in angles.items() if np.ptp(angle)}:
        curves = {name: (time, trace.movements.derivative(v)) for name, v in turning.items()}
        curves["eyes"] = trace.movements.time_s, trace.movements.slow_velocity_deg_s[:, 0]
        yield (
            plot.lines(curves, TIME, "Velocity (°/s, right is up)"),
            "The horizontal velocities, with the eyes' saccades and quick phases taken out.",
        )
    depth = {"target": (time, trace.demand_deg), "eyes": (time, trace.vergence_deg)}
    yield (
        plot.lines(depth, TIME, "Vergence (°)", least_span=4),
        "Vergence, and what the target demands.",
    )
    if given.head_tilt_deg.any():
        yield from _tilt(trace, found)


PANELS: dict[str, Callable[[SubjectTrace, Found], Panels]] = {
    "saccades": _saccades,
    "pursuit": _pursuit,
    "vergence": _vergence,
    "head-impulse": _head_impulse,
    "chair": _chair,
    "drum": _drum,
    "gaze-holding": _gaze_holding,
    "tilt": _tilt,
    "gaze-shifts": _gaze_shifts,
    "double-step": _double_step,
    "spectacles": _spectacles,
    "cover-test": _cover_test,
    own_stimulus.NAME: _own_stimulus,
}
