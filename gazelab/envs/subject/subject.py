"""A virtual subject, who can be shown any stimulus."""

import dataclasses
import functools
import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

import mujoco
import numpy as np

from gazelab import config
from gazelab.agents.policy import Policy, load_policy
from gazelab.envs.subject import loop, trace
from gazelab.envs.subject.head import CONDITIONS
from gazelab.envs.subject.rendered import RenderedRetinas
from gazelab.envs.subject.settings import Part, SubjectSettings
from gazelab.errors import InputError
from gazelab.kernels import Array, Record, Records
from gazelab.models.eye.lesions import SIDES, Lesions
from gazelab.models.eye.plant import EyePlant
from gazelab.models.eye.settings import EyeSettings
from gazelab.oculomotor import believed_plant, efference_copy, gravity, nervous_system, prediction
from gazelab.oculomotor.events import EVENTS
from gazelab.oculomotor.saccade_planning import SaccadePlanner
from gazelab.oculomotor.senses import RETINAS
from gazelab.oculomotor.signals import FRAME_TICKS, TICK
from gazelab.sentences import listed
from gazelab.stimuli.conditions import COLUMNS, TARGET, Conditions, Gaze
from gazelab.stimuli.table import SubjectStimulus

if TYPE_CHECKING:
    import pandas as pd

ROW_TICKS = 2
"""`run` keeps one tick in this many."""
BLOCK_TICKS = 4000
SETTLING_TICKS = 2000


