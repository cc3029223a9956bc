"""From the fields of ROS messages to gazelab's arrays, frames and units."""

import math
from typing import Any

import cv2
import numpy as np

from gazelab.errors import InputError
from gazelab.rotations import formulas
from gazelab.stabilization.head import Camera
from gazelab.stabilization.readings import Direction
from gazelab.stabilization.vision import Image

_ENCODINGS = {
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "mono8": (1, cv2.COLOR_GRAY2RGB),
    "8UC1": (1, cv2.COLOR_GRAY2RGB),
    "yuv422": (2, cv2.COLOR_YUV2RGB_UYVY),
    "uyvy": (2, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2RGB_YUY2),
    "yuyv": (2, cv2.COLOR_YUV2RGB_YUY2),
    "bayer_rggb8": (1, cv2.COLOR_BayerRGGB2RGB),
    "bayer_bggr8": (1, cv2.COLOR_BayerBGGR2RGB),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGBRG2RGB),
    "bayer_grbg8": (1, cv2.COLOR_BayerGRBG2RGB),
}
"""For each encoding of sensor_msgs/Image, its bytes per pixel and OpenCV's conversion to RGB."""
_ASPECT_TOLERANCE = 0.01


def header_time(message: Any) -> float:
    """The header's stamp in s. It is 0 if the sender did not fill it in."""
    return float(message.header.stamp.sec + 1e-9 * message.header.stamp.nanosec)


def imu_values(message: Any) -> dict[str, tuple[float, ...]]:
    """What a sensor_msgs/Imu has, by the names of `Readings`.

    A covariance that begins with -1 marks a signal as absent. Many drivers leave it as the message
    was made instead, which is a zero vector or the identity, with no covariance.
    """
    rate, force, turn = message.angular_velocity, message.linear_acceleration, message.orientation
    gyro, accelerometer = (rate.x, rate.y, rate.z), (force.x, force.y, force.z)
    if message.angular_velocity_covariance[0] == -1 or not math.isfinite(sum(gyro)):
        raise InputError("it has no finite angular velocity")
    values: dict[str, tuple[float, ...]] = {"gyro": gyro}
    if message.linear_acceleration_covariance[0] != -1 and any(accelerometer):
        values["accelerometer"] = accelerometer
    variance = message.orientation_covariance[0]
    if variance > 0 or (variance == 0 and any((turn.x, turn.y, turn.z))):
        values["orientation"] = (turn.w, turn.x, turn.y, turn.z)
    return values


def joint_angles(message: Any) -> dict[str, float]:
    """The finite positions in a sensor_msgs/JointState, by the joints' names."""
    named = zip(message.name, message.position, strict=False)  # It may have no positions.
    return {name: angle for name, angle in named if math.isfinite(angle)}


def target_direction(message: Any) -> Direction | None:
    """The direction of a geometry_msgs/PointStamped, or None if it is not in front of the camera.

    The point is in the camera's optical frame, which has x to the right, y down and z forward.
    """
    point = message.point
    if not (point.z > 0 and math.isfinite(point.x + point.y + point.z)):
        return None
    u, v = formulas.angles(point.z, -point.x, -point.y)
    return float(u), float(v)


def rgb_image(message: Any, camera: Camera) -> Image:
    """A sensor_msgs/Image in RGB, scaled to the size that the head description gives."""
    if message.encoding not in _ENCODINGS:
        raise InputError(f"its encoding is {message.encoding!r}, not {', '.join(_ENCODINGS)}")
    depth, conversion = _ENCODINGS[message.encoding]
    width, height, size = message.width, message.height, (camera.width_px, camera.height_px)
    if not height or abs(width / height * size[1] / size[0] - 1) > _ASPECT_TOLERANCE:
        raise InputError(
            f"its {width} × {height} pixels have another shape than the head file's "
            f"{size[0]} × {size[1]}"
        )
    data = np.frombuffer(message.data, np.uint8)
    if len(data) != height * message.step or message.step < width * depth:
        raise InputError(f"its {len(data)} bytes do not fit its height, width and step")
    image: Any = data.reshape(height, -1)[:, : width * depth].reshape(height, width, depth)
    if conversion is not None:
        image = cv2.cvtColor(image, conversion)
    if (width, height) != size:
        image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    return np.ascontiguousarray(image)
