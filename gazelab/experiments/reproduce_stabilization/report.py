"""The report: our figures beside the paper's, the baselines, and the targets."""

from collections.abc import Iterator
from typing import Any

from gazelab.experiments.reproduce_stabilization import paper, targets
from gazelab.experiments.reproduce_stabilization.plan import BASELINES, CONTROLLERS, LEARNERS
from gazelab.experiments.reproduce_stabilization.results import BOUND, Condition, Results
from gazelab.experiments.reproduce_stabilization.settings import ReproduceSettings
from gazelab.reporting import stabilization as plots
from gazelab.reporting.page import Section, write_report
from gazelab.runs import Run

HEADINGS = {
    "base_pitch_deg_s": "Disturbance pitch, °/s",
    **{f"head_{axis}_deg": f"Head {axis}, °" for axis in plots.AXES},
    **{f"head_{axis}_deg_s": f"Head {axis}, °/s" for axis in plots.AXES},
    **{f"true_{axis}_deg": f"{axis}, °" for axis in "uv"},
    **{f"slip_{axis}_deg_s": f"Slip {axis}, °/s" for axis in "uv"},
    **{f"pixel_slip_{axis}_deg_s": f"Slip {axis} from pixels, °/s" for axis in "uv"},
}
METHOD = (
    "Slip is the RMS of the unfiltered rate of the target's true direction in the left camera, "
    "both axes together, in °/s: over the last 5 of 14 s of an oscillation, learning from "
    "scratch, and over all of an unseen walk, frozen after learning on four others. All "
    "reflexes are on. “cerebellar, no trace” lacks the eligibility trace, as the paper's "
    "controller does. The linear bound is the slip that the best fixed linear forecast from the "
    "last 2 s of all readings, fitted offline on other seeds, would leave through an exactly "
    "known drive.\n\n"
    "The paper's figures are vertical only, the torso's aside, and are interpolated between its "
    "frequencies. Those of its platform and walk come from real robots, so they are context: the "
    "like-for-like comparison is with the baselines."
)


def write(run: Run, settings: ReproduceSettings, results: Results) -> dict[str, Any]:
    """Write report.html, and return the figures for summary.json."""
    checks, slips = targets.checks(results), targets.slip_table(results)
    missed = [check for check in checks if not check.met]
    at_1_hz = {name: results.mean("platform", 1.0, name) for name in CONTROLLERS}
    count = len(settings.seed_range)
    met = targets.conditions_met(checks)
    tally = {name: f"{sum(own.values())} of {len(own)}" for name, own in met.items()}
    verdict = (
        f"cerebellar meets all its targets under {tally['cerebellar']} conditions, and predictive "
        f"under {tally['predictive']}. On the platform at 1 Hz "
        f"slip is {at_1_hz['none']:.1f} °/s with no control, {at_1_hz['cerebellar']:.2f} with "
        f"cerebellar and {at_1_hz['predictive']:.2f} with predictive; the paper has "
        f"{paper.slip('platform', 1.0):.2f}. Figures are from the {settings.used_retina} retina"
        + (" and one seed." if count == 1 else f" and are means of {count} seeds.")
    )
    sections = [
        Section("Slip beside the baselines", METHOD, rows=slips),
        *([Section("Missed targets", rows=_check_rows(missed))] if missed else []),
        *_over_frequency(results),
        *_platform(results),
        *_offline_learning(results),
        *_torso_and_walk(results),
        Section(
            "Every target",
            "The best baseline is the best of " + ", ".join(BASELINES) + ". The worst second is "
            "that of any seed, and on a walk also of the first training walk.",
            rows=_check_rows(checks),
        ),
    ]
    write_report(run, "Gaze stabilization: Vannucci et al. 2017, reproduced", verdict, sections)
    listed = [{**check._asdict(), "met": check.met} for check in checks]
    return {"verdict": verdict, "slip_deg_s": slips, "checks": listed, "conditions_met": met}


def _over_frequency(results: Results) -> Iterator[Section]:
    def curves(rig: str, figure: str, names: tuple[str, ...]) -> dict[str, list[float]]:
        return {
            n: [results.mean(rig, hz, n, figure) for hz in results.conditions(rig)] for n in names
        }

    for rig in ("platform", "torso"):
        frequencies = results.conditions(rig)
        slips = curves(rig, "slip_deg_s", CONTROLLERS)
        slips["linear bound"] = curves(rig, BOUND, ("none",))["none"]
        slips["paper"] = [paper.slip(rig, hz) for hz in frequencies]
        yield Section(f"Slip over frequency: {rig}", figure=plots.slip_curves(frequencies, slips))
    gains, phases = (curves("platform", name, CONTROLLERS[1:]) for name in ("gain", "phase_deg"))
    yield Section(
        "Gain and phase",
        "Of the vertical compensation on the platform, 1 − slip / unstabilized slip, at the "
        "drive's frequency. Perfect compensation has gain 1 and phase 0; a lag is negative.",
        plots.gain_and_phase(results.conditions("platform"), gains, phases),
    )


