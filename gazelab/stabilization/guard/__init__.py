"""Keeps a learning controller from doing harm when the head is not as it was described.

The guard compares the slip with what no control would leave, and the encoders with the model of
the drives. A drive that differs is refitted on the run. On harm, or when a delay proves wrong, the
controller backs off while the joints make a small probing motion, from which all delays are
measured. docs/controllers.md gives the rules.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from gazelab.kernels import Array
from gazelab.stabilization.guard import harm
from gazelab.stabilization.guard.history import History, Window
from gazelab.stabilization.guard.identification import (
    PROBE_BAND_HZ,
    modelled,
    refit_drives,
    relative_delay,
)
from gazelab.stabilization.head import Head
from gazelab.stabilization.kinematics import Chain, Pose

CHECK_TIME, REFIT_TIME = 0.05, 0.3
"""Seconds between checks for harm, and between checks of the drives."""
BRIEF_TIME, BRIEF_LIMIT, LONG_TIME, LONG_LIMIT = 0.5, 1.5, 1.5, 1.15
"""Slip over each of these times (s) is harm if it is so many times what no control would leave."""
RINGING_TIME, RINGING_SHARE, EXPLAINED = 0.25, 0.3, 0.55
"""Fast slip over this time (s) is harm if it is this share of the uncontrolled slip, and falls to
this share of itself without the joints' own motion. Less is enough if it shows a wrong delay."""
GOOD_SHARE, POOR_SHARE = 0.1, 0.6
"""After the first seconds of motion, the drives are not refitted while slip is under the first
share of no control's. Above the second, the controller has little to lose by measuring again."""
NOISE = math.radians(2.0)
"""Slip of this size (rad/s) is always allowed, because the sensors cannot tell it from none."""
PATIENCE = 0.25
"""Harm must last this many seconds. Ringing grows fast, so it counts as much in two checks."""
PROBE_TIME, PROBE_SHARE, LEAST_PROBE = 2.0, 0.2, math.radians(2)
"""The probe lasts this long (s), at this share of the uncontrolled slip and at least this (rad/s)."""
LONGEST_PAUSE = 30.0
"""A controller that does harm again stays backed off twice as long each time, up to this (s)."""

HARMFUL = "backed off: it added to the slip, so it is measuring the head"
RINGING = "backed off: it made the joints oscillate, so it is measuring the head"
RUNAWAY = "backed off: it made the joints oscillate strongly, so it is measuring the head"
MISTIMED = "backed off: the delays are not as described, so it is measuring them"
PAUSED = "backed off: it adds to the slip, although the head is as described"


