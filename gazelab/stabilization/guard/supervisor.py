"""Keeps a learning controller from doing harm when the head is not as it was described.

The guard compares the slip with what no control would leave, and the encoders with the model of
the drives. A drive that differs is refitted on the run. On harm, or when a delay proves wrong, the
controller backs off while the joints make a small probing motion, from which all delays are
measured. docs/controllers.md gives the rules.
"""

import copy
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol

import numpy as np

from gazelab.kernels import Array
from gazelab.stabilization.guard import judge, measures, probe
from gazelab.stabilization.guard.history import Excerpt, History
from gazelab.stabilization.guard.identification import DELAY_EVIDENCE, PROOF, modelled, refit_drives
from gazelab.stabilization.guard.judge import Harm
from gazelab.stabilization.head import LONGEST_DELAY_MS, Head
from gazelab.stabilization.kinematics import Chain, Pose

CHECK_TIME, REFIT_TIME = 0.05, 0.3
"""Seconds between checks for harm, and between checks of the drives."""
GOOD_SHARE, ONSET_TIME = 0.15, 1.8
"""The onset of motion shows a drive at many frequencies. After this many seconds of it, nothing is
refitted while slip is under this share of no control's."""
LEARNING_TIME = 3.0
"""Seconds of motion after which slip that is still there is no longer put down to learning."""
LONGEST_PAUSE = 30.0
"""A controller that does harm again stays backed off twice as long each time, up to this (s)."""


class Guarded(Protocol):
    """What the guard needs of its controller."""

    measured: Head
    chain: Chain
    now: float
    frozen: bool
    grace: float

    @property
    def then(self) -> Pose:
        """The pose at the time of the gyro's sample."""

    def refit(self, head: Head) -> None:
        """Work with a better description from now on."""

    def forget(self) -> Iterator[None]:
        """Drop what has been learned in this trial, a little for each `yield`."""

    def forget_vision(self) -> None:
        """Drop what the OKR has learned from a camera whose delay was wrong."""

    def resume(self, is_explained: bool) -> None:
        """Take over again after backing off. `is_explained` says that a delay was wrong."""

    def moving_joints(self) -> Array:
        """Whether the reflexes that are on move each joint of the chain."""


def load_kernels() -> None:
    """Compile or load those of the check for harm."""
    history = History(1, 0.01)
    window = history.window(2.0)
    rates = measures.velocity(window.place, history.step)
    measures.ringing(rates, rates, 0.0, 1.0, history.step)


