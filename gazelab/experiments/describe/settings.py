"""Settings of `gazelab describe`."""

import dataclasses
from pathlib import Path

from gazelab.stabilization.head import SensorProfile


@dataclasses.dataclass(frozen=True)
class DescribeSettings:
    """The robot, and which of its parts are the head. Each part is found if it is not named."""

    robot: Path | None = None
    """An MJCF or URDF file. Its meshes need not be there."""
    joints: tuple[str, ...] = ()
    """The hinges that turn the camera, and any of a second eye."""
    camera: str | None = None
    """A camera or a Gazebo camera sensor, or else a site, body or link."""
    imu: str | None = None
    """A site or a Gazebo IMU sensor, or else a body or link."""
    camera_axes: str | None = None
    """For a site, body or link: where its x, y and z point as the camera sees it, out of forward,
    back, left, right, up and down. An optical frame is RDF, and a ROS camera_link is FLU."""
    sensors: SensorProfile = "modern"
    """The delays to state until a calibration. modern: 10 ms, camera 40 ms. paper: 100 ms."""
