"""A walk along a curve, in closed form, for the readers of poses."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation


class CurvedWalk:
    """It starts at the origin facing x, sways, and turns left by 120° in 4 s."""

    time = np.arange(401) / 100
    turn_rate, radius = np.radians(30), 2.0

    def orientation(self, time):
        sway = np.radians([4, 3]) * np.sin(2 * np.pi * np.outer(time, [1, 2]))
        return Rotation.from_euler("xyz", np.column_stack([sway, self.turn_rate * time]))

    def position(self, time):
        heading = self.turn_rate * time
        bounce = 0.02 * np.sin(4 * np.pi * time)
        circle = self.radius * np.column_stack([np.sin(heading), 1 - np.cos(heading)])
        return np.column_stack([circle, bounce])

    def body_rate(self, time):
        before, after = self.orientation(time - 1e-5), self.orientation(time + 1e-5)
        return (before.inv() * after).as_rotvec() / 2e-5

    def logged(self, world=None, mount=None):
        """Positions and quaternions (w first) in another world, of a sensor turned by `mount`."""
        world, mount = (Rotation.identity() if r is None else r for r in (world, mount))
        quat = (world * self.orientation(self.time) * mount).as_quat(True, scalar_first=True)
        return world.apply(self.position(self.time)) + np.array([3, -4, 1]), quat

    def check(self, motion):
        """The recording must be this walk, in all six degrees of freedom."""
        time = motion.time
        assert motion.duration == pytest.approx(4, abs=0.003)
        read = Rotation.from_quat(motion.quat, scalar_first=True)
        assert np.degrees((read.inv() * self.orientation(time)).magnitude()).max() < 0.05
        assert np.abs(np.diff(motion.quat, axis=0)).max() < 0.01
        np.testing.assert_allclose(motion.angular_velocity, self.body_rate(time), atol=0.01)
        np.testing.assert_allclose(motion.position, self.position(time), atol=1e-3)
        velocity = (self.position(time + 1e-5) - self.position(time - 1e-5)) / 2e-5
        np.testing.assert_allclose(motion.linear_velocity, velocity, atol=5e-3)

    def check_rotation_only(self, motion):
        """The recording must hold this walk's rates, and have lost its turn."""
        assert motion.position is None
        rates = motion.recorded_angular_velocity[1:-1]
        np.testing.assert_allclose(rates, self.body_rate(motion.time[1:-1]), atol=0.01)
        assert motion.summary()["removed_heading_range_deg"] == pytest.approx(120, abs=3)


@pytest.fixture(scope="session")
def walk():
    return CurvedWalk()
