"""Every trial that the reproduction runs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from gazelab.envs.head.settings import Faults, Rig, WalkSettings
from gazelab.experiments.reproduce_stabilization import paper
from gazelab.experiments.reproduce_stabilization.settings import ReproduceSettings
from gazelab.experiments.stabilize.settings import StabilizeSettings
from gazelab.stabilization.settings import Reflex

AS_PUBLISHED = "cerebellar, no trace"
"""`cerebellar` without the eligibility trace and the guard, which the paper does not have."""
FIXED_GAIN = ("none", "pd", "jacobian", "jacobian_lead")
BASELINES = (*FIXED_GAIN, "rls")
LEARNERS = (AS_PUBLISHED, "cerebellar", "predictive")
"""The controllers that also run under the paper's own conditions."""
CONTROLLERS = (*BASELINES, *LEARNERS)
MODERN = ", modern sensors"
"""The end of the name of an experiment with the `modern` sensor profile."""
WITHOUT_OKR: tuple[Reflex, ...] = ("vcr", "vor")
TRAINING_WALKS = 4
TRAINING_SEEDS = 10_000
"""Training runs take seeds from here up, so that no test repeats one."""

FREQUENCIES: dict[Rig, list[float]] = {
    "platform": sorted((*paper.FREQUENCIES, 0.4, 0.6, 1.1, 1.3, 2.0, 2.5, 3.0)),
    "torso": sorted((*paper.FREQUENCIES, 0.6, 1.3)),
}
MODERN_FREQUENCIES = (0.3, 1.0, 1.5)
QUICK_FREQUENCIES = (1.0, 1.5)
QUICK_LEARNING_TIME = 30.0
FAULTS: dict[str, dict[str, Any]] = {
    "20 ms of jitter": {"faults": Faults(delay_jitter_ms=20)},
    "4° joint limits": {"faults": Faults(joint_limit_deg=4)},
    "2° of backlash on a still base": {"faults": Faults(backlash_deg=2), "frequency": 0.0},
}

BOUND_HISTORY = 2.0
"""Seconds of readings that the linear bound's forecast uses."""
BOUND_OSCILLATIONS, BOUND_WALKS, QUICK_BOUND_WALKS = 3, 40, 8
"""How many trials it is fitted on. An oscillation repeats itself, and so needs few."""


@dataclass(frozen=True)
class Case:
    """One trial, and where it stands in the report."""

    experiment: str
    condition: str | float
    controller: str
    settings: StabilizeSettings
    after: "Case | None" = None
    """The trial whose internal models this one starts from."""
    plotted: bool = False
    """Whether the report needs its trace."""


@dataclass(frozen=True)
class BoundCase:
    """The linear bound of one condition."""

    settings: StabilizeSettings
    training_seeds: tuple[int, ...]
    test_seeds: tuple[int, ...]
    history_s: float


def bounds(settings: ReproduceSettings) -> dict[tuple[str, str | float], BoundCase]:
    """A bound for each experiment and condition in which all controllers are compared."""
    walks = QUICK_BOUND_WALKS if settings.quick else BOUND_WALKS
    first = TRAINING_SEEDS + settings.seed_range[-1]
    training = tuple(range(first, first + walks))
    return {
        (case.experiment, case.condition): BoundCase(
            case.settings,
            training if case.settings.rig == "walk" else training[:BOUND_OSCILLATIONS],
            tuple(settings.seed_range),
            BOUND_HISTORY,
        )
        for case in cases(replace(settings, seeds=1))
        if case.controller == "jacobian"  # It runs in just those conditions, and is never trained.
    }


def cases(settings: ReproduceSettings) -> list[Case]:
    """All cases, each after the one that it depends on."""
    planned: list[Case] = []
    for seed in settings.seed_range:
        base = StabilizeSettings(seed=seed, retina=settings.used_retina)
        planned += _oscillations(base, settings.quick)
        planned += _offline_learning(base, QUICK_LEARNING_TIME if settings.quick else 150.0)
        planned += _walks(base)
    return [
        replace(case, plotted=True) if _is_plotted(case, settings.seed) else case
        for case in planned
    ]


