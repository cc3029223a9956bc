"""The motion that calibrates a head: a rest, a test of each joint's sign, and rounds of wiggles.

Nothing stated about a drive is trusted. The steps and the wiggles start small and grow with the
motion that the encoders show, and no feedback acts until the signs are known to be right.
"""

import math
from collections.abc import Generator

import numpy as np

from gazelab.kernels import Array
from gazelab.stabilization.calibration.response import target_response
from gazelab.stabilization.calibration.wiggles import ROUND_TIME, Wiggle, leaders_of
from gazelab.stabilization.head import Head

REST, STEP_TIME, RAMP_TIME = 1.2, 0.9, 0.4
"""In s."""
STEPS = np.radians([1.5, 4.0, 10.0])
"""A joint that friction holds against one of these steps is given the next."""
LEAST_STEP_SEEN = math.radians(0.4)
AMPLITUDE, LARGEST_COMMAND = math.radians(3.5), math.radians(14)
"""How far a joint is to move either way, and how far its set point may go to achieve that."""
TOP_SPEED = math.radians(60)
CENTRING_RATE, CENTRING_SPEED = 0.7, math.radians(10)
"""The feedback that keeps each joint near its start, in 1/s, and its greatest speed."""
STRAY = math.radians(12)
"""A joint that is this much further from its place than it was after the rest has run away."""
SMOOTHING = 0.05
"""The time constant, in s, that keeps the encoders' noise out of the routine's decisions."""

Steps = Generator[Array, None, None]
"""Yields the velocity of each joint's set point for one tick after another."""


class FaultError(Exception):
    """Why the joints must not be moved any further."""