class Guard:
    """Call `history.record` and then `update` once a tick.

    Attributes:
        reason: Why the controller is backed off, or None.
        velocities: The chain's velocities (rad/s) that replace the controller's while it is.
        blind_until: Nothing before this time (s) is judged, since the gaze or the target jumped.
    """

    def __init__(self, controller: Guarded) -> None:
        self._controller, head = controller, controller.measured
        self.history = History(len(head.chain), head.period)
        self.reason: str | None = None
        self.velocities = np.zeros(len(head.chain))
        self.blind_until = self._resumed = self._retimed = -math.inf
        self._judge = judge.Judge(controller.chain.eye, self.history.step)
        self._pause = self._working_time = 0.0
        self._probes = 0
        self._work: Iterator[None] | None = None

    def update(self) -> None:
        self._work = self._work or self._watch()
        next(self._work)

    def __getstate__(self) -> dict[str, object]:
        """A copy starts its checks again, since Python cannot copy a generator."""
        return vars(self) | {"_work": None}

    def _watch(self) -> Iterator[None]:
        """The guard's whole life. Each `yield` ends a tick's work, so no tick takes long."""
        controller, strikes = self._controller, 0
        started, refitted = controller.now + controller.grace, controller.now
        if self.reason is not None:  # It starts backed off, as a copy or a rehearsal may.
            yield from self._back_off(Harm.MORE_SLIP)
        while True:
            yield from self._wait(CHECK_TIME)
            harm = self._check(started)
            strikes = strikes + 1 if harm else 0
            is_in_doubt = self._judge.share > GOOD_SHARE or self._working_time < ONSET_TIME
            if harm and strikes >= harm.value[1]:
                yield
                is_poor, is_delay = self._judge.is_poor, harm is Harm.WRONG_DELAY
                # What one probe has left of a wrong delay, another would not find either.
                is_mended = is_delay and (self._probes or not is_poor) and self._retime_camera()
                if not is_mended and (is_poor or not is_delay):
                    yield from self._back_off(harm)
                strikes = 0
            elif not harm and is_in_doubt and controller.now >= refitted + REFIT_TIME:
                yield
                before = controller.measured.delays
                is_lasting = self._judge.is_poor or self._working_time > LEARNING_TIME
                evidence = 0.0 if self._probes else DELAY_EVIDENCE if is_lasting else PROOF
                yield from self._refit(2.5, self._judge.is_poor, evidence)
                if controller.measured.delays != before:
                    yield from self._back_off(Harm.WRONG_DELAY)
                refitted = controller.now

    def _wait(self, seconds: float) -> Iterator[None]:
        for _ in range(max(round(seconds / self._controller.measured.period), 1)):
            yield

    def _check(self, started: float) -> Harm | None:
        controller = self._controller
        self._working_time += CHECK_TIME * (self._judge.uncontrolled > 2 * judge.NOISE)
        known = controller.now - max(self.blind_until, self._resumed, started)
        if known < judge.BRIEF_TIME:
            return None
        harm = self._judge(
            self.history.window(2.0), controller.then, controller.measured.delays, known
        )
        holds_old_ringing = controller.now < self._retimed + judge.BRIEF_TIME
        return None if holds_old_ringing and harm is not Harm.RUNAWAY else harm

    def _retime_camera(self) -> bool:
        """Take the camera's delay from the ringing itself, if that shows it clearly. Says if so."""
        controller, step, delays = (
            self._controller,
            self.history.step,
            self._controller.measured.delays,
        )
        seen, own = judge.camera_rates(self.history.window(2.0), controller.then, step)
        stated = (delays.camera_ms - delays.encoders_ms) / 1000
        fast = measures.ringing(seen, own, stated, min(controller.now - self._resumed, 1.0), step)
        if is_clear := fast.at_best < judge.EXPLAINED * fast.as_stated:
            self._set_delays({"camera_ms": fast.best_delay})
            controller.forget_vision()
            self._retimed = controller.now
        return is_clear

    def _refit(self, seconds: float, is_needed: bool, delay_evidence: float) -> Iterator[None]:
        controller = self._controller
        seconds = min(controller.now - self.blind_until, seconds)
        if seconds > 1.0:
            window, step = self.history.window(seconds), self.history.step
            yield
            head = yield from refit_drives(
                controller.measured, window, step, is_needed, delay_evidence
            )
            if head is not controller.measured:
                yield
                controller.refit(head)

    def _back_off(self, harm: Harm) -> Iterator[None]:
        controller, stated, start = (
            self._controller,
            self._controller.measured,
            self._controller.now,
        )
        self.reason = f"backed off: {harm.value[0]}, so it is measuring the head"
        moves, slip = controller.moving_joints(), self._judge.uncontrolled
        past = self.history.window(2.0).set_points
        yield
        plan = probe.velocities(past, moves, slip, stated.period, self._probes)
        latency = max(vars(stated.delays).values()) / 1000
        for row in plan[: round((probe.DURATION + latency) / stated.period)]:
            self.velocities = row
            yield
        self.velocities, window = np.zeros(len(moves)), self.history.window(probe.DURATION)
        yield
        yield from self._refit(3.5, is_needed=True, delay_evidence=DELAY_EVIDENCE)
        yield from self._measure_delays(window, moves)
        if controller.measured is not stated or start > self._resumed + LONGEST_PAUSE:
            self._pause = 0.0
        else:
            self.reason = "backed off: it adds to the slip, although the head is as described"
            self._pause = min(max(2 * self._pause, probe.DURATION), LONGEST_PAUSE)
        yield from self._wait(self._pause)
        if not controller.frozen:
            yield from controller.forget()
        controller.resume(controller.measured.delays != stated.delays or harm is Harm.WRONG_DELAY)
        self.reason, self._resumed = None, controller.now + latency
        self._working_time, self._probes = 0.0, self._probes + 1

    def _measure_delays(self, window: Excerpt, moves: Array) -> Iterator[None]:
        """The probe is about as small as the encoders' steps, so the drives' models give it."""
        head, step = self._controller.measured, self.history.step
        pose = copy.deepcopy(self._controller.then)
        yield
        window, neck = modelled(head, window, step), self._controller.chain.neck
        signals = {"camera_ms": judge.camera_rates(window, pose, step)}
        if head.imu.link == "head" and moves[neck].any():
            own = np.gradient(pose.axes[neck].T.dot(window.encoders[neck]), step, axis=1)
            signals["imu_ms"] = window.head_rate, own
        for name, (seen, own) in signals.items():
            yield
            stated = (vars(head.delays)[name] - head.delays.encoders_ms) / 1000
            if (later := probe.relative_delay(seen, own, stated, step)) != stated:
                self._set_delays({name: later})

    def _set_delays(self, later: dict[str, float]) -> None:
        """Set delays from how many seconds later than the encoders those sensors are."""
        head = self._controller.measured
        first = head.delays.encoders_ms
        new = {
            name: min(max(first + 1000 * each, 0.0), LONGEST_DELAY_MS)
            for name, each in later.items()
        }
        self._controller.refit(replace(head, delays=replace(head.delays, **new)))