class Guard:
    """Call `update` once a tick, after `history.record`.

    Args:
        head: The description that the controller starts with.
        chain: Its kinematics.
        on_refit: Is given each better description as it is found.
        on_retime: Is called when the camera's delay has been corrected without backing off.
        on_resume: Is called when the controller takes over again, with whether a delay was wrong.

    Attributes:
        reason: Why the controller is backed off, or None.
        velocities: The chain's velocities (rad/s) that replace the controller's while it is.
        pose: The present pose, which the controller keeps up to date.
        may_probe: The joints that the probe may move.
        blind_until: Nothing before this time (s) is judged, since the gaze was being shifted.
    """

    pose: Pose

    def __init__(
        self,
        head: Head,
        chain: Chain,
        on_refit: Callable[[Head], None],
        on_retime: Callable[[], None],
        on_resume: Callable[[bool], None],
    ) -> None:
        self._head, self._chain = head, chain
        self._on_refit, self._on_retime, self._on_resume = on_refit, on_retime, on_resume
        self.history = History(len(head.chain), head.period)
        self.reason: str | None = None
        self.velocities = np.zeros(len(head.chain))
        self.may_probe = np.ones(len(head.chain), bool)
        self.blind_until = self._now = self._resumed = self._retimed = -math.inf
        self._is_in_doubt, self._has_probed = True, False
        self._uncontrolled = self._share = self._pause = self._working_time = 0.0
        self._random = np.random.default_rng(0)
        self._work = self._watch()

    def update(self, now: float) -> None:
        self._now = now
        next(self._work)

    def _watch(self) -> Iterator[None]:
        """The guard's whole life. Each `yield` ends a tick's work."""
        harm_time, refitted = 0.0, self._now
        while True:
            yield from self._wait(CHECK_TIME)
            reason = self._judge()
            more = CHECK_TIME if reason == HARMFUL else PATIENCE / (1 if reason == RUNAWAY else 2)
            harm_time = harm_time + more if reason else 0.0
            reason = reason if harm_time >= PATIENCE else None
            if reason == MISTIMED and self._retime_camera():
                reason, harm_time = None, 0.0
            elif harm_time == 0 and self._now >= refitted + REFIT_TIME and self._is_in_doubt:
                yield
                before = self._head.delays
                yield from self._refit(min(self._now - self.blind_until, 2.5))
                refitted = self._now
                if self._head.delays != before and self._has_probed:  # All have moved together.
                    ages = {
                        name: (ms - before.encoders_ms) / 1000 for name, ms in vars(before).items()
                    }
                    self._adopt_delays(**ages)
                elif self._head.delays != before:
                    reason = MISTIMED
            if reason is not None:
                yield from self._back_off(reason)
                harm_time = 0.0

    def _retime_camera(self) -> bool:
        """Take the camera's delay from the ringing itself, unless that has just failed to end it."""
        if self._now < self._retimed + LONGEST_PAUSE / 10:
            return False
        seen, own = self._camera_rates(self.history.window(2.0))
        delays = self._head.delays
        stated = (delays.camera_ms - delays.encoders_ms) / 1000
        fast = harm.ringing(seen, own, stated, 2 * BRIEF_TIME, self.history.step)
        if not fast.at_best < EXPLAINED * fast.as_stated or self._share > POOR_SHARE:
            return False
        self._adopt_delays(camera_ms=fast.best_delay)
        self._retimed = self._now
        self._on_retime()
        return True

    def _wait(self, seconds: float) -> Iterator[None]:
        for _ in range(max(round(seconds / self._head.period), 1)):
            yield

    def _judge(self) -> str | None:
        """The reason to back off that the last moments give, if any."""
        self._working_time += CHECK_TIME * (self._uncontrolled > 2 * NOISE)
        known = self._now - max(self.blind_until, self._resumed)
        if known < BRIEF_TIME:
            return None
        window, delays, step = self.history.window(2.0), self._head.delays, self.history.step
        seen, own = self._camera_rates(window)
        delay = (delays.camera_ms - delays.encoders_ms) / 1000
        actual, usual = harm.slip(seen, own, delay, BRIEF_TIME, step)
        if math.isnan(actual):
            seen, delay = self._inertial_rate(window), 0.0
            actual, usual = harm.slip(seen, own, delay, BRIEF_TIME, step)
        long_actual, long_usual = harm.slip(seen, own, delay, LONG_TIME, step)
        if math.isnan(usual):
            return None
        if known < LONG_TIME or math.isnan(long_usual):
            long_actual = long_usual = 0.0
        usual = max(usual, long_usual)
        # Ringing with a wrong delay inflates this estimate, so it rises only slowly.
        self._uncontrolled = min(
            usual, self._uncontrolled + CHECK_TIME * 2 * (usual - self._uncontrolled)
        )
        self._share = actual / max(usual, 2 * NOISE)
        self._is_in_doubt = self._share > GOOD_SHARE or self._working_time < 3.0
        if actual < NOISE:
            return None
        fast = harm.ringing(seen, own, delay, RINGING_TIME, step)
        if fast.seen > 2 * RINGING_SHARE * usual + NOISE and fast.at_best < EXPLAINED * fast.seen:
            return RUNAWAY
        if self._now < self._retimed + BRIEF_TIME:  # The window still holds the old ringing.
            return None
        if fast.seen > NOISE and fast.at_best < EXPLAINED * min(fast.seen, fast.as_stated):
            return MISTIMED
        if fast.seen > RINGING_SHARE * usual + NOISE and fast.at_best < EXPLAINED * fast.seen:
            return RINGING
        is_worse = min(long_actual, actual) > LONG_LIMIT * usual + NOISE
        return HARMFUL if is_worse or actual > BRIEF_LIMIT * usual + NOISE else None

    def _camera_rates(self, window: Window) -> tuple[Array, Array]:
        """The camera's pitch and yaw rates as the image shows them, and as the joints make them."""
        step, axes = self.history.step, self.pose.axes.dot(self.pose.camera[:, 1:])
        own = harm.velocity(axes.T.dot(window.encoders), step)
        return harm.velocity(window.place[::-1].copy(), step), own

    def _inertial_rate(self, window: Window) -> Array:
        """Those rates by the gyro and the eye's encoders, as late as the encoders' readings."""
        step, eye, camera = self.history.step, self._chain.eye, self.pose.camera[:, 1:]
        rate = harm.velocity(self.pose.axes[eye].dot(camera).T.dot(window.encoders[eye]), step)
        delays = self._head.delays
        shift = round((delays.encoders_ms - delays.imu_ms) / 1000 / step + harm.SPAN / 2)
        head_rate = np.roll(camera.T.dot(window.head_rate), shift, axis=1)
        head_rate[:, head_rate.shape[1] + min(shift, 0) :] = 0.0
        return np.asarray(rate + head_rate)

    def _refit(self, seconds: float) -> Iterator[None]:
        if seconds > 1.0:
            window = self.history.window(seconds)
            is_open = self.reason is not None or self._share > POOR_SHARE
            self._adopt((yield from refit_drives(self._head, window, self.history.step, is_open)))

    def _adopt(self, head: Head) -> None:
        if head is not self._head:
            self._head = head
            self._on_refit(head)

    def _back_off(self, reason: str) -> Iterator[None]:
        self.reason, stated, start = reason, self._head, self._now
        probe = self._probe()
        latency = max(vars(stated.delays).values()) / 1000
        for self.velocities in probe[: round((PROBE_TIME + latency) / stated.period)]:
            yield
        self.velocities = np.zeros(len(stated.chain))
        window = self.history.window(PROBE_TIME)
        yield
        yield from self._refit(min(self._now - self.blind_until, 3.5))
        yield from self._measure_delays(window)
        is_explained = self._head.delays != stated.delays or reason == MISTIMED
        if self._head is not stated or start > self._resumed + LONGEST_PAUSE:
            self._pause = 0.0
        else:
            self.reason, self._pause = PAUSED, min(max(2 * self._pause, PROBE_TIME), LONGEST_PAUSE)
        yield from self._wait(self._pause)
        self._on_resume(is_explained)
        self.reason, self._resumed = None, self._now + latency
        self._working_time, self._has_probed = 0.0, True

    def _probe(self) -> Array:
        """Velocities for each tick: a sum of sinusoids, and a slow return to the recent mean."""
        window, period = self.history.window(2.0), self._head.period
        is_used = self.may_probe
        top = min(PROBE_BAND_HZ[1], 0.3 / period)
        count = round(2 * PROBE_TIME / period)
        frequencies = np.fft.rfftfreq(count, period)
        band = (frequencies >= PROBE_BAND_HZ[0]) & (frequencies <= top)
        phases = self._random.uniform(0, math.tau, (len(band), len(is_used)))
        waves = np.fft.irfft(band[:, None] * np.exp(1j * phases), count, axis=0)
        size = max(PROBE_SHARE * self._uncontrolled, LEAST_PROBE)
        waves *= is_used * size / (waves.std() * math.sqrt(max(is_used.sum(), 1)))
        away = window.set_points[:, -1] - window.set_points.mean(axis=1)
        return np.asarray(waves - np.clip(away / PROBE_TIME, -size / 2, size / 2))

    def _measure_delays(self, window: Window) -> Iterator[None]:
        step, neck, delays = self.history.step, self._chain.neck, self._head.delays
        yield
        window = modelled(self._head, window, step)
        signals = {"camera_ms": self._camera_rates(window)}
        if self._head.imu.link == "head" and self.may_probe[neck].any():
            own = np.gradient(self.pose.axes[neck].T.dot(window.encoders[neck]), step, axis=1)
            signals["imu_ms"] = window.head_rate, own
        for name, (seen, own) in signals.items():
            yield
            stated = (vars(delays)[name] - delays.encoders_ms) / 1000
            if (later := relative_delay(seen, own, stated, step)) != stated:
                self._adopt_delays(**{name: later})

    def _adopt_delays(self, **later: float) -> None:
        """Set delays from how many seconds later than the encoders those sensors are."""
        old = self._head.delays
        new = {name: min(max(old.encoders_ms + 1000 * s, 0.0), 300.0) for name, s in later.items()}
        self._adopt(replace(self._head, delays=replace(old, **new)))
