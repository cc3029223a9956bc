"""The project's targets for `cerebellar` and `predictive`, and whether each is met."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from gazelab.analysis.slip import CLEAR_VISION_DEG_S as CLEAR
from gazelab.experiments.reproduce_stabilization import paper
from gazelab.experiments.reproduce_stabilization.plan import BASELINES, CONTROLLERS
from gazelab.experiments.reproduce_stabilization.results import Condition, Results

NO_LIMIT = math.nan


class Row(NamedTuple):
    """A disturbance, the paper's slip under it, and the most (°/s) that ours may leave."""

    label: str
    experiment: str
    condition: Condition
    paper: float
    cerebellar_limit: float
    predictive_limit: float


class Check(NamedTuple):
    disturbance: str
    measure: str
    value: float
    limit: float

    @property
    def met(self) -> bool:
        return bool(self.value <= self.limit)


def rows(results: Results) -> Iterator[Row]:
    for hz in results.conditions("platform"):
        theirs = paper.slip("platform", hz)
        limits = (max(CLEAR, theirs), 1.0) if hz <= 1.5 else (NO_LIMIT, CLEAR)
        yield Row(f"Platform, {hz:g} Hz", "platform", hz, theirs, *limits)
    yield Row("Moving target", "moving target", 1.0, paper.MOVING_TARGET_SLIP, CLEAR, 1.8)
    for hz in results.conditions("torso"):
        theirs = paper.slip("torso", hz)
        yield Row(f"Torso, {hz:g} Hz", "torso", hz, theirs, NO_LIMIT, min(theirs / 2, CLEAR))
    for state, limit in (("on", 2.5), ("off", 3.0)):
        theirs = paper.TABLE_3["slip_v_deg_s"][paper.TABLE_3_ROWS.index((state, True))]
        yield Row(f"Walk, torso control {state}", "walk", state, theirs, CLEAR, limit)
    for state in ("on", "off"):
        label = f"Walk, torso control {state}, modern sensors"
        yield Row(label, "walk, modern sensors", state, math.nan, NO_LIMIT, 1.6)


def slip_table(results: Results) -> list[dict[str, Any]]:
    """Every controller's slip (°/s) under each disturbance."""
    listed = [(row.label, row.experiment, row.condition, row.paper) for row in rows(results)]
    listed += [
        (f"{rig.capitalize()}, 1 Hz, modern sensors", "modern sensors", rig, math.nan)
        for rig in results.conditions("modern sensors")
    ]
    return [
        {"Disturbance": label, "paper": theirs}
        | {name: results.mean(experiment, condition, name) for name in CONTROLLERS}
        for label, experiment, condition, theirs in listed
    ]


def checks(results: Results) -> list[Check]:
    """Every target under every disturbance."""
    found = (Check(row.label, *part) for row in rows(results) for part in _measures(results, row))
    return [check for check in found if not math.isnan(check.limit)]


def _measures(results: Results, row: Row) -> Iterator[tuple[str, float, float]]:
    def mean(controller: str, figure: str = "slip_deg_s") -> float:
        return results.mean(row.experiment, row.condition, controller, figure)

    def worst(figure: str) -> float:
        conditions = [row.condition, *(["training 1"] if row.condition == "on" else [])]
        return max(
            results.values(row.experiment, c, "predictive", figure).max() for c in conditions
        )

    if row.experiment == "walk":
        yield "cerebellar: vertical slip, °/s", mean("cerebellar", "slip_v_deg_s"), CLEAR
    else:
        yield "cerebellar: slip, °/s", mean("cerebellar"), row.cerebellar_limit
    slip = mean("predictive")
    yield "predictive: slip, °/s", slip, row.predictive_limit
    yield "predictive: slip over the best baseline's", slip / min(map(mean, BASELINES)), 0.5
    yield "predictive: slip over jacobian_lead's", slip / mean("jacobian_lead"), 0.7
    yield "predictive: target from the centre, °", mean("predictive", "off_centre_deg"), 2.0
    if row.experiment in ("platform", "torso") and float(row.condition) <= 1.5:
        ratio = mean("predictive", "head_speed_deg_s") / mean("predictive", "disturbance_deg_s")
        yield "predictive: head's speed over the disturbance's", ratio, 0.25
    excess = worst("worst_excess_deg_s")
    yield "predictive: worst 1 s of slip, less 1.1 times no control's, °/s", excess, 0.5
    if row.experiment == "platform":
        ratio = worst("worst_ratio_from_4_s")
        yield "predictive: worst 1 s of slip from 4 s on, over no control's", ratio, 0.5
