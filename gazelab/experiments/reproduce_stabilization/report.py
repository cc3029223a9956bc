"""The report: our figures beside the paper's, the baselines, and the targets."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gazelab.analysis.slip import CLEAR_VISION_DEG_S, Trace
from gazelab.experiments import controller_words
from gazelab.experiments.reproduce_stabilization import paper, targets
from gazelab.experiments.reproduce_stabilization.plan import (
    AS_PUBLISHED,
    BASELINES,
    CONTROLLERS,
    LEARNERS,
)
from gazelab.experiments.reproduce_stabilization.results import BOUND, Condition, Results
from gazelab.experiments.reproduce_stabilization.settings import ReproduceSettings
from gazelab.reporting import captions, style
from gazelab.reporting import stabilization as plots
from gazelab.reporting.page import Section, write_report
from gazelab.reporting.tables import beside_people
from gazelab.runs import Run

_WAYS = {"u": "horizontal", "v": "vertical"}
HEADINGS = {
    "base_pitch_deg_s": "Disturbance pitch (°/s)",
    **{f"head_{axis}_deg": f"Head {axis} (°)" for axis in plots.AXES},
    **{f"head_{axis}_deg_s": f"Head {axis} (°/s)" for axis in plots.AXES},
    **{f"true_{axis}_deg": f"Target off centre, {way} (°)" for axis, way in _WAYS.items()},
    **{f"slip_{axis}_deg_s": f"Slip, {way} (°/s)" for axis, way in _WAYS.items()},
    **{f"pixel_slip_{axis}_deg_s": f"From pixels, {way} (°/s)" for axis, way in _WAYS.items()},
}
DONE = (
    "Vannucci et al. (2017) gave a robot head three human reflexes, with a model of the cerebellum "
    "that learns, so that its camera's image stays still while the body moves. This report repeats "
    "their experiments on a simulated iCub head: on a rocking platform, on a swaying torso and on "
    "a walk. Our version of their controller is called “cerebellar”, and gazelab's own is "
    "“predictive”. A heading such as “Fig. 4” or “Table 1” names the part of their paper that it "
    "repeats."
)
TERMS = {
    "Condition": "One disturbance with one set of sensors.",
    "Frozen": "With learning switched off, so that only what was learned before is used.",
    "Linear bound": "The slip that the best fixed linear forecast would leave, through an exactly "
    "known drive. It reads the last 2 s of all sensors, and is fitted offline on other seeds.",
    "Modern sensors": "They are 10 ms late, and the camera 40 ms. The paper's are all 100 ms late.",
    "Torso control": "The walking robot's own steadying of its trunk. Without it, it sways more.",
    "Eligibility trace": "A short memory, which lets a late error correct the command that caused "
    "it.",
    "From pixels": "Slip as measured from one camera frame to the next, which is the paper's way.",
}
METHOD = (
    "The table has the slip in °/s, and lower is better. The human range is what people "
    f"need to see clearly: under {CLEAR_VISION_DEG_S:g} °/s. Slip is the RMS of the rate of "
    "the target's true direction in the left camera, unfiltered, both axes together. An "
    "oscillation is learned from scratch, and scored over the last 5 of 14 s. A walk is new to the "
    "controller, which is frozen after learning on four others. All reflexes are on.\n\n"
    "The paper's figures are vertical only, the torso's aside, and are interpolated between its "
    "frequencies. Those of its platform and walk come from real robots, so they are context: the "
    "like-for-like comparison is with the baselines."
)
_NO_TRACE = "is as published, without the eligibility trace and the safety guard that we added"


@style.confined
def write(run: Run, settings: ReproduceSettings, results: Results) -> dict[str, Any]:
    """Write report.html, and return the figures for summary.json."""
    checks, slips = targets.checks(results), targets.slip_table(results)
    missed = [check for check in checks if not check.met]
    at_1_hz = {name: results.mean("platform", 1.0, name) for name in CONTROLLERS}
    count = len(settings.seed_range)
    met = targets.conditions_met(checks)
    tally = {name: f"{sum(own.values())} of {len(own)}" for name, own in met.items()}
    verdict = (
        f"On the platform at 1 Hz, the image slips at {at_1_hz['none']:.1f} °/s with no control, "
        f"{at_1_hz['cerebellar']:.2f} with our version of the paper's controller and "
        f"{at_1_hz['predictive']:.2f} with gazelab's own. The paper's robot had "
        f"{paper.slip('platform', 1.0):.2f}, and people see clearly under {CLEAR_VISION_DEG_S:g}."
        f"\n\nThe first meets all of the project's targets under {tally['cerebellar']} "
        f"conditions, and the second under {tally['predictive']}. The figures are from "
        + ("rendered camera frames" if settings.used_retina == "rendered" else "geometry alone")
        + (", with one seed." if count == 1 else f", and are means of {count} seeds.")
    )
    meanings = {**controller_words.CONTROLLERS, AS_PUBLISHED: _NO_TRACE}
    controllers = [f"“{plots.controller_label(n)}” {meanings[n]}." for n in CONTROLLERS[1:]]
    missed_text = "Each row is a figure that is above the most that its target allows."
    sections = [
        Section(
            "Slip beside the baselines",
            METHOD,
            rows=[_slip_row(row) for row in slips],
            lists={"The controllers": controllers},
        ),
        *([_checks_section("Missed targets", missed_text, missed)] if missed else []),
        *_over_frequency(results),
        *_platform(results),
        *_offline_learning(results),
        *_torso_and_walk(results),
        _checks_section(
            "Every target",
            "Each measure names what it is held to. The best baseline is the best of "
            f"{', '.join(map(plots.controller_label, BASELINES))}. The worst second is that of any "
            "seed, and on a walk also of the first training walk.",
            checks,
        ),
    ]
    title = "Gaze stabilization: Vannucci et al. 2017, reproduced"
    write_report(run, title, verdict, sections, done=DONE, terms=TERMS)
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
        yield Section(
            f"Slip over frequency: {rig}",
            figure=plots.slip_curves(frequencies, slips),
            caption=f"Each controller's slip as the {rig} moves faster, on a logarithmic scale. "
            + captions.CLEAR_LINE,
        )
    gains, phases = (curves("platform", name, CONTROLLERS[1:]) for name in ("gain", "phase_deg"))
    yield Section(
        "Gain and phase",
        "The compensation is the part of the image's vertical motion that a controller cancels: "
        "1 − slip / slip with no control, at the platform's frequency. Its phase is how far it "
        "runs ahead of the motion, where a cycle is 360°.",
        plots.gain_and_phase(results.conditions("platform"), gains, phases),
        caption="Perfect compensation has a gain of 1 and a phase of 0. A late one has a negative "
        "phase.",
    )


def _platform(results: Results) -> Iterator[Section]:
    still = results.trace("platform", 1.0, "none")
    yield Section(
        "Table 1: the platform",
        "The OKR is off, and each figure is an RMS over the last 5 of 14 s. Our head angles are "
        "true ones, and the paper's are its IMU's. Without the OKR nothing corrects the IMU's "
        "error, which shows in those angles and in the target's distance from the centre.",
        rows=_frequency_table(results, "table 1", paper.TABLE_1),
    )
    trace = results.trace("table 1", 1.0, "cerebellar")
    yield _time_course("Fig. 4: learning at 1 Hz", trace, still)
    yield Section(
        "Fig. 4: shares of the command",
        figure=plots.reflex_shares(trace),
        caption=captions.REFLEX_SHARES,
    )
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
        "Fig. 5: one reflex alone",
        "The platform rocks at 1 Hz.",
        figure,
        rows,
        caption="The vertical slip of “cerebellar” as it learns, with each reflex alone and with "
        "both.",
    )
    traces = (results.trace("moving target", 1.0, name) for name in ("cerebellar", "none"))
    yield Section(
        "Fig. 6: a moving target",
        "The platform rocks at 1 Hz. The target moves vertically at 0.15 Hz, 15° peak to peak.",
        plots.time_course(next(traces), next(traces), "cerebellar"),
        _beside(results, "moving target", 1.0, {}, {"slip_v_deg_s": paper.MOVING_TARGET_SLIP}),
        caption=captions.TIME_COURSE,
    )


def _offline_learning(results: Results) -> Iterator[Section]:
    stages = (
        ("offline", "learning", "Fig. 7: learning on a random drive"),
        ("offline", "learned", "Fig. 7: a new random drive, frozen"),
        ("staircase", "offline", "Fig. 8: the staircase, frozen after offline learning"),
        ("staircase", "online", "Fig. 8: the staircase, learning online"),
    )
    texts = {
        "offline": "The OKR is off. The platform's frequency wanders between 0.2 and 1.2 Hz.",
        "staircase": "The OKR is off. The frequency climbs from 0.3 to 1.2 Hz, a step every 5 s.",
    }
    for experiment, condition, title in stages:
        curves = {name: results.each_second(experiment, condition, name) for name in LEARNERS}
        seconds = curves["cerebellar"]
        curves["disturbance"] = {**seconds, "slip_deg_s": seconds["disturbance_deg_s"]}
        whole = {name: results.mean(experiment, condition, name) for name in LEARNERS}
        text = texts[experiment] + " The camera takes no part, so it is not rendered."
        if condition in ("learned", "offline"):
            text += " Frozen, “cerebellar” keeps only the position part of its PD terms."
        rows = [{"Measure": "RMS slip over the whole trial (°/s)", **whole}]
        figure = plots.learning_curves(curves)
        yield Section(title, text, figure, rows, caption=captions.SLIP_IN_EACH_SECOND)


def _torso_and_walk(results: Results) -> Iterator[Section]:
    yield Section(
        "Table 2: the torso",
        "All reflexes are on, and each figure is an RMS over the last 5 of 14 s.",
        rows=_frequency_table(results, "torso", paper.TABLE_2),
    )
    ours, still = (results.trace("torso", 1.0, name) for name in ("cerebellar", "none"))
    yield _time_course("Fig. 9: the torso at 1 Hz", ours, still, plots.AXES)
    rows = []
    for index, (state, stabilized) in enumerate(paper.TABLE_3_ROWS):
        label = {"Torso control": state, "Stabilized": "with" if stabilized else "without"}
        controllers = LEARNERS if stabilized else ("none",)
        rows += _beside(
            results, "table 3", state, label, paper.row(paper.TABLE_3, index), controllers
        )
    yield Section(
        "Table 3: the walk",
        "The OKR is off. Each controller learned on four walks with torso control on, and was then "
        "frozen on a new walk. The paper leaves yaw unstabilized. Ours does not, and the table has "
        "no yaw column.",
        rows=rows,
    )
    yield Section(
        "Table 3: the slip that no reflex on rotation can remove",
        "This is the vertical slip in °/s if the camera's rotation were cancelled perfectly, on "
        "the path that it takes with each controller. It comes from the walk's bobbing and sway.",
        rows=[
            {"Torso control": state, "The paper's slip": paper.walk_slip(state, stabilized=True)}
            | {
                plots.controller_label(name): results.mean(
                    "table 3", state, name, "translation_slip_v_deg_s"
                )
                for name in ("none", *LEARNERS)
            }
            for state in ("on", "off")
        ],
    )
    ours, still = (results.trace("table 3", "on", name) for name in ("cerebellar", "none"))
    yield _time_course("Fig. 10: a walk with torso control", ours, still, ("roll", "pitch"))


def _frequency_table(results: Results, experiment: str, table: paper.Table) -> list[dict[str, Any]]:
    return [
        row
        for index, hz in enumerate(paper.FREQUENCIES)
        if hz in results.conditions(experiment)
        for row in _beside(results, experiment, hz, {"Frequency (Hz)": hz}, paper.row(table, index))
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
        {
            **label,
            "Source": plots.controller_label(source),
            **{HEADINGS[key]: value for key, value in values.items()},
        }
        for source, values in sources.items()
    ]


def _slip_row(row: Mapping[str, Any]) -> dict[str, Any]:
    """A row of `targets.slip_table`, with a flag on each slip that would blur a person's vision."""
    return {
        plots.controller_label(name): (
            slip
            if isinstance(slip, str)
            else dataclasses.replace(beside_people(slip, 0, CLEAR_VISION_DEG_S), decimals=2)
        )
        for name, slip in row.items()
    }


def _checks_section(title: str, text: str, checks: list[targets.Check]) -> Section:
    headings = ("Controller", "Condition", "Measure", "Ours", "At most", "Met")
    rows = [dict(zip(headings, (*check, check.met), strict=True)) for check in checks]
    return Section(title, text, rows=rows, by_row=True)


def _time_course(title: str, ours: Trace, still: Trace, turns: Sequence[str] = ()) -> Section:
    figure = plots.time_course(ours, still, "cerebellar", turns)
    return Section(title, figure=figure, caption=captions.TIME_COURSE)