class Routine:
    """Plans the set points' velocities, from angles that count from the described zero.

    Args:
        head: The stated description.
        wiggles: From `plan_wiggles`, which takes too long to be called in a tick.
        time: Now, in s.
        angles: The first reading of the encoders, in rad.

    Attributes:
        target: The target's direction (u, v) in rad, or None while it is not seen. Set it.
        rounds: When the rounds began, and when they ended, as far as they have.
        top_speed: The limit on each set point's speed, in rad/s.
    """

    def __init__(
        self, head: Head, wiggles: list[tuple[Wiggle, Wiggle]], time: float, angles: Array
    ) -> None:
        self._head, self._time, self._angles = head, time, angles.copy()
        self._low, self._high = np.radians([joint.range_deg for joint in head.joints]).T
        self._leaders = leaders_of(head)
        speeds = [joint.max_speed_deg_s * min(joint.gain, 1) for joint in head.joints]
        self.top_speed = np.minimum(0.7 * np.radians(speeds), TOP_SPEED)
        self._amplitude = np.minimum((self._high - self._low) / 6, AMPLITUDE)
        inset = 1.8 * self._amplitude
        self._centre = np.clip(angles, self._low + inset, self._high - inset)
        self._bounds = (self._low - math.radians(5), self._high + math.radians(5))
        self._gain = np.ones(len(angles))
        self.target: Array | None = None
        self._was_seen = False
        self.rounds: list[float] = []
        self._steps = self._run(wiggles)

    def __call__(self, time: float, angles: Array) -> Array | None:
        """The set points' velocities for this tick, in rad/s, or None once it is over."""
        self._angles += (angles - self._angles) * -math.expm1((self._time - time) / SMOOTHING)
        self._time = time
        self._was_seen |= self.target is not None
        is_astray = (angles < self._bounds[0]) | (angles > self._bounds[1])
        self._refuse(is_astray, "is outside its range, or went much further than it was told to")
        velocities = next(self._steps, None)
        return None if velocities is None else velocities.clip(-self.top_speed, self.top_speed)

    def _run(self, wiggles: list[tuple[Wiggle, Wiggle]]) -> Steps:
        still = np.zeros(len(self._angles))
        start = self._angles.copy()
        for _ in self._during(REST):
            yield still
        # A position servo whose gain is not as stated has moved by now, through no fault.
        here, slack = self._angles, math.radians(2)
        lowest = np.minimum(np.minimum(here, start) - STRAY, self._centre - STRAY)
        highest = np.maximum(np.maximum(here, start) + STRAY, self._centre + STRAY)
        self._bounds = (
            np.maximum(lowest, np.minimum(self._low, here) - slack),
            np.minimum(highest, np.maximum(self._high, here) + slack),
        )
        friction = yield from self._test_signs()
        self.rounds.append(self._time)
        size = 0.6 * self._wanted_amplitude() / self._gain + friction
        for slow, fast in wiggles:
            size = yield from self._round(slow, fast, size)
        self.rounds.append(self._time)
        for _ in self._during(STEP_TIME):
            yield still

    def _test_signs(self) -> Generator[Array, None, Array]:
        """Step each joint towards the middle of its range and back, until it is seen to move.

        Returns the largest step that did not move it, as a first guess at its friction.
        """
        middle = (self._low + self._high) / 2
        towards = np.where(self._angles <= middle, 1.0, -1.0)[self._leaders]
        room = np.minimum(0.45 * (self._high - self._low), self.top_speed * 0.6 * STEP_TIME)
        least = max(LEAST_STEP_SEEN, 1.2 * math.radians(self._head.encoder_step_deg))
        is_stuck, held = np.ones(len(middle), bool), np.zeros(len(middle))
        for step in STEPS:
            size = np.minimum(step, room) * is_stuck
            ramp = np.maximum(size / self.top_speed, RAMP_TIME)
            places = [self._angles.copy()]
            for direction in (towards, -towards):
                for elapsed in self._during(STEP_TIME):
                    share = np.clip((ramp - elapsed) / self._head.period, 0, 1)
                    yield direction * size / ramp * share
                places.append(self._angles.copy())
            # There and back, so that a steady drift cancels.
            moved = towards * (places[1] - (places[0] + places[2]) / 2)
            self._refuse(
                is_stuck & (moved < -least),
                "moves against its command. Check the signs of its command and its encoder, and "
                "the joints' order",
            )
            self._gain = np.maximum(self._gain, np.where(is_stuck, moved, 0) / (size + 1e-9))
            is_stuck &= moved < least
            held = np.where(is_stuck, size, held)
            if not is_stuck.any():
                break
        self._refuse(is_stuck, "does not move. Check that its motor is on, and the joints' order")
        return held

    def _round(self, slow: Wiggle, fast: Wiggle, size: Array) -> Generator[Array, None, Array]:
        """Wiggle every joint, slowly by `size` (rad) and quickly on top. Returns the next size."""
        wanted = self._wanted_amplitude()
        room = np.minimum(self._angles - self._low, self._high - self._angles).clip(0)
        restraint = np.minimum(room / (1.5 * wanted), 1)
        size = np.minimum(size, 0.6 * self.top_speed / slow.top_speed)
        quick = np.minimum(0.35 * wanted, 0.5 * self.top_speed / fast.top_speed) / self._gain
        velocities = restraint * (size * slow.velocities + quick * fast.velocities)
        lowest, highest = self._angles.copy(), self._angles.copy()
        for elapsed in self._during(ROUND_TIME):
            np.minimum(lowest, self._angles, out=lowest)
            np.maximum(highest, self._angles, out=highest)
            centring = CENTRING_RATE / self._gain * (self._centre - self._angles)
            tick = min(round(elapsed / self._head.period), len(velocities) - 1)
            yield velocities[tick] + centring.clip(-CENTRING_SPEED, CENTRING_SPEED)
        shortfall = 0.8 * self._wanted_amplitude() - (highest - lowest) / 2
        # A round that was kept small near the end of a range says nothing about a larger one.
        change = np.where(restraint < 1, 0, 0.7 * shortfall / self._gain)
        return np.clip(size + change, 0.3 * size, LARGEST_COMMAND)

    def _wanted_amplitude(self) -> Array:
        """How far each joint may move either way, for all of them to keep the target in view."""
        camera = self._head.camera
        if self.target is None and self._was_seen:
            return self._amplitude / 4
        target = np.zeros(2) if self.target is None else self.target
        edges = np.arctan(
            np.array([camera.width_px, camera.height_px]) / 2 / camera.focal_length_px
        )
        reach = abs(target_response(self._head, self._angles, target)).T @ self._amplitude
        share = (0.5 * (edges - abs(target)) / (reach + 1e-9)).min()
        return self._amplitude * min(max(share, 0.1), 1)

    def _during(self, duration: float) -> Generator[float, None, None]:
        """The time that has elapsed, at each tick for this long."""
        start = self._time
        while (elapsed := self._time - start) < duration - self._head.period / 2:
            yield elapsed

    def _refuse(self, is_faulty: np.ndarray, fault: str) -> None:
        if is_faulty.any():
            raise FaultError(f"{self._head.joints[int(is_faulty.argmax())].name} {fault}")
