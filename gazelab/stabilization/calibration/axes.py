"""Checks that the gyro and the camera answer each joint as the description says.

It compares them with the encoders, so it needs no model of the drives and takes milliseconds.
"""

import math
from typing import NamedTuple

import numpy as np

from gazelab.kernels import Array
from gazelab.stabilization.calibration.recording import Recording, Series
from gazelab.stabilization.calibration.response import (
    flow_response,
    gyro_response,
    target_response,
)
from gazelab.stabilization.head import Head, Joint

WINDOW = 0.2
"""Changes over this many seconds are compared, which smooths noise and removes slow drift."""
LATENESS = np.arange(-0.32, 0.33, 0.02)
"""The candidates for a sensor's delay less the encoders', in s."""
TOLERANCES = {"gyro": 0.3, "flow": 0.4, "target": 0.45}
"""The largest error in a response of length 1. An axis that is 17° off errs by 0.3. The camera's
are wider, since a near scene adds parallax."""
ALIASED = (0.02, 6.0)
"""A quick position servo moves in a burst after each set point. A gyro that is sampled once a tick
then reads from this little to this much of the mean speed, and only its direction can be judged."""
LARGEST_BASE_SPEED = math.radians(3)
_LINK = "the IMU's link and the joint's part"
SENSOR_NAMES = {"gyro": "the gyro", "flow": "the flow", "target": "the target's image"}


class Response(NamedTuple):
    """How one sensor answers the joints.

    Attributes:
        measured, expected: A row for each joint, as in the module `response`.
        lateness: Roughly, its delay less the encoders', in s.
        explained, unexplained: The RMS of the rate that the joints account for, and of the rest.
    """

    measured: Array
    expected: Array
    lateness: float
    explained: float
    unexplained: float


def measure_responses(head: Head, recording: Recording) -> dict[str, Response]:
    """The response of each sensor that was recorded."""
    angles, responses = recording.encoders.values.mean(0), {}
    in_chain = [joint.follows is None for joint in head.joints]
    for name, series in recording.sensors.items():
        if name == "target":
            expected = target_response(head, angles, series.values.mean(0))
        else:
            expected = (gyro_response if name == "gyro" else flow_response)(head, angles)
        starts, rates = _mean_rates(series, is_rate=name != "target")
        fits = [
            _regress(rates, recording.encoders, starts - lateness, in_chain)
            for lateness in LATENESS
        ]
        best = int(np.argmin([unexplained for _, _, unexplained in fits]))
        measured = np.zeros_like(expected)
        measured[in_chain], explained, unexplained = fits[best]
        responses[name] = Response(measured, expected, LATENESS[best], explained, unexplained)
    return responses


def find_disagreement(head: Head, responses: dict[str, Response]) -> str | None:
    """What is wrong with the description or the set-up, if anything is."""
    for name, response in responses.items():
        if response.unexplained > max(LARGEST_BASE_SPEED, 0.7 * response.explained):
            return (
                f"{SENSOR_NAMES[name]} moves by {math.degrees(response.unexplained):.0f} °/s that "
                "the encoders do not explain. Keep the base and the scene still"
            )
    for index, joint in enumerate(head.joints):
        wrong = [
            (name, response.measured[index], response.expected[index])
            for name, response in responses.items()
            if _disagrees(name, joint, response.measured[index], response.expected[index])
        ]
        if wrong:
            return _explain(joint.name, *wrong[0], is_alone=len(wrong) == 1 < len(responses))
    return None


def _disagrees(sensor: str, joint: Joint, measured: Array, expected: Array) -> bool:
    length = math.hypot(*measured)
    is_aliased = sensor == "gyro" and joint.command == "position" and expected.any()
    if is_aliased and ALIASED[0] < length < ALIASED[1]:
        measured = measured / length
    return math.dist(measured, expected) > TOLERANCES[sensor]


def _mean_rates(series: Series, is_rate: bool) -> tuple[Array, Array]:
    """The starts of the windows that have no gap, and the sensor's mean rate over each."""
    times = series.times
    starts = np.arange(times[0], times[-1] - WINDOW, WINDOW / 4)
    is_gap = np.diff(times, prepend=times[0]) > max(3.5 * np.median(np.diff(times)), 0.06)
    gaps_so_far = is_gap.cumsum()
    before, after = np.searchsorted(times, [starts, starts + WINDOW], "right").clip(
        1, len(times) - 1
    )
    is_whole = gaps_so_far[before - 1] == gaps_so_far[after]
    starts = starts[is_whole] if is_whole.sum() > len(starts) / 10 else starts
    angles = series.integral() if is_rate else series
    return starts, (angles.at(starts + WINDOW) - angles.at(starts)) / WINDOW


def _regress(
    rates: Array, encoders: Series, starts: Array, in_chain: list[bool]
) -> tuple[Array, float, float]:
    speeds = (encoders.at(starts + WINDOW) - encoders.at(starts))[:, in_chain] / WINDOW
    speeds, rates = speeds - speeds.mean(0), rates - rates.mean(0)
    response = np.linalg.lstsq(speeds, rates)[0]
    explained = speeds @ response
    sizes = np.linalg.norm([explained, rates - explained], axis=(1, 2)) / math.sqrt(len(rates))
    return response, *sizes.tolist()


def _explain(joint: str, sensor: str, measured: Array, expected: Array, is_alone: bool) -> str:
    """`is_alone` says that another sensor agrees with the description of this joint."""
    tolerance, name = TOLERANCES[sensor], SENSOR_NAMES[sensor]
    if sensor == "gyro" and not expected.any():
        return f"{joint} turns the gyro, though it is described as not doing so. Check {_LINK}"
    if sensor == "gyro" and math.hypot(*measured) < tolerance:
        return f"{joint} does not turn the gyro, though it is described as doing so. Check {_LINK}"
    part = "IMU" if sensor == "gyro" else "camera"
    remedy = f"the {part}'s quaternion, and the signs and units of its readings"
    remedy = f"{remedy}, then the joint's axis" if is_alone else f"the joint's axis, then {remedy}"
    if math.dist(measured, -expected) < tolerance:
        return f"{joint} moves {name} with the opposite sign to that described. Check {remedy}"
    found, stated = ((np.round(each, 2) + 0.0).tolist() for each in (measured, expected))
    return (
        f"{joint} moves {name} along {found}, but its described axis gives {stated}. Check {remedy}"
    )
