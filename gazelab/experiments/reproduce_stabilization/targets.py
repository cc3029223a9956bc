"""The project's targets for `cerebellar` and `predictive`, and whether each is met.

A condition counts once for a controller, and is met only if every check of it is met.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from gazelab.analysis.slip import CLEAR_VISION_DEG_S as CLEAR
from gazelab.experiments.reproduce_stabilization import paper, plan
from gazelab.experiments.reproduce_stabilization.results import BOUND, Condition, Results

RIVAL_CHECK = "slip (°/s): half the best baseline's, or within 15% of the linear bound"
Measures = Iterator[tuple[str, float, float]]
"""What is measured, our value, and the most that it may be."""


class Comparison(NamedTuple):
    """A condition under which every controller runs, with all reflexes on."""

    label: str
    experiment: str
    condition: Condition
    paper: float
    """The paper's slip in °/s, or NaN."""
    predictive_limit: float
    """The most slip, in °/s, that `predictive` may leave."""


class Check(NamedTuple):
    controller: str
    disturbance: str
    measure: str
    value: float
    limit: float

    @property
    def met(self) -> bool:
        return bool(self.value <= self.limit)


def comparisons(results: Results) -> Iterator[Comparison]:
    for sensors in ("", plan.MODERN):
        for rig in ("platform", "torso"):
            for hz in results.conditions(rig + sensors):
                theirs = paper.slip(rig, hz)
                limit = min(theirs / 2, CLEAR) if rig == "torso" else 1.0 if hz <= 1.5 else CLEAR
                label = f"{rig.capitalize()}, {hz:g} Hz{sensors}"
                yield Comparison(label, rig + sensors, hz, math.nan if sensors else theirs, limit)
        if not sensors:
            yield Comparison("Moving target", "moving target", 1.0, paper.MOVING_TARGET_SLIP, 1.8)
        for state, limit in (("on", 2.5), ("off", 3.0)):
            theirs = paper.walk_slip(state, stabilized=True)
            figures = (math.nan, 1.6) if sensors else (theirs, limit)
            label = f"Walk, torso control {state}{sensors}"
            yield Comparison(label, "walk" + sensors, state, *figures)


def slip_table(results: Results) -> list[dict[str, Any]]:
    """Every controller's slip (°/s) under each disturbance, and the linear bound."""
    return [
        {"Disturbance": row.label, "paper": row.paper}
        | {name: results.mean(row.experiment, row.condition, name) for name in plan.CONTROLLERS}
        | {"linear bound": results.mean(row.experiment, row.condition, "none", BOUND)}
        for row in comparisons(results)
    ]


def checks(results: Results) -> list[Check]:
    """Every target under every condition."""
    return [
        *_papers_conditions(results),
        *(
            Check(controller, row.label, *measure)
            for controller, measures in (("cerebellar", _cerebellar), ("predictive", _predictive))
            for row in comparisons(results)
            for measure in measures(results, row)
        ),
    ]


def conditions_met(found: list[Check]) -> dict[str, dict[str, bool]]:
    """For each controller, whether it meets all checks of each of its conditions."""
    met: dict[str, dict[str, bool]] = {}
    for check in found:
        own = met.setdefault(check.controller, {})
        own[check.disturbance] = own.get(check.disturbance, True) and check.met
    return met


def _papers_conditions(results: Results) -> Iterator[Check]:
    """The conditions that are not among the comparisons: those without the OKR, and the faults."""

    def vertical(label: str, experiment: str, condition: Condition, theirs: float) -> Check:
        ours = results.mean(experiment, condition, "cerebellar", "slip_v_deg_s")
        return Check("cerebellar", label, "vertical slip (°/s): the paper's", ours, theirs)

    for hz in results.conditions("table 1"):
        theirs = paper.TABLE_1["slip_v_deg_s"][paper.FREQUENCIES.index(hz)]
        yield vertical(f"Table 1, {hz:g} Hz", "table 1", hz, theirs)
    for reflex, theirs in paper.ONE_REFLEX_SLIP.items():
        yield vertical(f"Fig. 5, {reflex.upper()} alone", "one reflex", reflex, theirs)
    for state, stabilized in paper.TABLE_3_ROWS:
        label, theirs = f"Table 3, torso control {state}", paper.walk_slip(state, stabilized)
        if stabilized:
            yield vertical(label, "table 3", state, theirs)
        else:
            error = abs(results.mean("table 3", state, "none", "slip_v_deg_s") / theirs - 1)
            yield Check(
                "none", label, "vertical slip's relative error from the paper's", error, 0.1
            )
    for fault in results.conditions("faults"):
        slip = results.mean("faults", fault, "cerebellar")
        yield Check("cerebellar", fault, "slip (°/s): clear vision", slip, CLEAR)


def _cerebellar(results: Results, row: Comparison) -> Measures:
    def mean(controller: str, figure: str = "slip_deg_s") -> float:
        return results.mean(row.experiment, row.condition, controller, figure)

    slip = mean("cerebellar")
    yield "slip (°/s): clear vision", slip, CLEAR
    if row.experiment.endswith(plan.MODERN):
        yield "slip (°/s): the best fixed-gain baseline's", slip, min(map(mean, plan.FIXED_GAIN))
    if row.experiment == "moving target":
        yield "vertical slip (°/s): the paper's", mean("cerebellar", "slip_v_deg_s"), row.paper
    if row.experiment == "torso" and row.condition in paper.FREQUENCIES:  # Table 2.
        theirs = paper.row(paper.TABLE_2, paper.FREQUENCIES.index(row.condition))
        for name, figure in (("horizontal", "slip_u_deg_s"), ("vertical", "slip_v_deg_s")):
            yield f"{name} slip (°/s): the paper's", mean("cerebellar", figure), theirs[figure]


def _predictive(results: Results, row: Comparison) -> Measures:
    def mean(controller: str, figure: str = "slip_deg_s") -> float:
        return results.mean(row.experiment, row.condition, controller, figure)

    def worst(figure: str) -> float:
        conditions = [row.condition, *(["training 1"] if row.condition == "on" else [])]
        return max(
            results.values(row.experiment, c, "predictive", figure).max() for c in conditions
        )

    slip, rig = mean("predictive"), row.experiment.removesuffix(plan.MODERN)
    yield "slip (°/s)", slip, row.predictive_limit
    best, bound = min(map(mean, plan.BASELINES)), mean("none", BOUND)
    # A bound that a baseline beats was fitted on too little data, and must not excuse any slip.
    yield RIVAL_CHECK, slip, max(best / 2, 1.15 * bound if bound < best else 0.0)
    yield "slip over jacobian_lead's", slip / mean("jacobian_lead"), 0.7
    yield "target from the centre (°)", mean("predictive", "off_centre_deg"), 2.0
    if rig in ("platform", "torso") and float(row.condition) <= 1.5:
        ratio = mean("predictive", "head_speed_deg_s") / mean("predictive", "disturbance_deg_s")
        yield "head's speed over the disturbance's", ratio, 0.25
    yield "worst 1 s of slip, less 1.1 times no control's (°/s)", worst("worst_excess_deg_s"), 0.5
    if rig == "platform":
        yield "worst 1 s of slip from 4 s on, over no control's", worst("worst_ratio_from_4_s"), 0.5