class Subject:
    """Two human eyes in a head, with human sensors and a nervous system.

    Args:
        settings: Its lesions and retinas.
        policy: Makes its saccades and quick phases. By default, the shipped one of the human eye.

    Attributes:
        settings: As given, with any lesions that were made since.

    Example:
        >>> step = StimulusTable([0, 1, 1, 2], target_azimuth_deg=[0, 0, 10, 10])
        >>> trace = Subject().run(step)
    """

    def __init__(
        self,
        settings: SubjectSettings = SubjectSettings(),  # noqa: B008 (it is frozen)
        policy: Policy | None = None,
    ) -> None:
        self.settings = config.checked(settings)
        if settings.eye.kind != "human":
            raise InputError("The subject has human eyes. Set eye.kind to human.")
        believed, self._table = _believed_eye()
        policy = policy or _shipped_policy()
        if changed := believed.differences(policy.plant):
            raise InputError(
                f"The policy was trained on an eye that differs in {listed(changed)} from the "
                "stock human eye, which the subject believes it has."
            )
        self._planner = SaccadePlanner(believed, policy.pulses)
        self._random = np.random.default_rng(settings.seed)
        self._bodies = np.zeros(1, loop.BODY)
        self._frames = np.zeros(loop.KEPT_FRAMES, RETINAS)
        self._history = np.zeros(efference_copy.KEPT_TICKS, efference_copy.COMMAND)
        self._filters = prediction.new_filters()
        body = self._body
        nervous_system.start(body["brain"])
        self._random.standard_normal(out=body["noise"])
        body["silent"] = believed.command_range[0]
        body["optics"]["surround"][0] = 1.0
        body["is_rendered"] = settings.retina == "rendered"
        self._retinas = RenderedRetinas() if body["is_rendered"] else None
        self._plants: list[EyePlant] = []
        self._eyes: list[mujoco.MjData] = []
        self.lesion(settings.loss, settings.muscles)

    def run(self, stimulus: SubjectStimulus) -> "pd.DataFrame":
        """Show a stimulus from its start to its end, and return the trace, with a row every 2 ms.

        The subject first looks at the stimulus's first row for 2 s, which is not recorded. It
        keeps what it has learned in earlier runs.
        """
        import pandas as pd

        self.settle(stimulus.sample(np.zeros(1)))
        ticks = ROW_TICKS * math.ceil(stimulus.duration / (ROW_TICKS * TICK) - 1e-6) + 1
        update = max(int(min(stimulus.update_interval / TICK + 1e-6, BLOCK_TICKS)), 1)
        block = ROW_TICKS * update * max(BLOCK_TICKS // (ROW_TICKS * update), 1)
        columns: dict[str, np.ndarray] = {}
        for first in range(0, ticks, block):
            elapsed: Array = TICK * np.arange(first, min(first + block, ticks), dtype=float)
            rows, samples = np.empty(len(elapsed), CONDITIONS), np.zeros(len(elapsed), loop.SAMPLE)
            values = rows.view(float).reshape(len(rows), -1).T
            values[:] = stimulus.sample(elapsed)
            for start in range(0, len(rows), update):
                stop = min(start + update, len(rows))
                stimulus.update(values[:, start:stop], self.gaze())
                self._step(rows, samples, start, stop)
            for name, part in trace.columns(rows[::ROW_TICKS], samples[::ROW_TICKS]).items():
                if name not in columns:
                    columns[name] = np.empty(ticks // ROW_TICKS + 1, part.dtype)
                columns[name][first // ROW_TICKS :][: len(part)] = part
        events = pd.Categorical.from_codes(columns["event"], EVENTS)
        return pd.DataFrame(columns | {"event": events}, copy=False)

    def advance(self, conditions: Conditions) -> dict[str, np.ndarray]:
        """Go on by 1 ms for each row of `conditions`, and return the trace's columns for them."""
        columns = trace.columns(*self._show(conditions))
        return columns | {"event": np.array(EVENTS)[columns["event"]]}

    def settle(self, conditions: Conditions) -> None:
        """Put the head where the first row of `conditions` has it, and hold that row for 2 s."""
        body = self._body
        body["head"]["is_placed"] = body["optics"]["is_placed"] = False
        held = np.column_stack(conditions)[:1].T.repeat(SETTLING_TICKS, axis=1)
        self._show(Conditions(*held[:, :FRAME_TICKS]))
        gravity.settle(body["brain"]["gravity"], body["senses"]["otoliths"])
        self._show(Conditions(*held[:, FRAME_TICKS:]))

    def lesion(
        self, loss: Mapping[Part, float] | None = None, muscles: Lesions | None = None
    ) -> None:
        """Replace the losses, the muscle changes, or both, from now on. An empty one heals."""
        settings = self.settings
        if loss is not None:
            settings = dataclasses.replace(settings, loss=dict(loss))
        if muscles is not None:
            settings = dataclasses.replace(settings, muscles=muscles)
        settings = config.checked(settings)
        if muscles is not None:
            self._replace_plants([EyePlant(muscles.eye(side, settings.eye)) for side in SIDES])
        self.settings, body = settings, self._body
        intact: dict[str, float] = {part: 1 - share for part, share in settings.loss.items()}
        body["labyrinths"]["intact"] = [intact.get(f"{side}-labyrinth", 1) for side in SIDES]
        body["brain"]["motoneurons"]["mlf"] = [intact.get(f"{side}-mlf", 1) for side in SIDES]
        body["brain"]["flocculus"] = intact.get("flocculus", 1)

    def gaze(self) -> Gaze:
        """Where the subject truly looks now."""
        return Gaze(*self._gaze.tolist())

    def close(self) -> None:
        """Free the rendered retinas."""
        if self._retinas:
            self._retinas.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._take_views()

    @property
    def _body(self) -> Record:
        return self._bodies[0]

    def _replace_plants(self, plants: list[EyePlant]) -> None:
        eyes = [mujoco.MjData(plant.model) for plant in plants]
        for new, old in zip(eyes, self._eyes, strict=False):
            new.qpos, new.qvel, new.act = old.qpos, old.qvel, old.act
        self._plants, self._eyes = plants, eyes
        self._take_views()

    def _take_views(self) -> None:
        """Keep views of the arrays that each step uses. A copy of the subject needs its own."""
        self._gaze = self._body["gaze"]
        self._arrays: list[np.ndarray] = []
        for plant, eye in zip(self._plants, self._eyes, strict=True):
            muscle_of_actuator = plant.actuators.controls(np.arange(6))
            self._arrays += eye.qpos, eye.ctrl, eye.actuator_force, muscle_of_actuator

    def _show(self, conditions: Conditions) -> tuple[Records, Records]:
        rows = np.column_stack(conditions).astype(float).view(CONDITIONS)[:, 0]
        samples = np.zeros(len(rows), loop.SAMPLE)
        self._step(rows, samples, 0, len(rows))
        return rows, samples

    def _step(self, rows: Records, samples: Records, start: int, stop: int) -> None:
        if cover := self.settings.cover:
            rows[f"{cover}_covered"][start:stop] = 1
        state = self._bodies, self._frames, self._history, self._filters, self._table
        arguments = rows, samples, *state, *self._arrays
        (left, right), tick, step = self._eyes, loop.tick, mujoco.mj_step
        left_model, right_model, substeps = left.model, right.model, self.settings.eye.substeps
        for index in range(start, stop):
            if requests := tick(index, *arguments):
                self._serve(requests, rows[index])
            step(left_model, left, substeps)
            step(right_model, right, substeps)

    def _serve(self, requests: int, row: Record) -> None:
        """Do what the compiled loop cannot."""
        body = self._body
        if requests & loop.BAD_ROW:
            name = next(n for n in COLUMNS if n not in TARGET and not math.isfinite(row[n]))
            raise InputError(f"At {row['time_s']:g} s the stimulus's {name} is {row[name]}.")
        if requests & loop.SACCADE_DUE:
            self._planner.plan(body["brain"]["burst"])
        if requests & loop.FRAME_TAKEN and self._retinas:
            frame = body["brain"]["tick"] // FRAME_TICKS
            retinas = self._frames[frame % loop.KEPT_FRAMES]
            self._retinas.see(body["optics"], frame * FRAME_TICKS * TICK, retinas)
        if requests & loop.NOISE_SPENT:
            self._random.standard_normal(out=body["noise"])


@functools.cache
def _believed_eye() -> tuple[EyePlant, Array]:
    plant = EyePlant(EyeSettings(kind="human"))
    return plant, believed_plant.tabulate(plant)


@functools.cache
def _shipped_policy() -> Policy:
    return load_policy("human")