def _platform(results: Results) -> Iterator[Section]:
    still = results.trace("platform", 1.0, "none")
    yield Section(
        "Table 1: the platform",
        "OKR off. RMS over the last 5 of 14 s. Our head angles are true ones; the paper's are its "
        "IMU's. Without the OKR nothing corrects the IMU's error, which shows in them and in v.",
        rows=_frequency_table(results, "table 1", paper.TABLE_1),
    )
    trace = results.trace("table 1", 1.0, "cerebellar")
    yield Section("Fig. 4: learning at 1 Hz", figure=plots.time_course(trace, still, "cerebellar"))
    yield Section("Fig. 4: shares of the command", figure=plots.reflex_shares(trace))
    rows = []
    for reflex, theirs in paper.ONE_REFLEX_SLIP.items():
        label = {"Reflex": f"{reflex.upper()} alone"}
        rows += _beside(results, "one reflex", reflex, label, {"slip_v_deg_s": theirs})
    alone = {
        f"{reflex.upper()} alone": results.trace("one reflex", reflex, "cerebellar")
        for reflex in paper.ONE_REFLEX_SLIP
    }
    figure = plots.vertical_slips({**alone, "both": trace})
    yield Section(
        "Fig. 5: one reflex alone", "The platform at 1 Hz, with cerebellar.", figure, rows
    )
    traces = (results.trace("moving target", 1.0, name) for name in ("cerebellar", "none"))
    yield Section(
        "Fig. 6: a moving target",
        "The platform at 1 Hz. The target moves vertically at 0.15 Hz, 15° peak to peak.",
        plots.time_course(next(traces), next(traces), "cerebellar"),
        _beside(results, "moving target", 1.0, {}, {"slip_v_deg_s": paper.MOVING_TARGET_SLIP}),
    )


def _offline_learning(results: Results) -> Iterator[Section]:
    stages = (
        ("offline", "learning", "Fig. 7: learning on a random drive"),
        ("offline", "learned", "Fig. 7: a new random drive, frozen"),
        ("staircase", "offline", "Fig. 8: the staircase, frozen after offline learning"),
        ("staircase", "online", "Fig. 8: the staircase, learning online"),
    )
    texts = {
        "offline": "OKR off. The platform's frequency wanders between 0.2 and 1.2 Hz.",
        "staircase": "OKR off. The frequency climbs from 0.3 to 1.2 Hz, a step every 5 s.",
    }
    for experiment, condition, title in stages:
        curves = {name: results.each_second(experiment, condition, name) for name in LEARNERS}
        seconds = curves["cerebellar"]
        curves["disturbance"] = {**seconds, "slip_deg_s": seconds["disturbance_deg_s"]}
        whole = {name: results.mean(experiment, condition, name) for name in LEARNERS}
        text = texts[experiment] + " The camera takes no part, so it is not rendered."
        if condition in ("learned", "offline"):
            text += " Frozen, cerebellar keeps only the position part of its PD terms."
        rows = [{"RMS": "Slip over the whole trial, °/s", **whole}]
        yield Section(title, text, plots.learning_curves(curves), rows)


def _torso_and_walk(results: Results) -> Iterator[Section]:
    yield Section(
        "Table 2: the torso",
        "All reflexes on. RMS over the last 5 of 14 s.",
        rows=_frequency_table(results, "torso", paper.TABLE_2),
    )
    ours, still = (results.trace("torso", 1.0, name) for name in ("cerebellar", "none"))
    figure = plots.time_course(ours, still, "cerebellar", plots.AXES)
    yield Section("Fig. 9: the torso at 1 Hz", figure=figure)
    rows = []
    for index, (state, stabilized) in enumerate(paper.TABLE_3_ROWS):
        label = {"Torso control": state, "Stabilized": "with" if stabilized else "without"}
        controllers = LEARNERS if stabilized else ("none",)
        rows += _beside(
            results, "table 3", state, label, paper.row(paper.TABLE_3, index), controllers
        )
    yield Section(
        "Table 3: the walk",
        "OKR off. Learned on four walks with torso control on, then frozen on a new walk. The "
        "paper leaves yaw unstabilized; ours does not, and the table has no yaw column.",
        rows=rows,
    )
    yield Section(
        "Table 3: the slip that no reflex on rotation can remove",
        "Vertical slip in °/s if the camera's rotation were cancelled perfectly, on the path that "
        "the camera takes with each controller. It comes from the walk's translation.",
        rows=[
            {"Torso control": state, "The paper's slip": paper.walk_slip(state, stabilized=True)}
            | {
                name: results.mean("table 3", state, name, "translation_slip_v_deg_s")
                for name in ("none", *LEARNERS)
            }
            for state in ("on", "off")
        ],
    )
    ours, still = (results.trace("table 3", "on", name) for name in ("cerebellar", "none"))
    figure = plots.time_course(ours, still, "cerebellar", ("roll", "pitch"))
    yield Section("Fig. 10: a walk with torso control", figure=figure)


def _frequency_table(results: Results, experiment: str, table: paper.Table) -> list[dict[str, Any]]:
    return [
        row
        for index, hz in enumerate(paper.FREQUENCIES)
        if hz in results.conditions(experiment)
        for row in _beside(results, experiment, hz, {"Hz": hz}, paper.row(table, index))
    ]


def _beside(
    results: Results,
    experiment: str,
    condition: Condition,
    label: dict[str, Any],
    theirs: dict[str, float],
    controllers: tuple[str, ...] = LEARNERS,
) -> list[dict[str, Any]]:
    """The paper's row, then ours with the same columns and the slip from pixels."""
    figures = [*theirs, *(f"pixel_{name}" for name in theirs if name.startswith("slip"))]
    sources = {"paper": theirs} | {
        name: {figure: results.mean(experiment, condition, name, figure) for figure in figures}
        for name in controllers
    }
    return [
        {**label, "Source": source, **{HEADINGS[key]: value for key, value in values.items()}}
        for source, values in sources.items()
    ]


def _check_rows(checks: list[targets.Check]) -> list[dict[str, Any]]:
    headings = ("Controller", "Condition", "Measure", "Ours", "At most", "Met")
    return [dict(zip(headings, (*check, check.met), strict=True)) for check in checks]