def _case(
    base: StabilizeSettings,
    experiment: str,
    condition: str | float,
    controller: str,
    after: Case | None = None,
    **changes: Any,
) -> Case:
    if controller == AS_PUBLISHED:
        changes |= {"controller": "cerebellar", "eligibility_trace": False, "guard": False}
    elif controller == "none":  # Nothing looks at the frames.
        changes |= {"controller": "none", "retina": "geometric"}
    else:
        changes |= {"controller": controller}
    return Case(experiment, condition, controller, replace(base, **changes), after)


def _oscillations(base: StabilizeSettings, quick: bool) -> Iterator[Case]:
    for controller in CONTROLLERS:
        for rig, frequencies in FREQUENCIES.items():
            for frequency in QUICK_FREQUENCIES if quick else frequencies:
                yield _case(base, rig, frequency, controller, rig=rig, frequency=frequency)
            modern = replace(base, rig=rig, sensors="modern")
            for frequency in QUICK_FREQUENCIES[:1] if quick else MODERN_FREQUENCIES:
                yield _case(modern, rig + MODERN, frequency, controller, frequency=frequency)
        yield _case(base, "moving target", 1.0, controller, target_motion="vertical")
    for controller in LEARNERS:
        for frequency in QUICK_FREQUENCIES if quick else paper.FREQUENCIES:
            yield _case(
                base, "table 1", frequency, controller, frequency=frequency, reflexes=WITHOUT_OKR
            )
        for reflex in paper.ONE_REFLEX_SLIP:
            yield _case(base, "one reflex", reflex, controller, reflexes=(reflex,))
    for fault, changes in FAULTS.items():
        yield _case(base, "faults", fault, "cerebellar", **changes)


def _offline_learning(base: StabilizeSettings, duration: float) -> Iterator[Case]:
    """Fig. 7 and 8: learn on a random drive, then run frozen on another and on the staircase."""
    # Without the OKR nothing uses the frames, and no figure here is from pixels.
    base = replace(base, reflexes=WITHOUT_OKR, schedule="random", retina="geometric")
    stairs = replace(base, schedule="staircase")
    for controller in LEARNERS:
        seed = TRAINING_SEEDS + base.seed
        training = _case(base, "offline", "learning", controller, duration=duration, seed=seed)
        yield training
        yield _case(
            base,
            "offline",
            "learned",
            controller,
            training,
            duration=min(duration, 60),
            freeze=True,
        )
        yield _case(stairs, "staircase", "offline", controller, training, freeze=True)
        yield _case(stairs, "staircase", "online", controller)


def _walks(base: StabilizeSettings) -> Iterator[Case]:
    """Learn on four walks with torso control, then run frozen on new ones with it on and off."""
    base = replace(base, rig="walk")
    for experiment, walk, controllers in (
        ("table 3", replace(base, reflexes=WITHOUT_OKR), ("none", *LEARNERS)),
        ("walk", base, CONTROLLERS),
        ("walk" + MODERN, replace(base, sensors="modern"), CONTROLLERS),
    ):
        for controller in controllers:
            trained = None
            for index in range(0 if controller in FIXED_GAIN else TRAINING_WALKS):
                seed = TRAINING_SEEDS + TRAINING_WALKS * base.seed + index
                condition = f"training {index + 1}"
                trained = _case(walk, experiment, condition, controller, trained, seed=seed)
                yield trained
            for condition in ("on", "off"):
                changes = {"walk": WalkSettings(condition == "on"), "freeze": trained is not None}
                yield _case(walk, experiment, condition, controller, trained, **changes)


def _is_plotted(case: Case, first_seed: int) -> bool:
    return (
        case.settings.seed == first_seed
        and case.controller in ("none", "cerebellar")
        and not case.experiment.endswith(MODERN)
        and case.condition in (1.0, "on", *paper.ONE_REFLEX_SLIP)
    )
